"""How much a database grows while it takes transfers."""

from collections.abc import Iterator

from databases import Databases, size
from figures import Figure, Row
from race import Entrant, send_more
from transfers import Load
from workload import Job, LedgerName


def _growth(databases: Databases, kind: str, ledger: LedgerName, callers: int) -> Figure:
    """Bytes for each transfer, over the second of two equal stretches. The first uses up the free
    space in the file, and leaves as much of its own for the second as that leaves in turn."""
    entrants: list[Entrant] = []
    marks, holdbook = [], ledger == "holdbook"
    # The plain ledger's rows in a SQLite file are the same however many share a commit.
    language, batch = ("Python", 10) if ledger == "plain" else ("Rust", 1)
    with databases.copy(kind, holdbook, entrants) as url:
        databases.stop_autovacuum(url)
        job = Job(ledger, url, databases.accounts, databases.history, callers, batch=batch)
        entrants.append(Entrant(job))
        for _ in range(2):
            send_more(language, entrants[0], databases.history // 2)
            databases.tidy(url, holdbook)
            marks.append((size(url), entrants[0].sent))
    (before, earlier), (after, sent) = marks
    return Figure((after - before) / (sent - earlier))


def rows(kind: str, databases: Databases) -> Iterator[Row]:
    """Calls at once share a row of the log."""
    theirs = _growth(databases, kind, "function" if kind == "PostgreSQL" else "plain", 1)
    for callers in [1, 64]:
        ours, name = _growth(databases, kind, "holdbook", callers), Load(kind, callers=callers)
        yield Row(f"Disk, {name}", "B", ours, "plain", theirs)
