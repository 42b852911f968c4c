"""Each package in dist/ installs in an empty folder, and runs its README's example."""

import subprocess
from pathlib import Path

import pytest
from projects import (
    built,
    compile_typescript,
    example,
    npm_install,
    run,
    try_with_cargo,
    try_with_npm,
    try_with_pip,
)


def test_the_wheel_works_without_rust():
    try_with_pip(built("*.whl"), rust=False)


@pytest.mark.from_source
def test_the_source_archive():
    try_with_pip(built("*.tar.gz"))


def test_the_node_package():
    try_with_npm(built("holdbook-[0-9]*.tgz"))


def test_the_node_package_says_when_it_has_no_addon_for_the_platform():
    package = npm_install(built("holdbook-[0-9]*.tgz"))
    platforms = sorted(addon.name.split(".")[1] for addon in package.glob("dist/*.node"))
    program = 'Object.defineProperty(process, "arch", { value: "mips" }); require("holdbook")'
    command = ["node", "--input-type=commonjs", "-e", program]
    refusal = subprocess.run(command, capture_output=True, text=True).stderr
    assert f"-mips system. This copy's addons: {', '.join(platforms)}. Install" in refusal


def test_the_wasm_package():
    package = npm_install(built("holdbook-wasm-*.tgz"))
    code = example(package / "README.md", "ts")
    compile_typescript(f'{code}export * as widget from "holdbook-wasm/widget";')
    assert run("node", "main.js") == "10000\n"
    program = Path("main.js").read_text("utf-8")
    for entry in ["holdbook-wasm/full", "holdbook-wasm/ledger"]:
        Path("other.js").write_text(program.replace('"holdbook-wasm"', f'"{entry}"'), "utf-8")
        assert run("node", "other.js") == "10000\n"


@pytest.mark.from_source
def test_the_crates():
    dependencies, patches = "", "[patch.crates-io]\n"
    for name in ["holdbook", "holdbook-store"]:
        crate = built(f"{name}-[0-9]*.crate")
        run("tar", "-xzmf", crate)
        dependencies += f'{name} = "{crate.stem.removeprefix(f"{name}-")}"\n'
        patches += f'{name} = {{ path = "{crate.stem}" }}\n'
    try_with_cargo(dependencies + patches)
