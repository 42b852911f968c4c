from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from holdbook.django._backend import make_book
from holdbook.django._settings import configured


def make_tables_and_book(_: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.alias == configured().database:
        make_book(with_tables=True)


def section(name: str) -> migrations.CreateModel:
    return migrations.CreateModel(
        name,
        [("id", models.CharField(primary_key=True, max_length=255, serialize=False))],
        {
            "abstract": False,
            "managed": False,
            "default_permissions": ("view",),
            "base_manager_name": "objects",
        },
    )


class Migration(migrations.Migration):
    initial = True
    # The core begins and ends its own transactions.
    atomic = False

    operations = (
        *map(section, ["Account", "Transaction", "Hold", "Report"]),
        # Going back never drops a ledger.
        migrations.RunPython(make_tables_and_book, migrations.RunPython.noop),
    )
