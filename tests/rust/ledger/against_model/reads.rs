//! Statements, past balances and search, by either date.

use serde_json::{Value, json};

use super::{Trial, amount, time};
use crate::model::{ACCOUNTS, Transaction, name};

/// A value of `by`, and the date that it means.
type Basis = (&'static str, fn(&Transaction) -> i64);

impl Trial {
    pub(super) fn check_reads(&mut self) {
        let bases: [Basis; 2] =
            [("created_at", |it| it.at), ("effective_at", |it| it.effective_at)];
        for by in bases {
            let since = self.rng.i64(-20..=self.model.ledger.now / 2);
            let period = (since, self.rng.i64(since..=self.model.ledger.now + 10));
            let balances =
                Vec::from_iter((0..ACCOUNTS).map(|it| self.check_statement(it, by, period)));
            for account in (0..ACCOUNTS).map(Some).chain([None]) {
                self.check_search((account, false), by, period);
                self.check_search((account, true), by, period);
            }
            for rolled_up in [false, true] {
                self.check_reports(&balances, (by.0, period), rolled_up);
            }
        }
    }

    /// The model's transactions with their ids, by date and then as they were made.
    fn in_order(&self, date: fn(&Transaction) -> i64) -> Vec<(Transaction, Value)> {
        let all = self.model.ledger.transactions.iter().cloned().zip(self.transactions.clone());
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|(transaction, _)| date(transaction));
        all
    }

    /// Gives the account's balances at the start and the end of the period.
    fn check_statement(
        &mut self,
        account: usize,
        (by, date): Basis,
        (since, until): (i64, i64),
    ) -> (i64, i64) {
        let (mut expected, mut opening, mut balance) = (Vec::new(), 0, 0);
        for (transaction, id) in self.in_order(date).iter().filter(|it| date(&it.0) < until) {
            for (_, cents) in transaction.legs.iter().filter(|leg| leg.0 == account) {
                balance += cents;
                let dates = [transaction.at, transaction.effective_at].map(time);
                match date(transaction) < since {
                    true => opening = balance,
                    false => expected.push(json!([id, dates, amount(*cents), amount(balance)])),
                }
            }
        }
        let brief = |line: &Value| {
            let dates = [&line["at"], &line["effectiveAt"]];
            json!([line["transaction"], dates, line["amount"], line["balance"]])
        };
        let id = name(account);
        for newest_first in [false, true] {
            let mut query = json!({"id": id, "by": by, "since": time(since), "until": time(until)});
            (query["limit"], query["newestFirst"]) = (7.into(), newest_first.into());
            let lines = self.book.all("ledger.statement", query);
            assert_eq!(Vec::from_iter(lines.iter().map(brief)), expected);
            expected.reverse();
        }
        let past = json!({"id": id, "by": by, "at": time(until - 1)});
        assert_eq!(self.book.ok("ledger.balance_at", past), amount(balance));
        (opening, balance)
    }

    fn check_search(
        &mut self,
        (account, by_kind): (Option<usize>, bool),
        (by, date): Basis,
        period: (i64, i64),
    ) {
        let mut expected = self.in_order(date);
        expected.retain(|(it, _)| {
            (period.0..period.1).contains(&date(it))
                && (it.note.kind || !by_kind)
                && account.is_none_or(|account| it.legs.iter().any(|leg| leg.0 == account))
        });
        let mut query =
            json!({"by": by, "since": time(period.0), "until": time(period.1), "limit": 9});
        if by_kind {
            query["kind"] = "sale".into();
        }
        match account {
            Some(account) => query["account"] = name(account).into(),
            None => expected.sort_by_key(|(it, id)| (date(it), id.to_string())),
        }
        let found = self.book.all("ledger.transactions", query);
        let found = Vec::from_iter(found.iter().map(|transaction| &transaction["id"]));
        assert_eq!(found, Vec::from_iter(expected.iter().rev().map(|(_, id)| id)));
    }
}
