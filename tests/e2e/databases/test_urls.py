"""A URL means the same in every language, and never opens another book than was meant."""

import format_1
import pytest
from bank import assert_sound, balance, bank, transfer
from database import OTHER_SESSIONS, wait_until
from hosts import Host, refused

SCHEMAS = "SELECT schemaname FROM pg_tables WHERE tablename = 'holdbook_books' ORDER BY 1"


def assert_one_book(hosts, url, direct):
    before = balance(direct)
    for host in hosts.values():
        host.open(url, mustExist=True).call(*transfer(f"{host.language} {before}"))
    assert balance(direct) == before + len(hosts), url


def test_a_sqlite_path_is_decoded_alike(hosts, tmp_path):
    direct = bank(hosts["rust"].open(f"sqlite:///{tmp_path}/my bank#1.db"))
    for name in ["my%20bank%231.db", "my bank#1.db"]:
        assert_one_book(hosts, f"SQLite+aiosqlite:///{tmp_path}/{name}", direct)


def test_a_file_with_an_escape_in_its_name_is_not_passed_over(host, tmp_path):
    bank(host.open(f"sqlite:///{tmp_path}/my%2520bank.db"))
    with refused("invalid_input", "%25"):
        host.open(f"sqlite:///{tmp_path}/my%20bank.db")
    assert [file.name for file in tmp_path.glob("*.db")] == ["my%20bank.db"]


@pytest.mark.on("postgresql", "mysql")
def test_each_form_of_a_servers_url_reaches_one_book(hosts, database):
    url, direct = database.engine.url, bank(hosts["rust"].open(database.url))
    address, escaped = f"{url.host}:{url.port}", url.database.replace("_", "%5F")
    forms = [
        f"{database.kind.upper()}://{address}/{escaped}?user={url.username}&connection_limit=2"
    ]
    if database.kind == "postgresql":
        forms += [
            f"postgres+psycopg://postgres@/{url.database}?host={url.host}&port={url.port}",
            f"postgres://postgres@/{url.database}?host={database.server.folder}&port={url.port}",
            f"{database.url}?schema=public&channel_binding=prefer&uselibpqcompat=true",
        ]
    else:
        names = ["unix_socket", "socket", "socketPath"]
        socket = database.server.folder / "data/socket"
        forms += [f"mysql://root@localhost/{url.database}?{name}={socket}" for name in names]
        forms += [f"mariadb+pymysql://root@{address}/{url.database}?charset=utf8mb4"]
    for form in forms:
        assert_one_book(hosts, form, direct)


@pytest.mark.on("postgresql")
def test_postgresql_gets_its_settings(host, database):
    database.sql(f"CREATE SCHEMA by_{host.language}")
    options = f"options=-c%20search_path%3Dby_{host.language}"
    host.open(f"{database.url}?application_name=my+{host.language}&{options}")
    assert database.sql(SCHEMAS) == [(f"by_{host.language}",)]
    assert (f"my {host.language}",) in database.sql("SELECT application_name FROM pg_stat_activity")


def test_any_other_url_is_refused_by_name(host, tmp_path):
    for url, saying in [
        ("sqlite://data/x.db", "two slashes.*sqlite:///data"),
        (f"sqlite:///{tmp_path}/x.db?mode=ro", "parameter mode"),
        ("postgresql://127.0.0.1/bank?shema=billing", "parameter shema"),
        ("postgresql://127.0.0.1/bank?dbname=other", "parameter dbname"),
        ("postgresql://127.0.0.1/bank?connect_timeout=5", "connect_timeout.*`timeout`"),
        ("postgresql://127.0.0.1/bank?pgbouncer=true", "pgbouncer.*`prepare`"),
        ("postgresql://127.0.0.1:1,127.0.0.1:2/bank", "one host"),
        ("postgresql://127.0.0.1/bank?schema=a%22b", "letters, digits"),
        ("postgresql://127.0.0.1/bank?sslmode=disable&sslrootcert=ca.crt", "turns TLS off"),
        ("mysql://127.0.0.1/bank?ssl_disabled=true&ssl_ca=ca.crt", "turns TLS off"),
        ("mysql://127.0.0.1/bank?schema=billing", "parameter schema"),
        ("mysql://127.0.0.1/bank?charset=latin1", "utf8mb4"),
        ("mysql://127.0.0.1", "name a database"),
    ]:
        with refused("invalid_input", saying):
            host.open(url)
    with refused("invalid_input", "only for PostgreSQL"):
        host.open(f"sqlite:///{tmp_path}/x.db", schema="billing")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.on("postgresql")
def test_pgsslmode_holds_where_the_url_is_silent(language, database):
    with Host(language, wrapper=["env", "PGSSLMODE=require"]) as host:
        with refused("storage_failed"):
            host.open(database.url)
        host.open(f"{database.url}?sslmode=disable").close()


@pytest.mark.on("postgresql")
def test_each_schema_has_its_own_book(host, other, database, pgbouncer, tmp_path):
    public = bank(host.open(database.url))
    pooled = f"{pgbouncer.reach(database.url)}?schema=Billing-1"
    billing = bank(host.open(pooled, pooler=True))
    billing.call(*transfer("k", 7))
    assert billing.call("events", {})["items"]
    assert_sound(billing)
    assert balance(other.open(database.url, schema="Billing-1", mustExist=True)) == 7
    assert balance(public) == balance(other.open(pooled, schema="public", pooler=True)) == 0
    assert database.sql('SELECT count(*) FROM "Billing-1".holdbook_transactions') == [(1,)]

    billing.export(tmp_path / "export")
    assert balance(host.open(f"{database.url}?schema=holdbook_copy", tmp_path / "export")) == 7
    assert database.sql(SCHEMAS) == [("Billing-1",), ("holdbook_copy",), ("public",)]


@pytest.mark.on("postgresql")
def test_tenants_never_share_the_tables_of_public_unasked(host, database):
    bank(host.open(database.url)).call(*transfer("k", 7))
    database.sql("CREATE SCHEMA tenant")
    url = f"{database.url}?options=-c%20search_path%3Dtenant,public"
    with refused("storage_failed", "begins with tenant.* are in public.*`schema`"):
        host.open(url)
    assert balance(host.open(f"{url}&schema=public")) == 7
    assert balance(bank(host.open(f"{url}&schema=tenant"))) == 0
    assert balance(host.open(url)) == 0


@pytest.mark.on("postgresql")
@pytest.mark.slow(1)
def test_a_schema_that_the_last_release_ignored_starts_no_empty_book(host, database):
    url = f"{format_1.load(database).url}?schema=billing"
    for _ in ["format 1", "migrated"]:
        with refused("storage_failed", "named has no books.* in public"):
            host.open(url)
        assert host.open(url, schema="public").call("ledger.accounts")["items"]
    assert host.open(url, schema="billing").call("ledger.accounts")["items"] == []
    assert host.open(url).call("ledger.accounts")["items"] == []


@pytest.mark.slow(0)
def test_must_exist_makes_nothing(host, database, tmp_path):
    with refused("storage_failed" if database.kind == "sqlite" else "book_not_found"):
        host.open(database.url, mustExist=True)
    assert list(tmp_path.iterdir()) == database.tables() == []

    bank(host.open(database.url))
    with refused("book_not_found", "mian"):
        host.open(database.url, name="mian", mustExist=True)
    assert not host.open(database.url, mustExist=True).call(*transfer("k"))["replayed"]
    assert database.sql("SELECT count(*) FROM holdbook_books") == [(1,)]


def test_a_latin1_database_is_refused(hosts, postgresql):
    postgresql.sql(postgresql.url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    for host in hosts.values():
        with refused("storage_failed", "is LATIN1, and must be UTF8"):
            host.open(f"{postgresql.url.rpartition('/')[0]}/latin")


@pytest.mark.on("postgresql", "mysql")
def test_the_books_of_one_url_share_its_connections(host, database):
    def connections():
        return len(database.sql(OTHER_SESSIONS[database.kind]))

    database.disconnect()
    books = [host.open(database.url, name=f"book {number}") for number in range(100)]
    wait_until(lambda: connections() == 1)
    while len(books) > 1:
        books.pop().close()
    assert_sound(books[0])
    books[0].close()
    wait_until(lambda: connections() == 0)


@pytest.mark.on("postgresql", "mysql")
def test_no_more_connections_are_made_than_the_limit(host, database):
    database.disconnect()
    book = bank(host.open(f"{database.url}?connection_limit=1"))
    calls = [call for number in range(6) for call in [transfer(f"k{number}"), ("audit", {})]]
    assert all("ok" in result for result in book.results(calls, together=True))
    wait_until(lambda: len(database.sql(OTHER_SESSIONS[database.kind])) == 1)
