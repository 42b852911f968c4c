//! The ledger's rules in the plainest form, sharing nothing with the core. Accounts, holds and
//! transactions are numbered, amounts are cents, and whatever can be summed is summed afresh.

use std::collections::BTreeMap;

/// Accounts 0 to 3 keep one currency, and 4 and 5 another. There is no account 6.
pub const ACCOUNTS: usize = 6;

pub fn currency(account: usize) -> &'static str {
    if account < 4 { "USD" } else { "EUR" }
}

pub fn may_go_negative(account: usize) -> bool {
    account.is_multiple_of(4)
}

#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    Transfer(Move),
    Force(Move),
    /// From the first account: some to the second, and a fee to the third.
    Split([usize; 3], [i64; 2]),
    Refund(usize, Option<i64>),
    Hold(Move, Option<i64>),
    Capture(usize),
    CapturePart(usize, i64, bool),
    Release(usize),
    Extend(usize, i64),
    SetStatus(usize, &'static str),
    Atomic(Vec<Op>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Move {
    pub from: usize,
    pub to: usize,
    pub cents: i64,
}

impl Op {
    pub fn takes_key(&self) -> bool {
        !matches!(self, Self::Capture(_) | Self::Release(_) | Self::Extend(..))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Made {
    Account,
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
    pub legs: Vec<(usize, i64)>,
    refund_of: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Ledger {
    pub now: i64,
    statuses: BTreeMap<usize, &'static str>,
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

impl Ledger {
    pub fn status(&self, account: usize) -> &'static str {
        self.statuses.get(&account).unwrap_or(&"active")
    }

    pub fn balance(&self, account: usize) -> i64 {
        let legs = self.transactions.iter().flat_map(|transaction| &transaction.legs);
        legs.filter(|leg| leg.0 == account).map(|leg| leg.1).sum()
    }

    pub fn held(&self, account: usize) -> i64 {
        self.holds.iter().filter(|hold| hold.terms.from == account).map(Hold::remaining).sum()
    }

    fn pass_time(&mut self, now: i64) {
        self.now = self.now.max(now);
        for hold in self.holds.iter_mut().filter(|hold| hold.state == "open") {
            if hold.deadline.is_some_and(|deadline| deadline <= self.now) {
                hold.state = "expired";
            }
        }
    }

    fn check_allowed(&self, legs: &[(usize, i64)]) -> Result<(), &'static str> {
        for (account, _) in legs {
            require(self.status(*account) != "frozen", "account_frozen")?;
            require(self.status(*account) != "closed", "account_closed")?;
        }
        let funded = |&(account, cents): &(usize, i64)| {
            cents > 0
                || may_go_negative(account)
                || self.balance(account) - self.held(account) >= -cents
        };
        require(legs.iter().all(funded), "insufficient_funds")
    }

    fn post(&mut self, legs: Vec<(usize, i64)>, refund_of: Option<usize>) -> Made {
        self.transactions.push(Transaction { at: self.now, legs, refund_of });
        Made::Transaction(self.transactions.len() - 1)
    }

    fn apply(&mut self, op: &Op) -> Verdict {
        match *op {
            Op::Transfer(terms) => {
                terms.check()?;
                self.check_allowed(&terms.legs())?;
                Ok(self.post(terms.legs(), None))
            }
            Op::Force(terms) => {
                terms.check()?;
                for account in [terms.from, terms.to] {
                    if self.status(account) == "closed" {
                        self.statuses.insert(account, "frozen");
                    }
                }
                Ok(self.post(terms.legs(), None))
            }
            Op::Split([from, to, fees], [cents, fee]) => {
                let legs = vec![(from, -cents - fee), (to, cents), (fees, fee)];
                self.check_allowed(&legs)?;
                Ok(self.post(legs, None))
            }
            Op::Refund(original, cents) => self.refund(original, cents),
            Op::Hold(terms, ttl) => {
                terms.check()?;
                self.check_allowed(&terms.legs())?;
                let deadline = ttl.map(|ttl| self.now + ttl);
                self.holds.push(Hold {
                    terms,
                    captured: 0,
                    deadline,
                    state: "open",
                    plain_capture: None,
                });
                Ok(Made::Hold(self.holds.len() - 1))
            }
            Op::Capture(hold) => {
                if let Some(first) = self.holds[hold].plain_capture {
                    return Ok(Made::Transaction(first));
                }
                self.holds[hold].plain_capture = Some(self.transactions.len());
                self.capture(hold, self.holds[hold].remaining(), false)
            }
            Op::CapturePart(hold, cents, keep) => {
                require(cents > 0, "invalid_input")?;
                self.capture(hold, cents, keep)
            }
            Op::Release(index) => {
                let hold = &mut self.holds[index];
                require(hold.state != "captured", "hold_already_captured")?;
                if hold.state == "open" {
                    hold.state = "cancelled";
                }
                Ok(Made::Hold(index))
            }
            Op::Extend(index, deadline) => {
                let hold = &mut self.holds[index];
                hold.check_open()?;
                require(hold.deadline.is_some_and(|old| old <= deadline), "deadline_not_later")?;
                hold.deadline = Some(deadline);
                Ok(Made::Hold(index))
            }
            Op::SetStatus(account, status) => self.set_status(account, status),
            Op::Atomic(ref ops) => {
                let mut verdicts = Vec::new();
                for op in ops {
                    let mut after = self.clone();
                    let repeated =
                        |made| require(!self.has_ended(op), "already_ended").map(|()| made);
                    verdicts.push(after.apply(op).and_then(repeated));
                    if verdicts.last().is_some_and(Result::is_ok) {
                        *self = after;
                    }
                }
                require(!verdicts.contains(&Err("invalid_input")), "invalid_input")?;
                verdicts.into_iter().collect::<Result<_, _>>().map(Made::Several)
            }
        }
    }

    /// Whether what `op` ends is over already.
    fn has_ended(&self, op: &Op) -> bool {
        match *op {
            Op::Capture(hold) | Op::Release(hold) => self.holds[hold].state != "open",
            Op::SetStatus(account, "closed") => self.status(account) == "closed",
            _ => false,
        }
    }

    fn capture(&mut self, index: usize, cents: i64, keep: bool) -> Verdict {
        let hold = &mut self.holds[index];
        hold.check_open()?;
        require(cents <= hold.remaining(), "capture_exceeds_hold")?;
        hold.captured += cents;
        if !keep || hold.remaining() == 0 {
            hold.state = "captured";
        }
        let legs = Move { cents, ..hold.terms }.legs();
        Ok(self.post(legs, None))
    }

    fn refund(&mut self, index: usize, cents: Option<i64>) -> Verdict {
        require(cents.is_none_or(|cents| cents > 0), "invalid_input")?;
        let original = &self.transactions[index];
        require(original.refund_of.is_none(), "not_refundable")?;
        let refunds = self.transactions.iter().filter(|other| other.refund_of == Some(index));
        let given: i64 = refunds.flat_map(|refund| &refund.legs).map(|leg| leg.1.max(0)).sum();
        let left = -original.legs[0].1 - given;
        let mut legs = match original.legs[..] {
            [(to, _), (from, _)] => Move { from, to, cents: cents.unwrap_or(left) }.legs(),
            _ if cents.is_some() => return Err("invalid_input"),
            _ => original.legs.iter().map(|&(account, cents)| (account, -cents)).collect(),
        };
        require(left >= cents.unwrap_or(1), "refund_exceeds_original")?;
        legs.sort_by_key(|&(account, cents)| (cents > 0, account));
        self.check_allowed(&legs)?;
        Ok(self.post(legs, Some(index)))
    }

    fn set_status(&mut self, account: usize, status: &'static str) -> Verdict {
        require(account < ACCOUNTS, "account_not_found")?;
        if status == "closed" {
            require(self.balance(account) == 0, "account_not_empty")?;
            let names_it = |hold: &Hold| [hold.terms.from, hold.terms.to].contains(&account);
            let mut open = self.holds.iter().filter(|hold| hold.state == "open");
            require(!open.any(names_it), "account_in_use")?;
        } else {
            require(self.status(account) != "closed", "account_closed")?;
        }
        self.statuses.insert(account, status);
        Ok(Made::Account)
    }
}
