"""A little of each machine, all on the accounts `cash`, `a` and `b`.

A flow makes calls through a client, names the event that each must leave, and says what it moved.
"""

from bank import account, bank, hold, transfer

FUNDS = 1_000_000
WALLET = {"network": "net", "address": "0x1a642f0E3c3aF545E7AcBD38b07251B3990914F1"}
PRICE = 7
# What a node answers to the steps before signing. No intent gets further.
FEES = {"eth_maxPriorityFeePerGas": "0xa", "eth_gasPrice": "0x64"}


def hall(id, seats):
    seat = {"block": "A", "number": "1", "category": "standard", "column": 0, "x": 0, "marks": []}
    plan = {"seats": [seat | {"row": str(n + 1), "depth": n, "y": n} for n in range(seats)]}
    return "ticketing.add_venue", {"id": id, "plan": plan}


def set_up(book, seats):
    """Gives the balances to start from."""
    show = {
        "id": "show",
        "venue": "hall",
        "currency": "KRW",
        "prices": [{"category": "standard", "amount": str(PRICE)}],
        "providerAccount": "cash",
        "revenueAccount": "b",
    }
    offer = {"market": "m", "seller": "s", "amount": str(FUNDS // 2)}
    bank(book).batch(
        [
            account("scarce"),
            transfer("funds", FUNDS),
            ("matching.add_market", {"id": "m", "currency": "KRW"}),
            ("matching.place_offer", {"key": "offer", "escrowAccount": "a", **offer}),
            hall("hall", seats),
            ("ticketing.add_performance", show),
            ("chain.add_network", {"id": "net", "family": "evm", "chainId": 1, "maxFee": "250"}),
            ("chain.add_wallet", {**WALLET, "nextNonce": 0}),
        ]
    )
    return {"cash": -FUNDS, "a": FUNDS, "b": 0, "scarce": 0}


def transfers(client):
    """These share a commit, and want more from `scarce` than it gets."""
    routes = [("scarce", "b"), ("a", "scarce"), ("scarce", "cash")]
    calls = [transfer(client.key(), 1, *route) for route in routes]
    replies = client.send(calls, "transaction.posted", may_refuse=["insufficient_funds"])
    for route, reply in zip(routes, replies, strict=True):
        client.moved(1 if reply else 0, *route)


def holds(client):
    client.call(*hold(client.key(), "PT0.05S", source="a", destination="b"), "hold.placed")
    terms = hold(client.key(), "PT1H", amount=3, source="a", destination="b")
    made = client.call(*terms, "hold.placed")
    client.call("ledger.capture", {"id": made["id"]}, "transaction.posted")
    client.moved(3, "a", "b")


def matching(client):
    terms = {"key": client.key(), "market": "m", "buyer": client.name, "amount": "5"}
    order = client.call("matching.place_order", terms | {"account": "b"}, "match_order.matched")
    if client.chance.random() < 0.3:
        client.call("matching.cancel_order", {"id": order["id"]}, "match_order.cancelled")
        return
    leg = {"id": order["id"], "leg": 1}
    client.call("matching.mark_paid", leg | {"key": client.key()})
    client.call("matching.confirm_leg", leg, "match_order.completed")
    client.moved(5, "a", "b")


def ticketing(client):
    buyer = {"buyer": client.name, "channel": "box_office"}
    seats = {"key": client.key(), "performance": "show", "block": "A", "count": 1}
    made = client.call("ticketing.hold_seats", seats | buyer, "seat_hold.placed")
    terms = {"key": client.key(), "hold": made["id"]}
    order = client.call("ticketing.place_order", terms | buyer, "ticket_order.placed")
    payment = {"providerId": client.key(), "order": order["id"], "amount": str(PRICE)}
    client.call("ticketing.record_payment", payment | {"result": "succeeded"})
    # The refund moves the price back.
    seat = {name: order["tickets"][0][name] for name in ["block", "row", "number"]}
    client.call("ticketing.cancel_ticket", {"order": order["id"], "seat": seat})


def chain(client):
    terms = {
        "key": client.key(),
        "network": "net",
        "wallet": WALLET["address"],
        "destination": "0x" + "b0" * 20,
        "amount": "10",
        "gasLimit": 21000,
        "funds": {"source": "a", "destination": "b", "amount": "10"},
    }
    intent = client.call("chain.transfer", terms, "intent.created")
    for step in client.call("chain.claim_steps", {"key": client.key(), "network": "net"})["steps"]:
        if result := FEES.get(step.get("method")):
            report = {"id": step["id"], "number": step["number"], "result": result}
            client.call("chain.report_step", report)
    cancel = {"key": client.key(), "id": intent["id"]}
    client.call("chain.cancel_intent", cancel, "intent.withdrawn")


FLOWS = [transfers, holds, matching, ticketing, chain]
