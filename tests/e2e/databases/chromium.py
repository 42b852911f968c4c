"""The browser that the tests of pages use. As a script, it prints how to start it, as JSON."""

import json

from servers import find_program

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def launch_options():
    """For Playwright's `chromium.launch`."""
    program = find_program("chromium-headless-shell", "chromium-headless-shell")
    return {"executable_path": str(program), "args": FLAGS}


if __name__ == "__main__":
    print(json.dumps(launch_options()))
