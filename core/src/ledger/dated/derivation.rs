//! Making the ledger's derived records anew: the trees of every account, and the open period.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::tree::{Item, Node};
use super::{dates, stretches};
use crate::kernel::{AnyRecord, Derivation, DerivedRecords};
use crate::ledger::period::{Closing, PeriodRecord};
use crate::ledger::{AccountId, CurrencyRecord, TransactionRecord};

/// An entry's number, its effective date in milliseconds, and its amount.
type Redated = (i64, i64, i128);

#[derive(Default)]
struct LedgerDerivation {
    redated: BTreeMap<AccountId, Vec<Redated>>,
    period: Option<PeriodRecord>,
}

pub(in crate::ledger) fn derivation() -> Option<Box<dyn Derivation>> {
    Some(Box::<LedgerDerivation>::default())
}

impl Derivation for LedgerDerivation {
    fn add(&mut self, record: &dyn AnyRecord) {
        if let Some(transaction) = record.downcast::<TransactionRecord>() {
            let effective_at = transaction.effective_at().millis();
            for entry in transaction.redated_entries() {
                let redated = self.redated.entry(entry.account.clone()).or_default();
                redated.push((entry.number, effective_at, entry.amount.minor()));
            }
        } else if let Some(closing) = record.downcast::<Closing>() {
            self.period.get_or_insert_default().close(*closing);
        } else if record.downcast::<CurrencyRecord>().is_some() {
            self.period.get_or_insert_default();
        }
    }

    fn finish(self: Box<Self>) -> DerivedRecords {
        let nodes =
            self.redated.into_iter().flat_map(|(account, entries)| trees(&account, entries));
        let period = self.period.map(|period| Arc::new(period) as _);
        Box::new(nodes.map(|node| Arc::new(node) as _).chain(period))
    }
}

fn trees(account: &str, mut entries: Vec<Redated>) -> Vec<Node> {
    entries.sort_unstable();
    entries.dedup_by_key(|(number, ..)| *number);
    let mut runs = Vec::<Item>::new();
    for &(number, _, amount) in &entries {
        match runs.last_mut().filter(|run| run.key.1 + 1 == number) {
            Some(run) => (run.key.1, run.sum) = (number, run.sum + amount),
            None => runs.push(Item::new((number, number), amount)),
        }
    }
    let items = entries.into_iter().map(|(number, date, amount)| Item::new((date, number), amount));
    let mut items = Vec::from_iter(items);
    items.sort_unstable_by_key(|item| item.key);

    let mut nodes = dates(account).build(items);
    nodes.extend(stretches(account).build(runs));
    nodes
}
