"""What reporting costs a call while nobody listens, on the cheapest call there is."""

import time
from collections.abc import Iterator
from unittest.mock import patch

from figures import Figure, Row

import holdbook

CALLS = 2000


def rows(seconds: float) -> Iterator[Row]:
    book = holdbook.open()

    def rate() -> float:
        start = time.thread_time()
        for _ in range(CALLS):
            book.id_for("k")
        return CALLS / (time.thread_time() - start)

    # By turns, and the best of each, since the difference is far below this machine's noise.
    ours, theirs, end = 0.0, 0.0, time.monotonic() + 2 * seconds
    while time.monotonic() < end:
        ours = max(ours, rate())
        with patch("holdbook._book.is_reporting", bool):
            theirs = max(theirs, rate())
    yield Row(
        "Telemetry off: `id_for` in memory, Python", "/s", Figure(ours), "No check", Figure(theirs)
    )
