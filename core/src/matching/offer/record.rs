//! Offers as they are stored, with their escrow. Every unit of an offer is available, reserved by
//! one leg, sold or withdrawn.

use serde::{Deserialize, Serialize};

use crate::kernel::{Findings, Indexed, Outcome, Record, RecordId, Scope, StorageError, Tx};
use crate::ledger::{AccountId, CurrencyCode, HoldId, TransactionId};
use crate::matching::attempt::Supply;
use crate::matching::rate::Rate;
use crate::matching::{MarketId, MatchOfferId, MatchingError, audit, listing_prefix, market_scope};
use crate::value::ArithmeticError;
use crate::{Key, Label, Money, Time};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::matching) struct OfferRecord {
    pub id: MatchOfferId,
    pub key: Key,
    pub market: MarketId,
    pub seller: Label,
    pub amount: Money,
    pub min_leg: Money,
    pub reserved: Money,
    pub sold: Money,
    pub withdrawn: bool,
    pub escrow: Option<Escrow>,
    /// Its market's position when it was placed, which ranks it among the market's offers.
    pub position: i64,
    pub at: Time,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::matching) struct Escrow {
    pub hold: HoldId,
    pub account: AccountId,
    pub currency: CurrencyCode,
    pub rate: Rate,
    /// The sum of the shares of the legs that reserve a part of the offer.
    pub reserved: Money,
}

impl Record for OfferRecord {
    const KIND: &'static str = "match_offer";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn live(&self) -> bool {
        !(self.available().is_ok_and(Money::is_zero) && self.reserved.is_zero())
    }

    fn indexed(&self) -> Indexed {
        let mut lists = vec![
            listing_prefix("offers", &self.market, None),
            listing_prefix("offers", &self.market, Some(&self.seller)),
        ];
        if self.available().is_ok_and(|available| available.minor() >= self.min_leg.minor()) {
            lists.push(listing_prefix("supply", &self.market, None));
        }
        let listings = lists.into_iter().map(|list| format!("{list}{:016}", self.position));
        Indexed { deadline: None, listings: listings.collect() }
    }

    fn scope(&self) -> Option<Scope> {
        Some(market_scope(&self.market))
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::offer(tx, self, findings)
    }
}

impl OfferRecord {
    pub(in crate::matching) fn load(tx: &mut Tx, id: MatchOfferId) -> Outcome<Self> {
        let unknown = || MatchingError::MatchOfferNotFound { id }.into();
        tx.find(&RecordId::keyed(id))?.ok_or_else(unknown)
    }

    /// What no leg has taken, whether or not the seller has withdrawn it.
    pub(in crate::matching) fn untaken(&self) -> Result<Money, ArithmeticError> {
        self.amount.checked_sub(self.sold)?.checked_sub(self.reserved)
    }

    pub(in crate::matching) fn available(&self) -> Result<Money, ArithmeticError> {
        if self.withdrawn { Ok(Money::zero(self.amount.scale())) } else { self.untaken() }
    }

    /// What it has for new legs. `None` while the escrow's account is frozen or otherwise unusable,
    /// because such an account can start nothing new.
    pub(in crate::matching) fn supply(self, tx: &mut Tx) -> Outcome<Option<Supply>> {
        if let Some(escrow) = &self.escrow
            && let account = tx.account(&escrow.account)?
            && !tx.is_usable(&account)?
        {
            return Ok(None);
        }
        Ok(Some(Supply {
            id: self.id.to_string().into(),
            available: self.available()?,
            min_leg: self.min_leg,
            seller: self.seller,
            account: self.escrow.as_ref().map(|escrow| escrow.account.clone()),
            currency: self.escrow.map(|escrow| escrow.currency),
        }))
    }

    /// The share of the escrow for a leg of `amount`. `None` if the offer has no escrow.
    pub(in crate::matching) fn escrow_share(
        &self,
        amount: Money,
    ) -> Result<Option<Money>, StorageError> {
        let share = self.escrow.as_ref().map(|escrow| {
            let share = escrow.rate.convert(amount, escrow.reserved.scale());
            share.ok_or_else(|| StorageError::damaged(self.id, "its rate does not fit its escrow"))
        });
        share.transpose()
    }

    /// Reserves `amount` of what is available for a leg, with its share of the escrow.
    pub(in crate::matching) fn reserve(&mut self, amount: Money) -> Outcome<()> {
        self.reserved = self.reserved.checked_add(amount)?;
        if let (Some(share), Some(escrow)) = (self.escrow_share(amount)?, &mut self.escrow) {
            escrow.reserved = escrow.reserved.checked_add(share)?;
        }
        Ok(())
    }

    pub(in crate::matching) fn unreserve(&mut self, amount: Money) -> Outcome<()> {
        self.reserved = self.reserved.checked_sub(amount)?;
        if let (Some(share), Some(escrow)) = (self.escrow_share(amount)?, &mut self.escrow) {
            escrow.reserved = escrow.reserved.checked_sub(share)?;
        }
        Ok(())
    }

    /// Sells a part that was reserved, and pays its share of the escrow to the buyer. Returns
    /// whether there is escrow, and so a transaction.
    pub(in crate::matching) fn sell(
        &mut self,
        tx: &mut Tx,
        amount: Money,
        buyer: Option<&AccountId>,
        transaction: TransactionId,
    ) -> Outcome<bool> {
        self.unreserve(amount)?;
        self.sold = self.sold.checked_add(amount)?;
        let Some((escrow, share)) = self.escrow.as_ref().zip(self.escrow_share(amount)?) else {
            return Ok(false);
        };
        let buyer =
            buyer.ok_or_else(|| StorageError::damaged(self.id, "its buyer has no account"))?;
        tx.capture_controlled(escrow.hold, share, buyer, transaction)?;
        Ok(true)
    }

    /// Stores the offer. Once no new leg can be taken, the escrow keeps only the shares of open
    /// legs. The rest goes back to the seller, including what rounding left over.
    pub(in crate::matching) fn save(self, tx: &mut Tx) -> Outcome<()> {
        if let Some(escrow) = &self.escrow
            && (self.withdrawn || !self.live())
        {
            tx.release_down_to(escrow.hold, escrow.reserved)?;
        }
        tx.put(self);
        Ok(())
    }
}
