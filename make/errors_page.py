"""Prints errors.md from the core's manifest."""

import json
import sys
from itertools import groupby
from pathlib import Path

INTRODUCTION = """\
<!-- Generated from the core's errors by `make generate`. Do not edit. -->

# Errors

Every error has a stable `code`, a `message` for people, a suggested HTTP `status` and the fields
below. `replayed` marks the remembered refusal of an earlier call with the same key, and `step` is
the command that was refused in an atomic batch. Messages may change, so compare codes.

| Language | `insufficient_funds` is | Fields |
|---|---|---|
| Python | `holdbook.InsufficientFunds`, a `HoldbookError` | snake_case |
| JavaScript | A `HoldbookError`, which narrows by `code` | camelCase, as below |
| Rust | An `Error` whose `cause()` holds `LedgerError::InsufficientFunds` | snake_case |

A refusal changes nothing but the memory of its key. A malformed request does not use up its key.
An error of the storage is no verdict on the request, and the same key is safe to send again.
[In your own transaction](transactions.md), a rollback forgets the key and its refusal, and a
failure of the database is raised as your connection's own exception.\
"""


def main(manifest: str) -> None:
    errors = json.loads(Path(manifest).read_text("utf-8"))["errors"]
    print(INTRODUCTION)
    for group, members in groupby(errors, lambda error: error["group"]):
        print(f"\n## {group.title()}\n\n| Code | Status | Fields | Meaning |\n|---|---|---|---|")
        for error in members:
            fields = ", ".join(f"`{name}`" for name in error["fields"])
            meaning = " ".join(error["description"].split()).replace("|", "\\|")
            print(f"| `{error['code']}` | {error['status']} | {fields} | {meaning} |")


if __name__ == "__main__":
    main(sys.argv[1])
