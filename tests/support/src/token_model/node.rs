//! What a node answers, given the block that it takes for the head.

use serde_json::{Value, json};

use super::evm::{
    Block, COIN, Evm, FACTORY, GENESIS, SPLITTER, address, calls, number, proxy, word,
};

pub struct Node<'a> {
    pub evm: &'a Evm,
    pub head: &'a Block,
    pub provider: Provider,
}

/// What a provider of nodes does not offer.
#[derive(Debug, Clone, Copy, Default)]
pub struct Provider {
    /// It refuses `eth_getLogs` without an address.
    pub needs_address: bool,
    /// It keeps the state of only so many blocks below its head.
    pub states_kept: Option<usize>,
    /// It answers only so many calls that come at once.
    pub burst: Option<usize>,
}

impl Provider {
    /// The whole reply to a call that comes after this many others, if that is too many.
    pub fn turns_away(self, earlier_calls: usize) -> Option<Value> {
        let message = "Your app has exceeded its compute units per second capacity";
        (earlier_calls >= self.burst?).then(|| json!({"error": {"code": 429, "message": message}}))
    }
}

impl<'a> Node<'a> {
    fn line(&self) -> impl Iterator<Item = &'a Block> {
        self.head.line.iter().map(|id| &self.evm.blocks[*id])
    }

    fn block(&self, name: &Value) -> Option<&'a Block> {
        match name.as_str().or(name["blockHash"].as_str()).unwrap() {
            "latest" => Some(self.head),
            "finalized" => self.line().nth(self.head.finalized),
            hash if hash.len() == 66 => self.line().find(|block| block.hash == hash),
            height => self.line().nth(number(height) as usize),
        }
    }

    fn header(&self, block: &Block, full: bool) -> Value {
        let parent = &self.evm.blocks[block.line[block.height().saturating_sub(1)]];
        let mut header = json!({
            "number": format!("{:#x}", block.height()), "hash": block.hash, "parentHash": parent.hash,
            "timestamp": format!("{:#x}", GENESIS + 12 * block.height()),
            "logsBloom": block.bloom(),
            "transactions": Vec::from_iter(block.done.iter().map(|done| &done.0)),
        });
        if full {
            let sent = block.done.iter().filter_map(|(hash, act, _)| match act {
                super::evm::Act::Call(call) => {
                    Some(json!({ "hash": hash, "from": super::evm::HOT, "nonce": call["nonce"] }))
                }
                _ => None,
            });
            header["transactions"] = sent.collect();
        }
        header
    }

    pub fn answer(&self, method: &str, params: &Value) -> Result<Value, &'static str> {
        let at = |index: usize| self.block(&params[index]).ok_or("unknown block");
        let state = || {
            let block = at(1)?;
            let age = self.head.height() - block.height();
            let kept = self.provider.states_kept.is_none_or(|kept| age <= kept);
            kept.then_some(&block.state).ok_or("historical state 12ab is not available")
        };
        let (first, hex) =
            (params[0].as_str().unwrap_or_default(), |n: i128| json!(format!("{n:#x}")));
        Ok(match method {
            "eth_chainId" | "eth_maxPriorityFeePerGas" | "eth_gasPrice" => hex(1),
            "eth_getBlockByNumber" | "eth_getBlockByHash" => {
                at(0).map_or(Value::Null, |block| self.header(block, params[1] == true))
            }
            "eth_getLogs" if self.provider.needs_address && params[0]["address"].is_null() => {
                return Err("Please specify an address in your request");
            }
            // Some clients answer so for a block that they do not have.
            "eth_getLogs" if at(0).is_err() && self.head.height().is_multiple_of(2) => json!([]),
            "eth_getLogs" => {
                let receipts = at(0)?.receipts().into_iter();
                let logs = receipts.flat_map(|receipt| receipt["logs"].as_array().unwrap().clone());
                let asked = params[0]["address"].as_array();
                logs.filter(|log| asked.is_none_or(|it| it.contains(&log["address"]))).collect()
            }
            "eth_getTransactionReceipt" => {
                let block = self.line().find(|block| block.done.iter().any(|done| done.0 == first));
                let mut receipts = block.into_iter().flat_map(Block::receipts);
                receipts.find(|receipt| receipt["transactionHash"] == first).unwrap_or_default()
            }
            "eth_getTransactionCount" => hex(state()?.nonce),
            "eth_getBalance" => hex(state()?.balance(COIN, first)),
            "eth_getCode" => {
                json!(if state()?.deployed.contains(first) { "0x60" } else { "0x" })
            }
            "eth_estimateGas" => self
                .head
                .state
                .clone()
                .call(&params[0])
                .map(|_| hex(60_000))
                .ok_or("execution reverted")?,
            "eth_call" => {
                let [to, data] = ["to", "data"].map(|name| params[0][name].as_str().unwrap());
                let digits = match to {
                    FACTORY if calls(data, "addressOf(bytes32)") => {
                        proxy(word(data, 0))[2..].into()
                    }
                    SPLITTER if calls(data, "nonces(address)") => {
                        format!("{:x}", state()?.split_nonce)
                    }
                    _ if calls(data, "balanceOf(address)") => {
                        format!("{:x}", state()?.balance(to, &address(data, 0)))
                    }
                    _ => return Ok("0x".into()),
                };
                format!("0x{digits:0>64}").into()
            }
            other => panic!("the core asked for {other}"),
        })
    }
}
