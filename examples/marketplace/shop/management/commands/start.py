from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandParser, call_command
from django.db import transaction

from holdbook.django import book
from shop.models import Product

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
    book.ledger.open_account("play-money", currency="USD", allow_negative=True)
    for name, seller, price, stock in PRODUCTS:
        Product.objects.create(name=name, seller=seller, price=price, stock=stock)
