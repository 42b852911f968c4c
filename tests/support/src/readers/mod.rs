//! What the fuzzer feeds, and what must hold of any input. `tests/fuzz/` wraps this in libFuzzer.

mod load;
mod signed;
mod workbook;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::str::FromStr;

use holdbook::driver::DatabaseUrl;
use holdbook::ticketing::{FindBestSeats, ParsePlan, RenderPlan, SeatPlan};
use holdbook::{Advance, Amount, Audit, Book, Money, Time, ticketing};

use crate::{Exchange, Moment, moments};

const TABLE: &str =
    "Block,Row,Seat,Column,Depth,Category,Wheelchair\nA,1,1,1,1,a,x\nA,1,2,3,1,a,\n";
const DRAWING: &str = "Zone;Row;Seat;X;Y\nA;1;1;0;0\nA;1;2;1.5;0\nA;2;1;0;2\nA;2;2;9;2\n";
const RANGES: &str =
    "Hall\n\nLevel\tSection\tRow\tSeats\n1\tA\tA\t1-9 odd, 2 to 8 even\n\t\tB\tB01~B12\n";
const CHART: &str = "Stalls\n,1,2,,3\nA,A1,A2,,A3\n\nB,x,x,,x\nStage\n";
const PRETIX: &str = r#"{"zones": [{"name": "A", "position": {"x": 0, "y": 0}, "rows": [
{"row_number": "1", "position": {"x": 0, "y": 0}, "seats": [
{"seat_guid": "a", "seat_number": "1", "position": {"x": 0, "y": 0}, "category": "c"},
{"seat_guid": "b", "seat_number": "2", "position": {"x": 25, "y": 1.5}, "category": "c"}]},
{"row_number": "2", "seats": [
{"seat_guid": "c", "seat_number": "1", "position": {"x": 0, "y": 30}, "category": "c"}]}]}]}"#;
const AMOUNTS: [&str; 3] = ["-12.50", "1.5e-7", "2026-01-01T00:00:00.5+09:00"];
const URLS: [&str; 4] = [
    "sqlite:///a%20b/c.db",
    "postgresql+psycopg://me:secret@[::1]:5432/shop?sslmode=verify-full&sslrootcert=ca.pem&schema=a",
    "postgres:///shop?host=/run/postgresql&options=-c%20search_path%3Da",
    r#"mysql://me:secret@db.example/shop?ssl={"rejectUnauthorized":true}&charset=utf8mb4"#,
];
/// Longer exports slow the fuzzer down more than they teach it.
const MAX_EXPORT: usize = 12_000;

/// One of the project's readers.
pub enum Reader {
    /// A JSON call or a node's answer. The input's first line picks the scenario's step to vary.
    Call(Vec<Moment>),
    /// Amounts and times.
    Amount,
    /// Seating plans in CSV and from pretix.
    Plan,
    /// Seating plans in a workbook.
    Workbook,
    /// Exports.
    Import,
    /// The files of `holdbook load`.
    Load,
    /// What a signer gives for XRPL, Solana and ERC-4337.
    Signed,
    /// The URLs of databases.
    Url,
}

fn hears_a_node(step: &Exchange) -> bool {
    step.call.starts_with("chain.report_")
        || (step.book.is_none() && step.call.starts_with("chain."))
}

/// The wanted calls whose books are small, and the first of each operation whatever its book.
fn quick(wanted: impl FnMut(&Exchange) -> bool) -> Result<Vec<Moment>, String> {
    let (mut moments, mut seen) = (moments(wanted)?, BTreeSet::new());
    moments.retain(|it| {
        seen.insert(it.step.call.clone())
            || it.before.as_ref().is_none_or(|export| export.len() < 3 * MAX_EXPORT)
    });
    Ok(moments)
}

impl Reader {
    /// By one of the names in `make/simulator.mk`.
    pub fn named(name: &str) -> Result<Self, String> {
        let mut seen = BTreeSet::new();
        Ok(match name {
            "call" => {
                Self::Call(quick(|step| !hears_a_node(step) && seen.insert(step.call.clone()))?)
            }
            "answer" => Self::Call(quick(hears_a_node)?),
            "amount" => Self::Amount,
            "plan" => Self::Plan,
            "workbook" => Self::Workbook,
            "import" => Self::Import,
            "load" => Self::Load,
            "signed" => Self::Signed,
            "url" => Self::Url,
            _ => return Err(format!("there is no reader {name}")),
        })
    }

    /// Sound inputs to start from.
    pub fn samples(&self) -> Result<Vec<String>, String> {
        Ok(match self {
            Self::Call(moments) => {
                moments.iter().map(|it| format!("{}\n{}", it.name, it.step.input)).collect()
            }
            Self::Amount => AMOUNTS.map(String::from).into(),
            Self::Plan => [TABLE, DRAWING, RANGES, CHART, PRETIX].map(String::from).into(),
            Self::Workbook => vec![workbook::SAMPLE.into()],
            Self::Load => load::SAMPLES.map(String::from).into(),
            Self::Signed => signed::samples(),
            Self::Url => URLS.map(String::from).into(),
            Self::Import => {
                let mut seen = BTreeSet::new();
                let first = moments(|step| seen.insert(step.call.clone()))?;
                let exports = first.into_iter().filter_map(|moment| moment.before);
                exports.filter(|export| export.len() < MAX_EXPORT).collect()
            }
        })
    }

    /// Panics or gives an error if the input shows a fault.
    pub fn feed(&self, text: &str) -> Result<(), String> {
        match self {
            Self::Call(moments) => {
                let (name, input) = text.split_once('\n').unwrap_or_default();
                moments.iter().find(|it| it.name == name).map_or(Ok(()), |it| call(it, input))
            }
            Self::Amount => {
                reads_back::<Amount>(text)?;
                reads_back::<Money>(text)?;

                reads_back::<Time>(text)
            }
            Self::Plan => ticketing::parse_plan(ParsePlan::new(text)).map_or(Ok(()), plan),
            Self::Workbook => workbook::read(text)?.map_or(Ok(()), plan),
            Self::Load => load::feed(text),
            Self::Signed => {
                signed::feed(text);
                Ok(())
            }
            Self::Url => {
                drop(DatabaseUrl::parse(text, "url", &|_| None, &|_| false));
                Ok(())
            }
            Self::Import => {
                import(text);
                Ok(())
            }
        }
    }
}

/// No input passes for a fault of the book, and none that is accepted spoils it.
fn call(moment: &Moment, input: &str) -> Result<(), String> {
    // Most of what a fuzzer tries is not JSON, which needs no book to be refused.
    let is_json = serde_json::from_str::<&serde_json::value::RawValue>(input).is_ok();
    let mut book = if is_json { moment.book()? } else { None };
    let result = moment.call(&mut book, input)?;
    if result["error"]["status"].as_i64() >= Some(500) {
        return Err(result.to_string());
    }
    let Some(mut book) = book.filter(|_| result.get("ok").is_some()) else { return Ok(()) };
    let audit = book.call("audit", "{}", moment.step.at + 86_400_000);
    if audit.starts_with(r#"{"ok":{"ok":true"#) { Ok(()) } else { Err(audit) }
}

fn reads_back<T: FromStr + Display + PartialEq>(text: &str) -> Result<(), String> {
    let Ok(value) = text.parse::<T>() else { return Ok(()) };
    let written = value.to_string();
    if written.parse().ok() == Some(value) { Ok(()) } else { Err(format!("it became {written}")) }
}

/// A plan that was read can be drawn and searched.
fn plan(plan: SeatPlan) -> Result<(), String> {
    let block = plan.seats.first().ok_or("it has no seats")?.block.clone();
    let party = FindBestSeats::new(plan.clone(), block, 2).allow_split(true);
    ticketing::best_seats(party).map_err(|error| error.to_string())?;
    ticketing::render_plan(RenderPlan::new(plan)).map(drop).map_err(|error| error.to_string())
}

/// An export that was read may describe a damaged book, which its audit must be able to say.
fn import(text: &str) {
    drop(Book::import(text.lines()));
    let Ok(mut book) = Book::import_unverified(text.lines()) else { return };
    drop(book.execute(Time::default(), &Audit::new().into()));
    drop(book.execute(Time::from_millis(4_000_000_000_000), &Advance::new().into()));
}
