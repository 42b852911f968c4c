"""The read-only admin. Each list reads the book's API from a cursor, and counts nothing."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

import holdbook
from holdbook import commands
from holdbook.django import book, models
from holdbook.django._admin_reports import ReportAdmin
from holdbook.django._latest import latest
from holdbook.django._section import Search, Section, basis_field, date_field
from holdbook.django._tables import fields_of

__all__ = ["AccountAdmin", "HoldAdmin", "ReportAdmin", "TransactionAdmin"]

PAGE_SIZE = 50


def _text(label: str) -> forms.CharField:
    return forms.CharField(label=label, required=False, strip=False)


def _position() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)


def _cursor() -> forms.CharField:
    return forms.CharField(required=False, strip=False, widget=forms.HiddenInput)


class _AccountSearch(Search):
    q = _text("Account id")
    owner = _text("Owner")
    after = _cursor()


class _StatementSearch(Search):
    until = date_field("Entries before")
    by = basis_field(usual="created_at")
    after = _position()


class _TransactionSearch(Search):
    q = _text("Id or key")
    account = _text("Account")
    kind = _text("Kind")
    since = date_field("From")
    until = date_field("Before")
    by = basis_field(usual="created_at")
    after = _cursor()


class _PendingSearch(Search):
    after = _cursor()


class _LatestSearch(Search):
    q = _text("Id or key")
    after = _position()


class _OpenHoldSearch(Search):
    account = _text("From account")
    after = _cursor()


def _nothing_latest(what: str, next: object) -> str:
    return f"There are no {what}" + (" in this stretch of the book." if next else " to show.")


admin.site.register(models.Report, ReportAdmin)


@admin.register(models.Account)
class AccountAdmin(Section):
    search, item_search = _AccountSearch, _StatementSearch

    def list_page(self, request: HttpRequest, search: Search) -> dict[str, Any] | HttpResponse:
        if id := search.given("q"):
            return self.show(book.ledger.account(id).id)
        owner, after = search.given("owner"), search.given("after")
        page = book.ledger.accounts(owner=owner, after=after, limit=PAGE_SIZE)
        columns = "id owner status currency balance held available"
        table = self.table(request, page.items, columns, "There are no accounts to show.")
        return {"table": table, "next": page.next}

    def item_page(self, request: HttpRequest, search: Search, id: str) -> dict[str, Any]:
        account, link = book.ledger.account(id), self.link(request)
        query = {name: search.given(name) for name in ("until", "by", "after")}
        page = book.ledger.statement(id, **query, newest_first=True, limit=PAGE_SIZE)
        date = "effective_at" if query["by"] == "effective_at" else "at"
        columns = f"number {date} amount balance counterparty kind reason transaction"
        found = {
            "fields": fields_of(account, link),
            "heading": "Statement",
            "table": self.table(request, page.items, columns, "There are no entries to show."),
            "next": page.next,
        }
        if link("hold", id):
            holds = f"{self.url('hold', 'open')}?{urlencode({'account': id})}"
            found["tools"] = [("Open holds", holds)]
        return found


@admin.register(models.Transaction)
class TransactionAdmin(Section):
    search = _TransactionSearch

    def get_urls(self) -> list[URLPattern]:
        pending = self.route("pending/", "pending", self.pending_page, _PendingSearch)
        return [pending, *super().get_urls()]

    def list_page(self, request: HttpRequest, search: Search) -> dict[str, Any] | HttpResponse:
        if text := search.given("q"):
            with suppress(holdbook.InvalidInput, holdbook.TransactionNotFound):
                return self.show(book.ledger.transaction(text).id)
            return self.show(book.ledger.transaction_by_key(text).id)
        query = {name: search.given(name) for name in search.fields if name != "q"}
        page = book.ledger.transactions(**query, limit=PAGE_SIZE)
        columns = f"id {query['by']} amount currency kind source destination"
        empty = _nothing_latest("transactions", page.next)
        return {
            "table": self.table(request, page.items, columns, empty),
            "next": page.next,
            "tools": [("Pending payments", self.url("transaction", "pending"))],
        }

    def pending_page(self, request: HttpRequest, search: Search) -> dict[str, Any]:
        page = book.ledger.pending_transactions(after=search.given("after"), limit=PAGE_SIZE)
        columns = "id created_at source peer destination amount currency status"
        return {
            "title": "pending payments",
            "table": self.table(request, page.items, columns, "No payment is pending."),
            "next": page.next,
        }

    def item_page(self, request: HttpRequest, search: Search, id: str) -> dict[str, Any]:
        found = book.ledger.transaction(id)
        columns = "account number currency amount balance"
        return {
            "fields": fields_of(found, self.link(request)),
            "heading": "Entries",
            "table": self.table(request, found.entries, columns, "It has moved no money."),
        }


@admin.register(models.Hold)
class HoldAdmin(Section):
    search = _LatestSearch
    columns = "id created_at source destination amount remaining currency status expires_at"

    def get_urls(self) -> list[URLPattern]:
        return [self.route("open/", "open", self.open_page, _OpenHoldSearch), *super().get_urls()]

    def list_page(self, request: HttpRequest, search: Search) -> dict[str, Any] | HttpResponse:
        if text := search.given("q"):
            with suppress(holdbook.InvalidInput, holdbook.HoldNotFound):
                return self.show(book.ledger.get_hold(text).id)
            with suppress(holdbook.HoldNotFound):
                return self.show(book.ledger.get_hold(book.id_for(text)).id)
            return {"problems": [f'no hold has the id or the key "{text}"'], "status": 404}
        after = search.given("after")
        items, next = latest(book, "hold.placed", commands.ledger.get_hold, after, PAGE_SIZE)
        table = self.table(request, items, self.columns, _nothing_latest("holds", next))
        return {"table": table, "next": next, "tools": [("Open holds", self.url("hold", "open"))]}

    def open_page(self, request: HttpRequest, search: Search) -> dict[str, Any]:
        account, after = search.given("account"), search.given("after")
        page = book.ledger.open_holds(account=account, after=after, limit=PAGE_SIZE)
        return {
            "title": "open holds",
            "table": self.table(request, page.items, self.columns, "No hold is open."),
            "next": page.next,
            "tools": [("Latest holds", self.url("hold", "changelist"))],
        }

    def item_page(self, request: HttpRequest, search: Search, id: str) -> dict[str, Any]:
        return {"fields": fields_of(book.ledger.get_hold(id), self.link(request))}
