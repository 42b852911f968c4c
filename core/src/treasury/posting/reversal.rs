//! Reversing a caller's entry in an account that only the treasury may change.

use super::{PostingContext, TreasuryPostingKind};
use crate::Text;
use crate::intents::{ChainEvent, ChainNetworkId, check_reason};
use crate::kernel::{Outcome, RecordId, Tx};
use crate::ledger::{
    AccountId, Transaction, TransactionId, TransactionOrigin, TransactionRecord, net,
};
use crate::treasury::setup::{HotWalletRecord, TreasuryRecord, controlled_accounts};
use crate::wire::{derive_id, invalid, request};

request! {
    /// Reverses the entry that a transaction made in one of the treasury's places or in `parked`,
    /// against `equity`. The transaction must not be the treasury's own, and its other accounts
    /// stay as they are. Asking again gives the same reversal.
    pub struct ReverseTreasuryEntry {
        /// The network.
        network: ChainNetworkId,
        /// The ledger account, such as `USDC@mainnet/hot_wallet`.
        account: AccountId,
        /// The ledger transaction, as the account's statement shows it.
        transaction: TransactionId,
        /// Why, in free text that is never redacted.
        reason: Text,
    }
}

/// Whether a treasury made this transaction. A caller can set any kind but cannot set these
/// origins, and no other machine uses the treasury's kinds.
fn is_posting(transaction: &TransactionRecord) -> bool {
    let kind = transaction.note.kind.as_ref().map(|kind| kind.to_string().into());
    matches!(transaction.origin, TransactionOrigin::Reported | TransactionOrigin::Controlled(_))
        && kind.is_some_and(|kind| serde_json::from_value::<TreasuryPostingKind>(kind).is_ok())
}

pub(crate) fn reverse_treasury_entry(
    tx: &mut Tx,
    input: &ReverseTreasuryEntry,
) -> Outcome<Transaction> {
    let account = &input.account;
    check_reason(&input.reason)?;
    let treasury = TreasuryRecord::load(tx, &input.network)?;
    let token =
        treasury.tokens.iter().find(|token| controlled_accounts(token).any(|id| id == *account));
    let token =
        token.ok_or_else(|| invalid("account", "must be one that the treasury controls"))?;
    let id = derive_id(input.transaction, &format!("reversal {account}"));
    if let Some(first) = tx.find(&RecordId::keyed(id))? {
        return Ok(Transaction::of(&first, true));
    }
    let original = tx.transaction(input.transaction)?;
    if is_posting(&original) {
        return Err(invalid("transaction", "must not be the treasury's own posting").into());
    }
    let gains = net(original.entries.iter().map(|entry| (&entry.account, entry.amount)))?;
    let gain = gains.get(account);
    let gain = gain.ok_or_else(|| invalid("transaction", "must have an entry in the account"))?;

    let mut accounts = [account.clone(), token.account("equity")];
    if gain.is_negative() {
        accounts.reverse();
    }
    // The original has no block, so reports count it at every block. Posting the reversal at block
    // 0 makes them count that at every block too.
    let context = PostingContext { token, subject: input.reason.to_string(), block: 0 };
    let posted =
        context.post(tx, (id, TreasuryPostingKind::Adjustment), accounts, (gain.abs(), None))?;
    tx.emit(ChainEvent::TreasuryAdjusted, &input.network);
    HotWalletRecord::update(tx, (&input.network, token), |_| {})?;
    Ok(posted)
}
