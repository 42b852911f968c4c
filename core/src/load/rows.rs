//! Turns the rows of the files into accounts and transactions. It knows nothing of the book.

use std::collections::BTreeSet;
use std::mem::{Discriminant, discriminant};

use super::amount::{WrittenAmount, may_mean};
use super::file::{Cells, Fault, File, checked, join, negated};
use super::findings::{Findings, Place, Tally};
use super::header::{Column, Form};
use super::layout::{Layout, RowKind, lone_phrase};
use super::series::Part;
use super::table::Row;
use super::{Context, account_type};
use crate::ledger::{AccountId, AccountType, CurrencyCode, OpenAccount};
use crate::{Amount, Key, Label, Metadata, Text, Time};

/// An old ledger's words for a transaction that moved no money.
const UNPOSTED: &str =
    "pending failed declined rejected cancelled canceled void voided draft expired";

/// A long report has a footer on every page.
const MAX_QUOTED_REMARKS: usize = 20;

/// Leaves room for the other notes.
const MAX_QUOTED_TOTALS: usize = 500;

/// With a currency's code, the account that takes the other side of each opening balance.
pub(super) const OPENING_BALANCES: &str = "opening-balances:";

pub(super) const OPENING_KIND: &str = "opening_balance";

/// What follows the prefix in the key of an account's opening balance.
pub(super) fn opening_id(account: &str) -> String {
    format!("opening/{account}")
}

pub(super) enum Item {
    /// Without a place it is the other side of the opening balances.
    Account(Option<Place>, Box<OpenAccount>),
    Transaction(WrittenTransaction),
}

pub(super) struct WrittenTransaction {
    pub place: Place,
    pub part: Part,
    pub key: Key,
    pub effective_at: Time,
    pub legs: Vec<WrittenLeg>,
    pub kind: Option<Label>,
    pub reason: Option<Text>,
    pub metadata: Metadata,
}

pub(super) struct WrittenLeg {
    pub line: u64,
    pub account: AccountId,
    pub amount: Amount,
    /// The currency that the row names, or nothing.
    pub currency: String,
}

/// One reading of all the files.
#[derive(Default)]
pub(super) struct Rows {
    pub items: Vec<Item>,
    /// The id of the journal's transaction whose legs are being read. After a problem the
    /// transaction itself is dropped.
    unfinished: Option<(String, Option<WrittenTransaction>)>,
    /// Whether a further leg of that transaction has left its date empty.
    omits_dates: bool,
    /// How many transfers have had no id.
    pub numbered: u64,
    /// The currencies that have opening balances.
    opened: BTreeSet<CurrencyCode>,
    told: Vec<(u32, Discriminant<Fault>)>,
    zeros: Tally,
    layout: Layout,
    totals: Tally,
    /// Among the accounts, the rows that are named as totals, and what became of each.
    named_totals: Vec<(Place, String)>,
    remarks: Vec<(Place, String)>,
    more_remarks: Tally,
    own_dates: Tally,
    bare_names: Tally,
    pub has_local_times: bool,
}

impl Rows {
    pub(super) fn read(
        &mut self,
        file: &File,
        row: Row,
        context: &Context,
        findings: &mut Findings,
    ) {
        let (cells, place) = (Cells { file, row }, Place { file: file.index, line: row.line });
        let names = &file.header.names;
        let read = if row.cells().zip(names).all(|(cell, name)| cell == name) {
            // The header again, from a new page or from files that were joined.
            Ok(())
        } else if row.is_wider_than(names.len()) {
            Err("it has more cells than the header: quote a cell that has the separator"
                .to_owned()
                .into())
        } else if row.swallows_rows(file.header.separator, names.len()) {
            Err("a quote opens here, and the next rows are inside it".to_owned().into())
        } else {
            self.layout.kind_of(cells).and_then(|kind| {
                match (kind, file.header.form) {
                    (RowKind::Data, Form::Accounts) => self.account(cells, place, context)?,
                    (RowKind::Data, Form::Transfers) => self.transfer(cells, place, context)?,
                    (RowKind::Data, Form::Journal) => self.leg(cells, place, context)?,
                    (RowKind::AccountLikeTotal(name), _) => {
                        let note = "is loaded as an account: remove it if it is a total";
                        self.named_totals.push((place, format!("\"{name:.64}\" {note}")));
                        self.account(cells, place, context)?;
                    }
                    (RowKind::Total(name) | RowKind::Subtotal(Some(name)), Form::Accounts)
                        if self.named_totals.len() < MAX_QUOTED_TOTALS =>
                    {
                        let note = "is a total, and is left out";
                        self.named_totals.push((place, format!("\"{name:.64}\" {note}")));
                    }
                    (RowKind::Total(_), _) => self.totals.add(place),
                    (RowKind::Subtotal(_), _) => {
                        self.flush();
                        self.totals.add(place);
                    }
                    (RowKind::Remark(text), _) => {
                        // It may be a heading, and the legs below are then not those of the id above.
                        if file.header.index(Column::Id) == Some(0) {
                            self.flush();
                        }
                        match self.remarks.len() < MAX_QUOTED_REMARKS {
                            true => self.remarks.push((place, format!("{text:.64}"))),
                            false => self.more_remarks.add(place),
                        }
                    }
                }
                Ok(())
            })
        };
        let Err(fault) = read else { return };
        self.unfinished.iter_mut().for_each(|(_, transaction)| *transaction = None);
        let kind = (file.index, discriminant(&fault));
        match fault {
            Fault::Plain(text) => findings.problem(place, text),
            _ if self.told.contains(&kind) => {}
            Fault::AmbiguousDate(text) | Fault::AmbiguousAmount(text) | Fault::Missing(text) => {
                self.told.push(kind);
                findings.problem(place, text);
            }
        }
    }

    /// Ends the transaction whose legs were being read.
    pub(super) fn flush(&mut self) {
        if let Some((_, Some(transaction))) = self.unfinished.take() {
            self.push(transaction);
        }
    }

    pub(super) fn note(&self, findings: &mut Findings) {
        self.zeros.note(findings, "it moves nothing, and is left out");
        self.totals.note(findings, "it is a total, and is left out");
        for (place, text) in &self.remarks {
            findings.note(*place, format_args!("\"{text}\" is a remark, and is left out"));
        }
        self.more_remarks.note(findings, "it is a remark, and is left out");
        self.own_dates.note(findings, "its balance has the date in its row, not that of --as-of");
        self.bare_names.note(findings, "it is loaded as an account: remove it if it is a remark");
        self.named_totals.iter().for_each(|(place, text)| findings.note(*place, text));
    }

    fn push(&mut self, mut transaction: WrittenTransaction) {
        transaction.legs.retain(|leg| leg.amount.signum() != 0);
        match transaction.legs.is_empty() {
            true => self.zeros.add(transaction.place),
            false => self.items.push(Item::Transaction(transaction)),
        }
    }

    fn time(&mut self, cells: Cells, context: &Context) -> Result<Time, Fault> {
        let written = cells.time(&context.settings)?;
        self.has_local_times |= written.is_local;
        Ok(written.time)
    }

    fn account(&mut self, cells: Cells, place: Place, context: &Context) -> Result<(), Fault> {
        // One word may be an account or a remark.
        if cells.file.header.names.len() > 1 && cells.row.cells().nth(1).is_none() {
            return Err("it has one cell, and the header has more".to_owned().into());
        }
        if lone_phrase(cells).is_some_and(|text| text.split_whitespace().count() > 2) {
            self.bare_names.add(place);
        }
        cells.check_unrounded(Column::Account)?;
        let id: AccountId = cells.required(Column::Account)?;
        let balance = cells.change(Column::Balance);
        let written = balance.as_ref().ok().and_then(Option::as_ref);
        written.inspect(|it| self.layout.add(it.amount));
        let unit = written.map_or("", |it| it.unit);
        let named = context.currency(cells.text(Column::Currency), unit);
        let unknown =
            || Fault::Missing("it names no currency: add a column, or give --currency".into());
        let mut account = OpenAccount::new(&id, named.ok_or_else(unknown)?);
        let settings = read_settings(cells, &mut account);
        let (currency, r#type) = (account.currency.clone(), account.r#type);
        // Even after a problem, so that the history does not find the account missing.
        self.items.push(Item::Account(Some(place), account.into()));
        settings?;

        let Some(WrittenAmount { amount, unit }) = balance?.filter(|it| it.amount.signum() != 0)
        else {
            return Ok(());
        };
        if is_debited(r#type) && amount.signum() > 0 && cells.file.header.has(Column::Balance) {
            let problem = "would be a credit, which an asset or an expense seldom has: \
                           give the balances in two columns, debit and credit";
            return Err(Fault::Missing(cells.fault(Column::Balance, problem)));
        }
        let undated = || Fault::Missing("its balance has no date: give --as-of".into());
        let as_of = match cells.text(Column::Date) {
            "" => context.as_of.ok_or_else(undated)?,
            _ => cells.time(&context.settings)?,
        };
        self.has_local_times |= as_of.is_local;
        let effective_at = context.opening_time(as_of);
        if context.as_of.is_some_and(|given| context.opening_time(given) != effective_at) {
            self.own_dates.add(place);
        }
        let other = AccountId::from(format!("{OPENING_BALANCES}{currency}"));
        if self.opened.insert(currency.clone()) {
            let account = OpenAccount::new(&other, currency).allow_negative(true);
            self.items.push(Item::Account(None, account.r#type(AccountType::Equity).into()));
        }
        let key = context.key(&opening_id(&id))?;
        let legs = [(other, negated(amount)), (id, amount)];
        let legs = legs.map(|(account, amount)| WrittenLeg {
            line: place.line,
            account,
            amount,
            currency: unit.into(),
        });
        self.push(WrittenTransaction {
            place,
            part: Part::Openings,
            key,
            effective_at,
            legs: legs.into(),
            kind: Some(OPENING_KIND.into()),
            reason: None,
            metadata: Metadata::default(),
        });
        Ok(())
    }

    /// A transaction of the history, without its legs.
    fn begin(
        &mut self,
        cells: Cells,
        place: Place,
        id: &str,
        context: &Context,
    ) -> Result<WrittenTransaction, Fault> {
        cells.check_unrounded(Column::Id)?;
        if id.is_empty() {
            let hint = "each transaction needs an id of its own";
            return Err(format!("{}: {hint}", cells.fault(Column::Id, "")).into());
        }
        Ok(WrittenTransaction {
            place,
            part: Part::History,
            key: context.key(id)?,
            effective_at: self.time(cells, context)?,
            legs: Vec::with_capacity(2),
            kind: cells.optional(Column::Kind)?,
            reason: cells.optional(Column::Reason)?,
            metadata: posted_metadata(cells)?,
        })
    }

    fn transfer(&mut self, cells: Cells, place: Place, context: &Context) -> Result<(), Fault> {
        let mut transaction = if cells.file.header.has(Column::Id) {
            self.begin(cells, place, plain_id(cells.text(Column::Id)), context)?
        } else {
            self.numbered += 1;
            self.begin(cells, place, &format!("#{}", self.numbered), context)?
        };
        let amount = cells.amount(Column::Amount)?;
        if amount.is_none() && cells.text(Column::Amount).is_empty() {
            return Err(cells.fault(Column::Amount, "").into());
        }
        let WrittenAmount { amount, unit } =
            amount.unwrap_or(WrittenAmount { amount: 0.into(), unit: "" });
        self.layout.add(amount);
        for (column, amount) in [(Column::Source, negated(amount)), (Column::Destination, amount)] {
            let (account, currency) = (cells.required(column)?, cells.currency(unit)?.into());
            transaction.legs.push(WrittenLeg { line: place.line, account, amount, currency });
        }
        if cells.text(Column::Source) == cells.text(Column::Destination) {
            return Err(cells.fault(Column::Destination, "is also the account that pays").into());
        }
        self.push(transaction);
        Ok(())
    }

    /// A row with no id belongs to the transaction above it, as accounting programs print them.
    fn leg(&mut self, cells: Cells, place: Place, context: &Context) -> Result<(), Fault> {
        let id = plain_id(cells.text(Column::Id));
        let is_dated = !cells.text(Column::Date).is_empty();
        // Where only first legs have dates, a date begins a transaction even if it lacks an id.
        let is_further = id.is_empty() && !(is_dated && self.omits_dates);
        if self
            .unfinished
            .as_ref()
            .is_some_and(|(above, _)| is_further || id == above && !id.is_empty())
        {
            self.omits_dates |= !is_dated && !cells.text(Column::Account).is_empty();
            let time = is_dated.then(|| self.time(cells, context));
            if let (time, Some((_, Some(transaction)))) = (time.transpose()?, &mut self.unfinished)
            {
                add_details(transaction, cells, time)?;
            }
        } else {
            self.flush();
            (self.unfinished, self.omits_dates) = (Some((id.into(), None)), false);
            self.unfinished = Some((id.into(), Some(self.begin(cells, place, id, context)?)));
        }
        let Some(WrittenAmount { mut amount, unit }) = cells.change(Column::Amount)? else {
            // A line of description, or an account that took no part.
            return Ok(());
        };
        if cells.file.header.has(Column::Side) && cells.file.header.has(Column::Amount) {
            amount = match &*cells.text(Column::Side).to_ascii_lowercase() {
                _ if amount.signum() < 0 => {
                    return Err(cells.fault(Column::Amount, "has a sign as well as a side").into());
                }
                "debit" | "dr" | "d" => negated(amount),
                "credit" | "cr" | "c" => amount,
                _ => return Err(cells.fault(Column::Side, "must be debit or credit").into()),
            };
        }
        self.layout.add(amount);
        let (account, currency) = (cells.required(Column::Account)?, cells.currency(unit)?.into());
        if let Some((_, Some(transaction))) = &mut self.unfinished {
            if transaction.legs.len() == crate::wire::MAX_ITEMS {
                return Err("its transaction has more than 1,000 legs".to_owned().into());
            }
            transaction.legs.push(WrittenLeg { line: place.line, account, amount, currency });
        }
        Ok(())
    }
}

/// A spreadsheet saves `0017` as `17`, and pandas as `17.0`. All three must give one key.
fn plain_id(id: &str) -> &str {
    let digits = id.strip_suffix(".0").unwrap_or(id);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return id;
    }
    &digits[digits.find(|digit| digit != '0').unwrap_or(digits.len() - 1)..]
}

/// Refuses a row whose status says that it moved no money.
fn posted_metadata(cells: Cells) -> Result<Metadata, Fault> {
    let metadata = cells.metadata()?;
    let unposted = metadata.iter().find(|(name, value)| {
        ["status", "state"].iter().any(|it| it.eq_ignore_ascii_case(name))
            && UNPOSTED.split(' ').any(|word| word.eq_ignore_ascii_case(value))
    });
    match unposted {
        Some((name, value)) => {
            Err(format!("{name} is \"{value}\": remove the rows that moved no money").into())
        }
        None => Ok(metadata),
    }
}

/// Takes in what a further leg says of its transaction.
fn add_details(
    transaction: &mut WrittenTransaction,
    cells: Cells,
    time: Option<Time>,
) -> Result<(), Fault> {
    if time.is_some_and(|time| time != transaction.effective_at) {
        let problem = format_args!(
            "differs from that of line {}, in the same transaction",
            transaction.place.line
        );
        return Err(cells.fault(Column::Date, problem).into());
    }
    let joined = |known: Option<&str>, column| {
        let mut text = known.unwrap_or_default().to_owned();
        (!cells.text(column).is_empty()).then(|| (join(&mut text, cells.text(column)), text).1)
    };
    let too_long = |problem| format!("together with the legs above, its text {problem}");
    if let Some(kind) = joined(transaction.kind.as_deref(), Column::Kind) {
        transaction.kind = Some(checked(kind.into()).map_err(too_long)?);
    }
    if let Some(reason) = joined(transaction.reason.as_deref(), Column::Reason) {
        transaction.reason = Some(checked(reason.into()).map_err(too_long)?);
    }
    let mut pairs = (*transaction.metadata).clone();
    for (name, text) in posted_metadata(cells)?.iter() {
        join(pairs.entry(name.clone()).or_default(), text);
    }
    transaction.metadata = checked(pairs.into()).map_err(too_long)?;
    Ok(())
}

/// Whether such an account normally has a debit balance, which is negative.
fn is_debited(r#type: Option<AccountType>) -> bool {
    matches!(r#type, Some(AccountType::Asset | AccountType::Expense))
}

fn read_settings(cells: Cells, account: &mut OpenAccount) -> Result<(), Fault> {
    let problem = "must be asset, liability, equity, revenue or expense";
    account.r#type = match cells.text(Column::Type) {
        "" => None,
        name => Some(account_type::read(name).ok_or_else(|| cells.fault(Column::Type, problem))?),
    };
    let limit = |column| match cells.amount(column)? {
        Some(limit) if !may_mean(limit.unit, &account.currency) => {
            Err(Fault::from(cells.fault(column, format_args!("is not in {}", account.currency))))
        }
        limit => Ok(limit.map(|limit| limit.amount)),
    };
    (account.overdraft_limit, account.max_balance) =
        (limit(Column::OverdraftLimit)?, limit(Column::MaxBalance)?);
    account.allow_negative = Some(match &*cells.text(Column::AllowNegative).to_ascii_lowercase() {
        "" => is_debited(account.r#type) && account.overdraft_limit.is_none(),
        "yes" | "y" | "true" | "t" | "1" | "1.0" | "x" => true,
        "no" | "n" | "false" | "f" | "0" | "0.0" => false,
        _ => return Err(cells.fault(Column::AllowNegative, "must be yes or no").into()),
    });
    (account.owner, account.metadata) = (cells.optional(Column::Owner)?, Some(cells.metadata()?));
    Ok(())
}
