"""Chromium at a desktop's size or a phone's. With SCREENSHOTS=folder, it saves each picture."""

import os
import re

from playwright.sync_api import expect
from service import PATIENCE_SECONDS

SIZES = {
    "desktop": {"viewport": {"width": 1280, "height": 860}},
    "phone": {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True},
}

# While `lost` is set, a request whose path matches is carried out, and its reply never arrives.
LOSE_REPLIES = """{
  const send = fetch;
  window.fetch = async (path, request) => {
    const response = await send(path, request);
    const name = `${request?.method ?? "GET"} ${path}`;
    if (window.lost && name.match(window.lost)) throw new TypeError("Failed to fetch");
    return response;
  };
}"""


class Windows:
    def __init__(self, browser, size):
        self.size, self.errors = size, []
        self.context = browser.new_context(**SIZES[size], reduced_motion="reduce")
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.context.add_init_script(LOSE_REPLIES)
        self.context.on("weberror", lambda error: self.errors.append(error.error))
        self.first = Tab(self)

    def open(self, service, buyer=None, path="/"):
        """The first tab, in which `buyer` is signed in."""
        for name, value in buyer.cookies.items() if buyer else []:
            where = {"domain": "127.0.0.1", "path": "/api/session" if name == "refresh" else "/"}
            self.context.add_cookies([{"name": name, "value": value, **where}])
        self.first.page.goto(service.url + path)
        return self.first

    def another_tab(self, url):
        tab = Tab(self)
        tab.page.goto(url)
        return tab

    def reset(self):
        """Gives the errors that the pages' scripts have thrown."""
        for page in self.context.pages[1:]:
            page.close()
        self.first.page.unroute_all(behavior="ignoreErrors")
        self.first.page.goto("about:blank")
        self.context.clear_cookies()
        errors, self.errors = self.errors, []
        return errors


class Tab:
    def __init__(self, windows):
        self.size, self.page = windows.size, windows.context.new_page()
        self.touch = self.size == "phone"

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=isinstance(name, str))

    def press(self, control):
        """Taps or clicks a locator, or the button of this name."""
        control = self.button(control) if isinstance(control, str | re.Pattern) else control
        control.tap() if self.touch else control.click()

    def seat(self, row, number):
        return self[f"#seats [aria-label^='Row {row}, seat {number},']"]

    def heading(self, text):
        expect(self["#panel h2:visible"]).to_have_text(text)

    def message(self, text, where="#problem"):
        """Waits until the buyer can read this without scrolling."""
        expect(self[where]).to_contain_text(text)
        expect(self[where]).to_be_in_viewport(ratio=1)

    def lose_replies(self, pattern):
        self.page.evaluate("pattern => { window.lost = pattern }", pattern)

    def picture(self, name, whole=True):
        """Also checks that nothing is wider than the screen."""
        width = SIZES[self.size]["viewport"]["width"]
        assert self.page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.wait_for_timeout(700)
            self.page.screenshot(path=f"{folder}/{self.size}-{name}.png", full_page=whole)
