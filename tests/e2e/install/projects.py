"""A user's project in each language: it installs a package, and runs a page's example."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).parents[3]


def built(pattern):
    """The one package that matches."""
    (file,) = (ROOT / os.environ.get("HOLDBOOK_DIST", "dist")).glob(pattern)
    return file


def example(page, language):
    (code,) = re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return code


def run(program, *arguments, **settings):
    """Runs a command in the current folder, and gives what it printed."""
    command = [shutil.which(program), *arguments]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_readme(*command, **settings):
    """The example checks its own balance, which a second run must leave as it is."""
    for _ in range(2):
        run(*command, **settings)
    with closing(sqlite3.connect("bank.db")) as database:
        assert database.execute("SELECT name FROM holdbook_books").fetchall() == [("seoul",)]


def try_with_pip(requirement, *, rust=True):
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    scripts = Path("venv", "Scripts" if os.name == "nt" else "bin").absolute()
    python = shutil.which("python", path=scripts)
    path = os.environ["PATH"] if rust else str(scripts)
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-compile", "--no-cache-dir", requirement, PATH=path)
    Path("main.py").write_text(example(ROOT / "README.md", "python"), "utf-8")
    run_readme(python, "main.py", PATH=path)
    assert "audit" in run(shutil.which("holdbook", path=scripts), "--help", PATH=path)


def npm_install(package):
    """Gives the folder of the one package that this installs."""
    Path("package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--no-fund", package)
    (installed,) = Path("node_modules").glob("[!.]*")
    return installed


def compile_typescript(code):
    """Writes main.js, if the program and the package's declarations pass `tsc --strict`."""
    Path("main.ts").write_text(code, "utf-8")
    types = ["--typeRoots", ROOT / "node_modules/@types", "--types", "node"]
    options = ["--strict", "--module", "nodenext", "--skipDefaultLibCheck", *types]
    run("node", ROOT / "node_modules/typescript/bin/tsc", *options, "main.ts")


def try_with_npm(package):
    npm_install(package)
    compile_typescript(example(ROOT / "README.md", "ts"))
    # Installing the driver anew can mean minutes of compiling SQLite.
    Path("node_modules/better-sqlite3").symlink_to(ROOT / "node_modules/better-sqlite3", True)
    run_readme("node", "main.js")


def try_with_cargo(dependencies):
    """Builds and runs the programs of the README and of the pages on storage and Rust."""
    manifest = '[package]\nname = "user"\nedition = "2024"\n\n[dependencies]\n'
    manifest += 'tokio = { version = "1", features = ["full"] }\n'
    Path("Cargo.toml").write_text(manifest + dependencies, "utf-8")
    pages = {"readme": "README.md", "storage": "docs/storage.md", "tour": "docs/rust.md"}
    Path("src/bin").mkdir(parents=True)
    for name, page in pages.items():
        Path(f"src/bin/{name}.rs").write_text(example(ROOT / page, "rust"), "utf-8")
    run("cargo", "build")
    run_readme("target/debug/readme")
    assert re.fullmatch(r"(\d+ events\n)+", run("target/debug/storage"))
    assert re.search(r"^\S+ intent.created ", run("target/debug/tour"), re.M)
