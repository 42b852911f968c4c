//! A few buyers who fight over a few seats, a box office, and a payment provider that reports
//! late, twice or wrongly.

use holdbook::ledger::{OpenAccount, Transfer};
use holdbook::ticketing::*;
use holdbook::{Money, Reply, Time};

use super::Client;
use crate::post::{Desk, Recent};

const BUYERS: [&str; 8] = ["ana", "ben", "cho", "dev", "eli", "fay", "gus", "hye"];

#[derive(Default)]
pub struct Crowd {
    /// The number of the performance that is on sale.
    show: u32,
    /// Those before this one are known to be closed.
    closed: u32,
    holds: Recent<(SeatHoldId, BuyerId, SalesChannel, usize)>,
    orders: Recent<(TicketOrderId, BuyerId, Money, SeatName)>,
    payments: Recent<TicketPaymentId>,
    tickets: Recent<(TicketId, PerformanceId)>,
}

fn show(number: u32) -> String {
    format!("show {number}")
}

fn seat(desk: &mut Desk) -> SeatName {
    let (row, number) = (desk.pick(&["1", "2", "3"]), desk.pick(&["1", "2", "3", "4", "5"]));
    SeatName::new(desk.pick(&["A", "B"]), row, desk.name(number))
}

fn plan() -> SeatPlan {
    let blocks = ["A", "B"].map(|block| GridBlock::new(block, 3, 5));
    let grid = GridPlan::new(blocks).wheelchair([SeatName::new("B", "1", "1")]);
    grid_plan(grid.restricted_view([SeatName::new("A", "1", "3")])).unwrap()
}

impl Crowd {
    fn put_on_sale(&self, desk: &mut Desk) {
        let comp = SetTicketPrice::new("standard", 0).price_type("comp");
        let prices = [SetTicketPrice::new("standard", 10), comp];
        let mut request = AddPerformance::new(show(self.show), desk.name("hall"), "KRW", prices)
            .provider_account("provider")
            .revenue_account("sales")
            .require_verdict(desk.one_in(4))
            .admit_per_second(desk.pick(&[1, 100]))
            .max_inside(desk.pick(&[0, 0, 4]))
            .max_seats(4)
            .max_tickets_per_buyer(desk.pick(&[0, 3, 6]))
            .options_seconds(60)
            .admission_seconds(desk.rng.i64(20..200))
            .hold_seconds(desk.rng.i64(3..60))
            .renewal_seconds(10)
            .payment_seconds(desk.rng.i64(3..60));
        if desk.one_in(4) {
            request = request.opens_at(Time::from_millis(desk.now + 5000)).shuffle_seed("seed");
        }
        desk.write(request);
    }

    fn hold(desk: &mut Desk, show: &str, buyer: &str) {
        let mut request = HoldSeats::new(show, buyer);
        if desk.one_in(3) {
            request = request.channel(SalesChannel::BoxOffice);
        }
        if desk.one_in(10) {
            request = request.wheelchair(true);
        }
        let block = desk.pick(&["A", "A", "B", "B", "Floor"]);
        let request = match desk.one_in(4) {
            true => request.seats([seat(desk)]),
            false => request.block(desk.name(block)).count(desk.pick(&[1, 1, 2, 2, 3, 4, 5])),
        };
        desk.keyed(request);
    }

    fn act_on_a_hold(&self, desk: &mut Desk) {
        let Some((id, buyer, channel, count)) = self.holds.pick(desk) else { return };
        let id = desk.id(id);
        let order = PlaceTicketOrder::new(id, &buyer).channel(channel);
        match desk.rng.u8(..20) {
            0..3 => desk.write(ReleaseSeats::new(id, buyer).channel(channel)),
            3 => desk.keyed(order.expected_total(20)),
            4 => desk.keyed(order.price_types(vec!["child".into(); count])),
            5 | 6 => desk.keyed(order.price_types(vec!["comp".into(); count])),
            7..12 => {
                use TicketOrderLineKind::{Discount, Fee};
                let fee = SetTicketOrderLine::new(Fee, "booking", 7).account("ticket fees");
                let discount = SetTicketOrderLine::new(Discount, "promo", desk.pick(&[3, 10, 25]));
                let lines = [discount.account("promotions"), fee.refundable(desk.rng.bool())];
                let given = desk.pick(&[1, 2, 2]);
                desk.keyed(order.lines(&lines[..given]));
            }
            _ => desk.keyed(order),
        }
    }

    fn act_on_an_order(&self, desk: &mut Desk) {
        let Some((id, buyer, total, seat)) = self.orders.pick(desk) else { return };
        let id = desk.id(id);
        match desk.rng.u8(..10) {
            0 => desk.write(CancelTicketOrder::new(id, buyer).channel(SalesChannel::BoxOffice)),
            1 | 2 => desk.write(CancelTicket::new(id, seat)),
            chosen => {
                let results = [TicketPaymentResult::Succeeded, TicketPaymentResult::Failed];
                let payment = format!("{id} {}", desk.rng.u8(..2));
                let result = results[usize::from(chosen < 5)];
                let amount = total.minor() + i128::from(desk.one_in(10));
                let report = RecordTicketPayment::new(payment, id.to_string(), result);
                desk.report(desk.bank, report.amount(amount));
            }
        }
    }

    /// Scans a ticket at two gates at once.
    fn scan(&self, desk: &mut Desk) {
        let Some((ticket, performance)) = self.tickets.pick(desk) else { return };
        for gate in ["north", "south"] {
            let ticket = if desk.one_in(20) { "forged" } else { &ticket };
            let performance = if desk.one_in(20) { "another" } else { &performance };
            desk.keyed(CheckIn::new(ticket, performance).gate(gate));
        }
    }

    fn run_the_house(&mut self, desk: &mut Desk, show: &str, buyer: &str) {
        use BotVerdict::{Block, Challenge, Pass};
        let (seat, verdict) = (seat(desk), desk.pick(&[Pass, Pass, Pass, Pass, Challenge, Block]));
        let payment = self.payments.pick(desk).map(|id| desk.id(id));
        match (desk.rng.u8(..40), payment) {
            (0..3, _) => desk.keyed(BlockSeats::new(show, [seat])),
            (3..7, _) => desk.keyed(UnblockSeats::new(show, [seat])),
            (7..11, _) => desk.keyed(EndAdmission::new(show, buyer)),
            (11..19, Some(id)) => desk.write(ResolveTicketPayment::new(id)),
            (19 | 22, _) => {
                let most = desk.pick(&[0, 2]);
                desk.keyed(ConfigurePerformance::new(show).max_tickets_per_buyer(most));
            }
            (20, _) => {
                desk.write(ClosePerformance::new(show));
                self.show += 1;
                self.put_on_sale(desk);
            }
            (21, _) if desk.rng.bool() => {
                let prices = [SetTicketPrice::new("standard", 10)];
                desk.write(AddPerformance::new("astray", "nowhere", "KRW", prices));
            }
            (21, _) => {
                let mut plan = plan();
                plan.seats.push(plan.seats[0].clone());
                desk.write(AddVenue::new("ambiguous", plan));
            }
            _ => desk.keyed(RecordVerdict::new(show, buyer, verdict)),
        }
    }
}

impl Client for Crowd {
    fn set_up(&mut self, desk: &mut Desk) {
        for id in ["provider", "promotions", "sales", "ticket fees", "sink"] {
            let may_owe = matches!(id, "provider" | "promotions");
            let account = OpenAccount::new(id, "KRW").allow_negative(may_owe);
            let limit = desk.rng.bool().then(|| desk.rng.i64(0..80));
            desk.write(match (id, limit) {
                ("promotions", Some(limit)) => account.overdraft_limit(limit),
                ("ticket fees", Some(limit)) => account.max_balance(limit),
                _ => account,
            });
        }
        if desk.one_in(8) {
            // The provider's account will soon be unable to go any lower.
            desk.keyed(Transfer::new("provider", "sink", i128::MAX - 50));
        }
        let floor = GeneralAdmissionBlock::new("Floor", 4);
        desk.write(AddVenue::new("hall", plan()).general_admission([floor]));
        self.put_on_sale(desk);
    }

    fn act(&mut self, desk: &mut Desk) {
        let show = show(self.show.saturating_sub(desk.one_in(30).into()));
        let buyer = desk.pick(&BUYERS);
        match desk.rng.u8(..100) {
            0..14 => {
                let mut options = SaveBuyerOptions::new(&show, buyer, desk.rng.i64(1..=4));
                options = options.recommend(!desk.one_in(4)).allow_split(desk.rng.bool());
                if !desk.one_in(5) {
                    desk.keyed(options);
                }
                desk.write(JoinQueue::new(show, buyer));
            }
            14..40 => Self::hold(desk, &show, buyer),
            40..60 => self.act_on_a_hold(desk),
            60..83 => self.act_on_an_order(desk),
            83..87 => self.scan(desk),
            _ => self.run_the_house(desk, &show, buyer),
        }
    }

    fn poll(&mut self, desk: &mut Desk) {
        let show = show(self.show.saturating_sub(desk.one_in(30).into()));
        let buyer = desk.pick(&BUYERS);
        match (desk.rng.u8(..100), self.holds.pick(desk), self.orders.pick(desk)) {
            (0..10, Some((id, buyer, ..)), _) => desk.read(GetSeatHold::new(id, buyer)),
            (10..20, _, Some((id, ..))) => desk.read(GetTicketOrder::new(id)),
            (20..23, ..) => desk.read(GetSeatAvailability::new(show)),
            (23, ..) => desk.read(RecommendBlocks::new(show, buyer)),
            _ => desk.read(GetQueuePlace::new(show, buyer)),
        }
    }

    fn survey(&mut self, desk: &mut Desk) {
        desk.read(ListOpenTicketPayments::new().limit(1000));
        desk.read(GetSeatAvailability::new(show(self.show)));
        if desk.closing {
            (self.closed..=self.show).for_each(|it| desk.write(ClosePerformance::new(show(it))));
        }
    }

    fn hear(&mut self, desk: &mut Desk, reply: &Reply) {
        match reply {
            Reply::HoldSeats(it) => {
                self.holds.note((it.id, it.buyer.clone(), it.channel, it.seats.len()))
            }
            Reply::PlaceTicketOrder(order) => {
                let Ticket { block, row, number, .. } = &order.tickets[0];
                let seat = SeatName::new(block, row, number);
                self.tickets.note((order.tickets[0].id.clone(), order.performance.clone()));
                self.orders.note((order.id, order.buyer.clone(), order.total, seat));
            }
            Reply::RecordTicketPayment(payment) => self.payments.note(payment.id),
            Reply::ClosePerformance(it) if *it.id == show(self.closed) => self.closed += 1,
            Reply::ListOpenTicketPayments(page) if desk.closing => {
                page.items.iter().for_each(|it| desk.write(ResolveTicketPayment::new(it.id)));
            }
            _ => {}
        }
    }
}
