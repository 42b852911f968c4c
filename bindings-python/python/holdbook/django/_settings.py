"""The `HOLDBOOK` setting."""

from dataclasses import dataclass, fields
from datetime import timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.signals import setting_changed
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.dispatch import receiver
from django.utils.module_loading import import_string

from holdbook._book import Clock
from holdbook._calls import Fields


@dataclass(frozen=True)
class Settings:
    database: str = DEFAULT_DB_ALIAS
    name: str = "main"
    clock: Clock | None = None
    must_exist: bool = False
    schema: str | None = None
    lock_timeout: timedelta | None = None
    timeout: timedelta | None = None
    cache: int | None = None

    @property
    def connection(self) -> BaseDatabaseWrapper:
        """That of the current thread."""
        return connections[self.database]

    def options(self) -> Fields:
        """For the core. Only a migration makes tables."""
        options: Fields = {"name": self.name, "fieldCase": "snake", "create": False}
        options["databaseClock"] = self.clock is None
        # Under a test's clock, a commit can get the version of one that was rolled back.
        options["cache"] = 0 if self.clock else self.cache
        if self.lock_timeout is not None:
            options["lockTimeoutMs"] = self.lock_timeout // timedelta(milliseconds=1)
        if self.timeout is not None:
            options["timeoutMs"] = self.timeout // timedelta(milliseconds=1)
        return options | {"mustExist": self.must_exist, "schema": self.schema}


@cache
def configured() -> Settings:
    given = dict(getattr(settings, "HOLDBOOK", {}))
    known = [field.name.upper() for field in fields(Settings)]
    if unknown := [name for name in given if name not in known]:
        raise ImproperlyConfigured(f"HOLDBOOK has no {unknown[0]!r}, only {', '.join(known)}")
    if isinstance(given.get("CLOCK"), str):
        given["CLOCK"] = import_string(given["CLOCK"])
    found = Settings(**{name.lower(): value for name, value in given.items()})
    if found.database not in connections:
        raise ImproperlyConfigured(f"HOLDBOOK's DATABASE {found.database!r} is not in DATABASES")
    if found.connection.vendor not in ("sqlite", "postgresql", "mysql"):
        raise ImproperlyConfigured("HOLDBOOK's DATABASE must be SQLite, PostgreSQL or MySQL")
    for name in ("LOCK_TIMEOUT", "TIMEOUT"):
        if not isinstance(given.get(name), timedelta | None):
            raise ImproperlyConfigured(f"HOLDBOOK's {name} must be a timedelta")
    return found


@receiver(setting_changed)
def _read_again(setting: str, **_: Any) -> None:
    if setting == "HOLDBOOK":
        configured.cache_clear()
