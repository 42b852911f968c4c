//! The ids of networks and intents.

use crate::wire::{check_name, id, text};

text! {
    /// Names a network in the book: 1 to 100 bytes.
    ChainNetworkId, |text| check_name(text, 100)
}

id! {
    /// Names an intent.
    IntentId
}
