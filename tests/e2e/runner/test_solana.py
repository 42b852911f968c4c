"""A sends 10 of its 100 tokens, or some SOL, to B. solders signs, and LiteSVM executes."""

from datetime import timedelta

import pytest
from servers import from_the_manual
from solders.account import Account
from solders.keypair import Keypair
from solders.token.associated import get_associated_token_address
from validator import FINAL_AFTER, MAX_BLOCKHASH_AGE, Validator

SolanaSigner = from_the_manual("SolanaSigner")
# JavaScript's numbers cannot tell this balance from its neighbours.
LAMPORTS = 2**60 + 1
FEE = 5000


class Story:
    def __init__(self, desk):
        self.desk, self.validator = desk, Validator()
        self.server, self.signer = desk.serve(self.validator), SolanaSigner(Keypair())
        self.a, self.b = self.signer.keypair.pubkey(), Keypair().pubkey()
        self.validator.svm.set_account(self.a, Account(LAMPORTS, b"", type(self.a).default()))
        self.mint = self.validator.mint(self.a, 100)
        desk.chain.add_network("net", family="solana")
        desk.start(self.signer, rpc=self.server.url)

    def pay(self, **changes):
        transfer = {"destination": str(self.b), "token": str(self.mint), "amount": 10}
        self.desk.pay(self.signer.address, **transfer | changes)

    def send(self):
        before = self.server.calls.count("sendTransaction")
        self.desk.until(lambda: self.server.calls.count("sendTransaction") > before)

    def finish(self):
        self.validator.produce(FINAL_AFTER + 1)
        return self.desk.finish()

    def tokens(self):
        addresses = (get_associated_token_address(owner, self.mint) for owner in [self.a, self.b])
        return tuple(
            held.amount if held else 0 for held in map(self.validator.token_account, addresses)
        )


@pytest.fixture
def story(desk):
    return Story(desk)


def test_sol_arrives_to_the_lamport(story, desk):
    story.pay(token=None, amount=2**54 + 1)
    story.send()
    assert story.finish() == "confirmed"
    balances = [story.validator.svm.get_balance(owner) for owner in [story.a, story.b]]
    assert balances == [LAMPORTS - 2**54 - 1 - FEE, 2**54 + 1]
    assert (desk.intent.attempts[0].fee, desk.errors) == (FEE, [])


def test_a_token_arrives_in_a_new_account_and_is_confirmed_only_once_final(story, desk):
    story.pay()
    story.send()
    story.validator.produce()
    for _ in range(3):
        desk.work()
    assert (desk.intent.status, story.tokens()) == ("included", (90, 10))
    assert story.finish() == "confirmed"
    assert list(story.validator.landed) == [desk.intent.hash]


@pytest.mark.parametrize("lost", ["reply", "request"])
def test_a_lost_broadcast_pays_once(story, desk, lost):
    story.pay()
    story.server.fault = lambda method: lost if method == "sendTransaction" else None
    story.send()
    assert (desk.intent.status, desk.intent.problem) == ("pending", "node_failed")
    story.server.fault = lambda method: None
    story.send()
    assert len(story.validator.pool) == (2 if lost == "reply" else 1)
    assert (story.finish(), story.tokens()) == ("confirmed", (90, 10))
    assert len(desk.intent.attempts) == len(story.validator.landed) == 1


def test_a_dropped_transaction_is_signed_again_only_after_its_blockhash_has_expired(story, desk):
    story.pay()
    story.send()
    (dropped,) = story.validator.pool
    story.validator.pool.clear()
    story.validator.produce(MAX_BLOCKHASH_AGE + 1)
    desk.now += timedelta(minutes=1)
    story.send()
    story.validator.pool.append(dropped)
    assert (story.finish(), story.tokens()) == ("confirmed", (90, 10))
    assert [attempt.status for attempt in desk.intent.attempts] == ["expired", "confirmed"]
    assert list(story.validator.landed) == [desk.intent.hash]


def test_a_transfer_that_fails_in_its_block_pays_only_the_fee(story, desk):
    story.pay()
    story.send()
    source = get_associated_token_address(story.a, story.mint)
    account = story.validator.svm.get_account(source)
    frozen = account.data[:108] + b"\2" + account.data[109:]
    story.validator.svm.set_account(source, Account(account.lamports, frozen, account.owner))
    assert (story.finish(), story.tokens()) == ("reverted", (100, 0))
    assert LAMPORTS - story.validator.svm.get_balance(story.a) == desk.intent.attempts[0].fee == FEE


def test_more_than_the_wallet_has_is_declined(story, desk):
    story.pay(amount=101)
    story.send()
    assert (desk.intent.problem, story.validator.pool) == ("declined", [])


def test_a_fallback_on_another_cluster_proves_no_expiry(story, desk):
    other = Validator()
    other.produce(MAX_BLOCKHASH_AGE + 1)
    stranger, spare = desk.serve(other), desk.serve(story.validator)
    desk.start(story.signer, rpc=[story.server.url, stranger.url, spare.url])
    story.pay()
    story.send()
    story.server.fault = lambda method: "request"
    assert (story.finish(), story.tokens()) == ("confirmed", (90, 10))
    assert set(stranger.calls) == {"getGenesisHash"} and "getTransaction" in spare.calls
