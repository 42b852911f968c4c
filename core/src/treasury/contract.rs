//! The treasury's contracts: `CREATE2` addresses, and ABI encoding of calls and their results.

use ethnum::U256;
use serde_json::{Value, json};

use crate::intents::RpcCall;
use crate::intents::json::Parsed;
use crate::intents::{ChainFamily, ChainText};
use crate::intents::{checksummed, keccak, padded, to_hex, unhex};
use crate::wire::{Invalid, invalid, request};
use crate::{Error, Money};

request! {
    /// Computes the checksummed address that `CREATE2` deploys to (EIP-1014). Give either
    /// `init_code` or `init_code_hash`.
    pub struct Create2Address {
        /// The contract that deploys.
        deployer: ChainText,
        /// The salt: 32 bytes.
        salt: ChainText,
    } optional {
        /// The creation code, with its constructor's arguments.
        init_code: ChainText,
        /// The keccak-256 hash of the creation code.
        init_code_hash: ChainText,
    }
}

/// Runs [`Create2Address`].
pub fn create2_address(input: Create2Address) -> Result<String, Error> {
    let deployer = parse_address("deployer", &input.deployer)?;
    let salt = parse_hash("salt", &input.salt)?;
    let code = match (&input.init_code, &input.init_code_hash) {
        (Some(code), None) => to_hex(keccak(code.bytes().map_err(|e| e.within("init_code"))?)),
        (None, Some(given)) => parse_hash("init_code_hash", given)?,
        _ => return Err(invalid("init_code", "or its hash must be given, and not both").into()),
    };
    Ok(checksummed(&create2(&deployer, &salt, &code)))
}

pub(super) fn create2(deployer: &str, salt: &str, code_hash: &str) -> String {
    let parts = ["0xff", deployer, salt, code_hash].map(|part| unhex(part).unwrap_or_default());
    to_hex(&keccak(parts.concat())[12..])
}

/// The address that a caller gave in `field`.
pub(super) fn parse_address(field: &str, given: &ChainText) -> Result<String, Invalid> {
    given.address(ChainFamily::Evm).map_err(|e| e.within(field))
}

/// The 32 bytes that a caller gave in `field`.
pub(super) fn parse_hash(field: &str, given: &ChainText) -> Result<String, Invalid> {
    let bytes = given.bytes().ok().filter(|bytes| bytes.len() == 32);
    bytes.map(to_hex).ok_or_else(|| invalid(field, "must be 0x and 64 hexadecimal digits"))
}

/// ABI-encodes a call. Each argument is `0x` text that fits in one word.
pub(super) fn call_data(signature: &str, arguments: &[&str]) -> String {
    let words = arguments.iter().map(|argument| padded(argument));
    to_hex(&keccak(signature)[..4]) + &words.collect::<String>()
}

/// An amount in base units, as an argument for [`call_data`].
pub(super) fn encode_amount(amount: Money) -> String {
    format!("{:#x}", amount.minor())
}

pub(super) fn eth_call(contract: &str, data: String, block: Value) -> RpcCall {
    ("eth_call", json!([{ "to": contract, "data": data }, block]))
}

/// A block parameter by hash (EIP-1898). A node that lacks the block must answer with an error.
pub(super) fn block_by_hash(block_hash: &str) -> Value {
    json!({ "blockHash": block_hash })
}

/// Decodes the one word that an `eth_call` returned. An address without code returns `0x`, which
/// must not be taken for zero.
pub(super) fn decode_word(returned: &Value, what: &str) -> Parsed<U256> {
    let bytes = returned.as_str().and_then(unhex).and_then(|bytes| bytes.try_into().ok());
    bytes.map(U256::from_be_bytes).ok_or_else(|| format!("the call returned no {what}"))
}
