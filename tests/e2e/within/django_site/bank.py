"""A funded book, and orders. A group of Django's stands for an order, and needs no migration."""

from django.contrib.auth.models import Group

from holdbook import commands
from holdbook.django import book


def fund():
    book.ledger.add_currency(code="KRW", scale=0)
    book.ledger.open_account("cash", currency="KRW", allow_negative=True)
    book.ledger.open_account("kim", currency="KRW", owner="user-1")
    book.ledger.open_account("shop", currency="KRW")
    book.ledger.transfer(key="fund", source="cash", destination="kim", amount=1000)


def order(key, amount=100):
    Group.objects.create(name=key)
    return book.ledger.transfer(key=key, source="kim", destination="shop", amount=amount)


def orders_and_takings():
    return Group.objects.count(), book.ledger.account("shop").balance


def transfers(numbers):
    step = commands.ledger.transfer
    book.batch(step(key=f"t-{n}", source="cash", destination="shop", amount=n) for n in numbers)
