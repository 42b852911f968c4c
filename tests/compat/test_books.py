"""The book of each released format opens, answers as it did, and can be finished."""

import pytest
from desk import select
from finish import Finish
from frozen import FORMAT_1, FORMAT_2

import holdbook


@pytest.fixture(params=[FORMAT_1, FORMAT_2], ids=lambda book: book.folder.name)
def frozen(request):
    return request.param


def test_it_is_as_it_was_left(frozen, desk):
    assert desk.call("audit")["findings"] == []
    assert list(frozen.changed_answers(desk, frozen.recorded["reads"])) == []
    assert frozen.changed_history(desk) == []


@pytest.mark.parametrize("desk", ["file", "export in SQLite"], indirect=True)
def test_its_views_answer(frozen, desk, file):
    for view in frozen.recorded["views"]:
        assert select(file, view["query"]) == view["rows"], view["query"]


def test_its_keys_replay(frozen, desk):
    before = desk.call("about")
    assert list(frozen.changed_answers(desk, frozen.recorded["retries"])) == []
    for retry in frozen.recorded["retries"]:
        for change in retry.get("changes", []):
            with pytest.raises(holdbook.KeyReused) as refusal:
                desk.call(retry["call"], retry["input"] | change)
            assert len(refusal.value.fields) == 1
    assert desk.call("about") == before


def test_its_open_work_can_be_finished(frozen, desk):
    finish = Finish(desk, frozen.recorded["world"])
    assert finish.still_open() != []
    finish.run()
    assert finish.still_open() == []
    assert list(frozen.changed_answers(desk, frozen.recorded["outcomes"], finished=True)) == []
    assert desk.call("audit")["findings"] == []
