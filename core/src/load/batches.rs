//! The reading that stores: gathering the files' items into commits.

use super::check::Check;
use super::findings::Findings;
use super::job::Batch;
use super::rows::Item;

/// A batch's weight is about the number of its legs. The first is light, and each is twice as heavy
/// as the one before, so that a load shows at once whether it can write.
const FIRST_WEIGHT: usize = 1000;
/// So much text weighs as one leg does.
const BYTES_FOR_EACH_LEG: usize = 200;
const ACCOUNT_WEIGHT: usize = 4;

/// How many of the files' transactions have been passed, and how many of those were new.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    passed: usize,
    pub(super) new: u64,
}

#[derive(Default)]
pub(super) struct Batches {
    batch: Batch,
    weight: usize,
    limit: usize,
    /// That of the batch. It never comes again, even when the reading does.
    number: u64,
    position: Position,
    /// The end of what is known to be stored.
    pub stored: Position,
}

impl Batches {
    /// Starts from the top of the files, and passes over what lies before `stored`.
    pub(super) fn rewind(&mut self, stored: Position) {
        let position = Position { passed: 0, ..stored };
        *self = Self {
            limit: FIRST_WEIGHT,
            number: self.number + 1,
            position,
            stored,
            ..Self::default()
        };
    }

    pub(super) fn add(&mut self, item: Item, check: &mut Check, findings: &mut Findings) {
        let written = match item {
            Item::Transaction(written) => written,
            Item::Account(_, request) => {
                let metadata = request.metadata.iter().flat_map(|metadata| metadata.iter());
                self.weight += ACCOUNT_WEIGHT + bytes(metadata) / BYTES_FOR_EACH_LEG;
                return self.batch.opened.push(*request);
            }
        };
        let (index, part) = (self.position.passed, written.part);
        self.position.passed += 1;
        if index < self.stored.passed || check.stored.get(index) == Some(&true) {
            return;
        }
        let Some(past) = check.accounts.resolve(written, findings) else { return };
        for (id, _) in &past.legs {
            let currency = check.accounts.join_batch(id, self.number);
            self.batch.accounts.extend(currency.map(|currency| (id.clone(), currency)));
        }
        let text = past.reason.as_deref().map_or(0, str::len) + bytes(past.metadata.iter());
        self.weight += past.legs.len() + text / BYTES_FOR_EACH_LEG;
        self.position.new += 1;
        self.batch.transactions.push((part, past));
    }

    /// The batch that was taken last is stored.
    pub(super) fn confirm(&mut self) {
        self.stored =
            Position { passed: self.stored.passed.max(self.position.passed), ..self.position };
    }

    pub(super) fn is_full(&self) -> bool {
        self.weight >= self.limit
    }

    /// `None` if it is empty.
    pub(super) fn take(&mut self, max_weight: usize) -> Option<Batch> {
        (self.number, self.limit) = (self.number + 1, max_weight.min(2 * self.limit));
        (std::mem::take(&mut self.weight) > 0).then(|| std::mem::take(&mut self.batch))
    }
}

fn bytes<'a>(pairs: impl Iterator<Item = (&'a String, &'a String)>) -> usize {
    pairs.map(|(name, text)| name.len() + text.len()).sum()
}
