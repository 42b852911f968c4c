//! The trial balance, the balance sheet and the income statement.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Trial, amount, time};
use crate::model::{currency, name};

/// The opening and closing balance of each line, by its currency, name and type.
type Lines = BTreeMap<(&'static str, String, Option<&'static str>), (i64, i64)>;

/// The part of a report that has one type, with an asset or an expense positive for a debit.
fn section(lines: &Lines, code: &Value, wanted: Option<&str>, since_opening: bool) -> (i64, Value) {
    let sign = if matches!(wanted, Some("asset" | "expense")) { -1 } else { 1 };
    let own =
        lines.iter().filter(|((currency, _, r#type), _)| code == currency && *r#type == wanted);
    let own = own.map(|((_, name, _), (opening, closing))| {
        (name, sign * (closing - opening * i64::from(since_opening)))
    });
    let total = own.clone().map(|(_, cents)| cents).sum();
    let shown = own.filter(|(_, cents)| *cents != 0);
    let shown = shown.map(|(name, cents)| json!({"account": name, "amount": amount(cents)}));
    (total, json!({"total": amount(total), "lines": Vec::from_iter(shown)}))
}

impl Trial {
    /// `balances` has each account's at the start and the end of the period.
    pub(super) fn check_reports(
        &mut self,
        balances: &[(i64, i64)],
        (by, (since, until)): (&str, (i64, i64)),
        rolled_up: bool,
    ) {
        let mut lines = Lines::new();
        for (account, (opening, closing)) in
            balances.iter().enumerate().filter(|it| *it.1 != (0, 0))
        {
            let name = if rolled_up { name(account)[..1].into() } else { name(account) };
            let r#type = self.model.ledger.type_until(account, until);
            let line = lines.entry((currency(account), name, r#type)).or_default();
            *line = (line.0 + opening, line.1 + closing);
        }
        let mut query = json!({"by": by, "until": time(until), "depth": 2 - i64::from(rolled_up)});

        let sheets = self.book.ok("ledger.balance_sheet", query.clone());
        for code in ["EUR", "USD"].map(Value::from) {
            let own = balances.iter().enumerate().filter(|(it, _)| code == currency(*it));
            let sheet = sheets.as_array().unwrap().iter().find(|sheet| sheet["currency"] == code);
            assert_eq!(sheet.is_some(), own.into_iter().any(|(_, (_, closing))| *closing != 0));
            let part = |r#type| section(&lines, &code, r#type, false);
            let expected = json!({
                "currency": code, "balanced": true, "untyped": part(None).1,
                "assets": part(Some("asset")).1,
                "liabilities": part(Some("liability")).1,
                "equity": part(Some("equity")).1,
                "earnings": amount(part(Some("revenue")).0 - part(Some("expense")).0),
            });
            assert_eq!(sheet.unwrap_or(&expected), &expected);
        }

        query["since"] = time(since).into();
        let mut codes = Vec::from_iter(lines.keys().map(|(code, ..)| Value::from(*code)));
        codes.dedup();
        let statements = codes.iter().map(|code| {
            let [revenue, expenses] =
                ["revenue", "expense"].map(|it| section(&lines, code, Some(it), true));
            let net = amount(revenue.0 - expenses.0);
            json!({
                "currency": code, "revenue": revenue.1, "expenses": expenses.1, "netIncome": net,
                "untyped": section(&lines, code, None, true).1,
            })
        });
        assert_eq!(
            self.book.ok("ledger.income_statement", query.clone()),
            Value::from_iter(statements)
        );

        let trial = self.book.ok("ledger.trial_balance", query);
        let brief =
            |line: &Value| json!(["account", "type", "opening", "closing"].map(|it| &line[it]));
        let found = trial["lines"].as_array().unwrap().iter().map(brief);
        let expected = lines.iter().map(|((_, name, r#type), (opening, closing))| {
            json!([name, r#type, amount(*opening), amount(*closing)])
        });
        let [mut found, mut expected] = [Vec::from_iter(found), Vec::from_iter(expected)];
        found.sort_by_key(Value::to_string);
        expected.sort_by_key(Value::to_string);
        assert_eq!((found, &trial["balanced"]), (expected, &json!(true)));
    }
}
