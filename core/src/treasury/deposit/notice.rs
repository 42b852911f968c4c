//! Notices. A notice is a caller's claim that a transaction paid an address. The treasury trusts
//! only the transaction's receipt.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{DepositRecord, ObservedTransfer};
use crate::intents::RpcCall;
use crate::intents::json::{hex_eq, list};
use crate::intents::{
    ChainError, ChainNetworkId, ChainText, DepositId, DepositNoticeId, DepositStatus, network_scope,
};
use crate::kernel::{END, Indexed, Outcome, Record, RecordId, Scope, Tx, replayable};
use crate::treasury::contract::{parse_address, parse_hash};
use crate::treasury::reads::{
    Answers, ChainReadScope, ChainReader, NextRead, ReadPoll, ReadResult,
};
use crate::treasury::scan::{ScanRecord, block_of};
use crate::treasury::setup::TreasuryRecord;
use crate::wire::{reply, request, string_enum};

const MAX_PENDING_NOTICES: usize = 1000;
const MAX_MISSES: u32 = 20;

string_enum! {
    /// The status of a notice.
    pub enum DepositNoticeStatus {
        /// Its receipt has not been seen yet.
        Pending,
        /// Its receipt was read.
        Read,
        /// The nodes showed no receipt in 20 tries. Sending the same notice again restarts the
        /// tries.
        NotFound,
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NoticeRecord {
    id: DepositNoticeId,
    network: ChainNetworkId,
    transaction: String,
    address: String,
    status: DepositNoticeStatus,
    poll: ReadPoll,
    /// How many reads have found no usable receipt.
    misses: u32,
    deposits: Vec<DepositId>,
}

fn notice_listing(network: &str) -> String {
    format!("notices/{network}{END}")
}

impl Record for NoticeRecord {
    const KIND: &'static str = "deposit_notice";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }

    fn live(&self) -> bool {
        self.status == DepositNoticeStatus::Pending
    }

    fn indexed(&self) -> Indexed {
        let mut listings = vec![format!("{}{}", notice_listing(&self.network), self.id)];
        listings.extend(self.poll.listing(&self.network, ChainReadScope::Watch, self.id));
        Indexed { deadline: None, listings }
    }
}

impl NoticeRecord {
    fn on_miss(&mut self) -> NextRead {
        self.misses += 1;
        if self.misses < MAX_MISSES {
            return NextRead::Backoff;
        }
        self.status = DepositNoticeStatus::NotFound;
        NextRead::Never
    }

    /// Records a transfer in the receipt as a deposit, and gives its id. A transfer counts if it
    /// pays a deposit address, or if it pays the notice's address from outside the treasury.
    fn record_transfer(
        &self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        seen: ObservedTransfer,
    ) -> Outcome<Option<DepositId>> {
        let id = seen.id(tx, &self.network);
        tx.prefetch([
            RecordId::keyed(id),
            treasury.address_link_id(&seen.source),
            treasury.address_link_id(&seen.address),
        ])?;
        let ours = treasury.place_at(tx, &seen.source)?.is_some();
        let payee = treasury.account_at(tx, &seen.address)?;
        if payee.is_none() && (ours || seen.address != self.address) {
            return Ok(None);
        }
        // The receipt may be from a fork, so only the scan may move a deposit to another block.
        let old = tx.find::<DepositRecord>(&RecordId::keyed(id))?;
        if old.is_none_or(|old| old.status == DepositStatus::Orphaned) {
            seen.detect(tx, treasury)?;
        }
        Ok(Some(id))
    }
}

impl ChainReader for NoticeRecord {
    fn network(&self) -> &ChainNetworkId {
        &self.network
    }

    fn poll(&mut self) -> &mut ReadPoll {
        &mut self.poll
    }

    fn calls(&self, _: &mut Tx, _: &TreasuryRecord) -> Outcome<Vec<RpcCall>> {
        Ok(vec![("eth_getTransactionReceipt", json!([self.transaction]))])
    }

    fn on_answers(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        answers: &Answers,
    ) -> ReadResult {
        let (receipt, scan) = (answers.result(0)?, ScanRecord::load(tx, &self.network)?);
        let Some((block, hash)) = block_of(receipt)? else { return Ok(self.on_miss()) };
        if !hex_eq(&receipt["transactionHash"], &self.transaction) {
            return Err("the receipt is of another transaction".to_owned().into());
        }
        if scan.contradicts(tx, block, &hash)? {
            return Ok(self.on_miss());
        }
        let observed = ObservedTransfer::from_logs(list(&receipt["logs"], "logs")?, block, &hash)?;
        let observed = ObservedTransfer::align(tx, treasury, observed)?;
        let deposits = tx.each(observed, |tx, seen| self.record_transfer(tx, treasury, seen))?;
        DepositRecord::settle_final(tx, treasury, &scan)?;
        (self.status, self.deposits) =
            (DepositNoticeStatus::Read, deposits.into_iter().flatten().collect());
        Ok(NextRead::Never)
    }

    /// Some nodes answer an unknown hash with an error, so a failure counts as a miss. If the scan
    /// is failing too, it is an outage and does not count.
    fn on_failure(&mut self, tx: &mut Tx, _: &str) -> Outcome<NextRead> {
        let up = ScanRecord::load(tx, &self.network)?.poll.problem.is_none();
        Ok(if up { self.on_miss() } else { NextRead::Backoff })
    }

    fn store(&self, tx: &mut Tx) -> Outcome<()> {
        tx.put(self.clone());
        Ok(())
    }
}

reply! {
    /// A notice as it stands now.
    pub struct DepositNotice {
        /// Its id, which is also the `id` of its reads.
        pub id: DepositNoticeId,
        /// Whether its receipt has been read.
        pub status: DepositNoticeStatus,
        /// The deposits that its receipt showed.
        pub deposits: Vec<DepositId>,
        /// Whether the book already had it.
        pub replayed: bool,
    }
}

impl DepositNotice {
    fn of(NoticeRecord { id, status, deposits, .. }: NoticeRecord, replayed: bool) -> Self {
        Self { id, status, deposits, replayed }
    }
}

replayable!(DepositNotice.id, |tx, id| Ok(Self::of(tx.get_keyed(id)?, true)));

request! {
    /// Asks the treasury to look for deposits in a transaction's receipt. This is only a hint: the
    /// scan finds every deposit to a known address without it.
    pub struct NoticeDeposit {
        /// The network.
        network: ChainNetworkId,
        /// The transaction's hash.
        hash: ChainText,
        /// The address that the transaction is said to have paid. If that address is unknown, the
        /// deposit is parked.
        address: ChainText,
    }
}

pub(crate) fn notice_deposit(tx: &mut Tx, input: &NoticeDeposit) -> Outcome<DepositNotice> {
    let (transaction, address) =
        (parse_hash("hash", &input.hash)?, parse_address("address", &input.address)?);
    let network = TreasuryRecord::load(tx, &input.network)?.network;
    let id = tx.id_for(&format!("\0notice {transaction} {address} {network}"));
    let mut poll = match tx.find::<NoticeRecord>(&RecordId::keyed(id))? {
        Some(old) if old.status != DepositNoticeStatus::NotFound => {
            return Ok(DepositNotice::of(old, true));
        }
        old => old.map(|old| old.poll).unwrap_or_default(),
    };
    let (scope, pending) = (network_scope(&network), notice_listing(&network));
    if tx.listed_in(&scope, &pending, None, MAX_PENDING_NOTICES)?.len() == MAX_PENDING_NOTICES {
        return Err(ChainError::TooManyNotices { limit: MAX_PENDING_NOTICES as i64 }.into());
    }

    poll.reset(Some(tx.now()));
    let (status, deposits) = (DepositNoticeStatus::Pending, Vec::new());
    let notice =
        NoticeRecord { id, network, transaction, address, status, poll, misses: 0, deposits };
    tx.put(notice.clone());
    Ok(DepositNotice::of(notice, false))
}

request! {
    /// One notice, by its id.
    pub struct GetDepositNotice {
        /// The notice.
        id: DepositNoticeId,
    }
}

pub(crate) fn deposit_notice(tx: &mut Tx, input: &GetDepositNotice) -> Outcome<DepositNotice> {
    let notice = tx.find(&RecordId::keyed(input.id))?;
    Ok(DepositNotice::of(notice.ok_or(ChainError::DepositNoticeNotFound { id: input.id })?, false))
}
