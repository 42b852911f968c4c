//! The balance sheet and the income statement, in which each type of account has its usual sign.

use super::{Found, report_request, scan};
use crate::kernel::Scan;
use crate::ledger::AccountType::{self, Asset, Equity, Expense, Liability, Revenue};
use crate::ledger::CurrencyCode;
use crate::wire::reply;
use crate::{Time, Total};

reply! {
    /// The accounts of one type. An asset or an expense is positive for a debit, and any other for
    /// a credit.
    pub struct ReportSection {
        /// Their sum.
        pub total: Total,
        /// Those that are not zero, by id.
        pub lines: Vec<ReportLine>,
    }
}

reply! {
    /// One account in a report, or several that are rolled up.
    pub struct ReportLine {
        /// The account's id, or the prefix that they share.
        pub account: String,
        /// Its amount, with the sign of its section.
        pub amount: Total,
    }
}

impl Found {
    fn section(&self, wanted: Option<AccountType>) -> ReportSection {
        let mut section = ReportSection { total: self.zero, lines: Vec::new() };
        for ((account, _), sums) in self.lines.iter().filter(|((_, r#type), _)| *r#type == wanted) {
            let amount = match wanted {
                Some(Asset | Expense) => sums.debit - sums.credit,
                Some(Liability | Equity | Revenue) | None => sums.credit - sums.debit,
            };
            section.total = section.total + amount;
            let account = account.clone().filter(|_| !amount.is_zero());
            section.lines.extend(account.map(|account| ReportLine { account, amount }));
        }
        section
    }
}

report_request! {
    /// What the business has and owes: a balance sheet for each currency, by code.
    pub struct GetBalanceSheet {}
}

reply! {
    /// The balance sheet in one currency.
    pub struct BalanceSheet {
        /// The currency.
        pub currency: CurrencyCode,
        /// The asset accounts.
        pub assets: ReportSection,
        /// The liability accounts.
        pub liabilities: ReportSection,
        /// The equity accounts.
        pub equity: ReportSection,
        /// All revenue so far, less all expenses.
        pub earnings: Total,
        /// The accounts that have no type.
        pub untyped: ReportSection,
        /// Whether the assets equal all the rest together.
        pub balanced: bool,
    }
}

pub(crate) fn balance_sheet(input: &GetBalanceSheet) -> Scan<Vec<BalanceSheet>> {
    scan(input.query(None), |all| {
        let sheets = all.into_iter().map(|(currency, found)| {
            let [assets, liabilities, equity, revenue, expenses] =
                [Asset, Liability, Equity, Revenue, Expense].map(|it| found.section(Some(it)));
            let (earnings, untyped) = (revenue.total - expenses.total, found.section(None));
            let balanced =
                assets.total == liabilities.total + equity.total + earnings + untyped.total;
            BalanceSheet { currency, assets, liabilities, equity, earnings, untyped, balanced }
        });
        sheets.collect()
    })
}

report_request! {
    /// What the business earned and spent in a period: an income statement for each currency, by
    /// code.
    pub struct GetIncomeStatement {
        /// The start of the period. Without it, the report covers all time until its end.
        since: Time,
    }
}

reply! {
    /// The income statement in one currency.
    pub struct IncomeStatement {
        /// The currency.
        pub currency: CurrencyCode,
        /// What the revenue accounts gained.
        pub revenue: ReportSection,
        /// What the expense accounts were debited.
        pub expenses: ReportSection,
        /// Revenue less expenses.
        pub net_income: Total,
        /// What the accounts that have no type gained. Any revenue or expense among them is missing
        /// from the net income.
        pub untyped: ReportSection,
    }
}

pub(crate) fn income_statement(input: &GetIncomeStatement) -> Scan<Vec<IncomeStatement>> {
    scan(input.query(input.since), |all| {
        let statements = all.into_iter().map(|(currency, found)| {
            let [revenue, expenses] = [Revenue, Expense].map(|it| found.section(Some(it)));
            let (net_income, untyped) = (revenue.total - expenses.total, found.section(None));
            IncomeStatement { currency, revenue, expenses, net_income, untyped }
        });
        statements.collect()
    })
}
