//! The accounts that the files name, and what their transactions will make of each.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::amount::may_mean;
use super::findings::{Findings, Place, Tally};
use super::job::Looked;
use super::rows::{Item, WrittenTransaction};
use super::series::Part;
use crate::kernel::Error;
use crate::ledger::{AccountId, CurrencyCode, LedgerError, OpenAccount, PastTransaction};
use crate::{Money, Time, Total};

struct Account {
    currency: CurrencyCode,
    /// With the new transactions that have been checked so far.
    balance: Money,
    allowed: RangeInclusive<i128>,
    /// Why nothing can be posted to it, until that has been told.
    unusable: Option<Error>,
    /// The date of its opening balance, in the book or in the files.
    opening: Option<Time>,
    /// The date of its earliest entry in the book.
    earliest: Option<Time>,
    /// Where a new transaction last changed it.
    changed: Option<Place>,
    /// The last batch that has it.
    batch: u64,
}

#[derive(Default)]
struct Slot {
    /// `None` until the book has been asked, and after a problem.
    account: Option<Box<Account>>,
    /// Its row in a file of accounts.
    listed: Option<Place>,
}

/// An account to ask the book about, and where the files first name it.
pub(super) type Wanted = (AccountId, Option<Box<OpenAccount>>, Option<Place>);

#[derive(Default)]
pub(super) struct Accounts {
    slots: IndexMap<AccountId, Slot, foldhash::fast::FixedState>,
    missing_currencies: Vec<CurrencyCode>,
    existing: Tally,
    pub new: u64,
}

impl Accounts {
    /// The accounts that these items are the first to name.
    pub(super) fn wanted(&mut self, items: &[Item], findings: &mut Findings) -> Vec<Wanted> {
        let mut wanted = Vec::new();
        for item in items {
            match item {
                Item::Account(place, request) => {
                    let known = self.slots.get(&request.id).map(|slot| slot.listed);
                    if let (Some(Some(first)), Some(_)) = (known, place) {
                        let hint = "If this is a journal, name its column of ids \"transaction\"";
                        let (id, first) = (&request.id, first.seen_from(*place));
                        findings.problem(
                            *place,
                            format_args!("account \"{id}\" is also on {first}. {hint}"),
                        );
                    } else if known.is_none() {
                        self.slots
                            .insert(request.id.clone(), Slot { account: None, listed: *place });
                        wanted.push((request.id.clone(), Some(request.clone()), *place));
                    }
                }
                Item::Transaction(WrittenTransaction { place, legs, .. }) => {
                    for leg in legs {
                        if !self.slots.contains_key(&leg.account) {
                            self.slots.insert(leg.account.clone(), Slot::default());
                            wanted.push((
                                leg.account.clone(),
                                None,
                                Some(Place { line: leg.line, ..*place }),
                            ));
                        }
                    }
                }
            }
        }
        wanted
    }

    pub(super) fn learn(
        &mut self,
        id: &AccountId,
        place: Option<Place>,
        looked: Result<Looked, Error>,
        findings: &mut Findings,
    ) {
        let Some(slot) = self.slots.get_mut(id) else { return };
        let error = match looked {
            Err(error) => error,
            Ok(Looked { record, is_new, unusable, earliest, opening }) => {
                self.new += u64::from(is_new);
                slot.listed
                    .filter(|_| !is_new)
                    .into_iter()
                    .for_each(|place| self.existing.add(place));
                let (allowed, balance, currency) =
                    (record.allowed_balances(), record.balance, record.currency);
                let (changed, batch) = Default::default();
                slot.account = Some(Box::new(Account {
                    currency,
                    balance,
                    allowed,
                    unusable,
                    opening,
                    earliest,
                    changed,
                    batch,
                }));
                return;
            }
        };
        match error.downcast() {
            Some(LedgerError::CurrencyNotFound { currency })
                if self.missing_currencies.contains(currency) => {}
            Some(LedgerError::CurrencyNotFound { currency }) => {
                self.missing_currencies.push(currency.clone());
                let hint = format_args!(
                    "add it with its number of decimals, as in --currency {currency}:2"
                );
                findings.problem(place, format_args!("{error}: {hint}"));
            }
            Some(LedgerError::AccountNotFound { .. }) => {
                findings
                    .problem(place, format_args!("{error}, in the book or in a file of accounts"));
            }
            _ => findings.problem(place, error),
        }
    }

    /// Gives each leg its account's scale, and checks that they sum to zero. An account that is not
    /// known has had its problem told.
    pub(super) fn resolve(
        &self,
        written: WrittenTransaction,
        findings: &mut Findings,
    ) -> Option<PastTransaction> {
        let WrittenTransaction {
            place,
            key,
            effective_at,
            legs: given,
            kind,
            reason,
            metadata,
            ..
        } = written;
        let (mut legs, mut sums) = (Vec::with_capacity(given.len()), BTreeMap::<_, Total>::new());
        for leg in given {
            let (id, Slot { account, .. }) = self.slots.get_key_value(&leg.account)?;
            let Account { currency, balance, .. } = account.as_deref()?;
            let problem = match leg.amount.in_scale(balance.scale()) {
                _ if !may_mean(&leg.currency, currency) => {
                    format!("account \"{id}\" keeps {currency}, not \"{:.64}\"", leg.currency)
                }
                Err(error) => format!("its amount in {currency} {error}"),
                Ok(amount) => {
                    *sums.entry(currency).or_default() += amount;
                    legs.push((id.clone(), amount));
                    continue;
                }
            };
            findings.problem(Place { line: leg.line, ..place }, problem);
            return None;
        }
        if let Some((currency, sum)) = sums.iter().find(|(_, sum)| !sum.is_zero()) {
            let currencies = Vec::from_iter(sums.keys().map(|code| &***code)).join(" and ");
            findings.problem(
                place,
                match (legs.len(), sums.len()) {
                    (2, 2) => format!(
                        "its accounts keep {currencies}, and each currency must balance by itself"
                    ),
                    _ => format!(
                        "its transaction does not balance: credits less debits are {sum} {currency}"
                    ),
                },
            );
            return None;
        }
        Some(PastTransaction { key, effective_at, legs, kind, reason, metadata })
    }

    fn get_mut(&mut self, id: &AccountId) -> Option<&mut Account> {
        self.slots.get_mut(id)?.account.as_deref_mut()
    }

    /// Notes the date of an opening balance. A new one must not include what the book has already.
    pub(super) fn open_at(
        &mut self,
        past: &PastTransaction,
        is_new: bool,
        place: Place,
        findings: &mut Findings,
    ) {
        let Some((id, _)) = past.legs.last() else { return };
        let Some(account) = self.get_mut(id) else { return };
        let stored = account.opening.replace(past.effective_at);
        let Some(earliest) = account.earliest.filter(|_| is_new) else { return };
        if let Some(time) = stored {
            let problem =
                format_args!("account \"{id}\" has an opening balance already, at {time}");
            let hint = "Leave this one out, or give the --prefix that it was loaded with";
            findings.problem(place, format_args!("{problem}. {hint}"));
        } else if earliest < past.effective_at {
            let problem = format_args!(
                "account \"{id}\" has an entry dated {earliest}, which its opening balance at {} \
                 would count twice",
                past.effective_at
            );
            let hint = "Leave the balance out, or date it earlier if it does not include that";
            findings.problem(place, format_args!("{problem}. {hint}"));
        }
    }

    /// Follows a new transaction.
    pub(super) fn apply(
        &mut self,
        part: Part,
        past: &PastTransaction,
        place: Place,
        findings: &mut Findings,
    ) {
        for (id, amount) in &past.legs {
            let Some(account) = self.get_mut(id) else { continue };
            if let Some(error) = account.unusable.take() {
                findings.problem(place, error);
            }
            let is_later = |time: &mut Time| part == Part::History && *time > past.effective_at;
            if let Some(time) = account.opening.take_if(is_later) {
                let problem =
                    format_args!("it is from before the opening balance of \"{id}\" at {time}");
                let hint = "Leave it out, or date the balance earlier if that does not include it";
                findings
                    .problem(place, format_args!("{problem}, which would count it twice. {hint}"));
            }
            account.changed = Some(place);
            match account.balance.checked_add(*amount) {
                Ok(balance) => account.balance = balance,
                Err(_) => {
                    findings.problem(place, LedgerError::BalanceOverflow { account: id.clone() })
                }
            }
        }
    }

    /// A history may pass an account's limits on its way, but must end within them.
    pub(super) fn check_ends(&self, findings: &mut Findings) {
        for (id, slot) in &self.slots {
            let Some(Account { currency, balance, allowed, changed: Some(last), .. }) =
                slot.account.as_deref()
            else {
                continue;
            };
            let ends = format_args!("account \"{id}\" would end at {balance} {currency}");
            if balance.minor() < *allowed.start() {
                let hint = "less than it may have: mend its rows, or give it overdraft_limit or allow_negative";
                findings.problem(slot.listed.unwrap_or(*last), format_args!("{ends}, {hint}"));
            } else if balance.minor() > *allowed.end() {
                findings.problem(
                    slot.listed.unwrap_or(*last),
                    format_args!("{ends}, above its max_balance"),
                );
            } else if id.starts_with(super::rows::OPENING_BALANCES) && !balance.is_zero() {
                findings
                    .note(None, format_args!("the opening balances do not sum to zero, so {ends}"));
            }
        }
        self.existing
            .note(findings, "the book has this account already, and it keeps its settings");
    }

    /// The account's currency, unless `batch` has it already.
    pub(super) fn join_batch(&mut self, id: &AccountId, batch: u64) -> Option<CurrencyCode> {
        let account = self.get_mut(id)?;
        (std::mem::replace(&mut account.batch, batch) != batch).then(|| account.currency.clone())
    }
}
