"""What a book lacks of all that the core can store.

Kinds come from the core's registry. The variants of each stored enum come from the core's own
reader: given nonsense in some place of a record, it says which variants it expected there.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

from desk import select

import holdbook

CORE = Path(__file__).parents[3] / "core/src"
SOURCE = "\n".join(
    path.read_text(encoding="utf-8")
    for path in sorted(CORE.rglob("*.rs"))
    # These two layers talk to the host, and declare no record.
    if path.relative_to(CORE).parts[0] not in ("api", "sql")
)
EMPTY = (None, [], {})


def declared_kinds():
    kinds = dict(re.findall(r'impl Record for (\w+) \{\s*const KIND: [^=]*= "(\w+)"', SOURCE))
    return {kinds[name] for name in re.findall(r"Kind::of::<(?:\w+::)*(\w+)>", SOURCE)}


def fields_left_out_when_empty():
    """The fields that only the source shows, since no record has them as null."""
    pattern = r"#\[serde\((.*skip_serializing_if.*)\n(?:\s*///.*\n)*\s*(?:pub\S* )?(\w+):"
    fields = re.findall(pattern, SOURCE)
    names = [next(iter(re.findall(r'rename = "(\w+)"', serde)), name) for serde, name in fields]
    return {re.sub("_(.)", lambda letter: letter[1].upper(), name) for name in names}


def places(value, path=()):
    """Each value within a JSON value, with its path."""
    yield path, value
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(inner, (*path, step))


def spoiled(value, path):
    if not path:
        return "?"
    copy = value.copy()
    copy[path[0]] = spoiled(value[path[0]], path[1:])
    return copy


def variants_at(record, path):
    """The variants of the enum that is stored at `path`, if one is."""
    changes = [record | {"body": spoiled(record["body"], path)}]
    header = {"holdbook": 2, "origin": "main", "base": 0, "seq": 1}
    commit = {"after": 0, "seq": 1, "id": 1, "at": "2026-01-01T00:00:00Z", "last": True}
    lines = map(json.dumps, [header, commit | {"records": changes, "events": []}])
    try:
        holdbook.import_book(lines, verify=False)
    except holdbook.InvalidExport as error:
        return tuple(re.findall(r"`([^`]+)`", error.problem.partition("unknown variant `?`")[2]))
    return ()


def unstored(file, export):
    """Each kind, variant and field that no record has in its latest version."""
    rows = select(file, "SELECT id, kind, body FROM holdbook_records")
    commits = export.splitlines()
    enums, seen, fields = {}, defaultdict(set), defaultdict(bool)
    for id, kind, body in rows:
        record = {"id": id, "kind": kind, "body": json.loads(body)}
        for path, value in places(record["body"]):
            if path and isinstance(path[-1], str):
                fields[kind, path[-1]] |= value not in EMPTY
            if isinstance(value, str) or (isinstance(value, dict) and len(value) == 1):
                if (kind, path) not in enums:
                    enums[kind, path] = variants_at(record, path)
                seen[enums[kind, path]].add(value if isinstance(value, str) else next(iter(value)))
    named = {name for _, name in fields}
    named |= {path[-1] for line in commits for path, _ in places(json.loads(line)) if path}
    return {
        *(f"kind {kind}" for kind in declared_kinds() - {kind for _, kind, _ in rows}),
        *(f"variant {name} of {'|'.join(e)}" for e in seen for name in set(e) - seen[e]),
        *(f"field {name} of {kind}" for (kind, name), filled in fields.items() if not filled),
        *(f"field {name}" for name in fields_left_out_when_empty() - named),
    }


def unasked(manifest, recorded):
    """Each read and keyed operation that is not recorded, and each event that never happened."""
    exchanges = recorded["reads"] + recorded["retries"]
    modes = ("read", "scan", "keyed", "atomic")
    operations = {each["name"] for each in manifest["operations"] if each["mode"] in modes}
    operations -= {each["call"] for each in exchanges}
    pages = [each["result"]["ok"] for each in exchanges if each["call"] == "events"]
    events = set(manifest["$defs"]["EventType"]["enum"])
    events -= {event["type"] for page in pages for event in page["items"]}
    return {f"operation {name}" for name in operations} | {f"event {e}" for e in events}
