"""The app, whose label is `holdbook`."""

from contextlib import suppress
from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from holdbook import BookNotFound, MigrationNeeded, SchemaMissing
from holdbook.django._backend import make_book
from holdbook.django._settings import configured


class HoldbookConfig(AppConfig):
    name = "holdbook.django"
    label = "holdbook"
    verbose_name = "Holdbook"

    def ready(self) -> None:
        configured()
        post_migrate.connect(_make_missing_book, sender=self)


def _make_missing_book(using: str, **_: Any) -> None:
    """For a name that has changed since the migration, and for tests that run no migrations."""
    from django.db.migrations.loader import MigrationLoader

    if using == configured().database:
        migrations, _explicit = MigrationLoader.migrations_module("holdbook")
        # After a `migrate` of other apps alone, the tables are left to their own migration.
        with suppress(SchemaMissing, MigrationNeeded, BookNotFound):
            make_book(with_tables=migrations is None)
