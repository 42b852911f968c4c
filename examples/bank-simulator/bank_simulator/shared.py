"""What the worker processes share, through files in one folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Generic, TypeVar

import msgspec

Value = TypeVar("Value", bound=msgspec.Struct)


class Shared(Generic[Value]):
    """A small value that any process can read or replace, always whole."""

    def __init__(self, path: Path, default: Value) -> None:
        self._path = path
        self._default = default

    def read(self) -> Value:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=type(self._default))
        except FileNotFoundError:
            return self._default

    def write(self, value: Value) -> None:
        with NamedTemporaryFile(dir=self._path.parent, delete=False) as file:
            file.write(msgspec.json.encode(value))
        os.replace(file.name, self._path)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Shuts out other threads and processes. The lock ends if its process dies."""
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
