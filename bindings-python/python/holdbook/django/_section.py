"""What the admin's sections share: their routes, permissions, forms and links."""

from collections.abc import Callable
from datetime import datetime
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
from holdbook.django import models
from holdbook.django._settings import configured
from holdbook.django._tables import Link, Table, table_of


class Search(forms.Form):
    """What narrows a page. Ids compare byte for byte, so no text is stripped."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET, label_suffix="")

    def given(self, name: str) -> Any:
        value = self.cleaned_data[name]
        if isinstance(value, datetime) and timezone.is_naive(value):
            return timezone.make_aware(value)
        return None if value == "" else value


def date_field(label: str) -> forms.DateTimeField:
    """A date stands for the start of its day, in the current time zone."""
    return forms.DateTimeField(
        label=label, required=False, widget=forms.TextInput({"type": "date"})
    )


def basis_field(*, usual: str) -> forms.TypedChoiceField:
    choices = [("created_at", "Time of posting"), ("effective_at", "Effective date")]
    choices.sort(key=lambda choice: choice[0] != usual)
    return forms.TypedChoiceField(label="By", choices=choices, required=False, empty_value=usual)


View = Callable[..., dict[str, Any] | HttpResponse]


class Section(admin.ModelAdmin):  # type: ignore[type-arg]
    """A list, and a page for each of its items. There is no URL that changes anything."""

    search: ClassVar[type[Search]]
    item_search: ClassVar[type[Search]] = Search

    def list_page(self, request: HttpRequest, search: Search) -> dict[str, Any] | HttpResponse:
        raise NotImplementedError

    def item_page(self, request: HttpRequest, search: Search, id: str) -> dict[str, Any]:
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

    def route(self, pattern: str, name: str, page: View, form: type[Search]) -> URLPattern:
        # The latest events cannot be read inside a transaction.
        @transaction.non_atomic_requests(using=configured().database)
        def view(request: HttpRequest, **ids: str) -> HttpResponse:
            return self.respond(request, page, form(request), [*map(_from_path, ids.values())])

        name = f"holdbook_{self.opts.model_name}_{name}"
        return path(pattern, self.admin_site.admin_view(view), name=name)

    def respond(
        self, request: HttpRequest, page: View, search: Search, ids: list[str]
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
