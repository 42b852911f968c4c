"""A book in a database gives the replies and the export that one in memory gives."""

import json
import re

import pytest
from conftest import KINDS, SERVERS
from database import TABLES
from hosts import ROOT

TRANSCRIPTS = sorted((ROOT / "target/transcripts").glob("*.json"))
assert TRANSCRIPTS, "run: make target/transcripts"

# The options of each handle. Steps go to the handles in turn.
WAYS = {"plain": [{}], "no_cache": [{"cache": 0}], "two_handles": [{}, {"cache": 3}]}
JITTER_MS = 1000


def snake_case(text):
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), text)


def in_snake_case(result):
    """The result as Python and Rust give it, whose errors name fields in snake_case."""
    if isinstance(result.get("ok"), list):
        in_batch = ({"ok"}, {"error"})
        items = [
            in_snake_case(each) if isinstance(each, dict) and set(each) in in_batch else each
            for each in result["ok"]
        ]
        return {"ok": items}
    error = dict(result.get("error", {}))
    if error.get("code") == "invalid_input":
        names, error["field"] = [error["field"]], snake_case(error["field"])
    elif error.get("code") in ("key_reused", "already_exists"):
        names, error["fields"] = error["fields"], [snake_case(name) for name in error["fields"]]
    else:
        return result
    for name in names:
        error["message"] = error["message"].replace(name, snake_case(name))
    return {"error": error}


@pytest.fixture(scope="module")
def with_tables():
    return {}


@pytest.fixture
def database(kind, empty, with_tables):
    """A server keeps its tables, since making them takes longer than most transcripts."""
    if kind == "sqlite" or kind not in with_tables or not with_tables[kind].tables():
        with_tables[kind] = empty(kind)
    else:
        with with_tables[kind].engine.connect() as connection:
            for table in TABLES:
                connection.exec_driver_sql(f"DELETE FROM {table}")
    return with_tables[kind]


def spread(transcript, way):
    """Without --all-pairs, a transcript meets one server, in one language and way. The bindings'
    own tests replay every transcript on SQLite, so it comes here for only a third of them."""
    third, language = (transcript + way) % 3, (transcript // 3 - way) % 3
    kind = KINDS[(third - language) % 3]
    if kind == SERVERS[transcript % 2] or (kind == "sqlite" and transcript // 9 % 3 != 0):
        return pytest.mark.slow(None)
    return pytest.mark.slow(third, only=language)


CASES = [
    pytest.param(path, way, id=f"{path.stem}-{way}", marks=spread(first, second))
    for first, path in enumerate(TRANSCRIPTS)
    for second, way in enumerate(WAYS)
]


@pytest.mark.parametrize(("path", "way"), CASES)
def test_transcript(host, database, path, way, tmp_path):
    transcript = json.loads(path.read_bytes())
    host.set_clock(0)
    handles = {
        name: [host.open(database.url, name=name, ownClock=True, **each) for each in WAYS[way]]
        for name in transcript["books"]
    }
    latest = dict.fromkeys(handles, 0)

    def handle(name, at, turn):
        # A handle's time stands still when the clock steps back a little. Another would not know.
        if not 0 <= latest[name] - at <= JITTER_MS:
            latest[name] = at
        host.set_clock(latest[name] if way == "two_handles" else at)
        return handles[name][turn % len(handles[name])]

    for number, step in enumerate(transcript["steps"]):
        if step["book"] is not None:
            book = handle(step["book"], step["at"], number)
            expected = step["result"] if host.language == "node" else in_snake_case(step["result"])
            assert book.results([(step["call"], step["input"])]) == [expected], f"step {number}"
    for name, export in transcript["exports"].items():
        book = handle(name, transcript["steps"][-1]["at"], 0)
        assert book.export(tmp_path / "export") == export
