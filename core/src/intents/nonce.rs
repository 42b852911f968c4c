//! Handing out a wallet's nonces, and starting lower if they began too high.
//!
//! Signed bytes stay valid until their nonce is used. So an intent keeps its nonce whatever the
//! operator does, and no other intent is given it: with the same content the two would have one
//! hash, and one payment would confirm both.

use super::{ChainError, WalletRecord};

impl WalletRecord {
    pub(super) fn take_nonce(&mut self) -> Option<i64> {
        let nonce = self.next_nonce?;
        self.lowest.get_or_insert(nonce);
        self.move_to(nonce + 1);
        Some(nonce)
    }

    /// Goes on from `next`, or from the end of a run that holds it.
    pub(super) fn move_to(&mut self, mut next: i64) {
        while let Some((_, end)) = self.ahead.pop_if(|(start, _)| *start <= next) {
            next = next.max(end);
        }
        self.next_nonce = Some(next);
    }

    pub(super) fn has_handed_out(&self, nonce: i64) -> bool {
        Some(nonce) < self.next_nonce
            || self.ahead.iter().any(|(start, end)| (*start..*end).contains(&nonce))
    }

    pub(super) fn lower(&mut self, next: i64) -> Result<(), ChainError> {
        if let Some(below) = self.lowest.or(self.next_nonce).filter(|below| next >= *below) {
            return Err(ChainError::NonceNotLowerable { below });
        }
        self.ahead.extend(self.lowest.take().zip(self.next_nonce));
        self.next_nonce = Some(next);
        Ok(())
    }
}
