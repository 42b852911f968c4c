//! The `rush` command: a whole on-sale against two processes that it starts itself. It takes no
//! address, so it cannot be aimed at anything else.

mod buyer;
mod crowd;
mod evidence;
mod player;
mod process;
mod shopping;
mod verdict;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use argh::FromArgs;
use holdbook::Operations;
use holdbook::ticketing::ConfigurePerformance;
use tokio::task::JoinSet;

use self::crowd::Crowd;
use self::evidence::{Evidence, Visit};
use self::process::Process;
use crate::client::Client;
use crate::provider::Provider;
use crate::secrets::{Secrets, random_text};
use crate::service::open_book;
use crate::stadium::{self, BLOCKS, FLOOR_CAPACITY, PERFORMANCE};
use crate::tables::Tables;

/// The frozen process is killed once this many checks in a row have found requests stuck on it.
/// Checks are counted and not timed, so that a stall of the rush itself counts as only one.
const FREEZE_CHECKS: u32 = 20;
const FREEZE_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// Plays an on-sale against two new processes, kills one midway, and checks the outcome.
#[derive(FromArgs)]
#[argh(subcommand, name = "rush")]
pub struct Rush {
    /// the database, which gets a new book (a temporary SQLite file)
    #[argh(option)]
    database: Option<String>,
    /// how many come at once, up to a million, of whom one in twenty is a bot (50000)
    #[argh(option, default = "50_000")]
    buyers: u32,
    /// how many of the stadium's blocks are on sale (107)
    #[argh(option, default = "BLOCKS")]
    blocks: usize,
    /// how many standing places are on sale (2000)
    #[argh(option, default = "FLOOR_CAPACITY")]
    standing: u16,
    /// the memory that hashing a password costs (8, far below the service's default)
    #[argh(option, default = "8")]
    password_memory_kib: u32,
    /// how many buyers are admitted each second, once half have joined (500)
    #[argh(option, default = "500")]
    admit_per_second: u32,
    /// how long a hold lasts, and the time to pay (15)
    #[argh(option, default = "15")]
    deadline_seconds: u16,
    /// decides what each buyer wants and does (1)
    #[argh(option, default = "1")]
    seed: u64,
    /// gives up after this long (1800)
    #[argh(option, default = "1800")]
    timeout_seconds: u16,
    /// saves what was seen to this file, for `check`
    #[argh(option)]
    record: Option<PathBuf>,
}

/// Checks the record of a rush again.
#[derive(FromArgs)]
#[argh(subcommand, name = "check")]
pub struct Check {
    /// what `rush --record` saved
    #[argh(positional)]
    record: PathBuf,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let unreadable = || format!("cannot read {}", self.record.display());
        let json = std::fs::read(&self.record).with_context(unreadable)?;
        verdict::announce(&serde_json::from_slice(&json).with_context(unreadable)?)
    }
}

impl Rush {
    pub async fn run(self) -> Result<()> {
        ensure!((1..=1_000_000).contains(&self.buyers), "--buyers must be 1 to 1000000");
        let timeout = Duration::from_secs(self.timeout_seconds.into());
        let played = tokio::time::timeout(timeout, self.play()).await;
        let evidence = played.context("the rush did not end within --timeout-seconds")??;
        if let Some(path) = &self.record {
            let saved = std::fs::write(path, serde_json::to_vec(&evidence)?);
            saved.with_context(|| format!("cannot write {}", path.display()))?;
        }
        verdict::announce(&evidence)
    }

    async fn play(&self) -> Result<Evidence> {
        let folder = tempfile::tempdir()?;
        let temporary = || format!("sqlite:///{}/rush.db", folder.path().display());
        let database = self.database.clone().unwrap_or_else(temporary);
        let name = format!("rush-{}", &random_text()?[..8]);
        let options = [
            ("--database", database.clone()),
            ("--book", name.clone()),
            ("--secrets", folder.path().display().to_string()),
            ("--blocks", self.blocks.to_string()),
            ("--standing", self.standing.to_string()),
            ("--password-memory-kib", self.password_memory_kib.to_string()),
            // These two last until the doors open. The cap makes a long queue on any machine, and
            // the short time to pay is for `buyer::lose_seats_to_next`.
            ("--max-inside", "2".into()),
            ("--payment-seconds", "1".into()),
        ];
        let (survivor, victim) =
            tokio::try_join!(Process::start(&options), Process::start(&options))?;
        let client = Client::new(vec![survivor.address, victim.address]);
        let deadline = Duration::from_secs(self.deadline_seconds.into());
        let key = Secrets::in_folder(folder.path())?.webhook;
        let provider = Provider::new(client.clone(), key, Tables::open(&database, &name).await?);
        let crowd = Arc::new(Crowd::new(client.clone(), provider, 2 * deadline));
        let blocks = stadium::blocks(self.blocks, self.standing);
        let seats = blocks.iter().map(|block| block.size as usize).sum::<usize>();
        let blocks: Arc<[_]> = blocks.into_iter().map(|block| block.name).collect();

        let (start, mut seeds) = (Instant::now(), fastrand::Rng::with_seed(self.seed));
        let mut visits = Vec::new();
        if self.buyers > 2 {
            visits.extend(buyer::lose_seats_to_next(&crowd, &mut seeds).await?);
        }
        let mut buyers: JoinSet<_> = (visits.len()..self.buyers as usize)
            .map(|index| buyer::visit(crowd.clone(), seeds.fork(), index, blocks.clone()))
            .collect();
        let mut victim = Some(victim);
        let mut tick = tokio::time::interval(Duration::from_millis(10));
        let mut reported = Instant::now();
        while !buyers.is_empty() {
            tokio::select! {
                Some(visit) = buyers.join_next() => visits.push(visit??),
                _ = tick.tick() => {}
            }
            let (done, held) = (visits.len(), crowd.seats_held.load(SeqCst));
            let seconds = start.elapsed().as_secs();
            if !crowd.doors.initialized() && crowd.joined.load(SeqCst) >= self.buyers / 2 {
                self.open_doors(&database, &name).await?;
                crowd.doors.set(())?;
                println!("{seconds:4} s  half have joined, and the doors are open");
            }
            // Midway through the seats, not the queue: most of a large crowd finds nothing left.
            if let Some(victim) = victim.take_if(|_| held >= seats / 2 || done >= buyers.len()) {
                victim.freeze()?;
                until_requests_are_stuck(&client, &mut buyers, &mut visits).await?;
                client.drop_last();
                victim.kill()?;
                println!("{seconds:4} s  killed one process, with {held} seats held so far");
            }
            if reported.elapsed().as_secs() >= 10 {
                println!("{seconds:4} s  {done} buyers done, {} requests", client.counts().0);
                reported = Instant::now();
            }
        }
        let ((requests, failures), seconds) = (client.counts(), start.elapsed().as_secs_f64());
        println!(
            "{} buyers in {seconds:.1} s: {requests} requests, of which {failures} failed and were sent again",
            visits.len()
        );

        // Nothing frees the seats of those who walked away, except time.
        tokio::time::sleep((deadline + Duration::from_secs(1)).saturating_sub(crowd.quiet_for()))
            .await;
        let book = open_book(&database, &name).await?;
        let evidence = Evidence::gather(&book, &crowd.provider, visits, self.standing).await;
        book.close().await;
        evidence
    }

    async fn open_doors(&self, database: &str, name: &str) -> Result<()> {
        let settings = ConfigurePerformance::new(PERFORMANCE)
            .admit_per_second(self.admit_per_second)
            .max_inside(0)
            .hold_seconds(self.deadline_seconds)
            .payment_seconds(self.deadline_seconds)
            // An admission must outlast the rush, however long its buyer waits for a lane.
            .admission_seconds(i64::from(self.timeout_seconds) + 900);
        let book = open_book(database, name).await?;
        book.ticketing().configure_performance("doors", settings).await?;
        book.close().await;
        Ok(())
    }
}

/// Lets requests pile up on the frozen process, so that even a small rush has some cut off.
async fn until_requests_are_stuck(
    client: &Client,
    buyers: &mut JoinSet<Result<Visit>>,
    visits: &mut Vec<Visit>,
) -> Result<()> {
    let mut checks = 0;
    while checks < FREEZE_CHECKS && !buyers.is_empty() {
        tokio::time::sleep(FREEZE_CHECK_INTERVAL).await;
        checks = if client.awaits_last() { checks + 1 } else { 0 };
        while let Some(visit) = buyers.try_join_next() {
            visits.push(visit??);
        }
    }
    Ok(())
}
