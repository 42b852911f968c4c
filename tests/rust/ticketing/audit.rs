//! The audit names each kind of damage to a performance's records.

use holdbook::ledger::ConfigureAccount;
use holdbook::ticketing::*;
use holdbook::{Book, Operations};
use serde_json::{Value, json};

use crate::house::House;

/// `a` and `b` have paid, `c` has an unpaid order with a fee and a wrong payment, `d` a hold, and `e` waits.
fn findings_after(kind: &str, buyer: &str, pointer: &str, value: Value) -> Vec<String> {
    let mut house = House::new(4, 4, |show| show.max_inside(4));
    for buyer in ["a", "b", "c", "d", "e"] {
        house.now += 10;
        house.join(buyer, 4);
    }
    for order in [house.order("a"), house.order("b")] {
        house.pay(&order);
    }
    let limit = ConfigureAccount::new("sales").max_balance(1000);
    house.at().ledger().configure_account("limit", limit).unwrap();
    let fee = SetTicketOrderLine::new(TicketOrderLineKind::Fee, "booking", 4);
    let unpaid = PlaceTicketOrder::new(house.hold("c").id, "c").lines([fee]);
    let unpaid = house.keyed(|desk, key| desk.place_order(key, unpaid)).unwrap().id.to_string();
    let report = RecordTicketPayment::new("short", unpaid, TicketPaymentResult::Succeeded);
    house.desk().record_payment(report.amount(1)).unwrap();
    house.hold("d");

    let damaged = house.export().into_iter().map(|line| {
        let mut line: Value = serde_json::from_str(&line).unwrap();
        for record in line.get_mut("records").and_then(Value::as_array_mut).into_iter().flatten() {
            let theirs = buyer.is_empty()
                || ["buyer", "id"].iter().any(|name| record["body"][name] == buyer);
            if record["kind"] == kind
                && theirs
                && let Some(field) = record["body"].pointer_mut(pointer)
            {
                *field = value.clone();
            }
        }
        line.to_string()
    });
    house.book = Book::import_unverified(damaged).unwrap();
    house.findings()
}

#[test]
fn an_untouched_performance_passes() {
    assert_eq!(findings_after("ticket_order", "a", "/total", json!("40")), [""; 0]);
}

#[test]
fn damage_is_named() {
    let (order, buyer, clear) = ("ticket_order", "ticket_buyer", json!("0.0.0.0.0.0.0.0"));
    let used = json!({
        "block": "A", "row": "3", "number": "1", "index": 8, "category": "standard",
        "priceType": "adult", "price": "10", "checkIn": {"at": "1970-01-01T00:00:01.000Z"},
    });
    let cases = [
        (order, "b", "/tickets/0/index", json!(0), "neither its seat nor its refund"),
        (order, "b", "/tickets/0/index", json!(0), "seat 4 is sold, but has no valid ticket"),
        (order, "a", "/tickets/0/price", json!("9"), "not the sum of its tickets"),
        (order, "c", "/lines/0/amount", json!("5"), "not the sum of its tickets and lines"),
        (order, "c", "/lines/0/shares/0", json!("2"), "do not add up"),
        (order, "c", "/tickets/0", used, "an unpaid ticket was used"),
        ("ticket_payment", "", "/reason", Value::Null, "a payment that is not its own"),
        (order, "c", "/status", json!("cancelled"), "its funds are not held just while"),
        (order, "c", "/status", json!("paid"), "does not fit its payment"),
        (order, "c", "/status", json!("expired"), "seat 8 is held, with 0 open"),
        (order, "a", "/payment", Value::Null, "its order does not count it"),
        ("seat_hold", "d", "/seats/0", json!(8), "seat 8 is held, with 2 open"),
        ("seat_hold", "a", "/seats/0", json!(8), "its order has other seats"),
        ("seat_section", "", "/planes/0", clear.clone(), "seat 12 is free, with 1 open"),
        ("seat_section", "", "/planes/1", clear, "neither its seat nor its refund"),
        ("ticket_payment", "", "/transaction", Value::Null, "did not move just its amount"),
        ("waiting_room", "", "/joined", json!(6), "miscounts those who wait"),
        ("waiting_room", "", "/inside", json!(5), "miscounts those who are admitted"),
        (buyer, "d", "/place/stage/admitted/turn", json!(5), "admitted out of turn"),
        (buyer, "d", "/hold", Value::Null, "disagrees on whether it is open"),
        (buyer, "c", "/order", Value::Null, "disagrees on whether it is pending"),
        (order, "a", "/key", json!("another"), "not that of its key"),
        ("seat_hold", "d", "/key", json!("another"), "not that of its key"),
        ("ticket_payment", "", "/providerId", json!("another"), "not that of its report"),
        (buyer, "a", "/bought", json!(3), "counts fewer tickets"),
    ];
    for (kind, buyer, pointer, value, expected) in cases {
        let found = findings_after(kind, buyer, pointer, value);
        assert!(found.iter().any(|problem| problem.contains(expected)), "{expected}: {found:?}");
    }
}
