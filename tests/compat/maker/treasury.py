"""Treasuries, deposits, jobs and reconciliations, and a scan at each of its stages."""

from intents import PAYEE, RECEIPT, SETTINGS, TOKEN, WALLETS, receipt_with
from outside import FACTORY, SPLITTER, block_hash, receipt, transfer_log, word

import holdbook

HOT_WALLET, SETTLEMENT, INIT_CODE_HASH = WALLETS[4], "0x" + "5e" * 20, word(0xC0DE)
BASE = {"network": "base"}
USDC = BASE | {"token": "USDC"}


def timeout(call):
    return {"error": {"message": "timeout"}}


def rate_limit(call):
    return {"error": {"code": 429, "message": "Too many requests"}}


class Watcher:
    def __init__(self, s, runner):
        self.s, self.outside, self.chain = s, runner.outside, runner.outside.chain
        self.scans = {}

    def add(self, network, rounds, **more):
        chain_id = 10 + len(self.scans)
        self.s("chain.add_network", id=network, family="evm", chainId=chain_id, **SETTINGS)
        contracts = {"factory": FACTORY, "splitter": SPLITTER, "initCodeHash": INIT_CODE_HASH}
        wallets = {"hotWallet": HOT_WALLET, "settlement": SETTLEMENT}
        coin = {"coin": "ETH", "coinDecimals": 18}
        self.s("chain.add_treasury", network=network, **contracts, **wallets, **coin, **more)
        [scan] = self.s("chain.due_reads", network=network)["reads"]
        self.scans[network] = scan["id"]
        self.read(scan["id"], rounds, network)

    def read(self, id, rounds=1, network="base", answer=lambda call: None):
        """Answers one reader so many times. `answer` may give another answer than the node's."""
        s = self.s
        for _ in range(rounds):
            while not (due := self.due(network, id)):
                s.wait(1)
            [read] = due
            known = s("chain.network", id=network), s("chain.treasury", network=network)
            answers = [
                answer(call) or {"result": self.outside.read(*known, **call)}
                for call in read["calls"]
            ]
            s("chain.report_read", id=id, number=read["number"], answers=answers)

    def due(self, network, id):
        assert self.s.desk.now < self.s.calls[0][0] + 3_600_000, f"{id} is never due"
        reads = self.s("chain.due_reads", network=network)["reads"]
        return [read for read in reads if read["id"] == id]

    def mine(self, blocks):
        self.chain["head"] += blocks
        while self.s("chain.treasury", **BASE)["finalBlock"] < self.chain["head"] - 2:
            self.read(self.scans["base"])

    def send(self, address, units=50_000_000, token=TOKEN, block=None, hash=None):
        """Puts a transfer in the next block, and gives the notice that would tell of it."""
        block, transaction = block or self.chain["head"] + 1, word(len(self.chain["receipts"]) + 1)
        place = {"transactionHash": transaction, "blockHash": hash or block_hash(block)}
        place["blockNumber"] = hex(block)
        log = transfer_log(token, PAYEE, address, units) | place | {"logIndex": "0x0"}
        self.chain["receipts"][transaction] = place | {"status": "0x1", "logs": [log]}
        return BASE | {"hash": transaction, "address": address}


def tell(s, runner):
    watcher = Watcher(s, runner)
    probe = {"deployer": FACTORY, "salt": word(0), "init_code_hash": INIT_CODE_HASH}
    watcher.chain["probe"] = holdbook.chain.create2_address(**probe)
    watcher.add("base", 2)
    s("chain.add_token", **BASE, symbol="USDC", address=TOKEN, decimals=6, minCollection="20")
    s("chain.configure_token", **USDC, minCollection="25")
    deposits(s, watcher)
    jobs(s, watcher, runner)
    reports(s, watcher)
    scans(s, watcher)


def deposits(s, watcher):
    names = ["ann", "bob", "deleted", "frozen"]
    ann, bob, deleted, frozen = (s("chain.create_deposit_account", id=id) for id in names)
    s("chain.delete_deposit_account", id="deleted")
    s("ledger.freeze_account", id=frozen["balances"][1]["ledgerAccount"])
    for account in [ann, deleted, deleted, deleted, frozen]:
        watcher.send(account["address"])
    watcher.send(bob["address"], 1_000_000)
    watcher.send(ann["address"], 2**200)
    watcher.send(ann["address"], token="0x" + "71" * 20)
    for notice in [
        watcher.send(HOT_WALLET),
        watcher.send(ann["address"], block=90),
        watcher.send(ann["address"], hash=word(0xF0)),
    ]:
        watcher.read(s("chain.notice_deposit", **notice)["id"])
    watcher.mine(3)
    parked = s("chain.open_deposits", **BASE, status="parked")["items"]
    credited, dismissed, _ = (each["id"] for each in parked if each["account"] == "deleted")
    s("chain.resolve_deposit", id=credited, account="ann", reason="Her old address")
    s("chain.resolve_deposit", id=dismissed, reason="Nobody's")
    s.refused("deposit_not_parked", "chain.resolve_deposit", id=dismissed, reason="Again")
    unheard = s("chain.notice_deposit", **BASE, hash=word(0xDEAD), address=ann["address"])
    watcher.read(unheard["id"], 20)
    watcher.send(ann["address"])
    watcher.mine(1)
    watcher.read(s("chain.notice_deposit", **watcher.send(bob["address"]))["id"], answer=timeout)


def jobs(s, watcher, runner):
    def send(job, until=None, faults=None):
        runner.run(s("chain.job", id=job["id"])["intents"][-1], until, faults=faults)
        return job["id"]

    def split(job, until=None):
        watcher.read(job["id"])
        send(job, until)

    def withdraw():
        return s("chain.withdraw", **USDC, account="ann", destination=PAYEE, amount="2")

    gas = {"token": "ETH", "place": "hot_wallet", "amount": "1", "block": 100}
    s("chain.adjust_treasury", **BASE, **gas, reason="For gas")
    s("chain.set_low_balance", **BASE, token="ETH", threshold="2")
    watcher.read(send(s("chain.deploy_address", **BASE, account="ann")))
    [sweep] = s("chain.open_jobs", **BASE)["items"]
    send(sweep)
    watcher.read(send(s("chain.deploy_address", **BASE, account="bob")))
    refused = {"sign": lambda intent: {"refusal": "Against policy"}}
    send(s("chain.collect_deposits", **BASE, account="bob", token="USDC"), faults=refused)
    send(s("chain.pay_merchant", **USDC, account="ann", merchant="shop", amount="30"))
    send(withdraw())
    s("chain.cancel_job", id=(again := withdraw()["id"]))
    s("chain.retry_job", id=again)
    unsure = {RECEIPT: receipt_with(logs=[])}
    s("chain.resolve_job", id=send(withdraw(), faults=unsure), paid=False, reason="Nothing came")
    send(withdraw(), faults=unsure)
    payout = USDC | {"merchant": "shop", "destination": PAYEE, "feeBps": 250, "gasLimit": 200_000}
    split(s("chain.settle_merchant", **payout, amount="4"))
    split(s("chain.collect_settlement", **USDC, amount="1"))
    # With a maximum, the settlement that stays open keeps room for its fee with a hold.
    s("ledger.configure_account", id="USDC@base/fees", maxBalance="100")
    split(s("chain.settle_merchant", **payout, amount="10"), RECEIPT)
    watcher.read(s("chain.collect_settlement", **USDC, amount="5")["id"], answer=timeout)
    s.refused("insufficient_coins", "chain.collect_settlement", **USDC, amount="500")


def reports(s, watcher):
    def reconcile(rounds, **more):
        id = s("chain.reconcile_treasury", **BASE, **more)["id"]
        watcher.read(id, rounds)
        return id

    reconcile(1, at="2025-12-31T23:53:20Z", tokens=["ETH"])
    for rounds in [1, 4, 5, 6]:
        reconcile(rounds)
    watcher.read(reconcile(0), 8, answer=timeout)
    for method in ["eth_call", RECEIPT]:
        throttled(s, watcher, reconcile(0), method)


def throttled(s, watcher, id, method):
    """Takes a report to its first batch of calls of `method`, of which the node answers one."""
    used = s("chain.wallet", **BASE, address=HOT_WALLET)["nextNonce"]
    asked = []

    def answer(call):
        if call["method"] == "eth_getTransactionCount":
            return {"result": hex(used)}
        if call["method"] != method:
            return None
        asked.append(call)
        if len(asked) > 1:
            return rate_limit(call)
        if method == RECEIPT:
            log = transfer_log(TOKEN, HOT_WALLET, PAYEE, 1) | {"removed": False}
            more = {"logs": [log], "l1Fee": "0x1"}
            return {"result": receipt({"movements": []}, call["params"][0]) | more}
        return None

    while len(asked) < 2:
        asked.clear()
        watcher.read(id, answer=answer)


def scans(s, watcher):
    head = watcher.chain["head"]

    def without_tag(call):
        return {"result": None} if call["params"][:1] == ["finalized"] else None

    def known_tokens_only(call):
        unfiltered = call["method"] == "eth_getLogs" and "address" not in call["params"][0]
        return timeout(call) if unfiltered else None

    def headers_with(bloom):
        def answer(call):
            if call["method"] == "eth_getBlockByNumber":
                header = watcher.outside.header(call["params"][0])
                transactions = [word(0xABC)] if header["number"] == hex(head) else []
                more = {"logsBloom": "0x" + bloom * 256, "transactions": transactions}
                return {"result": header | more}
            if call["method"] == "eth_getTransactionReceipt":
                place = {"transactionHash": word(0xABC), "blockHash": block_hash(head)}
                return {"result": place | {"logs": []}}
            return {"result": []} if call["method"] == "eth_getLogs" else None

        return answer

    watcher.read(watcher.scans["base"], answer=timeout)
    watcher.add("paused", 2)
    s("chain.pause_treasury", network="paused", reason="For a drill")
    s("chain.resume_treasury", network="paused", fromBlock=100)
    s("chain.pause_treasury", network="paused", reason="For another")
    watcher.add("measuring", 1, startBlock=100)
    watcher.add("behind", 3, startBlock=100)
    watcher.add("reading", 4)
    watcher.add("rereading", 7, startBlock=100)
    watcher.add("paced", 3, startBlock=100)
    watcher.read(watcher.scans["paced"], 1, "paced", rate_limit)
    watcher.add("untagged", 0)
    watcher.read(watcher.scans["untagged"], 1, "untagged", without_tag)
    for network, rounds, answer in [
        ("with transfers", 2, headers_with("ff")),
        ("without blooms", 2, headers_with("00")),
        ("quiet", 2, headers_with("01")),
        ("crowded", 21, known_tokens_only),
    ]:
        watcher.add(network, 2)
        watcher.read(watcher.scans[network], rounds, network, answer)
    # The last block has a transfer, so an honest node lets each of these backfills end.
    doubtful = headers_with("ff")
    for network, answers in [
        ("listing transactions", [doubtful]),
        ("reading receipts", [doubtful] * 2),
        ("past receipts", [doubtful] * 3),
        ("without receipts", [doubtful, timeout]),
    ]:
        watcher.add(network, 2)
        watcher.read(watcher.scans[network], 3, network, doubtful)
        due = {read["id"] for read in s("chain.due_reads", network=network)["reads"]}
        [backfill] = due - {watcher.scans[network]}
        for answer in answers:
            watcher.read(backfill, 1, network, answer)
