//! Asking an endpoint which chain it is on.

use serde_json::json;

use super::answer::Answer;
use crate::intents::model::json::{number, text};
use crate::intents::model::{ChainFamily, NodeJson, Parsed};

pub(super) fn call(family: ChainFamily) -> (String, NodeJson) {
    let (method, params) = match family {
        ChainFamily::Evm | ChainFamily::Erc4337 => ("eth_chainId", json!([])),
        ChainFamily::Solana => ("getGenesisHash", json!([])),
        ChainFamily::Xrpl => ("server_info", json!([{}])),
    };
    (method.into(), NodeJson(params))
}

fn read(family: ChainFamily, answer: &Answer) -> Parsed<String> {
    let result = answer.result().ok_or_else(|| answer.problem())?;
    Ok(match family {
        ChainFamily::Evm | ChainFamily::Erc4337 => number(result, "chain id")?.to_string(),
        ChainFamily::Solana => text(result, "genesis hash")?.into(),
        ChainFamily::Xrpl => {
            let info = result["info"].as_object().ok_or("the answer has no server info")?;
            // A server with no `network_id` in its configuration leaves it out. The main network's is 0.
            info.get("network_id").map_or(Ok(0), |id| number(id, "network id"))?.to_string()
        }
    })
}

/// Compares the endpoint's chain with the expected one, which it becomes if there is none yet.
pub(super) fn check(
    family: ChainFamily,
    answer: &Answer,
    expected: &mut Option<String>,
) -> Parsed<()> {
    let its = read(family, answer)?;
    match expected.get_or_insert_with(|| its.clone()) {
        ours if *ours == its => Ok(()),
        ours => Err(format!("it is on chain {its:.44}, not {ours:.44}")),
    }
}
