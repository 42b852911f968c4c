"""Today's build uses a format 2 book as it is, and makes the same tables for a new one."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from desk import select
from frozen import FORMAT_2

import holdbook
from holdbook import _native

CATALOG = "SELECT type, name, sql FROM sqlite_master ORDER BY name"


def dump(file):
    with closing(sqlite3.connect(file)) as database:
        return list(database.iterdump())


@pytest.mark.parametrize("options", [{}, {"create": False}, {"read_only": True}], ids=str)
def test_opening_and_auditing_it_change_nothing(file, options):
    before = dump(FORMAT_2.copy(file))
    with FORMAT_2.open_file(file, **options).book as book:
        assert book.audit().findings == []
    assert dump(file) == before


def test_its_old_ledger_is_not_loaded_twice(file):
    url, rows = f"sqlite:///{FORMAT_2.copy(file)}", FORMAT_2.folder / "old-ledger.csv"
    command = [sys.executable, "-m", "holdbook", "load", url, rows]
    assert "The book had 2 more already" in subprocess.check_output(command, text=True)


def test_a_new_book_has_its_schema_in_sqlite(file, tmp_path):
    holdbook.open(f"sqlite:///{tmp_path}/new.db").close()
    assert select(tmp_path / "new.db", CATALOG) == select(FORMAT_2.copy(file), CATALOG)


@pytest.mark.parametrize("dialect", ["postgresql", "mysql"])
def test_a_server_is_given_its_schema(dialect):
    statements = _native.schema(json.dumps({"fieldCase": "snake", "dialect": dialect}))
    assert json.loads(statements) == FORMAT_2.schema(dialect)
