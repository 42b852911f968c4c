//! Moments and durations, in milliseconds.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};

use super::serde_as_text;

/// A moment in UTC. Anything finer than a millisecond is dropped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    /// The years 1 to 9999, which every language's date type can hold.
    const RANGE: std::ops::RangeInclusive<i64> = -62_135_596_800_000..=253_402_300_799_999;

    /// The moment this many milliseconds after the Unix epoch.
    pub fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    /// Milliseconds since the Unix epoch.
    pub fn millis(self) -> i64 {
        self.0
    }

    /// Refuses a time that some language could not hold.
    pub(crate) fn in_range(self) -> Result<Self, &'static str> {
        Self::RANGE.contains(&self.0).then_some(self).ok_or("must lie in the years 1 to 9999")
    }

    /// `None` past the year 9999.
    pub(crate) fn checked_add(self, duration: Duration) -> Option<Self> {
        Self(self.0.checked_add(duration.0)?).in_range().ok()
    }

    /// Stops at the end of the year 9999, past which a time could not be read back.
    pub(crate) fn plus_millis(self, millis: i64) -> Self {
        Self(self.0.saturating_add(millis).min(*Self::RANGE.end()))
    }

    pub(crate) fn plus_seconds(self, seconds: i64) -> Self {
        self.plus_millis(seconds.saturating_mul(1000))
    }

    /// Text that sorts as times from the epoch onwards do.
    pub(crate) fn sortable(self) -> String {
        format!("{:012x}", self.0)
    }

    /// The time with which `text` starts, as [`Time::sortable`] wrote it.
    pub(crate) fn from_sortable(text: &str) -> Option<Self> {
        i64::from_str_radix(text.get(..12)?, 16).ok().map(Self)
    }
}

impl From<DateTime<Utc>> for Time {
    fn from(time: DateTime<Utc>) -> Self {
        Self(time.timestamp_millis())
    }
}

impl From<Time> for DateTime<Utc> {
    fn from(time: Time) -> Self {
        Self::from_timestamp_millis(time.0).unwrap_or(Self::MAX_UTC)
    }
}

impl FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let millis = DateTime::parse_from_rfc3339(text)
            .map_err(|_| "must be a date and time with a time zone, such as 2026-01-31T09:00:00Z")?
            .timestamp_millis();
        Self(millis).in_range()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&DateTime::<Utc>::from(*self).to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

serde_as_text!(Time);

/// A length of time, at least a millisecond. On the wire it is an ISO 8601 duration, never a bare
/// number, whose unit a caller would have to guess.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(i64);

impl Duration {
    /// A duration of this many milliseconds.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    pub(crate) fn millis(self) -> i64 {
        self.0
    }

    /// Reads days, hours, minutes and seconds. Months and years have no fixed length.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let body = unsigned.strip_prefix('P')?;
        let (days, clock) = body.split_once('T').unwrap_or((body, ""));
        let (days, after_days) = Self::take(days, 'D', 86_400)?;
        let (hours, clock) = Self::take(clock, 'H', 3_600)?;
        let (minutes, clock) = Self::take(clock, 'M', 60)?;
        let (seconds, clock) = Self::take(clock, 'S', 1)?;
        let millis = [days, hours, minutes, seconds].into_iter().try_fold(0, i64::checked_add)?;
        (after_days.is_empty() && clock.is_empty()).then_some(Self(sign * millis))
    }

    /// The milliseconds in a leading `1.5H` or the like, and the text after it.
    fn take(text: &str, unit: char, seconds: i64) -> Option<(i64, &str)> {
        let Some((number, rest)) = text.split_once(unit) else { return Some((0, text)) };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let billionths = format!("{whole}{fraction:0<9.9}").parse::<u128>().ok()?;
        let millis = billionths.checked_mul(seconds.unsigned_abs().into())? / 1_000_000;
        Some((millis.try_into().ok()?, rest))
    }
}

impl From<std::time::Duration> for Duration {
    fn from(duration: std::time::Duration) -> Self {
        Self(duration.as_millis().try_into().unwrap_or(i64::MAX))
    }
}

impl From<TimeDelta> for Duration {
    fn from(delta: TimeDelta) -> Self {
        Self(delta.num_milliseconds())
    }
}
