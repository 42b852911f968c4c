"""Intents of every family, each stopped at another step. The host still holds that step."""

from collections import Counter

from outside import ENTRY_POINT, NONCE_KEY, SIGNERS, Outside, receipt

TOKEN, PAYEE = "0x" + "70" * 20, "0x" + "b0" * 20
WALLETS = list(SIGNERS)
TIMES = {"pollMs": 1000, "maxPollMs": 1000, "replaceAfterMs": 1000, "leaseMs": 3_600_000}
SETTINGS = TIMES | {"maxFee": "1000"}
SEND, RECEIPT = "eth_sendRawTransaction", "eth_getTransactionReceipt"
BLOCK, COUNT = "eth_getBlockByNumber", "eth_getTransactionCount"
ANCESTOR, TIP, PRICE = "eth_getBlockByHash", "eth_maxPriorityFeePerGas", "eth_gasPrice"


def error(message):
    return lambda intent: {"error": {"message": message}}


def result(value):
    return lambda intent: {} if value is None else {"result": value}


def receipt_with(**changes):
    return lambda intent: {"result": receipt(intent, intent["hash"]) | changes}


def count(offset):
    return lambda intent: {"result": hex(intent["attempts"][-1]["nonce"] + offset)}


def in_turn(*faults):
    """Gives each fault once, and then leaves the answers to the node."""
    left = list(faults)
    return lambda intent: left.pop(0)(intent) if left else None


def honest(intent):
    return None


UNSEEN = {RECEIPT: result(None)}


class Runner:
    def __init__(self, s):
        s.world["chain"] = {"head": 105, "receipts": {}}
        self.s, self.outside, self.held = s, Outside(s.world["chain"]), {}

    def run(self, id, until=None, times=1, faults=None):
        """Works an intent until it ends, or is handed the method or kind of step `until`."""
        s, seen = self.s, Counter()
        intent = s("chain.intent", id=id)
        network = s("chain.network", id=intent["network"])
        while intent["status"] in ("queued", "pending", "included"):
            assert seen.total() < 100, f"it never comes to {until}: {intent}"
            if (step := self.take(intent)) is None:
                intent = s("chain.intent", id=id)
                seen["claim"] += 1
                continue
            seen[name := step["method"] or step["kind"]] += 1
            if name == until and seen[name] == times:
                return id
            report = (faults or {}).get(name, honest)(intent)
            if report is None:
                report = {"result": self.outside.step(network, intent, step)}
            intent = s("chain.report_step", id=id, number=self.held.pop(id)["number"], **report)
        assert until is None, f"it ended before {until}: {intent}"
        return id

    def take(self, intent):
        """Its step, or `None` if the claim has moved it on with the headers that others read."""
        s, id = self.s, intent["id"]
        if id not in self.held:
            if intent["dueAt"] > s("advance"):
                s.wait(1)
            claim = s("chain.claim_steps", network=intent["network"])
            self.held |= {step["id"]: step for step in claim["steps"]}
        return self.held.get(id)

    def pay(self, network, wallet, **more):
        funds = {"source": "ann", "destination": "cash", "amount": "1"}
        input = {"network": network, "wallet": wallet, "amount": "10", "funds": funds}
        return self.s("chain.transfer", **input | more)["id"]


def tell(s, runner):
    def add_network(id, chain):
        s("chain.add_network", id=id, family="evm", chainId=chain, **SETTINGS)
        s("chain.add_wallet", network=id, address=WALLETS[0], nextNonce=1)
        return id

    def pay(until=None, times=1, faults=None, wallet=WALLETS[0], network="evm", **more):
        more |= {"destination": PAYEE, "token": TOKEN, "gasLimit": 60_000}
        return runner.run(runner.pay(network, wallet, **more), until, times, faults)

    def pay_apart(*arguments, **more):
        """On a network of its own, since a network's intents share headers and wait for them."""
        chain = 100 + len(s.inputs("chain.add_network"))
        return pay(*arguments, network=add_network(f"evm {chain}", chain), **more)

    add_network("evm", 1)
    before_sending(s, runner, pay)
    pricing(s, runner, pay, pay_apart)
    after_sending(s, runner, pay, pay_apart)
    used_nonces(pay_apart)
    ended(s, runner, pay)
    wallets(s, runner, pay)
    erc4337(s, runner)
    solana(s, runner)
    xrpl(s, runner)


def before_sending(s, runner, pay):
    call = {"to": PAYEE, "value": "5", "data": "0x1234", "movements": []}
    id = s("chain.submit", network="evm", wallet=WALLETS[0], **call)["id"]
    runner.run(id, "eth_estimateGas", 2, {"eth_estimateGas": error("execution reverted")})
    pay(TIP)
    pay(PRICE, 2, {"sign": error("the signer is down")})
    withdrawn = pay("sign")
    pay("sign", 2, {"sign": result("0x00")})
    s("chain.cancel_intent", id=withdrawn)
    pay(faults={"sign": lambda intent: {"refusal": "Against policy"}})


def pricing(s, runner, pay, pay_apart):
    no_tip = {TIP: error("the method does not exist")}
    pay(BLOCK, faults=no_tip)
    pay(PRICE, faults=no_tip)
    base_fee = result(runner.outside.header("latest") | {"baseFeePerGas": "0x30"})
    pay(PRICE, faults=no_tip | {BLOCK: base_fee})
    pay_apart(faults=no_tip)
    pay(RECEIPT, faults={SEND: error("transaction type not supported")})
    pay(RECEIPT, faults={SEND: error("transaction underpriced: tip needed 30, tip permitted 2")})
    free_then_dear = {
        PRICE: in_turn(result("0x0")),
        SEND: in_turn(error("transaction underpriced"), error("insufficient funds")),
    }
    pay_apart(RECEIPT, 2, UNSEEN | {COUNT: count(0)} | free_then_dear)
    estimated = runner.pay("evm", WALLETS[0], destination=PAYEE, token=TOKEN)
    runner.run(estimated, RECEIPT, faults={SEND: error("intrinsic gas too low")})


def used_nonces(pay_apart):
    """A node without old state shows the nonce as used, and has no receipt."""
    for until, times in [(BLOCK, 2), (COUNT, 3), (SEND, 2)]:
        pay_apart(until, times, UNSEEN | {COUNT: in_turn(error("missing trie node"))})
    pay_apart(RECEIPT, 2, UNSEEN | {BLOCK: in_turn(honest, error("timeout"))})


def after_sending(s, runner, pay, pay_apart):
    pay(SEND)
    pay(RECEIPT, faults={SEND: error("insufficient funds")})
    pay(RECEIPT, faults={SEND: error("transaction underpriced")})
    pay(BLOCK, faults=UNSEEN | {SEND: error("intrinsic gas too low")})
    orphaned = pay_apart(RECEIPT, 2, {BLOCK: result(runner.outside.header("0x1"))})
    runner.run(orphaned, COUNT, faults=UNSEEN)
    pay(COUNT, 2, UNSEEN)
    pay(BLOCK, 2, UNSEEN)
    pay(RECEIPT, 2, UNSEEN)
    pay(COUNT, 2, UNSEEN | {COUNT: count(-1)})
    pay(SEND, 2, UNSEEN | {COUNT: count(-1)})
    pay(SEND, 2, UNSEEN | {COUNT: count(0)}, maxFee="100")
    s("chain.speed_up_intent", id=pay(RECEIPT), maxFee="2000")
    s("chain.review_intent", id=pay(RECEIPT), reason="The payee asked")
    s("chain.review_intent", id=(abandoned := pay_apart(RECEIPT)), reason="The wrong payee")
    s("chain.resolve_intent", id=abandoned, paid=False, reason="Its nonce is to be used up")
    pay_apart(BLOCK)
    pay_apart(RECEIPT, 7, {BLOCK: result(runner.outside.header("0x1"))})
    pay_apart(ANCESTOR, faults={RECEIPT: receipt_with(logs=[])})
    pay_apart(ANCESTOR, faults={RECEIPT: receipt_with(status="0x0")})
    for until in [BLOCK, None]:
        s("chain.cancel_intent", id=(id := pay_apart(RECEIPT)))
        runner.held.pop(id)
        runner.run(id, "cancel", faults=UNSEEN | {COUNT: count(0)})
        runner.run(id, until)


def ended(s, runner, pay):
    def too_little(intent):
        less = intent | {"movements": [intent["movements"][0] | {"amount": "4"}]}
        return {"result": receipt(less, intent["hash"])}

    s.refused("retry_not_safe", "chain.retry_intent", id=pay())
    pay(faults={RECEIPT: receipt_with(status="0x0")})
    s("chain.retry_intent", id=pay(faults={RECEIPT: receipt_with(status="0x0")}))
    short = pay(faults={RECEIPT: too_little})
    s("chain.resolve_intent", id=short, paid=True, amount="0.40", reason="Four came")
    unknown = pay(faults={RECEIPT: receipt_with(status=None)})
    s("chain.resolve_intent", id=unknown, paid=False, reason="Nothing came")


def wallets(s, runner, pay):
    new, shared, ahead = WALLETS[1:4]
    s("chain.add_wallet", network="evm", address=new)
    pay(COUNT, wallet=new)
    s("chain.add_wallet", network="evm", address=shared, nextNonce=0)
    stranger = {"from": shared, "nonce": 0, "hash": "0x" + "ee" * 32}
    block = runner.outside.header("finalized") | {"transactions": [stranger]}
    pay(faults=UNSEEN | {BLOCK: result(block)}, wallet=shared)
    runner.pay("evm", shared, destination=PAYEE)
    s("chain.claim_steps", network="evm", wallet=shared)
    s("chain.add_wallet", network="evm", address=ahead, nextNonce=5)
    pay("sign", wallet=ahead)
    s("chain.pause_wallet", network="evm", address=ahead)
    s("chain.lower_nonce", network="evm", address=ahead, nextNonce=3)
    s("chain.resume_wallet", network="evm", address=ahead)


def erc4337(s, runner):
    for chain, version in enumerate(["v0.6", "v0.7", "v0.8"], 6):
        entry_point = {"entryPoint": ENTRY_POINT, "entryPointVersion": version, "chainId": chain}
        s("chain.add_network", id=version, family="erc4337", **SETTINGS, **entry_point)
        s("chain.add_wallet", network=version, address=PAYEE, nonceKey=str(NONCE_KEY), nextNonce=0)
    s("chain.configure_network", id="v0.7", confirmations=3)
    id = runner.pay("v0.7", PAYEE, destination=WALLETS[0], token=TOKEN)
    unseen = {"eth_getUserOperationReceipt": result(None)}
    runner.run(id, BLOCK, 2, unseen)
    id = runner.pay("v0.7", PAYEE, destination=WALLETS[0], token=TOKEN)
    runner.run(id, BLOCK, 3, unseen)
    id = runner.pay("v0.7", PAYEE, destination=WALLETS[0], token=TOKEN)
    runner.run(id, ANCESTOR, faults=unseen)
    id = runner.pay("v0.8", PAYEE, destination=WALLETS[0], token=TOKEN)
    pruned = {"eth_call": in_turn(honest, error("missing trie node"))}
    runner.run(id, "eth_getLogs", faults=unseen | pruned)


def solana(s, runner):
    wallet = "AKnL4NNf3DGWZJS6cPknBuEGnVsV4A4m5tgebLHaRSZ9"
    payee = "8qbHbw2BbbTHBW1sbeqakYXVKRQM8Ne7pLK7m6CVfeR"
    s("chain.add_network", id="solana", family="solana", maxAttempts=2, **TIMES)
    s("chain.add_wallet", network="solana", address=wallet)
    unseen = {"getSignatureStatuses": result({"context": {"slot": 1151}, "value": [None]})}
    empty = {"getBlock": result({"blockHeight": 1151, "parentSlot": 1000, "signatures": []})}
    for until, times, faults in [
        ("getLatestBlockhash", 1, {}),
        ("getTransaction", 1, {}),
        ("getEpochInfo", 1, unseen),
        ("getSignatureStatuses", 1, unseen),
        ("getBlocks", 1, unseen),
        ("getBlock", 2, unseen),
        (None, 1, unseen | empty),
    ]:
        runner.run(runner.pay("solana", wallet, destination=payee), until, times, faults)


def xrpl(s, runner):
    wallet, payee = "r3sNTMefq5gsRumMYsNznnX6yzzxVH6dTC", "rpjfAeE3DeeHPFnN2PgGFW5YxnZFAjrEyN"
    s("chain.add_network", id="xrpl", family="xrpl", **SETTINGS)
    s("chain.add_wallet", network="xrpl", address=wallet)
    payload = {"SourceTag": 1, "DestinationTag": 7, "Memos": [{"Memo": {"MemoData": "00"}}]}
    for until in ["account_info", "fee", "submit"]:
        id = runner.run(runner.pay("xrpl", wallet, destination=payee, payload=payload), until)
    closed = {"validated": True, "ledger_index": 600, "account_data": {"Sequence": 2}}
    runner.run(id, "tx", faults={"account_info": result(closed)})
