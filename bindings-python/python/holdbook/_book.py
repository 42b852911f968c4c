"""Opening, importing and calling a book."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TextIO, TypeVar
from uuid import uuid4

import msgspec
from msgspec import UNSET, UnsetType

from holdbook import _native
from holdbook._calls import Command, Fields, Operation, Reply, given
from holdbook._error import HoldbookError, _camel, core_errors, invalid, wrong_database
from holdbook._generated import operations
from holdbook._generated.errors import BookClosed, NoTransaction
from holdbook._generated.methods import Operations
from holdbook._telemetry import is_reporting, reported
from holdbook._wake import WAKING, Wakers
from holdbook._wire import Value, encode

if TYPE_CHECKING:
    from sqlalchemy import URL, Engine

    from holdbook._within import WithinDrivers

Item = TypeVar("Item", covariant=True)
Clock = Callable[[], datetime]
File = str | os.PathLike[str] | TextIO

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MILLISECOND = timedelta(milliseconds=1)
_SCANS = {each.name for each in vars(operations).values() if getattr(each, "scan", False)}


class AtomicResults(Value, Generic[Reply], frozen=True):
    """What the commands of an atomic batch made.

    Attributes:
        id: The batch's id.
        results: The reply of each command, in order.
        replayed: Whether an earlier call with this key did the work.
    """

    id: str
    """The batch's id. What its command `n` makes has the id `book.id_for(key, step=n)`."""
    results: list[Reply]
    """The reply of each command, in order."""
    replayed: bool
    """Whether an earlier call with this key did the work."""


_BATCH: Operation[list[msgspec.Raw]] = Operation("batch", list[msgspec.Raw])
_ATOMIC: Operation[AtomicResults[Any]] = Operation("atomic", AtomicResults[Any])


class Backend(Protocol):
    """Where a book lives: in memory, or in a database."""

    def call(self, operation: str, input: str, scan: bool) -> str | msgspec.Raw: ...

    def close(self) -> None: ...


class _MemoryBackend:
    def __init__(self, options: Fields, now: Callable[[], int], export: str | None = None) -> None:
        self._now = now
        with core_errors():
            self._memory = _native.Memory(encode(options), export)

    def call(self, operation: str, input: str, scan: bool) -> str:
        return self._memory.call(operation, input, self._now())

    def close(self) -> None:
        pass


class Handle(Operations):
    """A book's machines and batches: a `Book` itself, or what `Book.within` gives."""

    def __init__(
        self,
        call: Callable[[str, str, bool], str | msgspec.Raw],
        wakers: Wakers,
        name: Callable[[], str],
    ) -> None:
        self._call_backend, self._wakers, self._book_name = call, wakers, name
        super().__init__(self._run)

    def _run(self, operation: Operation[Reply], fields: Fields) -> Reply:
        return self._send(operation, given(fields))

    def _send(self, operation: Operation[Reply], fields: Fields) -> Reply:
        if not is_reporting():
            return self._answer(operation, fields)
        with reported(self._book_name(), operation.name):
            return self._answer(operation, fields)

    def _answer(self, operation: Operation[Reply], fields: Fields) -> Reply:
        result = self._call_backend(operation.name, encode(fields), operation.scan)
        if operation.name in WAKING:
            self._wakers.wake()
        return operation.reply(result)

    def call(self, operation: str, input: Mapping[str, object] | None = None) -> Any:
        """Runs an operation such as "ledger.transfer" on plain JSON values, with camelCase names.

        This suits a service that passes requests on. Unknown fields are refused by name. So is
        `None`: JSON encoders write NaN as null, which must not pass for an amount left out.
        """
        return self._send(Operation(operation, Any, operation in _SCANS), dict(input or {}))

    def batch(self, commands: Iterable[Command[Reply]]) -> list[Reply | HoldbookError]:
        """Runs up to 1,000 commands in order, in one commit, each with its own key.

        A refusal stops none of the others: it is returned in the command's place, not raised.
        """
        commands = list(commands)
        return _batch_replies(commands, self._run(_BATCH, {"commands": _batch_items(commands)}))

    def atomic(self, commands: Iterable[Command[Reply]], *, key: str) -> AtomicResults[Reply]:
        """Runs up to 1,000 commands in order, all or none, under one key. They take no keys.

        If one is refused, that refusal is raised, and its `step` says which it was.
        """
        commands = list(commands)
        made = self._run(_ATOMIC, {"key": key, "commands": _batch_items(commands)})
        return _atomic_replies(commands, made)


class Book(Handle):
    """One total order of commands: a bank, a market. Threads can share it.

    Get one from `holdbook.open`. Its machines are attributes, such as `book.ledger`.
    """

    def __init__(self, backend: Backend, name: str, within: "WithinDrivers | None" = None) -> None:
        self._backend: Backend | None = backend
        self._within = within
        wakers = Wakers.at(within.location if within else None)
        super().__init__(lambda *request: self._open_backend().call(*request), wakers, lambda: name)

    def _open_backend(self) -> Backend:
        backend = self._backend
        if backend is None:
            raise BookClosed("the book is closed")
        return backend

    def within(self, connection: object) -> Handle:
        """A handle whose commands commit or roll back with the connection's transaction.

        A failure of the database, such as a deadlock, is raised as the connection's own exception.

        Args:
            connection: A SQLAlchemy `Connection` or `Session`, Django's connection, or a connection
                of psycopg, psycopg2, sqlite3, PyMySQL or mysqlclient, to the book's database.
        """
        check_session = _refusing_once_closed(connection)

        def call(operation: str, input: str, scan: bool) -> msgspec.Raw:
            self._open_backend()
            check_session()
            if self._within is None:
                raise wrong_database(self.about().origin)
            return self._within.call(connection, operation, input)

        return Handle(call, self._wakers, self._book_name)

    def export(self, file: File, *, progress: Callable[[int], object] | None = None) -> None:
        """Writes the whole book, keys and events included, as `import_book` reads it.

        Args:
            file: The path of a new file, which appears whole or not at all, or an open text file.
            progress: Is told the percentage done, after each piece.
        """
        with _writing(file) as output:
            after = None
            while True:
                page = self.export_page(after=after)
                output.write(page.text)
                if progress is not None:
                    progress(page.percent)
                if (after := page.next) is None:
                    return

    def close(self) -> None:
        """Lets go of the database, once the calls under way have ended. Later calls are refused."""
        backend, self._backend = self._backend, None
        if backend is not None:
            backend.close()

    def __enter__(self) -> "Book":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _refusing_once_closed(session: Any) -> Callable[[], None]:
    """A check for each call of a handle on `session`, which may be any kind of connection.

    A SQLAlchemy session that has been closed would begin another transaction, which nobody commits.
    Closing leaves no mark but a new identity map. A scoped session has no `in_transaction`.
    """
    objects = getattr(session, "identity_map", None) if hasattr(session, "in_transaction") else None

    def check() -> None:
        if (
            objects is not None
            and session.identity_map is not objects
            and not session.in_transaction()
        ):
            raise NoTransaction("the session has been closed, so nothing would commit the call")

    return check


def _batch_items(commands: list[Command[Any]]) -> list[Fields]:
    for index, each in enumerate(commands):
        if not isinstance(each, Command):
            raise invalid(f"commands[{index}]", "must be made by holdbook.commands")
    return [{"operation": each._operation.name, "input": each._fields} for each in commands]


def _batch_replies(
    commands: list[Command[Reply]], results: list[msgspec.Raw]
) -> list[Reply | HoldbookError]:
    return [each._operation.outcome(raw) for each, raw in zip(commands, results, strict=True)]


def _atomic_replies(
    commands: list[Command[Reply]], made: AtomicResults[Any]
) -> AtomicResults[Reply]:
    pairs = zip(commands, made.results, strict=True)
    results = [msgspec.convert(reply, each._operation.reply_type) for each, reply in pairs]
    return AtomicResults(made.id, results, made.replayed)


def _check_path(file: str | os.PathLike[str]) -> None:
    """Refuses a URL, whose password a file error would show. `Path` turns `//` into `/`."""
    if re.match(r"[\w+]{2,}:/", os.fspath(file)):
        raise invalid("file", "must be a path, not a URL")


def _reading(file: File | Iterable[str]) -> AbstractContextManager[Iterable[str]]:
    if not isinstance(file, str | os.PathLike):
        return nullcontext(file)
    _check_path(file)
    return Path(file).open(encoding="utf-8")


@contextmanager
def _writing(file: File) -> Iterator[TextIO]:
    if not isinstance(file, str | os.PathLike):
        yield file
        return
    with new_file(file) as partial, partial.open("x", encoding="utf-8", newline="\n") as output:
        yield output


@contextmanager
def new_file(file: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a path to write to. What is written there becomes `file`, whole or not at all."""
    _check_path(file)
    _check_absent(file)
    partial = Path(f"{os.fspath(file)}.{uuid4().hex[:8]}.partial")
    try:
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        # Writing may have taken hours.
        _check_absent(file)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def _check_absent(file: str | os.PathLike[str]) -> None:
    if os.path.lexists(file):
        raise invalid("file", f"{os.fspath(file)} already exists")


def _in_milliseconds(clock: Clock | None) -> Callable[[], int]:
    if clock is None:
        return lambda: time.time_ns() // 1_000_000

    def now() -> int:
        moment = clock()
        if not isinstance(moment, datetime) or moment.utcoffset() is None:
            raise invalid("clock", "must return a datetime with a time zone")
        return (moment - _EPOCH) // _MILLISECOND

    return now


def _check_database(url: object, **database_options: object) -> None:
    """An unset URL must not silently open a book in memory, which is lost at exit."""
    if url is None:
        raise invalid("url", "is None. For a book in memory, leave it out")
    for option, value in database_options.items():
        if url is UNSET and value is not UNSET:
            raise invalid(option, "needs a database")


def _options(url: object, name: str, clock: Clock | None, **given: object) -> Fields:
    """Checks the arguments of `open`, and gives the core's options for a book in a database."""
    _check_database(url, **given)
    options: Fields = {"name": name, "fieldCase": "snake", "create": True}
    options["databaseClock"] = clock is None
    for option, value in given.items():
        if value is UNSET or option == "prepare":
            continue
        if option.endswith("timeout"):
            if not isinstance(value, timedelta):
                raise invalid(option, "must be a timedelta")
            # The core refuses what is out of range, by name.
            option, value = f"{option}_ms", min(max(value // _MILLISECOND, 0), 2**32 - 1)
        options[_camel(option)] = value
    return options


def open(
    url: "str | URL | Engine | UnsetType" = UNSET,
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
    """Opens a book, and makes it if it is new.

    Args:
        url: The database, as a SQLAlchemy URL or the application's `Engine`: SQLite, PostgreSQL or
            MySQL. If it is left out, the book lives in memory and takes only `name` and `clock`.
            `None` is refused, since that is what an unset variable gives.
        name: Tells the books in one database apart, and seeds the ids that the book makes.
        clock: For tests: a function that returns an aware `datetime`. Without one, a book in a
            database follows the database's clock.
        create: Whether to make missing tables, and to migrate those of format 1. On unless given.
        must_exist: Raises `BookNotFound` in place of making the book, so that a mistyped name or
            URL cannot start a new one.
        schema: PostgreSQL's schema for the tables, in place of that of the URL, of an engine's
            `schema_translate_map`, or of the `search_path`.
        read_only: Settles nothing and writes nothing, and reports as of the last commit.
        lock_timeout: The longest wait for a locked record. 10 seconds unless given.
        timeout: The longest that a call may take. Unless given, 30 seconds, or 20 more than
            `lock_timeout` if that is longer.
        cache: The most records to keep in memory between calls. 100,000 unless given.
        prepare: Whether PostgreSQL keeps prepared statements, for a URL. On unless given. Turn it
            off behind a pooler that does not track them, such as PgBouncer without
            `max_prepared_statements`.
    """
    options = _options(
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
    now = _in_milliseconds(clock)
    if url is UNSET:
        return Book(_MemoryBackend({"name": name, "fieldCase": "snake"}, now), name)

    # SQLAlchemy is slow to import, and a book in memory does without it.
    from holdbook._connector import Connector
    from holdbook._store import Store
    from holdbook._within import WithinDrivers

    prepare = prepare is UNSET or prepare
    store = Store(Connector(url, options, prepare), now)
    try:
        Handle(store.call, Wakers(), lambda: name).id_for("open")
    except BaseException:
        store.close()
        raise
    return Book(store, name, WithinDrivers.beside(store, prepare, store.number_in_background))


def import_book(
    file: File | Iterable[str],
    url: "str | URL | Engine | UnsetType" = UNSET,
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

    An export that has been changed, or whose book fails its audit, raises `InvalidExport`.

    Args:
        file: What `Book.export` wrote: a path, an open text file, or its lines.
        url: The database, as for `open`. If it is left out, the book lives in memory.
        name: Its name in that database, which must be free. Ids and keys stay as they were.
        clock: As for `open`.
        create: As for `open`.
        schema: As for `open`.
        timeout: As for `open`. It bounds each step of the import.
        prepare: As for `open`.
        verify: `False` skips the checksums and the audit, to rescue a damaged book. Until it has
            been repaired, such a book may pay twice.
    """
    same: dict[str, Any] = {
        "create": create,
        "schema": schema,
        "timeout": timeout,
        "prepare": prepare,
    }
    options = _options(url, name, clock, **same) | {"verify": verify}
    with _reading(file) as lines:
        if url is UNSET:
            text = "\n".join(line.rstrip("\n") for line in lines)
            return Book(_MemoryBackend(options, _in_milliseconds(clock), text), name)

        from holdbook._connector import Connector
        from holdbook._store import import_lines

        import_lines(Connector(url, options), lines)
    return open(url, name=name, clock=clock, **same)


class _Page(Protocol[Item]):
    @property
    def items(self) -> Iterable[Item]: ...

    @property
    def next(self) -> object: ...


def each(list_page: Callable[..., _Page[Item]], /, *args: Any, **fields: Any) -> Iterator[Item]:
    """Every item of a paged list: `holdbook.each(book.ledger.accounts, owner="kim")`."""
    while True:
        page = list_page(*args, **fields)
        yield from page.items
        if page.next is None:
            return
        fields["after"] = page.next
