"""The Python runner, with an eth-account key. hosts.py describes what it speaks."""

import json
import os
import signal
import sys
import threading
from datetime import datetime, timedelta
from functools import partial
from types import SimpleNamespace

import sqlalchemy.dialects.sqlite  # noqa: F401 (loaded once, before the forks)
from eth_account import Account
from nodes import reply_of

import holdbook


def faulty(call, fault):
    def with_fault(*arguments):
        # A new runner asks this first, and the fault is for the step's own call.
        if arguments[0] == "eth_chainId":
            return call(*arguments)
        if fault == "refuse":
            raise holdbook.SignerRefusal("not approved")
        if fault == "throw":
            raise OSError("no answer from /an-api-key")
        if fault == "flood":
            return "0" * (7 << 20)
        if fault == "die after":
            call(*arguments)
        os.kill(os.getpid(), signal.SIGKILL)

    return with_fault


opened = SimpleNamespace(url=None, book=None, now=None)


def open_book(url):
    if url != opened.url:
        if opened.book:
            opened.book.close()
        clock = opened.now and (lambda: datetime.fromisoformat(opened.now))
        opened.url, opened.book = url, holdbook.open(url, clock=clock)
    return opened.book


def serve(order):
    rpc, signer = partial(reply_of, order["rpc"]), Account.from_key(order["key"])
    if fault := order.get("fault"):
        rpc, sign = faulty(rpc, fault), faulty(signer.sign_transaction, fault)
        signer = SimpleNamespace(address=signer.address, sign_transaction=sign)
    opened.now = order.get("now")
    book, errors = open_book(order["book"]), []
    runner = holdbook.EvmRunner(
        book,
        network="local",
        rpc=rpc,
        signer=signer,
        poll=timedelta(milliseconds=100),
        on_error=errors.append,
    )
    if "transfers" not in order:
        return {"steps": runner.work(), "errors": len(errors)}
    stop = threading.Event()
    running = threading.Thread(target=runner.run, args=[stop])
    running.start()
    made = [book.call("chain.transfer", transfer)["id"] for transfer in order["transfers"]]
    print(json.dumps(made), flush=True)
    sys.stdin.readline()
    stop.set()
    running.join()
    return {"errors": len(errors)}


# A killed process is followed by a fork of this one, since the imports take a second.
while os.fork():
    status = os.waitstatus_to_exitcode(os.wait()[1])
    if status != -signal.SIGKILL:
        sys.exit(status)
    print(json.dumps("killed"), flush=True)

for line in sys.stdin:
    print(json.dumps(serve(json.loads(line))), flush=True)
