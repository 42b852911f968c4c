"""`holdbook load` reads files as people save them, and names the line of each problem."""

import json
import re
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import pytest

import holdbook
from holdbook import _load

ACCOUNTS = """account,type,owner,debit,credit
bank,asset,,1500.00,
kim,liability,user-1,,1200.50
lee,liability,,,299.50
fees,revenue,,,
"""
TRANSFERS = """id,date,from,to,amount,description,invoice
7,2025-06-01,kim,lee,1100.25,"Sofa, red",A-1
8,2025-06-13,lee,fees,0.50,,
"""
SOFA = ("load/7", "2025-06-01T00:00:00+00:00", {"kim": "-1100.25", "lee": "1100.25"})
FEE = ("load/8", "2025-06-13T00:00:00+00:00", {"lee": "-0.50", "fees": "0.50"})


@pytest.fixture
def load(command, sqlite_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(history, *options, accounts=ACCOUNTS, status=0):
        for name, text in [("accounts.csv", accounts), ("history.csv", history)]:
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        usual = ["--book=main", "--currency=USD:2", "--as-of=2025-05-31"]
        files = ["history.csv", "accounts.csv"]
        return command("load", sqlite_url, *files, *usual, *options, status=status)

    return load


@pytest.fixture
def stored(sqlite_url):
    with holdbook.open(sqlite_url) as book:
        yield book


def gist(book, key):
    found = book.ledger.transaction_by_key(key)
    legs = {entry.account: str(entry.amount) for entry in found.entries}
    return key, found.effective_at.isoformat(), legs


def test_accounts_opening_balances_and_history_arrive(load, stored):
    told = load(TRANSFERS)
    assert told.startswith("loaded 5 accounts, 3 opening balances and 2 transactions, dated")
    assert 'note: history.csv, line 1: kept as metadata: "invoice"' in told
    accounts = {each.id: each for each in stored.ledger.accounts().items}
    assert {id: str(each.balance) for id, each in accounts.items()} == {
        "bank": "-1500.00",
        "kim": "100.25",
        "lee": "1399.25",
        "fees": "0.50",
        "opening-balances:USD": "0.00",
    }
    kim = accounts["kim"]
    assert (kim.type, kim.owner, kim.allow_negative) == ("liability", "user-1", False)
    sofa = stored.ledger.transaction_by_key("load/7")
    assert (sofa.reason, sofa.metadata) == ("Sofa, red", {"invoice": "A-1"})
    assert gist(stored, "load/opening/kim")[1] == "2025-05-31T23:59:59.999000+00:00"
    assert stored.ledger.refund(sofa.id, key="back", amount=1).refund_of == sofa.id
    assert stored.audit().ok


@pytest.mark.parametrize(
    "history",
    [
        "\ufeffOld ledger\r\n\r\nID;Date;From;To;Amount (USD);;\r\n007;01.06.2025;kim;lee;"
        "1.100,25;;\r\n;;;;;;\r\n008;13.06.2025; lee ;fees;0,5;;\r\nTotal;;;;1.100,75;;",
        "Amount\tPayee\tPayer\tPosting date\tNo.\r$1,100.25\tlee\tkim\t6/1/25\t7.0\r"
        "(0.50)\tlee\tfees\t6/13/25\t8.0\r",
        "transaction,date,account,debit,credit\n7,1 Jun 2025,kim,1100.25,\n,,lee,-,1100.25\n"
        "transaction,date,account,debit,credit\n8,13 Jun 2025,lee,.5,0\n8,13 Jun 2025,fees,0,.5\n",
        "id|txn_id|date|time|account|amount|direction\n1|7|2025-06-01|09:00+09:00|kim|1100.25|DR\n"
        "2|7|||lee|1100.25|CR\n3|8|2025-06-13||lee|0.50|debit\n4|8|2025-06-13||fees|0.50|credit\n",
        "Journal\n\n,Date,Transaction Type,Num,Memo/Description,Account,Debit,Credit\n"
        ",06/01/2025,Invoice,7,Sofa,kim,1100.25,\n,,,,,lee,,1100.25\n,,,,,,$1100.25,$1100.25\n\n"
        ",06/13/2025,Expense,8,,lee,0.50,\n,,,,,fees,,0.50\n,,,,,,$0.50,$0.50\n"
        'TOTAL,,,,,,$1100.75,$1100.75\n\n"Monday, Jun 30, 2025 10:00 AM",,,,,,,\n',
        "id,date,from,to,amount\n7,2025-06-01,kim,lee,1100.25\nTotal for June 1,,,,1100.25\n"
        "8,2025-06-13,lee,fees,0.50\n,,,,0.50\n,,,,1100.75\nPage 1 of 1\n",
    ],
)
def test_every_way_to_save_them_gives_the_same_transactions(load, stored, history):
    assert "and 2 transactions" in load(history)
    assert [gist(stored, key) for key in ("load/7", "load/8")] == [SOFA, FEE]


def test_a_row_may_lie_across_pieces_of_its_file(load, stored, monkeypatch):
    monkeypatch.setattr(_load, "PIECE", 47)
    reason = "두 줄,\n" * 20 + '"끝"'
    history = TRANSFERS.replace("Sofa, red", reason.replace('"', '""'))
    assert "history.csv, line 24: " in load(history + "9,soon,kim,lee,1", status=2)
    load(history)
    assert stored.ledger.transaction_by_key("load/7").reason == reason


def test_each_problem_has_its_line_and_nothing_is_stored(load, stored):
    rows = {
        "9,2025-06-31,kim,lee,1": 'date "2025-06-31" must be a date',
        "10,2025-06-02,kim,le,1": 'there is no account "le"',
        "11,2025-06-02,kim,lee,1.0005": "in USD has more than 2 decimals",
        "7,2025-06-02,kim,lee,1": "it has the id of line 2",
        "12,2025-06-02,kim,lee,1,250.00,a,b": "more cells than the header",
        "13,2025-06-02,kim,lee,": "amount is empty",
        ",2025-06-02,kim,lee,1": "id is empty",
        "1.23E+11,2025-06-02,kim,lee,1": "rounded by a spreadsheet",
        "14,2025-06-02,kim,kim,1": "also the account that pays",
        "15,2025-06-02,kim,lee,€1": 'keeps USD, not "€"',
        "16,2025-05-30,bank,fees,1": 'before the opening balance of "bank"',
        f"17,2025-06-02,kim,lee,1,{'x' * 1025}": "must be 0 to 1024 bytes",
        "18,2025-06-02,kim,\x1b[2J,1": '"\\x1b[2J" must not contain a control character',
    }
    accounts = ACCOUNTS + "kim,,,,\npark,assset,,,\n"
    *told, last = load(TRANSFERS + "\n".join(rows), accounts=accounts, status=2).splitlines()
    expected = [(f"history.csv, line {line}: ", text) for line, text in enumerate(rows.values(), 4)]
    expected += [("accounts.csv, line 6: ", "also on line 3"), ("accounts.csv, line 7: ", "asset,")]
    for line, (place, text) in zip(told, expected, strict=True):
        assert line.startswith(place) and text in line
    assert last == "holdbook: 15 problems. Nothing was stored"
    assert stored.about().position == 0


HEADER = "id,date,from,to,amount,memo\n"
JOURNAL = "transaction,date,account,amount\n"


@pytest.mark.parametrize(
    ("history", "line", "problem"),
    [
        ("", 1, "the file is empty"),
        ("Title\nid,date,from,to,betrag\n", 2, "the header lacks amount"),
        ("id,date,from,to,amount,Amount\n", 1, '"Amount" twice'),
        (f"{HEADER}1,2025-06-01,kim,lee,1,é\n".encode("cp1252"), 2, "--encoding"),
        (f"{HEADER}1,01/07/2025,kim,lee,1\n2,02/07/2025,kim,lee,1\n", 2, "--date-order"),
        (f"{HEADER}1,2025-06-01,kim,lee,1.100\n2,2025-06-01,kim,lee,1.200", 2, "--decimal-mark"),
        (f'{HEADER}1,2025-06-01,kim,lee,1,"a\n2,2025-06-01,kim,lee,1,b\n', 2, "is not closed"),
        (f'{HEADER}1,2025-06-01,kim,lee,1,"a\n2,2025-06-01,kim,lee,1,b"\n', 2, "inside it"),
        ("date,from,to,amount,Status\n2025-06-01,kim,lee,1,Void\n", 2, "moved no money"),
        (f"{JOURNAL}1,2025-06-01,kim,-2\n1,2025-06-01,lee,1\n", 2, "debits are -1.00 USD"),
        (f"{JOURNAL}1,2025-06-01,kim,-2\n1,2025-06-02,lee,2\n", 3, "that of line 2"),
        (f"{JOURNAL}1,2025-06-01,kim,-2\n,,,2\n", 3, "account is empty"),
        (f"{JOURNAL}1,2025-06-01,kim,-2\n,,lee,2\n,2025-06-01,kim,-1\n,,lee,1\n", 4, "an id"),
        ("Beleg,Transaction date,Account,Debit,Credit\n", 1, "the header lacks transaction"),
        ("Num,Date,Account,Debit,Credit\n1,2025-06-01,kim,2,\n,,,2,3\n", 3, "is not the sum"),
        (f"{HEADER}1,2025-06-01,kim,lee,1\n,,,,2\n", 3, "id is empty"),
        (f"{HEADER}1,2025-06-01,kim,lee,1\nTotal for June,,,,2\n", 3, "is not the sum"),
        (f'{HEADER}"1,2025-06-01,kim,lee,1,a red sofa"\n', 2, "date is empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_told_once(load, history, line, problem):
    told, _ = load(history, status=2).splitlines()
    assert told.startswith(f"history.csv, line {line}: ") and problem in told


def test_options_settle_what_a_file_cannot(load, stored):
    history = f"{HEADER}1,01/07/2025,kim,lee,1.100,é\n2,01/12/2025,kim,lee,1\n".encode("utf-16")
    options = ["--date-order=dmy", "--decimal-mark=,", "--timezone=Europe/Berlin"]
    accounts = "account;balance\nkim;2.000\nlee;\n".encode("utf-16")
    told = load(history, *options, "--encoding=utf-16", "--prefix=old", accounts=accounts)
    assert "dated 2025-05-31 to 2025-12-01 in Europe/Berlin" in told
    assert 'do not sum to zero, so account "opening-balances:USD" would end at -2000.00' in told
    assert gist(stored, "old/1")[1:] == (
        "2025-06-30T22:00:00+00:00",
        {"kim": "-1100.00", "lee": "1100.00"},
    )
    assert gist(stored, "old/2")[1] == "2025-11-30T23:00:00+00:00"


@pytest.mark.parametrize("padding", ["", ",,,,"])
def test_a_remark_below_the_accounts_opens_none(load, padding):
    told = load(HEADER, accounts=f"{ACCOUNTS}\nExported by the old ledger{padding}\n")
    assert told.startswith("loaded 5 accounts")
    assert told.count('accounts.csv, line 7: "Exported by the old ledger" is a remark') == 1


def test_many_footers_do_not_crowd_out_other_notes(load):
    told = load(HEADER + "Next page\n" * 1020, accounts="account,balance\nkim,5\n")
    assert "line 22: it is a remark, and is left out (and 999 more)" in told
    assert "do not sum to zero" in told


def test_a_row_that_may_be_an_account_or_a_remark_is_told_of(load):
    assert "line 6: it has one cell" in load(HEADER, accounts=f"{ACCOUNTS}park\n", status=2)
    told = load(HEADER, accounts=f"{ACCOUNTS}Cost of sales,,,,\n")
    assert told.startswith("loaded 6 accounts") and "line 6: it is loaded as an account" in told


def test_subtotals_among_the_accounts_are_left_out_with_a_note(load, stored):
    rows = "bank,30,\nkim,,10\nlee,,20\nTotal for wallets,,30\n,30,30\n"
    told = load(HEADER, accounts=f"account,debit,credit,allow_negative\n{rows}", status=2)
    assert '"bank" would end at -30.00' in told
    rows = rows.replace("bank,30,", "bank,30,,yes")
    told = load(HEADER, accounts=f"account,debit,credit,allow_negative\n{rows}")
    assert 'line 5: "Total for wallets" is a total, and is left out' in told
    assert "line 6: it is a total, and is left out" in told
    balances = {each.id: each.balance for each in stored.ledger.accounts().items}
    assert balances == {"bank": -30, "kim": 10, "lee": 20, "opening-balances:USD": 0}


@pytest.mark.parametrize(
    ("row", "name"),
    [
        ("Total Assets,,asset,1000,", "Total Assets"),
        ("Total,,asset,1000,", "Total"),
        ("assets:total,,asset,1000,", "assets:total"),
        ("1999,Total Current Assets,asset,1000,", "Total Current Assets"),
        (",Total Tills,asset,1000,", "Total Tills"),
    ],
)
def test_a_total_with_a_type_opens_no_account(load, stored, row, name):
    rows = f"account,name,type,debit,credit\nbank,,asset,600,\ntill,,asset,400,\n{row}\n"
    assert f'line 4: "{name}" is a total, and is left out' in load(HEADER, accounts=rows)
    balances = {each.id: each.balance for each in stored.ledger.accounts().items}
    assert balances == {"bank": -600, "till": -400, "opening-balances:USD": 1000}


@pytest.mark.parametrize(
    ("name", "type", "balance", "problem"),
    [
        ("Total Energies", "", 100, "may be an account, or the sum"),
        ("Total Energies", "liability", 100, "may be an account, or the sum"),
        ("Lump sum income", "revenue", 100, "may be an account, or the sum"),
        ("Total Energies", "", 70, "looks like a total, but is not the sum"),
        ("Total Liabilities", "liability", 70, "looks like a total, but is not the sum"),
    ],
)
def test_a_row_that_may_be_an_account_or_a_total_must_be_settled(
    load, stored, name, type, balance, problem
):
    rows = f"account,type,balance,allow_negative\nAcme,,100,\n{name},{type},{balance},"
    told = load(HEADER, accounts=rows, status=2)
    assert f'line 3: "{name}" {problem}' in told and "allow_negative" in told
    assert f'line 3: "{name}" is loaded as an account' in load(HEADER, accounts=f"{rows}no")
    assert stored.ledger.account(name).balance == balance


def test_the_account_types_of_accounting_programs_are_known(load, stored):
    names = {
        "asset": "Bank|Accounts receivable (A/R)|Other Current Assets|Inventory|Deferred Expense",
        "liability": "Accounts payable (A/P)|Credit Card|Other Current Liabilities|"
        "Non-current Liability|Deferred Revenue",
        "equity": "Equity|Owner's Equity|Current Year Earnings|Net Assets|Unrestricted Net Assets|"
        "Net assets with donor restrictions",
        "revenue": "Income|Other Income|Sales|Revenues",
        "expense": "Cost of Goods Sold|COGS|Direct Costs|Overheads|Expenses|Cost of Revenue",
    }
    types = {name: type for type, some in names.items() for name in some.split("|")}
    load(HEADER, accounts="account,type\n" + "".join(f"{name},{name}\n" for name in types))
    assert {each.id: each.type for each in stored.ledger.accounts().items} == types


@pytest.mark.parametrize(
    "name",
    [
        "Savings",
        "Contra Asset",
        "Asset (contra)",
        "Liabilities and Equity",
        "Gain on sale of assets",
        "Net current assets",
        "Interest on lease liabilities",
        "Private equity",
        "Other Income (Expense)",
    ],
)
def test_an_account_type_that_is_not_clear_is_refused(load, name):
    told = load(HEADER, accounts=f"account,type\na,{name}\n", status=2)
    assert f'type "{name}" must be asset, liability' in told


def test_a_memo_is_the_reason_under_either_of_its_names(load, stored):
    load("id,date,from,to,amount,Memo/Description\n1,2025-06-01,kim,lee,1,Lamp\n")
    assert stored.ledger.transaction_by_key("load/1").reason == "Lamp"


def test_a_balance_is_not_dated_by_when_its_account_was_made(load, stored):
    told = load(HEADER, accounts="id,user_id,balance,created_at\nkim,7,50,2021-03-04 10:00\n")
    assert 'kept as metadata: "user_id", "created_at"' in told
    assert gist(stored, "load/opening/kim")[1] == "2025-05-31T23:59:59.999000+00:00"


def test_a_balances_own_date_counts_and_is_noted(load, stored):
    told = load(HEADER, accounts="account,balance,as_of\nkim,5,2025-06-01\nlee,5,2025-03-04 10:00")
    assert "line 3: its balance has the date in its row, not that of --as-of\n" in told
    assert gist(stored, "load/opening/lee")[1] == "2025-03-04T10:00:00+00:00"


@pytest.mark.parametrize("as_of", ["2024-04-01", "2024-04-01 00:00:00", "2024-03-31"])
def test_opening_balances_are_no_part_of_the_first_month(load, command, sqlite_url, as_of):
    def income(*period):
        printed = command("income-statement", sqlite_url, "--json", zone, *period)
        return [each["netIncome"] for each in json.loads(printed)]

    # Its clocks went forward on 31 March.
    zone = "--timezone=Europe/Berlin"
    accounts = "account,type,debit,credit\nbank,asset,350,\nsales,revenue,,350\n"
    options = [zone, f"--as-of={as_of}"]
    told = load(f"{HEADER}1,2024-03-31,bank,sales,1", *options, accounts=accounts, status=2)
    assert "would count it twice" in told
    load(f"{HEADER}1,2024-04-01,bank,sales,100", *options, accounts=accounts)
    assert income("--since=2024-04-01") == ["100.00"]
    assert income("--since=2024-03-31", "--until=2024-04-01") == ["350.00"]


NO_BALANCES = "account,allow_negative\nbank,yes\nkim,yes\nlee,yes\nfees,yes\n"


@pytest.mark.parametrize("prefix", ["load", "other"])
@pytest.mark.parametrize("history_first", [False, True])
def test_history_from_before_a_stored_opening_balance_is_refused(
    load, stored, prefix, history_first
):
    if history_first:
        load(TRANSFERS, accounts=NO_BALANCES)
    load(HEADER)
    options = [f"--prefix={prefix}"]
    told = load(f"{HEADER}1,2025-05-20,kim,fees,5", *options, accounts="account\n", status=2)
    assert 'line 2: it is from before the opening balance of "kim" at 2025-05-31T23:59' in told
    # This account has no opening balance, and the other side of the others' is not one.
    rows = f"{HEADER}1,2025-06-01,kim,fees,5\n2,2025-05-20,opening-balances:USD,fees,1"
    assert "and 2 transactions" in load(rows, *options, accounts="account\n")
    assert stored.audit().ok


@pytest.mark.parametrize("prefix", ["load", "other"])
def test_an_opening_balance_after_stored_history_is_refused(load, stored, prefix):
    load(f"{HEADER}1,2025-06-20,kim,fees,5\n2,2025-05-20,kim,fees,5", accounts=NO_BALANCES)
    told, _ = load(HEADER, f"--prefix={prefix}", status=2).splitlines()
    assert told.startswith('accounts.csv, line 3: account "kim" has an entry dated 2025-05-20T')
    assert "3 opening balances" in load(HEADER, f"--prefix={prefix}", "--as-of=2025-05-20")
    assert stored.ledger.account("kim").balance == Decimal("1190.50")


def test_an_opening_balance_after_the_applications_entry_is_refused(load, stored):
    load(HEADER, accounts=NO_BALANCES)
    stored.ledger.transfer(key="live", source="kim", destination="fees", amount=1)
    assert '"kim" has an entry dated' in load(HEADER, "--as-of=2099-01-01", status=2)


@pytest.mark.parametrize("as_of", ["2025-05-31", "2025-01-01"])
def test_another_prefix_gives_no_second_opening_balance(load, as_of):
    load(TRANSFERS)
    told = load(HEADER, "--prefix=other", f"--as-of={as_of}", status=2)
    assert told.count("has an opening balance already") == 3


@pytest.mark.parametrize("date", ["25/06/13", "31/07/13"])
@pytest.mark.parametrize("options", [["--dry-run"], []])
def test_neither_the_clock_nor_the_last_commit_decides_a_date_order(load, stored, date, options):
    told = load(f"{HEADER}1,{date},kim,lee,1", *options, accounts=NO_BALANCES, status=2)
    assert "give --date-order" in told


def test_an_assets_balance_must_say_which_side_it_is_on(load):
    told = load(HEADER, accounts="account,type,balance\nbank,asset,100\n", status=2)
    assert re.match("accounts.csv, line 2: .* debit and credit", told)


def test_a_history_may_pass_a_limit_but_must_end_within_it(load, stored):
    out, back = "1,2025-06-02,lee,kim,300\n", "2,2025-06-01,kim,lee,0.50\n"
    told = load(HEADER + out, status=2)
    assert told.startswith('accounts.csv, line 4: account "lee" would end at -0.50 USD')
    load(HEADER + out + back)
    assert stored.ledger.account("lee").balance == 0 and stored.audit().ok


def test_the_books_own_accounts_keep_their_settings_and_their_guards(load, stored):
    stored.ledger.add_currency(code="USD", scale=2)
    stored.ledger.open_account("lee", currency="USD", max_balance=1000)
    assert '"lee" would end at 1399.25 USD, above its max_balance' in load(TRANSFERS, status=2)
    stored.ledger.freeze_account("lee", key="freeze")
    assert load(TRANSFERS, status=2).startswith('accounts.csv, line 4: account "lee" is frozen')


def test_a_closed_period_takes_nothing(load, stored):
    stored.ledger.close_period(key="may", before=datetime(2025, 6, 2, tzinfo=timezone.utc))
    told = load(TRANSFERS, status=2)
    assert told.startswith("history.csv, line 2: it is dated 2025-06-01T00:00:00.000Z, and the")
    assert "history.csv, line 3" not in told


def test_a_dry_run_makes_no_file_no_table_and_no_book(load, command, sqlite_url):
    assert load(TRANSFERS, "--dry-run").startswith("would load 5 accounts")
    assert not list(Path().glob("bank.db*"))
    Path("bank.db").touch()
    assert load(TRANSFERS, "--dry-run").startswith("would load 5 accounts")
    assert Path("bank.db").read_bytes() == b""
    load(TRANSFERS, "--book=other")
    assert load(TRANSFERS, "--dry-run").startswith("would load 5 accounts")
    assert [each["name"] for each in json.loads(command("books", sqlite_url, "--json"))] == [
        "other"
    ]


def test_a_dry_run_checks_against_the_book_and_leaves_it_as_it_is(load, stored):
    assert load(TRANSFERS, "--dry-run").startswith("would load 5 accounts")
    assert stored.about().position == 0
    load(TRANSFERS)
    position = stored.about().position
    told = load(f"{TRANSFERS}9,2025-06-14,lee,kim,1", "--dry-run", accounts=f"{ACCOUNTS}park,,,,")
    assert told.startswith("would load 1 account, 0 opening balances and 1 transaction,")
    assert stored.about().position == position


def test_a_new_database_needs_a_books_name_and_a_folder(command, sqlite_url, tmp_path):
    assert "--book main" in command("load", sqlite_url, "accounts.csv", status=2)
    lost = [f"sqlite:///{tmp_path}/lost/bank.db", "accounts.csv", "--book=main", "--dry-run"]
    assert "unable to open" in command("load", *lost, status=2)
    assert list(tmp_path.iterdir()) == []


def test_a_load_in_another_time_zone_is_not_advised_to_take_a_prefix(load):
    load(TRANSFERS, "--timezone=Asia/Seoul")
    *told, _ = load(TRANSFERS, status=2).splitlines()
    assert len(told) == 5
    assert all("--timezone and --date-order" in line and "--prefix" not in line for line in told)


def test_a_database_of_format_1_is_left_as_it_is(load, tmp_path):
    old = Path(__file__).parents[2] / "tests/compat/format-1/book.sqlite"
    (tmp_path / "bank.db").write_bytes(old.read_bytes())
    assert "holdbook migrate" in load(TRANSFERS, "--dry-run", status=2)
    assert (tmp_path / "bank.db").read_bytes() == old.read_bytes()


def test_a_flood_of_problems_ends_early(load):
    told = load(HEADER + "1,soon,kim,lee,1\n" * 3000, status=2).splitlines()
    assert len(told) == 1001 and "there may be more" in told[-1]


def test_the_manuals_files_load(command, sqlite_url, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/loading.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r"^`(\w+\.csv)`[^`]*?^```csv\n(.*?)^```", page, re.M | re.S):
        Path(name).write_text(text, "utf-8")
    [(line, shown)] = re.findall(r"^\$ holdbook (load .*)\n((?:.+\n)+?)```", page, re.M)
    assert sorted(command(*line.split()).splitlines()) == sorted(shown.splitlines())
    with holdbook.open("sqlite:///shop.db", name="shop") as book:
        assert book.ledger.account("wallets:kim").balance == Decimal("3797.49")
