//! Each key has one effect, and everyone who sends it hears of the same one.

use holdbook::Error;
use uuid::Uuid;

use crate::database::Tables;
use crate::gist::Gist;
use crate::tally::Tally;

#[derive(Default)]
pub struct Keys {
    namespace: Uuid,
    told: Vec<Told>,
}

#[derive(Clone, Default)]
struct Told {
    /// The request that has the key, and the id that it made or the code that refused it.
    first: Option<(u32, Result<u64, &'static str>)>,
    /// The first request that was sent with it, and whether another has been.
    sent: Option<u32>,
    contested: bool,
    /// Whether anyone has been told that their own call did the work.
    fresh: bool,
    /// Whether a call may have used the key without anyone hearing how.
    in_doubt: bool,
    /// How many calls with it are at a host.
    out: u32,
    /// With a clock of its own, a host that looks for its commit in the log cannot tell it from
    /// another host's that is the same to the byte, so both may say that they did the work.
    troubled: bool,
    /// Whether a rollback has taken back an answer for it, and left it free.
    freed: bool,
}

impl Keys {
    pub fn new(namespace: Uuid) -> Self {
        Self { namespace, told: Vec::new() }
    }

    fn of(&mut self, key: usize) -> &mut Told {
        self.told.resize(self.told.len().max(key + 1), Told::default());
        &mut self.told[key]
    }

    fn is_stored(&self, key: usize, book: &Tables) -> bool {
        let id = Uuid::new_v5(&self.namespace, key.to_string().as_bytes());
        book.records.contains_key(&format!("k/{id}"))
    }

    pub fn sent(&mut self, (key, request): (usize, u32)) {
        let told = self.of(key);
        told.out += 1;
        told.contested |= *told.sent.get_or_insert(request) != request;
    }

    pub fn troubled(&mut self, key: usize) {
        self.of(key).troubled = true;
    }

    pub fn doubt(&mut self, key: usize) {
        self.of(key).in_doubt = true;
    }

    /// A rollback must leave nothing of the call, whether it was `answered` or not.
    pub fn rolled_back(&mut self, key: usize, answered: bool, book: &Tables) {
        let freed = answered && !self.is_stored(key, book);
        let told = self.of(key);
        told.out -= 1;
        told.freed |= freed;
        self.check_unused(key, book);
    }

    /// A key whose commit is lost is new again.
    pub fn restored(&mut self, book: &Tables) {
        for key in 0..self.told.len() {
            if !self.is_stored(key, book) {
                (self.told[key].first, self.told[key].fresh) = (None, false);
            }
        }
    }

    pub fn check(
        &mut self,
        (key, request): (usize, u32),
        answer: Result<&Gist, &Error>,
        book: &Tables,
        tally: &mut Tally,
    ) {
        let told = self.of(key);
        told.out = told.out.saturating_sub(1);
        let (outcome, replayed) = match answer {
            Ok(gist) => (Ok(gist.id), gist.replayed),
            Err(error) => match error.code() {
                "outcome_unknown" => return self.doubt(key),
                "storage_failed" | "lock_timeout" | "clock_skew" | "read_only"
                | "invalid_input" => {
                    return self.check_unused(key, book);
                }
                code => (Err(code), error.replayed()),
            },
        };
        if outcome == Err("key_reused") {
            assert!(
                told.contested && told.first.is_none_or(|first| first.0 != request),
                "key {key} lost its request"
            );
        } else {
            let first = *told.first.get_or_insert((request, outcome));
            assert_eq!(first, (request, outcome), "key {key} has had two different answers");
            assert!(replayed || !told.fresh || told.troubled, "key {key} took effect twice");
            told.fresh |= !replayed;
            if told.freed && !replayed {
                tally.see("callers", "key used again");
            }
        }
        assert!(self.is_stored(key, book), "key {key} was answered, and is not stored");
    }

    fn check_unused(&self, key: usize, book: &Tables) {
        let told = &self.told[key];
        let unused = told.first.is_none() && !told.in_doubt && told.out == 0;
        assert!(!unused || !self.is_stored(key, book), "key {key} failed, and yet is stored");
    }

    /// A commit that was on its way can land long after its call has failed.
    pub fn check_failures_left_nothing(&self, book: &Tables) {
        (0..self.told.len()).for_each(|key| self.check_unused(key, book));
    }
}
