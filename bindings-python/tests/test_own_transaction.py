"""The documented recipe: a key from the caller's row, and the outbox for the way back."""

from itertools import count

import pytest
from sqlalchemy import Column, Integer, MetaData, String, Table, insert, select, update
from test_store import engine_for

import holdbook


class Crash(Exception):
    pass


@pytest.mark.parametrize("crash_at", range(5))
def test_an_order_is_paid_once_wherever_the_program_dies(durable, url, name, crash_at):
    engine, steps = engine_for(url), count()
    orders = Table(
        f"orders_{name[-12:]}",
        MetaData(),
        Column("id", Integer, primary_key=True),
        Column("status", String(10)),
        Column("payment", String(36)),
    )
    orders.create(engine)
    with engine.begin() as sql:
        sql.execute(insert(orders).values(id=17, status="new", payment=durable.id_for("order-17")))

    def may_die():
        if next(steps) == crash_at:
            raise Crash

    def program(book):
        with engine.connect() as sql:
            unpaid = sql.scalars(select(orders.c.id).where(orders.c.status == "new")).all()
        for order in unpaid:
            may_die()
            book.ledger.transfer(key=f"order-{order}", source="a", destination="b", amount=900)
            may_die()
        while events := book.unacknowledged("orders"):
            with engine.begin() as sql:
                posted = [event.id for event in events if event.type == "transaction.posted"]
                sql.execute(
                    update(orders).where(orders.c.payment.in_(posted)).values(status="paid")
                )
                may_die()
            may_die()
            book.acknowledge(consumer="orders", position=events[-1].position, uid=events[-1].uid)
            may_die()

    with pytest.raises(Crash), holdbook.open(url, name=name) as book:
        program(book)
    with holdbook.open(url, name=name) as book:
        program(book)

    with engine.connect() as sql:
        assert sql.scalar(select(orders.c.status)) == "paid"
    assert durable.ledger.account("b").balance == 900
    assert durable.unacknowledged("orders") == []
