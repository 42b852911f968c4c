//! The ledger's rules in the plainest form, sharing nothing with the core. Accounts, holds and
//! transactions are numbered, amounts are cents, and whatever can be summed is summed afresh.

mod profiles;
mod rules;

use std::collections::BTreeMap;

pub use rules::share;

/// Accounts 0 to 3 keep one currency, and 4 and 5 another. There is no account 6.
pub const ACCOUNTS: usize = 6;

pub fn currency(account: usize) -> &'static str {
    if account < 4 { "USD" } else { "EUR" }
}

/// Each two accounts share a prefix.
pub fn name(account: usize) -> String {
    format!("{}:{account}", account / 2)
}

pub fn may_go_negative(account: usize) -> bool {
    account.is_multiple_of(4)
}

#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// With a fallback source.
    Transfer(Move, Option<usize>),
    Force(Move),
    /// From the first account: some to the second, and a fee to the third. They need not differ.
    Split([usize; 3], [i64; 2]),
    /// With whether it is a chargeback.
    Refund(usize, Option<i64>, bool),
    Hold(Move, Option<i64>),
    Adjust(usize, i64),
    Capture(usize, Own),
    /// With whether the rest is kept, and an account that gets a third.
    CapturePart(usize, i64, bool, Option<usize>, Own),
    Release(usize),
    Extend(usize, i64),
    /// `outgoing` is frozen for that alone, and with a reason.
    SetStatus(usize, &'static str),
    SetLimits(usize, Limits),
    SetProfile(usize, Profile),
    /// An owner, and the names to keep.
    Redact(&'static str, Names),
    ClosePeriod(i64),
    Atomic(Vec<Op>),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Move {
    pub from: usize,
    pub to: usize,
    pub cents: i64,
    pub up_to: bool,
    pub date: Option<i64>,
    pub note: Note,
}

/// Whether metadata has each of the [`NAMES`].
pub type Names = [bool; 2];
pub const NAMES: [&str; 2] = ["address", "invoice"];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Note {
    pub metadata: Names,
    pub reason: bool,
    pub kind: bool,
}

/// What a capture has in place of its hold's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Own {
    pub metadata: Option<Names>,
    pub date: Option<i64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Profile {
    pub r#type: Option<&'static str>,
    pub owner: Option<&'static str>,
    pub metadata: Names,
}

/// `None` is no limit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    pub overdraft: Option<i64>,
    pub max: Option<i64>,
}

impl Op {
    pub fn takes_key(&self) -> bool {
        !matches!(self, Self::Capture(..) | Self::Release(_) | Self::Extend(..) | Self::Redact(..))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Made {
    /// An account, a closing or a redaction.
    Other,
    Hold(usize),
    Transaction(usize),
    Several(Vec<Made>),
}

/// What was made, or the code of the error.
pub type Verdict = Result<Made, &'static str>;

#[derive(Clone)]
pub struct Hold {
    pub terms: Move,
    pub captured: i64,
    pub deadline: Option<i64>,
    pub state: &'static str,
    plain_capture: Option<usize>,
}

impl Hold {
    pub fn remaining(&self) -> i64 {
        if self.state == "open" { self.terms.cents - self.captured } else { 0 }
    }

    fn check_open(&self) -> Result<(), &'static str> {
        match self.state {
            "open" => Ok(()),
            "captured" => Err("hold_already_captured"),
            "cancelled" => Err("hold_already_released"),
            _ => Err("hold_expired"),
        }
    }
}

#[derive(Clone)]
pub struct Transaction {
    pub at: i64,
    pub effective_at: i64,
    pub legs: Vec<(usize, i64)>,
    pub note: Note,
    refund_of: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Ledger {
    pub now: i64,
    statuses: BTreeMap<usize, &'static str>,
    limits: BTreeMap<usize, Limits>,
    pub profiles: [Profile; ACCOUNTS],
    pub freeze_reasons: [bool; ACCOUNTS],
    /// How many holds and transactions there were when an owner last gave up an account.
    handovers: BTreeMap<(&'static str, usize), (usize, usize)>,
    /// The end of each closed period, with the profiles as they were when it was closed.
    closings: Vec<(i64, [Profile; ACCOUNTS])>,
    pub holds: Vec<Hold>,
    pub transactions: Vec<Transaction>,
}

#[derive(Default)]
pub struct Model {
    pub ledger: Ledger,
    keys: BTreeMap<String, (Op, Verdict)>,
}

impl Model {
    /// The verdict, and whether it is that of an earlier call with the key.
    pub fn call(&mut self, now: i64, key: &str, op: &Op) -> (Verdict, bool) {
        self.ledger.pass_time(now);
        if let Some((first, verdict)) = self.keys.get(key).filter(|_| op.takes_key()) {
            return if first == op { (verdict.clone(), true) } else { (Err("key_reused"), false) };
        }
        let mut trial = self.ledger.clone();
        let verdict = trial.apply(op);
        if verdict.is_ok() {
            self.ledger = trial;
        }
        if op.takes_key() && verdict != Err("invalid_input") {
            self.keys.insert(key.into(), (op.clone(), verdict.clone()));
        }
        (verdict, false)
    }
}

fn require(condition: bool, code: &'static str) -> Result<(), &'static str> {
    if condition { Ok(()) } else { Err(code) }
}

impl Move {
    fn legs(self) -> Vec<(usize, i64)> {
        vec![(self.from, -self.cents), (self.to, self.cents)]
    }

    fn check(self) -> Result<(), &'static str> {
        require(self.cents > 0 && self.from != self.to, "invalid_input")?;
        require(self.from.max(self.to) < ACCOUNTS, "account_not_found")?;
        require(currency(self.from) == currency(self.to), "currency_mismatch")
    }
}
