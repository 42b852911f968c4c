import os
import re
import sys
import uuid
from datetime import datetime, timedelta, timezone

import pytest

import holdbook
from holdbook import _cli


class Clock:
    def __init__(self):
        self.now = datetime(2026, 1, 1, tzinfo=timezone.utc)

    def __call__(self):
        return self.now

    def skip(self, **length):
        self.now += timedelta(**length)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/bank.db"


@pytest.fixture(params=["sqlite", "postgresql", "mysql"])
def url(request):
    if request.param == "sqlite":
        return request.getfixturevalue("sqlite_url")
    variable = f"HOLDBOOK_TEST_{request.param.upper()}"
    if variable not in os.environ:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing(f"no {request.param} server: run these tests through `make test-python`")
    return os.environ[variable]


@pytest.fixture
def name():
    """A book's name that no other test on the same server has."""
    return f"book-{uuid.uuid4()}"


@pytest.fixture
def fund():
    def fund(book):
        ledger = book.ledger
        ledger.add_currency(code="KRW", scale=0)
        ledger.open_account(id="cash", currency="KRW", allow_negative=True)
        ledger.open_account(id="a", currency="KRW", owner="kim")
        ledger.open_account(id="b", currency="KRW")
        ledger.transfer(key="fund-a", source="cash", destination="a", amount=50_000)
        return book

    return fund


@pytest.fixture
def book(fund, clock):
    with holdbook.open(clock=clock) as book:
        yield fund(book)


@pytest.fixture
def durable(fund, url, name):
    with holdbook.open(url, name=name) as book:
        yield fund(book)


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the `holdbook` command in this process, and gives its output and then its errors."""

    def command(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["holdbook", *map(str, arguments)])
        ended = _cli.main()
        output, errors = capsys.readouterr()
        assert ended == status, errors
        # A slow machine also gets progress.
        return output + re.sub(r"(?m)^(reading|checking|storing): .*\n", "", errors)

    return command
