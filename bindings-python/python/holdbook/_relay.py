"""Carrying messages between banks whose books live in one process."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from holdbook import _native
from holdbook._book import Book
from holdbook._error import HoldbookError, core_errors, from_wire
from holdbook._generated.values import Message
from holdbook._wire import encode


class _BookCall(msgspec.Struct):
    book: int
    operation: str
    input: dict[str, Any]


class _RelayStep(msgspec.Struct):
    call: _BookCall | None = None
    carry: list[Message] = []
    done: dict[str, Any] | None = None


def relay(
    books: Iterable[Book], carry: Callable[[list[Message]], Iterable[Message]] | None = None
) -> int:
    """Carries every waiting message among `books` once, with the replies that follow from it.

    Call it again and again, as a host would retry. Returns how many messages were delivered. A
    message for a book that is not among `books` is lost, which is safe. If a book fails, or refuses
    a message, the others are still served and the first error is raised at the end.

    Args:
        books: The banks.
        carry: Stands for the network on each hop: it is given the messages and returns those that
            arrive. For tests, it may drop them, repeat them, or return ones that it kept before.
    """
    books = list(books)
    machine = _native.Relay(len(books))
    # The core knows each of these by its index, so that it keeps its traceback.
    raised: list[HoldbookError] = []
    while (step := msgspec.json.decode(machine.step(), type=_RelayStep)).done is None:
        if call := step.call:
            try:
                result = {"ok": books[call.book].call(call.operation, call.input)}
            except HoldbookError as error:
                result = {"error": len(raised)}
                raised.append(error)
        else:
            result = {"ok": list(carry(step.carry) if carry else step.carry)}
        with core_errors():
            machine.resume(encode(result))
    if (first := step.done.get("error")) is not None:
        raise raised[first] if isinstance(first, int) else from_wire(first)
    return int(step.done["ok"])
