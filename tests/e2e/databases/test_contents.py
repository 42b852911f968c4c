"""What is in the tables: redacting it, copying it, and finding what was edited by hand."""

import io

import pytest
from bank import account, assert_sound, balance, bank, hold, transfer
from conftest import KINDS
from hosts import refused

import holdbook


@pytest.mark.slow(0)
def test_redaction_reaches_the_log_and_every_cache(host, other, database):
    book, elsewhere = bank(host.open(database.url)), other.open(database.url)
    text = {"metadata": {"name": "secret"}, "reason": "secret"}
    elsewhere.call(*account("mine", owner="o", metadata=text["metadata"]))
    payment = transfer("paid", 9, destination="mine", **text)
    paid = elsewhere.call(*payment)
    open_hold = elsewhere.call(*hold("h", "PT1H", source="mine", **text))
    elsewhere.call(*transfer("unrelated", reason="kept"))
    assert "secret" in str(database.contents()[1])

    assert book.call("ledger.redact", {"owner": "o"})["accounts"] == 1

    # Each of these writes a record that was cached with its text.
    assert elsewhere.call("ledger.release", {"id": open_hold["id"]})["metadata"] == {}
    elsewhere.call("ledger.refund", {"key": "back", "id": paid["id"], "amount": "2"})
    replayed = elsewhere.call(*payment)
    assert (replayed["replayed"], replayed["amount"], replayed["reason"]) == (True, "9", None)
    assert "secret" not in str(database.contents())
    assert "kept" in str(database.contents())
    assert_sound(book)


@pytest.mark.slow(2)
def test_a_book_moves_to_another_kind_under_a_new_name(host, database, empty, tmp_path):
    book = bank(host.open(database.url, name="seoul"))
    made = book.call(*transfer("k", 7, metadata={"note": '\u2028 "🙂"\n\\'}))
    book.call(*hold("h", "PT1H"))
    with refused("insufficient_funds"):
        book.call(*transfer("too much", 8, "a", "b"))
    export = book.export(tmp_path / "export")

    target = empty(KINDS[KINDS.index(database.kind) - 1])
    copy = host.open(target.url, tmp_path / "export", name="busan")

    assert copy.export(tmp_path / "again") == export
    assert target.sql("SELECT DISTINCT book FROM holdbook_accounts") == [("busan",)]
    again = copy.call(*transfer("k", 7, metadata=made["metadata"]))
    assert again == made | {"replayed": True}
    copy.call(*transfer("more", 5))
    with refused("insufficient_funds"):
        copy.call(*transfer("too much", 8, "a", "b"))
    assert len(copy.call("ledger.open_holds")["items"]) == 1
    assert_sound(copy)
    with refused("book_exists"):
        host.open(target.url, tmp_path / "export", name="busan")
    assert balance(copy) == 12


@pytest.fixture(scope="module")
def long_export():
    with holdbook.open() as book:
        book.call("ledger.add_currency", {"code": "KRW", "scale": 0})
        for call in [account("cash", allowNegative=True), account("a")]:
            book.call(*call)
        for number in range(1100):
            book.call(*transfer(f"k{number}"))
        book.export(text := io.StringIO())
    return text.getvalue()


@pytest.mark.slow(1)
def test_a_long_import_is_whole_or_absent(host, database, long_export, tmp_path):
    path = tmp_path / "export"
    path.write_text("".join(long_export.splitlines(keepends=True)[:-1]))
    with refused("invalid_export", "ends at position"):
        host.open(database.url, path)
    assert not any(database.contents())

    path.write_text(long_export)
    book = host.open(database.url, path)
    assert balance(book) == 1100
    assert book.export(tmp_path / "again") == long_export


ENTRY = "e/a\x1fa{}"
DELETE = "DELETE FROM holdbook_records WHERE id = :id"
EDIT = "UPDATE holdbook_records SET body = replace(body, :old, :new) WHERE id = :id"
MOVE = "UPDATE holdbook_records SET id = :new WHERE id = :id"
EDITS = {
    "balance": (EDIT, {"id": "a/a", "old": ',"3",', "new": ',"300",'}),
    "entry": (EDIT, {"id": ENTRY.format(2), "old": ',"1",', "new": ',"9",'}),
    "entry_number": (MOVE, {"id": ENTRY.format(3), "new": ENTRY.format(4)}),
    "first_entry": (DELETE, {"id": ENTRY.format(1)}),
    "middle_entry": (DELETE, {"id": ENTRY.format(2)}),
    "last_entry": (DELETE, {"id": ENTRY.format(3)}),
    "account": (DELETE, {"id": "a/a"}),
}


@pytest.mark.parametrize("edit", EDITS)
def test_audit_names_the_account_that_was_edited_by_hand(hosts, database, edit):
    books = [bank(host.open(database.url)) for host in hosts.values()]
    for number, book in enumerate(books):
        book.call(*transfer(f"k{number}"))
        assert_sound(book)
    statement, params = EDITS[edit]
    assert database.sql(statement, **params) == 1

    for book in books:
        report = book.call("audit")
        assert not report["ok"]
        assert {each["id"] for each in report["findings"] if each["kind"] == "account"} == {"a"}


@pytest.mark.parametrize(
    ("statement", "params", "problem"),
    [
        (EDIT, {"id": ENTRY.format(1), "old": "]", "new": "0]"}, "not as the log implies"),
        (DELETE.replace("= :id", "> :id"), {"id": "k/"}, "is not part of transaction"),
    ],
    ids=["date", "transaction"],
)
def test_audit_checks_an_entry_against_its_transaction(hosts, database, statement, params, problem):
    book = bank(hosts["rust"].open(database.url))
    book.call(*transfer("k"))
    assert database.sql(statement, **params) > 0
    assert any(problem in each["problem"] for each in book.call("audit")["findings"])
