//! The checks of a rush. They use nothing of Holdbook, so they cannot share a mistake with it.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, ensure};

use super::evidence::{Evidence, KEPT_OUT, Purchase, Ticket, Visit};
use crate::stadium::{self, FEE_PER_TICKET, FLOOR, ROWS, SEATS_PER_ROW};

/// Gives the figures that it found to agree.
type Check = fn(&Evidence) -> Result<String>;

const CHECKS: [(&str, Check); 8] = [
    ("no seat is sold twice", sold_once),
    ("the floor is not oversold", floor_within_capacity),
    ("no seat stays held", none_held),
    ("nobody is admitted out of turn", in_turn),
    ("no bot gets a seat", no_bot_seated),
    ("money equals tickets", money_equals_tickets),
    ("each refund is paid once", refunded_once),
    ("the book has nothing to report", nothing_to_report),
];

pub fn announce(evidence: &Evidence) -> Result<()> {
    let mut outcomes = BTreeMap::<_, usize>::new();
    for visit in &evidence.visits {
        *outcomes.entry(&visit.outcome).or_default() += 1;
    }
    for (outcome, count) in outcomes {
        println!("{count:8} {outcome}");
    }
    let count = |kind: fn(&Purchase) -> bool| purchases(evidence).filter(|p| kind(p)).count();
    println!("{:8} got their tickets", count(|purchase| !purchase.tickets.is_empty()));
    println!("{:8} webhooks came twice", count(|purchase| purchase.twice));
    println!("{:8} webhooks came late", count(|purchase| purchase.late));

    let mut failed = 0;
    for (claim, check) in CHECKS {
        let found = check(evidence).inspect(|figures| println!("ok      {claim}: {figures}"));
        if let Err(fault) = found {
            println!("FAILED  {claim}: {fault}");
            failed += 1;
        }
    }
    ensure!(failed == 0, "{failed} of the checks failed");
    Ok(())
}

fn purchases(evidence: &Evidence) -> impl Iterator<Item = &Purchase> {
    evidence.visits.iter().filter_map(|visit| visit.purchase.as_ref())
}

fn tickets(evidence: &Evidence) -> impl Iterator<Item = &Ticket> {
    purchases(evidence).flat_map(|purchase| &purchase.tickets)
}

fn sold_once(evidence: &Evidence) -> Result<String> {
    let blocks: HashMap<_, _> = stadium::seated_blocks().map(|block| block.name).zip(0..).collect();
    let mut sold = HashSet::new();
    for Ticket { block, row, number, .. } in tickets(evidence).filter(|t| t.block != FLOOR) {
        let seat = format!("seat {block}/{row}/{number}");
        let rows_before =
            blocks.get(block).context("no such block")? * ROWS + row.parse::<i64>()? - 1;
        let index = usize::try_from(rows_before * SEATS_PER_ROW + number.parse::<i64>()? - 1)?;
        ensure!(sold.insert(index), "{seat} is on two tickets");
        let status = evidence.seats.as_bytes().get(index);
        ensure!(
            status == Some(&b's'),
            "{seat} is on a ticket, but the map does not have it as sold"
        );
    }
    let (tickets, marked) = (sold.len(), evidence.seats.matches('s').count());
    ensure!(
        tickets == marked,
        "the map has {marked} seats sold, and buyers have {tickets} tickets"
    );
    ensure!(tickets > 0, "nothing was sold, so nothing was shown");
    Ok(format!("{tickets} tickets for {} seats", evidence.seats.len()))
}

fn floor_within_capacity(evidence: &Evidence) -> Result<String> {
    let Evidence { floor_capacity: capacity, floor_sold: sold, .. } = *evidence;
    let standing = tickets(evidence).filter(|ticket| ticket.block == FLOOR).count() as i64;
    ensure!(standing <= capacity, "buyers have {standing} tickets for {capacity} places");
    ensure!(
        standing == sold,
        "the book has {sold} places sold, and buyers have {standing} tickets"
    );
    Ok(format!("{standing} tickets for {capacity} places"))
}

fn none_held(evidence: &Evidence) -> Result<String> {
    let held = evidence.seats.matches('h').count() as i64 + evidence.floor_held;
    ensure!(held == 0, "{held} are held after the last deadline");
    Ok(format!("{} seats are free", evidence.seats.matches('f').count()))
}

/// The log must admit in the order in which it queued, and that order must fit the rush's own clock.
/// It may skip only a bot.
fn in_turn(evidence: &Evidence) -> Result<String> {
    let Evidence { visits, joined, admitted, .. } = evidence;
    let mut skipped: HashSet<_> = bots(evidence).map(|bot| &bot.buyer).collect();
    admitted.iter().for_each(|buyer| _ = skipped.remove(buyer));
    let in_order = joined.iter().filter(|buyer| !skipped.contains(buyer)).eq(admitted);
    ensure!(in_order, "the log admits buyers in another order than they joined");
    let inside = visits.iter().filter(|visit| !skipped.contains(&visit.buyer));
    let mut unseen: HashMap<_, _> = inside.map(|visit| (&visit.buyer, visit)).collect();
    let (mut last_sent, mut last_admitted) = (0, i64::MIN);
    for buyer in admitted {
        let visit = unseen.remove(buyer).with_context(|| format!("{buyer} has a turn too many"))?;
        ensure!(visit.join_answered >= last_sent, "{buyer} was passed by someone who came later");
        let admitted_at = visit.admitted_at.unwrap_or(last_admitted);
        ensure!(admitted_at >= last_admitted, "{buyer} got in before someone ahead");
        (last_sent, last_admitted) = (last_sent.max(visit.join_sent), admitted_at);
    }
    ensure!(unseen.is_empty(), "{} buyers got in without a turn", unseen.len());
    Ok(format!("{} admissions, with up to {} waiting", admitted.len(), evidence.longest_queue))
}

fn bots(evidence: &Evidence) -> impl Iterator<Item = &Visit> {
    evidence.visits.iter().filter(|visit| visit.bot.is_some())
}

fn no_bot_seated(evidence: &Evidence) -> Result<String> {
    let ordered: HashSet<_> = evidence.ordered.iter().collect();
    for Visit { buyer, bot, outcome, .. } in bots(evidence) {
        ensure!(outcome == KEPT_OUT, "{buyer} ({bot:?}) got into the sale, and {outcome}");
        ensure!(!ordered.contains(buyer), "{buyer} ({bot:?}) has an order in the book");
    }
    Ok(format!("{} were kept out", bots(evidence).count()))
}

fn money_equals_tickets(evidence: &Evidence) -> Result<String> {
    let mut refunds = HashMap::<_, i64>::new();
    for (order, amount) in &evidence.paid_back {
        *refunds.entry(order).or_default() += amount;
    }
    let (mut all_charged, mut all_worth) = (0, 0);
    for Purchase { order, charged, tickets, overdue, .. } in purchases(evidence) {
        let worth = tickets.iter().map(list_price).sum::<Result<i64>>()?;
        let fees = FEE_PER_TICKET * tickets.len() as i64;
        let refund = refunds.remove(order).unwrap_or(0);
        ensure!(refund == 0 || *overdue, "order {order} was paid in time, and is refunded");
        ensure!(
            *charged == worth + fees + refund,
            "order {order} was charged {charged}, for tickets of {worth}, fees of {fees} and a refund of {refund}"
        );
        (all_charged, all_worth) = (all_charged + charged, all_worth + worth);
    }
    ensure!(refunds.is_empty(), "{} refunds are for orders of nobody", refunds.len());
    let Evidence { revenue, fees, .. } = *evidence;
    let all_fees = FEE_PER_TICKET * tickets(evidence).count() as i64;
    ensure!(fees == all_fees, "the fees are {fees}, and those of the tickets are {all_fees}");
    ensure!(revenue == all_worth, "the revenue is {revenue}, and the tickets cost {all_worth}");
    let refunded = all_charged - revenue - fees;
    Ok(format!("{all_charged} charged = {revenue} revenue + {fees} fees + {refunded} refunded"))
}

fn refunded_once(evidence: &Evidence) -> Result<String> {
    let (mut booked, mut paid) = (evidence.refunded.clone(), evidence.paid_back.clone());
    booked.sort();
    paid.sort();
    let counts = (booked.len(), paid.len());
    ensure!(booked == paid, "the book's {} refunds are not the provider's {}", counts.0, counts.1);
    Ok(format!("{} refunds", paid.len()))
}

fn list_price(ticket: &Ticket) -> Result<i64> {
    let listed = stadium::prices().find(|p| p.0 == ticket.category && p.1 == ticket.price_type);
    Ok(listed.context("a ticket has no price")?.2)
}

fn nothing_to_report(evidence: &Evidence) -> Result<String> {
    ensure!(evidence.findings.is_empty(), "{}", evidence.findings.join("\n"));
    Ok("its audit passes, and no other payment needs staff".into())
}
