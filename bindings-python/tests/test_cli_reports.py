"""The statement, the journal and the reports on the command line."""

import csv
import io
import json
from datetime import datetime
from pathlib import Path

import pytest

import holdbook
from holdbook import Leg, _cli_reports

FORMULA = "=cmd()\x1b[2J"
TYPES = {
    "bank": "asset",
    "wallets:kim": "liability",
    "wallets:lee": "liability",
    "fees": "revenue",
    "rent": "expense",
    "@suspense": None,
}


@pytest.fixture
def shop(sqlite_url, clock):
    """Its transactions are posted in 2026, and dated in the middle of 2025."""
    with holdbook.open(sqlite_url, clock=clock) as book:
        book.ledger.add_currency(code="USD", scale=2)
        for id, type in TYPES.items():
            book.ledger.open_account(id, currency="USD", type=type, allow_negative=True)
        for key, at, legs in [
            ("rent", "2025-07-02T00:00", {"rent": -5, "bank": 4, "@suspense": 1}),
            ("top-up", "2025-06-01T00:00", {"bank": -100, "wallets:kim": 100}),
            ("sale", "2025-06-30T20:00", {"wallets:lee": 27, "fees": 3, "wallets:kim": -30}),
        ]:
            clock.skip(hours=1)
            book.ledger.post(
                key=key,
                kind=key,
                legs=[Leg(account=id, amount=amount) for id, amount in legs.items()],
                effective_at=datetime.fromisoformat(f"{at}+00:00"),
                reason=FORMULA if key == "sale" else None,
                metadata={"=invoice": "송장 17"} if key == "sale" else {},
            )
    return sqlite_url


def cells(text, *columns):
    return [[row[name] for name in columns] for row in csv.DictReader(io.StringIO(text))]


def test_the_three_reports_as_tables(command, shop):
    assert command("trial-balance", shop, "--at=2025-06-30", "--depth=1").splitlines() == [
        "Trial balance up to and including 2025-06-30, by effective_at in UTC",
        "",
        "currency  account  type        debit  credit",
        "USD       bank     asset      100.00",
        "USD       fees     revenue              3.00",
        "USD       wallets  liability           97.00",
        "USD       Total               100.00  100.00",
    ]
    assert command("balance-sheet", shop, "--roll-up=wallets:").splitlines()[2:] == [
        "currency  section      account    amount",
        "USD       assets       bank        96.00",
        "USD       assets       Total       96.00",
        "USD       liabilities  wallets:    97.00",
        "USD       liabilities  Total       97.00",
        "USD       equity       Total        0.00",
        "USD       earnings     Total       -2.00",
        "USD       untyped      @suspense    1.00",
        "USD       untyped      Total        1.00",
    ]
    assert command("income-statement", shop, "--since=2025-07-01").splitlines()[2:] == [
        "currency  section     account    amount",
        "USD       revenue     Total        0.00",
        "USD       expenses    rent         5.00",
        "USD       expenses    Total        5.00",
        "USD       net income  Total       -5.00",
        "USD       untyped     @suspense    1.00",
        "USD       untyped     Total        1.00",
    ]


def test_csv_counts_nothing_twice_and_json_is_the_librarys_reply(command, shop):
    july = command("trial-balance", shop, "--since=2025-07-01", "--csv")
    assert cells(july, "account", "opening", "debit", "credit", "closing")[:2] == [
        ["'@suspense", "0.00", "", "1.00", "1.00"],
        ["bank", "-100.00", "", "4.00", "-96.00"],
    ]
    assert "Total" not in july
    totals = command("balance-sheet", shop, "--depth=0", "--csv")
    assert dict(cells(totals, "section", "amount")) == {
        "assets": "96.00",
        "liabilities": "97.00",
        "earnings": "-2.00",
        "untyped": "1.00",
    }
    with holdbook.open(shop) as book:
        for name in ["trial_balance", "balance_sheet", "income_statement"]:
            printed = json.loads(command(name.replace("_", "-"), shop, "--json"))
            assert printed == holdbook.to_wire(getattr(book.ledger, name)())


def test_a_month_ends_in_the_given_time_zone_and_by_the_given_date(command, shop):
    def june(*options):
        printed = command("income-statement", shop, "--until=2025-07-01", "--json", *options)
        return [each["netIncome"] for each in json.loads(printed)]

    assert june() == ["3.00"]
    assert june("--timezone=Asia/Seoul") == ["0.00"]
    assert june("--by=created_at") == []
    assert "--timezone: " in command("journal", shop, "--timezone=Seoul", status=2)
    assert "at: must be a date" in command("balance-sheet", shop, "--at=June", status=2)


def test_the_journal_is_oldest_first_across_pages(command, shop, monkeypatch):
    monkeypatch.setattr(_cli_reports, "PAGE", 2)

    def kinds(*options):
        return [each["kind"] for each in json.loads(command("journal", shop, "--json", *options))]

    assert kinds() == ["top-up", "sale", "rent"]
    assert kinds("--by=created_at") == ["rent", "top-up", "sale"]
    assert kinds("--account=bank", "--since=2025-06-02") == ["rent"]
    assert kinds("--kind=none") == []
    sale = command("journal", shop, "--kind=sale", "--csv", "--timezone=Asia/Seoul")
    assert cells(sale, "effective_at", "account", "debit", "credit") == [
        ["2025-07-01T05:00:00.000+09:00", "wallets:kim", "30.00", ""],
        ["2025-07-01T05:00:00.000+09:00", "wallets:lee", "", "27.00"],
        ["2025-07-01T05:00:00.000+09:00", "fees", "", "3.00"],
    ]


@pytest.mark.parametrize("listing", [["journal"], ["statement", "fees"]])
def test_dates_and_metadata_are_shown_and_users_text_stays_text(command, shop, listing):
    name, *account = listing
    rows = cells(command(name, shop, *account, "--csv"), "effective_at", "reason", "metadata")
    assert ["2025-06-30T20:00:00.000Z", f"'{FORMULA}", '{"=invoice": "송장 17"}'] in rows
    table = command(name, shop, *account)
    assert table.count("=cmd()\\x1b[2J") == 1 and "\x1b" not in table


def test_a_statement_goes_by_either_date(command, shop):
    def balances(*options):
        return cells(command("statement", shop, "bank", "--csv", *options), "balance")

    assert balances() == [["4.00"], ["-96.00"]]
    assert balances("--by=effective_at", "--until=2025-07-01") == [["-100.00"]]


def test_a_statement_says_when_the_other_date_gives_other_entries(command, shop):
    def warns(*options):
        return "give --by effective_at" in command("statement", shop, "bank", *options)

    assert warns("--since=2025-06-01", "--until=2025-07-01")
    assert warns("--since=2026-01-01")
    assert not warns("--since=2025-06-01")
    assert not warns("--until=2025-01-01")
    assert not warns("--since=2026-01-01", "--by=created_at")


def test_a_slash_in_brackets_does_not_divide_an_id(command, shop):
    with holdbook.open(shop) as book:
        book.ledger.open_account("Receivable (A/R):kim", currency="USD")
        book.ledger.transfer(key="t", source="bank", destination="Receivable (A/R):kim", amount=1)
    lines = cells(command("trial-balance", shop, "--depth=1", "--csv"), "account")
    assert ["Receivable (A/R)"] in lines


def test_a_journal_loads_into_another_book(command, shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("journal.csv").write_text(command("journal", shop, "--csv"), "utf-8")
    accounts = "".join(f"{id},{type or ''},yes\n" for id, type in TYPES.items())
    Path("accounts.csv").write_text(f"account,type,allow_negative\n{accounts}")
    copy = "sqlite:///copy.db"
    command("load", copy, "accounts.csv", "journal.csv", "--book=copy", "--currency=USD:2")
    for report in (["balance-sheet", "--at=2025-06-30"], ["trial-balance", "--since=2025-07-01"]):
        assert command(report[0], copy, report[1]) == command(report[0], shop, report[1])
    [sale] = json.loads(command("journal", copy, "--kind=sale", "--json"))
    assert (sale["reason"], sale["metadata"]["=invoice"]) == (FORMULA, "송장 17")
