"""Several workers that each open the banks for themselves, without `--preload`."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from bank_simulator.app import MAX_BODY_BYTES
from bank_simulator.banks import CUSTOMERS, opening_balance
from bank_simulator.client import Client
from bank_simulator.demo import balances, wait_until_nothing_is_pending
from bank_simulator.generator import Order
from bank_simulator.server import running

WORKERS = 3


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("banks")
    log = [f"--access-logfile={folder}/access.log", "--access-logformat=%(p)s %(U)s %(s)s"]
    with running(folder, f"--workers={WORKERS}", *log) as server:
        yield server


def ask_every_worker(server, eventually, path):
    """The status that each worker gives, by process id."""
    log = server.folder / "access.log"
    earlier = len(log.read_text().splitlines())

    def ask(_):
        with closing(Client(server.address)) as client:
            client.request("GET", path)

    def all_answered():
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(ask, range(16)))
        lines = [line.split() for line in log.read_text().splitlines()[earlier:]]
        found = {int(pid.strip("<>")): int(status) for pid, asked, status in lines if asked == path}
        return found if len(found) >= WORKERS else None

    return eventually(all_answered)


def test_a_switch_reaches_every_worker(server, eventually):
    server.call("PUT", "/api/faults", {"down": ["daegu"]})
    statuses = ask_every_worker(server, eventually, "/api/banks/daegu/accounts/1001")
    server.call("PUT", "/api/faults", {})
    assert list(statuses.values()) == [503] * WORKERS


def test_one_key_sent_at_once_to_all_workers_has_one_effect(server):
    order = Order("once", "seoul", "1001", "1002", 7)

    def send(_):
        with closing(Client(server.address)) as client:
            return order.send(client).body

    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(send, range(32)))
    assert len({answer["id"] for answer in answers}) == 1
    assert [answer["replayed"] for answer in answers].count(False) == 1


def test_a_chunked_body_past_the_limit_is_refused_and_not_cut_short(server):
    with closing(HTTPConnection(*server.address)) as connection:
        chunks = [b"{}", b" " * MAX_BODY_BYTES]
        connection.request("PUT", "/api/faults", chunks, {"Content-Type": "application/json"})
        assert connection.getresponse().status == 413


def test_the_generator_and_the_relay_go_on_when_their_worker_dies(server, eventually):
    def progress():
        return server.call("GET", "/api/generator")["progress"]

    workers = ask_every_worker(server, eventually, "/api/generator")
    server.call("PUT", "/api/generator", {"running": True, "rate": 30})
    eventually(lambda: progress()["answers"].get("accepted"))
    for pid in workers:
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: not set(ask_every_worker(server, eventually, "/api/faults")) & set(workers))

    before = balances(server)
    eventually(lambda: balances(server) != before)
    server.call("PUT", "/api/generator", {"running": False})

    def all_the_money_is_there():
        wait_until_nothing_is_pending(server)
        return sum(balances(server).values()) == 4 * sum(map(opening_balance, CUSTOMERS))

    eventually(all_the_money_is_there)
    assert server.call("GET", "/api/reconciliation")["ok"]
