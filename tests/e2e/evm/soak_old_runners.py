"""The runners in the last release's manual still pay. `make soak-old-manual` runs this."""

import sys

import pytest
from manual import run
from nodes import ROOT

sys.path.append(str(ROOT / "tests/compat"))
from old_manual import programs


@pytest.mark.parametrize(
    ("language", "command"),
    [("py", [sys.executable, "-c"]), ("js", ["node", "--input-type=module", "-e"])],
    ids=["python", "node"],
)
def test_it_pays_once_in_two_runs(begin, language, command, tmp_path):
    story, [code] = begin(None), programs(language).values()
    given = {
        "RPC_URL": story.link.url,
        "PRIVATE_KEY": story.a.key.to_0x_hex(),
        "TOKEN": story.token,
        "RECIPIENT": story.b.address,
        "BOOK": f"sqlite:///{tmp_path}/payouts.db",
    }
    printed = [run(story, [*command, code], given)[0] for _ in range(2)]
    (mined,) = story.mined()
    assert printed == [f"confirmed {mined['hash']}\n"] * 2
    assert story.balances() == (90, 10)
