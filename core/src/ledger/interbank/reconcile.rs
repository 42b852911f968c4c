//! The check across books: what is in flight, and whether settlement accounts mirror each other.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{PEERS, PaymentSide, PeerRecord, outbox_prefix};
use crate::kernel::{Outcome, Tx};
use crate::ledger::{
    CurrencyCode, PENDING, TransactionId, TransactionRecord, TransactionStatus, TransactionType,
};
use crate::wire::{Field, Invalid, field_with_serde, invalid, reply, request};
use crate::{BookName, Error, Money, Total};

reply! {
    /// One bank's settlement balances and open payments, at one moment.
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    pub struct BankPosition {
        /// The bank's book.
        pub bank: BookName,
        /// Its settlement accounts.
        pub balances: Vec<PeerBalance>,
        /// Its payments that are pending, parked or not yet acknowledged.
        pub open: Vec<OpenPayment>,
    }
}

field_with_serde!(BankPosition, check = BankPosition::check_names);

impl BankPosition {
    fn check_names(&self) -> Result<(), Invalid> {
        let balances = self.balances.iter().map(|it| (&it.peer, &it.currency));
        let mut names = balances.chain(self.open.iter().map(|it| (&it.peer, &it.currency)));
        self.bank.check().map_err(|invalid| invalid.within("bank"))?;
        names.try_for_each(|(peer, currency)| {
            peer.check().map_err(|invalid| invalid.about("a peer"))?;
            currency.check().map_err(|invalid| invalid.about("a currency"))
        })
    }
}

reply! {
    /// A settlement account.
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    pub struct PeerBalance {
        /// The other bank.
        pub peer: BookName,
        /// The currency.
        pub currency: CurrencyCode,
        /// What this bank owes the other. It is negative if the other bank owes this one.
        pub balance: Money,
    }
}

reply! {
    /// A payment that is pending or parked, or whose decision has not been acknowledged.
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    pub struct OpenPayment {
        /// The id of the paying bank's transaction.
        pub payment: TransactionId,
        /// Whether this bank pays or is paid.
        pub r#type: TransactionType,
        /// Its status in this book.
        pub status: TransactionStatus,
        /// The other bank.
        pub peer: BookName,
        /// The currency.
        pub currency: CurrencyCode,
        /// The amount.
        pub amount: Money,
    }
}

request! {
    /// This bank's settlement balances and open payments, for `reconcile`.
    pub struct GetPosition {}
}

pub(crate) fn position(tx: &mut Tx, _: &GetPosition) -> Outcome<BankPosition> {
    let peers = tx.range::<PeerRecord>(PEERS, None, i32::MAX as usize)?;
    let balances = tx.each(peers, |tx, (_, peer)| {
        Ok(PeerBalance {
            balance: tx.account(&peer.account)?.balance,
            peer: peer.name,
            currency: peer.currency,
        })
    })?;
    let listed =
        tx.each([PENDING, &outbox_prefix(None)], |tx, list| tx.listed(list, None, usize::MAX))?;
    let listed: BTreeSet<_> = listed.into_iter().flatten().collect();
    let records = tx.each(listed, |tx, (_, id)| tx.get::<TransactionRecord>(&id))?;
    let open = records.iter().filter_map(|record| {
        let payment = record.payment()?;
        Some(OpenPayment {
            payment: match payment.side {
                PaymentSide::Out { .. } => record.id,
                PaymentSide::In { payment, .. } => payment,
            },
            r#type: payment.r#type(),
            status: payment.stage.status(),
            peer: payment.peer.clone(),
            currency: payment.currency.clone(),
            amount: payment.amount,
        })
    });
    Ok(BankPosition { bank: tx.origin().clone(), balances, open: open.collect() })
}

request! {
    /// Compares banks' books. The settlement accounts that two banks keep for each other must
    /// cancel out, except for the money in flight between them. Take the positions while no message
    /// is being received: a payment that advances between two of the reads shows as a difference.
    pub struct Reconcile {
        /// The `position` of each bank. A peer that is left out is not checked.
        positions: Vec<BankPosition>,
    }
}

reply! {
    /// The result of comparing banks' books.
    pub struct Reconciliation {
        /// Whether every pair has a difference of zero.
        pub ok: bool,
        /// How many payments are still open at one bank or more.
        pub open: i64,
        /// One item for each pair of banks and each currency that they share.
        pub pairs: Vec<BankPair>,
    }
}

reply! {
    /// The settlement accounts that two banks keep for each other, in one currency.
    pub struct BankPair {
        /// The bank whose name sorts first.
        pub bank: BookName,
        /// The other bank.
        pub peer: BookName,
        /// The currency.
        pub currency: CurrencyCode,
        /// What `bank` says that it owes `peer`.
        pub balance: Total,
        /// What `peer` says that it owes `bank`.
        pub peer_balance: Total,
        /// What either bank has paid and the other has not yet credited.
        pub in_flight: Total,
        /// The sum of the two balances, less `in_flight`. Anything but zero is unexplained.
        pub difference: Total,
    }
}

/// Runs [`Reconcile`].
pub fn reconcile(input: impl Into<Reconcile>) -> Result<Reconciliation, Error> {
    let input = input.into();
    input.check()?;
    let banks: BTreeMap<_, _> =
        input.positions.iter().map(|position| (&position.bank, position)).collect();
    if banks.len() < input.positions.len() {
        return Err(invalid("positions", "must not have one bank twice").into());
    }

    let mut pairs = BankPairs::default();
    let (mut open, mut waiting) = (BTreeSet::new(), BTreeSet::new());
    for (bank, position) in &banks {
        for PeerBalance { peer, currency, balance } in
            position.balances.iter().filter(|it| banks.contains_key(&it.peer))
        {
            let pair = pairs.entry(bank, peer, currency, *balance);
            *if *bank < peer { &mut pair.balance } else { &mut pair.peer_balance } += *balance;
            pair.difference += *balance;
        }
        open.extend(position.open.iter().map(|open| open.payment));
        let incoming = position.open.iter().filter(|open| {
            (open.r#type, open.status) == (TransactionType::In, TransactionStatus::Pending)
        });
        waiting.extend(incoming.map(|open| (*bank, open.payment)));
    }
    for (bank, position) in &banks {
        let in_flight = position.open.iter().filter(|open| match open.status {
            TransactionStatus::Settled => waiting.contains(&(&open.peer, open.payment)),
            TransactionStatus::Parked => banks.contains_key(&open.peer),
            TransactionStatus::Pending
            | TransactionStatus::Posted
            | TransactionStatus::Reversed => false,
        });
        for open in in_flight {
            let pair = pairs.entry(bank, &open.peer, &open.currency, open.amount);
            pair.in_flight += open.amount;
            pair.difference += -open.amount;
        }
    }
    let pairs: Vec<_> = pairs.0.into_values().collect();
    Ok(Reconciliation {
        ok: pairs.iter().all(|pair| pair.difference.is_zero()),
        open: open.len() as i64,
        pairs,
    })
}

#[derive(Default)]
struct BankPairs<'a>(BTreeMap<(&'a BookName, &'a BookName, &'a CurrencyCode), BankPair>);

impl<'a> BankPairs<'a> {
    /// The totals for two banks and a currency. They start at zero, in the scale of `like`.
    fn entry(
        &mut self,
        one: &'a BookName,
        other: &'a BookName,
        currency: &'a CurrencyCode,
        like: Money,
    ) -> &mut BankPair {
        let (bank, peer, zero) = (one.min(other), one.max(other), Money::zero(like.scale()).into());
        self.0.entry((bank, peer, currency)).or_insert_with(|| BankPair {
            bank: bank.clone(),
            peer: peer.clone(),
            currency: currency.clone(),
            balance: zero,
            peer_balance: zero,
            in_flight: zero,
            difference: zero,
        })
    }
}
