//! How real chains and their nodes differ from a plain one. These are not faults: they last.

use super::blocks::Terms;

/// How geth, reth, Erigon and OpenEthereum say that they have dropped a block's state. Besu gives a
/// count of 0 instead.
pub const MISSING_STATE: [Option<&str>; 6] = [
    Some("missing trie node"),
    Some("historical state 12ab is not available"),
    Some("state at block #1 is pruned"),
    Some("old data not available due to pruning"),
    Some("This request is not supported because your node is running with state pruning."),
    None,
];

#[derive(Debug, Clone, Copy)]
pub struct Quirks {
    /// How many blocks below its head a node keeps the state of.
    pub states_kept: usize,
    pub missing_state: Option<&'static str>,
    /// A bundler gives no receipt.
    pub forgets_receipts: bool,
    /// A node refuses a nonce ahead of its turn, as a rollup's sequencer does.
    pub strict_order: bool,
    pub lacks_tip_method: bool,
    /// The chain is from before EIP-1559.
    pub legacy_only: bool,
    /// Gas costs nothing, and the wallet has no coin.
    pub free_gas: bool,
    /// A tip that the node's quotes do not allow for.
    pub min_tip: usize,
    /// Whether its refusal names that tip, as geth's does and Besu's does not.
    pub names_min_tip: bool,
    /// What the cheapest transaction needs.
    pub min_gas: usize,
    /// Whether its estimates are below that.
    pub underestimates: bool,
    /// rippled answers for a transaction that it has taken from its cache, as not validated.
    pub caches: bool,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            states_kept: usize::MAX,
            missing_state: MISSING_STATE[0],
            forgets_receipts: false,
            strict_order: false,
            lacks_tip_method: false,
            legacy_only: false,
            free_gas: false,
            min_tip: 0,
            names_min_tip: false,
            min_gas: 0,
            underestimates: false,
            caches: false,
        }
    }
}

impl Quirks {
    /// Why no node of the chain takes a transaction with these terms, in the order of geth's checks.
    pub fn refusal(&self, terms: Terms) -> Option<String> {
        let Terms { legacy, gas, max_fee, tip } = terms;
        Some(if self.legacy_only && !legacy {
            match gas {
                Some(_) => {
                    "transaction type not supported: type 2 rejected, pool not yet in London"
                }
                None => {
                    "maxPriorityFeePerGas must equal maxFeePerGas on chains that don't support \
                     EIP-1559"
                }
            }
            .into()
        } else if let Some(gas) = gas.filter(|gas| *gas < self.min_gas) {
            format!("intrinsic gas too low: gas {gas}, minimum needed {}", self.min_gas)
        } else if tip < self.min_tip && self.names_min_tip {
            let least = self.min_tip;
            format!(
                "transaction gas price below minimum: gas tip cap {tip}, minimum needed {least}"
            )
        } else if tip < self.min_tip {
            "Gas price below configured minimum gas price".into()
        } else if self.free_gas && max_fee > 0 {
            "Upfront cost exceeds account balance".into()
        } else {
            return None;
        })
    }
}
