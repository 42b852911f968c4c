//! Amounts, times and durations as fields of a request.

use serde_json::value::RawValue;

use super::{Digest, Field, Invalid, inline_schema};
use crate::value::{Amount, Duration, Time};
#[cfg(feature = "manifest")]
use crate::value::{Money, Total};

impl Field for Amount {
    /// An integer literal is read from its own digits, so it is exact at any size.
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        let literal = json.get();
        let parsed = if literal.starts_with('"') {
            String::read(json)?.parse()
        } else if literal.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') {
            literal.parse()
        } else {
            return Err(Invalid::new("must be a decimal string or an exact integer, not a float"));
        };
        parsed.map_err(Invalid::new)
    }

    fn digest(&self, digest: &mut Digest) {
        let (digits, scale) = self.normalized();
        digest.bytes(&digits.to_le_bytes());
        digest.bytes(&scale.to_le_bytes());
    }
}

inline_schema!(Amount, { "type": "string", "format": "amount" });
inline_schema!(Money, { "type": "string", "format": "decimal" });
inline_schema!(Total, { "type": "string", "format": "decimal" });

impl Field for Time {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        String::read(json).unwrap_or_default().parse().map_err(Invalid::new)
    }

    fn check(&self) -> Result<(), Invalid> {
        self.in_range().map(drop).map_err(Invalid::new)
    }

    fn digest(&self, digest: &mut Digest) {
        digest.bytes(&self.millis().to_le_bytes());
    }
}

inline_schema!(Time, { "type": "string", "format": "date-time" });

impl Field for Duration {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        let parsed = String::read(json).ok().and_then(|text| Self::parse(&text));
        let forms = "a timedelta in Python, milliseconds in JavaScript, or text such as PT5M";
        parsed.ok_or_else(|| Invalid::new(format_args!("must be a duration: {forms}")))
    }

    fn check(&self) -> Result<(), Invalid> {
        Invalid::ensure(self.millis() > 0, "must be at least a millisecond")
    }

    fn digest(&self, digest: &mut Digest) {
        digest.bytes(&self.millis().to_le_bytes());
    }
}

inline_schema!(Duration, { "type": "string", "format": "duration" });
