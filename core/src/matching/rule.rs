//! One attempt on plain values, for callers who keep their own tables.

use std::collections::BTreeSet;

use super::MAX_COUNT;
use super::attempt::{AttemptContext, Demand, Supply};
use super::rate::{dust_rate, exact_money, non_negative};
use crate::ledger::{CurrencyCode, check_positive};
use crate::wire::{Field, Invalid, bounded, invalid, reply, request, string_enum};
use crate::{Amount, Error, Label, Money, Time};

pub(super) const DEFAULT_MAX_LEGS: i64 = 3;
pub(super) const DEFAULT_MAX_FAILURES: i64 = 5;

request! {
    /// Decides one attempt to fill an order. It stores nothing: apply the decision to your own
    /// tables, in the transaction in which you read them.
    pub struct DecideAttempt {
        /// The order's amount.
        amount: Amount,
        /// The order's buyer.
        buyer: Label,
        /// The time of the attempt.
        now: Time,
    } optional {
        /// The end of the order's wait. Leave it out for an order without one.
        wait_until: Time,
        /// The amounts of the peer legs that the order already has.
        legs: Vec<Amount>,
        /// The currency of the buyer's account, if the order names one.
        account_currency: CurrencyCode,
        /// The open offers, oldest first.
        offers: Vec<AttemptOffer>,
        /// The older orders that are still looking for peers, oldest first. They are served first.
        older: Vec<OlderOrder>,
        /// Where the order stands with the LP, if it has a request or a reservation there.
        lp_request: LpStanding,
        /// How many of its attempts have failed. 0 unless given.
        failures: i64,
        /// Whether the LP may be asked. Off unless given.
        lp_enabled: bool,
        /// Whether a partner leg is allowed. Off unless given.
        partner_enabled: bool,
        /// The maximum number of peer legs in one order. 3 unless given.
        max_legs: i64,
        /// An order that waited is cancelled after this many failures. 5 unless given.
        max_failures: i64,
        /// If no more than this fraction of the order is unfilled, its amount is lowered to the sum
        /// of its peer legs.
        dust_rate: Amount,
        /// A remainder of at most this is too small for the LP.
        dust_floor: Amount,
    }
}

request! {
    /// An offer that an attempt may take from.
    pub struct AttemptOffer {
        /// Your id for it.
        id: Label,
        /// The seller.
        seller: Label,
        /// What no leg has taken.
        available: Amount,
    } optional {
        /// Its smallest leg.
        min_leg: Amount,
        /// The currency of its escrow. Only a buyer whose account is in that currency can take from
        /// it.
        escrow_currency: CurrencyCode,
    }
}

request! {
    /// An order that is served before the one being attempted.
    pub struct OlderOrder {
        /// The buyer.
        buyer: Label,
        /// What its legs do not cover.
        remainder: Amount,
    } optional {
        /// How many peer legs it has. 0 unless given.
        leg_count: i64,
        /// The currency of its buyer's account, if it names one.
        account_currency: CurrencyCode,
    }
}

string_enum! {
    /// Where an order stands with the LP.
    pub enum LpStanding {
        /// A request reserves the remainder: it is unanswered, or left over from before a wait.
        Reserved,
        /// The LP has just refused, and the attempt continues with the step after asking it.
        Refused,
    }
}

string_enum! {
    /// How an attempt ends.
    pub enum MatchAttemptOutcome {
        /// The legs equal `amount`.
        Matched,
        /// The order is waiting. It goes back to `pending`, and the attempt is not counted.
        Wait,
        /// Commit a request to the LP for the `remainder`. If there already is one, send it again.
        AskLp,
        /// The attempt failed. The order goes back to `pending`.
        Retry,
        /// The attempt failed, and the order is cancelled.
        Cancel,
    }
}

string_enum! {
    /// Why an order that peers have not filled passed over something that it could have used.
    pub enum MatchSkipReason {
        /// It names no account in the currency that the offer, the LP or the partner delivers.
        NoAccount,
        /// It has as many peer legs as the market allows.
        MaxLegs,
        /// The LP's or the partner's account is frozen or closed, or lacks the funds.
        ProviderUnavailable,
    }
}

impl MatchSkipReason {
    pub(super) fn warning(self) -> &'static str {
        match self {
            Self::NoAccount => {
                "sellers were skipped, because the order names no account in the currency that they deliver"
            }
            Self::MaxLegs => "offers were skipped, because the order has reached max_legs",
            Self::ProviderUnavailable => {
                "the LP or the partner was skipped, because its account cannot pay"
            }
        }
    }
}

reply! {
    /// The decision of one attempt. Its amounts have as many decimals as the most precise amount in
    /// the request.
    pub struct MatchAttempt {
        /// How it ends.
        pub outcome: MatchAttemptOutcome,
        /// The order's amount, which the dust rate may have lowered.
        pub amount: Money,
        /// Whether the peer legs that the order had go back to their offers.
        pub give_back: bool,
        /// The new peer legs.
        pub take: Vec<TakenLeg>,
        /// The amount of a new partner leg.
        pub partner_leg: Option<Money>,
        /// What no leg covers afterwards.
        pub remainder: Money,
        /// Whether to cancel the LP's reservation. If so, stop passing it as `lp_request`, so that
        /// it is cancelled only once.
        pub cancel_lp: bool,
        /// How many of the order's attempts have failed, including this one.
        pub failures: i64,
        /// Why it passed over an offer that could have filled more of the order, if it did.
        pub skipped: Option<MatchSkipReason>,
    }
}

reply! {
    /// A new peer leg.
    pub struct TakenLeg {
        /// The id of its offer.
        pub offer: Label,
        /// How much of the offer it takes.
        pub amount: Money,
    }
}

/// Runs [`DecideAttempt`].
pub fn decide_attempt(input: DecideAttempt) -> Result<MatchAttempt, Error> {
    input.check()?;
    check_positive(input.amount)?;
    let legs = input.legs.unwrap_or_default();
    let (offers, older) = (input.offers.unwrap_or_default(), input.older.unwrap_or_default());
    let amounts = [input.amount].into_iter().chain(input.dust_floor).chain(legs.iter().copied());
    let amounts = amounts.chain(older.iter().map(|order| order.remainder));
    let amounts = amounts.chain(offers.iter().map(|offer| offer.available));
    let amounts = amounts.chain(offers.iter().filter_map(|offer| offer.min_leg));
    // An amount with too many decimals is skipped here. It is refused below, with its field's name.
    let scale =
        amounts.filter_map(|amount| Some(exact_money("", amount).ok()?.scale())).max().unwrap_or(0);
    let money = |field: &str, amount: Option<Amount>| {
        non_negative(field, amount.unwrap_or(0.into()), scale)
    };

    let amount = money("amount", Some(input.amount))?;
    let mut remainder = amount;
    for (index, leg) in legs.iter().enumerate() {
        let leg = money(&format!("legs[{index}]"), Some(*leg))?;
        remainder = remainder.checked_sub(leg)?;
        if leg.is_zero() || remainder.is_negative() {
            let problem = "must each be more than zero, and not exceed the amount together";
            return Err(invalid("legs", problem).into());
        }
    }
    let mut ids = BTreeSet::new();
    let offers = read_each("offers", offers, |offer| {
        if !ids.insert(offer.id.clone()) {
            return Err(invalid("id", "is given twice"));
        }
        Ok(Supply {
            available: money("available", Some(offer.available))?,
            min_leg: money("min_leg", offer.min_leg)?,
            id: offer.id,
            seller: offer.seller,
            account: None,
            currency: offer.escrow_currency,
        })
    })?;
    let older = read_each("older", older, |order| {
        Ok(Demand {
            remainder: money("remainder", Some(order.remainder))?,
            legs: bounded("leg_count", order.leg_count.unwrap_or(0), 0..=MAX_COUNT)?,
            buyer: order.buyer,
            account: None,
            currency: order.account_currency,
        })
    })?;
    let count = |field, given: Option<i64>, default, min| {
        bounded(field, given.unwrap_or(default), min..=MAX_COUNT)
    };
    let (buyer, currency) = (input.buyer, input.account_currency);
    let attempt = AttemptContext {
        amount,
        demand: Demand { buyer, account: None, currency, remainder, legs: legs.len() as i64 },
        now: input.now,
        wait_until: input.wait_until,
        lp_request: input.lp_request,
        failures: count("failures", input.failures, 0, 0)?,
        lp_enabled: input.lp_enabled.unwrap_or(false),
        partner_enabled: input.partner_enabled.unwrap_or(false),
        max_legs: count("max_legs", input.max_legs, DEFAULT_MAX_LEGS, 1)?,
        max_failures: count("max_failures", input.max_failures, DEFAULT_MAX_FAILURES, 1)?,
        dust_rate: dust_rate(input.dust_rate.unwrap_or(0.into()))?,
        dust_floor: money("dust_floor", input.dust_floor)?,
    };
    let allocation = attempt.allocate(offers, older.into_iter().map(Ok::<_, Error>))?;
    Ok(attempt.decide(allocation)?)
}

fn read_each<Given, T>(
    field: &str,
    items: Vec<Given>,
    mut read: impl FnMut(Given) -> Result<T, Invalid>,
) -> Result<Vec<T>, Invalid> {
    let read = |(index, item)| read(item).map_err(|e| e.within(format_args!("{field}[{index}]")));
    items.into_iter().enumerate().map(read).collect()
}
