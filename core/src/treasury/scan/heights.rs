//! A set of block heights whose size is bounded.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

const MAX_RANGES: usize = 64;

/// Inclusive ranges, in order and apart. When there are too many, the two nearest are joined, so
/// the set can gain heights but never loses one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct HeightRanges(Vec<(i64, i64)>);

impl HeightRanges {
    pub(super) fn insert(&mut self, height: i64) {
        if self.span(height..=height).is_none() {
            self.0.insert(self.0.partition_point(|range| range.0 < height), (height, height));
            self.compact();
        }
    }

    pub(super) fn remove(&mut self, heights: RangeInclusive<i64>) {
        let (first, last) = heights.into_inner();
        self.0 = self.within(0..=first - 1).chain(self.within(last + 1..=i64::MAX)).collect();
        self.compact();
    }

    /// The first and last of its lowest consecutive heights within `bounds`.
    pub(super) fn first_run(&self, bounds: RangeInclusive<i64>) -> Option<(i64, i64)> {
        self.within(bounds).next()
    }

    /// Its lowest and highest height within `bounds`.
    pub(super) fn span(&self, bounds: RangeInclusive<i64>) -> Option<(i64, i64)> {
        self.within(bounds).reduce(|lowest, higher| (lowest.0, higher.1))
    }

    fn within(&self, bounds: RangeInclusive<i64>) -> impl Iterator<Item = (i64, i64)> {
        let (low, high) = bounds.into_inner();
        let clipped = self.0.iter().map(move |range| (range.0.max(low), range.1.min(high)));
        clipped.filter(|(first, last)| first <= last)
    }

    fn compact(&mut self) {
        while let Some((gap, index)) =
            self.0.windows(2).map(|pair| pair[1].0 - pair[0].1).zip(0..).min()
            && (gap <= 1 || self.0.len() > MAX_RANGES)
        {
            self.0[index].1 = self.0.remove(index + 1).1;
        }
    }
}
