//! What to ask an EVM node, and what each answer proves.
//!
//! Each call may reach another node, which may lag or sit on a fork. So money is captured or
//! released only for a receipt whose block is tied to a final one by parent hashes, and a nonce is
//! judged only by reads that are pinned to a final block.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{operation, quantity, receipt, transaction};
use crate::intents::course::{Course, Next, Rpc};
use crate::intents::fee_cause::PoolStatus;
use crate::intents::json::{self, Answer, Read, is, list, number, result, text};
use crate::intents::progress::{Fees, Stage, Verdict};
use crate::intents::{IntentProblem, ReviewReason};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Ask {
    FirstNonce,
    Gas,
    Tip,
    Price {
        tip: i64,
    },
    /// Goes from the newest candidate to the oldest. `bundle` is a transaction that is known to
    /// hold the candidate.
    Receipt {
        candidate: usize,
        bundle: Option<String>,
    },
    /// The finalized block, or with a depth the latest, for a landing with this verdict.
    Head(Verdict),
    /// Only format 1 stored this. The block at the landing's height may be a fork's.
    Canonical(Verdict),
    /// A block between the final one and the landing's.
    Ancestor {
        verdict: Verdict,
        hash: String,
    },
    /// With no receipt, the newest final block. With a depth, its height is learnt first.
    FinalBlock(Option<i64>),
    /// The wallet's next nonce there.
    Count {
        height: i64,
        hash: String,
    },
    /// The latest block, or its `ancestor`, on the way down to the block in which the count was
    /// `next`. With a depth that block was asked for by its height, so it may be a fork's.
    Depth {
        height: i64,
        hash: String,
        next: i64,
        ancestor: Option<String>,
    },
    /// The wallet's next nonce at the head. No fee helps an attempt that waits behind another.
    Turn,
    /// The nonce was open at one height and used at another. Old state is often pruned, so the
    /// search goes back in doubling strides before it halves.
    Search {
        open: i64,
        used: i64,
        stride: i64,
    },
    /// What used the nonce in this block.
    User(i64),
}

fn now(ask: Ask) -> Read<Next> {
    Ok(Next::Now(Stage::Evm(ask)))
}

fn probe(open: i64, used: i64, stride: i64) -> i64 {
    (used - stride).max(open.midpoint(used))
}

fn header(block: impl Into<Value>) -> Rpc {
    ("eth_getBlockByNumber", json!([block.into(), false]))
}

fn count(course: &Course, block: Value) -> Rpc {
    match &course.network.entry_point {
        Some((address, _)) => ("eth_call", json!([operation::get_nonce(course, address), block])),
        None => ("eth_getTransactionCount", json!([course.wallet.address, block])),
    }
}

fn read_count(course: &Course, answer: Answer) -> Read<i64> {
    match course.network.entry_point {
        Some(_) => operation::sequence(result(answer)?),
        None => number(result(answer)?, "transaction count"),
    }
}

impl Ask {
    pub(crate) fn call(&self, course: &Course) -> Rpc {
        let (attempt, entry_point) = (course.attempt(), course.network.entry_point.as_ref());
        match self {
            Self::FirstNonce | Self::Turn => count(course, "latest".into()),
            Self::Gas => ("eth_estimateGas", json!([transaction::message(course)])),
            Self::Tip => ("eth_maxPriorityFeePerGas", json!([])),
            Self::Price { .. } => ("eth_gasPrice", json!([])),
            Self::Receipt { candidate, bundle: None } if entry_point.is_some() => {
                ("eth_getUserOperationReceipt", json!([attempt.hash(*candidate)]))
            }
            Self::Receipt { candidate, bundle } => {
                let hash = bundle.as_deref().unwrap_or(attempt.hash(*candidate));
                ("eth_getTransactionReceipt", json!([hash]))
            }
            Self::Head(_) | Self::FinalBlock(None) => {
                header(if course.progress.by_depth { "latest" } else { "finalized" })
            }
            Self::Canonical(_) => {
                header(quantity(attempt.landing.as_ref().map_or(0, |landing| landing.block)))
            }
            Self::Ancestor { hash, .. } | Self::Depth { ancestor: Some(hash), .. } => {
                ("eth_getBlockByHash", json!([hash, false]))
            }
            Self::Depth { ancestor: None, .. } => header("latest"),
            Self::FinalBlock(Some(height)) => header(quantity(height)),
            Self::Count { hash, .. } => count(course, json!({ "blockHash": hash })),
            Self::Search { open, used, stride } => {
                count(course, quantity(probe(*open, *used, *stride)).into())
            }
            Self::User(height) => match entry_point {
                Some((address, _)) => {
                    ("eth_getLogs", json!([operation::events_in(course, address, *height)]))
                }
                None => ("eth_getBlockByNumber", json!([quantity(height), true])),
            },
        }
    }

    pub(crate) fn hear(self, course: &mut Course, answer: Answer) -> Read<Next> {
        let nonce = course.attempt().nonce.unwrap_or_default();
        match self {
            Self::Receipt { bundle: Some(_), .. } | Self::Search { .. } | Self::User(_)
                if answer.is_err_and(is_silence) =>
            {
                result(answer).map(|_| course.later())
            }
            // The depth was unset meanwhile, and the latest block must not pass for the finalized one.
            Self::Head(_) | Self::FinalBlock(None)
                if course.progress.by_depth && course.network.settings.confirmations.is_none() =>
            {
                now(self)
            }
            Self::Turn => {
                match read_count(course, answer) {
                    Ok(next) if next == nonce => return now(Self::Tip),
                    Ok(next) => {
                        course.set_pool_status(PoolStatus::NotFee);
                        if next < nonce {
                            let detail = format!("it waits for nonce {next}");
                            course.note(IntentProblem::Overdue, &detail);
                        }
                    }
                    Err(detail) => course.note(IntentProblem::NodeFailed, &detail),
                }
                Ok(Next::Now(Stage::Send))
            }
            Self::FirstNonce => {
                let next = read_count(course, answer)?;
                course.wallet.next_nonce.get_or_insert(next);
                Ok(Next::Now(course.safe_stage()))
            }
            Self::Gas => match result(answer).and_then(|gas| number(gas, "gas estimate")) {
                Ok(gas) => {
                    course.progress.attempt.gas = Some(gas + gas / 2);
                    now(Self::Tip)
                }
                Err(detail) => {
                    course.note(IntentProblem::EstimateFailed, &detail);
                    Ok(course.later())
                }
            },
            Self::Tip => now(Self::Price { tip: number(result(answer)?, "tip")? }),
            // Twice the price outlasts several full blocks, and only the base fee and tip are paid.
            Self::Price { tip } => {
                let price = number(result(answer)?, "gas price")?;
                let offer = Fees { max: (2 * price).max(tip), tip };
                Ok(course.sign_at(Fees { max: price, tip }, offer))
            }
            Self::Receipt { candidate, bundle } => {
                match result(answer).and_then(|found| receipt::read(course, candidate, found)) {
                    Ok(Some((landing, verdict))) => {
                        course.sight(landing);
                        now(Self::Head(verdict))
                    }
                    _ if bundle.is_some() => {
                        let detail = "a candidate is in a final block, but has no receipt";
                        Ok(course.doubt(ReviewReason::EvidenceMissing, detail))
                    }
                    Ok(None) => not_found(course, candidate),
                    Err(detail) if course.attempt().landing.is_some() => Err(detail),
                    Err(detail) => {
                        course.note(IntentProblem::NodeFailed, &detail);
                        not_found(course, candidate)
                    }
                }
            }
            Self::Head(verdict) => head(course, verdict, result(answer)?),
            Self::Canonical(verdict) => now(Self::Head(verdict)),
            Self::Ancestor { verdict, hash } => match answer {
                Ok(block) if is(&block["hash"], &hash) => trace(course, verdict, block),
                // The way back can be long, so one failed call does not start it again.
                _ if course.progress.waits < 8 => {
                    Ok(Next::Later(Stage::Evm(Self::Ancestor { verdict, hash })))
                }
                _ => result(answer).and(Err(format!("the node does not have block {hash}"))),
            },
            Self::FinalBlock(asked) => {
                let read = result(answer).and_then(|block| {
                    let height = number(&block["number"], "final block")?;
                    now(match (asked, course.network.settings.confirmations) {
                        (None, Some(depth @ 2..)) => {
                            Self::FinalBlock(Some((height + 1 - depth).max(0)))
                        }
                        _ => {
                            course.see_final_height(height);
                            Self::Count { height, hash: read_hash(&block["hash"])? }
                        }
                    })
                });
                Ok(read.unwrap_or_else(|detail| unseen(course, Some(&detail))))
            }
            Self::Count { height, hash } => match read_count(course, answer) {
                Ok(next) if next > nonce && course.network.settings.confirmations > Some(1) => {
                    now(Self::Depth { height, hash, next, ancestor: None })
                }
                Ok(next) if next > nonce => spent(course, height, next),
                Ok(next) if next == nonce => Ok(course.unseen(Some(Stage::Evm(Self::Tip)))),
                open => Ok(unseen(course, open.err().as_deref())),
            },
            Self::Depth { height, hash, next, ancestor } => {
                let (block, depth) = (result(answer)?, course.network.settings.confirmations);
                let above = number(&block["number"], "block")? - height;
                let parent = read_hash(&block["parentHash"])?;
                match above {
                    _ if ancestor.is_none() && above + 1 < depth.unwrap_or(i64::MAX) => {
                        Ok(course.later())
                    }
                    2.. => now(Self::Depth { height, hash, next, ancestor: Some(parent) }),
                    1 if parent == hash => spent(course, height, next),
                    _ => Ok(course.later()),
                }
            }
            Self::Search { open, used, stride } => {
                let (probed, stride) = (probe(open, used, stride), (2 * stride).min(used));
                match read_count(course, answer) {
                    Ok(next) if next > nonce => search(open, probed, stride),
                    Ok(_) => search(probed, used, stride),
                    Err(detail) => Ok(unexplained(course, &detail)),
                }
            }
            Self::User(height) => {
                let read = result(answer).and_then(|found| user(course, height, found));
                Ok(read.unwrap_or_else(|detail| unexplained(course, &detail)))
            }
        }
    }
}

/// Whether an error is anything but a node saying that it lacks the history. Only that is a doubt.
fn is_silence(error: &Value) -> bool {
    let message = json::message(error).to_ascii_lowercase();
    !["prune", "missing trie node", "histor", "archive"].iter().any(|word| message.contains(*word))
}

pub(crate) fn read_hash(json: &Value) -> Read<String> {
    let hash = text(json, "hash")?;
    let sound = hash.len() == 66 && hash.bytes().all(|byte| byte.is_ascii_alphanumeric());
    sound.then(|| hash.to_ascii_lowercase()).ok_or_else(|| "a hash is malformed".into())
}

fn not_found(course: &mut Course, candidate: usize) -> Read<Next> {
    if course.attempt().landing.as_ref().is_some_and(|landing| landing.candidate == candidate) {
        course.lose_sight();
    }
    match candidate.checked_sub(1) {
        Some(candidate) => now(Ask::Receipt { candidate, bundle: None }),
        None => now(Ask::FinalBlock(None)),
    }
}

/// No receipt was found, and it is not known that the attempt's nonce is the next.
fn unseen(course: &mut Course, failure: Option<&str>) -> Next {
    failure.inspect(|detail| course.note(IntentProblem::NodeFailed, detail));
    course.unseen(Some(Stage::Evm(if course.progress.hurry { Ask::Tip } else { Ask::Turn })))
}

/// The final block at `height` has the wallet's count at `next`, past the attempt's nonce.
fn spent(course: &mut Course, height: i64, next: i64) -> Read<Next> {
    course.spent_below(next);
    search(-1, height, 1)
}

fn head(course: &mut Course, verdict: Verdict, block: &Value) -> Read<Next> {
    let height = number(&block["number"], "final block")?;
    let landed = course.attempt().landing.as_ref().map_or(i64::MAX, |landing| landing.block);
    course.clear(&[IntentProblem::NodeFailed]);
    if height + 1 - course.network.settings.confirmations.unwrap_or(1) < landed {
        return Ok(course.later());
    }
    trace(course, verdict, block)
}

/// Goes from a block of the final chain down to the landing's height.
fn trace(course: &mut Course, verdict: Verdict, block: &Value) -> Read<Next> {
    let Some(landing) = course.attempt().landing.clone() else { return Ok(course.later()) };
    let canonical = match number(&block["number"], "block")? - landing.block {
        ..0 => return Err("the node gave another block than was asked for".into()),
        0 => read_hash(&block["hash"])?,
        1 => read_hash(&block["parentHash"])?,
        2.. => {
            course.progress.waits = 0;
            return now(Ask::Ancestor { verdict, hash: read_hash(&block["parentHash"])? });
        }
    };
    if landing.block_hash == Some(canonical) {
        return Ok(course.conclude(verdict));
    }
    not_found(course, landing.candidate)
}

fn search(open: i64, used: i64, stride: i64) -> Read<Next> {
    now(if used - open <= 1 { Ask::User(used) } else { Ask::Search { open, used, stride } })
}

fn unexplained(course: &mut Course, why: &str) -> Next {
    let detail = format!("the nonce is used, and no receipt explains it: {why}");
    course.doubt(ReviewReason::NonceUnexplained, &detail)
}

fn user(course: &mut Course, height: i64, found: &Value) -> Read<Next> {
    let user = match &course.network.entry_point {
        Some(_) => list(found, "logs")?.iter().find_map(|log| operation::in_our_slot(course, log)),
        None => list(&found["transactions"], "block")?.iter().find_map(|transaction| {
            let ours = is(&transaction["from"], &course.wallet.address)
                && number(&transaction["nonce"], "nonce").ok() == course.attempt().nonce;
            ours.then(|| (&transaction["hash"], &transaction["hash"]))
        }),
    };
    // An EIP-7702 authorization uses a nonce without a transaction of the wallet.
    let (hash, bundle) = user.ok_or_else(|| format!("block {height} has nothing with it"))?;
    match course.attempt().candidates.iter().position(|ours| is(hash, &ours.signed.hash)) {
        Some(candidate) => now(Ask::Receipt { candidate, bundle: Some(read_hash(bundle)?) }),
        None => {
            let detail = format!("{} used the nonce in block {height}", text(hash, "hash")?);
            Ok(course.review(ReviewReason::NonceUnexplained, &detail))
        }
    }
}
