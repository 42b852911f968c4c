//! What the buyers and the provider saw, beside what the book says afterwards.

use anyhow::Result;
use holdbook::ticketing::{ListOpenTicketPayments, TicketPaymentReason, TicketingEvent};
use holdbook::{EventType, ListEvents, Operations};
use holdbook_store::Store;
use serde::{Deserialize, Serialize};

use crate::stadium::{PERFORMANCE, REVENUE};

#[derive(Serialize, Deserialize)]
pub struct Visit {
    pub buyer: String,
    /// In microseconds, by the rush's own clock.
    pub join_sent: u64,
    pub join_answered: u64,
    /// In milliseconds, as the buyer was told.
    pub admitted_at: i64,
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
    pub revenue: i64,
    /// Each order with the money that is due back because its seats were gone.
    pub refunds: Vec<(String, i64)>,
    /// Any other payment that needs staff, and what the book's own audit found.
    pub findings: Vec<String>,
}

impl Evidence {
    /// `book` is newly opened, so all of this comes from the database.
    pub async fn gather(book: &Store, visits: Vec<Visit>) -> Result<Self> {
        let sections = book.ticketing().availability(PERFORMANCE).await?.sections;
        let audit = book.audit(()).await?;
        let mut evidence = Self {
            visits,
            seats: sections.into_iter().map(|section| section.statuses).collect(),
            revenue: book.ledger().account(REVENUE).await?.balance.minor().try_into()?,
            findings: audit.findings.iter().map(|finding| format!("{finding:?}")).collect(),
            ..Self::default()
        };
        evidence.read_log(book).await?;
        evidence.read_open_payments(book).await?;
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

    async fn read_open_payments(&mut self, book: &Store) -> Result<()> {
        let mut request = Some(ListOpenTicketPayments::new());
        while let Some(this) = request {
            let page = book.ticketing().open_payments(this).await?;
            for payment in page.items {
                match (payment.reason, payment.amount) {
                    (Some(TicketPaymentReason::SeatsGone), Some(amount)) => {
                        self.refunds
                            .push((payment.reference.to_string(), amount.minor().try_into()?));
                    }
                    _ => self.findings.push(format!("{payment:?}")),
                }
            }
            request = page.next.map(|next| ListOpenTicketPayments::new().after(next));
        }
        Ok(())
    }
}
