//! Solana transactions, as signed and as finalized.

mod message;
mod transfers;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ethnum::I256;
use serde_json::Value;

use crate::intents::machine::IntentMachine;
use crate::intents::model::json::{check_as_requested, list, uint256};
use crate::intents::model::{Fees, Parsed, Signed, Verdict};

pub(crate) use transfers::check_plan;

const MAX_BYTES: usize = 1232;

/// Makes the message differ from that of every other attempt, and so its signature too.
pub(super) fn memo(machine: &IntentMachine) -> String {
    format!("holdbook:{}:{};", machine.intent_id, machine.attempt().number)
}

pub(super) fn blockhash(machine: &IntentMachine) -> &str {
    let window = machine.attempt().window.as_ref();
    window.and_then(|window| window.blockhash.as_deref()).unwrap_or_default()
}

pub(super) fn check_signed(machine: &IntentMachine, answer: &Value) -> Parsed<Signed> {
    let raw = answer.as_str().unwrap_or_default();
    let bytes = BASE64.decode(raw).ok().filter(|bytes| bytes.len() <= MAX_BYTES);
    let message = bytes.as_deref().and_then(message::parse);
    let message =
        message.ok_or("the answer must be a signed legacy or version 0 transaction in base64")?;
    let (base58, memo) = (|bytes: &[u8]| bs58::encode(bytes).into_string(), memo(machine));
    let has_memo = |data: &[u8]| data.windows(memo.len()).any(|bytes| bytes == memo.as_bytes());
    check_as_requested(&[
        ("signature", !message.signatures.contains(&[0; 64])),
        ("feePayer", base58(message.fee_payer) == machine.wallet.address),
        ("recentBlockhash", base58(message.blockhash) == blockhash(machine)),
        ("memo", message.instructions.iter().any(|instruction| has_memo(instruction.data))),
    ])?;
    transfers::check_transfers(&machine.plan, &message.instructions)?;
    Ok(Signed { hash: base58(&message.signatures[0]), raw: raw.into(), fees: Fees::default() })
}

/// The balance of `owner` in a token or in SOL, on the `pre` or the `post` side of a transaction.
fn balance(found: &Value, side: &str, token: Option<&str>, owner: &str) -> Parsed<I256> {
    let meta = &found["meta"];
    let amounts: Vec<&Value> = match token {
        Some(mint) => list(&meta[format!("{side}TokenBalances")], "token balances")?
            .iter()
            .filter(|account| account["mint"] == mint && account["owner"] == owner)
            .map(|account| &account["uiTokenAmount"]["amount"])
            .collect(),
        None => {
            let loaded =
                ["writable", "readonly"].map(|kind| meta["loadedAddresses"][kind].as_array());
            list(&found["transaction"]["message"]["accountKeys"], "account keys")?
                .iter()
                .chain(loaded.into_iter().flatten().flatten())
                .zip(list(&meta[format!("{side}Balances")], "balances")?)
                .filter_map(|(key, balance)| (key == owner).then_some(balance))
                .collect()
        }
    };
    let add = |sum: I256, amount| Ok(sum.saturating_add(uint256(amount, "balance")?.as_i256()));
    amounts.into_iter().try_fold(I256::ZERO, add)
}

/// Each party's balance must change by what the movements add up to. Whoever pays SOL may lose
/// more of it, to the fee and to rent.
pub(super) fn verify(machine: &IntentMachine, found: &Value) -> Parsed<Verdict> {
    for movement in &machine.plan.movements {
        let token = movement.token.as_deref();
        for owner in [&movement.destination, &movement.source] {
            let expected = transfers::expected_change(&machine.plan, &movement.token, owner);
            let mut change = balance(found, "post", token, owner)?
                .saturating_sub(balance(found, "pre", token, owner)?);
            if token.is_none() && *owner == machine.wallet.address {
                change = change.saturating_add(uint256(&found["meta"]["fee"], "fee")?.as_i256());
            }
            let pays_costs = token.is_none() && expected < 0;
            if change != expected && !(pays_costs && change < expected) {
                let moved =
                    if *owner == movement.source { change.saturating_neg() } else { change };
                return Ok(Verdict::mismatch(movement, moved));
            }
        }
    }
    Ok(Verdict::Paid)
}
