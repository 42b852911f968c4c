//! Every order of steps, blocks and faults, breadth first.
//!
//! Timeouts, crashes, late answers, refusals to sign and answers from a node without history come
//! in any number. Reorgs, stalled nodes and operators' actions share the budget `HOLDBOOK_UPSETS`,
//! and the chain grows to `HOLDBOOK_BLOCKS`.

use std::collections::{BTreeSet, HashSet};

use holdbook::chain::{ChainFamily, IntentStatus};
use support::wallet_model::blocks::View;

use crate::host::{Hosts, Input, Mistake, OPERATOR};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flaw {
    PaidTwice,
    ReleasedButPaid,
    ConfirmedButUnpaid,
    HeardLate,
    Stuck,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    host: usize,
    view: View,
    /// A node that has stopped following the chain. Any look-up may reach it.
    stalled: Option<View>,
    era: u8,
    upsets: u8,
}

pub struct Found {
    pub states: usize,
    pub statuses: BTreeSet<IntentStatus>,
}

struct Search {
    hosts: Hosts,
    most_blocks: usize,
    most_upsets: usize,
    healed: HashSet<(usize, usize)>,
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// The first flaw and the moves that lead to it, if there is one.
pub fn search(family: ChainFamily, mistake: Option<Mistake>) -> Result<Found, (Flaw, String)> {
    let mut search = Search {
        hosts: Hosts::new(family, mistake),
        most_blocks: setting("HOLDBOOK_BLOCKS", 3),
        most_upsets: if mistake.is_some() { 0 } else { setting("HOLDBOOK_UPSETS", 1) },
        healed: HashSet::new(),
    };
    let (mut queue, mut seen) = (vec![(State::default(), 0, "start")], HashSet::new());
    let mut next = 0;
    while let Some(&(state, ..)) = queue.get(next) {
        let judged = search.judge(state).and_then(|()| search.heal(state));
        if let Err(flaw) = judged {
            let path = std::iter::successors(Some(next), |at| (*at > 0).then(|| queue[*at].1));
            let mut story: Vec<_> = path.map(|at| queue[at].2).collect();
            story.reverse();
            return Err((flaw, story.join(", ")));
        }
        let new = search.moves(state).into_iter().filter(|(_, state)| seen.insert(*state));
        queue.extend(new.map(|(name, state)| (state, next, name)));
        next += 1;
    }
    Ok(Found { states: next, statuses: search.hosts.statuses.into_iter().collect() })
}

impl Search {
    fn moves(&mut self, state: State) -> Vec<(&'static str, State)> {
        let (hosts, View { head, finalized }) = (&mut self.hosts, state.view);
        let mut moves = vec![("finalize", State { view: View { head, finalized: head }, ..state })];
        if let Some(taken) = hosts.take(state.host) {
            moves.push(("crash", State { host: taken.host, ..state }));
            let inputs = [
                ("step", Some(Input::Answer(state.view))),
                ("step on the stalled node", state.stalled.map(Input::Answer)),
                ("step on the pruned node", Some(Input::Pruned(state.view))),
                ("timeout", Some(Input::Timeout)),
                ("refusal", Some(Input::Refusal)),
            ];
            for (name, input) in inputs {
                let heard = input.and_then(|input| hosts.act(state.host, input));
                moves.extend(heard.map(|(host, _)| (name, State { host, ..state })));
            }
            moves.extend(hosts.blunder(&taken).map(|host| ("mistake", State { host, ..state })));
        }
        if hosts.blocks.get(head).height < self.most_blocks {
            let mut contents = vec![("empty block", None)];
            for &id in &hosts.stored.0[state.host].sent {
                if hosts.blocks.can_mine(head, id) {
                    contents.push(("mine", Some((id, true))));
                    let pays = hosts.blocks.transactions.0[id].pays;
                    contents.extend(pays.then_some(("mine and revert", Some((id, false)))));
                }
            }
            for (name, holds) in contents {
                let head = hosts.blocks.mine(head, state.era.into(), holds);
                moves.push((name, State { view: View { head, finalized }, ..state }));
            }
        }
        if usize::from(state.upsets) < self.most_upsets {
            let upset = State { upsets: state.upsets + 1, ..state };
            if state.stalled.is_none() {
                moves.push(("a node stalls", State { stalled: Some(state.view), ..upset }));
            }
            if head != finalized {
                let view = View { head: finalized, finalized };
                moves.push(("reorg", State { view, era: state.era + 1, ..upset }));
            }
            for action in 0..OPERATOR.len() {
                let heard = hosts.act(state.host, Input::Operator(action));
                moves.extend(heard.map(|(host, _)| ("operator", State { host, ..upset })));
            }
        }
        moves
    }

    fn judge(&self, state: State) -> Result<(), Flaw> {
        use IntentStatus::{Confirmed, Included, NeedsReview, Pending, Queued};
        let blocks = &self.hosts.blocks;
        match (self.hosts.statuses[state.host], blocks.payments(state.view.head)) {
            (_, 2..) => Err(Flaw::PaidTwice),
            _ if self.hosts.hear_late.contains(&state.host) => Err(Flaw::HeardLate),
            // What such a host holds of its second intent says nothing of its first.
            _ if self.hosts.stored.0[state.host].started_over => Ok(()),
            (Queued | Pending | Included, _) => Ok(()),
            (Confirmed, _) if blocks.payments(state.view.finalized) == 1 => Ok(()),
            (Confirmed, _) => Err(Flaw::ConfirmedButUnpaid),
            // The model has no strangers, so nothing should need an operator.
            (NeedsReview, _) => Err(Flaw::Stuck),
            (_, 1) => Err(Flaw::ReleasedButPaid),
            (_, 0) => Ok(()),
        }
    }

    /// The faults stop. The pool has lost everything, so only what is sent from now on is mined.
    fn heal(&mut self, mut state: State) -> Result<(), Flaw> {
        let mut path = Vec::new();
        let started_over = self.hosts.stored.0[state.host].started_over;
        while !started_over && !self.healed.contains(&(state.host, state.view.head)) {
            let head = state.view.head;
            state.view.finalized = head;
            self.judge(state)?;
            path.push((state.host, head));
            let Some(taken) = self.hosts.take(state.host) else {
                self.judge_the_end(state)?;
                break;
            };
            let heard = self.hosts.act(state.host, Input::Answer(state.view));
            let (host, waits) = heard.filter(|_| path.len() < 60).ok_or(Flaw::Stuck)?;
            state.host = host;
            if waits {
                let sent = taken.sends.filter(|id| self.hosts.blocks.can_mine(head, *id));
                let holds = sent.map(|id| (id, true));
                state.view.head = self.hosts.blocks.mine(head, state.era.into(), holds);
            }
        }
        self.healed.extend(path);
        Ok(())
    }

    /// The host has nothing left to do. Any bytes that it once handed out may still turn up.
    fn judge_the_end(&mut self, state: State) -> Result<(), Flaw> {
        use IntentStatus::{Included, Pending, Queued};
        if matches!(self.hosts.statuses[state.host], Queued | Pending | Included) {
            return Err(Flaw::Stuck);
        }
        for id in self.hosts.stored.0[state.host].sent.clone() {
            let blocks = &mut self.hosts.blocks;
            if blocks.can_mine(state.view.head, id) {
                let head = blocks.mine(state.view.head, state.era.into(), Some((id, true)));
                self.judge(State { view: View { head, finalized: head }, ..state })?;
            }
        }
        Ok(())
    }
}
