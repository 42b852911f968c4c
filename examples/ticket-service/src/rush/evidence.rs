//! What the buyers and the provider saw, beside what the book says afterwards.

use std::time::Duration;

use anyhow::Result;
use holdbook::ticketing::TicketPaymentStatus::{Accepted, Refunded};
use holdbook::ticketing::{ListTicketOrders, TicketPaymentReason, TicketingEvent};
use holdbook::{EventType, ListEvents, Operations};
use holdbook_store::Store;
use serde::{Deserialize, Serialize};

use super::player::Bot;
use crate::provider::Provider;
use crate::stadium::{FEES, PERFORMANCE, REVENUE};

/// The outcome of a visit that was given no admission token.
pub const KEPT_OUT: &str = "were kept out";

#[derive(Default, Serialize, Deserialize)]
pub struct Visit {
    pub buyer: String,
    pub bot: Option<Bot>,
    /// In microseconds, by the rush's own clock.
    pub join_sent: u64,
    pub join_answered: u64,
    /// In milliseconds, as the buyer was told. A blocked bot is told none.
    pub admitted_at: Option<i64>,
    pub outcome: String,
    pub purchase: Option<Purchase>,
}

#[derive(Serialize, Deserialize)]
pub struct Purchase {
    pub order: String,
    /// What the provider took.
    pub charged: i64,
    pub late: bool,
    pub twice: bool,
    /// Whether the time to pay was over once the webhook had been taken.
    pub overdue: bool,
    /// Those that the buyer was shown as paid.
    pub tickets: Vec<Ticket>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ticket {
    pub block: String,
    pub row: String,
    pub number: String,
    pub category: String,
    pub price_type: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Evidence {
    pub visits: Vec<Visit>,
    /// Buyers in the order of the log's events.
    pub joined: Vec<String>,
    pub admitted: Vec<String>,
    pub longest_queue: usize,
    /// The final seat map, one letter a seat.
    pub seats: String,
    pub floor_capacity: i64,
    pub floor_sold: i64,
    pub floor_held: i64,
    pub revenue: i64,
    pub fees: i64,
    /// The buyer of each order in the book.
    pub ordered: Vec<String>,
    /// Each order with the money that the book shows as refunded because its seats were gone.
    pub refunded: Vec<(String, i64)>,
    /// The same, as the provider paid it.
    pub paid_back: Vec<(String, i64)>,
    /// Any other payment that needs staff, and what the book's own audit found.
    pub findings: Vec<String>,
}

impl Evidence {
    /// `book` is newly opened, so all of this comes from the database.
    pub async fn gather(
        book: &Store,
        provider: &Provider,
        visits: Vec<Visit>,
        floor_capacity: u16,
    ) -> Result<Self> {
        let mut findings = left_open(book).await?;
        findings
            .extend(book.audit(()).await?.findings.iter().map(|finding| format!("{finding:?}")));
        let map = book.ticketing().availability(PERFORMANCE).await?;
        let floor = map.general_admission.first();
        let mut evidence = Self {
            visits,
            floor_capacity: floor_capacity.into(),
            floor_sold: floor.map_or(0, |floor| floor.sold),
            floor_held: floor.map_or(0, |floor| floor.held),
            seats: map.sections.into_iter().map(|section| section.statuses).collect(),
            revenue: book.ledger().account(REVENUE).await?.balance.minor().try_into()?,
            fees: book.ledger().account(FEES).await?.balance.minor().try_into()?,
            paid_back: provider.refunds().await?,
            findings,
            ..Self::default()
        };
        evidence.read_log(book).await?;
        evidence.read_orders(book).await?;
        Ok(evidence)
    }

    async fn read_log(&mut self, book: &Store) -> Result<()> {
        let mut after = Some(0);
        while let Some(position) = after {
            let page = book.events(ListEvents::new().after(position).limit(1000)).await?;
            for event in page.items {
                let list = match event.r#type {
                    EventType::Ticketing(TicketingEvent::BuyerJoined) => &mut self.joined,
                    EventType::Ticketing(TicketingEvent::BuyerAdmitted) => &mut self.admitted,
                    _ => continue,
                };
                list.extend(event.id.split_once('\u{1f}').map(|(_, buyer)| buyer.to_owned()));
                let waiting = self.joined.len().saturating_sub(self.admitted.len());
                self.longest_queue = self.longest_queue.max(waiting);
            }
            after = page.next;
        }
        Ok(())
    }

    async fn read_orders(&mut self, book: &Store) -> Result<()> {
        let first = ListTicketOrders::new().performance(PERFORMANCE).limit(1000);
        let mut request = Some(first.clone());
        while let Some(this) = request {
            let page = book.ticketing().orders(this).await?;
            for order in page.items {
                self.ordered.push(order.buyer.to_string());
                for payment in order.payments {
                    match (payment.status, payment.reason, payment.amount) {
                        (Accepted, ..) => {}
                        (Refunded, Some(TicketPaymentReason::SeatsGone), Some(amount)) => {
                            self.refunded.push((order.id.to_string(), amount.minor().try_into()?));
                        }
                        _ => self.findings.push(format!("{payment:?}")),
                    }
                }
            }
            request = page.next.map(|next| first.clone().after(next));
        }
        Ok(())
    }
}

/// The payments that are still open once the refund worker has had its time. Looks are counted and
/// not timed, so that a stall counts as only one.
async fn left_open(book: &Store) -> Result<Vec<String>> {
    for _ in 0..300 {
        if book.ticketing().open_payments(()).await?.items.is_empty() {
            break;
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    let open = book.ticketing().open_payments(()).await?.items;
    Ok(open.iter().map(|payment| format!("{payment:?}")).collect())
}
