from contextlib import closing, contextmanager
from datetime import timedelta
from unittest import skipIf, skipUnless

from django.db import connection, transaction
from django.test import TransactionTestCase, override_settings
from proxy import Proxy, patiently

import holdbook
from django_site.bank import fund, order, orders_and_takings
from holdbook.django import book


class ThroughProxy:
    """What `Proxy` needs of a database."""

    url = ""

    def __init__(self):
        self.server, self.port = self, connection.settings_dict["PORT"]


def run(connection, sql, *params):
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


@contextmanager
def proxied():
    """Django's connection goes through the proxy that this gives."""
    database = ThroughProxy()
    with Proxy(database) as proxy:
        connection.close()
        connection.settings_dict["PORT"] = proxy.listener.getsockname()[1]
        try:
            yield proxy
        finally:
            connection.settings_dict["PORT"] = database.port
            connection.close()


@skipIf(connection.vendor == "sqlite", "SQLite has no connection to go silent")
class Timeouts(TransactionTestCase):
    def test_a_silent_server_ends_calls_in_and_outside_a_transaction(self):
        fund()
        timing_out = self.assertRaisesRegex(holdbook.StorageFailed, "timeout passed|silent")
        setting = override_settings(HOLDBOOK={"TIMEOUT": timedelta(milliseconds=400)})
        with proxied() as proxy, setting:
            patiently(book.about)
            proxy.freeze(new_ones_too=True)
            for _ in ["its connection", "a new one"]:
                with timing_out:
                    book.about()

            proxy.is_frozen = False
            patiently(book.about)
            proxy.cut(rb"SAVEPOINT holdbook", "silence")
            with timing_out, transaction.atomic():
                order("lost")
            assert patiently(orders_and_takings) == (0, 0)

    @skipUnless(connection.vendor == "mysql", "PostgreSQL frees a failed transaction's locks")
    def test_a_call_that_timed_out_keeps_no_lock_until_its_connection_is_closed(self):
        fund()
        [(id,)] = run(connection, "SELECT id FROM holdbook_books WHERE name = %s", "main")
        lock = f"SELECT id FROM holdbook_records WHERE book = {id} AND id = %s FOR UPDATE NOWAIT"
        setting = override_settings(HOLDBOOK={"LOCK_TIMEOUT": timedelta(milliseconds=50)})
        with closing(connection.copy()) as other, proxied() as proxy, setting:
            proxy.lingers = True
            other.set_autocommit(False)
            assert run(other, lock, "a/shop")
            with self.assertRaises(holdbook.LockTimeout):
                book.ledger.transfer(key="k", source="kim", destination="shop", amount=1)
            assert run(other, lock, "a/kim")
