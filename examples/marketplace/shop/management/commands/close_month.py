from typing import Any

from django.core.management import BaseCommand

from shop.payments import close_last_month


class Command(BaseCommand):
    help = "Closes last month for good, so that its reports never change."

    def handle(self, **options: Any) -> None:
        self.stdout.write(f"The book is closed before {close_last_month().before:%Y-%m-%d}.")
