"""Writers in three languages mix all four machines, while their cluster loses the node that takes
writes. A proxy stands for the address that moves to the new one. No handle is opened again."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from bank import assert_sound, balance, events, held, transfer
from clusters import Galera, PostgresqlPair
from conftest import LANGUAGES
from database import Database, wait_until
from hosts import refused
from proxy import Proxy
from test_contention import Client, check_answers, check_order, consume, follow, write
from test_workers import Mailbox, work
from workload import FUNDS, set_up

WRITERS = 6
ANSWERS_FROM_EACH = 30
TIMEOUT_MS = 8000


class PatientClient(Client):
    # A commit that waits for the rest of its cluster keeps its locks.
    outage_codes = (*Client.outage_codes, "lock_timeout")


def on(server, database):
    return database.url.replace(f":{database.server.port}/", f":{server.port}/")


def survive(failures, cluster, kind, hosts, folder):
    database = Database(kind, cluster.writer.new_database(), cluster.writer)
    outages, written, numbered = [], threading.Event(), threading.Event()

    def run(work, client, done):
        with closing(client):
            process, result = client.host.process, work(client, done)
            assert client.host.process is process, f"{client.language} died"
            return result

    with Proxy(database) as proxy, ThreadPoolExecutor(WRITERS + 2) as threads:
        book = hosts["rust"].open(proxy.url)
        balances, mailbox = Counter(set_up(book, seats=WRITERS)), Mailbox(folder)
        for host in hosts.values():
            work(host.open(proxy.url, timeoutMs=TIMEOUT_MS), mailbox, lease_ms=2000, poll_ms=500)

        def client(name, language):
            return PatientClient(name, language, proxy, outages, timeoutMs=TIMEOUT_MS)

        writers = [client(f"w{n}", LANGUAGES[n % 3]) for n in range(WRITERS)]
        writing = [threads.submit(run, write, each, written) for each in writers]
        readers = [(consume, client("consumer", "node")), (follow, client("follower", "python"))]
        reading = [threads.submit(run, read, each, numbered) for read, each in readers]

        def wait_for_answers():
            goals = [len(each.answered) + ANSWERS_FROM_EACH for each in writers]

            def enough():
                for future in writing + reading:
                    assert not future.done(), future.result()
                return all(len(each.answered) >= n for each, n in zip(writers, goals, strict=True))

            wait_until(enough)

        try:
            wait_for_answers()
            check_standby(hosts, on(cluster.standby, database), book, folder)
            for failure in failures:
                outages.append("lost")
                failure(cluster, proxy)
                cluster.promote()
                proxy.port, proxy.down, proxy.is_frozen = cluster.writer.port, False, False
                wait_for_answers()
                outages.append("back")
            written.set()
            for future in writing:
                future.result()
            book = hosts["rust"].open(on(cluster.writer, database))
            offer = {"id": book.call("id_for", {"key": "offer"})}
            unsold = FUNDS // 2 - int(book.call("matching.offer", offer)["sold"])
            wait_until(lambda: held(book, "a") == unsold)
            feed = events(book)
        finally:
            written.set()
            numbered.set()

        for future in reading:
            assert future.result() == feed
        wait_until(lambda: not any(each["lag"] for each in book.call("consumers")["items"]))
        delivered = iter(mailbox.ids())
        assert all(event["id"] in delivered for event in feed)
        check_order(feed, writers)
        for writer in writers:
            balances.update(writer.balances)
        assert {id: balance(book, id) for id in balances} == dict(balances)
        check_answers(book, writers)
        assert_sound(book)
        for host in hosts.values():
            host.close_books()
    answers, again = sum(len(each.answered) for each in writers), len(mailbox.ids()) - len(feed)
    print(f"{kind}: {answers} answers, {len(feed)} events, {again} of them delivered again")


def check_standby(hosts, url, primary, folder):
    """Read-only handles on a node that takes no writes, while the writers go on."""
    known = events(primary)
    for host in hosts.values():
        report = host.open(url, readOnly=True)
        wait_until(lambda report=report: events(report)[: len(known)] == known)
        assert balance(report, "cash") < 0
        assert "mail" in [each["consumer"] for each in report.call("consumers")["items"]]
        assert_sound(report)
        assert report.export(folder / "export").count("\n") > 1
        with refused("read_only"):
            report.call(*transfer("on the standby"))
        report.close()


def crash(cluster, proxy):
    proxy.down = True
    cluster.writer.kill()


def vanish(cluster, proxy):
    """No client is told that its connection has ended."""
    proxy.freeze(new_ones_too=True)
    cluster.writer.kill()


def shut_down(cluster, proxy):
    proxy.down = True
    cluster.writer.stop()


def crash_after_losing_the_standby(cluster, proxy):
    """Commits wait for the standby until their callers time out and ask again. Any that is then
    acknowledged is lost with the primary."""
    cluster.standby.kill()
    time.sleep(2.5 * TIMEOUT_MS / 1000)
    crash(cluster, proxy)
    cluster.standby.start()


def test_postgresql_promotes_its_synchronous_standby(hosts, tmp_path):
    with PostgresqlPair() as cluster:
        failures = [crash, vanish, crash_after_losing_the_standby]
        survive(failures, cluster.start(), "postgresql", hosts, tmp_path)


def test_galera_moves_its_writers_to_another_node(hosts, tmp_path):
    """Two nodes are a majority of three, and one that leaves in good order is not counted."""
    with Galera() as cluster:
        survive([crash, shut_down], cluster.start(), "mysql", hosts, tmp_path)
