"""A test that takes `host` and `database` runs on all nine pairs of language and database.

One that is marked `slow` takes a third of them. That suits whatever the core decides by itself.
"""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from database import Database
from hosts import COMMANDS, Host
from servers import Mariadb, Mysql, PgBouncer, Postgresql

LANGUAGES = list(COMMANDS)
SERVERS = ["postgresql", "mysql"]
KINDS = ["sqlite", *SERVERS]
SCHEMAS = "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema'"


def pytest_addoption(parser):
    parser.addoption("--all-pairs", action="store_true", help="ignore the `slow` marks")
    parser.addoption("--mysql", type=Path, help="the folder of mysqld, to use in place of MariaDB")
    parser.addoption("--kills", type=int, default=18, help="how many writers to kill, at least")
    parser.addoption("--rounds", type=int, default=1, help="of kills under contention")
    parser.addoption("--open-holds", type=int, default=1000, help="of 4 KB, in the large book")
    parser.addoption("--seed", type=int, default=0, help="for the moments of the kills")


def pytest_configure(config):
    # So that the fixtures still stop their servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    config.addinivalue_line("markers", "on(*values): only on these databases")
    config.addinivalue_line("markers", "slow(third, only): on a third of the pairs, or one of it")


def pytest_generate_tests(metafunc):
    if "kind" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("on")
        metafunc.parametrize("kind", only.args if only else KINDS)
    if "language" in metafunc.fixturenames:
        metafunc.parametrize("language", LANGUAGES)


def pytest_collection_modifyitems(config, items):
    """Each third of the pairs has every language and every database once. `None` has no pair."""

    def is_run(item):
        slow = item.get_closest_marker("slow")
        if config.getoption("all_pairs") or not slow:
            return True
        params = item.callspec.params
        kind, language = KINDS.index(params["kind"]), LANGUAGES.index(params["language"])
        return (kind + language) % 3 == slow.args[0] and slow.kwargs.get("only") in (None, language)

    config.hook.pytest_deselected(items=[item for item in items if not is_run(item)])
    items[:] = filter(is_run, items)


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
def pgbouncer(postgresql):
    with PgBouncer(postgresql) as bouncer:
        yield bouncer


@pytest.fixture(scope="session")
def server_urls():
    return {}


@pytest.fixture
def empty(request, tmp_path, server_urls):
    """Gives the test's database of a kind, emptied. That is much quicker than making one."""

    def empty(kind):
        if kind == "sqlite":
            for file in tmp_path.glob("book.db*"):
                file.unlink()
            return Database(kind, f"sqlite:///{tmp_path}/book.db")
        server = request.getfixturevalue(kind)
        if kind not in server_urls:
            server_urls[kind] = server.new_database()
        database = Database(kind, server_urls[kind], server)
        name = database.engine.url.database
        schema = "SCHEMA public" if kind == "postgresql" else f"DATABASE {name}"
        with database.engine.connect() as connection:
            if kind == "postgresql":
                for (each,) in connection.exec_driver_sql(SCHEMAS).all():
                    connection.exec_driver_sql(f'DROP SCHEMA "{each}" CASCADE')
            else:
                connection.exec_driver_sql(f"DROP {schema}")
            connection.exec_driver_sql(f"CREATE {schema}")
        return database

    return empty


@pytest.fixture
def database(kind, empty):
    return empty(kind)


@pytest.fixture(scope="session")
def running_hosts():
    with ExitStack() as stack:
        yield stack, {}


@pytest.fixture
def hosts(running_hosts):
    """A host for each language. They outlive the test, but its books do not."""
    stack, hosts = running_hosts
    for language in LANGUAGES:
        if language not in hosts or hosts[language].process.poll() is not None:
            hosts[language] = stack.enter_context(Host(language))
    yield hosts
    for host in hosts.values():
        host.close_books()


@pytest.fixture
def threads(hosts):
    """For calls that wait. They end before the hosts' books are closed."""
    with ThreadPoolExecutor() as threads:
        yield threads


@pytest.fixture
def host(hosts, language):
    return hosts[language]


@pytest.fixture
def other(hosts, language):
    """Another process, in another language."""
    return hosts[LANGUAGES[LANGUAGES.index(language) - 1]]
