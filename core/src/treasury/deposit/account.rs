//! Deposit accounts. Each is a customer, who has the same deposit address on every network.

use serde::{Deserialize, Serialize};

use super::sweep::{AddressBalanceRecord, is_deployed};
use crate::Money;
use crate::intents::checksummed;
use crate::intents::{
    ChainError, ChainEvent, ChainNetworkId, ChainText, DepositAccountId, TreasuryStatus,
};
use crate::kernel::{IndexEntry, Outcome, Record, RecordId, Scope, Tx, replayable};
use crate::ledger::AccountId;
use crate::treasury::contract::parse_address;
use crate::treasury::setup::{
    CoinPlace, TokenSymbol, TreasuryRecord, find_account, salt_of, treasuries_scope,
};
use crate::wire::{reply, request};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DepositAccountRecord {
    pub(super) id: DepositAccountId,
    pub(super) address: String,
    pub(super) deleted: bool,
}

fn deposit_account_id(id: &str) -> RecordId {
    RecordId::new(format_args!("deposit_account/{id}"))
}

impl Record for DepositAccountRecord {
    const KIND: &'static str = "deposit_account";

    fn id(&self) -> RecordId {
        deposit_account_id(&self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(treasuries_scope())
    }
}

impl TreasuryRecord {
    /// The id prefix of the index of deposit addresses that this network's factory can deploy.
    pub(in crate::treasury) fn address_index_prefix(&self) -> String {
        format!("deposit_address/{}/", self.probe)
    }

    /// The id of the index entry that leads from a deposit address to its account.
    pub(super) fn address_link_id(&self, address: &str) -> RecordId {
        (self.address_index_prefix() + address).into()
    }

    pub(in crate::treasury) fn account_at(
        &self,
        tx: &mut Tx,
        address: &str,
    ) -> Outcome<Option<DepositAccountRecord>> {
        // Making an account writes the scope, so that conflicts with a call that found no link.
        let id = self.address_link_id(address);
        tx.prefetch([treasuries_scope().id().clone(), id.clone()])?;
        let link = tx.find::<IndexEntry>(&id)?;
        link.map(|link| tx.get(&link.target)).transpose()
    }

    /// The place that an address belongs to, if it is one of the treasury's.
    pub(in crate::treasury) fn place_at(
        &self,
        tx: &mut Tx,
        address: &str,
    ) -> Outcome<Option<CoinPlace>> {
        let place = self.account_at(tx, address)?.map(|_| CoinPlace::DepositAddresses);
        Ok(place.or(self.wallet_at(address)))
    }

    fn mismatch(&self, account: &str, expected: &str) -> ChainError {
        let (address, expected) = (checksummed(&self.address_of(account)), checksummed(expected));
        ChainError::AddressMismatch { network: self.network.clone(), address, expected }
    }
}

impl DepositAccountRecord {
    fn load(tx: &mut Tx, id: &DepositAccountId) -> Outcome<Self> {
        let unknown = || ChainError::DepositAccountNotFound { account: id.clone() }.into();
        tx.find(&deposit_account_id(id))?.ok_or_else(unknown)
    }

    /// Loads an account, and refuses it unless this network's factory can deploy its address.
    pub(in crate::treasury) fn load_on(
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        id: &DepositAccountId,
    ) -> Outcome<Self> {
        let account = Self::load(tx, id)?;
        if treasury.address_of(id) != account.address {
            return Err(treasury.mismatch(id, &account.address).into());
        }
        Ok(account)
    }

    pub(in crate::treasury) fn check_not_deleted(&self) -> Result<(), ChainError> {
        if self.deleted {
            return Err(ChainError::DepositAccountDeleted { account: self.id.clone() });
        }
        Ok(())
    }
}

reply! {
    /// A customer's deposit account as it stands now.
    pub struct DepositAccount {
        /// Its name.
        pub id: DepositAccountId,
        /// Its checksummed address, which is the same on every network in `balances`.
        pub address: String,
        /// Its `CREATE2` salt: keccak-256 of its name.
        pub salt: String,
        /// Whether it was deleted.
        pub deleted: bool,
        /// The networks on which its address is known to have code.
        pub deployed_on: Vec<ChainNetworkId>,
        /// What the ledger owes it, for each network and token.
        pub balances: Vec<DepositBalance>,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

reply! {
    /// What a customer has of one token on one network.
    pub struct DepositBalance {
        /// The network.
        pub network: ChainNetworkId,
        /// The token.
        pub token: TokenSymbol,
        /// Its ledger account. For a token that was added after the deposit account, it is opened
        /// on first use.
        pub ledger_account: AccountId,
        /// The ledger account's balance.
        pub balance: Money,
        /// That balance, less what is held.
        pub available: Money,
        /// The final deposits at the address that no final sweep has taken yet.
        pub uncollected: Money,
    }
}

impl DepositAccount {
    fn of(tx: &mut Tx, account: DepositAccountRecord, replayed: bool) -> Outcome<Self> {
        let DepositAccountRecord { id, address, deleted } = account;
        let mut treasuries = TreasuryRecord::all(tx)?;
        treasuries.retain(|treasury| treasury.address_of(&id) == address);
        // The `?` on `deployed` and `address_balance` is delayed so that they load in one query
        // with the ledger accounts.
        let deployed = tx.each(&treasuries, |tx, treasury| {
            Ok(is_deployed(tx, &treasury.network, &id)?.then(|| treasury.network.clone()))
        });
        let tokens =
            treasuries.iter().flat_map(|it| it.tokens.iter().map(move |token| (it, token)));
        let balances = tx.each(tokens, |tx, (treasury, token)| {
            let ledger_account = token.customer(&id);
            let address_balance = AddressBalanceRecord::load(tx, (&id, token));
            let owed = find_account(tx, &ledger_account)?;
            Ok(DepositBalance {
                network: treasury.network.clone(),
                token: token.symbol.clone(),
                ledger_account,
                balance: owed.as_ref().map_or(token.zero(), |owed| owed.balance),
                available: owed.map_or(Ok(token.zero()), |owed| owed.available())?,
                uncollected: address_balance?.uncollected,
            })
        })?;
        let deployed_on = deployed?.into_iter().flatten().collect();
        let (address, salt) = (checksummed(&address), salt_of(&id));
        Ok(Self { id, address, salt, deleted, deployed_on, balances, replayed })
    }
}

replayable!(DepositAccount.id, |tx, id| {
    let account = tx.get(&deposit_account_id(id))?;
    Self::of(tx, account, true)
});

request! {
    /// Gives a customer a deposit address and ledger accounts. Every active network must derive the
    /// same address. Asking again changes nothing.
    pub struct CreateDepositAccount {
        /// Its name, from which the address is derived.
        id: DepositAccountId,
    } optional {
        /// The address that the caller expects.
        address: ChainText,
    }
}

pub(crate) fn create_deposit_account(
    tx: &mut Tx,
    input: &CreateDepositAccount,
) -> Outcome<DepositAccount> {
    let id = &input.id;
    let expected =
        input.address.as_ref().map(|given| parse_address("address", given)).transpose()?;
    let old = tx.find::<DepositAccountRecord>(&deposit_account_id(id))?;
    if let Some(old) = old.clone().filter(|old| expected.iter().all(|it| *it == old.address)) {
        old.check_not_deleted()?;
        return DepositAccount::of(tx, old, true);
    }
    let mut active = TreasuryRecord::all(tx)?;
    active.retain(|treasury| treasury.status == TreasuryStatus::Active);
    let first = active.first().ok_or(ChainError::NoActiveTreasury {})?;
    let address = old.map_or_else(|| first.address_of(id), |old| old.address);
    if let Some(expected) = expected.filter(|expected| *expected != address) {
        let (address, expected) = (checksummed(&address), checksummed(&expected));
        let network = first.network.clone();
        return Err(ChainError::AddressMismatch { network, address, expected }.into());
    }
    if let Some(other) = active.iter().find(|treasury| treasury.address_of(id) != address) {
        return Err(other.mismatch(id, &address).into());
    }

    let tokens = active.iter().flat_map(|treasury| &treasury.tokens);
    tx.each(tokens, |tx, token| token.open(tx, &token.customer(id), Some(id)))?;
    let account = DepositAccountRecord { id: id.clone(), address, deleted: false };
    tx.put(IndexEntry::new(
        format_args!("{}{}", first.address_index_prefix(), account.address),
        account.id(),
    ));
    tx.put(account.clone());
    tx.emit(ChainEvent::DepositAccountCreated, id);
    DepositAccount::of(tx, account, false)
}

request! {
    /// Deletes a deposit account permanently. Nothing happens on any chain, its ledger accounts
    /// keep their balances, and money that still arrives is parked.
    pub struct DeleteDepositAccount {
        /// The account.
        id: DepositAccountId,
    }
}

pub(crate) fn delete_deposit_account(
    tx: &mut Tx,
    input: &DeleteDepositAccount,
) -> Outcome<DepositAccount> {
    let mut account = DepositAccountRecord::load(tx, &input.id)?;
    let replayed = std::mem::replace(&mut account.deleted, true);
    if !replayed {
        tx.put(account.clone());
        tx.emit(ChainEvent::DepositAccountDeleted, &input.id);
    }
    DepositAccount::of(tx, account, replayed)
}

request! {
    /// One deposit account, with its balances.
    pub struct GetDepositAccount {
        /// The account.
        id: DepositAccountId,
    }
}

pub(crate) fn deposit_account(tx: &mut Tx, input: &GetDepositAccount) -> Outcome<DepositAccount> {
    let account = DepositAccountRecord::load(tx, &input.id)?;
    DepositAccount::of(tx, account, false)
}
