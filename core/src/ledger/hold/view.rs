//! Holds as callers see them.

use super::{HoldId, HoldRecord, HoldState, HoldStatus, ReleaseReason, open_holds_prefix};
use crate::kernel::{Limit, Outcome, Tx, replayable};
use crate::ledger::{AccountId, CurrencyCode, account_scope};
use crate::wire::{reply, request};
use crate::{CorrelationId, Cursor, Key, Label, Metadata, Money, Page, Text, Time};

reply! {
    /// A hold as it stands now.
    pub struct Hold {
        /// Its id.
        pub id: HoldId,
        /// The key of the command that placed it.
        pub key: Key,
        /// Whether it still reserves anything.
        pub status: HoldStatus,
        /// The account whose funds it reserves.
        pub source: AccountId,
        /// The account that a capture pays. A controlled hold may not have one yet.
        pub destination: Option<AccountId>,
        /// The currency of its amounts.
        pub currency: CurrencyCode,
        /// The amount that it was placed for, or last adjusted to.
        pub amount: Money,
        /// How much has been captured.
        pub captured: Money,
        /// What it reserves now.
        pub remaining: Money,
        /// When it is released, if it is still open then.
        pub expires_at: Option<Time>,
        /// Why it was released.
        pub release_reason: Option<ReleaseReason>,
        /// The machine or payment that controls it. Callers cannot end a controlled hold.
        pub controller: Option<String>,
        /// The caller's own category for it.
        pub kind: Option<Label>,
        /// The business date of its captures, if the caller gave one.
        pub effective_at: Option<Time>,
        /// The caller's own notes.
        pub metadata: Metadata,
        /// Who asked for it.
        pub actor: Option<Label>,
        /// Why it was placed.
        pub reason: Option<Text>,
        /// The correlation id of the call that placed it.
        pub correlation_id: Option<CorrelationId>,
        /// When it was placed.
        pub created_at: Time,
        /// When it stopped being open.
        pub ended_at: Option<Time>,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl Hold {
    pub(super) fn of(hold: HoldRecord, replayed: bool) -> Outcome<Self> {
        let (status, ended_at, release_reason) = match hold.state {
            HoldState::Open => (HoldStatus::Open, None, None),
            HoldState::Captured { at } => (HoldStatus::Captured, Some(at), None),
            HoldState::Released { at, reason } => (HoldStatus::Released, Some(at), Some(reason)),
        };
        Ok(Self {
            remaining: hold.remaining()?,
            id: hold.id,
            key: hold.key,
            status,
            source: hold.source,
            destination: hold.destination,
            currency: hold.currency,
            amount: hold.amount,
            captured: hold.captured,
            expires_at: hold.expires_at,
            release_reason,
            controller: hold.controller,
            kind: hold.note.kind,
            effective_at: hold.note.effective_at,
            metadata: hold.note.metadata,
            actor: hold.note.actor,
            reason: hold.note.reason,
            correlation_id: hold.note.correlation_id,
            created_at: hold.at,
            ended_at,
            replayed,
        })
    }
}

replayable!(Hold.id, |tx, id| Self::of(tx.get_keyed(id)?, true));

request! {
    /// One hold, by its id.
    pub struct GetHold {
        /// The hold.
        id: HoldId,
    }
}

pub(crate) fn get_hold(tx: &mut Tx, input: &GetHold) -> Outcome<Hold> {
    Hold::of(tx.hold(input.id)?, false)
}

request! {
    /// The open holds, oldest first.
    pub struct ListOpenHolds {} optional {
        /// Only those that reserve this account's funds.
        account: AccountId,
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn open_holds(tx: &mut Tx, input: &ListOpenHolds) -> Outcome<Page<Hold>> {
    let limit = Limit::new(input.limit)?;
    let (prefix, after) = (open_holds_prefix(input.account.as_ref()), input.after.as_ref());
    let listed = match &input.account {
        Some(account) => {
            let listed = tx.listed_in(&account_scope(account), &prefix, after, limit.probe());
            tx.account(account).and(listed)?
        }
        None => tx.listed(&prefix, after, limit.probe())?,
    };
    limit.page(tx, listed, |tx, id| {
        let hold = tx.get(&id)?;
        Hold::of(tx.settled_hold(hold)?, false)
    })
}
