"""Group commit across threads: the first to find the driver free runs the waiting calls."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import attrgetter
from queue import Empty, SimpleQueue
from time import monotonic

import msgspec

from holdbook import _native
from holdbook._connector import Connector
from holdbook._error import HoldbookError
from holdbook._generated.errors import OutcomeUnknown
from holdbook._telemetry import current_runs
from holdbook._wire import encode

Request = tuple[str, str]
Result = str | msgspec.Raw
Drive = Callable[[_native.Driver, list[Request], float], Sequence[Result]]

_by_deadline = attrgetter("deadline")


class PendingCall:
    __slots__ = ("deadline", "has_left", "is_taken", "request", "result", "runs", "wake")

    def __init__(self, request: Request, deadline: float) -> None:
        self.request, self.deadline, self.runs = request, deadline, current_runs.get()
        self.result: Result | None = None
        self.is_taken = self.has_left = False
        # One signal for each call: waking a thread needlessly costs as much as a transfer.
        self.wake: SimpleQueue[None] = SimpleQueue()


class Dispatcher:
    """A driver, and the calls of one process that wait for it.

    A signal's exception can come between any two calls here. So a thread only marks that it has
    left, and `_hand_on`, which any thread can run at any time, draws the consequences.
    """

    def __init__(self, connector: Connector, driver: _native.Driver) -> None:
        self._connector, self._driver = connector, driver
        self.lock = threading.Lock()
        self.waiting: list[PendingCall] = []
        self._leader: PendingCall | None = None
        self._taken: list[PendingCall] = []

    @property
    def busy(self) -> bool:
        return self._leader is not None

    def call(self, request: Request, deadline: float, drive: Drive) -> Result:
        call = PendingCall(request, deadline)
        try:
            self._take_turn(call, drive)
            call.has_left = True
            if self._leader is call or not call.is_taken:
                self._hand_on()
        except BaseException as error:
            # A call left in the queue would move money whenever the next one came, however late.
            call.has_left = True
            self._hand_on(error if self._leader is call else None)
            raise
        assert call.result is not None
        return call.result

    def _take_turn(self, call: PendingCall, drive: Drive) -> None:
        with self.lock:
            self.waiting.append(call)
            self._try_to_lead(call)
        while self._leader is not call:
            if call.result is not None:
                return
            if (leader := self._leader) is not None and leader.has_left:
                self._hand_on()
            # One that has been taken is left to its run, which ends by that deadline too.
            with suppress(Empty):
                call.wake.get(timeout=max(call.deadline - monotonic(), 0.01))
            if call.result is None:
                with self.lock:
                    self._try_to_lead(call)
        taken = self._taken
        deadline = min(taken, key=_by_deadline).deadline
        results = drive(self._driver, [each.request for each in taken], deadline)
        for each, result in zip(taken, results, strict=True):
            if each.runs is not None:
                each.runs.append(self._driver.cost(self._connector.pipelines))
            each.result = result

    def _try_to_lead(self, call: PendingCall) -> None:
        """Needs the lock. It answers the call instead if its time is up."""
        if call.is_taken or call.result is not None:
            return
        now, margin = monotonic(), self._connector.margin
        if call.deadline <= now + (margin if self._leader is None else 0):
            call.result = _native.timed_out(self._connector.exhausted or "turn")
            return
        if self._leader is not None:
            return
        taken = self.waiting
        if len(taken) > 1:
            live = [each for each in taken if each.result is None and not each.has_left]
            live = [each for each in live if each.deadline > now + margin]
            last = min(live, key=_by_deadline).deadline + margin
            if call.deadline > last:
                return
            taken = [each for each in live if each.deadline <= last]
        self._leader, self._taken = call, taken
        for each in taken:
            each.is_taken = True
        self.waiting = [each for each in self.waiting if not each.is_taken]

    def _hand_on(self, error: BaseException | None = None) -> None:
        with self.lock:
            if self._leader is not None and self._leader.has_left:
                for each in self._taken:
                    if each.result is None:
                        each.result = interrupted_result(error)
                    if each is not self._leader:
                        each.wake.put(None)
                self._leader, self._taken = None, []
            if self.waiting:
                self.waiting = [
                    each for each in self.waiting if each.result is None and not each.has_left
                ]
            if self.waiting and self._leader is None:
                min(self.waiting, key=_by_deadline).wake.put(None)


def interrupted_result(error: BaseException | None) -> str:
    """The result for calls that shared a commit, when whatever ran them raised."""
    if not isinstance(error, HoldbookError):
        raised = type(error).__name__ if error else "an exception"
        detail = f"the thread or task that ran it raised {raised}"
        error = OutcomeUnknown(f"the commit may or may not have happened: {detail}", detail=detail)
    return encode({"error": error.to_wire()})
