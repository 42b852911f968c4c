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


def test_the_guide_builds_a_wallet_in_an_empty_folder(tmp_path, monkeypatch):
    """Each `sh` block is run, and each `py` block goes into the file that its first line names."""
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE", raising=False)
    page = (HERE.parents[2] / "docs/django.md").read_text("utf-8")
    programs = {"python": [sys.executable], "django-admin": [sys.executable, "-m", "django"]}
    for language, block in re.findall(r"^```(sh|py)\n(.*?)^```", page, re.M | re.S):
        if language == "py":
            name, at_the_end = re.match(r"# ([\w/.]+)(, at the end)?\n", block).groups()
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            with open(tmp_path / name, "a" if at_the_end else "w", encoding="utf-8") as file:
                file.write(block)
            continue
        for program, *arguments in map(str.split, block.splitlines()):
            command = [*programs[program], *arguments]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
    assert "Ran 3 tests" in done.stderr

    command = [sys.executable, "manage.py", "mailer"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as mailer:
        first = mailer.stdout.readline()
        mailer.terminate()
    assert (first, mailer.returncode) == ("account.opened bank\n", 0)
