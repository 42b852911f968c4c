"""Two processes whose commits overlap. The first is stalled just before it becomes visible."""

import pytest
from bank import account, assert_sound, balance, bank, events, transfer
from hosts import FOREVER_MS, ok, refused

pytestmark = pytest.mark.on("postgresql", "mysql")


@pytest.fixture
def books(hosts, database):
    first = bank(hosts["python"].open(database.url))
    first.batch([account("mint", allowNegative=True), transfer("so that its kind is known")])
    return first, hosts["node"].open(database.url, lockTimeoutMs=FOREVER_MS)


@pytest.fixture
def race(books, database, threads):
    """Gives the results of two calls, of which the second has to wait for the first."""

    def race(text, *calls):
        running = []
        with database.stalling(text):
            for book, call in zip(books, calls, strict=True):
                running.append(threads.submit(book.results, [call]))
                database.wait_for_blocked(len(running), *running)
        results = [each.result()[0] for each in running]
        assert_sound(books[0])
        return results

    return race


def market(id, **more):
    return "matching.add_market", {"id": id, "currency": "KRW", **more}


@pytest.mark.parametrize(
    "call", [transfer("raced"), account("raced"), market("raced")], ids=lambda call: call[0]
)
def test_the_same_request_is_replayed(race, call):
    first, second = map(ok, race("raced", call, call))
    assert not first["replayed"]
    assert second == first | {"replayed": True}


def test_a_key_goes_to_one_of_two_requests_that_share_nothing_else(race, books):
    first, second = race("raced", transfer("raced"), transfer("raced", 1, "mint", "b"))
    assert not ok(first)["replayed"]
    with refused("key_reused"):
        ok(second)
    assert (balance(books[1], "a"), balance(books[1], "b")) == (2, 0)


@pytest.mark.parametrize(
    "calls",
    [
        (account("raced", owner="kim"), account("raced", owner="lee")),
        (market("raced", maxLegs=1), market("raced", maxLegs=2)),
    ],
    ids=["account", "market"],
)
def test_an_id_goes_to_one_of_two_definitions(race, books, calls):
    first, second = race("raced", *calls)
    with refused("already_exists"):
        ok(second)
    assert books[1].call(*calls[0]) == ok(first) | {"replayed": True}


def test_two_first_orders_cannot_both_take_one_offer(race, books):
    terms = {"market": "m", "amount": "1000"}
    books[0].batch([market("m"), ("matching.place_offer", {"key": "o", "seller": "s", **terms})])
    orders = [("matching.place_order", {"key": who, "buyer": who, **terms}) for who in "xy"]
    assert [ok(each)["status"] for each in race("1000", *orders)] == ["matched", "cancelled"]


def test_two_gates_cannot_both_admit_one_ticket(race, books):
    call, staff = books[0].call, {"buyer": "kim", "channel": "box_office"}
    floor = [{"block": "Floor", "capacity": 1}]
    call(
        "ticketing.add_venue",
        {"id": "club", "plan": {"seats": [], "warnings": []}, "generalAdmission": floor},
    )
    free = [{"category": "standard", "amount": "0"}]
    call(
        "ticketing.add_performance",
        {"id": "gig", "venue": "club", "currency": "KRW", "prices": free},
    )
    place = {"key": "hold", "performance": "gig", "block": "Floor", "count": 1}
    hold = call("ticketing.hold_seats", place | staff)
    order = call("ticketing.place_order", {"key": "order", "hold": hold["id"]} | staff)
    scan = {"ticket": order["tickets"][0]["id"], "performance": "gig"}

    scans = [
        ("ticketing.check_in", scan | {"key": gate, "gate": gate}) for gate in ["north", "south"]
    ]
    first, second = race("north", *scans)

    assert ok(first)["ticket"]["gate"] == "north"
    with refused("ticket_already_checked_in"):
        ok(second)


@pytest.mark.parametrize("earlier", [0, 1], ids=["the_first_ever", "later_ones"])
def test_two_redactions_of_one_commit_both_hold(race, books, database, earlier):
    owners = ["kim", "lee", "park"]
    books[0].batch(account(who, owner=who, metadata={"name": f"secret {who}"}) for who in owners)
    if earlier:
        books[0].call("ledger.redact", {"owner": "park"})

    results = race("kim", *(("ledger.redact", {"owner": who}) for who in owners[:2]))

    assert [ok(each)["accounts"] for each in results] == [1, 1]
    left = [who for who in owners if f"secret {who}" in str(database.contents())]
    assert left == ([] if earlier else ["park"])


def test_a_redaction_holds_up_no_transfer_between_other_accounts(books, database, threads):
    redactor, book = books
    redactor.call(*account("kim", owner="kim"))
    redactor.batch(transfer(f"k{n}", destination="kim", reason="secret") for n in range(40))
    with database.stalling("kim"):
        redacting = threads.submit(redactor.call, "ledger.redact", {"owner": "kim"})
        database.wait_for_blocked(1, redacting)
        assert not book.call(*transfer("from the same payer"))["replayed"]
    assert redacting.result()["accounts"] == 1
    assert "secret" not in str(database.contents())


def test_the_feed_passes_an_open_transaction_and_gives_its_event_later(books, database, threads):
    late, book = books
    with database.stalling("the earlier ticket"):
        stalled = threads.submit(late.call, *transfer("the earlier ticket"))
        database.wait_for_blocked(1, stalled)
        made = book.call(*transfer("the later ticket", 1, "mint", "b"))
        seen = events(book)
        assert seen[-1]["id"] == made["id"]
    id = stalled.result()["id"]
    rest = events(book, seen[-1]["position"])
    assert [each["id"] for each in rest] == [id]
    assert events(late) == seen + rest


def test_a_read_only_handles_events_lag_but_never_skip(hosts, books, database, threads):
    late, book = books
    reader = hosts["rust"].open(database.url, readOnly=True)
    numbered = events(book)
    with database.stalling("the earlier ticket"):
        stalled = threads.submit(late.call, *transfer("the earlier ticket"))
        database.wait_for_blocked(1, stalled)
        made = book.call(*transfer("the later ticket", 1, "mint", "b"))
        before = database.contents()
        seen = events(reader)
        assert seen[: len(numbered)] == numbered
        assert events(reader, provisional=True)[-1]["id"] == made["id"]
        assert database.contents() == before
    stalled.result()

    feed = events(book)
    assert len(feed) == len(numbered) + 2
    assert seen + events(reader, seen[-1]["position"]) == feed
