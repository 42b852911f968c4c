//! The ledger's invariants, each checked from one record and those it points to.
//!
//! Together they prove that all balances sum to zero: an account's balance is the sum of its
//! entries, each entry is in one transaction, and each transaction sums to zero.

use std::collections::BTreeMap;

use super::interbank::{PaymentSide, incoming_id};
use super::{
    AccountId, AccountRecord, AccountStatus, Ceiling, CurrencyRecord, EntryRecord, HoldRecord,
    HoldState, ProfileRecord, TransactionOrigin, TransactionRecord, TransactionStatus, account_id,
    currency_id, entry_id, open_holds_prefix, open_items_prefix, profile_id, refunds_prefix,
};
use crate::kernel::cache::Table;
use crate::kernel::{
    Findings, IndexEntry, ListAudit, Outcome, Record, RecordId, Stop, Tx, WRONG_ID,
};
use crate::wire::derive_id;
use crate::{Money, Total};

/// Treats an unreadable record as missing. The book's own audit reports that it is unreadable.
fn find_readable<R: Record>(tx: &mut Tx, id: &RecordId) -> Outcome<Option<R>> {
    match tx.find(id) {
        Err(Stop::Refused(_)) => Ok(None),
        found => found,
    }
}

pub(super) fn account_exists(
    tx: &mut Tx,
    id: &AccountId,
    findings: &mut Findings,
) -> Outcome<Option<AccountRecord>> {
    let account = find_readable(tx, &account_id(id))?;
    if account.is_none() {
        findings.add("account", id, "it is missing or unreadable");
    }
    Ok(account)
}

pub(super) fn account(
    tx: &mut Tx,
    account: &AccountRecord,
    findings: &mut Findings,
) -> Outcome<()> {
    let AccountRecord { id, balance, entries, .. } = account;
    let mut report = |problem: String| findings.add("account", id, problem);
    let zero = Money::zero(balance.scale());

    tx.prefetch([profile_id(id), currency_id(&account.currency), entry_id(id, *entries)])?;
    let profile = find_readable::<ProfileRecord>(tx, &profile_id(id))?;
    let currency = find_readable::<CurrencyRecord>(tx, &currency_id(&account.currency))?;
    let last = find_readable::<EntryRecord>(tx, &entry_id(id, *entries))?;
    if profile.is_none() {
        report("its profile is missing".into());
    }
    if currency.is_none_or(|currency| currency.scale != balance.scale()) {
        report(format!("the book has no currency {} of its scale", account.currency));
    }
    if last.as_ref().zip(account.last_entry_at).is_some_and(|(last, at)| last.at != at) {
        report(format!("it has another time for its entry {entries}"));
    }
    match last.map(|entry| entry.balance).or((*entries == 0).then_some(zero)) {
        None => report(format!("its entry {entries} is missing")),
        Some(sum) if sum != *balance => {
            report(format!("its balance is {balance}, but its entries give {sum}"))
        }
        Some(_) => {}
    }

    let available = account.available()?;
    if account.is_past_overdraft_limit()? && !account.overdrawn {
        report(format!("it has {available} available, and nothing allows that"));
    }
    let (reserved, promised) = (zero.into(), zero.into());
    OpenWork { account: account.clone(), reserved, promised, listed: 0, counted: 0 }
        .run(tx, findings)
}

/// The holds on an account's funds, and the other records that keep it open.
#[derive(Clone)]
struct OpenWork {
    account: AccountRecord,
    reserved: Total,
    promised: Total,
    listed: i64,
    counted: i64,
}

impl ListAudit for OpenWork {
    fn subject(&self) -> RecordId {
        self.account.id()
    }

    fn lists(&self) -> Vec<(Table, String)> {
        let id = &self.account.id;
        vec![
            (Table::Listings, open_holds_prefix(Some(id))),
            (Table::Listings, open_items_prefix(id)),
        ]
    }

    fn add(&mut self, tx: &mut Tx, list: usize, _: &str, id: &RecordId) -> Outcome<()> {
        let hold = tx.find::<HoldRecord>(id)?;
        self.listed += 1;
        self.counted += i64::from(hold.as_ref().is_none_or(|hold| !hold.uncounted));
        if let Some(own) = hold.filter(|_| list == 0) {
            self.reserved += own.remaining()?;
        } else if let Some(amount) = tx.promised_to(&self.account.id, id)? {
            self.promised += amount;
        }
        Ok(())
    }

    fn report(&self, _: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        let Self { account, reserved, promised, listed, counted } = self;
        let AccountRecord { id, held, open, .. } = account;
        let mut report = |problem: String| findings.add("account", id, problem);
        if *reserved != Total::from(*held) {
            report(format!("it has {held} held, but its open holds reserve {reserved}"));
        }
        if let Some(Ceiling { max, incoming, exceeded }) = account.ceiling {
            let is_within = |limit: Money, balance: Money| {
                let mut excess = *promised;
                excess += balance;
                excess += -limit;
                excess.is_negative() || excess.is_zero()
            };
            if !is_within(incoming, incoming.with_minor(0)) {
                report(format!("it expects {incoming} at most, but is promised {promised}"));
            }
            if !is_within(max, account.balance) && !exceeded {
                report(format!("it is above its maximum of {max}, and nothing allows that"));
            }
        }
        if counted != open {
            report(format!("it counts {open} open holds and payments, but has {counted}"));
        }
        if account.status == AccountStatus::Closed && !(account.balance.is_zero() && *listed == 0) {
            report("it is closed, but not empty".into());
        }
        Ok(())
    }
}

pub(super) fn entry(tx: &mut Tx, entry: &EntryRecord, findings: &mut Findings) -> Outcome<()> {
    let EntryRecord { account: id, number, amount, balance, .. } = entry;
    let previous_id = entry_id(id, number.saturating_sub(1));
    let transaction_id = RecordId::keyed(entry.transaction);
    tx.prefetch([previous_id.clone(), transaction_id.clone(), account_id(id)])?;
    let previous = find_readable::<EntryRecord>(tx, &previous_id)?;
    let transaction = find_readable::<TransactionRecord>(tx, &transaction_id)?;
    let account = find_readable::<AccountRecord>(tx, &account_id(id))?;
    if let Some(transaction) = &transaction {
        super::dated::audit::entry(tx, entry, transaction.effective_at(), findings)?;
    }
    let mut report = |problem: String| findings.add("account", id, problem);

    if account.as_ref().is_some_and(|account| account.entries < *number) {
        report(format!("it does not count its entry {number}"));
    }
    if previous.as_ref().is_some_and(|previous| previous.at > entry.at) {
        report(format!("its entry {number} is dated before the one it follows"));
    }
    match previous
        .map(|previous| previous.balance)
        .or((*number == 1).then_some(Money::zero(amount.scale())))
    {
        None => report(format!("the entry before its entry {number} is missing")),
        Some(before) if before.checked_add(*amount) != Ok(*balance) => {
            report(format!(
                "its entry {number} adds {amount} to {before}, and says that makes {balance}"
            ));
        }
        Some(_) => {}
    }
    let mut posted_entries = transaction.iter().flat_map(|transaction| &transaction.entries);
    match posted_entries.find(|posted| (&posted.account, posted.number) == (id, *number)) {
        None => {
            report(format!("its entry {number} is not part of transaction {}", entry.transaction))
        }
        Some(posted) if account.is_some_and(|account| account.currency != posted.currency) => {
            report(format!("its entry {number} is in {}", posted.currency))
        }
        Some(_) => {}
    }
    Ok(())
}

pub(super) fn transaction(
    tx: &mut Tx,
    record: &TransactionRecord,
    findings: &mut Findings,
) -> Outcome<()> {
    let mut sums = BTreeMap::<_, Total>::new();
    tx.each(&record.entries, |tx, posted| {
        *sums.entry(&posted.currency).or_default() += posted.amount;
        let entry = find_readable::<EntryRecord>(tx, &entry_id(&posted.account, posted.number))?;
        let stored = entry.map(|entry| (entry.transaction, entry.amount, entry.balance));
        if stored.is_some_and(|stored| stored != (record.id, posted.amount, posted.balance)) {
            let problem =
                format_args!("its entry {} differs from transaction {}", posted.number, record.id);
            findings.add("account", &posted.account, problem);
        }
        Ok(())
    })?;
    let refunds_agree = refunds_agree(tx, record)?;
    let origin_agrees = origin_agrees(tx, record)?;
    if !id_agrees(tx, record)? {
        findings.add("transaction", record.id, WRONG_ID);
    }

    let mut report = |problem: String| findings.add("transaction", record.id, problem);
    for (currency, sum) in sums.iter().filter(|(_, sum)| !sum.is_zero()) {
        report(format!("its entries sum to {sum} {currency}"));
    }
    let moved = matches!(record.status(), TransactionStatus::Posted | TransactionStatus::Settled);
    if moved != (record.entries.len() >= 2) || record.entries.len() == 1 {
        report(format!("its status does not fit its {} entries", record.entries.len()));
    }
    if let (Some(payment), Some((_, credit))) = (record.payment(), record.debit_and_credit())
        && payment.amount != credit.amount
    {
        report(format!("it is a payment of {}, but moved {}", payment.amount, credit.amount));
    }
    if !record.terms_agree() {
        report("its amount, source or destination is not that of its entries".into());
    }
    if !refunds_agree {
        report(
            "what it counts as refunded is not the sum of its refunds, or is more than it moved"
                .into(),
        );
    }
    if record.chargeback && !matches!(record.origin, TransactionOrigin::Refund(_)) {
        report("it is a chargeback, but of no transaction".into());
    }
    if !origin_agrees {
        report("the hold or the transaction that it came from does not agree with it".into());
    }
    Ok(())
}

/// Whether a transaction is where a retry of its command would look for it. A machine checks those
/// that it made without a key.
fn id_agrees(tx: &mut Tx, record: &TransactionRecord) -> Outcome<bool> {
    if let Some(key) = &record.key {
        return tx.key_made(key, record.id);
    }
    Ok(match &record.origin {
        TransactionOrigin::Capture(hold) => record.id == derive_id(*hold, "capture"),
        TransactionOrigin::Payment(incoming) => matches!(
            incoming.side,
            PaymentSide::In { payment, .. } if record.id == incoming_id(tx, &incoming.peer, payment)
        ),
        TransactionOrigin::Controlled(_) | TransactionOrigin::Reported => true,
        TransactionOrigin::Caller | TransactionOrigin::Forced | TransactionOrigin::Refund(_) => {
            false
        }
    })
}

/// Whether `refunded` is the sum of the linked refunds, and no more than the original moved.
fn refunds_agree(tx: &mut Tx, original: &TransactionRecord) -> Outcome<bool> {
    if original.refunded.is_empty() {
        return Ok(true);
    }
    let links = tx.range::<IndexEntry>(&refunds_prefix(original.id), None, i32::MAX as usize)?;
    let refunds = tx.each(links, |tx, (_, link)| tx.get::<TransactionRecord>(&link.target))?;
    let mut sums = BTreeMap::<_, (Total, Total)>::new();
    for entry in refunds.iter().flat_map(|refund| &refund.entries) {
        sums.entry(&entry.account).or_default().0 += entry.amount;
    }
    for entry in &original.entries {
        sums.entry(&entry.account).or_default().1 += entry.amount;
    }
    Ok(sums.into_iter().all(|(account, (given, mut left))| {
        let Some(counted) = original.refunded.get(account) else { return given.is_zero() };
        // A refund goes against the original, and stops at zero.
        left += *counted;
        let within = left.is_zero() || left.is_negative() != counted.is_negative();
        given == Total::from(*counted) && within
    }))
}

/// Whether the hold or the transaction that `record` came from agrees with it.
fn origin_agrees(tx: &mut Tx, record: &TransactionRecord) -> Outcome<bool> {
    Ok(match &record.origin {
        TransactionOrigin::Caller | TransactionOrigin::Forced | TransactionOrigin::Reported => true,
        TransactionOrigin::Refund(original) => !tx.transaction(*original)?.refunded.is_empty(),
        TransactionOrigin::Capture(hold) | TransactionOrigin::Controlled(hold) => {
            let hold = tx.hold(*hold)?;
            let mut debits = record.entries.iter().filter(|entry| entry.amount.is_negative());
            let from_hold = debits.next().is_some_and(|debit| {
                debit.account == hold.source && -debit.amount.minor() <= hold.captured.minor()
            });
            from_hold && debits.next().is_none()
        }
        TransactionOrigin::Payment(payment) => match payment.hold(record.id) {
            None => true,
            Some(hold) => matches!(
                (record.status(), tx.hold(hold)?.state),
                (TransactionStatus::Pending, HoldState::Open)
                    | (TransactionStatus::Settled, HoldState::Captured { .. })
                    | (TransactionStatus::Reversed, HoldState::Released { .. })
            ),
        },
    })
}

pub(super) fn hold(tx: &mut Tx, hold: &HoldRecord, findings: &mut Findings) -> Outcome<()> {
    tx.each(hold.accounts(), |tx, account| account_exists(tx, account, findings))?;
    // A controlled hold has an id of its controller's making, and that looks it up.
    if hold.controller.is_none() && !tx.key_made(&hold.key, hold.id)? {
        findings.add("hold", hold.id, WRONG_ID);
    }
    let (amount, captured) =
        (hold.amount.checked_sub(hold.freed())?.minor(), hold.captured.minor());
    let fits = match hold.state {
        HoldState::Open | HoldState::Released { .. } => (0..amount).contains(&captured),
        HoldState::Captured { .. } => (1..=amount).contains(&captured),
    };
    if !fits {
        let problem =
            format_args!("its status does not fit {} captured of {}", hold.captured, hold.amount);
        findings.add("hold", hold.id, problem);
    }
    Ok(())
}
