"""Carrying messages between banks whose books live in one process."""

from collections.abc import Callable, Iterable

from holdbook import commands
from holdbook._book import Book, each
from holdbook._error import HoldbookError
from holdbook._generated.values import Message

_BATCH = 500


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
    by_origin: dict[str, Book] = {}
    messages: list[Message] = []
    errors: list[HoldbookError] = []
    for book in books:
        try:
            by_origin[book.about().origin] = book
            messages += each(book.ledger.messages, limit=_BATCH)
        except HoldbookError as error:
            errors.append(error)

    delivered = 0
    while arrived := list(carry(messages) if carry else messages):
        messages = []
        for origin, book in by_origin.items():
            inbox = [commands.ledger.receive(m) for m in arrived if m.recipient == origin]
            for start in range(0, len(inbox), _BATCH):
                try:
                    results = book.batch(inbox[start : start + _BATCH])
                except HoldbookError as error:
                    results = [error]
                for result in results:
                    if isinstance(result, HoldbookError):
                        errors.append(result)
                    else:
                        delivered += 1
                        messages += [result.reply] if result.reply else []
        if not messages:
            break
    if errors:
        raise errors[0]
    return delivered
