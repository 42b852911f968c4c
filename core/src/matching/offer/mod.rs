//! Offers: placing, withdrawing and reading them.

mod record;

use record::Escrow;
pub(super) use record::OfferRecord;

use crate::kernel::{KeyedCall, Limit, Outcome, Tx, replayable};
use crate::ledger::{AccountId, CurrencyCode, HoldId, NewHold, check_positive};
use crate::matching::rate::{Rate, non_negative};
use crate::matching::{MarketId, MarketRecord, MatchingEvent, listing_prefix, market_scope};
use crate::wire::{derive_id, id, invalid, reply, request, string_enum};
use crate::{Amount, Cursor, Key, Label, Money, Page, Time};

pub(super) const CONTROLLER: &str = "matching";

id! {
    /// Names an offer.
    MatchOfferId
}

string_enum! {
    /// Whether new legs can be taken from an offer.
    pub enum MatchOfferStatus {
        /// New legs can take what is `available`, including what released legs return to it.
        Open,
        /// No new leg can be taken from it. Its existing legs continue.
        Withdrawn,
        /// All of it is in confirmed legs.
        Sold,
    }
}

reply! {
    /// An offer as it stands now. Its `amount` is the sum of `available`, `reserved`, `sold` and
    /// `withdrawn`.
    pub struct MatchOffer {
        /// Its id.
        pub id: MatchOfferId,
        /// The key of the command that placed it.
        pub key: Key,
        /// Its market.
        pub market: MarketId,
        /// The seller.
        pub seller: Label,
        /// Whether new legs can be taken from it.
        pub status: MatchOfferStatus,
        /// The amount originally offered, in the market's currency.
        pub amount: Money,
        /// The smallest leg that can be taken from it. With escrow, this is at least the price of
        /// one minor unit of the escrow's currency.
        pub min_leg: Money,
        /// What a new leg can take.
        pub available: Money,
        /// What open legs have taken.
        pub reserved: Money,
        /// What confirmed legs have taken.
        pub sold: Money,
        /// What went back to the seller.
        pub withdrawn: Money,
        /// The seller's account that backs it.
        pub escrow_account: Option<AccountId>,
        /// The currency of that account.
        pub escrow_currency: Option<CurrencyCode>,
        /// The controlled hold on that account.
        pub hold: Option<HoldId>,
        /// The price of one unit of the escrow's currency, in the market's currency.
        pub rate: Option<Money>,
        /// When it was placed.
        pub created_at: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl MatchOffer {
    fn of(offer: OfferRecord, replayed: bool) -> Outcome<Self> {
        let status = if offer.sold == offer.amount {
            MatchOfferStatus::Sold
        } else if offer.withdrawn {
            MatchOfferStatus::Withdrawn
        } else {
            MatchOfferStatus::Open
        };
        let escrow = offer.escrow.as_ref();
        Ok(Self {
            available: offer.available()?,
            withdrawn: offer.untaken()?.checked_sub(offer.available()?)?,
            escrow_account: escrow.map(|escrow| escrow.account.clone()),
            escrow_currency: escrow.map(|escrow| escrow.currency.clone()),
            hold: escrow.map(|escrow| escrow.hold),
            rate: escrow.map(|escrow| escrow.rate.value()),
            id: offer.id,
            key: offer.key,
            market: offer.market,
            seller: offer.seller,
            status,
            amount: offer.amount,
            min_leg: offer.min_leg,
            reserved: offer.reserved,
            sold: offer.sold,
            created_at: offer.at,
            replayed,
        })
    }
}

replayable!(MatchOffer.id, |tx, id| Self::of(tx.get_keyed(id)?, true));

request! {
    /// Offers an amount to the market's buyers. Waiting orders take from it at their next attempt.
    pub struct PlaceOffer {
        /// The market.
        market: MarketId,
        /// The seller. An order whose `buyer` is the same never takes from this offer.
        seller: Label,
        /// More than zero, in the market's currency.
        amount: Amount,
    } optional {
        /// The smallest leg that can be taken from it, at most `amount`.
        min_leg: Amount,
        /// The seller's ledger account. A hold on this account then backs the offer.
        escrow_account: AccountId,
        /// The price of one unit of that account's currency, in the market's currency. Give it only
        /// when the two differ. The escrow, and each leg's share of it, is rounded down.
        rate: Amount,
    }
}

pub(crate) fn place_offer(
    tx: &mut Tx,
    input: &PlaceOffer,
    keyed: &KeyedCall,
) -> Outcome<MatchOffer> {
    check_positive(input.amount)?;
    let rate = input.rate.map(|rate| Rate::new("rate", rate)).transpose()?;
    if rate.is_some() && input.escrow_account.is_none() {
        return Err(invalid("rate", "needs an escrow account").into());
    }
    let market = MarketRecord::load(tx, &input.market)?;
    let amount = non_negative("amount", input.amount, market.scale)?;
    let min_leg = non_negative("min_leg", input.min_leg.unwrap_or(0.into()), market.scale)?;
    if min_leg.minor() > amount.minor() {
        return Err(invalid("min_leg", "must be at most the amount").into());
    }

    let backing = input.escrow_account.as_ref();
    let backing = backing.map(|account| place_escrow(tx, &market, account, (amount, rate), keyed));
    let (escrow, smallest_leg) = backing.transpose()?.unzip();
    tx.emit(MatchingEvent::OfferPlaced, keyed.id);
    let offer = OfferRecord {
        id: keyed.id.into(),
        key: keyed.key.clone(),
        market: market.id,
        seller: input.seller.clone(),
        amount,
        min_leg: min_leg.with_minor(min_leg.minor().max(smallest_leg.map_or(1, Money::minor))),
        reserved: Money::zero(market.scale),
        sold: Money::zero(market.scale),
        withdrawn: false,
        escrow,
        position: tx.next_position(&market_scope(&input.market))?,
        at: tx.now(),
    };
    tx.put(offer.clone());
    MatchOffer::of(offer, false)
}

/// Places a hold for `amount` converted to the escrow's currency. Also returns the smallest leg
/// whose share of the escrow is more than zero.
fn place_escrow(
    tx: &mut Tx,
    market: &MarketRecord,
    account: &AccountId,
    (amount, rate): (Money, Option<Rate>),
    keyed: &KeyedCall,
) -> Outcome<(Escrow, Money)> {
    let account = tx.account(account)?;
    let rate = Rate::of("escrow", ("rate", rate), account.currency == market.currency)?;
    let scale = account.balance.scale();
    let held = rate.convert(amount, scale);
    let held =
        held.ok_or_else(|| invalid("amount", "needs over 128 bits of escrow at this rate"))?;
    let smallest_leg = rate.min_convertible(market.scale, scale).filter(|_| !held.is_zero());
    let smallest_leg =
        smallest_leg.ok_or_else(|| invalid("amount", "buys nothing at this rate"))?;

    let hold = tx.place_hold(NewHold {
        id: derive_id(keyed.id, "escrow"),
        key: &keyed.key,
        source: &account.id,
        destination: None,
        amount: held,
        expires_at: None,
        controller: Some(CONTROLLER),
        note: Default::default(),
    })?;
    let (currency, reserved) = (account.currency, Money::zero(scale));
    Ok((Escrow { hold: hold.id, account: account.id, currency, rate, reserved }, smallest_leg))
}

request! {
    /// Withdraws what no leg has taken, and frees its escrow. Open legs continue, and whatever they
    /// release later also goes back to the seller. Asking again changes nothing.
    pub struct WithdrawOffer {
        /// The offer.
        id: MatchOfferId,
    }
}

pub(crate) fn withdraw_offer(tx: &mut Tx, input: &WithdrawOffer) -> Outcome<MatchOffer> {
    let offer = OfferRecord::load(tx, input.id)?;
    if offer.withdrawn || offer.sold == offer.amount {
        return MatchOffer::of(offer, true);
    }
    let offer = OfferRecord { withdrawn: true, ..offer };
    tx.emit(MatchingEvent::OfferWithdrawn, offer.id);
    offer.clone().save(tx)?;
    MatchOffer::of(offer, false)
}

request! {
    /// One offer, by its id.
    pub struct GetMatchOffer {
        /// The offer.
        id: MatchOfferId,
    }
}

pub(crate) fn offer(tx: &mut Tx, input: &GetMatchOffer) -> Outcome<MatchOffer> {
    MatchOffer::of(OfferRecord::load(tx, input.id)?, false)
}

request! {
    /// The offers that have something available or in open legs, oldest first.
    pub struct ListOpenMatchOffers {
        /// The market.
        market: MarketId,
    } optional {
        /// Only this seller's.
        seller: Label,
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn open_offers(tx: &mut Tx, input: &ListOpenMatchOffers) -> Outcome<Page<MatchOffer>> {
    let limit = Limit::new(input.limit)?;
    let market = MarketRecord::load(tx, &input.market)?;
    let list = listing_prefix("offers", &market.id, input.seller.as_deref());
    let listed =
        tx.listed_in(&market_scope(&market.id), &list, input.after.as_ref(), limit.probe())?;
    limit.page(tx, listed, |tx, id| MatchOffer::of(tx.get(&id)?, false))
}
