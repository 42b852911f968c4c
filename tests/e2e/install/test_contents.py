"""Each package holds its licences, a README and its code, and nothing else."""

import json
import re
import tarfile
import zipfile
from pathlib import Path

import pytest
from projects import ROOT, built

CRATE = r"Cargo\.(toml|toml\.orig|lock)|\.cargo_vcs_info\.json|src/.*\.rs"
NPM = r"package\.json|dist/types/.*\.d\.ts"
PYTHON = r"holdbook/(.*\.pyi?|py\.typed|django/templates/.*\.html)"
CONTENTS = {
    "*.whl": rf"{PYTHON}|holdbook/_native\.abi3\.so|.*-info/(METADATA|RECORD|WHEEL|entry_.*)",
    "*.tar.gz": rf"PKG-INFO|pyproject\.toml|(core/|bindings-python/)?({CRATE}|python/{PYTHON})",
    "holdbook-[0-9]*.tgz": rf"{NPM}|dist/(index\.js|holdbook\.\w+-\w+\.node)",
    "holdbook-wasm-*.tgz": rf"{NPM}|dist/(index|full|ledger|widget)\.(js|wasm)",
    "holdbook-[0-9]*.crate": CRATE,
    "holdbook-store-*.crate": CRATE,
}
PAPERS = {"LICENSE-APACHE", "LICENSE-MIT", "README.md"}


def files_of(pattern):
    """Each file's bytes by its path, without the folder that a tarball wraps them in."""
    if pattern == "*.whl":
        with zipfile.ZipFile(built(pattern)) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist()}
    with tarfile.open(built(pattern)) as tarball:
        return {each.name.split("/", 1)[1]: tarball.extractfile(each).read() for each in tarball}


@pytest.mark.parametrize("pattern", CONTENTS)
def test_it_has_the_licences_and_a_readme(pattern):
    files = {Path(name).name: data for name, data in files_of(pattern).items()}
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"]:
        assert files[licence] == (ROOT / licence).read_bytes()
    readme = files["METADATA" if pattern == "*.whl" else "README.md"]
    assert b"Holdbook is a double-entry ledger" in readme


@pytest.mark.parametrize("pattern", CONTENTS)
def test_it_has_no_stray_file(pattern):
    names = [name for name in files_of(pattern) if Path(name).name not in PAPERS]
    assert [name for name in names if not re.fullmatch(CONTENTS[pattern], name)] == []


@pytest.mark.parametrize("pattern", CONTENTS)
def test_it_names_no_folder_of_this_machine(pattern, pytestconfig):
    folders = [ROOT] if pytestconfig.getoption("--profile") == "dev" else [ROOT, Path.home()]
    files = files_of(pattern)
    for folder in folders:
        assert [name for name, data in files.items() if f"{folder}/".encode() in data] == []


@pytest.mark.parametrize("pattern", ["holdbook-[0-9]*.tgz", "holdbook-wasm-*.tgz"])
def test_it_has_the_files_of_every_entry_point(pattern):
    files = files_of(pattern)
    exports = json.dumps([*json.loads(files["package.json"])["exports"].values()])
    named = set(re.findall(r'"\./([^"]+)"', exports))
    assert named and named <= set(files)


def test_each_wasm_script_has_its_module(pytestconfig):
    files = files_of("holdbook-wasm-*.tgz")
    for entry in ["index", "full", "ledger", "widget"]:
        is_shared = entry == "ledger" and pytestconfig.getoption("--profile") == "dev"
        module = "index.wasm" if is_shared else f"{entry}.wasm"
        assert f'{module}"'.encode() in files[f"dist/{entry}.js"] and f"dist/{module}" in files


def test_all_have_one_version():
    version = json.loads((ROOT / "package.json").read_text())["version"]
    assert [built(each).name for each in CONTENTS if f"-{version}" not in built(each).name] == []
