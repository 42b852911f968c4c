//! Capturing a hold, which turns it into a transaction. The funds were committed when the hold was
//! placed, so a later freeze or lack of funds does not stop a capture.

use crate::kernel::{KeyedCall, Outcome, RecordId, StorageError, Tx};
use crate::ledger::note::Note;
use crate::ledger::post::in_leg;
use crate::ledger::{
    AccountId, HoldId, HoldRecord, HoldState, LedgerError, LedgerEvent, Leg, Transaction,
    TransactionId, TransactionOrigin, TransactionRecord, check_legs_allowed, check_positive,
    in_scale_of,
};
use crate::wire::{derive_id, invalid, request, string_enum};
use crate::{Amount, Metadata, Money, Time, Total};

string_enum! {
    /// What becomes of the rest of a hold when a part is captured.
    pub enum Rest {
        /// It stays held, for further captures.
        Keep,
        /// It is freed, and the hold ends as captured.
        Release,
    }
}

impl Tx<'_> {
    /// Pays `amount` of an open hold to its destination, and gives `record` the entries.
    pub(in crate::ledger) fn capture_hold(
        &mut self,
        record: &mut TransactionRecord,
        hold: &HoldRecord,
        amount: Money,
        rest: Rest,
    ) -> Outcome<()> {
        self.take_from_hold(hold, amount, rest)?;
        self.apply_legs(record, [(&hold.source, -amount), (hold.payee()?, amount)])
    }

    /// Counts `amount` of an open hold as captured. The caller writes its entries.
    pub(in crate::ledger) fn take_from_hold(
        &mut self,
        hold: &HoldRecord,
        amount: Money,
        rest: Rest,
    ) -> Outcome<()> {
        hold.check_open()?;
        let remaining = hold.remaining()?;
        if amount.minor() > remaining.minor() {
            return Err(LedgerError::CaptureExceedsHold { id: hold.id, remaining }.into());
        }

        let (state, event) = match rest {
            Rest::Keep if amount != remaining => (HoldState::Open, LedgerEvent::HoldPartlyCaptured),
            Rest::Keep | Rest::Release => {
                (HoldState::Captured { at: self.now() }, LedgerEvent::HoldCaptured)
            }
        };
        let captured = hold.captured.checked_add(amount)?;
        self.change_hold(hold, HoldRecord { state, captured, ..hold.clone() }, event).map(drop)
    }
}

impl HoldRecord {
    fn payee(&self) -> Result<&AccountId, StorageError> {
        let missing = || StorageError::damaged(self.id, "it has no destination");
        self.destination.as_ref().ok_or_else(missing)
    }

    /// The note of a capture that has these of its own.
    fn note_with(&self, metadata: Option<&Metadata>, effective_at: Option<Time>) -> Note {
        let metadata = metadata.unwrap_or(&self.note.metadata).clone();
        Note {
            metadata,
            effective_at: effective_at.or(self.note.effective_at),
            ..self.note.clone()
        }
    }
}

/// Takes `amount` from the hold, and pays it as `credits` say.
fn post_capture(
    tx: &mut Tx,
    mut record: TransactionRecord,
    hold: &HoldRecord,
    (amount, rest): (Money, Rest),
    credits: &[(&AccountId, Money)],
) -> Outcome<Transaction> {
    hold.check_open()?;
    tx.check_hold_accounts(hold)?;
    tx.take_from_hold(hold, amount, rest)?;
    // The hold promised nothing to any other account.
    let others = credits.iter().filter(|(id, _)| Some(*id) != hold.destination.as_ref());
    check_legs_allowed(tx, &Vec::from_iter(others.copied()))?;

    let legs = [&[(&hold.source, -amount)], credits].concat();
    record.describe(&legs, &hold.currency);
    tx.post_transaction(record, legs)
}

request! {
    /// Pays all that is left of a hold to its destination. Asking again gives the same transaction.
    /// At or after the hold's deadline it is refused.
    pub struct Capture {
        /// The hold.
        id: HoldId,
    } optional {
        /// The capture's own notes, in place of the hold's.
        metadata: Metadata,
        /// The capture's business date, in place of the hold's. One in a closed period becomes the
        /// start of the open one.
        effective_at: Time,
    }
}

pub(crate) fn capture(tx: &mut Tx, input: &Capture) -> Outcome<Transaction> {
    let hold = tx.hold_with_accounts(input.id)?;
    let id: TransactionId = derive_id(hold.id, "capture");
    if let HoldState::Captured { .. } = hold.state
        && let Some(first) = tx.find(&RecordId::keyed(id))?
    {
        return Ok(Transaction::of(&first, true));
    }
    let note = hold.note_with(input.metadata.as_ref(), input.effective_at);
    let record = TransactionRecord::new(tx, id, None, TransactionOrigin::Capture(hold.id), note);
    let amount = hold.remaining()?;
    post_capture(tx, record, &hold, (amount, Rest::Release), &[(hold.payee()?, amount)])
}

request! {
    /// Pays a part of a hold, or all of it, to its destination or to several accounts.
    pub struct CapturePart {
        /// The hold.
        id: HoldId,
        /// More than zero, and at most what the hold has left.
        amount: Amount,
        /// Whether what is then left stays held.
        rest: Rest,
    } optional {
        /// Who gets how much of `amount`, such as a seller, a fee and a tax. None is negative, and
        /// one of zero is left out. Any account but the hold's destination is checked as for a
        /// transfer.
        legs: Vec<Leg>,
        /// The capture's own notes, in place of the hold's.
        metadata: Metadata,
        /// The capture's business date, in place of the hold's. One in a closed period becomes the
        /// start of the open one.
        effective_at: Time,
    }
}

pub(crate) fn capture_part(
    tx: &mut Tx,
    input: &CapturePart,
    keyed: &KeyedCall,
) -> Outcome<Transaction> {
    check_positive(input.amount)?;
    let hold = tx.hold_with_accounts(input.id)?;
    let amount = in_scale_of(input.amount, hold.amount)?;
    let credits = match &input.legs {
        Some(legs) => read_credits(tx, &hold, amount, legs)?,
        None => vec![(hold.payee()?, amount)],
    };
    let note = hold.note_with(input.metadata.as_ref(), input.effective_at);
    let origin = TransactionOrigin::Capture(hold.id);
    let record = TransactionRecord::new(tx, keyed.id, Some(&keyed.key), origin, note);
    post_capture(tx, record, &hold, (amount, input.rest), &credits)
}

/// Checks that the legs share out `amount`, and leaves out those of zero.
fn read_credits<'a>(
    tx: &mut Tx,
    hold: &HoldRecord,
    amount: Money,
    legs: &'a [Leg],
) -> Outcome<Vec<(&'a AccountId, Money)>> {
    let (mut credits, mut sum) = (Vec::new(), Total::from(amount.with_minor(0)));
    for (index, leg) in legs.iter().enumerate().filter(|(_, leg)| leg.amount.signum() != 0) {
        let part = in_scale_of(leg.amount, amount).map_err(|invalid| in_leg(index, invalid))?;
        if part.is_negative() {
            return Err(in_leg(index, invalid("amount", "must not be negative")).into());
        }
        if leg.account == hold.source {
            return Err(in_leg(index, invalid("account", "must not be the hold's source")).into());
        }
        sum += part;
        credits.push((&leg.account, part));
    }
    if sum != Total::from(amount) {
        return Err(invalid("legs", format_args!("must sum to {amount}, but sum to {sum}")).into());
    }
    tx.each(&credits, |tx, (id, _)| Ok(tx.account(id)?.check_currency(&hold.currency)?))?;
    Ok(credits)
}
