"""Opening, importing and calling a book."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Protocol

import msgspec
from msgspec import UNSET, UnsetType
from sqlalchemy import URL, Engine

from holdbook import _book as sync
from holdbook._book import AtomicResults, Clock, File, Item
from holdbook._calls import Command, Fields, Operation, Reply, given
from holdbook._connector import Connector
from holdbook._dispatcher import Result
from holdbook._error import HoldbookError, wrong_database
from holdbook._generated.async_methods import Operations
from holdbook._generated.errors import BookClosed
from holdbook._store import Database, import_lines
from holdbook._telemetry import is_reporting, reported
from holdbook._wake import WAKING, Wakers
from holdbook._wire import encode
from holdbook._within import WithinDrivers
from holdbook.aio._store import Store, run_on
from holdbook.aio._within import call_within

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import (
        AsyncConnection,
        AsyncEngine,
        AsyncSession,
        async_scoped_session,
    )


class _Backend(Protocol):
    async def call(self, operation: str, input: str, scan: bool) -> Result: ...

    async def close(self) -> None: ...


class _MemoryBackend:
    def __init__(self, book: sync.Book) -> None:
        self._backend = book._open_backend()

    async def call(self, operation: str, input: str, scan: bool) -> Result:
        return self._backend.call(operation, input, scan)

    async def close(self) -> None:
        pass


class Handle(Operations):
    """A book's machines and batches: a `Book` itself, or what `Book.within` gives."""

    def __init__(
        self, call: Callable[[str, str, bool], Awaitable[Result]], wakers: Wakers, name: str
    ) -> None:
        self._call_backend, self._wakers, self._book_name = call, wakers, name
        super().__init__(self._run)

    async def _run(self, operation: Operation[Reply], fields: Fields) -> Reply:
        return await self._send(operation, given(fields))

    async def _send(self, operation: Operation[Reply], fields: Fields) -> Reply:
        if not is_reporting():
            return await self._answer(operation, fields)
        with reported(self._book_name, operation.name):
            return await self._answer(operation, fields)

    async def _answer(self, operation: Operation[Reply], fields: Fields) -> Reply:
        result = await self._call_backend(operation.name, encode(fields), operation.scan)
        if operation.name in WAKING:
            self._wakers.wake()
        return operation.reply(result)

    async def call(self, operation: str, input: Mapping[str, object] | None = None) -> Any:
        """Runs an operation on plain JSON values, as `holdbook.Book.call` does."""
        scan = operation in sync._SCANS
        return await self._send(Operation(operation, Any, scan), dict(input or {}))

    async def batch(self, commands: Iterable[Command[Reply]]) -> list[Reply | HoldbookError]:
        """Runs up to 1,000 commands in order, in one commit, each with its own key.

        A refusal stops none of the others: it is returned in the command's place, not raised.
        """
        commands = list(commands)
        results = await self._run(sync._BATCH, {"commands": sync._batch_items(commands)})
        return sync._batch_replies(commands, results)

    async def atomic(self, commands: Iterable[Command[Reply]], *, key: str) -> AtomicResults[Reply]:
        """Runs up to 1,000 commands in order, all or none, under one key. They take no keys.

        If one is refused, that refusal is raised, and its `step` says which it was.
        """
        commands = list(commands)
        made = await self._run(sync._ATOMIC, {"key": key, "commands": sync._batch_items(commands)})
        return sync._atomic_replies(commands, made)


class Book(Handle):
    """One total order of commands: a bank, a market. The tasks of one event loop can share it.

    Get one from `holdbook.aio.open`. Its machines are attributes, such as `book.ledger`. A call
    whose task is cancelled takes effect wholly or not at all.
    """

    def __init__(self, backend: _Backend, name: str, within: WithinDrivers | None = None) -> None:
        self._backend: _Backend | None = backend
        self._within = within
        wakers = Wakers.at(within.location if within else None)
        super().__init__(lambda *request: self._open_backend().call(*request), wakers, name)

    def _open_backend(self) -> _Backend:
        if self._backend is None:
            raise BookClosed("the book is closed")
        return self._backend

    def within(
        self, connection: "AsyncConnection | AsyncSession | async_scoped_session[Any]"
    ) -> Handle:
        """A handle whose commands commit or roll back with the connection's transaction.

        A failure of the database, such as a deadlock, is raised as SQLAlchemy's own exception.

        Args:
            connection: A SQLAlchemy `AsyncConnection` or `AsyncSession`, to the book's database.
        """
        check_session = sync._refusing_once_closed(connection)

        async def call(operation: str, input: str, scan: bool) -> msgspec.Raw:
            self._open_backend()
            check_session()
            if self._within is None:
                raise wrong_database((await self.about()).origin)
            return await call_within(self._within, connection, operation, input)

        return Handle(call, self._wakers, self._book_name)

    async def export(self, file: File, *, progress: Callable[[int], object] | None = None) -> None:
        """Writes the whole book, keys and events included, as `import_book` reads it.

        Args:
            file: The path of a new file, which appears whole or not at all, or an open text file.
            progress: Is told the percentage done, after each piece.
        """
        with sync._writing(file) as output:
            after = None
            while True:
                page = await self.export_page(after=after)
                output.write(page.text)
                if progress is not None:
                    progress(page.percent)
                if (after := page.next) is None:
                    return

    async def close(self) -> None:
        """Lets go of the database, once the calls under way have ended. Later calls are refused."""
        backend, self._backend = self._backend, None
        if backend is not None:
            await backend.close()

    async def __aenter__(self) -> "Book":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _connector(
    url: "str | URL | Engine | AsyncEngine", options: Fields, prepare: bool
) -> Connector:
    target: Any = getattr(url, "sync_engine", url)
    return Connector(target, options, prepare, allow_async=True)


async def open(
    url: "str | URL | Engine | AsyncEngine | UnsetType" = UNSET,
    *,
    name: str = "main",
    clock: Clock | None = None,
    create: bool | UnsetType = UNSET,
    must_exist: bool | UnsetType = UNSET,
    schema: str | UnsetType = UNSET,
    read_only: bool | UnsetType = UNSET,
    lock_timeout: timedelta | UnsetType = UNSET,
    timeout: timedelta | UnsetType = UNSET,
    cache: int | UnsetType = UNSET,
    prepare: bool | UnsetType = UNSET,
) -> Book:
    """Opens a book, and makes it if it is new. The arguments are those of `holdbook.open`.

    Args:
        url: The database, as a SQLAlchemy URL or the application's `AsyncEngine`. A driver that is
            not async runs in a thread, and so does SQLite. If it is left out, the book lives in
            memory.
    """
    options = sync._options(
        url,
        name,
        clock,
        create=create,
        must_exist=must_exist,
        schema=schema,
        read_only=read_only,
        lock_timeout=lock_timeout,
        timeout=timeout,
        cache=cache,
        prepare=prepare,
    )
    if url is UNSET:
        return Book(_MemoryBackend(sync.open(name=name, clock=clock)), name)
    prepare = prepare is UNSET or prepare
    database = Database(_connector(url, options, prepare), sync._in_milliseconds(clock))
    store = Store(database)
    try:
        await Handle(store.call, Wakers(), name).id_for("open")
    except BaseException:
        await store.close()
        raise
    return Book(store, name, WithinDrivers.beside(database, prepare, store.number_in_background))


async def import_book(
    file: File | Iterable[str],
    url: "str | URL | Engine | AsyncEngine | UnsetType" = UNSET,
    *,
    name: str = "main",
    clock: Clock | None = None,
    create: bool | UnsetType = UNSET,
    schema: str | UnsetType = UNSET,
    timeout: timedelta | UnsetType = UNSET,
    prepare: bool | UnsetType = UNSET,
    verify: bool = True,
) -> Book:
    """Makes a new book from an export, whole or not at all, and opens it.

    The arguments are those of `holdbook.import_book`, and `url` is as for `open`.
    """
    same: dict[str, Any] = {
        "create": create,
        "schema": schema,
        "timeout": timeout,
        "prepare": prepare,
    }
    options = sync._options(url, name, clock, **same) | {"verify": verify}
    if url is UNSET:
        return Book(
            _MemoryBackend(sync.import_book(file, name=name, clock=clock, verify=verify)), name
        )
    with sync._reading(file) as lines:
        connector = _connector(url, options, prepare is UNSET or prepare)
        await run_on(connector, import_lines, connector, lines)
    return await open(url, name=name, clock=clock, **same)


async def each(
    list_page: Callable[..., Awaitable[sync._Page[Item]]], /, *args: Any, **fields: Any
) -> AsyncIterator[Item]:
    """Every item of a paged list: `async for account in each(book.ledger.accounts)`."""
    while True:
        page = await list_page(*args, **fields)
        for item in page.items:
            yield item
        if page.next is None:
            return
        fields["after"] = page.next
