//! XRPL transactions: what to sign, and whether the signed bytes keep to their slot.

use serde_json::{Value, json};
use sha2::{Digest, Sha512};

use crate::api::request::{Invalid, invalid};
use crate::chain::course::Course;
use crate::chain::json::{Read, as_asked};
use crate::chain::plan::Plan;
use crate::chain::progress::{Fees, Signed};
use crate::chain::{ChainFamily, ChainText};

const MOST_BYTES: usize = 64 << 10;

/// The fields that make up a slot or a movement.
const RESERVED: [&str; 9] = [
    "Account",
    "Sequence",
    "TicketSequence",
    "LastLedgerSequence",
    "Fee",
    "NetworkID",
    "Destination",
    "Amount",
    "DeliverMax",
];

/// Checks a token that is written as `USD.rIssuer`.
pub(in crate::chain) fn token(text: &str) -> Result<String, Invalid> {
    let (code, issuer) = text.split_once('.').unwrap_or_default();
    let standard = code.len() == 3 && code != "XRP" && code.bytes().all(|b| b.is_ascii_graphic());
    let long = code.len() == 40 && code.bytes().all(|b| matches!(b, b'0'..=b'9' | b'A'..=b'F'));
    Invalid::unless(standard || long, "must be a currency code, a dot and the issuer's address")?;
    ChainText::from(issuer).address(ChainFamily::Xrpl).map(|_| text.into())
}

pub(in crate::chain) fn check_plan(plan: &Plan, wallet: &str) -> Result<(), Invalid> {
    let payload = plan.payload();
    let kind = payload.get("TransactionType");
    let reserved = match plan.movements.as_slice() {
        [] if kind.is_some() => &RESERVED[..6],
        [] => return Err(invalid("payload", "needs a TransactionType when there is no movement")),
        [only] if only.source == wallet && kind.is_none_or(|kind| kind == "Payment") => &RESERVED,
        _ => return Err(invalid("movements", "must be at most one payment from the wallet")),
    };
    let taken = reserved.iter().find(|name| payload.get(name).is_some());
    taken.map_or(Ok(()), |name| Err(invalid("payload", format_args!("cannot set {name}"))))
}

pub(super) fn unsigned(course: &Course, fees: Fees) -> Value {
    let mut fields = course.plan.payload();
    if course.cancelling() {
        fields = json!({ "TransactionType": "AccountSet" });
    } else if let Some(movement) = course.plan.movements.first() {
        fields["TransactionType"] = "Payment".into();
        fields["Destination"] = movement.destination.as_str().into();
        fields["Amount"] = match movement.token.as_ref().and_then(|token| token.split_once('.')) {
            Some((code, issuer)) => {
                json!({ "currency": code, "issuer": issuer, "value": movement.amount })
            }
            None => json!(movement.amount),
        };
    }
    fields["Account"] = course.wallet.address.as_str().into();
    fields["Sequence"] = course.attempt().nonce.into();
    fields["LastLedgerSequence"] = course.attempt().span().1.into();
    fields["Fee"] = fees.max.to_string().into();
    if let Some(network) = course.network.chain_id {
        fields["NetworkID"] = network.into();
    }
    fields
}

/// A field's type code, and its code within that type.
type FieldId = (u8, u8);

/// Fields are sorted by type, and integers, hashes, amounts, blobs and accounts come first.
fn leading_fields(mut bytes: &[u8]) -> Option<Vec<(FieldId, &[u8])>> {
    let mut fields = Vec::new();
    while let Some(&header) = bytes.split_off_first()
        && let kind @ 1..=8 = header >> 4
    {
        let code = if header & 15 == 0 { *bytes.split_off_first()? } else { header & 15 };
        let size = match (kind, *bytes.first()?) {
            (1..=5, _) => 1 << kind,
            (7.., _) => match usize::from(*bytes.split_off_first()?) {
                short @ ..=192 => short,
                high @ 193..=240 => {
                    193 + (high - 193) * 256 + usize::from(*bytes.split_off_first()?)
                }
                _ => return None,
            },
            (_, 0x80..) => 48,
            (_, flags) if flags & 0x20 != 0 => 33,
            _ => 8,
        };
        fields.push(((kind, code), bytes.split_off(..size)?));
    }
    Some(fields)
}

/// A library that fills in fields by itself would move the sequence or the last ledger, and a
/// proof of expiry would then be about other bytes.
pub(super) fn signed(course: &Course, fees: Fees, answer: &Value) -> Read<Signed> {
    let bytes = answer.as_str().and_then(|text| hex::decode(text).ok());
    let bytes = bytes.filter(|bytes| bytes.len() <= MOST_BYTES).unwrap_or_default();
    let fields = leading_fields(&bytes).filter(|fields| !fields.is_empty());
    let fields = fields.ok_or("the answer must be a signed transaction in hexadecimal")?;
    let number = |id: FieldId| {
        let (_, digits) =
            fields.iter().find(|(found, digits)| *found == id && digits.len() <= 8)?;
        Some(digits.iter().fold(0_i64, |number, byte| number << 8 | i64::from(*byte)))
    };
    let kind = match (course.cancelling(), course.plan.movements.is_empty()) {
        (true, _) => Some(3),
        (false, false) => Some(0),
        (false, true) => number((1, 2)),
    };
    let wallet = bs58::decode(&course.wallet.address).with_alphabet(bs58::Alphabet::RIPPLE);
    let wallet = wallet.into_vec().unwrap_or_default();
    let account = fields.iter().find(|(id, _)| *id == (8, 1)).map(|(_, account)| *account);
    as_asked(&[
        ("Account", account == wallet.get(1..21)),
        ("TransactionType", number((1, 2)) == kind),
        ("Sequence", number((2, 4)) == course.attempt().nonce),
        ("LastLedgerSequence", number((2, 27)) == Some(course.attempt().span().1)),
        // The second bit of an XRP amount says that it is positive.
        ("Fee", number((6, 8)) == Some(1 << 62 | fees.max)),
    ])?;
    let hash = Sha512::new().chain_update(b"TXN\0").chain_update(&bytes).finalize();
    Ok(Signed { hash: hex::encode_upper(&hash[..32]), raw: hex::encode_upper(&bytes), fees })
}
