"""A panic in the core, on a build that panics on request."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import holdbook

PROGRAM = """
import sys, holdbook
book = holdbook.open(sys.argv[1] or None)
book.ledger.add_currency(code="KRW", scale=0)
book.ledger.open_account(id="cash", currency="KRW", allow_negative=True)
book.ledger.open_account(id="a", currency="KRW")
try:
    book.ledger.hold(key="panic for tests", source="cash", destination="a", amount=5)
except holdbook.Internal as error:
    print(error.code)
book.ledger.transfer(key="k", source="cash", destination="a", amount=7)
print(book.ledger.account("cash").available, len(book.ledger.open_holds().items), book.audit().ok)
"""


@pytest.fixture(scope="module")
def panicking_package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("panicking")
    command = "cargo build -q -p holdbook-python --features panic-for-tests --message-format json"
    settings = {"PYO3_BUILD_EXTENSION_MODULE": "1", "PYO3_PYTHON": sys.executable}
    messages = subprocess.check_output(command.split(), env=os.environ | settings, text=True)
    (library,) = json.loads(messages.splitlines()[-2])["filenames"]
    shutil.copytree(Path(holdbook.__file__).parent, folder / "holdbook")
    shutil.copy(library, folder / "holdbook" / Path(holdbook._native.__file__).name)
    return folder


@pytest.mark.parametrize("url", ["", "sqlite:///bank.db"])
def test_a_panic_is_an_ordinary_error_and_changes_nothing(panicking_package, url):
    command = [sys.executable, "-c", PROGRAM, url]
    output = subprocess.check_output(command, cwd=panicking_package, text=True)
    assert output.splitlines() == ["internal", "-7 0 True"]
