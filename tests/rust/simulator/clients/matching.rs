//! Buyers, sellers, workers and operators of a market, and an LP that may never answer.

use std::collections::BTreeMap;

use holdbook::Reply;
use holdbook::ledger::{AccountSetting, ConfigureAccount, OpenAccount};
use holdbook::matching::*;
use uuid::Uuid;

use super::{CUSTOMERS, Client, DOLLAR_ACCOUNTS};
use crate::auditor::Auditor;
use crate::post::{Call, Desk, Promise, Recent};

const MARKET: &str = "market";

#[derive(Default)]
pub struct Traders {
    links: Recent<MatchLinkId>,
    offers: Recent<MatchOfferId>,
    orders: Recent<MatchOrderId>,
    /// Of matched orders, each with the status that was last heard of.
    legs: Recent<(MatchOrderId, i64, MatchLegStatus)>,
    requests: Recent<LpRequestId>,
    /// What the LP answered to each request, and whether it still has the reservation.
    lp: BTreeMap<Uuid, (bool, bool)>,
    /// How long after its match an unpaid leg is released.
    release_ms: i64,
}

fn settle(desk: &mut Desk, order: MatchOrderId, leg: i64) {
    let verdict = desk.pick(&[LegVerdict::Confirm, LegVerdict::Release]);
    desk.keyed(ResolveLeg::new(order, leg, verdict, "the bank statement"));
}

impl Traders {
    fn place_offer(desk: &mut Desk) {
        let (seller, amount) = (desk.rng.usize(..4), desk.rng.i64(20..150));
        let mut offer = PlaceOffer::new(desk.name(MARKET), CUSTOMERS[seller], amount);
        if desk.one_in(3) {
            offer = offer.min_leg(desk.rng.i64(1..=amount));
        }
        desk.keyed(match amount % 3 {
            0 => offer,
            1 => offer.escrow_account(CUSTOMERS[seller]),
            _ => offer.escrow_account(DOLLAR_ACCOUNTS[seller]).rate(7),
        });
    }

    fn place_order(&self, desk: &mut Desk) {
        let buyer = desk.rng.usize(..4);
        let mut order = PlaceMatchOrder::new(MARKET, CUSTOMERS[buyer], desk.rng.i64(1..250));
        order.account = desk
            .pick(&[None, Some(CUSTOMERS[buyer]), Some(DOLLAR_ACCOUNTS[buyer])])
            .map(Into::into);
        order.wait_seconds = desk.pick(&[None, Some(0), Some(3), Some(10), Some(600)]);
        if desk.one_in(5) {
            order.link = self.links.pick(desk).map(|link| desk.id(link));
        }
        desk.keyed(order);
    }

    /// Gives a buyer's account a maximum near its balance, and takes it away a little later.
    fn limit_a_buyer(desk: &mut Desk) {
        let buyer = desk.rng.usize(..4);
        let account = ConfigureAccount::new(desk.pick(&[CUSTOMERS[buyer], DOLLAR_ACCOUNTS[buyer]]));
        let (max, at) = (desk.rng.i64(4500..5500), desk.now + desk.rng.i64(1000..60_000));
        desk.keyed(account.clone().max_balance(max));
        let call = desk.keyed_call(account.clear([AccountSetting::MaxBalance]));
        desk.post.delay(desk.bank, call, at);
    }

    fn act_on_a_leg(&self, desk: &mut Desk) {
        let Some((order, leg, status)) = self.legs.pick(desk) else { return };
        let fitting = match status {
            MatchLegStatus::Paid => desk.pick(&[1, 1, 2]),
            MatchLegStatus::InReview => 3,
            _ => 0,
        };
        match if desk.one_in(5) { desk.rng.u8(..5) } else { fitting } {
            0 => {
                let call = desk.keyed_call(MarkLegPaid::new(order, leg));
                desk.carry(desk.bank, call);
            }
            1 => desk.write(ConfirmLeg::new(order, leg)),
            2 => desk.keyed(DisputeLeg::new(order, leg, "nothing came")),
            3 => settle(desk, order, leg),
            _ => {
                let order = self.orders.pick(desk).unwrap_or(order);
                desk.write(ConfirmLeg::new(order, leg + 1));
            }
        }
    }

    /// By then the leg has been released, and a rival may have taken its offer.
    fn pay_late(&self, desk: &mut Desk, order: &MatchOrder) {
        let rival = desk.keyed_call(PlaceMatchOrder::new(MARKET, "rival", order.amount.minor()));
        desk.post.delay(desk.bank, rival, desk.now + self.release_ms + 500);
        for leg in &order.legs {
            let call = desk.keyed_call(MarkLegPaid::new(order.id, leg.number));
            let at = desk.now + self.release_ms + desk.rng.i64(0..6000);
            desk.post.delay(desk.bank, Call { promise: Promise::Fact, ..call }, at);
        }
    }

    fn call_lp(&mut self, desk: &mut Desk, request: &LpRequest) {
        self.requests.note(request.id);
        let silent = desk.faults.silent_lp.strikes(desk.rng);
        if silent && desk.rng.bool() {
            return;
        }
        let accepts = desk.rng.bool();
        let (accepted, reserved) = self.lp.entry(request.id.into()).or_insert((accepts, accepts));
        let mut answer = AnswerLp::new(request.id, *accepted);
        answer.rate = request.asset_currency.as_ref().map(|_| 1.into());
        if request.status == LpRequestStatus::CancelDue {
            *reserved = false;
            desk.report(desk.bank, ConfirmLpCancel::new(request.id));
        } else if silent {
            // It has answered, and the answer takes longer than most orders last.
            let call = desk.call(answer);
            desk.post.delay(desk.bank, Call { promise: Promise::Fact, ..call }, desk.now + 120_000);
        } else {
            desk.report(desk.bank, answer);
        }
    }
}

impl Client for Traders {
    fn set_up(&mut self, desk: &mut Desk) {
        let most = desk.pick(&[10, 90]);
        let (payment, grace) = (desk.rng.i64(5..most), desk.rng.i64(0..most * 2 / 3));
        self.release_ms = (payment + grace) * 1000;
        let mut market = AddMarket::new(MARKET, "KRW")
            .worker_enabled(!desk.one_in(8))
            .lp_enabled(!desk.one_in(4))
            .partner_enabled(desk.one_in(3))
            .max_wait_seconds(20)
            .link_valid_seconds(20)
            .attempt_interval_seconds(1)
            .claim_seconds(desk.rng.i64(1..20))
            .payment_seconds(payment)
            .grace_seconds(grace)
            .max_legs(desk.rng.i64(1..5))
            .max_failures(desk.rng.i64(1..6))
            .lp_timeout_seconds(desk.pick(&[4, 120]))
            .max_open_orders(desk.pick(&[0, 0, 3]))
            .max_lapses(desk.pick(&[0, 0, 2]))
            .lapse_pause_seconds(10)
            .dust_floor(desk.pick(&[0, 40]));
        if desk.one_in(3) {
            // The partner's account soon has too little left for another leg.
            desk.write(OpenAccount::new("partner", "KRW").overdraft_limit(100));
            market = market.lp_account("mint").partner_account("partner").partner_enabled(true);
        }
        market.dust_rate = desk.pick(&[None, "0.1".parse().ok()]);
        desk.write(market);
    }

    fn act(&mut self, desk: &mut Desk) {
        let order = self.orders.pick(desk).map(|id| desk.id(id));
        let offer = self.offers.pick(desk).map(|id| desk.id(id));
        let request = self.requests.pick(desk).map(|id| desk.id(id));
        match (desk.rng.u8(..100), order, offer, request) {
            (0..14, ..) => Self::place_offer(desk),
            (14..32, ..) => self.place_order(desk),
            (32..40, ..) => desk.keyed(ClaimMatchOrders::new(MARKET).limit(4)),
            (40..48, ..) => desk.read(ListLpRequests::new(MARKET).limit(4)),
            (48..51, Some(id), ..) => desk.write(CancelMatchOrder::new(id)),
            (51..55, _, Some(id), _) => desk.write(WithdrawOffer::new(id)),
            (55, .., Some(id)) => desk.write(ConfirmLpCancel::new(id)),
            (56..59, ..) => {
                let kind = desk.pick(&[MatchLinkKind::Payment, MatchLinkKind::Deposit]);
                desk.keyed(CreateMatchLink::new(MARKET).kind(kind).wait_seconds(5));
            }
            (59, ..) => {
                let enabled = !desk.one_in(4);
                desk.keyed(ConfigureMarket::new(MARKET).lp_enabled(enabled));
            }
            (60..62, ..) => Self::limit_a_buyer(desk),
            _ => self.act_on_a_leg(desk),
        }
    }

    fn poll(&mut self, desk: &mut Desk) {
        let (order, offer) = (self.orders.pick(desk), self.offers.pick(desk));
        let (link, request) = (self.links.pick(desk), self.requests.pick(desk));
        let request = request.map(|id| desk.id(id));
        match (desk.rng.u8(..100), order, offer, link, request) {
            (0..50, Some(id), ..) => desk.read(GetMatchOrder::new(id)),
            (50..70, _, Some(id), ..) => desk.read(GetMatchOffer::new(id)),
            (70..80, _, _, Some(id), _) => desk.read(GetMatchLink::new(id)),
            (80..85, .., Some(id)) => desk.read(GetLpRequest::new(id)),
            (85, ..) => desk.read(ListLegsInReview::new(MARKET).limit(3)),
            _ => desk.read(NextMatchAttemptAt::new(MARKET)),
        }
    }

    fn survey(&mut self, desk: &mut Desk) {
        desk.read(ListOpenMatchOffers::new(MARKET).limit(1000));
        desk.read(ListOpenMatchLegs::new(MARKET).limit(1000));
        desk.read(ListLpRequests::new(MARKET).limit(1000));
        if !desk.closing {
            desk.read(ListOpenMatchOrders::new(MARKET).limit(1000));
        }
    }

    fn hear(&mut self, desk: &mut Desk, reply: &Reply) {
        use Reply::{FinishAttempt as Finished, GetMatchOrder, MarkLegPaid, PlaceMatchOrder};
        match reply {
            Reply::CreateMatchLink(link) => self.links.note(link.id),
            Reply::PlaceOffer(offer) => self.offers.note(offer.id),
            PlaceMatchOrder(order)
            | Finished(order)
            | MarkLegPaid(order)
            | GetMatchOrder(order)
            | Reply::DisputeLeg(order) => {
                if matches!(reply, PlaceMatchOrder(_)) {
                    self.orders.note(order.id);
                }
                let fresh = matches!(reply, PlaceMatchOrder(_) | Finished(_)) && !desk.closing;
                if fresh && order.matched_at.is_some() && desk.one_in(4) {
                    return self.pay_late(desk, order);
                }
                if matches!(reply, MarkLegPaid(_)) && desk.rng.bool() {
                    let late = order.legs.iter().filter(|it| it.status == MatchLegStatus::InReview);
                    late.for_each(|leg| settle(desk, order.id, leg.number));
                }
                let polled = matches!(reply, GetMatchOrder(_));
                if order.matched_at.is_some() && (!polled || desk.one_in(10)) {
                    order
                        .legs
                        .iter()
                        .for_each(|it| self.legs.note((order.id, it.number, it.status)));
                }
            }
            // Some workers die with their claim.
            Reply::ClaimMatchOrders(claim) if !desk.one_in(8) => {
                claim.orders.iter().for_each(|id| desk.write(FinishAttempt::new(*id, claim.id)));
            }
            Reply::ListLpRequests(page) => page.items.iter().for_each(|it| self.call_lp(desk, it)),
            Reply::ListOpenMatchOffers(page) if desk.closing => {
                let open = page.items.iter().filter(|it| it.status == MatchOfferStatus::Open);
                open.for_each(|offer| desk.write(WithdrawOffer::new(offer.id)));
            }
            Reply::ListOpenMatchLegs(page) if desk.closing => {
                for leg in &page.items {
                    match leg.status {
                        MatchLegStatus::Paid => desk.write(ConfirmLeg::new(leg.order, leg.number)),
                        MatchLegStatus::InReview => settle(desk, leg.order, leg.number),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    /// The LP drops by itself a reservation whose acceptance never reached the book.
    fn check_closed(&self, auditor: &Auditor) {
        let filled = auditor.offers.filled_by_lp();
        for (id, (accepted, reserved)) in &self.lp {
            let status = &*auditor.offers.lp_requests[id];
            let kept = *reserved && !matches!(status, "abandoned" | "cancelled");
            assert_eq!(
                kept,
                filled.contains(id),
                "the LP has {accepted} for {id}, which is {status}"
            );
        }
        assert!(filled.iter().all(|id| self.lp.contains_key(id)), "the LP filled a leg unasked");
    }
}
