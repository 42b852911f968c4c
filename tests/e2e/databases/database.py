"""A test's database as its administrator reaches it, without Holdbook."""

import re
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy
from servers import PATIENCE_SECONDS

DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql", "sqlite": "sqlite"}
TABLES = ["holdbook_books", "holdbook_log", "holdbook_records", "holdbook_listings"]
OTHER_SESSIONS = {
    "postgresql": "SELECT pid FROM pg_stat_activity WHERE datname = current_database() "
    "AND backend_type = 'client backend' AND pid <> pg_backend_pid()",
    "mysql": "SELECT id FROM information_schema.processlist "
    "WHERE db = DATABASE() AND id <> CONNECTION_ID()",
}
# Each makes a commit that mentions a text wait for the row of `gate`, with no timeout. One that
# gave up and tried again would let go of its locks in between.
GATES = {
    "postgresql": [
        "CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 "
        "AS 'BEGIN PERFORM FROM gate FOR UPDATE; RETURN NULL; END'",
        "CREATE TRIGGER gate AFTER INSERT ON holdbook_log FOR EACH ROW "
        "WHEN (strpos(NEW.records, '{text}') > 0) EXECUTE FUNCTION gate()",
    ],
    "mysql": [
        "CREATE TRIGGER gate AFTER INSERT ON holdbook_log FOR EACH ROW "
        "IF instr(NEW.records, '{text}') > 0 THEN "
        "SET innodb_lock_wait_timeout = 600; UPDATE gate SET id = id; END IF"
    ],
}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Database:
    def __init__(self, kind, url, server=None):
        self.kind, self.url, self.server = kind, url, server
        self.engine = sqlalchemy.create_engine(
            url.replace(kind, DRIVERS[kind], 1),
            isolation_level="AUTOCOMMIT",
            poolclass=sqlalchemy.NullPool,
            # Otherwise PyMySQL parses all of the system's certificates for each connection.
            connect_args={"ssl_disabled": True} if kind == "mysql" else {},
        )

    def sql(self, text, **params):
        with self.engine.connect() as connection:
            result = connection.execute(sqlalchemy.text(text), params)
            return result.all() if result.returns_rows else result.rowcount

    def contents(self):
        return [self.sql(f"SELECT * FROM {table} ORDER BY 1, 2") for table in TABLES]

    def tables(self):
        return sqlalchemy.inspect(self.engine).get_table_names()

    def commits(self):
        return self.sql("SELECT count(*) FROM holdbook_log")[0][0]

    @contextmanager
    def transaction(self, *updates):
        """Keeps a transaction open in which each statement has matched one row."""
        with closing(self.engine.raw_connection()) as connection:
            cursor = connection.cursor()
            cursor.execute("BEGIN")
            for update in updates:
                cursor.execute(update)
                assert cursor.rowcount == 1, update
            yield
            cursor.execute("ROLLBACK")

    def locked(self, *accounts, book="main"):
        """Holds the locks of some accounts, as a slow writer would. SQLite locks the whole file."""
        [(id,)] = self.sql("SELECT id FROM holdbook_books WHERE name = :book", book=book)
        update = f"UPDATE holdbook_records SET version = version WHERE book = {id}"
        return self.transaction(*(f"{update} AND id = 'a/{account}'" for account in accounts))

    def stalling(self, text):
        """Stalls each commit whose records hold `text`, once it has its locks and its ticket."""
        gate = [statement.format(text=text) for statement in GATES[self.kind]]
        for statement in ["CREATE TABLE gate (id INTEGER)", "INSERT INTO gate VALUES (1)", *gate]:
            self.sql(statement)
        return self.transaction("UPDATE gate SET id = id")

    def wait_for_blocked(self, sessions, *futures):
        """Returns once this many sessions wait for a lock. None of `futures` may end first."""

        def blocked():
            for future in futures:
                assert not future.done(), future.result()
            if self.kind == "postgresql":
                return len(self.sql("SELECT DISTINCT pid FROM pg_locks WHERE NOT granted"))
            # The server's counter of waits names no session, and INNODB_TRX is a cached copy.
            [(_, _, status)] = self.sql("SHOW ENGINE INNODB STATUS")
            return status.rpartition("LIST OF TRANSACTIONS")[2].count("\nLOCK WAIT ")

        wait_until(lambda: blocked() == sessions)

    def disconnect(self):
        """Ends every other session in this database."""
        end = "SELECT pg_terminate_backend({})" if self.kind == "postgresql" else "KILL {}"

        def none_left():
            sessions = self.sql(OTHER_SESSIONS[self.kind])
            for (session,) in sessions:
                # It may have ended by itself.
                with suppress(sqlalchemy.exc.OperationalError):
                    self.sql(end.format(session))
            return not sessions

        if self.server:
            wait_until(none_left)

    def rows_read(self, pid):
        """A count that rises with what the database reads. It disconnects every session, since
        PostgreSQL's report their counts as they end. For SQLite it is what the process `pid` has
        read, in units of 200 bytes."""
        self.disconnect()
        if self.kind == "sqlite":
            io = Path(f"/proc/{pid}/io").read_text()
            return int(re.search(r"rchar: (\d+)", io)[1]) // 200
        if self.kind == "mysql":
            counts = self.sql("SHOW GLOBAL STATUS LIKE 'Handler_read%'")
            return sum(int(count) for _, count in counts)
        [(count,)] = self.sql(
            "SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables) "
            "+ (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)"
        )
        return int(count)
