"""The treasuries that the first release wrote are as safe as new ones, or can be made so."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from desk import Desk
from finish import Finish
from frozen import FORMAT_1

import holdbook


@pytest.fixture
def desk(tmp_path: Path) -> Iterator[Desk]:
    desk = FORMAT_1.open_file(FORMAT_1.copy(tmp_path / "copy.sqlite"))
    with desk.book:
        yield desk


@pytest.mark.parametrize("name", ["deposit_addresses", "hot_wallet", "settlement", "parked"])
def test_its_own_accounts_refuse_callers(desk: Desk, name: str) -> None:
    own, customer = f"USDC@base/{name}", "USDC@base/customer/ann"
    calls = [(operation, {"id": own}) for operation in ["freeze_account", "close_account"]]
    for source, destination in [(own, customer), (customer, own)]:
        move = {"source": source, "destination": destination, "amount": "1", "reason": "By hand"}
        calls += [(operation, move) for operation in ["transfer", "force", "hold"]]
    for number, (operation, input) in enumerate(calls):
        with pytest.raises(holdbook.HoldbookError) as refusal:
            desk.call(f"ledger.{operation}", input | {"key": f"stray {number}"})
        assert refusal.value.code == "account_controlled", operation


def test_none_of_its_postings_passes_for_a_callers_entry(desk: Desk) -> None:
    for name in ["deposit_addresses", "hot_wallet", "settlement", "parked"]:
        entry = {"network": "base", "account": f"USDC@base/{name}", "reason": "A mistake"}
        lines = desk.call("ledger.statement", {"id": entry["account"]})["items"]
        assert lines
        for line in lines:
            reversal = entry | {"transaction": line["transaction"]}
            with pytest.raises(holdbook.InvalidInput, match="own posting"):
                desk.call("chain.reverse_treasury_entry", reversal)


def test_an_assumed_depth_is_found_and_corrected(desk: Desk) -> None:
    finish = Finish(desk, FORMAT_1.recorded["world"])
    finish.run()
    [assumed] = [each for each in finish.items("chain.treasuries") if each["warning"]]
    assert (assumed["network"], assumed["depth"]) == ("untagged", 1)

    finish.keyed("chain.configure_network", id="untagged", confirmations=0)
    desk.now += 1000
    for _ in range(5):
        finish.chain("untagged")
    corrected = finish.call("chain.treasury", network="untagged")
    assert (corrected["status"], corrected["depth"], corrected["warning"]) == ("active", 3, None)
