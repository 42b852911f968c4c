"""The four banks, and the accounts that each begins with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, get_args

from sqlalchemy import URL

import holdbook
from holdbook import commands

BankName = Literal["seoul", "busan", "incheon", "daegu"]
BANKS: tuple[BankName, ...] = get_args(BankName)
CURRENCY = "KRW"
CUSTOMERS = tuple(str(number) for number in range(1001, 1201))

# The ids of a bank's own accounts begin with this.
HOUSE = "bank:"
CASH = f"{HOUSE}cash"


def database_urls(folder: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """Each bank's URL: `BANK_SEOUL_URL` and so on, or else a SQLite file in `folder`."""
    return {
        bank: environment.get(f"BANK_{bank.upper()}_URL")
        or str(URL.create("sqlite", database=f"{folder / bank}.db"))
        for bank in BANKS
    }


def opening_balance(customer: str) -> int:
    """Every tenth customer has so little that some transfers will be beyond their funds."""
    number = int(customer)
    return 20_000 if number % 10 == 0 else 200_000 + number * 37 % 181 * 10_000


def open_bank(name: str, url: str) -> holdbook.Book:
    """Opens a bank's book. The key funds it once, however many processes start, however often."""
    ledger = commands.ledger
    opening = [
        ledger.add_currency(code=CURRENCY, scale=0),
        ledger.open_account(id=CASH, currency=CURRENCY, allow_negative=True),
        *(
            ledger.open_settlement_account(id=f"{HOUSE}{peer}", peer=peer, currency=CURRENCY)
            for peer in BANKS
            if peer != name
        ),
        *(ledger.open_account(id=customer, currency=CURRENCY) for customer in CUSTOMERS),
        *(
            ledger.transfer(
                source=CASH,
                destination=customer,
                amount=opening_balance(customer),
                reason="Opening deposit",
            )
            for customer in CUSTOMERS
        ),
    ]
    book = holdbook.open(url, name=name)
    book.atomic(opening, key="opening")
    return book
