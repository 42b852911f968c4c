//! The typed Rust API, which takes no JSON.

use std::time::Duration;

use holdbook::ledger::*;
use holdbook::{Amount, Atomic, Batch, Book, BookError, Cause, Command, Operations, Reply, Time};

fn at(seconds: i64) -> Time {
    Time::from_millis(seconds * 1000)
}

fn bank(name: &str) -> Book {
    let mut book = Book::new(name).unwrap();
    book.at(at(0)).ledger().add_currency(AddCurrency::new("USD", 2)).unwrap();
    for id in ["cash", "a", "b"] {
        let open = OpenAccount::new(id, "USD").allow_negative(id == "cash");
        book.at(at(0)).ledger().open_account(open).unwrap();
    }
    book.at(at(0)).ledger().transfer("fund", Transfer::new("cash", "a", 1000)).unwrap();
    book
}

#[test]
fn a_hold_is_captured_in_part_and_then_expires() {
    let mut book = bank("seoul");
    let place = PlaceHold::new("a", "b", 10).ttl(Duration::from_secs(60)).metadata([("cart", "7")]);
    let hold = book.at(at(0)).ledger().hold("order", place).unwrap();
    let part = CapturePart::new(hold.id, "2.5".parse::<Amount>().unwrap(), Rest::Keep);
    let paid = book.at(at(1)).ledger().capture_part("part", part).unwrap();
    assert_eq!((paid.amount.unwrap().minor(), &*paid.metadata["cart"]), (250, "7"));
    assert_eq!(book.at(at(1)).next_deadline(()), Ok(Some(at(60))));

    let error = book.at(at(60)).ledger().capture(hold.id).unwrap_err();
    assert_eq!(*error.cause(), Cause::Ledger(LedgerError::HoldExpired { id: hold.id }));
    assert_eq!((error.code(), error.status(), error.replayed()), ("hold_expired", 409, false));
    assert_eq!(book.at(at(60)).ledger().account("a").unwrap().available.to_string(), "997.50");
}

#[test]
fn a_typed_call_and_a_json_call_are_the_same_request_and_meet_the_same_limits() {
    let mut book = bank("seoul");
    let json = r#"{"key": "fund", "source": "cash", "destination": "a", "amount": "1000.00"}"#;
    let reply = book.execute(at(0), &Command::from_json("ledger.transfer", json).unwrap());
    assert!(matches!(reply, Ok(Reply::Transfer(transaction)) if transaction.replayed));

    let pay = || Transfer::new("a", "b", 1);
    for (key, transfer, expected) in [
        ("", pay(), "key"),
        ("k", pay().correlation_id("x".repeat(256)), "correlation_id"),
        ("k", pay().effective_at(Time::from_millis(i64::MIN)), "effective_at"),
        ("k", Transfer::new("a", "b", i128::MAX), "amount"),
        ("k", Transfer::new("a", "b", i128::MIN), "amount"),
    ] {
        let error = book.at(at(0)).ledger().transfer(key, transfer).unwrap_err();
        let Cause::Book(BookError::InvalidInput { field, .. }) = error.cause() else {
            panic!("{error}")
        };
        assert_eq!(field, expected);
    }
    let forever = PlaceHold::new("a", "b", 1).ttl(Duration::MAX);
    assert_eq!(book.at(at(0)).ledger().hold("k", forever).unwrap_err().code(), "invalid_input");
    assert_eq!(Book::new("").err().unwrap().code(), "invalid_input");
}

#[test]
fn batches_give_typed_replies() {
    let mut book = bank("seoul");
    let pay = |amount| Command::from(Transfer::new("a", "b", amount));
    let results = book.at(at(0)).batch([pay(600).key("1"), pay(600).key("2"), pay(1)]).unwrap().0;
    let codes: Vec<_> =
        results.iter().map(|result| result.as_ref().err().map(|error| error.code())).collect();
    assert_eq!(codes, [None, Some("insufficient_funds"), Some("invalid_input")]);

    let error = book.at(at(0)).atomic("both", Atomic::new([pay(400), pay(1)])).unwrap_err();
    assert_eq!((error.code(), error.step()), ("insufficient_funds", Some(1)));
    assert_eq!(book.at(at(0)).ledger().account("a").unwrap().balance.minor(), 40_000);
    let nested = book.at(at(0)).batch([Command::from(Batch::new([]))]);
    assert_eq!(nested.unwrap_err().code(), "invalid_input");
}

#[test]
fn the_relay_ends_every_payment_among_its_books_and_leaves_the_rest() {
    let names = ["seoul", "busan", "daegu"];
    let mut books = names.map(bank);
    for (book, name) in books.iter_mut().zip(names) {
        for peer in names.into_iter().filter(|peer| *peer != name) {
            let open = OpenSettlementAccount::new(peer, peer, "USD");
            book.at(at(0)).ledger().open_settlement_account(open).unwrap();
        }
    }
    let [seoul, busan, daegu] = &mut books;
    for key in 0..120 {
        let send = SendToPeer::new("a", "busan", "b", 1);
        seoul.at(at(0)).ledger().send(key.to_string(), send).unwrap();
    }
    busan.at(at(0)).ledger().send("typo", SendToPeer::new("a", "seoul", "nobody", 5)).unwrap();
    busan.at(at(0)).ledger().send("away", SendToPeer::new("a", "daegu", "b", 5)).unwrap();

    assert_eq!(relay(&mut [seoul, busan], at(1)), Ok(121 * 4));
    assert_eq!(relay(&mut [seoul, busan], at(1)), Ok(0));
    assert_eq!(busan.at(at(1)).ledger().account("b").unwrap().balance.to_string(), "120.00");
    assert_eq!(busan.at(at(1)).ledger().pending_transactions(()).unwrap().items.len(), 1);

    // The last payment has timed out by now, so only its cancellation is left to carry.
    assert_eq!(relay(&mut [seoul, busan, daegu], at(300)), Ok(2));
    assert_eq!(busan.at(at(300)).ledger().account("a").unwrap().available.to_string(), "1000.00");
    let positions = books.each_mut().map(|book| book.at(at(300)).ledger().position(()).unwrap());
    let agreed = reconcile(positions).unwrap();
    assert_eq!((agreed.ok, agreed.open, agreed.pairs.len()), (true, 0, 3));
    assert!(books.iter_mut().all(|book| book.at(at(300)).audit(()).unwrap().ok));
}

#[test]
fn a_refused_message_holds_up_no_other() {
    let bank = |name: &str, peer: &str, accounts: &[&str]| {
        let mut book = Book::new(name).unwrap();
        book.at(at(0)).ledger().add_currency(AddCurrency::new("KRW", 0)).unwrap();
        let settlement = OpenSettlementAccount::new(peer, peer, "KRW");
        book.at(at(0)).ledger().open_settlement_account(settlement).unwrap();
        for account in accounts {
            let request = OpenAccount::new(*account, "KRW").allow_negative(true);
            book.at(at(0)).ledger().open_account(request).unwrap();
        }
        book
    };
    let (mut seoul, mut busan) = (bank("seoul", "busan", &["a"]), bank("busan", "seoul", &["b"]));
    let first = SendToPeer::new("a", "busan", "b", 5).ttl(std::time::Duration::from_millis(1));
    seoul.at(at(0)).ledger().send("first", first.clone()).unwrap();
    relay(&mut [&mut seoul, &mut busan], at(0)).unwrap();

    // A payer that has forgotten the payment sends it again, and cancels it at its deadline.
    let mut restored = bank("seoul", "busan", &["a"]);
    restored.at(at(0)).ledger().send("first", first).unwrap();
    restored.at(at(1)).ledger().send("second", SendToPeer::new("a", "busan", "b", 7)).unwrap();
    let waiting = restored.at(at(2)).ledger().messages(()).unwrap().items;
    assert_eq!(waiting[0].r#type.to_string(), "cancel");
    let refused = relay(&mut [&mut restored, &mut busan], at(2)).unwrap_err();

    assert_eq!(refused.code(), "message_unexpected");
    assert_eq!(busan.at(at(2)).ledger().account("b").unwrap().balance.to_string(), "12");
}

#[test]
fn a_time_that_its_zone_puts_out_of_range_is_not_read() {
    for text in
        ["0000-01-01T00:00:00+09:00", "0001-01-01T00:00:00+09:00", "9999-12-31T23:00:00-01:00"]
    {
        assert_eq!(text.parse::<Time>(), Err("must lie in the years 1 to 9999"), "{text}");
    }
    for text in ["0001-01-01T00:00:00.000Z", "9999-12-31T23:59:59.999Z"] {
        assert_eq!(text.parse::<Time>().unwrap().to_string(), text);
    }
}
