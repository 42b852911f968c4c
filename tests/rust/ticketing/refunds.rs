//! Refunds as format 1 stored them.

use holdbook::Book;
use holdbook::ticketing::{RecordTicketPayment, TicketPaymentResult, TicketPaymentStatus};

use crate::house::House;

#[test]
fn a_refund_that_is_stored_as_due_and_resolved_is_refunded() {
    let mut house = House::new(4, 4, |show| show);
    house.join("a", 2);
    house.now += 10;
    let order = house.order("a").id.to_string();
    let report = RecordTicketPayment::new("p", order, TicketPaymentResult::Succeeded).amount(1);
    let id = house.desk().record_payment(report.clone()).unwrap().id;
    house.desk().resolve_payment(id).unwrap();

    let export = house.export().join("\n");
    let stored = export.replace(r#""status":"refunded""#, r#""status":"refund_due""#);
    assert_ne!(stored, export);
    house.book = Book::import_unverified(stored.lines()).unwrap();

    let replies = [
        house.desk().payment(id),
        house.desk().record_payment(report),
        house.desk().resolve_payment(id),
    ];
    assert_eq!(replies.map(|reply| reply.unwrap().status), [TicketPaymentStatus::Refunded; 3]);
    assert_eq!(house.findings(), [""; 0]);
}
