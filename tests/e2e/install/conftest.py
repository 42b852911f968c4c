import pytest
from projects import ROOT


def pytest_addoption(parser):
    parser.addoption("--profile", default="release", help="the profile of the packages")


def pytest_configure(config):
    config.addinivalue_line("markers", "from_source: compiles the core, which takes minutes")


@pytest.fixture(autouse=True)
def empty_project(tmp_path, monkeypatch):
    assert ROOT not in tmp_path.parents
    monkeypatch.chdir(tmp_path)
