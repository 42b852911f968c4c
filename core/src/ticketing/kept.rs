//! The seats that a buyer has had lately, so that letting go of them and taking them again, through
//! any holds, orders and admissions, cannot keep them for ever.

use serde::{Deserialize, Serialize};

use crate::Time;

/// It bounds the buyer's record. Past it, the seats that were had longest ago are forgotten.
const MAX_KEPT: usize = 128;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Seat {
    index: usize,
    /// No hold of this buyer has it past this.
    until: Time,
    /// By then everyone else has had a chance at it.
    forget: Time,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Kept(Vec<Seat>);

impl Kept {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn at(&self, now: Time) -> impl Iterator<Item = &Seat> {
        self.0.iter().filter(move |seat| now < seat.forget)
    }

    /// The seats that count as taken for this buyer.
    pub(super) fn barred(&self, now: Time) -> Vec<usize> {
        self.at(now).filter(|seat| seat.until <= now).map(|seat| seat.index).collect()
    }

    /// How long a hold on `seats` may last, at most `until`.
    pub(super) fn limit(&self, now: Time, seats: &[usize], until: Time) -> Time {
        let again = self.at(now).filter(|seat| seats.contains(&seat.index));
        again.map(|seat| seat.until).fold(until, Time::min)
    }

    pub(super) fn remember(&mut self, now: Time, seats: &[usize], until: Time, forget: Time) {
        self.0.retain(|seat| now < seat.forget && !seats.contains(&seat.index));
        self.0.extend(seats.iter().map(|index| Seat { index: *index, until, forget }));
        self.0.drain(..self.0.len().saturating_sub(MAX_KEPT));
    }
}
