"""What the service takes and refuses over HTTP."""

import base64
import hmac
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from servers import find_program
from service import (
    CHEAP_PASSWORDS,
    HELD_WEBHOOKS,
    PERFORMANCE,
    PROGRAM,
    TWO_ADULTS,
    Buyer,
    Visitor,
    eventually,
    keyed,
    running,
    seat_names,
)

import holdbook

SMALL = ["--blocks", "1", *CHEAP_PASSWORDS]


def encode(part):
    data = part if isinstance(part, bytes) else json.dumps(part).encode()
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def decode(text):
    return json.loads(base64.urlsafe_b64decode(text + "=="))


def openssl(*arguments, data=b""):
    command = [find_program("openssl", "openssl"), *arguments]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def token(buyer, key=None, **changes):
    """A token made by other code than the service's, by default with the service's key."""
    claims = {"sub": buyer.id, "aud": "opening-night", "exp": int(time.time()) + 3600, **changes}
    claims = {name: value for name, value in claims.items() if value is not None}
    text = f"{encode({'alg': 'RS256'})}.{encode(claims)}"
    key = key or buyer.service.secrets / "admission.pem"
    return f"{text}.{encode(openssl('dgst', '-sha256', '-sign', key, data=text.encode()))}"


def assert_token_refused(buyer, bad_token, code):
    """On every route that needs a token, for a buyer whom the book itself would let in."""
    hold, good_token = buyer.hold()["id"], buyer.cookies["admission"]
    buyer.cookies["admission"] = bad_token
    for path, body in [
        ("recommendations", {}),
        ("holds", keyed(block="102")),
        (f"holds/{hold}/release", {}),
        ("orders", keyed(hold=hold, expectedTotal=TWO_ADULTS)),
    ]:
        assert buyer.refusal(path, body) == (403, code), path
    buyer.cookies["admission"] = good_token
    assert buyer.ask(f"holds/{hold}")["status"] == "open"


def webhook(service, order, secret=None, **changes):
    charge = {"id": f"charge-{order['id']}", "order": order["id"], "amount": order["total"]}
    body = json.dumps({**charge, "currency": "KRW", "succeeded": True, **changes})
    secret = secret or (service.secrets / "webhook.secret").read_bytes()
    signature = hmac.new(secret, body.encode(), "sha256").hexdigest()
    return service.send("/webhooks/payment", body, {"x-signature": signature})[:2]


def test_admission_is_an_rs256_token_in_a_guarded_cookie(service, buyer):
    header, claims, _ = buyer.cookies["admission"].split(".")
    assert decode(header)["alg"] == "RS256"
    assert decode(claims)["sub"] == buyer.id
    for line in buyer.cookie_lines.values():
        assert {"HttpOnly", "Secure", "SameSite=Lax"} <= set(line.split("; "))
    assert [file.stat().st_mode & 0o777 for file in service.secrets.iterdir()] == [0o600] * 4


def test_a_token_as_these_tests_make_it_is_good(buyer):
    buyer.cookies["admission"] = token(buyer)
    assert buyer.hold()["status"] == "open"


def test_a_forged_token_is_refused(buyer, tmp_path):
    other_key = tmp_path / "other.pem"
    openssl("genrsa", "-out", other_key, "2048")
    header, claims, signature = buyer.cookies["admission"].split(".")
    longer = encode({**decode(claims), "exp": decode(claims)["exp"] + 1})
    public_key = openssl("rsa", "-pubout", "-in", buyer.service.secrets / "admission.pem")
    symmetric = f"{encode({'alg': 'HS256'})}.{claims}"
    for forged in [
        token(buyer, key=other_key),
        f"{header}.{longer}.{signature}",
        f"{header}.{claims}.",
        f"{encode({'alg': 'none'})}.{claims}.",
        f"{symmetric}.{encode(hmac.digest(public_key, symmetric.encode(), 'sha256'))}",
        token(buyer, aud="another-night"),
        token(buyer, exp=None),
        "nonsense",
    ]:
        assert_token_refused(buyer, forged, "token_invalid")


def test_an_expired_token_is_refused(buyer):
    assert_token_refused(buyer, token(buyer, exp=int(time.time()) - 2), "token_expired")


def test_another_buyers_token_is_refused(service, buyer):
    assert_token_refused(buyer, Buyer(service).enter().cookies["admission"], "token_not_yours")


def test_a_good_token_is_worth_nothing_once_the_admission_has_ended(buyer):
    buyer.ask("leave", keyed())
    assert buyer.refusal("holds", keyed(block="101")) == (403, "not_admitted")


def test_another_buyers_hold_and_order_are_refused(service, buyer):
    other = Buyer(service).enter()
    hold = other.hold()["id"]
    for path, body in [
        (f"holds/{hold}", None),
        (f"holds/{hold}/release", {}),
        ("orders", keyed(hold=hold, expectedTotal=TWO_ADULTS)),
    ]:
        assert buyer.refusal(path, body) == (404, "seat_hold_not_found")
    order = other.ask("orders", keyed(hold=hold, expectedTotal=TWO_ADULTS))["id"]
    for path, body in [("", None), ("/cancel", {}), ("/pay", {"declined": True})]:
        assert buyer.refusal(f"orders/{order}{path}", body) == (404, "ticket_order_not_found")
    assert other.ask(f"orders/{order}/cancel", {})["replayed"] is False


def test_a_key_repeats_only_its_own_buyers_request(service, buyer):
    request = {"key": "1", "block": "101"}
    first, again = buyer.ask("holds", request), buyer.ask("holds", request)
    assert (again["id"], again["replayed"]) == (first["id"], True)
    assert Buyer(service).enter().ask("holds", request)["id"] != first["id"]


def test_a_price_that_the_buyer_changed_is_refused(buyer):
    hold = buyer.hold()["id"]
    cheap = keyed(hold=hold, expectedTotal="1000")
    assert buyer.refusal("orders", cheap) == (409, "ticket_price_changed")
    free = keyed(hold=hold, expectedTotal="0", priceTypes=["free", "free"])
    assert buyer.refusal("orders", free) == (422, "ticket_price_not_found")
    comp = keyed(hold=hold, expectedTotal="4000", priceTypes=["comp", "comp"])
    assert buyer.refusal("orders", comp) == (403, "ticket_price_not_offered")
    assert {price["priceType"] for price in buyer.ask("stadium")["prices"]} == {"adult", "child"}
    family = keyed(hold=hold, expectedTotal="235000", priceTypes=["adult", "child"])
    assert buyer.ask("orders", family)["total"] == "235000"


def test_a_price_that_staff_changed_after_the_hold_is_refused(tmp_path):
    with running(tmp_path, *SMALL, "--standing", "0") as service:
        buyer = Buyer(service).enter()
        hold = buyer.hold()["id"]
        service.configure(prices=[{"category": "lower", "amount": "200000"}])
        status, reply = buyer.send("orders", keyed(hold=hold, expectedTotal=TWO_ADULTS))
        assert (status, reply["code"], reply["total"]) == (409, "ticket_price_changed", "404000")
        assert buyer.ask("orders", keyed(hold=hold, expectedTotal="404000"))["total"] == "404000"


@pytest.mark.parametrize("field", [{"channel": "box_office"}, {"buyer": "x"}, {"total": "1"}])
def test_a_field_that_is_not_the_buyers_to_choose_is_refused(buyer, field):
    order = keyed(hold=buyer.hold()["id"], expectedTotal=TWO_ADULTS, **field)
    assert buyer.refusal("orders", order) == (422, "invalid_input")
    assert buyer.refusal("holds", keyed(block="101", **field)) == (422, "invalid_input")


def test_bad_requests_are_told_why(service, buyer):
    assert service.send("/api/queue")[1]["code"] == "access_required"
    assert service.send("/api/session", "{}", {"content-type": "text/plain"})[0] == 415
    assert buyer.refusal("options", keyed(count=9)) == (422, "too_many_seats")
    assert buyer.refusal("options", {"key": "k" * 20_000, "count": 1}) == (413, "invalid_input")
    assert buyer.refusal("holds/17") == (400, "invalid_input")
    assert buyer.refusal("availability?since=x") == (400, "invalid_input")
    assert buyer.refusal("blocks/999") == (404, "seat_block_not_found")


def test_only_a_signed_webhook_for_the_whole_price_sells_the_seats(service, buyer):
    order = buyer.order()
    assert webhook(service, order, secret=b"a guess")[0] == 403
    assert service.send("/webhooks/payment", "{}")[0] == 403
    assert webhook(service, order, id="short", amount="1000")[1]["status"] == "refund_due"
    assert buyer.ask(f"orders/{order['id']}")["status"] == "payment_pending"

    replies = [webhook(service, order)[1] for _ in range(2)]
    assert [(r["status"], r["replayed"]) for r in replies] == [
        ("accepted", False),
        ("accepted", True),
    ]
    assert buyer.ask(f"orders/{order['id']}")["status"] == "paid"


def test_after_a_declined_card_the_buyer_pays_with_another(buyer):
    path = f"orders/{buyer.order()['id']}"
    for failures in [1, 2]:
        buyer.ask(f"{path}/pay", {"declined": True})
        buyer.service.deliver_webhooks()
        assert buyer.ask(path)["failedPayments"] == failures
        assert buyer.ask(path)["status"] == "payment_pending"
    buyer.ask(f"{path}/pay", {"declined": False})
    # Another tab's card, while the first is unconfirmed, is not charged.
    buyer.ask(f"{path}/pay", {"declined": True})
    buyer.service.deliver_webhooks()
    order = buyer.ask(path)
    assert (order["status"], order["failedPayments"]) == ("paid", 2)
    assert (
        len(buyer.service.sql("SELECT 1 FROM provider_charges WHERE customer = ?", buyer.id)) == 3
    )
    assert buyer.refusal(f"{path}/pay", {"declined": False}) == (409, "order_not_pending")


def test_a_payment_ends_its_buyers_admission_once(service, buyer):
    order = buyer.order()
    webhook(service, order)
    assert buyer.ask("queue")["status"] == "ended"
    buyer.enter()
    webhook(service, order)
    assert buyer.ask("queue")["status"] == "admitted"


def test_a_waiting_buyer_gets_no_token_and_keeps_the_place_over_a_restart(tmp_path):
    options = [*SMALL, "--max-inside", "1", "--same-site", "none"]
    with running(tmp_path, *options) as service:
        inside, waiting = Buyer(service).enter(), Buyer(service).skip_check().join()
        assert {"SameSite=None", "Partitioned"} <= set(inside.cookie_lines["admission"].split("; "))
    with running(tmp_path, *options) as service:
        inside.service = waiting.service = service
        assert inside.hold()["status"] == "open"
        assert waiting.ask("queue")["rank"] == 1
        assert waiting.refusal("holds", keyed(block="101")) == (403, "token_missing")
        waiting.cookies["admission"] = token(waiting)
        assert waiting.refusal("holds", keyed(block="101")) == (403, "not_admitted")


def test_each_start_has_only_its_own_options_and_loses_no_webhook(tmp_path):
    names = ["maxInside", "admitPerSecond", "holdSeconds", "paymentSeconds"]
    options = "--max-inside 1 --admit-per-second 7 --hold-seconds 700 --payment-seconds 7000"

    def settings(service):
        return [service.staff("performance", {"id": PERFORMANCE})["settings"][n] for n in names]

    with running(tmp_path, *SMALL, *options.split(), *HELD_WEBHOOKS) as service:
        assert settings(service) == [1, 7, 700, 7000]
        inside, waiting = Buyer(service).enter(), Buyer(service).skip_check().join()
        path = f"orders/{inside.order()['id']}"
        inside.ask(f"{path}/pay", {"declined": False})
        assert waiting.ask("queue")["status"] == "waiting"
    with running(tmp_path, *SMALL) as service:
        assert settings(service) == [0, 100, 300, 600]
        inside.service = waiting.service = service
        eventually(lambda: waiting.ask("queue")["status"] == "admitted")
        assert inside.ask(path)["awaitingConfirmation"]
        service.deliver_webhooks()
        assert inside.ask(path)["status"] == "paid"

    command = [PROGRAM, "serve", "--port", "0", "--blocks", "2"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=False
    )
    assert (done.returncode, "or a new --book" in done.stderr) == (1, True)


def test_an_order_can_be_cancelled_after_the_admission_has_ended(buyer):
    order = buyer.order()
    buyer.ask("leave", keyed())
    del buyer.cookies["admission"]
    assert buyer.ask(f"orders/{order['id']}/cancel", {})["status"] == "cancelled"


def test_a_refund_is_paid_once_even_after_a_crash_and_cash_is_left_to_staff(tmp_path):
    def cancel(book, order, position):
        request = {"order": order["id"], "seat": seat_names(order["tickets"])[position]}
        return book.call("ticketing.cancel_ticket", request)["tickets"][position]["refund"]

    with running(tmp_path, *SMALL) as service:
        order, cash = Buyer(service).enter().buy(), service.sell(block="101", count=1)
    with holdbook.open(f"sqlite:///{service.file}", name="tickets") as book:
        refunds = [cancel(book, cash, 0), cancel(book, order, 0), cancel(book, order, 1)]
    # A worker has asked the provider for one of them, and died before it told the book.
    paid = [refunds[1], f"charge-{order['id']}", 156000]
    service.sql("INSERT INTO provider_refunds VALUES (?, ?, ?)", *paid)

    with running(tmp_path, *SMALL) as service, running(tmp_path, *SMALL):

        def statuses():
            return [service.staff("payment", {"id": refund})["status"] for refund in refunds]

        eventually(lambda: statuses() == ["refund_due", "refunded", "refunded"])
        paid = service.sql("SELECT idempotency_key, amount FROM provider_refunds")
        assert sorted(paid) == sorted((refund, 156000) for refund in refunds[1:])


def test_a_ticket_gets_in_once_at_two_gates(service, buyer):
    ticket = buyer.buy()["tickets"][0]["id"]
    staff = {"authorization": f"Bearer {(service.secrets / 'gate.secret').read_text()}"}

    def scan(_):
        return service.send("/api/check-in", json.dumps(keyed(ticket=ticket)), staff)[1].get("code")

    assert buyer.refusal("check-in", keyed(ticket=ticket)) == (403, "gate_key_wrong")
    with ThreadPoolExecutor() as gates:
        assert set(gates.map(scan, range(2))) == {None, "ticket_already_checked_in"}
    assert Visitor(service).refusal("codes", {"ticket": ticket}) == (401, "access_required")


def test_a_damaged_key_stops_the_start(tmp_path):
    (tmp_path / "admission.pem").write_text("not a key")
    command = [PROGRAM, "serve", "--port", "0", "--attached", "--secrets", tmp_path]
    with subprocess.Popen(
        command, cwd=tmp_path, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert "admission.pem" in process.stderr.readline()
        assert process.wait() == 1
