//! The time of a durable book: the host's, corrected to the database's.

use crate::kernel::{Error, StorageError};
use crate::value::Time;
use crate::wire::Field;

/// An offset is trusted for this long by the host's clock, which is also the most that a jump of
/// that clock can move the book's time.
pub(super) const TRUSTED_MS: i64 = 1000;

/// A database that is further ahead of the host than this is not believed. What its clock expired
/// could not be brought back, whereas a clock that is behind only expires things late.
const MAX_AHEAD_MS: i64 = 24 * 60 * 60 * 1000;

pub(super) enum Clock {
    Host,
    Database(Option<Reading>),
}

/// The database's time, which it read between the two times of the host.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub asked: Time,
    pub database: Time,
    pub answered: Time,
}

impl Clock {
    pub(super) fn new(follow_database: bool) -> Self {
        if follow_database { Self::Database(None) } else { Self::Host }
    }

    /// Gives the time of the reading.
    pub(super) fn measure(&mut self, reading: Reading) -> Result<Option<Time>, Error> {
        let Reading { database, answered: host, .. } = reading;
        let Self::Database(measured) = self else { return self.now(host, TRUSTED_MS) };
        let believed = database.millis().saturating_sub(host.millis()) <= MAX_AHEAD_MS;
        *measured = believed.then_some(reading);
        if !believed {
            return Err(StorageError::ClockSkew { database, host }.into());
        }
        Ok(self.now(host, TRUSTED_MS)?.or(Some(database)))
    }

    /// `None` if the database has to be asked first.
    pub(super) fn now(&self, host: Time, trusted_ms: i64) -> Result<Option<Time>, Error> {
        host.check().map_err(|invalid| invalid.within("now"))?;
        Ok(match self {
            Self::Host => Some(host),
            Self::Database(measured) => measured.and_then(|reading| {
                // The host may have stalled between the reading and its answer.
                let since = |then: Time| host.millis().saturating_sub(then.millis());
                // Or its clock may have been set back, so that `asked` seems the later of the two.
                let trusted = (0..=trusted_ms).contains(&since(reading.answered))
                    && since(reading.asked) <= trusted_ms;
                trusted
                    .then(|| Time::from_millis(reading.database.millis() + since(reading.answered)))
            }),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_that_came_late_serves_only_the_calls_that_asked_for_it() {
        let [asked, database, answered] = [0, 5, 30_000].map(Time::from_millis);
        let mut clock = Clock::new(true);
        assert_eq!(clock.measure(Reading { asked, database, answered }).ok(), Some(Some(database)));
        assert_eq!(clock.now(answered, TRUSTED_MS).ok(), Some(None));
    }

    #[test]
    fn a_hosts_clock_that_falls_back_during_a_reading_and_recovers_does_not_move_the_time() {
        let [asked, database, answered] = [3_600_000, 3_600_000, 0].map(Time::from_millis);
        let mut clock = Clock::new(true);
        assert_eq!(clock.measure(Reading { asked, database, answered }).ok(), Some(Some(database)));
        assert_eq!(clock.now(asked, TRUSTED_MS).ok(), Some(None));
    }
}
