"""`holdbook.django`, in a project that is run as its `manage.py` would be."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import format_1
import pytest

import holdbook

HERE = Path(__file__).parent
RUN_CASES = ["test", "django_site", "--pattern=cases_*.py", "--noinput"]


def manage(database, *arguments, status=0, connection=None, folder=HERE, **settings):
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "django_site.settings",
        "PYTHONPATH": os.pathsep.join([str(HERE), str(HERE.parent / "databases")]),
        "SITE_DATABASE": database.url,
        "SITE_DATABASE_SETTINGS": json.dumps(connection or {}),
        "SITE_SETTINGS": json.dumps(settings),
    }
    command = [sys.executable, "-m", "django", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    output = done.stdout + done.stderr
    assert done.returncode == status, output
    assert arguments[0] != "test" or re.search(r"Ran [1-9]", output), output
    return output


def test_the_cases_pass_and_leave_the_real_database_alone(database, pytestconfig):
    in_full = database.kind == "postgresql" or pytestconfig.getoption("rounds") > 1
    manage(database, *RUN_CASES, *[] if in_full else ["--exclude-tag=large"])
    assert database.tables() == []


@pytest.mark.on("sqlite")
def test_threads_share_a_sqlite_file_that_was_made_without_migrations(database, tmp_path):
    connection = {"TEST": {"NAME": str(tmp_path / "test.db"), "MIGRATE": False}}
    chosen = [
        "-k",
        "threads",
        "-k",
        "worker",
        "-k",
        "settings_stay",
        "-k",
        "moved_away",
        "-k",
        "backed_up",
    ]
    assert "skipped" not in manage(database, *RUN_CASES, *chosen, connection=connection)


def test_the_migration_takes_format_1_along(database):
    format_1.load(database)
    manage(database, "migrate", "contenttypes")
    with pytest.raises(holdbook.MigrationNeeded):
        holdbook.open(database.url, create=False)
    manage(database, "migrate", "holdbook")
    with holdbook.open(database.url, create=False) as book:
        assert book.audit().ok and book.ledger.accounts().items


@pytest.mark.on("sqlite")
def test_the_settings_choose_the_database_and_the_book(database):
    def run(*arguments, name="shop", **more):
        return manage(database, *arguments, HOLDBOOK={"DATABASE": "money", "NAME": name}, **more)

    assert "tables" in run("holdbook", "audit", status=2)
    run("migrate", "holdbook", "--database=money")
    run("migrate", "holdbook", "zero", "--database=money", name="renamed")
    books = run("holdbook", "books", "--json", "--settings=django_site.settings")
    assert [book["name"] for book in json.loads(books)] == ["renamed", "shop"]
    assert "no 'BOOK'" in manage(database, "check", status=1, HOLDBOOK={"BOOK": "shop"})


@pytest.mark.on("postgresql")
def test_the_settings_choose_the_schema_and_keep_a_mistyped_book_from_being_made(database):
    def run(*arguments, name="main", **more):
        settings = {"SCHEMA": "money", "MUST_EXIST": True, "NAME": name}
        return manage(database, *arguments, HOLDBOOK=settings, **more)

    database.sql("DROP SCHEMA IF EXISTS money CASCADE")
    with holdbook.open(database.url) as public:
        public.ledger.add_currency(code="KRW", scale=0)
        run("migrate")
        run("flush", "--noinput", name="mian")
        run("flush", "--noinput")
        assert public.ledger.currencies().items
    [book] = json.loads(run("holdbook", "books", "--json"))
    assert (book["name"], book["position"]) == ("main", 0)


@pytest.mark.on("sqlite")
def test_the_manual_runs(database, tmp_path):
    """Each block that begins with a file's name is that file."""
    page = (HERE.parents[2] / "docs/django.md").read_text("utf-8")
    (tmp_path / "shop/migrations").mkdir(parents=True)
    files = {"shop/__init__.py": "", "shop/migrations/__init__.py": ""}
    files["settings.py"] = (
        "from django_site.settings import *\nINSTALLED_APPS = INSTALLED_APPS[1:]\n"
    )
    for name, text in re.findall(r"^```py\n# (\S+)\n(.*?)^```", page, re.M | re.S):
        files[name] = files.get(name, "") + text
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    manage(database, "makemigrations", "shop", "--settings=settings", folder=tmp_path)
    manage(database, "test", "shop", "--settings=settings", folder=tmp_path)
