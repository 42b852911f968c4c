"""A test that takes `desk` runs with the Python runner and with the Node runner."""

import io
import json
import subprocess
import traceback
from contextlib import ExitStack, closing
from datetime import datetime, timezone
from pathlib import Path

import pytest
from servers import API_KEY, Server

import holdbook

MAX_ROUNDS = 400


class Desk:
    """A book with the network `net`, whose time jumps to each step as it falls due."""

    def __init__(self, url, node_host, stack):
        self.url, self.node_host, self.stack, self.errors = url, node_host, stack, []
        self.now = datetime(2030, 1, 1, tzinfo=timezone.utc)
        self.book = stack.enter_context(holdbook.open(url, clock=lambda: self.now))
        self.chain = self.book.chain

    def serve(self, node):
        return self.stack.enter_context(closing(Server(node)))

    def start(self, signer=None, **options):
        """Makes a new runner."""
        options["network"] = "net"
        if self.node_host:
            remote = signer and {
                "signer": {"address": signer.address, "url": self.serve(signer).url}
            }
            self.order = {"book": self.url} | options | (remote or {})
        else:
            self.runner = holdbook.Runner(self.book, signer=signer, on_error=self.hear, **options)

    def hear(self, error):
        self.errors.append("".join(traceback.format_exception(error)))

    def work(self):
        self.now = max(self.now, self.chain.next_step_at("net") or self.now)
        if not self.node_host:
            return self.runner.work()
        order, self.order = self.order | {"now": self.now.isoformat()}, {}
        print(json.dumps(order), file=self.node_host.stdin, flush=True)
        answer = json.loads(self.node_host.stdout.readline())
        self.errors += answer["errors"]
        return answer["done"]

    def until(self, reached):
        for _ in range(MAX_ROUNDS):
            if reached():
                return
            self.work()
        raise AssertionError(f"{self.chain.open_intents('net')} {self.errors[-3:]}")

    def pay(self, wallet, **transfer):
        self.chain.add_wallet(network="net", address=wallet)
        self.id = self.chain.transfer(key="pay", network="net", wallet=wallet, **transfer).id

    @property
    def intent(self):
        return self.chain.intent(self.id)

    def finish(self):
        self.until(lambda: self.intent.due_at is None)
        return self.intent.status

    def told(self):
        """All that was stored or logged."""
        self.book.export(text := io.StringIO())
        return text.getvalue() + "".join(self.errors)


@pytest.fixture(scope="session", params=["python", "node"])
def node_host(request):
    if request.param == "python":
        yield None
        return
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", Path(__file__).with_name("host.mjs")], **pipes) as process:
        yield process


@pytest.fixture
def desk(node_host, tmp_path):
    with ExitStack() as stack:
        yield (desk := Desk(f"sqlite:///{tmp_path}/book.db", node_host, stack))
        assert API_KEY not in desk.told()
        assert desk.book.audit().ok
