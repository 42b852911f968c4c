//! Permanently removing an owner's metadata and free text.

use serde::{Deserialize, Serialize};

use super::note::Note;
use super::{AccountId, AccountRecord, owned_by, profile_id};
use crate::Label;
use crate::kernel::{END, IndexEntry, Outcome, Record, RecordId, Stop, Tx};
use crate::wire::{reply, request};

/// How many records one commit looks at.
const STEP: usize = 300;

/// How many of an account's entries and redaction links have been processed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RedactedUpTo {
    account: AccountId,
    entries: i64,
    noted: i64,
}

impl Record for RedactedUpTo {
    const KIND: &'static str = "redacted";

    fn id(&self) -> RecordId {
        progress_id(&self.account)
    }
}

fn progress_id(account: &str) -> RecordId {
    RecordId::new(format_args!("redacted/{account}"))
}

fn text_link_id(account: &str, number: i64) -> RecordId {
    RecordId::new(format_args!("noted/{account}{END}{number:012}"))
}

impl Tx<'_> {
    /// Links `target` to the account if its note has personal text. A redaction finds most records
    /// through the account's entries, and needs this link for one that may never have an entry.
    pub(super) fn link_text(
        &mut self,
        account: &AccountId,
        note: &Note,
        target: RecordId,
    ) -> Outcome<()> {
        if note.redacted().is_some() {
            let account = self.account(account)?;
            let noted = account.noted + 1;
            self.put(IndexEntry::new(format_args!("{}", text_link_id(&account.id, noted)), target));
            self.put(AccountRecord { noted, ..account });
        }
        Ok(())
    }
}

request! {
    /// Removes the metadata of an owner's accounts, and the metadata, actor and reason of every
    /// hold and transaction that names one of them, from the records and from the log. Amounts,
    /// ids, keys and replays stay as they were. A long history takes several commits. If a call is
    /// interrupted, the next one resumes where it stopped.
    pub struct Redact {
        /// The owner.
        owner: Label,
    }
}

reply! {
    /// What a redaction covered.
    pub struct Redacted {
        /// The owner.
        pub owner: Label,
        /// How many accounts they have.
        pub accounts: i64,
    }
}

/// How a redaction gets from an account to a record that may have personal text.
enum Lead {
    Profile,
    Entry(i64),
    Text(i64),
}

pub(crate) fn redact(tx: &mut Tx, input: &Redact) -> Outcome<Redacted> {
    let (prefix, mut after, mut accounts) = (owned_by(&input.owner), None, 0);
    let mut budget = STEP;
    loop {
        let ids = tx.range_names(&prefix, after.as_ref(), STEP)?;
        let targets =
            tx.each(&ids, |tx, id| take_next(tx, &AccountId::from(&**id), &mut budget))?;
        tx.redact(targets.into_iter().flatten())?;
        if budget == 0 {
            return Err(Stop::Unfinished);
        }
        accounts += ids.len() as i64;
        if ids.len() < STEP {
            return Ok(Redacted { owner: input.owner.clone(), accounts });
        }
        after = ids.last().cloned();
    }
}

/// Returns an account's next records to redact, at most `budget` of them. It subtracts them from
/// `budget` and records them as done.
fn take_next(tx: &mut Tx, id: &AccountId, budget: &mut usize) -> Outcome<Vec<RecordId>> {
    let (account, done) = (tx.account(id), tx.find::<RedactedUpTo>(&progress_id(id)));
    let (account, done) = (account?, done?);
    let profile = done.is_none().then_some(Lead::Profile);
    let mut done = done.unwrap_or(RedactedUpTo { account: account.id, entries: 0, noted: 0 });
    let entries = (done.entries + 1..=account.entries).map(Lead::Entry);
    let texts = (done.noted + 1..=account.noted).map(Lead::Text);
    let leads: Vec<_> = profile.into_iter().chain(entries).chain(texts).take(*budget).collect();
    if leads.is_empty() {
        return Ok(Vec::new());
    }

    *budget -= leads.len();
    let targets = tx.each(leads, |tx, lead| {
        Ok(match lead {
            Lead::Profile => profile_id(id),
            Lead::Entry(number) => {
                done.entries = number;
                RecordId::keyed(tx.entry(id, number)?.transaction)
            }
            Lead::Text(number) => {
                done.noted = number;
                tx.get::<IndexEntry>(&text_link_id(id, number))?.target
            }
        })
    })?;
    tx.put(done);
    Ok(targets)
}
