"""The admin's reports. Each reads every account, and none of their history."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest
from django.urls import URLPattern
from django.utils import timezone

from holdbook._reports import Sheet, balance_sheet_of, income_statement_of, trial_balance_of
from holdbook.django import book
from holdbook.django._section import Search, Section, basis_field, date_field
from holdbook.django._tables import table_of_sheet

MAX_LINES = 1000
_TITLES = {
    "changelist": "Trial balance",
    "balance_sheet": "Balance sheet",
    "income_statement": "Income statement",
}


class _AtSearch(Search):
    until = date_field("Before")
    by = basis_field(usual="effective_at")
    depth = forms.IntegerField(label="Roll up to depth", required=False, min_value=0)

    def query(self) -> dict[str, Any]:
        return {name: self.given(name) for name in self.fields}


class _PeriodSearch(_AtSearch):
    since = date_field("From")
    field_order = ("since",)


class ReportAdmin(Section):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", "changelist", self.trial_balance, _PeriodSearch),
            self.route("balance-sheet/", "balance_sheet", self.balance_sheet, _AtSearch),
            self.route("income-statement/", "income_statement", self.income, _PeriodSearch),
        ]

    def trial_balance(self, request: HttpRequest, search: _PeriodSearch) -> dict[str, Any]:
        report = book.ledger.trial_balance(**search.query())
        sheet = trial_balance_of(report, over_period=search.given("since") is not None)
        return self.page(request, "changelist", sheet)

    def balance_sheet(self, request: HttpRequest, search: _AtSearch) -> dict[str, Any]:
        sheet = balance_sheet_of(book.ledger.balance_sheet(**search.query()))
        return self.page(request, "balance_sheet", sheet)

    def income(self, request: HttpRequest, search: _PeriodSearch) -> dict[str, Any]:
        sheet = income_statement_of(book.ledger.income_statement(**search.query()))
        return self.page(request, "income_statement", sheet)

    def page(self, request: HttpRequest, name: str, sheet: Sheet) -> dict[str, Any]:
        table, notes = table_of_sheet(sheet, MAX_LINES), []
        if closed := book.ledger.closed_before():
            notes.append(f"The book is closed before {timezone.localtime(closed):%Y-%m-%d %H:%M}.")
        if hidden := len(sheet.lines) - len(table.rows):
            notes.append(f"{hidden:,} more lines are in the totals. Roll them up to see them.")
        query = f"?{urlencode(request.GET.dict())}" if request.GET else ""
        others = [(title, other) for other, title in _TITLES.items() if other != name]
        return {
            "title": _TITLES[name],
            "submit": "Show",
            "table": table,
            "notes": notes,
            "problems": [] if sheet.balanced else ["It does not balance. Run the audit."],
            "tools": [(title, self.url("report", other) + query) for title, other in others],
        }
