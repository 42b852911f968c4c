//! Amounts as people write them: `1,234.50`, `1.234,50 €`, `(12.00)`, `12.00 DR`.

use serde::Deserialize;

use crate::Amount;

/// What stands before the decimals. The other of the two may then group the digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub(crate) enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

impl DecimalMark {
    fn letter(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// Each sign, with the best known of the currencies that it stands for.
const SIGNS: [(&str, &str); 7] = [
    ("$", "USD"),
    ("€", "EUR"),
    ("£", "GBP"),
    ("¥", "JPY"),
    ("₩", "KRW"),
    ("원", "KRW"),
    ("₹", "INR"),
];

/// Whether a currency, as a file names it or by its sign, can be the one with this code.
pub(super) fn may_mean(written: &str, code: &str) -> bool {
    match SIGNS.iter().find(|(sign, _)| *sign == written) {
        Some((_, usual)) => *usual == code || SIGNS.iter().all(|(_, other)| *other != code),
        None => written.is_empty() || written.eq_ignore_ascii_case(code),
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum AmountFault {
    /// It depends on the decimal mark, which is not known.
    Ambiguous,
    Malformed(String),
}

#[derive(Debug, PartialEq)]
pub(super) struct WrittenAmount<'a> {
    pub amount: Amount,
    /// The currency's code or sign, or nothing.
    pub unit: &'a str,
}

/// The text before the number, the number, and the text after it.
fn split(cell: &str) -> Option<(&str, &str, &str)> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (first, last) = (cell.find(is_digit)?, cell.rfind(is_digit)?);
    let first = first - usize::from(cell[..first].ends_with(['.', ',']));
    Some((&cell[..first], &cell[first..=last], &cell[last + 1..]))
}

/// The decimal mark that a cell can only have been written with.
pub(super) fn evident_mark(cell: &str) -> Option<DecimalMark> {
    let (_, number, _) = split(cell)?;
    let (before, after) = number.rsplit_once(['.', ','])?;
    let last = if number[before.len()..].starts_with('.') {
        DecimalMark::Point
    } else {
        DecimalMark::Comma
    };
    if before.contains(last.letter()) {
        return Some(last.other());
    }
    let may_group = after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0');
    (!may_group).then_some(last)
}

/// `None` for an empty cell, and for the dash that an accountant's format shows for zero.
pub(super) fn read(
    cell: &str,
    mark: Option<DecimalMark>,
) -> Result<Option<WrittenAmount<'_>>, AmountFault> {
    const MINUS: [char; 4] = ['-', '−', '–', '—'];
    let malformed = || {
        let example = if mark == Some(DecimalMark::Comma) { "1234,50" } else { "1234.50" };
        AmountFault::Malformed(format!("must be a number such as {example}"))
    };
    let is_ornament =
        |letter: char| letter.is_whitespace() || MINUS.contains(&letter) || "+()".contains(letter);
    let Some((before, number, after)) = split(cell) else {
        let rest = cell.trim_matches(is_ornament);
        let is_dash = cell.contains(MINUS) && SIGNS.iter().any(|(sign, _)| *sign == rest);
        return if rest.is_empty() || is_dash { Ok(None) } else { Err(malformed()) };
    };
    if number.contains("E+") || number.contains("e+") {
        let problem =
            "has been rounded by a spreadsheet: format the column as a number, and save again";
        return Err(AmountFault::Malformed(problem.into()));
    }
    let (mut minuses, mut units) = (0, [before, after].map(|text| text.trim_matches(is_ornament)));
    minuses += before.matches(MINUS).count() + after.matches(MINUS).count();
    match (before.contains('('), after.contains(')')) {
        (true, true) => minuses += 1,
        (false, false) => {}
        _ => return Err(malformed()),
    }
    if let Some(side) = ["cr", "dr"].iter().position(|side| units[1].eq_ignore_ascii_case(side)) {
        (minuses, units[1]) = (2 * minuses + side, "");
    }
    let unit = match units {
        [unit, ""] | ["", unit] if minuses <= 1 => unit,
        _ => return Err(malformed()),
    };
    let mark = match mark.or_else(|| evident_mark(cell)) {
        None if number.contains(['.', ',']) => return Err(AmountFault::Ambiguous),
        mark => mark.unwrap_or(DecimalMark::Point),
    };
    let plain = plain(number, mark, minuses == 1).ok_or_else(malformed)?;
    let amount = plain.parse().map_err(|error| AmountFault::Malformed(format!("{error}")))?;
    Ok(Some(WrittenAmount { amount, unit }))
}

/// The number as the book's calls take it. `None` if its digits are not grouped as any country's.
fn plain(number: &str, mark: DecimalMark, negative: bool) -> Option<String> {
    let (number, exponent) = match number.split_once("E-").or_else(|| number.split_once("e-")) {
        Some((number, exponent)) => (number, Some(exponent)),
        None => (number, None),
    };
    let (whole, decimals) = number.split_once(mark.letter()).unwrap_or((number, "0"));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let mut plain = String::from(if negative { "-0" } else { "0" });
    if is_digits(whole) {
        plain.push_str(whole);
    } else {
        let groups = Vec::from_iter(whole.split(|letter: char| {
            letter == mark.other().letter() || letter.is_whitespace() || "'’".contains(letter)
        }));
        let [first, middle @ .., last] = &groups[..] else { return None };
        // India groups by two above the thousands.
        let grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && middle.iter().all(|group| (2..=3).contains(&group.len()))
            && last.len() == 3;
        plain.extend((grouped && groups.iter().all(|group| is_digits(group))).then_some(groups)?);
    }
    plain.extend([".", is_digits(decimals).then_some(decimals)?]);
    plain.extend(exponent.into_iter().flat_map(|exponent| ["E-", exponent]));
    Some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(cell: &str, mark: Option<DecimalMark>) -> String {
        match read(cell, mark) {
            Ok(Some(WrittenAmount { amount, unit })) => format!("{amount}{unit}"),
            Ok(None) => "blank".into(),
            Err(AmountFault::Ambiguous) => "ambiguous".into(),
            Err(AmountFault::Malformed(_)) => "malformed".into(),
        }
    }

    #[test]
    fn each_way_to_write_an_amount_is_read_or_refused() {
        let cases = [
            ("1234.5", "1234.5|1,234.50|1.234,50|1 234,5|1\u{202f}234,50|1'234.50|+1234.500 CR"),
            ("-12", "-12|−12.00|(12.00)|12.00-|12 DR|- 12"),
            ("-12$", "-$12.00|$-12|($12)|$ (12.00)"),
            ("12EUR", "12,00 EUR|EUR 12"),
            ("1234567", "1,234,567|1.234.567|12,34,567"),
            ("0.125", "0.125|0,125|.125|125E-3|1.25e-1"),
            ("blank", "|-|$ -"),
            ("ambiguous", "1,234|1.234|-999.000"),
            ("malformed", "n/a|1.2E+11|1,23,4|12.3.4|1 2|--1|(1|-1 DR|$1 USD|1-2|1e5|2024-01-31"),
        ];
        for (expected, cells) in cases {
            for cell in cells.split('|') {
                assert_eq!(shown(cell, None), expected, "{cell}");
            }
        }
    }

    #[test]
    fn a_files_mark_decides_what_a_cell_cannot_and_refuses_the_other() {
        let under = |mark| ["1,234", "12.50"].map(|cell| shown(cell, Some(mark)));
        assert_eq!(under(DecimalMark::Point), ["1234", "12.5"]);
        assert_eq!(under(DecimalMark::Comma), ["1.234", "malformed"]);
    }
}
