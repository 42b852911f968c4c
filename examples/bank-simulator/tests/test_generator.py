import uuid
from itertools import islice

import msgspec
import pytest
from bank_simulator.client import Answer
from bank_simulator.generator import Order, random_orders, with_repeats
from bank_simulator.tally import Tally


def test_a_seed_fixes_everything_but_the_keys():
    def drawn(seed):
        return list(with_repeats(islice(random_orders(seed), 1000), seed))

    def terms(orders):
        return [msgspec.structs.replace(order, key="") for order in orders]

    first, second = drawn(7), drawn(7)
    assert terms(first) == terms(second) != terms(drawn(8))
    assert not {order.key for order in first} & {order.key for order in second}
    assert len(first) > len(set(first)) == 1000
    assert all(uuid.UUID(order.key).version == 4 for order in first)
    assert all(1_000 <= order.amount <= 100_000 for order in first)


def made(status, id="t1", replayed=True):
    body = {"id": id, "status": status, "replayed": replayed, "reversalReason": "expired"}
    return Answer(201, body)


def refused(code):
    return Answer(409, {"code": code, "detail": code, "replayed": True})


@pytest.mark.parametrize(
    ("answers", "contradicts"),
    [
        ([Answer(503, {}), made("pending", replayed=False), made("settled")], False),
        ([made("settled"), made("pending", replayed=False)], False),
        ([made("settled", replayed=False), made("settled", replayed=False)], True),
        ([made("pending"), made("pending", id="t2")], True),
        ([made("settled"), made("reversed")], True),
        ([refused("insufficient_funds"), made("settled")], True),
        ([refused("key_reused")], True),
    ],
)
def test_the_tally_notices_answers_that_contradict_each_other(answers, contradicts):
    tally, order = Tally(), Order("k", "seoul", "1001", "1002", 5, peer="busan")
    for answer in answers:
        tally.record(order, answer)
    assert bool(tally.contradictions) == contradicts
