//! Holds as they are stored, and what each change to one does to its accounts.

mod capture;
mod lifecycle;
mod view;

pub use capture::{Capture, CapturePart, Rest};
pub(crate) use capture::{capture, capture_part};
pub use lifecycle::{AdjustHold, ExtendHold, PlaceHold, Release};
pub(crate) use lifecycle::{
    adjust_hold, check_future, deadline_after, extend_hold, hold, release, requested_deadline,
};
use serde::{Deserialize, Serialize};
pub use view::{GetHold, Hold, ListOpenHolds};
pub(crate) use view::{get_hold, open_holds};

use super::account::older_escrow_prefix;
use super::note::{Note, is_default};
use super::{
    AccountId, AccountRecord, CurrencyCode, LedgerError, LedgerEvent, account_id, account_scope,
    audit, older_escrow_scope, open_items_prefix,
};
use crate::kernel::{END, Findings, Indexed, Outcome, Record, RecordId, Redaction, Scope, Tx};
use crate::value::ArithmeticError;
use crate::wire::{id, string_enum};
use crate::{Key, Money, Time};

id! {
    /// Names a hold.
    HoldId
}

string_enum! {
    /// Whether a hold still reserves anything.
    pub enum HoldStatus {
        /// It reserves what is `remaining`.
        Open,
        /// A capture ended it.
        Captured,
        /// It was cancelled or it expired. Parts of it may have been captured before that.
        Released,
    }
}

string_enum! {
    /// Why a hold was released.
    pub enum ReleaseReason {
        /// A caller or the hold's controller released it.
        Cancelled,
        /// It reached its deadline.
        Expired,
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum HoldState {
    Open,
    Captured { at: Time },
    Released { at: Time, reason: ReleaseReason },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HoldRecord {
    pub id: HoldId,
    pub key: Key,
    pub source: AccountId,
    /// Only a controlled hold can be without one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub destination: Option<AccountId>,
    pub currency: CurrencyCode,
    pub amount: Money,
    pub captured: Money,
    /// What its controller has released while the rest stayed held.
    #[serde(default, skip_serializing_if = "is_default")]
    pub freed: Option<Money>,
    pub state: HoldState,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    /// The only party that may end it, if callers may not. The text is opaque to the ledger.
    #[serde(default, skip_serializing_if = "is_default")]
    pub controller: Option<String>,
    pub at: Time,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Note,
    /// Whether its accounts' `open` leaves it out, so that it can end without its destination being
    /// written. Only a hold from format 1 is counted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uncounted: bool,
}

/// The listing prefix of one source account's open holds, or of all open holds for `None`.
pub(super) fn open_holds_prefix(account: Option<&AccountId>) -> String {
    format!("holds/{}{END}", account.map_or("", |account| account))
}

impl Record for HoldRecord {
    const KIND: &'static str = "hold";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn live(&self) -> bool {
        self.state == HoldState::Open
    }

    fn indexed(&self) -> Indexed {
        let sort_key = format!("{}{}", self.at.sortable(), self.id);
        let lists = [open_holds_prefix(None), open_holds_prefix(Some(&self.source))].into_iter();
        let lists = lists.chain(self.destination.iter().map(|account| open_items_prefix(account)));
        let lists = lists.chain(self.is_older_escrow().then(|| older_escrow_prefix(&self.source)));
        Indexed {
            deadline: self.expires_at,
            listings: lists.map(|list| list + &sort_key).collect(),
        }
    }

    fn scope(&self) -> Option<Scope> {
        self.live().then(|| account_scope(&self.source))
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        tx.release_hold(self.clone(), ReleaseReason::Expired).map(drop)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::hold(tx, self, findings)
    }

    fn redacted(&self, redaction: &Redaction) -> Option<Self> {
        Some(Self { note: self.note.redacted(redaction)?, ..self.clone() })
    }
}

impl HoldRecord {
    pub(super) fn accounts(&self) -> impl Iterator<Item = &AccountId> {
        std::iter::once(&self.source).chain(&self.destination)
    }

    /// Whether it is an open escrow from format 1. Only an escrow has no destination.
    fn is_older_escrow(&self) -> bool {
        self.live() && !self.uncounted && self.destination.is_none()
    }

    pub(super) fn freed(&self) -> Money {
        self.freed.unwrap_or(Money::zero(self.amount.scale()))
    }

    pub(crate) fn remaining(&self) -> Result<Money, ArithmeticError> {
        match self.state {
            HoldState::Open => self.amount.checked_sub(self.captured)?.checked_sub(self.freed()),
            HoldState::Captured { .. } | HoldState::Released { .. } => {
                Ok(Money::zero(self.amount.scale()))
            }
        }
    }

    pub(super) fn check_open(&self) -> Result<(), LedgerError> {
        let id = self.id;
        match self.state {
            HoldState::Open => Ok(()),
            HoldState::Captured { .. } => Err(LedgerError::HoldAlreadyCaptured { id }),
            HoldState::Released { reason: ReleaseReason::Cancelled, .. } => {
                Err(LedgerError::HoldAlreadyReleased { id })
            }
            HoldState::Released { reason: ReleaseReason::Expired, .. } => {
                Err(LedgerError::HoldExpired { id })
            }
        }
    }
}

/// What a new hold reserves, and for whom.
pub(crate) struct NewHold<'a> {
    pub id: HoldId,
    pub key: &'a Key,
    pub source: &'a AccountId,
    pub destination: Option<&'a AccountId>,
    /// In the source's currency, which the destination shares.
    pub amount: Money,
    pub expires_at: Option<Time>,
    pub controller: Option<&'a str>,
    pub note: Note,
}

impl Tx<'_> {
    pub(crate) fn hold(&mut self, id: HoldId) -> Outcome<HoldRecord> {
        let hold = self.find(&RecordId::keyed(id))?.ok_or(LedgerError::HoldNotFound { id })?;
        self.settled_hold(hold)
    }

    /// Makes the call depend on the deadlines that can free a hold and are not in its own scope.
    fn settled_hold(&mut self, hold: HoldRecord) -> Outcome<HoldRecord> {
        if hold.is_older_escrow() {
            self.enter(&older_escrow_scope())?;
        }
        Ok(hold)
    }

    /// Like [`Tx::uncontrolled_hold`], and loads an open hold's two accounts with one query.
    fn hold_with_accounts(&mut self, id: HoldId) -> Outcome<HoldRecord> {
        let cached = self.peek::<HoldRecord>(&RecordId::keyed(id)).filter(|hold| hold.live());
        let accounts = cached.into_iter().flat_map(HoldRecord::accounts).map(|id| account_id(id));
        self.prefetch(Vec::from_iter(accounts.chain([RecordId::keyed(id)])))
            .map_err(|stop| self.with_period(stop))?;
        self.uncontrolled_hold(id)
    }

    /// Loads a hold, and refuses it if it has a controller.
    pub(super) fn uncontrolled_hold(&mut self, id: HoldId) -> Outcome<HoldRecord> {
        let hold = self.hold(id)?;
        match hold.controller {
            Some(controller) => Err(LedgerError::HoldControlled { id, controller }.into()),
            None => Ok(hold),
        }
    }

    pub(crate) fn place_hold(&mut self, new: NewHold) -> Outcome<HoldRecord> {
        self.each(std::iter::once(new.source).chain(new.destination), |tx, id| {
            let account = tx.account(id)?;
            tx.check_uncontrolled(&account)
        })?;
        self.place_hold_as_controller(new)
    }

    /// Places a hold for the machine that controls either account.
    pub(crate) fn place_hold_as_controller(&mut self, new: NewHold) -> Outcome<HoldRecord> {
        self.check_may_reserve(new.source, new.destination, new.amount)?;
        self.place_hold_for_forced_posting(new)
    }

    /// Places a hold for money that a machine will post whatever the accounts' status and funds.
    /// Only the destination's maximum refuses it. Neither account may be closed.
    pub(crate) fn place_hold_for_forced_posting(&mut self, new: NewHold) -> Outcome<HoldRecord> {
        let source = self.reserve(new.source, new.destination, new.amount)?;

        let hold = HoldRecord {
            id: new.id,
            key: new.key.clone(),
            source: new.source.clone(),
            destination: new.destination.cloned(),
            currency: source.currency,
            amount: new.amount,
            captured: Money::zero(new.amount.scale()),
            freed: None,
            state: HoldState::Open,
            expires_at: new.expires_at,
            controller: new.controller.map(String::from),
            at: self.now(),
            note: new.note,
            uncounted: true,
        };
        for account in hold.accounts() {
            self.link_for_redaction(account, &hold.note, hold.id())?;
        }
        self.emit(LedgerEvent::HoldPlaced, hold.id);
        self.put(hold.clone());
        Ok(hold)
    }

    /// Refuses to hold a further amount that either account's status, or the source's funds, forbid.
    fn check_may_reserve(
        &mut self,
        source: &AccountId,
        destination: Option<&AccountId>,
        amount: Money,
    ) -> Outcome<()> {
        let source = self.account(source)?;
        source.check_active()?;
        let destination = destination.map(|id| self.account(id)).transpose()?;
        destination.as_ref().map(AccountRecord::check_may_receive).transpose()?;
        Ok(source.check_funds(amount)?)
    }

    /// Holds a further amount of the source's funds, if the destination has room, and gives the source.
    fn reserve(
        &mut self,
        source: &AccountId,
        destination: Option<&AccountId>,
        amount: Money,
    ) -> Outcome<AccountRecord> {
        let mut source = self.account(source)?;
        if let Some(mut destination) = destination.map(|id| self.account(id)).transpose()? {
            self.check_room(&mut destination, amount)?;
            destination.expect(amount);
            // It is written even if it is the same, so that closing it at once is a conflict.
            self.put(destination);
        }
        source.held = source.checked_sum(source.held, amount)?;
        self.put_account(source.clone())?;
        Ok(source)
    }

    /// Frees what is left of an open hold.
    pub(crate) fn release_hold(
        &mut self,
        hold: HoldRecord,
        reason: ReleaseReason,
    ) -> Outcome<HoldRecord> {
        let event = match reason {
            ReleaseReason::Cancelled => LedgerEvent::HoldReleased,
            ReleaseReason::Expired => LedgerEvent::HoldExpired,
        };
        let state = HoldState::Released { at: self.now(), reason };
        self.change_hold(&hold, HoldRecord { state, ..hold.clone() }, event)
    }

    /// Stores the next version of an open hold, and updates its accounts to match.
    pub(super) fn change_hold(
        &mut self,
        old: &HoldRecord,
        new: HoldRecord,
        event: LedgerEvent,
    ) -> Outcome<HoldRecord> {
        old.check_open()?;
        if !new.live() && !new.uncounted {
            self.each(new.accounts(), |tx, account| tx.adjust_open_count(account, -1))?;
        }
        let mut source = self.account(&new.source)?;
        source.held = source.held.checked_sub(old.remaining()?)?.checked_add(new.remaining()?)?;
        // `put_account` would clear `overdrawn` too early: a capture has lowered `held`, but has
        // not yet taken the same amount off the balance.
        source.overdrawn &= new.captured != old.captured || source.is_past_overdraft_limit()?;
        self.put(source);
        self.emit(event, new.id);
        self.put(new.clone());
        Ok(new)
    }
}
