//! ERC-4337 user operations. Only the signer knows how its account encodes a call, so the signer
//! builds the operation. The operation must contain the requested call, and its logs later show
//! whether it made the expected movements.

mod call_data;

use ethnum::U256;
use serde_json::{Value, json};

use super::call::next_call;
use super::execution::Execution;
use crate::intents::machine::IntentMachine;
use crate::intents::model::json::{check_as_requested, hex_eq, is_exact, number, uint256};
use crate::intents::model::{
    EntryPointVersion, Fees, MAX_RAW_BYTES, Parsed, Signed, checksummed, hex_quantity, keccak,
    padded, to_hex, unhex,
};

const USER_OPERATION_EVENT: &str =
    "0x49628fd1471006c1482da88028e9ce4dbb080b815c9b0344d39e5a8e6ec1419f";

type EntryPoint = (String, EntryPointVersion);
type Word = [u8; 32];

fn key(machine: &IntentMachine) -> U256 {
    machine.wallet.nonce_key.whole().unwrap_or_default()
}

fn nonce(machine: &IntentMachine) -> U256 {
    key(machine) << 64 | U256::from(machine.attempt().nonce.unwrap_or_default().unsigned_abs())
}

/// A call of the entry point's `getNonce(address,uint192)`.
pub(super) fn get_nonce(machine: &IntentMachine, entry_point: &str) -> Value {
    let data = format!("0x35567e1a{}{:064x}", padded(&machine.wallet.address), key(machine));
    json!({ "to": entry_point, "data": data })
}

/// The sequence number, which is the low 64 bits of what `getNonce` returns.
pub(super) fn sequence(nonce: &Value) -> Parsed<i64> {
    number(&uint256(nonce, "nonce")?.as_u64().into(), "sequence")
}

/// A filter for the wallet's operations from one block to another.
pub(super) fn events_in(machine: &IntentMachine, entry_point: &str, blocks: [i64; 2]) -> Value {
    let [first, last] = blocks.map(hex_quantity);
    let sender = format!("0x{}", padded(&machine.wallet.address));
    let topics = json!([USER_OPERATION_EVENT, null, sender]);
    json!({ "address": entry_point, "fromBlock": first, "toBlock": last, "topics": topics })
}

/// A word of a `UserOperationEvent`: nonce, success, gas cost or gas used.
fn event_word(log: &Value, index: usize) -> Option<U256> {
    let data = unhex(log["data"].as_str()?)?;
    Some(U256::from_be_bytes(*data.as_chunks().0.get(index)?))
}

/// The hashes of the operation and of its bundle, if the event is of the attempt's nonce.
pub(super) fn hashes_at_our_nonce<'a>(
    machine: &IntentMachine,
    log: &'a Value,
) -> Option<(&'a Value, &'a Value)> {
    (event_word(log, 0)? == nonce(machine)).then(|| (&log["topics"][1], &log["transactionHash"]))
}

/// What one operation did within a bundle. Its logs lie between its own event and the one before,
/// or the end of the bundle's validation.
pub(super) fn execution<'a>(
    logs: &'a [Value],
    entry_point: &str,
    hash: &str,
) -> Option<Execution<'a>> {
    let emits = |log: &Value, topic: &str| {
        hex_eq(&log["address"], entry_point) && hex_eq(&log["topics"][0], topic)
    };
    let end = logs
        .iter()
        .position(|log| emits(log, USER_OPERATION_EVENT) && hex_eq(&log["topics"][1], hash))?;
    let validated = to_hex(keccak("BeforeExecution()"));
    let before = logs[..end]
        .iter()
        .rposition(|log| emits(log, USER_OPERATION_EVENT) || emits(log, &validated));
    Some(Execution {
        succeeded: event_word(&logs[end], 1).map(|success| success != 0),
        logs: &logs[before.map_or(0, |before| before + 1)..end],
        fee: event_word(&logs[end], 2),
    })
}

pub(super) fn unsigned(machine: &IntentMachine, (address, _): &EntryPoint, fees: Fees) -> Value {
    let call = next_call(machine);
    let value = hex_quantity(call.value.whole().unwrap_or_default());
    let call = json!({ "to": call.to, "value": value, "data": call.data });
    json!({
        "chainId": hex_quantity(machine.network.chain_id.unwrap_or_default()),
        "entryPoint": checksummed(address),
        "sender": checksummed(&machine.wallet.address),
        "nonce": hex_quantity(nonce(machine)),
        "maxFeePerGas": hex_quantity(fees.max),
        "maxPriorityFeePerGas": hex_quantity(fees.tip),
        "call": if machine.cancelling() { Value::Null } else { call },
    })
}

/// Checks and hashes a signed operation. A bundler or a paymaster may need a higher fee than was
/// requested, so any fee up to the cap is accepted.
pub(super) fn check_signed(
    machine: &IntentMachine,
    entry_point: &EntryPoint,
    asked: Fees,
    operation: &Value,
) -> Parsed<Signed> {
    let fees = Fees {
        max: number(&operation["maxFeePerGas"], "maxFeePerGas")?,
        tip: number(&operation["maxPriorityFeePerGas"], "maxPriorityFeePerGas")?,
        legacy: asked.legacy,
    };
    if !is_exact(operation) {
        return Err("the signed operation must give numbers above 2^53 as text".into());
    }
    let (raw, encoded) = (operation.to_string(), bytes(operation, "callData")?);
    let has_call = match machine.cancelling() {
        // A cancellation releases the funds, so it must be unable to do anything.
        true => encoded.is_empty(),
        false => call_data::makes_call_once(&encoded, &next_call(machine), &machine.wallet.address),
    };
    check_as_requested(&[
        ("operation", raw.len() <= MAX_RAW_BYTES),
        ("sender", hex_eq(&operation["sender"], &machine.wallet.address)),
        ("nonce", uint256(&operation["nonce"], "nonce")? == nonce(machine)),
        ("maxFeePerGas", (asked.max..=machine.fee_cap()).contains(&fees.max)),
        ("maxPriorityFeePerGas", (asked.tip..=fees.max).contains(&fees.tip)),
        ("callData", has_call),
        ("signature", operation["signature"].is_string()),
    ])?;
    let chain = machine.network.chain_id.unwrap_or_default().unsigned_abs().into();
    Ok(Signed { hash: to_hex(hash(operation, entry_point, chain)?), raw, fees })
}

fn bytes(operation: &Value, name: &str) -> Parsed<Vec<u8>> {
    match &operation[name] {
        Value::Null => Ok(Vec::new()),
        given => given.as_str().and_then(unhex).ok_or_else(|| format!("{name} must be 0x text")),
    }
}

/// The entry point's `getUserOpHash`, from the form that `eth_sendUserOperation` takes.
fn hash(operation: &Value, (address, version): &EntryPoint, chain: U256) -> Parsed<Word> {
    let bytes = |name: &str| bytes(operation, name);
    let word = |name: &str| uint256(&operation[name], name).map(U256::to_be_bytes);
    let pair = |high: &str, low: &str| -> Parsed<Word> {
        let half = |name: &str| {
            let half = u128::try_from(uint256(&operation[name], name)?);
            half.map_err(|_| format!("{name} must fit in 128 bits"))
        };
        Ok(U256::from_words(half(high)?, half(low)?).to_be_bytes())
    };
    let (init_code, limits, paymaster) = if *version == EntryPointVersion::V6 {
        let limits = [
            "callGasLimit",
            "verificationGasLimit",
            "preVerificationGas",
            "maxFeePerGas",
            "maxPriorityFeePerGas",
        ];
        let limits = limits.into_iter().map(word).collect::<Parsed<_>>()?;
        (bytes("initCode")?, limits, bytes("paymasterAndData")?)
    } else {
        let (factory, mut paymaster) = (bytes("factory")?, bytes("paymaster")?);
        if factory.strip_prefix(&[0x77, 0x02]).is_some_and(|rest| rest.iter().all(|b| *b == 0)) {
            return Err("the hash of an operation with the EIP-7702 marker depends on state".into());
        }
        if !paymaster.is_empty() {
            paymaster.extend(pair("paymasterVerificationGasLimit", "paymasterPostOpGasLimit")?);
            paymaster.extend(bytes("paymasterData")?);
        }
        let limits = vec![
            pair("verificationGasLimit", "callGasLimit")?,
            word("preVerificationGas")?,
            pair("maxPriorityFeePerGas", "maxFeePerGas")?,
        ];
        let data = if factory.is_empty() { Vec::new() } else { bytes("factoryData")? };
        ([factory, data].concat(), limits, paymaster)
    };
    let head = [word("sender")?, word("nonce")?, keccak(init_code), keccak(bytes("callData")?)];
    let fields = [head.concat(), limits.concat(), keccak(paymaster).into()].concat();
    let address = uint256(&address.as_str().into(), "entry point")?.to_be_bytes();
    let chain = chain.to_be_bytes();
    Ok(match version {
        EntryPointVersion::V6 | EntryPointVersion::V7 => {
            keccak([keccak(fields), address, chain].concat())
        }
        EntryPointVersion::V8 => {
            let domain = "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)";
            let kind = "PackedUserOperation(address sender,uint256 nonce,bytes initCode,\
                bytes callData,bytes32 accountGasLimits,uint256 preVerificationGas,\
                bytes32 gasFees,bytes paymasterAndData)";
            let domain = [keccak(domain), keccak("ERC4337"), keccak("1"), chain, address];
            let content = keccak([&keccak(kind)[..], &fields].concat());
            keccak([&[0x19, 0x01][..], &keccak(domain.concat()), &content].concat())
        }
    })
}
