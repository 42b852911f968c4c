"""Hosts, customers and operators who finish the book's open work, through the public API alone."""

from itertools import count

from outside import Outside

DAY_MS = 86_400_000
OPEN_DEPOSITS = ["detected", "parked"]
# What another bank says back to each of ours.
ANSWERS = {"offer": "accept", "accept": "settle", "settle": "acknowledge", "cancel": "acknowledge"}


class Finish:
    """`desk.call` calls the book at `desk.now`. `world` is what the book cannot be asked for."""

    def __init__(self, desk, world):
        self.desk, self.world, self.keys = desk, world, count()
        self.outside = Outside(world["chain"] | {"head": world["chain"]["head"] + 4})

    def call(self, operation, **input):
        return self.desk.call(operation, input)

    def keyed(self, operation, **input):
        return self.call(operation, key=f"finish {next(self.keys)}", **input)

    def items(self, operation, **input):
        page = self.call(operation, limit=1000, **input)
        assert page["next"] is None
        return page["items"]

    def run(self):
        for claim in self.world["claims"]:
            self.report(self.call("chain.claim_steps", **claim)["steps"])
        self.ticketing()
        for market in self.world["markets"]:
            self.matching(market)
        self.ledger()
        networks = self.world["networks"]
        for _ in range(100):
            if not (networks := [network for network in networks if self.chain(network)]):
                break
            self.desk.now += 1000
        # Whatever nobody has acted on runs out.
        for _ in range(100):
            if self.call("next_deadline") is None:
                break
            self.desk.now += DAY_MS
        self.ledger()
        for market in self.world["markets"]:
            self.liquidity(market)
        for performance in self.world["performances"]:
            self.call("ticketing.close_performance", id=performance)
        self.call("advance")
        for consumer in self.world["consumers"]:
            while events := self.call("unacknowledged", consumer=consumer):
                self.call("acknowledge", consumer=consumer, position=events[-1]["position"])

    def ledger(self):
        for hold in self.items("ledger.open_holds"):
            if hold["key"] in self.world["toCapture"]:
                self.call("ledger.capture", id=hold["id"])
        for message in self.items("ledger.messages"):
            while message is not None and message["type"] in ANSWERS:
                banks = {"sender": message["recipient"], "recipient": message["sender"]}
                answer = message | banks | {"type": ANSWERS[message["type"]], "reason": None}
                message = self.call("ledger.receive", message=answer)["reply"]
        for message in self.world["messages"]:
            self.call("ledger.receive", message=message)
        for payment in self.items("ledger.pending_transactions"):
            self.keyed("ledger.resolve_parked", id=payment["id"], destination="bob")

    def liquidity(self, market):
        for request in self.items("matching.lp_requests", market=market):
            if request["status"] == "cancel_due":
                self.call("matching.confirm_lp_cancel", id=request["id"])
            else:
                rate = {"rate": "1400"} if request["assetCurrency"] else {}
                self.call("matching.answer_lp", id=request["id"], accepted=True, **rate)

    def matching(self, market):
        self.liquidity(market)
        for leg in self.items("matching.open_legs", market=market):
            if leg["status"] in ("unpaid", "paid"):
                self.keyed("matching.mark_paid", id=leg["order"], leg=leg["number"])
                self.call("matching.confirm_leg", id=leg["order"], leg=leg["number"])
        for leg in self.items("matching.legs_in_review", market=market):
            verdict = "release" if leg["review"]["cause"] == "paid_after_release" else "confirm"
            which = {"id": leg["order"], "leg": leg["number"]}
            self.keyed("matching.resolve_leg", **which, verdict=verdict, reason="Checked")
        for offer in self.items("matching.open_offers", market=market):
            self.call("matching.withdraw_offer", id=offer["id"])

    def ticketing(self):
        for performance in self.world["performances"]:
            for order in self.items("ticketing.orders", performance=performance):
                if order["status"] == "payment_pending":
                    report = {"order": order["id"], "result": "succeeded", "amount": order["total"]}
                    self.call("ticketing.record_payment", providerId=order["id"], **report)
        for payment in self.items("ticketing.open_payments"):
            self.call("ticketing.resolve_payment", id=payment["id"])

    def report(self, steps):
        for step in steps:
            network = self.call("chain.network", id=step["network"])
            result = self.outside.step(network, self.call("chain.intent", id=step["id"]), step)
            self.call("chain.report_step", id=step["id"], number=step["number"], result=result)

    def chain(self, network):
        """One round on a network. Gives how much is still open there."""
        treasury = self.desk.result("chain.treasury", {"network": network}).get("ok")
        left = self.treasury(network, treasury) if treasury else 0
        for intent in self.items("chain.stuck_intents", network=network):
            if intent["status"] == "needs_review":
                self.keyed("chain.resolve_intent", id=intent["id"], paid=True, reason="Checked")
            elif intent["problem"] == "wallet_paused":
                self.keyed("chain.resume_wallet", network=network, address=intent["wallet"])
        if intents := self.items("chain.open_intents", network=network):
            self.report(self.keyed("chain.claim_steps", network=network, limit=100)["steps"])
        return left + len(intents)

    def treasury(self, network, treasury):
        if treasury["status"] == "paused":
            self.keyed("chain.resume_treasury", network=network)
        settings = self.call("chain.network", id=network)
        reads = self.call("chain.due_reads", network=network)["reads"]
        for read in reads:
            answers = [
                {"result": self.outside.read(settings, treasury, **call)} for call in read["calls"]
            ]
            self.call("chain.report_read", id=read["id"], number=read["number"], answers=answers)
        for deposit in self.items("chain.open_deposits", network=network, status="parked"):
            self.keyed("chain.resolve_deposit", id=deposit["id"], reason="Sent back")
        jobs = self.items("chain.open_jobs", network=network)
        for job in jobs:
            if job["status"] == "needs_review":
                self.keyed("chain.resolve_job", id=job["id"], paid=True, reason="Checked")
            elif job["status"] == "failed":
                self.keyed("chain.retry_job", id=job["id"])
        detected = self.items("chain.open_deposits", network=network, status="detected")
        behind = treasury["scannedBlock"] != self.outside.chain["head"]
        # The scan's own read is the one that never ends.
        reports = self.call("chain.due_reads", network=network, scope="reconciliation")
        return len(jobs) + len(detected) + behind + len(reads[1:]) + len(reports["reads"])

    def still_open(self):
        """Everything that any list shows as open."""
        lists = ["ledger.open_holds", "ledger.pending_transactions", "ledger.messages"]
        asks = [(operation, {}) for operation in [*lists, "ticketing.open_payments"]]
        for name in ["open_offers", "open_orders", "open_legs", "legs_in_review", "lp_requests"]:
            asks += [(f"matching.{name}", {"market": market}) for market in self.world["markets"]]
        asks += [("chain.open_intents", {"network": each}) for each in self.world["networks"]]
        for treasury in self.items("chain.treasuries"):
            network = {"network": treasury["network"]}
            asks += [("chain.open_jobs", network)]
            asks += [("chain.open_deposits", network | {"status": s}) for s in OPEN_DEPOSITS]
        found = [(name, item) for name, input in asks for item in self.items(name, **input)]
        accounts = self.items("ledger.accounts")
        found += [("held", account) for account in accounts if account["held"].strip("0.")]
        deadline = self.call("next_deadline")
        return found + ([] if deadline is None else [("deadline", deadline)])
