"""A sends 10 of its 100 tokens to B, and something goes wrong."""

from itertools import pairwise

import pytest
from nodes import CHAIN_ID, FINAL_AFTER, GWEI

import holdbook

on_both = pytest.mark.on("anvil", "hardhat")
HELD = {"a": 100, "held": 10, "b": 0}


@on_both
@pytest.mark.parametrize("lost", ["reply", "request"])
def test_a_lost_broadcast_pays_once(story, lost):
    story.pay()
    story.link.loses = lambda method: lost if method == "eth_sendRawTransaction" else None
    sent = story.send()
    assert story.node.pooled(sent.hash) == (lost == "reply")
    assert (story.intent.status, story.intent.problem) == ("pending", "node_failed")
    story.link.loses = lambda method: None

    again = story.pay()
    assert (again.hash, again.status) == (sent.hash, "pending")
    story.ends("confirmed", 90, 10)
    assert story.sends() == [sent.raw] * (1 if lost == "reply" else 2)


def test_it_is_mined_while_no_reply_comes(story):
    story.pay()
    sent = story.send()
    story.node.mine(FINAL_AFTER + 1)
    story.link.loses = lambda method: "reply"
    started = story.now
    story.until(lambda: (story.now - started).total_seconds() > 200)
    assert (story.intent.status, story.funds()) == ("pending", HELD)
    story.link.loses = lambda method: None
    story.ends("confirmed", 90, 10)
    assert story.intent.hash == sent.hash


@on_both
def test_a_dropped_transaction_is_sent_again_unchanged(story):
    story.pay()
    sent = story.send()
    story.node.drop(sent.hash)
    story.ends("confirmed", 90, 10)
    assert story.sends() == [sent.raw, sent.raw]


@on_both
@pytest.mark.parametrize("winner", ["original", "replacement"])
def test_either_candidate_may_win(story, winner):
    story.pay()
    original = story.send()
    story.chain.speed_up_intent(key="faster", id=story.id)
    replacement = story.send()
    assert story.node.pooled(replacement.hash) and not story.node.pooled(original.hash)
    if winner == "original":
        story.node.drop(replacement.hash)
        assert story.node.offer(original.raw)
    story.ends("confirmed", 90, 10)
    won = original if winner == "original" else replacement
    assert story.intent.hash == story.mined()[0]["hash"] == won.hash


@pytest.mark.on("hardhat")
def test_hardhat_takes_each_fee_bump(story):
    story.pay()
    story.send()
    for bump in range(4):
        story.chain.speed_up_intent(story.intent.id, key=f"bump {bump}")
        sent = story.send()
        assert story.node.pooled(sent.hash) and story.intent.problem is None
    assert len(story.candidates) == 5
    assert all(new.max_fee < old.max_fee * 112 / 100 for old, new in pairwise(story.candidates))
    # The node does refuse too small a bump.
    assert not story.node.offer(rival(story, int(sent.max_fee) * 105 // 100, int(sent.tip) * 2))
    story.ends("confirmed", 90, 10)
    assert story.intent.hash == sent.hash


def rival(story, max_fee, tip):
    """Bytes for A's first nonce that the book knows nothing of."""
    fees = {"gas": 21_000, "maxFeePerGas": max_fee, "maxPriorityFeePerGas": tip}
    transaction = {"chainId": CHAIN_ID, "nonce": 0, "to": story.b.address, "value": 1}
    return story.a.sign_transaction(transaction | fees).raw_transaction.to_0x_hex()


@pytest.mark.parametrize("first", ["paid", "reverted"])
def test_a_reorg_takes_a_receipt_back(story, first):
    story.pay()
    sent = story.send()
    if first == "reverted":
        story.freeze()
    else:
        story.node.mine()
    story.until(lambda: story.intent.status == "included")
    orphan = story.intent.attempts[0].block_hash
    for _ in range(4):
        story.step()
    assert story.balances() == ((90, 10) if first == "paid" else (100, 0))
    assert (story.intent.status, story.funds()) == ("included", HELD)

    story.node.call("anvil_reorg", 1, [])
    assert story.balances() == (100, 0) and story.mined() == []
    story.until(lambda: story.intent.status == "pending")
    story.ends("confirmed", 90, 10)
    assert story.intent.hash == sent.hash
    assert story.intent.attempts[0].block_hash == story.mined()[0]["blockHash"] != orphan


@on_both
def test_a_revert_pays_only_its_fee_until_it_is_retried(story):
    story.pay()
    sent = story.send()
    story.freeze()
    story.ends("reverted", 100, 0)
    left = int(story.node.call("eth_getBalance", story.a.address, "latest"), 16)
    assert story.intent.attempts[0].fee == 10**20 - left > 0
    assert story.intent.hash == sent.hash

    story.freeze(False)
    story.chain.retry_intent(key="again", id=story.id)
    assert story.funds() == HELD
    story.ends("confirmed", 90, 10, transactions=2)


@on_both
@pytest.mark.parametrize(
    ("contract", "reason", "balances"),
    [("FalseToken", "movement_missing", (100, 0)), ("FeeToken", "amount_differs", (90, 9))],
)
def test_a_token_that_does_not_deliver_ends_in_review(begin, host, contract, reason, balances):
    story = begin(host, contract=contract)
    story.pay()
    story.finish()
    assert story.node.call("eth_getTransactionReceipt", story.intent.hash)["status"] == "0x1"
    assert (story.intent.status, story.intent.review_reason) == ("needs_review", reason)
    assert (story.balances(), story.funds()) == (balances, HELD)
    with pytest.raises(holdbook.RetryNotSafe):
        story.chain.retry_intent(key="again", id=story.id)


@on_both
@pytest.mark.parametrize("winner", ["payment", "cancellation"])
def test_a_cancellation_races_the_payment(story, winner):
    story.pay()
    payment = story.send()
    story.chain.cancel_intent(key="stop", id=story.id)
    cancellation = story.send()
    assert story.node.pooled(cancellation.hash) and story.funds() == HELD
    if winner == "payment":
        story.node.drop(cancellation.hash)
        assert story.node.offer(payment.raw)
        story.ends("confirmed", 90, 10)
    else:
        story.ends("cancelled", 100, 0)


@on_both
def test_a_stranger_in_the_nonce_pauses_the_wallet(story):
    story.pay()
    story.send()
    assert story.node.offer(rival(story, 300 * GWEI, 100 * GWEI))
    story.node.mine(FINAL_AFTER + 1)
    story.finish()
    assert (story.intent.status, story.intent.review_reason) == (
        "needs_review",
        "nonce_unexplained",
    )
    assert story.mined()[0]["hash"] in story.intent.detail
    assert story.chain.wallet(network="local", address=story.a.address).paused
    assert story.funds() == HELD


def test_a_wallet_that_began_too_high_is_lowered(begin, host):
    story = begin(host, next_nonce=1)
    early = story.pay("early").id
    story.send()
    story.node.mine(FINAL_AFTER + 1)
    assert story.balances() == (100, 0)
    story.chain.lower_nonce(key="lower", network="local", address=story.a.address, next_nonce=0)
    story.pay("second")
    story.pay("third")
    story.ends("confirmed", 70, 30, transactions=3)
    assert story.chain.intent(early).attempts[0].nonce == 1
