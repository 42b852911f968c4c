"""The tests' own servers, of which several run side by side."""

import pytest


@pytest.mark.on("mysql")
def test_a_server_keeps_its_temporary_tables_where_no_other_deletes_them(database):
    assert database.sql("SELECT @@tmpdir") == [(str(database.server.folder),)]
