"""Running the core's load: its files, its time zone and its database."""

import shutil
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timedelta, tzinfo
from io import TextIOWrapper
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, TextIO

import msgspec

from holdbook import _native
from holdbook._calls import Fields
from holdbook._connector import Sessions
from holdbook._error import core_errors
from holdbook._scripts import Script, Statement
from holdbook._wire import encode

if TYPE_CHECKING:
    from holdbook._native import _LoadScript, _LoadStep

# The core looks for a file's header in its first piece.
PIECE = 1 << 20
_MILLISECOND, _SECOND = timedelta(milliseconds=1), timedelta(seconds=1)


class Place(msgspec.Struct):
    file: int
    line: int


class Finding(msgspec.Struct):
    place: Place | None
    text: str


class Report(msgspec.Struct, rename="camel"):
    stage: str = "reading"
    stored: int = 0
    # Opening balances, and then transactions of the history.
    new: tuple[int, int] = (0, 0)
    found: tuple[int, int] = (0, 0)
    new_accounts: int = 0
    dates: tuple[datetime, datetime] | None = None
    has_local_times: bool = False
    problems: list[Finding] = []
    notes: list[Finding] = []
    full: bool = False


class Files:
    """Copies of the files, so that what is stored is what was checked, even from a pipe."""

    def __init__(self, stack: ExitStack, paths: Sequence[str], encoding: str) -> None:
        self._texts: list[TextIO] = []
        self._size = 0
        for path in paths:
            copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
            with open(sys.stdin.fileno() if path == "-" else path, "rb") as original:
                shutil.copyfileobj(original, copy)
            self._size += copy.tell()
            # The core finds what could not be decoded, and names its line.
            self._texts.append(TextIOWrapper(copy, encoding, errors="replace"))
        self._read = 0

    def read(self, index: int, from_start: bool) -> str:
        text = self._texts[index]
        if from_start:
            text.seek(0)
        before, piece = text.buffer.tell(), text.read(PIECE)
        self._read += text.buffer.tell() - before
        return piece

    @property
    def percent(self) -> int:
        """Of one reading of them all."""
        return 100 * (self._read % self._size) // self._size if self._size else 0


def offsets(zone: tzinfo) -> list[tuple[int, int]]:
    """Each local time from which an offset from UTC holds, and that offset, in milliseconds."""

    def offset(local: datetime) -> int:
        return (zone.utcoffset(local) or timedelta()) // _MILLISECOND

    epoch, local = datetime(1970, 1, 1), datetime(1900, 1, 1)
    changes = [(local, offset(local))]
    while local.year < 2100:
        before, local = local, local + timedelta(days=6)
        if offset(local) != changes[-1][1]:
            while (seconds := (local - before) // _SECOND) > 1:
                middle = before + seconds // 2 * _SECOND
                unchanged = offset(middle) == changes[-1][1]
                before, local = (middle, local) if unchanged else (before, middle)
            changes.append((local, offset(local)))
    return [((local - epoch) // _MILLISECOND, offset) for local, offset in changes]


def _now() -> int:
    return time.time_ns() // 1_000_000


def _script(plain: "_LoadScript") -> Script:
    statements, delay_ms = plain
    script = Script([Statement(sql, tuple(params)) for sql, params in statements])
    script.delay_ms, script.renews_timeout = delay_ms, True
    return script


class Loader:
    """Another thread may look at `report` meanwhile."""

    def __init__(self, connector: Sessions, files: Files, settings: Fields) -> None:
        self._connector, self._files = connector, files
        self.report = Report()
        with core_errors():
            self._load = _native.Load(connector.options, encode(settings))

    def run(self) -> None:
        """Only this thread uses the database, since Django's connections belong to theirs."""
        with core_errors(), self._connector.session() as session, ThreadPoolExecutor(1) as helper:
            step, ahead = self._read(self._load.start(_now()), shown=True), None
            while (run := step[1]) is not None:
                script, may_work_ahead, upkeep = run
                if may_work_ahead:
                    ahead = helper.submit(self._work_ahead)
                outcome = encode(session.run(_script(script)))
                for script in upkeep:
                    session.run(_script(script))
                if ahead is not None:
                    # Even its error counts only if the script has succeeded.
                    ahead.exception()
                following = self._load.resume(outcome, _now())
                if following is None:
                    assert ahead is not None
                    following = ahead.result()
                step = self._read(following, shown=True)

    def _work_ahead(self) -> "_LoadStep":
        return self._read(self._load.work_ahead(_now()), shown=False)

    def _read(self, step: "_LoadStep", *, shown: bool) -> "_LoadStep":
        """Gives the core its text, until it needs something else."""
        while True:
            if shown:
                self.report = msgspec.json.decode(step[2], type=Report)
            if step[0] is None:
                return step
            step = self._load.read(self._files.read(*step[0]), _now())
