//! Placing, adjusting, extending and releasing a hold.

use super::{Hold, HoldId, HoldRecord, HoldState, NewHold, ReleaseReason};
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::ledger::note::request_with_note;
use crate::ledger::{
    AccountId, LedgerError, LedgerEvent, check_positive, check_transfer, in_scale_of,
};
use crate::wire::{Invalid, invalid, request};
use crate::{Amount, Duration, Text, Time};

/// The deadline that a request gives, either as a `ttl` or as `expires_at`.
pub(crate) fn requested_deadline(
    tx: &Tx,
    ttl: Option<Duration>,
    expires_at: Option<Time>,
) -> Result<Option<Time>, Invalid> {
    match (ttl, expires_at) {
        (Some(_), Some(_)) => Err(invalid("expires_at", "cannot be given together with a ttl")),
        (Some(ttl), None) => deadline_after(tx, ttl).map(Some),
        (None, expires_at) => Ok(expires_at),
    }
}

pub(crate) fn deadline_after(tx: &Tx, ttl: Duration) -> Result<Time, Invalid> {
    tx.now()
        .checked_add(ttl)
        .ok_or_else(|| invalid("ttl", "its end must lie in the years 1 to 9999"))
}

pub(crate) fn check_future(tx: &Tx, expires_at: Time) -> Result<(), LedgerError> {
    let now = tx.now();
    if expires_at > now { Ok(()) } else { Err(LedgerError::DeadlinePassed { expires_at, now }) }
}

request_with_note! {
    /// Reserves an amount for a destination. It writes no entry, but lowers the source's available
    /// balance until it is captured or released. Its captures carry its kind, notes and reason.
    pub struct PlaceHold {
        /// The account whose funds to reserve.
        source: AccountId,
        /// The account that a capture will pay.
        destination: AccountId,
        /// More than zero, with no more decimals than the currency has.
        amount: Amount,
    } optional {
        /// Reserves as much of `amount` as both accounts' limits allow, and is refused only if that
        /// is nothing.
        up_to: bool,
        /// How long it lasts. With no deadline it lasts until a caller ends it.
        ttl: Duration,
        /// When it ends, in place of `ttl`.
        expires_at: Time,
        /// Why, in free text.
        reason: Text,
    }
}

pub(crate) fn hold(tx: &mut Tx, input: &PlaceHold, keyed: &KeyedCall) -> Outcome<Hold> {
    let expires_at = requested_deadline(tx, input.ttl, input.expires_at)?;
    let ([source, mut destination], mut amount) =
        check_transfer(tx, [&input.source, &input.destination], input.amount)?;
    expires_at.map(|expires_at| check_future(tx, expires_at)).transpose()?;
    tx.check_period_open(input.effective_at)?;

    if input.up_to == Some(true) {
        // A limit that leaves nothing refuses the hold below.
        for allowed in [tx.receivable(&mut destination, amount)?, source.spendable(amount)?] {
            if (1..amount.minor()).contains(&allowed.minor()) {
                amount = allowed;
            }
        }
    }

    let hold = tx.place_hold(NewHold {
        id: keyed.id.into(),
        key: &keyed.key,
        source: &input.source,
        destination: Some(&input.destination),
        amount,
        expires_at,
        controller: None,
        note: input.note(),
    })?;
    Hold::of(hold, false)
}

request! {
    /// Raises or lowers an open hold, as for an incremental authorisation or a tip. What it adds is
    /// checked as a new hold would be. Its id and its deadline stay.
    pub struct AdjustHold {
        /// The hold.
        id: HoldId,
        /// Its new amount in all, which includes what has been captured and must be more than that.
        amount: Amount,
    }
}

pub(crate) fn adjust_hold(tx: &mut Tx, input: &AdjustHold, _: &KeyedCall) -> Outcome<Hold> {
    check_positive(input.amount)?;
    let old = tx.hold_with_accounts(input.id)?;
    let amount = in_scale_of(input.amount, old.amount)?;
    old.check_open()?;
    if amount.minor() <= old.captured.minor() {
        return Err(LedgerError::HoldBelowCaptured { id: old.id, captured: old.captured }.into());
    }

    let (added, new) = (amount.checked_sub(old.amount)?, HoldRecord { amount, ..old.clone() });
    if added.is_negative() {
        tx.change_hold(&old, new.clone(), LedgerEvent::HoldAdjusted)?;
    } else if !added.is_zero() {
        tx.check_hold_accounts(&old)?;
        tx.check_may_reserve(&old.source, old.destination.as_ref(), added)?;
        tx.reserve(&old.source, old.destination.as_ref(), added)?;
        tx.emit(LedgerEvent::HoldAdjusted, old.id);
        tx.put(new.clone());
    }
    Hold::of(new, false)
}

request! {
    /// Frees what is left of a hold. Asking again, or after it expired, gives the same hold.
    pub struct Release {
        /// The hold.
        id: HoldId,
    }
}

pub(crate) fn release(tx: &mut Tx, input: &Release) -> Outcome<Hold> {
    let hold = tx.uncontrolled_hold(input.id)?;
    match hold.state {
        HoldState::Released { .. } => Hold::of(hold, true),
        HoldState::Captured { .. } => Err(LedgerError::HoldAlreadyCaptured { id: hold.id }.into()),
        HoldState::Open => Hold::of(tx.release_hold(hold, ReleaseReason::Cancelled)?, false),
    }
}

request! {
    /// Moves an open hold's deadline to a later time. Asking again changes nothing.
    pub struct ExtendHold {
        /// The hold.
        id: HoldId,
        /// The new deadline.
        expires_at: Time,
    }
}

pub(crate) fn extend_hold(tx: &mut Tx, input: &ExtendHold) -> Outcome<Hold> {
    let hold = tx.hold_with_accounts(input.id)?;
    hold.check_open()?;
    if hold.expires_at == Some(input.expires_at) {
        return Hold::of(hold, true);
    }
    if hold.expires_at.is_none_or(|current| current > input.expires_at) {
        return Err(
            LedgerError::DeadlineNotLater { id: hold.id, expires_at: hold.expires_at }.into()
        );
    }
    tx.check_hold_accounts(&hold)?;

    let hold = HoldRecord { expires_at: Some(input.expires_at), ..hold };
    tx.emit(LedgerEvent::HoldExtended, hold.id);
    tx.put(hold.clone());
    Hold::of(hold, false)
}
