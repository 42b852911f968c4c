"""Reads a book's events from Python, with the library's own worker.

It prints a line when it is ready. A turn is two lines of input: an empty one that starts it, and
the number of events that the writers made. It answers with the number that it saw, once it has
seen that many or has waited too long.
"""

import sys
import time
from datetime import timedelta

import holdbook

# The longest pause of a busy worker. An idle one would sleep through most of a turn.
POLL = timedelta(milliseconds=200)
PATIENCE_SECONDS = 60


def take_turn(book: holdbook.Book) -> int:
    positions: list[int] = []
    errors: list[Exception] = []

    def handle(events: list[holdbook.Event]) -> None:
        positions.extend(event.position for event in events)

    with holdbook.Worker(book, "bench", handle, poll=POLL, on_error=errors.append):
        made, end = int(sys.stdin.readline()), time.monotonic() + PATIENCE_SECONDS
        while len(positions) < made and not errors and time.monotonic() < end:
            time.sleep(0.001)
    if errors:
        raise errors[0]
    if positions != sorted(set(positions)):
        raise AssertionError("events came twice or out of order")
    return len(positions)


def main() -> None:
    with holdbook.open(sys.argv[1]) as book:
        book.acknowledge(consumer="bench", position=book.about().position)
        print("{}", flush=True)
        while sys.stdin.readline():
            print(take_turn(book), flush=True)


if __name__ == "__main__":
    main()
