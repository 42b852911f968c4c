//! The rules that the README states. They catch only careless scripts: the round says where every
//! ball lands, so a script that waits and wobbles passes, as the rush's own buyers do.

use holdbook::ticketing::BotVerdict;

use super::{Ball, Catch, FALL_MS, PlayedRound, REACH, Scorer};

const MAX_FAILED_ROUNDS: i64 = 3;
/// The clocks of two servers and a browser differ a little.
const CLOCK_SLACK_MS: i64 = 500;
/// No hand keeps a beat this closely over a whole round.
const METRONOME_MS: i64 = 5;
/// A shorter path, such as a tap, says nothing about its maker.
const MIN_PATH_POINTS: usize = 8;

pub struct StatedRules;

impl Scorer for StatedRules {
    fn score(&self, round: &PlayedRound) -> BotVerdict {
        let times: Vec<_> = round.catches.iter().map(|catch| i64::from(catch.at)).collect();
        let gaps: Vec<_> = times.iter().zip([0].iter().chain(&times)).map(|(b, a)| b - a).collect();
        // The page takes no catch before the ball has landed, so this did not come from the page.
        if gaps.iter().any(|gap| *gap < FALL_MS.into()) {
            return BotVerdict::Block;
        }
        let failed = round.timing_seen_before
            || gaps.iter().sum::<i64>() > round.elapsed_ms + CLOCK_SLACK_MS
            || !round.balls.iter().zip(round.catches).all(|(ball, catch)| caught(ball, catch))
            || spread(gaps) <= METRONOME_MS
            || round.catches.iter().filter(|catch| is_ruled(&catch.path)).count() >= 2;
        match failed {
            false => BotVerdict::Pass,
            true if round.failed_before + 1 < MAX_FAILED_ROUNDS => BotVerdict::Challenge,
            true => BotVerdict::Block,
        }
    }
}

fn caught(ball: &Ball, catch: &Catch) -> bool {
    match catch.path.last() {
        Some([x, y]) => x.abs_diff(ball.x) <= REACH && y.abs_diff(ball.y) <= REACH,
        None => catch.lane == Some(ball.lane),
    }
}

/// Whether the path is a straight line in equal steps, but for rounding.
fn is_ruled(path: &[[i32; 2]]) -> bool {
    let steps = |axis: usize| {
        path.windows(2).map(move |pair| i64::from(pair[1][axis]) - i64::from(pair[0][axis]))
    };
    path.len() >= MIN_PATH_POINTS && spread(steps(0)) <= 2 && spread(steps(1)) <= 2
}

fn spread(values: impl IntoIterator<Item = i64> + Clone) -> i64 {
    values.clone().into_iter().max().unwrap_or(0) - values.into_iter().min().unwrap_or(0)
}
