//! Postings: the treasury's ledger transactions. Each is stored with the block in which its coins
//! moved, so that a balance can be worked out for any past block.

mod reversal;

pub use reversal::ReverseTreasuryEntry;
pub(crate) use reversal::reverse_treasury_entry;

use ethnum::U256;
use serde::{Deserialize, Serialize};

use crate::intents::{ChainEvent, ChainNetworkId, ChainText, DepositAccountId, check_reason};
use crate::kernel::{END, Findings, KeyedCall, Limit, Outcome, Record, RecordId, Tx};
use crate::ledger::{AccountId, CurrencyCode, HoldId, Transaction, TransactionId, in_scale_of};
use crate::treasury::audit;
use crate::treasury::deposit::{AddressBalanceRecord, DepositAccountRecord};
use crate::treasury::setup::{
    CoinPlace, HotWalletRecord, TreasuryRecord, TreasuryToken, currency_scope,
};
use crate::wire::{invalid, reply, request, string_enum};
use crate::{Amount, Cursor, Money, Page, Text};

string_enum! {
    /// What a posting is for.
    pub enum TreasuryPostingKind {
        /// A deposit was credited to a customer.
        Deposit,
        /// A deposit was parked.
        ParkedDeposit,
        /// A parked deposit was dismissed.
        DismissedDeposit,
        /// A deposit address was swept into the hot wallet.
        Collection,
        /// A customer withdrew.
        Withdrawal,
        /// A customer paid a merchant.
        Payment,
        /// That payment's coins went to the settlement address.
        PaymentCoins,
        /// A merchant was paid out.
        Settlement,
        /// A merchant paid a settlement's fee.
        Fee,
        /// That fee's coins left the settlement address.
        FeeCoins,
        /// Coins went back from the settlement address to the hot wallet.
        SettlementCollection,
        /// The hot wallet paid for gas.
        Gas,
        /// An operator booked coins that came or went outside the book.
        Adjustment,
    }
}

reply! {
    /// A ledger transaction of a treasury, with the block in which its coins moved.
    #[derive(Deserialize)]
    pub struct TreasuryPosting {
        /// The ledger transaction.
        pub transaction: TransactionId,
        /// What it is for.
        pub kind: TreasuryPostingKind,
        /// The id of its deposit or job. For gas it is the intent's id, and for an adjustment the
        /// reason.
        pub subject: String,
        /// The ledger account that lost the amount.
        pub source: AccountId,
        /// The ledger account that gained it.
        pub destination: AccountId,
        /// More than zero.
        pub amount: Money,
        /// The block.
        pub block: i64,
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PostingRecord {
    currency: CurrencyCode,
    /// The position that it took in its network's scope.
    pub(super) position: i64,
    pub(super) posting: TreasuryPosting,
}

impl Record for PostingRecord {
    const KIND: &'static str = "treasury_posting";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        let (currency, block) = (&self.currency, self.posting.block);
        RecordId::new(format_args!("posting/{currency}{END}{block:016}{:016}", self.position))
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::posting(tx, &self.posting, findings)
    }
}

/// The cursor at which a token's postings for `block` begin.
pub(super) fn block_cursor(block: i64) -> Cursor {
    format!("{block:016}").into()
}

/// What the postings for one deposit, job, gas payment or adjustment have in common.
pub(super) struct PostingContext<'a> {
    pub token: &'a TreasuryToken,
    pub subject: String,
    pub block: i64,
}

impl PostingContext<'_> {
    /// Posts the amount, regardless of the accounts' status and funds. It is captured from `hold`
    /// if there is one.
    pub(super) fn post(
        &self,
        tx: &mut Tx,
        (transaction, kind): (TransactionId, TreasuryPostingKind),
        [source, destination]: [AccountId; 2],
        (amount, hold): (Money, Option<HoldId>),
    ) -> Outcome<Transaction> {
        let posted = match hold {
            Some(hold) => tx.capture_controlled(hold, amount, &destination, transaction)?,
            None => tx.post_as_controller(
                transaction,
                [&source, &destination],
                amount,
                &kind.to_string(),
            )?,
        };
        let (subject, block) = (self.subject.clone(), self.block);
        let posting =
            TreasuryPosting { transaction, kind, subject, source, destination, amount, block };
        let position = tx.next_position(&currency_scope(&self.token.currency))?;
        tx.put(PostingRecord { currency: self.token.currency.clone(), position, posting });
        Ok(posted)
    }
}

impl TreasuryToken {
    /// `units` as money, if adding them keeps the total of all places below 2^126. Later postings
    /// cannot be refused, and this headroom keeps them from overflowing a balance.
    pub(super) fn amount_if_fits(&self, tx: &mut Tx, units: U256) -> Outcome<Option<Money>> {
        let places = tx.each(CoinPlace::ALL, |tx, place| tx.account(&self.place(place)))?;
        let sizes = places.iter().map(|place| U256::from(place.balance.minor().unsigned_abs()));
        let fits = sizes.fold(units, U256::saturating_add) < U256::ONE << 126;
        Ok(fits.then(|| self.zero().with_minor(units.as_i128())))
    }

    pub(super) fn postings(
        &self,
        tx: &mut Tx,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Outcome<Vec<(Cursor, PostingRecord)>> {
        tx.range(&format!("posting/{}{END}", self.currency), after, limit)
    }
}

pub(super) fn check_block(field: &str, block: Option<i64>) -> Outcome<()> {
    if block.is_some_and(|block| !(0..1 << 53).contains(&block)) {
        return Err(invalid(field, "must be 0 to 2^53").into());
    }
    Ok(())
}

request! {
    /// Records coins that came or went outside the book, such as a top-up of the hot wallet for
    /// gas. The other side of the posting is the token's `equity` account.
    pub struct AdjustTreasury {
        /// The network.
        network: ChainNetworkId,
        /// The token's symbol or contract.
        token: ChainText,
        /// Where the coins came or went.
        place: CoinPlace,
        /// What the place gained, or if negative, lost.
        amount: Amount,
        /// The block in which that happened.
        block: i64,
        /// Why, in free text that is never redacted.
        reason: Text,
    } optional {
        /// The deposit account whose address gained or lost the coins, if the place is
        /// `deposit_addresses`. Its next sweep takes that much more or less.
        account: DepositAccountId,
    }
}

pub(crate) fn adjust_treasury(
    tx: &mut Tx,
    input: &AdjustTreasury,
    keyed: &KeyedCall,
) -> Outcome<Transaction> {
    check_reason(&input.reason)?;
    check_block("block", Some(input.block))?;
    if input.account.is_some() != (input.place == CoinPlace::DepositAddresses) {
        return Err(invalid("account", "must be given for deposit addresses, and only then").into());
    }
    let treasury = TreasuryRecord::load(tx, &input.network)?;
    let token = treasury.token(input.token.as_str())?;
    let change = in_scale_of(input.amount, token.zero())?;
    let amount = token.amount_if_fits(tx, change.minor().unsigned_abs().into())?;
    let problem = || invalid("amount", "must not be zero, and must fit the ledger");
    let amount = amount.filter(|amount| !amount.is_zero()).ok_or_else(problem)?;

    let mut accounts = [token.place(input.place), token.account("equity")];
    if change.is_negative() {
        accounts.reverse();
    }
    let context = PostingContext { token, subject: input.reason.to_string(), block: input.block };
    let posted = context.post(
        tx,
        (keyed.id.into(), TreasuryPostingKind::Adjustment),
        accounts,
        (amount, None),
    )?;
    tx.emit(ChainEvent::TreasuryAdjusted, &input.network);
    HotWalletRecord::update(tx, (&input.network, token), |_| {})?;
    if let Some(account) = &input.account {
        DepositAccountRecord::load_on(tx, &treasury, account)?;
        AddressBalanceRecord::add(tx, &treasury, (account, token), change)?;
    }
    Ok(posted)
}

request! {
    /// A token's postings, by block.
    pub struct ListTreasuryPostings {
        /// The network.
        network: ChainNetworkId,
        /// The token's symbol or contract.
        token: ChainText,
    } optional {
        /// The first block to give.
        from_block: i64,
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn postings(
    tx: &mut Tx,
    input: &ListTreasuryPostings,
) -> Outcome<Page<TreasuryPosting>> {
    let limit = Limit::new(input.limit)?;
    check_block("from_block", input.from_block)?;
    let treasury = TreasuryRecord::load(tx, &input.network)?;
    let after = input.after.clone().or(input.from_block.map(block_cursor));
    let found =
        treasury.token(input.token.as_str())?.postings(tx, after.as_ref(), limit.probe())?;
    limit.page(tx, found, |_, record| Ok(record.posting))
}
