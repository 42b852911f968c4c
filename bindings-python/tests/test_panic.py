"""A panic in the core. Arming it lasts as long as the process, so each test starts its own."""

import subprocess
import sys

import pytest

PROGRAM = """
import sys, holdbook, holdbook._native
if sys.argv[1] == "armed":
    holdbook._native.arm_test_panic()
book = holdbook.open(*sys.argv[2:])
book.ledger.add_currency(code="KRW", scale=0)
book.ledger.open_account(id="cash", currency="KRW", allow_negative=True)
book.ledger.open_account(id="a", currency="KRW")
try:
    print(book.ledger.hold(key="panic for tests", source="cash", destination="a", amount=5).status)
except holdbook.Internal as error:
    print(error.detail)
book.ledger.transfer(key="k", source="cash", destination="a", amount=7)
print(book.ledger.account("cash").available, len(book.ledger.open_holds().items), book.audit().ok)
"""


def run(folder, *arguments):
    command = [sys.executable, "-c", PROGRAM, *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).splitlines()


@pytest.mark.parametrize("url", [[], ["sqlite:///bank.db"]], ids=["memory", "sqlite"])
def test_a_panic_is_an_ordinary_error_and_changes_nothing(tmp_path, url):
    assert run(tmp_path, "armed", *url) == ["a test asked for a panic", "-7 0 True"]


def test_the_key_is_ordinary_until_it_is_armed(tmp_path):
    assert run(tmp_path, "unarmed") == ["open", "-12 1 True"]
