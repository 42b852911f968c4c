//! Calls on their way to a bank's hosts, and what a client has at hand to make one.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use holdbook::ledger::AccountId;
use holdbook::{Command, Duration, Time};
use uuid::Uuid;

use crate::auditor::Auditor;
use crate::mix::Faults;

#[derive(Debug, Clone)]
pub struct Call {
    pub command: Command,
    /// The client that hears the reply.
    pub client: usize,
    pub writes: bool,
    /// The number of its key, and of its request. Only a repeat has both the same.
    pub key: Option<(usize, u32)>,
    pub promise: Promise,
}

/// What the auditor holds an answer to, beyond what any answer owes.
#[derive(Debug, Clone)]
pub enum Promise {
    Nothing,
    /// It reports what has already happened, so it is never refused.
    Fact,
    /// What it makes is from this account to that one, for these minor units.
    Moves(AccountId, AccountId, i128),
    /// It lists the events past this position.
    EventsAfter(i64),
    /// After this redaction, whether the log still has the text.
    Logged(String, bool),
    /// It is a report that ends here, and so never changes once the period is closed.
    ReportUntil(Time),
    Batch(Vec<Call>),
}

#[derive(Default)]
pub struct Post {
    /// For each bank.
    pub ready: [VecDeque<Call>; 3],
    /// By when they arrive, each with its bank.
    delayed: BTreeMap<(i64, u32), (usize, Call)>,
    pub keys: [usize; 3],
    serial: u32,
}

impl Post {
    fn serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    pub fn delay(&mut self, bank: usize, call: Call, until: i64) {
        let serial = self.serial();
        self.delayed.insert((until, serial), (bank, call));
    }

    pub fn deliver(&mut self, now: i64) {
        while let Some(first) = self.delayed.first_entry().filter(|first| first.key().0 <= now) {
            let (bank, call) = first.remove();
            self.ready[bank].push_back(call);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.delayed.is_empty() && self.ready.iter().all(VecDeque::is_empty)
    }
}

pub struct Desk<'a> {
    pub rng: &'a mut Rng,
    pub faults: &'a Faults,
    pub post: &'a mut Post,
    pub auditor: &'a Auditor,
    pub bank: usize,
    pub banks: usize,
    pub client: usize,
    pub now: i64,
    /// How many of the customers' accounts are in frequent use.
    pub customers: usize,
    /// The faults have stopped, and clients only end what is open.
    pub closing: bool,
}

impl Desk<'_> {
    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    pub fn blunders(&mut self) -> bool {
        self.faults.blunder.strikes(self.rng)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// `name`, or by a blunder one that the book does not have.
    pub fn name<'a>(&mut self, name: &'a str) -> &'a str {
        if self.blunders() { "nowhere" } else { name }
    }

    /// `id`, or by a blunder one that the book never gave.
    pub fn id<Id: From<Uuid>>(&mut self, id: Id) -> Id {
        if self.blunders() { Uuid::from_u128(self.rng.u128(..)).into() } else { id }
    }

    pub fn ttl(&mut self) -> Duration {
        Duration::from_millis(self.rng.i64(1..60_000))
    }

    pub fn soon(&mut self) -> Time {
        Time::from_millis(self.now + self.rng.i64(-5000..60_000))
    }

    pub fn read(&mut self, request: impl Into<Command>) {
        let call = Call { writes: false, ..self.call(request) };
        self.post.ready[self.bank].push_back(call);
    }

    pub fn write(&mut self, request: impl Into<Command>) {
        self.send(self.call(request));
    }

    pub fn keyed(&mut self, request: impl Into<Command>) {
        let call = self.keyed_call(request);
        self.send(call);
    }

    /// A report from outside the bank, which may be lost or late.
    pub fn report(&mut self, bank: usize, request: impl Into<Command>) {
        self.carry(bank, self.call(request));
    }

    pub fn carry(&mut self, bank: usize, call: Call) {
        let call = Call { promise: Promise::Fact, ..call };
        if self.faults.delay.strikes(self.rng) {
            self.post_late(bank, call);
        } else if !self.faults.loss.strikes(self.rng) {
            self.send_to(bank, call);
        }
    }

    pub fn call(&self, request: impl Into<Command>) -> Call {
        let (command, client) = (request.into(), self.client);
        Call { command, client, writes: true, key: None, promise: Promise::Nothing }
    }

    pub fn keyed_call(&mut self, request: impl Into<Command>) -> Call {
        self.post.keys[self.bank] += 1;
        self.call_with_key(self.post.keys[self.bank] - 1, request)
    }

    pub fn call_with_key(&mut self, key: usize, request: impl Into<Command>) -> Call {
        let command = request.into().key(key.to_string());
        Call { key: Some((key, self.post.serial())), ..self.call(command) }
    }

    pub fn send(&mut self, call: Call) {
        self.send_to(self.bank, call);
    }

    fn send_to(&mut self, bank: usize, call: Call) {
        if self.faults.repeat.strikes(self.rng) {
            self.post_late(bank, call.clone());
        }
        self.post.ready[bank].push_back(call);
    }

    fn post_late(&mut self, bank: usize, call: Call) {
        let most = self.pick(&[1, 100, 10_000, 200_000]);
        self.post.delay(bank, call, self.now + self.rng.i64(0..most));
    }
}

/// The last few things that a client has heard of.
pub struct Recent<T>(VecDeque<T>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: Clone> Recent<T> {
    pub fn note(&mut self, item: T) {
        self.0.truncate(63);
        self.0.push_front(item);
    }

    /// More often a newer one.
    pub fn pick(&self, desk: &mut Desk) -> Option<T> {
        let among = desk.pick(&[2, 6, 12, 64]).min(self.0.len());
        desk.rng.choice(0..among).map(|index| self.0[index].clone())
    }
}
