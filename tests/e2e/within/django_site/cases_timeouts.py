from datetime import timedelta
from unittest import skipIf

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


@skipIf(connection.vendor == "sqlite", "SQLite has no connection to go silent")
class Timeouts(TransactionTestCase):
    def test_a_silent_server_ends_calls_in_and_outside_a_transaction(self):
        fund()
        timing_out = self.assertRaisesRegex(holdbook.StorageFailed, "timeout passed|silent")
        database = ThroughProxy()
        self.addCleanup(connection.close)
        self.addCleanup(connection.settings_dict.update, PORT=database.port)
        setting = override_settings(HOLDBOOK={"TIMEOUT": timedelta(milliseconds=400)})
        with Proxy(database) as proxy, setting:
            connection.close()
            connection.settings_dict["PORT"] = proxy.listener.getsockname()[1]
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
