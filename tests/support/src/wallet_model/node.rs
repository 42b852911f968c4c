//! Answers the core's look-ups from one node's view of the model.

use std::collections::HashSet;

use holdbook::chain::ChainFamily;
use serde_json::{Value, json};

use super::blocks::{Blocks, Transaction, View};
use super::quirks::Quirks;
use super::signer::{blockhash, quantity};

pub const TOKEN: &str = "0x7070707070707070707070707070707070707070";
pub const ENTRY_POINT: &str = "0xe0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0";
const TRANSFER: &str = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef";
const OPERATION: &str = "0x49628fd1471006c1482da88028e9ce4dbb080b815c9b0344d39e5a8e6ec1419f";

/// The wallet, and whom it pays.
pub fn parties(family: ChainFamily) -> [&'static str; 2] {
    match family {
        ChainFamily::Solana => {
            ["11111111111111111111111111111111", "1111111111111111111111111111111z"]
        }
        ChainFamily::Xrpl => ["rrrrrrrrrrrrrrrrrrrrrhoLvTp", "rrrrrrrrrrrrrrrrrrrrBZbvji"],
        _ => [
            "0x7e5f4552091a69125d5dfcb7b8c2659029395bdf",
            "0x0000000000000000000000000000000000000002",
        ],
    }
}

fn word(number: usize) -> String {
    format!("0x{number:064x}")
}

fn hex(number: usize) -> Value {
    format!("{number:#x}").into()
}

pub struct Node<'a> {
    pub family: ChainFamily,
    pub blocks: &'a Blocks,
    pub view: View,
    /// The node has only the headers of its final blocks, and no state from before the last.
    pub pruned: bool,
    pub quirks: Quirks,
}

fn error(message: &str) -> Value {
    json!({"error": {"message": message}})
}

impl Node<'_> {
    pub fn answer(&self, method: &str, params: &Value) -> Value {
        match self.family {
            ChainFamily::Solana => self.solana(method, params),
            ChainFamily::Xrpl => self.xrpl(method, &params[0]),
            _ => self.evm(method, params).unwrap_or_default(),
        }
    }

    /// The answer to a broadcast of a transaction. An error means that it is not pooled.
    pub fn broadcast(&self, id: usize, pool: impl Iterator<Item = usize>) -> Result<Value, Value> {
        let (transactions, next) =
            (&self.blocks.transactions.0, self.blocks.next_nonce(self.view.head));
        let Transaction { nonce, terms, .. } = transactions[id];
        let pooled = HashSet::<usize>::from_iter(pool.filter_map(|id| transactions[id].nonce));
        let early = nonce.is_some_and(|nonce| (next..nonce).any(|it| !pooled.contains(&it)));
        let late = nonce.is_some_and(|nonce| nonce < next);
        let engine = |code: &str| json!({"engine_result": code});
        if let Some(refusal) = terms.and_then(|terms| self.quirks.refusal(terms)) {
            return Err(error(&refusal));
        }
        match self.family {
            ChainFamily::Solana => Ok("accepted".into()),
            ChainFamily::Xrpl if late => Err(engine("tefPAST_SEQ")),
            ChainFamily::Xrpl if early && self.quirks.strict_order => Err(engine("terPRE_SEQ")),
            ChainFamily::Xrpl => Ok(engine(if early { "terPRE_SEQ" } else { "tesSUCCESS" })),
            _ if !(late || (early && self.quirks.strict_order)) => Ok("accepted".into()),
            ChainFamily::Evm => Err(error(if late { "nonce too low" } else { "nonce too high" })),
            _ => Err(error(
                "UserOperation failed validation with reason: AA25 invalid account nonce",
            )),
        }
    }

    fn height(&self, block: usize) -> usize {
        self.blocks.get(block).height
    }

    fn is_final(&self, block: usize) -> bool {
        self.height(block) <= self.height(self.view.finalized)
    }

    fn has_body(&self, block: usize) -> bool {
        !(self.pruned && self.is_final(block))
    }

    fn find(&self, head: usize, hash: &str) -> Option<(usize, &Transaction, bool)> {
        self.blocks.find(head, hash).filter(|(block, ..)| self.has_body(*block))
    }

    fn block(&self, tag: &Value) -> Option<usize> {
        let (tag, mut chain) =
            (tag.get("blockHash").unwrap_or(tag), self.blocks.chain(self.view.head));
        match tag.as_str()? {
            "latest" => Some(self.view.head),
            "finalized" => Some(self.view.finalized),
            hash if hash.len() == 66 => chain.find(|block| *block == quantity(tag)),
            _ => chain.find(|block| self.height(*block) == quantity(tag)),
        }
    }

    fn evm(&self, method: &str, params: &Value) -> Option<Value> {
        let (blocks, wallet, quirks) = (self.blocks, parties(self.family)[0], self.quirks);
        Some(match method {
            "eth_maxPriorityFeePerGas" if quirks.lacks_tip_method => {
                error("the method eth_maxPriorityFeePerGas does not exist/is not available")
            }
            "eth_maxPriorityFeePerGas" | "eth_gasPrice" => {
                hex(if quirks.free_gas { 0 } else { 100 })
            }
            "eth_estimateGas" if quirks.underestimates => hex(40_000),
            "eth_estimateGas" => hex(quirks.min_gas.max(40_000)),
            "eth_getTransactionCount" | "eth_call" => {
                let id = self.block(&params[1])?;
                let age = self.height(self.view.head) - self.height(id);
                if age > quirks.states_kept || (!self.has_body(id) && id != self.view.finalized) {
                    return Some(match (quirks.missing_state, method) {
                        (Some(words), _) => error(words),
                        (None, "eth_call") => error("World state unavailable"),
                        (None, _) => hex(0),
                    });
                }
                hex(blocks.next_nonce(id))
            }
            "eth_getBlockByNumber" | "eth_getBlockByHash" => {
                let id = self.block(&params[0])?;
                if params[1] == true && !self.has_body(id) {
                    return Some(error("pruned history unavailable"));
                }
                let block = blocks.get(id);
                let transactions = Vec::from_iter(block.holds.map(|(held, _)| {
                    let nonce = blocks.transactions.0[held].nonce;
                    json!({"from": wallet, "nonce": nonce, "hash": blocks.hashes[&held]})
                }));
                json!({
                    "number": hex(block.height), "hash": word(id), "parentHash": word(block.parent),
                    "transactions": transactions,
                    "baseFeePerGas": (!quirks.legacy_only).then_some("0x0"),
                })
            }
            "eth_getLogs" => {
                let (first, last) = (quantity(&params[0]["fromBlock"]), &params[0]["toBlock"]);
                let range = blocks.chain(self.block(last)?).filter(|id| self.height(*id) >= first);
                let event = |(held, _)| {
                    self.receipt(&blocks.hashes[&held])?["logs"].as_array()?.last().cloned()
                };
                range.filter_map(|id| blocks.get(id).holds).map(event).collect::<Option<_>>()?
            }
            "eth_getTransactionReceipt" => self.receipt(params[0].as_str()?)?,
            "eth_getUserOperationReceipt" if quirks.forgets_receipts => Value::Null,
            "eth_getUserOperationReceipt" => json!({"receipt": self.receipt(params[0].as_str()?)?}),
            _ => panic!("the model has no {method}"),
        })
    }

    /// A bundle has the hash of its one operation, and succeeds whatever that does.
    fn receipt(&self, hash: &str) -> Option<Value> {
        let (block, transaction, ok) = self.find(self.view.head, hash)?;
        let (mut logs, bundled) = (Vec::new(), self.family == ChainFamily::Erc4337);
        if ok && transaction.pays {
            let topics =
                json!([TRANSFER, format!("0x{:0>64}", &parties(self.family)[0][2..]), word(2)]);
            logs.push(json!({"address": TOKEN, "topics": topics, "data": word(10)}));
        }
        if bundled {
            let data = format!("{}{:064x}", word(transaction.nonce?), usize::from(ok));
            logs.push(json!({
                "address": ENTRY_POINT, "topics": [OPERATION, hash], "data": data,
                "transactionHash": hash,
            }));
        }
        Some(json!({
            "transactionHash": hash, "blockNumber": hex(self.height(block)), "blockHash": word(block),
            "status": hex(usize::from(ok || bundled)), "logs": logs,
        }))
    }

    /// A block of the model stands for 100. Slots are times, so those after a reorg are later.
    fn solana(&self, method: &str, params: &Value) -> Value {
        let slot = |id: usize| 100 * self.height(id) + 1000 * self.blocks.get(id).era;
        let View { head, finalized } = self.view;
        let height = self.height(finalized);
        match method {
            "getLatestBlockhash" => json!({"context": {"slot": slot(finalized)}, "value": {
                "blockhash": bs58::encode(blockhash(height + 1)).into_string(),
                "lastValidBlockHeight": 100 * height + 150,
            }}),
            "getEpochInfo" => json!({"blockHeight": 100 * height, "absoluteSlot": slot(finalized)}),
            "getBlock" => {
                let mut kept = self.blocks.chain(finalized).filter(|id| self.has_body(*id));
                let Some(id) = kept.find(|id| params[0] == slot(*id)) else {
                    return error(&format!("Block not available for slot {}", params[0]));
                };
                let block = self.blocks.get(id);
                let signatures = block.holds.map(|(held, _)| &self.blocks.hashes[&held]);
                json!({
                    "blockHeight": 100 * block.height, "parentSlot": slot(block.parent),
                    "signatures": Vec::from_iter(signatures),
                })
            }
            "getBlocks" => {
                let [from, to] = [0, 1].map(|at| params[at].as_u64().unwrap() as usize);
                let slots = self.blocks.chain(finalized).filter(|id| self.has_body(*id)).map(slot);
                let slots = Vec::from_iter(slots.filter(|slot| (from..=to).contains(slot)));
                Value::from_iter(slots.into_iter().rev().flat_map(|slot| [slot; 100]))
            }
            "getSignatureStatuses" => {
                let found = self.find(head, params[0][0].as_str().unwrap());
                let status = found.map(|(block, ..)| {
                    let level = if self.is_final(block) { "finalized" } else { "processed" };
                    json!({"slot": slot(block), "confirmationStatus": level})
                });
                json!({"context": {"slot": slot(head)}, "value": [status]})
            }
            "getTransaction" => match self.find(finalized, params[0].as_str().unwrap()) {
                None => Value::Null,
                Some((_, _, ok)) => json!({
                    "transaction": {"message": {"accountKeys": parties(self.family)}},
                    "meta": {
                        "err": (!ok).then_some("failed"), "fee": 5, "preBalances": [100, 0],
                        "postBalances": if ok { [85, 10] } else { [95, 0] },
                    },
                }),
            },
            _ => panic!("the model has no {method}"),
        }
    }

    /// A block of the model stands for 15 ledgers.
    fn xrpl(&self, method: &str, params: &Value) -> Value {
        let (ledger, [wallet, payee]) =
            (15 * self.height(self.view.finalized), parties(self.family));
        match method {
            "fee" => json!({"drops": {"open_ledger_fee": "10"}}),
            "account_info" => json!({
                "validated": true, "ledger_index": ledger,
                "account_data": {"Sequence": self.blocks.next_nonce(self.view.finalized)},
            }),
            "tx" => match self.find(self.view.head, params["transaction"].as_str().unwrap()) {
                None if self.quirks.caches => {
                    json!({"hash": params["transaction"], "validated": false, "status": "success"})
                }
                None => {
                    let all = !self.pruned && params["max_ledger"].as_u64() <= Some(ledger as u64);
                    json!({"error": "txnNotFound", "searched_all": all})
                }
                Some((block, _, ok)) => json!({
                    "validated": self.is_final(block), "hash": params["transaction"], "Fee": "10",
                    "ledger_index": 15 * self.height(block), "Account": wallet, "Destination": payee,
                    "meta": {
                        "TransactionResult": if ok { "tesSUCCESS" } else { "tecPATH_DRY" },
                        "delivered_amount": "10",
                    },
                }),
            },
            _ => panic!("the model has no {method}"),
        }
    }
}
