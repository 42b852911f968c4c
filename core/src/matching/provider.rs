//! The LP and the partner as sellers: the accounts that their legs are paid from.

use serde::{Deserialize, Serialize};

use super::rate::Rate;
use crate::Money;
use crate::kernel::{Outcome, Tx};
use crate::ledger::{AccountId, AccountStatus, CurrencyCode, LedgerError, TransactionId};

/// The LP's or the partner's account. Its currency is kept here, so that an attempt does not have
/// to read a row that every delivery writes.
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
}

impl Provider {
    pub(super) fn load(tx: &mut Tx, account: &AccountId) -> Outcome<Self> {
        let account = tx.account(account)?;
        tx.check_uncontrolled(&account)?;
        let scale = account.balance.scale();
        Ok(Self { account: account.id, currency: account.currency, scale })
    }

    /// What `amount` buys. `None` if that is nothing, or exceeds 128 bits.
    pub(super) fn delivery(&self, amount: Money, rate: Rate) -> Option<Delivery> {
        let amount = rate.convert(amount, self.scale).filter(|bought| !bought.is_zero())?;
        Some(Delivery { account: self.account.clone(), amount })
    }
}

impl Delivery {
    /// The buyer has paid, so the buyer's account may be frozen. The provider's needs the funds.
    pub(super) fn post(&self, tx: &mut Tx, buyer: &AccountId, id: TransactionId) -> Outcome<()> {
        let accounts = tx.each([&self.account, buyer], |tx, account| tx.account(account))?;
        tx.check_usable(&accounts[0])?;
        accounts[0].check_funds(self.amount)?;
        if accounts[1].status == AccountStatus::Closed {
            return Err(LedgerError::AccountClosed { account: buyer.clone() }.into());
        }
        tx.post_reported(id, [&self.account, buyer], self.amount, "match_delivery").map(drop)
    }
}
