"""What the runners do themselves: signers, errors, waits, and the manual's examples."""

import io
import os
import re
import subprocess
import sys
import time

import pytest
from nodes import FINAL_AFTER, HERE, PATIENCE_SECONDS, ROOT, creation_code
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
    story = begin(None)
    page = (ROOT / "docs/evm-runner.md").read_text("utf-8")
    code = re.search(rf"^```{language}\n(.*?)^```", page, re.M | re.S)[1]
    given = {
        "RPC_URL": story.link.url,
        "PRIVATE_KEY": story.a.key.to_0x_hex(),
        "TOKEN": story.token,
        "RECIPIENT": story.b.address,
        "BOOK": f"sqlite:///{tmp_path}/payouts.db",
    }
    options = {"cwd": HERE, "env": os.environ | given, "stdout": subprocess.PIPE, "text": True}
    for _ in range(2):
        with subprocess.Popen([*command, code], **options) as example:
            try:
                give_up = time.monotonic() + PATIENCE_SECONDS
                while example.poll() is None and time.monotonic() < give_up:
                    if story.next_nonce() and not story.mined():
                        story.node.mine(FINAL_AFTER + 1)
                    time.sleep(0.2)
            finally:
                example.kill()
            printed = example.stdout.read()
        (mined,) = story.mined()
        assert (example.returncode, printed) == (0, f"confirmed {mined['hash']}\n")
        assert story.balances() == (90, 10)
