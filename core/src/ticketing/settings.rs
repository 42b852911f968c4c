//! A performance's settings and prices, and the two requests that can give them.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::{MAX_TOGETHER, PerformanceId, SeatMap, VenueId};
use crate::ledger::{AccountId, CurrencyCode};
use crate::wire::{Invalid, invalid, reply, request, settings};
use crate::{Amount, Key, Label, Money, Time};

const WEEK: i64 = 604_800;
const CROWD: i64 = 1_000_000_000;
/// In minor units. It keeps the total of any order within 128 bits.
const HIGHEST_PRICE: i128 = 10_i128.pow(36);
pub(super) const USUAL_PRICE_TYPE: &str = "adult";

settings! {
    /// How a performance is sold.
    pub struct PerformanceSettings(()) {
        switches {
            /// Whether an admission counts only once the host's verdict is `pass`. Off at first.
            require_verdict = false;
        }
        numbers {
            /// How long saved options wait for the buyer to join. 900 at first.
            options_seconds = 900 in 1..=WEEK;
            /// How many buyers are admitted each second, evenly spaced. 100 at first.
            admit_per_second = 100 in 1..=1_000_000;
            /// A turn that no call notices for longer than this is put off until one does, with all the
            /// turns behind it. Keep it above the time between polls. 6,000 at first.
            outage_ms = 6000 in 1..=WEEK * 1000;
            /// The most buyers who are admitted at one time. 0, which is no cap, at first.
            max_inside = 0 in 0..=CROWD;
            /// How long an admission lasts. 900 at first.
            admission_seconds = 900 in 1..=WEEK;
            /// Ranks up to this are near the front. 1,000 at first.
            near_rank = 1000 in 0..=CROWD;
            /// Ranks past this are far back. 10,000 at first.
            far_rank = 10_000 in 0..=CROWD;
            /// The time between polls near the front. 1,500 at first.
            near_poll_ms = 1500 in 1..=3_600_000;
            /// The time between polls in the middle, and of a hold or an order. 3,000 at first.
            poll_ms = 3000 in 1..=3_600_000;
            /// The time between polls far back. 5,000 at first.
            far_poll_ms = 5000 in 1..=3_600_000;
            /// The most blocks in a recommendation. 10 at first.
            max_blocks = 10 in 1..=1000;
            /// The most seats in one hold or order, up to 32. 8 at first.
            max_seats = 8 in 1..=MAX_TOGETHER;
            /// How long a hold lasts. 300 at first.
            hold_seconds = 300 in 1..=WEEK;
            /// How much longer than the first hold its replacements can last. 300 at first.
            renewal_seconds = 300 in 0..=WEEK;
            /// The time to pay for an order. 600 at first.
            payment_seconds = 600 in 1..=WEEK;
            /// The most tickets of one buyer, over all orders. 0, which is no limit, at first.
            max_tickets_per_buyer = 0 in 0..=CROWD;
        }
        others {}
    }

    /// Puts a venue's seats on sale. Adding it again in the same way gives it as it stands
    /// now.
    pub struct AddPerformance {
        /// Any name that no other performance has.
        id: PerformanceId,
        /// Where it takes place.
        venue: VenueId,
        /// The currency of its prices, which has been added to the ledger.
        currency: CurrencyCode,
        /// At least one price for each category of the venue.
        prices: Vec<SetTicketPrice>,
    } optional {
        /// When the first buyer is admitted. At once unless given.
        opens_at: Time,
        /// Shuffles those who join before `opens_at`. Keep it secret until then.
        shuffle_seed: Key,
        /// The account that sales are paid from: what the payment provider owes. It needs
        /// `revenue_account`.
        provider_account: AccountId,
        /// The account that sales are paid to. Without it no money is posted.
        revenue_account: AccountId,
    }

    /// Changes what is given. Deadlines that are set and orders that are placed stay as
    /// they are.
    pub struct ConfigurePerformance {
        /// The performance.
        id: PerformanceId,
    } optional {
        /// Replaces all prices.
        prices: Vec<SetTicketPrice>,
    }
}

request! {
    /// What one kind of ticket is to cost.
    pub struct SetTicketPrice {
        /// The category of the seat.
        category: Label,
        /// Zero or more.
        amount: Amount,
    } optional {
        /// Who it is for, such as `child`. `adult` unless given.
        price_type: Label,
    }
}

reply! {
    /// What one kind of ticket costs.
    #[derive(Deserialize)]
    pub struct TicketPrice {
        /// The category of the seat.
        pub category: Label,
        /// Who it is for.
        pub price_type: Label,
        /// The price.
        pub amount: Money,
    }
}

/// The prices in a currency with `scale` decimals, if they cover the map and none is repeated.
pub(super) fn price_list(
    given: &[SetTicketPrice],
    map: &SeatMap,
    scale: u8,
) -> Result<Vec<TicketPrice>, Invalid> {
    let mut seen = BTreeSet::new();
    let mut prices = Vec::new();
    for (index, SetTicketPrice { category, amount, price_type }) in given.iter().enumerate() {
        let field = format!("prices[{index}]");
        let price_type = price_type.clone().unwrap_or_else(|| USUAL_PRICE_TYPE.into());
        let amount = amount.in_scale(scale).map_err(|e| invalid("amount", e).within(&field))?;
        if !(0..=HIGHEST_PRICE).contains(&amount.minor()) {
            return Err(invalid("amount", "must be 0 to 10^36 minor units").within(field));
        }
        if !seen.insert((category, price_type.clone())) {
            return Err(invalid(field, "repeats a category and price type"));
        }
        prices.push(TicketPrice { category: category.clone(), price_type, amount });
    }
    let priced: BTreeSet<_> = given.iter().map(|price| &price.category).collect();
    match map.seats().iter().find(|seat| !priced.contains(&seat.category)) {
        Some(seat) => Err(invalid("prices", format_args!("lacks category \"{}\"", seat.category))),
        None => Ok(prices),
    }
}
