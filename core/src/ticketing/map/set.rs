//! Sets of seats, as bitsets.

/// Some of a map's seats, by index. Collect one from a `bool` for each seat.
#[derive(Debug, Clone, Default)]
pub struct SeatSet(Vec<u64>);

impl SeatSet {
    pub(crate) fn from_words(words: Vec<u64>) -> Self {
        Self(words)
    }

    /// Whether it has this seat.
    pub fn has(&self, seat: usize) -> bool {
        self.word(seat / 64) >> (seat % 64) & 1 == 1
    }

    /// Adds or removes a seat. An index beyond the end of the map is ignored.
    pub fn set(&mut self, seat: usize, member: bool) {
        if let Some(word) = self.0.get_mut(seat / 64) {
            *word = *word & !(1 << (seat % 64)) | u64::from(member) << (seat % 64);
        }
    }

    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    /// The 64 seats from `first` on, lowest bit first.
    pub(super) fn window(&self, first: usize) -> u64 {
        let pair = u128::from(self.word(first / 64 + 1)) << 64 | u128::from(self.word(first / 64));
        (pair >> (first % 64)) as u64
    }
}

impl FromIterator<bool> for SeatSet {
    fn from_iter<Members: IntoIterator<Item = bool>>(members: Members) -> Self {
        let mut set = Self::default();
        for (seat, member) in members.into_iter().enumerate() {
            set.0.resize(seat / 64 + 1, 0);
            set.set(seat, member);
        }
        set
    }
}
