//! Deposits. A transfer is detected in a block, and is credited exactly once when that block is
//! final. If it cannot be credited it is parked, and if a reorg replaces its block it is orphaned.

mod account;
mod notice;
mod sweep;
mod view;

pub(super) use account::DepositAccountRecord;
pub use account::{
    CreateDepositAccount, DeleteDepositAccount, DepositAccount, DepositBalance, GetDepositAccount,
};
pub(crate) use account::{create_deposit_account, delete_deposit_account, deposit_account};
pub(super) use notice::NoticeRecord;
pub use notice::{DepositNotice, DepositNoticeStatus, GetDepositNotice, NoticeDeposit};
pub(crate) use notice::{deposit_notice, notice_deposit};
pub(super) use sweep::{AddressBalanceRecord, NOTHING_TO_SWEEP, address_balance_id};
pub use sweep::{CollectDeposits, DeployDepositAddress};
pub(crate) use sweep::{collect_deposits, deploy_address};
pub use view::{Deposit, GetDeposit, ListOpenDeposits, ResolveDeposit};
pub(crate) use view::{deposit, open_deposits, resolve_deposit};

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::intents::json::{Parsed, number};
use crate::intents::{
    ChainEvent, ChainNetworkId, ChainQuantity, DepositAccountId, DepositId, DepositStatus,
    ParkReason, network_scope,
};
use crate::intents::{json::read_hash, read_transfer_logs};
use crate::kernel::{
    END, Findings, Indexed, Outcome, Record, RecordId, Redaction, Scope, Stop, Tx,
};
use crate::ledger::{AccountId, LedgerError};
use crate::treasury::audit;
use crate::treasury::posting::{PostingContext, TreasuryPostingKind};
use crate::treasury::scan::{BlockHeader, ScanRecord};
use crate::treasury::setup::{CoinPlace, TreasuryRecord, TreasuryToken};
use crate::wire::derive_id;
use crate::{Cursor, Money, Text};

const DEPOSITS_PER_PAGE: usize = 128;

/// An ERC-20 transfer, as a log in one block shows it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ObservedTransfer {
    pub transaction: String,
    pub token: String,
    /// The address that was paid.
    pub address: String,
    /// Its index among the transaction's transfers of this token to this address. Unlike
    /// `logIndex`, this is the same in any block, in a receipt and in a filtered list of logs.
    /// [`ObservedTransfer::align`] changes it only after an incomplete list.
    pub position: i64,
    pub source: String,
    pub units: ChainQuantity,
    pub block: i64,
    pub block_hash: String,
}

impl ObservedTransfer {
    /// The transfers in one block's logs, without self-transfers and those of zero.
    pub(super) fn from_logs(logs: &[Value], block: i64, block_hash: &str) -> Parsed<Vec<Self>> {
        let (mut observed, mut indexes, mut counts) =
            (Vec::new(), BTreeSet::new(), BTreeMap::new());
        for transfer in read_transfer_logs(logs) {
            let log = &logs[transfer.position as usize];
            let transaction = read_hash(&log["transactionHash"])?;
            // A log that a node repeats must not become a second deposit.
            let new =
                indexes.insert(format!("{transaction}{}", number(&log["logIndex"], "log index")?));
            if !new || transfer.amount == 0.into() || transfer.source == transfer.destination {
                continue;
            }
            let (token, address) = (transfer.token, transfer.destination);
            let count = counts.entry(format!("{transaction}{token}{address}")).or_insert(0);
            let (position, source, units) = (*count, transfer.source, transfer.amount);
            *count += 1;
            let block_hash = block_hash.into();
            observed.push(Self {
                transaction,
                token,
                address,
                position,
                source,
                units,
                block,
                block_hash,
            });
        }
        Ok(observed)
    }

    pub(super) fn id(&self, tx: &Tx, network: &str) -> DepositId {
        let Self { transaction, token, address, position, .. } = self;
        tx.id_for(&format!("\0deposit {transaction} {token} {address} {position} {network}"))
    }

    /// Gives each transfer that is already a deposit the position that it was recorded at, and the
    /// others those that are left. A node that left one out had shifted the later ones, so by its
    /// place alone one transfer would be credited twice, and another never.
    pub(super) fn align(
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        observed: Vec<Self>,
    ) -> Outcome<Vec<Self>> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (index, it) in observed.iter().enumerate() {
            groups
                .entry((it.block, &it.transaction, &it.token, &it.address))
                .or_default()
                .push(index);
        }
        let mut aligned = observed.clone();
        tx.each(groups.into_values(), |tx, mut unplaced| {
            let count = unplaced.len() as i64;
            let mut positions = BTreeSet::from_iter(0..count);
            for old in observed[unplaced[0]].recorded_alike(tx, treasury, count)? {
                let same = |it: &Self| (&it.source, &it.units) == (&old.source, &old.units);
                if let Some(at) = unplaced.iter().position(|index| same(&observed[*index])) {
                    aligned[unplaced.remove(at)].position = old.position;
                    positions.remove(&old.position);
                }
            }
            for (index, position) in unplaced.into_iter().zip(positions) {
                aligned[index].position = position;
            }
            Ok(())
        })?;
        Ok(aligned)
    }

    /// The deposits of its transaction, token and address that stand. A list has shown `count`.
    fn recorded_alike(
        &self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        count: i64,
    ) -> Outcome<Vec<Self>> {
        let id_at = |tx: &Tx, position| {
            RecordId::keyed(Self { position, ..self.clone() }.id(tx, &treasury.network))
        };
        // The caller needs the address next, so one query loads both.
        let ids = Vec::from_iter((0..count).map(|position| id_at(tx, position)));
        tx.prefetch(ids.into_iter().chain([treasury.address_link_id(&self.address)]))?;
        let mut recorded = Vec::new();
        while let Some(old) = tx.find::<DepositRecord>(&id_at(tx, recorded.len() as i64))? {
            recorded.push(old.keeps_position_beside(self).then_some(old.transfer));
        }
        Ok(recorded.into_iter().flatten().collect())
    }

    /// Handles a transfer that the scan found. It is a deposit if it pays a deposit address, or if
    /// a notice has already recorded it. It replaces a detected deposit that differs from it, even
    /// in the same block: [`Self::align`] has found no match for that one, and the scan's answer
    /// must be repeated before it is credited, which a notice's receipt need not be.
    pub(super) fn on_scanned(self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<()> {
        let id = self.id(tx, &treasury.network);
        tx.prefetch([RecordId::keyed(id), treasury.address_link_id(&self.address)])?;
        let account = treasury.account_at(tx, &self.address)?;
        let old = tx.find::<DepositRecord>(&RecordId::keyed(id))?;
        match old {
            None if account.is_none() => return Ok(()),
            Some(old) if old.status == DepositStatus::Detected && old.transfer != self => {
                tx.emit(ChainEvent::DepositOrphaned, id);
            }
            Some(old) if old.status != DepositStatus::Orphaned => return Ok(()),
            None | Some(_) => {}
        }
        self.detect(tx, treasury)
    }

    /// Stores it as a detected deposit. The caller must have checked that it is new, or not final
    /// yet.
    pub(super) fn detect(self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<()> {
        let deposit = DepositRecord {
            id: self.id(tx, &treasury.network),
            network: treasury.network.clone(),
            account: treasury.account_at(tx, &self.address)?.map(|account| account.id),
            transfer: self,
            status: DepositStatus::Detected,
            parked: None,
            posted: None,
            resolution: None,
        };
        tx.emit(ChainEvent::DepositDetected, deposit.id);
        tx.put(deposit);
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DepositRecord {
    pub(super) id: DepositId,
    pub(super) network: ChainNetworkId,
    #[serde(rename = "sighting")]
    pub(super) transfer: ObservedTransfer,
    pub(super) status: DepositStatus,
    /// The account whose address was paid. Once it is confirmed, the account that was credited.
    pub(super) account: Option<DepositAccountId>,
    pub(super) parked: Option<ParkReason>,
    /// The amount that has been posted to the ledger for it.
    pub(super) posted: Option<Money>,
    pub(super) resolution: Option<Text>,
}

pub(super) fn deposit_listing(network: &str, status: DepositStatus) -> String {
    format!("deposits/{network}{END}{}/", status as u8)
}

/// The prefix of one token's deposits that may yet be posted: those that wait for finality, and those
/// that were parked for an unknown token or address. A report reads only its own tokens' lists, so
/// strangers' tokens cost it nothing.
pub(super) fn unposted_listing(network: &str, token: &str) -> String {
    format!("deposits/{network}{END}unposted/{token}/")
}

impl Record for DepositRecord {
    const KIND: &'static str = "deposit";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }

    fn live(&self) -> bool {
        matches!(self.status, DepositStatus::Detected | DepositStatus::Parked)
    }

    fn indexed(&self) -> Indexed {
        let unposted = self.status == DepositStatus::Detected
            || matches!(self.parked, Some(ParkReason::UnknownToken | ParkReason::UnknownAddress));
        let by_token = unposted.then(|| unposted_listing(&self.network, &self.transfer.token));
        let lists = [deposit_listing(&self.network, self.status)].into_iter().chain(by_token);
        let place = |list| format!("{list}{:016}{}", self.transfer.block, self.id);
        Indexed { deadline: None, listings: lists.map(place).collect() }
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::deposit(tx, self, findings)
    }

    fn redacted(&self, _: &Redaction) -> Option<Self> {
        self.resolution.as_ref().map(|_| Self { resolution: None, ..self.clone() })
    }
}

impl DepositRecord {
    /// Whether it can be one of the transfers listed with `seen`: it is final, or in the same block.
    fn keeps_position_beside(&self, seen: &ObservedTransfer) -> bool {
        match self.status {
            DepositStatus::Confirmed | DepositStatus::Parked | DepositStatus::Dismissed => true,
            DepositStatus::Detected => self.transfer.block_hash == seen.block_hash,
            DepositStatus::Orphaned => false,
        }
    }

    /// The deposits of a listing that are in blocks up to `last`.
    pub(super) fn up_to(tx: &mut Tx, network: &str, list: &str, last: i64) -> Outcome<Vec<Self>> {
        let (scope, past) = (network_scope(network), format!("{:016}", last + 1));
        let mut listed: Vec<(Cursor, RecordId)> = Vec::new();
        loop {
            let after = listed.last().map(|(place, _)| place);
            let mut page = tx.listed_in(&scope, list, after, DEPOSITS_PER_PAGE)?;
            page.retain(|(place, _)| **place < *past);
            let more = page.len() == DEPOSITS_PER_PAGE;
            listed.extend(page);
            if !more {
                return tx.each(listed, |tx, (_, id)| tx.get(&id));
            }
        }
    }

    /// Orphans the deposits that were detected in a different block at this header's height.
    pub(super) fn orphan_replaced(tx: &mut Tx, network: &str, header: &BlockHeader) -> Outcome<()> {
        let list =
            format!("{}{:016}", deposit_listing(network, DepositStatus::Detected), header.height);
        // The block's gas limit bounds this list.
        let listed = tx.listed_in(&network_scope(network), &list, None, usize::MAX)?;
        for deposit in tx.each(listed, |tx, (_, id)| tx.get::<Self>(&id))? {
            if deposit.transfer.block_hash != header.hash {
                tx.emit(ChainEvent::DepositOrphaned, deposit.id);
                tx.put(Self { status: DepositStatus::Orphaned, ..deposit });
            }
        }
        Ok(())
    }

    /// Credits or parks every detected deposit whose block is final. Each is sure to be in the
    /// block that was scanned at its height: the scan orphans deposits in any other block, and a
    /// notice cannot add one there.
    pub(super) fn settle_final(
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        scan: &ScanRecord,
    ) -> Outcome<()> {
        let detected = deposit_listing(&treasury.network, DepositStatus::Detected);
        let due = Self::up_to(tx, &treasury.network, &detected, scan.final_block)?;
        tx.each(due, |tx, deposit| deposit.settle(tx, treasury, scan)).map(drop)
    }

    fn settle(mut self, tx: &mut Tx, treasury: &TreasuryRecord, scan: &ScanRecord) -> Outcome<()> {
        let account = treasury.account_at(tx, &self.transfer.address)?;
        self.account = account.as_ref().map(|account| account.id.clone());
        let Some(token) = treasury.token_at(&self.transfer.token) else {
            return self.park(tx, ParkReason::UnknownToken);
        };
        let Some(account) = account else { return self.park(tx, ParkReason::UnknownAddress) };
        if Some(self.transfer.block) <= scan.start {
            return self.park(tx, ParkReason::BeforeStart);
        }
        let Some(amount) = self.amount_if_fits(tx, token)? else {
            return self.park(tx, ParkReason::TooLarge);
        };

        let (place, customer) =
            (token.place(CoinPlace::DepositAddresses), token.customer(&account.id));
        let credited = tx.with_savepoint(|tx| {
            account.check_not_deleted()?;
            token.open_for_deposit(tx, &account.id, amount)?;
            self.post(tx, token, (TreasuryPostingKind::Deposit, amount), [place.clone(), customer])
        });
        self.posted = Some(amount);
        match credited {
            Ok(()) => self.finish(tx, treasury, DepositStatus::Confirmed),
            Err(Stop::Refused(refusal)) => {
                let accounts = [place, token.account("parked")];
                self.post(tx, token, (TreasuryPostingKind::ParkedDeposit, amount), accounts)?;
                let reason = match refusal.downcast() {
                    Some(LedgerError::MaxBalanceExceeded { .. }) => ParkReason::TooLarge,
                    _ if account.deleted => ParkReason::AccountDeleted,
                    _ => ParkReason::AccountInactive,
                };
                self.park(tx, reason)
            }
            Err(stop) => Err(stop),
        }
    }

    pub(super) fn amount_if_fits(
        &self,
        tx: &mut Tx,
        token: &TreasuryToken,
    ) -> Outcome<Option<Money>> {
        token.amount_if_fits(tx, self.transfer.units.whole().unwrap_or(ethnum::U256::MAX))
    }

    pub(super) fn post(
        &self,
        tx: &mut Tx,
        token: &TreasuryToken,
        (kind, amount): (TreasuryPostingKind, Money),
        accounts: [AccountId; 2],
    ) -> Outcome<()> {
        let context =
            PostingContext { token, subject: self.id.to_string(), block: self.transfer.block };
        let id = derive_id(self.id, &kind.to_string());
        context.post(tx, (id, kind), accounts, (amount, None)).map(drop)
    }

    fn park(self, tx: &mut Tx, reason: ParkReason) -> Outcome<()> {
        tx.emit(ChainEvent::DepositParked, self.id);
        tx.put(Self { status: DepositStatus::Parked, parked: Some(reason), ..self });
        Ok(())
    }

    /// Confirms or dismisses it. Its coins become sweepable only now, so parked money is never
    /// swept.
    pub(super) fn finish(
        self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        status: DepositStatus,
    ) -> Outcome<()> {
        let confirmed = status == DepositStatus::Confirmed;
        tx.emit(
            if confirmed { ChainEvent::DepositConfirmed } else { ChainEvent::DepositDismissed },
            self.id,
        );
        let holder = treasury.account_at(tx, &self.transfer.address)?;
        let coins = treasury.token_at(&self.transfer.token).zip(self.posted);
        if let Some((holder, (token, amount))) = holder.zip(coins) {
            AddressBalanceRecord::add(tx, treasury, (&holder.id, token), amount)?;
        }
        tx.put(Self { status, ..self });
        Ok(())
    }
}
