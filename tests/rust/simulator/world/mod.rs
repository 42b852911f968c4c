//! One seed's run: a storm of work and faults, a look at every host's memory, and then a calm in
//! which all open work must end.

mod callers;
mod calls;
mod ending;
mod upsets;

use std::hash::{DefaultHasher, Hash, Hasher};

use callers::Transaction;
use fastrand::Rng;
use holdbook::driver::Dialect;
use holdbook::driver::engine::Settings;
use holdbook::{Command, Reply};

use crate::auditor::{Asked, Auditor};
use crate::clients::{self, BANKS, Client};
use crate::database::{Database, Tick};
use crate::host::{Answer, Host, settings};
use crate::mishaps;
use crate::mix::Mix;
use crate::post::{Call, Desk, Post, Promise};
use crate::tally::Tally;

const START: i64 = 1_767_225_600_000;

pub struct World {
    rng: Rng,
    mix: Mix,
    /// True time, which no clock has to show.
    now: i64,
    /// How far the database's clock is from that, and the furthest ahead that it has been.
    skew: (i64, i64),
    /// For how many more steps it is a year ahead.
    wrong_clock_steps: u32,
    databases: Vec<Database>,
    /// For each bank, the state of its oldest backup.
    set_up_at: Vec<Tick>,
    /// Each bank's hosts, and after them all the callers.
    counters: Vec<Counter>,
    clients: Vec<[Box<dyn Client>; 7]>,
    auditors: Vec<Auditor>,
    post: Post,
    closing: bool,
    tally: Tally,
    digest: DefaultHasher,
    traced: bool,
}

/// A host, with the calls that it is working on.
struct Counter {
    host: Host,
    bank: usize,
    calls: Vec<Call>,
    /// How many commits the bank had when they came. `None` if it has been restored since.
    since: Option<usize>,
    /// The database's time then, as far as the host could know it.
    began: i64,
    /// The one that a caller has open.
    transaction: Option<Transaction>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mix = Mix::draw(&mut rng);
        let (mut databases, mut counters, mut callers) = (Vec::new(), Vec::new(), Vec::new());
        for (bank, name) in BANKS.into_iter().enumerate().take(mix.banks) {
            let Mix { cache, lock_timeout_ms, database_clock, max_commit_bytes, .. } = mix;
            let mut database = Database::new(name, mix.dialect, lock_timeout_ms, START);
            for number in 0..=mix.hosts + mix.callers {
                let is_caller = number > mix.hosts;
                let settings = Settings {
                    read_only: number == mix.hosts,
                    in_callers_transaction: is_caller,
                    stale_reads: is_caller && mix.dialect == Dialect::Mysql,
                    cache,
                    lock_timeout_ms,
                    database_clock,
                    max_commit_bytes,
                    ..settings(name, mix.dialect)
                };
                let host = Host::new(settings, &mut database);
                let (calls, since, began, transaction) = Default::default();
                let counter = Counter { host, bank, calls, since, began, transaction };
                if is_caller { &mut callers } else { &mut counters }.push(counter);
            }
            databases.push(database);
        }
        counters.extend(callers);
        let clients = (0..mix.banks).map(|_| clients::of_a_bank(&mut rng)).collect();
        let auditors =
            BANKS[..mix.banks].iter().map(|name| Auditor::new(name, mix.restores)).collect();
        let (skew, post, closing, tally, digest, traced) = Default::default();
        let now = START;
        Self {
            rng,
            mix,
            now,
            skew,
            wrong_clock_steps: 0,
            databases,
            set_up_at: Vec::new(),
            counters,
            clients,
            auditors,
            post,
            closing,
            tally,
            digest,
            traced,
        }
    }

    /// Prints the mix and every answer.
    pub fn traced(self) -> Self {
        println!("{:#?}", self.mix);
        Self { traced: true, ..self }
    }

    pub fn shortened(mut self, actions: u32) -> Self {
        self.mix.actions = actions;
        self
    }

    /// Panics at the first broken promise. Also gives a digest of all that happened.
    pub fn run(mut self) -> (Tally, u64) {
        let storm = std::mem::take(&mut self.mix.faults);
        self.set_up();
        self.mix.faults = storm;
        while self.mix.actions > 0 {
            self.step_until_a_client_acts();
        }
        (self.mix.faults, self.wrong_clock_steps) = Default::default();
        self.finish_calls();
        self.compare_memories();
        // Other banks, LPs and chains remember what a restored book has forgotten.
        if !self.mix.restores {
            self.close();
            self.check_closed();
        }
        for (auditor, database) in self.auditors.iter().zip(&mut self.databases) {
            auditor.check_tables(&database.tables);
            database.tables.commits.hash(&mut self.digest);
            self.tally.commits += database.tables.commits.len() as u64;
            self.tally.add(std::mem::take(&mut database.tally));
        }
        if self.rng.u8(..4) == 0 {
            self.check_audits();
            let export = self.export(0);
            mishaps::after_the_run(&mut self.databases[0], &export, &mut self.tally);
        }
        self.tally.seeds = 1;
        (self.tally, self.digest.finish())
    }

    fn with_client(
        &mut self,
        bank: usize,
        client: usize,
        act: impl Fn(&mut dyn Client, &mut Desk),
    ) {
        let now = self.book_time();
        let mut desk = Desk {
            rng: &mut self.rng,
            faults: &self.mix.faults,
            post: &mut self.post,
            auditor: &self.auditors[bank],
            bank,
            banks: self.mix.banks,
            client,
            now,
            customers: self.mix.customers,
            closing: self.closing,
        };
        act(&mut *self.clients[bank][client], &mut desk);
    }

    fn with_all(&mut self, bank: usize, act: impl Fn(&mut dyn Client, &mut Desk)) {
        (0..self.mix.shares.len()).for_each(|client| self.with_client(bank, client, &act));
    }

    fn first_host(&self, bank: usize) -> usize {
        bank * (self.mix.hosts + 1)
    }

    /// Calls one host while nothing else happens.
    fn call(&mut self, host: usize, commands: Vec<Command>) -> Vec<Answer> {
        let Counter { host: called, bank, .. } = &mut self.counters[host];
        let answers = called.call(commands, &mut self.databases[*bank], self.now, &mut self.rng);
        self.follow(host);
        answers
    }

    fn ask(&mut self, host: usize, request: impl Into<Command>) -> Reply {
        self.call(host, vec![request.into()]).remove(0).unwrap()
    }

    fn set_up(&mut self) {
        for bank in 0..self.mix.banks {
            self.with_all(bank, |client, desk| client.set_up(desk));
            let calls = Vec::from(std::mem::take(&mut self.post.ready[bank]));
            calls.iter().for_each(|call| self.auditors[bank].sent(call));
            let answers = self.call(self.first_host(bank), commands(&calls));
            for (call, answer) in calls.into_iter().zip(answers) {
                let asked = Asked { since: 0, read_only: false, settled_until: None };
                self.answer(bank, asked, Call { promise: Promise::Fact, ..call }, answer);
            }
            self.set_up_at.push(self.databases[bank].tables.tick());
        }
    }

    /// Shows the auditor what a host has decided, and what its database has stored.
    fn follow(&mut self, host: usize) {
        let Counter { host, bank, .. } = &mut self.counters[host];
        let (auditor, database) = (&mut self.auditors[*bank], &mut self.databases[*bank]);
        auditor.serial.check(std::mem::take(&mut host.decisions), database, &mut self.rng);
        auditor.follow(&database.tables, self.now + self.skew.1);
    }
}

fn commands(calls: &[Call]) -> Vec<Command> {
    calls.iter().map(|call| call.command.clone()).collect()
}
