"""A test that takes `desk` runs on the book of its `frozen` fixture, opened in three ways."""

import pytest


@pytest.fixture
def file(tmp_path):
    return tmp_path / "copy.sqlite"


@pytest.fixture(params=["file", "export in SQLite", "export in memory"])
def desk(request, frozen, file):
    if request.param == "file":
        desk = frozen.open_file(frozen.copy(file))
    else:
        url = [f"sqlite:///{file}"] if "SQLite" in request.param else []
        desk = frozen.import_export(frozen.export, *url)
    with desk.book:
        yield desk
