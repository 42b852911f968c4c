//! One chain with its pool and nodes. It knows by its own blocks which intents have paid.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use holdbook::chain::{ChainFamily, ChainStep, Intent};
use serde_json::{Value, json};
use support::wallet_model::blocks::{Blocks, Transaction, View};
use support::wallet_model::node::Node;
use support::wallet_model::quirks::{MISSING_STATE, Quirks};
use support::wallet_model::signer::sign;
use uuid::Uuid;

use crate::auditor::Auditor;
use crate::post::Desk;

/// The most blocks that are not final.
const DEPTH: usize = 3;

pub struct Chain {
    pub family: ChainFamily,
    blocks: Blocks,
    view: View,
    /// A node that has stopped following the chain, perhaps on a fork.
    stalled: Option<View>,
    /// Whether half of the pool's nodes have dropped their history.
    has_pruned_nodes: bool,
    /// How the chain and all of its nodes behave, even after the faults have stopped.
    quirks: Quirks,
    /// How many blocks stay above the final one, as on a rollup.
    lag: usize,
    era: usize,
    /// What has been signed, by its bytes.
    signed: BTreeMap<String, usize>,
    /// Bytes that have been handed out may be mined at any later time.
    pool: BTreeSet<usize>,
    owners: BTreeMap<usize, Uuid>,
}

fn draw_quirks(rng: &mut Rng) -> Quirks {
    let missing_state = MISSING_STATE[rng.usize(..MISSING_STATE.len())];
    let mut has = || rng.u8(..3) == 0;
    let free_gas = has() && has();
    Quirks {
        states_kept: if has() { 1 } else { usize::MAX },
        missing_state,
        forgets_receipts: has(),
        strict_order: has(),
        lacks_tip_method: has(),
        legacy_only: has(),
        free_gas,
        min_tip: if !free_gas && has() { 150 } else { 0 },
        names_min_tip: !has(),
        min_gas: if has() { 300_000 } else { 0 },
        underestimates: has(),
        caches: !has(),
    }
}

impl Chain {
    pub fn new(family: ChainFamily, rng: &mut Rng) -> Self {
        let (has_pruned_nodes, quirks) = (rng.u8(..3) > 0, draw_quirks(rng));
        let is_evm = matches!(family, ChainFamily::Evm | ChainFamily::Erc4337);
        let (view, stalled, era, signed, pool, owners) = Default::default();
        Self {
            family,
            blocks: Blocks::default(),
            view,
            stalled,
            has_pruned_nodes,
            quirks,
            lag: if is_evm && rng.u8(..3) == 0 { 2 } else { 0 },
            era,
            signed,
            pool,
            owners,
        }
    }

    pub fn sign(&mut self, step: &ChainStep) -> Value {
        let transaction = sign(self.family, &step.unsigned.0);
        let raw = transaction.raw.clone();
        self.signed.insert(raw.clone(), self.blocks.transactions.id(transaction));
        raw.into()
    }

    fn node(&self, view: View, pruned: bool) -> Node<'_> {
        Node { family: self.family, blocks: &self.blocks, view, pruned, quirks: self.quirks }
    }

    /// Takes the bytes of a step that sends any, and gives the node's answer.
    pub fn broadcast(&mut self, step: &ChainStep, desk: &mut Desk) -> Option<Value> {
        let first = step.params.0[0].get("tx_blob").unwrap_or(&step.params.0[0]);
        let raw = first.as_str().map_or_else(|| first.to_string(), String::from);
        let (id, intent) = (*self.signed.get(&raw)?, step.id.parse().unwrap());
        let hash = desk.auditor.intents.get(intent).hash_of(&raw);
        self.blocks.hashes.insert(id, hash.expect("bytes were sent, and are not stored").into());
        self.owners.insert(id, intent);
        let answer = self.node(self.view, false).broadcast(id, self.pool.iter().copied());
        // Valid bytes that one node turned away may still reach another.
        let terms = self.blocks.transactions.0[id].terms;
        let valid = terms.is_none_or(|terms| self.quirks.refusal(terms).is_none());
        if answer.is_ok() || (valid && !desk.closing && desk.rng.bool()) {
            self.pool.insert(id);
        }
        Some(answer.unwrap_or_else(|refusal| refusal))
    }

    pub fn look_up(&self, desk: &mut Desk, method: &str, params: &Value) -> Value {
        let view = self.stalled.filter(|_| !desk.closing && desk.one_in(3)).unwrap_or(self.view);
        let pruned = self.has_pruned_nodes && !desk.closing && desk.rng.bool();
        let mut answer = self.node(view, pruned).answer(method, params);
        if answer.get("status").is_some() && desk.faults.chain_trouble.strikes(desk.rng) {
            answer["status"] = json!(null);
        }
        answer
    }

    /// Adds a block, with one transaction if any fits, and then perhaps a fault.
    pub fn grow(&mut self, desk: &mut Desk) {
        self.check(desk.auditor);
        let (head, faults) = (self.view.head, desk.faults);
        let fitting: Vec<_> =
            self.pool.iter().filter(|id| self.blocks.can_mine(head, **id)).collect();
        let mut chosen = desk.rng.choice(fitting).copied();
        if self.family == ChainFamily::Evm
            && desk.one_in(3)
            && faults.chain_trouble.strikes(desk.rng)
        {
            chosen = Some(self.stranger(desk));
        }
        let holds = chosen.filter(|_| desk.closing || !desk.one_in(5));
        let holds = holds.map(|id| (id, !self.blocks.transactions.0[id].pays || !desk.one_in(6)));
        self.view.head = self.blocks.mine(head, self.era, holds);
        self.check(desk.auditor);

        let fresh: Vec<_> =
            self.blocks.chain(self.view.head).take_while(|it| *it != self.view.finalized).collect();
        if faults.lag.strikes(desk.rng) {
            self.stalled = Some(self.view).filter(|_| desk.rng.bool());
        }
        if faults.reorg.strikes(desk.rng) {
            self.view.head = self.blocks.get(desk.pick(&fresh)).parent;
            self.era += 1;
        } else if desk.closing || fresh.len() > DEPTH || !desk.one_in(3) {
            self.view.finalized = *fresh.get(self.lag).unwrap_or(&self.view.finalized);
            let (blocks, head) = (&self.blocks, self.view.finalized);
            let (height, nonce) = (blocks.get(head).height, blocks.next_nonce(head));
            self.pool.retain(|id| {
                let transaction = &blocks.transactions.0[*id];
                height < transaction.last && transaction.nonce.is_none_or(|own| own >= nonce)
            });
        }
    }

    /// Someone else has the wallet's key, and uses its next nonce.
    fn stranger(&mut self, desk: &mut Desk) -> usize {
        let hash = format!("0x{:064x}", desk.rng.u128(..));
        let nonce = Some(self.blocks.next_nonce(self.view.head));
        let transaction =
            Transaction { raw: hash.clone(), nonce, last: usize::MAX, pays: false, terms: None };
        let id = self.blocks.transactions.id(transaction);
        self.blocks.hashes.insert(id, hash);
        // After a reorg it waits in the pool, as the first nonce may have been counted from it.
        self.pool.insert(id);
        id
    }

    fn payers(&self, head: usize) -> Vec<Uuid> {
        let mined = self.blocks.chain(head).filter_map(|block| self.blocks.get(block).holds);
        let paying = mined.filter(|(id, ok)| *ok && self.blocks.transactions.0[*id].pays);
        paying.map(|(id, _)| self.owners[&id]).collect()
    }

    /// An operator sends an intent's bytes again, and sees whether a final block can yet take any.
    pub fn can_still_take(&mut self, intent: &Intent) -> bool {
        let (finalized, mut open) = (self.view.finalized, false);
        for candidate in &intent.attempts.last().unwrap().candidates {
            let Some(raw) = &candidate.raw else { continue };
            let id = self.signed[raw];
            let Transaction { nonce, last, terms, .. } = self.blocks.transactions.0[id];
            if terms.is_some_and(|terms| self.quirks.refusal(terms).is_some()) {
                continue;
            }
            self.blocks.hashes.insert(id, candidate.hash.clone());
            self.owners.insert(id, intent.id.into());
            self.pool.insert(id);
            open |= self.blocks.get(finalized).height < last
                && nonce.is_none_or(|own| own >= self.blocks.next_nonce(finalized));
        }
        open
    }

    pub fn has_paid(&self, intent: Uuid) -> bool {
        self.payers(self.view.finalized).contains(&intent)
    }

    pub fn check(&self, auditor: &Auditor) {
        let (payers, lasting) = (self.payers(self.view.head), self.payers(self.view.finalized));
        for id in BTreeSet::from_iter(self.owners.values()) {
            let payments = payers.iter().filter(|payer| *payer == id).count();
            assert!(payments <= 1, "intent {id} has paid twice");
            match auditor.intents.get(*id).status() {
                "queued" | "pending" | "included" | "needs_review" => {}
                "confirmed" => {
                    assert!(lasting.contains(id), "intent {id} is confirmed, and unpaid")
                }
                status => assert_eq!(payments, 0, "intent {id} is {status}, and has paid"),
            }
        }
    }
}
