import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

TAG = "<img src=x onerror=alert(1)> Kim"


def begin(page, product, deliver_to="1 Harbour Road"):
    page.goto("/")
    page.get_by_role("link", name=f"Buy {product}").click()
    page.get_by_label("Deliver to").fill(deliver_to)
    return page.get_by_role("button", name="Pay")


def top_up(page, amount):
    page.goto("/wallet/")
    page.get_by_role("button", name=f"Add ${amount}").click()
    expect(page.get_by_role("status")).to_contain_text(f"${amount}.00")


def expect_placed(page):
    expect(page.get_by_role("heading", level=1)).to_contain_text("is placed")


def expect_wallet(page, balance, orders):
    page.goto("/wallet/")
    expect(page.locator("#balance")).to_have_text(balance)
    expect(page.locator("#orders tbody tr")).to_have_count(orders)


def log_in(page, shop):
    page.goto("/admin/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(shop.password)
    page.get_by_role("button", name="Log in").click()
    expect(page.locator("#user-tools")).to_be_visible()


def act(page, action, product=None):
    """Runs an action on the latest order, or on that of a product, and gives the message."""
    page.goto("/admin/shop/order/")
    page.locator("#result_list tbody tr", has_text=product).first.get_by_role("checkbox").check()
    page.locator("[name=action]").select_option(label=action)
    page.locator("button[name=index]").click()
    return page.locator(".messagelist").inner_text()


def expect_rows(page, *patterns):
    rows = page.locator(".holdbook-rows tbody tr")
    expect(rows).to_have_text([re.compile(pattern, re.DOTALL) for pattern in patterns])


@pytest.mark.parametrize("width", [1100, 360])
def test_a_checkout_and_its_split_capture_in_the_admin(customer, shop, look, width):
    page = customer(width)
    look(page, "products")
    pay = begin(page, "Pour-over kettle", TAG)
    address = page.url
    pay.click()
    expect(page.get_by_role("alert")).to_contain_text("You have only $0.00")
    look(page, "too-little")

    # The refusal was rolled back, so the same order can be paid after a top-up.
    page.get_by_role("button", name="Add $100").click()
    expect(page.locator("#balance")).to_have_text("$100.00")
    assert page.url == address
    pay.click()
    expect_placed(page)
    expect(page.locator("dl")).to_contain_text(TAG)
    look(page, "order")
    expect_wallet(page, "$35.50", orders=1)
    look(page, "wallet")

    log_in(page, shop)
    look(page, "admin")
    assert "is shipped" in act(page, "Ship, and pay the seller")
    assert "was already shipped" in act(page, "Ship, and pay the seller")
    look(page, "admin-orders")
    page.locator("#result_list tbody a").first.click()
    page.locator(".field-payment a").click()
    expect(page.locator(".holdbook-fields")).to_contain_text(f"deliver_to: {TAG}")
    expect_rows(page, r"wallets:.*-64\.50", r"sellers:clay-and-co.*58\.05", r"revenue:fees.*6\.45")
    look(page, "admin-transaction")
    page.get_by_role("link", name=re.compile("^wallets:")).first.click()
    expect_rows(page, r"-64\.50\s+35\.50", r"100\.00\s+100\.00")
    look(page, "admin-account")
    page.get_by_role("link", name="Open holds").click()
    expect(page.get_by_text("No hold is open.")).to_be_visible()
    look(page, "admin-holds")
    for section, text in [("account", "sellers:clay-and-co"), ("transaction", "purchase")]:
        page.goto(f"/admin/holdbook/{section}/")
        expect(page.locator(".holdbook-rows")).to_contain_text(text)
        look(page, f"admin-{section}s")
    page.get_by_role("link", name="Pending payments").click()
    expect(page.get_by_text("No payment is pending.")).to_be_visible()
    page.goto("/admin/holdbook/report/")
    look(page, "admin-trial-balance")


def test_a_chargeback_leaves_the_closed_month_of_its_sale_as_it_was(customer, shop, look):
    page = customer()
    top_up(page, 50)
    begin(page, "Linen apron").click()
    expect_placed(page)
    log_in(page, shop)
    assert "has not been shipped" in act(page, "Charge back")

    page.get_by_role("link", name="Reports").click()
    closed = re.search(r"closed before (\S+)", page.locator("#content-main").inner_text())[1]
    page.get_by_label("Before").fill(closed)
    page.get_by_label("Roll up to depth").fill("1")
    page.get_by_role("button", name="Show").click()
    # The sales were of 120.00 and 7.25, and the odd cent of the second is the seller's.
    month = [r"bank.*200\.00", r"revenue.*12\.72", r"sellers.*114\.53", r"wallets.*72\.75"]
    expect_rows(page, *month, r"Total\s+200\.00\s+200\.00")
    last_month = page.url

    assert "is charged back" in act(page, "Charge back", "Wool blanket")
    assert "was already charged back" in act(page, "Charge back", "Wool blanket")
    page.get_by_role("link", name="Transactions").click()
    page.get_by_label("Account").fill("sellers:northloom")
    page.get_by_label("Kind").fill("chargeback")
    page.get_by_label("From").fill(closed)
    page.get_by_role("button", name="Search").click()
    expect_rows(page, r"120\.00\s+USD\s+chargeback\s+wallets:sample")
    look(page, "admin-search")
    page.locator(".holdbook-rows a").first.click()
    expect_rows(page, r"revenue:fees.*-12\.00", r"sellers:northloom.*-108\.00", r"120\.00")
    page.get_by_role("row", name="Refund of").get_by_role("link").click()
    expect(page.get_by_role("row", name="Refunded")).to_contain_text("120.00")

    page.goto(last_month)
    expect_rows(page, *month, "Total")
    page.get_by_role("link", name="Income statement").click()
    expect(page.get_by_role("row", name="net income")).to_contain_text("12.72")
    look(page, "admin-income-statement")
    page.get_by_role("link", name="Balance sheet").click()
    expect(page.get_by_role("row", name="liabilities Total")).to_contain_text("187.28")
    look(page, "admin-balance-sheet")
    assert "The book is closed before" in shop.manage("close_month")


def test_a_double_click_a_reload_and_going_back_pay_once(customer):
    page = customer()
    page.goto("/wallet/")
    page.get_by_role("button", name="Add $50").dblclick()
    expect(page.get_by_role("status")).to_be_visible()
    # The second half of a slow double click comes after the page has been replaced.
    page.get_by_role("button", name="Add $50").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    begin(page, "Stoneware mug").dblclick()
    expect_placed(page)
    page.reload()
    page.go_back()
    expect_placed(page)
    expect_wallet(page, "$32.00", orders=1)


def test_one_form_sent_eight_times_at_once_pays_once(customer):
    page = customer()
    top_up(page, 100)
    begin(page, "Pocket notebook")
    form = page.evaluate("Object.fromEntries(new FormData(document.forms[0]))")
    cookies = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
    address = page.url

    def send(_):
        with urlopen(Request(address, urlencode(form).encode(), {"Cookie": cookies})) as reply:
            return reply.url

    with ThreadPoolExecutor(8) as threads:
        [order] = set(threads.map(send, range(8)))
    assert "/orders/" in order
    expect_wallet(page, "$92.75", orders=1)


def test_a_lost_reply_and_a_restart_pay_once(customer, shop):
    def lose(route):
        assert route.fetch(max_redirects=0).status == 302
        route.abort("connectionreset")

    def lose_reply_to(button):
        page.route("**/*", lose, times=1)
        with page.expect_event("framenavigated"):
            button.click(no_wait_after=True)
        page.wait_for_load_state()
        assert page.url.startswith("chrome-error:")

    page = customer()
    page.goto("/wallet/")
    lose_reply_to(page.get_by_role("button", name="Add $50"))
    page.reload()
    expect(page.locator("#balance")).to_have_text("$50.00")

    lose_reply_to(begin(page, "Linen apron"))
    shop.kill()
    shop.start()
    page.reload()
    expect_placed(page)
    expect_wallet(page, "$18.00", orders=1)


def test_only_one_customer_pays_for_the_last_one(customer, look):
    first, second = customer(), customer()
    for page in (first, second):
        top_up(page, 50)
    buttons = [begin(page, "Signed woodcut print") for page in (first, second)]
    buttons[0].click()
    expect_placed(first)
    buttons[1].click()
    expect(second.get_by_role("alert")).to_contain_text("sold out")
    look(second, "sold-out")
    expect_wallet(second, "$50.00", orders=0)
    assert second.goto(first.url).status == 404


def test_a_blank_address_or_another_price_orders_nothing(customer):
    page = customer()
    top_up(page, 20)
    pay = begin(page, "Stoneware mug", " ")
    pay.click()
    expect(page.get_by_role("alert")).to_contain_text("where to deliver")
    page.get_by_label("Deliver to").fill("Here")
    page.locator("[name=price]").evaluate("field => field.value = '17.00'")
    pay.click()
    expect(page.get_by_role("alert")).to_contain_text("price has changed")
    expect_wallet(page, "$20.00", orders=0)
