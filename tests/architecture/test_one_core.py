"""The tests compile the core once, and a release leaves out what only they need."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BINDINGS = ["holdbook-node", "holdbook-python"]


def core_as_built(*selection):
    """The core and all that it depends on, each with its features."""
    options = ["--locked", "--no-dedupe", "--prefix", "indent", "--format", "{p} {f}"]
    command = ["cargo", "tree", "--charset", "ascii", *options, *selection]
    tree = subprocess.check_output(command, cwd=ROOT, text=True)
    core = re.search(r"(?m)^\|-- holdbook v.*\n(\|.{3}[|` ].*\n)+", tree)[0]
    return {line.lstrip("|`- ") for line in core.splitlines()}


@pytest.mark.parametrize("binding", BINDINGS)
def test_a_binding_takes_the_core_of_the_rust_tests(binding):
    """If this fails, list the features that differ in the workspace's Cargo.toml."""
    assert core_as_built("-p", binding, "--features", "shared-core") == core_as_built("--workspace")


@pytest.mark.parametrize("binding", BINDINGS)
def test_a_release_has_no_schemars(binding):
    assert not [line for line in core_as_built("-p", binding) if "schemars" in line]
