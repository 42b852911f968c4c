//! What each command does to the model.

use super::{
    ACCOUNTS, Hold, Ledger, Limits, Made, Move, Note, Op, Own, Transaction, Verdict,
    may_go_negative, require,
};

/// Each cent goes to the first of those that are furthest short of their exact share.
pub fn share(cents: i64, weights: &[i64]) -> Vec<i64> {
    let (mut parts, total) = (vec![0; weights.len()], weights.iter().sum::<i64>());
    for _ in 0..cents {
        let excess = |place: &usize| parts[*place] * total - weights[*place] * cents;
        let shortest = (0..weights.len()).min_by_key(excess).unwrap();
        parts[shortest] += 1;
    }
    parts
}

impl Ledger {
    fn closed_before(&self) -> Option<i64> {
        self.closings.last().map(|(end, _)| *end)
    }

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

    pub(super) fn pass_time(&mut self, now: i64) {
        self.now = self.now.max(now);
        for hold in self.holds.iter_mut().filter(|hold| hold.state == "open") {
            if hold.deadline.is_some_and(|deadline| deadline <= self.now) {
                hold.state = "expired";
            }
        }
    }

    fn limits(&self, account: usize) -> Limits {
        let overdraft = (!may_go_negative(account)).then_some(0);
        *self.limits.get(&account).unwrap_or(&Limits { overdraft, max: None })
    }

    fn spendable(&self, account: usize) -> i64 {
        let available = self.balance(account) - self.held(account);
        self.limits(account).overdraft.map_or(i64::MAX, |limit| (available + limit).max(0))
    }

    fn room(&self, account: usize) -> i64 {
        let incoming = self.holds.iter().filter(|hold| hold.terms.to == account);
        let taken = self.balance(account) + incoming.map(Hold::remaining).sum::<i64>();
        self.limits(account).max.map_or(i64::MAX, |max| (max - taken).max(0))
    }

    fn check_status(&self, legs: &[(usize, i64)]) -> Result<(), &'static str> {
        legs.iter().try_for_each(|&(account, cents)| match self.status(account) {
            "closed" => Err("account_closed"),
            "frozen" => Err("account_frozen"),
            status => require(status == "active" || cents > 0, "account_frozen"),
        })
    }

    fn check_allowed(&self, legs: &[(usize, i64)]) -> Result<(), &'static str> {
        self.check_status(legs)?;
        let net =
            |account| legs.iter().filter(|leg| leg.0 == account).map(|leg| leg.1).sum::<i64>();
        require(legs.iter().all(|leg| -net(leg.0) <= self.spendable(leg.0)), "insufficient_funds")?;
        require(legs.iter().all(|leg| net(leg.0) <= self.room(leg.0)), "max_balance_exceeded")
    }

    fn check_new(&self, terms: Move) -> Result<(), &'static str> {
        require(terms.date.is_none() || terms.date >= self.closed_before(), "period_closed")?;
        self.check_status(&terms.legs())
    }

    fn post(
        &mut self,
        legs: Vec<(usize, i64)>,
        (date, note): (Option<i64>, Note),
        of: Option<usize>,
    ) -> Made {
        for (account, _) in &legs {
            if self.status(*account) == "closed" {
                self.statuses.insert(*account, "frozen");
            }
        }
        let effective_at = date.unwrap_or(self.now).max(self.closed_before().unwrap_or(i64::MIN));
        self.transactions.push(Transaction {
            at: self.now,
            effective_at,
            legs,
            note,
            refund_of: of,
        });
        Made::Transaction(self.transactions.len() - 1)
    }

    /// What a transfer or a hold moves, if its sources have `funds` together.
    fn amount(&self, terms: Move, funds: i64) -> i64 {
        let limits = [funds, self.room(terms.to)].into_iter();
        limits.filter(|limit| terms.up_to && *limit > 0).fold(terms.cents, i64::min)
    }

    fn transfer(&mut self, terms: Move, fallback: Option<usize>) -> Verdict {
        require(![Some(terms.from), Some(terms.to)].contains(&fallback), "invalid_input")?;
        terms.check()?;
        fallback.map_or(Ok(()), |from| Move { from, ..terms }.check())?;
        self.check_new(terms)?;
        let own = self.spendable(terms.from);
        let further = fallback.map_or(0, |account| self.spendable(account));
        let cents = self.amount(terms, own.saturating_add(further));
        let rest = (cents - own).max(0);
        // With `up_to`, a fallback that has nothing is not asked.
        require(!terms.up_to || own > 0 || further > 0, "insufficient_funds")?;
        let mut legs = match fallback {
            Some(fallback) => {
                vec![(terms.from, rest - cents), (fallback, -rest), (terms.to, cents)]
            }
            None => Move { cents, ..terms }.legs(),
        };
        legs.retain(|leg| leg.1 != 0);
        self.check_allowed(&legs)?;
        Ok(self.post(legs, (terms.date, terms.note), None))
    }

    pub(super) fn apply(&mut self, op: &Op) -> Verdict {
        match *op {
            Op::Transfer(terms, fallback) => self.transfer(terms, fallback),
            Op::Force(terms) => {
                terms.check()?;
                Ok(self.post(terms.legs(), (terms.date, terms.note), None))
            }
            Op::Split([from, to, fees], [cents, fee]) => {
                let mut legs = vec![(from, -cents - fee), (to, cents), (fees, fee)];
                legs.retain(|leg| leg.1 != 0);
                self.check_allowed(&legs)?;
                Ok(self.post(legs, Default::default(), None))
            }
            Op::Refund(original, cents, forced) => self.refund(original, cents, forced),
            Op::Hold(terms, ttl) => {
                terms.check()?;
                self.check_new(terms)?;
                let terms = Move { cents: self.amount(terms, self.spendable(terms.from)), ..terms };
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
            Op::Capture(hold, own) => {
                if let Some(first) = self.holds[hold].plain_capture {
                    return Ok(Made::Transaction(first));
                }
                self.holds[hold].plain_capture = Some(self.transactions.len());
                self.capture(hold, self.holds[hold].remaining(), false, None, own)
            }
            Op::CapturePart(hold, cents, keep, other, own) => {
                require(cents > 0, "invalid_input")?;
                self.capture(hold, cents, keep, other, own)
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
            Op::Adjust(index, cents) => {
                let Hold { terms, captured, .. } = self.holds[index];
                require(cents > 0, "invalid_input")?;
                self.holds[index].check_open()?;
                require(cents > captured, "hold_below_captured")?;
                if cents > terms.cents {
                    self.check_allowed(&Move { cents: cents - terms.cents, ..terms }.legs())?;
                }
                self.holds[index].terms.cents = cents;
                Ok(Made::Hold(index))
            }
            Op::SetStatus(account, status) => self.set_status(account, status),
            Op::SetLimits(account, limits) => {
                require(account < ACCOUNTS, "account_not_found")?;
                self.limits.insert(account, limits);
                Ok(Made::Other)
            }
            Op::SetProfile(account, profile) => {
                require(account < ACCOUNTS, "account_not_found")?;
                self.set_profile(account, profile);
                Ok(Made::Other)
            }
            Op::Redact(owner, keep) => {
                self.redact(owner, keep);
                Ok(Made::Other)
            }
            Op::ClosePeriod(before) => {
                require(before <= self.now, "period_not_over")?;
                if self.closed_before() < Some(before) {
                    self.closings.push((before, self.profiles));
                }
                Ok(Made::Other)
            }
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
            Op::Capture(hold, _) | Op::Release(hold) => self.holds[hold].state != "open",
            Op::SetStatus(account, "closed") => self.status(account) == "closed",
            _ => false,
        }
    }

    fn capture(
        &mut self,
        index: usize,
        cents: i64,
        keep: bool,
        other: Option<usize>,
        own: Own,
    ) -> Verdict {
        let Move { from, to, date, note, .. } = self.holds[index].terms;
        let details =
            (own.date.or(date), Note { metadata: own.metadata.unwrap_or(note.metadata), ..note });
        let other = other.map(|account| (account, cents / 3)).filter(|leg| leg.1 > 0);
        other.map_or(Ok(()), |(to, cents)| Move { from, to, cents, ..Move::default() }.check())?;
        let hold = &mut self.holds[index];
        hold.check_open()?;
        require(cents <= hold.remaining(), "capture_exceeds_hold")?;
        hold.captured += cents;
        if !keep || hold.remaining() == 0 {
            hold.state = "captured";
        }
        self.check_allowed(other.filter(|leg| leg.0 != to).as_slice())?;
        let legs = [(from, -cents), (to, cents - other.map_or(0, |leg| leg.1))];
        Ok(self.post(legs.into_iter().chain(other).collect(), details, None))
    }

    fn refund(&mut self, index: usize, cents: Option<i64>, forced: bool) -> Verdict {
        require(cents.is_none_or(|cents| cents > 0), "invalid_input")?;
        let original = &self.transactions[index];
        require(original.refund_of.is_none(), "not_refundable")?;
        let refunds = self.transactions.iter().filter(|other| other.refund_of == Some(index));
        let mut left = Vec::<(usize, i64)>::new();
        for &(account, cents) in
            refunds.fold(original.legs.clone(), |all, it| [all, it.legs.clone()].concat()).iter()
        {
            match left.iter_mut().find(|leg| leg.0 == account) {
                Some(leg) => leg.1 -= cents,
                None => left.push((account, -cents)),
            }
        }
        let total: i64 = left.iter().map(|leg| leg.1.max(0)).sum();
        require(total >= cents.unwrap_or(1), "refund_exceeds_original")?;
        if cents.is_none() {
            left.sort_unstable();
        }

        let (cents, mut legs) = (cents.unwrap_or(total), Vec::new());
        for sign in [-1, 1] {
            let side = Vec::from_iter(left.iter().filter(|leg| leg.1 * sign > 0));
            let parts = share(cents, &Vec::from_iter(side.iter().map(|leg| leg.1.abs())));
            legs.extend(side.iter().zip(parts).map(|(leg, part)| (leg.0, part * sign)));
        }
        legs.retain(|leg| leg.1 != 0);
        if !forced {
            self.check_allowed(&legs)?;
        }
        Ok(self.post(legs, (None, Note { reason: true, ..Note::default() }), Some(index)))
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
        let reason = &mut self.freeze_reasons[account];
        *reason = status == "outgoing" || (status == "frozen" && *reason);
        self.statuses.insert(account, status);
        Ok(Made::Other)
    }
}
