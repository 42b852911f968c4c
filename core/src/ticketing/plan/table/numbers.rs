//! Seat numbers as cells give them: one number, or a range such as `1-20`.

use crate::ticketing::plan::spelling::narrow;

const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";

/// A name that ends in a number, split before that. `A12` gives `A` and 12.
pub(super) fn split_number(name: &str) -> Option<(&str, i64)> {
    let prefix = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((prefix, name[prefix.len()..].parse::<u32>().ok()?.into()))
}

/// The name of a row or a seat, with a whole number spelt plainly: `12` for `12.0` or `1.2E+01`.
pub(super) fn plain(cell: &str) -> String {
    let cell = narrow(cell);
    let is_formatted =
        cell.ends_with(".0") || cell.ends_with(".00") || cell.to_lowercase().contains("e+");
    let number =
        cell.parse::<f64>().ok().filter(|it| is_formatted && it.fract() == 0.0 && it.abs() < 1e15);
    number.map_or(cell, |number| (number as i64).to_string())
}

/// Whether a cell is a spreadsheet's error, such as `#REF!`.
pub(super) fn is_error(cell: &str) -> bool {
    cell.starts_with('#')
        && (cell.ends_with(['!', '?']) || cell == "#N/A" || cell.starts_with("###"))
}

/// Whether a cell says that it has no value.
pub(super) fn is_placeholder(cell: &str) -> bool {
    let words = ["nan", "inf", "-inf", "infinity", "n/a", "null", "none", "-", "?"];
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell is a date, which is what a spreadsheet makes of a range such as `1-20`.
pub(super) fn is_date(cell: &str) -> bool {
    let parts = Vec::from_iter(cell.split(['-', '/', '.', ' ']).filter(|part| !part.is_empty()));
    let is_month = |part: &&str| MONTHS.split(' ').any(|month| part.eq_ignore_ascii_case(month));
    let is_year = |part: &&str| part.len() == 4 && part.parse().is_ok_and(|year: i64| year >= 1900);
    parts.len() > 1 && parts.iter().any(is_month)
        || parts.len() > 2 && parts.iter().any(is_year) && !cell.contains([',', ';'])
        || cell.contains('월') && cell.ends_with('일')
}

/// Whether a cell looks like several names, as `1 thru 4`, `1 2 3` and `A-F` do.
pub(super) fn may_be_several(cell: &str) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let numbers = cell.split(|letter| !is_digit(letter)).filter(|it| !it.is_empty()).count();
    let letters = Vec::from_iter(cell.chars().filter(|letter| *letter != ' '));
    cell.starts_with(is_digit) && numbers > 1 && cell.contains([' ', ',', ';', '&', '+'])
        || matches!(letters[..], ['A'..='Z', '-' | '–' | '~', 'A'..='Z'])
}

/// Numbers from `first` to `last`, which may be the lower.
pub(super) struct NumberRange {
    prefix: String,
    pub first: i64,
    last: i64,
    step: usize,
    /// The least number of digits, for numbers that are padded with zeros.
    width: usize,
}

impl NumberRange {
    /// Reads `1-20`, `A1~A20`, `1-19 odd` or `1-4, 7, 9-12`. One number alone is no range.
    pub(super) fn parse_list(cell: &str) -> Option<Vec<Self>> {
        let cell = cell.replace(['–', '—', '~', '〜'], "-").replace("..", "-").replace(" to ", "-");
        let parts = cell.contains(['-', ',', ';']).then(|| cell.split([',', ';']));
        parts?.map(|part| Self::parse(part.trim())).collect()
    }

    fn parse(part: &str) -> Option<Self> {
        let bare = part.trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let parity = match part[bare.len()..].trim_matches([' ', '(', ')']).to_lowercase().as_str()
        {
            "" | "번" => None,
            "odd" | "홀수" => Some(1),
            "even" | "짝수" => Some(0),
            _ => return None,
        };
        let (from, to) = bare.split_once('-').unwrap_or((bare, bare));
        let (from, to) = (from.trim(), to.trim());
        let ((prefix, first), (repeated, last)) = (split_number(from)?, split_number(to)?);
        let digits = &from[prefix.len()..];
        let width = if digits.starts_with('0') { digits.len() } else { 0 };
        // `1-20 odd` ends at 19.
        let inwards = |end: i64, other: i64| match parity {
            Some(parity) if end % 2 != parity => end + (other - end).signum(),
            _ => end,
        };
        let (first, last) = (inwards(first, last), inwards(last, first));
        let fits = parity.is_none_or(|parity| first % 2 == parity);
        let step = if parity.is_some() { 2 } else { 1 };
        let one_series =
            prefix.chars().all(char::is_alphabetic) && [prefix, ""].contains(&repeated);
        (fits && one_series).then(|| Self { prefix: prefix.into(), first, last, step, width })
    }

    /// Each seat of a list of ranges, with its distance in columns from the first. A jump between
    /// two ranges is an aisle.
    pub(super) fn seats(ranges: &[Self]) -> impl Iterator<Item = (String, i64)> {
        let places = ranges.iter().enumerate().flat_map(move |(index, range)| {
            let aisle = index > 0 && !ranges[index - 1].leads_to(range);
            aisle.then_some(None).into_iter().chain(range.names().map(Some))
        });
        places.zip(0..).filter_map(|(name, offset)| Some((name?, offset)))
    }

    fn leads_to(&self, next: &Self) -> bool {
        let by_twos = |range: &Self| range.step == 2 || range.first == range.last;
        self.prefix == next.prefix
            && match (next.first - self.last).abs() {
                // Odd and even numbers meet at the centre, where they are lowest.
                1 => self.step == 1 || self.last <= self.first,
                2 => by_twos(self) && by_twos(next),
                _ => false,
            }
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let Self { prefix, first, last, step, width } = self;
        let offsets = (0..=(last - first).abs()).step_by(*step);
        offsets.map(move |offset| {
            format!("{prefix}{:0width$}", first + offset * (last - first).signum())
        })
    }
}
