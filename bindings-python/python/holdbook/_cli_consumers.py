"""The commands that watch and steer consumers."""

import argparse
from collections.abc import Callable
from uuid import uuid4

import holdbook
from holdbook._cli import Arguments, open_book, show_list
from holdbook._output import print_csv, print_table, printable


def consumers(arguments: Arguments) -> None:
    """List the consumers of events, each with its position, lag and last error."""
    with open_book(arguments) as book:
        listed = list(holdbook.each(book.consumers))
    if arguments.json:
        return show_list(arguments, listed, "")
    own = ["consumer", "position", "lag", "waiting_since", "worker", "failures"]
    header = [*own, "failed_at", "failed_positions", "last_error"]
    rows = ([*(getattr(each, name) for name in own), *_cells(each.last_error)] for each in listed)
    return (print_csv if arguments.csv else print_table)(header, rows)


def _cells(error: holdbook.ConsumerError | None) -> list[object]:
    if error is None:
        return [None] * 3
    first, last = error.first_position, error.last_position
    return [error.at, first if first == last else f"{first} to {last}", error.message]


def rewind(arguments: Arguments) -> None:
    """Have a consumer get the events after a position again."""
    with open_book(arguments, to_write=True) as book:
        done = book.rewind_consumer(
            key=str(uuid4()),
            consumer=arguments.consumer,
            position=arguments.position,
            reason=arguments.reason,
            actor=arguments.actor,
        )
    print(f"{printable(done.consumer)} goes on after position {done.position}")


def skip(arguments: Arguments) -> None:
    """Leave one event out of what a consumer gets."""
    with open_book(arguments, to_write=True) as book:
        # This also gives the latest events the positions that `holdbook events` has shown.
        found = book.events(after=arguments.position - 1, limit=1).items
        done = book.skip_event(
            key=str(uuid4()),
            consumer=arguments.consumer,
            position=arguments.position,
            uid=arguments.uid,
            reason=arguments.reason,
            actor=arguments.actor,
        )
    what = "".join(f": {event.type} {event.id}" for event in found)
    print(printable(f"{done.consumer} skips position {done.position}{what}"))


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    add(consumers, "url", "book", "formats")
    for run, position in [(rewind, "0 is before the first event"), (skip, "the event's position")]:
        command = add(run, "url", "book")
        command.add_argument("consumer")
        command.add_argument("position", type=int, help=position)
        command.add_argument("--reason", required=run is skip, help="why, which is kept for good")
        command.add_argument("--actor", help="who does it")
        if run is skip:
            command.add_argument("--uid", help="refuse if the event there has another uid")
