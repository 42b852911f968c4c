//! Sends transfers from Rust. `Job` in `workload.py` says how it is driven.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use holdbook::ledger::GetAccount;
use holdbook::{Batch, Book, Command, Operations, Time};
use holdbook_store::Store;
use serde_json::json;

use crate::by_hand::{ByHand, InMemory};
use crate::workload::{FUNDS, Job, Payment, account, balance_in, draw, opening};
use crate::{Fallible, microseconds_since, timed};

pub fn serve(job: Job) -> Fallible<()> {
    match &job.url {
        Some(url) => tokio::runtime::Runtime::new()?.block_on(durable(&job, url)),
        None if job.ledger == "holdbook" => book_in_memory(&job),
        None => sqlite_in_memory(&job),
    }
}

/// Says that the worker is ready, and gives the length of each turn.
fn turns() -> impl Iterator<Item = Fallible<Duration>> {
    println!("{{}}");
    std::io::stdin().lines().map(|line| Ok(Duration::from_secs_f64(line?.parse()?)))
}

enum Caller {
    Book(Store),
    ByHand(ByHand),
}

impl Caller {
    async fn send(&mut self, payment: &Payment) -> Fallible<()> {
        match self {
            Self::Book(book) => {
                drop(book.ledger().transfer(&payment.key, payment.request()).await?)
            }
            Self::ByHand(ledger) => ledger.send(payment).await?,
        }
        Ok(())
    }

    /// Gives how long it rested between the two.
    async fn hold_and_capture(&mut self, payment: &Payment, job: &Job) -> Fallible<Duration> {
        match self {
            Self::Book(book) => {
                let hold = book.ledger().hold(&payment.key, payment.hold()).await?;
                let rested = rest(job);
                book.ledger().capture(hold.id).await?;
                Ok(rested)
            }
            Self::ByHand(ledger) => {
                let hold = ledger.hold(payment).await?;
                let rested = rest(job);
                ledger.capture(hold).await?;
                Ok(rested)
            }
        }
    }

    /// The caller back, its latencies, and what each account gained.
    async fn until(mut self, end: Instant, job: Job) -> Fallible<(Self, Vec<f64>, Vec<i64>)> {
        let (mut latencies, mut gains) = (Vec::new(), vec![0; job.accounts]);
        loop {
            let (payment, mut start) = (draw(&mut gains, job.hot), Instant::now());
            if job.holds {
                start += self.hold_and_capture(&payment, &job).await?;
            } else {
                self.send(&payment).await?;
            }
            latencies.push(microseconds_since(start));
            if Instant::now() >= end {
                return Ok((self, latencies, gains));
            }
            rest(&job);
        }
    }
}

/// Blocks the thread, since tokio's timer would round up to the next millisecond. A caller that
/// rests is alone in its process.
fn rest(job: &Job) -> Duration {
    let start = Instant::now();
    std::thread::sleep(Duration::from_secs_f64(job.rest));
    start.elapsed()
}

async fn durable(job: &Job, url: &str) -> Fallible<()> {
    let mut callers = Vec::new();
    if job.ledger == "holdbook" {
        let book = Store::open(url, "main").await?;
        let reads = (0..job.accounts).filter(|_| job.warm).map(|n| GetAccount::new(account(n)));
        for reads in reads.map(Command::from).collect::<Vec<_>>().chunks(1000) {
            book.batch(Batch::new(reads)).await?;
        }
        callers.resize_with(job.callers, || Caller::Book(book.clone()));
    }
    while callers.len() < job.callers {
        callers.push(Caller::ByHand(ByHand::connect(url, job.ledger == "function").await?));
    }
    for turn in turns() {
        let (start, turn) = (Instant::now(), turn?);
        let call = |caller: Caller| caller.until(start + turn, job.clone());
        let tasks: tokio::task::JoinSet<_> = callers.drain(..).map(call).collect();
        let parts = tasks.join_all().await;
        let (mut latencies, mut gains) = (Vec::new(), BTreeMap::<_, i64>::new());
        for part in parts {
            let (caller, its_latencies, its_gains) = part?;
            callers.push(caller);
            latencies.extend(its_latencies);
            for (number, gain) in its_gains.into_iter().enumerate().filter(|(_, gain)| *gain != 0) {
                *gains.entry(account(number)).or_default() += gain;
            }
        }
        println!("{}", json!({ "latencies": latencies, "gains": gains }));
    }
    Ok(())
}

/// Stores the history and takes every turn. Gives the balances and the count that must result.
fn in_memory(
    job: &Job,
    mut send: impl FnMut(&Payment) -> Fallible<()>,
) -> Fallible<(Vec<i64>, i64)> {
    let (mut balances, mut sent) = (vec![FUNDS; job.accounts], job.history);
    (0..job.history).try_for_each(|_| send(&draw(&mut balances, false)))?;
    for turn in turns() {
        let (start, turn, mut latencies) = (Instant::now(), turn?, Vec::new());
        while start.elapsed() < turn {
            let payment = draw(&mut balances, job.hot);
            timed(&mut latencies, || send(&payment))?;
        }
        sent += latencies.len();
        println!("{}", json!({ "latencies": latencies, "gains": {} }));
    }
    Ok((balances, sent.try_into()?))
}

fn book_in_memory(job: &Job) -> Fallible<()> {
    let (mut book, now) = (Book::new("main")?, Time::from_millis(1_767_225_600_000));
    opening(job.accounts).try_for_each(|command| book.execute(now, &command).map(drop))?;
    let opened = book.at(now).about(())?.position;
    let (balances, sent) = in_memory(job, |payment| {
        Ok(book.at(now).ledger().transfer(&payment.key, payment.request()).map(drop)?)
    })?;
    for (id, balance) in (0..).map(account).zip(balances) {
        assert_eq!(balance_in(book.execute(now, &GetAccount::new(id).into())?)?, balance);
    }
    assert_eq!(book.at(now).about(())?.position - opened, sent);
    Ok(())
}

fn sqlite_in_memory(job: &Job) -> Fallible<()> {
    let ledger = InMemory::new(job.accounts)?;
    let (balances, sent) = in_memory(job, |payment| ledger.send(payment))?;
    for (id, balance) in (0..).map(account).zip(balances) {
        assert_eq!(ledger.balance(&id)?, balance);
    }
    assert_eq!(ledger.transfers()?, sent);
    Ok(())
}
