"""A book in a database: the core's driver, and threads sharing its commits."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import msgspec
from sqlalchemy import URL, Engine

from holdbook import _native
from holdbook._calls import Fields
from holdbook._database import Database, Script
from holdbook._error import HoldbookError, core_errors
from holdbook._generated.errors import OutcomeUnknown
from holdbook._wire import encode


class _Step(msgspec.Struct):
    run: Script | None = None
    read: bool = False
    done: list[msgspec.Raw] = []


_step = msgspec.json.Decoder(_Step).decode


@dataclass(eq=False)
class _Call:
    request: tuple[str, str]
    result: str | msgspec.Raw | None = None


class _Queue:
    """The calls of one process that wait for its driver."""

    def __init__(self, options: str) -> None:
        with core_errors():
            self.driver = _native.Driver(options)
        self.changed = threading.Condition()
        self.waiting: list[_Call] = []
        self.busy = False


class Store:
    def __init__(self, url: str | URL | Engine, options: Fields, now: Callable[[], int]) -> None:
        self.database = Database(url, options)
        self._now = now
        self._queues: dict[int, _Queue] = {}

    def _queue(self) -> _Queue:
        """A child of a fork starts afresh: the threads that its parent's queue knows are gone."""
        pid = os.getpid()
        return self._queues.get(pid) or self._queues.setdefault(pid, _Queue(self.database.options))

    def call(self, operation: str, input: str, scan: bool) -> str | msgspec.Raw:
        """The first thread to find the driver free runs every call that is waiting."""
        queue = _Queue(self.database.options) if scan else self._queue()
        call = _Call((operation, input))
        with queue.changed:
            queue.waiting.append(call)
            try:
                queue.changed.wait_for(lambda: call.result is not None or not queue.busy)
            except BaseException:
                # Left here, it would move money whenever the next call comes, however late.
                queue.waiting = [each for each in queue.waiting if each is not call]
                raise
            if call.result is not None:
                return call.result
            calls, queue.waiting, queue.busy = queue.waiting, [], True
        results: Sequence[str | msgspec.Raw] = []
        try:
            results = self._drive(queue.driver, [each.request for each in calls])
        except BaseException as error:
            results = [_cut_short(error)] * len(calls)
            raise
        finally:
            with queue.changed:
                for each, result in zip(calls, results, strict=False):
                    each.result = result
                queue.busy = False
                queue.changed.notify_all()
        return results[calls.index(call)]

    def _drive(self, driver: _native.Driver, requests: list[tuple[str, str]]) -> list[msgspec.Raw]:
        with core_errors(), self.database.session() as session:
            step = _step(driver.start(requests, self._now()))
            while step.run is not None:
                step = _step(driver.resume(encode(session.run(step.run)), self._now()))
            return step.done

    def close(self) -> None:
        self.database.close()


def _cut_short(error: BaseException) -> str:
    """The result for the other threads' calls, when the thread that ran them raised."""
    if not isinstance(error, HoldbookError):
        detail = f"the thread that ran it raised {type(error).__name__}"
        error = OutcomeUnknown(f"the commit may or may not have happened: {detail}", detail=detail)
    return encode({"error": error.to_wire()})


def import_lines(url: str | URL | Engine, options: Fields, lines: Iterable[str]) -> None:
    database, lines = Database(url, options), iter(lines)
    try:
        with core_errors(), database.session() as session:
            importer = _native.Import(database.options)
            step = _Step(read=True)
            while step.read or step.run is not None:
                if step.run is None:
                    step = _step(importer.read(list(islice(lines, 200))))
                else:
                    step = _step(importer.resume(encode(session.run(step.run))))
    finally:
        database.close()
