//! Markets and their settings.

use serde::{Deserialize, Serialize};

use super::rate::{at_least_zero, dust_rate};
use super::{MAX_FAILURES, MAX_LEGS, MAX_WAIT_SECONDS, MatchingError, MatchingEvent};
use crate::api::declare::{reply, request};
use crate::api::request::{Invalid, invalid};
use crate::book::keys::{Claim, Made};
use crate::book::record::{END, Record, RecordId};
use crate::book::tx::{Outcome, Tx};
use crate::ledger::CurrencyCode;
use crate::value::text::{check_name, text};
use crate::{Amount, Money, Time};

/// Thirty days.
pub(super) const LONGEST_SECONDS: i64 = 2_592_000;
pub(super) const LARGEST_COUNT: i64 = 100;

text! {
    /// Names a market: 1 to 255 bytes of the caller's choice.
    MarketId, |text| check_name(text, 255)
}

pub(super) fn bounded(field: &str, value: i64, least: i64, most: i64) -> Result<i64, Invalid> {
    if (least..=most).contains(&value) {
        return Ok(value);
    }
    Err(invalid(field, format_args!("must be {least} to {most}")))
}

/// Declares each setting once: for the market, and for both requests that can give it.
macro_rules! settings {
    (
        switches { $($(#[doc = $switch_doc:literal])* $switch:ident,)* }
        numbers {
            $($(#[doc = $doc:literal])* $number:ident = $default:expr, $least:literal to $most:expr;)*
        }
        decimals { $($(#[doc = $decimal_doc:literal])* $decimal:ident by $read:expr;)* }
        requests { $($request:tt)* }
    ) => {
        reply! {
            /// How a market works.
            #[derive(Deserialize)]
            pub struct MarketSettings {
                $($(#[doc = $switch_doc])* pub $switch: bool,)*
                $($(#[doc = $doc])* pub $number: i64,)*
                $($(#[doc = $decimal_doc])* pub $decimal: Money,)*
            }
        }

        impl MarketSettings {
            fn defaults(scale: u8) -> Self {
                Self {
                    $($switch: false,)*
                    $($number: $default,)*
                    $($decimal: Money::zero(scale),)*
                }
            }
        }

        settings!(@each [$($request)*] {
            $($(#[doc = $switch_doc])* $switch: bool,)*
            $($(#[doc = $doc])* $number: i64,)*
            $($(#[doc = $decimal_doc])* $decimal: Amount,)*
        } |input, settings, scale| {
            $(settings.$switch = input.$switch.unwrap_or(settings.$switch);)*
            $(if let Some(given) = input.$number {
                settings.$number = bounded(stringify!($number), given, $least, $most)?;
            })*
            $(if let Some(given) = input.$decimal {
                settings.$decimal = $read(given, scale)?;
            })*
            Ok(())
        });
    };
    (
        @each [$($(#[doc = $doc:literal])* pub struct $name:ident $required:tt)*] $optional:tt
        |$input:ident, $settings:ident, $scale:ident| $apply:block
    ) => {$(
        request! { $(#[doc = $doc])* pub struct $name $required optional $optional }

        impl $name {
            fn apply(&self, $settings: &mut MarketSettings, $scale: u8) -> Result<(), Invalid> {
                let $input = self;
                $apply
            }
        }
    )*};
}

settings! {
    switches {
        /// Whether a worker makes later attempts. Without one, waits are ignored. Off at first.
        worker_enabled,
        /// Whether the LP is asked for what peers cannot fill. Off at first.
        lp_enabled,
        /// Whether the partner fills what the LP does not, unless an order says. Off at first.
        partner_enabled,
    }
    numbers {
        /// A longer wait is cut to this. 600 at first.
        max_wait_seconds = MAX_WAIT_SECONDS, 0 to LONGEST_SECONDS;
        /// How long a payment link is valid. 3,600 at first.
        link_valid_seconds = 3600, 1 to LONGEST_SECONDS;
        /// How long a deposit link is valid. 1,800 at first.
        deposit_link_valid_seconds = 1800, 1 to LONGEST_SECONDS;
        /// The time to pay, which starts when the wait ends. 1,800 at first.
        payment_seconds = 1800, 1 to LONGEST_SECONDS;
        /// How long a lapsed leg keeps its escrow. 600 at first.
        grace_seconds = 600, 0 to LONGEST_SECONDS;
        /// The time from one attempt to the next. 5 at first.
        attempt_interval_seconds = 5, 1 to LONGEST_SECONDS;
        /// How long a worker's claim lasts. 300 at first.
        claim_seconds = 300, 1 to LONGEST_SECONDS;
        /// The most peer legs of one order. 3 at first.
        max_legs = MAX_LEGS, 1 to LARGEST_COUNT;
        /// An order that waited is cancelled at this many failed attempts. 5 at first.
        max_failures = MAX_FAILURES, 1 to LARGEST_COUNT;
    }
    decimals {
        /// An order is lowered to its peer legs if no more than this fraction of it remains. 0,
        /// which is off, at first.
        dust_rate by |given, _| dust_rate(given);
        /// A remainder of at most this is too small for the LP, which is then asked for the whole
        /// order. 0, which is off, at first.
        dust_floor by |given, scale| at_least_zero("dust_floor", given, scale);
    }
    requests {
        /// Adds a market. Adding it again in the same way gives it as it stands now.
        pub struct AddMarket {
            /// Any name that no other market has.
            id: MarketId,
            /// The currency of its offers and orders, which has been added to the ledger.
            currency: CurrencyCode,
        }
        /// Changes the settings that are given. Deadlines that have been set stay as they are.
        pub struct ConfigureMarket {
            /// The market.
            id: MarketId,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct MarketRecord {
    pub id: MarketId,
    pub currency: CurrencyCode,
    pub scale: u8,
    pub settings: MarketSettings,
    at: Time,
}

pub(super) fn market_id(id: &str) -> RecordId {
    RecordId::new(format_args!("market/{id}"))
}

/// Where a market's open work of one sort is listed: one party's, or with none, all.
pub(super) fn listing(sort: &str, market: &MarketId, party: Option<&str>) -> String {
    format!("match/{sort}/{market}{END}{}{END}", party.unwrap_or(""))
}

impl Record for MarketRecord {
    const KIND: &'static str = "market";

    fn id(&self) -> RecordId {
        market_id(&self.id)
    }
}

impl MarketRecord {
    pub(super) fn load(tx: &mut Tx, id: &MarketId) -> Outcome<Self> {
        let unknown = || MatchingError::MarketNotFound { market: id.clone() }.into();
        tx.find(&market_id(id))?.ok_or_else(unknown)
    }
}

reply! {
    /// A market as it stands now.
    pub struct Market {
        /// The id that it was added with.
        pub id: MarketId,
        /// The currency of its offers and orders.
        pub currency: CurrencyCode,
        /// How it works.
        pub settings: MarketSettings,
        /// When it was added.
        pub created_at: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl Market {
    fn read(tx: &mut Tx, id: &MarketId, replayed: bool) -> Outcome<Self> {
        let MarketRecord { id, currency, settings, at, .. } = MarketRecord::load(tx, id)?;
        Ok(Self { id, currency, settings, created_at: at, replayed })
    }
}

impl Made for Market {
    fn subject(&self) -> String {
        self.id.to_string()
    }

    fn recall(tx: &mut Tx, id: &str) -> Outcome<Self> {
        Self::read(tx, &id.into(), true)
    }
}

pub(crate) fn add_market(tx: &mut Tx, input: &AddMarket) -> Outcome<Market> {
    let (id, currency) = (input.id.clone(), input.currency.clone());
    let scale = tx.currency(&currency)?.scale;
    let mut settings = MarketSettings::defaults(scale);
    input.apply(&mut settings, scale)?;

    let market = MarketRecord { id, currency, scale, settings, at: tx.now() };
    let new = tx.define(("market", &input.id), input, market)?;
    if new {
        tx.emit(MatchingEvent::MarketAdded, &input.id);
    }
    Market::read(tx, &input.id, !new)
}

pub(crate) fn configure_market(tx: &mut Tx, input: &ConfigureMarket, _: &Claim) -> Outcome<Market> {
    let mut market = MarketRecord::load(tx, &input.id)?;
    input.apply(&mut market.settings, market.scale)?;

    tx.put(market);
    tx.emit(MatchingEvent::MarketConfigured, &input.id);
    Market::read(tx, &input.id, false)
}

request! {
    /// One market, with its settings.
    pub struct GetMarket {
        /// The market.
        id: MarketId,
    }
}

pub(crate) fn market(tx: &mut Tx, input: &GetMarket) -> Outcome<Market> {
    Market::read(tx, &input.id, false)
}
