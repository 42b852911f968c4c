//! Carrying messages between banks whose books this process has open.

use holdbook::Error;
use holdbook::ledger::{Relay, RelayAnswer, RelayStep};

use crate::Store;

/// Carries each book's waiting messages to their recipients, and the replies back, until every
/// payment among `books` has ended. Messages for other books stay. Returns how many it delivered.
///
/// If a book fails or refuses a message, the others are still served, and the first error is
/// returned at the end.
pub async fn relay(books: &[&Store]) -> Result<usize, Error> {
    let (mut relay, mut step) = Relay::start(books.len());
    loop {
        step = relay.resume(match step {
            RelayStep::Call { book, call } => books[book].execute(call.into()).await.into(),
            RelayStep::Carry(messages) => RelayAnswer::Arrived(messages),
            RelayStep::Done(result) => return result,
        });
    }
}
