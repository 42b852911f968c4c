//! What differs between chains: the calls to a node, what their answers prove, and the checks on
//! signed bytes.

pub(super) mod evm;
pub(super) mod solana;
pub(super) mod xrpl;
