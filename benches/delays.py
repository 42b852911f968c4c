"""A cloud database's delays, and the proof that they were made."""

import struct
import subprocess
from pathlib import Path

from workload import Slice

ROUND_TRIP_US = 500
SYNC_US = 1000
_COUNTS = struct.Struct("QQ")


class Delays:
    """Builds `delays.c` in a folder that the server can read. Its methods that give a list give
    what to put in front of a command."""

    def __init__(self, folder: Path) -> None:
        self._library, self._counts = folder / "delays.so", folder / "delays.counts"
        source = Path(__file__).with_suffix(".c")
        build = ["cc", "-O2", "-shared", "-fPIC", "-o", str(self._library), str(source), "-ldl"]
        subprocess.run(build, check=True)
        self._counts.write_bytes(_COUNTS.pack(0, 0))
        # Under root, the server runs as another user.
        self._counts.chmod(0o666)

    def _preloaded(self, setting: str, counted: bool) -> list[str]:
        counts = [f"DELAY_COUNTS={self._counts}"] * counted
        return ["env", f"LD_PRELOAD={self._library}", setting, *counts]

    def for_server(self) -> list[str]:
        return self._preloaded(f"DELAY_SYNC_US={SYNC_US}", counted=True)

    def for_client(self, counted: bool) -> list[str]:
        return self._preloaded(f"DELAY_ROUND_TRIP_US={ROUND_TRIP_US}", counted)

    def counts(self) -> tuple[int, int]:
        """How many round trips and syncs have been delayed so far."""
        return _COUNTS.unpack(self._counts.read_bytes())

    def check(self, before: tuple[int, int], slices: list[Slice], callers: int) -> int:
        """Fails unless the calls of a turn were delayed. Gives their number of round trips."""
        round_trips, syncs = (now - then for now, then in zip(self.counts(), before, strict=True))
        # The callers of a process can share a commit.
        calls = [len(each.latencies) // callers for each in slices]
        if round_trips < sum(calls):
            raise AssertionError(f"{sum(calls)} calls had only {round_trips} round trips delayed")
        # Callers can share a sync, but two calls of one caller cannot.
        if syncs < max(calls):
            raise AssertionError(f"{max(calls)} calls in a row had only {syncs} syncs delayed")
        fastest = min(min(each.latencies) for each in slices)
        if fastest < ROUND_TRIP_US + SYNC_US:
            raise AssertionError(f"a call took {fastest:.0f} µs, which is less than its delays")
        return round_trips
