"""The book in the making: a rehearsal in memory, which notes each call that may change it."""

from datetime import timedelta

from desk import EPOCH, Desk

import holdbook

# 2026-01-01T00:00:00Z.
START_MS = 1_767_225_600_000


class Story:
    def __init__(self, modes):
        self.modes, self.desk = modes, Desk(START_MS, holdbook.open)
        # The time, the operation and the input of each call.
        self.calls = []
        self.world = {"toCapture": [], "messages": [], "claims": []}

    def wait(self, seconds):
        self.desk.now += 1000 * seconds
        self.calls.append((self.desk.now, "advance", {}))
        self.desk.call("advance")

    def time(self, seconds):
        """So many seconds from now."""
        return (EPOCH + timedelta(milliseconds=self.desk.now, seconds=seconds)).isoformat()

    def _send(self, operation, input):
        if self.modes[operation] in ("keyed", "atomic"):
            input = {"key": f"key {len(self.calls)}"} | input
        if self.modes[operation] != "read":
            self.calls.append((self.desk.now, operation, input))
        return self.desk.result(operation, input)

    def __call__(self, operation, /, **input):
        """Makes a call that must succeed. It gets a key of its own, if it needs one."""
        result = self._send(operation, input)
        assert "ok" in result, f"{operation} {input} gave {result}"
        return result["ok"]

    def refused(self, code, operation, /, **input):
        result = self._send(operation, input)
        assert result.get("error", {}).get("code") == code, f"{operation} {input} gave {result}"

    def inputs(self, operation):
        return [input for _, called, input in self.calls if called == operation]
