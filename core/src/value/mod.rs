//! The plain values that every machine shares.

pub(crate) mod amount;
pub(crate) mod id;
pub(crate) mod text;
pub(crate) mod time;
