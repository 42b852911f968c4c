//! Staff's lists of orders: a performance's and a buyer's.

use super::{BuyerId, PerformanceId, PerformanceRecord, TicketOrder, TicketOrderRecord};
use crate::kernel::{END, IndexEntry, Limit, Outcome, Record, Tx};
use crate::wire::{invalid, request};
use crate::{Cursor, Page};

fn placed_for(performance: &str) -> String {
    format!("ticket_orders/for/{performance}{END}")
}

fn placed_by(buyer: &str) -> String {
    format!("ticket_orders/by/{buyer}{END}")
}

impl TicketOrderRecord {
    /// Lists a new order. No other has its position, since each is placed with an event.
    pub(super) fn list(&self, tx: &mut Tx) {
        for list in [placed_for(&self.performance), placed_by(&self.buyer)] {
            tx.put(IndexEntry::new(format_args!("{list}{:016}", tx.position()), self.id()));
        }
    }
}

request! {
    /// The orders of a performance or of a buyer, paid or not, oldest first.
    pub struct ListTicketOrders {} optional {
        /// Only this performance's. It is required without a `buyer`.
        performance: PerformanceId,
        /// Only this buyer's. With a `performance` too, a page can be short and still have a
        /// `next`.
        buyer: BuyerId,
        /// The `next` of the page before.
        after: Cursor,
        /// The most to give, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn orders(tx: &mut Tx, input: &ListTicketOrders) -> Outcome<Page<TicketOrder>> {
    let limit = Limit::new(input.limit)?;
    let performance = input.performance.as_ref();
    let list = match (&input.buyer, performance) {
        (Some(buyer), _) => placed_by(buyer),
        (None, Some(performance)) => placed_for(performance),
        (None, None) => return Err(invalid("performance", "is required without a buyer").into()),
    };
    if let Some(id) = performance {
        PerformanceRecord::load(tx, id)?;
    }
    let links = tx.range::<IndexEntry>(&list, input.after.as_ref(), limit.probe())?;
    let mut page = limit.page(tx, links, |tx, link| {
        let order = tx.get(&link.target)?;
        TicketOrder::of(tx, order, false)
    })?;
    page.items.retain(|order| performance.is_none_or(|id| *id == order.performance));
    Ok(page)
}
