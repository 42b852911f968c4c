"""A book on a clock that is moved by hand, and the SQL views of its file."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone

import holdbook

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class Desk:
    """`opener` is `holdbook.open` or `holdbook.import_book`, and `now` is in milliseconds."""

    def __init__(self, now, opener, *arguments, **options):
        self.now = now
        self.book = opener(*arguments, clock=self.clock, **options)
        self.call = self.book.call

    def clock(self):
        return EPOCH + timedelta(milliseconds=self.now)

    def result(self, operation, input):
        """`{"ok": …}` or `{"error": …}`. An error's message is not promised, so it is left out."""
        try:
            return {"ok": self.call(operation, input)}
        except holdbook.HoldbookError as error:
            return {"error": {k: v for k, v in error.to_wire().items() if k != "message"}}


def select(file, query):
    with closing(sqlite3.connect(file)) as database:
        return [list(row) for row in database.execute(query)]
