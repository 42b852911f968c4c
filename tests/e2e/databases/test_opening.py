"""Opening a book: who may make it, and which books are refused."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from bank import START, account, assert_sound, balance, bank, held, hold, transfer
from hosts import Refused, refused
from servers import free_port


def test_names_ids_and_keys_compare_byte_for_byte(host, other, database):
    texts = ["x", "X", "x ", "é", "e\u0301", "e", "ß", "ss", "🙂", "🙃", "'\"\\%s?$1", "가" * 85]
    book = bank(host.open(database.url, cache=0))
    for amount, text in enumerate(texts, 1):
        assert not book.call(*account(text))["replayed"]
        assert not book.call(*transfer(text, amount, destination=text))["replayed"]

    reopened = other.open(database.url)
    for amount, text in enumerate(texts, 1):
        assert reopened.call(*transfer(text, amount, destination=text))["replayed"]
        assert balance(reopened, text) == amount
    listed = [each["id"] for each in reopened.call("ledger.accounts")["items"]]
    assert listed == sorted([*texts, "a", "b", "cash"], key=str.encode)
    assert_sound(book)

    for text in texts[:3] + texts[-4:]:
        assert host.open(database.url, name=text).call("about") == {"origin": text, "position": 0}


@pytest.mark.slow(0)
def test_without_create_no_table_is_made_but_a_book_is(host, other, database):
    database.sql("CREATE TABLE application (id INTEGER)")
    for options in [{"create": False}, {"readOnly": True}]:
        with refused("schema_missing"):
            host.open(database.url, **options)
    assert database.tables() == ["application"]

    other.open(database.url, name="migration")
    assert balance(bank(host.open(database.url, create=False))) == 0


@pytest.mark.parametrize("options", [{"create": False}, {"readOnly": True}])
def test_without_create_no_file_is_made(host, options, tmp_path):
    with refused("storage_failed", "unable to open"):
        host.open(f"sqlite:///{tmp_path}/typo.db", **options)
    assert list(tmp_path.iterdir()) == []


def test_read_only_follows_commits_and_settles_nothing(host, other, database):
    other.set_clock(START)
    writer = bank(other.open(database.url, ownClock=True))
    reader = host.open(database.url, readOnly=True)
    writer.call(*hold("due long ago"))
    before = database.contents()

    assert held(reader) == 1
    assert reader.call("advance") == "2026-01-01T00:00:00.000Z"
    assert_sound(reader)
    with refused("read_only"):
        reader.call(*transfer("k"))
    with refused("book_not_found"):
        host.open(database.url, name="another", readOnly=True)
    assert database.contents() == before


@pytest.mark.parametrize("problem", ["format 3", "kind starship"])
@pytest.mark.slow(1)
def test_a_book_of_a_newer_build_is_refused_and_untouched(host, database, problem):
    book = bank(host.open(database.url))
    book.call(*transfer("before"))
    if problem == "format 3":
        database.sql("UPDATE holdbook_books SET format = 3")
    else:
        database.sql(
            "INSERT INTO holdbook_listings SELECT id, ' x', 'starship' FROM holdbook_books"
        )
        # A record that bears on an account is written together with that account.
        database.sql("UPDATE holdbook_records SET version = version + 1 WHERE id = 'a/a'")
    before = database.contents()

    with refused("book_unsupported", f'"main".*{problem}'):
        host.open(database.url)
    with refused("book_unsupported", problem):
        book.call(*transfer("after"))
    assert database.contents() == before


@pytest.mark.parametrize("names", ["sss", "abc"])
def test_first_opens_can_race(hosts, database, names):
    def first_open(host, name):
        bank(host.open(database.url, name=name)).call(*transfer(host.language))

    with ThreadPoolExecutor() as threads:
        list(threads.map(first_open, hosts.values(), names))
    assert database.sql("SELECT count(*) FROM holdbook_books") == [(len(set(names)),)]
    assert database.sql("SELECT count(*) FROM holdbook_transactions") == [(3,)]


@pytest.mark.parametrize("scheme", ["postgresql", "mysql", "oracle"])
def test_a_failed_open_keeps_the_password_to_itself(host, scheme):
    with pytest.raises(Refused) as refusal:
        host.open(f"{scheme}://user:hunter2@127.0.0.1:{free_port()}/bank")
    expected = "invalid_input" if scheme == "oracle" else "storage_failed"
    assert refusal.value.error["code"] == expected
    assert "hunter2" not in str(refusal.value.error)


@pytest.mark.slow(2)
def test_a_closed_book_says_so(host, database):
    book = host.open(database.url)
    book.close()
    for operation in ["advance", "audit"]:
        with refused("book_closed"):
            book.call(operation)
