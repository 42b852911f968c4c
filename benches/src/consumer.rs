//! Reads a book's events with the library's own worker. `consumer.py` says how it is driven.

use std::time::Duration;

use holdbook::{Acknowledge, Event, Operations};
use holdbook_store::{Store, Worker};
use tokio::sync::{oneshot, watch};

use crate::Fallible;

const POLL: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(60);

pub async fn consume(url: &str) -> Fallible<()> {
    let book = Store::open(url, "main").await?;
    book.acknowledge(Acknowledge::new("bench", book.about(()).await?.position)).await?;
    println!("{{}}");
    let mut lines = std::io::stdin().lines();
    while lines.next().is_some() {
        let (record, mut positions) = watch::channel(Vec::new());
        let worker = Worker::new(book.clone()).poll(POLL).on_error(|error| {
            eprintln!("the consumer failed: {error}");
            std::process::exit(1)
        });
        let worker = worker.deliver("bench", move |events: Vec<Event>| {
            record.send_modify(|seen| seen.extend(events.iter().map(|event| event.position)));
            std::future::ready(Ok(()))
        });
        let (stop, stopped) = oneshot::channel::<()>();
        let working = tokio::spawn(worker.run_until(stopped));

        let made: usize = lines.next().ok_or("the turn did not end")??.parse()?;
        // After a timeout the count is too low, and whoever reads it says so.
        drop(tokio::time::timeout(PATIENCE, positions.wait_for(|seen| seen.len() >= made)).await);
        drop(stop);
        working.await?;
        let seen = positions.borrow();
        assert!(seen.is_sorted_by(|a, b| a < b), "events came twice or out of order");
        println!("{}", seen.len());
    }
    Ok(())
}
