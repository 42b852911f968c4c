//! Signed EVM transactions: their hash, and whether they say what was asked.

use alloy_rlp::{Header, PayloadView};
use ethnum::U256;
use k256::ecdsa::{RecoveryId, Signature, VerifyingKey};
use serde_json::{Value, json};

use super::{call, quantity};
use crate::Error;
use crate::intents::ChainText;
use crate::intents::course::Course;
use crate::intents::encoding::{checksummed, keccak, to_hex, unhex};
use crate::intents::json::{Read, as_asked};
use crate::intents::progress::{Fees, Signed};
use crate::wire::{Field, invalid, request};

const DYNAMIC_FEE: u8 = 2;
const BLOB: u8 = 3;
/// Enough for a transfer to oneself, also where the account has code or a rollup charges more.
const CANCEL_GAS: i64 = 100_000;

request! {
    /// The hash of a signed EVM transaction of any type, which is known before it is sent. A blob
    /// transaction may have its sidecar.
    pub struct HashEvmTransaction {
        /// The signed bytes, as `0x` text of up to 4 MiB.
        raw: ChainText,
    }
}

/// Runs [`HashEvmTransaction`].
pub fn evm_transaction_hash(input: HashEvmTransaction) -> Result<String, Error> {
    input.check()?;
    let bytes = input.raw.bytes().map_err(|e| e.within("raw"))?;
    let (kind, body) = bytes.split_at(usize::from(bytes.first().is_some_and(|kind| *kind < 0x80)));
    let fields = items(body).filter(|fields| fields.len() >= 4);
    let fields = fields.ok_or_else(|| invalid("raw", "is not a signed transaction"))?;
    let wrapped = kind == [BLOB] && items(fields[0]).is_some();
    Ok(to_hex(keccak([kind, if wrapped { fields[0] } else { body }].concat())))
}

/// The items of an RLP list that fills `bytes`, each still encoded.
fn items(mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
    match Header::decode_raw(&mut bytes) {
        Ok(PayloadView::List(items)) if bytes.is_empty() => Some(items),
        _ => None,
    }
}

pub(super) fn gas(course: &Course) -> Option<i64> {
    let payment = course.plan.gas_limit.or(course.attempt().gas);
    if course.cancelling() { Some(CANCEL_GAS) } else { payment }
}

/// The call alone, as `eth_estimateGas` takes it.
pub(super) fn message(course: &Course) -> Value {
    let call = call(course);
    let mut message = json!({
        "from": checksummed(&course.wallet.address),
        "value": quantity(call.value.whole().unwrap_or_default()),
        "data": call.data,
    });
    if let Some(to) = call.to {
        message["to"] = checksummed(&to).into();
    }
    message
}

fn numbers(course: &Course, fees: Fees) -> [(&'static str, i64); 5] {
    [
        ("chainId", course.network.chain_id.unwrap_or_default()),
        ("nonce", course.attempt().nonce.unwrap_or_default()),
        ("maxPriorityFeePerGas", fees.tip),
        ("maxFeePerGas", fees.max),
        ("gas", gas(course).unwrap_or_default()),
    ]
}

pub(super) fn unsigned(course: &Course, fees: Fees) -> Value {
    let mut unsigned = message(course);
    unsigned["type"] = quantity(DYNAMIC_FEE).into();
    for (name, number) in numbers(course, fees) {
        unsigned[name] = quantity(number).into();
    }
    unsigned
}

/// Whose key signed the twelve fields of a transaction of type 2.
fn sender(fields: &[&[u8]], odd: bool) -> Option<String> {
    let scalar = |mut field: &[u8]| {
        let digits = Header::decode_bytes(&mut field, false).ok()?;
        let mut scalar = [0_u8; 32];
        scalar[32_usize.checked_sub(digits.len())?..].copy_from_slice(digits);
        Some(scalar)
    };
    let signature = Signature::from_scalars(scalar(fields[10])?, scalar(fields[11])?).ok()?;
    let (payload, mut signed) = (fields[..9].concat(), vec![DYNAMIC_FEE]);
    Header { list: true, payload_length: payload.len() }.encode(&mut signed);
    signed.extend(payload);
    let parity = RecoveryId::new(odd, false);
    let key = VerifyingKey::recover_from_prehash(&keccak(signed), &signature, parity).ok()?;
    Some(to_hex(&keccak(&key.to_encoded_point(false).as_bytes()[1..])[12..]))
}

pub(super) fn signed(course: &Course, fees: Fees, answer: &Value) -> Read<Signed> {
    let bytes = answer.as_str().and_then(unhex).ok_or("the signed bytes must be 0x text")?;
    let fields = bytes.strip_prefix(&[DYNAMIC_FEE]).and_then(items);
    let fields = fields.filter(|fields| fields.len() == 12);
    let fields = fields.ok_or("the bytes are not a signed transaction of type 2")?;
    let content = |index: usize| Header::decode_bytes(&mut &*fields[index], false).ok();
    let holds = |index: usize, number: U256| {
        let digits = number.to_be_bytes();
        content(index) == Some(&digits[number.leading_zeros() as usize / 8..])
    };
    let spells = |index: usize, text: &str| content(index).is_some_and(|it| to_hex(it) == text);

    for (index, (name, number)) in numbers(course, fees).into_iter().enumerate() {
        as_asked(&[(name, holds(index, number.unsigned_abs().into()))])?;
    }
    let call = call(course);
    as_asked(&[
        ("to", spells(5, call.to.as_deref().unwrap_or("0x"))),
        ("value", holds(6, call.value.whole().unwrap_or_default())),
        ("data", spells(7, &call.data)),
        ("accessList", items(fields[8]).is_some_and(|list| list.is_empty())),
        ("yParity", holds(9, U256::ZERO) || holds(9, U256::ONE)),
        // Another account's bytes would be outside our slot, and stay payable after a release.
        ("from", sender(&fields, holds(9, U256::ONE)).as_ref() == Some(&course.wallet.address)),
    ])?;
    Ok(Signed { hash: to_hex(keccak(&bytes)), raw: to_hex(&bytes), fees })
}
