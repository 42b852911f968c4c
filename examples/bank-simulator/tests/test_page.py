"""The page, on a desktop with the banks in SQLite, and on a phone with them on two servers."""

import re
from pathlib import Path

import pytest
from bank_simulator.banks import database_urls
from bank_simulator.server import running
from chromium import launch_options
from playwright.sync_api import expect, sync_playwright

import holdbook
from holdbook import commands

SCREENSHOTS = Path(__file__).parents[3] / "target/screenshots"
SCREENS = {
    "desktop": {"viewport": {"width": 1360, "height": 900}},
    "phone": {"viewport": {"width": 340, "height": 700}, "is_mobile": True, "has_touch": True},
}
DATE = r"\d+ \w+ \d{4}, \d\d:\d\d:\d\d"
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**launch_options())


@pytest.fixture(scope="module", params=SCREENS)
def server(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("banks")
    on_servers = request.param == "phone" or request.config.getoption("servers")
    variables = request.getfixturevalue("new_databases")() if on_servers else {}
    arguments = [f"--env={name}={url}" for name, url in variables.items()]
    with running(folder, *arguments) as server:
        server.screen, server.urls = request.param, database_urls(folder, variables)
        yield server


@pytest.fixture
def page(browser, server, request):
    server.call("PUT", "/api/faults", {})
    origin = "http://{}:{}/".format(*server.address)
    context, errors, urls = browser.new_context(**SCREENS[server.screen]), [], []
    page = context.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: urls.append(request.url))
    page.goto(origin)
    expect(page.locator(".square")).to_have_count(800)
    yield page
    page.screenshot(
        path=SCREENSHOTS / f"bank-{request.node.name[5:30]}-{server.screen}.png", full_page=True
    )
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    context.close()
    assert errors == []
    assert [url for url in urls if not url.startswith(origin)] == []


def open_book(server, bank):
    return holdbook.open(server.urls[bank], name=bank)


def fill(page, source, amount, peer="seoul", destination="1002", reason=""):
    page.get_by_label("To bank").select_option(peer)
    page.get_by_label("From account").fill(source)
    page.get_by_label("To account").fill(destination)
    page.get_by_label("Amount").fill(amount)
    page.get_by_label("Reason").fill(reason)
    return page.get_by_role("button", name="Send")


def find(page, bank, id):
    page.get_by_label("Accounts of").select_option(bank)
    page.get_by_label("Find an account").fill(id)
    page.locator("#balances").get_by_role("button", name=id).click()
    expect(page.locator("#statement-of")).to_have_text(f"{bank} {id}")


def says(page, text, where="#result"):
    expect(page.locator(where)).to_contain_text(text)


def run_audit(page, text):
    expect(page.locator("#run-audit")).not_to_have_attribute("aria-busy", "true")
    page.get_by_role("button", name="Run audit").click()
    says(page, text, "#audit")


def debits(server, id):
    lines = server.call("GET", f"/api/banks/seoul/accounts/{id}")["statement"]["items"]
    return [line["amount"] for line in lines if line["amount"].startswith("-")]


def test_a_double_click_pays_once_and_amounts_are_taken_as_printed(page, server):
    fill(page, "1003", "1,234").dblclick()
    says(page, "₩1,234 to Seoul 1002: Posted.")
    page.keyboard.press("Enter")
    for typed, answer in [
        ("1.000", "Do you mean ₩1,000?"),
        ("12.50", "Type a whole number of won"),
        ("₩100 ", "₩100 to Seoul 1002: Posted."),
        ("1,00", "Type a whole number of won"),
        ("9" * 50, "That amount is too large."),
    ]:
        fill(page, " 1003", typed).click()
        says(page, answer)
    assert debits(server, "1003") == ["-100", "-1234"]


def test_an_unanswered_transfer_outlives_a_reload_and_comes_before_any_other(page, server):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/transfers", lose_the_answer, times=1)
    send = fill(page, "1004", "700")
    send.click()
    says(page, "₩700 to Seoul 1002 may have been sent")
    page.reload()
    second_tab = page.context.new_page()
    second_tab.goto(page.url)
    for each in (page, second_tab):
        says(each, "₩700 to Seoul 1002 may have been sent")
        expect(each.get_by_label("Amount")).to_be_disabled()
    server.call("PUT", "/api/faults", {"down": ["seoul"]})
    send.click()
    says(page, re.compile("The bank is down.*may have been sent"))
    server.call("PUT", "/api/faults", {})
    send.click()
    says(page, "nothing moved twice")
    expect(second_tab.get_by_label("Amount")).to_have_value("")
    fill(page, "1004", "800").click()
    says(page, "₩800 to Seoul 1002: Posted.")
    assert debits(server, "1004") == ["-800", "-700"]


def test_sending_again_after_a_refusal_is_a_new_attempt(page, server):
    send = fill(page, "1010", "30,000")
    send.click()
    says(page, "Not sent. Account 1010 has ₩20,000 available, and this needs ₩30,000.")
    with open_book(server, "seoul") as book:
        book.ledger.transfer(key="top-up", source="1011", destination="1010", amount=10_000)
    send.click()
    says(page, "Posted")
    assert debits(server, "1010") == ["-30000"]


def test_text_stays_text_and_amounts_stay_exact(page):
    markup = "<b>rent</b> & <i>월세</i>"
    fill(page, "1005", "10", reason=markup).click()
    find(page, "seoul", "1005")
    says(page, markup, "#statement")
    fill(page, "1005", "10", destination=markup).click()
    says(page, f"This bank has no account {markup}.")
    expect(page.locator("b, i")).to_have_count(0)
    fill(page, "1005", "9007199254740993").click()
    says(page, "this needs ₩9,007,199,254,740,993")


def test_pending_and_reversed_payments_are_listed_on_both_sides(page, server):
    page.get_by_label("Busan is up").uncheck()
    says(page, "Not answering", "[data-bank=busan].bank")
    says(page, "Not checked", "#agreement")
    run_audit(page, "SettlementNot checked: Busan")
    expect(page.locator("#audit .good")).to_have_count(3)
    fill(page, "1006", "4321", peer="busan", reason="Dinner").click()
    says(page, "₩4,321 to Busan 1002: Pending until")
    page.get_by_label("Time to accept").select_option("5 s")
    fill(page, "1006", "55", peer="busan").click()
    says(page, "₩55 to Busan 1002")
    find(page, "seoul", "1006")
    page.reload()
    too_late = f"Reversed, as it was not accepted in time, by {DATE}"
    says(page, re.compile(f"₩55 to Busan 1002{too_late}"), "#payments")
    says(page, re.compile(f"₩4,321 to Busan 1002Pending until {DATE} · Dinner"), "#payments")
    says(page, "₩4,321 on hold", "[data-bank=seoul].bank")

    page.get_by_label("Busan is up").check()
    find(page, "busan", "1002")
    says(page, re.compile(r"Seoul 1006.*Dinner\+4,321"), "#statement")
    says(page, re.compile(f"₩55 from Seoul 1006{too_late}"), "#payments")
    assert debits(server, "1006") == ["-4321"]


def test_the_audit_counts_the_money_that_is_in_flight(page, server):
    expect(page.locator("#open")).to_have_text("0")
    server.call("PUT", "/api/faults", {"lose": 100})
    fill(page, "1007", "145,533", peer="daegu").click()
    says(page, "Pending")
    # Only the payer's decision is lost.
    with open_book(server, "seoul") as seoul, open_book(server, "daegu") as daegu:
        [offer] = seoul.ledger.messages(peer="daegu").items
        seoul.ledger.receive(message=daegu.ledger.receive(message=offer).reply)
    find(page, "daegu", "1002")
    says(page, re.compile(f"₩145,533 from Seoul 1007Pending: .* by {DATE}"), "#payments")
    run_audit(page, "In flight₩145,533Money✓")
    figures = re.findall(r"₩([\d,]+)", page.locator("#audit").inner_text())
    start, now, _ = (int(figure.replace(",", "")) for figure in figures)
    banks = server.call("GET", "/api/balances").values()
    assert now == sum(int(one["balance"]) for bank in banks for one in bank["customers"])
    assert start == now + 145_533


def test_a_long_statement_goes_back_to_its_first_entry(page, server):
    with open_book(server, "incheon") as book:
        fee = {"source": "1008", "destination": "1009", "amount": 1}
        book.batch(commands.ledger.transfer(key=f"fee-{n}", **fee) for n in range(61))
        find(page, "incheon", "1008")
        rows = page.locator("#statement tr")
        expect(rows).to_have_count(50)
        page.get_by_role("button", name="Older entries").click()
        expect(rows.last).to_contain_text(re.compile(f"{DATE} · Opening deposit"))
        book.ledger.transfer(key="one more", **fee)
    expect(rows).to_have_count(63)
    expect(page.get_by_role("button", name="Older entries")).to_be_hidden()


def test_a_list_of_reversals_that_is_cut_short_says_so(page, server):
    with open_book(server, "incheon") as book:
        stray = {"source": "1014", "peer": "seoul", "destination": "nobody", "amount": 1}
        book.batch(commands.ledger.send(key=f"stray-{n}", **stray) for n in range(21))
    find(page, "incheon", "1014")
    says(page, "Only the last 20 reversed payments are listed.", "#payments")
    expect(page.locator("#payments .bad")).to_have_count(20)


def test_the_keyboard_reaches_the_form_and_any_account_in_a_few_presses(page):
    def tab_to(target, presses):
        for _ in range(presses):
            page.keyboard.press("Tab")
        expect(target).to_be_focused()

    tab_to(page.get_by_label("From bank"), 5)
    tab_to(page.get_by_label("Accounts of"), 8)
    page.keyboard.type("d")
    tab_to(page.get_by_label("Find an account"), 1)
    page.keyboard.type("119\n")
    expect(page.locator("#statement-of")).to_have_text("daegu 1119")
    for key in ["Tab", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#statement-of")).to_have_text("daegu 1190")
    page.get_by_label("Find an account").fill("9999")
    says(page, "No account has that number.", "#found")


def test_the_page_says_when_the_server_is_gone(page):
    page.route("**/api/**", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_be_visible()
    run_audit(page, "Not checked")
    says(page, "Not checked", "#agreement")
    assert "fetch" not in page.locator("body").inner_text()
    page.unroute("**/api/**")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_controls_drive_the_generator_and_the_faults(page, server):
    page.get_by_label("Lose").fill("20")
    page.get_by_label("Rate", exact=True).fill("40")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#rate")).not_to_have_text("0")
    expect(page.locator("[data-outcome=replayed]")).not_to_have_text("0")
    assert server.call("GET", "/api/faults")["lose"] == 20
    assert server.call("GET", "/api/generator")["settings"]["rate"] == 40
    with page.expect_response(lambda response: response.request.method != "GET"):
        page.get_by_role("button", name="Stop").click()
    expect(page.locator("#rate")).to_have_text("0")
    expect(page.locator("#open")).to_have_text("0")
    assert server.call("GET", "/api/generator")["settings"]["running"] is False


def test_the_audit_shows_a_difference_between_banks(page, server):
    expect(page.locator("#agreement")).to_have_text("Agreed")
    run_audit(page, "6 pairs mirror each other")
    expect(page.locator("#audit .good")).to_have_count(6)
    with open_book(server, "seoul") as book:
        wrong = book.ledger.transfer(
            key="wrong", source="bank:cash", destination="bank:busan", amount=9007199254740993
        )
        lost = book.ledger.transfer(key="lost", source="1012", destination="bank:cash", amount=7)
        expect(page.locator("#agreement")).to_have_text("Differs")
        run_audit(page, "differ by ₩9,007,199,254,740,993")
        says(page, "₩7 is missing", "#audit")
        for each in (wrong, lost):
            book.ledger.refund(key=f"undo {each.key}", id=each.id)


@pytest.mark.parametrize("server", ["phone"], indirect=True)
def test_a_database_that_stops_under_load_takes_only_its_own_banks_down(page, server, servers):
    page.get_by_label("Rate", exact=True).fill("20")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#rate")).not_to_have_text("0")
    _, mariadb = servers
    mariadb.kill()
    try:
        says(page, "Not answering", "[data-bank=daegu].bank")
        says(page, "Not checked", "#agreement")
        fill(page, "1013", "5", peer="incheon").click()
        says(page, "₩5 to Incheon 1002: Settled.")
        fill(page, "1013", "6", peer="busan").click()
        says(page, "₩6 to Busan 1002: Pending")
    finally:
        mariadb.start()
    says(page, "₩6 to Busan 1002: Settled.")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#open")).to_have_text("0")
    run_audit(page, "Money✓")
    expect(page.locator("#audit .good")).to_have_count(6)
