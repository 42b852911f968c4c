"""The manual's Python runs, and passes `mypy --strict`."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import holdbook
import holdbook.aio

ROOT = Path(__file__).parents[2]


def python_in(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if python_in(page)]


def mypy(folder, *files):
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--cache-dir",
        ROOT / ".mypy_cache",
        *files,
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs(page, tmp_path):
    # The README's example must also survive a second run on the same file.
    for _ in range(2 if page.name == "README.md" else 1):
        subprocess.run([sys.executable, "-c", python_in(page)], cwd=tmp_path, check=True)


def test_the_pages_are_well_typed(tmp_path):
    for page in PAGES:
        (tmp_path / f"page_{page.stem}.py").write_text(python_in(page), encoding="utf-8")
    checked = mypy(tmp_path, ".")
    assert checked.returncode == 0, checked.stdout


def test_a_misspelt_field_is_rejected(tmp_path):
    program = """import holdbook
ledger = holdbook.open().ledger
ledger.transfer(key="k", source="a", destination="b", amount=1, raeson="x")
ledger.account("a").avialable
ledger.transfer(key="k", source="a", destination="b", amount=1.5)
"""
    errors = re.findall(r"^<string>:(\d+): error", mypy(tmp_path, "-c", program).stdout, re.M)
    assert errors == ["3", "4", "5"]


def test_help_explains_every_public_item():
    modules = [holdbook, holdbook.ledger, holdbook.matching, holdbook.ticketing, holdbook.chain]
    items = [getattr(module, name) for module in modules for name in module.__all__]
    items += [getattr(holdbook.aio, name) for name in holdbook.aio.__all__]
    book = holdbook.open()
    items += [type(getattr(book, module.__name__.split(".")[1])) for module in modules[1:]]
    classes = [item for item in items if inspect.isclass(item)]
    methods = [
        method
        for each in classes
        for name, method in inspect.getmembers(each, inspect.isfunction)
        if not name.startswith("_")
    ]
    functions = [item for item in items if inspect.isfunction(item)]
    assert [item for item in classes + methods + functions if not item.__doc__] == []
    for each in classes:
        for field in getattr(each, "__struct_fields__", ()):
            assert field.startswith("_") or f"{field}:" in each.__doc__, (each, field)
