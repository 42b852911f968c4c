"""A test target builds all that its tests read, so that none depends on which ran before it."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# How tests name something that is built, and the file that make must then have as a prerequisite.
BUILT = {
    r"target/manifest\.json": "target/manifest.json",
    r'target/transcripts|"transcripts"|import [^;]*\btranscripts': "target/transcripts",
    r"\.venv/|\bPYTHON\b|chromium\.js": ".venv/tools",
    r"(?m)^\s*(import|from) holdbook\b": ".venv/built-dev",
    r"""from ["']holdbook["']""": "bindings-node/dist/index.js",
    r"""from ["']holdbook-wasm["']""": "bindings-wasm/dist/index.js",
    r"target/evm": "target/evm/tokens.json",
}
# The folders of each target's tests.
SUITES = {
    "test-architecture": [],  # This file names everything, and reads none of it.
    "test-bank-simulator": ["examples/bank-simulator/tests"],
    "test-compat": ["tests/compat"],
    "test-databases": ["tests/e2e/databases"],
    "test-evm": ["tests/e2e/evm"],
    "test-install": ["tests/e2e/install"],
    "test-javascript": ["bindings-js/tests", "bindings-node/tests", "bindings-wasm/tests"],
    "test-marketplace": ["examples/marketplace/tests"],
    "test-python": ["bindings-python/tests"],
    "test-runner": ["tests/e2e/runner"],
    "test-rust": ["tests/rust", "store/tests"],
    "test-stablecoin-adapter": ["examples/stablecoin-adapter/tests"],
    "test-ticket-service": ["examples/ticket-service/tests"],
    "test-within": ["tests/e2e/within"],
    "test-widget": ["bindings-wasm/widget/tests", "examples/p2p-widget/tests"],
}


def run(*command):
    return subprocess.check_output(command, cwd=ROOT, text=True)


@pytest.fixture(scope="module")
def database():
    return run("make", "--print-data-base", "--dry-run", "help", "PROFILE=dev")


def prerequisites(database, target):
    rules = re.findall(rf"(?m)^{re.escape(target)}: ([^=\n]*)$", database)
    direct = {name for rule in rules for name in rule.split()}
    return direct.union(*(prerequisites(database, name) for name in direct if "/src/" not in name))


def missing(database, target):
    files = run("git", "ls-files", *SUITES[target]).split() if SUITES[target] else []
    code = "\n".join((ROOT / file).read_text("utf-8", "ignore") for file in files)
    needed = {built for pattern, built in BUILT.items() if re.search(pattern, code)}
    return needed - prerequisites(database, target)


def test_every_target_has_its_suites_listed(database):
    assert set(re.search(r"(?m)^TEST := (.*)", database)[1].split()) == set(SUITES)


@pytest.mark.parametrize("target", SUITES)
def test_a_target_builds_what_its_tests_read(database, target):
    assert missing(database, target) == set()


def test_a_forgotten_prerequisite_is_found(database):
    forgetful = database.replace(" target/manifest.json", "")
    assert missing(forgetful, "test-javascript") == {"target/manifest.json"}
