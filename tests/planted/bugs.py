"""Ten bugs that a careless change could make, each as one edit to the core.

`{on}` stands for a condition that is true only while that bug is the one being tried.
"""

from typing import NamedTuple


class Bug(NamedTuple):
    name: str
    sound: str
    planted: str


BUGS = [
    Bug(
        "reply before the commit",
        "Ok(Some(self.ask(Awaited::Commit { row, answers }, statements)))",
        "let answers = if {on} { self.run.waiting.drain(..answers.len());"
        " self.run.answers.extend(answers); Vec::new() } else { answers };"
        " Ok(Some(self.ask(Awaited::Commit { row, answers }, statements)))",
    ),
    Bug(
        "take a key that is not in memory to be new",
        "loads.wanted.assumed_absent.insert(id.clone());",
        "if !{on} { loads.wanted.assumed_absent.insert(id.clone()); }",
    ),
    Bug(
        "report a commit in doubt as failed",
        "let unknown = doubted.max(self.run.trouble.strays);",
        "let unknown = if {on} { 0 } else { doubted.max(self.run.trouble.strays) };",
    ),
    Bug(
        "answer a read from memory that has not caught up",
        "None if !self.run.fresh ||",
        "None if (!self.run.fresh && !{on}) ||",
    ),
    Bug(
        "spend funds that are held",
        "available.minor() >= needed.minor()",
        "(if {on} { self.balance } else { available }).minor() >= needed.minor()",
    ),
    Bug(
        "let the paid bank time a payment out",
        "Settled => post_or_park(",
        "Settled if {on} && tx.now().millis() - record.at.millis() > 60_000 =>"
        " (Reversed(ReversalReason::Expired), Vec::new()), Settled => post_or_park(",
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
        "(Abandoned, true) if {on} => request.set_status(tx, Refused), (Abandoned | Refused, true) =>",
    ),
    Bug(
        "free the seats of a hold that was ordered",
        "tx.put(hold.into_ordered(order.id));",
        "if {on} { SeatSection::set_statuses(tx, &hold.performance, &hold.seats, SeatStatus::Free)?; }"
        " tx.put(hold.into_ordered(order.id));",
    ),
    Bug(
        "release an intent's funds on a timeout",
        "match reprice {",
        "if {on} && overdue { return self.end(IntentStatus::Expired); } match reprice {",
    ),
]
