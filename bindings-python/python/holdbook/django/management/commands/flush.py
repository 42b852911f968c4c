"""Django's `flush` knows only the tables of models. This one empties the book too.

The tables cannot be given models: `reset_sequences` would set PostgreSQL's tickets, which are
negative, to 1.
"""

from typing import Any

from django.core.management.commands import flush
from django.core.management.sql import emit_post_migrate_signal
from django.db import transaction

from holdbook import _native
from holdbook.django._connector import DjangoConnector
from holdbook.django._settings import Settings, configured

_TABLES = ("holdbook_records", "holdbook_listings", "holdbook_log")
_QUESTION = """This will IRREVERSIBLY DESTROY all data in the database {database!r}, \
and every account and transaction of the book {name!r}.
Type 'yes' to continue, or 'no' to cancel: """


class Command(flush.Command):
    def handle(self, **options: Any) -> None:
        settings = configured()
        if options["database"] != settings.database:
            super().handle(**options)
            return
        database = settings.connection.settings_dict["NAME"]
        question = _QUESTION.format(database=str(database), name=settings.name)
        if options["interactive"] and input(question) != "yes":
            self.stdout.write("Flush cancelled.")
            return
        # The signal comes last, since its receivers may open accounts.
        super().handle(**options | {"interactive": False, "inhibit_post_migrate": True})
        _empty_book(settings)
        if not options.get("inhibit_post_migrate"):
            emit_post_migrate_signal(
                options["verbosity"], options["interactive"], settings.database
            )


def _empty_book(settings: Settings) -> None:
    """Its row stays, so it is ready for use. Other books in the database are not Django's."""
    connection = settings.connection
    options = DjangoConnector(settings, settings.options()).options
    with transaction.atomic(settings.database), connection.cursor() as cursor:
        if settings.schema is None:
            tables = connection.introspection.table_names()
        else:
            cursor.execute(
                "SELECT tablename FROM pg_tables WHERE schemaname = %s", [settings.schema]
            )
            tables = [table for (table,) in cursor.fetchall()]
        if not set(_TABLES) <= set(tables):
            return
        for table in _TABLES:
            book = "SELECT id FROM holdbook_books WHERE name = %s"
            delete = _native.qualify(options, f"DELETE FROM {table} WHERE book = ({book})")
            cursor.execute(delete, [settings.name])
