//! The compact stored form of accounts, transactions and entries, which every transfer writes. Each
//! is a JSON list, leaves out what its record id already says, and has its time in milliseconds.
//! JSON objects would take a third more disk.
//!
//! The positions in these lists never change. A new field goes into the object at the end of an
//! account or a transaction. An entry has no such object, so it can gain a field only with a new
//! format.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Serialize};
use serde_json::{Error, Result};

use super::note::{Note, is_default};
use super::{
    ACCOUNTS, AccountId, AccountRecord, AccountStatus, Ceiling, CurrencyCode, ENTRIES, Entry,
    EntryRecord, Terms, TransactionOrigin, TransactionRecord,
};
use crate::kernel::{Body, END, KEYED_ID_PREFIX, Registry};
use crate::wire::{Field, from_json, to_json};
use crate::{Key, Money, Time};

fn wrong_id_error() -> Error {
    Error::custom("it has the id of another kind")
}

fn time(millis: i64) -> Result<Time> {
    let time = Time::from_millis(millis);
    time.check().map(|()| time).map_err(|_| Error::custom("its time is out of range"))
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AccountTail {
    #[serde(skip_serializing_if = "is_default")]
    status: AccountStatus,
    #[serde(skip_serializing_if = "is_default")]
    allow_negative: bool,
    #[serde(skip_serializing_if = "is_default")]
    open: i64,
    #[serde(skip_serializing_if = "is_default")]
    noted: i64,
    #[serde(skip_serializing_if = "is_default")]
    overdrawn: bool,
    /// The time of the last entry.
    #[serde(skip_serializing_if = "is_default")]
    at: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    outgoing_only: bool,
    #[serde(skip_serializing_if = "is_default")]
    overdraft_limit: Option<Money>,
    #[serde(skip_serializing_if = "is_default")]
    ceiling: Option<Ceiling>,
}

impl Body for AccountRecord {
    fn write(&self) -> String {
        let Self { status, allow_negative, open, redaction_links: noted, overdrawn, .. } = *self;
        let Self { outgoing_only, overdraft_limit, ceiling, .. } = *self;
        let at = self.last_entry_at.map(Time::millis);
        let tail = AccountTail {
            status,
            allow_negative,
            open,
            noted,
            overdrawn,
            at,
            outgoing_only,
            overdraft_limit,
            ceiling,
        };
        to_json(&(&self.currency, self.balance, self.held, self.entries, tail))
    }

    fn read(_: &Registry, id: &str, body: &str) -> Result<Self> {
        let id = id.strip_prefix(ACCOUNTS).ok_or_else(wrong_id_error)?.into();
        let (currency, balance, held, entries, tail) = from_json(body)?;
        let AccountTail { status, allow_negative, open, noted, overdrawn, at, .. } = tail;
        Ok(Self {
            id,
            currency,
            status,
            outgoing_only: tail.outgoing_only,
            allow_negative,
            overdraft_limit: tail.overdraft_limit,
            ceiling: tail.ceiling,
            balance,
            held,
            entries,
            last_entry_at: at.map(time).transpose()?,
            open,
            redaction_links: noted,
            overdrawn,
        })
    }

    fn named(&self) -> Option<String> {
        Some(to_json(self))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TransactionTail {
    #[serde(skip_serializing_if = "is_default")]
    key: Option<Key>,
    #[serde(skip_serializing_if = "is_default")]
    origin: TransactionOrigin,
    #[serde(skip_serializing_if = "is_default")]
    settled_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    entry_times: BTreeMap<AccountId, Time>,
    #[serde(skip_serializing_if = "is_default")]
    note: Note,
    #[serde(skip_serializing_if = "is_default")]
    refunded: BTreeMap<AccountId, Money>,
    #[serde(skip_serializing_if = "is_default")]
    terms: Option<Box<Terms>>,
    #[serde(skip_serializing_if = "is_default")]
    chargeback: bool,
}

type PackedEntry = (AccountId, i64, CurrencyCode, Money, Money);

impl Body for TransactionRecord {
    fn write(&self) -> String {
        let Self {
            id: _,
            key,
            at,
            origin,
            entries,
            settled_at,
            entry_times,
            note,
            refunded,
            terms,
            chargeback,
        } = self.clone();
        let entries = entries.into_iter().map(|entry| {
            (entry.account, entry.number, entry.currency, entry.amount, entry.balance)
        });
        let tail = TransactionTail {
            key,
            origin,
            settled_at,
            entry_times,
            note,
            refunded,
            terms,
            chargeback,
        };
        to_json(&(at.millis(), Vec::<PackedEntry>::from_iter(entries), tail))
    }

    fn read(_: &Registry, id: &str, body: &str) -> Result<Self> {
        let id = id
            .strip_prefix(KEYED_ID_PREFIX)
            .and_then(|id| id.parse().ok())
            .ok_or_else(wrong_id_error)?;
        let (at, entries, tail): (_, Vec<PackedEntry>, _) = from_json(body)?;
        let entries = entries.into_iter().map(|(account, number, currency, amount, balance)| {
            Entry { account, number, currency, amount, balance }
        });
        let (at, entries) = (time(at)?, entries.collect());
        let TransactionTail {
            key,
            origin,
            settled_at,
            entry_times,
            note,
            refunded,
            terms,
            chargeback,
        } = tail;
        Ok(Self {
            id,
            key,
            at,
            origin,
            entries,
            settled_at,
            entry_times,
            note,
            refunded,
            terms,
            chargeback,
        })
    }

    fn named(&self) -> Option<String> {
        Some(to_json(self))
    }
}

impl Body for EntryRecord {
    fn write(&self) -> String {
        to_json(&(self.transaction, self.amount, self.balance, self.at.millis()))
    }

    fn read(_: &Registry, id: &str, body: &str) -> Result<Self> {
        let parts = id.strip_prefix(ENTRIES).and_then(|id| {
            let (account, number) = id.split_once(END)?;
            Some((account.into(), number.get(1..)?.parse().ok()?))
        });
        let (account, number) = parts.ok_or_else(wrong_id_error)?;
        let (transaction, amount, balance, at) = from_json(body)?;
        Ok(Self { account, number, transaction, amount, balance, at: time(at)? })
    }
}
