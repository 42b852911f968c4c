"""The `holdbook` command, on the database and the book of the settings."""

import argparse
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from typing import Any, TextIO, cast

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from holdbook import Book, _cli
from holdbook._calls import Fields
from holdbook._output import printable
from holdbook.django._backend import DjangoStore
from holdbook.django._connector import DjangoConnector
from holdbook.django._settings import configured


class _Database:
    def connector(self, options: Fields) -> DjangoConnector:
        return DjangoConnector(configured(), {"schema": configured().schema} | options)

    def open(self, name: str, *, read_only: bool) -> Book:
        store = DjangoStore(replace(configured(), name=name), readOnly=read_only)
        Book(store, name).id_for("open")
        return Book(store, name)


class Command(BaseCommand):
    help = "Look into the book, print its reports, steer its consumers, back it up, or load it."
    # A rescue must not depend on the rest of the project.
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        for command in _cli.add_commands(parser, with_url=False):
            # Django has acted on these already, wherever they stand.
            for option in ("--settings", "--pythonpath"):
                command.add_argument(option, default=argparse.SUPPRESS, help=argparse.SUPPRESS)

    def handle(self, **options: Any) -> None:
        options |= {"database": _Database(), "book": options.get("book") or configured().name}
        options["timezone"] = options.get("timezone") or settings.TIME_ZONE
        self.stdout.ending = self.stderr.ending = ""
        stdout, stderr = cast(TextIO, self.stdout), cast(TextIO, self.stderr)
        try:
            with redirect_stdout(stdout), redirect_stderr(stderr):
                status = _cli.run(argparse.Namespace(**options))
        except _cli.ERRORS as error:
            raise CommandError(printable(str(error)), returncode=_cli.FAILED) from error
        finally:
            self.stdout.ending = self.stderr.ending = "\n"
        if status == _cli.FINDINGS:
            raise CommandError("the audit has findings", returncode=status)
        if status:
            raise SystemExit(status)
