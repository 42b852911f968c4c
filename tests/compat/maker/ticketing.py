"""A venue, a waiting room, holds, orders, and every outcome of a payment."""

from ledger import LARGEST

import holdbook

PRICES = [
    {"category": "standard", "amount": "30"},
    {"category": "standard", "priceType": "child", "amount": "20.5"},
    {"category": "standard", "priceType": "guest", "amount": "0", "channels": ["box_office"]},
]


def seat(number, row="1"):
    return {"block": "A", "row": row, "number": str(number)}


def tell(s):
    marks = {"wheelchair": [seat(8, "2")], "restricted_view": [seat(7, "2")]}
    marks = {mark: [holdbook.SeatName(**each) for each in seats] for mark, seats in marks.items()}
    block = holdbook.GridBlock(block="A", rows=2, seats_per_row=8)
    plan = holdbook.to_wire(holdbook.ticketing.grid_plan(blocks=[block], **marks))
    s("ticketing.add_venue", id="hall", plan=plan, tags=[{"block": "A", "tags": ["near"]}])
    s("ledger.open_account", id="sales", currency="EUR")
    box_office(s)
    festival(s)
    closed(s)
    waiting_room(s)
    corrected_clock(s)


def add(s, id, **settings):
    show = {"id": id, "venue": "hall", "currency": "EUR", "prices": PRICES}
    s("ticketing.add_performance", **show | settings)


def hold(s, performance, buyer, *numbers):
    choice = {"seats": [seat(number) for number in numbers], "channel": "box_office"}
    return s("ticketing.hold_seats", performance=performance, buyer=buyer, **choice)["id"]


def order(s, performance, buyer, *numbers, **more):
    held = hold(s, performance, buyer, *numbers)
    return s("ticketing.place_order", hold=held, buyer=buyer, channel="box_office", **more)["id"]


def pay(s, order, amount="30", **more):
    report = {"providerId": f"pay {len(s.calls)}", "result": "succeeded", "amount": amount}
    return s("ticketing.record_payment", order=order, **report | more)


def box_office(s):
    accounts = {"providerAccount": "cash", "revenueAccount": "sales"}
    add(s, "gala", holdSeconds=2, paymentSeconds=2, maxTicketsPerBuyer=2, **accounts)
    hold(s, "gala", "slow", 1)
    gone, greedy = order(s, "gala", "gone", 2), order(s, "gala", "family", 3, 4)
    late = order(s, "gala", "late", 5)
    s.wait(2)
    s("ticketing.configure_performance", id="gala", holdSeconds=900, paymentSeconds=900)
    paid = order(s, "gala", "family", 1, 2, priceTypes=["adult", "child"], expectedTotal="50.5")
    pay(s, paid, "50.5", providerId="first", currency="EUR")
    pay(s, late)
    pay(s, gone)
    s("ticketing.resolve_payment", id=pay(s, gone)["id"])
    pay(s, greedy, "60")
    pay(s, paid, "50.5")
    pay(s, paid, "51", providerId="first")
    pay(s, paid, "50.5", providerId="first", result="failed")
    s("ticketing.resolve_payment", id=pay(s, "no such order")["id"])
    s("ticketing.cancel_ticket", order=paid, seat=seat(2))
    pay(s, (declined := order(s, "gala", "declined", 6)), result="failed")
    s("ticketing.cancel_order", id=declined, buyer="declined", channel="box_office")
    staff = {"buyer": "unsure", "channel": "box_office"}
    s("ticketing.cancel_order", id=order(s, "gala", "unsure", 6), **staff)
    hold(s, "gala", "unsure", 6)
    s("ticketing.release_seats", id=hold(s, "gala", "unsure", 7), **staff)
    pay(s, order(s, "gala", "short", 6), "29")
    s("ticketing.block_seats", performance="gala", seats=[seat(7), seat(8)])
    s("ticketing.unblock_seats", performance="gala", seats=[seat(7)])
    taken = {"performance": "gala", "seats": [seat(1)], **staff}
    s.refused("seats_taken", "ticketing.hold_seats", **taken)


def festival(s):
    """General admission, fees and discounts, and the gate."""
    floor = [{"block": "Floor", "capacity": 5}]
    s("ticketing.add_venue", id="field", plan={"seats": [], "warnings": []}, generalAdmission=floor)
    add(s, "festival", venue="field", providerAccount="cash", revenueAccount="sales")
    staff = {"buyer": "fan", "channel": "box_office"}
    held = s("ticketing.hold_seats", performance="festival", block="Floor", count=3, **staff)
    lines = [
        {"kind": "fee", "name": "booking", "amount": "3", "account": "bob", "refundable": False},
        {"kind": "discount", "name": "early", "amount": "5", "ticket": 1},
    ]
    placed = s("ticketing.place_order", hold=held["id"], lines=lines, **staff)
    pay(s, placed["id"], placed["total"])
    scan = {"ticket": placed["tickets"][0]["id"], "performance": "festival"}
    s("ticketing.check_in", **scan, gate="north")
    s.refused("ticket_already_checked_in", "ticketing.check_in", **scan)

    held = s("ticketing.hold_seats", performance="festival", block="Floor", count=1, **staff)
    sponsored = {"kind": "discount", "name": "sponsor", "amount": "5", "account": "ann"}
    s("ticketing.place_order", hold=held["id"], lines=[sponsored], **staff)


def closed(s):
    assert s("ledger.account", id="full")["balance"] == LARGEST
    prices = [{"category": "standard", "amount": "30"}]
    add(s, "over", currency="KRW", prices=prices, providerAccount="void", revenueAccount="full")
    pay(s, (unposted := order(s, "over", "rich", 1)))
    s("ticketing.cancel_order", id=unposted, buyer="rich", channel="box_office")
    s("ticketing.close_performance", id="over")
    pay(s, unposted)


def waiting_room(s):
    add(s, "rush", opensAt=s.time(1), shuffleSeed="seed", maxInside=3, admissionSeconds=200)

    def of(buyer):
        return {"performance": "rush", "buyer": buyer}

    def join(buyer):
        s("ticketing.save_options", count=2, allowSplit=True, **of(buyer))
        s("ticketing.join_queue", **of(buyer))

    for buyer in ["inside", "challenged", "done"]:
        join(buyer)
    s.wait(2)
    s("ticketing.end_admission", **of("done"))
    for buyer in ["next", "waiting", "bot"]:
        join(buyer)
    for buyer, verdict in [("inside", "pass"), ("challenged", "challenge"), ("bot", "block")]:
        s("ticketing.record_verdict", verdict=verdict, **of(buyer))
    s("ticketing.save_options", count=1, wheelchair=True, **of("undecided"))
    s("ticketing.hold_seats", block="A", **of("inside"))
    s.refused("not_admitted", "ticketing.hold_seats", block="A", **of("waiting"))


def corrected_clock(s):
    """An admission and an entry are dated after the calls that follow them."""
    add(s, "early")
    buyer = {"performance": "early", "buyer": "punctual"}
    s("ticketing.save_options", count=1, **buyer)
    s("ticketing.join_queue", **buyer)
    s.wait(1)
    s("ledger.transfer", source="cash", destination="sales", amount="1")
    s.desk.now -= 5000
    s("ticketing.join_queue", **buyer)
    s("ledger.transfer", source="cash", destination="sales", amount="1")
    s.desk.now += 5000
