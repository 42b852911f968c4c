"""Each rule of the bot check, over HTTP."""

import itertools
import random

import pytest
from service import PERFORMANCE, Buyer, eventually, keyed

CHANCE = random.Random(1)


@pytest.fixture
def player(service):
    buyer = Buyer(service).join()
    eventually(lambda: buyer.ask("queue")["status"] == "awaiting_verdict")
    return buyer


def new_round(player):
    """A round that was issued a minute ago, so that no test has to wait for its balls."""
    issued = player.ask("check/rounds", {})
    change = "UPDATE check_rounds SET issued_at = issued_at - 60000 WHERE account = ?"
    player.service.sql(change, player.id)
    return issued


def by_hand(issued, gaps=None):
    gaps = gaps or [CHANCE.randint(400, 480) + 100 * index for index in range(5)]

    def path(ball):
        return [[ball["x"] - step**2, ball["y"] - 5 * step] for step in range(9, -1, -1)]

    times = itertools.accumulate(gaps)
    return [{"at": at, "path": path(ball)} for at, ball in zip(times, issued["balls"], strict=True)]


def answer(player, issued, catches):
    return player.send(f"check/rounds/{issued['number']}", {"catches": catches})[1]


def by_tapping(issued):
    return [{**catch, "path": catch["path"][-1:]} for catch in by_hand(issued)]


def by_lane(issued, off=0):
    pairs = zip(by_hand(issued), issued["balls"], strict=True)
    return [{"at": catch["at"], "lane": ball["lane"] + off} for catch, ball in pairs]


def with_a_miss(issued):
    catches = by_hand(issued)
    catches[2]["path"][-1][0] += issued["reach"] + 1
    return catches


def along_a_ruler(issued):
    def ruled(x, y):
        return [[x - 7 * step, y - 3 * step] for step in range(9, -1, -1)]

    return [{**catch, "path": ruled(*catch["path"][-1])} for catch in by_hand(issued)]


PLAYS = {
    "hand": (by_hand, "admitted"),
    "taps": (by_tapping, "admitted"),
    "keys": (by_lane, "admitted"),
    "wrong keys": (lambda issued: by_lane(issued, off=1), "challenged"),
    "miss": (with_a_miss, "challenged"),
    "ruler": (along_a_ruler, "challenged"),
    "metronome": (lambda issued: by_hand(issued, [600, 602, 600, 605, 601]), "challenged"),
    "made-up time": (lambda issued: by_hand(issued, [500, 900, 700, 800, 10**8]), "challenged"),
    "before landing": (lambda issued: by_hand(issued, [500, 900, 399, 800, 600]), "blocked"),
}


@pytest.mark.parametrize(("play", "status"), PLAYS.values(), ids=PLAYS)
def test_a_round_is_scored_by_the_stated_rules(player, play, status):
    issued = new_round(player)
    assert answer(player, issued, play(issued))["status"] == status
    assert (player.send("holds", keyed(block="101"))[0] == 200) == (status == "admitted")


def test_a_replayed_round_fails(service, player):
    issued = new_round(player)
    catches = by_hand(issued)
    assert answer(player, issued, catches)["verdict"] == "pass"
    assert answer(player, issued, catches)["code"] == "check_not_due"

    copier = Buyer(service).join()
    assert answer(copier, issued, catches)["code"] == "round_not_open"
    own = new_round(copier)
    # Even with the paths moved to where its own balls are.
    moved = [{**new, "at": old["at"]} for old, new in zip(catches, by_hand(own), strict=True)]
    assert answer(copier, own, moved)["verdict"] == "challenge"
    assert answer(copier, own, by_hand(own))["code"] == "round_not_open"
    again = new_round(copier)
    assert answer(copier, again, by_hand(again))["verdict"] == "pass"


def test_the_third_failed_round_blocks_for_good(player):
    for verdict in ["challenge", "challenge", "block"]:
        issued = new_round(player)
        assert answer(player, issued, with_a_miss(issued))["verdict"] == verdict
    assert player.refusal("check/rounds", {}) == (409, "check_not_due")
    assert player.refusal("queue", {}) == (403, "buyer_blocked")


def test_a_round_is_for_the_queue_and_stays_the_same_until_it_is_played(service, player):
    assert Buyer(service).refusal("check/rounds", {}) == (409, "check_not_due")
    issued = new_round(player)
    assert answer(player, issued, by_hand(issued)[:4])["code"] == "invalid_input"
    assert player.ask("check/rounds", {}) == issued


def test_a_round_does_not_undo_a_block_by_staff(service, player):
    issued = new_round(player)
    service.staff(
        "record_verdict", keyed(performance=PERFORMANCE, buyer=player.id, verdict="block")
    )
    assert answer(player, issued, by_hand(issued))["code"] == "check_not_due"
    assert player.ask("queue")["status"] == "blocked"


def test_a_verdict_that_a_crash_kept_from_the_book_reaches_it(service, player):
    new_round(player)
    service.sql("UPDATE check_rounds SET verdict = 'pass' WHERE account = ?", player.id)
    assert player.refusal("check/rounds", {}) == (409, "check_not_due")
    assert player.ask("queue")["status"] == "admitted"
