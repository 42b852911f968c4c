//! The limits that keep one buyer from hiding offers behind orders that are never paid.

use serde::{Deserialize, Serialize};

use super::{MarketId, MarketRecord, MatchingError, OrderRecord, listing_prefix, market_scope};
use crate::kernel::{END, Outcome, Record, RecordId, Scope, Tx};
use crate::{Label, Time};

/// When a buyer's latest orders lapsed, oldest first. Only a market with `max_lapses` keeps these.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LapsesRecord {
    market: MarketId,
    buyer: Label,
    times: Vec<Time>,
}

fn lapses_id(market: &MarketId, buyer: &Label) -> RecordId {
    RecordId::new(format_args!("match_lapses/{market}{END}{buyer}"))
}

impl Record for LapsesRecord {
    const KIND: &'static str = "match_lapses";

    fn id(&self) -> RecordId {
        lapses_id(&self.market, &self.buyer)
    }

    fn scope(&self) -> Option<Scope> {
        Some(market_scope(&self.market))
    }
}

impl MarketRecord {
    /// Refuses a buyer who is paused, or has as many open orders as the market allows.
    pub(super) fn check_buyer(&self, tx: &mut Tx, buyer: &Label) -> Outcome<()> {
        if let Some(until) = self.paused_until(tx, buyer)?.filter(|until| tx.now() < *until) {
            return Err(MatchingError::MatchBuyerPaused { until }.into());
        }
        let limit = self.settings.max_open_orders;
        if limit == 0 {
            return Ok(());
        }
        let orders = listing_prefix("orders", &self.id, Some(buyer));
        let open = tx.listed_in(&market_scope(&self.id), &orders, None, limit as usize)?;
        if open.len() as i64 == limit {
            return Err(MatchingError::TooManyMatchOrders { limit }.into());
        }
        Ok(())
    }

    /// The buyer's latest lapses, as many as count towards a pause.
    fn lapses(&self, tx: &mut Tx, buyer: &Label) -> Outcome<Vec<Time>> {
        if self.settings.max_lapses == 0 {
            return Ok(Vec::new());
        }
        let found = tx.find::<LapsesRecord>(&lapses_id(&self.id, buyer))?;
        let mut times = found.map_or_else(Vec::new, |lapses| lapses.times);
        Ok(times.split_off(times.len().saturating_sub(self.settings.max_lapses as usize)))
    }

    fn paused_until(&self, tx: &mut Tx, buyer: &Label) -> Outcome<Option<Time>> {
        let (times, pause) = (self.lapses(tx, buyer)?, self.settings.lapse_pause_seconds);
        let (Some(first), Some(last)) = (times.first(), times.last()) else { return Ok(None) };
        let enough = times.len() as i64 == self.settings.max_lapses;
        Ok((enough && *last < first.plus_seconds(pause)).then(|| last.plus_seconds(pause)))
    }
}

impl OrderRecord {
    /// Counts this order against its buyer, once.
    pub(super) fn count_lapse(&mut self, tx: &mut Tx) -> Outcome<()> {
        let market = MarketRecord::load(tx, &self.market)?;
        if self.lapsed || market.settings.max_lapses == 0 {
            return Ok(());
        }
        let mut times = market.lapses(tx, &self.buyer)?;
        times.push(tx.now());
        tx.put(LapsesRecord { market: market.id, buyer: self.buyer.clone(), times });
        self.lapsed = true;
        Ok(())
    }
}
