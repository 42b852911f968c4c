//! Intents as callers read them.

use super::model::{
    Candidate, ChainAttempt, ChainMovement, ChainNetworkId, ChainQuantity, ChainText, IntentId,
    IntentProblem, IntentStatus, NetworkRecord, NodeJson, Purpose, ReviewReason, WalletRecord,
    network_scope,
};
use super::record::{IntentRecord, intent_listing};
use crate::kernel::{Limit, Outcome, Tx, replayable};
use crate::ledger::{HoldId, TransactionId};
use crate::wire::{reply, request};
use crate::{Cursor, Key, Page, Text, Time};

reply! {
    /// A payment or a call that is to happen on a chain exactly once, with all of its attempts.
    pub struct Intent {
        /// Its id.
        pub id: IntentId,
        /// The key of the command that made it, or that made the intent whose nonce it `fills`.
        pub key: Key,
        /// Its network.
        pub network: ChainNetworkId,
        /// The wallet that sends it.
        pub wallet: String,
        /// Where it stands.
        pub status: IntentStatus,
        /// The address that it calls.
        pub to: Option<String>,
        /// The wei that the call carries.
        pub value: Option<ChainQuantity>,
        /// The call's data.
        pub data: Option<String>,
        /// Its Solana or XRPL payload.
        pub payload: NodeJson,
        /// What it must move to count as paid.
        pub movements: Vec<ChainMovement>,
        /// The hash of the last attempt's candidate that landed, or else of its newest.
        pub hash: Option<String>,
        /// Its attempts, oldest first. Only the last can still land.
        pub attempts: Vec<IntentAttempt>,
        /// What delays it.
        pub problem: Option<IntentProblem>,
        /// Why it went to an operator.
        pub review_reason: Option<ReviewReason>,
        /// Details of the problem or the review.
        pub detail: Option<String>,
        /// The operator's reason for asking for the review.
        pub review_note: Option<Text>,
        /// Whether bytes that were handed out may yet reach a final block, for all that the book
        /// knows. The book does not look again once an operator has asked for a review.
        pub can_still_land: bool,
        /// The operator's reason for ending the review.
        pub resolution: Option<Text>,
        /// Whether it is being cancelled, or was.
        pub cancelling: bool,
        /// Its own fee cap, if it does not follow the network's.
        pub max_fee: Option<ChainQuantity>,
        /// The latest hold on its ledger funds.
        pub hold: Option<HoldId>,
        /// The ledger transaction that captured them.
        pub transaction: Option<TransactionId>,
        /// If the book made it to use up a nonce, the intent that gave that nonce up.
        pub fills: Option<IntentId>,
        /// When its next step is due.
        pub due_at: Option<Time>,
        /// When it was made.
        pub created_at: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

reply! {
    /// One attempt at an intent, with one nonce or on Solana one blockhash. At most one of its
    /// candidates can land.
    pub struct IntentAttempt {
        /// Counts from 1.
        pub number: i64,
        /// Where it stands.
        pub status: IntentStatus,
        /// Its nonce or sequence.
        pub nonce: Option<i64>,
        /// Its Solana `lastValidBlockHeight`, or its XRPL `LastLedgerSequence`.
        pub last_valid: Option<i64>,
        /// What was signed for it, oldest first.
        pub candidates: Vec<IntentCandidate>,
        /// The hash of the candidate that landed. It is provisional while the status is `included`.
        pub landed: Option<String>,
        /// The block, slot or ledger that contains that candidate.
        pub block: Option<i64>,
        /// The hash of that block, on EVM and ERC-4337.
        pub block_hash: Option<String>,
        /// What it cost in the native coin's base units, apart from the amount.
        pub fee: Option<ChainQuantity>,
        /// When it began.
        pub created_at: Time,
        /// When it ended.
        pub ended_at: Option<Time>,
    }
}

reply! {
    /// Signed bytes, and their hash.
    pub struct IntentCandidate {
        /// The transaction's hash, the user operation's, or the Solana signature.
        pub hash: String,
        /// The bytes, once they have been handed out. An intent keeps the newest 256 KiB of them.
        pub raw: Option<String>,
        /// Whether it is a cancellation, which does nothing but use up the nonce.
        pub cancels: bool,
        /// The most that it pays for a unit of gas, or its XRPL fee. 0 on Solana.
        pub max_fee: ChainQuantity,
        /// Its tip for a unit of gas.
        pub tip: ChainQuantity,
        /// When it was stored.
        pub signed_at: Time,
        /// When it was first handed out.
        pub sent_at: Option<Time>,
    }
}

impl IntentCandidate {
    fn of(Candidate { signed, cancels, at, sent_at }: Candidate) -> Self {
        Self {
            hash: signed.hash,
            // Showing unsent bytes would hand them out, and withdrawing would no longer be safe.
            raw: sent_at.map(|_| signed.raw).filter(|raw| !raw.is_empty()),
            cancels,
            max_fee: signed.fees.max.into(),
            tip: signed.fees.tip.into(),
            signed_at: at,
            sent_at,
        }
    }
}

impl IntentAttempt {
    pub(super) fn of(attempt: ChainAttempt) -> Self {
        let landing = attempt.landing.as_ref();
        Self {
            number: attempt.number,
            status: attempt.status,
            nonce: attempt.nonce,
            last_valid: attempt.window.as_ref().map(|window| window.last),
            landed: landing.map(|landing| attempt.hash(landing.candidate).into()),
            block: landing.map(|landing| landing.block),
            block_hash: landing.and_then(|landing| landing.block_hash.clone()),
            fee: landing.and_then(|landing| landing.fee.clone()),
            candidates: attempt.candidates.into_iter().map(IntentCandidate::of).collect(),
            created_at: attempt.at,
            ended_at: attempt.ended_at,
        }
    }
}

impl Intent {
    pub(crate) fn of(intent: IntentRecord, replayed: bool) -> Self {
        let (status, capture, payload) =
            (intent.status(), intent.capture_id(), intent.plan.payload());
        let (progress, call) = (intent.progress, intent.plan.call);
        let last = &progress.attempt;
        let shown = last.landing.as_ref().map_or(last.newest(), |landing| landing.candidate);
        let (problem, problem_detail) = progress.problem.unzip();
        let (review_reason, review_detail) = last.review.clone().unzip();
        Self {
            id: intent.id,
            key: intent.key,
            network: intent.network,
            wallet: intent.wallet,
            status,
            to: call.as_ref().and_then(|call| call.to.clone()),
            value: call.as_ref().map(|call| call.value.clone()),
            data: call.map(|call| call.data),
            payload: NodeJson(payload),
            movements: intent.plan.movements,
            hash: last.candidates.get(shown).map(|candidate| candidate.signed.hash.clone()),
            problem,
            review_reason,
            detail: review_detail.or(problem_detail),
            review_note: last.review_note.clone(),
            can_still_land: last.can_still_land(),
            resolution: last.resolution.clone(),
            cancelling: progress.purpose != Purpose::Pay,
            max_fee: progress.max_fee.map(Into::into),
            hold: intent.funds.as_ref().map(|funds| funds.hold),
            transaction: intent
                .funds
                .filter(|_| status == IntentStatus::Confirmed)
                .map(|_| capture),
            fills: intent.fills,
            due_at: progress.due,
            attempts: (progress.earlier.into_iter().chain([progress.attempt]))
                .map(IntentAttempt::of)
                .collect(),
            created_at: intent.at,
            replayed,
        }
    }
}

replayable!(Intent.id, |tx, id| Ok(Self::of(tx.get_keyed(id)?, true)));

request! {
    /// One intent, by its id. `id_for` gives the id for a key.
    pub struct GetIntent {
        /// The intent.
        id: IntentId,
    }
}

pub(crate) fn intent(tx: &mut Tx, input: &GetIntent) -> Outcome<Intent> {
    Ok(Intent::of(IntentRecord::load(tx, input.id)?, false))
}

macro_rules! listing {
    (#[doc = $doc:literal] $function:ident($Request:ident) in $list:literal) => {
        request! {
            #[doc = $doc]
            pub struct $Request {
                /// The network.
                network: ChainNetworkId,
            } optional {
                /// Limits it to this wallet's intents.
                wallet: ChainText,
                /// The `next` of the previous page.
                after: Cursor,
                /// The page size, up to 1,000. 100 unless given.
                limit: i64,
            }
        }

        pub(crate) fn $function(tx: &mut Tx, input: &$Request) -> Outcome<Page<Intent>> {
            let limit = Limit::new(input.limit)?;
            let list = requested_listing(tx, $list, &input.network, input.wallet.as_ref())?;
            let scope = network_scope(&input.network);
            let listed = tx.listed_in(&scope, &list, input.after.as_ref(), limit.probe())?;
            limit.page(tx, listed, |tx, id| Ok(Intent::of(tx.get(&id)?, false)))
        }
    };
}

listing! {
    /// The intents that have not ended, oldest first.
    open_intents(ListOpenIntents) in "open"
}

listing! {
    /// The open intents that have a problem or need review, oldest first.
    stuck_intents(ListStuckIntents) in "stuck"
}

/// The key prefix of a listing, for the network and any wallet that a caller gave.
pub(super) fn requested_listing(
    tx: &mut Tx,
    list: &str,
    network: &ChainNetworkId,
    wallet: Option<&ChainText>,
) -> Outcome<String> {
    let network = NetworkRecord::load(tx, network)?;
    let wallet = wallet.map(|wallet| WalletRecord::named(tx, &network, ("wallet", wallet)));
    let wallet = wallet.transpose()?.map(|wallet| wallet.address);
    Ok(intent_listing(list, &network.id, wallet.as_deref()))
}
