"""What becomes of an order, as a buyer sees it in Chromium."""

from playwright.sync_api import expect
from service import PASSWORD, Buyer, seat_names


def open_and_pay(windows, service, buyer):
    order = buyer.order()
    tab = windows.open(service, buyer)
    tab.press("Pay")
    tab.heading("Waiting for confirmation")
    return tab, order


def test_my_tickets_lists_every_order_after_buying_more_and_closing_the_browser(windows, service):
    buyer = Buyer(service)
    first = buyer.enter().buy()
    tab = windows.open(service)
    page = tab.page
    page.get_by_label("E-mail address").fill(buyer.credentials["email"].upper())
    page.get_by_label("Password").fill(PASSWORD)
    tab.press("Sign in")
    tab.press("Join the queue")
    tab.press(tab["#block-Floor"])
    expect(tab["#basket li"]).to_contain_text(["Floor, standing"] * 2)
    tab.press("Order")
    tab.press("Pay")
    tab.heading("Waiting for confirmation")
    service.deliver_webhooks()
    tab.press("Buy more")
    tab.heading("Who is coming?")

    # The browser is closed, and opened when the access token has run out and the page's own notes
    # are gone. Two tabs come back together.
    kept = [c for c in windows.context.cookies() if c["expires"] > 0 and c["name"] == "refresh"]
    page.evaluate("localStorage.clear()")
    assert windows.reset() == []
    windows.context.add_cookies(kept)
    service.staff("cancel_ticket", {"order": first["id"], "seat": seat_names(first["tickets"])[0]})
    windows.open(service)
    other = windows.another_tab(f"{service.url}/#tickets")
    expect(other["#orders h3"]).to_have_text(
        ["The tickets are yours", "Some of your tickets were cancelled"]
    )
    expect(other["#orders .card"].last).to_contain_text("₩156,000 has been refunded")
    expect(other["#orders .ticket"]).to_have_count(3)
    expect(tab["#my-tickets"]).to_have_text("My tickets (3)")
    other.picture("my-tickets")
    other.press("Sign out")
    tab.message("You are signed out")


def test_a_slow_payment_waits_and_a_late_one_shows_its_charge_and_refund(windows, service, buyer):
    tab, order = open_and_pay(windows, service, buyer)
    tab.page.reload()
    for each in [tab, windows.another_tab(service.url)]:
        each.heading("Waiting for confirmation")
        expect(each["#pay"]).to_be_hidden()
        expect(each.page.get_by_text("Please pay now")).to_be_hidden()
    each.page.close()
    tab.picture("waiting")

    service.let_pass(minutes=11)
    expect(tab["#order-note"]).to_contain_text("and otherwise a refund")
    service.sell(seats=seat_names(order["tickets"]))
    service.deliver_webhooks()
    tab.heading("Your payment was refunded")
    expect(tab["#order-note"]).to_contain_text("after the seats had gone to someone else")
    expect(tab["#order-details"]).to_contain_text("Charged₩312,000Refunded₩312,000")
    tab.picture("refunded")
    assert service.refunds(order["id"]) == [312000]


def test_a_payment_that_arrives_after_starting_again_gets_a_notice(windows, service, buyer):
    tab, _ = open_and_pay(windows, service, buyer)
    service.let_pass(minutes=11)
    tab.press("Start again")
    tab.heading("Recommended blocks")
    tab.message("do not pay again", "#notices")
    service.deliver_webhooks()
    tab.message("The tickets are yours. Your payment of ₩312,000 came late", "#notices")
    tab.picture("notice", whole=False)
    tab.press(tab.page.get_by_role("link", name="See the order"))
    expect(tab["#orders .ticket"]).to_have_count(2)
    tab.press(tab.page.get_by_role("link", name="Back to the sale"))
    tab.heading("Recommended blocks")
    expect(tab["#notices"]).to_be_empty()


def test_a_failed_request_is_sent_again_and_takes_effect_once(windows, service):
    buyer, page = Buyer(service).skip_check(), windows.first.page
    page.route("**/words.js", lambda route: route.abort())
    tab = windows.open(service, buyer)
    tab.message("The page did not load. Trying again", "#connection")
    page.route("**/api/stadium", lambda route: route.fulfill(status=502, body="Bad gateway"))
    page.unroute("**/words.js")
    tab.message("The service did not answer. Trying again", "#connection")
    expect(tab["#panel"]).to_contain_text("Loading…")
    page.unroute("**/api/stadium")

    def with_a_lost_reply(control, request, heading):
        tab.lose_replies(request)
        tab.press(control)
        tab.message("Trying again", "#connection")
        tab.picture("retry", whole=False)
        tab.lose_replies(None)
        tab.heading(heading)
        expect(tab["#connection"]).to_be_empty()
        expect(tab["#problem"]).to_be_empty()

    tab.heading("Who is coming?")
    with_a_lost_reply("Join the queue", "api/queue", "Recommended blocks")
    with_a_lost_reply(tab["#block-101"], "POST api/holds", "Choose your prices")
    with_a_lost_reply("Order", "POST api/orders", "Your order")
    tab.press("Use a card that is declined")
    tab.heading("Waiting for confirmation")
    service.deliver_webhooks()
    expect(tab["#order"]).to_contain_text("Your seats are still held")
    with_a_lost_reply("Pay", "POST .*/pay", "Waiting for confirmation")
    assert len(buyer.ask("orders")["items"]) == 1
    charges = service.sql("SELECT taken FROM provider_charges WHERE customer = ?", buyer.id)
    assert sorted(charges) == [(0,), (312000,)]
