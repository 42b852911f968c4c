"""Python values as the core's JSON."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from decimal import Decimal
from typing import Any

import msgspec

_OVERSIZE_INTEGER = 10**100


class Value(msgspec.Struct, frozen=True):
    """The base of every reply."""


def _encode_hook(value: object) -> object:
    """What has no JSON form becomes null, which the core refuses by the name of its field."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, str):
        return str.__str__(value)
    return list(value) if isinstance(value, Sequence) else None


_encode = msgspec.json.Encoder(enc_hook=_encode_hook).encode


def encode(value: object) -> str:
    try:
        return _encode(value).decode()
    except ValueError:
        # A lone surrogate has no UTF-8, and Python will not print an integer of thousands of
        # digits. This way they reach the core, which names their field.
        return json.dumps(_printable(msgspec.to_builtins(value, enc_hook=_encode_hook)))


def _printable(value: object) -> object:
    """Replaces each huge integer with one that Python can print and the core still refuses."""
    match value:
        case int() if abs(value) > _OVERSIZE_INTEGER:
            return _OVERSIZE_INTEGER
        case list() | tuple():
            return [_printable(item) for item in value]
        case dict():
            return {name: _printable(item) for name, item in value.items()}
        case _:
            return value


def to_wire(value: object) -> Any:
    """A reply as plain JSON values: camelCase names, and amounts and times as text."""
    match value:
        case msgspec.Struct():
            names, values = value.__struct_encode_fields__, msgspec.structs.astuple(value)
            fields = zip(names, values, strict=True)
            return {name: to_wire(item) for name, item in fields if item is not msgspec.UNSET}
        case Decimal():
            return format(value, "f")
        case datetime():
            utc = value.astimezone(timezone.utc).isoformat(timespec="milliseconds")
            return utc.replace("+00:00", "Z")
        case list() | tuple():
            return [to_wire(item) for item in value]
        case dict():
            return {name: to_wire(item) for name, item in value.items()}
        case _:
            return value
