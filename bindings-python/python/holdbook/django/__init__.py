"""A book in Django's own database. Add "holdbook.django" to `INSTALLED_APPS`, and migrate.

Inside `transaction.atomic()`, a call on `book` commits or rolls back with that transaction.
Outside any, it commits by itself.
"""

from collections.abc import Callable

from django.db import connections

import holdbook
from holdbook.django._backend import DjangoBook

__all__ = ["Worker", "book"]

book: holdbook.Book = DjangoBook()
"""The book that the `HOLDBOOK` setting names. It touches the database only when it is called."""


class Worker(holdbook.Worker):
    """A `holdbook.Worker` whose threads close their Django connections when they end."""

    def _in_thread(self, work: Callable[[], None]) -> None:
        try:
            work()
        finally:
            connections.close_all()
