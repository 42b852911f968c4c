//! The LP and the partner as sellers: the accounts that their legs are paid from.

use serde::{Deserialize, Serialize};

use super::rate::Rate;
use super::{CONTROLLER, MatchSkipReason, OrderRecord};
use crate::kernel::{Outcome, Stop, Tx};
use crate::ledger::{AccountId, CurrencyCode, HoldId, LedgerError, NewHold};
use crate::wire::derive_id;
use crate::{Key, Money};

/// The LP's or the partner's account. Its currency is kept here, so that an attempt that needs
/// neither does not have to read a row that every delivery writes.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Provider {
    pub account: AccountId,
    pub currency: CurrencyCode,
    scale: u8,
}

/// What an LP or partner leg gives the buyer when it is confirmed.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Delivery {
    pub account: AccountId,
    pub amount: Money,
    /// Reserves the amount for as long as the leg reserves anything.
    pub hold: HoldId,
}

impl Provider {
    pub(super) fn load(tx: &mut Tx, account: &AccountId) -> Outcome<Self> {
        let account = tx.account(account)?;
        tx.check_uncontrolled(&account)?;
        let scale = account.balance.scale();
        Ok(Self { account: account.id, currency: account.currency, scale })
    }

    pub(super) fn is_usable(&self, tx: &mut Tx) -> Outcome<bool> {
        let account = tx.account(&self.account)?;
        tx.is_usable(&account)
    }
}

impl OrderRecord {
    /// Holds what `amount` buys from a provider, for the order's only such leg. `None` if that is nothing
    /// or exceeds 128 bits, or if the provider's account cannot pay it.
    pub(super) fn reserve_delivery(
        &mut self,
        tx: &mut Tx,
        (provider, rate): (&Provider, Rate),
        amount: Money,
    ) -> Outcome<Option<Delivery>> {
        let bought = rate.convert(amount, provider.scale).filter(|bought| !bought.is_zero());
        let Some(amount) = bought else { return Ok(None) };
        let hold = derive_id(self.id, "delivery");
        let delivery = Delivery { account: provider.account.clone(), amount, hold };
        match tx.with_savepoint(|tx| delivery.reserve(tx, &self.key)) {
            Err(Stop::Refused(error)) if error.downcast::<LedgerError>().is_some() => {
                self.skipped = Some(MatchSkipReason::ProviderUnavailable);
                Ok(None)
            }
            reserved => reserved.map(|()| Some(delivery)),
        }
    }
}

impl Delivery {
    fn reserve(&self, tx: &mut Tx, key: &Key) -> Outcome<()> {
        let mut hold = NewHold {
            id: self.hold,
            key,
            source: &self.account,
            destination: None,
            amount: self.amount,
            expires_at: None,
            controller: Some(CONTROLLER),
            note: Default::default(),
        };
        hold.note.kind = Some("match_delivery".into());
        tx.place_hold(hold).map(drop)
    }

    /// Holds the amount anew, for a leg that has been released.
    pub(super) fn reserve_again(&mut self, tx: &mut Tx, key: &Key) -> Outcome<()> {
        self.hold = derive_id(self.hold, "again");
        self.reserve(tx, key)
    }
}
