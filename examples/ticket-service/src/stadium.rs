//! The stadium, its prices and its accounts.

use holdbook::ledger::{AddCurrency, OpenAccount};
use holdbook::ticketing::{
    AddPerformance, AddVenue, BlockTags, GeneralAdmissionBlock, GridBlock, GridPlan, SalesChannel,
    SeatName, SetTicketOrderLine, SetTicketPrice, TicketOrderLineKind, grid_plan,
};
use holdbook::{Error, Label, Operations};
use holdbook_store::Store;
use serde::Serialize;

pub const PERFORMANCE: &str = "opening-night";
pub const CURRENCY: &str = "KRW";
pub const REVENUE: &str = "revenue";
pub const FEES: &str = "booking-fees";
const PROVIDER: &str = "provider";
const VENUE: &str = "stadium";

pub const BLOCKS: usize = 107;
pub const ROWS: i64 = 14;
pub const SEATS_PER_ROW: i64 = 20;
/// The row and number of each in a block.
pub const WHEELCHAIR_PLACES: [(i64, i64); 2] = [(ROWS, 1), (ROWS, SEATS_PER_ROW)];
/// The block of general admission.
pub const FLOOR: &str = "Floor";
pub const FLOOR_CAPACITY: u16 = 2000;

/// From the inside out: the category, the number of blocks, and the price for an adult.
const TIERS: [(&str, i64, i64); 3] =
    [("lower", 27, 154_000), ("middle", 36, 110_000), ("upper", 44, 66_000)];
const STANDING: (&str, i64) = ("standing", 88_000);
pub const FEE_PER_TICKET: i64 = 2000;

#[derive(Default, Serialize)]
pub struct Block {
    pub name: String,
    category: &'static str,
    standing: bool,
    /// How many seats or places it has.
    pub size: i64,
    /// The rest is only for a block of seats. This is the index of its first seat.
    first: i64,
    tier: i64,
    side: &'static str,
    /// It is the block at `place` of the `ring` blocks in its tier, clockwise from the north.
    place: i64,
    ring: i64,
}

pub fn seated_blocks() -> impl Iterator<Item = Block> {
    let places = (0..).zip(TIERS).flat_map(|(tier, (category, ring, _))| {
        (0..ring).map(move |place| (tier, category, ring, place))
    });
    (0..).zip(places).map(|(index, (tier, category, ring, place))| {
        let name = format!("{}", (tier + 1) * 100 + place + 1);
        let quarter = (8 * place + 4 + ring) / (2 * ring) % 4;
        let side = ["north", "east", "south", "west"][quarter as usize];
        let size = ROWS * SEATS_PER_ROW;
        Block {
            name,
            category,
            standing: false,
            size,
            first: index * size,
            tier,
            side,
            place,
            ring,
        }
    })
}

/// The first `seated` blocks, and the floor unless its capacity is 0.
pub fn blocks(seated: usize, standing: u16) -> Vec<Block> {
    let (name, category, size) = (FLOOR.into(), STANDING.0, standing.into());
    let floor = Block { name, category, standing: true, size, ..Block::default() };
    seated_blocks().take(seated).chain((size > 0).then_some(floor)).collect()
}

/// Each category and price type that is sold online, with its price.
pub fn prices() -> impl Iterator<Item = (&'static str, &'static str, i64)> {
    let adults = TIERS.map(|(category, _, price)| (category, price)).into_iter().chain([STANDING]);
    adults
        .flat_map(|(category, price)| [(category, "adult", price), (category, "child", price / 2)])
}

/// One line for each ticket, so that a cancelled ticket gives back exactly its own fee.
pub fn booking_fees(tickets: usize) -> Vec<SetTicketOrderLine> {
    let fee = SetTicketOrderLine::new(TicketOrderLineKind::Fee, "Booking fees", FEE_PER_TICKET);
    (0..tickets as i64).map(|ticket| fee.clone().account(FEES).ticket(ticket)).collect()
}

/// Every process does this, and only the first changes anything.
pub async fn put_on_sale(book: &Store, blocks: &[Block]) -> Result<(), Error> {
    let (mut grid, mut floor, mut tags, mut wheelchair) = (vec![], vec![], vec![], vec![]);
    for &Block { ref name, category, side, standing, size, .. } in blocks {
        let own_tags = [category, side].into_iter().filter(|tag| !tag.is_empty());
        tags.push(BlockTags::new(name, own_tags.map(Label::from).collect::<Vec<_>>()));
        if standing {
            floor.push(GeneralAdmissionBlock::new(name, size).category(category));
        } else {
            grid.push(GridBlock::new(name, ROWS, SEATS_PER_ROW).category(category));
            let seat = |(row, number): (i64, i64)| {
                SeatName::new(name, row.to_string(), number.to_string())
            };
            wheelchair.extend(WHEELCHAIR_PLACES.map(seat));
        }
    }
    let plan = grid_plan(GridPlan::new(grid).wheelchair(wheelchair))?;
    let online = prices()
        .map(|(category, kind, price)| SetTicketPrice::new(category, price).price_type(kind));
    let complimentary = TIERS.map(|(category, ..)| {
        SetTicketPrice::new(category, 0).price_type("comp").channels(vec![SalesChannel::BoxOffice])
    });
    let prices: Vec<_> = online.chain(complimentary).collect();
    let performance = AddPerformance::new(PERFORMANCE, VENUE, CURRENCY, prices)
        .provider_account(PROVIDER)
        .revenue_account(REVENUE);

    book.ledger().add_currency(AddCurrency::new(CURRENCY, 0)).await?;
    book.ledger().open_account(OpenAccount::new(PROVIDER, CURRENCY).allow_negative(true)).await?;
    book.ledger().open_account(OpenAccount::new(REVENUE, CURRENCY)).await?;
    book.ledger().open_account(OpenAccount::new(FEES, CURRENCY)).await?;
    book.ticketing()
        .add_venue(AddVenue::new(VENUE, plan).general_admission(floor).tags(tags))
        .await?;
    book.ticketing().add_performance(performance).await?;
    Ok(())
}
