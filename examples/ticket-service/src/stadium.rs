//! The stadium, its prices and its accounts.

use holdbook::ledger::{AddCurrency, OpenAccount};
use holdbook::ticketing::{
    AddPerformance, AddVenue, BlockTags, GridBlock, GridPlan, SeatName, SetTicketPrice, grid_plan,
};
use holdbook::{Error, Label, Operations};
use holdbook_store::Store;
use serde::Serialize;

pub const PERFORMANCE: &str = "opening-night";
pub const CURRENCY: &str = "KRW";
pub const REVENUE: &str = "revenue";
const PROVIDER: &str = "provider";
const VENUE: &str = "stadium";

pub const BLOCKS: usize = 107;
pub const ROWS: i64 = 14;
pub const SEATS_PER_ROW: i64 = 20;

/// From the inside out: the category, the number of blocks, and the price for an adult.
const TIERS: [(&str, i64, i64); 3] =
    [("lower", 27, 154_000), ("middle", 36, 110_000), ("upper", 44, 66_000)];

#[derive(Serialize)]
pub struct Block {
    pub name: String,
    tier: i64,
    category: &'static str,
    side: &'static str,
    /// It is the block at `place` of the `ring` blocks in its tier, clockwise from the north.
    place: i64,
    ring: i64,
}

pub fn blocks() -> impl Iterator<Item = Block> {
    (0..).zip(TIERS).flat_map(|(tier, (category, ring, _))| {
        (0..ring).map(move |place| {
            let name = format!("{}", (tier + 1) * 100 + place + 1);
            let quarter = (8 * place + 4 + ring) / (2 * ring) % 4;
            let side = ["north", "east", "south", "west"][quarter as usize];
            Block { name, tier, category, side, place, ring }
        })
    })
}

/// Each category and price type, with its price.
pub fn prices() -> impl Iterator<Item = (&'static str, &'static str, i64)> {
    TIERS.into_iter().flat_map(|(category, _, price)| {
        [(category, "adult", price), (category, "child", price / 2)]
    })
}

/// Puts the first `count` blocks on sale. Every process does so, and only the first changes anything.
pub async fn put_on_sale(book: &Store, count: usize) -> Result<(), Error> {
    let (mut grid, mut tags, mut wheelchair) = (Vec::new(), Vec::new(), Vec::new());
    for Block { name, category, side, .. } in blocks().take(count) {
        grid.push(GridBlock::new(&name, ROWS, SEATS_PER_ROW).category(category));
        tags.push(BlockTags::new(&name, vec![Label::from(category), Label::from(side)]));
        let ends = [1, SEATS_PER_ROW];
        wheelchair.extend(ends.map(|end| SeatName::new(&name, ROWS.to_string(), end.to_string())));
    }
    let plan = grid_plan(GridPlan::new(grid).wheelchair(wheelchair))?;
    let prices: Vec<_> = prices()
        .map(|(category, kind, price)| SetTicketPrice::new(category, price).price_type(kind))
        .collect();
    let performance = AddPerformance::new(PERFORMANCE, VENUE, CURRENCY, prices)
        .provider_account(PROVIDER)
        .revenue_account(REVENUE);

    book.ledger().add_currency(AddCurrency::new(CURRENCY, 0)).await?;
    book.ledger().open_account(OpenAccount::new(PROVIDER, CURRENCY).allow_negative(true)).await?;
    book.ledger().open_account(OpenAccount::new(REVENUE, CURRENCY)).await?;
    book.ticketing().add_venue(AddVenue::new(VENUE, plan).tags(tags)).await?;
    book.ticketing().add_performance(performance).await?;
    Ok(())
}
