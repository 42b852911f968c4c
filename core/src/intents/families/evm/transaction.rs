//! Signed EVM transactions: their hash, and whether they say what was asked.

use alloy_rlp::{EMPTY_STRING_CODE, Encodable, Header, PayloadView};
use ethnum::U256;
use k256::ecdsa::{RecoveryId, Signature, VerifyingKey};
use serde_json::{Value, json};

use super::call::next_call;
use crate::Error;
use crate::intents::machine::IntentMachine;
use crate::intents::model::json::check_as_requested;
use crate::intents::model::{
    ChainText, Fees, Parsed, Signed, checksummed, hex_quantity, keccak, to_hex, unhex,
};
use crate::wire::{Field, invalid, request};

const DYNAMIC_FEE: u8 = 2;
const BLOB: u8 = 3;
/// The least gas limit of a cancellation, which is sent even if the node gives no estimate.
pub(super) const MIN_CANCEL_GAS: i64 = 100_000;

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
    let fields = rlp_items(body).filter(|fields| fields.len() >= 4);
    let fields = fields.ok_or_else(|| invalid("raw", "is not a signed transaction"))?;
    let wrapped = kind == [BLOB] && rlp_items(fields[0]).is_some();
    Ok(to_hex(keccak([kind, if wrapped { fields[0] } else { body }].concat())))
}

/// The items of an RLP list that fills `bytes`, each still encoded.
fn rlp_items(mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
    match Header::decode_raw(&mut bytes) {
        Ok(PayloadView::List(rlp_items)) if bytes.is_empty() => Some(rlp_items),
        _ => None,
    }
}

pub(super) fn gas(machine: &IntentMachine) -> Option<i64> {
    let payment = machine.plan.gas_limit.or(machine.attempt().gas);
    let cancellation = machine.attempt().cancel_gas.or(Some(MIN_CANCEL_GAS));
    if machine.cancelling() { cancellation } else { payment }
}

/// The call without nonce, gas or fees, as `eth_estimateGas` takes it.
pub(super) fn message(machine: &IntentMachine) -> Value {
    let call = next_call(machine);
    let mut message = json!({
        "from": checksummed(&machine.wallet.address),
        "value": hex_quantity(call.value.whole().unwrap_or_default()),
        "data": call.data,
    });
    if let Some(to) = call.to {
        message["to"] = checksummed(&to).into();
    }
    message
}

/// The numbers that the signed bytes begin with, in their order.
fn numbers(machine: &IntentMachine, fees: Fees) -> Vec<(&'static str, i64)> {
    let nonce = ("nonce", machine.attempt().nonce.unwrap_or_default());
    let gas = ("gas", gas(machine).unwrap_or_default());
    if fees.legacy {
        return vec![nonce, ("gasPrice", fees.max), gas];
    }
    let chain = ("chainId", machine.network.chain_id.unwrap_or_default());
    vec![chain, nonce, ("maxPriorityFeePerGas", fees.tip), ("maxFeePerGas", fees.max), gas]
}

/// A legacy transaction has no `type`, since eth-account refuses the type 0.
pub(super) fn unsigned(machine: &IntentMachine, fees: Fees) -> Value {
    let mut unsigned = message(machine);
    if !fees.legacy {
        unsigned["type"] = hex_quantity(DYNAMIC_FEE).into();
    }
    unsigned["chainId"] = hex_quantity(machine.network.chain_id.unwrap_or_default()).into();
    for (name, number) in numbers(machine, fees) {
        unsigned[name] = hex_quantity(number).into();
    }
    unsigned
}

/// Recovers the address that signed the list of encoded fields in `payload`, after the type's byte.
fn recover_sender(kind: &[u8], payload: &[u8], [r, s]: [&[u8]; 2], odd: bool) -> Option<String> {
    let scalar = |mut field: &[u8]| {
        let digits = Header::decode_bytes(&mut field, false).ok()?;
        let mut scalar = [0_u8; 32];
        scalar[32_usize.checked_sub(digits.len())?..].copy_from_slice(digits);
        Some(scalar)
    };
    let signature = Signature::from_scalars(scalar(r)?, scalar(s)?).ok()?;
    let mut signed = kind.to_vec();
    Header { list: true, payload_length: payload.len() }.encode(&mut signed);
    signed.extend(payload);
    let parity = RecoveryId::new(odd, false);
    let key = VerifyingKey::recover_from_prehash(&keccak(signed), &signature, parity).ok()?;
    Some(to_hex(&keccak(&key.to_encoded_point(false).as_bytes()[1..])[12..]))
}

pub(super) fn check_signed(machine: &IntentMachine, fees: Fees, answer: &Value) -> Parsed<Signed> {
    let bytes = answer.as_str().and_then(unhex).ok_or("the signed bytes must be 0x text")?;
    let (kind, count, name): (&[u8], _, _) = match fees.legacy {
        true => (&[], 9, "legacy transaction"),
        false => (&[DYNAMIC_FEE], 12, "transaction of type 2"),
    };
    let fields = bytes.strip_prefix(kind).and_then(rlp_items).filter(|it| it.len() == count);
    let fields = fields.ok_or_else(|| format!("the bytes are not a signed {name}"))?;
    let content = |index: usize| Header::decode_bytes(&mut &*fields[index], false).ok();
    let has_number = |index: usize, number: U256| {
        let digits = number.to_be_bytes();
        content(index) == Some(&digits[number.leading_zeros() as usize / 8..])
    };
    let has_hex = |index: usize, text: &str| content(index).is_some_and(|it| to_hex(it) == text);

    let numbers = numbers(machine, fees);
    for (index, (name, number)) in numbers.iter().enumerate() {
        check_as_requested(&[(name, has_number(index, number.unsigned_abs().into()))])?;
    }
    let (to, v, call) = (numbers.len(), count - 3, next_call(machine));
    let (mut payload, mut even, mut v_name) = (fields[..v].concat(), U256::ZERO, "yParity");
    // EIP-155 signs the chain id and two zeros, and stores the id with the parity.
    if fees.legacy {
        let chain = machine.network.chain_id.unwrap_or_default().unsigned_abs();
        chain.encode(&mut payload);
        payload.extend([EMPTY_STRING_CODE; 2]);
        (even, v_name) = (U256::from(chain) * 2 + 35, "chainId");
    }
    let odd = has_number(v, even + 1);
    let sender = recover_sender(kind, &payload, [fields[v + 1], fields[v + 2]], odd);
    check_as_requested(&[
        ("to", has_hex(to, call.to.as_deref().unwrap_or("0x"))),
        ("value", has_number(to + 1, call.value.whole().unwrap_or_default())),
        ("data", has_hex(to + 2, &call.data)),
        ("accessList", fees.legacy || rlp_items(fields[8]).is_some_and(|list| list.is_empty())),
        (v_name, odd || has_number(v, even)),
        // Bytes that another account signed would not use our nonce, so they could still pay after
        // the funds were released.
        ("from", sender.as_ref() == Some(&machine.wallet.address)),
    ])?;
    Ok(Signed { hash: to_hex(keccak(&bytes)), raw: to_hex(&bytes), fees })
}
