//! Treasuries as callers read them.

use super::low_balance::TreasuryLowBalance;
use super::token::TreasuryToken;
use super::{TREASURIES, TreasuryRecord, treasuries_scope};
use crate::intents::{ChainNetworkId, NetworkRecord, TreasuryStatus};
use crate::kernel::{Limit, Outcome, Tx, replayable};
use crate::treasury::scan::{BackfillRecord, ScanRecord};
use crate::wire::{reply, request};
use crate::{Cursor, Page};

reply! {
    /// A network's treasury as it stands now. Addresses are in lower case.
    pub struct Treasury {
        /// Its network.
        pub network: ChainNetworkId,
        /// Whether it is starting, active or paused.
        pub status: TreasuryStatus,
        /// The wallet that sends every transaction, and that sweeps go to.
        pub hot_wallet: String,
        /// The address that payments go to, and settlements come from.
        pub settlement: String,
        /// The contract that deploys and sweeps deposit addresses.
        pub factory: String,
        /// The hash of a deposit address's creation code.
        pub init_code_hash: String,
        /// The contract that pays a merchant and a fee at once.
        pub splitter: String,
        /// The native coin, then the tokens in the order they were added.
        pub tokens: Vec<TreasuryToken>,
        /// The mean block time, measured at startup over the last 100 blocks. On a shorter chain,
        /// it is the time between the last two.
        pub block_time_ms: Option<i64>,
        /// How many confirmations a block needs, its own included. With a `finalized` tag it is an
        /// estimate, and the tag decides.
        pub depth: Option<i64>,
        /// Set while a final block may hide a deposit, because no node has given its logs or
        /// receipts. Also set while the network still has a depth of 1, which the first release
        /// assumed for a node without the `finalized` tag. `configure_network` corrects the depth.
        pub warning: Option<String>,
        /// What the hot wallet is running out of.
        pub low_balances: Vec<TreasuryLowBalance>,
        /// Why it is paused.
        pub pause_reason: Option<String>,
        /// Why the scan's last read failed.
        pub problem: Option<String>,
        /// The newest block that a node has shown.
        pub head: Option<i64>,
        /// The last block that was scanned.
        pub scanned_block: Option<i64>,
        /// The last block that was scanned and is final.
        pub final_block: Option<i64>,
        /// The splitter's next nonce for the settlement address, as far as final splits show.
        pub split_nonce: i64,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl Treasury {
    pub(super) fn read(tx: &mut Tx, network: &ChainNetworkId, replayed: bool) -> Outcome<Self> {
        let treasury = TreasuryRecord::load(tx, network)?;
        let scan = ScanRecord::load(tx, network)?;
        let depth_is_one = NetworkRecord::load(tx, network)?.settings.confirmations == Some(1);
        let unverified = BackfillRecord::find(tx, network)?.and_then(|it| it.warning(&scan));
        let low_balances = treasury.low_balances(tx)?;
        let warnings = treasury.warning.filter(|_| depth_is_one).into_iter().chain(unverified);
        let once_started = |height: i64| scan.start.map(|_| height);
        Ok(Self {
            network: treasury.network,
            status: treasury.status,
            hot_wallet: treasury.hot_wallet,
            settlement: treasury.settlement,
            factory: treasury.factory,
            init_code_hash: treasury.init_code_hash,
            splitter: treasury.splitter,
            tokens: treasury.tokens,
            block_time_ms: scan.block_time_ms,
            depth: once_started(scan.depth),
            warning: warnings.reduce(|first, second| format!("{first}; {second}")),
            low_balances,
            pause_reason: treasury.pause_reason,
            head: once_started(scan.head),
            scanned_block: once_started(scan.position),
            final_block: once_started(scan.final_block),
            problem: scan.poll.problem,
            split_nonce: treasury.split_nonce,
            replayed,
        })
    }
}

replayable!(Treasury.network, |tx, network| Self::read(tx, &network.into(), true));

request! {
    /// One network's treasury.
    pub struct GetTreasury {
        /// The network.
        network: ChainNetworkId,
    }
}

pub(crate) fn treasury(tx: &mut Tx, input: &GetTreasury) -> Outcome<Treasury> {
    Treasury::read(tx, &input.network, false)
}

request! {
    /// The book's treasuries, by network.
    pub struct ListTreasuries {} optional {
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn treasuries(tx: &mut Tx, input: &ListTreasuries) -> Outcome<Page<Treasury>> {
    let limit = Limit::new(input.limit)?;
    let listed =
        tx.listed_in(&treasuries_scope(), TREASURIES, input.after.as_ref(), limit.probe())?;
    limit.page(tx, listed, |tx, id| {
        let network = tx.get::<TreasuryRecord>(&id)?.network;
        Treasury::read(tx, &network, false)
    })
}
