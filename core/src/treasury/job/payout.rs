//! Payouts, the jobs that callers ask for: withdrawals, payments to merchants and settlement.

use super::view::TreasuryJob;
use super::{JobRecord, TreasuryJobKind};
use crate::Amount;
use crate::intents::{ChainError, ChainNetworkId, ChainText, DepositAccountId};
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::ledger::check_positive;
use crate::treasury::contract::parse_address;
use crate::treasury::deposit::DepositAccountRecord;
use crate::treasury::setup::{TreasuryRecord, TreasuryToken};
use crate::wire::{Invalid, bounded, check_name, invalid, request, text};

text! {
    /// Names a merchant: 1 to 100 bytes. Its ledger account is opened by its first payment.
    MerchantId, |text| check_name(text, 100)
}

fn parse_payee(field: &str, given: &ChainText) -> Result<String, Invalid> {
    let payee = parse_address(field, given)?;
    if payee.bytes().skip(2).all(|digit| digit == b'0') {
        return Err(invalid(field, "must not be the zero address"));
    }
    Ok(payee)
}

fn check_gas(gas_limit: Option<i64>) -> Result<(), Invalid> {
    match gas_limit {
        Some(..21_000) => Err(invalid("gas_limit", "must be at least 21000")),
        _ => Ok(()),
    }
}

impl TreasuryRecord {
    /// Refuses the treasury's own addresses and contracts as a destination, since coins sent there
    /// would leave the ledger and never come back into it. An ERC-20 token may go to a deposit
    /// address, because it comes back as that account's deposit.
    fn check_external(&self, tx: &mut Tx, token: &TreasuryToken, address: &str) -> Outcome<()> {
        let contract = [&self.factory, &self.splitter].iter().any(|ours| *ours == address);
        let unseen = token.address.is_none() && self.account_at(tx, address)?.is_some();
        if contract
            || unseen
            || self.wallet_at(address).is_some()
            || self.token_at(address).is_some()
        {
            return Err(ChainError::OwnAddress { address: address.into() }.into());
        }
        Ok(())
    }

    fn begin_payout(&self, tx: &mut Tx, job: JobRecord) -> Outcome<TreasuryJob> {
        let token = self.token(&job.token)?;
        if let Some(account) = &job.account {
            DepositAccountRecord::load_on(tx, self, account)?.check_not_deleted()?;
            token.open(tx, &token.customer(account), Some(account))?;
        }
        if let Some(merchant) = &job.merchant {
            token.open(tx, &token.merchant(merchant), Some(merchant))?;
        }
        let job = job.begin(tx, self)?;
        TreasuryJob::read(tx, job.id, false)
    }
}

request! {
    /// Holds a customer's funds, sends the coins from the hot wallet, and captures the hold once
    /// the transaction is final.
    pub struct WithdrawOnChain {
        /// The network.
        network: ChainNetworkId,
        /// The customer's deposit account.
        account: DepositAccountId,
        /// The symbol or contract of a token, or the native coin's symbol.
        token: ChainText,
        /// The address that is paid.
        destination: ChainText,
        /// More than zero, in the token's decimals.
        amount: Amount,
    }
}

pub(crate) fn withdraw(
    tx: &mut Tx,
    input: &WithdrawOnChain,
    keyed: &KeyedCall,
) -> Outcome<TreasuryJob> {
    check_positive(input.amount)?;
    let destination = parse_payee("destination", &input.destination)?;
    let treasury = TreasuryRecord::load_active(tx, &input.network)?;
    let token = treasury.token(input.token.as_str())?;
    let coins = (token, token.money(input.amount)?);
    treasury.check_external(tx, token, &destination)?;

    let job = JobRecord::new(keyed, (TreasuryJobKind::Withdrawal, &treasury), coins, &destination);
    treasury.begin_payout(tx, JobRecord { account: Some(input.account.clone()), ..job })
}

request! {
    /// Holds a customer's funds, and sends tokens from the hot wallet to the settlement address.
    /// Once that is final, the funds are the merchant's.
    pub struct PayMerchant {
        /// The network.
        network: ChainNetworkId,
        /// The customer's deposit account.
        account: DepositAccountId,
        /// The merchant.
        merchant: MerchantId,
        /// The token's symbol or contract. The native coin is refused.
        token: ChainText,
        /// More than zero, in the token's decimals.
        amount: Amount,
    }
}

pub(crate) fn pay_merchant(
    tx: &mut Tx,
    input: &PayMerchant,
    keyed: &KeyedCall,
) -> Outcome<TreasuryJob> {
    check_positive(input.amount)?;
    let treasury = TreasuryRecord::load_active(tx, &input.network)?;
    let token = treasury.erc20(&input.token)?;
    let coins = (token, token.money(input.amount)?);

    let job =
        JobRecord::new(keyed, (TreasuryJobKind::Payment, &treasury), coins, &treasury.settlement);
    let (account, merchant) = (Some(input.account.clone()), Some(input.merchant.clone()));
    treasury.begin_payout(tx, JobRecord { account, merchant, ..job })
}

request! {
    /// Holds a merchant's funds, and pays the merchant and a fee from the settlement address in one
    /// transaction. The fee is rounded down to a base unit, and the merchant gets the rest.
    pub struct SettleMerchant {
        /// The network.
        network: ChainNetworkId,
        /// The merchant.
        merchant: MerchantId,
        /// The token's symbol or contract.
        token: ChainText,
        /// The merchant's part plus the fee: more than zero, in the token's decimals.
        amount: Amount,
        /// The merchant's address.
        destination: ChainText,
    } optional {
        /// The fee in hundredths of a percent, 0 to 9,999. None unless given.
        fee_bps: i64,
        /// The address that gets the fee. The hot wallet unless given.
        fee_destination: ChainText,
        /// The gas limit. Without it, 1.5 times the node's estimate.
        gas_limit: i64,
    }
}

pub(crate) fn settle_merchant(
    tx: &mut Tx,
    input: &SettleMerchant,
    keyed: &KeyedCall,
) -> Outcome<TreasuryJob> {
    check_positive(input.amount)?;
    check_gas(input.gas_limit)?;
    let destination = parse_payee("destination", &input.destination)?;
    let fee_to = input.fee_destination.as_ref().map(|given| parse_payee("fee_destination", given));
    let (fee_to, bps) = (fee_to.transpose()?, input.fee_bps.unwrap_or_default());
    bounded("fee_bps", bps, 0..=9_999)?;
    let treasury = TreasuryRecord::load_active(tx, &input.network)?;
    let token = treasury.erc20(&input.token)?;
    let coins = (token, token.money(input.amount)?);
    treasury.check_external(tx, token, &destination)?;
    let fee_to = fee_to.unwrap_or_else(|| treasury.hot_wallet.clone());
    if fee_to != treasury.hot_wallet {
        treasury.check_external(tx, token, &fee_to)?;
    }

    let job = JobRecord::new(keyed, (TreasuryJobKind::Settlement, &treasury), coins, &destination);
    let (merchant, fee) = (Some(input.merchant.clone()), Some((bps, fee_to)));
    treasury.begin_payout(tx, JobRecord { merchant, fee, gas_limit: input.gas_limit, ..job })
}

request! {
    /// Returns tokens from the settlement address to the hot wallet, through the splitter. What
    /// merchants are owed stays as it is.
    pub struct CollectSettlement {
        /// The network.
        network: ChainNetworkId,
        /// The token's symbol or contract.
        token: ChainText,
        /// More than zero, in the token's decimals.
        amount: Amount,
    } optional {
        /// The gas limit. Without it, 1.5 times the node's estimate.
        gas_limit: i64,
    }
}

pub(crate) fn collect_settlement(
    tx: &mut Tx,
    input: &CollectSettlement,
    keyed: &KeyedCall,
) -> Outcome<TreasuryJob> {
    check_positive(input.amount)?;
    check_gas(input.gas_limit)?;
    let treasury = TreasuryRecord::load_active(tx, &input.network)?;
    let token = treasury.erc20(&input.token)?;
    let coins = (token, token.money(input.amount)?);

    let kind = (TreasuryJobKind::SettlementCollection, &treasury);
    let job = JobRecord::new(keyed, kind, coins, &treasury.hot_wallet);
    treasury.begin_payout(tx, JobRecord { gas_limit: input.gas_limit, ..job })
}
