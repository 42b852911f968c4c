//! The account types of accounting programs, each as one of the book's five.

use super::header::simplified;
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
    (Equity, "retainedearning currentyearearning"),
    (Revenue, "revenue income otherincome sale"),
    (
        Expense,
        "expense otherexpense overhead depreciation directcost costofgoodssold cogs costofsale \
         costofrevenue",
    ),
];

/// These end such names as `Other Current Liabilities` and `Owner's Equity`.
const ENDINGS: [(AccountType, &str); 4] =
    [(Asset, "asset"), (Liability, "liability"), (Liability, "liabilitie"), (Equity, "equity")];

pub(super) fn read(cell: &str) -> Option<AccountType> {
    let name = simplified(cell);
    let singular = name.strip_suffix('s').unwrap_or(&name);
    let is_among = |names: &str| names.split(' ').any(|it| it == singular || it == name);
    // A contra account has the balance of the other side, and "liabilities and equity" is no one type.
    let is_plain = !name.contains("contra") && !name.contains("liabilitiesand");
    let named = NAMES.iter().find(|(_, names)| is_among(names));
    let ended = || ENDINGS.iter().find(|(_, end)| is_plain && singular.ends_with(end));
    named.or_else(ended).map(|(r#type, _)| *r#type)
}
