"""Accounts, sessions and preferred blocks, over HTTP."""

import base64
import hmac
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from service import PASSWORD, Buyer, Visitor, new_email

ENDED = (401, "session_ended")


def claims(token):
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))


def signed_in(buyer):
    visitor = Visitor(buyer.service)
    assert visitor.ask("session", buyer.credentials)["id"] == buyer.id
    return visitor


def a_while_later(buyer):
    session = claims(buyer.cookies["refresh"])["session"]
    change = "UPDATE used_refresh_tokens SET used_at = used_at - 61000 WHERE session = ?"
    buyer.service.sql(change, session)


def test_an_address_has_one_account_however_it_is_typed(service):
    buyer, other = Buyer(service), Visitor(service)
    email = f" {buyer.credentials['email'].upper()} "
    assert other.refusal("accounts", {"email": email, "password": "another one"}) == (
        409,
        "email_taken",
    )
    for wrong in [{"email": email, "password": "x"}, {"email": new_email(), "password": PASSWORD}]:
        assert other.refusal("session", wrong) == (401, "credentials_wrong")
    assert other.cookies == {}
    # As the retry of a sign-up whose reply was lost.
    assert other.ask("accounts", {"email": email, "password": PASSWORD})["id"] == buyer.id
    [(stored,)] = service.sql("SELECT password_hash FROM accounts WHERE id = ?", buyer.id)
    assert stored.startswith("$argon2id$v=19$m=8,")


@pytest.mark.parametrize(
    "bad", [{"email": "nobody"}, {"email": "a\0@b"}, {"password": "short"}, {"password": "x" * 257}]
)
def test_a_bad_address_or_password_is_told_why(service, bad):
    status, reply = Visitor(service).send("accounts", {"email": "a@b", "password": PASSWORD, **bad})
    assert (status, " must " in reply["message"]) == (400, True)


def test_guessing_stops_after_ten_passwords_until_a_minute_has_passed(service):
    buyer = Buyer(service)
    guess, window = {**buyer.credentials, "password": "a wrong guess"}, time.time() * 1000
    set_window = "UPDATE accounts SET attempts_since = ? WHERE id = ?"
    # So that the minute cannot end by itself.
    service.sql(set_window, int(window) + 10**9, buyer.id)
    for path in ["session", "accounts"] * 5:
        assert buyer.send(path, guess)[0] in {401, 409}
    assert buyer.refusal("session", buyer.credentials) == (429, "too_many_attempts")
    service.sql(set_window, int(window) - 61000, buyer.id)
    signed_in(buyer)


def test_an_access_token_is_short_and_no_other_token_passes_for_it(service):
    buyer = Buyer(service)
    access, refresh = buyer.cookies["access"], buyer.cookies["refresh"]
    assert claims(access)["exp"] <= time.time() + 300
    assert "Path=/api/session" in buyer.cookie_lines["refresh"]

    def token(secret, **changes):
        def encode(data):
            return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

        text = (
            f"{access.split('.')[0]}.{encode(json.dumps({**claims(access), **changes}).encode())}"
        )
        return f"{text}.{encode(hmac.digest(secret, text.encode(), 'sha256'))}"

    secret = (service.secrets / "session.secret").read_bytes()
    assert Visitor(service, {"access": token(secret)}).ask("account")["id"] == buyer.id
    for bad in [refresh, token(secret, exp=int(time.time()) - 2), token(b"a guess")]:
        assert Visitor(service, {"access": bad}).refusal("account") == (401, "access_required")
    assert Visitor(service, {"refresh": access}).refusal("session/refresh", {}) == ENDED


def test_reusing_an_old_refresh_token_ends_its_family_and_no_other(service):
    buyer = Buyer(service)
    copy, laptop, tokens = Visitor(service, buyer.cookies), signed_in(buyer), set()
    for _ in range(3):
        buyer.ask("session/refresh", {})
        tokens.add(buyer.cookies["refresh"])
        a_while_later(buyer)
    assert len(tokens) == 3
    assert copy.refusal("session/refresh", {}) == ENDED
    assert buyer.refusal("session/refresh", {}) == ENDED
    laptop.ask("session/refresh", {})


def test_tabs_that_refresh_together_keep_their_session(service):
    buyer = Buyer(service)
    tabs = [Visitor(service, buyer.cookies) for _ in range(4)]
    with ThreadPoolExecutor() as together:
        list(together.map(lambda tab: tab.ask("session/refresh", {}), tabs))
    assert len({tab.cookies["refresh"] for tab in tabs} - {buyer.cookies["refresh"]}) == 1
    # A request that is slower still gets the newest token, and not one that has been used.
    tabs[0].ask("session/refresh", {})
    buyer.ask("session/refresh", {})
    a_while_later(buyer)
    buyer.ask("session/refresh", {})


def test_signing_out_ends_the_session(service):
    buyer = Buyer(service)
    copy = Visitor(service, buyer.cookies)
    buyer.ask("session/end", {})
    assert set(buyer.cookies.values()) == {""}
    assert copy.refusal("session/refresh", {}) == ENDED


def test_an_account_has_one_place_in_the_queue(service, buyer):
    again = signed_in(buyer).ask("queue", {})
    assert (again["turn"], again["replayed"]) == (buyer.ask("queue")["turn"], True)


def test_preferred_blocks_stay_with_the_account_and_come_first(service, buyer):
    def ranking():
        return [ranked["block"] for ranked in buyer.ask("recommendations", {})]

    usual, laptop = ranking(), signed_in(buyer)
    laptop.ask("account/blocks", {"block": usual[-1], "preferred": True})
    assert buyer.ask("account")["preferredBlocks"] == [usual[-1]]
    assert ranking() == [usual[-1], *usual[:-1]]
    laptop.ask("account/blocks", {"block": usual[-1], "preferred": False})
    assert ranking() == usual
    unknown = {"block": "344", "preferred": True}
    assert laptop.refusal("account/blocks", unknown) == (404, "seat_block_not_found")
