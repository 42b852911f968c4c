//! Warning before the hot wallet runs out of gas or of a token. It goes by the ledger, so it costs
//! no call to a node.

use serde::{Deserialize, Serialize};

use super::TreasuryRecord;
use super::token::{CoinPlace, TokenSymbol, TreasuryToken};
use super::view::Treasury;
use crate::intents::{ChainEvent, ChainNetworkId, ChainText, network_scope};
use crate::kernel::{END, KeyedCall, Outcome, Record, RecordId, Scope, Tx};
use crate::wire::{reply, request};
use crate::{Amount, Money};

/// Unless an operator says otherwise, the coin is low when it pays for fewer transactions.
const TRANSACTIONS_IN_RESERVE: i128 = 100;

/// What the hot wallet needs of one token, or of the coin.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HotWalletRecord {
    network: ChainNetworkId,
    token: TokenSymbol,
    /// What the open withdrawals and payments will take.
    outgoing: Money,
    /// The largest recent withdrawal or payment.
    peak_payout: Money,
    /// The largest recent fee, for the coin.
    peak_fee: Money,
    /// An operator's threshold.
    low_balance: Option<Money>,
    /// Whether the balance was low when it last changed, and so has been warned of.
    low: bool,
}

impl Record for HotWalletRecord {
    const KIND: &'static str = "treasury_hot_wallet";

    fn id(&self) -> RecordId {
        RecordId::new(format_args!("hot_wallet/{}{END}{}", self.network, self.token))
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }
}

reply! {
    /// A token, or the native coin, that the hot wallet is running out of.
    pub struct TreasuryLowBalance {
        /// Its symbol.
        pub token: TokenSymbol,
        /// What the hot wallet has by the ledger, less what open withdrawals and payments will take.
        pub available: Money,
        /// What `available` has fallen below.
        pub threshold: Money,
    }
}

/// Each new amount takes a sixteenth off the earlier peak.
fn raise_peak(peak: &mut Money, amount: Money) {
    *peak = amount.with_minor(amount.minor().max(peak.minor() - peak.minor() / 16));
}

impl HotWalletRecord {
    fn load(tx: &mut Tx, network: &ChainNetworkId, token: &TreasuryToken) -> Outcome<Self> {
        let new = Self {
            network: network.clone(),
            token: token.symbol.clone(),
            outgoing: token.zero(),
            peak_payout: token.zero(),
            peak_fee: token.zero(),
            low_balance: None,
            low: false,
        };
        Ok(tx.find(&new.id())?.unwrap_or(new))
    }

    /// `balance` is that of the hot wallet's ledger account, which is the negative of its coins.
    fn shortage(&self, balance: Money) -> Option<TreasuryLowBalance> {
        let available = (-balance).minor().saturating_sub(self.outgoing.minor());
        let reserve = self.peak_fee.minor().saturating_mul(TRANSACTIONS_IN_RESERVE);
        let usual = balance.with_minor(reserve.saturating_add(self.peak_payout.minor()));
        let threshold = self.low_balance.unwrap_or(usual);
        (available < threshold.minor()).then(|| TreasuryLowBalance {
            token: self.token.clone(),
            available: balance.with_minor(available.max(-i128::MAX)),
            threshold,
        })
    }

    /// Applies `change`, and warns if the balance has become low. Call it once the ledger and the
    /// open jobs agree again.
    pub(in crate::treasury) fn update(
        tx: &mut Tx,
        (network, token): (&ChainNetworkId, &TreasuryToken),
        change: impl FnOnce(&mut Self),
    ) -> Outcome<()> {
        // The `?` is delayed so that the record and the account load in one query.
        let (old, account) =
            (Self::load(tx, network, token), tx.account(&token.place(CoinPlace::HotWallet)));
        let (old, balance) = (old?, account?.balance);
        let mut new = old.clone();
        change(&mut new);
        new.low = new.shortage(balance).is_some();
        if new.low && !old.low {
            tx.emit(ChainEvent::TreasuryLowBalance, network);
        }
        if new != old {
            tx.put(new);
        }
        Ok(())
    }

    /// An open job took `old` of the balance, and now takes `new`.
    pub(in crate::treasury) fn on_payout(&mut self, old: Option<Money>, new: Option<Money>) {
        let [taken, takes] = [old, new].map(|amount| amount.map_or(0, Money::minor));
        let outgoing = self.outgoing.minor().saturating_sub(taken).saturating_add(takes);
        self.outgoing = self.outgoing.with_minor(outgoing.max(0));
        if let (None, Some(amount)) = (old, new) {
            raise_peak(&mut self.peak_payout, amount);
        }
    }

    pub(in crate::treasury) fn on_fee(&mut self, fee: Money) {
        raise_peak(&mut self.peak_fee, fee);
    }
}

impl TreasuryRecord {
    pub(super) fn low_balances(&self, tx: &mut Tx) -> Outcome<Vec<TreasuryLowBalance>> {
        let found = tx.each(&self.tokens, |tx, token| {
            let record = HotWalletRecord::load(tx, &self.network, token)?;
            if !record.low {
                return Ok(None);
            }
            Ok(record.shortage(tx.account(&token.place(CoinPlace::HotWallet))?.balance))
        })?;
        Ok(found.into_iter().flatten().collect())
    }
}

request! {
    /// Sets the hot wallet's balance below which the treasury emits `treasury.low_balance`.
    pub struct SetLowBalance {
        /// The network.
        network: ChainNetworkId,
        /// The symbol or contract of a token, or the native coin's symbol.
        token: ChainText,
    } optional {
        /// The balance under which it is low. Without it, the threshold follows the largest recent
        /// withdrawal or payment, and for the native coin adds the gas of 100 transactions.
        threshold: Amount,
    }
}

pub(crate) fn set_low_balance(
    tx: &mut Tx,
    input: &SetLowBalance,
    _: &KeyedCall,
) -> Outcome<Treasury> {
    let treasury = TreasuryRecord::load(tx, &input.network)?;
    let token = treasury.token(input.token.as_str())?;
    let amount = input.threshold.map(|amount| token.threshold("threshold", amount)).transpose()?;
    tx.emit(ChainEvent::TokenConfigured, &input.network);
    HotWalletRecord::update(tx, (&input.network, token), |record| record.low_balance = amount)?;
    Treasury::read(tx, &input.network, false)
}
