//! The time of a durable book: the host's, corrected to the database's.

use crate::kernel::{Error, StorageError};
use crate::value::Time;
use crate::wire::Field;

/// An offset is trusted for this long by the host's clock, which is also the most that a jump of
/// that clock can move the book's time.
const TRUSTED_MS: i64 = 1000;

/// A database that is further ahead of the host than this is not believed. What its clock expired
/// could not be brought back, whereas a clock that is behind only expires things late.
const MAX_AHEAD_MS: i64 = 24 * 60 * 60 * 1000;

pub(super) enum Clock {
    Host,
    /// The host's and the database's time when they were last compared.
    Database(Option<(Time, Time)>),
}

impl Clock {
    pub(super) fn new(follow_database: bool) -> Self {
        if follow_database { Self::Database(None) } else { Self::Host }
    }

    pub(super) fn measure(&mut self, host: Time, database: Time) -> Result<(), StorageError> {
        let Self::Database(measured) = self else { return Ok(()) };
        let believed = database.millis().saturating_sub(host.millis()) <= MAX_AHEAD_MS;
        *measured = believed.then_some((host, database));
        if believed { Ok(()) } else { Err(StorageError::ClockSkew { database, host }) }
    }

    /// `None` if the database has to be asked first.
    pub(super) fn now(&self, host: Time) -> Result<Option<Time>, Error> {
        host.check().map_err(|invalid| invalid.within("now"))?;
        Ok(match self {
            Self::Host => Some(host),
            Self::Database(measured) => measured.and_then(|(then, database)| {
                let passed = host.millis().saturating_sub(then.millis());
                let trusted = (0..=TRUSTED_MS).contains(&passed);
                trusted.then(|| Time::from_millis(database.millis() + passed))
            }),
        })
    }
}
