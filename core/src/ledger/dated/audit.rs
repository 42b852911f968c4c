//! Checking an account's two trees against its entries.

use ethnum::I256;

use super::tree::{Item, Node};
use super::{ALL_KEYS, STRETCHES, dates, stretches};
use crate::Time;
use crate::kernel::{Findings, Outcome, Tx};
use crate::ledger::EntryRecord;

/// An entry is in both trees if it is redated, and otherwise in no stretch.
pub(in crate::ledger) fn entry(
    tx: &mut Tx,
    entry: &EntryRecord,
    effective_at: Time,
    findings: &mut Findings,
) -> Outcome<()> {
    let EntryRecord { account, number, amount, at, .. } = entry;
    let (key, redated) = ((effective_at.millis(), *number), effective_at != *at);
    let in_stretch = tx.stretch_with(account, *number);
    let next = (key.0, number.saturating_add(1));
    let dated =
        !redated || dates(account).last_before(tx, next)? == Some(Item::new(key, amount.minor()));
    if in_stretch?.is_some() != redated || !dated {
        let problem = format_args!("its entry {number} is not indexed by its effective date");
        findings.add("account", account, problem);
    }
    Ok(())
}

/// Each stretch has the sum of its entries, and an account's two trees have the same sum. So with
/// every redated entry in place, neither has any other.
pub(super) fn node(
    tx: &mut Tx,
    node: &Node,
    leaves: &[Item],
    findings: &mut Findings,
) -> Outcome<()> {
    let Some((_, id)) = node.tree.0.split_once('/') else { return Ok(()) };
    let account = tx.account(&id.into())?;
    let own_stretches = leaves.iter().filter(|_| node.tree.0.starts_with(STRETCHES));
    let mut sound = tx.each(own_stretches, |tx, Item { key: (first, last), sum, .. }| {
        let [before, after] =
            [first.saturating_sub(1), *last].map(|n| tx.balance_after(&account, n));
        Ok(I256::from(after?.minor()) - I256::from(before?.minor()) == *sum)
    })?;
    if node.is_root() {
        let sums =
            tx.each([dates(id), stretches(id)], |tx, tree| tree.sum_before(tx, ALL_KEYS.end))?;
        sound.push(sums.first() == sums.last());
    }
    if sound.contains(&false) {
        findings.add("account", id, "its sums by effective date are not those of its entries");
    }
    Ok(())
}
