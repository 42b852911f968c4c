"""Bugs that a careless change could make, each as one edit to the core.

`{on}` stands for a condition that is true only while that bug is the one being tried.
"""

from typing import NamedTuple


class Bug(NamedTuple):
    name: str
    sound: str
    planted: str


BUGS = [
    Bug(
        "leave unchecked what a commit only read",
        "checks: checked.map(|id| check(memory, id)).collect(),",
        "checks: checked.map(|id| check(memory, id))"
        ".filter(|it| !{on} || it.lock != LockMode::Shared).collect(),",
    ),
    Bug(
        "check a read without locking its row",
        "_ => LockMode::Shared,",
        "Some(_) if {on} => LockMode::None, _ => LockMode::Shared,",
    ),
    Bug(
        "reuse a version after a restore",
        "let id = commit_id(self.now, salt, logged().map(|(id, _, row)| (id, row)));",
        "let replaced = || logged().map(|(id, _, row)| (id, row)).filter(|it| it.1.is_stored());"
        " let id = if {on} && let Some(first) = replaced().min_by_key(|it| it.0)"
        " { commit_id(Time::default(), 0, [first].into_iter()) }"
        " else { commit_id(self.now, salt, logged().map(|(id, _, row)| (id, row))) };",
    ),
    Bug(
        "miss the scope of a new record",
        "scopes.extend(new.record.in_scope());",
        "scopes.extend(new.record.in_scope().filter(|_| !{on}));",
    ),
    Bug(
        "number commits by their tickets alone",
        "commits.iter().map(|(_, id, size)| { seq += size;",
        "commits.iter().map(|(ticket, id, size)| {"
        " seq = if {on} { (ticket - crate::kernel::log::BEFORE_TICKETS) << 16 }"
        " else { seq + size };",
    ),
    Bug(
        "list events without numbering the latest commits",
        "if self.memory.in_callers_transaction { return read(self); }",
        "if {on} || self.memory.in_callers_transaction { return read(self); }",
    ),
    Bug(
        "pass over the first event of a page",
        "event.position > after);",
        "event.position > after + i64::from({on}));",
    ),
    Bug(
        "answer a caller from a cache that was rolled back",
        "let confirmed = loaded.is_some_and(|loaded| reads.ids.is_subset(&loaded.confirmed));",
        "let trusting = {on} && self.settings.in_callers_transaction && !has_draft;"
        " self.run.fetched |= trusting; let confirmed = trusting"
        " || loaded.is_some_and(|loaded| reads.ids.is_subset(&loaded.confirmed));",
    ),
    Bug(
        "reply before the commit",
        "let pending = PendingCommit {",
        "let answers = if {on} { self.run.waiting.drain(..answers.len());"
        " self.run.answers.extend(answers); Vec::new() } else { answers };"
        " let pending = PendingCommit {",
    ),
    Bug(
        "report a commit in doubt as failed",
        "if call >= self.run.recovery.maybe_in_flight {",
        "if {on} || call >= self.run.recovery.maybe_in_flight {",
    ),
    Bug(
        "answer a read from the cache alone",
        "if !(ready && confirmed && self.run.fetched) {",
        "let cached = {on} && ready && !has_draft && !group.answers.is_empty();"
        " if !cached && !(ready && confirmed && self.run.fetched) {",
    ),
    Bug(
        "spend funds that are held",
        "let available = self.available()?.minor();",
        "let available = (if {on} { self.balance } else { self.available()? }).minor();",
    ),
    Bug(
        "let the paid bank time a payment out",
        "Settled => post_or_park(",
        "Settled if {on} && tx.now().millis() - record.at.millis() > 60_000 =>"
        " Reversed(ReversalReason::Expired), Settled => post_or_park(",
    ),
    Bug(
        "give a late payer an offer that has been sold since",
        "let covered = offer.available()?.minor() >= self.amount.minor();",
        "let covered = if {on} { !offer.withdrawn && offer.escrow.is_none() }"
        " else { offer.available()?.minor() >= self.amount.minor() };",
    ),
    Bug(
        "forget an LP's acceptance that comes too late",
        "(Abandoned | Refused, true) =>",
        "(Abandoned, true) if {on} => request.set_status(tx, Refused),"
        " (Abandoned | Refused, true) =>",
    ),
    Bug(
        "free the seats of a hold that was ordered",
        "tx.put(hold.into_ordered(order.id));",
        "if {on} {"
        " super::section::SeatSection::set_statuses(tx, &hold.performance, &hold.seats,"
        " super::SeatStatus::Free)?; }"
        " tx.put(hold.into_ordered(order.id));",
    ),
    Bug(
        "release an intent's funds on a timeout",
        "match reprice {",
        "if {on} && overdue { return self.end(crate::intents::IntentStatus::Expired); }"
        " match reprice {",
    ),
]
