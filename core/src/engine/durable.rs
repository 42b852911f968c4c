//! The commit protocol of a book in a database.
//!
//! Calls run on the cache, however stale it is, and note what they read. No answer leaves until the
//! database has confirmed those reads: by a fetch if the calls changed nothing, and otherwise as a
//! condition of their commit. After a conflict the engine locks what they read and runs them again,
//! so that the writers of a hot record queue and do not spin.

use std::collections::{BTreeSet, VecDeque};

use super::clock::{self, Clock};
use super::commit::PendingCommit;
use super::fetch::PendingFetch;
use super::group::{Group, MAX_CHANGES};
use super::protocol::{Action, Fault, Isolation, Request, Response, Settings};
use super::recovery::Recovery;
use super::share::Share;
use crate::kernel::cache::Reads;
use crate::kernel::deadlines::WHOLE_BOOK;
use crate::kernel::memory::{Memory, Savepoint};
use crate::kernel::{BookError, Error, Mode, OperationCall, RecordId, Registry, Scan, Stop, Tx};
use crate::value::Time;

/// For how long the first deadline of the book is trusted. A call that depends on a deadline finds
/// it through a scope, so this only bounds how late an unrelated one gets its event.
const FIRST_DEADLINE_TRUSTED_MS: i64 = 1000;
/// After this many fetches the calls go on in a snapshot, or other writers could keep them from
/// ever seeing one state.
const FETCHES_BEFORE_SNAPSHOT: u32 = 4;

pub(super) type Answer<Reply> = Result<Reply, Error>;
/// A request to make, or `None` if there was progress without one.
pub(super) type Progress = Result<Option<Request>, Error>;

/// Keeps one book in one database, for one set of calls at a time.
pub(crate) struct Engine<Reply> {
    pub(super) registry: &'static Registry,
    pub(super) settings: Settings,
    /// `None` until the book's row has been read.
    pub(super) memory: Option<Memory>,
    /// The kinds of record that the book is known to have.
    pub(super) kinds: BTreeSet<&'static str>,
    pub(super) clock: Clock,
    /// The host's time at the last `start` or `resume`.
    pub(super) now: Time,
    /// The book's time when its first deadline was last fetched.
    pub(super) first_deadline_at: Time,
    /// Above 0 while the cache has lately been stale, so that fetching first beats a conflict.
    pub(super) contended: u8,
    /// The records that others have lately changed between a fetch and its commit, and for how many
    /// more runs their writers go straight to the lock.
    pub(super) hot: (BTreeSet<RecordId>, u8),
    /// Whether the last fetch was [torn](super::protocol::Fetched::torn).
    pub(super) torn: bool,
    pub(super) share: Share,
    /// See [`Engine::work_in_bulk`].
    pub(super) bulk: bool,
    pub(super) run: Run<Reply>,
}

/// The progress of the calls at hand.
pub(super) struct Run<Reply> {
    pub waiting: VecDeque<OperationCall<Reply>>,
    pub answers: Vec<Answer<Reply>>,
    /// What the request that is out was for. `None` between runs.
    pub awaited: Option<Awaited<Reply>>,
    pub isolation: Isolation,
    pub locked: BTreeSet<RecordId>,
    /// Goes into the id of the next commit.
    pub salt: u64,
    /// The book's time for the next answers, taken anew with a lock. It stands still while records
    /// load, or a stream of deadlines could put the answers off for ever.
    pub moment: Option<Time>,
    /// Whether their last decision began with a share of the book's deadlines.
    pub shared: bool,
    /// With stale reads, the scopes whose due deadlines have been looked for under the locks.
    pub doubted: BTreeSet<RecordId>,
    /// The host's time when the last request was made.
    pub asked_at: Time,
    /// Whether the database has been read since the calls came.
    pub fetched: bool,
    /// The fetches in a row outside a transaction.
    pub fetches: u32,
    pub must_lock: bool,
    /// How many changes fill a commit.
    pub max_changes: usize,
    pub number_afterwards: bool,
    pub recovery: Recovery<Reply>,
    pub scan: Option<Scan<Reply>>,
}

impl<Reply> Run<Reply> {
    fn new(calls: Vec<OperationCall<Reply>>, salt: u64, now: Time) -> Self {
        Self {
            waiting: calls.into(),
            answers: Vec::new(),
            awaited: None,
            isolation: Isolation::Autocommit,
            locked: BTreeSet::new(),
            salt,
            moment: None,
            shared: false,
            doubted: BTreeSet::new(),
            asked_at: now,
            fetched: false,
            fetches: 0,
            must_lock: false,
            max_changes: MAX_CHANGES,
            number_afterwards: false,
            recovery: Recovery::new(now),
            scan: None,
        }
    }

    pub(super) fn end_transaction(&mut self) {
        (self.isolation, self.fetches, self.scan) = (Isolation::Autocommit, 0, None);
        self.locked.clear();
    }
}

pub(super) enum Awaited<Reply> {
    Fetch(PendingFetch),
    Commit(PendingCommit<Reply>),
    /// The ticket through which the calls need the log numbered, if they need it at all.
    LockLog(Option<i64>),
    /// Whether that will then be so.
    Number(bool),
    Rollback,
}

impl<Reply: 'static> Engine<Reply> {
    pub(crate) fn new(registry: &'static Registry, settings: Settings) -> Self {
        Self {
            registry,
            clock: Clock::new(settings.database_clock),
            settings,
            memory: None,
            kinds: BTreeSet::new(),
            now: Time::default(),
            first_deadline_at: Time::default(),
            contended: 0,
            hot: Default::default(),
            torn: false,
            share: Share::default(),
            bulk: false,
            run: Run::new(Vec::new(), 0, Time::default()),
        }
    }

    /// Begins work on `calls`, which share commits. `now` is the host's time, and `random` is new
    /// for each run. A run that was left unfinished is forgotten.
    pub(crate) fn start(
        &mut self,
        calls: Vec<OperationCall<Reply>>,
        now: Time,
        random: u64,
    ) -> Action<Reply> {
        // A panic may have left memory half changed. Any other interruption leaves only a draft.
        if self.run.awaited.is_none() && !self.run.waiting.is_empty() {
            self.memory = None;
        }
        self.discard_draft();
        self.evict();
        // A caller's own clock makes a run repeatable, ids included. But a commit that may be rolled
        // back stays in the cache, so no later one may get its id.
        let unique = self.settings.database_clock || self.settings.in_callers_transaction;
        self.run = Run::new(calls, if unique { random } else { 0 }, now);
        self.now = now;
        self.share.start(!self.settings.in_callers_transaction && !self.bulk, now);
        if self.settings.in_callers_transaction {
            self.forget_scopes();
        }
        self.hot.1 = self.hot.1.saturating_sub(1);
        if self.hot.1 == 0 {
            self.hot.0.clear();
        }
        self.advance(Ok(None))
    }

    /// Goes on with the outcome of the last request.
    pub(crate) fn resume(&mut self, outcome: Result<Response, Fault>, now: Time) -> Action<Reply> {
        self.now = now;
        let progress = match (self.run.awaited.take(), outcome) {
            (awaited, Err(fault)) => self.take_fault(awaited, fault),
            (Some(Awaited::Fetch(fetch)), Ok(Response::Fetched(fetched))) => {
                self.take_fetched(fetch, *fetched)
            }
            (Some(Awaited::Commit(commit)), Ok(Response::Committed)) => self.take_committed(commit),
            (Some(Awaited::Commit(commit)), Ok(_)) => self.take_conflict(commit.confirmed),
            (Some(Awaited::LockLog(through)), Ok(Response::Unnumbered(unnumbered))) => {
                self.take_unnumbered(through, unnumbered)
            }
            (Some(Awaited::Number(done)), Ok(_)) => self.take_numbered(done),
            (_, Ok(_)) => Ok(None),
        };
        self.advance(progress)
    }

    /// After a run inside a caller's transaction: whether it was this writer's turn to number the log.
    pub(crate) fn is_numbering_due(&self) -> bool {
        self.run.number_afterwards
    }

    pub(crate) fn is_in_doubt(&self) -> bool {
        self.run.recovery.is_in_doubt()
    }

    pub(crate) fn is_scanning(&self) -> bool {
        self.run.scan.is_some()
    }

    /// Whether the run has one call, and that has no answer yet.
    pub(crate) fn is_on_only_call(&self) -> bool {
        self.run.answers.is_empty() && self.run.waiting.len() == 1
    }

    fn advance(&mut self, mut progress: Progress) -> Action<Reply> {
        loop {
            match progress {
                Ok(Some(request)) => return Action::Ask(request),
                Ok(None) => {}
                Err(error) => self.give_up(error),
            }
            progress = if !self.run.waiting.is_empty() {
                self.next()
            } else if self.run.isolation != Isolation::Autocommit {
                self.rollback()
            } else if !self.settings.in_callers_transaction
                && std::mem::take(&mut self.run.number_afterwards)
            {
                self.lock_log(None)
            } else {
                return Action::Done(std::mem::take(&mut self.run.answers));
            };
        }
    }

    fn next(&mut self) -> Progress {
        self.discard_draft();
        self.run.moment =
            self.run.moment.or(self.clock.now(self.now, self.trusted_ms(clock::TRUSTED_MS))?);
        if self.memory.is_none() || (self.run.recovery.is_in_doubt() && !self.run.fetched) {
            return self.fetch(self.run.isolation, Reads::default(), None);
        }
        if self.run.scan.is_some() { self.scan_page() } else { self.decide() }
    }

    /// Runs the waiting calls on memory, and then commits them, answers them, or asks for what that
    /// takes.
    fn decide(&mut self) -> Progress {
        let (trusted, share) = self.prepare_memory();
        let Some(memory) = &mut self.memory else { return Ok(None) };
        let calls = self.run.waiting.iter().take(self.run.recovery.calls_at_once());
        let share = share.then_some(&self.share.locked);
        let group = Group::decide(memory, calls, share, self.run.max_changes);
        self.run.shared = group.shared;
        let (mut reads, has_draft) = (take_reads(memory), memory.has_draft());
        let loaded = memory.cache().map(|cache| &cache.loaded);
        let confirmed = loaded.is_some_and(|loaded| reads.ids.is_subset(&loaded.confirmed));
        let unnumbered = loaded.and_then(|loaded| loaded.head?.unnumbered);
        let isolation = self.run.isolation;

        if let Some((_, last)) = unnumbered.filter(|_| reads.needs_numbering) {
            return match isolation {
                Isolation::Autocommit => self.lock_log(Some(last)),
                Isolation::Locking | Isolation::Snapshot => self.rollback(),
            };
        }
        let ready = trusted && !group.unloaded;
        if isolation == Isolation::Snapshot && has_draft && ready && confirmed {
            return self.rollback();
        }
        // No commit will check these reads. A caller's transaction has no snapshot to give.
        let is_torn = self.torn && !self.settings.in_callers_transaction;
        if is_torn && ready && !has_draft && self.unlocked(&reads).next().is_some() {
            return match isolation {
                Isolation::Locking => self.rollback(),
                _ => self.fetch(Isolation::Snapshot, reads, None),
            };
        }
        self.note_inserts(&mut reads);
        if ready && self.doubt_first_deadlines(&reads, &group.answers) {
            return Ok(None);
        }
        if isolation != Isolation::Snapshot && self.needs_locks(&reads, has_draft, ready) {
            // A call never waits for a deadline that it does not depend on.
            let wait = !group.shared && self.run.recovery.may_wait();
            return self.fetch(Isolation::Locking, reads, Some(wait));
        }
        let commit_confirms = self.settings.checks_commits
            && !reads.unscoped
            && match isolation {
                Isolation::Autocommit => self.contended == 0,
                Isolation::Locking => true,
                // It cannot write, so it has to end first.
                Isolation::Snapshot => false,
            };
        if has_draft && ready && (confirmed || commit_confirms) {
            return self.commit(&reads, group.answers, confirmed);
        }
        if !(ready && confirmed && self.run.fetched) {
            let restless = self.run.fetches >= FETCHES_BEFORE_SNAPSHOT;
            return self.fetch(if restless { Isolation::Snapshot } else { isolation }, reads, None);
        }
        match (group.answers.is_empty(), isolation) {
            (false, _) => self.deliver(group.answers),
            // Nothing is due and nothing was answered, so a scan is next.
            (true, Isolation::Autocommit) => return self.begin_scan(),
            (true, _) => {}
        }
        if isolation == Isolation::Autocommit { Ok(None) } else { self.rollback() }
    }

    /// Sets the time. Returns whether that and the book's first deadline can be trusted, and whether
    /// the calls are to settle their share of deadlines.
    pub(super) fn prepare_memory(&mut self) -> (bool, bool) {
        let Some(memory) = &mut self.memory else { return (false, false) };
        if memory.read_only {
            let head = memory.cache().and_then(|cache| cache.loaded.head);
            memory.now = head.map_or(memory.now, |head| head.at);
            return (head.is_some(), false);
        }
        // Without a trusted time the calls still run, to find out what to fetch with it.
        let Some(moment) = self.run.moment else { return (false, false) };
        memory.set_time(moment);
        memory.share_paused = self.share.is_paused(self.now);
        let now = memory.now;
        let first = memory.cache().and_then(|cache| cache.scopes.get(WHOLE_BOOK)?.first_deadline);
        let due = first.flatten().is_some_and(|first| first <= now);
        (first.is_some() && self.trusts_first_deadline(), due && self.share.wanted)
    }

    pub(super) fn trusts_first_deadline(&self) -> bool {
        let age = self.run.moment.map(|now| now.millis() - self.first_deadline_at.millis());
        age.is_some_and(|age| age.abs() <= self.trusted_ms(FIRST_DEADLINE_TRUSTED_MS))
    }

    /// Whether rows have to be locked before the calls are decided for good.
    fn needs_locks(&self, reads: &Reads, has_draft: bool, ready: bool) -> bool {
        let unchecked = has_draft && !self.settings.checks_commits;
        if self.run.isolation == Isolation::Locking {
            // A row that is not locked may be from the caller's snapshot, or from another statement.
            let doubtful = self.settings.stale_reads || (self.torn && ready && !has_draft);
            return (unchecked || doubtful) && self.unlocked(reads).next().is_some();
        }
        let writes = |call: &OperationCall<Reply>| call.operation.writes();
        let writes = self.run.waiting.iter().any(writes);
        // Even a write that would change nothing must not go by the caller's snapshot.
        if self.settings.stale_reads {
            return ready && (has_draft || writes);
        }
        if self.settings.in_callers_transaction && ready && writes && !has_draft {
            return true;
        }
        let hot = writes && !self.hot.0.is_disjoint(&reads.ids);
        let must_lock = self.run.must_lock || (self.run.shared && self.share.locks_first());
        unchecked || hot || (has_draft && must_lock)
    }

    /// The stored records among `reads` that could change and are not locked.
    pub(super) fn unlocked<'a>(&'a self, reads: &'a Reads) -> impl Iterator<Item = &'a RecordId> {
        reads.ids.difference(&self.run.locked).filter(|id| {
            let row = self.memory.as_ref().and_then(|memory| memory.rows.get(id));
            row.is_some_and(|row| row.is_stored() && !row.record.is_immutable())
        })
    }

    /// A scan changes its state as it goes, so it must never see a stale row.
    fn begin_scan(&mut self) -> Progress {
        let call = self.run.waiting.front().filter(|call| call.operation.mode() == Mode::Scan);
        let scan = call.and_then(|call| call.operation.scan());
        let stalled = || BookError::Internal { detail: "a call made no progress".into() };
        self.run.scan = Some(scan.ok_or_else(stalled)?);
        if let Some(memory) = &mut self.memory {
            memory.evict(0);
            memory.settling = Default::default();
        }
        self.fetch(Isolation::Snapshot, Reads::default(), None)
    }

    fn scan_page(&mut self) -> Progress {
        let (Some(memory), Some(scan)) = (&mut self.memory, &mut self.run.scan) else {
            return Ok(None);
        };
        let answer = match scan(&mut Tx::new(memory)) {
            Ok(None) => {
                self.evict();
                return Ok(None);
            }
            Err(Stop::NeedsLoad | Stop::CommitFull) => {
                let mut reads = take_reads(memory);
                reads.ids.retain(|id| !memory.rows.has(id));
                return self.fetch(Isolation::Snapshot, reads, None);
            }
            Ok(Some(reply)) => Ok(reply),
            Err(Stop::Refused(error)) => Err(error),
        };
        self.deliver(vec![answer]);
        self.rollback()
    }

    /// Answers the first of the waiting calls. There must be no draft.
    pub(super) fn deliver(&mut self, answers: Vec<Answer<Reply>>) {
        self.run.waiting.drain(..answers.len());
        self.run.recovery.answered(answers.len());
        self.run.moment = self.run.moment.filter(|_| answers.is_empty());
        self.run.answers.extend(answers);
        self.evict();
    }

    /// What a torn fetch said of a scope may not be true of the version of its row that is cached.
    pub(super) fn mend_tear(&mut self) {
        if std::mem::take(&mut self.torn) {
            self.forget_scopes();
        }
    }

    pub(super) fn evict(&mut self) {
        self.mend_tear();
        self.memory.iter_mut().for_each(|memory| memory.evict(self.settings.cache));
    }

    /// Forgets what is known of each scope beside its row. A deadline can go without that row being
    /// written, so a rollback or a restore can bring it back unseen.
    pub(super) fn forget_scopes(&mut self) {
        if let Some(cache) = self.memory.as_mut().and_then(Memory::cache) {
            cache.scopes.retain(|id, _| id.as_str() == WHOLE_BOOK);
        }
    }

    pub(super) fn discard_draft(&mut self) {
        self.memory.iter_mut().for_each(|memory| memory.undo(Savepoint::default()));
    }

    pub(super) fn rollback(&mut self) -> Progress {
        self.run.end_transaction();
        self.ask(Awaited::Rollback, Request::Rollback)
    }

    pub(super) fn ask(&mut self, awaited: Awaited<Reply>, request: Request) -> Progress {
        (self.run.awaited, self.run.asked_at) = (Some(awaited), self.now);
        Ok(Some(request))
    }
}

/// What the last decision read. A record that it wrote unread must be absent, so that counts too.
/// An implied one is left out, since it follows from a record that was read.
fn take_reads(memory: &mut Memory) -> Reads {
    let mut reads =
        memory.cache().map(|cache| std::mem::take(&mut cache.reads)).unwrap_or_default();
    for (id, _, row) in memory.rows.dirty_rows() {
        if !row.record.is_implied() && !reads.ids.contains(id) {
            reads.ids.insert(id.clone());
        }
    }
    reads
}
