//! Permanently removing an owner's metadata and free text.

use serde::{Deserialize, Serialize};

use super::note::Note;
use super::{AccountId, AccountRecord, TransactionRecord, account_id, owner_prefix, profile_id};
use crate::Label;
use crate::kernel::{END, IndexEntry, Outcome, Record, RecordId, Stop, Tx};
use crate::wire::{reply, request};

/// How many records one commit looks at.
const RECORDS_PER_COMMIT: usize = 300;

/// How many of an account's entries and redaction links have been processed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RedactionProgress {
    account: AccountId,
    entries: i64,
    #[serde(rename = "noted")]
    redaction_links: i64,
}

impl Record for RedactionProgress {
    const KIND: &'static str = "redacted";

    fn id(&self) -> RecordId {
        progress_id(&self.account)
    }
}

fn progress_id(account: &str) -> RecordId {
    RecordId::new(format_args!("redacted/{account}"))
}

fn redaction_link_id(account: &str, number: i64) -> RecordId {
    RecordId::new(format_args!("noted/{account}{END}{number:012}"))
}

impl Tx<'_> {
    /// Links `target` to the account if its note has personal text. A redaction finds most records
    /// through the account's entries, and needs this link for one that may never have an entry.
    pub(super) fn link_for_redaction(
        &mut self,
        account: &AccountId,
        note: &Note,
        target: RecordId,
    ) -> Outcome<()> {
        if note.redacted().is_some() {
            let account = self.account(account)?;
            let redaction_links = account.redaction_links + 1;
            self.put(IndexEntry::new(
                format_args!("{}", redaction_link_id(&account.id, redaction_links)),
                target,
            ));
            self.put(AccountRecord { redaction_links, ..account });
        }
        Ok(())
    }
}

request! {
    /// Removes the metadata of an owner's accounts, and the metadata, actor and reason of every
    /// hold and transaction that names one of them, from the records and from the log. Amounts,
    /// ids, keys and replays stay as they were. A long history takes several commits. If a call is
    /// interrupted, the next one resumes where it stopped. The text of each consumer's last error
    /// goes too, since that may name anyone.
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
enum RedactionPath {
    Entry(i64),
    Link(i64),
}

pub(crate) fn redact(tx: &mut Tx, input: &Redact) -> Outcome<Redacted> {
    let (prefix, mut after, mut accounts) = (owner_prefix(&input.owner), None, 0);
    let mut budget = RECORDS_PER_COMMIT;
    loop {
        let ids = tx.range_names(&prefix, after.as_ref(), RECORDS_PER_COMMIT)?;
        let targets =
            tx.each(&ids, |tx, id| take_next_targets(tx, &AccountId::from(&**id), &mut budget))?;
        tx.redact(targets.into_iter().flatten())?;
        if budget == 0 {
            return Err(Stop::CommitFull);
        }
        // Every call looks at every profile, since its metadata may have changed since the last.
        let changes = tx.changes();
        tx.redact(ids.iter().map(|id| profile_id(id)))?;
        accounts += ids.len() as i64;
        if ids.len() < RECORDS_PER_COMMIT {
            tx.redact_consumer_errors()?;
            return Ok(Redacted { owner: input.owner.clone(), accounts });
        }
        if tx.changes() > changes {
            return Err(Stop::CommitFull);
        }
        after = ids.last().cloned();
    }
}

/// Returns an account's next records to redact, at most `budget` of them. It subtracts them from
/// `budget` and records them as done.
fn take_next_targets(tx: &mut Tx, id: &AccountId, budget: &mut usize) -> Outcome<Vec<RecordId>> {
    tx.prefetch([account_id(id), progress_id(id)])?;
    let account = tx.account(id)?;
    let done = tx.find::<RedactionProgress>(&progress_id(id))?;
    let mut done =
        done.unwrap_or(RedactionProgress { account: account.id, entries: 0, redaction_links: 0 });
    let entries = (done.entries + 1..=account.entries).map(RedactionPath::Entry);
    let links = (done.redaction_links + 1..=account.redaction_links).map(RedactionPath::Link);
    let paths: Vec<_> = entries.chain(links).take(*budget).collect();
    if paths.is_empty() {
        return Ok(Vec::new());
    }

    *budget -= paths.len();
    let targets = tx.each(paths, |tx, path| {
        Ok(match path {
            RedactionPath::Entry(number) => {
                done.entries = number;
                let target = RecordId::keyed(tx.entry(id, number)?.transaction);
                // Only a redaction changes a transaction's text, so one without any never had any
                // that is still in the log.
                tx.get::<TransactionRecord>(&target)?.note.redacted().map(|_| target)
            }
            RedactionPath::Link(number) => {
                done.redaction_links = number;
                Some(tx.get::<IndexEntry>(&redaction_link_id(id, number))?.target)
            }
        })
    })?;
    tx.put(done);
    Ok(targets.into_iter().flatten().collect())
}
