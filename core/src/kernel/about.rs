//! What a book says about itself.

use super::{Outcome, Tx};
use crate::wire::{BookName, reply, request};

request! {
    /// Who the book is, and how far it has come.
    pub struct GetAbout {}
}

reply! {
    /// A book's identity and extent.
    pub struct About {
        /// The name that it was first given. Its ids come from that, and other books know it by
        /// that, even after an import under another name.
        pub origin: BookName,
        /// The last position in its order. No event is later.
        pub position: i64,
    }
}

pub(crate) fn about(tx: &mut Tx, _: &GetAbout) -> Outcome<About> {
    Ok(About { origin: tx.origin().clone(), position: tx.position() })
}
