"""The core's layers import in one direction."""

import re
import shutil
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest
from imports import Crate, code_of

SOURCE = Path(__file__).parents[2] / "core/src"

# Each layer, and those directly below it. A file is in the longest one that its path starts with.
BELOW = {
    "value/": [],
    "wire/": ["value/"],
    "kernel/": ["wire/"],
    "engine/": ["kernel/"],
    "sql/": ["engine/"],
    "ledger/": ["kernel/"],
    "load/": ["ledger/"],
    "matching/": ["ledger/"],
    "ticketing/": ["ledger/"],
    "intents/model/": ["ledger/"],
    "intents/machine/": ["intents/model/"],
    "intents/families/": ["intents/machine/"],
    "intents/dispatch.rs": ["intents/families/"],
    "intents/record.rs": ["intents/dispatch.rs"],
    "intents/": ["intents/record.rs"],
    "treasury/": ["intents/"],
    "chain.rs": ["treasury/"],
    "countdown/": ["matching/", "ticketing/"],
    "api/": ["sql/", "load/", "matching/", "ticketing/", "chain.rs"],
    "lib.rs": ["api/", "countdown/"],
}
MACHINES = ["ledger", "load", "matching", "ticketing", "intents", "treasury"]


def layer_of(file):
    return max((layer for layer in BELOW if file.startswith(layer)), key=len)


def visible_from(layer, below):
    return {layer}.union(*(visible_from(lower, below) for lower in below[layer]))


def upward_imports(source, below=BELOW):
    """Raises `CycleError` if the layers themselves make a circle. Where they do not, and no import
    points upward, the imports cannot make one either."""
    TopologicalSorter(below).prepare()
    return [
        (file, used)
        for file, used in Crate(source).imports()
        if layer_of(used) not in visible_from(layer_of(file), below)
    ]


def test_no_import_points_upward():
    assert upward_imports(SOURCE) == []


@pytest.mark.parametrize(
    ("file", "line", "used"),
    [
        ("kernel/tx.rs", "use crate::ledger::Account;", "ledger/account/view.rs"),
        ("kernel/tx.rs", "use crate::{Time, Command as Named};", "api/command.rs"),
        ("kernel/tx.rs", "use crate::*;", "lib.rs"),
        ("kernel/tx.rs", "fn f(_: super::super::api::Reply) {}", "api/operations.rs"),
        ("sql/url.rs", "mod m {\nuse super::super::super::Book;\n}", "api/book.rs"),
        ("wire/id.rs", "macro_rules! m { () => { $crate::kernel::Tx } }", "kernel/tx.rs"),
        ("value/time.rs", "use crate::wire::{self};", "wire/mod.rs"),
        ("ledger/hold/mod.rs", "use crate::driver::Driver;", "api/driver/mod.rs"),
        ("matching/mod.rs", "use super::ticketing::{venue::{Venue}};", "ticketing/venue.rs"),
        ("intents/record.rs", "use crate::chain::Treasury;", "treasury/setup/view.rs"),
        (
            "intents/machine/state.rs",
            "use crate::intents::families::evm::Evm;",
            "intents/families/evm/mod.rs",
        ),
    ],
)
def test_an_import_that_points_upward_or_sideways_is_found(tmp_path, file, line, used):
    source = shutil.copytree(SOURCE, tmp_path / "src")
    with (source / file).open("a", encoding="utf-8") as planted:
        planted.write(line)
    assert upward_imports(source) == [(file, used)]


def test_a_circle_cannot_be_allowed():
    with pytest.raises(CycleError):
        upward_imports(SOURCE, BELOW | {"kernel/": ["wire/", "api/"]})


def test_everything_is_exported_by_name():
    for path in SOURCE.rglob("*.rs"):
        assert not re.findall(r"\bpub(?:\([^)]*\))? use [^;]*\*", code_of(path)), path


@pytest.mark.parametrize("machine", MACHINES)
def test_a_machine_sees_the_book_only_through_its_transaction(machine):
    internals = {"kernel/export.rs", "kernel/log.rs", "kernel/memory.rs", "kernel/rows.rs"}
    used = {used for file, used in Crate(SOURCE).imports() if file.startswith(f"{machine}/")}
    assert "kernel/tx.rs" in used
    assert not used & internals
