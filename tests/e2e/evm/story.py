"""A has 100 tokens and B has none. The ledger has the same, and an intent holds A's funds there."""

from datetime import datetime, timezone
from itertools import count

from eth_account import Account
from eth_utils import keccak
from nodes import CHAIN_ID, FINAL_AFTER, GWEI, SETTINGS, Link, call_data

import holdbook

SEEDS = count()
MAX_STEPS = 100


def new_account():
    return Account.from_key(keccak(text=f"holdbook test key {next(SEEDS)}"))


class Story:
    """The book's time stands still, but for a jump to each step as it falls due."""

    BROADCAST = "eth_sendRawTransaction"

    def __init__(self, node, host, url, contract="Token", supply=100, clock=True, **wallet):
        self.node, self.host, self.url, self.link = node, host, url, Link(node)
        self.a, self.b = self.new_wallet(), new_account()
        self.since, self.token = node.height(), node.deploy(contract)
        node.call(f"{node.kind}_setBalance", self.a.address, hex(10**20))
        self.on_token("mint(address,uint256)", self.a.address, supply)
        node.mine(FINAL_AFTER)

        self.now = datetime(2030, 1, 1, tzinfo=timezone.utc)
        self.book = holdbook.open(url, clock=(lambda: self.now) if clock else None)
        self.chain, ledger = self.book.chain, self.book.ledger
        self.add_network()
        self.chain.add_wallet(network="local", address=self.a.address, **wallet)
        ledger.add_currency(code="TOK", scale=0)
        for account in ["issuer", "a", "b"]:
            ledger.open_account(id=account, currency="TOK", allow_negative=account == "issuer")
        ledger.transfer(key="supply", source="issuer", destination="a", amount=supply)

    def close(self):
        self.link.close()
        self.book.close()

    def new_wallet(self):
        return new_account()

    def add_network(self):
        settings = {"max_fee": 400 * GWEI, **SETTINGS[self.node.kind]}
        self.chain.add_network(id="local", family="evm", chain_id=CHAIN_ID, **settings)

    def configure(self, **settings):
        self.chain.configure_network(key="tune", id="local", **settings)

    def on_token(self, signature, *arguments):
        self.node.administer(to=self.token, data=call_data(signature, *arguments))

    def freeze(self, on=True):
        self.on_token("freeze(address,bool)", self.a.address, on)

    def pay(self, key="pay", **changes):
        transfer = {
            "network": "local",
            "wallet": self.a.address,
            "destination": self.b.address,
            "token": self.token,
            "amount": 10,
            "funds": holdbook.IntentFunds(source="a", destination="b", amount=10),
        }
        self.id = self.chain.transfer(key=key, **transfer | changes).id
        return self.intent

    @property
    def intent(self):
        return self.chain.intent(self.id)

    @property
    def candidates(self):
        return self.intent.attempts[-1].candidates

    def order(self, **more):
        return {"book": self.url, "rpc": self.link.url, "key": self.a.key.to_0x_hex(), **more}

    def step(self, fault=None):
        self.now = max(self.now, self.chain.next_step_at("local"))
        self.host.tell(self.order(now=self.now.isoformat(), fault=fault))
        return self.host.answer()

    def until(self, reached, mining=False):
        for _ in range(MAX_STEPS):
            if reached():
                return
            self.step()
            if mining and self.next_nonce() > self.next_nonce("latest"):
                self.node.mine(FINAL_AFTER + 1)
        raise AssertionError(f"it came no further than {self.intent}")

    def sends(self, link=None):
        calls = (link or self.link).calls
        return [call["params"][0] for call in calls if call["method"] == self.BROADCAST]

    def send(self):
        """Works until one more broadcast has left the host, and gives the newest candidate."""
        before = len(self.sends())
        self.until(lambda: len(self.sends()) > before)
        return self.candidates[-1]

    def finish(self):
        self.node.mine(FINAL_AFTER + 1)
        self.until(lambda: self.chain.next_step_at("local") is None, mining=True)

    def balances(self):
        return tuple(self.node.balance(self.token, owner.address) for owner in [self.a, self.b])

    def funds(self):
        a, b = map(self.book.ledger.account, "ab")
        return {"a": a.balance, "held": a.held, "b": b.balance}

    def next_nonce(self, block="pending"):
        return int(self.node.call("eth_getTransactionCount", self.a.address, block), 16)

    def mined(self):
        return self.node.mined(self.a.address, self.since)

    def ends(self, status, a, b, transactions=1):
        """The chain and the ledger agree, and nothing that was ever sent can change that."""
        self.finish()
        assert self.intent.status == status
        for raw in set(self.sends()):
            self.node.offer(raw)
        self.node.mine()
        assert self.balances() == (a, b)
        assert self.funds() == {"a": a, "held": 0, "b": b}
        assert [int(t["nonce"], 16) for t in self.mined()] == list(range(transactions))
        assert self.book.audit().ok
