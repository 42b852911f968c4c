"""Buying in Chromium. With SCREENSHOTS=folder, it saves a picture of each step."""

import os
import random
import re

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import find_program
from service import PATIENCE_SECONDS, ROOT, Buyer, keyed, running

import holdbook

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
WIDGET = ["--widget", ROOT / "bindings-wasm/dist"]
CLOCK = re.compile(r"^\d\d:\d\d$")

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="module")
def browser():
    chromium = find_program("chromium", "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1280, "height": 860}), []
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


def picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/ticket-service-{name}.png", full_page=True)


def sell_at_the_box_office(service):
    """Fills some of the stadium, for a picture of a sale that is under way."""
    chance, office = random.Random(1), {"buyer": "office", "channel": "box_office"}
    with holdbook.open(service.database, name="tickets") as book:
        book.call("ticketing.configure_performance", keyed(id="opening-night", maxSeats=20))
        for block in service.send("/api/stadium")[1]["blocks"]:
            for _ in range(chance.randint(0, 11 - 4 * block["tier"])):
                seats = {"block": block["name"], "count": chance.randint(14, 20), **office}
                hold = book.call(
                    "ticketing.hold_seats", keyed(performance="opening-night", **seats)
                )
                order = book.call("ticketing.place_order", keyed(hold=hold["id"], **office))
                paid = {"order": order["id"], "result": "succeeded", "amount": order["total"]}
                book.call("ticketing.record_payment", {"providerId": order["id"], **paid})
        book.call("ticketing.configure_performance", keyed(id="opening-night", maxSeats=8))


def test_a_buyer_gets_four_seats_from_queue_to_ticket(page, tmp_path):
    with running(tmp_path, *WIDGET, "--max-inside", "1") as service:
        if "SCREENSHOTS" in os.environ:
            sell_at_the_box_office(service)
        ahead = Buyer(service).enter(count=8)
        page.goto(service.url)
        page.get_by_label("Tickets").select_option("4")
        expect(page.locator("#legend .held")).to_have_text("0 held")
        picture(page, "options")
        page.get_by_role("button", name="Join the queue").click()

        expect(page.locator("#queue")).to_have_attribute("phase", "waiting")
        expect(page.locator("#queue [part=clock]")).to_have_text(CLOCK)
        ahead.hold("101")
        expect(page.locator("#legend .held")).to_have_text("8 held")
        picture(page, "queue")
        ahead.ask("leave", keyed())

        page.get_by_label("Tier").select_option("middle")
        page.get_by_label("Side").select_option("east")
        blocks = page.locator("#blocks button")
        expect(blocks.filter(has_text="middle east")).to_have_count(9)
        expect(blocks.first).to_contain_text("middle east")
        expect(blocks).to_have_count(10)
        expect(page.locator("#stadium .recommended")).to_have_count(10)
        assert page.evaluate("document.cookie") == ""
        picture(page, "blocks")
        block = re.search(r"Block (\d+)", blocks.first.inner_text())[1]
        blocks.first.click()

        expect(page.locator("#hold [part=clock]")).to_have_text(re.compile(r"^0[0-5]:\d\d$"))
        page.reload()
        expect(page.locator("#block .mine")).to_have_count(4)
        expect(page.locator("#total")).to_have_text("₩440,000")
        page.locator("#basket select").last.select_option("child")
        expect(page.locator("#total")).to_have_text("₩385,000")
        expect(page.locator("#hold [part=clock]")).to_have_text(CLOCK)
        picture(page, "hold")
        page.get_by_role("button", name="Order").click()

        expect(page.locator("#due")).to_have_text("₩385,000")
        expect(page.locator("#order [part=clock]")).to_have_text(CLOCK)
        picture(page, "order")
        page.get_by_role("button", name="Pay").click()

        expect(page.locator("#tickets li")).to_have_count(4)
        expect(page.locator("#legend .held")).to_have_text("0 held")
        picture(page, "tickets")
        cells = page.locator("#tickets strong").all_inner_texts()
        shown = [tuple(cells[first : first + 3]) for first in range(0, 16, 4)]
        _, row, number = shown[0]
        assert shown == [(block, row, str(int(number) + step)) for step in range(4)]
        with holdbook.open(service.database, name="tickets") as book:
            order = book.call("ticketing.order", {"id": page.url.split("#")[1]})
        assert (order["status"], order["total"]) == ("paid", "385000")
        assert [(t["block"], t["row"], t["number"]) for t in order["tickets"]] == shown

        with holdbook.open(service.database, name="tickets") as book:
            for seat in order["tickets"]:
                book.call("ticketing.cancel_ticket", {"order": order["id"], "seat": seat})
        page.reload()
        expect(page.get_by_text("Your tickets were cancelled")).to_be_visible()
        expect(page.get_by_role("link", name="Start again")).to_be_visible()
        expect(page.locator("#due")).to_be_hidden()
        picture(page, "refunded")


def test_a_buyer_picks_seats_gives_them_up_and_has_a_card_declined(page, tmp_path):
    with running(tmp_path, *WIDGET, "--blocks", "2") as service:
        page.goto(service.url)
        page.get_by_label("Find the best seats for us").uncheck()
        page.get_by_role("button", name="Join the queue").click()
        expect(page.locator("#picking")).to_be_visible()
        page.get_by_role("button", name="Block 102").click()

        def hold(*indexes):
            for index in indexes:
                page.locator(f"[data-seat='{index}']").click()
            page.get_by_role("button", name="Hold these seats").click()

        hold(540)
        expect(page.get_by_role("alert")).to_contain_text("wheelchair")
        hold(280, 301)
        expect(page.locator("#basket li")).to_contain_text(["102, row 1, seat 1", "row 2, seat 2"])
        page.get_by_role("button", name="Choose other seats").click()
        expect(page.locator("#picking")).to_be_visible()
        hold(282)
        page.get_by_role("button", name="Order").click()
        page.get_by_role("button", name="Use a card that is declined").click()
        expect(page.locator("#order")).to_contain_text("Your seats are still held")
        expect(page.get_by_role("button", name="Pay", exact=True)).to_be_enabled()
        page.get_by_role("button", name="Cancel the order").click()
        expect(page.get_by_role("link", name="Start again")).to_be_visible()
        expect(page.locator("#legend .free")).to_have_text("560 free")
