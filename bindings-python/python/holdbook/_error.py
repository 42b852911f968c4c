"""The base classes of the errors, and reading one from the core."""

import inspect
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import msgspec

from holdbook._native import CoreError
from holdbook._wire import to_wire

_BY_CODE: dict[str, type["HoldbookError"]] = {}


class HoldbookError(Exception):
    """Why a call did not do what it asked. Each cause has a subclass with its own fields."""

    code: ClassVar[str]
    """The stable name of the cause."""
    status: ClassVar[int]
    """The HTTP status that suits it."""
    replayed: bool
    """Whether this is the remembered refusal of an earlier call with the same key."""
    step: int | None
    """In an atomic batch, the index of the command that was refused."""

    def __init__(
        self, message: str, *, replayed: bool = False, step: int | None = None, **fields: object
    ) -> None:
        super().__init__(message)
        vars(self).update(fields, replayed=replayed, step=step)
        if replayed:  # A traceback shows only the message, which may no longer be true.
            self.__notes__ = ["This is the key's first answer. A new attempt needs a new key."]

    def __init_subclass__(cls) -> None:
        if "code" in vars(cls):
            _BY_CODE.setdefault(cls.code, cls)

    def to_wire(self) -> dict[str, Any]:
        """The error as plain JSON values: `code`, `message`, `status` and its fields."""
        names = [*inspect.get_annotations(_BY_CODE[self.code]), "replayed", "step"]
        fields = {_camel(name): to_wire(getattr(self, name)) for name in names}
        return {"code": self.code, "message": str(self), "status": self.status, **fields}


class StorageError(HoldbookError):
    """A fault of the storage, and no verdict on the request: the same key is safe to send again."""


def _camel(name: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), name)


def from_wire(wire: dict[str, Any]) -> HoldbookError:
    error = _BY_CODE[wire["code"]]
    declared = inspect.get_annotations(error).items()
    fields = {name: msgspec.convert(wire[_camel(name)], kind) for name, kind in declared}
    return error(wire["message"], replayed=wire["replayed"], step=wire["step"], **fields)


def invalid(field: str, problem: str) -> HoldbookError:
    """The error for an argument that never reaches the core."""
    return _BY_CODE["invalid_input"](f"{field}: {problem}", field=field, problem=problem)


def wrong_database(book: object) -> HoldbookError:
    """The error for a connection on which the core could not even look for the book."""
    message = f'the connection is not to the database that has book "{book}"'
    return _BY_CODE["wrong_database"](message, book=book)


@contextmanager
def core_errors() -> Iterator[None]:
    """Gives what the native module raises its proper class."""
    try:
        yield
    except CoreError as error:
        raise from_wire(json.loads(str(error))) from None
