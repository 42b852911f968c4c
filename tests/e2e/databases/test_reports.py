"""Each call is reported in its language's own way, with the same fields and no personal text."""

import json

import pytest
from bank import bank, transfer
from hosts import Host
from proxy import Proxy


@pytest.fixture(scope="module", params=["python", "node", "rust"])
def listening(request):
    with Host(request.param) as host:
        yield host


@pytest.mark.on("postgresql")
def test_a_report_says_what_a_call_did(listening, hosts, database):
    def report(*call):
        listening.ask("reports")
        book.results([call])
        [found] = listening.ask("reports")
        assert "secret" not in json.dumps(found)
        assert found.pop("duration_ms") > 0
        return found

    rival = bank(hosts["rust"].open(database.url, name="shop"))
    with Proxy(database) as proxy:
        book = listening.open(proxy.url, name="shop")
        for key in "abc":
            book.call(*transfer(key))

        # The first use of a statement may take a request to prepare it.
        for attempt in range(50):
            before = proxy.requests
            paid = report(*transfer(f"secret {attempt}", metadata={"name": "secret"}))
            if paid["round_trips"] == proxy.requests - before == 1:
                break
        assert paid == {
            "book": "shop",
            "operation": "ledger.transfer",
            "outcome": "ok",
            "failed": False,
            "round_trips": 1,
            "conflicts": 0,
            "retries": 0,
            "shared_with": 0,
        }

        refusal = report(*transfer("to nobody", destination="secret"))
        assert (refusal["outcome"], refusal["failed"]) == ("account_not_found", False)
        assert report("audit", {})["round_trips"] > 1

        def conflicts(attempt):
            """A call that fetches first, as after a stall, has none."""
            book.call(*transfer(f"ours {attempt}"))
            rival.call(*transfer(f"theirs {attempt}"))
            return report(*transfer(f"stale {attempt}"))["conflicts"]

        assert any(conflicts(attempt) == 1 for attempt in range(50))

        proxy.cut(b"the key that is cut", "answer")
        assert report(*transfer("the key that is cut"))["retries"] == 1
        proxy.cut(b"out of reach", "answer", stay_down=True)
        lost = report(*transfer("out of reach"))
        assert (lost["outcome"], lost["failed"]) == ("outcome_unknown", True)
        book.close()
