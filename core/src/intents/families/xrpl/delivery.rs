//! What an XRPL payment delivered. A partial payment succeeds with less than its `Amount`.

use serde_json::Value;

use crate::Error;
use crate::intents::machine::IntentMachine;
use crate::intents::model::json::rippled_result;
use crate::intents::model::{ChainQuantity, NodeJson, Parsed, ReviewReason, Verdict};
use crate::wire::{invalid, reply, request};

request! {
    /// What an XRPL payment delivered, from its metadata and never from its `Amount`. A transaction
    /// that failed, or whose metadata does not say, is refused.
    pub struct ReadXrplDelivered {
        /// What the `tx` method gave, in version 1 or 2 of the API, with or without its envelope.
        transaction: NodeJson,
    }
}

reply! {
    /// What arrived.
    pub struct XrplDelivered {
        /// The amount. For XRP it is in drops.
        pub value: ChainQuantity,
        /// `XRP`, a token's currency code, or the issuance id of a multi-purpose token.
        pub currency: String,
        /// The token's issuer.
        pub issuer: Option<String>,
        /// Whether the answer says that its ledger is validated. Until then it is provisional.
        pub validated: bool,
    }
}

/// Runs [`ReadXrplDelivered`].
pub fn xrpl_delivered(input: ReadXrplDelivered) -> Result<XrplDelivered, Error> {
    let read = rippled_result(input.transaction.without_envelope()).and_then(delivered);
    Ok(read.map_err(|why| invalid("transaction", format_args!("shows no delivery: {why:.300}")))?)
}

fn delivered(found: &Value) -> Parsed<XrplDelivered> {
    let meta = found.get("meta").unwrap_or(&found["metaData"]);
    match meta["TransactionResult"].as_str() {
        Some("tesSUCCESS") => {}
        Some(code) => return Err(format!("its result is {code}")),
        None => return Err("it has no metadata".into()),
    }
    let amount = meta.get("delivered_amount").unwrap_or(&meta["DeliveredAmount"]);
    let (value, currency) = match amount.as_str() {
        Some(drops) => (Some(drops), Some("XRP")),
        None => {
            let currency = amount.get("currency").unwrap_or(&amount["mpt_issuance_id"]);
            (amount["value"].as_str(), currency.as_str())
        }
    };
    let read = value.and_then(ChainQuantity::parse).zip(currency);
    let (value, currency) = read.ok_or("its delivered_amount is missing or unavailable")?;
    Ok(XrplDelivered {
        value,
        currency: currency.into(),
        issuer: amount["issuer"].as_str().map(String::from),
        validated: found["validated"] == true,
    })
}

pub(super) fn verify(machine: &IntentMachine, destination: &Value, found: &Value) -> Verdict {
    let hash = found.get("hash").unwrap_or(&found["tx_json"]["hash"]);
    if let Err(why) = super::transaction::check_stored(machine, hash) {
        return Verdict::Review(ReviewReason::MovementMissing, why);
    }
    let Some(movement) = machine.plan.movements.first() else { return Verdict::Paid };
    let arrived = match delivered(found) {
        Ok(arrived) => arrived,
        Err(why) => return Verdict::Review(ReviewReason::EvidenceMissing, why),
    };
    let token = match arrived.issuer {
        Some(issuer) => Some(format!("{}.{issuer}", arrived.currency)),
        None => Some(arrived.currency).filter(|currency| currency != "XRP"),
    };
    if token != movement.token || *destination != *movement.destination {
        return Verdict::mismatch(movement, 0);
    }
    if arrived.value == movement.amount {
        Verdict::Paid
    } else {
        Verdict::mismatch(movement, arrived.value)
    }
}
