import time

import pytest
from bank_simulator.app import create_app
from bank_simulator.banks import BANKS, database_urls
from bank_simulator.simulator import Simulator


@pytest.fixture(autouse=True, scope="session")
def own_databases():
    """A developer's own banks must never get the tests' transfers."""
    with pytest.MonkeyPatch.context() as patch:
        for bank in BANKS:
            patch.delenv(f"BANK_{bank.upper()}_URL", raising=False)
        yield


@pytest.fixture
def simulator(tmp_path):
    """The banks with no background work: a test relays when it chooses to."""
    simulator = Simulator(tmp_path, database_urls(tmp_path, {}))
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
