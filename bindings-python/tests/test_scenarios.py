"""Every scenario, through the typed methods, against what the Rust core answered."""

import io
import json
import re
from datetime import datetime, timedelta, timezone
from functools import reduce
from pathlib import Path

import pytest

import holdbook

TRANSCRIPTS = Path(__file__).parents[2] / "target" / "transcripts"
SCENARIOS = sorted(
    path.stem for path in (TRANSCRIPTS.parents[1] / "tests/scenarios").glob("*.json")
)


def snake(name):
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def typed(root, call, input):
    function = reduce(getattr, call.split("."), root)
    return function(**{snake(name): value for name, value in input.items()})


def as_result(outcome):
    if not isinstance(outcome, holdbook.HoldbookError):
        return {"ok": holdbook.to_wire(outcome)}
    return {"error": outcome.to_wire()}


def answer(book, call, input):
    if book is None:
        return typed(holdbook, call, input)
    try:
        if call not in ("batch", "atomic"):
            return typed(book, call, input)
        listed = [typed(holdbook.commands, c["operation"], c["input"]) for c in input["commands"]]
        if call == "atomic":
            return book.atomic(listed, key=input["key"])
        return [as_result(outcome) for outcome in book.batch(listed)]
    except (TypeError, AttributeError, KeyError):
        # Python itself refuses a missing or unknown argument. The core's answer is one call away.
        reply = book.call(call, input)
        assert call == "batch" and any("error" in each for each in reply)
        return reply


def spelt_alike(result):
    """Errors name fields as each language spells them."""
    if "error" in result:
        return json.loads(snake(json.dumps(result)))
    if isinstance(result["ok"], list) and all({*each} <= {"ok", "error"} for each in result["ok"]):
        return [spelt_alike(each) for each in result["ok"]]
    return result


@pytest.mark.parametrize("durable", [False, True], ids=["memory", "sqlite"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_same_replies_and_exported_bytes(scenario, durable, sqlite_url, clock):
    transcript = json.loads((TRANSCRIPTS / f"{scenario}.json").read_text(encoding="utf-8"))
    epoch, url = datetime(1970, 1, 1, tzinfo=timezone.utc), [sqlite_url] if durable else []
    clock.now = epoch
    books = {name: holdbook.open(*url, name=name, clock=clock) for name in transcript["books"]}

    for step in transcript["steps"]:
        clock.now = epoch + timedelta(milliseconds=step["at"])
        try:
            outcome = answer(books.get(step["book"]), step["call"], step["input"])
        except holdbook.HoldbookError as error:
            outcome = error
        assert spelt_alike(as_result(outcome)) == spelt_alike(step["result"]), step

    for name, book in books.items():
        book.export(export := io.StringIO())
        assert export.getvalue() == transcript["exports"][name]
        book.close()
