"""From sign-up to the gate in Chromium, in the whole stadium and with the default password cost."""

import os
import random
import re

import pytest
from playwright.sync_api import expect
from service import CHEAP_PASSWORDS, PASSWORD, WIDGET, Buyer, keyed, new_email, running

CLOCK = re.compile(r"^\d\d:\d\d$")


@pytest.fixture(scope="module")
def stadium(tmp_path_factory):
    with running(tmp_path_factory.mktemp("stadium"), *WIDGET, "--max-inside", "1") as service:
        service.configure(pollMs=1000, nearPollMs=1000)
        if "SCREENSHOTS" in os.environ:
            sell_some(service)
        yield service


def sell_some(service):
    """For pictures of a sale that is under way."""
    chance = random.Random(1)
    service.configure(maxSeats=20)
    for block in service.send("/api/stadium")[1]["blocks"]:
        for _ in range(chance.randint(0, 7 - 3 * block["tier"])):
            service.sell(block=block["name"], count=chance.randint(14, 20))
    service.configure(maxSeats=8)


def play(tab, catch, picture=None):
    for ball in range(1, 6):
        expect(tab["#call"]).to_contain_text(f"Ball {ball} of 5")
        if picture and ball == 3:
            tab.picture(picture, whole=False)
        # No hand keeps an exact beat.
        tab.page.wait_for_timeout(random.randint(0, 40) + 25 * ball)
        catch()


def test_from_sign_up_to_check_in(windows, stadium):
    ahead, email = Buyer(stadium).enter(count=8), new_email()
    tab = windows.open(stadium)
    page = tab.page
    page.get_by_label("E-mail address").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    tab.press("Sign in")
    tab.message("The e-mail address or the password is wrong.")
    tab.picture("login")
    tab.press("Create an account")

    page.get_by_label("How many").select_option("3")
    [(stored,)] = stadium.sql("SELECT password_hash FROM accounts WHERE email = ?", email)
    assert stored.startswith("$argon2id$v=19$m=19456,t=2,")
    page.get_by_label("Block to prefer").select_option("330")
    tab.press("Add")
    expect(tab["#preferred"]).to_contain_text("Block 330")
    page.reload()
    expect(page.get_by_label("How many")).to_have_value("3")
    expect(tab["#prices"]).to_contain_text("lower: adult ₩154,000, child ₩77,000")
    tab.picture("party")
    tab.press("Join the queue")

    expect(tab["#queue"]).to_have_attribute("phase", "waiting")
    expect(tab["#queue [part=clock]"]).to_have_text(CLOCK)
    tab.press("Start the game")
    play(tab, lambda: tab.press(tab["#ball"]), picture="game")
    expect(tab["#game-note"]).to_have_text("You have passed the check.")
    ahead.hold("101")
    expect(tab["#legend .held"]).to_have_text("8 held")
    tab.picture("queue")
    ahead.ask("leave", keyed())

    page.get_by_label("Tier").select_option("middle")
    page.get_by_label("Side").select_option("east")
    blocks = tab["#blocks button"]
    expect(blocks.filter(has_text="middle east")).to_have_count(9)
    expect(blocks.first).to_contain_text("Block 330 ★")
    expect(blocks.first).to_contain_text("₩66,000")
    expect(tab["#stadium .recommended"]).to_have_count(10)
    assert page.evaluate("document.cookie") == ""
    tab.picture("blocks")
    tab.press(blocks.first)

    expect(tab["#hold [part=clock]"]).to_have_text(CLOCK)
    expect(tab["#seats .mine"]).to_have_count(3)
    expect(tab["#total"]).to_have_text("₩204,000")
    tab["#basket select"].last.select_option("child")
    expect(tab["#total"]).to_have_text("₩171,000")
    tab.picture("hold")
    tab.press("Order")

    expect(tab["#order [part=clock]"]).to_have_text(CLOCK)
    expect(tab["#order-details"]).to_contain_text("Booking fees₩6,000Total₩171,000")
    tab.picture("order")
    tab.press("Pay")
    tab.heading("The tickets are yours")
    expect(tab["#order-details img[src^='data:image/svg']"]).to_have_count(3)
    tab.picture("paid")
    codes = tab["#order-details code"].all_inner_texts()
    sold = [stadium.staff("ticket", {"id": code})["ticket"] for code in codes]
    assert [(t["block"], t["priceType"]) for t in sold] == [("330", "adult")] * 2 + [
        ("330", "child")
    ]

    gate = windows.another_tab(f"{stadium.url}/gate")

    def scan(code, answer):
        gate.page.get_by_label("Ticket code").fill(code)
        gate.page.keyboard.press("Enter")
        expect(gate["#scans li"].first).to_contain_text(answer)

    gate.page.get_by_label("Gate key").fill("a guess")
    scan(codes[0], "Do not admit. The gate key is wrong.")
    gate.page.get_by_label("Gate key").fill((stadium.secrets / "gate.secret").read_text())
    scan("12345", "Do not admit. There is no such ticket.")
    gate.lose_replies("check-in")
    scan(codes[0], "Checking…")
    gate.message("Trying again", "#connection")
    gate.lose_replies(None)
    expect(gate["#scans li"].first).to_contain_text(f"Admit: Block 330, row {sold[0]['row']}")
    scan(codes[0], "Do not admit. It was checked in on")
    gate.picture("gate")
    gate.page.close()

    tab.press(page.get_by_role("link", name="My tickets (3)"))
    expect(tab["#orders .ticket"].first).to_contain_text("Checked in")
    tab.picture("checked-in", whole=False)
    tab.press("Sign out")
    tab.heading("Sign in to buy tickets")
    assert email not in page.content()
    assert windows.context.cookies() == []


def test_the_game_sends_a_script_back_and_lets_a_keyboard_through(windows, service):
    tab = windows.open(service, Buyer(service).join())
    keyboard = tab.page.keyboard
    expect(tab["#game-note"]).to_contain_text("It is your turn")

    def along_a_ruler():
        box = tab["#ball"].bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        tab.page.mouse.move(x, y, steps=10)
        tab.page.mouse.down()
        tab.page.mouse.up()

    def as_it_is_called():
        lane = tab["#call[aria-live]"].inner_text()[-1]
        tab.button(f"Lane {lane}").focus()
        keyboard.press(lane if tab.touch else "Enter")

    tab.press("Start the game")
    if not tab.touch:
        play(tab, along_a_ruler)
        expect(tab["#game-note"]).to_have_text("That round did not pass. Please play another.")
        expect(tab["#game h2"]).to_be_focused()
        expect(tab["#play"]).to_be_enabled()
        keyboard.press("Tab")
        keyboard.press("Enter")
    expect(tab["#call"]).to_contain_text("Ball 1")
    tab.page.reload()
    tab.press("Start the game")
    play(tab, as_it_is_called)
    expect(tab["#recommending h2"]).to_be_focused()


def test_a_buyer_waits_through_a_restart_that_lifts_the_cap(windows, tmp_path):
    options = ["--blocks", "1", *WIDGET, *CHEAP_PASSWORDS]
    with running(tmp_path, *options, "--max-inside", "1") as service:
        Buyer(service).enter()
        tab = windows.open(service, Buyer(service).skip_check().join())
        expect(tab["#queue"]).to_contain_text("You are number 1 in line")
    tab.message("Trying again", "#connection")
    expect(tab["#queue"]).to_contain_text("You are number 1 in line")
    with running(tmp_path, *options, port=service.url.rpartition(":")[2]):
        tab.heading("Recommended blocks")
        expect(tab["#connection"]).to_be_empty()
