//! Deploying deposit addresses, and sweeping them into the hot wallet. The public API calls a sweep
//! a collection.
//!
//! A sweep moves an explicit amount: the final deposits that have not been swept yet. So it never
//! takes coins that are parked, or that a reorg could take back.

use serde::{Deserialize, Serialize};

use super::account::DepositAccountRecord;
use crate::Money;
use crate::intents::{
    ChainError, ChainNetworkId, ChainText, DepositAccountId, TreasuryJobId, TreasuryJobStatus,
};
use crate::kernel::{END, Findings, KeyedCall, Outcome, Record, RecordId, Scope, Tx};
use crate::ledger::CurrencyCode;
use crate::treasury::audit;
use crate::treasury::job::{JobRecord, TreasuryJob, TreasuryJobKind};
use crate::treasury::setup::{TreasuryRecord, TreasuryToken, currency_scope};
use crate::wire::request;

/// The sweepable balance of one token at one deposit address.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AddressBalanceRecord {
    currency: CurrencyCode,
    pub(in crate::treasury) account: DepositAccountId,
    /// Negative if an operator found that a sweep took more than this. Later deposits make up the
    /// difference.
    pub(in crate::treasury) uncollected: Money,
    /// The latest sweep. No other begins while that job is open or flagged.
    pub(in crate::treasury) sweep: Option<TreasuryJobId>,
    /// How many sweeps have begun. The id of an automatic sweep is derived from this.
    sweeps: i64,
}

pub(in crate::treasury) fn address_balance_id(
    currency: &CurrencyCode,
    account: &DepositAccountId,
) -> RecordId {
    RecordId::new(format_args!("pocket/{currency}{END}{account}"))
}

impl Record for AddressBalanceRecord {
    const KIND: &'static str = "deposit_pocket";

    fn id(&self) -> RecordId {
        address_balance_id(&self.currency, &self.account)
    }

    fn scope(&self) -> Option<Scope> {
        Some(currency_scope(&self.currency))
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::address_balance(tx, self, findings)
    }
}

pub(super) type AccountAndToken<'a> = (&'a DepositAccountId, &'a TreasuryToken);

fn deployment_id(tx: &Tx, network: &str, account: &str) -> TreasuryJobId {
    tx.id_for(&format!("\0deployment {network}{END}{account}"))
}

pub(super) fn is_deployed(tx: &mut Tx, network: &str, account: &str) -> Outcome<bool> {
    let job = tx.find::<JobRecord>(&RecordId::keyed(deployment_id(tx, network, account)))?;
    Ok(job.is_some_and(|job| job.status == TreasuryJobStatus::Confirmed))
}

impl AddressBalanceRecord {
    pub(in crate::treasury) fn load(
        tx: &mut Tx,
        (account, token): AccountAndToken,
    ) -> Outcome<Self> {
        let (currency, account) = (token.currency.clone(), account.clone());
        let empty = Self { currency, account, uncollected: token.zero(), sweep: None, sweeps: 0 };
        Ok(tx.find(&empty.id())?.unwrap_or(empty))
    }

    /// Why it cannot be swept now, if it cannot.
    fn sweep_blocker(&self, tx: &mut Tx, network: &str) -> Outcome<Option<&'static str>> {
        let deployment = deployment_id(tx, network, &self.account);
        tx.prefetch([deployment].into_iter().chain(self.sweep).map(RecordId::keyed))?;
        let sweep = self.sweep.map(|sweep| JobRecord::load(tx, sweep)).transpose()?;
        let deployed = is_deployed(tx, network, &self.account)?;
        Ok(match sweep {
            _ if !deployed => Some("the address is not deployed"),
            Some(sweep) if sweep.flagged => Some("its last sweep failed: retry or cancel that"),
            Some(sweep) if sweep.live() => Some("a sweep is on its way"),
            _ => (self.uncollected.minor() <= 0).then_some(NOTHING_TO_SWEEP),
        })
    }

    fn sweep(
        mut self,
        tx: &mut Tx,
        (treasury, token): (&TreasuryRecord, &TreasuryToken),
        keyed: &KeyedCall,
    ) -> Outcome<JobRecord> {
        let kind = (TreasuryJobKind::Collection, treasury);
        let mut job = JobRecord::new(keyed, kind, (token, self.uncollected), &treasury.hot_wallet);
        job.account = Some(self.account.clone());
        (self.sweep, self.sweeps) = (Some(job.id), self.sweeps + 1);
        tx.put(self);
        job.begin(tx, treasury)
    }

    /// Adds `by`, which may be negative, to the balance, and begins a sweep if one is due.
    pub(in crate::treasury) fn add(
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        (account, token): AccountAndToken,
        by: Money,
    ) -> Outcome<()> {
        let mut address_balance = Self::load(tx, (account, token))?;
        if !by.is_zero() {
            address_balance.uncollected = address_balance.uncollected.checked_add(by)?;
            tx.put(address_balance.clone());
        }
        let enough = address_balance.uncollected.minor() >= token.min_collection.minor();
        if enough
            && token.address.is_some()
            && address_balance.sweep_blocker(tx, &treasury.network)?.is_none()
        {
            let key =
                format!("collection {} {account} {}", token.currency, address_balance.sweeps + 1);
            let id =
                tx.id_for(&format!("\0{}{END}{}", address_balance.id(), address_balance.sweeps));
            address_balance.sweep(tx, (treasury, token), &KeyedCall { key: key.into(), id })?;
        }
        Ok(())
    }

    /// Begins a sweep of each token for which one is due at this account's address.
    pub(in crate::treasury) fn start_due_sweeps(
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        account: &DepositAccountId,
    ) -> Outcome<()> {
        let sweep = |tx: &mut Tx, token| {
            Self::add(tx, treasury, (account, token), TreasuryToken::zero(token))
        };
        tx.each(&treasury.tokens, sweep).map(drop)
    }
}

pub(in crate::treasury) const NOTHING_TO_SWEEP: &str = "the address has no final deposit left";

request! {
    /// Deploys an account's deposit address on a network, which lets it be swept. Asking again
    /// gives the same job.
    pub struct DeployDepositAddress {
        /// The network.
        network: ChainNetworkId,
        /// The deposit account.
        account: DepositAccountId,
    }
}

pub(crate) fn deploy_address(tx: &mut Tx, input: &DeployDepositAddress) -> Outcome<TreasuryJob> {
    let DeployDepositAddress { network, account } = input;
    let id = deployment_id(tx, network, account);
    if tx.find::<JobRecord>(&RecordId::keyed(id))?.is_some() {
        return TreasuryJob::read(tx, id, true);
    }
    let treasury = TreasuryRecord::load_active(tx, network)?;
    let address = DepositAccountRecord::load_on(tx, &treasury, account)?.address;

    let keyed = KeyedCall { key: format!("deployment {network} {account}").into(), id: id.into() };
    let coin = treasury.coin()?;
    let mut job = JobRecord::new(
        &keyed,
        (TreasuryJobKind::Deployment, &treasury),
        (coin, coin.zero()),
        &address,
    );
    job.account = Some(account.clone());
    job.begin(tx, &treasury)?;
    TreasuryJob::read(tx, id, false)
}

request! {
    /// Sweeps a token from a deposit address now, even below the token's minimum.
    pub struct CollectDeposits {
        /// The network.
        network: ChainNetworkId,
        /// The deposit account.
        account: DepositAccountId,
        /// The token's symbol or contract.
        token: ChainText,
    }
}

pub(crate) fn collect_deposits(
    tx: &mut Tx,
    input: &CollectDeposits,
    keyed: &KeyedCall,
) -> Outcome<TreasuryJob> {
    let treasury = TreasuryRecord::load_active(tx, &input.network)?;
    let token = treasury.erc20(&input.token)?;
    DepositAccountRecord::load_on(tx, &treasury, &input.account)?;
    let address_balance = AddressBalanceRecord::load(tx, (&input.account, token))?;
    if let Some(reason) = address_balance.sweep_blocker(tx, &input.network)? {
        return Err(ChainError::NotCollectable { reason: reason.into() }.into());
    }
    let job = address_balance.sweep(tx, (&treasury, token), keyed)?;
    TreasuryJob::read(tx, job.id, false)
}
