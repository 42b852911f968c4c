//! Jobs: everything that a treasury sends. Each try is a separate intent, and the job holds the
//! ledger funds across all of them.
//!
//! A *split* is a job that pays from the settlement address through the splitter contract. Splits
//! queue for that contract's nonce, as `split.rs` describes.

mod control;
mod intent;
mod outcome;
mod outgoing;
mod payout;
mod split;
mod view;

pub use control::{CancelTreasuryJob, ResolveTreasuryJob, RetryTreasuryJob};
pub(crate) use control::{cancel_job, resolve_job, retry_job};
pub(super) use outcome::follow_intents;
pub(super) use outgoing::OutgoingRecord;
pub use payout::{CollectSettlement, MerchantId, PayMerchant, SettleMerchant, WithdrawOnChain};
pub(crate) use payout::{collect_settlement, pay_merchant, settle_merchant, withdraw};
pub(super) use split::listed_jobs;
pub use view::{GetTreasuryJob, ListOpenTreasuryJobs, TreasuryJob};
pub(crate) use view::{job, open_jobs};

use serde::{Deserialize, Serialize};

use crate::intents::{
    CONTROLLER, ChainError, ChainEvent, ChainNetworkId, DepositAccountId, IntentId, TreasuryJobId,
    TreasuryJobStatus, network_scope,
};
use crate::kernel::{
    END, Findings, IndexEntry, Indexed, KeyedCall, Outcome, Record, RecordId, Scope, Tx,
};
use crate::ledger::{AccountId, HoldId, NewHold};
use crate::treasury::audit;
use crate::treasury::reads::{ChainReadScope, ReadPoll};
use crate::treasury::setup::{CoinPlace, TokenSymbol, TreasuryRecord, TreasuryToken};
use crate::wire::{derive_id, string_enum};
use crate::{Key, Money, Time};

pub(super) const MAX_INTENTS_PER_JOB: usize = 20;

string_enum! {
    /// What a job does.
    pub enum TreasuryJobKind {
        /// Deploys a deposit address.
        Deployment,
        /// Sweeps a token from a deposit address to the hot wallet.
        Collection,
        /// Pays a customer's funds from the hot wallet to any address.
        Withdrawal,
        /// Pays a customer's funds to a merchant: from the hot wallet to the settlement address.
        Payment,
        /// Pays a merchant and a fee from the settlement address.
        Settlement,
        /// Returns coins from the settlement address to the hot wallet.
        SettlementCollection,
    }
}

impl TreasuryJobStatus {
    pub(super) fn is_open(self) -> bool {
        matches!(self, Self::Waiting | Self::Sending | Self::NeedsReview)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct JobRecord {
    pub(super) id: TreasuryJobId,
    pub(super) key: Key,
    pub(super) kind: TreasuryJobKind,
    pub(super) network: ChainNetworkId,
    pub(super) status: TreasuryJobStatus,
    pub(super) account: Option<DepositAccountId>,
    pub(super) merchant: Option<MerchantId>,
    /// A deployment has the native coin here, and an amount of zero.
    pub(super) token: TokenSymbol,
    pub(super) amount: Money,
    pub(super) destination: String,
    /// A settlement's fee, in hundredths of a percent, and where it goes.
    pub(super) fee: Option<(i64, String)>,
    pub(super) gas_limit: Option<i64>,
    pub(super) intents: Vec<IntentId>,
    /// The splitter's nonce that was passed in its last intent.
    pub(super) split_nonce: Option<i64>,
    /// Whether it still has its one automatic retry after a conflict over that nonce.
    pub(super) spare_try: bool,
    /// How many times it has begun: once when it was made, and once for each retry by an operator.
    pub(super) round: i64,
    pub(super) hold: Option<HoldId>,
    /// Whether it stays among the open jobs although it has failed. A failed sweep or deployment
    /// does, until an operator retries or cancels it.
    pub(super) flagged: bool,
    /// Whether it counts towards what the hot wallet must pay while it is open. Only a withdrawal
    /// or a payment does, and none that the first release began.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) drains_hot_wallet: bool,
    /// The final block of its last intent.
    pub(super) block: Option<i64>,
    pub(super) detail: Option<String>,
    pub(super) poll: ReadPoll,
    /// The position that it took in its network's scope, which orders the listings.
    pub(super) position: i64,
    pub(super) at: Time,
}

/// The prefix of a listing of jobs. `list` is `open` for all open jobs, `turn` for the splits that
/// wait for a nonce, or `nonce` for the splits that have one.
pub(super) fn job_listing(list: &str, network: &str) -> String {
    format!("jobs/{list}/{network}{END}")
}

/// The id of the index entry that leads from an intent to its job.
pub(super) fn job_link_id(intent: IntentId) -> RecordId {
    RecordId::new(format_args!("job_of/{intent}"))
}

impl Record for JobRecord {
    const KIND: &'static str = "treasury_job";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }

    fn live(&self) -> bool {
        self.status.is_open() || self.flagged
    }

    fn indexed(&self) -> Indexed {
        let split = if self.split_nonce.is_some() { "nonce" } else { "turn" };
        let lists = ["open"].into_iter().chain(self.is_split().then_some(split));
        let place = |list| format!("{}{:016}", job_listing(list, &self.network), self.position);
        let read = self.poll.listing(&self.network, ChainReadScope::Watch, self.id);
        Indexed { deadline: None, listings: lists.map(place).chain(read).collect() }
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::job(tx, self, findings)
    }
}

impl JobRecord {
    pub(super) fn new(
        keyed: &KeyedCall,
        (kind, treasury): (TreasuryJobKind, &TreasuryRecord),
        (token, amount): (&TreasuryToken, Money),
        destination: &str,
    ) -> Self {
        Self {
            id: keyed.id.into(),
            key: keyed.key.clone(),
            kind,
            network: treasury.network.clone(),
            status: TreasuryJobStatus::Waiting,
            account: None,
            merchant: None,
            token: token.symbol.clone(),
            amount,
            destination: destination.into(),
            fee: None,
            gas_limit: None,
            intents: Vec::new(),
            split_nonce: None,
            spare_try: true,
            round: 0,
            hold: None,
            flagged: false,
            drains_hot_wallet: false,
            block: None,
            detail: None,
            poll: ReadPoll::default(),
            position: 0,
            at: Time::default(),
        }
    }

    pub(super) fn load(tx: &mut Tx, id: TreasuryJobId) -> Outcome<Self> {
        tx.find(&RecordId::keyed(id))?.ok_or_else(|| ChainError::TreasuryJobNotFound { id }.into())
    }

    pub(super) fn of_intent(tx: &mut Tx, intent: IntentId) -> Outcome<Option<Self>> {
        tx.find::<IndexEntry>(&job_link_id(intent))?.map(|link| tx.get(&link.target)).transpose()
    }

    pub(super) fn is_split(&self) -> bool {
        matches!(self.kind, TreasuryJobKind::Settlement | TreasuryJobKind::SettlementCollection)
    }

    /// The amount after the fee, and the fee. The fee is rounded down, and the two add up exactly.
    pub(super) fn net_and_fee(&self) -> Outcome<(Money, Money)> {
        let (whole, bps) =
            (self.amount.minor(), self.fee.as_ref().map_or(0, |fee| i128::from(fee.0)));
        let fee = self.amount.with_minor(whole / 10_000 * bps + whole % 10_000 * bps / 10_000);
        Ok((self.amount.checked_sub(fee)?, fee))
    }

    /// The source and destination accounts of its hold, if this kind of job has one.
    pub(super) fn hold_accounts(&self, token: &TreasuryToken) -> Option<[AccountId; 2]> {
        let customer = self.account.as_ref().map(|account| token.customer(account));
        let merchant = self.merchant.as_ref().map(|merchant| token.merchant(merchant));
        match self.kind {
            TreasuryJobKind::Withdrawal => Some([customer?, token.place(CoinPlace::HotWallet)]),
            TreasuryJobKind::Payment => Some([customer?, merchant?]),
            TreasuryJobKind::Settlement => Some([merchant?, token.place(CoinPlace::Settlement)]),
            TreasuryJobKind::Deployment
            | TreasuryJobKind::Collection
            | TreasuryJobKind::SettlementCollection => None,
        }
    }

    /// Starts a new job or restarts a failed one. It holds the funds, and then submits an intent
    /// or, for a split, queues for the splitter's nonce.
    pub(super) fn begin(mut self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<Self> {
        if self.round == 0 {
            tx.emit(ChainEvent::JobCreated, self.id);
            (self.position, self.at) = (tx.next_position(&network_scope(&self.network))?, tx.now());
        } else {
            tx.emit(ChainEvent::JobRetried, self.id);
        }
        (self.round, self.status, self.spare_try) =
            (self.round + 1, TreasuryJobStatus::Waiting, true);
        (self.flagged, self.split_nonce, self.block, self.detail) = (false, None, None, None);
        self.drains_hot_wallet =
            matches!(self.kind, TreasuryJobKind::Withdrawal | TreasuryJobKind::Payment);
        let token = treasury.token(&self.token)?;
        if let Some([source, destination]) = self.hold_accounts(token) {
            let mut hold = NewHold {
                id: derive_id(self.id, &format!("hold {}", self.round)),
                key: &self.key,
                source: &source,
                destination: Some(&destination),
                amount: self.amount,
                expires_at: None,
                controller: Some(CONTROLLER),
                note: Default::default(),
            };
            hold.note.kind = Some(self.kind.to_string().into());
            self.hold = Some(tx.place_hold_as_controller(hold)?.id);
        }
        if self.is_split() {
            self.check_settlement_balance(tx, token)?;
            self.hold_room_for_fee(tx, treasury, token)?;
            self.poll.reset(None);
        } else {
            self.submit_intent(tx, treasury)?;
        }
        self.save(tx)?;
        Ok(self)
    }

    /// Whether it has a fee that goes to the hot wallet, and so stays in the `fees` account.
    pub(super) fn keeps_fee(&self, treasury: &TreasuryRecord) -> bool {
        self.fee.as_ref().is_some_and(|(_, to)| *to == treasury.hot_wallet)
    }

    fn fee_hold_id(&self) -> HoldId {
        derive_id(self.id, &format!("fee hold {}", self.round))
    }

    /// Keeps room for its fee, if `fees` has a maximum. The job's own hold already has the
    /// merchant's funds, so this one is on the settlement place, and is only ever released.
    fn hold_room_for_fee(
        &self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        token: &TreasuryToken,
    ) -> Outcome<()> {
        let (fee, fees) = (self.net_and_fee()?.1, token.account("fees"));
        if fee.is_zero() || !self.keeps_fee(treasury) || tx.account(&fees)?.ceiling.is_none() {
            return Ok(());
        }
        let hold = NewHold {
            id: self.fee_hold_id(),
            key: &self.key,
            source: &token.place(CoinPlace::Settlement),
            destination: Some(&fees),
            amount: fee,
            expires_at: None,
            controller: Some(CONTROLLER),
            note: Default::default(),
        };
        tx.place_hold_for_forced_posting(hold).map(drop)
    }

    /// Frees what its hold has beyond `kept`, and any room that it kept for its fee.
    fn release_holds(&self, tx: &mut Tx, kept: Money) -> Outcome<()> {
        if self.fee.is_some() {
            tx.release_if_placed(self.fee_hold_id())?;
        }
        self.hold.map_or(Ok(()), |hold| tx.release_down_to(hold, kept))
    }

    /// Stores it. For a split, it also wakes the first one in the queue.
    pub(super) fn save(&self, tx: &mut Tx) -> Outcome<()> {
        self.put(tx)?;
        if self.is_split() { split::wake_next_split(tx, self) } else { Ok(()) }
    }
}
