//! Checking an account's settings against each other and against its profile.

use super::{AccountRecord, AccountStatus, ProfileRecord, owner_link};
use crate::kernel::{Findings, IndexEntry, Outcome, Record, Tx};

pub(super) fn settings(
    tx: &mut Tx,
    account: &AccountRecord,
    profile: &ProfileRecord,
    findings: &mut Findings,
) -> Outcome<()> {
    let owners = profile.owner.iter().chain(profile.former_owners.keys());
    let linked = tx.each(owners, |tx, owner| {
        Ok(tx.find::<IndexEntry>(&owner_link(owner, &account.id).id())?.is_some())
    })?;
    let mut ends = Vec::from_iter(profile.closed_types.iter().map(|(end, _)| Some(*end)));
    if !ends.is_empty() {
        ends.push(tx.closed_before()?);
    }
    let freeze = account.outgoing_only || profile.freeze_reason.is_some();
    let faults = [
        (linked.contains(&false), "it is missing from the accounts of an owner"),
        (!ends.is_sorted(), "it keeps a type for a period that is not closed"),
        (freeze && account.status != AccountStatus::Frozen, "it has a freeze, but is not frozen"),
        (
            account.allow_negative && account.overdraft_limit.is_some(),
            "it has an overdraft limit, and also none",
        ),
    ];
    for (_, problem) in faults.iter().filter(|(found, _)| *found) {
        findings.add("account", &account.id, problem);
    }
    Ok(())
}
