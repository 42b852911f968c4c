//! Dates and times as people write them: `2024-01-31`, `31.01.2024 09:00`, `Jan 31, 2024 9:00 AM`.

use chrono::{NaiveDate, NaiveTime};
use serde::Deserialize;

use crate::Time;

/// The order of day, month and year in a date such as `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

impl DateOrder {
    pub(super) const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];
}

/// The host's account of a time zone: each local time from which an offset holds, and that offset.
/// Both are in milliseconds. With none it is UTC.
#[derive(Default, Deserialize)]
pub(crate) struct Zone(Vec<(i64, i64)>);

impl Zone {
    fn offset_at(&self, local: i64) -> i64 {
        let index = self.0.partition_point(|(from, _)| *from <= local).saturating_sub(1);
        self.0.get(index).map_or(0, |(_, offset)| *offset)
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum DateFault {
    /// It depends on the order, which is not known.
    Ambiguous,
    Malformed,
}

#[derive(Clone, Copy)]
pub(super) struct WrittenTime {
    pub time: Time,
    /// Whether it named no time zone.
    pub is_local: bool,
    /// The date, if it has no time of day but midnight.
    pub day: Option<NaiveDate>,
}

const DATE_SEPARATORS: [char; 12] =
    [' ', '.', '/', ',', '-', '\u{a0}', '年', '月', '日', '년', '월', '일'];
const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

fn position_in(names: &str, word: &str) -> Option<usize> {
    let begins =
        |name: &str| name.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    names.split(' ').position(begins).filter(|_| word.len() >= 3)
}

/// The three parts of a date, each with its number of digits. A month's name has none.
struct Parts {
    parts: [(u32, usize); 3],
    is_dotted: bool,
}

impl Parts {
    fn of(date: &str) -> Option<Self> {
        let (mut parts, mut count) = ([(0, 0); 3], 0);
        let words = date.split(DATE_SEPARATORS);
        for word in words.filter(|word| !word.is_empty()) {
            let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end));
            let digits = digits.unwrap_or(word);
            *parts.get_mut(count)? = match digits.parse() {
                Ok(number) if !digits.starts_with('+') => (number, digits.len()),
                _ if position_in(WEEKDAYS, word).is_some() => continue,
                _ => (position_in(MONTHS, word)? as u32 + 1, 0),
            };
            count += 1;
        }
        if let (1, (number, 8)) = (count, parts[0]) {
            (parts, count) =
                ([(number / 10_000, 4), (number / 100 % 100, 2), (number % 100, 2)], 3);
        }
        (count == 3).then(|| Self { parts, is_dotted: date.contains('.') })
    }

    /// The order, if the way in which it is written leaves no doubt.
    fn own_order(&self) -> Option<DateOrder> {
        match self.parts.map(|(_, digits)| digits) {
            [4, ..] => Some(DateOrder::Ymd),
            [0, ..] => Some(DateOrder::Mdy),
            [_, 0, _] => Some(DateOrder::Dmy),
            _ => None,
        }
    }

    fn date(&self, order: DateOrder) -> Option<NaiveDate> {
        let [year, (month, 0..=2), (day, 1..=2)] = (match (order, self.parts) {
            (DateOrder::Dmy, [day, month, year])
            | (DateOrder::Mdy, [month, day, year])
            | (DateOrder::Ymd, [year, month, day]) => [year, month, day],
        }) else {
            return None;
        };
        let year = match year {
            (year @ 1000.., 4) => year,
            (year, 2) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        NaiveDate::from_ymd_opt(year.cast_signed(), month, day)
    }
}

/// The date, and the time of day with whatever follows it.
fn split(cell: &str) -> (&str, &str) {
    let Some((before, _)) = cell.split_once(':') else { return (cell, "") };
    let date = before.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (date.strip_suffix('T').unwrap_or(date), &cell[date.len()..])
}

/// Drops the orders that a cell cannot have been written in, unless that is all of them. The time
/// of the load plays no part, since a row may be dated ahead, and every run must read a file alike.
pub(super) fn narrow_orders(orders: &mut Vec<DateOrder>, cell: &str) {
    let Some(parts) = Parts::of(split(cell).0).filter(|parts| parts.own_order().is_none()) else {
        return;
    };
    let fits = |order: &DateOrder| {
        parts.date(*order).is_some()
            && match order {
                DateOrder::Dmy => true,
                // Where the month comes first, nobody writes dots.
                DateOrder::Mdy => !parts.is_dotted || parts.date(DateOrder::Dmy).is_none(),
                DateOrder::Ymd => parts.parts.map(|(_, digits)| digits) == [2; 3],
            }
    };
    if orders.iter().any(fits) {
        orders.retain(fits);
    }
}

fn millis(date: NaiveDate, time: NaiveTime) -> i64 {
    date.and_time(time).and_utc().timestamp_millis()
}

pub(super) fn read(
    cell: &str,
    orders: &[DateOrder],
    zone: &Zone,
) -> Result<WrittenTime, DateFault> {
    let (date, clock) = split(cell);
    let parts = Parts::of(date).ok_or(DateFault::Malformed)?;
    let own = parts.own_order();
    let orders = if own.is_some() { own.as_slice() } else { orders };
    let mut dates = orders.iter().filter_map(|order| parts.date(*order));
    let date = dates.next().ok_or(DateFault::Malformed)?;
    if dates.any(|other| other != date) {
        return Err(DateFault::Ambiguous);
    }
    let (time, offset) = read_clock(clock).ok_or(DateFault::Malformed)?;
    let (local, day) = (millis(date, time), (time == NaiveTime::MIN).then_some(date));
    let time = Time::from_millis(local - offset.unwrap_or_else(|| zone.offset_at(local)));
    let time = time.in_range().or(Err(DateFault::Malformed))?;
    Ok(WrittenTime { time, is_local: offset.is_none(), day })
}

/// A time of day, and its offset from UTC in milliseconds if it has one.
fn read_clock(text: &str) -> Option<(NaiveTime, Option<i64>)> {
    if text.is_empty() {
        return Some((NaiveTime::MIN, None));
    }
    let end =
        text.find(|letter: char| !letter.is_ascii_digit() && !matches!(letter, ':' | '.' | ','));
    let (clock, rest) = text.split_at(end.unwrap_or(text.len()));
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, ""));
    let mut numbers = clock.split(':').map(|number| number.parse::<u32>().ok());
    let (mut hour, minute) = (numbers.next()??, numbers.next()??);
    let second = numbers.next().unwrap_or(fraction.is_empty().then_some(0))?;
    let mut digits = fraction.chars().chain(['0'; 3]).take(3);
    let milli = digits.try_fold(0, |milli, digit| Some(milli * 10 + digit.to_digit(10)?))?;

    let strip = |text: &'_ str, word: &str| {
        text.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word))
    };
    let mut rest = rest.trim_start();
    if let Some(half) = ["am", "pm"].iter().position(|half| strip(rest, half)) {
        hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * half as u32)?;
        rest = rest[2..].trim_start();
    }
    let time = NaiveTime::from_hms_milli_opt(hour, minute, second, milli)?;
    let utc = ["utc", "gmt", "z"].into_iter().find(|name| strip(rest, name));
    let offset = match rest[utc.map_or(0, str::len)..].trim_start() {
        "" => utc.map(|_| 0),
        offset => Some(read_offset(offset)?),
    };
    numbers.next().is_none().then_some((time, offset))
}

fn read_offset(text: &str) -> Option<i64> {
    let (sign, digits) = text.split_at_checked(1)?;
    let (hours, minutes) = match digits.split_once(':') {
        None if digits.len() <= 2 => (digits, "0"),
        parts => parts.or_else(|| digits.split_at_checked(2))?,
    };
    let (hours @ 0..24, minutes @ 0..60) = (hours.parse().ok()?, minutes.parse().ok()?) else {
        return None;
    };
    let size: i64 = (hours * 60 + minutes) * 60_000;
    [("+", size), ("-", -size)].into_iter().find(|(it, _)| *it == sign).map(|(_, offset)| offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first of a file's dates.
    fn first_of(cells: &str, zone: &Zone) -> String {
        let mut orders = DateOrder::ALL.to_vec();
        cells.split(" & ").for_each(|cell| narrow_orders(&mut orders, cell));
        match read(cells.split(" & ").next().unwrap_or_default(), &orders, zone) {
            Ok(written) => written.time.to_string(),
            Err(fault) => format!("{fault:?}"),
        }
    }

    #[test]
    fn each_way_to_write_a_date_is_read_or_refused() {
        let cases = [
            (
                "2024-02-01T00:00:00.000Z",
                "2024-02-01|2024/2/1|20240201|2024. 2. 1.|2024년 2월 1일|01.02.2024|1 Feb 2024|\
                 01-FEB-24|Thursday, February 1st, 2024|01/02/2024 & 13/02/2024|2/1/24 & 2/13/24|\
                 1/2/24 & 31/3/24|2/1/2024 12:00 AM & 2/13/2024",
            ),
            (
                "2024-01-31T15:04:05.000Z",
                "2024-01-31T15:04:05Z|2024-01-31 15:04:05.000123|1/31/2024 3:04:05 pm|\
                 2024-02-01 00:04:05+09|2024-01-31 10:04:05 -0500|31 Jan 2024 20:34:05 GMT+05:30",
            ),
            ("2024-01-01T00:00:00.000Z", "01/01/2024"),
            ("Ambiguous", "01/02/2024|24/01/15|15.01.24|01/02/24 & 31/03/24"),
            (
                "Malformed",
                "|45322|1706659200|2024-02-30|Feb 2024|13/13/2024|2024-01-31 25:00|\
                 2024-01-31 13:00 PM|2024-01-31 09:00 EST|2024-01-31 9|1/2/3/2024|1/31/024",
            ),
        ];
        for (expected, files) in cases {
            for cells in files.split('|') {
                assert_eq!(first_of(cells, &Zone::default()), expected, "{cells}");
            }
        }
    }

    #[test]
    fn only_a_time_without_a_zone_gets_the_offset_of_its_day() {
        // Berlin, whose clocks went forward on 31 March 2024.
        let berlin = Zone(vec![(0, 3_600_000), (1_711_854_000_000, 7_200_000)]);
        assert_eq!(first_of("2024-03-31", &berlin), "2024-03-30T23:00:00.000Z");
        assert_eq!(first_of("2024-04-01", &berlin), "2024-03-31T22:00:00.000Z");
        assert_eq!(first_of("2024-04-01T00:00Z", &berlin), "2024-04-01T00:00:00.000Z");
    }
}
