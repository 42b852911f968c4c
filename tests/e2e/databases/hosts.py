"""Books that are open in other processes, in any of the three languages.

A host reads a request on each line, and answers `{"ok": [result, ...]}` or `{"error": ...}`:

    {"do": "open", "handle", "url", "options", "importFrom": a path or null}
    {"do": "call", "handle", "calls": [[operation, input], ...], "together": whether all at once}
    {"do": "export", "handle", "path"}
    {"do": "work", "handle", "path", "leaseMs", "pollMs"}
    {"do": "close", "handle"}                  which first stops its worker
    {"do": "setClock", "at": milliseconds}     for the books opened with `ownClock`
    {"do": "reports"}                          those of the calls since it was last asked

`work` starts a worker for the consumer "mail". Its handler fails on an event with the id "poison".
It adds any other page to `path`, as a line `{"by": language, "atMs", "ids"}`, and then waits for as
long as the file `path` + ".stall" exists.
"""

import itertools
import json
import os
import select
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
COMMANDS = {
    "python": [sys.executable, HERE / "host.py"],
    "node": ["node", HERE / "host.mjs"],
    "rust": [ROOT / "target/debug/examples/host"],
}
OPTIONS = {
    "name": "main",
    "create": True,
    "readOnly": False,
    "lockTimeoutMs": 60_000,
    "timeoutMs": None,
    "mustExist": False,
    "schema": None,
    "cache": 100_000,
    "ownClock": False,
    "pooler": False,
}
# A host that takes longer than this over one request is stuck.
PATIENCE_SECONDS = 240
# A lock timeout with which a call that waits is stuck, so that one which returns has not waited.
FOREVER_MS = 3_600_000


class Refused(Exception):
    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.error = error


class Died(Exception):
    """The host's process ended before it answered."""


def ok(result):
    if "error" in result:
        raise Refused(result["error"])
    return result["ok"]


@contextmanager
def refused(code, saying=""):
    with pytest.raises(Refused, match=f"^{code}: .*{saying}"):
        yield


class Host:
    def __init__(self, language, wrapper=()):
        self.language = language
        self.books = []
        self.clock = None
        self.handles = itertools.count()
        self.process = subprocess.Popen(
            [*wrapper, *COMMANDS[language]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"PYTHONUTF8": "1"},
            # SIGXFSZ stays ignored, so that a write past a limit fails as on a full disk.
            restore_signals=False,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.wait()
        self.process.stdout.close()

    def ask(self, do, **request):
        with suppress(BrokenPipeError):
            print(json.dumps({"do": do, **request}), file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]:
            self.process.kill()
            raise TimeoutError(f"{self.language} is stuck")
        line = self.process.stdout.readline()
        if not line.endswith("\n"):
            raise Died(self.language)
        return ok(json.loads(line))

    def open(self, url, import_from=None, **options):
        handle, path = next(self.handles), import_from and str(import_from)
        self.ask("open", handle=handle, url=url, options=OPTIONS | options, importFrom=path)
        self.books.append(Book(self, handle))
        return self.books[-1]

    def set_clock(self, at):
        if at != self.clock:
            self.ask("setClock", at=at)
        self.clock = at

    def close_books(self):
        while self.books:
            self.books.pop().close()


class Book:
    def __init__(self, host, handle):
        self.host, self.handle = host, handle

    def results(self, calls, together=False):
        return self.host.ask("call", handle=self.handle, calls=list(calls), together=together)

    def call(self, operation, input=None):
        return ok(self.results([(operation, input or {})])[0])

    def batch(self, calls):
        """Makes many calls in few commits."""
        commands = [{"operation": operation, "input": input} for operation, input in calls]
        batches = [commands[start : start + 1000] for start in range(0, len(commands), 1000)]
        return [ok(each) for batch in batches for each in self.call("batch", {"commands": batch})]

    def export(self, path):
        path.unlink(missing_ok=True)
        self.host.ask("export", handle=self.handle, path=str(path))
        return path.read_bytes().decode()

    def close(self):
        self.host.ask("close", handle=self.handle)
