"""What a benchmark found, beside what it is compared with."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Unit = Literal["/s", "µs", "ms", "B", "MB", "x"]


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
    flaw: str = ""
    """What makes the figure look better than it is."""

    @property
    def ratio(self) -> float:
        """How many times better Holdbook is. Below 1 it loses."""
        ratio = self.ours.value / self.theirs.value
        return ratio if self.unit == "/s" else 1 / ratio
