"""Accounts, transfers, holds, payments between banks, batches, redaction and month end."""

from uuid import UUID

LARGEST = str(2**127 - 1)


def tell(s):
    accounts(s)
    transfers(s)
    holds(s)
    limits(s)
    splits(s)
    month_end(s)
    paying_banks(s)
    paid_by_banks(s)
    batches(s)


def accounts(s):
    for code, scale in [("EUR", 2), ("KRW", 0)]:
        s("ledger.add_currency", code=code, scale=scale)
    s("ledger.open_account", id="cash", currency="EUR", allowNegative=True)
    metadata = {"name": '김 "Ann" \\ 😀', "snake_case": ""}
    s("ledger.open_account", id="ann", currency="EUR", owner="Ann", metadata=metadata)
    s("ledger.open_account", id="erased", currency="EUR", owner="Eve", metadata={"name": "Eve"})
    for id in ["bob", "frozen", "closed", "overdrawn"]:
        s("ledger.open_account", id=id, currency="EUR")
    s("ledger.open_account", id="void", currency="KRW", allowNegative=True)
    s("ledger.open_account", id="full", currency="KRW")
    s("ledger.freeze_account", id="frozen")
    s("ledger.freeze_account", id="bob")
    s("ledger.unfreeze_account", id="bob")
    s("ledger.close_account", id="closed")


def transfers(s):
    note = {"reason": "Pay", "kind": "wage", "actor": "clerk", "correlationId": "trace"}
    note |= {"effectiveAt": "2025-12-31T00:00:00Z", "metadata": {"b": "2", "a": "1"}}
    s("ledger.transfer", key="월급 1", source="cash", destination="ann", amount="9000", **note)
    s("ledger.transfer", source="void", destination="full", amount=LARGEST)
    s.wait(1)
    paid = s("ledger.transfer", source="ann", destination="bob", amount="10.5")
    s("ledger.refund", id=paid["id"], amount="0.50")
    legs = [("ann", "-3"), ("bob", "2"), ("cash", "1")]
    s("ledger.post", legs=[{"account": account, "amount": amount} for account, amount in legs])
    s("ledger.force", source="overdrawn", destination="cash", amount="5", reason="A chargeback")
    s("ledger.transfer", source="cash", destination="erased", amount="9", reason="For Eve")
    hold = {"source": "erased", "destination": "bob", "amount": "1", "ttl": "PT1S"}
    s("ledger.hold", **hold, metadata={"name": "Eve", "invoice": "17"})
    s.wait(1)
    s("ledger.redact", owner="Eve", keep=["invoice"])
    for code, source, destination in [
        ("insufficient_funds", "overdrawn", "ann"),
        ("account_not_found", "ann", "nobody"),
        ("account_frozen", "frozen", "ann"),
        ("account_closed", "ann", "closed"),
        ("currency_mismatch", "ann", "full"),
        ("balance_overflow", "void", "full"),
    ]:
        s.refused(code, "ledger.transfer", source=source, destination=destination, amount="7")


def holds(s):
    def hold(key, **end):
        parties = {"source": "ann", "destination": "bob"}
        return s("ledger.hold", key=key, amount="20", **parties, **end or {"ttl": "PT1H"})["id"]

    s("ledger.capture", id=hold("captured"))
    s("ledger.release", id=(released := hold("released")))
    s("ledger.capture_part", id=hold("partly captured"), amount="5", rest="keep")
    s("ledger.capture_part", id=hold("captured for less"), amount="5", rest="release")
    s("ledger.extend_hold", id=hold("left open", expiresAt=s.time(60)), expiresAt=s.time(7200))
    for key, amount in [("raised", "30"), ("lowered", "10")]:
        s("ledger.adjust_hold", id=hold(key), amount=amount)
    s.refused("hold_already_released", "ledger.capture_part", id=released, amount="1", rest="keep")
    s.world["toCapture"].append("partly captured")


def limits(s):
    s("ledger.open_account", id="card", currency="EUR", overdraftLimit="50", owner="Ann")
    s("ledger.open_account", id="capped", currency="EUR", maxBalance="100")
    s("ledger.transfer", source="card", destination="capped", amount="80", upTo=True)
    s("ledger.hold", source="ann", destination="capped", amount="80", upTo=True, ttl="PT1H")
    s("ledger.transfer", source="card", destination="bob", amount="3", fallbackSources=["ann"])
    s.refused(
        "max_balance_exceeded", "ledger.transfer", source="ann", destination="capped", amount="1"
    )
    s("ledger.configure_account", id="capped", maxBalance="10")
    s("ledger.configure_account", id="card", owner="Bob", metadata={"tier": "gold"})
    s("ledger.freeze_account", id="card", outgoingOnly=True, reason="Stolen")


def splits(s):
    parties = {"source": "ann", "destination": "bob"}
    legs = [{"account": "bob", "amount": "9"}, {"account": "cash", "amount": "1"}]
    hold = s("ledger.hold", **parties, amount="10", ttl="PT1H")["id"]
    sale = s("ledger.capture_part", id=hold, amount="10", legs=legs, rest="release")["id"]
    s("ledger.refund", id=sale, amount="5")
    s("ledger.refund", id=sale, amount="1", force=True, reason="A chargeback")


def month_end(s):
    for type in ["asset", "liability", "equity", "revenue", "expense"]:
        s("ledger.open_account", id=f"own:{type}", currency="EUR", type=type, allowNegative=True)
    november = {"source": "own:revenue", "amount": "4", "effectiveAt": "2025-11-15T00:00:00Z"}
    s("ledger.transfer", destination="own:asset", **november)
    s("ledger.close_period", before="2025-12-01T00:00:00Z")
    s.refused("period_closed", "ledger.transfer", destination="own:asset", **november)
    s("ledger.open_account", id="retyped", currency="EUR", type="asset")
    s("ledger.configure_account", id="retyped", type="expense")


def paying_banks(s):
    s("ledger.open_settlement_account", id="at-busan", peer="busan", currency="EUR")

    def send(*answers, ttl="PT1H", **terms):
        terms |= {"source": "ann", "peer": "busan", "destination": "kim", "amount": "7"}
        id = s("ledger.send", **terms, ttl=ttl, correlationId="trace")["id"]
        [offer] = [each for each in s("ledger.messages")["items"] if each["payment"] == id]
        for type in answers:
            reason = "account_not_found" if type == "refuse" else None
            answer = {"type": type, "sender": "busan", "recipient": "main", "reason": reason}
            s("ledger.receive", message=offer | answer)

    send()
    send(reason="Rent", shareReason=True)
    send("accept")
    send("accept", "acknowledge")
    send("refuse")
    send(ttl="PT1S")
    s.wait(1)


def paid_by_banks(s):
    def hear(*types, **terms):
        message = {"sender": "busan", "recipient": "main", "source": "kim", "destination": "bob"}
        message |= {"payment": str(UUID(int=len(s.calls))), "currency": "EUR", "amount": "3.00"}
        message |= {"reason": None, "trace": None} | terms
        for type in types:
            heard = s("ledger.receive", message=message | {"type": type})
        return message, heard["transaction"]["id"]

    offer, _ = hear("offer")
    s.world["messages"].append(offer | {"type": "settle"})
    hear("offer", "settle", remittance="Rent")
    hear("offer", sender="daegu")
    hear("offer", amount="0.001")
    for destination in ["nobody", "frozen", "closed", "full"]:
        hear("offer", destination=destination)
    hear("settle", destination="nobody")
    s("ledger.resolve_parked", id=hear("settle", destination="nobody")[1], destination="bob")


def batches(s):
    def command(operation, **input):
        return {"operation": f"ledger.{operation}", "input": input}

    pay = command("transfer", source="ann", destination="bob", amount="1")
    hold = command("hold", source="ann", destination="bob", amount="2", ttl="PT1H")
    s("atomic", commands=[command("open_account", id="new", currency="EUR"), pay, hold])
    too_much = command("transfer", source="new", destination="bob", amount="1")
    s.refused("insufficient_funds", "atomic", commands=[pay, too_much])
