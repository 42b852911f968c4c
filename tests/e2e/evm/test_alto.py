"""A smart account sends 10 of its 100 tokens to B through the Alto bundler."""

import time
from contextlib import closing

import pytest
from bundler import ENTRY_POINT, REMEMBERED_BLOCKS, AccountStory, Alto
from nodes import PATIENCE_SECONDS, Node

HELD = {"a": 100, "held": 10, "b": 0}


@pytest.fixture(scope="session")
def alto():
    with closing(Node("anvil")) as node, closing(Alto(node)) as alto:
        yield alto


@pytest.fixture
def story(alto, host, tmp_path):
    host = host if host.language == "node" else None
    with closing(AccountStory(alto, host, f"sqlite:///{tmp_path}/book.db")) as story:
        story.pay()
        yield story
    alto.forget()


@pytest.mark.parametrize("lost", ["reply", "request"])
def test_a_lost_broadcast_pays_once(story, alto, lost):
    story.bundler.loses = lambda method: lost if method == story.BROADCAST else None
    sent = story.send()
    assert len(alto.pooled()) == (lost == "reply")
    assert (story.intent.status, story.intent.problem) == ("pending", "node_failed")
    story.bundler.loses = lambda method: None
    assert story.send().hash == sent.hash
    assert len(alto.pooled()) == 1
    story.bundle()
    story.ends("confirmed", 90, 10)
    assert {call["method"] for call in story.bundler.calls} == {
        "eth_chainId",
        "eth_sendUserOperation",
        "eth_getUserOperationReceipt",
    }


def test_an_operation_that_the_bundler_drops_is_sent_again(story, alto):
    story.send()
    alto.forget()
    story.send()
    # Alto says that it knows the operation, which is no problem.
    story.send()
    assert story.intent.problem is None
    story.bundle()
    story.ends("confirmed", 90, 10)
    assert story.sends() == story.sends()[:1] * 3


def test_a_receipt_that_the_bundler_has_forgotten_is_found_on_the_chain(story, alto, tmp_path):
    sent = story.send()
    story.bundle()
    story.node.mine(REMEMBERED_BLOCKS + 5)
    # Alto drops a receipt from its cache when it adds a later one.
    with closing(AccountStory(alto, None, f"sqlite:///{tmp_path}/later.db")) as later:
        later.pay()
        later.send()
        later.bundle()
        give_up = time.monotonic() + PATIENCE_SECONDS
        while alto.call("eth_getUserOperationReceipt", sent.hash):
            assert time.monotonic() < give_up
            story.node.mine()
            time.sleep(0.05)
    story.ends("confirmed", 90, 10)


def test_an_operation_that_reverts_in_a_successful_bundle_pays_only_its_fee(story, alto):
    sent = story.send()
    story.bundle()
    story.freeze()
    found = alto.call("eth_getUserOperationReceipt", sent.hash)
    assert (found["success"], found["receipt"]["status"]) == (False, "0x1")
    story.ends("reverted", 100, 0)
    assert story.intent.attempts[0].fee == int(found["actualGasCost"], 16)


@pytest.mark.parametrize("winner", ["original", "replacement"])
@pytest.mark.parametrize("action", ["speed_up_intent", "cancel_intent"])
def test_a_speed_up_or_a_cancellation_races_the_original(story, alto, action, winner):
    original = story.send()
    getattr(story.chain, action)(story.id, key="act")
    replacement = story.send()
    (pooled,) = alto.pooled()
    assert int(pooled["maxFeePerGas"], 16) == replacement.max_fee > original.max_fee
    assert (story.intent.problem, story.funds()) == (None, HELD)
    if winner == "original":
        alto.forget()
        alto.call("eth_sendUserOperation", story.sends()[0], ENTRY_POINT)
    story.bundle()
    if (action, winner) == ("cancel_intent", "replacement"):
        story.ends("cancelled", 100, 0)
    else:
        story.ends("confirmed", 90, 10)
    assert story.intent.hash == (original if winner == "original" else replacement).hash
