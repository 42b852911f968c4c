//! Seeded orders with fees and discounts, against the rules that the manual states.

use fastrand::Rng;
use holdbook::Operations;
use holdbook::ledger::OpenAccount;
use holdbook::ticketing::*;

use crate::house::House;

const ACCOUNTS: [&str; 3] = ["sales", "fees", "promo"];

struct Line {
    /// Below zero for a discount.
    amount: i128,
    account: &'static str,
    ticket: Option<usize>,
    refundable: bool,
}

impl Line {
    fn random(rng: &mut Rng, prices: &[i128], unit: i128) -> Self {
        let amount = rng.i128(-unit / 2..=unit);
        let ticket = rng.bool().then(|| rng.usize(..prices.len()));
        Self {
            amount,
            account: ACCOUNTS[rng.usize(..3)],
            ticket,
            refundable: amount < 0 || rng.bool(),
        }
    }

    fn request(&self) -> SetTicketOrderLine {
        let kind =
            if self.amount < 0 { TicketOrderLineKind::Discount } else { TicketOrderLineKind::Fee };
        let mut line =
            SetTicketOrderLine::new(kind, "line", self.amount.abs()).account(self.account);
        line.ticket = self.ticket.map(|ticket| ticket as i64);
        line.refundable(self.refundable)
    }
}

/// Whether the discounts fit the prices: each ticket's own, and all together.
fn fit(lines: &[Line], prices: &[i128]) -> bool {
    let discounts = || lines.iter().filter(|line| line.amount < 0);
    let own =
        |at| discounts().filter(|it| it.ticket == Some(at)).map(|it| -it.amount).sum::<i128>();
    (0..prices.len()).all(|at| own(at) <= prices[at])
        && discounts().map(|it| -it.amount).sum::<i128>() <= prices.iter().sum::<i128>()
}

fn balances(house: &mut House) -> [i128; 3] {
    ACCOUNTS.map(|id| house.at().ledger().account(id).unwrap().balance.minor())
}

#[test]
fn each_account_gets_its_lines_and_refunds_leave_only_the_fees_that_are_kept() {
    let (mut refused, mut sold) = (0, 0);
    for seed in 0..150 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let unit = [3, 1000, 10_i128.pow(36)][rng.usize(..3)];
        let prices = Vec::from_iter((0..rng.usize(1..6)).map(|_| rng.i128(0..=unit)));
        let lines =
            Vec::from_iter((0..rng.u8(1..6)).map(|_| Line::random(&mut rng, &prices, unit)));
        let types = Vec::from_iter((0..prices.len()).map(|at| at.to_string().into()));
        let mut house = House::new(1, 5, |mut show| {
            let priced = prices.iter().zip(&types);
            show.prices = Vec::from_iter(
                priced
                    .map(|(price, name)| SetTicketPrice::new("standard", *price).price_type(name)),
            );
            show
        });
        for id in ["fees", "promo"] {
            house
                .at()
                .ledger()
                .open_account(OpenAccount::new(id, "KRW").allow_negative(true))
                .unwrap();
        }
        let staff = SalesChannel::BoxOffice;
        let hold = HoldSeats::new("show", "a").block("A").count(prices.len() as i64).channel(staff);
        let hold = house.desk().hold_seats("hold", hold).unwrap();
        let request = PlaceTicketOrder::new(hold.id, "a").price_types(types).channel(staff);
        let placed = house
            .desk()
            .place_order("order", request.lines(Vec::from_iter(lines.iter().map(Line::request))));
        if !fit(&lines, &prices) {
            assert_eq!(placed.unwrap_err().code(), "discount_too_large");
            refused += 1;
            continue;
        }
        let (order, tickets) = (placed.unwrap(), prices.iter().sum::<i128>());
        let sum = |wanted: &dyn Fn(&Line) -> bool| -> i128 {
            lines.iter().filter(|line| wanted(line)).map(|line| line.amount).sum()
        };
        assert_eq!(order.total.minor(), tickets + sum(&|_| true));
        assert_eq!(house.pay(&order).status, TicketPaymentStatus::Accepted);
        let paid =
            ACCOUNTS.map(|id| sum(&|it| it.account == id) + tickets * i128::from(id == "sales"));
        assert_eq!(balances(&mut house), paid);

        let mut tickets = order.tickets.clone();
        rng.shuffle(&mut tickets);
        for ticket in tickets {
            let seat = SeatName::new(ticket.block, ticket.row, ticket.number);
            house.desk().cancel_ticket(CancelTicket::new(order.id, seat)).unwrap();
        }
        let due = house.desk().open_payments(()).unwrap().items;
        let due = Vec::from_iter(due.iter().map(|refund| refund.amount.unwrap().minor()));
        assert!(due.iter().all(|amount| *amount > 0));
        assert_eq!(due.iter().sum::<i128>(), order.total.minor() - sum(&|it| !it.refundable));
        assert_eq!(
            balances(&mut house),
            ACCOUNTS.map(|id| sum(&|it| it.account == id && !it.refundable))
        );
        assert_eq!(house.findings(), [""; 0]);
        sold += 1;
    }
    assert!(refused > 5 && sold > 50, "{refused} were refused, and {sold} sold");
}
