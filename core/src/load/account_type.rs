//! The account types of accounting programs, each as one of the book's five.

use super::header::{simplified, words};
use crate::ledger::AccountType::{self, Asset, Equity, Expense, Liability, Revenue};

/// In the singular and [`simplified`]. Words such as `savings`, `current` and `credit` are left out,
/// since they mean an asset to a customer and a liability to a bank, or the reverse.
const NAMES: [(AccountType, &str); 5] = [
    (
        Asset,
        "bank cash bankandcash cashatbankandinhand cashandcashequivalent receivable debtor \
         accountsreceivable accountreceivable unbilledreceivable inventory prepayment \
         prepaidexpense deferredexpense",
    ),
    (
        Liability,
        "payable creditor accountspayable accountpayable creditcard deferredrevenue currliab termliab",
    ),
    (
        Equity,
        "retainedearning currentyearearning netassetswithdonorrestriction \
         netassetswithoutdonorrestriction",
    ),
    (Revenue, "revenue income otherincome sale"),
    (
        Expense,
        "expense otherexpense overhead depreciation directcost costofgoodssold cogs costofsale \
         costofrevenue",
    ),
];

/// The words that may stand before an asset or a liability. Others can change what it is, as in
/// `Gain on sale of assets`.
const QUALIFIERS: &str = "other non current fixed long short term tangible intangible financial \
                          deferred tax accrued prepaid lease contract capital liquid bank cash payroll";

/// The endings of such names as `Other Current Liabilities`, each with the words that may precede it.
const ENDINGS: [(AccountType, &str, &str); 5] = [
    (Asset, "asset", QUALIFIERS),
    (Liability, "liability", QUALIFIERS),
    (Liability, "liabilitie", QUALIFIERS),
    (Equity, "equity", "other owner shareholder stockholder partner member opening balance s"),
    // A nonprofit's equity.
    (Equity, "netasset", "other temporarily permanently restricted unrestricted"),
];

pub(super) fn read(cell: &str) -> Option<AccountType> {
    let r#type = named(cell)?;
    // A remark in brackets can undo the name: a contra account has the balance of the other side.
    let remark = cell.split_once(['(', '[']).map_or("", |(_, remark)| remark);
    let contradicts = |word: &str| {
        word.eq_ignore_ascii_case("contra") || named(word).is_some_and(|it| it != r#type)
    };
    (!words(remark).any(contradicts)).then_some(r#type)
}

fn named(text: &str) -> Option<AccountType> {
    let name = simplified(text);
    let singular = name.strip_suffix('s').unwrap_or(&name);
    let is_among = |names: &str| names.split(' ').any(|it| it == singular || it == name);
    let listed = NAMES.iter().find(|(_, names)| is_among(names)).map(|(r#type, _)| *r#type);
    listed.or_else(|| {
        ENDINGS.iter().find_map(|(r#type, end, before)| {
            is_made_of(singular.strip_suffix(end)?, before).then_some(*r#type)
        })
    })
}

/// Where two words fit, the first is taken.
fn is_made_of(mut text: &str, words: &str) -> bool {
    while let Some(rest) = words.split(' ').find_map(|word| text.strip_prefix(word)) {
        text = rest;
    }
    text.is_empty()
}
