//! The seats that a buyer has held or ordered recently. They are remembered across holds, orders
//! and admissions, so that a buyer cannot keep a seat for ever by releasing it and holding it
//! again.

use serde::{Deserialize, Serialize};

use crate::Time;

/// Bounds the size of the buyer's record. Beyond it, the oldest entries are dropped.
const MAX_RECENT_SEATS: usize = 128;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct RecentSeat {
    index: usize,
    /// No hold of this buyer on the seat may last past this time.
    until: Time,
    /// When the entry lapses. By then other buyers have had a chance to take the seat.
    #[serde(rename = "forget")]
    forget_at: Time,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct RecentSeats(Vec<RecentSeat>);

impl RecentSeats {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn remembered(&self, now: Time) -> impl Iterator<Item = &RecentSeat> {
        self.0.iter().filter(move |seat| now < seat.forget_at)
    }

    /// The seats that the buyer has kept for as long as is allowed. Only other buyers can hold
    /// them.
    pub(super) fn barred(&self, now: Time) -> Vec<usize> {
        self.remembered(now).filter(|seat| seat.until <= now).map(|seat| seat.index).collect()
    }

    /// When the buyer may hold all of these barred seats again.
    pub(super) fn barred_until(&self, now: Time, seats: &[usize]) -> Time {
        let barred = self.remembered(now).filter(|seat| seats.contains(&seat.index));
        barred.map(|seat| seat.forget_at).fold(now, Time::max)
    }

    /// The latest time at which a hold on `seats` may end. It is never later than `until`.
    pub(super) fn hold_limit(&self, now: Time, seats: &[usize], until: Time) -> Time {
        let repeated = self.remembered(now).filter(|seat| seats.contains(&seat.index));
        repeated.map(|seat| seat.until).fold(until, Time::min)
    }

    pub(super) fn remember(&mut self, now: Time, seats: &[usize], until: Time, forget_at: Time) {
        self.0.retain(|seat| now < seat.forget_at && !seats.contains(&seat.index));
        self.0.extend(seats.iter().map(|index| RecentSeat { index: *index, until, forget_at }));
        self.0.drain(..self.0.len().saturating_sub(MAX_RECENT_SEATS));
    }
}
