//! Permanently removing an owner's metadata and free text.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::note::{Note, is_default};
use super::{
    AccountId, AccountRecord, ENTRIES, EntryRecord, HoldRecord, ProfileRecord, TransactionRecord,
    account_id, entry_id, owner_prefix, profile_id,
};
use crate::Label;
use crate::kernel::cache::Table;
use crate::kernel::{
    END, Findings, IndexEntry, ListAudit, Outcome, Record, RecordId, Redaction, Stop, Tx,
};
use crate::wire::{derive_id, reply, request, to_json};

/// How many records one commit looks at.
const RECORDS_PER_COMMIT: usize = 300;

/// The id prefix of the redaction links.
const LINKS: &str = "noted/";

/// How many of an account's entries and redaction links have been processed. Each `keep` has
/// its own count, so a narrower one starts again from the first.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RedactionProgress {
    account: AccountId,
    /// A digest of the names that were kept, if any were.
    #[serde(default, skip_serializing_if = "is_default")]
    keep: Option<Uuid>,
    entries: i64,
    #[serde(rename = "noted")]
    redaction_links: i64,
}

impl Record for RedactionProgress {
    const KIND: &'static str = "redacted";

    fn id(&self) -> RecordId {
        progress_id(&self.account, self.keep)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        let account = tx.account(&self.account)?;
        if self.entries > account.entries || self.redaction_links > account.redaction_links {
            findings.add("account", &account.id, "it counts more as redacted than it has");
        }
        RedactedNotes { progress: self.clone(), text_left: false }.run(tx, findings)
    }
}

/// The notes that a redaction has been through. No later one looks at them again.
#[derive(Clone)]
struct RedactedNotes {
    progress: RedactionProgress,
    text_left: bool,
}

impl ListAudit for RedactedNotes {
    fn subject(&self) -> RecordId {
        self.progress.id()
    }

    fn lists(&self) -> Vec<(Table, String)> {
        let account = &self.progress.account;
        [ENTRIES, LINKS].map(|list| (Table::Records, format!("{list}{account}{END}"))).into()
    }

    fn add(&mut self, tx: &mut Tx, list: usize, _: &str, id: &RecordId) -> Outcome<()> {
        let RedactionProgress { account, keep, entries, redaction_links } = &self.progress;
        let target = match list {
            0 if *id <= entry_id(account, *entries) => {
                RecordId::keyed(tx.get::<EntryRecord>(id)?.transaction)
            }
            1 if *id <= redaction_link_id(account, *redaction_links) => {
                tx.get::<IndexEntry>(id)?.target
            }
            _ => return Ok(()),
        };
        let note = match tx.find::<TransactionRecord>(&target)? {
            Some(transaction) => Some(transaction.note),
            None => tx.find::<HoldRecord>(&target)?.map(|hold| hold.note),
        };
        // Only a digest of the kept names is stored, so with one any metadata may be left.
        let left = note.map(|note| match keep {
            Some(_) => Note { metadata: Default::default(), ..note },
            None => note,
        });
        self.text_left |= left.is_some_and(|note| note.redacted(&Redaction::default()).is_some());
        Ok(())
    }

    fn report(&self, _: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        if self.text_left {
            findings.add("account", &self.progress.account, "text is left in what was redacted");
        }
        Ok(())
    }
}

fn progress_id(account: &str, keep: Option<Uuid>) -> RecordId {
    let keep = keep.map(|keep| format!("{END}{keep}")).unwrap_or_default();
    RecordId::new(format_args!("redacted/{account}{keep}"))
}

fn redaction_link_id(account: &str, number: i64) -> RecordId {
    RecordId::new(format_args!("{LINKS}{account}{END}{number:012}"))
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
        if note.redacted(&Redaction::default()).is_some() {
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
        /// The owner. Of an account that has gone to another since, it covers the time until then.
        owner: Label,
    } optional {
        /// The names of metadata that stays, such as an invoice number that a seller needs.
        keep: Vec<String>,
    }
}

reply! {
    /// What a redaction covered.
    pub struct Redacted {
        /// The owner.
        pub owner: Label,
        /// How many accounts they have, or have had.
        pub accounts: i64,
    }
}

/// How a redaction gets from an account to a record that may have personal text.
enum RedactionPath {
    Entry(i64),
    Link(i64),
}

pub(crate) fn redact(tx: &mut Tx, input: &Redact) -> Outcome<Redacted> {
    let (owner, keep) = (&input.owner, || input.keep.iter().flatten().cloned().collect());
    let whole = Arc::new(Redaction { keep: keep(), only_of: None });
    let former = Arc::new(Redaction { keep: keep(), only_of: Some(owner.clone()) });
    let (prefix, mut after, mut accounts) = (owner_prefix(owner), None, 0);
    let mut budget = RECORDS_PER_COMMIT;
    loop {
        let ids = tx.range_names(&prefix, after.as_ref(), RECORDS_PER_COMMIT)?;
        let targets = tx.each(&ids, |tx, id| {
            take_next_targets(tx, (&AccountId::from(&**id), owner), &whole, &mut budget)
        })?;
        tx.redact(targets.into_iter().flatten(), &whole)?;
        if budget == 0 {
            return Err(Stop::CommitFull);
        }
        // Every call looks at every profile, since its metadata may have changed since the last.
        let changes = tx.changes();
        let profiles = tx.each(&ids, |tx, id| tx.get::<ProfileRecord>(&profile_id(id)))?;
        let (own, others): (Vec<_>, Vec<_>) =
            profiles.iter().partition(|profile| profile.owner.as_ref() == Some(owner));
        tx.each([(own, &whole), (others, &former)], |tx, (profiles, redaction)| {
            tx.redact(profiles.into_iter().map(Record::id), redaction)
        })?;
        accounts += ids.len() as i64;
        if ids.len() < RECORDS_PER_COMMIT {
            tx.redact_consumer_errors()?;
            return Ok(Redacted { owner: owner.clone(), accounts });
        }
        if tx.changes() > changes {
            return Err(Stop::CommitFull);
        }
        after = ids.last().cloned();
    }
}

/// Returns an account's next records to redact, at most `budget` of them. It subtracts them from
/// `budget` and records them as done.
fn take_next_targets(
    tx: &mut Tx,
    (id, owner): (&AccountId, &Label),
    redaction: &Redaction,
    budget: &mut usize,
) -> Outcome<Vec<RecordId>> {
    let names = Some(&redaction.keep).filter(|names| !names.is_empty());
    let keep = names.map(|names| derive_id(Uuid::nil(), &to_json(names)));
    tx.prefetch([account_id(id), profile_id(id), progress_id(id, keep)])?;
    let (account, profile) = (tx.account(id)?, tx.get::<ProfileRecord>(&profile_id(id))?);
    let handover =
        profile.former_owners.get(owner).filter(|_| profile.owner.as_ref() != Some(owner));
    let (last_entry, last_link) =
        handover.copied().unwrap_or((account.entries, account.redaction_links));
    let start = RedactionProgress { account: account.id, keep, entries: 0, redaction_links: 0 };
    let mut done = tx.find(&start.id())?.unwrap_or(start);
    let entries = (done.entries + 1..=last_entry).map(RedactionPath::Entry);
    let links = (done.redaction_links + 1..=last_link).map(RedactionPath::Link);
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
                // Only a redaction changes a transaction's text, and it does so in every version.
                // So the log has none that the latest version lacks.
                tx.get::<TransactionRecord>(&target)?.note.redacted(redaction).map(|_| target)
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
