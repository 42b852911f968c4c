"""Writes a book to freeze into a folder, or says what it lacks and writes nothing.

Usage: python tests/compat/maker MANIFEST FOLDER, with tests/compat on PYTHONPATH. FOLDER has an
old-ledger.csv, which the book loads.
"""

import json
import shutil
import sys
from contextlib import redirect_stdout
from io import StringIO
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import census
import consumers
import intents
import ledger
import matching
import record
import ticketing
import treasury
from desk import Desk, select
from finish import Finish
from story import START_MS, Story

import holdbook
from holdbook import _cli

# What the book is known to lack.
LEFT_OUT = {
    # A report only stops there with over 1,000 postings after its block: megabytes of book.
    "variant unwind of latest|search|balances|count|flight|unwind",
    # It is only set between two steps that date back over 100 admissions.
    "field redating",
    # An account stores it as `at`.
    "field lastEntryAt",
    # Only format 1 stored these.
    "variant history of blockhash|status|transaction|height|history|blocks|block",
    "variant canonical of firstNonce|gas|tip|price|baseFee|priceOver|receipt|head|canonical"
    "|ancestor|finalBlock|count|depth|turn|recentBlock|recentNonce|search|user|operations",
    "field past of intent",
    # These are in the book, but are stored by leaving their field out.
    "variant active of active|frozen|closed",
    "variant caller of caller|forced|capture|controlled|reported|refund|payment",
    # Only replies have it. A venue stores its blocks of general admission apart from its seats.
    "variant general_admission of wheelchair|restricted_view|general_admission",
    # Only format 1 has these, from when a failed payment ended its order.
    "variant failed of payment_pending|paid|failed|expired|cancelled",
    "event ticket_order.failed",
    # Only the first release wrote it.
    "field warning of treasury",
    # The export is compared by itself, and a drawing may change.
    "operation export_page",
    "operation ticketing.seat_map",
}


def tell(modes):
    s = Story(modes)
    ledger.tell(s)
    runner = intents.Runner(s)
    intents.tell(s, runner)
    treasury.tell(s, runner)
    ticketing.tell(s)
    matching.tell(s)
    consumers.tell(s)
    for name, operation, field in [
        ("markets", "matching.add_market", "id"),
        ("performances", "ticketing.add_performance", "id"),
        ("networks", "chain.add_network", "id"),
        ("consumers", "acknowledge", "consumer"),
    ]:
        s.world[name] = [input[field] for input in s.inputs(operation)]
    claims = s.inputs("chain.claim_steps")
    s.world["claims"] = [each for each in claims if s.desk.call("chain.claim_steps", each)["steps"]]
    return s


class OnTheStorysClock(_cli.UrlDatabase):
    def connector(self, options):
        return super().connector(options | {"databaseClock": False})


def command(*arguments):
    """Runs `holdbook`, and gives what it printed."""
    with patch("sys.argv", ["holdbook", *map(str, arguments)]), redirect_stdout(StringIO()) as out:
        assert not _cli.main()
    return out.getvalue()


def write(s, folder, old_ledger):
    """Makes the rehearsed calls on a file. Chain's share commits, which keeps the log small."""
    url = f"sqlite:///{folder / 'book.sqlite'}"
    desk = Desk(START_MS, holdbook.open, url)
    with desk.book as book:
        for (now, shared), calls in groupby(s.calls, lambda it: (it[0], "chain." in it[1])):
            desk.now = now
            commands = [{"operation": operation, "input": input} for _, operation, input in calls]
            if shared:
                desk.call("batch", {"commands": commands})
            else:
                for each in commands:
                    desk.result(**each)
        # The command takes no clock.
        now = patch("time.time_ns", return_value=s.desk.now * 1_000_000)
        with now, patch.object(_cli, "UrlDatabase", OnTheStorysClock):
            command("load", url, old_ledger)
        book.export(folder / "book.jsonl")
    select(folder / "book.sqlite", "VACUUM")


def main(manifest, target, folder):
    modes = {each["name"]: each["mode"] for each in manifest["operations"]}
    s = tell(modes)
    write(s, folder, target / "old-ledger.csv")
    export = (folder / "book.jsonl").read_text(encoding="utf-8")
    s.desk = Desk(s.desk.now, holdbook.import_book, export.splitlines())
    recorded = {"now": s.desk.now, "world": s.world, "reads": list(record.reads(s, export))}
    recorded["retries"] = list(record.retries(s))
    recorded["views"] = list(record.views(folder / "book.sqlite"))

    lacking = census.unstored(folder / "book.sqlite", export) | census.unasked(manifest, recorded)
    problems = [f"The book lacks the {each}" for each in sorted(lacking - LEFT_OUT)]
    problems += [f"The census did not miss the {each}" for each in sorted(LEFT_OUT - lacking)]
    if problems:
        sys.exit("\n".join(problems))

    finish = Finish(s.desk, s.world)
    finish.run()
    assert finish.still_open() == [], finish.still_open()
    recorded["outcomes"] = list(record.outcomes(s.desk, recorded["reads"]))
    record.without_repeats(recorded["reads"] + recorded["retries"])
    (folder / "recorded.json").write_text(record.as_json(recorded), encoding="utf-8")
    for name in ["book.sqlite", "book.jsonl", "recorded.json"]:
        shutil.copy(folder / name, target)
    for dialect in ["postgresql", "mysql"]:
        (target / f"schema.{dialect}.sql").write_text(command("schema", dialect), encoding="utf-8")


with TemporaryDirectory() as scratch:
    main(json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2]), Path(scratch))
