//! ERC-4337 user operations. Only the signer knows how its account encodes a call, so it builds the
//! operation. That must hold the call, and the logs then show whether it did what was asked.

mod call_data;

use ethnum::U256;
use serde_json::{Value, json};

use super::receipt::Execution;
use super::{call, quantity};
use crate::intents::EntryPointVersion;
use crate::intents::course::Course;
use crate::intents::encoding::{checksummed, keccak, padded, to_hex, unhex};
use crate::intents::json::{Read, as_asked, is, is_exact, number, wide};
use crate::intents::progress::{Fees, MAX_RAW_BYTES, Signed};

const EVENT: &str = "0x49628fd1471006c1482da88028e9ce4dbb080b815c9b0344d39e5a8e6ec1419f";

type EntryPoint = (String, EntryPointVersion);
type Word = [u8; 32];

fn key(course: &Course) -> U256 {
    course.wallet.nonce_key.whole().unwrap_or_default()
}

fn nonce(course: &Course) -> U256 {
    key(course) << 64 | U256::from(course.attempt().nonce.unwrap_or_default().unsigned_abs())
}

/// A call of the entry point's `getNonce(address,uint192)`.
pub(super) fn get_nonce(course: &Course, entry_point: &str) -> Value {
    let data = format!("0x35567e1a{}{:064x}", padded(&course.wallet.address), key(course));
    json!({ "to": entry_point, "data": data })
}

/// The sequence in what that returns.
pub(super) fn sequence(nonce: &Value) -> Read<i64> {
    number(&wide(nonce, "nonce")?.as_u64().into(), "sequence")
}

/// A filter for the wallet's operations in one block.
pub(super) fn events_in(course: &Course, entry_point: &str, height: i64) -> Value {
    let (block, sender) = (quantity(height), format!("0x{}", padded(&course.wallet.address)));
    let topics = json!([EVENT, null, sender]);
    json!({ "address": entry_point, "fromBlock": block, "toBlock": block, "topics": topics })
}

/// A word of a `UserOperationEvent`: nonce, success, gas cost or gas used.
fn event_word(log: &Value, index: usize) -> Option<U256> {
    let data = unhex(log["data"].as_str()?)?;
    Some(U256::from_be_bytes(*data.as_chunks().0.get(index)?))
}

/// The hashes of the operation and of its bundle, if the event is of the attempt's nonce.
pub(super) fn in_our_slot<'a>(course: &Course, log: &'a Value) -> Option<(&'a Value, &'a Value)> {
    (event_word(log, 0)? == nonce(course)).then(|| (&log["topics"][1], &log["transactionHash"]))
}

/// What one operation did within a bundle. Its logs lie between its own event and the one before,
/// or the end of the bundle's validation.
pub(super) fn execution<'a>(
    logs: &'a [Value],
    entry_point: &str,
    hash: &str,
) -> Option<Execution<'a>> {
    let emits =
        |log: &Value, topic: &str| is(&log["address"], entry_point) && is(&log["topics"][0], topic);
    let end = logs.iter().position(|log| emits(log, EVENT) && is(&log["topics"][1], hash))?;
    let validated = to_hex(keccak("BeforeExecution()"));
    let before = logs[..end].iter().rposition(|log| emits(log, EVENT) || emits(log, &validated));
    Some(Execution {
        succeeded: event_word(&logs[end], 1).map(|success| success != 0),
        logs: &logs[before.map_or(0, |before| before + 1)..end],
        fee: event_word(&logs[end], 2),
    })
}

pub(super) fn unsigned(course: &Course, (address, _): &EntryPoint, fees: Fees) -> Value {
    let call = call(course);
    let value = quantity(call.value.whole().unwrap_or_default());
    let call = json!({ "to": call.to, "value": value, "data": call.data });
    json!({
        "chainId": quantity(course.network.chain_id.unwrap_or_default()),
        "entryPoint": checksummed(address),
        "sender": checksummed(&course.wallet.address),
        "nonce": quantity(nonce(course)),
        "maxFeePerGas": quantity(fees.max),
        "maxPriorityFeePerGas": quantity(fees.tip),
        "call": if course.cancelling() { Value::Null } else { call },
    })
}

/// A bundler or a paymaster may want more than was asked, so any fee up to the cap is taken.
pub(super) fn signed(
    course: &Course,
    entry_point: &EntryPoint,
    asked: Fees,
    operation: &Value,
) -> Read<Signed> {
    let fees = Fees {
        max: number(&operation["maxFeePerGas"], "maxFeePerGas")?,
        tip: number(&operation["maxPriorityFeePerGas"], "maxPriorityFeePerGas")?,
    };
    if !is_exact(operation) {
        return Err("the signed operation must give numbers above 2^53 as text".into());
    }
    let (raw, encoded) = (operation.to_string(), bytes(operation, "callData")?);
    let as_called = match course.cancelling() {
        // A cancellation releases the funds, so it must be unable to do anything.
        true => encoded.is_empty(),
        false => call_data::holds(&encoded, &call(course), &course.wallet.address),
    };
    as_asked(&[
        ("operation", raw.len() <= MAX_RAW_BYTES),
        ("sender", is(&operation["sender"], &course.wallet.address)),
        ("nonce", wide(&operation["nonce"], "nonce")? == nonce(course)),
        ("maxFeePerGas", (asked.max..=course.fee_cap()).contains(&fees.max)),
        ("maxPriorityFeePerGas", (asked.tip..=fees.max).contains(&fees.tip)),
        ("callData", as_called),
        ("signature", operation["signature"].is_string()),
    ])?;
    let chain = course.network.chain_id.unwrap_or_default().unsigned_abs().into();
    Ok(Signed { hash: to_hex(hash(operation, entry_point, chain)?), raw, fees })
}

fn bytes(operation: &Value, name: &str) -> Read<Vec<u8>> {
    match &operation[name] {
        Value::Null => Ok(Vec::new()),
        given => given.as_str().and_then(unhex).ok_or_else(|| format!("{name} must be 0x text")),
    }
}

/// The entry point's `getUserOpHash`, from the form that `eth_sendUserOperation` takes.
fn hash(operation: &Value, (address, version): &EntryPoint, chain: U256) -> Read<Word> {
    let bytes = |name: &str| bytes(operation, name);
    let word = |name: &str| wide(&operation[name], name).map(U256::to_be_bytes);
    let pair = |high: &str, low: &str| -> Read<Word> {
        let half = |name: &str| {
            let half = u128::try_from(wide(&operation[name], name)?);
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
        let limits = limits.into_iter().map(word).collect::<Read<_>>()?;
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
    let address = wide(&address.as_str().into(), "entry point")?.to_be_bytes();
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
