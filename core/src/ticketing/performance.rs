//! Performances: one sale of a venue's seats.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use super::section::SeatSection;
use super::waiting_room::{WaitingRoom, room_id};
use super::{
    AddPerformance, ConfigurePerformance, MAX_SEATS, PerformanceSettings, PriceRecord, SeatMap,
    SeatStatus, TicketPrice, TicketingError, TicketingEvent, VenueId, VenueRecord, price_list,
};
use crate::Time;
use crate::kernel::{KeyedCall, Outcome, Record, RecordId, Scope, Tx, replayable};
use crate::ledger::{AccountId, CurrencyCode};
use crate::wire::{check_name, invalid, reply, request, text};

text! {
    /// Names a performance: 1 to 255 bytes of the caller's choice.
    PerformanceId, |text| check_name(text, 255)
}

/// The part of a performance that only staff change. Buyers' commands write to the [`WaitingRoom`]
/// and the [`SeatSection`]s.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PerformanceRecord {
    pub id: PerformanceId,
    venue: VenueId,
    #[serde(deserialize_with = "read_seat_count")]
    pub seats: usize,
    pub currency: CurrencyCode,
    pub scale: u8,
    pub prices: Arc<[PriceRecord]>,
    pub settings: PerformanceSettings,
    /// The provider's account and the revenue account.
    pub accounts: Option<[AccountId; 2]>,
    opens_at: Time,
    /// The key of the queue's shuffle, hashed from the host's seed.
    pub shuffle: Option<[u32; 2]>,
    pub closed_at: Option<Time>,
    at: Time,
}

/// Memory is allocated by this count, so a damaged one must not be believed.
fn read_seat_count<'a, Json: Deserializer<'a>>(json: Json) -> Result<usize, Json::Error> {
    let seats = Some(usize::deserialize(json)?).filter(|seats| *seats <= MAX_SEATS);
    seats.ok_or_else(|| serde::de::Error::custom("it has more seats than a venue can"))
}

pub(super) fn performance_id(id: &str) -> RecordId {
    RecordId::new(format_args!("performance/{id}"))
}

/// The scope of a performance's room, seats, buyers, holds and orders. Its position is the `version`
/// in their replies.
pub(super) fn performance_scope(id: &str) -> Scope {
    Scope::counter("performance", id)
}

impl Record for PerformanceRecord {
    const KIND: &'static str = "performance";

    fn id(&self) -> RecordId {
        performance_id(&self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(performance_scope(&self.id))
    }
}

impl PerformanceRecord {
    pub(super) fn load(tx: &mut Tx, id: &PerformanceId) -> Outcome<Self> {
        let unknown = || TicketingError::PerformanceNotFound { performance: id.clone() }.into();
        tx.find(&performance_id(id))?.ok_or_else(unknown)
    }

    /// Has a performance and its scope loaded in one query with `others`.
    pub(super) fn prefetch_with(
        tx: &mut Tx,
        id: &str,
        others: impl IntoIterator<Item = RecordId>,
    ) -> Outcome<()> {
        let own = [performance_id(id), performance_scope(id).id().clone()];
        tx.prefetch(own.into_iter().chain(others))
    }

    /// When admissions begin. A performance that opened when it was added is open at any `now`,
    /// even if the clock was ahead then.
    pub(super) fn opening(&self, now: Time) -> Time {
        if self.opens_at == self.at { self.opens_at.min(now) } else { self.opens_at }
    }

    pub(super) fn load_on_sale(tx: &mut Tx, id: &PerformanceId) -> Outcome<Self> {
        let performance = Self::load(tx, id)?;
        match performance.closed_at {
            Some(_) => Err(TicketingError::PerformanceClosed { performance: id.clone() }.into()),
            None => Ok(performance),
        }
    }

    pub(super) fn map(&self, tx: &mut Tx) -> Outcome<Arc<SeatMap>> {
        Ok(VenueRecord::load(tx, &self.venue)?.map)
    }
}

reply! {
    /// A performance as it stands now.
    pub struct Performance {
        /// The id that it was added with.
        pub id: PerformanceId,
        /// Where it takes place.
        pub venue: VenueId,
        /// The currency of its prices.
        pub currency: CurrencyCode,
        /// What its tickets cost.
        pub prices: Vec<TicketPrice>,
        /// How it is sold.
        pub settings: PerformanceSettings,
        /// The account that sales are paid from.
        pub provider_account: Option<AccountId>,
        /// The account that sales are paid to.
        pub revenue_account: Option<AccountId>,
        /// How many seats and places of general admission are free.
        pub free: i64,
        /// How many are in a hold or an unpaid order.
        pub held: i64,
        /// How many are sold.
        pub sold: i64,
        /// How many seats have been taken off sale by staff.
        pub blocked: i64,
        /// How many buyers wait in the queue.
        pub waiting: i64,
        /// How many are admitted.
        pub inside: i64,
        /// When admissions begin.
        pub opens_at: Time,
        /// When it was closed, if it has been.
        pub closed_at: Option<Time>,
        /// When it was added.
        pub created_at: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl Performance {
    pub(super) fn read(tx: &mut Tx, id: &PerformanceId, replayed: bool) -> Outcome<Self> {
        let record = PerformanceRecord::load(tx, id)?;
        let sections = SeatSection::ids_of_range(id, 0..record.seats);
        PerformanceRecord::prefetch_with(tx, id, sections.chain([room_id(id)]))?;
        WaitingRoom::follow_clock(tx, &record)?;
        let opens_at = record.opening(tx.now());
        let room = WaitingRoom::load(tx, id)?;
        let sections = SeatSection::load_range(tx, id, 0..record.seats)?;
        let count = |status| {
            sections.iter().map(|section| section.count_among(&(0..record.seats), status)).sum()
        };
        let (provider_account, revenue_account) = record.accounts.map(<(_, _)>::from).unzip();
        Ok(Self {
            id: record.id,
            venue: record.venue,
            currency: record.currency,
            prices: record.prices.iter().map(|price| price.to_reply(&record.prices)).collect(),
            settings: record.settings,
            provider_account,
            revenue_account,
            free: count(SeatStatus::Free),
            held: count(SeatStatus::Held),
            sold: count(SeatStatus::Sold),
            blocked: count(SeatStatus::Blocked),
            waiting: if room.closed { 0 } else { room.waiting() },
            inside: if room.closed { 0 } else { room.inside },
            opens_at,
            closed_at: record.closed_at,
            created_at: record.at,
            replayed,
        })
    }
}

replayable!(Performance.id, |tx, id| Self::read(tx, &id.into(), true));

pub(crate) fn add_performance(tx: &mut Tx, input: &AddPerformance) -> Outcome<Performance> {
    let settings = input.over(&PerformanceSettings::initial(()), ())?;
    let accounts = match (&input.provider_account, &input.revenue_account) {
        (None, None) => None,
        (Some(provider), Some(revenue)) if provider != revenue => Some([provider, revenue]),
        _ => {
            let problem = "must be given with the provider account, and differ from it";
            return Err(invalid("revenue_account", problem).into());
        }
    };
    if input.shuffle_seed.is_some() && input.opens_at.is_none() {
        return Err(invalid("shuffle_seed", "needs an opening time").into());
    }
    let scale = tx.currency(&input.currency)?.scale;
    let map = VenueRecord::load(tx, &input.venue)?.map;
    let prices = price_list(&input.prices, &map, scale)?;
    for account in accounts.map(|ids| tx.accounts(ids)).transpose()?.iter().flatten() {
        account.check_currency(&input.currency)?;
        tx.check_uncontrolled(account)?;
    }

    let performance = PerformanceRecord {
        id: input.id.clone(),
        venue: input.venue.clone(),
        seats: map.seats().len(),
        currency: input.currency.clone(),
        scale,
        prices: prices.into(),
        settings,
        accounts: accounts.map(|ids| ids.map(AccountId::clone)),
        opens_at: input.opens_at.unwrap_or(tx.now()),
        shuffle: input.shuffle_seed.as_deref().map(super::shuffle::key),
        closed_at: None,
        at: tx.now(),
    };
    let new = tx.define(("performance", &input.id), input, performance.clone())?;
    if new {
        tx.put(WaitingRoom::new(&performance, tx.now()));
        SeatSection::add_all(tx, &performance)?;
        tx.emit(TicketingEvent::PerformanceAdded, &input.id);
    }
    Performance::read(tx, &input.id, !new)
}

pub(crate) fn configure_performance(
    tx: &mut Tx,
    input: &ConfigurePerformance,
    _: &KeyedCall,
) -> Outcome<Performance> {
    let mut performance = PerformanceRecord::load_on_sale(tx, &input.id)?;
    if input.reset_settings == Some(true) {
        performance.settings = PerformanceSettings::initial(());
    }
    performance.settings = input.over(&performance.settings, ())?;
    if let Some(prices) = &input.prices {
        performance.prices = price_list(prices, &*performance.map(tx)?, performance.scale)?.into();
    }

    WaitingRoom::update(tx, &input.id, |room| room.max_inside = performance.settings.max_inside)?;
    tx.put(performance);
    tx.emit(TicketingEvent::PerformanceConfigured, &input.id);
    Performance::read(tx, &input.id, false)
}

request! {
    /// Ends the sale permanently, and removes every buyer who is waiting or admitted. Unpaid orders
    /// can be paid until their deadlines, and tickets can still be cancelled.
    pub struct ClosePerformance {
        /// The performance.
        id: PerformanceId,
    }
}

pub(crate) fn close_performance(tx: &mut Tx, input: &ClosePerformance) -> Outcome<Performance> {
    let performance = PerformanceRecord::load(tx, &input.id)?;
    let replayed = performance.closed_at.is_some();
    if !replayed {
        let now = tx.now();
        WaitingRoom::update(tx, &input.id, |room| room.close(now))?;
        tx.put(PerformanceRecord { closed_at: Some(now), ..performance });
        tx.emit(TicketingEvent::PerformanceClosed, &input.id);
    }
    Performance::read(tx, &input.id, replayed)
}

request! {
    /// One performance, with its settings and its counts of seats and buyers.
    pub struct GetPerformance {
        /// The performance.
        id: PerformanceId,
    }
}

pub(crate) fn performance(tx: &mut Tx, input: &GetPerformance) -> Outcome<Performance> {
    Performance::read(tx, &input.id, false)
}
