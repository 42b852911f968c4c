"""Waking this process's workers when it writes to their book."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from holdbook._generated import operations

WAKING = {each.name for each in vars(operations).values() if getattr(each, "wakes", False)}
WAKING |= {"batch", "atomic"}


class Waker:
    """One worker's note of the writes since its round began. It takes no lock, so that a writer
    which is interrupted leaves none behind."""

    def __init__(self, notify: Callable[[], object]) -> None:
        self._notify = notify
        self.woken = False
        self.written_at: float | None = None

    def wake(self) -> None:
        self.written_at = time.monotonic()
        if not self.woken:
            self.woken = True
            self._notify()


class Wakers:
    """Those of one book, which all its handles in the process share."""

    def __init__(self) -> None:
        self._wakers: set[Waker] = set()

    @staticmethod
    def at(location: str | None) -> "Wakers":
        """A book in memory has no location."""
        return Wakers() if location is None else _by_location.setdefault(location, Wakers())

    def wake(self) -> None:
        for waker in tuple(self._wakers):
            waker.wake()

    @contextmanager
    def including(self, waker: Waker) -> Iterator[None]:
        self._wakers.add(waker)
        try:
            yield
        finally:
            self._wakers.discard(waker)


_by_location: WeakValueDictionary[str, Wakers] = WeakValueDictionary()
