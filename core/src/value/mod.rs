//! The plain values that every layer shares. They know nothing of requests or of a book.

mod amount;
mod decimal;
mod time;

pub use amount::{Amount, AmountError, Money, Total};
pub(crate) use amount::{ArithmeticError, MAX_DECIMALS};
pub(crate) use decimal::{DecimalText, with_point};
pub use time::{Duration, Time};

/// Writes a value through `Display` and reads it through `FromStr`.
macro_rules! serde_as_text {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(text: D) -> Result<Self, D::Error> {
                String::deserialize(text)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;
