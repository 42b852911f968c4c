//! Markets and their settings.

use serde::{Deserialize, Serialize};

use super::rate::{Rate, dust_rate, non_negative};
use super::{
    DEFAULT_MAX_FAILURES, DEFAULT_MAX_LEGS, DEFAULT_MAX_WAIT_SECONDS, MatchingError, MatchingEvent,
    Provider,
};
use crate::kernel::{END, KeyedCall, Outcome, Record, RecordId, Scope, Tx, replayable};
use crate::ledger::{AccountId, CurrencyCode};
use crate::wire::{Invalid, check_name, invalid, reply, request, settings, text};
use crate::{Amount, Money, Time};

/// The upper bound of every setting in seconds: thirty days.
pub(super) const MAX_SECONDS: i64 = 2_592_000;
/// The upper bound of every count of legs or failures.
pub(super) const MAX_COUNT: i64 = 100;

fn default_lp_timeout() -> i64 {
    120
}

fn default_lapse_pause() -> i64 {
    86_400
}

fn given_account(given: &AccountId, _: u8) -> Result<Option<AccountId>, Invalid> {
    Ok(Some(given.clone()))
}

text! {
    /// Names a market: 1 to 255 bytes of the caller's choice.
    MarketId, |text| check_name(text, 255)
}

settings! {
    /// How a market works.
    pub struct MarketSettings(u8) {
        switches {
            /// Whether a worker makes later attempts. Without one, waits are ignored. Off by
            /// default.
            worker_enabled = false;
            /// Whether the LP is asked for what peers cannot fill. Off by default.
            lp_enabled = false;
            /// Whether the partner fills what the LP does not. An order's `allow_partner` overrides
            /// it. Off by default.
            partner_enabled = false;
        }
        numbers {
            /// The longest wait. A longer one is cut to this. 600 by default.
            max_wait_seconds = DEFAULT_MAX_WAIT_SECONDS in 0..=MAX_SECONDS;
            /// How long a payment link is valid. 3,600 by default.
            link_valid_seconds = 3600 in 1..=MAX_SECONDS;
            /// How long a deposit link is valid. 1,800 by default.
            deposit_link_valid_seconds = 1800 in 1..=MAX_SECONDS;
            /// The time to pay, which starts when the wait ends. 1,800 by default.
            payment_seconds = 1800 in 1..=MAX_SECONDS;
            /// How long a lapsed leg keeps its escrow. 600 by default.
            grace_seconds = 600 in 0..=MAX_SECONDS;
            /// The time from one attempt to the next. 5 by default.
            attempt_interval_seconds = 5 in 1..=MAX_SECONDS;
            /// How long a worker's claim lasts. 300 by default.
            claim_seconds = 300 in 1..=MAX_SECONDS;
            /// The maximum number of peer legs in one order. 3 by default.
            max_legs = DEFAULT_MAX_LEGS in 1..=MAX_COUNT;
            /// An order that waited is cancelled after this many failed attempts. 5 by default.
            max_failures = DEFAULT_MAX_FAILURES in 1..=MAX_COUNT;
            /// How long the LP has to answer. The order then goes on as if it had refused. 120 by
            /// default.
            #[serde(default = "default_lp_timeout")]
            lp_timeout_seconds = (default_lp_timeout()) in 1..=MAX_SECONDS;
            /// How many open orders one buyer may have. The default, 0, is no limit.
            #[serde(default)]
            max_open_orders = 0 in 0..=MAX_COUNT;
            /// A buyer is paused after this many lapses within `lapse_pause_seconds`. An order
            /// lapses if a leg is not paid in time, if an operator releases one, or if the buyer
            /// cancels it while it has a part of an offer. The default, 0, turns this off.
            #[serde(default)]
            max_lapses = 0 in 0..=MAX_COUNT;
            /// How long that pause lasts, from the last lapse. 86,400 by default.
            #[serde(default = "default_lapse_pause")]
            lapse_pause_seconds = (default_lapse_pause()) in 1..=MAX_SECONDS;
        }
        others {
            /// If no more than this fraction of an order is unfilled, its amount is lowered to the
            /// sum of its peer legs. The default, 0, turns this off.
            dust_rate: Amount => Money = Money::zero, by |given: &Amount, _| dust_rate(*given);
            /// A remainder of at most this is too small for the LP, which is then asked for the
            /// whole order. The default, 0, turns this off.
            dust_floor: Amount => Money = Money::zero,
                by |given: &Amount, scale| non_negative("dust_floor", *given, scale);
            /// The LP's ledger account. Confirming an LP leg then pays the buyer from it, and the
            /// LP is asked only for orders that name an account in its currency.
            lp_account: AccountId => Option<AccountId> = |_| None, by given_account;
            /// The same for the partner.
            partner_account: AccountId => Option<AccountId> = |_| None, by given_account;
            /// The price of one unit of that account's currency, in the market's currency. Give it
            /// only when the two differ. A leg keeps the rate at which it was taken.
            partner_rate: Amount => Option<Money> = |_| None,
                by |given: &Amount, _| Rate::new("partner_rate", *given).map(|it| Some(it.value()));
        }
    }

    /// Adds a market. Repeating the same request returns the market as it stands now.
    pub struct AddMarket {
        /// Any name that no other market has.
        id: MarketId,
        /// The currency of its offers and orders, which has been added to the ledger.
        currency: CurrencyCode,
    } optional {}

    /// Changes the settings that are given. Deadlines that have been set stay as they are.
    pub struct ConfigureMarket {
        /// The market.
        id: MarketId,
    } optional {}
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MarketRecord {
    pub id: MarketId,
    pub currency: CurrencyCode,
    pub scale: u8,
    pub settings: MarketSettings,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lp: Option<Provider>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partner: Option<(Provider, Rate)>,
    at: Time,
}

pub(super) fn market_id(id: &str) -> RecordId {
    RecordId::new(format_args!("market/{id}"))
}

/// The scope of every record of a market that can change.
pub(super) fn market_scope(id: &MarketId) -> Scope {
    Scope::counter("market", id)
}

/// The prefix of one of a market's lists of open work, such as `orders`: the items of one party, or
/// all of them for `None`.
pub(super) fn listing_prefix(list: &str, market: &MarketId, party: Option<&str>) -> String {
    format!("match/{list}/{market}{END}{}{END}", party.unwrap_or(""))
}

impl Record for MarketRecord {
    const KIND: &'static str = "market";

    fn id(&self) -> RecordId {
        market_id(&self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(market_scope(&self.id))
    }
}

impl MarketRecord {
    pub(super) fn load(tx: &mut Tx, id: &MarketId) -> Outcome<Self> {
        let unknown = || MatchingError::MarketNotFound { market: id.clone() }.into();
        tx.prefetch([market_id(id), market_scope(id).id().clone()])?;
        tx.find(&market_id(id))?.ok_or_else(unknown)
    }

    /// Looks up the accounts that the settings name. `rate` is the partner's, if it was just given.
    fn load_providers(&mut self, tx: &mut Tx, rate: Option<Amount>) -> Outcome<()> {
        let accounts = [&self.settings.lp_account, &self.settings.partner_account];
        let mut providers = tx.each(accounts, |tx, account| {
            account.as_ref().map(|account| Provider::load(tx, account)).transpose()
        })?;
        let partner = providers.pop().flatten();
        self.lp = providers.pop().flatten();
        let given = rate.map(|rate| Rate::new("partner_rate", rate)).transpose()?;
        let Some(partner) = partner else {
            let needless = invalid("partner_rate", "needs a partner account");
            return given.map_or(Ok(()), |_| Err(needless.into()));
        };
        // An earlier rate holds only for the currency that it was given for.
        let same = partner.currency == self.currency;
        let earlier = self.partner.take().filter(|(old, _)| old.currency == partner.currency);
        let rate = given.or(earlier.filter(|_| !same).map(|(_, rate)| rate));
        self.settings.partner_rate = rate.map(Rate::value);
        self.partner = Some((partner, Rate::of("an account", ("partner_rate", rate), same)?));
        Ok(())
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

replayable!(Market.id, |tx, id| Self::read(tx, &id.into(), true));

pub(crate) fn add_market(tx: &mut Tx, input: &AddMarket) -> Outcome<Market> {
    let (id, currency) = (input.id.clone(), input.currency.clone());
    let scale = tx.currency(&currency)?.scale;
    let settings = input.over(&MarketSettings::initial(scale), scale)?;

    let mut market =
        MarketRecord { id, currency, scale, settings, lp: None, partner: None, at: tx.now() };
    market.load_providers(tx, input.partner_rate)?;
    let new = tx.define(("market", &input.id), input, market)?;
    if new {
        tx.emit(MatchingEvent::MarketAdded, &input.id);
    }
    Market::read(tx, &input.id, !new)
}

pub(crate) fn configure_market(
    tx: &mut Tx,
    input: &ConfigureMarket,
    _: &KeyedCall,
) -> Outcome<Market> {
    let mut market = MarketRecord::load(tx, &input.id)?;
    market.settings = input.over(&market.settings, market.scale)?;
    market.load_providers(tx, input.partner_rate)?;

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
