//! Opens a book, sends some transfers, and prints a `Probe` of `workload.py`.

use std::time::Instant;

use holdbook::Operations;
use holdbook_store::Store;
use serde_json::json;

use crate::workload::draw;
use crate::{Fallible, microseconds_since};

pub async fn probe(url: &str, accounts: usize, transfers: usize) -> Fallible<()> {
    let start = Instant::now();
    let book = Store::open(url, "main").await?;
    let opening = microseconds_since(start);
    let (mut gains, mut latencies) = (vec![0; accounts], Vec::new());
    for _ in 0..transfers {
        let (payment, start) = (draw(&mut gains, false), Instant::now());
        book.ledger().transfer(&payment.key, payment.request()).await?;
        latencies.push(microseconds_since(start));
    }
    book.close().await;

    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
    let peak_kb: u64 = peak.ok_or("the system tells no peak of memory")?.parse()?;
    println!("{}", json!({ "opening": opening, "latencies": latencies, "peak_kb": peak_kb }));
    Ok(())
}
