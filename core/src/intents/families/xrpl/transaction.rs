//! XRPL transactions: what to sign, and whether the signed bytes say just that.

mod binary;
mod compare;
mod definitions;

use serde_json::{Value, json};
use sha2::{Digest, Sha512};

use crate::intents::machine::IntentMachine;
use crate::intents::model::json::{check_as_requested, hex_eq, number};
use crate::intents::model::{ChainFamily, ChainText, Fees, IntentPlan, Parsed, Signed};
use crate::wire::{Invalid, invalid};

const MAX_BYTES: usize = 64 << 10;

/// The fields that the book sets, so a payload must not. The last three apply only to a movement.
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
pub(crate) fn check_token(text: &str) -> Result<String, Invalid> {
    let (code, issuer) = text.split_once('.').unwrap_or_default();
    let standard = code.len() == 3 && code != "XRP" && code.bytes().all(|b| b.is_ascii_graphic());
    let long = code.len() == 40 && code.bytes().all(|b| matches!(b, b'0'..=b'9' | b'A'..=b'F'));
    Invalid::ensure(standard || long, "must be a currency code, a dot and the issuer's address")?;
    ChainText::from(issuer).address(ChainFamily::Xrpl).map(|issuer| format!("{code}.{issuer}"))
}

pub(crate) fn check_plan(plan: &IntentPlan, wallet: &str) -> Result<(), Invalid> {
    let payload = plan.payload();
    let kind = payload.get("TransactionType");
    let reserved = match plan.movements.as_slice() {
        [] if kind.is_some() => &RESERVED[..6],
        [] => return Err(invalid("payload", "needs a TransactionType when there is no movement")),
        [only] if only.source == wallet && kind.is_none_or(|kind| kind == "Payment") => &RESERVED,
        _ => return Err(invalid("movements", "must be at most one payment from the wallet")),
    };
    let conflict = reserved.iter().find(|name| payload.get(name).is_some());
    conflict.map_or(Ok(()), |name| Err(invalid("payload", format_args!("cannot set {name}"))))
}

/// Adds the tag of a destination's X-address to the payload, which must not have another.
pub(crate) fn add_destination_tag(plan: &mut IntentPlan, tag: u32) -> Result<(), Invalid> {
    let mut payload = plan.payload();
    let given = &payload["DestinationTag"];
    if !given.is_null() && number(given, "tag") != Ok(tag.into()) {
        return Err(invalid("payload", "has another DestinationTag than the X-address"));
    }
    payload["DestinationTag"] = tag.into();
    plan.payload = Some(payload.to_string());
    Ok(())
}

pub(super) fn unsigned(machine: &IntentMachine, fees: Fees) -> Value {
    requested_fields(machine, fees, machine.cancelling())
}

fn requested_fields(machine: &IntentMachine, fees: Fees, cancels: bool) -> Value {
    let mut fields = machine.plan.payload();
    if cancels {
        fields = json!({ "TransactionType": "AccountSet" });
    } else if let Some(movement) = machine.plan.movements.first() {
        fields["TransactionType"] = "Payment".into();
        fields["Destination"] = movement.destination.as_str().into();
        fields["Amount"] = match movement.token.as_ref().and_then(|token| token.split_once('.')) {
            Some((code, issuer)) => {
                json!({ "currency": code, "issuer": issuer, "value": movement.amount })
            }
            None => json!(movement.amount),
        };
    }
    fields["Account"] = machine.wallet.address.as_str().into();
    fields["Sequence"] = machine.attempt().nonce.into();
    fields["LastLedgerSequence"] = machine.attempt().window_bounds().1.into();
    fields["Fee"] = fees.max.to_string().into();
    if let Some(network) = machine.network.chain_id {
        fields["NetworkID"] = network.into();
    }
    fields
}

/// Refuses bytes that lack, change or add any field. A library that fills in fields by itself would
/// move the sequence or the last ledger, and a proof of expiry would then be about other bytes.
fn check_bytes(asked: &Value, bytes: &[u8]) -> Parsed<()> {
    let fields = binary::parse(bytes).filter(|fields| !fields.is_empty()).zip(asked.as_object());
    let (mut fields, asked) =
        fields.ok_or("the answer must be a signed transaction in hexadecimal")?;
    // Without a `chain_id` the signer may name the network, which only binds the bytes to it.
    if !asked.contains_key("NetworkID") {
        fields.retain(|field| Some(field.id) != definitions::field_id("NetworkID"));
    }
    compare::check_fields(asked, &fields)?;
    let has = |name: &str| fields.iter().any(|field| Some(field.id) == definitions::field_id(name));
    check_as_requested(&[("TxnSignature", has("TxnSignature") || has("Signers"))])
}

pub(super) fn check_signed(machine: &IntentMachine, fees: Fees, answer: &Value) -> Parsed<Signed> {
    let bytes = answer.as_str().and_then(|text| hex::decode(text).ok());
    let bytes = bytes.filter(|bytes| bytes.len() <= MAX_BYTES).unwrap_or_default();
    check_bytes(&unsigned(machine, fees), &bytes)?;
    let hash = Sha512::new().chain_update(b"TXN\0").chain_update(&bytes).finalize();
    Ok(Signed { hash: hex::encode_upper(&hash[..32]), raw: hex::encode_upper(&bytes), fees })
}

/// Checks the stored bytes of the payment with this hash again. An earlier release accepted signed
/// bytes that lacked a requested tag, and such a payment must not be confirmed.
pub(super) fn check_stored(machine: &IntentMachine, hash: &Value) -> Parsed<()> {
    let mut stored = machine.attempt().candidates.iter().map(|candidate| &candidate.signed);
    match stored.find(|signed| hex_eq(hash, &signed.hash) && !signed.raw.is_empty()) {
        Some(Signed { raw, fees, .. }) => check_bytes(
            &requested_fields(machine, *fees, false),
            &hex::decode(raw).unwrap_or_default(),
        ),
        None => Ok(()),
    }
}
