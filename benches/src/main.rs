//! The Rust half of the benchmarks. `run.py` starts it, and reads the JSON that it prints.

mod by_hand;
mod consumer;
mod fill;
mod machines;
mod probe;
mod seats;
mod transfers;
mod workload;

use std::time::Instant;

use tokio::runtime::Runtime;

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn microseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e6
}

/// Runs `work`, and adds its microseconds to `latencies`.
fn timed<T>(latencies: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let output = work();
    latencies.push(microseconds_since(start));
    output
}

fn main() -> Fallible<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["transfers", job] => transfers::serve(serde_json::from_str(job)?),
        ["fill", file, accounts, transfers] => {
            fill::fill(file, accounts.parse()?, transfers.parse()?)
        }
        ["consume", url] => Runtime::new()?.block_on(consumer::consume(url)),
        ["probe", url, accounts, transfers] => {
            Runtime::new()?.block_on(probe::probe(url, accounts.parse()?, transfers.parse()?))
        }
        ["seats"] => seats::report(),
        ["machine", name, size] => machines::report(name, size.parse()?),
        _ => Err("run this through `make bench`".into()),
    }
}
