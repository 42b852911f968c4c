"""The runner's process gets SIGKILL around each step of a payment, and another takes over."""

from itertools import count

import pytest
from nodes import FINAL_AFTER


def after_steps(story, steps):
    story.pay()
    for _ in range(steps):
        story.step()
        if story.sends() and not story.mined():
            story.node.mine(FINAL_AFTER + 2)


def methods(story):
    """Those of the steps. Each new runner also asks for the chain's id."""
    return [call["method"] for call in story.link.calls if call["method"] != "eth_chainId"]


# "Before" is once the step is claimed, and "after" is before it is reported. Between two steps the
# host has nothing to lose: every test makes a new runner for each.
@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_kill_at_any_step_pays_once(begin, host, moment):
    cut_short = []
    for index in count():
        story = begin(host, f"book-{index}")
        after_steps(story, index)
        if story.intent.status == "confirmed":
            break
        calls = len(methods(story))
        assert story.step(f"die {moment}") == "killed"
        cut_short += methods(story)[calls:]
        assert story.funds() == {"a": 100, "held": 10, "b": 0}
        story.ends("confirmed", 90, 10)
        assert len(story.intent.attempts) == len(story.candidates) == 1

    # The last story ran undisturbed, so it shows what there was to kill: its calls, and signing.
    whole = methods(story)
    assert "eth_sendRawTransaction" in whole and index == len(whole) + 1
    assert cut_short == (whole if moment == "after" else [])
