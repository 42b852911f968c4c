//! Deposits as callers read them, and what an operator does with a parked one.

use super::account::DepositAccountRecord;
use super::{DepositRecord, deposit_listing};
use crate::intents::{
    ChainError, ChainNetworkId, ChainQuantity, DepositAccountId, DepositId, DepositStatus,
    ParkReason, check_reason, network_scope,
};
use crate::kernel::{KeyedCall, Limit, Outcome, Record, RecordId, Tx, replayable};
use crate::treasury::posting::TreasuryPostingKind;
use crate::treasury::scan::ScanRecord;
use crate::treasury::setup::{HotWalletRecord, TokenSymbol, TreasuryRecord};
use crate::wire::{invalid, reply, request};
use crate::{Cursor, Money, Page, Text};

reply! {
    /// A token transfer to a deposit address, or to an address that a notice named.
    pub struct Deposit {
        /// Its id, which is the same in whichever block it is mined.
        pub id: DepositId,
        /// Its network.
        pub network: ChainNetworkId,
        /// Where it stands.
        pub status: DepositStatus,
        /// The hash of its transaction on the chain.
        pub hash: String,
        /// Its index, from 0, among that transaction's transfers of this token to this address. One
        /// that a node left out at first comes after those that were found before it.
        pub position: i64,
        /// The token's contract.
        pub token_address: String,
        /// The token, if it has been added.
        pub token: Option<TokenSymbol>,
        /// The address that paid.
        pub source: String,
        /// The address that was paid.
        pub address: String,
        /// The account that owns that address. Once the deposit is confirmed, the account that was
        /// credited.
        pub account: Option<DepositAccountId>,
        /// The amount in base units.
        pub units: ChainQuantity,
        /// The amount in the token's decimals, if those are known and it fits the ledger.
        pub amount: Option<Money>,
        /// The block in which it was last seen.
        pub block: i64,
        /// The hash of that block.
        pub block_hash: String,
        /// How many confirmations it has, counting its own block. 0 while it is orphaned.
        pub confirmations: i64,
        /// Why it was parked.
        pub park_reason: Option<ParkReason>,
        /// The operator's reason for crediting or dismissing it.
        pub resolution: Option<Text>,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl Deposit {
    fn of(tx: &mut Tx, deposit: DepositRecord, replayed: bool) -> Outcome<Self> {
        let treasury = TreasuryRecord::load(tx, &deposit.network)?;
        let scan = ScanRecord::load(tx, &deposit.network)?;
        let (seen, orphaned) = (deposit.transfer, deposit.status == DepositStatus::Orphaned);
        let token = treasury.token_at(&seen.token);
        let minor = seen.units.whole().and_then(|units| i128::try_from(units).ok());
        Ok(Self {
            id: deposit.id,
            network: deposit.network,
            status: deposit.status,
            hash: seen.transaction,
            position: seen.position,
            token_address: seen.token,
            token: token.map(|token| token.symbol.clone()),
            source: seen.source,
            address: seen.address,
            account: deposit.account,
            units: seen.units,
            amount: token.zip(minor).map(|(token, minor)| token.zero().with_minor(minor)),
            block: seen.block,
            block_hash: seen.block_hash,
            confirmations: if orphaned { 0 } else { scan.confirmations(seen.block) },
            park_reason: deposit.parked,
            resolution: deposit.resolution,
            replayed,
        })
    }
}

replayable!(Deposit.id, |tx, id| {
    let deposit = tx.get_keyed(id)?;
    Self::of(tx, deposit, true)
});

fn load(tx: &mut Tx, id: DepositId) -> Outcome<DepositRecord> {
    tx.find(&RecordId::keyed(id))?.ok_or_else(|| ChainError::DepositNotFound { id }.into())
}

request! {
    /// One deposit, by its id.
    pub struct GetDeposit {
        /// The deposit.
        id: DepositId,
    }
}

pub(crate) fn deposit(tx: &mut Tx, input: &GetDeposit) -> Outcome<Deposit> {
    let deposit = load(tx, input.id)?;
    Deposit::of(tx, deposit, false)
}

request! {
    /// The deposits that wait for finality or for an operator, by block.
    pub struct ListOpenDeposits {
        /// The network.
        network: ChainNetworkId,
        /// `detected` or `parked`.
        status: DepositStatus,
    } optional {
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn open_deposits(tx: &mut Tx, input: &ListOpenDeposits) -> Outcome<Page<Deposit>> {
    let limit = Limit::new(input.limit)?;
    if !matches!(input.status, DepositStatus::Detected | DepositStatus::Parked) {
        return Err(invalid("status", "must be detected or parked").into());
    }
    TreasuryRecord::load(tx, &input.network)?;
    let list = deposit_listing(&input.network, input.status);
    let listed =
        tx.listed_in(&network_scope(&input.network), &list, input.after.as_ref(), limit.probe())?;
    limit.page(tx, listed, |tx, id| {
        let deposit = tx.get(&id)?;
        Deposit::of(tx, deposit, false)
    })
}

request! {
    /// Credits a parked deposit to a customer, or dismisses it. To be credited, its token must have
    /// been added by now, and its address must be one of the treasury's.
    pub struct ResolveDeposit {
        /// The deposit.
        id: DepositId,
        /// Why, in free text.
        reason: Text,
    } optional {
        /// The deposit account to credit. Without it, the deposit is dismissed.
        account: DepositAccountId,
    }
}

pub(crate) fn resolve_deposit(
    tx: &mut Tx,
    input: &ResolveDeposit,
    _: &KeyedCall,
) -> Outcome<Deposit> {
    check_reason(&input.reason)?;
    let mut deposit = load(tx, input.id)?;
    if deposit.status != DepositStatus::Parked {
        return Err(ChainError::DepositNotParked { standing: deposit.status }.into());
    }
    let treasury = TreasuryRecord::load(tx, &deposit.network)?;
    let token = treasury.token_at(&deposit.transfer.token);
    deposit.resolution = Some(input.reason.clone());

    let Some(account) = &input.account else {
        if let Some((token, amount)) = token.zip(deposit.posted) {
            let accounts = [token.account("parked"), token.account("equity")];
            deposit.post(tx, token, (TreasuryPostingKind::DismissedDeposit, amount), accounts)?;
        }
        deposit.finish(tx, &treasury, DepositStatus::Dismissed)?;
        return self::deposit(tx, &input.id.into());
    };
    let refusal = |reason| ChainError::DepositNotCreditable { reason };
    let token = token.ok_or(refusal(ParkReason::UnknownToken))?;
    let (source, amount) = match deposit.posted {
        Some(amount) => (token.account("parked"), amount),
        None => {
            let place = treasury.place_at(tx, &deposit.transfer.address)?;
            let place = token.place(place.ok_or(refusal(ParkReason::UnknownAddress))?);
            (place, deposit.amount_if_fits(tx, token)?.ok_or(refusal(ParkReason::TooLarge))?)
        }
    };
    DepositAccountRecord::load_on(tx, &treasury, account)?.check_not_deleted()?;
    let customer = token.customer(account);
    token.open_for_deposit(tx, account, amount)?;

    deposit.post(tx, token, (TreasuryPostingKind::Deposit, amount), [source, customer.clone()])?;
    // The coins may have been sent to the hot wallet.
    HotWalletRecord::update(tx, (&treasury.network, token), |_| {})?;
    tx.link_to_account_for_redaction(&customer, deposit.id())?;
    (deposit.account, deposit.posted) = (Some(account.clone()), Some(amount));
    deposit.finish(tx, &treasury, DepositStatus::Confirmed)?;
    self::deposit(tx, &input.id.into())
}
