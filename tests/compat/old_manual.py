"""The programs in the manual of the last release, from this repository's history."""

import re
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASE = "0f8b654"


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT, encoding="utf-8")


@cache
def pages():
    names = git("ls-tree", "--name-only", RELEASE, "README.md", "bindings-wasm/README.md", "docs/")
    return {
        name: git("show", f"{RELEASE}:{name}") for name in names.split() if name.endswith(".md")
    }


def programs(language):
    """Each program by a name of its own. A page's blocks continue each other, except that in
    TypeScript one that begins with an import begins a program."""
    found = {}
    for page, text in pages().items():
        number = 0
        for code in re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S):
            number += number == 0 or (language == "ts" and code.startswith("import "))
            name = re.sub(r"\W", "_", f"{page.removesuffix('.md').lower()} {number}")
            found[name] = found.get(name, "") + code
    assert found, f"the manual has no {language}"
    return found
