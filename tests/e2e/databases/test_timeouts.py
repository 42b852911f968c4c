"""No call hangs on a connection that has gone silent.

Each test takes the three languages side by side, since it waits for real timeouts. A machine that
stalls can time out any call, so whatever is not the subject is tried until it gets through.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import format_1
import pytest
from bank import assert_sound, balance, bank, transfer
from hosts import Refused, refused
from proxy import Proxy, patiently

pytestmark = pytest.mark.on("postgresql", "mysql")

TIMEOUT_MS = 500
KEY = "the key that gets no reply"
# The request that makes a commit final.
COMMITS = {"postgresql": KEY.encode(), "mysql": rb"COMMIT(?!TED)"}


@pytest.fixture
def in_each_language(hosts, database):
    """Runs `check(proxy, open, direct)`. `open` goes through the proxy, with a short timeout."""
    hosts["rust"].open(database.url)

    def run(check):
        def in_one(host):
            direct = bank(host.open(database.url, name=host.language))
            with Proxy(database) as proxy:

                def open(*import_from, name=host.language, timeout_ms=TIMEOUT_MS):
                    return host.open(proxy.url, *import_from, name=name, timeoutMs=timeout_ms)

                check(proxy, open, direct)

        with ThreadPoolExecutor() as threads:
            list(threads.map(in_one, hosts.values()))

    return run


def codes(results):
    return [result.get("error", {}).get("code") for result in results]


def test_a_commit_without_a_reply_is_unknown_and_the_handle_recovers(in_each_language, database):
    def check(proxy, open, direct):
        book = patiently(open)
        proxy.cut(COMMITS[database.kind], "silence")
        while not proxy.cuts:
            [result] = book.results([transfer(KEY, 10)])
        assert codes([result]) == ["outcome_unknown"]
        assert "the timeout passed with no reply" in result["error"]["message"]
        patiently(book.call, *transfer(KEY, 10))
        assert balance(direct) == patiently(balance, book) == 10
        assert_sound(direct)

    in_each_language(check)


def test_every_call_and_close_end_while_the_server_is_silent(in_each_language):
    def check(proxy, open, direct):
        book = patiently(open)
        proxy.freeze(new_ones_too=True)
        calls = [transfer("k"), ("ledger.account", {"id": "a"}), ("audit", {}), ("events", {})]
        results = book.results(calls, together=True)
        # Its accounts are not in the cache, so the transfer never got as far as its commit.
        assert codes(results) == ["storage_failed"] * len(calls)
        assert all("the timeout passed" in result["error"]["message"] for result in results)
        with refused("storage_failed", "the timeout passed (while connecting|before)"):
            open()

        proxy.is_frozen = False
        patiently(book.call, *transfer("k"))
        proxy.freeze(new_ones_too=True)
        book.close()
        assert balance(direct) == 1

    in_each_language(check)


def test_a_scan_and_an_import_have_the_timeout_for_each_step(in_each_language, tmp_path):
    def check(proxy, open, direct):
        export = tmp_path / direct.host.language
        direct.export(export)
        book = patiently(open)

        def outlasts_the_timeout(work):
            """It makes the proxy slower until the work takes longer, and must get through that."""
            proxy.delay, took = 0.02, 0
            while took <= TIMEOUT_MS / 1000:
                proxy.delay += 0.01
                took = patiently(timed, work)
            proxy.delay = 0

        def timed(work):
            start = time.monotonic()
            work()
            return time.monotonic() - start

        outlasts_the_timeout(lambda: open(export, name=f"{export.name} {time.monotonic()}"))
        outlasts_the_timeout(lambda: assert_sound(book))
        proxy.cut(b"never", "silence")
        while not proxy.cuts:
            with refused("storage_failed", "the timeout passed"):
                open(export, name=f"{export.name} never")

    in_each_language(check)


@pytest.mark.on("postgresql")
def test_a_step_of_a_migration_has_the_timeout(hosts, database):
    format_1.load(database)
    for host in hosts.values():
        with Proxy(database) as proxy:
            proxy.cut(rb"LOCK TABLE", "silence")
            with pytest.raises(Refused) as raised:
                host.open(proxy.url, timeoutMs=TIMEOUT_MS)
            assert not proxy.cuts or "holdbook migrate" in str(raised.value)
    assert_sound(hosts["rust"].open(database.url))


@pytest.mark.on("sqlite", "postgresql")
@pytest.mark.slow(1)
def test_a_wait_for_a_lock_ends_before_the_timeout_does(host, database):
    bank(host.open(database.url))
    book = patiently(lambda: host.open(database.url, timeoutMs=1200))
    with database.locked("a"), refused("lock_timeout", "600 ms"):
        patiently(book.call, *transfer("k"))


@pytest.mark.on("sqlite")
def test_a_timeout_has_limits(host, database):
    for timeout_ms in [0, 86_400_001]:
        with refused("invalid_input", "timeout: must be a millisecond to a day"):
            host.open(database.url, timeoutMs=timeout_ms)
