//! Posting an old ledger's transactions. They have happened already, so no limit stops them.

use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::dated::{ALL_KEYS, Redated};
use super::note::Note;
use super::{
    AccountId, AccountRecord, LedgerError, LedgerEvent, TransactionId, TransactionOrigin,
    TransactionRecord,
};
use crate::kernel::{BookError, Outcome, RecordId, Tx};
use crate::{Key, Label, Metadata, Money, Text, Time};

/// Its legs sum to zero in each currency, and none of them is zero.
pub(crate) struct PastTransaction {
    pub key: Key,
    pub effective_at: Time,
    pub legs: Vec<(AccountId, Money)>,
    pub kind: Option<Label>,
    pub reason: Option<Text>,
    pub metadata: Metadata,
}

/// How a [`PastTransaction`] compares with what its key has made.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Likeness {
    Absent,
    Same,
    OtherText,
    OtherDate(Time),
    OtherMoney,
}

impl PastTransaction {
    fn note(&self) -> Note {
        let Self { kind, reason, metadata, .. } = self;
        let (kind, reason, metadata) = (kind.clone(), reason.clone(), metadata.clone());
        Note { kind, reason, metadata, effective_at: Some(self.effective_at), ..Note::default() }
    }

    fn compare(&self, stored: &TransactionRecord) -> Likeness {
        let mut ours = Vec::from_iter(self.legs.iter().map(|(id, amount)| (id, amount.minor())));
        let mut theirs =
            Vec::from_iter(stored.entries.iter().map(|it| (&it.account, it.amount.minor())));
        ours.sort();
        theirs.sort();
        let effective_at = stored.note.effective_at.unwrap_or(stored.at);
        // A spreadsheet drops the seconds when it saves a file.
        let minute = |time: Time| time.millis().div_euclid(60_000);
        match () {
            () if ours != theirs => Likeness::OtherMoney,
            () if minute(effective_at) != minute(self.effective_at) => {
                Likeness::OtherDate(effective_at)
            }
            () if stored.note != Note { effective_at: stored.note.effective_at, ..self.note() } => {
                Likeness::OtherText
            }
            () => Likeness::Same,
        }
    }
}

impl AccountRecord {
    /// The balances, in minor units, that its limits allow.
    pub(crate) fn allowed_balances(&self) -> RangeInclusive<i128> {
        let limit = self.overdraft_limit.map_or(0, Money::minor);
        let least = if self.allow_negative { i128::MIN } else { self.held.minor() - limit };
        least..=self.ceiling.map_or(i128::MAX, |it| it.max.minor() - it.incoming.minor())
    }
}

impl Tx<'_> {
    /// Has what a posting to these accounts reads loaded, so that a long batch need not run twice.
    pub(crate) fn prefetch_for_posting<'a>(
        &mut self,
        ids: impl Iterator<Item = &'a AccountId>,
    ) -> Outcome<()> {
        let period = self.closed_before();
        self.each(ids, |tx, id| {
            let account = tx.account(id);
            let trees = tx.prefetch_trees(id, account.as_ref().is_ok_and(|it| it.entries == 0));
            account.and(trees)
        })?;
        period.map(drop)
    }

    /// The date of an account's earliest entry, and that of its opening balance. That is looked for
    /// under `key`, and under any other as the account's first entry, by number or by date.
    pub(crate) fn first_dates(
        &mut self,
        account: &AccountRecord,
        key: &str,
        is_opening: impl Fn(&Key, &Label) -> bool,
    ) -> Outcome<(Option<Time>, Option<Time>)> {
        if account.entries == 0 {
            return Ok((None, None));
        }
        let earliest = self.entries_by_date(account, &ALL_KEYS, false, 1)?.first().copied();
        let numbers = earliest.iter().map(|(_, number)| *number).chain([1]);
        let mut ids = self.each(numbers, |tx, it| Ok(tx.entry(&account.id, it)?.transaction))?;
        ids.push(self.id_for(key));
        let found = self.each(ids, |tx, id| tx.find::<TransactionRecord>(&RecordId::keyed(id)))?;
        let openings = found.into_iter().flatten().filter(|it| {
            it.key
                .as_ref()
                .zip(it.note.kind.as_ref())
                .is_some_and(|(key, kind)| is_opening(key, kind))
        });
        let opening = openings.map(|it| it.effective_at()).max();
        Ok((earliest.map(|(millis, _)| Time::from_millis(millis)), opening))
    }

    pub(crate) fn compare_past(&mut self, past: &PastTransaction) -> Outcome<Likeness> {
        let id = RecordId::keyed(self.id_for::<TransactionId>(&past.key));
        self.prefetch([id.clone()])?;
        self.likeness(&id, past)
    }

    fn likeness(&mut self, id: &RecordId, past: &PastTransaction) -> Outcome<Likeness> {
        if !self.is_taken(id) {
            return Ok(Likeness::Absent);
        }
        let stored = self.find::<TransactionRecord>(id)?;
        Ok(stored.map_or(Likeness::OtherMoney, |stored| past.compare(&stored)))
    }

    /// Posts those that the book lacks, and says which they were. `accounts` are all of theirs, which
    /// the caller must have checked to be usable. Each is read and written once.
    ///
    /// Only an engine that works in bulk may run this, since it leaves the entries and listings of
    /// the transactions to their commit.
    pub(crate) fn post_past<'a>(
        &mut self,
        transactions: impl Iterator<Item = &'a PastTransaction>,
        accounts: impl Iterator<Item = &'a AccountId>,
    ) -> Outcome<Vec<bool>> {
        let closed_before = self.closed_before()?;
        let accounts = self.each(accounts, |tx, id| {
            Ok((id, AccountRecord { last_entry_at: tx.last_entry_at(id)?, ..tx.account(id)? }))
        })?;
        let mut accounts = IndexMap::<_, _, foldhash::fast::FixedState>::from_iter(accounts);
        let moved_at =
            self.moved_at(accounts.values().map(|it| it.last_entry_at).chain([closed_before]));

        let mut redated = Redated::default();
        let posted = self.each(transactions, |tx, past| {
            let Some(mut record) = tx.record_if_absent(past)? else { return Ok(false) };
            if closed_before.is_some() {
                tx.check_period_open(Some(past.effective_at))?;
            }
            record.at = moved_at;
            record.entries.reserve_exact(past.legs.len());
            for (id, amount) in &past.legs {
                let unknown = || LedgerError::AccountNotFound { account: id.clone() };
                let account = accounts.get_mut(&id).ok_or_else(unknown)?;
                let (entry, at) = account.add_entry(
                    *amount,
                    moved_at,
                    account.last_entry_at.max(closed_before),
                )?;
                record.entry_times.extend((at > moved_at).then(|| (id.clone(), at)));
                record.entries.push(entry);
            }
            redated.add(&record);
            tx.emit(LedgerEvent::TransactionPosted, record.id);
            tx.put(record);
            Ok(true)
        })?;
        if posted.contains(&true) {
            self.redate_all(redated)?;
            for (id, account) in accounts {
                self.put(account);
                // Halfway through its history, it may be past a limit.
                self.excuse_limits(id)?;
            }
        }
        Ok(posted)
    }

    /// A record without entries, unless the book has the transaction.
    fn record_if_absent(&mut self, past: &PastTransaction) -> Outcome<Option<TransactionRecord>> {
        let (key, origin) = (&past.key, TransactionOrigin::Caller);
        let id: TransactionId = self.id_for(key);
        let reused =
            |field: &str| BookError::KeyReused { key: key.clone(), fields: vec![field.into()] };
        match self.likeness(&RecordId::keyed(id), past)? {
            Likeness::Absent => {
                Ok(Some(TransactionRecord::new(self, id, Some(key), origin, past.note())))
            }
            Likeness::Same | Likeness::OtherText => Ok(None),
            Likeness::OtherDate(_) => Err(reused("effective_at").into()),
            Likeness::OtherMoney => Err(reused("legs").into()),
        }
    }
}
