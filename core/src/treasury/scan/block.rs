//! Block headers, and the record that the scan stores for each height.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ScanRecord;
use crate::intents::RpcCall;
use crate::intents::json::read_hash;
use crate::intents::json::{Parsed, number};
use crate::intents::{ChainNetworkId, network_scope};
use crate::intents::{keccak, unhex};
use crate::kernel::{END, Outcome, Record, RecordId, Scope, Tx};

/// The bits that the `Transfer` topic sets in a logs bloom, each as a byte index and a mask.
const TRANSFER_BITS: [(usize, u8); 3] = [(75, 0x08), (123, 0x10), (195, 0x02)];

/// What a header's logs bloom says about `Transfer` logs.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Bloom {
    #[default]
    Absent,
    /// The block has no logs, or its chain does not fill blooms in.
    Zero,
    WithoutTransfer,
    /// This can be a false positive.
    WithTransfer,
}

impl Bloom {
    fn read(bits: Option<&[u8]>) -> Self {
        match bits {
            None => Self::Absent,
            Some(bytes) if bytes.iter().all(|byte| *byte == 0) => Self::Zero,
            Some(bytes) if TRANSFER_BITS.iter().all(|(at, bit)| bytes[*at] & bit != 0) => {
                Self::WithTransfer
            }
            Some(_) => Self::WithoutTransfer,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::treasury) struct BlockHeader {
    pub height: i64,
    pub hash: String,
    pub parent: String,
    /// Its timestamp, in Unix seconds.
    pub seconds: i64,
    #[serde(default)]
    pub(super) bloom: Bloom,
    #[serde(default)]
    pub has_transactions: bool,
    /// Whether its bloom rules out every token that was known when the scan took it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) lacks_known_tokens: bool,
    /// The bloom itself, which is too long to store.
    #[serde(skip)]
    bloom_bits: Option<Vec<u8>>,
}

impl BlockHeader {
    pub fn call_by_tag(tag: &str) -> RpcCall {
        ("eth_getBlockByNumber", json!([tag, false]))
    }

    pub fn call_by_height(height: i64) -> RpcCall {
        Self::call_by_tag(&format!("{height:#x}"))
    }

    pub fn read(block: &Value) -> Parsed<Self> {
        let bloom_bits = block["logsBloom"].as_str().and_then(unhex).filter(|it| it.len() == 256);
        Ok(Self {
            height: number(&block["number"], "block")?,
            hash: read_hash(&block["hash"])?,
            parent: read_hash(&block["parentHash"])?,
            seconds: number(&block["timestamp"], "timestamp")?,
            bloom: Bloom::read(bloom_bits.as_deref()),
            has_transactions: !block["transactions"][0].is_null(),
            lacks_known_tokens: false,
            bloom_bits,
        })
    }

    /// Whether the bloom shows that this contract logged nothing. An address sets three bits, which
    /// the first three pairs of bytes of its hash choose.
    pub(super) fn rules_out(&self, contract: &str) -> bool {
        let Some(bits) = self.bloom_bits.as_ref().filter(|_| self.bloom != Bloom::Zero) else {
            return false;
        };
        keccak(unhex(contract).unwrap_or_default()).as_chunks().0.iter().take(3).any(|pair| {
            let bit = usize::from(u16::from_be_bytes(*pair)) % 2048;
            bits[255 - bit / 8] & (1 << (bit % 8)) == 0
        })
    }

    pub fn read_at(block: &Value, height: i64) -> Parsed<Self> {
        let header = Some(Self::read(block)?).filter(|header| header.height == height);
        header.ok_or_else(|| "the node gave another block than was asked for".into())
    }
}

/// Where the scan got a block's transfers from.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum LogSource {
    #[default]
    AllTokens,
    KnownTokens,
    Receipts,
}

/// The block that was scanned at one height. A record above the scan's position is left over from
/// before a reorg.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct BlockRecord {
    network: ChainNetworkId,
    pub(super) height: i64,
    pub(super) hash: String,
    #[serde(default)]
    pub(super) source: LogSource,
    /// The highest number of known tokens' transfers that any read of it has shown. An answer with
    /// fewer is incomplete.
    #[serde(default)]
    pub(super) transfers: usize,
    /// The digest of the last answer that had that many, which the next must repeat. There
    /// is none if no answer has had that many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) digest: Option<String>,
    /// Whether its list of logs was empty though its header suggests transfers, and nothing has
    /// settled that yet.
    #[serde(default)]
    pub(super) unverified: bool,
}

pub(in crate::treasury) fn block_id(network: &str, height: i64) -> RecordId {
    RecordId::new(format_args!("block/{network}{END}{height:012}"))
}

impl Record for BlockRecord {
    const KIND: &'static str = "chain_block";

    fn id(&self) -> RecordId {
        block_id(&self.network, self.height)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }
}

impl ScanRecord {
    /// The hash of the block that was scanned at `height`.
    pub(in crate::treasury) fn hash_at(&self, tx: &mut Tx, height: i64) -> Outcome<Option<String>> {
        if self.start.is_none_or(|start| !(start..=self.position).contains(&height)) {
            return Ok(None);
        }
        Ok(tx.find::<BlockRecord>(&block_id(&self.network, height))?.map(|block| block.hash))
    }

    /// Whether the block that was scanned at `height` has a different hash.
    pub(in crate::treasury) fn contradicts(
        &self,
        tx: &mut Tx,
        height: i64,
        hash: &str,
    ) -> Outcome<bool> {
        Ok(self.hash_at(tx, height)?.is_some_and(|ours| ours != hash))
    }

    /// The scanned blocks after the final one, up to `last`.
    pub(super) fn blocks_after_final(&self, tx: &mut Tx, last: i64) -> Outcome<Vec<BlockRecord>> {
        tx.each(self.final_block + 1..=last, |tx, height| tx.get(&block_id(&self.network, height)))
    }

    pub(super) fn store_block(
        &self,
        tx: &mut Tx,
        header: &BlockHeader,
        source: LogSource,
        (transfers, digest): (usize, Option<String>),
        unverified: bool,
    ) -> Outcome<()> {
        let (network, height, hash) = (self.network.clone(), header.height, header.hash.clone());
        let old = tx.find::<BlockRecord>(&block_id(&network, height))?;
        let old = old.filter(|old| old.hash == hash);
        let fuller = old.as_ref().filter(|old| old.transfers > transfers);
        let (transfers, digest) =
            fuller.map_or((transfers, digest), |old| (old.transfers, old.digest.clone()));
        let block = BlockRecord { network, height, hash, source, transfers, digest, unverified };
        if old.as_ref() != Some(&block) {
            tx.put(block);
        }
        Ok(())
    }

    /// How many confirmations a transaction in `block` has, by the newest head that a node has
    /// shown.
    pub(in crate::treasury) fn confirmations(&self, block: i64) -> i64 {
        (self.head - block).max(0) + 1
    }
}
