"""What the generated methods are made of: operations, commands and their results."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar, cast

import msgspec

from holdbook import _native
from holdbook._error import HoldbookError, from_wire, invalid
from holdbook._wire import encode

Reply = TypeVar("Reply")
Reply_co = TypeVar("Reply_co", covariant=True)
Fields = dict[str, object]
_BYTES = (bytes, bytearray, memoryview)


@dataclass(frozen=True)
class Operation(Generic[Reply_co]):
    name: str
    reply_type: Any
    scan: bool = False
    wakes: bool = False

    @cached_property
    def _decoder(self) -> "msgspec.json.Decoder[Any]":
        fields = [("ok", self.reply_type, None), ("error", dict[str, Any] | None, None)]
        return msgspec.json.Decoder(msgspec.defstruct("Result", fields))

    def outcome(self, result: str | msgspec.Raw) -> Reply_co | HoldbookError:
        decoded = self._decoder.decode(result)
        return from_wire(decoded.error) if decoded.error else cast(Reply_co, decoded.ok)

    def reply(self, result: str | msgspec.Raw) -> Reply_co:
        decoded = self._decoder.decode(result)
        if decoded.error:
            raise from_wire(decoded.error)
        reply: Reply_co = decoded.ok
        return reply


class Caller(Protocol):
    def __call__(self, operation: Operation[Reply], fields: Fields, /) -> Reply: ...


class AsyncCaller(Protocol):
    async def __call__(self, operation: Operation[Reply], fields: Fields, /) -> Reply: ...


def given(fields: Fields) -> Fields:
    """Drops each None. Bytes become null, which is refused, since their base64 would pass."""
    names = fields.get("metadata")
    if names and isinstance(names, Mapping) and not all(isinstance(name, str) for name in names):
        raise invalid("metadata", "must have strings as its names")
    return {
        name: None if isinstance(value, _BYTES) else value
        for name, value in fields.items()
        if value is not None
    }


class Command(msgspec.Struct, Generic[Reply_co], frozen=True):
    """A call that has not been made yet, for `Book.batch` or `Book.atomic`.

    `holdbook.commands` makes them.
    """

    _operation: Operation[Reply_co]
    _fields: Fields


def command(operation: Operation[Reply], fields: Fields) -> Command[Reply]:
    return Command(operation, given(fields))


def run_rule(rule: Operation[Reply], fields: Fields) -> Reply:
    return rule.reply(_native.rule(rule.name, encode(given(fields))))
