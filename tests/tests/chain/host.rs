//! A host that keeps one intent with the pure rule. Each transition is worked out once.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use holdbook::Time;
use holdbook::chain::*;
use serde_json::{Value, json};

use crate::blocks::{Blocks, Table, View};
use crate::node::{ENTRY_POINT, Node, TOKEN, parties};
use crate::signer::sign;

/// The clock stands still, and the search lets any step happen at any moment.
const NOW: i64 = 86_400_000;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Stored {
    state: Option<String>,
    next_nonce: Option<i64>,
    /// A naive host has thrown its first intent away.
    pub started_over: bool,
    /// Bytes that have been handed out may be mined at any later time.
    pub sent: BTreeSet<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    Answer(View),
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
    pub blocks: Blocks,
    pub stored: Table<Stored>,
    pub statuses: Vec<IntentStatus>,
    taken: HashMap<usize, Option<Taken>>,
    heard: HashMap<(usize, Input), Heard>,
    answered: HashMap<(usize, String), Heard>,
}

impl Hosts {
    pub fn new(family: ChainFamily) -> Self {
        let mut hosts = Self {
            family,
            blocks: Blocks::new(),
            stored: Table::new(),
            statuses: Vec::new(),
            taken: HashMap::new(),
            heard: HashMap::new(),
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
        let settings = ChainSettings::new().max_attempts(2);
        let network = AddChainNetwork::new("net", self.family);
        let (intent, movement) =
            (SubmitIntent::new("net", wallet), ExpectedMovement::new(payee, 10));
        let network = match self.family {
            ChainFamily::Solana => network.settings(settings),
            ChainFamily::Erc4337 => (network.chain_id(1).entry_point(ENTRY_POINT))
                .entry_point_version(EntryPointVersion::V7)
                .settings(settings.max_fee(1000)),
            _ => network.chain_id(1).settings(settings.max_fee(1000)),
        };
        let intent = match self.family {
            ChainFamily::Solana | ChainFamily::Xrpl => intent.movements(vec![movement]),
            _ => intent.to(TOKEN).data("0x01").movements(vec![movement.token(TOKEN)]),
        };
        let id = if stored.started_over { "second" } else { "first" };
        let mut request = DecideChainStep::new(id, network, intent, Time::from_millis(NOW));
        (request.state, request.next_nonce) =
            (stored.state.clone().map(Into::into), stored.next_nonce);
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
        if let Some(began) = state.pointer_mut("/attempt/window/at") {
            *began = json!(Time::from_millis(0));
        }
        let mut stored = self.stored.0[host].clone();
        (stored.state, stored.next_nonce) = (Some(state.to_string()), decision.next_nonce);
        stored.sent.extend(sends);
        self.keep(stored, decision.status)
    }

    pub fn take(&mut self, host: usize) -> Option<Taken> {
        if let Some(known) = self.taken.get(&host) {
            return known.clone();
        }
        let decision = next_step(self.request(host, IntentAction::Take)).unwrap();
        let taken = decision.step.clone().map(|step| {
            let first = step.params.0[0].get("tx_blob").unwrap_or(&step.params.0[0]);
            let raw = first.as_str().map_or_else(|| first.to_string(), String::from);
            let sends = self.blocks.transactions.0.iter().position(|signed| signed.raw == raw);
            Taken { host: self.store(host, &decision, sends), step: Rc::new(step), sends }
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
            Input::Operator(action) => {
                self.decide(host, self.request(host, OPERATOR[action]), None)
            }
            _ => self.take(host).and_then(|taken| self.report(&taken, input)),
        };
        self.heard.insert((host, input), heard);
        heard
    }

    fn report(&mut self, Taken { host, step, sends }: &Taken, input: Input) -> Heard {
        let (family, mut signed) = (self.family, None);
        let reply = match (input, &step.method) {
            (Input::Refusal, Some(_)) => return None,
            (Input::Answer(_), None) => {
                let transaction = sign(family, &step.unsigned.0);
                signed = Some(self.blocks.transactions.id(transaction.clone()));
                transaction.raw.into()
            }
            (Input::Answer(view), Some(method)) => match sends {
                Some(id) if self.blocks.can_mine(view.head, *id) => json!("accepted"),
                Some(_) => json!({"error": {"message": "nonce too low"}}),
                None => Node { family, blocks: &self.blocks, view }.answer(method, &step.params.0),
            },
            (Input::Refusal, None) => Value::Null,
            _ => json!({"error": {"message": "timeout"}}),
        };
        let key = (*host, reply.to_string());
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

    /// What a naive host does when a broadcast times out.
    pub fn start_over(&mut self, host: usize) -> usize {
        let stored = Stored { state: None, started_over: true, ..self.stored.0[host].clone() };
        self.keep(stored, IntentStatus::Queued)
    }
}
