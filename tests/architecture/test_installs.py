"""Outside CI, the build and the tests install nothing outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ADD_TARGET = "rustup target add wasm32-unknown-unknown"


class Machine:
    """A PATH on which every installer only writes down how it was called."""

    def __init__(self, folder):
        self.folder = folder
        self.bin = folder / "bin"
        self.bin.mkdir()
        self.log = folder / "log"
        self.log.touch()
        for tool in ["bash", "dirname", "env", "mkdir", "rm", "touch"]:
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.add("rustc", "echo /missing")
        for installer in ["apt-get", "sudo", "rustup"]:
            self.add_installer(installer)

    def add(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def add_installer(self, name, then=""):
        self.add(name, f'echo "{name} $*" >> "{self.log}"\n{then}')

    def run(self, *command, **variables):
        environment = {"PATH": str(self.bin), "HOME": str(self.folder / "home"), **variables}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def find_program(self, **variables):
        code = "import servers; servers.find_program('absent', 'its-package')"
        folder = str(ROOT / "tests/e2e/databases")
        return self.run(sys.executable, "-c", code, PYTHONPATH=folder, **variables)

    def build_for_wasm(self, **variables):
        script = self.folder / "checkout/bindings-wasm/build/toolchain.sh"
        script.parent.mkdir(parents=True)
        shutil.copy(ROOT / "bindings-wasm/build/toolchain.sh", script)
        return self.run(script, "env", **variables)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("variables", [{}, {"CI": "false"}])
def test_a_missing_program_is_skipped_with_the_command_to_get_it(machine, variables):
    errors = machine.find_program(**variables).stderr
    assert "Missing: absent is missing. To get it: sudo apt-get install its-package" in errors
    assert machine.log.read_text() == ""


def test_ci_installs_a_missing_program_and_fails_without_it(machine):
    assert "RuntimeError: absent is missing" in machine.find_program(CI="true").stderr
    assert "install -y --no-install-recommends its-package" in machine.log.read_text()


def test_a_missing_rust_target_fails_with_the_command_to_get_it(machine):
    done = machine.build_for_wasm()
    assert done.returncode == 1
    assert ADD_TARGET in done.stderr
    assert machine.log.read_text() == ""


def test_ci_adds_a_missing_rust_target(machine):
    assert machine.build_for_wasm(CI="true").returncode == 0
    assert machine.log.read_text() == f"{ADD_TARGET}\n"


def test_a_rust_from_conda_goes_into_the_checkout(machine):
    machine.add_installer("micromamba", then='mkdir -p "$5"')
    assert f"PATH={machine.folder}/checkout/.tools/" in machine.build_for_wasm().stdout
    assert "rustup" not in machine.log.read_text()
    assert not (machine.folder / "home").exists()
