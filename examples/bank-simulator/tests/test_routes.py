import pytest
from bank_simulator.app import create_app
from bank_simulator.banks import BANKS, opening_balance
from bank_simulator.simulator import Simulator


def problem(response, status, code):
    assert (response.status_code, response.content_type) == (status, "application/problem+json")
    body = response.json
    assert (body["type"], body["status"], body["code"]) == ("about:blank", status, code)
    assert body["title"] and body["detail"]
    return body


def gained(web, bank, id):
    account = web.get(f"/api/banks/{bank}/accounts/{id}").json["account"]
    return int(account["balance"]) - opening_balance(id)


def test_a_key_moves_money_once(web, pay):
    first, again = pay(), pay()
    assert (first.status_code, again.status_code) == (201, 201)
    assert again.json == first.json | {"replayed": True}
    assert problem(pay(amount="5001"), 422, "key_reused")["fields"] == ["amount"]
    problem(pay(peer="busan"), 422, "key_reused")
    assert (gained(web, "seoul", "1001"), gained(web, "seoul", "1002")) == (-5000, 5000)


def test_a_refusal_has_the_books_fields_and_is_replayed(pay):
    first = problem(pay(source="1010", amount="9007199254740993"), 409, "insufficient_funds")
    assert (first["available"], first["needed"]) == ("20000", "9007199254740993")
    assert pay(source="1010", amount="9007199254740993").json == first | {"replayed": True}


def test_a_payment_between_banks_is_held_and_then_settles(simulator, web, pay):
    sent = pay(peer="busan").json
    assert sent["status"] == "pending"
    assert web.get("/api/balances").json["seoul"]["customers"][0]["held"] == "5000"
    assert web.get("/api/reconciliation").json["open"] == 1
    simulator.network.relay()
    assert web.get(f"/api/banks/seoul/transfers/{sent['id']}").json["status"] == "settled"
    assert (gained(web, "seoul", "1001"), gained(web, "busan", "1002")) == (-5000, 5000)


def test_a_statement_comes_in_pages_newest_first(web, pay):
    for number in range(1, 53):
        pay(f"k{number}", amount=number)
    first = web.get("/api/banks/seoul/accounts/1002").json["statement"]
    rest = web.get(f"/api/banks/seoul/accounts/1002?after={first['next']}").json["statement"]
    amounts = [int(line["amount"]) for line in first["items"] + rest["items"]]
    assert amounts == [*range(52, 0, -1), opening_balance("1002")]
    assert rest["next"] is None


def test_bad_transfers_name_their_cause_and_change_nothing(web, pay):
    before = web.get("/api/balances").json
    for changes, status, code, named in [
        *(
            ({"amount": amount}, 400, "invalid_input", "amount")
            for amount in (1000.0, 0.5, "0", "-1", "1.5", "NaN", "9" * 60, True, [], None)
        ),
        ({"source": 1001}, 400, "invalid_input", "source"),
        ({"destination": "1001"}, 400, "invalid_input", "destination"),
        ({"peer": "busan", "ttl": "soon"}, 400, "invalid_input", "ttl"),
        ({"colour": "red"}, 400, "unknown_field", "colour"),
        ({"key": "other"}, 400, "unknown_field", "key"),
        ({"source": "bank:cash"}, 403, "house_account", "source"),
        ({"destination": "bank:busan"}, 403, "house_account", "destination"),
        ({"peer": "busan", "destination": "bank:daegu"}, 403, "house_account", "destination"),
        ({"destination": "9999"}, 404, "account_not_found", "9999"),
        ({"peer": "atlantis"}, 404, "peer_not_found", "atlantis"),
        ({"reason": "x" * 20_000}, 413, "request_entity_too_large", "limit"),
    ]:
        key = repr(changes)[:100]
        assert named in problem(pay(key, **changes), status, code)["detail"], changes
    problem(pay(""), 400, "key_missing")
    problem(pay("k" * 256), 400, "invalid_input")
    assert web.get("/api/balances").json == before


def test_bad_requests_give_problem_documents(web, pay):
    path, key = "/api/banks/seoul/transfers", {"Idempotency-Key": "k"}
    problem(web.post(path, json={}), 400, "key_missing")
    problem(web.post(path, data={"amount": "1"}, headers=key), 415, "unsupported_media_type")
    for body in (b"", b"{", b"[]", b'{"amount": NaN}', b'{"a": "\xff"}', b'{"a":' + b"[" * 15_000):
        sent = web.post(path, data=body, content_type="application/json", headers=key)
        problem(sent, 400, "invalid_body")
    for depth in (200, 900):
        body = '{"metadata":' + "[" * depth + "]" * depth + "}"
        sent = web.post(path, data=body, content_type="application/json", headers=key)
        assert (sent.status_code, sent.content_type) == (400, "application/problem+json")
    problem(pay("k", "atlantis"), 404, "bank_not_found")
    problem(web.get("/api/banks/seoul/accounts/9999"), 404, "account_not_found")
    problem(web.get("/api/banks/seoul/accounts/1001?after=x"), 400, "invalid_input")
    problem(web.get(f"/api/banks/seoul/accounts/1001?after={'9' * 40}"), 400, "invalid_input")
    problem(web.get("/api/banks/seoul/transfers/x"), 400, "invalid_input")
    problem(web.get("/nowhere"), 404, "not_found")
    problem(web.get("/", headers={"Host": "bank.example"}), 400, "bad_request")
    problem(web.get(path), 405, "method_not_allowed")
    assert "POST" in web.get(path).headers["Allow"]


def test_a_fault_of_the_server_is_a_problem_document_too(simulator, web):
    simulator.books["seoul"].close()
    problem(web.get("/api/balances"), 500, "book_closed")
    simulator.network = None
    problem(web.get("/api/faults"), 500, "internal_server_error")


@pytest.mark.parametrize(
    ("resource", "bodies"),
    [
        ("faults", [{"lose": 101}, {"delay": -1}, {"repeat": 0.5}, {"down": ["x"]}, {"burn": 1}]),
        (
            "generator",
            [{"rate": 0}, {"rate": 5001}, {"concurrency": 33}, {"seed": -1}, {"target": "x"}],
        ),
    ],
)
def test_controls_have_limits(web, resource, bodies):
    before = web.get(f"/api/{resource}").json
    for body in bodies:
        refused = problem(web.put(f"/api/{resource}", json=body), 400, "invalid_body")
        assert next(iter(body)) in refused["detail"]
    assert web.get(f"/api/{resource}").json == before


def test_a_bank_that_is_down_answers_503_and_receives_nothing(simulator, web, pay):
    pay("from busan", "busan", peer="seoul")
    web.put("/api/faults", json={"down": ["busan"]})
    position = simulator.books["busan"].about().position
    problem(pay("k", "busan"), 503, "bank_down")
    problem(web.get("/api/banks/busan/accounts/1001"), 503, "bank_down")
    assert web.get("/api/balances").json["busan"] is None
    assert web.get("/api/audit").json["busan"] is None
    assert pay(peer="busan").json["status"] == "pending"
    assert simulator.network.relay() == 0
    assert simulator.books["busan"].about().position == position
    assert web.get("/api/reconciliation").json["ok"]
    assert web.get("/api/reconciliation").json["unchecked"] == ["busan"]
    assert web.get("/api/money").json is None

    web.put("/api/faults", json={})
    simulator.network.relay()
    assert pay(peer="busan").json["status"] == "settled"
    assert pay("k", "busan").json["replayed"] is False


def test_opening_the_banks_again_funds_nobody_twice(web, pay, tmp_path, urls):
    pay()
    before = web.get("/api/balances").json
    assert [len(before[bank]["customers"]) for bank in BANKS] == [200] * 4
    again = Simulator(tmp_path, urls)
    assert create_app(again).test_client().get("/api/balances").json == before
    for book in again.books.values():
        book.close()
