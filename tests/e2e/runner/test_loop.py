"""The Python runner's options and its `run`, with no node. loop.test.js has the same for Node."""

import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import pytest

import holdbook

MOMENT = timedelta(milliseconds=1)
WALLET = "0x" + "11" * 20
SIGNER = SimpleNamespace(address=WALLET, sign_transaction=None)


def runner(book, **changes):
    options = {"network": "local", "rpc": lambda method, params: None, "signer": SIGNER}
    return holdbook.EvmRunner(book, **options | changes)


@pytest.fixture
def book(tmp_path):
    with holdbook.open(f"sqlite:///{tmp_path}/book.db", lock_timeout=MOMENT) as book:
        book.chain.add_network(id="local", family="evm", chain_id=1, max_fee=10**9)
        book.chain.add_wallet(network="local", address=WALLET)
        book.chain.transfer(key="pay", network="local", wallet=WALLET, destination=WALLET, amount=1)
        yield book


@pytest.mark.parametrize(
    ("field", "value"),
    [("rpc", "a URL"), ("signer", "a key"), ("concurrency", 0), ("poll", 1)],
)
def test_a_bad_option_is_named(book, field, value):
    with pytest.raises(holdbook.InvalidInput, match=f"^{field}: "):
        runner(book, **{field: value})


@pytest.mark.parametrize(("field", "value"), [("bundler", ["ws://node"]), ("reads", "all")])
def test_a_bad_option_of_any_family_is_named(book, field, value):
    with pytest.raises(holdbook.InvalidInput, match=f"^{field}: "):
        holdbook.Runner(book, network="local", rpc=unreachable, **{field: value})


def test_run_ends_on_an_error_that_waiting_cannot_mend(book):
    with pytest.raises(holdbook.NetworkNotFound):
        runner(book, network="other").run()
    with pytest.raises(holdbook.TreasuryNotFound):
        holdbook.Runner(book, network="local", rpc=unreachable).run()
    # The loops that read have no error, and end with the one that has.
    stop = threading.Event()
    stranger = SimpleNamespace(address="0x" + "22" * 20, sign_transaction=None)
    with pytest.raises(holdbook.WalletNotFound):
        holdbook.Runner(book, network="local", rpc=unreachable, signer=stranger).run(stop)
    assert not stop.is_set()
    book.close()
    with pytest.raises(holdbook.BookClosed):
        runner(book).run()


def test_run_outlasts_a_locked_database(book, tmp_path):
    stop, heard = threading.Event(), []
    with closing(sqlite3.connect(tmp_path / "book.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")

        def on_error(error):
            heard.append(error.code)
            other.rollback()

        def rpc(method, params):
            if method == "eth_chainId":
                return "0x1"
            heard.append(method)
            stop.set()
            return "0x7"

        runner(book, rpc=rpc, on_error=on_error, poll=MOMENT).run(stop)
    assert heard == ["lock_timeout", "eth_getTransactionCount"]
    assert book.chain.wallet(network="local", address=WALLET).next_nonce == 7


def unreachable(method, params):
    raise OSError("no answer from https://node.example/v3/an-api-key")


def test_an_api_key_reaches_neither_the_book_nor_the_log(book, caplog):
    assert runner(book, rpc=unreachable).work() == 1
    (intent,) = book.chain.stuck_intents("local").items
    assert intent.detail == "OSError: no answer from https:…"
    assert intent.detail in caplog.text and "an-api-key" not in caplog.text


def test_a_handler_that_raises_stops_nothing(book, caplog):
    assert runner(book, rpc=unreachable, on_error=lambda error: 1 / 0).work() == 1
    (intent,) = book.chain.stuck_intents("local").items
    assert intent.problem == "node_failed" and "ZeroDivisionError" in caplog.text


def test_stopping_ends_a_wait_for_a_rate_limit_and_the_step_is_reported(book):
    # The wait would outlast any test.
    book.chain.configure_network("local", key="patient", lease_ms=86_400_000)
    stop, limit = threading.Event(), {"error": {"code": 429, "message": "too fast"}}
    runner(book, rpc=lambda method, params: limit, on_error=lambda error: stop.set()).run(stop)
    (intent,) = book.chain.stuck_intents("local").items
    assert intent.detail == "too fast"


def test_a_runner_on_a_daemon_thread_lets_its_process_exit():
    program = """
import threading, types, holdbook
book, wallet, called = holdbook.open(), "0x" + "11" * 20, threading.Event()
book.chain.add_network(id="local", family="evm", chain_id=1, max_fee=1)
book.chain.add_wallet(network="local", address=wallet)
book.chain.transfer(key="pay", network="local", wallet=wallet, destination=wallet, amount=1)
signer = types.SimpleNamespace(address=wallet, sign_transaction=None)
runner = holdbook.Runner(book, network="local", rpc=lambda *_: called.set(), signer=signer)
threading.Thread(target=runner.run, daemon=True).start()
called.wait()
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=600)
