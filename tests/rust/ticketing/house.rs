//! A book with one performance, called through its typed methods.

use holdbook::ledger::{AddCurrency, OpenAccount};
use holdbook::ticketing::*;
use holdbook::{At, Book, GetExportPage, Operations, Time};

pub const PRICE: i64 = 10;
pub const FLOOR: i64 = 5;

pub struct House {
    pub book: Book,
    pub now: i64,
    keys: u64,
}

impl House {
    /// The seats of block `A` and the places of `Floor`, with the performance as `settle` leaves it.
    pub fn new(
        rows: i64,
        seats: i64,
        settle: impl FnOnce(AddPerformance) -> AddPerformance,
    ) -> Self {
        let mut house = Self { book: Book::new("main").unwrap(), now: 0, keys: 0 };
        house.at().ledger().add_currency(AddCurrency::new("KRW", 0)).unwrap();
        for id in ["provider", "sales"] {
            let account = OpenAccount::new(id, "KRW").allow_negative(id == "provider");
            house.at().ledger().open_account(account).unwrap();
        }
        let plan = grid_plan(GridPlan::new(vec![GridBlock::new("A", rows, seats)])).unwrap();
        let floor = [GeneralAdmissionBlock::new("Floor", FLOOR)];
        house.desk().add_venue(AddVenue::new("hall", plan).general_admission(floor)).unwrap();
        let show =
            AddPerformance::new("show", "hall", "KRW", [SetTicketPrice::new("standard", PRICE)]);
        let show = show.provider_account("provider").revenue_account("sales");
        house.desk().add_performance(settle(show)).unwrap();
        house
    }

    pub fn at(&mut self) -> At<'_> {
        self.book.at(Time::from_millis(self.now))
    }

    pub fn desk(&mut self) -> Ticketing<At<'_>> {
        self.at().ticketing()
    }

    /// Makes a call with a new key.
    pub fn keyed<T>(&mut self, call: impl FnOnce(Ticketing<At>, String) -> T) -> T {
        self.keys += 1;
        let key = self.keys.to_string();
        call(self.desk(), key)
    }

    pub fn join(&mut self, buyer: &str, count: i64) -> QueuePlace {
        let options = SaveBuyerOptions::new("show", buyer, count).allow_split(true);
        self.keyed(|desk, key| desk.save_options(key, options)).unwrap();
        self.desk().join_queue(JoinQueue::new("show", buyer)).unwrap()
    }

    pub fn place(&mut self, buyer: &str) -> QueuePlace {
        self.desk().queue_place(GetQueuePlace::new("show", buyer)).unwrap()
    }

    pub fn hold(&mut self, buyer: &str) -> SeatHold {
        self.keyed(|desk, key| desk.hold_seats(key, HoldSeats::new("show", buyer).block("A")))
            .unwrap()
    }

    pub fn order(&mut self, buyer: &str) -> TicketOrder {
        let order = PlaceTicketOrder::new(self.hold(buyer).id, buyer);
        self.keyed(|desk, key| desk.place_order(key, order)).unwrap()
    }

    pub fn pay(&mut self, order: &TicketOrder) -> TicketPayment {
        let id = order.id.to_string();
        let report = RecordTicketPayment::new(&id, &id, TicketPaymentResult::Succeeded);
        self.desk().record_payment(report.amount(order.total)).unwrap()
    }

    pub fn export(&mut self) -> Vec<String> {
        let (mut lines, mut request) = (Vec::new(), GetExportPage::new());
        loop {
            let page = self.at().export_page(request).unwrap();
            lines.extend(page.text.lines().map(String::from));
            let Some(next) = page.next else { return lines };
            request = GetExportPage::new().after(next);
        }
    }

    pub fn findings(&mut self) -> Vec<String> {
        let findings = self.at().audit(()).unwrap().findings;
        findings.into_iter().map(|finding| finding.problem).collect()
    }
}
