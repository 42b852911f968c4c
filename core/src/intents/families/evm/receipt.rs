//! Reading receipts. A call's return value is not in them, so only logs show what moved.

use ethnum::U256;
use serde_json::Value;

use super::execution::read_execution;
use super::operation;
use crate::Error;
use crate::intents::machine::IntentMachine;
use crate::intents::model::json::{hex_eq, list, number, read_hash, result};
use crate::intents::model::{
    ChainMovement, ChainQuantity, Landing, NodeJson, Parsed, ReviewReason, Verdict, to_hex, unhex,
};
use crate::wire::{invalid, reply, request};

pub(crate) const TRANSFER_TOPIC: &str =
    "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef";

request! {
    /// The ERC-20 transfers in an EVM receipt's logs, in their order. Any contract can emit one, so
    /// check `token`. ERC-721 transfers and removed logs are left out.
    pub struct ReadTokenTransfers {
        /// What `eth_getTransactionReceipt` gave, with or without its JSON-RPC envelope.
        receipt: NodeJson,
    }
}

reply! {
    /// One ERC-20 `Transfer` log. Addresses are in lower case.
    pub struct TokenTransfer {
        /// The contract that emitted it.
        pub token: String,
        /// The address that paid.
        pub source: String,
        /// The address that was paid.
        pub destination: String,
        /// In the token's base units.
        pub amount: ChainQuantity,
        /// Its index among the receipt's logs. Unlike `logIndex`, it does not depend on the block's
        /// other transactions.
        pub position: i64,
    }
}

/// Runs [`ReadTokenTransfers`].
pub fn token_transfers(input: ReadTokenTransfers) -> Result<Vec<TokenTransfer>, Error> {
    let logs =
        result(input.receipt.without_envelope()).and_then(|receipt| list(&receipt["logs"], "logs"));
    Ok(read_transfer_logs(
        logs.map_err(|why| invalid("receipt", format_args!("is no receipt: {why:.300}")))?,
    ))
}

pub(crate) fn read_transfer_logs(logs: &[Value]) -> Vec<TokenTransfer> {
    let bytes = |json: &Value| unhex(json.as_str()?);
    let word = |json: &Value| <[u8; 32]>::try_from(bytes(json)?).ok();
    let address = |json: &Value| word(json)?.strip_prefix(&[0; 12]).map(to_hex);
    let read = |(log, position): (&Value, i64)| {
        let [topic, source, destination] = log["topics"].as_array()?.as_slice() else {
            return None;
        };
        (hex_eq(topic, TRANSFER_TOPIC) && log["removed"] != true).then_some(())?;
        Some(TokenTransfer {
            token: to_hex(bytes(&log["address"])?),
            source: address(source)?,
            destination: address(destination)?,
            amount: U256::from_be_bytes(word(&log["data"])?).into(),
            position,
        })
    };
    logs.iter().zip(0..).filter_map(read).collect()
}

/// The candidate's landing and its verdict, if the answer shows it in a block.
pub(super) fn read(
    machine: &IntentMachine,
    candidate: usize,
    answer: &Value,
) -> Parsed<Option<(Landing, Verdict)>> {
    let (receipt, hash) =
        (answer.get("receipt").unwrap_or(answer), machine.attempt().hash(candidate));
    if receipt["blockHash"].is_null() {
        return Ok(None);
    }
    let execution = match &machine.network.entry_point {
        Some((address, _)) => operation::execution(list(&receipt["logs"], "logs")?, address, hash),
        None => Some(read_execution(receipt, hash)?),
    };
    let Some(execution) = execution else { return Ok(None) };
    let landing = Landing {
        candidate,
        block: number(&receipt["blockNumber"], "block number")?,
        block_hash: Some(read_hash(&receipt["blockHash"])?),
        fee: execution.fee.map(Into::into),
    };
    let verdict = match (machine.attempt().cancels(candidate), execution.succeeded) {
        (true, _) => Verdict::Cancelled,
        (false, Some(false)) => Verdict::Reverted,
        (false, Some(true)) => verify(machine, execution.logs),
        (false, None) => {
            Verdict::Review(ReviewReason::EvidenceMissing, "its receipt has no status".into())
        }
    };
    Ok(Some((landing, verdict)))
}

/// For each token, source and destination, the logs must add up to what the movements do.
fn verify(machine: &IntentMachine, logs: &[Value]) -> Verdict {
    let seen = read_transfer_logs(logs);
    let shortfall = machine.plan.movements.iter().find_map(|movement| {
        let way = (movement.token.as_ref()?, &movement.source, &movement.destination);
        let moved = seen.iter().filter(|log| (&log.token, &log.source, &log.destination) == way);
        let moved =
            moved.filter_map(|log| log.amount.whole()).fold(U256::ZERO, U256::saturating_add);
        let expected = machine.plan.total(|other| {
            (&other.token, &other.source, &other.destination) == (&movement.token, way.1, way.2)
        });
        let whole = || ChainMovement { amount: expected.into(), ..movement.clone() };
        (moved != expected).then(|| Verdict::mismatch(&whole(), moved))
    });
    shortfall.unwrap_or(Verdict::Paid)
}
