"""A test that takes `story` runs with both runners: on anvil, unless it is marked `on` others."""

from contextlib import ExitStack, closing
from functools import cache

import pytest
from hosts import COMMANDS, Host
from nodes import Node
from story import Story


def pytest_configure(config):
    config.addinivalue_line("markers", "on(*kinds): the nodes to run on")


def pytest_generate_tests(metafunc):
    if "kind" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("on")
        metafunc.parametrize("kind", mark.args if mark else ["anvil"])


@pytest.fixture(scope="session")
def nodes():
    with ExitStack() as stack:
        yield cache(lambda kind: stack.enter_context(closing(Node(kind))))


@pytest.fixture
def node(nodes, kind):
    return nodes(kind)


@pytest.fixture(scope="session", params=COMMANDS)
def host(request):
    with closing(Host(request.param)) as host:
        yield host


@pytest.fixture
def begin(node, tmp_path):
    """Begins a story, in a book of its own."""
    with ExitStack() as stack:

        def begin(host, name="book", **options):
            story = Story(node, host, f"sqlite:///{tmp_path}/{name}.db", **options)
            return stack.enter_context(closing(story))

        yield begin


@pytest.fixture
def story(begin, host):
    return begin(host)
