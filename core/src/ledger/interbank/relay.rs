//! Carrying messages between books that live in one process.

use super::{ListMessages, Receive};
use crate::{Book, Error, Operations, Time};

/// Carries each book's waiting messages to their recipients, and the replies back, until every
/// payment among `books` has ended. Messages for other books stay. Returns how many it delivered.
///
/// If a book refuses a message, the others are still carried, and the first refusal is returned.
pub fn relay(books: &mut [&mut Book], now: impl Into<Time>) -> Result<usize, Error> {
    let (now, mut delivered) = (now.into(), 0);
    let mut refused = None;
    for sender in 0..books.len() {
        let mut list = Some(ListMessages::new());
        while let Some(request) = list {
            let page = books[sender].at(now).ledger().messages(request)?;
            for first in page.items {
                let mut next = Some(first);
                while let Some(message) = next.take()
                    && let Some(book) =
                        books.iter_mut().find(|book| *book.origin() == message.recipient)
                {
                    match book.at(now).ledger().receive(Receive::new(message)) {
                        Ok(received) => (next, delivered) = (received.reply, delivered + 1),
                        Err(error) => refused = refused.or(Some(error)),
                    }
                }
            }
            list = page.next.map(|next| ListMessages::new().after(next));
        }
    }
    refused.map_or(Ok(delivered), Err)
}
