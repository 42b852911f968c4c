"""The ledger's reports laid out as rows, for the command and for Django's admin."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from holdbook import BalanceSheet, IncomeStatement, ReportSection, TrialBalance


@dataclass(frozen=True)
class Line:
    cells: Sequence[object]
    is_total: bool = False
    # For a total: whether the lines above it make it up.
    is_repeat: bool = False


@dataclass
class Sheet:
    header: Sequence[str]
    balanced: bool = True
    lines: list[Line] = field(default_factory=list)

    def without_totals(self) -> Iterator[Sequence[object]]:
        """So that a spreadsheet which sums a column counts nothing twice."""
        return (line.cells for line in self.lines if not line.is_repeat)

    def add_section(self, currency: str, name: str, section: ReportSection) -> None:
        self.lines += [Line([currency, name, each.account, each.amount]) for each in section.lines]
        is_repeat = bool(section.lines) or not section.total
        self.lines.append(Line([currency, name, "Total", section.total], True, is_repeat))

    def add_untyped(self, currency: str, section: ReportSection) -> None:
        if section.lines or section.total:
            self.add_section(currency, "untyped", section)


_SECTIONS = ("currency", "section", "account", "amount")


def trial_balance_of(report: TrialBalance, over_period: bool) -> Sheet:
    amounts = ["opening", "debit", "credit", "closing"] if over_period else ["debit", "credit"]
    sheet = Sheet(["currency", "account", "type", *amounts], report.balanced)
    for sums in report.currencies:
        own = [each for each in report.lines if each.currency == sums.currency]
        for each in own:
            cells: Sequence[object] = [each.debit or None, each.credit or None]
            cells = [each.opening, *cells, each.closing] if over_period else cells
            sheet.lines.append(Line([each.currency, each.account, each.type, *cells]))
        cells = [sums.debits, sums.credits]
        cells = [None, *cells, None] if over_period else cells
        sheet.lines.append(Line([sums.currency, "Total", None, *cells], True, bool(own)))
    return sheet


def balance_sheet_of(reports: Sequence[BalanceSheet]) -> Sheet:
    sheet = Sheet(_SECTIONS, all(each.balanced for each in reports))
    for each in reports:
        for name in ("assets", "liabilities", "equity"):
            sheet.add_section(each.currency, name, getattr(each, name))
        sheet.lines.append(Line([each.currency, "earnings", "Total", each.earnings], True))
        sheet.add_untyped(each.currency, each.untyped)
    return sheet


def income_statement_of(reports: Sequence[IncomeStatement]) -> Sheet:
    sheet = Sheet(_SECTIONS)
    for each in reports:
        sheet.add_section(each.currency, "revenue", each.revenue)
        sheet.add_section(each.currency, "expenses", each.expenses)
        sheet.lines.append(
            Line([each.currency, "net income", "Total", each.net_income], True, True)
        )
        sheet.add_untyped(each.currency, each.untyped)
    return sheet
