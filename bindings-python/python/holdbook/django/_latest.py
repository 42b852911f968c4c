"""A book's latest holds. Only its events have them in the order of time."""

from collections.abc import Callable

from holdbook import Book, Command, HoldbookError
from holdbook._calls import Reply

# Holds may be rare among a million transfers, so a page stops looking after this many positions.
MAX_POSITIONS = 5000
_MAX_EVENTS = 1000


def latest(
    book: Book, event: str, read: Callable[[str], Command[Reply]], end: int | None, limit: int
) -> tuple[list[Reply], int | None]:
    """The subjects of the events whose type starts with `event`, from the position `end` back,
    and the position to go on from."""
    head = book.about().position
    end = head if end is None else min(end, head)
    floor, length = max(0, end - MAX_POSITIONS), 2 * limit
    ids: dict[str, None] = {}
    while end > floor and len(ids) < limit:
        start = max(floor, end - length)
        events = book.events(after=start, limit=end - start).items
        for each in reversed([each for each in events if each.position <= end]):
            if each.type.startswith(event):
                ids[each.id] = None
            if len(ids) == limit:
                start = each.position - 1
                break
        end, length = start, min(4 * length, _MAX_EVENTS)

    items = []
    for item in book.batch(map(read, ids)) if ids else []:
        if isinstance(item, HoldbookError):
            raise item
        items.append(item)
    return items, end or None
