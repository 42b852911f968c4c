import html
import logging
import re
from datetime import datetime, timezone
from unittest import mock
from urllib.parse import urljoin

from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test import TestCase, TransactionTestCase, tag

from django_site.bank import fund, transfers
from holdbook.django import book

HOME = "/admin/holdbook/"
# Pages that refuse are expected here.
logging.getLogger("django.request").setLevel(logging.ERROR)


def hold(key, **more):
    terms = {"source": "kim", "destination": "shop", "amount": 5} | more
    return book.ledger.hold(key=key, **terms)


class Browsing:
    def setUp(self):
        fund()
        self.client.force_login(User.objects.create_superuser("root"))

    def page(self, path, status=200, **query):
        response = self.client.get(urljoin(HOME, path), query or None, follow=True)
        assert response.status_code == status, (path, response.status_code)
        return response

    def column(self, response, label):
        rows = response.context["table"].rows
        return [cell.text for row in rows for cell in row if cell.label == label]

    def walk(self, path, label):
        """A column of each page, by the link to the next."""
        while True:
            response = self.page(path)
            yield self.column(response, label)
            if not (link := re.search(r'href="([^"]*)" rel="next"', response.text)):
                return
            path = urljoin(path, html.unescape(link[1]))


class Pages(Browsing, TestCase):
    def test_each_list_gives_everything_once(self):
        transfers(range(1, 121))
        amounts = [str(n) for n in range(120, 0, -1)]
        pages = [amounts[:50], amounts[50:100], amounts[100:]]
        assert [*self.walk("account/shop/change/", "amount")] == pages
        # Within one millisecond, transactions are in the order of their ids.
        listed = [*self.walk("transaction/", "amount")]
        assert [*map(len, listed)] == [50, 50, 21]
        assert sorted(each for page in listed for each in page) == sorted([*amounts, "1000"])
        assert [*self.walk("transaction/?account=shop", "amount")] == pages

        ids = [
            book.ledger.open_account(f"x{n:02}", currency="KRW", owner="x").id for n in range(60)
        ]
        assert [*self.walk("account/?owner=x", "id")] == [ids[:50], ids[50:]]

    def test_holds_are_listed_by_time_and_while_open(self):
        first, second, other = hold("a"), hold("b"), hold("c", source="cash")
        book.ledger.capture(second.id)
        assert self.column(self.page("hold/"), "id") == [other.id, second.id, first.id]
        assert set(self.column(self.page("hold/open/"), "id")) == {first.id, other.id}
        assert self.column(self.page("hold/open/", account="kim"), "id") == [first.id]

    def test_a_search_finds_an_id_or_a_key(self):
        paid, held = book.id_for("fund"), hold("h").id
        for section, id, texts in [
            ("account", "kim", ["kim"]),
            ("transaction", paid, [paid, "fund"]),
            ("hold", held, [held, "h"]),
        ]:
            for text in texts:
                assert self.page(f"{section}/", q=text).context["id"] == id
            assert self.page(f"{section}/", 404, q="nothing").context["problems"]

    def test_the_search_and_the_reports_go_by_dates_in_the_sites_time_zone(self):
        july = datetime(2025, 6, 30, 20, tzinfo=timezone.utc)
        book.ledger.open_account("fees:card", currency="KRW", type="revenue")
        terms = {"source": "kim", "destination": "fees:card", "kind": "fee"}
        book.ledger.transfer(key="old", amount=7, effective_at=july, **terms)
        book.ledger.transfer(key="new", amount=8, **terms)
        assert self.column(self.page("transaction/", kind="fee"), "kind") == ["fee", "fee"]
        for zone, found in [("UTC", []), ("Asia/Seoul", ["7"])]:
            month = {"since": "2025-07-01", "until": "2025-08-01", "by": "effective_at"}
            with self.settings(TIME_ZONE=zone):
                assert self.column(self.page("transaction/", **month), "amount") == found
                income = self.page("report/income-statement/", **month)
                assert self.column(income, "amount")[0] == (found or ["0"])[0]
        assert "fees" in self.column(self.page("report/", depth=1), "account")
        assert set(self.column(self.page("report/balance-sheet/", depth=0), "account")) == {"Total"}
        with mock.patch("holdbook.django._admin_reports.MAX_LINES", 1):
            assert self.column(page := self.page("report/"), "credit") == ["", "1000"]
        assert "2 more lines" in page.text

    def test_a_statement_goes_to_a_date(self):
        assert self.column(self.page("account/kim/change/", until="2001-01-01"), "amount") == []
        assert self.column(self.page("account/kim/change/", until="2999-01-01"), "amount") == [
            "1000"
        ]

    def test_bad_input_is_refused_on_the_page(self):
        for path in [
            "transaction/?after=x",
            "transaction/?after=-1",
            "transaction/?by=mood",
            "report/?since=2026-01-02&until=2026-01-01",
            "report/?depth=-1",
            "transaction/not-an-id/change/",
            "account/?q=%00",
            f"account/?q={'x' * 300}",
            "account/kim/change/?until=soon",
            "account/kim/change/?until=0001-01-01",
            f"account/kim/change/?after={10**30}",
        ]:
            assert self.page(path, 400).context["problems"]
        assert self.column(self.page("hold/", after=10**30), "amount") == []

    def test_every_account_can_be_reached_and_its_text_stays_text(self):
        tag = '"><script>alert(1)</script>'
        ids = [tag, "..", ".", "a/../b", "_2E", "50%2F?#", "open", " 한 "]
        for id in ids:
            book.ledger.open_account(id, currency="KRW", owner=tag, metadata={tag: tag})
        notes = {"reason": tag, "kind": tag, "actor": tag, "metadata": {tag: tag}}
        held = hold(tag, destination=tag, **notes)
        paid = book.ledger.capture(held.id)

        listed = self.page("account/", owner=tag)
        links = re.findall(r'href="([^"]*/change/)"', listed.text)
        pages = [self.page(urljoin("http://testserver/", html.unescape(link))) for link in links]
        assert sorted(page.context["id"] for page in pages) == sorted(ids)
        pages += [listed, self.page("transaction/"), self.page("hold/"), self.page("report/")]
        pages += [self.page(f"hold/{held.id}/change/"), self.page(f"transaction/{paid.id}/change/")]
        for page in [*pages, self.page("account/", 404, q=f"{tag}!")]:
            assert "<script>alert" not in page.text and "&lt;script&gt;alert" in page.text

    def test_each_section_needs_its_view_permission(self):
        paths = {
            "account": ["account/", "account/kim/change/"],
            "report": ["report/", "report/balance-sheet/", "report/income-statement/"],
            "transaction": [
                "transaction/",
                "transaction/pending/",
                f"transaction/{book.id_for('fund')}/change/",
            ],
            "hold": ["hold/", "hold/open/", f"hold/{hold('h').id}/change/"],
        }
        permissions = Permission.objects.filter(content_type__app_label="holdbook")
        assert {each.codename for each in permissions} == {f"view_{name}" for name in paths}
        clerk = User.objects.create_user("clerk", is_staff=True)
        self.client.force_login(clerk)
        for allowed in paths:
            clerk.user_permissions.set(permissions.filter(codename=f"view_{allowed}"))
            for section, path in [(name, path) for name in paths for path in paths[name]]:
                page = self.page(path, 200 if section == allowed else 403)
                assert set(re.findall(rf'href="{HOME}(\w+)/', page.text)) <= {allowed}
        self.client.logout()
        assert self.page("account/").redirect_chain[0][0].startswith("/admin/login/")

    def test_not_even_a_superuser_can_change_anything(self):
        before = book.about()
        assert "addlink" not in self.page("").text
        for path in ["account/add/", "account/kim/delete/"]:
            assert self.client.post(HOME + path).status_code == 404
        self.client.post(f"{HOME}account/kim/change/", {"balance": 1})
        self.client.post(
            f"{HOME}account/", {"action": "delete_selected", "_selected_action": "kim"}
        )
        assert book.about() == before


@tag("large")
class LargeBook(Browsing, TransactionTestCase):
    """With real commits, under `ATOMIC_REQUESTS`."""

    def work(self, path):
        """What a page costs: rows read on a server, and tens of instructions on SQLite."""
        statements, steps = [], []

        def note(execute, text, params, *rest):
            statements.append((text, params))
            return execute(text, params, *rest)

        before = self.rows_read()
        if connection.vendor == "sqlite":
            connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        with connection.execute_wrapper(note):
            self.page(path)
        ours = [text.upper() for text, _ in statements if "holdbook_" in text]
        assert ours and not [text for text in ours if "COUNT(" in text]
        # A page of the search is fetched as 128 rows, and looks that far ahead for its end.
        assert set(re.findall(r"OFFSET (\w*)", " ".join(ours))) <= {"128"}
        if connection.vendor == "sqlite":
            connection.connection.set_progress_handler(None, 0)
            return len(steps)
        return self.rows_read() - before

    def rows_read(self):
        with connection.cursor() as cursor:
            if connection.vendor == "mysql":
                cursor.execute("SHOW SESSION STATUS LIKE 'Handler_read%'")
                return sum(int(count) for _, count in cursor.fetchall())
            if connection.vendor == "postgresql":
                cursor.execute("SELECT pg_stat_force_next_flush()")
                cursor.execute(
                    "SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables "
                    "WHERE relname LIKE 'holdbook%') + (SELECT sum(idx_tup_read) "
                    "FROM pg_stat_user_indexes WHERE relname LIKE 'holdbook%')"
                )
                return cursor.fetchone()[0]
        return 0

    @mock.patch("holdbook.django._latest.MAX_POSITIONS", 1000)
    def test_a_page_costs_the_same_however_long_the_history(self):
        oldest = hold("h")
        paths = ["account/", "account/shop/change/", "account/shop/change/?after=60"]
        paths += [
            "transaction/",
            "transaction/?account=shop&after=110",
            "transaction/?q=t-7",
            "hold/open/",
        ]
        costs = []
        for numbers in [range(1, 301), range(301, 1801)]:
            for start in numbers[::50]:
                transfers(range(start, start + 50))
            book.about()
            if connection.vendor == "postgresql":
                connection.cursor().execute("ANALYZE")
            with self.settings(HOLDBOOK={"CACHE": 0}):
                book.id_for("open")
                costs.append({path: self.work(path) for path in paths})
        short, long = costs
        for path in paths:
            assert 0 < long[path] <= 2 * short[path] + 300, (path, costs)
        # No page looks through all of it for a rare hold.
        assert [*self.walk("hold/", "id")] == [[], [oldest.id]]
