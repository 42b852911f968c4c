//! Exports and imports in memory. `tests/e2e/databases/test_exports.py` has what needs a database.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod checksums;
mod format_1;
mod restores;

use holdbook::ledger::{AddCurrency, OpenAccount, Transfer};
use holdbook::{Book, BookError, Cause, GetExportPage, Operations, Time};

fn now() -> Time {
    Time::from_millis(1_767_225_600_000)
}

/// `cash` has paid Kim's account `a` once, under the key `pay`.
fn bank() -> Book {
    let mut book = Book::new("main").unwrap();
    book.at(now()).ledger().add_currency(AddCurrency::new("KRW", 0)).unwrap();
    for account in [
        OpenAccount::new("cash", "KRW").allow_negative(true),
        OpenAccount::new("a", "KRW").owner("kim"),
    ] {
        book.at(now()).ledger().open_account(account).unwrap();
    }
    pay(&mut book, "pay");
    book
}

fn pay(book: &mut Book, key: &str) {
    book.at(now()).ledger().transfer(key, Transfer::new("cash", "a", 5).reason("secret")).unwrap();
}

fn export(book: &mut Book) -> String {
    export_from(book, GetExportPage::new())
}

fn export_from(book: &mut Book, mut request: GetExportPage) -> String {
    let mut text = String::new();
    loop {
        let page = book.at(now()).export_page(request).unwrap();
        text += &page.text;
        let Some(next) = page.next else { return text };
        request = GetExportPage::new().after(next);
    }
}

/// The line that an import names, and what it says of it.
#[track_caller]
fn refusal(lines: impl IntoIterator<Item = impl AsRef<str>>) -> (usize, String) {
    let error = Book::import(lines).err().expect("the import should be refused");
    match error.cause() {
        Cause::Book(BookError::InvalidExport { line, problem }) => {
            (usize::try_from(*line).unwrap(), problem.clone())
        }
        _ => panic!("{error}"),
    }
}
