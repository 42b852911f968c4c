"""The connections that a process keeps: one pool for each server's URL, shared by its books.

A signal's exception can come between any two calls here. So a pool has no count and no lock that
one could leave wrong, and `leave` can be run again.
"""

import asyncio
import os
import threading
import time
import weakref
from collections.abc import Callable, Hashable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.util import await_only

from holdbook._deadline import Deadline, TimedOut

# One each is kept for ordinary calls, for those that wait for a lock, and for scans.
_MAX_IDLE_FILES = 3
_POLL_SECONDS = 0.002


class Link:
    """A driver's connection. `outer` is SQLAlchemy's, if it is borrowed from the application."""

    def __init__(self, engine: Engine, raw: Any, outer: Connection | None = None) -> None:
        self._dialect, self.raw, self.outer = engine.dialect, raw, outer
        self.cursor: Any = None
        self.log_inode: int | None = None
        self.execute: Callable[[Any], list[Any]] | None = None

    def close(self) -> None:
        """Ends any transaction with it. It may be closed already."""
        errors = self._dialect.loaded_dbapi.Error, SQLAlchemyError
        if self.outer is not None:
            with suppress(*errors):
                self.outer.invalidate()
            return self.outer.close()
        if self._dialect.name == "sqlite" and self.cursor is not None:
            # A statement that is unfinished would keep the file locked.
            with suppress(*errors):
                self.cursor.close()
                self.raw.rollback()
        with suppress(*errors):
            self._dialect.do_terminate(self.raw)


class Place:
    """One session's place in a pool. The first few in the queue may each have a connection."""

    def __init__(self, book: object) -> None:
        self.book, self.thread = book, threading.get_ident()
        self.has_left = False
        self.wake: Callable[[], object] | None = None


class Pool:
    """Without a `limit` it serves one book: on a SQLite file, or on the application's engine."""

    def __init__(self, engine: Engine, limit: int | None = None, key: Hashable = None) -> None:
        self.engine, self._limit, self._key = engine, limit, key
        self.books: weakref.WeakSet[object] = weakref.WeakSet()
        self.idle: list[Link] = []
        self.queue: dict[Place, None] = {}
        self.is_forking = False
        with _lock:
            _pools.add(self)

    @staticmethod
    def shared(book: object, key: Hashable, limit: int, engine: Callable[[], Engine]) -> "Pool":
        with _lock:
            pool = _shared[key] = _shared.get(key) or Pool(engine(), limit, key)
            pool.books.add(book)
        return pool

    def enter(self, place: Place, deadline: Deadline, on_wait: Callable[[str], object]) -> None:
        self.queue[place] = None
        while self.is_forking:
            del self.queue[place]
            time.sleep(_POLL_SECONDS)
            self.queue[place] = None
        if self._limit is None or len(self.queue) <= self._limit:
            return
        on_wait("sharedPool")
        wait = _wait_in_task(place) if self.engine.dialect.is_async else _wait_in_thread(place)
        while place not in self._places()[: self._limit]:
            if not deadline.left():
                raise TimedOut("sharedPool")
            wait(deadline.left())
        place.wake = None

    def leave(self, place: Place) -> None:
        self.queue.pop(place, None)
        if self.queue and self._limit is not None:
            for each in self._places()[: self._limit]:
                if wake := each.wake:
                    wake()

    def _places(self) -> list[Place]:
        return [place for place in list(self.queue) if not place.has_left]

    def take_idle(self, *, oldest: bool = False) -> Link | None:
        try:
            return self.idle.pop(0 if oldest else -1)
        except IndexError:
            return None

    def keep(self, link: Link) -> None:
        self.idle.append(link)
        if not self.books:
            self.drop_idle_connections()
        elif len(self.idle) > (self._limit or _MAX_IDLE_FILES) and (extra := self.take_idle()):
            extra.close()

    def drop_idle_connections(self) -> None:
        while link := self.take_idle():
            link.close()

    def wait_for_sessions(self, book: object = None) -> None:
        """Those of this thread cannot end meanwhile, as when a signal's handler closes a book."""
        thread = threading.get_ident()
        while any(
            place.thread != thread and (book is None or place.book is book)
            for place in self._places()
        ):
            time.sleep(_POLL_SECONDS)

    def close_for(self, book: object) -> None:
        """The last book closes the connections."""
        self.wait_for_sessions(book)
        with _lock:
            self.books.discard(book)
            if self.books:
                return
            if _shared.get(self._key) is self:
                del _shared[self._key]
        self.drop_idle_connections()


def _wait_in_thread(place: Place) -> Callable[[float], None]:
    signals: SimpleQueue[None] = SimpleQueue()
    place.wake = lambda: signals.put(None)

    def wait(seconds: float) -> None:
        with suppress(Empty):
            signals.get(timeout=seconds)

    return wait


def _wait_in_task(place: Place) -> Callable[[float], None]:
    woken = asyncio.Event()
    place.wake = woken.set

    def wait(seconds: float) -> None:
        with suppress(asyncio.TimeoutError):
            await_only(asyncio.wait_for(woken.wait(), seconds))
        woken.clear()

    return wait


_lock = threading.RLock()
_pools: weakref.WeakSet[Pool] = weakref.WeakSet()
_shared: weakref.WeakValueDictionary[Hashable, Pool] = weakref.WeakValueDictionary()
# A child keeps its parent's connections, since some drivers say goodbye when one is collected.
_inherited: list[Link] = []


def _before_fork() -> None:
    """No connection may cross a fork. A child can simply leave a server's alone, but SQLite keeps a
    table of locks for the whole process, which a child would inherit without the locks. So those
    are closed first, and nothing reopens them until the fork is over."""
    _lock.acquire()
    for pool in [each for each in _pools if each.engine.dialect.name == "sqlite"]:
        pool.is_forking = True
        pool.wait_for_sessions()
        pool.drop_idle_connections()


def _after_fork_in_parent() -> None:
    for pool in _pools:
        pool.is_forking = False
    _lock.release()


def _after_fork_in_child() -> None:
    global _lock
    _lock = threading.RLock()
    for pool in _pools:
        pool.engine.dispose(close=False)
        _inherited.extend(pool.idle)
        pool.idle, pool.queue, pool.is_forking = [], {}, False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=_after_fork_in_parent,
        after_in_child=_after_fork_in_child,
    )
