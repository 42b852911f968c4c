"""What the runners do themselves: signers, errors, waits, and the manual's examples."""

import io
import sys

import pytest
from manual import code_of, pays_once_in_two_runs
from nodes import creation_code
from story import new_account


def reach_signing(story):
    story.until(lambda: "eth_gasPrice" in [call["method"] for call in story.link.calls])


def exported(story):
    text = io.StringIO()
    story.book.export(text)
    return text.getvalue()


def test_native_coin_past_64_bits(story):
    wei = 2**64 + 1
    story.pay(token=None, amount=wei)
    story.finish()
    assert story.intent.status == "confirmed"
    assert int(story.node.call("eth_getBalance", story.b.address, "latest"), 16) == wei


def test_a_contract_is_created(story):
    code = creation_code("Token")
    story.id = story.chain.submit(key="new", network="local", wallet=story.a.address, data=code).id
    story.finish()
    assert story.intent.status == "confirmed"
    created = story.node.call("eth_getTransactionReceipt", story.intent.hash)["contractAddress"]
    assert story.node.balance(created, story.a.address) == 0


def test_a_refusal_withdraws_and_leaves_no_gap(story):
    story.pay("refused")
    reach_signing(story)
    assert story.step("refuse") == {"steps": 1, "errors": 0}
    assert (story.intent.status, story.intent.detail) == ("withdrawn", "not approved")
    story.pay()
    story.ends("confirmed", 90, 10)


def test_errors_are_tried_again_and_their_urls_are_not_stored(story):
    story.pay()
    story.link.loses = lambda method: "request"
    assert story.step() == {"steps": 1, "errors": 1}
    assert story.intent.problem == "node_failed"
    story.link.loses = lambda method: None
    reach_signing(story)
    assert story.step("throw") == {"steps": 1, "errors": 1}
    assert (story.intent.status, story.intent.problem) == ("queued", "signer_failed")
    assert story.intent.detail.endswith("Error: no answer from …")
    story.ends("confirmed", 90, 10)
    assert "an-api-key" not in exported(story)


@pytest.mark.on("anvil", "hardhat")
def test_the_book_hears_the_nodes_own_words(story):
    story.freeze()
    story.pay()
    story.until(lambda: story.intent.problem)
    assert story.intent.problem == "estimate_failed" and "is frozen" in story.intent.detail
    story.freeze(False)
    story.send()
    # The node says that it knows the bytes, which is no problem.
    story.send()
    assert story.intent.problem is None
    story.ends("confirmed", 90, 10)
    assert "an-api-key" not in exported(story)


def test_an_answer_too_large_for_the_book_is_an_error(story):
    story.pay()
    assert story.step("flood")["steps"] == 1
    assert story.intent.problem == "node_failed" and "6 MiB" in story.intent.detail
    story.ends("confirmed", 90, 10)


def test_nothing_is_written_before_a_step_is_due(story):
    story.pay()
    story.send()
    stranger = new_account().address
    story.chain.add_wallet(network="local", address=stranger)
    story.pay("of another wallet", wallet=stranger)
    before = exported(story)
    story.host.tell(story.order(now=story.now.isoformat()))
    assert story.host.answer() == {"steps": 0, "errors": 0}
    assert exported(story) == before


@pytest.mark.parametrize(
    ("language", "command"),
    [("py", [sys.executable, "-c"]), ("js", ["node", "--input-type=module", "-e"])],
    ids=["python", "node"],
)
def test_the_manuals_example_pays(begin, language, command, tmp_path):
    pays_once_in_two_runs(begin(None), [*command, code_of(language, "payout-17")], tmp_path)
