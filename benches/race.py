"""Running workers by turns, so that a noisy moment falls on every ledger alike."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from delays import Delays
from figures import Figure
from workload import Job, Slice, add_gains

HERE, PYTHON = Path(__file__).parent, sys.executable
PROGRAM = os.environ.get("HOLDBOOK_BENCH_PROGRAM", str(HERE.parent / "target/release/bench"))
WORKERS = {
    "Python": [PYTHON, str(HERE / "worker.py")],
    "Rust": [PROGRAM, "transfers"],
    "Node": ["node", str(HERE / "worker.mjs"), "holdbook"],
    "wasm": ["node", str(HERE / "worker.mjs"), "holdbook-wasm"],
}
CONSUMERS = {"Python": [PYTHON, str(HERE / "consumer.py")], "Rust": [PROGRAM, "consume"]}
TURNS = 3
SHORT_TURN_SECONDS = 0.2
# For each process. psycopg prepares a statement after five runs, and PostgreSQL keeps a plan for it
# after five more.
WARM_UP_CALLS = 15
# A consumer has kept up if it ends this soon after the writers. A worker promises no better.
MAX_LAG_SECONDS = 0.5

Process = subprocess.Popen[bytes]


@dataclass
class Entrant:
    job: Job
    processes: int = 1
    consumer: bool = False
    """Whether one more process reads the book's events meanwhile."""
    delays: Delays | None = None
    seconds: float = 0
    timely: int = 0
    """The calls that ended within those seconds."""
    latencies: list[float] = field(default_factory=list)
    round_trips: int = 0
    """Of the calls that have latencies. Only delays count them."""
    lag: float = 0
    """The most seconds by which the consumer ended a turn after the writers."""
    sent: int = 0
    """With those of the warm-up, as are the `gains`."""
    gains: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.job.ledger + " with a consumer" * self.consumer

    @property
    def rate(self) -> Figure:
        return Figure(self.timely * self.job.batch / self.seconds, self.latencies)

    @property
    def flaw(self) -> str:
        return f"the consumer lagged by {self.lag:.1f} s" * (self.lag > MAX_LAG_SECONDS)


class Team:
    """An entrant's processes, which end with `stack`."""

    def __init__(self, stack: ExitStack, language: str, entrant: Entrant) -> None:
        def start(command: list[str], counted: bool) -> Process:
            prefix = entrant.delays.for_client(counted) if entrant.delays else []
            return stack.enter_context(_process([*prefix, *command]))

        self.entrant, job = entrant, entrant.job
        worker = [*WORKERS[language], msgspec.json.encode(job).decode()]
        self.workers = [start(worker, counted=True) for _ in range(entrant.processes)]
        self.consumer = None
        if entrant.consumer and job.url:
            self.consumer = start([*CONSUMERS[language], job.url], counted=False)

    def wait_until_ready(self) -> None:
        for process in filter(None, [*self.workers, self.consumer]):
            _answer(process)

    def send(self, transfers: int, seconds: float) -> None:
        """Takes turns that are not timed, until it has sent at least this many more."""
        goal = self.entrant.sent + transfers
        while self.entrant.sent < goal:
            self.take_turn(seconds, timed=False)

    def warm_up(self, seconds: float) -> None:
        self.send(WARM_UP_CALLS * self.entrant.processes, min(SHORT_TURN_SECONDS, seconds))

    def rate_of_turn(self, seconds: float) -> Figure:
        self.entrant.seconds, self.entrant.timely, self.entrant.latencies = 0, 0, []
        self.take_turn(seconds, timed=True)
        return self.entrant.rate

    def take_turn(self, seconds: float, timed: bool) -> None:
        entrant, job, delays = self.entrant, self.entrant.job, self.entrant.delays
        before = delays.counts() if delays else (0, 0)
        if self.consumer:
            _tell(self.consumer, "")
        for worker in self.workers:
            _tell(worker, f"{seconds:f}")
        slices = [msgspec.json.decode(_answer(worker), type=Slice) for worker in self.workers]
        latencies = [latency for each in slices for latency in each.latencies]
        lag = self._wait_for_consumer(len(latencies) * job.events)
        round_trips = delays.check(before, slices, job.callers) if delays else 0

        entrant.sent += len(latencies) * job.batch
        for each in slices:
            add_gains(entrant.gains, each.gains)
        if timed:
            entrant.seconds += seconds
            # Each caller's last call ends after the turn, perhaps after a long, idle wait.
            entrant.timely += len(latencies) - job.callers * entrant.processes
            entrant.latencies += latencies
            entrant.round_trips += round_trips
            entrant.lag = max(entrant.lag, lag)

    def _wait_for_consumer(self, events: int) -> float:
        start = time.perf_counter()
        if self.consumer:
            _tell(self.consumer, str(events))
            if (seen := int(_answer(self.consumer))) != events:
                raise AssertionError(f"the consumer saw {seen} events, not {events}")
        return time.perf_counter() - start


def _tell(process: Process, line: str) -> None:
    assert process.stdin
    process.stdin.write(f"{line}\n".encode())
    process.stdin.flush()


def _answer(process: Process) -> bytes:
    assert process.stdout
    if line := process.stdout.readline():
        return line
    raise subprocess.CalledProcessError(process.wait(), process.args)


@contextmanager
def _process(command: list[str]) -> Iterator[Process]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)


def race(language: str, entrants: list[Entrant], seconds: float) -> None:
    """Gives each entrant `seconds` in all."""
    with ExitStack() as stack:
        teams = [Team(stack, language, each) for each in entrants]
        for team in teams:
            team.wait_until_ready()
        for team in teams:
            team.warm_up(seconds)
        for team in teams * TURNS:
            team.take_turn(seconds / TURNS, timed=True)


def send_more(language: str, entrant: Entrant, transfers: int) -> None:
    """Sends at least this many, and few more."""
    with ExitStack() as stack:
        team = Team(stack, language, entrant)
        team.wait_until_ready()
        team.send(transfers, SHORT_TURN_SECONDS)
