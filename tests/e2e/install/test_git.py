"""The repository's own URL serves pip, npm and Cargo."""

import json
import shutil
from pathlib import Path

import pytest
from projects import ROOT, run, try_with_cargo, try_with_npm, try_with_pip


@pytest.fixture(scope="module")
def url():
    """A repository of the checkout as it stands, committed or not."""
    repository = ROOT / "target/install.git"
    shutil.rmtree(repository, ignore_errors=True)
    run("git", "init", "--bare", repository)
    git = ["git", "-C", ROOT, "--git-dir", repository, "--work-tree", ROOT]
    run(*git, "add", "--all")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run(*git, *author, "commit", "--no-gpg-sign", "--message", "Snapshot")
    return repository.as_uri()


@pytest.mark.from_source
def test_pip(url):
    try_with_pip(f"git+{url}")


@pytest.mark.from_source
def test_npm(url):
    try_with_npm(f"git+{url}")


def test_npm_fetches_only_the_tools_that_it_builds_with(url):
    run("git", "clone", url, ".")
    run("npm", "install", "--no-audit", "--no-fund", HOLDBOOK_TOOLS_ONLY="1")
    tools = json.loads(Path("bindings-js/package.json").read_text())["devDependencies"]
    assert Path("node_modules/typescript").exists()
    assert [tool for tool in tools if Path("node_modules", tool).exists()] == []


@pytest.mark.from_source
def test_cargo(url):
    dependencies = f"""
        holdbook = {{ git = "{url}" }}
        holdbook-store = {{ git = "{url}" }}
    """
    try_with_cargo(dependencies)
