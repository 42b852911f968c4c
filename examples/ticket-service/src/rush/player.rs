//! How the rush's buyers and bots play the game.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::bot_check::{Catch, Round};

/// The scripts that the check is meant to catch. Each breaks one rule and keeps the others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bot {
    /// It does not play, and tries to hold seats when its turn comes.
    Idle,
    /// It catches each ball before that has landed.
    Hasty,
    /// Its pointer moves along a ruler.
    Ruled,
    /// It catches on an exact beat.
    Metronome,
    /// It copies the timing of a round that passed.
    Replaying,
}

impl Bot {
    /// Every twentieth of the crowd is a bot, of each kind in turn.
    pub fn at(index: usize) -> Option<Self> {
        let kinds = [Self::Idle, Self::Hasty, Self::Ruled, Self::Metronome, Self::Replaying];
        (index % 20 == 19).then(|| kinds[index / 20 % kinds.len()])
    }
}

/// Without a `bot`, this is a script that takes care, which the check cannot tell from a person.
pub fn play(round: &Round, bot: Option<Bot>, recording: &[u32], random: &mut Rng) -> Vec<Catch> {
    let (mut at, mut from) = (0, [500, 1000]);
    let beat = round.fall_ms + random.u32(..300);
    let catches = round.balls.iter().enumerate().map(|(index, ball)| {
        at = match bot {
            Some(Bot::Hasty) => at + random.u32(1..100),
            Some(Bot::Metronome) => at + beat,
            Some(Bot::Replaying) => recording[index],
            _ => at + round.fall_ms + random.u32(..300),
        };
        let (to, wobble) = ([ball.x, ball.y], if bot == Some(Bot::Ruled) { 0 } else { 15 });
        let point = |step| {
            [0, 1].map(|i| from[i] + (to[i] - from[i]) * step / 10 + random.i32(-wobble..=wobble))
        };
        let path = (1..=10).map(point).collect();
        from = to;
        Catch { at, path, lane: None }
    });
    catches.collect()
}
