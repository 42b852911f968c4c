import io
import json
import tempfile
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.test import TestCase, TransactionTestCase

import holdbook
from django_site.bank import fund, order
from holdbook.django import book


def run(*arguments, **options):
    call_command(*arguments, stdout=(output := io.StringIO()), **options)
    return output.getvalue()


class Reading(TestCase):
    def setUp(self):
        fund()

    def test_the_commands_take_the_book_from_the_settings(self):
        balances = json.loads(run("holdbook", "balances", "--json"))
        assert {each["id"]: each["balance"] for each in balances}["kim"] == "1000"
        assert len(run("holdbook", "statement", "kim", "--csv").splitlines()) == 2
        assert run("holdbook", "events").count("account.opened") == 3
        assert "transaction" in run("holdbook", "show", "fund")
        assert run("holdbook", "audit").endswith("all is well\n")
        assert "CREATE TABLE" in run("holdbook", "schema", "sqlite")

    def test_findings_and_errors_have_their_exit_status(self):
        connection.cursor().execute("DELETE FROM holdbook_records WHERE kind = 'entry'")
        for arguments, status in [(["audit"], 1), (["statement", "nobody"], 2)]:
            with self.assertRaises(CommandError) as raised:
                run("holdbook", *arguments)
            assert raised.exception.returncode == status

    def test_django_finds_nothing_to_migrate_or_dump(self):
        assert "No changes" in run("makemigrations", "holdbook", "--check", "--dry-run")
        assert json.loads(run("dumpdata", "holdbook", "--all")) == []


class Moving(TransactionTestCase):
    def setUp(self):
        fund()

    def test_an_import_is_a_book_of_its_own_that_a_flush_leaves(self):
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "book.jsonl"
        order("a")
        run("holdbook", "export", file)
        with self.assertRaises(transaction.TransactionManagementError), transaction.atomic():
            run("holdbook", "import", file, "--book", "copy")
        assert run("holdbook", "import", file, "--book", "copy").startswith("imported copy")
        with self.assertRaisesMessage(CommandError, "already has"):
            run("holdbook", "import", file, "--book", "copy")
        books = json.loads(run("holdbook", "books", "--json"))
        assert [each["name"] for each in books] == ["copy", "main"]

        run("flush", interactive=False)
        assert book.ledger.accounts().items == []
        with self.settings(HOLDBOOK={"NAME": "copy"}):
            assert book.ledger.account("shop").balance == 100

    def test_a_consumer_is_steered_and_the_book_backed_up(self):
        first, second, *_ = book.events().items
        book.acknowledge(consumer="mail", position=first.position)
        run("holdbook", "skip", "mail", second.position, "--reason", "it always fails")
        assert second not in book.unacknowledged("mail")
        run("holdbook", "rewind", "mail", "0")
        [listed] = json.loads(run("holdbook", "consumers", "--json"))
        assert (listed["position"], listed["lag"]) == (0, len(book.events().items))

        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "backup.db"
        run("holdbook", "backup", file)
        with holdbook.open(f"sqlite:///{file}") as copy:
            assert copy.events() == book.events()

    def test_an_old_ledger_is_loaded_and_reported_in_the_sites_time_zone(self):
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "old.csv"
        file.write_text("date,from,to,amount\n" + "2025-07-01,cash,shop,2\n" * 1600)
        with self.settings(TIME_ZONE="Asia/Seoul"):
            assert "1,600 transactions, dated 2025-07-01" in run("holdbook", "load", file)
            assert "The book had 1,600" in run("holdbook", "load", file)
            assert "3200" not in run("holdbook", "trial-balance", "--at=2025-06-30")
        assert "3200" in run("holdbook", "trial-balance", "--at=2025-06-30", "--timezone=UTC")
        assert len(run("holdbook", "journal", "--account=kim", "--csv").splitlines()) == 3
        file.write_text("date,from,to,amount\nsoon,cash,shop,2\n")
        with self.assertRaises(SystemExit) as raised:
            run("holdbook", "load", file, stderr=(errors := io.StringIO()))
        assert raised.exception.code == 2 and "old.csv, line 2: " in errors.getvalue()

    def test_a_file_that_was_moved_away_takes_no_more_commits(self):
        if connection.vendor != "sqlite" or connection.is_in_memory_db():
            self.skipTest("it has no file")
        file = Path(connection.settings_dict["NAME"])
        moved = file.rename(f"{file}.moved")
        try:
            for block in (nullcontext, transaction.atomic):
                with (
                    self.assertRaisesMessage(holdbook.StorageFailed, "replaced or deleted"),
                    block(),
                ):
                    book.ledger.open_account(id="lost", currency="KRW")
        finally:
            moved.rename(file)
            connection.close()

    def test_a_flush_that_is_cancelled_leaves_the_book(self):
        with mock.patch("builtins.input", return_value="no"):
            assert run("flush") == "Flush cancelled.\n"
        assert book.ledger.account("kim").balance == 1000
