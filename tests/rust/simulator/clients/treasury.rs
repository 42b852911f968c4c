//! A stablecoin treasury: deposits, sweeps, withdrawals and splits, and its two loops. It calls
//! through JSON, as its hosts do.

use holdbook::chain::*;
use holdbook::ledger::{FreezeAccount, OpenAccount, Transfer, UnfreezeAccount};
use holdbook::{Command, Reply};
use serde_json::{Value, json};
use support::token_model::evm::{
    Act, CODE_HASH, EUR, FACTORY, HOT, OUTSIDER, SETTLEMENT, SPLITTER, USD, address_of,
};
use support::token_model::node::Provider;
use uuid::Uuid;

use super::Client;
use super::tokens::{EARLY, Tokens};
use crate::auditor::Auditor;
use crate::post::{Desk, Recent};

const NETWORK: &str = "tokens";
/// The last is deleted at some point.
const ACCOUNTS: [&str; 3] = ["kim", "lee", "old"];
const FROZEN: &str = "USD@tokens/customer/lee";

pub struct Treasurer {
    chain: Tokens,
    /// Those that are known to exist, and so may be paid.
    accounts: Recent<String>,
    payments: Recent<(String, String)>,
    deposits: Recent<DepositId>,
    jobs: Recent<TreasuryJobId>,
    intents: Recent<IntentId>,
    reports: Recent<TreasuryReportId>,
    /// Deposits whose payers tried to take them back.
    doubted: Vec<DepositId>,
    cents: i64,
    /// The last block that the book is known to take for final.
    final_block: Option<i64>,
}

fn command(operation: &str, input: Value) -> Command {
    Command::from_json(&format!("chain.{operation}"), &input.to_string()).unwrap()
}

fn on(network: &str, operation: &str, mut input: Value) -> Command {
    input["network"] = network.into();
    command(operation, input)
}

impl Treasurer {
    pub fn new() -> Self {
        let (accounts, payments, deposits, jobs, intents, reports, final_block) =
            Default::default();
        let chain = Tokens::new();
        Self {
            chain,
            accounts,
            payments,
            deposits,
            jobs,
            intents,
            reports,
            doubted: Vec::new(),
            cents: 100,
            final_block,
        }
    }

    fn pay_in(&mut self, desk: &mut Desk) {
        let Some(address) = self.accounts.pick(desk).map(|it| address_of(&it)) else { return };
        let (token, address) = match desk.rng.u8(..20) {
            0 => (EUR, address),
            1 => (EUR, address_of("stranger")),
            2 => return drop(self.chain.evm.submit(Act::Boast(address, "f".repeat(64)))),
            _ => (USD, address),
        };
        let payment = (token, address.clone(), desk.rng.i128(1..3000));
        self.payments.note((self.chain.evm.submit(Act::Pay(vec![payment])), address));
    }

    fn ask_for_a_job(&mut self, desk: &mut Desk, account: &str) {
        let destination = if desk.one_in(12) { FACTORY } else { OUTSIDER };
        let (operation, mut input) = match desk.rng.u8(..8) {
            0..3 => ("withdraw", json!({"account": account, "destination": destination})),
            3..5 => ("pay_merchant", json!({"account": account, "merchant": "shop"})),
            5..7 => (
                "settle_merchant",
                json!({"merchant": "shop", "destination": destination, "feeBps": 250}),
            ),
            _ => ("collect_settlement", json!({"gasLimit": 90_000})),
        };
        self.cents += 1;
        let token = if desk.one_in(12) { "JPY" } else { "USD" };
        let cents = self.cents + if desk.one_in(8) { 1_000_000 } else { 0 };
        (input["token"], input["amount"]) = (token.into(), format!("{cents}E-2").into());
        desk.keyed(on(NETWORK, operation, input));
    }

    fn manage(&mut self, desk: &mut Desk, account: &str) {
        let (job, deposit) = (self.jobs.pick(desk), self.deposits.pick(desk));
        let (job, deposit) = (job.map(|id| desk.id(id)), deposit.map(|id| desk.id(id)));
        let network = desk.name(NETWORK);
        match (desk.rng.u8(..40), job, deposit, self.intents.pick(desk)) {
            (0..4, Some(id), ..) => desk.keyed(CancelTreasuryJob::new(id)),
            (4..8, Some(id), ..) => desk.keyed(RetryTreasuryJob::new(id)),
            (8..10, _, Some(id), _) => {
                desk.keyed(ResolveDeposit::new(id, "by hand").account("kim"))
            }
            (10, .., Some(id)) => desk.keyed(RetryIntent::new(id)),
            (11, ..) => desk.keyed(on(network, "pause_treasury", json!({"reason": "a drill"}))),
            (12..18, ..) => desk.keyed(on(network, "resume_treasury", json!({}))),
            (18, ..) => desk.keyed(FreezeAccount::new(FROZEN)),
            (19..21, ..) => desk.keyed(UnfreezeAccount::new(FROZEN)),
            (21, ..) => desk.write(DeleteDepositAccount::new("old")),
            (22, ..) => desk.write(CreateDepositAccount::new("new").address(OUTSIDER)),
            (23..25, ..) => desk.keyed(on(network, "reconcile_treasury", json!({}))),
            (25..28, ..) => desk.keyed(on(
                network,
                "collect_deposits",
                json!({"account": account, "token": "USD"}),
            )),
            (28, ..) => drop(self.chain.evm.submit(Act::SkipSplitNonce)),
            (29, ..) => {
                self.chain.evm.submit(Act::Halt(true));
                self.chain.evm.pool.rotate_right(1);
                self.chain.evm.submit(Act::Halt(false));
            }
            (33, ..) => {
                let least = desk.rng.i64(1..10);
                desk.keyed(ConfigureTreasuryToken::new(network, "USD", least));
            }
            (34, ..) => {
                let unknown = json!({"hash": CODE_HASH, "address": OUTSIDER});
                desk.write(on(network, "notice_deposit", unknown));
            }
            (35, ..) => {
                let report = json!({"id": Uuid::nil(), "number": 1, "answers": []});
                desk.write(command("report_read", report));
            }
            (36, ..) => {
                desk.write(CreateDepositAccount::new(EARLY));
                let (hash, address) = (&self.chain.early_payment, address_of(EARLY));
                let notice = json!({"hash": hash, "address": address});
                desk.write(on(network, "notice_deposit", notice));
            }
            (37, ..) => {
                let own = desk.pick(&["hot_wallet", "settlement", "deposit_addresses", "parked"]);
                desk.keyed(Transfer::new(format!("USD@tokens/{own}"), FROZEN, 1));
            }
            (38, ..) => {
                let least = desk.rng.i64(0..100);
                desk.keyed(SetLowBalance::new(network, "USD").threshold(least));
            }
            (30..33, ..) => desk.write(on(network, "deploy_address", json!({"account": account}))),
            _ => {
                let Some((hash, address)) = self.payments.pick(desk) else { return };
                let notice = json!({"hash": hash, "address": address});
                desk.write(on(network, "notice_deposit", notice));
            }
        }
    }

    fn attend(&self, desk: &mut Desk, job: &TreasuryJob) {
        match (job.status, job.intents.last()) {
            (TreasuryJobStatus::NeedsReview, Some(intent)) => {
                let paid = self.chain.has_paid(*intent);
                desk.read(GetIntent::new(*intent));
                desk.keyed(ResolveTreasuryJob::new(job.id, paid, "the explorer shows it"));
            }
            (TreasuryJobStatus::Failed, intent) if desk.closing || desk.one_in(4) => {
                intent.inspect(|id| desk.keyed(RetryIntent::new(**id)));
                desk.keyed(RetryTreasuryJob::new(job.id));
                desk.keyed(UnfreezeAccount::new(FROZEN));
            }
            _ => {}
        }
    }

    fn work(desk: &mut Desk) {
        desk.read(GetDueReads::new(NETWORK));
        desk.read(NextChainStepAt::new(NETWORK));
    }
}

impl Client for Treasurer {
    fn set_up(&mut self, desk: &mut Desk) {
        self.chain.provider = Provider {
            needs_address: desk.one_in(3),
            states_kept: desk.one_in(3).then_some(2),
            burst: desk.one_in(3).then_some(4),
        };
        let network = AddChainNetwork::new(NETWORK, ChainFamily::Evm)
            .chain_id(1)
            .max_fee(250)
            .poll_ms(500)
            .max_poll_ms(1000)
            .lease_ms(5000);
        desk.write(network);
        let treasury = json!({
            "hotWallet": HOT, "settlement": SETTLEMENT, "factory": FACTORY, "splitter": SPLITTER,
            "initCodeHash": CODE_HASH, "coin": "ETH", "coinDecimals": 18,
        });
        desk.write(on(NETWORK, "add_treasury", treasury));
        let token = json!({"symbol": "USD", "address": USD, "decimals": 2, "minCollection": "5"});
        desk.write(on(NETWORK, "add_token", token));
        for (token, place, amount) in
            [("ETH", "hot_wallet", 1), ("USD", "hot_wallet", 50), ("USD", "settlement", 50)]
        {
            let mut coins = json!({"token": token, "place": place, "amount": amount});
            (coins["block"], coins["reason"]) = (1.into(), "they were there".into());
            desk.keyed(on(NETWORK, "adjust_treasury", coins));
        }
        for id in ["USD@tokens/customer/kim", "USD@tokens/merchant/shop"] {
            desk.write(OpenAccount::new(id, "USD@tokens"));
            desk.keyed(Transfer::new("USD@tokens/equity", id, 20));
        }
    }

    fn act(&mut self, desk: &mut Desk) {
        let account = desk.pick(&ACCOUNTS);
        match desk.rng.u8(..100) {
            0..5 => desk.write(CreateDepositAccount::new(account)),
            5..13 => self.pay_in(desk),
            13..25 => self.ask_for_a_job(desk, account),
            25..45 => self.manage(desk, account),
            45..65 => self.chain.grow(desk),
            65..68 => self.survey(desk),
            _ => Self::work(desk),
        }
    }

    fn poll(&mut self, desk: &mut Desk) {
        let job = self.jobs.pick(desk).map(|id| desk.id(id));
        let deposit = self.deposits.pick(desk).map(|id| desk.id(id));
        match (desk.rng.u8(..20), job, deposit, self.reports.pick(desk).map(|id| desk.id(id))) {
            (0..10, Some(id), ..) => desk.read(GetTreasuryJob::new(id)),
            (10..16, _, Some(id), _) => desk.read(GetDeposit::new(id)),
            (16, .., Some(id)) => desk.read(GetTreasuryReport::new(id)),
            (18, ..) => desk.read(ListOpenDeposits::new(NETWORK, DepositStatus::Detected)),
            (17, ..) => {
                let head = &self.chain.evm.tip().line;
                let block = head[head.len() - 1 - desk.rng.usize(..head.len().min(8))];
                let mut request = GetChainConfirmation::new(NETWORK);
                request.receipt = self.chain.evm.blocks[block].receipts().pop().map(Into::into);
                desk.read(request);
            }
            _ => {
                let network = desk.name(NETWORK);
                desk.read(GetTreasury::new(network));
            }
        }
    }

    fn survey(&mut self, desk: &mut Desk) {
        desk.read(GetTreasury::new(NETWORK));
        desk.read(ListOpenTreasuryJobs::new(NETWORK));
        desk.read(ListOpenDeposits::new(NETWORK, DepositStatus::Parked));
        desk.read(ListOpenDeposits::new(NETWORK, DepositStatus::Detected));
        self.doubted.iter().for_each(|id| desk.read(GetDeposit::new(*id)));
        if desk.closing {
            for token in ["USD", "ETH"] {
                desk.read(ListTreasuryPostings::new(NETWORK, token));
            }
            (0..4).for_each(|_| self.chain.grow(desk));
            Self::work(desk);
        }
    }

    fn hear(&mut self, desk: &mut Desk, reply: &Reply) {
        match reply {
            Reply::CreateDepositAccount(account) if !account.deleted && *account.id != *EARLY => {
                self.accounts.note(account.id.to_string());
                desk.write(on(NETWORK, "deploy_address", json!({"account": account.id})));
            }
            Reply::WithdrawOnChain(job)
            | Reply::PayMerchant(job)
            | Reply::SettleMerchant(job)
            | Reply::CollectSettlement(job)
            | Reply::CollectDeposits(job) => {
                self.jobs.note(job.id);
                job.intents.iter().for_each(|id| self.intents.note(*id));
            }
            Reply::ReconcileTreasury(report) => self.reports.note(report.id),
            Reply::GetTreasury(treasury) => {
                self.final_block = self.final_block.max(treasury.final_block);
                let drill = treasury.pause_reason.as_deref().is_none_or(|it| it == "a drill");
                assert!(drill, "a reorg short of finality paused the treasury");
                if desk.closing && treasury.status == TreasuryStatus::Paused {
                    desk.keyed(on(NETWORK, "resume_treasury", json!({})));
                }
            }
            Reply::ListOpenDeposits(page) => {
                for deposit in &page.items {
                    // What came before the start was credited elsewhere, so it is only dismissed.
                    if deposit.hash != self.chain.early_payment {
                        self.deposits.note(deposit.id);
                    }
                    let fresh = deposit.block > self.chain.evm.finalized as i64;
                    if fresh && desk.faults.reorg.strikes(desk.rng) {
                        self.chain.take_back(&deposit.hash);
                        self.doubted.push(deposit.id);
                    }
                    if desk.closing && deposit.status == DepositStatus::Parked {
                        if deposit.park_reason == Some(ParkReason::TooLarge) {
                            desk.keyed(ResolveDeposit::new(deposit.id, "hers").account("kim"));
                        }
                        desk.keyed(ResolveDeposit::new(deposit.id, "nobody claims it"));
                    }
                }
            }
            Reply::ListOpenTreasuryJobs(page) => {
                page.items.iter().for_each(|job| self.attend(desk, job));
            }
            Reply::GetDueReads(due) => {
                for read in &due.reads {
                    let answers = read.calls.iter().enumerate().map(|(earlier, it)| {
                        let refusal = self.chain.provider.turns_away(earlier);
                        refusal.unwrap_or_else(|| self.chain.call(desk, &it.method, &it.params.0))
                    });
                    let answers = Vec::from_iter(answers);
                    let report = json!({"id": read.id, "number": read.number, "answers": answers});
                    desk.report(desk.bank, command("report_read", report));
                    if matches!(&read.calls[..], [it] if it.method == "eth_getTransactionReceipt") {
                        let id: DepositNoticeId = desk.id(Uuid::from(read.id).into());
                        desk.read(GetDepositNotice::new(id));
                    }
                }
            }
            Reply::ReportChainRead(outcome) if !outcome.replayed && !desk.one_in(4) => {
                desk.read(GetDueReads::new(NETWORK));
            }
            Reply::NextChainStepAt(Some(due)) if due.millis() <= desk.now => {
                desk.keyed(ClaimChainSteps::new(NETWORK).limit(4));
            }
            Reply::ClaimChainSteps(claim) => {
                for step in &claim.steps {
                    let report =
                        ReportChainStep::new(step.id.parse::<IntentId>().unwrap(), step.number);
                    let result = self.chain.take_step(desk, step);
                    desk.report(desk.bank, report.result(result));
                }
            }
            Reply::ReportChainStep(intent) if !intent.replayed => {
                // With many intents some step is always due, and blocks must come meanwhile too.
                if desk.closing && intent.problem == Some(IntentProblem::Overdue) {
                    self.chain.grow(desk);
                }
                desk.read(NextChainStepAt::new(NETWORK))
            }
            _ => {}
        }
    }

    fn is_waiting(&self) -> bool {
        self.final_block < Some(self.chain.last_news())
    }

    fn check_closed(&self, auditor: &Auditor) {
        self.chain.check(auditor, &ACCOUNTS);
    }
}
