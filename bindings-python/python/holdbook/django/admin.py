"""The read-only admin. Each page reads the book's API from a cursor, and counts nothing."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import quote, unquote
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone

import holdbook
from holdbook import commands
from holdbook.django import book, models
from holdbook.django._latest import latest
from holdbook.django._settings import configured
from holdbook.django._tables import Link, Table, fields_of, table_of

PAGE_SIZE = 50


class _Search(forms.Form):
    """What narrows a page. Ids compare byte for byte, so no text is stripped."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET, label_suffix="")

    def given(self, name: str) -> Any:
        return self.cleaned_data[name] or None


def _text(label: str) -> forms.CharField:
    return forms.CharField(label=label, required=False, strip=False)


def _position() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)


class _AccountSearch(_Search):
    q = _text("Account id")
    owner = _text("Owner")
    after = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)


class _StatementSearch(_Search):
    until = forms.DateTimeField(
        label="Entries before", required=False, widget=forms.TextInput({"type": "date"})
    )
    after = _position()


class _LatestSearch(_Search):
    q = _text("Id or key")
    after = _position()


class _OpenHoldSearch(_Search):
    account = _text("From account")
    after = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)


View = Callable[..., dict[str, Any] | HttpResponse]


class _Section(admin.ModelAdmin):  # type: ignore[type-arg]
    """A list, and a page for each of its items. There is no URL that changes anything."""

    search: ClassVar[type[_Search]]
    item_search: ClassVar[type[_Search]] = _Search

    def list_page(self, request: HttpRequest, search: _Search) -> dict[str, Any] | HttpResponse:
        raise NotImplementedError

    def item_page(self, request: HttpRequest, search: _Search, id: str) -> dict[str, Any]:
        raise NotImplementedError

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", "changelist", self.list_page, self.search),
            self.route("<path:id>/change/", "change", self.item_page, self.item_search),
        ]

    def route(self, pattern: str, name: str, page: View, form: type[_Search]) -> URLPattern:
        # The latest events cannot be read inside a transaction.
        @transaction.non_atomic_requests(using=configured().database)
        def view(request: HttpRequest, **ids: str) -> HttpResponse:
            return self.respond(request, page, form(request), [*map(_from_path, ids.values())])

        name = f"holdbook_{self.opts.model_name}_{name}"
        return path(pattern, self.admin_site.admin_view(view), name=name)

    def respond(
        self, request: HttpRequest, page: View, search: _Search, ids: list[str]
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        context = self.admin_site.each_context(request)
        context |= {"opts": self.opts, "search": search, "id": "".join(ids)}
        context["title"] = str(self.opts.verbose_name if ids else self.opts.verbose_name_plural)
        found: dict[str, Any] | HttpResponse
        if search.is_valid():
            try:
                found = page(request, search, *ids)
            except holdbook.HoldbookError as error:
                found = {"problems": [str(error)], "status": error.status}
        else:
            problems = [f"{name}: {errors[0]}" for name, errors in search.errors.items()]
            found = {"problems": problems, "status": 400}
        if isinstance(found, HttpResponse):
            return found
        if (after := found.get("next")) is not None:
            found["next_page"] = urlencode(request.GET.dict() | {"after": after})
        if request.GET.get("after"):
            first = {name: text for name, text in request.GET.dict().items() if name != "after"}
            found["first_page"] = f"?{urlencode(first)}"
        request.current_app = self.admin_site.name
        status = found.get("status", 200)
        return TemplateResponse(request, "admin/holdbook/page.html", context | found, status=status)

    def url(self, section: str, page: str, *ids: str) -> str:
        name = f"admin:holdbook_{section}_{page}"
        return reverse(name, args=[*map(_to_path, ids)], current_app=self.admin_site.name)

    def link(self, request: HttpRequest) -> Link:
        """Links only to what the user may see."""
        sections = (models.Account, models.Transaction, models.Hold)
        registered = filter(self.admin_site.is_registered, sections)
        admins = map(self.admin_site.get_model_admin, registered)
        allowed = {each.opts.model_name for each in admins if each.has_view_permission(request)}
        return lambda section, id: self.url(section, "change", id) if section in allowed else None

    def table(self, request: HttpRequest, items: list[Any], columns: str, empty: str) -> Table:
        return table_of(items, columns.split(), self.link(request), empty)

    def show(self, id: str) -> HttpResponse:
        return HttpResponseRedirect(self.url(str(self.opts.model_name), "change", id))


def _to_path(id: str) -> str:
    """A browser would take an account called `..` for a step up."""
    quoted = str(quote(id))
    return quoted if quoted.strip(".") else quoted.replace(".", "_2E")


def _from_path(text: str) -> str:
    return unquote(text.replace("_2E", "."))


def _nothing_latest(what: str, next: int | None) -> str:
    return f"There are no {what}" + (" in this stretch of the book." if next else " to show.")


@admin.register(models.Account)
class AccountAdmin(_Section):
    search, item_search = _AccountSearch, _StatementSearch

    def list_page(self, request: HttpRequest, search: _Search) -> dict[str, Any] | HttpResponse:
        if id := search.given("q"):
            return self.show(book.ledger.account(id).id)
        owner, after = search.given("owner"), search.given("after")
        page = book.ledger.accounts(owner=owner, after=after, limit=PAGE_SIZE)
        columns = "id owner status currency balance held available"
        table = self.table(request, page.items, columns, "There are no accounts to show.")
        return {"table": table, "next": page.next}

    def item_page(self, request: HttpRequest, search: _Search, id: str) -> dict[str, Any]:
        account, link = book.ledger.account(id), self.link(request)
        until, after = search.given("until"), search.given("after")
        if until and timezone.is_naive(until):
            until = timezone.make_aware(until)
        page = book.ledger.statement(
            id, until=until, after=after, newest_first=True, limit=PAGE_SIZE
        )
        columns = "number at amount balance counterparty kind reason transaction"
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
class TransactionAdmin(_Section):
    search = _LatestSearch

    def list_page(self, request: HttpRequest, search: _Search) -> dict[str, Any] | HttpResponse:
        if text := search.given("q"):
            with suppress(holdbook.InvalidInput, holdbook.TransactionNotFound):
                return self.show(book.ledger.transaction(text).id)
            return self.show(book.ledger.transaction_by_key(text).id)
        after = search.given("after")
        items, next = latest(book, "transaction.", commands.ledger.transaction, after, PAGE_SIZE)
        columns = "id created_at source destination amount currency status kind"
        table = self.table(request, items, columns, _nothing_latest("transactions", next))
        return {"table": table, "next": next}

    def item_page(self, request: HttpRequest, search: _Search, id: str) -> dict[str, Any]:
        found = book.ledger.transaction(id)
        columns = "account number currency amount balance"
        return {
            "fields": fields_of(found, self.link(request)),
            "heading": "Entries",
            "table": self.table(request, found.entries, columns, "It has moved no money."),
        }


@admin.register(models.Hold)
class HoldAdmin(_Section):
    search = _LatestSearch
    columns = "id created_at source destination amount remaining currency status expires_at"

    def get_urls(self) -> list[URLPattern]:
        return [self.route("open/", "open", self.open_page, _OpenHoldSearch), *super().get_urls()]

    def list_page(self, request: HttpRequest, search: _Search) -> dict[str, Any] | HttpResponse:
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

    def open_page(self, request: HttpRequest, search: _Search) -> dict[str, Any]:
        account, after = search.given("account"), search.given("after")
        page = book.ledger.open_holds(account=account, after=after, limit=PAGE_SIZE)
        return {
            "title": "open holds",
            "table": self.table(request, page.items, self.columns, "No hold is open."),
            "next": page.next,
            "tools": [("Latest holds", self.url("hold", "changelist"))],
        }

    def item_page(self, request: HttpRequest, search: _Search, id: str) -> dict[str, Any]:
        return {"fields": fields_of(book.ledger.get_hold(id), self.link(request))}
