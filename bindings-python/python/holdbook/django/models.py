"""Models without rows. They give the admin its sections, and each section its view permission."""

from typing import Any

from django.db import models


class _NoRows(models.Manager[Any]):
    """There is no table, and `dumpdata` asks even unmanaged models for their rows."""

    def get_queryset(self) -> "models.QuerySet[Any]":
        return super().get_queryset().none()


class _Section(models.Model):
    id: "models.CharField[str, str]" = models.CharField(primary_key=True, max_length=255)

    objects = _NoRows()

    class Meta:
        abstract = True
        managed = False
        default_permissions = ("view",)
        base_manager_name = "objects"


class Account(_Section):
    pass


class Transaction(_Section):
    pass


class Hold(_Section):
    pass


class Report(_Section):
    pass
