"""A test with a database runs on all three, unless it is marked `on` or has its own `kind`."""

import signal
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "databases"))

from callers import Shop
from database import Database
from servers import Mariadb, Mysql, Postgresql

KINDS = ["sqlite", "postgresql", "mysql"]


def pytest_addoption(parser):
    parser.addoption("--mysql", type=Path, help="the folder of mysqld, to use in place of MariaDB")
    parser.addoption("--rounds", type=int, default=1, help="of the tests that race")


def pytest_configure(config):
    # So that the fixtures still stop their servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    config.addinivalue_line("markers", "on(*values): only on these databases")


def pytest_generate_tests(metafunc):
    given = [str(mark.args[0]) for mark in metafunc.definition.iter_markers("parametrize")]
    if "kind" in metafunc.fixturenames and not any("kind" in names for names in given):
        only = metafunc.definition.get_closest_marker("on")
        metafunc.parametrize("kind", only.args if only else KINDS)


@pytest.fixture(scope="session")
def postgresql():
    with Postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def mysql(request):
    programs = request.config.getoption("mysql")
    with Mysql(programs) if programs else Mariadb() as server:
        yield server


@pytest.fixture(scope="session")
def server_urls():
    return {}


@pytest.fixture
def empty(request, tmp_path, server_urls):
    """Gives one of the test's databases of a kind, emptied. That is quicker than making one."""

    def empty(kind, name="book"):
        if kind == "sqlite":
            return Database(kind, f"sqlite:///{tmp_path}/{name}.db")
        server = request.getfixturevalue(kind)
        if (kind, name) not in server_urls:
            server_urls[kind, name] = server.new_database()
        database = Database(kind, server_urls[kind, name], server)
        # A transaction that a failed test left open would keep the tables from being dropped.
        database.disconnect()
        schema = (
            "SCHEMA public" if kind == "postgresql" else f"DATABASE {database.engine.url.database}"
        )
        with database.engine.connect() as connection:
            connection.exec_driver_sql(f"DROP {schema}{' CASCADE' * (kind == 'postgresql')}")
            connection.exec_driver_sql(f"CREATE {schema}")
        return database

    return empty


@pytest.fixture
def database(kind, empty):
    return empty(kind)


@pytest.fixture(scope="session")
def shop_databases():
    return {}


@pytest.fixture
def shop(kind, empty, shop_databases):
    """A new book and no orders, in tables that the tests on a server share."""
    if kind == "sqlite" or kind not in shop_databases:
        shop_databases[kind] = empty(kind, "shop")
        shop_databases[kind].sql("CREATE TABLE orders (id INTEGER PRIMARY KEY)")
    with Shop(shop_databases[kind]) as shop:
        yield shop
