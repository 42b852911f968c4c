//! Tickets' ids, and the version of an order.

use holdbook::ticketing::*;

use crate::house::House;

fn house_with_an_order() -> (House, TicketOrder) {
    let mut house = House::new(1, 4, |show| show);
    house.join("a", 2);
    let order = house.order("a");
    house.pay(&order);
    (house, order)
}

#[test]
fn an_id_is_read_as_a_scanner_types_it_but_not_with_any_digit_changed() {
    let (mut house, order) = house_with_an_order();
    let id = &order.tickets[0].id;
    assert_eq!(house.desk().ticket(format!(" {}\r\n", id.to_uppercase())).unwrap().id, *id);
    for at in 0..id.len() {
        let mut forged = id.to_string();
        forged.replace_range(at..=at, if id[at..].starts_with('0') { "1" } else { "0" });
        assert_eq!(house.desk().ticket(forged).unwrap_err().code(), "ticket_not_found");
    }
}

#[test]
fn a_ticket_s_id_is_refused_as_the_key_of_its_scan() {
    let (mut house, order) = house_with_an_order();
    let id = &order.tickets[0].id;
    let scan = CheckIn::new(id.clone(), order.performance.clone());
    let refusal = house.desk().check_in(id.to_string(), scan.clone()).unwrap_err();
    assert_eq!(refusal.code(), "invalid_input");
    house.desk().check_in("north-1", scan).unwrap();
}

#[test]
fn a_charge_and_its_refund_each_raise_the_version_of_the_order() {
    let (mut house, order) = house_with_an_order();
    let version = |house: &mut House| house.desk().order(order.id).unwrap().version;
    let paid = version(&mut house);
    let report =
        RecordTicketPayment::new("again", order.id.to_string(), TicketPaymentResult::Succeeded);
    let second = house.desk().record_payment(report.amount(order.total)).unwrap();
    let charged = version(&mut house);
    house.desk().resolve_payment(second.id).unwrap();
    assert!(paid < charged && charged < version(&mut house));
}
