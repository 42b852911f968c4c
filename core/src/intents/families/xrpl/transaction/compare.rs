//! Whether the fields of signed bytes are those of a transaction's JSON, no more and no fewer.

use serde_json::{Map, Value};

use super::binary::{BinaryField, NO_ACCOUNT};
use super::definitions::*;
use crate::intents::model::json::{Parsed, check_as_requested};
use crate::intents::model::{ChainQuantity, XAddress};

/// The fields that signing adds.
const SIGNATURES: [&str; 6] = [
    "SigningPubKey",
    "TxnSignature",
    "Signers",
    "BatchSigners",
    "CounterpartySignature",
    "SponsorSignature",
];

/// `tfFullyCanonicalSig` has no effect any more, and some libraries still set it.
const CANONICAL_SIGNATURE: u64 = 1 << 31;

pub(super) fn check_fields(asked: &Map<String, Value>, signed: &[BinaryField]) -> Parsed<()> {
    let mut asked = canonical(asked);
    asked.retain(|name, value| !value.is_null() && !SIGNATURES.contains(&name.as_str()));
    let mut unmatched: Vec<&BinaryField> = signed.iter().collect();
    let mut names: Vec<&String> = asked.keys().collect();
    names.sort_by_key(|name| (field_id(name).is_none(), field_id(name)));
    for name in names {
        // A field that is newer than the definitions is known by its value alone.
        let (id, value) = (field_id(name), &asked[name]);
        let named = |field: &BinaryField| id.is_none_or(|id| id == field.id);
        match unmatched.iter().position(|field| named(field) && matches_field(field, name, value)) {
            Some(index) => drop(unmatched.remove(index)),
            None => {
                let absent = !signed.iter().any(|field| Some(field.id) == id);
                check_as_requested(&[(name, absent && is_default(name, value))])?;
            }
        }
    }
    for BinaryField { id: id @ (kind, code), bytes, .. } in unmatched {
        match field_name(*id) {
            Some(name) if SIGNATURES.contains(&name) => {}
            Some("Flags") if is_default("Flags", &big_endian(bytes).into()) => {}
            Some(name) => return Err(format!("the signer added {name}")),
            None => return Err(format!("the signer added field {code} of type {kind}")),
        }
    }
    Ok(())
}

/// Undoes the two spellings that only JSON has: `DeliverMax`, and a tag within an X-address.
fn canonical(asked: &Map<String, Value>) -> Map<String, Value> {
    let mut fields = asked.clone();
    if let Some(amount) = fields.remove("DeliverMax") {
        fields.entry("Amount").or_insert(amount);
    }
    for (name, tag_name) in [("Account", "SourceTag"), ("Destination", "DestinationTag")] {
        if let Some((_, Some(tag))) = asked.get(name).and_then(address) {
            fields.entry(tag_name).or_insert(tag.into());
        }
    }
    fields
}

/// Whether a field with this value means the same as no field.
fn is_default(name: &str, value: &Value) -> bool {
    match name {
        "Flags" => integer(value).is_some_and(|flags| flags & !CANONICAL_SIGNATURE == 0),
        _ => value.as_array().is_some_and(Vec::is_empty),
    }
}

fn matches_field(field: &BinaryField, name: &str, value: &Value) -> bool {
    let BinaryField { id: (kind, _), bytes, children } = field;
    let is = |expected: Option<Vec<u8>>| expected.as_deref() == Some(*bytes);
    match *kind {
        UINT8 | UINT16 | UINT32 | UINT64 => matches_integer(big_endian(bytes), *kind, name, value),
        INT32 => value.as_i64() == Some((big_endian(bytes) as i32).into()),
        NUMBER => {
            let (mantissa, exponent) = (big_endian(&bytes[..8]) as i64, big_endian(&bytes[8..]));
            matches_decimal(mantissa < 0, mantissa.unsigned_abs(), exponent as i32, value)
        }
        AMOUNT => matches_amount(bytes, value),
        ACCOUNT => is(account(value)),
        CURRENCY => is(currency(value)),
        ISSUE => is(issue(value)),
        BRIDGE => is(bridge(value)),
        PATHS => is(paths(value)),
        HASHES => is(value.as_array().and_then(|hashes| joined(hashes.iter().map(blob)))),
        OBJECT => matches_object(children, value),
        ARRAY => value.as_array().is_some_and(|items| {
            let same = |(child, item)| matches_object(std::slice::from_ref(child), item);
            items.len() == children.len() && children.iter().zip(items).all(same)
        }),
        _ => is(blob(value)),
    }
}

fn matches_object(signed: &[BinaryField], value: &Value) -> bool {
    value.as_object().is_some_and(|asked| check_fields(asked, signed).is_ok())
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

fn integer(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

fn matches_integer(signed: u64, kind: u8, name: &str, value: &Value) -> bool {
    // A type or a permission that is newer than the definitions may have any code.
    let coded = |code: Option<u32>| code.is_none_or(|code| u64::from(code) == signed);
    let decimal = integer(value) == Some(signed);
    match (name, value.as_str()) {
        ("TransactionType", Some(text)) => coded(transaction_type(text)),
        ("PermissionValue", Some(text)) => coded(permission(text)),
        ("Flags", _) => integer(value).is_some_and(|it| (it ^ signed) & !CANONICAL_SIGNATURE == 0),
        // Text for 64 bits is hexadecimal, except in the amounts of multi-purpose tokens.
        (_, Some(text)) if kind == UINT64 && !name.ends_with("Amount") => {
            u64::from_str_radix(text, 16) == Ok(signed)
        }
        _ => decimal,
    }
}

fn matches_decimal(negative: bool, mantissa: u64, exponent: i32, value: &Value) -> bool {
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    let Some(asked) = ChainQuantity::parse(text.trim_start_matches(['-', '+'])) else {
        return false;
    };
    if mantissa == 0 {
        return asked == 0.into();
    }
    negative == text.starts_with('-')
        && ChainQuantity::parse(&format!("{mantissa}e{exponent}")) == Some(asked)
}

/// The first three bits of an amount say whether it is of a token, whether it is positive, and
/// whether it is of a multi-purpose token.
fn matches_amount(bytes: &[u8], value: &Value) -> bool {
    let (head, negative) = (big_endian(&bytes[..8]), bytes[0] & 0x40 == 0);
    match bytes.len() {
        8 => matches_decimal(negative, head & !(1 << 62), 0, value),
        33 => {
            blob(&value["mpt_issuance_id"]).as_deref() == Some(&bytes[9..])
                && matches_decimal(negative, big_endian(&bytes[1..9]), 0, &value["value"])
        }
        _ => {
            let (mantissa, exponent) = (head & ((1 << 54) - 1), i32::from((head >> 54) as u8) - 97);
            issue(value).as_deref() == Some(&bytes[8..])
                && matches_decimal(negative, mantissa, exponent, &value["value"])
        }
    }
}

fn joined(parts: impl IntoIterator<Item = Option<Vec<u8>>>) -> Option<Vec<u8>> {
    parts.into_iter().collect::<Option<Vec<_>>>().map(|parts| parts.concat())
}

fn blob(value: &Value) -> Option<Vec<u8>> {
    hex::decode(value.as_str()?).ok()
}

/// The account and the tag in a classic address or an X-address.
fn address(value: &Value) -> Option<(Vec<u8>, Option<u32>)> {
    // Decoding base58 takes quadratic time.
    let text = value.as_str().filter(|text| text.len() < 50)?;
    if let Ok(XAddress { account, tag }) = XAddress::parse(text) {
        return Some((account.into(), tag));
    }
    let bytes = bs58::decode(text).with_alphabet(bs58::Alphabet::RIPPLE).into_vec().ok()?;
    (bytes.len() == 25).then(|| (bytes[1..21].into(), None))
}

fn account(value: &Value) -> Option<Vec<u8>> {
    address(value).map(|(account, _)| account)
}

fn currency(value: &Value) -> Option<Vec<u8>> {
    match value.as_str()? {
        "XRP" => Some(vec![0; 20]),
        code if code.len() == 3 => Some([&[0; 12], code.as_bytes(), &[0; 5]].concat()),
        _ => blob(value),
    }
}

fn issue(value: &Value) -> Option<Vec<u8>> {
    if let Some(id) = blob(&value["mpt_issuance_id"]) {
        let (sequence, issuer) = id.split_first_chunk()?;
        return Some([issuer, &NO_ACCOUNT, &u32::from_be_bytes(*sequence).to_le_bytes()].concat());
    }
    let issuer = value.get("issuer").map_or(Some(Vec::new()), account);
    joined([currency(&value["currency"]), issuer])
}

fn bridge(value: &Value) -> Option<Vec<u8>> {
    joined(["LockingChain", "IssuingChain"].map(|side| {
        let door = account(&value[format!("{side}Door")]);
        joined([Some(vec![20]), door, issue(&value[format!("{side}Issue")])])
    }))
}

fn paths(value: &Value) -> Option<Vec<u8>> {
    let path = |steps: &Value| joined(steps.as_array()?.iter().map(path_step));
    let paths = value.as_array()?.iter().map(path).collect::<Option<Vec<_>>>()?;
    Some([paths.join(&0xFF), vec![0]].concat())
}

fn path_step(step: &Value) -> Option<Vec<u8>> {
    let mut bytes = vec![0];
    for (flag, name) in [(0x01, "account"), (0x10, "currency"), (0x20, "issuer")] {
        if let Some(part) = step.get(name) {
            bytes[0] |= flag;
            bytes.extend(if name == "currency" { currency(part) } else { account(part) }?);
        }
    }
    Some(bytes)
}
