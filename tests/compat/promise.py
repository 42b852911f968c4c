"""What a change to the manifest would break in programs written against a release."""

from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

# The members of a schema that map names to schemas. Only `properties` may gain names.
_NAMED = ("properties", "fields")


def breaks(released: Json, current: Json) -> list[str]:
    """Each thing that `released` has and `current` lacks, changes or newly demands."""
    found: list[str] = []
    inputs = _input_types(released)
    for section, key in [("operations", "name"), ("rules", "name"), ("errors", "code")]:
        entries = {entry[key]: entry for entry in current[section]}
        for entry in released[section]:
            now = entries.get(entry[key])
            # An entry may say more about itself than it did at the release.
            now = now and {member: now[member] for member in now.keys() & entry.keys()}
            found += _compare(entry[key], entry, now, is_input=False)
    for name, schema in released["$defs"].items():
        found += _compare(name, schema, current["$defs"].get(name), name in inputs)
    return found


def _compare(path: str, old: Any, new: Any, is_input: bool) -> Iterator[str]:
    if new is None:
        yield f"{path} is gone"
    elif isinstance(old, dict) and isinstance(new, dict):
        for member in sorted((old.keys() | new.keys()) - {"description"}):
            yield from _member(path, member, old.get(member), new.get(member), is_input)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for old_item, new_item in zip(old, new, strict=True):
            yield from _compare(path, old_item, new_item, is_input)
    elif old != new:
        yield f"{path} changed from {old} to {new}"


def _member(path: str, member: str, old: Any, new: Any, is_input: bool) -> Iterator[str]:
    if member in _NAMED:
        for name, schema in (old or {}).items():
            yield from _compare(f"{path}.{name}", schema, (new or {}).get(name), is_input)
        if member == "fields":
            yield from (f"{path} gained {name}" for name in new or {} if name not in (old or {}))
    elif member == "enum":
        yield from (f"{path} lost {word}" for word in old or [] if word not in (new or []))
    elif member == "required":
        old, new = old or [], new or []
        # A request's required fields are the arguments of its `new` in Rust, in their order.
        if old != new if is_input else not set(old) <= set(new):
            yield f"{path} required {old}, and now {new}"
    elif member != "x-order":
        yield from _compare(f"{path}.{member}", old, new, is_input or member == "input")


def _input_types(manifest: Json) -> set[str]:
    """The named types that a caller can pass in, at any depth."""
    found: set[str] = set()
    unseen = [entry["input"] for entry in manifest["operations"] + manifest["rules"]]
    while unseen:
        match unseen.pop():
            case {"$ref": str(reference)}:
                name = reference.removeprefix("#/$defs/")
                unseen += [] if name in found else [manifest["$defs"][name]]
                found.add(name)
            case dict(members):
                unseen += members.values()
            case list(items):
                unseen += items
    return found
