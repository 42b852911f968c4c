//! The stored form of a map. Fields that consecutive seats have in common are written once.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{BlockTags, GeneralAdmissionBlock, SeatMap};
use crate::Label;
use crate::ticketing::{PlanSeat, SeatMark, SeatName, SeatPlan};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredMap {
    stretches: Vec<SeatGroup>,
    tags: Vec<(Label, Vec<Label>)>,
    /// The name, capacity and category of each such block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    general_admission: Vec<(Label, i64, Label)>,
}

/// Consecutive seats: the block, row, category, depth and marks that they share, then each seat's
/// number, column, x and y.
type SeatGroup = ((Label, Label, Label, i64, Vec<SeatMark>), Vec<(Label, i64, i64, i64)>);

impl Serialize for SeatMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let common = |s: &PlanSeat| {
            (s.block.clone(), s.row.clone(), s.category.clone(), s.depth, s.marks.clone())
        };
        let own = |s: &PlanSeat| (s.number.clone(), s.column, s.x, s.y);
        let stretches = self.numbered_seats().chunk_by(|a, b| common(a) == common(b));
        let stretches = stretches.map(|seats| (common(&seats[0]), seats.iter().map(own).collect()));
        let tags = self.blocks.iter().map(|block| (block.name.clone(), block.tags.clone()));
        let unseated = self.general_admission_blocks().map(|block| {
            let category = self.seats[block.seats.start].category.clone();
            (block.name.clone(), block.seats.len() as i64, category)
        });
        StoredMap {
            stretches: stretches.collect(),
            tags: tags.collect(),
            general_admission: unseated.collect(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SeatMap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredMap { stretches, tags, general_admission } =
            StoredMap::deserialize(deserializer)?;
        let mut seats = Vec::new();
        for ((block, row, category, depth, marks), own) in stretches {
            seats.extend(own.into_iter().map(|(number, column, x, y)| {
                let seat =
                    PlanSeat::new(SeatName::new(&block, &row, number), &category, depth, column);
                PlanSeat { x, y, marks: marks.clone(), ..seat }
            }));
        }
        let tags: Vec<_> =
            tags.into_iter().map(|(block, tags)| BlockTags::new(block, tags)).collect();
        let unseated = general_admission.into_iter().map(|(block, capacity, category)| {
            GeneralAdmissionBlock::new(block, capacity).category(category)
        });
        let map = Self::with_general_admission(&SeatPlan::new(seats), &Vec::from_iter(unseated))
            .and_then(|map| map.tagged(&tags));
        map.map_err(serde::de::Error::custom)
    }
}
