"""Outside CI, the tests install no system package."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Machine:
    """A PATH on which every installer only writes down how it was called."""

    def __init__(self, folder):
        self.folder = folder
        self.bin = folder / "bin"
        self.bin.mkdir()
        self.log = folder / "log"
        self.log.touch()
        for installer in ["apt-get", "sudo"]:
            (self.bin / installer).write_text(f'#!/bin/sh\necho "$*" >> "{self.log}"\n')
            (self.bin / installer).chmod(0o755)
        (self.bin / "env").symlink_to(shutil.which("env"))

    def run(self, *command, **variables):
        environment = {"PATH": str(self.bin), "HOME": str(self.folder / "home"), **variables}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def find_program(self, **variables):
        code = "import servers; servers.find_program('absent', 'its-package')"
        folder = str(ROOT / "tests/e2e/databases")
        return self.run(sys.executable, "-c", code, PYTHONPATH=folder, **variables)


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
