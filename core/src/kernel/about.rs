//! What a book says about itself.

use super::{Outcome, Tx};
use crate::wire::{BookName, reply, request};

request! {
    /// The book's original name and its current position.
    pub struct GetAbout {}
}

reply! {
    /// A book's original name and its current position.
    pub struct About {
        /// The name that it was first given. Its ids come from that, and other books know it by
        /// that, even after an import under another name.
        pub origin: BookName,
        /// The latest position in the book's log. No event has a higher one.
        pub position: i64,
    }
}

pub(crate) fn about(tx: &mut Tx, _: &GetAbout) -> Outcome<About> {
    Ok(About { origin: tx.origin().clone(), position: tx.with_positions(Tx::head)?.seq })
}
