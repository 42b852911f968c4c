"""Choosing and holding seats in Chromium. Block 102 is for the desktop, and 103 for the phone."""

import pytest
from playwright.sync_api import expect
from service import PERFORMANCE, Buyer, keyed

# Presses "Order" in the moment that it appears, as the second half of a slow double tap can. Each
# poll sets `hidden` again, which the observer also hears.
PRESS_AS_IT_APPEARS = """() => {
  const order = document.querySelector("#place-order");
  new MutationObserver((_, observer) => {
    if (!order.checkVisibility()) return;
    observer.disconnect();
    setTimeout(() => { order.click(); window.pressed = true; });
  }).observe(order.closest("section"), { attributeFilter: ["hidden"] });
}"""


@pytest.fixture
def block(windows):
    return {"desktop": "102", "phone": "103"}[windows.size]


def seats(block, row, *numbers):
    return [{"block": block, "row": str(row), "number": str(number)} for number in numbers]


def start_picking(windows, service, block):
    buyer = Buyer(service).enter(recommend=False)
    tab = windows.open(service, buyer)
    tab.heading("Pick your seats")
    tab.page.get_by_label("Show on the map").select_option(block)
    return tab, buyer


def test_a_seat_that_another_takes_is_told_in_view_and_the_rest_stay(windows, service, block):
    tab, _ = start_picking(windows, service, block)
    for number in [9, 10, 11, 12]:
        tab.press(tab.seat(13, number))
    service.sell(seats=seats(block, 13, 9))
    tab.message(f"No longer free: Block {block}, row 13, seat 9. Your other seats are still picked")
    tab.picture("taken", whole=False)

    # This one goes while the request to hold it is on its way.
    def take_first(route):
        service.sell(seats=seats(block, 13, 10))
        route.continue_()

    tab.page.route("**/api/holds", take_first, times=1)
    tab.press("Hold these seats")
    tab.message(f"No longer free: Block {block}, row 13, seat 10.")
    tab.page.reload()
    expect(tab["#picked li"]).to_contain_text(["seat 11", "seat 12"])
    tab.press(tab.seat(14, 1))
    tab.press("Hold these seats")
    tab.message("row 14, seat 1 is a wheelchair place")
    tab.press(f"Remove Block {block}, row 14, seat 1")
    tab.press("Hold these seats")
    expect(tab["#basket li"]).to_contain_text(["row 13, seat 11", "row 13, seat 12"])


def test_one_tap_is_one_step_and_choices_outlast_a_reload_and_a_cancel(windows, service, block):
    tab, buyer = start_picking(windows, service, block)
    tab.seat(2, 10).dblclick()
    tab.press(tab.seat(2, 11))
    tab.page.evaluate(PRESS_AS_IT_APPEARS)
    tab.page.evaluate("dispatchEvent(new Event('storage'))")  # Draws the page, as a poll does.
    expect(tab["#picked li"]).to_have_count(2)
    tab.button("Hold these seats").dblclick()
    tab.heading("Choose your prices")
    expect(tab["#place-order"]).to_be_enabled()
    assert tab.page.evaluate("window.pressed")
    tab["#place-order"].evaluate(
        "b => b.dispatchEvent(new MouseEvent('click', { detail: 2, cancelable: true }))"
    )
    expect(tab["#place-order"]).to_be_enabled()
    assert buyer.ask("orders")["items"] == []

    other = windows.another_tab(service.url)
    other["#basket select"].last.select_option("child")
    tab.page.reload()
    expect(tab["#total"]).to_have_text("₩235,000")
    tab.press("Order")
    other.heading("Your order")
    other.page.close()
    tab.press("Cancel the order")
    tab.message("The order is cancelled, and nothing was charged.")
    tab.press("Hold these seats")
    expect(tab["#total"]).to_have_text("₩235,000")
    tab.press("Choose other seats")
    expect(tab["#picked li"]).to_have_count(2)


def test_a_party_without_room_can_wait_change_or_leave(windows, service):
    # No hold of another test may end, and free its seats, during this one.
    service.let_pass(minutes=16)
    plan = service.staff("venue_plan", {"id": "stadium"})["seats"]
    sections = service.send("/api/availability")[1]["sections"]
    letters = "".join(section["statuses"] for section in sections)
    free = [seat for seat, letter in zip(plan, letters, strict=True) if letter == "f"]
    # With every other seat off sale, no two are together. The floor has no room for 21.
    gaps = [{n: seat[n] for n in ["block", "row", "number"]} for seat in free if seat["column"] % 2]
    service.configure(maxSeats=21)
    service.staff("block_seats", keyed(performance=PERFORMANCE, seats=gaps))
    try:
        buyer = Buyer(service).enter(count=21)
        tab = windows.open(service, buyer)
        expect(tab["#no-room"]).to_contain_text("No block has room for a party of 21 now.")
        tab.picture("no-room")
        tab.press("Change the party")
        expect(tab.page.get_by_label("How many")).to_have_value("21")
        tab.page.get_by_label("How many").select_option("8")
        tab.press("Save, and keep my place")
        expect(tab["#blocks strong"]).to_have_text(["Floor"])
    finally:
        service.staff("unblock_seats", keyed(performance=PERFORMANCE, seats=gaps))
        service.configure(maxSeats=8)
    expect(tab["#blocks strong"]).to_have_count(4)
    expect(tab["#no-room"]).to_be_empty()
    tab.press("Leave the sale")
    tab.heading("Who is coming?")
    assert buyer.ask("queue")["status"] == "ended"


def test_the_end_of_a_hold_and_a_refusal_give_the_real_reason(windows, service, block):
    tab, buyer = start_picking(windows, service, block)
    # Two holds that began 11 and 7 minutes ago have used up the time for which a seat can be kept.
    for minutes in [-11, -7]:
        held = keyed(performance=PERFORMANCE, buyer=buyer.id, seats=seats(block, 4, 10))
        service.staff("hold_seats", held, minutes_ahead=minutes)
    service.let_pass(minutes=0)
    tab.page.reload()
    tab.page.get_by_label("Show on the map").select_option(block)
    tab.press(tab.seat(4, 10))
    tab.press("Hold these seats")
    tab.message("row 4, seat 10 for as long as one buyer may. Choose other seats, or try again")
    tab.picture("kept-too-long", whole=False)

    tab.press(tab.seat(4, 10))
    tab.press(tab.seat(4, 12))
    tab.press("Hold these seats")
    tab.heading("Choose your prices")
    service.let_pass(minutes=6)
    tab.message("Your hold ran out")

    service.configure(holdSeconds=3000)
    try:
        tab.press(tab.seat(4, 12))
        tab.press(tab.seat(4, 14))
        tab.press("Hold these seats")
        tab.heading("Choose your prices")
    finally:
        service.configure(holdSeconds=300)
    tab.page.goto("about:blank")
    service.let_pass(minutes=16)
    tab.page.goto(service.url)
    tab.message("Your turn is over, and your hold ended with it.")
    tab.heading("Who is coming?")


def test_the_map_zooms_and_is_labelled_and_reachable_by_keyboard(windows, service):
    tab = windows.open(service, Buyer(service).enter(recommend=False))
    keyboard, focused = tab.page.keyboard, tab[":focus"]
    tab.heading("Pick your seats")

    def grows(part):
        before = part.bounding_box()["width"]
        tab.press("Zoom in")
        assert part.bounding_box()["width"] > 1.3 * before
        tab.press("Zoom out")
        tab.button("Zoom in").focus()

    grows(tab["#stadium canvas"])
    keyboard.press("Tab")
    keyboard.press("ArrowRight")
    name = "Block 102, lower north, adult ₩154,000, child ₩77,000"
    expect(focused).to_have_accessible_name(name)
    keyboard.press("Enter")
    expect(tab["#block-facts"]).to_contain_text("adult ₩154,000, child ₩77,000")
    expect(tab["#stage"]).to_be_visible()
    expect(tab.page.get_by_role("rowheader").last).to_have_text("Row 14")
    for key in ["ArrowDown"] * 5 + ["ArrowLeft"]:
        keyboard.press(key)
    expect(focused).to_have_accessible_name("Row 6, seat 10, free")
    expect(focused).to_have_text("10")
    expect(focused).to_have_css("outline-style", "solid")
    expect(focused).to_be_in_viewport(ratio=1)
    assert focused.bounding_box()["width"] >= (44 if tab.touch else 32)
    keyboard.press("Space")
    expect(focused).to_have_accessible_name("Row 6, seat 10, yours")
    expect(tab["#hold-picked"]).to_be_in_viewport(ratio=1)
    tab.picture("seats", whole=False)
    # The seats are one tab stop, so the picks and the button come next.
    keyboard.press("Tab")
    keyboard.press("Tab")
    expect(tab["#hold-picked"]).to_be_focused()
    grows(tab.seat(6, 10))

    tab.press("Prefer this block")
    expect(tab["#prefer-open"]).to_have_attribute("aria-pressed", "true")
    tab.page.get_by_label("Show on the map").select_option("Floor")
    tab.picture("floor", whole=False)
    tab.press("Hold 2 here")
    expect(tab["#basket li"]).to_contain_text(["Floor, standing"] * 2)
    tab.press("Choose other seats")
    tab.heading("Pick your seats")
