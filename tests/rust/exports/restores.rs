//! What was read before a restore is not taken for what has the same positions after it.

use holdbook::{Acknowledge, Book, Event, GetExportPage, Operations};

use crate::{bank, export, now, pay};

fn unacknowledged(book: &mut Book) -> Vec<Event> {
    book.at(now()).unacknowledged("mail").unwrap()
}

fn acknowledge(book: &mut Book, event: &Event) -> Result<i64, String> {
    let request = Acknowledge::new("mail", event.position).uid(&event.uid);
    let consumer = book.at(now()).acknowledge(request).map_err(|error| error.to_string())?;
    Ok(consumer.position)
}

#[test]
fn acknowledging_a_lost_event_skips_no_new_one() {
    let mut book = bank();
    let mut restored = Book::import(export(&mut book).lines()).unwrap();
    pay(&mut book, "lost");
    pay(&mut restored, "new");
    let [.., kept, lost] = &unacknowledged(&mut book)[..] else { panic!() };
    let new = unacknowledged(&mut restored).pop().unwrap();
    assert_eq!(new.position, lost.position);

    assert!(acknowledge(&mut restored, lost).unwrap_err().starts_with("uid: "));
    assert_eq!(acknowledge(&mut restored, kept), Ok(kept.position));
    assert_eq!(unacknowledged(&mut restored), std::slice::from_ref(&new));
    assert_eq!(acknowledge(&mut restored, &new), Ok(new.position));
    assert_eq!(acknowledge(&mut restored, kept), Ok(new.position));
}

#[test]
fn an_export_does_not_go_on_in_a_book_that_has_lost_what_it_wrote() {
    let [mut book, mut restored] = ["lost", "new"].map(|key| {
        let mut book = bank();
        (0..1100).for_each(|number| pay(&mut book, &format!("{key}{number}")));
        book
    });
    let next = book.at(now()).export_page(()).unwrap().next.unwrap();
    let error = restored.at(now()).export_page(GetExportPage::new().after(next)).unwrap_err();
    assert!(error.to_string().starts_with("after: "), "{error}");
}
