//! Callers who make their calls inside a transaction of their own, and take their time over it.
//! Each keeps its engine, whose cache outlives every rollback. An answer counts as told only once
//! its transaction has committed.

use std::ops::Range;

use holdbook::Duration;
use holdbook::ledger::{PlaceHold, Transfer};

use super::{Counter, World};
use crate::auditor::Asked;
use crate::database::Savepoint;
use crate::host::Answer;
use crate::post::Call;

/// The place of the customers among a bank's clients.
const CUSTOMERS: usize = 0;
/// Around the deadline of a hold, when a caller that has its account locked stands idle.
const LINGER_MS: Range<i64> = -10_000..500;

#[derive(Default)]
pub struct Transaction {
    answered: Vec<(Asked, Call, Answer)>,
    /// Each with how many calls had been answered by then.
    savepoints: Vec<(Savepoint, usize)>,
    /// The calls that it has taken back, and will make again.
    again: Vec<Call>,
    idle_steps: u32,
}

impl World {
    /// What a caller does between two calls.
    pub(super) fn lead(&mut self, index: usize) {
        let Counter { host, bank, transaction, .. } = &mut self.counters[index];
        let database = &mut self.databases[*bank];
        let Some(transaction) = transaction else {
            if self.mix.actions > 0 && self.rng.u32(..self.mix.patience) < 4 {
                self.begin(index, Vec::new());
            }
            return;
        };
        if database.is_broken(&host.connection) {
            return self.roll_back(index);
        }
        let own = host.connection.own().iter();
        let due = own.filter_map(|it| self.auditors[*bank].next_hold_due(&it.write)).min();
        if self.mix.actions > 0 && due.is_some_and(|at| LINGER_MS.contains(&(database.now - at))) {
            return;
        }
        if transaction.idle_steps > 0 {
            transaction.idle_steps -= 1;
            return;
        }
        match self.rng.u8(..20) {
            0..4 => self.commit(index),
            4..6 => self.roll_back(index),
            6..9 => transaction.idle_steps = self.rng.u32(..self.mix.patience),
            9..12 => {
                let Some((savepoint, answered)) = transaction.savepoints.pop() else { return };
                database.roll_back_to(savepoint, &mut host.connection);
                let undone = transaction.answered.split_off(answered);
                if undone.iter().any(|(_, call, _)| call.writes) {
                    self.tally.see("callers", "rollback to a savepoint");
                }
                let again = self.forget(index, undone);
                self.counters[index].transaction.as_mut().unwrap().again.extend(again);
            }
            _ => self.call_within(index),
        }
    }

    fn begin(&mut self, index: usize, again: Vec<Call>) {
        // The customers' own holds are too few to fall due in many transactions. A backlog gets no
        // more, or it might never clear, and no client would have another turn.
        let bank = self.counters[index].bank;
        if self.rng.u8(..4) == 0 && self.post.ready[bank].len() <= self.mix.batch {
            self.with_client(bank, CUSTOMERS, |_, desk| {
                let ttl = Duration::from_millis(desk.rng.i64(1..5000));
                desk.keyed(PlaceHold::new("c0", "cash", 1).ttl(ttl));
            });
        }
        let Counter { host, transaction, .. } = &mut self.counters[index];
        self.databases[bank].begin(&mut host.connection);
        *transaction = Some(Transaction { again, ..Transaction::default() });
        self.call_within(index);
    }

    fn call_within(&mut self, index: usize) {
        let bank = self.counters[index].bank;
        self.gather_calls(bank, 1 + self.mix.polls as usize);
        let Counter { host, calls, transaction, .. } = &mut self.counters[index];
        let (transaction, ready) = (transaction.as_mut().unwrap(), &mut self.post.ready[bank]);
        if self.rng.bool() {
            let savepoint = self.databases[bank].savepoint(&host.connection);
            transaction.savepoints.push((savepoint, transaction.answered.len()));
        }
        let write = ready.iter().position(|call| call.writes).filter(|_| self.rng.u8(..4) > 0);
        calls.extend(transaction.again.pop().or_else(|| ready.remove(write.unwrap_or(0))));
        self.start_calls(index);
    }

    /// Keeps an answer until its transaction ends.
    pub(super) fn keep(&mut self, index: usize, asked: Asked, call: Call, answer: Answer) {
        let Counter { bank, transaction, .. } = &mut self.counters[index];
        match answer {
            Err(error) if error.code() == "standalone_operation" => {
                self.tally.see("errors", error.code());
                self.auditors[*bank].rolled_back(&call, false, &self.databases[*bank].tables);
                self.post.ready[*bank].push_back(call);
            }
            answer => transaction.as_mut().unwrap().answered.push((asked, call, answer)),
        }
    }

    fn commit(&mut self, index: usize) {
        let Counter { host, bank, transaction, .. } = &mut self.counters[index];
        let (bank, Transaction { answered, again, .. }) = (*bank, transaction.take().unwrap());
        let database = &mut self.databases[bank];
        for commit in host.connection.own() {
            self.tally.see("callers", "commit");
            if self.auditors[bank].next_hold_due(&commit.write).is_some_and(|at| at <= database.now)
            {
                self.tally.see("callers", "hold of a locked account due");
            }
        }
        database.commit(&mut host.connection);
        self.follow(index);
        self.post.ready[bank].extend(again);
        answered.into_iter().for_each(|(asked, call, it)| self.answer(bank, asked, call, it));
    }

    /// Ends the whole transaction, unless the database has, and perhaps tries it again.
    pub(super) fn roll_back(&mut self, index: usize) {
        let Counter { host, bank, calls, transaction, .. } = &mut self.counters[index];
        let (bank, Transaction { answered, mut again, .. }) = (*bank, transaction.take().unwrap());
        let database = &mut self.databases[bank];
        if !host.connection.own().is_empty() {
            self.tally.see("callers", "rollback");
        }
        database.end_transaction(&mut host.connection);
        for call in calls.drain(..) {
            self.auditors[bank].rolled_back(&call, false, &database.tables);
            again.push(call);
        }
        again.extend(self.forget(index, answered));
        if self.mix.actions > 0 && self.rng.bool() {
            self.begin(index, again);
        } else {
            self.post.ready[bank].extend(again);
        }
    }

    /// Gives the calls that the caller will make again, the first one last. Some go to another
    /// host, and some keys go to another request, so that the caller's cache is wrong about them.
    fn forget(&mut self, index: usize, undone: Vec<(Asked, Call, Answer)>) -> Vec<Call> {
        let (bank, mut again) = (self.counters[index].bank, Vec::new());
        for (_, call, _) in undone.into_iter().rev() {
            self.auditors[bank].rolled_back(&call, true, &self.databases[bank].tables);
            match (self.rng.u8(..8), call.key) {
                (0, Some((key, _))) => {
                    self.with_client(bank, CUSTOMERS, |_, desk| {
                        let mark = desk.rng.u64(..).to_string();
                        let other = Transfer::new("cash", "c0", 1).kind(mark);
                        let other = desk.call_with_key(key, other);
                        desk.send(other);
                    });
                    again.push(call);
                }
                (0..4, _) => self.post.ready[bank].push_back(call),
                _ => again.push(call),
            }
        }
        again
    }
}
