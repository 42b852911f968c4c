from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime, timedelta, timezone
from queue import SimpleQueue
from threading import Barrier

from asgiref.sync import sync_to_async
from django.core.exceptions import SynchronousOnlyOperation
from django.db import DatabaseError, connection, connections, transaction
from django.db.models.signals import post_migrate
from django.test import SimpleTestCase, TestCase, TransactionTestCase, override_settings, tag

import holdbook
from django_site.bank import fund, order, orders_and_takings
from holdbook import commands
from holdbook.django import Worker, book

PATIENCE_SECONDS = 120


def sql(text):
    with connection.cursor() as cursor:
        cursor.execute(text)
        return cursor.fetchall() if cursor.description else None


class Joining:
    """What holds both under `TestCase` and with real commits."""

    def test_a_commit_keeps_both(self):
        with transaction.atomic():
            order("a")
        assert orders_and_takings() == (1, 100)

    def test_a_rollback_leaves_nothing_and_frees_the_key(self):
        with suppress(KeyError), transaction.atomic():
            order("a")
            raise KeyError
        assert orders_and_takings() == (0, 0)
        assert not order("a", 7).replayed
        assert orders_and_takings() == (1, 7)

    def test_a_savepoint_takes_back_only_its_own(self):
        with transaction.atomic():
            order("a", 1)
            with suppress(holdbook.InsufficientFunds), transaction.atomic():
                order("b", 2)
                order("c", 5000)
            order("c", 4)
        assert orders_and_takings() == (2, 5)

    def test_a_refusal_leaves_the_transaction_usable(self):
        with transaction.atomic():
            with self.assertRaises(holdbook.InsufficientFunds):
                order("a", 5000)
            order("b")
        assert orders_and_takings() == (2, 100)

    def test_standalone_operations_are_refused_only_inside_atomic(self):
        assert book.events().items[-1].type == "transaction.posted"
        assert book.audit().ok
        for operation in [book.events, book.audit, book.ledger.messages]:
            with transaction.atomic(), self.assertRaises(holdbook.StandaloneOperation):
                operation()

    def test_a_request_is_one_transaction(self):
        self.client.post("/pay/a/")
        with self.assertRaises(RuntimeError), self.assertLogs("django.request"):
            self.client.post("/pay/b/", {"fail": 1})
        assert orders_and_takings() == (1, 100)

    def test_a_clock_of_the_settings_expires_holds(self):
        now = [datetime.now(timezone.utc)]
        with override_settings(HOLDBOOK={"CLOCK": lambda: now[0]}):
            terms = {"source": "kim", "destination": "shop", "amount": 1}
            hold = book.ledger.hold(key="h", ttl=timedelta(days=9), **terms)
            now[0] += timedelta(days=9)
            assert book.ledger.get_hold(hold.id).release_reason == "expired"

    def test_a_stopped_clock_revives_nothing_that_was_rolled_back(self):
        now = datetime.now(timezone.utc)
        with override_settings(HOLDBOOK={"CLOCK": lambda: now}):
            with transaction.atomic():
                book.ledger.open_account("lee", currency="KRW", owner="same", metadata={"a": "1"})
                transaction.set_rollback(True)
            book.ledger.open_account("lee", currency="KRW", owner="same", metadata={"a": "2"})
            with transaction.atomic():
                assert book.ledger.account("lee").metadata == {"a": "2"}

    def test_text_is_stored_as_it_is(self):
        text = "100% %s ? ' \\ \" 한 😀"
        book.ledger.transfer(key=text, source="kim", destination="shop", amount=1)
        assert book.ledger.transaction_by_key(text).key == text

    def test_closing_the_book_closes_nothing(self):
        with book:
            order("a")
        assert orders_and_takings() == (1, 100)

    async def test_async_code_is_told_to_use_a_thread(self):
        with self.assertRaises(SynchronousOnlyOperation):
            book.ledger.account("kim")
        assert (await sync_to_async(book.ledger.account)("kim")).balance == 1000


class InTestCase(Joining, TestCase):
    @classmethod
    def setUpTestData(cls):
        assert book.ledger.accounts().items == []
        fund()

    def setUp(self):
        assert book.ledger.account("kim").balance == 1000

    @tag("large")
    def test_numbering_adds_no_callback(self):
        terms = {"source": "cash", "destination": "shop", "amount": 1}
        with self.captureOnCommitCallbacks() as callbacks, transaction.atomic():
            for batch in "ab":
                book.batch(commands.ledger.transfer(key=f"{batch}{n}", **terms) for n in range(600))
        assert callbacks == []


class WithCommits(Joining, TransactionTestCase):
    reset_sequences = True

    def setUp(self):
        assert (book.ledger.accounts().items, book.events().items) == ([], [])
        fund()

    def needs_threads(self):
        if connection.vendor == "sqlite" and connection.is_in_memory_db():
            self.skipTest("two connections to a database in memory cannot wait for each other")

    def test_a_call_outside_a_transaction_commits_by_itself(self):
        order("a")
        sql("BEGIN")
        sql("ROLLBACK")
        assert orders_and_takings() == (1, 100)
        with self.assertRaises(holdbook.NoTransaction):
            book.within(connection).ledger.account("kim")

    def test_a_transaction_without_atomic_is_joined(self):
        transaction.set_autocommit(False)
        try:
            order("a", 1)
            transaction.rollback()
            book.ledger.transfer(key="b", source="kim", destination="shop", amount=2)
            transaction.rollback()
            order("c", 4)
            transaction.commit()
        finally:
            transaction.set_autocommit(True)
        assert orders_and_takings() == (1, 4)

    def test_a_transaction_that_django_did_not_begin_is_joined(self):
        for end, expected in [("ROLLBACK", (0, 0)), ("COMMIT", (1, 100))]:
            sql("BEGIN")
            order("a")
            sql(end)
            assert orders_and_takings() == expected

    def test_a_connection_of_another_alias_is_refused(self):
        archive = connection.copy("archive")
        self.addCleanup(archive.close)
        with transaction.atomic():
            assert book.within(connection).ledger.account("kim").balance == 1000
            with self.assertRaises(holdbook.WrongDatabase):
                book.within(archive).ledger.account("kim")

    def test_the_connection_and_its_settings_stay(self):
        queries = {
            "sqlite": [
                "PRAGMA busy_timeout",
                "PRAGMA secure_delete",
                "PRAGMA foreign_keys",
                "PRAGMA wal_autocheckpoint",
            ],
            "postgresql": ["SHOW lock_timeout", "SHOW idle_in_transaction_session_timeout"],
            "mysql": ["SELECT @@innodb_lock_wait_timeout, @@wait_timeout"],
        }[connection.vendor]
        if connection.vendor == "sqlite":
            sql("PRAGMA secure_delete = FAST")
        before = connection.connection, [*map(sql, queries)]
        order("a")
        book.ledger.redact("user-1")
        with transaction.atomic():
            order("b")
        assert (connection.connection, [*map(sql, queries)]) == before

    def test_an_interrupted_call_leaves_no_transaction_open(self):
        def interrupt(execute, text, *rest):
            result = execute(text, *rest)
            if "INSERT INTO holdbook_log" in text:
                raise KeyboardInterrupt
            return result

        terms = {"key": "a", "source": "kim", "destination": "shop", "amount": 100}
        with self.assertRaises(KeyboardInterrupt), connection.execute_wrapper(interrupt):
            book.ledger.transfer(**terms)
        book.ledger.transfer(**terms)
        with transaction.atomic():
            assert book.ledger.account("shop").balance == 100
        assert book.audit().ok

    def test_a_lost_connection_is_replaced_outside_a_transaction_only(self):
        if connection.vendor == "sqlite":
            self.skipTest("SQLite has no connection to lose")
        end = "SELECT pg_terminate_backend(pg_backend_pid())"
        end = end if connection.vendor == "postgresql" else "KILL CONNECTION_ID()"
        with suppress(DatabaseError):
            sql(end)
        if connection.vendor == "mysql":
            # Nothing tells whether it had a transaction that Django does not know of.
            with self.assertRaises(holdbook.StorageFailed):
                book.ledger.transfer(key="a", source="kim", destination="shop", amount=1)
        book.ledger.transfer(key="a", source="kim", destination="shop", amount=1)
        with self.assertRaises(Exception) as raised, transaction.atomic():
            order("b")
            with suppress(DatabaseError):
                sql(end)
            book.ledger.account("kim")
        assert type(raised.exception).__module__ == "django.db.utils"
        assert orders_and_takings() == (0, 1)

    def test_a_plain_begin_whose_connection_is_lost_moves_no_money(self):
        if connection.vendor == "sqlite":
            self.skipTest("SQLite has no connection to lose")
        own, end = {
            "postgresql": ("SELECT pg_backend_pid()", "SELECT pg_terminate_backend({}, 60000)"),
            "mysql": ("SELECT CONNECTION_ID()", "KILL {}"),
        }[connection.vendor]
        sql("BEGIN")
        with connection.cursor() as cursor, closing(connection.copy()) as other:
            cursor.execute(own)
            other.cursor().execute(end.format(cursor.fetchone()[0]))
        with self.assertRaises((DatabaseError, holdbook.StorageFailed)):
            book.ledger.transfer(key="a", source="kim", destination="shop", amount=1)
        connection.close()
        assert orders_and_takings() == (0, 0)

    def test_threads_race_for_the_same_keys_with_and_without_a_transaction(self):
        self.needs_threads()
        start = Barrier(4, timeout=PATIENCE_SECONDS)

        def pay(key):
            return book.ledger.transfer(key=key, source="kim", destination="shop", amount=1)

        def work(pay):
            try:
                start.wait()
                return sum(not pay(f"k{n}").replayed for n in range(15))
            finally:
                connections.close_all()

        with ThreadPoolExecutor(4) as threads:
            assert sum(threads.map(work, [pay, transaction.atomic(pay)] * 2)) == 15
        assert book.ledger.account("shop").balance == 15

    def test_a_worker_gets_only_what_was_committed(self):
        self.needs_threads()
        with transaction.atomic():
            order("a")
            transaction.set_rollback(True)
        with transaction.atomic():
            paid = order("b")
        pages = SimpleQueue()
        with Worker(book, "mail", lambda events: pages.put((events, connections["default"]))):
            events, used = pages.get(timeout=PATIENCE_SECONDS)
        posted = [event.id for event in events if event.type == "transaction.posted"]
        assert posted == [book.id_for("fund"), paid.id]
        assert (book.unacknowledged("mail"), used.connection) == ([], None)

    @tag("large")
    def test_the_log_is_numbered_though_every_write_is_in_a_transaction(self):
        terms = {"source": "cash", "destination": "shop", "amount": 1}
        unnumbered = "SELECT count(*) FROM holdbook_log WHERE seq <= 0"
        # It falls due by chance, the more surely the larger the commit.
        for batch in range(8):
            with transaction.atomic():
                book.batch(
                    commands.ledger.transfer(key=f"{batch}-{n}", **terms) for n in range(1000)
                )
            if sql(unnumbered)[0][0] == 0:
                return
        raise AssertionError("it never was")

    def test_a_flush_ends_with_the_signal_that_opens_accounts(self):
        def open_accounts(app_config, **_):
            if app_config.label == "auth":
                book.ledger.add_currency(code="USD", scale=2)

        post_migrate.connect(open_accounts)
        try:
            self._fixture_teardown()
        finally:
            post_migrate.disconnect(open_accounts)
        assert [currency.code for currency in book.ledger.currencies().items] == ["USD"]


class WithoutADatabase(SimpleTestCase):
    def test_the_book_is_as_forbidden_as_the_orm(self):
        with self.assertRaisesMessage(AssertionError, "not allowed in SimpleTestCase"):
            book.ledger.accounts()
