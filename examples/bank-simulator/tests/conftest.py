import time

import pytest
from bank_simulator.app import create_app
from bank_simulator.banks import BANKS, database_urls
from bank_simulator.simulator import Simulator
from servers import Mariadb, Postgresql


def pytest_addoption(parser):
    parser.addoption("--servers", action="store_true", help="keep no bank in a SQLite file")


@pytest.fixture(autouse=True, scope="session")
def own_databases():
    """A developer's own banks must never get the tests' transfers."""
    with pytest.MonkeyPatch.context() as patch:
        for bank in BANKS:
            patch.delenv(f"BANK_{bank.upper()}_URL", raising=False)
        yield


@pytest.fixture(scope="session")
def servers():
    with Postgresql() as postgresql, Mariadb() as mariadb:
        yield postgresql, mariadb


@pytest.fixture(scope="session")
def new_databases(servers):
    """Gives the variables that put Seoul and Incheon on PostgreSQL, and the others on MariaDB."""
    return lambda: {
        f"BANK_{bank.upper()}_URL": server.new_database()
        for bank, server in zip(BANKS, servers * 2, strict=True)
    }


@pytest.fixture
def urls(request, tmp_path):
    on_servers = request.config.getoption("servers")
    return database_urls(tmp_path, request.getfixturevalue("new_databases")() if on_servers else {})


@pytest.fixture
def simulator(tmp_path, urls):
    """The banks with no background work: a test relays when it chooses to."""
    simulator = Simulator(tmp_path, urls)
    yield simulator
    for book in simulator.books.values():
        book.close()


@pytest.fixture
def web(simulator):
    return create_app(simulator).test_client()


@pytest.fixture
def pay(web):
    def pay(key="k", bank="seoul", /, **changes):
        body = {"source": "1001", "destination": "1002", "amount": "5000"} | changes
        return web.post(f"/api/banks/{bank}/transfers", json=body, headers={"Idempotency-Key": key})

    return pay


@pytest.fixture
def eventually():
    def eventually(condition):
        deadline = time.monotonic() + 90
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return result

    return eventually
