//! Pays out the refunds that the book says are due.
//!
//! The provider is asked first, with the book's id for the refund as its idempotency key, and the
//! book is told afterwards. So after a crash between the two, or beside the worker of another
//! process, the same refund is asked for again and is not paid again.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use holdbook::Operations;
use holdbook::ticketing::{ListOpenTicketPayments, TicketPaymentId, TicketPaymentStatus};

use crate::service::Service;

const POLL: Duration = Duration::from_secs(1);

/// The worker, which runs for as long as the process does.
pub async fn pay_refunds(service: Arc<Service>) {
    let mut refused = HashSet::new();
    loop {
        if let Err(error) = pay_due(&service, &mut refused).await {
            eprintln!("refunds: {error:#}");
        }
        tokio::time::sleep(POLL).await;
    }
}

/// `refused` has those that the provider will not make, such as of cash. They stay open, for staff.
async fn pay_due(service: &Service, refused: &mut HashSet<TicketPaymentId>) -> Result<()> {
    let mut request = Some(ListOpenTicketPayments::new());
    while let Some(this) = request {
        let page = service.book.ticketing().open_payments(this).await?;
        for payment in page.items {
            let (id, charge) = (payment.id, &payment.provider_id);
            let due = payment.status == TicketPaymentStatus::RefundDue;
            let Some(amount) = payment.amount.filter(|_| due && !refused.contains(&id)) else {
                continue;
            };
            if service.provider.refund(&id.to_string(), charge, amount).await? {
                service.book.ticketing().resolve_payment(id).await?;
            } else {
                eprintln!("refunds: the provider cannot make refund {id}, so staff must");
                refused.insert(id);
            }
        }
        request = page.next.map(|next| ListOpenTicketPayments::new().after(next));
    }
    Ok(())
}
