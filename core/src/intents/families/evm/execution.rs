//! The status, logs and fee in a receipt.

use ethnum::U256;
use serde_json::Value;

use crate::intents::model::Parsed;
use crate::intents::model::json::{hex_eq, list, uint256};

/// What a transaction or a user operation did.
pub(crate) struct Execution<'a> {
    /// A receipt from before Byzantium, or from a careless node, does not say.
    pub succeeded: Option<bool>,
    pub logs: &'a [Value],
    pub fee: Option<U256>,
}

pub(crate) fn read_execution<'a>(receipt: &'a Value, hash: &str) -> Parsed<Execution<'a>> {
    if !hex_eq(&receipt["transactionHash"], hash) {
        return Err("the receipt is of another transaction".into());
    }
    let field = |name: &str| uint256(&receipt[name], name).ok();
    let gas = field("gasUsed").zip(field("effectiveGasPrice"));
    let fee = gas.and_then(|(gas, price)| gas.checked_mul(price));
    Ok(Execution {
        succeeded: field("status").filter(|status| *status <= 1).map(|status| status == 1),
        logs: list(&receipt["logs"], "logs")?,
        // Rollups of the OP stack charge for their data on top.
        fee: fee.and_then(|fee| fee.checked_add(field("l1Fee").unwrap_or_default())),
    })
}
