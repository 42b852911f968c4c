//! The status of each seat of a performance, in two bits. Sections of 512 seats keep each write
//! small, whatever the size of a block.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    PerformanceId, PerformanceRecord, SeatName, SeatSet, SeatStatus, TicketingError, audit,
};
use crate::kernel::{END, Findings, Outcome, Record, RecordId, Tx};
use crate::value::serde_as_text;

const WORDS: usize = 8;
const SEATS: usize = WORDS * 64;
/// By their two bits.
const STATUSES: [SeatStatus; 4] =
    [SeatStatus::Free, SeatStatus::Held, SeatStatus::Sold, SeatStatus::Blocked];

/// One bit of each seat. It is stored as text, since not every JSON reader keeps 64 bits.
#[derive(Clone, Copy, Default)]
struct Plane([u64; WORDS]);

impl Display for Plane {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.map(|word| format!("{word:x}")).join("."))
    }
}

impl std::str::FromStr for Plane {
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

serde_as_text!(Plane);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Section {
    pub performance: PerformanceId,
    number: usize,
    length: u16,
    /// Past the book's position before the last change, and not past the one after it.
    pub version: i64,
    planes: [Plane; 2],
}

fn section_id(performance: &str, number: usize) -> RecordId {
    RecordId::new(format_args!("seats/{performance}{END}{number:04}"))
}

/// The link from a seat to the last order that bought it.
pub(super) fn sale_of(performance: &str, seat: usize) -> RecordId {
    RecordId::new(format_args!("seat_sale/{performance}{END}{seat:06}"))
}

/// Where the open holds and unpaid orders that have a seat are listed, for the audit.
pub(super) fn holders_of(performance: &str, seat: usize) -> String {
    format!("ticket/held/{performance}{END}{seat}/")
}

pub(super) fn holding(
    performance: &str,
    seats: impl IntoIterator<Item = usize>,
    holder: impl Display,
) -> Vec<String> {
    seats.into_iter().map(|seat| format!("{}{holder}", holders_of(performance, seat))).collect()
}

impl Record for Section {
    const KIND: &'static str = "seat_section";

    fn id(&self) -> RecordId {
        section_id(&self.performance, self.number)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::section(tx, self, findings)
    }
}

impl Section {
    pub(super) fn add_all(tx: &mut Tx, performance: &PerformanceRecord) {
        for number in 0..performance.seats.div_ceil(SEATS) {
            tx.put(Self {
                performance: performance.id.clone(),
                number,
                length: (performance.seats - number * SEATS).min(SEATS) as u16,
                version: tx.position() + 1,
                planes: Default::default(),
            });
        }
    }

    pub(super) fn seats(&self) -> Range<usize> {
        self.number * SEATS..self.number * SEATS + usize::from(self.length)
    }

    pub(super) fn status(&self, seat: usize) -> SeatStatus {
        let bit = |plane: &Plane| (plane.0[seat % SEATS / 64] >> (seat % 64) & 1) as usize;
        STATUSES[bit(&self.planes[0]) | bit(&self.planes[1]) << 1]
    }

    fn set(&mut self, seat: usize, status: SeatStatus) {
        let code = STATUSES.iter().position(|known| *known == status).unwrap_or(0) as u64;
        for (plane, bit) in self.planes.iter_mut().zip([code & 1, code >> 1]) {
            let word = &mut plane.0[seat % SEATS / 64];
            *word = *word & !(1 << (seat % 64)) | bit << (seat % 64);
        }
    }

    pub(super) fn count(&self, status: SeatStatus) -> i64 {
        self.seats().filter(|seat| self.status(*seat) == status).count() as i64
    }

    pub(super) fn covering(
        tx: &mut Tx,
        performance: &str,
        seats: Range<usize>,
    ) -> Outcome<Vec<Self>> {
        let numbers = seats.start / SEATS..seats.end.div_ceil(SEATS);
        tx.each(numbers, |tx, number| tx.get(&section_id(performance, number)))
    }

    fn with(tx: &mut Tx, performance: &str, seats: &[usize]) -> Outcome<BTreeMap<usize, Self>> {
        let numbers: std::collections::BTreeSet<_> =
            seats.iter().map(|seat| seat / SEATS).collect();
        let found =
            tx.each(numbers, |tx, number| Ok((number, tx.get(&section_id(performance, number))?)));
        Ok(found?.into_iter().collect())
    }

    /// The free seats. It is right for `seats`, and may lack others.
    pub(super) fn vacancy(
        tx: &mut Tx,
        performance: &PerformanceRecord,
        seats: Range<usize>,
    ) -> Outcome<SeatSet> {
        let mut words = vec![0; seats.start / SEATS * WORDS];
        for Self { planes: [low, high], .. } in Self::covering(tx, &performance.id, seats)? {
            words.extend(low.0.iter().zip(high.0).map(|(low, high)| !(low | high)));
        }
        Ok(SeatSet::from_words(words))
    }

    pub(super) fn statuses(
        tx: &mut Tx,
        performance: &str,
        seats: &[usize],
    ) -> Outcome<Vec<SeatStatus>> {
        let sections = Self::with(tx, performance, seats)?;
        Ok(seats.iter().map(|seat| sections[&(seat / SEATS)].status(*seat)).collect())
    }

    /// Refuses, by their `names`, the seats whose status is not among `allowed`.
    pub(super) fn check(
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
    pub(super) fn mark(
        tx: &mut Tx,
        performance: &str,
        seats: &[usize],
        status: SeatStatus,
    ) -> Outcome<()> {
        for (number, mut section) in Self::with(tx, performance, seats)? {
            for seat in seats.iter().filter(|seat| *seat / SEATS == number) {
                section.set(*seat, status);
            }
            tx.put(Self { version: tx.position() + 1, ..section });
        }
        Ok(())
    }
}
