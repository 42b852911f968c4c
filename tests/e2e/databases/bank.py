"""The small bank that most tests use: `cash`, which may go negative, and `a` and `b`."""

START = 1_767_225_600_000


def account(id, **more):
    return "ledger.open_account", {"id": id, "currency": "KRW", **more}


def bank(book):
    currency = "ledger.add_currency", {"code": "KRW", "scale": 0}
    book.batch([currency, account("cash", allowNegative=True), account("a"), account("b")])
    return book


def transfer(key, amount=1, source="cash", destination="a", **more):
    terms = {"source": source, "destination": destination, "amount": str(amount)}
    return "ledger.transfer", {"key": key, **terms, **more}


def hold(key, ttl="PT1S", **more):
    return "ledger.hold", transfer(key, ttl=ttl, **more)[1]


def balance(book, id="a"):
    return int(book.call("ledger.account", {"id": id})["balance"])


def held(book, id="cash"):
    return int(book.call("ledger.account", {"id": id})["held"])


def events(book, after=0, **more):
    found = []
    while after is not None:
        page = book.call("events", {"after": after, "limit": 1000, **more})
        found, after = found + page["items"], page["next"]
    return found


def assert_sound(book):
    assert book.call("audit")["findings"] == []
