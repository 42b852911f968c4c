//! The bot check: a buyer who waits catches five balls. This file issues the rounds and records
//! the verdicts. A [`Scorer`] judges the play, and the book decides what a verdict means.

mod rules;

use axum::http::StatusCode;
use holdbook::Operations;
use holdbook::ticketing::{
    BotVerdict, BuyerId, GetQueuePlace, QueuePlace, QueueStatus, RecordVerdict,
};
use serde::{Deserialize, Serialize};
use sqlx::{query, query_as, query_scalar};

pub use self::rules::StatedRules;
use crate::refusal::Refusal;
use crate::service::Service;
use crate::stadium::PERFORMANCE;
use crate::tables::now_ms;

const BALLS: usize = 5;
/// The field is 1,000 units each way, in this many lanes.
const LANES: i32 = 5;
/// How long after a catch the next ball has landed. It then waits, so nobody is too slow.
const FALL_MS: u32 = 400;
/// How far from a ball's centre, along each axis, a press still catches it.
const REACH: u32 = 120;

/// Judges one round. Put a better one in [`Service::scorer`].
pub trait Scorer: Send + Sync {
    fn score(&self, round: &PlayedRound) -> BotVerdict;
}

pub struct PlayedRound<'a> {
    pub balls: &'a [Ball],
    pub catches: &'a [Catch],
    /// From issuing the round to its answer, by the server's clock.
    pub elapsed_ms: i64,
    /// Whether an earlier round, of any account, had its catches at the very same times.
    pub timing_seen_before: bool,
    /// How many of this account's earlier rounds did not pass.
    pub failed_before: i64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Round {
    pub number: i64,
    pub balls: Vec<Ball>,
    pub fall_ms: u32,
    pub reach: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Ball {
    /// From 1 at the left.
    pub lane: i32,
    pub x: i32,
    pub y: i32,
}

/// How one ball was caught: by a `path`, or by the button of a `lane`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catch {
    /// Milliseconds since the game began.
    pub at: u32,
    /// Where the pointer was since the last catch. It ends with the press.
    #[serde(default)]
    pub path: Vec<[i32; 2]>,
    pub lane: Option<i32>,
}

/// No two in a row share a lane, so a double tap catches only one.
fn throw_balls() -> Vec<Ball> {
    let (mut lane, width) = (fastrand::i32(0..LANES), 1000 / LANES);
    let throw = |_| {
        lane = (lane + fastrand::i32(1..LANES)) % LANES;
        let x = lane * width + width / 2 + fastrand::i32(-20..=20);
        Ball { lane: lane + 1, x, y: fastrand::i32(300..=850) }
    };
    (0..BALLS).map(throw).collect()
}

/// A row of `check_rounds`: its number, balls, time of issue and verdict.
type RoundRow = (i64, String, i64, Option<String>);

impl Service {
    /// The buyer's round that is still to be played, or a new one.
    pub async fn issue_round(&self, buyer: &BuyerId) -> Result<Round, Refusal> {
        loop {
            let last = self.last_round(buyer).await?;
            self.check_may_play(buyer, last.as_ref()).await?;
            if let Some((number, balls, _, None)) = last {
                let balls = serde_json::from_str(&balls).map_err(Refusal::fault)?;
                return Ok(Round { number, balls, fall_ms: FALL_MS, reach: REACH });
            }
            let balls = serde_json::to_string(&throw_balls()).map_err(Refusal::fault)?;
            let new = query(
                "INSERT INTO check_rounds (account, number, balls, issued_at)
                 VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            );
            let new = new.bind(&**buyer).bind(last.map_or(1, |last| last.0 + 1)).bind(balls);
            new.bind(now_ms()).execute(&self.tables.pool).await?;
        }
    }

    /// Scores a round, once, and gives the book the verdict.
    pub async fn play_round(
        &self,
        buyer: &BuyerId,
        number: i64,
        catches: &[Catch],
    ) -> Result<QueuePlace, Refusal> {
        let message = "this round has been played, or was never issued";
        let not_open = || Refusal::new(StatusCode::CONFLICT, "round_not_open", message);
        let (pool, last) = (&self.tables.pool, self.last_round(buyer).await?);
        self.check_may_play(buyer, last.as_ref()).await?;
        let Some((_, balls, issued_at, None)) = last.filter(|last| last.0 == number) else {
            return Err(not_open());
        };
        if catches.len() != BALLS {
            return Err(Refusal::invalid(format!("catches: must have {BALLS} items")));
        }

        let timing = format!("{:?}", catches.iter().map(|catch| catch.at).collect::<Vec<_>>());
        let seen = query_scalar::<_, i64>("SELECT COUNT(*) FROM check_rounds WHERE timing = $1");
        let failed = query_scalar(
            "SELECT COUNT(*) FROM check_rounds WHERE account = $1 AND verdict <> 'pass'",
        );
        let verdict = self.scorer.score(&PlayedRound {
            balls: &serde_json::from_str::<Vec<_>>(&balls).map_err(Refusal::fault)?,
            catches,
            elapsed_ms: now_ms() - issued_at,
            timing_seen_before: seen.bind(&timing).fetch_one(pool).await? > 0,
            failed_before: failed.bind(&**buyer).fetch_one(pool).await?,
        });
        let close = query(
            "UPDATE check_rounds SET verdict = $1, timing = $2
             WHERE account = $3 AND number = $4 AND verdict IS NULL",
        );
        let close = close.bind(verdict.to_string()).bind(timing).bind(&**buyer).bind(number);
        if close.execute(pool).await?.rows_affected() == 0 {
            return Err(not_open());
        }
        self.record_verdict(buyer, number, verdict).await
    }

    async fn last_round(&self, buyer: &str) -> sqlx::Result<Option<RoundRow>> {
        let last = query_as(
            "SELECT number, balls, issued_at, verdict FROM check_rounds WHERE account = $1
             ORDER BY number DESC LIMIT 1",
        );
        last.bind(buyer).fetch_optional(&self.tables.pool).await
    }

    /// Refuses a buyer who is not in the queue, or has passed or been blocked.
    async fn check_may_play(
        &self,
        buyer: &BuyerId,
        last: Option<&RoundRow>,
    ) -> Result<(), Refusal> {
        use QueueStatus::{AwaitingVerdict, Challenged, Waiting};
        let place = match last {
            // The process that scored it may have died before it told the book.
            Some((number, _, _, Some(verdict))) => {
                let verdict = serde_json::from_value(verdict.as_str().into());
                self.record_verdict(buyer, *number, verdict.map_err(Refusal::fault)?).await?
            }
            _ => self.book.ticketing().queue_place(GetQueuePlace::new(PERFORMANCE, buyer)).await?,
        };
        if matches!(place.status, Waiting | AwaitingVerdict | Challenged)
            && place.verdict != Some(BotVerdict::Pass)
        {
            return Ok(());
        }
        let message = "the game is for those in the queue who have no final verdict";
        Err(Refusal::new(StatusCode::CONFLICT, "check_not_due", message))
    }

    async fn record_verdict(
        &self,
        buyer: &BuyerId,
        round: i64,
        verdict: BotVerdict,
    ) -> Result<QueuePlace, Refusal> {
        let request = RecordVerdict::new(PERFORMANCE, buyer, verdict);
        Ok(self
            .book
            .ticketing()
            .record_verdict(format!("verdict/{buyer}/{round}"), request)
            .await?)
    }
}
