//! Decimal numbers as text, for amounts of any width.

/// A number that was written as `-12.50` or `1E-8`.
pub(crate) struct DecimalText {
    /// `+` or `-`, if it was written with one.
    pub sign: Option<char>,
    /// Every digit that was written, without the point.
    pub digits: String,
    /// The power of ten after the `E`, or 0.
    pub exponent: i32,
    /// How many of `digits` are decimals once the exponent is applied. Below zero, that many zeros
    /// follow them.
    pub decimals: i64,
}

impl DecimalText {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent: i32 = exponent.parse().ok()?;
        let sign = number.chars().next().filter(|first| matches!(first, '+' | '-'));
        let unsigned = &number[usize::from(sign.is_some())..];
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, fraction].concat();
        let decimals = fraction.len() as i64 - i64::from(exponent);
        let valid = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        valid.then_some(Self { sign, digits, exponent, decimals })
    }

    /// The digits without zeros at either end, and how many of those are decimals. Zero has none.
    pub(crate) fn significant(&self) -> (&str, i64) {
        let trimmed = self.digits.trim_end_matches('0');
        let decimals = self.decimals - (self.digits.len() - trimmed.len()) as i64;
        (trimmed.trim_start_matches('0'), if trimmed.is_empty() { 0 } else { decimals })
    }
}

/// Writes an integer with a point before its last `scale` digits.
pub(crate) fn with_point(integer: &str, scale: usize) -> String {
    let (sign, digits) = integer.split_at(usize::from(integer.starts_with('-')));
    let digits = format!("{digits:0>width$}", width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    let point = if scale == 0 { "" } else { "." };
    format!("{sign}{whole}{point}{fraction}")
}
