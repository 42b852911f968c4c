"""Links, offers, orders, legs and requests to the LP. Each market shows one way to be filled."""

QUICK = {"paymentSeconds": 5, "graceSeconds": 10, "linkValidSeconds": 5}


def tell(s):
    s("ledger.add_currency", code="USDT", scale=2)
    s("ledger.open_account", id="mint", currency="USDT", allowNegative=True)
    for id in ["seller", "buyer"]:
        s("ledger.open_account", id=id, currency="USDT", owner=id)
    s("ledger.transfer", source="mint", destination="seller", amount="500")
    peers(s)
    liquidity(s)
    delivery(s)
    waits(s)
    lateness(s)


def order(s, market, amount="1000", **more):
    return s("matching.place_order", market=market, buyer="buyer", amount=amount, **more)


def peers(s):
    s("matching.add_market", id="peers", currency="KRW", dustRate="0.01", dustFloor="10")
    s("matching.configure_market", id="peers", maxLegs=2)
    offer = {"market": "peers", "seller": "seller", "escrowAccount": "seller", "rate": "1350.5"}

    def buy(*operations, amount="1000"):
        id = order(s, "peers", amount, account="buyer")["id"]
        for operation, more in operations:
            s(f"matching.{operation}", id=id, leg=1, **more)
        return id

    paid, confirmed = ("mark_paid", {}), ("confirm_leg", {})
    disputed = ("dispute_leg", {"reason": "Nothing came"})
    s("matching.place_offer", amount="1000", **offer)
    buy(paid, confirmed)
    withdrawn = s("matching.place_offer", amount="9000", minLeg="100", **offer)
    buy()
    s("matching.withdraw_offer", id=withdrawn["id"])
    s("matching.place_offer", amount="9000", **offer)
    buy(paid)
    buy(paid, disputed)
    buy(paid, disputed, ("resolve_leg", {"verdict": "release", "reason": "None", "actor": "clerk"}))
    s("matching.cancel_order", id=(cancelled := buy()))
    buy(amount="50000")
    order(s, "peers")
    s("matching.add_market", id="strict", currency="KRW", maxLegs=1, maxLapses=1, maxOpenOrders=2)
    for _ in range(2):
        s("matching.place_offer", market="strict", seller="seller", amount="600")
    order(s, "strict")
    s("matching.cancel_order", id=order(s, "strict", "600")["id"])
    s.refused("market_not_found", "matching.create_link", market="nowhere")
    s.refused("leg_not_found", "matching.dispute_leg", id=cancelled, leg=9, reason="None")


def liquidity(s):
    s("matching.add_market", id="lp", currency="KRW", lpEnabled=True, partnerEnabled=True)

    def ask(accepted, **more):
        placed = order(s, "lp", **more)
        s("matching.answer_lp", id=placed["lpRequest"], accepted=accepted, reference="lp-1")
        return placed

    order(s, "lp", waitSeconds=60)
    ask(True)
    ask(False, allowPartner=True)
    s("matching.cancel_order", id=(late := ask(True)["id"]))
    s("matching.mark_paid", id=late, leg=1)
    s("matching.cancel_order", id=(given_back := ask(True))["id"])
    s("matching.confirm_lp_cancel", id=given_back["lpRequest"])


def delivery(s):
    providers = {"lpAccount": "mint", "partnerAccount": "mint", "partnerRate": "1400"}
    enabled = {"lpEnabled": True, "partnerEnabled": True}
    s("matching.add_market", id="delivers", currency="KRW", **enabled, **providers)
    for answer in [{"accepted": True, "rate": "1380"}, {"accepted": False}]:
        placed = order(s, "delivers", account="buyer")
        s("matching.answer_lp", id=placed["lpRequest"], **answer)
    s("matching.mark_paid", id=placed["id"], leg=1)
    s("matching.confirm_leg", id=placed["id"], leg=1)
    order(s, "delivers", account="buyer")

    s("ledger.open_account", id="short", currency="USDT")
    partner = {"partnerEnabled": True, "partnerAccount": "short", "partnerRate": "1400"}
    s("matching.add_market", id="short", currency="KRW", **partner)
    order(s, "short", account="buyer")
    s("ledger.transfer", source="mint", destination="short", amount="5")
    order(s, "short", account="buyer")


def waits(s):
    s("matching.add_market", id="waits", currency="KRW", workerEnabled=True)
    s("matching.create_link", market="waits", kind="deposit")
    link = s("matching.create_link", market="waits", waitSeconds=300)["id"]
    s("matching.place_offer", market="waits", seller="seller", amount="400")
    order(s, "waits", link=link)
    order(s, "waits", waitSeconds=300)
    order(s, "waits", waitSeconds=9000)
    s.wait(5)
    claim = s("matching.claim_orders", market="waits", limit=2)
    s("matching.finish_attempt", id=claim["orders"][0], claim=claim["id"])


def lateness(s):
    s("matching.add_market", id="late", currency="KRW", workerEnabled=True, lpEnabled=True, **QUICK)
    s("matching.create_link", market="late")
    order(s, "late")
    order(s, "late", waitSeconds=1)
    s.wait(10)
    for amount in ["500", "9000"]:
        s("matching.place_offer", market="late", seller="seller", amount=amount)
    partly = order(s, "late")["id"]
    s("matching.mark_paid", id=partly, leg=1)
    s("matching.confirm_leg", id=partly, leg=1)
    order(s, "late")
    s.wait(15)
    late = order(s, "late")["id"]
    order(s, "late")
    s.wait(5)
    s("matching.mark_paid", id=late, leg=1)
