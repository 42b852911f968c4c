"""One small service and one browser, for all the tests that can share them."""

import pytest
from browsing import SIZES, Windows
from chromium import launch_options
from playwright.sync_api import expect, sync_playwright
from service import CHEAP_PASSWORDS, HELD_WEBHOOKS, PATIENCE_SECONDS, WIDGET, Buyer, running

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    options = ["--blocks", "3", "--standing", "20", *WIDGET, *CHEAP_PASSWORDS, *HELD_WEBHOOKS]
    with running(tmp_path_factory.mktemp("service"), *options) as service:
        service.configure(pollMs=700, nearPollMs=700)
        yield service


@pytest.fixture
def buyer(service):
    return Buyer(service).enter()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        yield browser
        browser.close()


@pytest.fixture(scope="session", params=SIZES)
def sized_windows(request, browser):
    windows = Windows(browser, request.param)
    yield windows
    windows.context.close()


@pytest.fixture
def windows(sized_windows):
    """A browser at each size, which nobody is signed in to."""
    yield sized_windows
    assert sized_windows.reset() == []
