//! Carrying messages between books that one process has open.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::{DerefMut, Range};

use super::{ListMessages, Message};
use crate::kernel::Error;
use crate::value::Time;
use crate::wire::{BookName, Cursor};

/// The most messages that one call lists or delivers.
const MESSAGES_PER_CALL: u16 = 500;

/// Carries each book's waiting messages to their recipients, and the replies back, until every
/// payment among `books` has ended. Messages for other books stay. Returns how many it delivered.
///
/// If a book refuses a message, the others are still carried, and the first refusal is returned.
pub fn relay(books: &mut [&mut impl RelayBook], now: impl Into<Time>) -> Result<usize, Error> {
    let now = now.into();
    let (mut relay, mut step) = Relay::start(books.len());
    loop {
        step = relay.resume(match step {
            RelayStep::Call { book, call } => books[book].answer(call, now),
            RelayStep::Carry(messages) => RelayAnswer::Arrived(messages),
            RelayStep::Done(result) => return result,
        });
    }
}

/// What [`relay`] can call: a [`Book`](crate::Book), or a pointer to one.
pub trait RelayBook {
    /// Runs one of the relay's calls at the time `now`.
    #[doc(hidden)]
    fn answer(&mut self, call: RelayCall, now: Time) -> RelayAnswer<Error>;
}

impl<Pointer: DerefMut<Target: RelayBook>> RelayBook for Pointer {
    fn answer(&mut self, call: RelayCall, now: Time) -> RelayAnswer<Error> {
        (**self).answer(call, now)
    }
}

/// What the host does next. `E` is the host's type of error.
#[derive(Debug)]
pub enum RelayStep<E> {
    /// Call a book, and resume with its answer.
    Call {
        /// The book's index in the host's list.
        book: usize,
        /// What to ask of it.
        call: RelayCall,
    },
    /// Send these messages over the network, and resume with those that arrive.
    Carry(Vec<Message>),
    /// The relay has ended, with the number of messages that it delivered or with its first error.
    Done(Result<usize, E>),
}

/// A call that the relay makes on a book.
#[derive(Debug)]
pub enum RelayCall {
    /// Asks for the name by which other books know it.
    Origin,
    /// Asks for a page of its waiting messages.
    List(ListMessages),
    /// Has it receive these messages, in one batch.
    Deliver(Vec<Message>),
}

/// The outcome of a [`RelayStep`].
#[derive(Debug)]
pub enum RelayAnswer<E> {
    /// The book's origin.
    Origin(BookName),
    /// A page of the book's waiting messages, and the cursor of the next page.
    Listed(Vec<Message>, Option<Cursor>),
    /// For each message of the batch, the reply if it has one, or the refusal.
    Delivered(Vec<Result<Option<Message>, E>>),
    /// The messages that the network let through.
    Arrived(Vec<Message>),
    /// The call failed.
    Failed(E),
}

/// One run of a relay, as a state machine without IO. Every language's relay drives it.
///
/// 1. It **lists** the waiting messages of each book.
/// 2. It has the host **carry** them. A message for an unknown book is dropped, which is safe.
/// 3. It **delivers** those that arrive in batches, and goes back to step 2 with the replies, until
///    there are none.
///
/// No error stops it. It keeps the first one for the end.
#[derive(Debug)]
pub struct Relay<E> {
    /// Each book's origin, once it is known.
    origins: Vec<Option<BookName>>,
    /// The books whose listing has not begun.
    unlisted: Range<usize>,
    /// The book that is being listed.
    listing: usize,
    /// The messages for the next hop.
    outbox: Vec<Message>,
    /// The first hop is made even with no messages, as the network may have held some back.
    has_carried: bool,
    /// The messages that have arrived, in batches, each with its recipient.
    batches: VecDeque<(usize, Vec<Message>)>,
    delivered: usize,
    first_error: Option<E>,
}

impl<E> Relay<E> {
    /// A relay among this many books, and its first step.
    pub fn start(books: usize) -> (Self, RelayStep<E>) {
        let mut relay = Self {
            origins: vec![None; books],
            unlisted: 0..books,
            listing: 0,
            outbox: Vec::new(),
            has_carried: false,
            batches: VecDeque::new(),
            delivered: 0,
            first_error: None,
        };
        let step = relay.next_step();
        (relay, step)
    }

    /// Takes the outcome of the last step, and gives the next step.
    pub fn resume(&mut self, answer: RelayAnswer<E>) -> RelayStep<E> {
        match answer {
            RelayAnswer::Origin(origin) => {
                self.origins[self.listing] = Some(origin);
                return self.list(None);
            }
            RelayAnswer::Listed(messages, next) => {
                self.outbox.extend(messages);
                if next.is_some() {
                    return self.list(next);
                }
            }
            RelayAnswer::Arrived(messages) => self.route(messages),
            RelayAnswer::Delivered(results) => {
                for result in results {
                    match result {
                        Ok(reply) => {
                            self.delivered += 1;
                            self.outbox.extend(reply);
                        }
                        Err(error) => self.record_error(error),
                    }
                }
            }
            RelayAnswer::Failed(error) => self.record_error(error),
        }
        self.next_step()
    }

    pub(crate) fn record_error(&mut self, error: E) {
        self.first_error.get_or_insert(error);
    }

    fn list(&self, after: Option<Cursor>) -> RelayStep<E> {
        let request = ListMessages { after, ..ListMessages::new().limit(MESSAGES_PER_CALL) };
        RelayStep::Call { book: self.listing, call: RelayCall::List(request) }
    }

    fn route(&mut self, messages: Vec<Message>) {
        let mut inboxes = vec![Vec::new(); self.origins.len()];
        for message in messages {
            let is_recipient = |origin: &Option<_>| origin.as_ref() == Some(&message.recipient);
            if let Some(book) = self.origins.iter().rposition(is_recipient) {
                inboxes[book].push(message);
            }
        }
        for (book, inbox) in inboxes.iter().enumerate() {
            let batches = inbox.chunks(MESSAGES_PER_CALL.into());
            self.batches.extend(batches.map(|batch| (book, batch.to_vec())));
        }
    }

    fn next_step(&mut self) -> RelayStep<E> {
        if let Some(book) = self.unlisted.next() {
            self.listing = book;
            RelayStep::Call { book, call: RelayCall::Origin }
        } else if let Some((book, messages)) = self.batches.pop_front() {
            RelayStep::Call { book, call: RelayCall::Deliver(messages) }
        } else if !self.has_carried || !self.outbox.is_empty() {
            self.has_carried = true;
            RelayStep::Carry(take(&mut self.outbox))
        } else {
            RelayStep::Done(self.first_error.take().map_or(Ok(self.delivered), Err))
        }
    }
}
