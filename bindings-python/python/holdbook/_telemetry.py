"""Reporting each call to `logging` and to OpenTelemetry."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

import msgspec

from holdbook import _native
from holdbook._error import HoldbookError
from holdbook._wire import encode

if TYPE_CHECKING:
    from opentelemetry.metrics import MeterProvider
    from opentelemetry.trace import TracerProvider

_BUCKET_SECONDS = [0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 30]
_LINE = (
    "%(operation)s %(outcome)s in %(duration_ms).1f ms: book=%(book)r round_trips=%(round_trips)d "
    "conflicts=%(conflicts)d retries=%(retries)d shared_with=%(shared_with)d"
)


class _CallReport(msgspec.Struct, rename="camel"):
    book: str
    operation: str
    outcome: str
    failed: bool
    duration_ms: float
    round_trips: int
    conflicts: int
    retries: int
    shared_with: int


_log = logging.getLogger("holdbook.call")
_subscribers: list[Callable[[_CallReport], None]] = []

current_runs: ContextVar[list[str] | None] = ContextVar("holdbook_runs", default=None)
"""While a call is being reported, where its backend notes the cost of each run that has it."""


def is_reporting() -> bool:
    return _log.isEnabledFor(logging.DEBUG) or bool(_subscribers)


def note_run(driver: _native.Driver, pipelined: bool = False) -> None:
    """For a backend that runs the current call by itself."""
    if (runs := current_runs.get()) is not None:
        runs.append(driver.cost(pipelined))


@contextmanager
def reported(book: str, operation: str) -> Iterator[None]:
    runs: list[str] = []
    start, token, error = time.perf_counter(), current_runs.set(runs), None
    try:
        yield
    except HoldbookError as raised:
        error = raised.code, raised.status
        raise
    except BaseException:
        error = "exception", 500
        raise
    finally:
        current_runs.reset(token)
        # The name may be any text of the caller's, which the core leaves out.
        call = {"book": book, "operation": ascii(operation)[1:-1], "error": error}
        timing = {"durationMs": (time.perf_counter() - start) * 1000}
        costs = {"runs": [msgspec.Raw(run) for run in runs]}
        _publish(
            msgspec.json.decode(
                _native.call_report(encode(call | timing | costs)), type=_CallReport
            )
        )


def _publish(report: _CallReport) -> None:
    fields = msgspec.structs.asdict(report)
    _log.debug(_LINE, fields, extra={"holdbook": fields})
    for subscriber in _subscribers[:]:
        subscriber(report)


def instrument(
    *,
    tracer_provider: "TracerProvider | None" = None,
    meter_provider: "MeterProvider | None" = None,
) -> Callable[[], None]:
    """Gives every book's calls an OpenTelemetry span and metrics, until the result is called.

    It needs `pip install 'holdbook[opentelemetry]'`. It uses the global providers by default.
    """
    from opentelemetry import metrics, trace

    tracer = trace.get_tracer("holdbook", _native.version(), tracer_provider)
    meter = metrics.get_meter("holdbook", _native.version(), meter_provider)
    duration = meter.create_histogram(
        "holdbook.call.duration", "s", explicit_bucket_boundaries_advisory=_BUCKET_SECONDS
    )
    counted = ("round_trips", "conflicts", "retries")
    counters = {name: meter.create_counter(f"holdbook.call.{name}") for name in counted}

    def record(call: _CallReport) -> None:
        kind = {"holdbook.operation": call.operation, "holdbook.outcome": call.outcome}
        more = {
            f"holdbook.{name}": getattr(call, name) for name in ("book", *counted, "shared_with")
        }
        end = time.time_ns()
        start = end - int(call.duration_ms * 1e6)
        span = tracer.start_span(
            f"holdbook {call.operation}", attributes=kind | more, start_time=start
        )
        if call.failed:
            span.set_status(trace.StatusCode.ERROR)
        span.end(end)
        duration.record(call.duration_ms / 1000, kind)
        for name, counter in counters.items():
            counter.add(getattr(call, name), kind)

    def stop() -> None:
        _subscribers[:] = [each for each in _subscribers if each is not record]

    _subscribers.append(record)
    return stop
