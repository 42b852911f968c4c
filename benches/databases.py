"""Databases that already have their history, and a fresh copy for each row."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

from delays import Delays
from figures import timed
from ledgers import Book, connect, open_ledger
from race import Entrant
from servers import Mariadb, Postgresql
from worker import check, fill
from workload import LedgerName, add_gains


class BenchPostgresql(Postgresql):
    _prefix: tuple[str, ...] = ()

    def command(self) -> list[str | Path]:
        # All the ledgers of a row are connected at once.
        return [*self._prefix, *super().command(), "-c", "max_connections=200"]

    @cached_property
    def _delays(self) -> Delays:
        return Delays(self.folder)

    def _restart(self, *prefix: str) -> None:
        self._prefix = prefix
        self.stop()
        self.start()

    @contextmanager
    def delayed(self) -> Iterator[Delays]:
        """Restarts the server with slow syncs, and afterwards without."""
        self._restart(*self._delays.for_server())
        yield self._delays
        self._restart()


class Databases:
    def __init__(self, stack: ExitStack, folder: Path, accounts: int, history: int) -> None:
        self._stack, self.folder = stack, folder
        self.accounts, self.history = accounts, history
        self._originals: dict[tuple[str, bool], tuple[str, dict[str, int]]] = {}

    @cached_property
    def postgresql(self) -> BenchPostgresql:
        server = self._stack.enter_context(BenchPostgresql())
        for setting in ["fsync", "synchronous_commit", "full_page_writes"]:
            if server.sql(server.url, f"SHOW {setting}") != [["on"]]:
                raise AssertionError(f"{setting} is off, so a commit would not be durable")
        return server

    @cached_property
    def mariadb(self) -> Mariadb:
        server = self._stack.enter_context(Mariadb())
        if server.sql(server.url, "SELECT @@innodb_flush_log_at_trx_commit") != [["1"]]:
            raise AssertionError("MariaDB does not sync each commit")
        return server

    def empty(self, kind: str) -> str:
        if kind == "SQLite":
            return f"sqlite:///{mkdtemp(dir=self.folder)}/bench.db"
        return (self.postgresql if kind == "PostgreSQL" else self.mariadb).new_database()

    def drop(self, url: str) -> None:
        if url.startswith("postgresql"):
            self.postgresql.sql(self.postgresql.url, f"DROP DATABASE {_name(url)} WITH (FORCE)")
        elif url.startswith("mysql"):
            self.mariadb.sql(self.mariadb.url, f"DROP DATABASE {_name(url)}")
        else:
            shutil.rmtree(sqlite_file(url).parent)

    def tidy(self, url: str, holdbook: bool) -> None:
        """Numbers a book's log, and then does what PostgreSQL's autovacuum would."""
        if holdbook:
            with closing(Book(url)) as ledger:
                ledger.book.about()
        if url.startswith("postgresql"):
            self.postgresql.sql(url, "VACUUM ANALYZE")

    def stop_autovacuum(self, url: str) -> None:
        """How much space it frees for reuse would depend on when it happened to run."""
        if url.startswith("postgresql"):
            for (table,) in self.postgresql.sql(url, "SELECT relname FROM pg_stat_user_tables"):
                self.postgresql.sql(url, f"ALTER TABLE {table} SET (autovacuum_enabled = off)")

    def _original(self, kind: str, holdbook: bool) -> tuple[str, dict[str, int]]:
        if (kind, holdbook) not in self._originals:
            url = self.empty(kind)
            by_hand: LedgerName = "function" if kind == "PostgreSQL" else "plain"
            with closing(open_ledger("holdbook" if holdbook else by_hand, url)) as ledger:
                self._originals[kind, holdbook] = url, fill(ledger, self.accounts, self.history)
            self.tidy(url, holdbook)
        return self._originals[kind, holdbook]

    def _copy_of(self, kind: str, original: str) -> str:
        url, source = self.empty(kind), _name(original)
        if kind == "PostgreSQL":
            self.drop(url)
            copy = f"CREATE DATABASE {_name(url)} TEMPLATE {source} STRATEGY FILE_COPY"
            self.postgresql.sql(self.postgresql.url, copy)
        elif kind == "MySQL":
            tables = "SHOW FULL TABLES WHERE table_type = 'BASE TABLE'"
            for table, _ in self.mariadb.sql(original, tables):
                copy = f"""CREATE TABLE {table} LIKE {source}.{table};
                    INSERT INTO {table} SELECT * FROM {source}.{table};
                    ANALYZE TABLE {table};
                    FLUSH TABLES {table} FOR EXPORT"""
                # The last writes the copy's pages now, and not during another ledger's turn.
                self.mariadb.sql(url, copy)
        else:
            shutil.copy(sqlite_file(original), sqlite_file(url))
            with sqlite_file(url).open("rb") as file:
                os.fsync(file.fileno())
        return url

    @contextmanager
    def copy(self, kind: str, holdbook: bool, entrants: list[Entrant]) -> Iterator[str]:
        """A copy's URL. Afterwards it must hold just what the entrants that used it sent."""
        original, gains = self._original(kind, holdbook)
        url = self._copy_of(kind, original)
        yield url

        gains, sent = dict(gains), self.history
        for entrant in entrants:
            if entrant.job.url == url:
                add_gains(gains, entrant.gains)
                sent += entrant.sent
        with closing(open_ledger("holdbook" if holdbook else "plain", url)) as ledger:
            check(ledger, self.accounts, gains, sent)
        self.drop(url)


def _name(url: str) -> str:
    return url.rpartition("/")[2]


def sqlite_file(url: str) -> Path:
    return Path(url.removeprefix("sqlite:///"))


def size(url: str) -> int:
    """The bytes in its tables and indexes. The write-ahead log is reused, so it does not count."""
    query = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
    if url.startswith("postgresql"):
        query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
    with closing(connect(url)) as database:
        return int(database.execute(query).fetchone()[0])


def sync_time(folder: Path) -> float:
    """The median microseconds to write one page durably, which every ratio depends on."""
    with (folder / "page").open("wb", buffering=0) as file:

        def write(_: int) -> None:
            os.pwrite(file.fileno(), os.urandom(4096), 0)
            os.fsync(file.fileno())

        return timed(200, write).percentile(50)
