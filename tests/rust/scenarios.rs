//! Every file in `scenarios/`.

use std::collections::BTreeSet;

use holdbook::driver::engine::{DEADLINE_START, KeyRange, Table, Write};
use support::TracedBook;

#[test]
fn every_scenario_gives_what_it_expects() {
    let names = support::names().unwrap();
    assert!(!names.is_empty());
    let failures: Vec<_> = names.iter().filter_map(|name| support::run(name).err()).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}

#[test]
fn the_scenarios_reach_every_operation_and_refusal_of_the_ledger() {
    let transcripts = support::names().unwrap().into_iter().map(|name| support::run(&name));
    let steps: Vec<_> = transcripts.flatten().flat_map(|transcript| transcript.steps).collect();
    let manifest = holdbook::manifest();
    let listed = |list: &str| manifest[list].as_array().unwrap().iter();

    let names = listed("operations").filter_map(|operation| operation["name"].as_str());
    let names: Vec<_> = names.filter(|name| name.starts_with("ledger.")).collect();
    let codes: Vec<_> = listed("errors").filter(|error| error["group"] == "ledger").collect();
    assert!(!names.is_empty() && !codes.is_empty());
    for name in names {
        assert!(steps.iter().any(|step| step.call == name), "no scenario calls {name}");
    }
    for code in codes.into_iter().map(|error| &error["code"]) {
        assert!(
            steps.iter().any(|step| step.result["error"]["code"] == *code),
            "none gives {code}"
        );
    }
}

/// A write may read these without a scope. A redaction covers the accounts that its owner had when
/// it began, and a peer's record is made together with its account, which the write reads.
const UNSCOPED: [&str; 2] = ["owner/", "peer/"];

/// Whether `write` adds a row to the range, or takes one away.
fn changes(write: &Write, range: &KeyRange) -> bool {
    let within = |key: &String| *key > range.after && *key < range.before;
    match range.table {
        Table::Records => write.inserts.iter().any(|record| within(&record.id)),
        Table::Timeline => {
            write.inserts.iter().filter_map(|it| it.timeline_key()).any(|it| within(&it))
        }
        Table::Listings => {
            write.listed.iter().map(|(place, _)| place).chain(&write.unlisted).any(within)
        }
    }
}

/// Whether `other` only ends work for an account that was not open after the `earlier` commits. That
/// need not write the account, since a reader of the list reads each record that it finds there.
fn ends_unseen_work<'a>(
    other: &Write,
    range: &KeyRange,
    earlier: impl Iterator<Item = &'a Write> + Clone,
) -> bool {
    let within = |place: &&String| **place > range.after && **place < range.before;
    let was_open = |place: &String| {
        earlier.clone().any(|write| write.listed.iter().any(|(listed, _)| listed == place))
            && !earlier.clone().any(|write| write.unlisted.contains(place))
    };
    range.after.starts_with("open/")
        && !other.listed.iter().any(|(place, _)| within(&place))
        && !other.unlisted.iter().filter(within).any(was_open)
}

/// The rows that `write` checks and `other` writes. Any of them keeps it from committing in between.
fn conflicts<'a>(write: &Write, other: &'a Write) -> Vec<&'a String> {
    let written = other.inserts.iter().chain(&other.updates).map(|record| &record.id);
    written.filter(|id| write.checks.iter().any(|check| check.id == **id)).collect()
}

#[test]
fn whatever_changes_a_list_conflicts_with_the_writes_that_read_it() {
    let manifest = holdbook::manifest();
    let operations = manifest["operations"].as_array().unwrap();
    let writes = |name: &str| {
        let operation = operations.iter().find(|operation| operation["name"] == name);
        operation
            .is_some_and(|it| !["read", "scan", "batch"].contains(&it["mode"].as_str().unwrap()))
    };
    let (mut by_counter_alone, mut failures) = (0, BTreeSet::new());
    for name in support::names().unwrap() {
        let transcript = support::run(&name).unwrap();
        for book_name in &transcript.books {
            let (mut book, mut commits) = (TracedBook::new(book_name, 0), Vec::new());
            for step in transcript.steps.iter().filter(|step| step.book.as_ref() == Some(book_name))
            {
                let trace = book.call(&step.call, &step.input, step.at);
                // Errors spell the names of fields in another case here.
                let same = ["/ok", "/error/code"]
                    .map(|it| trace.result.pointer(it) == step.result.pointer(it));
                if same != [true; 2] && step.call != "batch" {
                    failures.insert(format!(
                        "{name}: {} {} gave {}",
                        step.call, step.input, trace.result
                    ));
                }
                commits.extend(trace.commits.into_iter().map(|commit| (&step.call, commit)));
            }
            for (index, (call, (write, ranges))) in
                commits.iter().enumerate().filter(|(_, (call, _))| writes(call))
            {
                let earlier = commits[..index].iter().map(|(_, (write, _))| write);
                // Lists of deadlines are left out: a call also settles some that it does not depend on.
                let lists = ranges.iter().filter(|range| {
                    !range.after.starts_with(DEADLINE_START)
                        && !UNSCOPED.iter().any(|it| range.after.starts_with(it))
                });
                for range in lists {
                    for (other_call, (other, _)) in
                        commits.iter().filter(|(_, (it, _))| changes(it, range))
                    {
                        let rows = conflicts(write, other);
                        by_counter_alone +=
                            usize::from(matches!(rows[..], [row] if row.starts_with("scope/")));
                        if rows.is_empty() && !ends_unseen_work(other, range, earlier.clone()) {
                            failures.insert(format!(
                                "{name}: {call} can miss {other_call} in {:?}",
                                range.after
                            ));
                        }
                    }
                }
            }
        }
    }
    assert!(by_counter_alone > 0, "no scenario needs the counter of a scope");
    assert!(failures.is_empty(), "{failures:#?}");
}
