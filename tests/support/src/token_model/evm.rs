//! Blocks, and what the token, the factory and the splitter do in them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use sha3::{Digest, Keccak256};

/// The address of the signer's key.
pub const HOT: &str = "0x7e5f4552091a69125d5dfcb7b8c2659029395bdf";
pub const SETTLEMENT: &str = "0x5e775e775e775e775e775e775e775e775e775e77";
pub const FACTORY: &str = "0xfac7fac7fac7fac7fac7fac7fac7fac7fac7fac7";
pub const SPLITTER: &str = "0x5917591759175917591759175917591759175917";
pub const USD: &str = "0x7070707070707070707070707070707070707070";
pub const EUR: &str = "0xe0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0";
pub const OUTSIDER: &str = "0xb0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0";
pub const CODE_HASH: &str = "0xc0dec0dec0dec0dec0dec0dec0dec0dec0dec0dec0dec0dec0dec0dec0dec0de";
const TRANSFER: &str = "ddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef";
pub const COIN: &str = "coin";
pub const GAS: i128 = 50_000;
/// 2026-01-01T00:00:00Z. Blocks are 12 seconds apart.
pub const GENESIS: usize = 1_767_225_600;
/// How far the finalized block is behind the head.
pub const GAP: usize = 3;

pub fn keccak(bytes: impl AsRef<[u8]>) -> String {
    format!("0x{}", hex::encode(Keccak256::digest(bytes)))
}

pub fn proxy(salt: &str) -> String {
    let bytes = hex::decode(format!("ff{}{salt}{}", &FACTORY[2..], &CODE_HASH[2..])).unwrap();
    format!("0x{}", &keccak(bytes)[26..])
}

pub fn address_of(account: &str) -> String {
    proxy(&keccak(account)[2..])
}

pub fn calls(data: &str, signature: &str) -> bool {
    data.starts_with(&keccak(signature)[..10])
}

pub fn word(data: &str, index: usize) -> &str {
    &data[10 + 64 * index..][..64]
}

pub fn address(data: &str, index: usize) -> String {
    format!("0x{}", &word(data, index)[24..])
}

pub fn number(digits: &str) -> i128 {
    i128::from_str_radix(digits.trim_start_matches("0x"), 16).unwrap()
}

#[derive(Clone)]
pub enum Act {
    /// What the hot wallet signed.
    Call(Value),
    /// An outsider pays, for each item, a token to an address.
    Pay(Vec<(&'static str, String, i128)>),
    /// A token logs a payment of this word, and keeps no balance for it.
    Boast(String, String),
    /// Tokens leave an address behind the book's back.
    Seize(String, i128),
    SkipSplitNonce,
    /// Makes every transfer of our own revert, or stops that.
    Halt(bool),
    /// Makes the token burn this much of every transfer of our own.
    Tax(i128),
}

#[derive(Clone, Default)]
pub struct State {
    balances: BTreeMap<(String, String), i128>,
    pub deployed: BTreeSet<String>,
    pub nonce: i128,
    pub split_nonce: i128,
    halted: bool,
    tax: i128,
}

/// A token, a source, a destination and a word.
pub type Log = [String; 4];

impl State {
    pub fn balance(&self, token: &str, address: &str) -> i128 {
        self.balances.get(&(token.into(), address.into())).copied().unwrap_or(0)
    }

    fn shift(&mut self, token: &str, [from, to]: [&str; 2], amount: i128) -> Log {
        *self.balances.entry((token.into(), from.into())).or_default() -= amount;
        *self.balances.entry((token.into(), to.into())).or_default() += amount;
        [token.into(), from.into(), to.into(), format!("{amount:064x}")]
    }

    fn transfer(&mut self, token: &str, [from, to]: [&str; 2], amount: i128) -> Option<Vec<Log>> {
        (!self.halted && self.balance(token, from) >= amount).then_some(())?;
        let tax = (self.tax > 0).then(|| self.shift(token, [from, token], self.tax));
        Some(tax.into_iter().chain([self.shift(token, [from, to], amount - self.tax)]).collect())
    }

    /// `None` if it reverts, and the state is then of no use.
    pub fn call(&mut self, call: &Value) -> Option<Vec<Log>> {
        let [to, data] = ["to", "data"].map(|name| call[name].as_str().unwrap().to_lowercase());
        let (at, amount) = (|index| address(&data, index), |index| number(word(&data, index)));
        if data == "0x" {
            self.shift(COIN, [HOT, &to], number(call["value"].as_str().unwrap()));
            Some(Vec::new())
        } else if calls(&data, "transfer(address,uint256)") {
            self.transfer(&to, [HOT, &at(0)], amount(1))
        } else if to == FACTORY && calls(&data, "deploy(bytes32)") {
            (!self.halted).then(|| self.deployed.insert(proxy(word(&data, 0))))?;
            Some(Vec::new())
        } else if to == FACTORY && calls(&data, "sweep(bytes32,address,uint256)") {
            let proxy = self.deployed.get(&proxy(word(&data, 0)))?.clone();
            self.transfer(&at(1), [&proxy, HOT], amount(2))
        } else {
            let split = "split(address,address,address,uint256,address,uint256,uint256)";
            assert!(to == SPLITTER && calls(&data, split) && at(1) == SETTLEMENT);
            (amount(6) == self.split_nonce).then(|| self.split_nonce += 1)?;
            let mut logs = self.transfer(&at(0), [SETTLEMENT, &at(2)], amount(3))?;
            if amount(5) > 0 {
                logs.extend(self.transfer(&at(0), [SETTLEMENT, &at(4)], amount(5))?);
            }
            Some(logs)
        }
    }

    fn run(&mut self, act: &Act) -> Option<Vec<Log>> {
        match act {
            Act::Call(call) => {
                self.nonce += 1;
                self.shift(COIN, [HOT, OUTSIDER], GAS);
                let mut next = self.clone();
                return next.call(call).inspect(|_| *self = next);
            }
            Act::Pay(payments) => {
                let pay = |(token, to, amount): &(&str, String, i128)| {
                    self.shift(token, [OUTSIDER, to], *amount)
                };
                return Some(payments.iter().map(pay).filter(|log| log[0] != COIN).collect());
            }
            Act::Boast(to, word) => return Some(vec![[USD, OUTSIDER, to, word].map(String::from)]),
            Act::Seize(from, amount) => {
                return Some(vec![self.shift(USD, [from, OUTSIDER], *amount)]);
            }
            Act::SkipSplitNonce => self.split_nonce += 1,
            Act::Halt(halted) => self.halted = *halted,
            Act::Tax(tax) => self.tax = *tax,
        }
        Some(Vec::new())
    }
}

#[derive(Clone, Default)]
pub struct Block {
    pub hash: String,
    /// The blocks from the first to itself, by their place among all blocks.
    pub line: Vec<usize>,
    pub finalized: usize,
    pub state: State,
    /// Each transaction's hash, what it was, and its logs unless it reverted.
    pub done: Vec<(String, Act, Option<Vec<Log>>)>,
}

impl Block {
    pub fn height(&self) -> usize {
        self.line.len() - 1
    }

    /// Each log's address and topics set three of 2,048 bits, which their hashes choose.
    pub fn bloom(&self) -> String {
        let logs = self.done.iter().flat_map(|done| done.2.iter().flatten());
        let items = logs.flat_map(|[token, from, to, _]| {
            let topic = |address: &str| format!("{:0>64}", &address[2..]);
            [token[2..].into(), TRANSFER.into(), topic(from), topic(to)]
        });
        let mut bloom = [0_u8; 256];
        for item in BTreeSet::<String>::from_iter(items) {
            for pair in Keccak256::digest(hex::decode(item).unwrap()).chunks(2).take(3) {
                let bit = (usize::from(pair[0]) * 256 + usize::from(pair[1])) % 2048;
                bloom[255 - bit / 8] |= 1 << (bit % 8);
            }
        }
        format!("0x{}", hex::encode(bloom))
    }

    pub fn receipts(&self) -> Vec<Value> {
        let (mut index, height) = (0.., format!("{:#x}", self.height()));
        let padded = |address: &str| format!("0x{:0>64}", &address[2..]);
        let receipts = self.done.iter().map(|(hash, _, logs)| {
            let log = |[token, from, to, word]: &Log| {
                json!({
                    "address": token, "data": format!("0x{word}"),
                    "topics": [keccak("Transfer(address,address,uint256)"), padded(from), padded(to)],
                    "transactionHash": hash, "blockHash": self.hash,
                    "logIndex": format!("{:#x}", index.next().unwrap()),
                })
            };
            json!({
                "transactionHash": hash, "blockHash": self.hash, "blockNumber": height,
                "status": if logs.is_some() { "0x1" } else { "0x0" },
                "gasUsed": format!("{GAS:#x}"), "effectiveGasPrice": "0x1",
                "logs": Vec::from_iter(logs.iter().flatten().map(log)),
            })
        });
        receipts.collect()
    }
}

pub struct Evm {
    /// Those that were reorganised away too.
    pub blocks: Vec<Block>,
    pub head: usize,
    pub finalized: usize,
    pub pool: Vec<(String, Act)>,
    acts: usize,
}

impl Default for Evm {
    fn default() -> Self {
        Self::new()
    }
}

impl Evm {
    pub fn new() -> Self {
        let first = Block { hash: keccak("first"), line: vec![0], ..Block::default() };
        Self { blocks: vec![first], head: 0, finalized: 0, pool: Vec::new(), acts: 0 }
    }

    pub fn tip(&self) -> &Block {
        &self.blocks[self.head]
    }

    /// Pools an outsider's transaction, and gives its hash.
    pub fn submit(&mut self, act: Act) -> String {
        self.acts += 1;
        let hash = keccak(format!("act {}", self.acts));
        self.pool.push((hash.clone(), act));
        hash
    }

    pub fn mine(&mut self) {
        let mut block = Block { done: Vec::new(), ..self.tip().clone() };
        let nonce = |act: &Act| match act {
            Act::Call(call) => Some(number(call["nonce"].as_str().unwrap())),
            _ => None,
        };
        while let Some(next) =
            self.pool.iter().position(|it| nonce(&it.1).is_none_or(|n| n == block.state.nonce))
        {
            let (hash, act) = self.pool.remove(next);
            let logs = block.state.run(&act);
            block.done.push((hash, act, logs));
        }
        self.pool.retain(|it| nonce(&it.1) > Some(block.state.nonce));
        self.head = self.blocks.len();
        block.line.push(self.head);
        self.finalized = self.finalized.max(block.height().saturating_sub(GAP));
        (block.hash, block.finalized) = (keccak(format!("block {}", self.head)), self.finalized);
        self.blocks.push(block);
    }

    /// Takes blocks off the chain, and puts their transactions back in the pool.
    pub fn unmine(&mut self, depth: usize) {
        for _ in 0..depth {
            let Block { done, line, .. } = self.tip().clone();
            self.pool.splice(..0, done.into_iter().map(|(hash, act, _)| (hash, act)));
            self.head = line[line.len() - 2];
        }
    }
}
