//! Customers who move and hold money, and staff who set limits, freeze, force, close and redact.

use holdbook::ledger::AccountType::{Asset, Equity, Expense, Liability, Revenue};
use holdbook::ledger::*;
use holdbook::{Atomic, Batch, Command, GetHistory, Reply, Time};

use super::{CUSTOMERS, Client, DOLLAR_ACCOUNTS};
use crate::post::{Call, Desk, Promise, Recent};

/// It has an overdraft limit and a maximum balance, and no other machine uses it.
const WALLET: &str = "wallet";

/// A moment of the last two minutes.
fn lately(desk: &mut Desk) -> Time {
    Time::from_millis(desk.now - desk.rng.i64(0..120_000))
}

#[derive(Default)]
pub struct Customers {
    holds: Recent<HoldId>,
    transactions: Recent<TransactionId>,
    /// The end of a period that it has heard to be closed.
    closed_before: Option<Time>,
    /// How many short-lived accounts have been opened.
    visitors: u32,
}

impl Customers {
    fn visitor(&self, desk: &mut Desk) -> String {
        format!("v{}", self.visitors.saturating_sub(desk.rng.u32(..3)))
    }

    fn account(&self, desk: &mut Desk) -> AccountId {
        match desk.rng.u8(..20) {
            0 if desk.blunders() => desk.pick(&["d0", "nowhere"]).into(),
            0 | 1 => "cash".into(),
            2 => self.visitor(desk).into(),
            3 | 4 => WALLET.into(),
            _ => desk.pick(&CUSTOMERS[..desk.customers]).into(),
        }
    }

    fn movement(&self, desk: &mut Desk) -> (AccountId, AccountId, i128) {
        let most = desk.pick(&[10, 300, 300, 3000]);
        (self.account(desk), self.account(desk), desk.rng.i128(1..most))
    }

    fn transfer(&self, desk: &mut Desk) -> Call {
        let (source, destination, amount) = self.movement(desk);
        let mut request = Transfer::new(&source, &destination, amount);
        if desk.one_in(10) {
            request = request.reason("rent").correlation_id("trace");
        }
        if desk.one_in(5) {
            request = request.effective_at(lately(desk)).kind("dated");
        }
        if desk.one_in(8) {
            let fallbacks = [self.account(desk)];
            let request = request.up_to(desk.rng.bool()).fallback_sources(fallbacks);
            return desk.keyed_call(request);
        }
        Call { promise: Promise::Moves(source, destination, amount), ..desk.keyed_call(request) }
    }

    fn hold(&self, desk: &mut Desk) -> PlaceHold {
        let (source, destination, amount) = self.movement(desk);
        let request = PlaceHold::new(source, destination, amount);
        match desk.rng.u8(..8) {
            0 => request.reason("deposit"),
            3 => request.up_to(true).effective_at(lately(desk)).ttl(desk.ttl()),
            1 | 2 => request.expires_at(desk.soon()),
            _ => request.ttl(desk.ttl()),
        }
    }

    fn end_hold(&self, desk: &mut Desk) {
        let Some(id) = self.holds.pick(desk).map(|id| desk.id(id)) else { return };
        let (rest, amount) = (desk.pick(&[Rest::Keep, Rest::Release]), desk.rng.i64(1..100));
        let (deadline, date) = (desk.soon(), lately(desk));
        let shares = [(self.account(desk), amount - amount / 3), ("cash".into(), amount / 3)];
        let legs = shares.map(|(account, amount)| Leg::new(account, amount));
        match desk.rng.u8(..13) {
            10 => desk.keyed(CapturePart::new(id, amount, rest).legs(legs).effective_at(date)),
            11 | 12 => desk.keyed(AdjustHold::new(id, amount)),
            0 => desk.write(Capture::new(id).effective_at(date).metadata([("invoice", "7")])),
            1..4 => desk.write(Capture::new(id)),
            4..6 => desk.keyed(CapturePart::new(id, amount, rest)),
            6..8 => desk.write(Release::new(id)),
            _ => desk.write(ExtendHold::new(id, deadline)),
        }
    }

    /// Every other visitor's invoice is never redacted. The others' may be kept at first.
    fn redact(desk: &mut Desk, visitor: &str) {
        let (request, invoice) = (Redact::new(visitor), format!("invoice of {visitor}."));
        let keeping = request.clone().keep(["invoice".to_owned()]);
        let (request, promise) = match visitor.ends_with(['0', '2', '4', '6', '8']) {
            true => (keeping, Promise::Logged(invoice, true)),
            false if desk.rng.bool() => (keeping, Promise::Nothing),
            false => (request, Promise::Logged(invoice, false)),
        };
        desk.send(Call { promise, ..desk.call(request) });
    }

    fn report_on_closed_period(&self, desk: &mut Desk) {
        let Some(until) = self.closed_before else { return };
        let by = DateBasis::EffectiveAt;
        let call = match desk.one_in(4) {
            true => desk.call(GetIncomeStatement::new().until(until)),
            false => desk.call(GetBalanceSheet::new().until(until).by(by)),
        };
        desk.send(Call { writes: false, promise: Promise::ReportUntil(until), ..call });
    }

    fn manage(&mut self, desk: &mut Desk) {
        let anyone =
            if desk.one_in(4) { desk.pick(&DOLLAR_ACCOUNTS) } else { desk.pick(&CUSTOMERS) };
        let (visitor, currency) = (self.visitor(desk), desk.name("KRW"));
        let (source, destination, amount) = self.movement(desk);
        let r#type = desk.pick(&[Asset, Liability, Equity, Revenue, Expense]);
        let (outgoing_only, before) =
            (desk.rng.bool(), if desk.one_in(5) { desk.soon() } else { lately(desk) });
        match desk.rng.u8(..53) {
            0..3 => {
                desk.keyed(FreezeAccount::new(anyone).outgoing_only(outgoing_only).reason("fraud"));
            }
            40..43 => desk.keyed(ClosePeriod::new(before)),
            43..46 => {
                let limits = ConfigureAccount::new(WALLET).overdraft_limit(amount / 2);
                desk.keyed(limits.max_balance(amount));
            }
            46 => desk.write(Redact::new(anyone).keep(["invoice".to_owned()])),
            47..51 => desk.keyed(ConfigureAccount::new(anyone).r#type(r#type)),
            51 => {
                let handover = ConfigureAccount::new(anyone).owner(desk.pick(&CUSTOMERS));
                desk.keyed(handover.metadata([("invoice", "7"), ("note", "a new owner")]));
            }
            3..20 => desk.keyed(UnfreezeAccount::new(anyone)),
            20..25 => {
                self.visitors += 1;
                let id = format!("v{}", self.visitors);
                let secret = [
                    ("note", format!("secret of {id}.")),
                    ("invoice", format!("invoice of {id}.")),
                ];
                desk.write(OpenAccount::new(&id, currency).owner(&id).metadata(secret));
            }
            25..32 => desk.keyed(CloseAccount::new(visitor)),
            32 | 52 => Self::redact(desk, &visitor),
            33 => desk.write(Redact::new(anyone)),
            34 => desk.write(OpenAccount::new("c0", "USD")),
            35 => desk.keyed(Transfer::new("void", "whale", i128::MAX / 2 + 1)),
            _ => desk.keyed(Force::new(source, destination, amount, "a chargeback")),
        }
    }
}

impl Client for Customers {
    fn set_up(&mut self, desk: &mut Desk) {
        // The second bank keeps dollars with fewer decimals than its peers.
        desk.write(AddCurrency::new("USD", if desk.bank == 1 { 1 } else { 2 }));
        desk.write(AddCurrency::new("KRW", 0));
        for (id, currency) in [("cash", "KRW"), ("void", "KRW"), ("whale", "KRW"), ("mint", "USD")]
        {
            desk.write(OpenAccount::new(id, currency).allow_negative(true));
        }
        desk.write(OpenAccount::new(WALLET, "KRW").overdraft_limit(200).max_balance(300));
        for (ids, source, currency) in
            [(&CUSTOMERS[..], "cash", "KRW"), (&DOLLAR_ACCOUNTS, "mint", "USD")]
        {
            for id in ids {
                desk.write(OpenAccount::new(*id, currency).owner(*id));
                desk.keyed(Transfer::new(source, *id, 5000));
            }
        }
    }

    fn act(&mut self, desk: &mut Desk) {
        let call = match desk.rng.u8(..100) {
            0..32 => self.transfer(desk),
            32..50 => {
                let hold = self.hold(desk);
                desk.keyed_call(hold)
            }
            50..74 => return self.end_hold(desk),
            74..84 => return self.manage(desk),
            84..88 => {
                let (source, destination, amount) = self.movement(desk);
                let fee = desk.rng.i128(0..2);
                let legs = [(source, -amount - fee), (destination, amount), ("cash".into(), fee)];
                desk.keyed_call(Post::new(legs.map(|(account, amount)| Leg::new(account, amount))))
            }
            88..94 => {
                let Some(id) = self.transactions.pick(desk) else { return };
                let (whole, part) = (Refund::new(desk.id(id)), desk.rng.i64(1..50));
                let refund = if desk.rng.bool() { whole } else { whole.amount(part) };
                let chargeback = desk.one_in(4);
                desk.keyed_call(if chargeback {
                    refund.force(true).reason("a dispute")
                } else {
                    refund
                })
            }
            94..96 => {
                let (source, destination, amount) = self.movement(desk);
                let mut steps = vec![Command::from(self.hold(desk))];
                steps.push(Transfer::new(source, destination, amount).into());
                steps.extend(self.holds.pick(desk).map(|id| Release::new(id).into()));
                desk.keyed_call(Atomic::new(steps))
            }
            96..98 => {
                let mut calls = vec![self.transfer(desk), self.transfer(desk)];
                calls.push(calls[0].clone());
                let commands = Vec::from_iter(calls.iter().map(|call| call.command.clone()));
                Call { promise: Promise::Batch(calls), ..desk.call(Batch::new(commands)) }
            }
            _ => {
                // Another request under a key that is taken, or about to be.
                let used = desk.post.keys[desk.bank];
                let reach = desk.pick(&[3, used]);
                let (key, mark) = (used - desk.rng.usize(1..=reach), desk.rng.u64(..).to_string());
                desk.call_with_key(key, Transfer::new("cash", "c0", 1).kind(mark))
            }
        };
        desk.send(call);
    }

    fn poll(&mut self, desk: &mut Desk) {
        let account = self.account(desk);
        match (desk.rng.u16(..1000), self.holds.pick(desk), self.transactions.pick(desk)) {
            (0..300, Some(id), _) => desk.read(GetHold::new(id)),
            (300..500, _, Some(id)) => desk.read(GetTransaction::new(id)),
            (500..505, ..) => desk.read(GetStatement::new(account).newest_first(true).limit(3)),
            (505..510, ..) => desk.read(ListOpenHolds::new().account(account).limit(3)),
            (510, Some(id), _) if desk.one_in(10) => {
                desk.read(GetHistory::new(id.to_string()).limit(2))
            }
            (511, ..) if desk.one_in(20) => desk.read(GetTrialBalance::new()),
            (524, ..) if desk.one_in(10) => {
                let until = lately(desk);
                desk.read(GetTrialBalance::new().until(until).by(DateBasis::EffectiveAt));
            }
            (525..535, ..) => {
                let (by, until) =
                    (desk.pick(&[DateBasis::CreatedAt, DateBasis::EffectiveAt]), desk.soon());
                let search = ListTransactions::new().by(by).until(until).limit(3);
                match desk.rng.u8(..5) {
                    0 => desk.read(search),
                    1 => desk.read(search.kind("dated")),
                    2 => desk.read(search.account(account)),
                    3 => desk.read(GetStatement::new(account).by(by).until(until).limit(3)),
                    _ => desk.read(GetBalanceAt::new(account, until).by(by)),
                }
            }
            (535..545, ..) => self.report_on_closed_period(desk),
            (512, ..) => desk.read(ListCorrelatedTransactions::new("trace").limit(3)),
            (513, ..) => {
                let at = desk.soon();
                desk.read(GetBalanceAt::new(account, at));
            }
            (514..524, ..) => {
                let key = desk.rng.usize(..desk.post.keys[desk.bank]);
                desk.read(GetTransactionByKey::new(key.to_string()));
            }
            _ => desk.read(GetAccount::new(account)),
        }
    }

    fn survey(&mut self, desk: &mut Desk) {
        desk.read(ListOpenHolds::new().limit(1000));
        if !desk.closing {
            desk.read(ListAccounts::new().limit(1000));
        }
    }

    fn hear(&mut self, desk: &mut Desk, reply: &Reply) {
        match reply {
            Reply::ClosePeriod(it) if self.closed_before.is_none() || desk.one_in(4) => {
                self.closed_before = Some(it.before);
                self.report_on_closed_period(desk);
            }
            Reply::PlaceHold(hold) => self.holds.note(hold.id),
            Reply::Transfer(it)
            | Reply::Post(it)
            | Reply::Refund(it)
            | Reply::Capture(it)
            | Reply::CapturePart(it) => {
                self.transactions.note(it.id);
            }
            Reply::ListOpenHolds(page) if desk.closing => {
                let own = page.items.iter().filter(|hold| hold.controller.is_none());
                own.for_each(|hold| desk.write(Release::new(hold.id)));
            }
            Reply::ListOpenHolds(page) => page.items.iter().for_each(|it| self.holds.note(it.id)),
            Reply::GetTrialBalance(trial) => assert!(trial.balanced, "a scan saw half a commit"),
            _ => {}
        }
    }
}
