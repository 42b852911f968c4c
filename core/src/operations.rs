//! The operation table: the only file that names every machine. Each line gives Rust a typed
//! method, the bindings a JSON call, and the manifest an entry. `Mode` explains the first word.

use crate::Command;
use crate::api::table::{machines, operations};
use crate::book::exports::*;
#[cfg(feature = "ledger")]
use crate::ledger::*;
use crate::{Money, Time};

machines! {
    #[cfg(feature = "ledger")]
    Ledger(LedgerError, LedgerEvent, crate::ledger::KINDS, crate::ledger::NAMED);
}

operations! {
    book {
        Read about(GetAbout) -> About;
        Read advance(Advance) -> Time;
        Read next_deadline(NextDeadline) -> Option<Time>;
        Read id_for(IdFor) -> String;
        Batch batch(Batch) -> BatchResults;
        Atomic atomic(Atomic) -> AtomicResults;
        Read events(ListEvents) -> Page<Event, i64>;
        Read unacknowledged(ListUnacknowledged) -> Vec<Event>;
        Write acknowledge(Acknowledge) -> Consumer;
        Read history(GetHistory) -> Page<Version, i64>;
        Scan audit(Audit) -> AuditReport;
        Read export_page(GetExportPage) -> ExportPage;
    }

    #[cfg(feature = "ledger")]
    ledger as Ledger {
        Write add_currency(AddCurrency) -> Currency;
        Read currencies(ListCurrencies) -> Page<Currency>;

        Write open_account(OpenAccount) -> Account;
        Keyed freeze_account(FreezeAccount) -> Account;
        Keyed unfreeze_account(UnfreezeAccount) -> Account;
        Keyed close_account(CloseAccount) -> Account;
        Read account(GetAccount) -> Account;
        Read accounts(ListAccounts) -> Page<Account>;
        Read statement(GetStatement) -> Page<StatementLine, i64>;
        Read balance_at(GetBalanceAt) -> Money;
        Scan trial_balance(GetTrialBalance) -> TrialBalance;
        Long redact(Redact) -> Redacted;

        Keyed transfer(Transfer) -> Transaction;
        Keyed post(Post) -> Transaction;
        Keyed refund(Refund) -> Transaction;
        Keyed force(Force) -> Transaction;
        Read transaction(GetTransaction) -> Transaction;
        Read transaction_by_key(GetTransactionByKey) -> Transaction;
        Read correlated_transactions(ListCorrelatedTransactions) -> Page<Transaction>;
        Read pending_transactions(ListPendingTransactions) -> Page<Transaction>;

        Keyed hold(PlaceHold) -> Hold;
        Write capture(Capture) -> Transaction;
        Keyed capture_part(CapturePart) -> Transaction;
        Write release(Release) -> Hold;
        Write extend_hold(ExtendHold) -> Hold;
        Read get_hold(GetHold) -> Hold;
        Read open_holds(ListOpenHolds) -> Page<Hold>;

        Write open_settlement_account(OpenSettlementAccount) -> Account;
        Keyed send(SendToPeer) -> Transaction;
        Read messages(ListMessages) -> Page<Message>;
        Write receive(Receive) -> Received;
        Read position(GetPosition) -> BankPosition;
    } rules {
        reconcile(Reconcile) -> Reconciliation;
    }
}
