//! Withdrawals on a chain: those who ask for them, the hosts that do their steps, and operators.

use fastrand::Rng;
use holdbook::chain::*;
use holdbook::{Atomic, Command, Reply};
use serde_json::json;
use support::wallet_model::node::{ENTRY_POINT, TOKEN, parties};

use super::chains::Chain;
use super::{CUSTOMERS, Client};
use crate::auditor::Auditor;
use crate::post::{Desk, Recent};

const NETWORK: &str = "network";
/// What the model's nodes say that each payment moved.
const MOVED: i64 = 10;

pub struct Payouts {
    chain: Chain,
    wallet: &'static str,
    version: EntryPointVersion,
    intents: Recent<IntentId>,
    /// How many intents have not ended, as of the last look.
    open: usize,
}

impl Payouts {
    pub fn new(rng: &mut Rng) -> Self {
        use ChainFamily::{Erc4337, Evm, Solana, Xrpl};
        let family = [Evm, Erc4337, Solana, Xrpl][rng.usize(..4)];
        let (chain, wallet) = (Chain::new(family, rng), parties(family)[0]);
        let version =
            [EntryPointVersion::V6, EntryPointVersion::V7, EntryPointVersion::V8][rng.usize(..3)];
        Self { chain, wallet, version, intents: Recent::default(), open: 0 }
    }

    fn network(&self, id: &str) -> AddChainNetwork {
        let network = AddChainNetwork::new(id, self.chain.family);
        match self.chain.family {
            ChainFamily::Solana => network,
            ChainFamily::Erc4337 => (network.chain_id(5).entry_point(ENTRY_POINT))
                .entry_point_version(self.version)
                .max_fee(300),
            _ => network.chain_id(5).max_fee(300),
        }
    }

    fn withdraw(&mut self, desk: &mut Desk) {
        let [wallet, payee] = parties(self.chain.family);
        let wallet = if desk.blunders() { payee } else { wallet };
        let amount = MOVED + i64::from(desk.one_in(10));
        let mut request = SendOnChain::new(desk.name(NETWORK), wallet, payee, amount);
        if matches!(self.chain.family, ChainFamily::Evm | ChainFamily::Erc4337) {
            let other = desk.one_in(20);
            request = request.token(if other { ENTRY_POINT } else { TOKEN });
        }
        let funds = IntentFunds::new(desk.pick(&CUSTOMERS), "cash", desk.rng.i64(2..50));
        self.open += 1;
        desk.keyed(request.funds(funds));
    }

    fn intervene(&self, desk: &mut Desk) {
        let Some(id) = self.intents.pick(desk).map(|id| desk.id(id)) else { return };
        let wallet = self.wallet;
        match desk.rng.u8(..20) {
            0..3 => desk.keyed(SpeedUpIntent::new(id)),
            3 if self.chain.family != ChainFamily::Solana => {
                desk.keyed(SpeedUpIntent::new(id).max_fee(5))
            }
            16 if desk.one_in(4) => {
                // More attempts than an intent may have.
                let once: [Command; 2] =
                    [CancelIntent::new(id).into(), RetryIntent::new(id).into()];
                desk.keyed(Atomic::new(Vec::from_iter(once.into_iter().cycle().take(42))));
            }
            4..8 => desk.keyed(CancelIntent::new(id)),
            8..13 => desk.keyed(RetryIntent::new(id)),
            13 => desk.keyed(PauseChainWallet::new(NETWORK, wallet)),
            17 if self.chain.family != ChainFamily::Solana => {
                desk.keyed(LowerChainNonce::new(NETWORK, wallet, 0))
            }
            18 if desk.one_in(2) => desk.keyed(ReviewIntent::new(id, "it takes too long")),
            14 => {
                let lease = desk.rng.i64(1000..20_000);
                desk.keyed(ConfigureChainNetwork::new(NETWORK).lease_ms(lease));
            }
            15 => desk.write(AddChainWallet::new("twin", wallet)),
            _ => desk.keyed(ResumeChainWallet::new(NETWORK, wallet)),
        }
    }

    fn take_step(&mut self, desk: &mut Desk, step: &ChainStep) {
        let report = ReportChainStep::new(step.id.parse::<IntentId>().unwrap(), step.number);
        let trouble = desk.faults.chain_trouble.strikes(desk.rng);
        let sent = step.method.as_ref().and_then(|_| self.chain.broadcast(step, desk));
        let report = match (&step.method, sent) {
            (None, _) if trouble && desk.rng.bool() => report.refusal("over the limit"),
            (None, _) if trouble && desk.rng.bool() => report.result(json!("0x00")),
            (Some(_), Some(_)) if trouble => {
                let errors = ["timed out", "insufficient funds for gas", "invalid sender"];
                report.error(json!(desk.pick(&errors)))
            }
            _ if trouble => report.error(json!("timed out")),
            (None, _) => report.result(self.chain.sign(step)),
            (Some(_), Some(answer)) => report.result(answer),
            (Some(method), None) => report.result(self.chain.look_up(desk, method, &step.params.0)),
        };
        desk.report(desk.bank, report);
    }

    /// Operators look at the chain, and say what is there.
    fn review(&mut self, desk: &mut Desk, intent: &Intent) {
        if intent.status == IntentStatus::NeedsReview {
            if intent.can_still_land && self.chain.can_still_take(intent) {
                return;
            }
            let paid = self.chain.has_paid(intent.id.into());
            // Two operators see it at once.
            desk.keyed(ResolveIntent::new(intent.id, paid, "the explorer shows it"));
            desk.keyed(ResolveIntent::new(intent.id, paid, "so does the node"));
        }
    }
}

impl Client for Payouts {
    fn set_up(&mut self, desk: &mut Desk) {
        let network = self
            .network(NETWORK)
            .poll_ms(100)
            .max_poll_ms(2000)
            .lease_ms(desk.rng.i64(1000..20_000))
            .replace_after_ms(desk.rng.i64(2000..60_000))
            .max_attempts(desk.rng.i64(1..4));
        desk.write(network);
        desk.write(self.network("twin"));
        let wallet = AddChainWallet::new(NETWORK, self.wallet);
        if self.chain.family != ChainFamily::Solana && desk.one_in(4) {
            desk.write(wallet.next_nonce(3));
            desk.keyed(LowerChainNonce::new(NETWORK, self.wallet, 0));
        } else {
            desk.write(wallet);
        }
    }

    fn act(&mut self, desk: &mut Desk) {
        match desk.rng.u8(..100) {
            0..12 if self.open < 4 => self.withdraw(desk),
            12..30 => self.chain.grow(desk),
            30..45 => self.intervene(desk),
            45..55 => desk.read(ListOpenIntents::new(NETWORK)),
            _ => desk.keyed(ClaimChainSteps::new(NETWORK).limit(3)),
        }
    }

    fn poll(&mut self, desk: &mut Desk) {
        match self.intents.pick(desk) {
            Some(id) if desk.one_in(4) => desk.read(GetIntent::new(id)),
            _ if desk.one_in(100) => desk.read(ListStuckIntents::new(NETWORK)),
            _ if desk.one_in(2) => desk.read(GetChainWallet::new(NETWORK, self.wallet)),
            _ => desk.read(NextChainStepAt::new(NETWORK)),
        }
    }

    fn survey(&mut self, desk: &mut Desk) {
        desk.read(ListOpenIntents::new(NETWORK).limit(1000));
    }

    fn hear(&mut self, desk: &mut Desk, reply: &Reply) {
        match reply {
            Reply::SendOnChain(intent) => self.intents.note(intent.id),
            Reply::ClaimChainSteps(claim) => {
                claim.steps.iter().for_each(|it| self.take_step(desk, it))
            }
            // A host goes on at once when the next step is due.
            Reply::ReportChainStep(intent) if !intent.replayed => {
                let due = intent.due_at.is_some_and(|due| due.millis() <= desk.now);
                if due && (desk.closing || !desk.one_in(5)) {
                    desk.keyed(ClaimChainSteps::new(NETWORK).limit(1));
                }
            }
            Reply::ListOpenIntents(page) => {
                self.open = page.items.len();
                page.items.iter().for_each(|intent| self.review(desk, intent));
                if desk.closing && self.open > 0 {
                    self.chain.grow(desk);
                    if page.items.iter().any(|it| it.problem == Some(IntentProblem::WalletPaused)) {
                        desk.keyed(ResumeChainWallet::new(NETWORK, self.wallet));
                    }
                    // An operator's own cap may be below the node's least tip.
                    for intent in &page.items {
                        if intent.max_fee.is_some()
                            && intent.problem == Some(IntentProblem::Declined)
                        {
                            desk.keyed(SpeedUpIntent::new(intent.id).max_fee(300));
                        }
                    }
                    desk.keyed(ClaimChainSteps::new(NETWORK));
                }
            }
            _ => {}
        }
    }

    fn check_closed(&self, auditor: &Auditor) {
        self.chain.check(auditor);
        for intent in auditor.intents.all().filter(|it| it.network == NETWORK && it.fills.is_none())
        {
            let paid = self.chain.has_paid(intent.id);
            assert_eq!(intent.status() == "confirmed", paid, "intent {} ended wrongly", intent.id);
        }
    }
}
