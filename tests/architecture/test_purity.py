"""The core stays pure, and the packages depend on it alone."""

import json
import re
import subprocess
from pathlib import Path

from imports import code_of

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "core/src"

# Hash maps are here since their order is random.
IMPURE = (
    r"\b(?:std::(?:\{[^;]*\b)?(?:env|fs|io|net|os|process|thread)\b|SystemTime|Instant|Hash(?:Map|Set)"
    r"|RandomState|async|e?print(?:ln)?!|dbg!|static mut|thread_local!)"
)
# A cursor works on bytes that are already in memory, and the traits open nothing themselves.
IN_MEMORY = r"use std::io::\{?(?:(?:Cursor|Error as \w+|Read|Seek|SeekFrom|Write)(?:, )?)+\}?;"
IMPURE_CRATES = {
    "getrandom",
    "rand",
    "fastrand",
    "iana-time-zone",
    "js-sys",
    "mio",
    "tokio",
    "time",
}
IMPURE_FEATURES = {"chrono": {"clock", "now"}, "uuid": {"rng", "v4", "v7"}}


def cargo(*arguments):
    return subprocess.check_output(["cargo", *arguments], cwd=ROOT, text=True)


def impurities(code):
    return re.findall(IMPURE, re.sub(IN_MEMORY, "", code))


def test_the_search_finds_what_it_looks_for():
    for line in ["std::fs::read(x)", "use std::{fmt, io};", "Instant::now()", 'println!("x")']:
        assert impurities(line), line
    for names in ["stdin", "{self, Cursor}", "{Cursor, stdout, Write}", "*"]:
        assert impurities(f"use std::io::{names};"), names


def test_the_core_uses_no_clock_io_or_randomness():
    for path in SOURCE.rglob("*.rs"):
        assert not impurities(code_of(path)), path


def test_the_core_pulls_in_no_clock_io_or_randomness():
    tree = ["-p", "holdbook", "--edges", "normal,no-proc-macro", "--target", "all"]
    lines = cargo("tree", "--locked", *tree, "--prefix", "none", "--format", "{p} {f}").splitlines()
    features = {
        name: set(re.split("[ ,]", rest)) for name, rest in (it.split(" ", 1) for it in lines)
    }
    assert IMPURE_FEATURES.keys() <= features.keys()
    assert not IMPURE_CRATES & features.keys()
    for name, impure in IMPURE_FEATURES.items():
        assert not impure & features[name], name


def test_bindings_and_the_store_depend_on_the_core_alone():
    packages = json.loads(cargo("metadata", "--no-deps", "--format-version", "1"))["packages"]
    shipped = re.compile(rf"{re.escape(str(ROOT))}/(core|store|bindings-)")
    ours = {
        package["name"]: {each["name"] for each in package["dependencies"] if "path" in each}
        for package in packages
        if shipped.match(package["manifest_path"])
    }
    assert ours.pop("holdbook") == set()
    assert ours and all(used == {"holdbook"} for used in ours.values()), ours
