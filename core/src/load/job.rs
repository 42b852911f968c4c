//! What a load asks of the book. Each job is one call, though none is in the operation table.

use std::fmt;
use std::sync::Arc;

use super::rows::{OPENING_KIND, opening_id};
use super::series::{LoadRecord, Part, Series, load_id};
use crate::kernel::{
    Completed, Error, KeyedCall, Mode, Operation, OperationCall, Outcome, Scan, Stop, Tx,
};
use crate::ledger::{
    self, AccountId, AccountRecord, AddCurrency, CurrencyCode, GetClosedBefore, LedgerError,
    Likeness, ListCurrencies, OpenAccount, PastTransaction,
};
use crate::wire::{AnyField, Field, Fields};
use crate::{Label, Time};

pub(super) enum Job {
    /// Reads what the files will be read and checked by.
    Start {
        prefix: Label,
        currencies: Vec<AddCurrency>,
    },
    /// Gives each account as it is, or else as its request would open it.
    Look {
        prefix: Label,
        currencies: Vec<AddCurrency>,
        accounts: Vec<(AccountId, Option<Box<OpenAccount>>)>,
    },
    Compare(Arc<[PastTransaction]>),
    /// Adds the currencies, and records that these files are now the latest.
    Begin {
        prefix: Label,
        currencies: Vec<AddCurrency>,
        series: [Series; 2],
    },
    Store {
        prefix: Label,
        batch: Batch,
    },
}

/// What is stored together.
#[derive(Default)]
pub(super) struct Batch {
    pub opened: Vec<OpenAccount>,
    pub transactions: Vec<(Part, PastTransaction)>,
    /// The accounts of the transactions, each with the currency that it was checked in.
    pub accounts: Vec<(AccountId, CurrencyCode)>,
}

pub(crate) enum Answer {
    Start(BookState),
    Look(Vec<Result<Looked, Error>>),
    Compare(Vec<Likeness>),
    Stored,
}

#[derive(Default)]
pub(crate) struct BookState {
    pub(super) currencies: Vec<CurrencyCode>,
    pub(super) series: [Series; 2],
    pub(super) closed_before: Option<Time>,
}

pub(crate) struct Looked {
    pub(super) record: AccountRecord,
    pub(super) is_new: bool,
    /// Why nothing can be posted to it.
    pub(super) unusable: Option<Error>,
    /// The date of its earliest entry.
    pub(super) earliest: Option<Time>,
    /// The date of its opening balance.
    pub(super) opening: Option<Time>,
}

impl Job {
    pub(super) fn into_call(self) -> OperationCall<Answer> {
        OperationCall { key: None, operation: Arc::new(self) }
    }

    fn answer(&self, tx: &mut Tx) -> Outcome<Answer> {
        Ok(match self {
            Self::Start { prefix, currencies } => tx.rehearse(|tx| {
                add_currencies(tx, currencies)?;
                let known = ledger::currencies(tx, &ListCurrencies::new().limit(1000))?.items;
                Ok(Answer::Start(BookState {
                    currencies: known.into_iter().map(|currency| currency.code).collect(),
                    series: series_of(tx, prefix)?,
                    closed_before: ledger::closed_before(tx, &GetClosedBefore::new())?,
                }))
            })?,
            Self::Look { prefix, currencies, accounts } => tx.rehearse(|tx| {
                add_currencies(tx, currencies)?;
                let looked = tx.each(accounts, |tx, (id, request)| {
                    refusal_apart(look(tx, prefix, id, request.as_deref()))
                });
                looked.map(Answer::Look)
            })?,
            Self::Compare(past) => Answer::Compare(tx.each(&**past, Tx::compare_past)?),
            Self::Begin { prefix, currencies, series } => {
                add_currencies(tx, currencies)?;
                // Another run may have stored more since the files were checked.
                let (mut series, latest) = (*series, series_of(tx, prefix)?);
                series
                    .iter_mut()
                    .zip(latest)
                    .for_each(|(series, latest)| series.stored = latest.stored);
                if series != latest {
                    tx.put(LoadRecord { prefix: prefix.clone(), series });
                }
                Answer::Stored
            }
            Self::Store { prefix, batch } => store(tx, prefix, batch).map(|()| Answer::Stored)?,
        })
    }
}

fn refusal_apart<T>(outcome: Outcome<T>) -> Outcome<Result<T, Error>> {
    match outcome {
        Err(Stop::Refused(error)) => Ok(Err(error)),
        outcome => outcome.map(Ok),
    }
}

fn add_currencies(tx: &mut Tx, currencies: &[AddCurrency]) -> Outcome<()> {
    let added = tx.each(currencies, |tx, currency| {
        currency.check()?;
        ledger::add_currency(tx, currency)
    });
    added.map(drop)
}

fn series_of(tx: &mut Tx, prefix: &str) -> Outcome<[Series; 2]> {
    Ok(tx.find::<LoadRecord>(&load_id(prefix))?.map(|record| record.series).unwrap_or_default())
}

/// An account that the book has keeps its settings. Says whether it is new.
fn open_if_absent(tx: &mut Tx, request: &OpenAccount) -> Outcome<bool> {
    match tx.account(&request.id) {
        Err(Stop::Refused(error))
            if matches!(error.downcast(), Some(LedgerError::AccountNotFound { .. })) =>
        {
            request.check()?;
            ledger::open_account(tx, request).map(|_| true)
        }
        // Its other records are then fetched with it.
        Err(Stop::NeedsLoad) => {
            ledger::open_account(tx, request).and(Err(Stop::NeedsLoad)).or(Err(Stop::NeedsLoad))
        }
        found => Ok(found?.check_currency(&request.currency).map(|()| false)?),
    }
}

fn check_usable(tx: &mut Tx, account: &AccountRecord) -> Outcome<()> {
    tx.check_uncontrolled(account)?;
    Ok(account.check_active()?)
}

fn look(
    tx: &mut Tx,
    prefix: &str,
    id: &AccountId,
    request: Option<&OpenAccount>,
) -> Outcome<Looked> {
    let is_new = request.map_or(Ok(false), |request| open_if_absent(tx, request))?;
    let record = tx.account(id)?;
    let unusable = refusal_apart(check_usable(tx, &record))?.err();
    // Any prefix may have given it its opening balance.
    let ending = format!("/{}", opening_id(id));
    let (earliest, opening) =
        tx.first_dates(&record, &[prefix, &ending].concat(), |key, kind| {
            &**kind == OPENING_KIND && key.ends_with(&ending)
        })?;
    Ok(Looked { record, is_new, unusable, earliest, opening })
}

fn store(tx: &mut Tx, prefix: &Label, batch: &Batch) -> Outcome<()> {
    let ids = || batch.accounts.iter().map(|(id, _)| id);
    // One query serves all three, and nothing is posted before it has.
    let series = series_of(tx, prefix);
    let opened = tx.each(&batch.opened, |tx, request| open_if_absent(tx, request));
    let loaded = tx.prefetch_for_posting(ids());
    let (before, ..) = (series?, opened?, loaded?);
    tx.each(&batch.accounts, |tx, (id, currency)| {
        let account = tx.account(id)?;
        account.check_currency(currency)?;
        check_usable(tx, &account)
    })?;

    let posted = tx.post_past(batch.transactions.iter().map(|(_, past)| past), ids())?;
    let mut series = before;
    for ((part, _), posted) in batch.transactions.iter().zip(posted) {
        series[*part as usize].stored += u64::from(posted);
    }
    if series != before {
        tx.put(LoadRecord { prefix: prefix.clone(), series });
    }
    Ok(())
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Each cell was checked as it was read.
impl Fields for Job {
    fn visit(&self, _: &mut dyn FnMut(&'static str, &dyn AnyField)) {}
}

impl Operation<Answer> for Job {
    fn name(&self) -> &'static str {
        "load"
    }

    fn mode(&self) -> Mode {
        match self {
            Self::Start { .. } | Self::Look { .. } | Self::Compare(_) => Mode::Read,
            Self::Begin { .. } | Self::Store { .. } => Mode::Write,
        }
    }

    fn fields(&self) -> Result<&dyn Fields, Error> {
        Ok(self)
    }

    fn run(&self, tx: &mut Tx, _: Option<&KeyedCall>) -> Outcome<Completed<Answer>> {
        Ok(Completed { reply: self.answer(tx)?, subject: String::new() })
    }

    fn replay(&self, tx: &mut Tx, _: &str) -> Outcome<Answer> {
        self.answer(tx)
    }

    fn scan(&self) -> Option<Scan<Answer>> {
        None
    }
}
