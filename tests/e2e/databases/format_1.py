"""The frozen format 1 book in any database, and what a database holds, for comparing."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import sqlalchemy

from holdbook import _native

FROZEN = Path(__file__).parents[2] / "compat/format-1"
COMMAND = Path(sys.executable).with_name("holdbook")
TABLES = ["holdbook_books", "holdbook_records", "holdbook_log"]
# The frozen books' checks are modules of that folder's parent.
sys.path.append(str(FROZEN.parent))

_CATALOGS = {
    "sqlite": ["SELECT type, name, tbl_name, sql FROM sqlite_master"],
    # PostgreSQL adds a column only at the end of a table, so their order is left out.
    "postgresql": [
        """SELECT relname, attname, format_type(atttypid, atttypmod), attnotnull, atthasdef,
             attidentity, attcollation, attcompression, attstorage
           FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
           WHERE relname LIKE 'holdbook%' AND relkind <> 'i' AND attnum > 0 AND NOT attisdropped""",
        "SELECT relname, relkind, reloptions FROM pg_class WHERE relname LIKE 'holdbook%'",
        "SELECT indexdef FROM pg_indexes WHERE tablename LIKE 'holdbook%'",
        """SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint
           WHERE conname LIKE 'holdbook%' AND contype <> 'n'""",
        """SELECT sequencename, data_type, start_value, min_value, max_value, increment_by,
             cache_size
           FROM pg_sequences""",
        "SELECT viewname, definition FROM pg_views WHERE viewname LIKE 'holdbook%'",
    ],
    "mysql": [
        f"SELECT table_name, {columns} FROM information_schema.{table} "
        "WHERE table_schema = DATABASE()"
        for table, columns in [
            ("tables", "engine, row_format, table_collation, create_options"),
            ("columns", "column_name, ordinal_position, column_type, collation_name"),
            ("columns", "column_name, is_nullable, column_default, extra"),
            ("statistics", "index_name, non_unique, seq_in_index, column_name"),
            ("views", "view_definition"),
        ]
    ],
}


def run_all(database, statements):
    with closing(database.engine.raw_connection()) as connection:
        for statement in statements:
            connection.cursor().execute(statement)


def printed_schema(kind):
    return json.loads(_native.schema(json.dumps({"fieldCase": "snake", "dialect": kind})))


def load(database):
    """Gives an empty database format 1's tables and views, with the frozen book as `main`."""
    if database.kind == "sqlite":
        shutil.copy(FROZEN / "book.sqlite", database.engine.url.database)
        return database
    run_all(database, (FROZEN / f"schema.{database.kind}.sql").read_text().split(";\n")[:-1])
    source = sqlite3.connect(f"{(FROZEN / 'book.sqlite').as_uri()}?immutable=1", uri=True)
    with closing(source), closing(database.engine.raw_connection()) as connection:
        cursor = connection.cursor()
        cursor.execute("BEGIN")
        for table in TABLES:
            rows = source.execute(f"SELECT * FROM {table}").fetchall()
            places = ", ".join(["%s"] * len(rows[0]))
            cursor.executemany(f"INSERT INTO {table} VALUES ({places})", rows)
        if database.kind == "postgresql":
            cursor.execute("SELECT nextval('holdbook_books_id_seq')")
        cursor.execute("COMMIT")
    return database


def copy_book(database, name):
    """Gives a format 1 database a second book, with all that `main` has."""
    columns = "origin, format, kinds, seq, time"
    database.sql(
        f"INSERT INTO holdbook_books (name, {columns}) "
        f"SELECT '{name}', {columns} FROM holdbook_books WHERE id = 1"
    )
    [(book,)] = database.sql(f"SELECT id FROM holdbook_books WHERE name = '{name}'")
    for table, columns in [
        ("holdbook_records", "id, kind, seq, live, stamp, body"),
        ("holdbook_log", "seq, at, records, events"),
    ]:
        database.sql(f"INSERT INTO {table} SELECT {book}, {columns} FROM {table} WHERE book = 1")


def catalog(database):
    """The tables, indexes and views, as the database describes them."""
    return sorted(repr(row) for query in _CATALOGS[database.kind] for row in database.sql(query))


def rows(database):
    """Every row of every table. A ticket means nothing once its commit has a position."""
    found = {}
    with database.engine.connect() as connection:
        for table in sqlalchemy.inspect(connection).get_table_names():
            result = connection.exec_driver_sql(f"SELECT * FROM {table}").mappings()
            found[table] = sorted(repr(sorted({**row, "ticket": 0}.items())) for row in result)
    return found


def everything(database):
    return catalog(database), rows(database)
