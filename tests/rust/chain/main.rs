//! Searches a small model of each chain family exhaustively. The model judges by its own blocks,
//! and shares no code with the core.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod audit;
mod desk;
mod fees;
mod headers;
mod host;
mod nodes;
mod refusals;
mod review;
mod samples;
mod search;
mod settings;
mod sizes;
mod solana;
mod wallet;

use holdbook::chain::{ChainFamily, IntentStatus};
use host::Mistake;
use search::{Flaw, search};

/// A search that never reached these endings would prove little.
fn check(family: ChainFamily, unpaid: IntentStatus) {
    let found = search(family, None).unwrap_or_else(|(flaw, story)| panic!("{flaw:?}: {story}"));
    println!("{family:?}: {} states", found.states);
    for status in [IntentStatus::Confirmed, IntentStatus::Reverted, IntentStatus::Withdrawn, unpaid]
    {
        assert!(found.statuses.contains(&status), "{status:?} was never reached");
    }
}

#[test]
fn each_mistake_of_a_host_is_caught() {
    use ChainFamily::{Erc4337, Evm, Solana, Xrpl};
    for (mistake, expected, families) in [
        (Mistake::StartsOver, Flaw::PaidTwice, &[Evm, Erc4337, Solana, Xrpl][..]),
        (Mistake::GivesUp, Flaw::ReleasedButPaid, &[Evm, Erc4337, Solana, Xrpl]),
        (Mistake::HasNoLease, Flaw::Stuck, &[Evm, Erc4337, Solana, Xrpl]),
        (Mistake::StopsLooking, Flaw::Stuck, &[Evm, Erc4337, Solana, Xrpl]),
        (Mistake::Renumbers, Flaw::HeardLate, &[Evm, Erc4337, Solana, Xrpl]),
        // The book shows an XRPL transaction as landed only once that is validated.
        (Mistake::TrustsAnyBlock, Flaw::ConfirmedButUnpaid, &[Evm, Erc4337, Solana]),
    ] {
        for &family in families {
            let found = search(family, Some(mistake)).err().map(|(flaw, _)| flaw);
            assert_eq!(found, Some(expected), "{mistake:?} on {family:?}");
        }
    }
}

#[test]
fn evm_pays_once() {
    check(ChainFamily::Evm, IntentStatus::Cancelled);
}

#[test]
fn erc4337_pays_once() {
    check(ChainFamily::Erc4337, IntentStatus::Cancelled);
}

#[test]
fn solana_pays_once() {
    check(ChainFamily::Solana, IntentStatus::Expired);
}

#[test]
fn xrpl_pays_once() {
    check(ChainFamily::Xrpl, IntentStatus::Expired);
}
