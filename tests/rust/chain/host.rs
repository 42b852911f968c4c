//! A host that keeps one intent with the pure rule. Each transition is worked out once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use holdbook::Time;
use holdbook::chain::*;
use serde_json::{Value, json};
use support::wallet_model::blocks::{Blocks, Table, View};
use support::wallet_model::node::{ENTRY_POINT, Node, TOKEN, parties};
use support::wallet_model::quirks::Quirks;
use support::wallet_model::signer::sign;

/// The clock stands still, and the search lets any step happen at any moment.
const NOW: i64 = 86_400_000;
/// In the state of an intent that has a step out.
const TAKEN: &str = r#""taken":true"#;

/// A mistake that a host is given on purpose, to show that the search finds it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mistake {
    /// When a broadcast times out, it pays again as a new intent.
    StartsOver,
    /// When a broadcast times out, it releases the funds.
    GivesUp,
    /// It takes the first receipt for final.
    TrustsAnyBlock,
    /// After a crash it never comes back to the step that was out.
    HasNoLease,
    /// Once bytes are out, it reports every look-up as a timeout.
    StopsLooking,
    /// It reports a late answer under the number of the newest step.
    Renumbers,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Stored {
    state: Option<Rc<str>>,
    next_nonce: Option<i64>,
    /// The host has thrown its first intent away.
    pub started_over: bool,
    /// The host does nothing more.
    halted: bool,
    /// Bytes that have been handed out may be mined at any later time.
    pub sent: BTreeSet<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    Answer(View),
    /// The answer of a node that has dropped its history, and lacks what is optional.
    Pruned(View),
    Timeout,
    Refusal,
    Operator(usize),
}

pub const OPERATOR: [IntentAction; 3] =
    [IntentAction::SpeedUp, IntentAction::Cancel, IntentAction::Retry];

#[derive(Clone)]
pub struct Taken {
    pub host: usize,
    pub step: Rc<ChainStep>,
    pub sends: Option<usize>,
}

/// The next state, and whether its step has to wait.
type Heard = Option<(usize, bool)>;

pub struct Hosts {
    family: ChainFamily,
    mistake: Option<Mistake>,
    pub blocks: Blocks,
    pub stored: Table<Stored>,
    pub statuses: Vec<IntentStatus>,
    /// The states that the answer to an earlier step would change.
    pub hear_late: HashSet<usize>,
    signed: HashMap<String, usize>,
    taken: HashMap<usize, Option<Taken>>,
    heard: HashMap<(usize, Input), Heard>,
    /// Millions of states share a few replies and steps, so each of those is kept once.
    replies: Table<String>,
    steps: HashMap<String, Rc<ChainStep>>,
    answered: HashMap<(usize, usize), Heard>,
}

impl Hosts {
    pub fn new(family: ChainFamily, mistake: Option<Mistake>) -> Self {
        let mut hosts = Self {
            family,
            mistake,
            blocks: Blocks::default(),
            stored: Table::default(),
            statuses: Vec::new(),
            hear_late: HashSet::new(),
            signed: HashMap::new(),
            taken: HashMap::new(),
            heard: HashMap::new(),
            replies: Table::default(),
            steps: HashMap::new(),
            answered: HashMap::new(),
        };
        hosts.keep(Stored::default(), IntentStatus::Queued);
        hosts
    }

    fn keep(&mut self, stored: Stored, status: IntentStatus) -> usize {
        let id = self.stored.id(stored);
        self.statuses.resize(self.stored.0.len(), status);
        id
    }

    fn request(&self, host: usize, action: IntentAction) -> DecideChainStep {
        let ([wallet, payee], stored) = (parties(self.family), &self.stored.0[host]);
        // No setting may weaken a proof.
        let network =
            AddChainNetwork::new("net", self.family).max_attempts(2).trace_confirmations(false);
        let (intent, movement) =
            (SubmitIntent::new("net", wallet), ExpectedMovement::new(payee, 10));
        let network = match self.family {
            ChainFamily::Solana => network,
            ChainFamily::Erc4337 => (network.chain_id(1).entry_point(ENTRY_POINT))
                .entry_point_version(EntryPointVersion::V7)
                .max_fee(1000),
            _ => network.chain_id(1).max_fee(1000),
        };
        let intent = match self.family {
            ChainFamily::Solana | ChainFamily::Xrpl => intent.movements(vec![movement]),
            _ => intent.to(TOKEN).data("0x01").movements(vec![movement.token(TOKEN)]),
        };
        let id = if stored.started_over { "second" } else { "first" };
        let mut request = DecideChainStep::new(id, network, intent, Time::from_millis(NOW));
        (request.state, request.next_nonce) =
            (stored.state.as_deref().map(Into::into), stored.next_nonce);
        request.action(action).number(0)
    }

    /// Forgets the counters that only pace the work, so that faults without number make only so
    /// many states.
    fn store(&mut self, host: usize, decision: &ChainDecision, sends: Option<usize>) -> usize {
        let mut state: Value = serde_json::from_str(&decision.state).unwrap();
        for counter in ["/step", "/waits", "/attempt/doubts"] {
            *state.pointer_mut(counter).unwrap() = json!(0);
        }
        (state["due"], state["problem"]) = (Value::Null, Value::Null);
        // These decide only what the passing of time does, and the clock stands still.
        for field in ["poolStatus", "outOfTurn", "finalHeight", "accepted", "failedRounds"] {
            state["attempt"].as_object_mut().unwrap().remove(field);
        }
        if let Some(began) = state.pointer_mut("/attempt/window/at") {
            *began = json!(Time::from_millis(0));
        }
        let mut stored = self.stored.0[host].clone();
        (stored.state, stored.next_nonce) = (Some(state.to_string().into()), decision.next_nonce);
        stored.sent.extend(sends);
        let hasty = self.mistake == Some(Mistake::TrustsAnyBlock);
        match decision.status {
            IntentStatus::Included if hasty => self.keep(stored, IntentStatus::Confirmed),
            status => self.keep(stored, status),
        }
    }

    /// The intent has moved on from step 0 to `decision`, and only now does that step's answer come.
    /// Whatever is heard changes the state, so one answer stands for all.
    fn answer_late(&mut self, host: usize, decision: &ChainDecision) {
        let newest = decision.step.as_ref().filter(|_| self.mistake == Some(Mistake::Renumbers));
        let late = self.request(host, IntentAction::Report).state(decision.state.clone());
        let late = late.number(newest.map_or(0, |step| step.number)).refusal("late");
        if next_step(late).unwrap().state != decision.state {
            self.hear_late.insert(host);
        }
    }

    pub fn take(&mut self, host: usize) -> Option<Taken> {
        if let Some(known) = self.taken.get(&host) {
            return known.clone();
        }
        if self.stored.0[host].halted {
            return None;
        }
        let decision = next_step(self.request(host, IntentAction::Take)).unwrap();
        let taken = decision.step.clone().map(|step| {
            let first = step.params.0[0].get("tx_blob").unwrap_or(&step.params.0[0]);
            let raw = first.as_str().map_or_else(|| first.to_string(), String::from);
            let sends = self.blocks.transactions.0.iter().position(|signed| signed.raw == raw);
            let (known, host) = (self.stored.0.len(), self.store(host, &decision, sends));
            if host == known {
                self.answer_late(host, &decision);
            }
            let step = self.steps.entry(json!(step).to_string()).or_insert_with(|| step.into());
            Taken { host, step: step.clone(), sends }
        });
        self.taken.insert(host, taken.clone());
        taken
    }

    /// Takes a step and reports on it, or lets an operator act. `None` if that cannot be done.
    pub fn act(&mut self, host: usize, input: Input) -> Heard {
        if let Some(known) = self.heard.get(&(host, input)) {
            return *known;
        }
        let heard = match input {
            Input::Operator(action) => self.operate(host, OPERATOR[action]),
            _ => self.take(host).and_then(|taken| self.report(&taken, input)),
        };
        self.heard.insert((host, input), heard);
        heard
    }

    fn operate(&mut self, host: usize, action: IntentAction) -> Heard {
        let decision = next_step(self.request(host, action)).ok()?;
        let next = self.store(host, &decision, None);
        // An action that changes nothing leaves the step that is out awaited.
        if next != host && self.stored.0[host].state.as_ref().is_some_and(|it| it.contains(TAKEN)) {
            self.answer_late(next, &decision);
        }
        Some((next, false))
    }

    fn report(&mut self, Taken { host, step, sends }: &Taken, input: Input) -> Heard {
        let (family, mut signed) = (self.family, None);
        let blind = self.mistake == Some(Mistake::StopsLooking)
            && step.kind == ChainStepKind::LookUp
            && !self.stored.0[*host].sent.is_empty();
        let input = if blind { Input::Timeout } else { input };
        let reply = match (input, &step.method) {
            (Input::Refusal, Some(_)) => return None,
            (Input::Pruned(_), _) if step.kind != ChainStepKind::LookUp => return None,
            (Input::Pruned(view), Some(method)) => {
                let quirks = Quirks {
                    states_kept: 0,
                    lacks_tip_method: true,
                    caches: true,
                    ..Quirks::default()
                };
                Node { family, blocks: &self.blocks, view, pruned: true, quirks }
                    .answer(method, &step.params.0)
            }
            (Input::Answer(_), None) => {
                let (asked, all) = (&step.unsigned.0, &mut self.blocks.transactions);
                let known = self.signed.entry(asked.to_string());
                let id = *known.or_insert_with(|| all.id(sign(family, asked)));
                signed = Some(id);
                all.0[id].raw.as_str().into()
            }
            (Input::Answer(view), Some(method)) => match sends {
                Some(id) if self.blocks.can_mine(view.head, *id) => json!("accepted"),
                Some(_) => json!({"error": {"message": "nonce too low"}}),
                None => Node {
                    family,
                    blocks: &self.blocks,
                    view,
                    pruned: false,
                    quirks: Quirks::default(),
                }
                .answer(method, &step.params.0),
            },
            (Input::Refusal, None) => Value::Null,
            _ => json!({"error": {"message": "timeout"}}),
        };
        let key = (*host, self.replies.id(reply.to_string()));
        if let Some(known) = self.answered.get(&key) {
            return *known;
        }
        let request = self.request(*host, IntentAction::Report);
        let request =
            if input == Input::Refusal { request.refusal("no") } else { request.result(reply) };
        let heard = self.decide(*host, request, signed);
        self.answered.insert(key, heard);
        heard
    }

    fn decide(&mut self, host: usize, request: DecideChainStep, signed: Option<usize>) -> Heard {
        let decision = next_step(request).ok()?;
        if let Some(id) = signed {
            assert_eq!(decision.problem, None, "{:?}", decision.detail);
            self.blocks.hashes.insert(id, decision.attempt.candidates.last()?.hash.clone());
        }
        Some((self.store(host, &decision, None), decision.due_at > Some(Time::from_millis(NOW))))
    }

    /// Where the host's mistake leads from a step that got no answer, if it applies there.
    pub fn blunder(&mut self, Taken { host, sends, .. }: &Taken) -> Option<usize> {
        let (mistake, mut stored) = (self.mistake?, self.stored.0[*host].clone());
        let status = match mistake {
            Mistake::StartsOver if sends.is_some() && !stored.started_over => {
                (stored.state, stored.started_over) = (None, true);
                return Some(self.keep(stored, IntentStatus::Queued));
            }
            Mistake::GivesUp if sends.is_some() => IntentStatus::Withdrawn,
            Mistake::HasNoLease => self.statuses[*host],
            _ => return None,
        };
        Some(self.keep(Stored { halted: true, ..stored }, status))
    }
}
