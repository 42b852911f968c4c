//! Which seats a request for a hold gets, or why it gets none.

use super::map::Block;
use super::section::SeatSection;
use super::{
    BuyerRecord, Party, PerformanceRecord, PlanSeat, SalesChannel, SeatMap, SeatMark, SeatName,
    SeatStatus, TicketingError,
};
use crate::kernel::{Outcome, Stop, Tx};

/// The seats that a buyer names, and the block for the rest of the party.
pub(super) struct Choice<'a> {
    pub performance: &'a PerformanceRecord,
    pub map: &'a SeatMap,
    pub named: &'a [SeatName],
    pub block: Option<&'a Block>,
    pub party: Party,
}

impl Choice<'_> {
    /// The seats' indexes, and whether they are split over two rows. None of them is a seat that the
    /// buyer has kept for too long.
    pub(super) fn find_allowed(
        &self,
        tx: &mut Tx,
        buyer: &BuyerRecord,
        channel: Option<SalesChannel>,
    ) -> Outcome<(Vec<usize>, bool)> {
        let barred = buyer.barred(tx.now(), channel);
        let (mut seats, split) = match self.find(tx, &barred) {
            // The refusal would be untrue if there are seats for anybody else.
            Err(Stop::Refused(_)) if !barred.is_empty() => self.find(tx, &[])?,
            found => found?,
        };
        if seats.iter().all(|seat| !barred.contains(seat)) {
            return Ok((seats, split));
        }
        seats.retain(|seat| barred.contains(seat));
        let until = buyer.recent_seats.barred_until(tx.now(), &seats);
        let seats = self.map.seats_at(&seats).map(PlanSeat::name).collect();
        Err(TicketingError::SeatsKeptTooLong { seats, until }.into())
    }

    /// Searches the block as if the seats to `avoid` were taken.
    fn find(&self, tx: &mut Tx, avoid: &[usize]) -> Outcome<(Vec<usize>, bool)> {
        let mut seats = self.check_named(tx)?;
        let Some(block) = self.block else { return Ok((seats, false)) };
        let mut free = SeatSection::free_seats(tx, self.performance, block.seats.clone())?;
        avoid.iter().chain(&seats).for_each(|seat| free.set(*seat, false));
        let (name, count) = (block.name.clone(), self.party.count());
        if !block.general_admission {
            let found = self.map.best_seats(&free, &name, self.party)?;
            let found = found.ok_or(TicketingError::NoSeatsTogether { block: name, count })?;
            return Ok((found.seats().collect(), found.is_split()));
        }
        seats.extend(block.free_places(&free).take(count as usize - self.named.len()));
        if seats.len() < count as usize {
            let free = (seats.len() - self.named.len()) as i64;
            return Err(TicketingError::NotEnoughPlaces { block: name, free }.into());
        }
        Ok((seats, false))
    }

    /// The indexes of the named seats, if all are free and this party may take them.
    fn check_named(&self, tx: &mut Tx) -> Outcome<Vec<usize>> {
        let seats = self.map.indexes(self.named)?;
        let reserved = |seat: &&PlanSeat| seat.marks.contains(&SeatMark::Wheelchair);
        let reserved = self.map.seats_at(&seats).find(reserved);
        if let Some(seat) = reserved.filter(|_| !self.party.needs_wheelchair()) {
            return Err(TicketingError::WheelchairSeat { seat: seat.name() }.into());
        }
        SeatSection::check_statuses(
            tx,
            &self.performance.id,
            self.named,
            &seats,
            &[SeatStatus::Free],
        )?;
        Ok(seats)
    }
}
