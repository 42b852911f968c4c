//! The status of each seat of a performance, in two bits. Sections of 512 seats keep each write
//! small, whatever the size of a block.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    PerformanceId, PerformanceRecord, SeatName, SeatSet, SeatStatus, TicketingError, audit,
    performance_scope,
};
use crate::kernel::{END, Findings, Outcome, Record, RecordId, Scope, Tx};
use crate::value::serde_as_text;

const WORDS_PER_PLANE: usize = 8;
const SEATS_PER_SECTION: usize = WORDS_PER_PLANE * 64;
/// The statuses, indexed by their two-bit code.
const STATUSES: [SeatStatus; 4] =
    [SeatStatus::Free, SeatStatus::Held, SeatStatus::Sold, SeatStatus::Blocked];

/// One of the two status bits, for every seat of a section. It is stored as text, because not every
/// JSON reader keeps 64-bit integers exact.
#[derive(Clone, Copy, Default)]
struct BitPlane([u64; WORDS_PER_PLANE]);

impl Display for BitPlane {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.map(|word| format!("{word:x}")).join("."))
    }
}

impl std::str::FromStr for BitPlane {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words: Option<Vec<_>> =
            text.split('.').map(|word| u64::from_str_radix(word, 16).ok()).collect();
        words
            .and_then(|words| words.try_into().ok())
            .map(Self)
            .ok_or("must be 8 words in hexadecimal")
    }
}

serde_as_text!(BitPlane);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SeatSection {
    pub performance: PerformanceId,
    number: usize,
    length: u16,
    /// The position of the performance's scope at the section's last change.
    pub version: i64,
    planes: [BitPlane; 2],
}

fn section_id(performance: &str, number: usize) -> RecordId {
    RecordId::new(format_args!("seats/{performance}{END}{number:04}"))
}

/// The id of the index entry that points from a seat to the last order that bought it. A resale
/// overwrites the entry. Reading one takes no lock, so it is safe only with the performance's scope.
pub(super) fn seat_sale_id(performance: &str, seat: usize) -> RecordId {
    RecordId::new(format_args!("seat_sale/{performance}{END}{seat:06}"))
}

/// The listing prefix of a performance's open holds and unpaid orders, which sort by seat. The audit
/// reads it.
fn seat_holders_prefix(performance: &str) -> String {
    format!("ticket/held/{performance}{END}")
}

/// The listing keys of a hold or an order, one for each of its seats.
pub(super) fn seat_holder_listings(
    performance: &str,
    seats: impl IntoIterator<Item = usize>,
    holder: impl Display,
) -> Vec<String> {
    seats
        .into_iter()
        .map(|seat| format!("{}{seat:06}/{holder}", seat_holders_prefix(performance)))
        .collect()
}

impl Record for SeatSection {
    const KIND: &'static str = "seat_section";

    fn id(&self) -> RecordId {
        section_id(&self.performance, self.number)
    }

    fn scope(&self) -> Option<Scope> {
        Some(performance_scope(&self.performance))
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::section(tx, self, findings)
    }
}

impl SeatSection {
    pub(super) fn add_all(tx: &mut Tx, performance: &PerformanceRecord) -> Outcome<()> {
        let version = tx.next_position(&performance_scope(&performance.id))?;
        for number in 0..performance.seats.div_ceil(SEATS_PER_SECTION) {
            tx.put(Self {
                performance: performance.id.clone(),
                number,
                length: (performance.seats - number * SEATS_PER_SECTION).min(SEATS_PER_SECTION)
                    as u16,
                version,
                planes: Default::default(),
            });
        }
        Ok(())
    }

    pub(super) fn seats(&self) -> Range<usize> {
        self.number * SEATS_PER_SECTION..self.number * SEATS_PER_SECTION + usize::from(self.length)
    }

    pub(super) fn status(&self, seat: usize) -> SeatStatus {
        let bit =
            |plane: &BitPlane| (plane.0[seat % SEATS_PER_SECTION / 64] >> (seat % 64) & 1) as usize;
        STATUSES[bit(&self.planes[0]) | bit(&self.planes[1]) << 1]
    }

    fn set(&mut self, seat: usize, status: SeatStatus) {
        let code = STATUSES.iter().position(|known| *known == status).unwrap_or(0) as u64;
        for (plane, bit) in self.planes.iter_mut().zip([code & 1, code >> 1]) {
            let word = &mut plane.0[seat % SEATS_PER_SECTION / 64];
            *word = *word & !(1 << (seat % 64)) | bit << (seat % 64);
        }
    }

    /// The seat of each listing of an open hold or unpaid order, from this section's first seat on.
    /// It covers the section, unless its seats have two holders on average.
    pub(super) fn listed_seats(&self, tx: &mut Tx) -> Outcome<Vec<usize>> {
        let (list, first) = (seat_holders_prefix(&self.performance), self.seats().start);
        let listed =
            tx.listed(&list, Some(&format!("{first:06}").into()), 2 * SEATS_PER_SECTION)?;
        Ok(listed.iter().filter_map(|(place, _)| place.split_once('/')?.0.parse().ok()).collect())
    }

    /// How many of its seats in this range have a status.
    pub(super) fn count_among(&self, seats: &Range<usize>, status: SeatStatus) -> i64 {
        let own = self.seats();
        (own.start.max(seats.start)..own.end.min(seats.end))
            .filter(|seat| self.status(*seat) == status)
            .count() as i64
    }

    /// The ids of the sections that overlap a range of seats.
    pub(super) fn ids_of_range(
        performance: &str,
        seats: Range<usize>,
    ) -> impl Iterator<Item = RecordId> {
        let numbers = seats.start / SEATS_PER_SECTION..seats.end.div_ceil(SEATS_PER_SECTION);
        numbers.map(move |number| section_id(performance, number))
    }

    /// The id of the section that contains a seat.
    pub(super) fn id_of_seat(performance: &str, seat: usize) -> RecordId {
        section_id(performance, seat / SEATS_PER_SECTION)
    }

    pub(super) fn load_range(
        tx: &mut Tx,
        performance: &str,
        seats: Range<usize>,
    ) -> Outcome<Vec<Self>> {
        tx.each(Self::ids_of_range(performance, seats), |tx, id| tx.get(&id))
    }

    /// The sections that contain these seats, by section number.
    fn load_containing(
        tx: &mut Tx,
        performance: &str,
        seats: &[usize],
    ) -> Outcome<BTreeMap<usize, Self>> {
        let numbers: std::collections::BTreeSet<_> =
            seats.iter().map(|seat| seat / SEATS_PER_SECTION).collect();
        let found =
            tx.each(numbers, |tx, number| Ok((number, tx.get(&section_id(performance, number))?)));
        Ok(found?.into_iter().collect())
    }

    /// The set of free seats. It is exact within the range `seats`, and may omit free seats outside
    /// it.
    pub(super) fn free_seats(
        tx: &mut Tx,
        performance: &PerformanceRecord,
        seats: Range<usize>,
    ) -> Outcome<SeatSet> {
        let mut words = vec![0; seats.start / SEATS_PER_SECTION * WORDS_PER_PLANE];
        for Self { planes: [low, high], .. } in Self::load_range(tx, &performance.id, seats)? {
            words.extend(low.0.iter().zip(high.0).map(|(low, high)| !(low | high)));
        }
        Ok(SeatSet::from_words(words))
    }

    pub(super) fn statuses(
        tx: &mut Tx,
        performance: &str,
        seats: &[usize],
    ) -> Outcome<Vec<SeatStatus>> {
        let sections = Self::load_containing(tx, performance, seats)?;
        Ok(seats.iter().map(|seat| sections[&(seat / SEATS_PER_SECTION)].status(*seat)).collect())
    }

    /// Refuses with `seats_taken` if any seat's status is not in `allowed`. `names` has the name of
    /// each of `seats`, for the error.
    pub(super) fn check_statuses(
        tx: &mut Tx,
        performance: &str,
        names: &[SeatName],
        seats: &[usize],
        allowed: &[SeatStatus],
    ) -> Outcome<()> {
        let named = names.iter().zip(Self::statuses(tx, performance, seats)?);
        let taken = named.filter(|(_, status)| !allowed.contains(status));
        let seats: Vec<_> = taken.map(|(name, _)| name.clone()).collect();
        if seats.is_empty() { Ok(()) } else { Err(TicketingError::SeatsTaken { seats }.into()) }
    }

    /// The only way a seat's status changes.
    pub(super) fn set_statuses(
        tx: &mut Tx,
        performance: &str,
        seats: &[usize],
        status: SeatStatus,
    ) -> Outcome<()> {
        let sections = Self::load_containing(tx, performance, seats)?;
        let version = tx.next_position(&performance_scope(performance))?;
        for (number, mut section) in sections {
            for seat in seats.iter().filter(|seat| *seat / SEATS_PER_SECTION == number) {
                section.set(*seat, status);
            }
            tx.put(Self { version, ..section });
        }
        Ok(())
    }
}
