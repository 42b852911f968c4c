//! The Rust host of the database suite. `tests/e2e/databases/hosts.py` describes what it speaks.

use std::collections::HashMap;
use std::fmt::Debug;
use std::io::{Write, stdin};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, UNIX_EPOCH};

use holdbook::{Command, Error, Event, Time};
use holdbook_store::{CopyError, OpenOptions, Store, Worker};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::fs::File;
use tokio::io::BufReader;
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, spawn_blocking};
use tracing::field::Field;
use tracing::{Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    Open { handle: u32, url: String, options: Options, import_from: Option<String> },
    Call { handle: u32, calls: Vec<(String, Value)>, together: bool },
    Export { handle: u32, path: String },
    Work { handle: u32, path: String, lease_ms: u64, poll_ms: u64 },
    Close { handle: u32 },
    SetClock { at: i64 },
    Reports,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    name: String,
    create: bool,
    read_only: bool,
    lock_timeout_ms: u64,
    timeout_ms: Option<u64>,
    must_exist: bool,
    schema: Option<String>,
    cache: usize,
    own_clock: bool,
    pooler: bool,
}

#[derive(Default)]
struct Host {
    books: HashMap<u32, Store>,
    /// Dropping the sender stops the worker.
    workers: HashMap<u32, (oneshot::Sender<()>, JoinHandle<()>)>,
    clock: Arc<AtomicI64>,
    reports: Reports,
}

/// Keeps the fields of each of the store's events.
#[derive(Default, Clone)]
struct Reports(Arc<Mutex<Vec<Value>>>);

impl<S: Subscriber> Layer<S> for Reports {
    fn on_event(&self, event: &tracing::Event, _: Context<S>) {
        let mut fields = serde_json::Map::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            fields.extend(
                serde_json::from_str(&format!("{value:?}")).map(|value| (field.to_string(), value)),
            );
        });
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(fields.into());
    }
}

fn result(result: Result<impl Serialize, Error>) -> Value {
    result.map_or_else(|error| json!({ "error": error }), |ok| json!({ "ok": ok }))
}

async fn deliver(
    path: String,
    events: Vec<Event>,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let ids = Vec::from_iter(events.iter().map(|event| &*event.id));
    if ids.contains(&"poison") {
        return Err("Kim cannot be mailed".into());
    }
    let page = json!({ "by": "rust", "atMs": UNIX_EPOCH.elapsed()?.as_millis(), "ids": ids });
    std::fs::File::options().append(true).open(&path)?.write_all(format!("{page}\n").as_bytes())?;
    while std::fs::exists(format!("{path}.stall"))? {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok(())
}

impl Host {
    fn options(&self, given: Options) -> OpenOptions {
        let options = OpenOptions::new(given.name)
            .create(given.create)
            .read_only(given.read_only)
            .lock_timeout(Duration::from_millis(given.lock_timeout_ms))
            .cache(given.cache)
            .must_exist(given.must_exist)
            .prepare(!given.pooler);
        let options = given.schema.into_iter().fold(options, OpenOptions::schema);
        let timeout = given.timeout_ms.map(Duration::from_millis);
        let options = timeout.into_iter().fold(options, OpenOptions::timeout);
        let clock = self.clock.clone();
        let clock = move || Time::from_millis(clock.load(Ordering::SeqCst));
        if given.own_clock { options.clock(clock) } else { options }
    }

    async fn serve(&mut self, request: Request) -> Result<Vec<Value>, CopyError> {
        let mut results = Vec::new();
        match request {
            Request::Open { handle, url, options, import_from } => {
                let options = self.options(options);
                let book = match import_from {
                    Some(path) => {
                        options.import(url, BufReader::new(File::open(path).await?)).await?
                    }
                    None => options.open(url).await?,
                };
                self.books.insert(handle, book);
            }
            Request::Call { handle, calls, together } => {
                for group in calls.chunks(if together { calls.len() } else { 1 }) {
                    let tasks = group.iter().map(|(operation, input)| {
                        let book = self.books[&handle].clone();
                        let command = Command::from_json(operation, &input.to_string());
                        tokio::spawn(async move { book.execute(command?).await })
                    });
                    for task in tasks.collect::<Vec<_>>() {
                        results.push(result(task.await.map_err(std::io::Error::from)?));
                    }
                }
            }
            Request::Export { handle, path } => {
                self.books[&handle].export(File::create(path).await?).await?;
            }
            Request::Work { handle, path, lease_ms, poll_ms } => {
                let worker = Worker::new(self.books[&handle].clone())
                    .lease(Duration::from_millis(lease_ms))
                    .poll(Duration::from_millis(poll_ms))
                    .on_error(drop)
                    .deliver("mail", move |events| deliver(path.clone(), events));
                let (stop, stopped) = oneshot::channel();
                self.workers.insert(handle, (stop, tokio::spawn(worker.run_until(stopped))));
            }
            Request::Close { handle } => {
                if let Some((stop, working)) = self.workers.remove(&handle) {
                    drop(stop);
                    working.await.map_err(std::io::Error::from)?;
                }
                self.books[&handle].close().await;
            }
            Request::Reports => {
                let only = Targets::new().with_target("holdbook", Level::DEBUG);
                let subscriber =
                    tracing_subscriber::registry().with(self.reports.clone()).with(only);
                // It fails once there is one.
                let _ = tracing::subscriber::set_global_default(subscriber);
                results.append(&mut self.reports.0.lock().unwrap_or_else(PoisonError::into_inner));
            }
            Request::SetClock { at } => self.clock.store(at, Ordering::SeqCst),
        }
        Ok(results)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let mut host = Host::default();
    // The workers go on while this waits.
    while let Some(line) = spawn_blocking(|| stdin().lines().next()).await? {
        match host.serve(serde_json::from_str(&line?)?).await {
            Err(CopyError::Book(error)) => println!("{}", json!({ "error": error })),
            Err(error) => return Err(std::io::Error::other(error)),
            Ok(results) => println!("{}", json!({ "ok": results })),
        }
    }
    Ok(())
}
