//! The questions that each family can put to a node. The pending one is stored with the intent, so
//! they are declared here. Each family builds the call and interprets the answer.

use serde::{Deserialize, Serialize};

use super::attempt::Verdict;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum EvmQuery {
    /// The wallet's next nonce in the latest block, when the book does not know it yet.
    FirstNonce,
    Gas,
    Tip,
    Price {
        tip: i64,
    },
    /// The latest block's base fee, when the node quotes no tip.
    BaseFee,
    /// The gas price, of which the tip is what the base fee leaves. Without a base fee, it is the
    /// price of a legacy transaction.
    PriceOver(Option<i64>),
    /// One candidate's receipt. Candidates are tried from the newest to the oldest. `bundle` is a
    /// transaction that is known to contain the candidate.
    Receipt {
        candidate: usize,
        bundle: Option<String>,
    },
    /// The finalized block, or the latest if the network counts confirmations. It decides whether a
    /// landing with this verdict is final.
    Head(Verdict),
    /// No longer asked, but a stored intent may have it. It read the block at the landing's height,
    /// which may be on a fork.
    Canonical(Verdict),
    /// A block between the final one and the landing's, or without a verdict the one by which the
    /// nonce was used.
    Ancestor {
        verdict: Option<Verdict>,
        hash: String,
        height: Option<i64>,
    },
    /// The newest final block, when no candidate has a receipt. If the network counts
    /// confirmations, its height is first worked out from the latest block.
    FinalBlock(Option<i64>),
    /// The wallet's next nonce in that final block.
    #[serde(rename = "count")]
    FinalNonce {
        height: i64,
        hash: String,
    },
    /// The latest block, from which to follow parent hashes down to the block in which the wallet's
    /// next nonce was `next`. When confirmations are counted, that block was fetched by its height,
    /// so it may be on a fork.
    Depth {
        height: i64,
        hash: String,
        next: i64,
    },
    /// The wallet's next nonce in the latest block. A higher fee does not help an attempt that
    /// waits behind an earlier nonce.
    #[serde(rename = "turn")]
    LatestNonce,
    /// The latest block, once the nonce seems to be used.
    RecentBlock,
    /// The wallet's next nonce in that block.
    RecentNonce {
        height: i64,
        hash: String,
    },
    /// Searches for the block that used the nonce, which was unused at height `open` and used at
    /// `used`. Old state is often pruned, so it goes back in doubling strides before it bisects.
    Search {
        open: i64,
        used: i64,
        stride: i64,
    },
    /// The transaction or user operation that used the nonce in this block.
    #[serde(rename = "user")]
    NonceConsumer(i64),
    /// The user operation that used the nonce in these blocks, when their state is gone.
    Operations {
        first: i64,
        last: i64,
    },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum SolanaQuery {
    Blockhash,
    Status {
        /// No longer set or read, but a stored intent may have it.
        past: Option<BlockPastExpiry>,
    },
    /// The finalized transaction, for what it moved.
    Transaction,
    /// The finalized block height, which shows whether the blockhash has expired.
    Height,
    /// No longer asked, but a stored intent may have it. It read how far back one node's ledger
    /// goes, which says nothing about the next node.
    History(BlockPastExpiry),
    /// The slots of the finalized blocks since the blockhash.
    Blocks(BlockPastExpiry),
    /// The signatures in the finalized block of this slot.
    Block(i64),
}

/// A finalized block above the last valid height. The first such block can still hold the
/// transaction, and no later one can.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct BlockPastExpiry {
    pub slot: i64,
    pub height: i64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum XrplQuery {
    /// The validated ledger, and the wallet's sequence in it.
    Account,
    Fee,
    /// Looks up one candidate, from the newest to the oldest. `closed` is the wallet's sequence in
    /// a ledger past the validity window, once there is one. `absent` says that every newer
    /// candidate is proven to be missing from the whole window.
    Transaction {
        candidate: usize,
        closed: Option<i64>,
        absent: bool,
    },
}
