//! Indexing many redated entries at once, so that each node is written once for all of them.

use indexmap::IndexMap;

use super::tree::Item;
use super::{ALL_KEYS, dates, stretches};
use crate::kernel::{Outcome, Tx};
use crate::ledger::{AccountId, TransactionRecord};

/// For each account, its entries that wait for [`Tx::redate_all`], in the order of their numbers.
#[derive(Default)]
pub(in crate::ledger) struct Redated(IndexMap<AccountId, Vec<Item>, foldhash::fast::FixedState>);

impl Redated {
    pub(in crate::ledger) fn add(&mut self, record: &TransactionRecord) {
        for entry in record.redated_entries() {
            let key = (record.effective_at().millis(), entry.number);
            self.0
                .entry(entry.account.clone())
                .or_default()
                .push(Item::new(key, entry.amount.minor()));
        }
    }
}

impl Tx<'_> {
    /// Has the nodes loaded that take an account's next entries, if their dates come in order. One
    /// without entries has none, which spares a query.
    pub(in crate::ledger) fn prefetch_trees(
        &mut self,
        account: &str,
        is_empty: bool,
    ) -> Outcome<()> {
        let trees = [dates(account), stretches(account)];
        trees.iter().filter(|_| is_empty).for_each(|tree| self.assume_absent(&tree.root_id()));
        self.each(trees, |tx, tree| tree.last_before(tx, ALL_KEYS.end)).map(drop)
    }

    /// Does what [`Tx::redate`] would have done for each.
    pub(in crate::ledger) fn redate_all(&mut self, redated: Redated) -> Outcome<()> {
        let indexed = self.each(redated.0, |tx, (account, mut items)| {
            for run in items.chunk_by(|one, next| one.key.1 + 1 == next.key.1) {
                let (first, last) = (run[0].key.1, run[run.len() - 1].key.1);
                let before = tx.stretch_with(&account, first - 1)?;
                let sum = run.iter().chain(&before).map(|item| item.sum).sum::<ethnum::I256>();
                let stretch = Item::new((before.map_or(first, |it| it.key.0), last), sum);
                stretches(&account).put(tx, stretch, before.is_some())?;
            }
            items.sort_unstable_by_key(|item| item.key);
            dates(&account).put_all(tx, &items)
        });
        indexed.map(drop)
    }
}
