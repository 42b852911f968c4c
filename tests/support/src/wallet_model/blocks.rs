//! The model's chain: a tree of blocks, each with at most one of the wallet's transactions.

use std::collections::HashMap;
use std::hash::Hash;

/// Numbers each distinct value, so that a state of the search is a few integers.
pub struct Table<T>(pub Vec<T>, HashMap<T, usize>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new(), HashMap::new())
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn id(&mut self, value: T) -> usize {
        *self.1.entry(value).or_insert_with_key(|value| {
            self.0.push(value.clone());
            self.0.len() - 1
        })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Transaction {
    pub raw: String,
    pub nonce: Option<usize>,
    /// The last height that can hold it.
    pub last: usize,
    pub pays: bool,
    /// On EVM and ERC-4337.
    pub terms: Option<Terms>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Terms {
    pub legacy: bool,
    /// A user operation has limits of its own.
    pub gas: Option<usize>,
    pub max_fee: usize,
    pub tip: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block {
    pub parent: usize,
    pub height: usize,
    /// How many reorgs came before it.
    pub era: usize,
    /// A transaction, and whether it succeeded.
    pub holds: Option<(usize, bool)>,
}

/// What one node sees.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct View {
    pub head: usize,
    pub finalized: usize,
}

pub struct Blocks {
    pub all: Table<Block>,
    pub transactions: Table<Transaction>,
    pub hashes: HashMap<usize, String>,
}

impl Default for Blocks {
    fn default() -> Self {
        let mut all = Table::default();
        all.id(Block { parent: 0, height: 0, era: 0, holds: None });
        Self { all, transactions: Table::default(), hashes: HashMap::new() }
    }
}

impl Blocks {
    pub fn get(&self, id: usize) -> Block {
        self.all.0[id]
    }

    /// `head` and its ancestors.
    pub fn chain(&self, head: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(head), |id| (*id != 0).then(|| self.get(*id).parent))
    }

    fn mined(&self, head: usize) -> impl Iterator<Item = (usize, bool)> {
        self.chain(head).filter_map(|id| self.get(id).holds)
    }

    pub fn next_nonce(&self, head: usize) -> usize {
        self.mined(head).count()
    }

    pub fn payments(&self, head: usize) -> usize {
        self.mined(head).filter(|(id, ok)| *ok && self.transactions.0[*id].pays).count()
    }

    pub fn can_mine(&self, head: usize, id: usize) -> bool {
        let transaction = &self.transactions.0[id];
        self.get(head).height < transaction.last
            && transaction.nonce.is_none_or(|nonce| nonce == self.next_nonce(head))
            && self.mined(head).all(|(mined, _)| mined != id)
    }

    pub fn mine(&mut self, parent: usize, era: usize, holds: Option<(usize, bool)>) -> usize {
        self.all.id(Block { parent, height: self.get(parent).height + 1, era, holds })
    }

    /// The block that holds a hash, its transaction, and whether that succeeded.
    pub fn find(&self, head: usize, hash: &str) -> Option<(usize, &Transaction, bool)> {
        self.chain(head).find_map(|block| {
            let (id, ok) = self.get(block).holds?;
            (self.hashes[&id] == hash).then(|| (block, &self.transactions.0[id], ok))
        })
    }
}
