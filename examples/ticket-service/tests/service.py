"""A running service, and its buyers as the HTTP API sees them."""

import contextlib
import http.client
import json
import os
import subprocess
import time
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = os.environ.get("TICKET_SERVICE", ROOT / "target/debug/ticket-service")
PATIENCE_SECONDS = 120


def eventually(look):
    """The first answer of `look` that is true."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Service:
    def __init__(self, folder, url):
        self.url, self.secrets = url, folder / "secrets"
        self.database = f"sqlite:///{folder}/tickets.db"

    def send(self, path, body=None, headers=None):
        """The status, the JSON and the Set-Cookie line of the reply."""
        address = self.url.removeprefix("http://")
        connection = http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection):
            headers = {"content-type": "application/json", **(headers or {})}
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            return reply.status, json.load(reply), reply.getheader("set-cookie")


@contextlib.contextmanager
def running(folder, *options):
    command = [PROGRAM, "serve", "--port", "0", "--attached", *options]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as process:
        yield Service(folder, process.stdout.readline().split()[-1])


class Buyer:
    def __init__(self, service):
        self.service, self.cookies, self.cookie_lines = service, {}, {}
        self.ask("session", {})

    def send(self, path, body=None):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        body = None if body is None else json.dumps(body)
        status, reply, line = self.service.send(f"/api/{path}", body, {"cookie": cookie})
        if line:
            name, value = line.split(";")[0].split("=")
            self.cookies[name], self.cookie_lines[name] = value, line
        return status, reply

    def ask(self, path, body=None):
        status, reply = self.send(path, body)
        assert status < 300, reply
        return reply

    def refusal(self, path, body=None):
        status, reply = self.send(path, body)
        return status, reply.get("code")

    def join(self, count=2):
        self.ask("options", keyed(count=count))
        self.id = self.ask("queue", {})["buyer"]
        return self

    def enter(self, count=2):
        self.join(count)
        eventually(lambda: self.ask("queue")["status"] == "admitted")
        return self

    def hold(self, block="101"):
        return self.ask("holds", keyed(block=block))


def keyed(**fields):
    return {"key": str(uuid.uuid4()), **fields}
