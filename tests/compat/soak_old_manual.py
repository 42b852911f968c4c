"""The programs in the last release's manual still run. Most check their own results."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from old_manual import ROOT, programs

import holdbook

PYTHON, TYPESCRIPT, RUST = programs("python"), programs("ts"), programs("rust")
TOOLS = ROOT / "node_modules/.bin"


def run(*command, **settings):
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules", target_is_directory=True)
    monkeypatch.chdir(tmp_path)


def write(programs, folder, suffix):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, code in programs.items():
        Path(folder, name + suffix).write_text(code, "utf-8")
    return [Path(folder, name + suffix) for name in programs]


def server():
    """A script that stands in for the server of the widget's page, with an order that waits."""
    book = holdbook.open()
    book.ledger.add_currency(code="KRW", scale=0)
    book.matching.add_market(id="krw", currency="KRW", worker_enabled=True)
    order = book.matching.place_order(key="17", market="krw", buyer="a", amount=9, wait_seconds=60)
    return f"globalThis.fetch = async () => Response.json({json.dumps(holdbook.to_wire(order))});"


@pytest.mark.parametrize("name", PYTHON)
def test_python_runs(name):
    run(sys.executable, "-c", PYTHON[name])


def test_python_is_well_typed():
    run(sys.executable, "-m", "mypy", "--strict", *write(PYTHON, ".", ".py"))


@pytest.mark.parametrize("name", TYPESCRIPT)
def test_typescript_runs(name):
    code, settings, command = TYPESCRIPT[name], {}, ["node", "main.mjs"]
    run(TOOLS / "esbuild", *write({name: code}, ".", ".ts"), "--outfile=main.mjs")
    if "holdbook-wasm/widget" in code:
        Path("server.mjs").write_text(server(), "utf-8")
        command[1:1] = ["--import", "./server.mjs"]
    if "DATABASE_URL" in code:
        # It opens a book whose tables exist.
        url = settings["DATABASE_URL"] = os.environ["HOLDBOOK_TEST_POSTGRESQL"]
        holdbook.open(url).close()
    run(*command, **settings)


def test_typescript_is_well_typed():
    options = ["--strict", "--noEmit", "--module", "nodenext", "--types", "node"]
    run(TOOLS / "tsc", *options, "--skipLibCheck", *write(TYPESCRIPT, ".", ".mts"))


def test_rust_compiles():
    Path("Cargo.toml").write_text(f"""
        [package]
        name = "user"
        edition = "2024"

        [dependencies]
        holdbook = {{ path = "{ROOT}/core" }}
        holdbook-store = {{ path = "{ROOT}/store" }}
        tokio = {{ version = "1", features = ["full"] }}
    """)
    Path("Cargo.lock").write_bytes((ROOT / "Cargo.lock").read_bytes())
    write(RUST, "src/bin", ".rs")
    run("cargo", "check", "-q", "--target-dir", ROOT / "target")
