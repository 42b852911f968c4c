"""A running service, its buyers as the HTTP API sees them, and its staff."""

import contextlib
import http.client
import json
import os
import sqlite3
import subprocess
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

import holdbook

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = os.environ.get("TICKET_SERVICE", ROOT / "target/debug/ticket-service")
PATIENCE_SECONDS = int(os.environ.get("PATIENCE_SECONDS", "120"))
PERFORMANCE = "opening-night"
PASSWORD = "correct horse"
TWO_ADULTS = "312000"
CHEAP_PASSWORDS = ["--password-memory-kib", "8"]
# No webhook comes until a test calls `deliver_webhooks`.
HELD_WEBHOOKS = ["--webhook-seconds", "60000"]
WIDGET = ["--widget", ROOT / "bindings-wasm/dist"]


def eventually(look):
    """The first answer of `look` that is true."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def keyed(**fields):
    return {"key": str(uuid.uuid4()), **fields}


def new_email():
    return f"{uuid.uuid4().hex[:8]}@example.com"


def seat_names(seats):
    return [{name: seat[name] for name in ["block", "row", "number"]} for seat in seats]


class Service:
    def __init__(self, folder, url):
        self.url, self.secrets, self.file = url, folder / "secrets", folder / "tickets.db"
        self.ahead = timedelta()
        self.book = holdbook.open(
            f"sqlite:///{self.file}", name="tickets", clock=lambda: datetime.now(UTC) + self.ahead
        )

    def send(self, path, body=None, headers=None):
        """The status, the JSON and the Set-Cookie lines of the reply."""
        address = self.url.removeprefix("http://")
        connection = http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection):
            headers = {"content-type": "application/json", **(headers or {})}
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            return reply.status, json.load(reply), reply.headers.get_all("set-cookie", [])

    def sql(self, statement, *values):
        """Runs one statement on the service's own tables."""
        connection = sqlite3.connect(self.file, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection), connection:
            return connection.execute(statement, values).fetchall()

    def staff(self, operation, request, minutes_ahead=0):
        """Calls the book. A call from the future settles the deadlines until then, for good."""
        self.ahead = timedelta(minutes=minutes_ahead)
        try:
            return self.book.call(f"ticketing.{operation}", request)
        finally:
            self.ahead = timedelta()

    def let_pass(self, minutes):
        self.staff("availability", {"performance": PERFORMANCE}, minutes_ahead=minutes)

    def configure(self, **settings):
        self.staff("configure_performance", keyed(id=PERFORMANCE, **settings))

    def sell(self, **choice):
        """Sells seats for cash at the box office."""
        till = {"buyer": "till", "channel": "box_office"}
        hold = self.staff("hold_seats", keyed(performance=PERFORMANCE, **till, **choice))
        order = self.staff("place_order", keyed(hold=hold["id"], **till))
        paid = {"order": order["id"], "result": "succeeded", "amount": order["total"]}
        self.staff("record_payment", {"providerId": f"cash-{order['id']}", **paid})
        return order

    def deliver_webhooks(self):
        self.sql("UPDATE provider_charges SET report_at = 0 WHERE report_at IS NOT NULL")
        eventually(lambda: not self.sql("SELECT 1 FROM provider_charges WHERE report_at >= 0"))

    def refunds(self, order):
        """The amounts that the provider has paid back for an order."""
        query = "SELECT amount FROM provider_refunds WHERE charge = ?"
        return [amount for (amount,) in self.sql(query, f"charge-{order}")]


@contextlib.contextmanager
def running(folder, *options, port="0"):
    command = [PROGRAM, "serve", "--port", port, "--attached", *options]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as process:
        service = Service(folder, process.stdout.readline().split()[-1])
        with service.book:
            yield service


class Visitor:
    """A browser's cookies."""

    def __init__(self, service, cookies=()):
        self.service, self.cookies, self.cookie_lines = service, dict(cookies), {}

    def send(self, path, body=None):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        body = None if body is None else json.dumps(body)
        status, reply, lines = self.service.send(f"/api/{path}", body, {"cookie": cookie})
        for line in lines:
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


class Buyer(Visitor):
    """A visitor with a new account."""

    def __init__(self, service):
        super().__init__(service)
        self.credentials = {"email": new_email(), "password": PASSWORD}
        self.id = self.ask("accounts", self.credentials)["id"]

    def join(self, count=2, **options):
        self.ask("options", keyed(count=count, **options))
        self.ask("queue", {})
        return self

    def skip_check(self):
        verdict = keyed(performance=PERFORMANCE, buyer=self.id, verdict="pass")
        self.service.staff("record_verdict", verdict)
        return self

    def enter(self, count=2, **options):
        self.skip_check().join(count, **options)
        eventually(lambda: self.ask("queue")["status"] == "admitted")
        return self

    def hold(self, block="101"):
        return self.ask("holds", keyed(block=block))

    def order(self):
        return self.ask("orders", keyed(hold=self.hold()["id"], expectedTotal=TWO_ADULTS))

    def buy(self):
        path = f"orders/{self.order()['id']}"
        self.ask(f"{path}/pay", {"declined": False})
        self.service.deliver_webhooks()
        return self.ask(path)
