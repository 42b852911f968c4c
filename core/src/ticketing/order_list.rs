//! Listing orders by performance or by buyer, for staff.

use super::{
    BuyerId, PerformanceId, PerformanceRecord, TicketOrder, TicketOrderRecord, performance_scope,
};
use crate::kernel::{END, IndexEntry, Limit, Outcome, Record, Tx};
use crate::wire::{invalid, request};
use crate::{Cursor, Page};

fn performance_orders_prefix(performance: &str) -> String {
    format!("ticket_orders/for/{performance}{END}")
}

fn buyer_orders_prefix(buyer: &str) -> String {
    format!("ticket_orders/by/{buyer}{END}")
}

impl TicketOrderRecord {
    /// Adds a new order to both lists. A buyer's list spans performances, so it sorts by time. The
    /// `t` puts its entries after those of format 1, which are keyed by 16 digits.
    pub(super) fn add_to_lists(&self, tx: &mut Tx) -> Outcome<()> {
        let position = tx.next_position(&performance_scope(&self.performance))?;
        let list = performance_orders_prefix(&self.performance);
        tx.put(IndexEntry::new(format_args!("{list}{position:016}"), self.id()));
        let (list, time) = (buyer_orders_prefix(&self.buyer), tx.now().sortable());
        tx.put(IndexEntry::new(format_args!("{list}t{time}{}", self.id), self.id()));
        Ok(())
    }
}

request! {
    /// The orders of a performance or of a buyer, paid or not, oldest first.
    pub struct ListTicketOrders {} optional {
        /// Lists only this performance's orders. It is required unless `buyer` is given.
        performance: PerformanceId,
        /// Lists only this buyer's orders. If `performance` is given too, a page can be short and
        /// still have a `next`.
        buyer: BuyerId,
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn orders(tx: &mut Tx, input: &ListTicketOrders) -> Outcome<Page<TicketOrder>> {
    let limit = Limit::new(input.limit)?;
    let performance = input.performance.as_ref();
    let list = match (&input.buyer, performance) {
        (Some(buyer), _) => buyer_orders_prefix(buyer),
        (None, Some(performance)) => performance_orders_prefix(performance),
        (None, None) => return Err(invalid("performance", "is required without a buyer").into()),
    };
    if let Some(id) = performance {
        PerformanceRecord::load(tx, id)?;
    }
    let entries = tx.range::<IndexEntry>(&list, input.after.as_ref(), limit.probe())?;
    let mut page = limit.page(tx, entries, |tx, entry| {
        let order = tx.get(&entry.target)?;
        TicketOrder::from_record(tx, order, false)
    })?;
    page.items.retain(|order| performance.is_none_or(|id| *id == order.performance));
    Ok(page)
}
