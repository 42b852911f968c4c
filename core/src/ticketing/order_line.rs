//! Fees and discounts. Each is divided among an order's tickets when the order is placed, so that
//! what a cancelled ticket gives back is known from the start.

use ethnum::I256;
use serde::Deserialize;

use super::price::read_price;
use super::{PerformanceRecord, TicketingError};
use crate::kernel::{Outcome, Tx};
use crate::ledger::AccountId;
use crate::wire::{Invalid, bounded, invalid, reply, request, string_enum};
use crate::{Amount, Label, Money};

const MAX_LINES: usize = 64;

string_enum! {
    /// Whether a line raises or lowers an order's total.
    pub enum TicketOrderLineKind {
        /// It is added to the total, and paid to its account.
        Fee,
        /// It is taken off the total, and paid from its account.
        Discount,
    }
}

request! {
    /// A fee or a discount for an order.
    pub struct SetTicketOrderLine {
        /// Whether it raises or lowers the total.
        kind: TicketOrderLineKind,
        /// What it is for, such as `booking fee`. It is stored permanently.
        name: Label,
        /// Zero or more, also for a discount.
        amount: Amount,
    } optional {
        /// The account that a fee is paid to, or a discount is paid from. The performance's revenue
        /// account unless given.
        account: AccountId,
        /// The position of its ticket among the hold's seats, from 0. Without it the line is
        /// divided among all the tickets.
        ticket: i64,
        /// Whether a cancelled ticket gives back its share of a fee. On unless given. A discount is
        /// always taken back.
        refundable: bool,
    }
}

reply! {
    /// A fee or a discount of an order.
    #[derive(Deserialize)]
    pub struct TicketOrderLine {
        /// Whether it raises or lowers the total.
        pub kind: TicketOrderLineKind,
        /// What it is for.
        pub name: Label,
        /// Zero or more, also for a discount.
        pub amount: Money,
        /// The account that it is posted to, if the performance posts money.
        pub account: Option<AccountId>,
        /// Whether cancelling a ticket reverses that ticket's share.
        pub refundable: bool,
        /// Each ticket's share of `amount`, in the order of the tickets.
        pub shares: Vec<Money>,
    }
}

impl TicketOrderLine {
    /// What a part of the line adds to the total.
    pub(super) fn signed(&self, part: Money) -> Money {
        match self.kind {
            TicketOrderLineKind::Fee => part,
            TicketOrderLineKind::Discount => -part,
        }
    }
}

/// Checks the lines of an order whose tickets have these prices, and divides each among them.
pub(super) fn read_lines(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    given: &[SetTicketOrderLine],
    prices: &[Money],
) -> Outcome<Vec<TicketOrderLine>> {
    if given.len() > MAX_LINES {
        return Err(invalid("lines", "must have at most 64 items").into());
    }
    let lines = given.iter().enumerate().map(|(index, line)| {
        line.read(performance, prices.len()).map_err(|e| e.within(format_args!("lines[{index}]")))
    });
    let mut lines = lines.collect::<Result<Vec<_>, _>>()?;
    tx.each(given.iter().filter_map(|line| line.account.as_ref()), |tx, id| {
        let account = tx.account(id)?;
        account.check_currency(&performance.currency)?;
        tx.check_usable(&account)
    })?;

    // A discount of one ticket comes first, since the others can go to any ticket that has room.
    let mut in_turn: Vec<_> = given.iter().map(|line| line.ticket).zip(&mut lines).collect();
    in_turn.sort_by_key(|(ticket, _)| ticket.is_none());
    let prices: Vec<_> = prices.iter().map(|price| price.minor()).collect();
    let mut discounted = prices.clone();
    for (ticket, line) in in_turn {
        let only_own = |weights: &[i128]| -> Vec<_> {
            let own = |index| ticket.is_none_or(|ticket| ticket == index);
            weights.iter().zip(0..).map(|(weight, index)| weight * i128::from(own(index))).collect()
        };
        let shares = match line.kind {
            TicketOrderLineKind::Fee => {
                let by_price = Some(only_own(&prices)).filter(|own| own.iter().any(|it| *it > 0));
                let weights = by_price.unwrap_or_else(|| only_own(&vec![1; prices.len()]));
                divide(line.amount.minor(), &weights)
            }
            TicketOrderLineKind::Discount => {
                let weights = only_own(&discounted);
                let most = line.amount.with_minor(weights.iter().sum());
                if line.amount.minor() > most.minor() {
                    let discount = line.name.clone();
                    return Err(TicketingError::DiscountTooLarge { discount, most }.into());
                }
                let shares = divide(line.amount.minor(), &weights);
                discounted.iter_mut().zip(&shares).for_each(|(left, share)| *left -= share);
                shares
            }
        };
        line.shares = shares.into_iter().map(|share| line.amount.with_minor(share)).collect();
    }
    Ok(lines)
}

impl SetTicketOrderLine {
    /// The line, as yet without its shares.
    fn read(
        &self,
        performance: &PerformanceRecord,
        tickets: usize,
    ) -> Result<TicketOrderLine, Invalid> {
        if let Some(ticket) = self.ticket {
            bounded("ticket", ticket, 0..=tickets as i64 - 1)?;
        }
        let refundable = self.refundable.unwrap_or(true);
        if self.kind == TicketOrderLineKind::Discount && !refundable {
            return Err(invalid("refundable", "can be off only for a fee"));
        }
        let account = match (&performance.accounts, &self.account) {
            (None, None) => None,
            (None, Some(_)) => return Err(invalid("account", "needs a performance with accounts")),
            (Some([provider, _]), Some(account)) if account == provider => {
                return Err(invalid("account", "must differ from the provider account"));
            }
            (Some([_, revenue]), account) => Some(account.as_ref().unwrap_or(revenue).clone()),
        };
        let (kind, name) = (self.kind, self.name.clone());
        let amount = read_price(self.amount, performance.scale)?;
        Ok(TicketOrderLine { kind, name, amount, account, refundable, shares: Vec::new() })
    }
}

/// Divides an amount in proportion to the weights. Rounding the running total down makes the shares
/// add up, and keeps each within one unit of its exact value.
fn divide(amount: i128, weights: &[i128]) -> Vec<i128> {
    let whole = I256::from(weights.iter().sum::<i128>().max(1));
    let (mut weighed, mut given) = (0, 0);
    let shares = weights.iter().map(|weight| {
        weighed += weight;
        let so_far = (I256::from(amount) * I256::from(weighed) / whole).as_i128();
        so_far - std::mem::replace(&mut given, so_far)
    });
    shares.collect()
}
