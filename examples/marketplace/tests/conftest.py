"""The shop as `make marketplace` starts it, and a customer's browser."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import pytest
from chromium import launch_options
from playwright.sync_api import expect, sync_playwright
from servers import PATIENCE_SECONDS, free_port

MANAGE = [sys.executable, Path(__file__).parents[1] / "manage.py"]

expect.set_options(timeout=60_000)


def pytest_addoption(parser):
    parser.addoption("--screenshots", type=Path, help="a folder for pictures of the pages")


class Shop:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.environment = os.environ | {"MARKETPLACE_FOLDER": str(folder)}

    def start(self):
        log = self.folder / "log"
        with log.open("w") as output:
            command = [*MANAGE, "start", f"--port={self.port}"]
            self.process = subprocess.Popen(
                command, env=self.environment, stdout=output, stderr=output
            )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                self.password = re.search(r"password (\S+)", log.read_text())[1]
                return
            time.sleep(0.05)
        raise RuntimeError(log.read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()

    def manage(self, *arguments):
        return subprocess.check_output([*MANAGE, *arguments], env=self.environment, text=True)

    def check(self):
        """The book is sound, and each order's price is held, paid out or charged back."""
        self.manage("holdbook", "audit")
        orders = json.loads(self.manage("dumpdata", "shop.Order"))
        accounts = json.loads(self.manage("holdbook", "balances", "--json"))
        paid = ("sellers:", "revenue:")
        takings = [each["balance" if each["id"].startswith(paid) else "held"] for each in accounts]
        returned = json.loads(self.manage("holdbook", "journal", "--kind=chargeback", "--json"))
        takings += [each["amount"] for each in returned]
        prices = [order["fields"]["price"] for order in orders]
        assert sum(map(Decimal, takings)) == sum(map(Decimal, prices))
        assert "Traceback" not in (self.folder / "log").read_text()


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("marketplace"))
    try:
        shop.start()
        yield shop
        shop.check()
    finally:
        shop.kill()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**launch_options())


@pytest.fixture
def customer(browser, shop):
    """Gives a new browser's page, at the products."""
    pages, urls, problems = [], [], []

    def customer(width=1100):
        page = browser.new_page(viewport={"width": width, "height": 640}, base_url=shop.url)
        pages.append(page)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: urls.append(request.url))
        page.goto("/")
        return page

    yield customer
    for page in pages:
        page.close()
    assert problems == []
    assert [url for url in urls if not url.startswith(shop.url)] == []


@pytest.fixture
def look(request):
    """Checks that a page fits its window, and takes its picture if that is wanted."""

    def look(page, name):
        page.wait_for_load_state()
        if folder := request.config.getoption("screenshots"):
            page.screenshot(
                path=folder / f"{name}-{page.viewport_size['width']}.png", full_page=True
            )
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name

    return look
