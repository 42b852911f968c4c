//! The steps of a run: hosts take calls, work on them, and answer.

use std::hash::Hash;

use super::{Counter, START, World, commands};
use crate::auditor::Asked;
use crate::clients::BANKS;
use crate::host::{Answer, Progress};
use crate::post::Call;

/// For the calls that are under way to end, or to make room for a client's next.
const MAX_STEPS: u32 = 2_000_000;

impl World {
    /// One host, or the database on its own, does one thing.
    pub(super) fn step(&mut self) {
        let index = self.rng.usize(..self.counters.len());
        let bank = self.counters[index].bank;
        self.wrong_clock_steps = self.wrong_clock_steps.saturating_sub(1);
        if self.mix.faults.clock_jump.strikes(&mut self.rng) {
            self.jump_clock(index);
        }
        if self.mix.faults.restore.strikes(&mut self.rng) {
            self.restore(bank);
        }
        let elapsed = self.rng.i64(0..2);
        self.pass(elapsed);
        self.post.deliver(self.now);
        let database = &mut self.databases[bank];
        if database.has_strays() && self.rng.u8(..8) == 0 {
            database.run_stray(self.now, &mut self.rng);
            return self.follow(index);
        }
        let is_caller = self.counters[index].host.settings.in_callers_transaction;
        if self.counters[index].calls.is_empty() {
            return if is_caller { self.lead(index) } else { self.take_calls(index) };
        }
        let host = &mut self.counters[index].host;
        let progress = host.step(database, self.now, &self.mix.faults, &mut self.rng);
        self.follow(index);
        match progress {
            Progress::Busy => {}
            Progress::Done(answers) => {
                self.hand_out(index, answers);
                if self.mix.restless && !is_caller {
                    self.take_calls(index);
                }
            }
            Progress::Crashed => {
                self.tally.crashes += 1;
                if is_caller { self.roll_back(index) } else { self.lose_answers(index) }
            }
            Progress::Failed => self.roll_back(index),
        }
    }

    fn lose_answers(&mut self, index: usize) {
        let Counter { bank, calls, .. } = &mut self.counters[index];
        for call in calls.drain(..) {
            self.auditors[*bank].doubt(&call);
            self.post.ready[*bank].extend(call.writes.then_some(call));
        }
    }

    fn hand_out(&mut self, index: usize, answers: Vec<Answer>) {
        let Counter { host, bank, calls, since, began, transaction } = &mut self.counters[index];
        assert_eq!(calls.len(), answers.len(), "a call has no answer");
        // They may be about commits that the restore has taken back.
        let Some(since) = *since else { return self.lose_answers(index) };
        let (bank, read_only, within) = (*bank, host.settings.read_only, transaction.is_some());
        if host.troubled && !host.settings.database_clock {
            calls.iter().for_each(|call| self.auditors[bank].troubled(call));
        }
        // Someone corrects the host's clock.
        if answers.iter().any(|it| it.as_ref().is_err_and(|error| error.code() == "clock_skew")) {
            host.skew = 0;
        }
        let settled_until = Some(*began).filter(|_| self.mix.steady_clocks && !read_only);
        for (call, answer) in std::mem::take(calls).into_iter().zip(answers) {
            let asked = Asked { since, read_only, settled_until };
            match within {
                true => self.keep(index, asked, call, answer),
                false => self.answer(bank, asked, call, answer),
            }
        }
    }

    fn take_calls(&mut self, index: usize) {
        let (bank, reader) =
            (self.counters[index].bank, self.counters[index].host.settings.read_only);
        let wanted = self.rng.usize(1..=self.mix.batch);
        if reader && self.rng.u8(..20) > 0 {
            return;
        }
        self.gather_calls(bank, wanted);
        let (ready, counter) = (&mut self.post.ready[bank], &mut self.counters[index]);
        // A reader is given one write at most, to refuse.
        let reads = ready.iter().take_while(|call| !call.writes).count();
        let wanted = if reader { wanted.min(reads + 1) } else { wanted };
        counter.calls.extend(ready.drain(..wanted.min(ready.len())));
        self.start_calls(index);
    }

    /// Lets clients make calls until so many are ready.
    pub(super) fn gather_calls(&mut self, bank: usize, wanted: usize) {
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
    }

    pub(super) fn start_calls(&mut self, index: usize) {
        let counter = &mut self.counters[index];
        let bank = counter.bank;
        if !counter.calls.is_empty() {
            counter.calls.iter().for_each(|call| self.auditors[bank].sent(call));
            let database = &mut self.databases[bank];
            (counter.since, counter.began) =
                (Some(database.tables.commits.len()), database.now - counter.host.lag);
            counter.host.start(commands(&counter.calls), database, self.now, &mut self.rng);
            self.follow(index);
        }
    }

    pub(super) fn answer(&mut self, bank: usize, asked: Asked, call: Call, answer: Answer) {
        if self.traced {
            let answer = serde_json::to_string(&answer).unwrap();
            println!("{} {}: {:?}\n    {answer}", self.now - START, BANKS[bank], call.command);
        }
        self.tally.commands += 1;
        self.tally.writes += u64::from(call.writes);
        (self.now, answer.is_ok()).hash(&mut self.digest);
        let book = &self.databases[bank].tables;
        self.auditors[bank].check_told(&call, &answer, (book, asked), &mut self.tally);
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
        self.databases.iter().any(|database| database.has_strays())
            || self.counters.iter().any(|it| !it.calls.is_empty() || it.transaction.is_some())
    }

    pub(super) fn step_until_a_client_acts(&mut self) {
        let actions = self.mix.actions;
        let acted = (0..MAX_STEPS).any(|_| {
            self.step();
            self.mix.actions < actions
        });
        assert!(acted, "the calls that wait never become fewer");
    }

    pub(super) fn finish_calls(&mut self) {
        for _ in 0..MAX_STEPS {
            if !self.is_busy() && self.post.ready.iter().all(|ready| ready.is_empty()) {
                return;
            }
            self.step();
        }
        panic!("each answer leads to another call, for ever");
    }
}
