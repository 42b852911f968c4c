//! What a performance's tickets cost, and through which channels each price is sold.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{SalesChannel, SeatMap, TicketingError};
use crate::wire::{Invalid, invalid, reply, request};
use crate::{Amount, Label, Money};

/// In minor units. It keeps the total of any order, with its fees, within 128 bits.
const MAX_PRICE: i128 = 10_i128.pow(36);
pub(super) const DEFAULT_PRICE_TYPE: &str = "adult";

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
        /// The channels that may sell it. All unless given, but only `box_office` for a
        /// complimentary price: one of zero, other than `adult`, in a category that also has a
        /// price above zero.
        channels: Vec<SalesChannel>,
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
        /// The channels that may sell it.
        pub channels: Vec<SalesChannel>,
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PriceRecord {
    category: Label,
    price_type: Label,
    amount: Money,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    channels: Option<Vec<SalesChannel>>,
}

impl PriceRecord {
    /// `prices` is the performance's whole list.
    fn channels(&self, prices: &[Self]) -> &[SalesChannel] {
        let costs = |other: &Self| other.category == self.category && !other.amount.is_zero();
        let free = self.amount.is_zero() && &*self.price_type != DEFAULT_PRICE_TYPE;
        match &self.channels {
            Some(channels) => channels,
            None if free && prices.iter().any(costs) => &[SalesChannel::BoxOffice],
            None => &[SalesChannel::Online, SalesChannel::BoxOffice],
        }
    }

    pub(super) fn to_reply(&self, prices: &[Self]) -> TicketPrice {
        let Self { category, price_type, amount, .. } = self.clone();
        TicketPrice { category, price_type, amount, channels: self.channels(prices).to_vec() }
    }
}

pub(super) fn find_price(
    prices: &[PriceRecord],
    category: &Label,
    price_type: &Label,
    channel: SalesChannel,
) -> Result<Money, TicketingError> {
    let mut named = prices
        .iter()
        .filter(|it| it.category == *category && it.price_type == *price_type)
        .peekable();
    let (category, price_type) = (category.clone(), price_type.clone());
    if named.peek().is_none() {
        return Err(TicketingError::TicketPriceNotFound { category, price_type });
    }
    let offered = named.find(|price| price.channels(prices).contains(&channel));
    let refusal = TicketingError::TicketPriceNotOffered { category, price_type, channel };
    offered.map(|price| price.amount).ok_or(refusal)
}

/// Converts the `amount` of a price, a fee or a discount to a currency with `scale` decimals.
pub(super) fn read_price(amount: Amount, scale: u8) -> Result<Money, Invalid> {
    let amount = amount.in_scale(scale).map_err(|e| invalid("amount", e))?;
    if !(0..=MAX_PRICE).contains(&amount.minor()) {
        return Err(invalid("amount", "must be 0 to 10^36 minor units"));
    }
    Ok(amount)
}

/// Converts the prices to a currency with `scale` decimals. It refuses a price that is repeated in
/// one channel, and a category of the map that has none.
pub(super) fn price_list(
    given: &[SetTicketPrice],
    map: &SeatMap,
    scale: u8,
) -> Result<Vec<PriceRecord>, Invalid> {
    let field = |index: usize| format!("prices[{index}]");
    let mut prices = Vec::new();
    for (index, price) in given.iter().cloned().enumerate() {
        let channels = price.channels.map(|given| Vec::from_iter(BTreeSet::from_iter(given)));
        if channels.as_ref().is_some_and(Vec::is_empty) {
            return Err(invalid("channels", "must not be empty").within(field(index)));
        }
        prices.push(PriceRecord {
            category: price.category,
            price_type: price.price_type.unwrap_or_else(|| DEFAULT_PRICE_TYPE.into()),
            amount: read_price(price.amount, scale).map_err(|e| e.within(field(index)))?,
            channels,
        });
    }
    let mut seen = BTreeSet::new();
    for (index, price) in prices.iter().enumerate() {
        let mut channels = price.channels(&prices).iter();
        if !channels.all(|channel| seen.insert((&price.category, &price.price_type, *channel))) {
            return Err(invalid(field(index), "repeats a category and price type"));
        }
    }
    let priced: BTreeSet<_> = given.iter().map(|price| &price.category).collect();
    match map.seats().iter().find(|seat| !priced.contains(&seat.category)) {
        Some(seat) => Err(invalid("prices", format_args!("lacks category \"{}\"", seat.category))),
        None => Ok(prices),
    }
}
