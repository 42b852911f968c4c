from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandParser, call_command
from django.db import transaction

from holdbook.django import book
from shop.checkout import place_order
from shop.models import Order, Product
from shop.payments import BANK, FEES, close_last_month, ship, start_of_month

PRODUCTS = [
    ("Stoneware mug", "clay-and-co", "18.00", 40),
    ("Pour-over kettle", "clay-and-co", "64.50", 12),
    ("Linen apron", "northloom", "32.00", 25),
    ("Wool blanket", "northloom", "120.00", 6),
    ("Pocket notebook", "papermill", "7.25", 200),
    ("Signed woodcut print", "papermill", "45.00", 1),
]


class Command(BaseCommand):
    help = "Sets the shop up if it is new, and serves it on loopback."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, port: int, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        set_up()
        close_last_month()
        self.stdout.write(f"Shop:  http://127.0.0.1:{port}/")
        self.stdout.write(f"Admin: http://127.0.0.1:{port}/admin/")
        self.stdout.write(f"       as admin, with the password {settings.ADMIN_PASSWORD}\n\n")
        self.stdout.flush()
        call_command("runserver", f"127.0.0.1:{port}", "--noreload", "--insecure")


@transaction.atomic
def set_up() -> None:
    if User.objects.exists():
        return
    User.objects.create_superuser("admin", password=settings.ADMIN_PASSWORD)
    book.ledger.add_currency(code="USD", scale=2)
    book.ledger.open_account(BANK, currency="USD", type="asset", allow_negative=True)
    book.ledger.open_account(FEES, currency="USD", type="revenue")
    for name, seller, price, stock in PRODUCTS:
        Product.objects.create(name=name, seller=seller, price=price, stock=stock)
    sell_last_month()


def sell_last_month() -> None:
    """Gives the reports a month to show."""
    wallet, day = "wallets:sample", start_of_month() - timedelta(days=20)
    book.ledger.open_account(wallet, currency="USD", type="liability")
    book.ledger.transfer(
        key="sample", source=BANK, destination=wallet, amount=200, kind="top-up", effective_at=day
    )
    for product in Product.objects.filter(name__in=["Wool blanket", "Pocket notebook"]):
        day += timedelta(days=3)
        order = place_order(uuid4(), wallet, product, product.price, "1 Sample Street")
        Order.objects.filter(id=order.id).update(placed_at=day)
        ship(order, on=day)
