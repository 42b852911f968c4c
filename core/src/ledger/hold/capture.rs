//! Capturing a hold, which turns it into a transaction. The funds were committed when the hold was
//! placed, so a later freeze or lack of funds does not stop a capture.

use crate::kernel::{KeyedCall, Outcome, RecordId, StorageError, Tx};
use crate::ledger::{
    HoldId, HoldRecord, HoldState, LedgerError, LedgerEvent, Transaction, TransactionId,
    TransactionOrigin, TransactionRecord, check_positive, in_scale_of,
};
use crate::wire::{derive_id, request, string_enum};
use crate::{Amount, Key, Money};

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
        let destination = hold.destination.as_ref();
        let destination =
            destination.ok_or_else(|| StorageError::damaged(hold.id, "it has no destination"))?;
        self.apply_legs(record, [(&hold.source, -amount), (destination, amount)])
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

fn post_capture(
    tx: &mut Tx,
    hold: &HoldRecord,
    (amount, rest): (Money, Rest),
    (id, key): (TransactionId, Option<&Key>),
) -> Outcome<Transaction> {
    hold.check_open()?;
    tx.check_hold_accounts(hold)?;
    let mut record =
        TransactionRecord::new(tx, id, key, TransactionOrigin::Capture(hold.id), hold.note.clone());
    tx.capture_hold(&mut record, hold, amount, rest)?;
    tx.index_by_correlation_id(&record);
    Ok(tx.record_transaction(record))
}

request! {
    /// Pays all that is left of a hold to its destination. Asking again gives the same transaction.
    /// At or after the hold's deadline it is refused.
    pub struct Capture {
        /// The hold.
        id: HoldId,
    }
}

pub(crate) fn capture(tx: &mut Tx, input: &Capture) -> Outcome<Transaction> {
    let hold = tx.hold_with_accounts(input.id)?;
    let id = derive_id(hold.id, "capture");
    if let HoldState::Captured { .. } = hold.state
        && let Some(first) = tx.find(&RecordId::keyed(id))?
    {
        return Ok(Transaction::of(&first, true));
    }
    post_capture(tx, &hold, (hold.remaining()?, Rest::Release), (id, None))
}

request! {
    /// Pays a part of a hold to its destination.
    pub struct CapturePart {
        /// The hold.
        id: HoldId,
        /// More than zero, and at most what the hold has left.
        amount: Amount,
        /// Whether what is then left stays held.
        rest: Rest,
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
    post_capture(tx, &hold, (amount, input.rest), (keyed.id.into(), Some(&keyed.key)))
}
