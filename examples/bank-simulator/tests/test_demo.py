import re
import sqlite3
from contextlib import closing

import pytest
from bank_simulator import demo
from bank_simulator.server import Server

import holdbook


def verdicts(output):
    return re.findall(r"^(ok|FAILED) ", output, re.MULTILINE)


def test_the_demo_passes_with_four_workers_on_three_kinds_of_database(servers, monkeypatch, capsys):
    databases = {
        bank: (each, each.new_database())
        for bank, each in zip(["seoul", "busan"], servers, strict=True)
    }
    for bank, (_, url) in databases.items():
        monkeypatch.setenv(f"BANK_{bank.upper()}_URL", url)
    status = demo.main(["--transfers=1000", "--workers=4"])
    output = capsys.readouterr().out
    assert (status, verdicts(output)) == (0, ["ok"] * 4), output
    for bank, (server, url) in databases.items():
        assert server.sql(url, "SELECT name FROM holdbook_books") == [[bank]]

    rows = re.findall(r"^([a-z]+(?: [a-z]+)?) {2,}([\d,]+)  ", output, re.MULTILINE)
    table = {name: int(figure.replace(",", "")) for name, figure in rows}
    assert len(table) == 7 and all(table.values()), output
    assert table["settled"] + table["refused"] + table["reversed"] == 1000
    assert table["money before"] == table["money after"]
    assert "past their deadline" in output


def transfer_behind_its_back(source, destination):
    def meddle(database):
        with holdbook.open(f"sqlite:///{database}", name="seoul") as book:
            book.ledger.transfer(key="meddle", source=source, destination=destination, amount=1)

    return meddle


def change_a_balance_in_sql(database):
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        changed = connection.execute(
            "UPDATE holdbook_records SET body = json_set(body, '$[1]', '-1')"
            " WHERE id = 'a/bank:cash'"
        )
        assert changed.rowcount == 1


@pytest.mark.parametrize(
    ("meddle", "expected", "named"),
    [
        (change_a_balance_in_sql, "FAILED ok ok ok", "account bank:cash"),
        (transfer_behind_its_back("bank:cash", "bank:busan"), "ok FAILED ok ok", "differ by 1"),
        (transfer_behind_its_back("1001", "1002"), "ok ok ok FAILED", "seoul 1002"),
    ],
    ids=["audit", "reconciliation", "tally"],
)
def test_the_demo_fails_when_a_book_is_changed_behind_its_back(
    meddle, expected, named, monkeypatch, capsys
):
    kill, meddling = Server.kill, [meddle]

    def kill_and_meddle(server):
        kill(server)
        if meddling:
            meddling.pop()(server.folder / "seoul.db")

    monkeypatch.setattr(Server, "kill", kill_and_meddle)
    assert demo.main(["--transfers=40"]) == 1
    output = capsys.readouterr().out
    assert verdicts(output) == expected.split(), output
    assert named in output


def test_the_demo_fails_when_a_database_cannot_be_opened(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("BANK_DAEGU_URL", f"sqlite:///{tmp_path}/missing/daegu.db")
    assert demo.main([]) == 1
    assert "gunicorn exited" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["transfers", "rate", "concurrency", "workers"])
def test_options_have_limits(option, capsys):
    with pytest.raises(SystemExit, match="2"):
        demo.main([f"--{option}=0"])
    assert option in capsys.readouterr().err.splitlines()[-1]
