"""`holdbook load` reads files as people save them, and names the line of each problem."""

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
    assert gist(stored, "load/opening/kim")[1] == "2025-05-31T00:00:00+00:00"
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


def test_a_remark_below_the_accounts_opens_none(load):
    told = load(HEADER, accounts=f"{ACCOUNTS}\nExported by the old ledger\n", status=2)
    assert told.startswith("accounts.csv, line 7: it has one cell")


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


def test_a_dry_run_stores_nothing(load, stored):
    assert load(TRANSFERS, "--dry-run").startswith("would load 5 accounts")
    assert stored.about().position == 0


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
