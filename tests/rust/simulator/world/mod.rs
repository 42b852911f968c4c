//! One seed's run: a storm of work and faults, a look at every host's memory, and then a calm in
//! which all open work must end.

mod ending;

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use holdbook::driver::{Options, Placeholders};
use holdbook::{Command, Reply};

use crate::auditor::{self, Auditor};
use crate::clients::{self, BANKS, Client};
use crate::database::Database;
use crate::host::{Answer, Host, Progress};
use crate::mishaps;
use crate::mix::{Faults, Mix};
use crate::post::{Call, Desk, Post, Promise};
use crate::tally::Tally;

/// For the calls that are under way to end, once no client begins anything.
const MOST_STEPS: u32 = 2_000_000;
const START: i64 = 1_767_225_600_000;

pub struct World {
    rng: Rng,
    mix: Mix,
    /// True time, which no clock has to show.
    now: i64,
    /// How far the database's clock is from that, and the furthest ahead that it has been.
    skew: (i64, i64),
    database: Database,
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
    /// The bank's last commit when they came.
    since: i64,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mix = Mix::draw(&mut rng);
        let (mut database, mut counters) = (Database::new(mix.dialect, START), Vec::new());
        for (bank, name) in BANKS.into_iter().enumerate().take(mix.banks) {
            for number in 0..=mix.hosts {
                let mut options = Options::new(name, mix.dialect);
                (options.cache, options.lock_timeout_ms) = (mix.cache, mix.lock_timeout_ms);
                options.placeholders = Placeholders::Question;
                options.read_only = number == mix.hosts;
                let host = Host::new(options, &mut database);
                counters.push(Counter { host, bank, calls: Vec::new(), since: 0 });
            }
        }
        let clients = (0..mix.banks).map(|_| clients::of_a_bank(&mut rng)).collect();
        let auditors = BANKS[..mix.banks].iter().map(|name| Auditor::new(name)).collect();
        let (skew, post, closing, tally, digest, traced) = Default::default();
        let now = START;
        Self {
            rng,
            mix,
            now,
            skew,
            database,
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
        mishaps::before_the_tables(&mut self.database, &mut self.tally);
        let storm = std::mem::take(&mut self.mix.faults);
        self.set_up();
        self.mix.faults = storm;
        while self.mix.actions > 0 {
            self.step();
        }
        self.mix.faults = Faults::default();
        self.finish_calls();
        self.compare_memories();
        self.close();
        auditor::check_between_banks(&self.auditors);
        for (bank, auditor) in self.auditors.iter().enumerate() {
            auditor.check_closed(&self.database.books[bank]);
            let clients = &self.clients[bank][..self.mix.shares.len()];
            clients.iter().for_each(|client| client.check_closed(auditor));
            self.database.books[bank].log.hash(&mut self.digest);
            self.tally.commits += self.database.books[bank].log.len() as u64;
        }
        if self.rng.u8(..4) == 0 {
            self.check_audits();
            let export = self.export(0);
            mishaps::after_the_run(&mut self.database, &export, &mut self.tally);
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
        let mut desk = Desk {
            rng: &mut self.rng,
            faults: &self.mix.faults,
            post: &mut self.post,
            auditor: &self.auditors[bank],
            bank,
            banks: self.mix.banks,
            client,
            now: self.database.now,
            closing: self.closing,
        };
        act(&mut *self.clients[bank][client], &mut desk);
    }

    fn with_all(&mut self, bank: usize, act: impl Fn(&mut dyn Client, &mut Desk)) {
        (0..self.mix.shares.len()).for_each(|client| self.with_client(bank, client, &act));
    }

    fn pass(&mut self, millis: i64) {
        self.now += millis;
        self.database.now = self.now + self.skew.0;
    }

    fn first_host(&self, bank: usize) -> usize {
        bank * (self.mix.hosts + 1)
    }

    /// Calls one host while nothing else happens.
    fn call(&mut self, host: usize, commands: Vec<Command>) -> Vec<Answer> {
        let answers = self.counters[host].host.call(commands, &mut self.database, self.now);
        self.follow();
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
                self.answer(bank, 0, Call { promise: Promise::Fact, ..call }, answer);
            }
        }
    }

    fn follow(&mut self) {
        let books = self.auditors.iter_mut().zip(&self.database.books);
        books.for_each(|(auditor, book)| auditor.follow(book));
    }

    /// One host, or the database on its own, does one thing.
    fn step(&mut self) {
        let index = self.rng.usize(..self.counters.len());
        if self.mix.faults.clock_jump.strikes(&mut self.rng) {
            let reach = [900, 30_000, 300_000][self.rng.usize(..3)];
            let jump = self.rng.i64(-reach..reach);
            match self.rng.bool() {
                true => self.counters[index].host.skew = jump * self.rng.i64(1..1000),
                false => self.skew = (jump, self.skew.1.max(jump)),
            }
        }
        let elapsed = self.rng.i64(0..2);
        self.pass(elapsed);
        self.post.deliver(self.now);
        if self.database.has_strays() && self.rng.u8(..16) == 0 {
            self.database.run_stray(&mut self.rng);
            return self.follow();
        }
        if self.counters[index].calls.is_empty() {
            return self.take_calls(index);
        }
        let Counter { host, bank, since, .. } = &mut self.counters[index];
        let (bank, since) = (*bank, *since);
        let progress = host.step(&mut self.database, self.now, &self.mix.faults, &mut self.rng);
        self.follow();
        match progress {
            Progress::Busy => {}
            Progress::Done(answers) => {
                let calls = std::mem::take(&mut self.counters[index].calls);
                assert_eq!(calls.len(), answers.len(), "a call has no answer");
                if self.counters[index].host.troubled {
                    calls.iter().for_each(|call| self.auditors[bank].troubled(call));
                }
                for (call, answer) in calls.into_iter().zip(answers) {
                    self.answer(bank, since, call, answer);
                }
                if self.mix.restless {
                    self.take_calls(index);
                }
            }
            Progress::Crashed => {
                self.tally.crashes += 1;
                for call in std::mem::take(&mut self.counters[index].calls) {
                    self.auditors[bank].doubt(&call);
                    self.post.ready[bank].extend(call.writes.then_some(call));
                }
            }
        }
    }

    fn take_calls(&mut self, index: usize) {
        let (bank, reader) =
            (self.counters[index].bank, self.counters[index].host.options.read_only);
        let (wanted, began) = (self.rng.usize(1..=self.mix.batch), self.now);
        if reader && self.rng.u8(..20) > 0 {
            return;
        }
        while self.mix.actions > 0 && self.post.ready[bank].len() < wanted {
            let mut share = self.rng.u32(..self.mix.shares.iter().sum::<u32>()) as i32;
            let client = self.mix.shares.iter().position(|own| {
                share -= *own as i32;
                share < 0
            });
            if self.rng.u32(..=self.mix.polls) > 0 {
                self.with_client(bank, client.unwrap(), |client, desk| client.poll(desk));
            } else {
                self.with_client(bank, client.unwrap(), |client, desk| client.act(desk));
                let elapsed = self.rng.i64(0..self.mix.pace_ms);
                self.pass(elapsed);
                self.mix.actions -= 1;
            }
        }
        let (ready, counter) = (&mut self.post.ready[bank], &mut self.counters[index]);
        // A reader is given one write at most, to refuse.
        let reads = ready.iter().take_while(|call| !call.writes).count();
        let wanted = if reader { wanted.min(reads + 1) } else { wanted };
        counter.calls.extend(ready.drain(..wanted.min(ready.len())));
        if !counter.calls.is_empty() {
            counter.calls.iter().for_each(|call| self.auditors[bank].sent(call));
            counter.since = self.database.books[bank].seq;
            counter.host.start(commands(&counter.calls), began);
        }
    }

    fn answer(&mut self, bank: usize, since: i64, call: Call, answer: Answer) {
        if self.traced {
            let answer = serde_json::to_string(&answer).unwrap();
            println!("{} {}: {:?}\n    {answer}", self.now - START, BANKS[bank], call.command);
        }
        self.tally.commands += 1;
        self.tally.writes += u64::from(call.writes);
        (self.now, answer.is_ok()).hash(&mut self.digest);
        let book = &self.database.books[bank];
        self.auditors[bank].check_told(&call, &answer, (book, since), &mut self.tally);
        match answer {
            Ok(reply) => self.with_client(bank, call.client, |to, desk| to.hear(desk, &reply)),
            // Some give up, which shows whether a call that failed really had no effect.
            Err(error) if error.status() == 503 || error.code() == "read_only" => {
                if call.writes && self.rng.u8(..4) > 0 {
                    self.post.ready[bank].push_back(call);
                }
            }
            Err(_) => {}
        }
    }

    fn is_busy(&self) -> bool {
        self.database.has_strays() || self.counters.iter().any(|counter| !counter.calls.is_empty())
    }

    fn finish_calls(&mut self) {
        for _ in 0..MOST_STEPS {
            if !self.is_busy() && self.post.ready.iter().all(|ready| ready.is_empty()) {
                return;
            }
            self.step();
        }
        panic!("each answer leads to another call, for ever");
    }
}

fn commands(calls: &[Call]) -> Vec<Command> {
    calls.iter().map(|call| call.command.clone()).collect()
}
