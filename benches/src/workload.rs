//! The transfers that every ledger is given. `workload.py` describes the same things.

use std::time::Duration;

use holdbook::ledger::{AddCurrency, OpenAccount, PlaceHold, Transfer};
use holdbook::{Command, Reply};
use serde::Deserialize;

use crate::Fallible;

pub const FUNDS: i64 = 1_000_000;
const HOLD_TTL: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Deserialize)]
pub struct Job {
    pub ledger: String,
    pub url: Option<String>,
    pub accounts: usize,
    pub history: usize,
    pub callers: usize,
    pub hot: bool,
    pub holds: bool,
    pub rest: f64,
    pub warm: bool,
}

pub struct Payment {
    pub key: String,
    pub source: String,
    pub destination: String,
    pub amount: i64,
}

impl Payment {
    pub fn request(&self) -> Transfer {
        Transfer::new(&self.source, &self.destination, self.amount)
    }

    pub fn hold(&self) -> PlaceHold {
        PlaceHold::new(&self.source, &self.destination, self.amount).ttl(HOLD_TTL)
    }

    /// What each account gains, in the order of their ids, so that two transfers cannot deadlock.
    pub fn legs(&self) -> [(&str, i64); 2] {
        let mut legs = [(&*self.source, -self.amount), (&*self.destination, self.amount)];
        legs.sort_unstable();
        legs
    }
}

pub fn account(number: usize) -> String {
    format!("acct-{number}")
}

/// A random transfer, which is counted in `balances`.
pub fn draw(balances: &mut [i64], hot: bool) -> Payment {
    let destination = if hot { 0 } else { fastrand::usize(..balances.len()) };
    let source = (destination + fastrand::usize(1..balances.len())) % balances.len();
    let (key, amount) = (format!("{:032x}", fastrand::u128(..)), fastrand::i64(1..100));
    balances[source] -= amount;
    balances[destination] += amount;
    Payment { key, source: account(source), destination: account(destination), amount }
}

/// What opens and funds the accounts of a new book.
pub fn opening(accounts: usize) -> impl Iterator<Item = Command> {
    let cash = OpenAccount::new("cash", "KRW").allow_negative(true);
    let funded = (0..accounts).map(account).flat_map(|id| {
        let funding = Command::from(Transfer::new("cash", &id, FUNDS)).key(&id);
        [OpenAccount::new(id, "KRW").into(), funding]
    });
    [AddCurrency::new("KRW", 0).into(), cash.into()].into_iter().chain(funded)
}

pub fn balance_in(reply: Reply) -> Fallible<i64> {
    match reply {
        Reply::GetAccount(account) => Ok(account.balance.minor().try_into()?),
        _ => Err("that is no account".into()),
    }
}
