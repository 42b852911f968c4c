//! Reading receipts. A call's return value is not in them, so only logs show what moved.

use ethnum::U256;
use serde_json::Value;

use super::ask::read_hash;
use super::operation;
use crate::Error;
use crate::intents::course::Course;
use crate::intents::encoding::{to_hex, unhex};
use crate::intents::json::{Read, is, list, number, result, wide};
use crate::intents::progress::{Landing, Verdict};
use crate::intents::{ChainMovement, ChainQuantity, NodeJson, ReviewReason};
use crate::wire::{invalid, reply, request};

pub(crate) const TRANSFER: &str =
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
        /// Its place among the receipt's logs. Unlike `logIndex`, other transactions do not move it.
        pub position: i64,
    }
}

/// Runs [`ReadTokenTransfers`].
pub fn token_transfers(input: ReadTokenTransfers) -> Result<Vec<TokenTransfer>, Error> {
    let logs = result(input.receipt.opened()).and_then(|receipt| list(&receipt["logs"], "logs"));
    Ok(transfers(
        logs.map_err(|why| invalid("receipt", format_args!("is no receipt: {why:.300}")))?,
    ))
}

pub(crate) fn transfers(logs: &[Value]) -> Vec<TokenTransfer> {
    let bytes = |json: &Value| unhex(json.as_str()?);
    let word = |json: &Value| <[u8; 32]>::try_from(bytes(json)?).ok();
    let address = |json: &Value| word(json)?.strip_prefix(&[0; 12]).map(to_hex);
    let read = |(log, position): (&Value, i64)| {
        let [topic, source, destination] = log["topics"].as_array()?.as_slice() else {
            return None;
        };
        (is(topic, TRANSFER) && log["removed"] != true).then_some(())?;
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

/// What a transaction or a user operation did.
pub(crate) struct Execution<'a> {
    /// A receipt from before Byzantium, or from a careless node, does not say.
    pub succeeded: Option<bool>,
    pub logs: &'a [Value],
    pub fee: Option<U256>,
}

pub(crate) fn execution<'a>(receipt: &'a Value, hash: &str) -> Read<Execution<'a>> {
    if !is(&receipt["transactionHash"], hash) {
        return Err("the receipt is of another transaction".into());
    }
    let field = |name: &str| wide(&receipt[name], name).ok();
    let gas = field("gasUsed").zip(field("effectiveGasPrice"));
    let fee = gas.and_then(|(gas, price)| gas.checked_mul(price));
    Ok(Execution {
        succeeded: field("status").filter(|status| *status <= 1).map(|status| status == 1),
        logs: list(&receipt["logs"], "logs")?,
        // Rollups of the OP stack charge for their data on top.
        fee: fee.and_then(|fee| fee.checked_add(field("l1Fee").unwrap_or_default())),
    })
}

/// Where a candidate landed and what that will mean, if the answer shows it in a block.
pub(super) fn read(
    course: &Course,
    candidate: usize,
    answer: &Value,
) -> Read<Option<(Landing, Verdict)>> {
    let (receipt, hash) =
        (answer.get("receipt").unwrap_or(answer), course.attempt().hash(candidate));
    if receipt["blockHash"].is_null() {
        return Ok(None);
    }
    let execution = match &course.network.entry_point {
        Some((address, _)) => operation::execution(list(&receipt["logs"], "logs")?, address, hash),
        None => Some(execution(receipt, hash)?),
    };
    let Some(execution) = execution else { return Ok(None) };
    let landing = Landing {
        candidate,
        block: number(&receipt["blockNumber"], "block number")?,
        block_hash: Some(read_hash(&receipt["blockHash"])?),
        fee: execution.fee.map(Into::into),
    };
    let verdict = match (course.attempt().cancels(candidate), execution.succeeded) {
        (true, _) => Verdict::Cancelled,
        (false, Some(false)) => Verdict::Reverted,
        (false, Some(true)) => verify(course, execution.logs),
        (false, None) => {
            Verdict::Review(ReviewReason::EvidenceMissing, "its receipt has no status".into())
        }
    };
    Ok(Some((landing, verdict)))
}

/// For each token, source and destination, the logs must add up to what the movements do.
fn verify(course: &Course, logs: &[Value]) -> Verdict {
    let seen = transfers(logs);
    let shortfall = course.plan.movements.iter().find_map(|movement| {
        let way = (movement.token.as_ref()?, &movement.source, &movement.destination);
        let moved = seen.iter().filter(|log| (&log.token, &log.source, &log.destination) == way);
        let moved =
            moved.filter_map(|log| log.amount.whole()).fold(U256::ZERO, U256::saturating_add);
        let expected = course.plan.total(|other| {
            (&other.token, &other.source, &other.destination) == (&movement.token, way.1, way.2)
        });
        let whole = || ChainMovement { amount: expected.into(), ..movement.clone() };
        (moved != expected).then(|| Verdict::short(&whole(), moved))
    });
    shortfall.unwrap_or(Verdict::Paid)
}
