//! Finds a file's header below any title, and decides from it what the file holds.

use super::table::Table;

/// How many lines of title may stand above the header.
const MAX_TITLE_LINES: usize = 100;

pub(super) const SEPARATORS: [u8; 4] = *b",;\t|";

/// Headings that tell a journal from a list of balances, even if it has no column of ids.
const JOURNAL_HEADINGS: &str = "memodescription narration transactiontype transactiondate postingdate bookingdate valuedate postedat";

/// What a row of a file is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// An account, perhaps with its opening balance.
    Accounts,
    /// A transaction from one account to another.
    Transfers,
    /// One leg of a transaction.
    Journal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    Account,
    Source,
    Destination,
    Id,
    Date,
    Time,
    Balance,
    Amount,
    Debit,
    Credit,
    Side,
    Currency,
    Kind,
    Reason,
    Type,
    Owner,
    AllowNegative,
    OverdraftLimit,
    MaxBalance,
    Metadata,
}

use Column::{
    Account, AllowNegative, Amount, Balance, Credit, Currency, Date, Debit, Destination, Id, Kind,
    MaxBalance, Metadata, OverdraftLimit, Owner, Reason, Side, Source, Time, Type,
};

/// The columns that hold amounts.
pub(super) const AMOUNTS: [Column; 6] =
    [Balance, Amount, Debit, Credit, OverdraftLimit, MaxBalance];

impl Column {
    /// Its headings, without case, spaces or punctuation. Of several, the first is used.
    fn headings(self, form: Form) -> &'static str {
        match self {
            Account if form == Form::Accounts => {
                "account accountid accountcode accountnumber accountno id code accountname name"
            }
            Account => "account accountid accountcode accountnumber accountno accountname",
            Source => "source from sourceaccount fromaccount debitaccount payer",
            Destination => "destination to destinationaccount toaccount creditaccount payee",
            Id if form == Form::Journal => {
                "transaction transactionid txid txnid journalid journalno journalnumber journal \
                 transactionno transactionnumber trans transno entry entryno entrynumber voucher \
                 voucherno vouchernumber entryid id key number no num documentno documentnumber \
                 docno docnumber reference ref"
            }
            Id => "transaction transactionid txid txnid transferid id key number no num",
            // Not such as `created_at`, which is when the account was opened.
            Date if form == Form::Accounts => {
                "asof asofdate balancedate openingbalancedate effectiveat effectivedate date"
            }
            Date => {
                "effectiveat effectivedate date asof postingdate transactiondate bookingdate \
                 valuedate postedat datetime timestamp createdat at time"
            }
            Time => "time",
            Balance => "openingbalance opening balance amount",
            Amount => "amount value",
            Debit => "debit debits dr debitamount",
            Credit => "credit credits cr creditamount",
            Side => "direction side drcr debitcredit dc",
            Currency => "currency currencycode ccy",
            Kind => "kind type transactiontype category",
            Reason => "reason description memo memodescription narration note details",
            Type => "type accounttype",
            Owner => "owner",
            AllowNegative => "allownegative",
            OverdraftLimit => "overdraftlimit",
            MaxBalance => "maxbalance",
            Metadata => "metadata",
        }
    }
}

impl Form {
    fn columns(self) -> &'static [Column] {
        match self {
            Self::Accounts => &[
                Account,
                Date,
                Balance,
                Debit,
                Credit,
                Currency,
                Type,
                Owner,
                AllowNegative,
                OverdraftLimit,
                MaxBalance,
                Metadata,
            ],
            Self::Transfers => {
                &[Source, Destination, Id, Date, Time, Amount, Currency, Kind, Reason, Metadata]
            }
            Self::Journal => &[
                Account, Id, Date, Time, Amount, Debit, Credit, Side, Currency, Kind, Reason,
                Metadata,
            ],
        }
    }
}

pub(super) struct Header {
    pub form: Form,
    pub separator: u8,
    pub line: u64,
    /// The byte at which the rows begin.
    pub end: usize,
    pub names: Vec<String>,
    columns: [Option<usize>; Metadata as usize + 1],
    /// The other columns, which become metadata.
    pub others: Vec<usize>,
}

/// Lower case, with nothing but letters and digits, and without a remark in brackets.
pub(super) fn simplified(name: &str) -> String {
    let name = name.split(['(', '[']).next().unwrap_or_default();
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

impl Header {
    /// `text` is the start of a file. The error has the line of the likeliest header.
    pub(super) fn find(text: &str) -> Result<Self, (u64, String)> {
        let (mut best, mut end) = (None::<Self>, 0);
        for (line, written) in (1..).zip(text.split_inclusive('\n')).take(MAX_TITLE_LINES + 1) {
            end += written.len();
            for separator in SEPARATORS {
                let (mut names, mut table) = (Vec::new(), Table::new(separator, line));
                for piece in [written, ""] {
                    // A line with a quote left open is no header, and gives no names.
                    let _ = table.read(piece, |row| names.extend(row.cells().map(String::from)));
                }
                names
                    .truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |i| i + 1));
                let header = Self::of(names, separator, line, end);
                if best.as_ref().is_none_or(|best| header.rank() > best.rank()) {
                    best = Some(header);
                }
            }
        }
        let header = best.filter(|best| !best.names.is_empty());
        let header = header.ok_or((1, "the file is empty".into()))?;
        header.check().map_err(|problem| (header.line, problem))?;
        Ok(header)
    }

    fn rank(&self) -> (usize, bool) {
        (self.columns.iter().flatten().count(), !self.names.is_empty())
    }

    fn of(names: Vec<String>, separator: u8, line: u64, end: usize) -> Self {
        let simple = Vec::from_iter(names.iter().map(|name| simplified(name)));
        let read_as = |form: Form| {
            let mut columns = [None; Metadata as usize + 1];
            for column in form.columns() {
                let mut headings = column.headings(form).split(' ');
                let index = headings.find_map(|heading| simple.iter().position(|it| it == heading));
                columns[*column as usize] = index.filter(|index| !columns.contains(&Some(*index)));
            }
            let others = (0..names.len()).filter(|index| {
                !columns.contains(&Some(*index))
                    && !["", "balance", "runningbalance"].contains(&&*simple[*index])
                    || (simple[*index].is_empty() && !names[*index].is_empty())
            });
            let (others, names) = (others.collect(), names.clone());
            Self { form, separator, line, end, names, columns, others }
        };
        let [accounts, transfers, journal] =
            [Form::Accounts, Form::Transfers, Form::Journal].map(read_as);
        let has_balances = accounts.has_any(&[Balance, Debit, Credit]);
        let is_history = JOURNAL_HEADINGS.split(' ').any(|it| simple.iter().any(|name| name == it));
        if transfers.has_any(&[Source, Destination]) && !journal.has(Account) {
            transfers
        } else if journal.has(Date) && (journal.has(Amount) || !has_balances || is_history)
            || journal.has(Account) && journal.has(Id) && journal.has_any(&[Amount, Debit, Credit])
        {
            // A list of accounts may have the date on which each was made.
            let is_list =
                !journal.has_any(&[Amount, Debit, Credit]) && accounts.has_any(&[Type, Owner]);
            if is_list { accounts } else { journal }
        } else {
            accounts
        }
    }

    fn check(&self) -> Result<(), String> {
        let required: &[(&[Column], &str)] = match self.form {
            Form::Accounts => &[(&[Account], "account")],
            Form::Transfers => &[
                (&[Date], "date"),
                (&[Source], "from"),
                (&[Destination], "to"),
                (&[Amount], "amount"),
            ],
            Form::Journal => &[
                (&[Id], "transaction"),
                (&[Date], "date"),
                (&[Account], "account"),
                (&[Amount, Debit, Credit], "amount"),
            ],
        };
        let missing = required.iter().filter(|(columns, _)| !self.has_any(columns));
        let missing = Vec::from_iter(missing.map(|(_, name)| *name)).join(", ");
        if !missing.is_empty() {
            return Err(format!(
                "the header lacks {missing}. Accounts need \"account\", and may have \"balance\"; \
                 transfers need \"date, from, to, amount\"; a journal needs \"transaction, date, \
                 account, debit, credit\""
            ));
        }
        if self.has_any(&[Balance, Amount]) && self.has_any(&[Debit, Credit]) {
            return Err("it has both an amount and debit or credit: remove one".into());
        }
        let is_repeat = |(index, name): &(usize, &String)| {
            let same = |other: &String| {
                other == *name
                    || (!simplified(name).is_empty() && simplified(other) == simplified(name))
            };
            !name.is_empty() && self.names[..*index].iter().any(same)
        };
        match self.names.iter().enumerate().find(is_repeat) {
            Some((_, name)) => Err(format!("it has \"{name:.64}\" twice: remove or rename one")),
            None => Ok(()),
        }
    }

    pub(super) fn index(&self, column: Column) -> Option<usize> {
        self.columns[column as usize]
    }

    pub(super) fn has(&self, column: Column) -> bool {
        self.index(column).is_some()
    }

    fn has_any(&self, columns: &[Column]) -> bool {
        columns.iter().any(|column| self.has(*column))
    }

    /// The heading as the file spells it.
    pub(super) fn name(&self, column: Column) -> &str {
        self.index(column).map_or("", |index| &self.names[index])
    }
}
