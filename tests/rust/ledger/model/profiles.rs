//! Types, owners and what a redaction takes away.

use super::{ACCOUNTS, Ledger, Names, Note, Profile};

fn kept(metadata: Names, keep: Names) -> Names {
    [0, 1].map(|name| metadata[name] && keep[name])
}

impl Ledger {
    /// A report that ends in a closed period has the types of the time when that was closed.
    pub fn type_until(&self, account: usize, until: i64) -> Option<&'static str> {
        let closing = self.closings.iter().find(|(end, _)| until <= *end);
        closing.map_or(&self.profiles, |(_, profiles)| profiles)[account].r#type
    }

    pub(super) fn set_profile(&mut self, account: usize, profile: Profile) {
        if let Some(owner) = std::mem::replace(&mut self.profiles[account], profile).owner {
            self.handovers.insert((owner, account), (self.holds.len(), self.transactions.len()));
        }
    }

    pub(super) fn redact(&mut self, owner: &'static str, keep: Names) {
        let redact =
            |note: &mut Note| (note.metadata, note.reason) = (kept(note.metadata, keep), false);
        for account in 0..ACCOUNTS {
            let profile = &mut self.profiles[account];
            let (holds, transactions) = match self.handovers.get(&(owner, account)) {
                _ if profile.owner == Some(owner) => (usize::MAX, usize::MAX),
                Some(counts) => *counts,
                None => continue,
            };
            if profile.owner.is_none_or(|present| present == owner) {
                profile.metadata = kept(profile.metadata, keep);
                self.freeze_reasons[account] = false;
            }
            let holds = self.holds.iter_mut().take(holds).map(|hold| &mut hold.terms);
            holds
                .filter(|it| [it.from, it.to].contains(&account))
                .for_each(|it| redact(&mut it.note));
            let transactions = self.transactions.iter_mut().take(transactions);
            let own = transactions.filter(|it| it.legs.iter().any(|leg| leg.0 == account));
            own.for_each(|it| redact(&mut it.note));
        }
    }
}
