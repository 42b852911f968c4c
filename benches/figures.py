"""What a benchmark found, beside what it is compared with."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Unit = Literal["/s", "µs", "ms", "B", "MB", "x"]

# The ratio that counts as not growing. Runs of the same work differ by a fifth.
FLAT = 0.8


@dataclass
class Figure:
    value: float
    latencies: list[float] = field(default_factory=list)
    """Of each call, in microseconds."""

    @staticmethod
    def mean_of(latencies: list[float], per: int = 1) -> "Figure":
        return Figure(sum(latencies) / len(latencies) / per, latencies)

    def percentile(self, percent: float) -> float:
        ordered = sorted(self.latencies)
        return ordered[min(len(ordered) - 1, int(len(ordered) * percent / 100))]


def timed(calls: int, call: Callable[[int], object]) -> Figure:
    latencies = []
    for index in range(calls):
        start = time.perf_counter()
        call(index)
        latencies.append((time.perf_counter() - start) * 1e6)
    return Figure.mean_of(latencies)


@dataclass
class Row:
    name: str
    unit: Unit
    ours: Figure
    baseline: str
    theirs: Figure
    at_least: float | None = None
    """The target for `ratio`."""
    at_most: float | None = None
    """The target for Holdbook's own figure."""
    flaw: str = ""
    """Why the figure cannot count as meeting a target."""

    @property
    def ratio(self) -> float:
        """How many times better Holdbook is. Below 1 it loses."""
        ratio = self.ours.value / self.theirs.value
        return ratio if self.unit == "/s" else 1 / ratio

    @property
    def met(self) -> bool | None:
        if self.flaw:
            return False
        if self.at_least is not None:
            return self.ratio >= self.at_least
        return None if self.at_most is None else self.ours.value <= self.at_most
