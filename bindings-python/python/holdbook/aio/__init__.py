"""Holdbook for asyncio: the same methods, with `await`.

Start with `holdbook.aio.open`. Values, errors and commands are those of `holdbook`.
"""

from holdbook.aio._book import Book, Handle, each, import_book, open
from holdbook.aio._worker import Worker

__all__ = ["Book", "Handle", "Worker", "each", "import_book", "open"]
