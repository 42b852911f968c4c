"""The other machines' everyday calls, in a large book beside the same in a small one."""

import json
import subprocess
from collections.abc import Iterator

from figures import Figure, Row
from race import PROGRAM, TURNS

# What `machines.rs` calls each, what is counted, and the small and the large count.
NAMES = {
    "Seat search": ("search", "past holds", 1000, 100_000),
    "Seat ranking": ("ranking", "past holds", 1000, 100_000),
    "Queue poll": ("poll", "past holds", 1000, 100_000),
    "Matching attempt": ("attempt", "past orders", 1000, 100_000),
    "Next intent step": ("step", "past intents", 1000, 100_000),
    "Long queue poll": ("queue", "buyers", 1000, 1_000_000),
    "Waiting order's attempt": ("waiting", "orders", 100, 10_000),
}


def _run(benchmark: str, count: int) -> Figure:
    output = subprocess.check_output([PROGRAM, "machine", benchmark, str(count)])
    return Figure.mean_of(json.loads(output))


def rows(name: str, scale: float) -> Iterator[Row]:
    """A run takes milliseconds, so each size shows the middle one of several."""
    benchmark, counted, few, many = NAMES[name]
    many = max(few, int(many * scale))
    runs = [_run(benchmark, count) for count in [few, many] * TURNS]
    small, large = (sorted(runs[n::2], key=lambda run: run.value)[TURNS // 2] for n in (0, 1))
    yield Row(f"{name}, {many:,} {counted}", "µs", large, f"{few:,} {counted}", small)
