//! What is particular to the Rust store. `tests/e2e/databases/` has what all stores share.

mod timeouts;
mod within;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use holdbook::ledger::{
    AddCurrency, OpenAccount, OpenSettlementAccount, PlaceHold, SendToPeer, Transfer,
};
use holdbook::{Error, Operations, Time};
use holdbook_store::{CopyError, Database, OpenOptions, Store, Worker, relay};
use sqlx::pool::PoolOptions;
use sqlx::{MySql, Postgres, Sqlite};
use tempfile::TempDir;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

type Test<T = ()> = Result<T, Box<dyn std::error::Error>>;

async fn bank(options: OpenOptions, database: impl Into<Database>) -> Result<Store, Error> {
    let book = options.open(database).await?;
    book.ledger().add_currency(AddCurrency::new("KRW", 0)).await?;
    book.ledger().open_account(OpenAccount::new("cash", "KRW").allow_negative(true)).await?;
    book.ledger().open_account(OpenAccount::new("a", "KRW")).await?;
    Ok(book)
}

async fn bank_in_a_file(options: OpenOptions) -> Test<(Store, TempDir)> {
    let folder = tempfile::tempdir()?;
    let url = format!("sqlite+pysqlite:///{}/book.db", folder.path().display());
    Ok((bank(options, url).await?, folder))
}

fn one_won() -> Transfer {
    Transfer::new("cash", "a", 1)
}

async fn balance(book: &Store) -> Result<String, Error> {
    Ok(book.ledger().account("a").await?.balance.to_string())
}

/// `tests/e2e/databases/servers.py` sets the variable.
fn server(variable: &str) -> Option<String> {
    let url = std::env::var(variable).ok();
    if url.is_none() {
        assert!(std::env::var("CI").is_err(), "{variable} is not set");
        eprintln!("SKIPPED, as {variable} is not set. Run: make test-store");
    }
    url
}

#[tokio::test]
async fn callers_that_wait_together_share_a_commit() -> Test {
    let (book, _folder) = bank_in_a_file(OpenOptions::new("main")).await?;
    let calls = (0..100).map(|number| book.ledger().transfer(format!("k{number}"), one_won()));
    for made in calls.collect::<JoinSet<_>>().join_all().await {
        assert!(!made?.replayed);
    }

    let mut export = Vec::new();
    book.export(&mut export).await?;
    assert!(String::from_utf8(export)?.lines().count() < 10);
    assert_eq!(balance(&book).await?, "100");
    Ok(())
}

#[tokio::test]
async fn a_changed_export_is_imported_only_without_verification() -> Test {
    let (book, folder) = bank_in_a_file(OpenOptions::new("main")).await?;
    book.ledger().transfer("first", one_won().reason("Lamp")).await?;
    let mut export = Vec::new();
    book.export(&mut export).await?;
    let changed = String::from_utf8(export)?.replace("Lamp", "Desk");

    let url = format!("sqlite:///{}/copy.db", folder.path().display());
    let refused = OpenOptions::new("copy").import(&*url, changed.as_bytes()).await;
    assert!(matches!(refused, Err(CopyError::Book(error)) if error.code() == "invalid_export"));
    let copy = OpenOptions::new("copy").import_unverified(&*url, changed.as_bytes()).await?;
    assert_eq!(balance(&copy).await?, "1");
    Ok(())
}

/// Drops calls and audits after more and more polls, so at every point of their way.
async fn cancel_everywhere(book: &Store) -> Test {
    let after = |polls| async move {
        for _ in 0..polls {
            tokio::task::yield_now().await;
        }
    };
    for number in 0..40 {
        let cancelled = async {
            let transfer = book.ledger().transfer(format!("cancelled {number}"), one_won());
            tokio::select! {
                _ = async { tokio::join!(transfer, book.audit(())) } => {}
                () = after(number * number) => {}
            }
        };
        let ((), kept) =
            tokio::join!(cancelled, book.ledger().transfer(format!("kept {number}"), one_won()));
        assert!(!kept?.replayed);
        book.ledger().transfer(format!("cancelled {number}"), one_won()).await?;
    }
    assert_eq!(balance(book).await?, "80");
    assert!(book.audit(()).await?.ok);
    Ok(())
}

#[tokio::test]
async fn a_sqlite_pool_keeps_its_settings() -> Test {
    let folder = tempfile::tempdir()?;
    let url = format!("sqlite://{}/book.db?mode=rwc", folder.path().display());
    let pool = PoolOptions::<Sqlite>::new().max_connections(1).connect(&url).await?;
    cancel_everywhere(&bank(OpenOptions::new("main"), pool.clone()).await?).await?;

    assert_eq!(sqlx::query_scalar::<_, i64>("PRAGMA busy_timeout").fetch_one(&pool).await?, 5000);
    Ok(())
}

#[tokio::test]
async fn a_postgresql_pool_gets_its_connection_back_as_it_was() -> Test {
    let Some(url) = server("HOLDBOOK_TEST_POSTGRESQL") else { return Ok(()) };
    let pool = PoolOptions::<Postgres>::new().max_connections(1).connect(&url).await?;
    let book = bank(OpenOptions::new("rust pool"), pool.clone()).await?;
    cancel_everywhere(&book).await?;
    // Numbering the log takes a lock, in a transaction.
    book.about(()).await?;
    book.close().await;

    let settings = "SELECT concat_ws(' ', current_setting('lock_timeout'), \
        current_setting('idle_in_transaction_session_timeout'), \
        current_setting('transaction_read_only'))";
    assert_eq!(sqlx::query_scalar::<_, String>(settings).fetch_one(&pool).await?, "0 0 off");
    Ok(())
}

#[tokio::test]
async fn a_mysql_pool_gets_its_connection_back_as_it_was() -> Test {
    let Some(url) = server("HOLDBOOK_TEST_MYSQL") else { return Ok(()) };
    let pool = PoolOptions::<MySql>::new().max_connections(1).connect(&url).await?;
    let book = bank(OpenOptions::new("rust pool"), pool.clone()).await?;
    cancel_everywhere(&book).await?;

    sqlx::raw_sql("SET innodb_lock_wait_timeout = 77, wait_timeout = 777").execute(&pool).await?;
    book.ledger().transfer("committed", one_won()).await?;
    // A handle that has not seen the key takes the lock, and then rolls back.
    let fresh = Store::open(pool.clone(), "rust pool").await?;
    assert!(fresh.ledger().transfer("committed", one_won()).await?.replayed);

    let settings = "SELECT concat(@@innodb_lock_wait_timeout, ' ', @@wait_timeout)";
    assert_eq!(sqlx::query_scalar::<_, String>(settings).fetch_one(&pool).await?, "77 777");
    Ok(())
}

#[tokio::test]
async fn a_steady_stream_of_deadlines_does_not_put_off_an_audit() -> Test {
    let (now, tick) = (Arc::new(AtomicI64::new(0)), Arc::new(AtomicI64::new(0)));
    let step = tick.clone();
    let clock =
        move || Time::from_millis(now.fetch_add(step.load(Ordering::SeqCst), Ordering::SeqCst));
    let (book, _folder) = bank_in_a_file(OpenOptions::new("main").clock(clock)).await?;
    let holds = (1..=200).map(|ms| {
        let hold = PlaceHold::new("cash", "a", 1).ttl(Duration::from_millis(ms));
        book.ledger().hold(format!("h{ms}"), hold)
    });
    holds.collect::<JoinSet<_>>().join_all().await.into_iter().collect::<Result<Vec<_>, _>>()?;

    tick.store(1, Ordering::SeqCst);
    assert!(book.audit(()).await?.ok);
    assert!(book.next_deadline(()).await?.is_some());
    Ok(())
}

#[tokio::test]
async fn a_panic_fails_one_call_and_not_the_store() -> Test {
    let countdown = Arc::new(AtomicI64::new(-1));
    let left = countdown.clone();
    let clock = move || {
        assert_ne!(left.fetch_sub(1, Ordering::SeqCst), 0, "the clock broke");
        Time::from_millis(0)
    };
    let (book, folder) = bank_in_a_file(OpenOptions::new("main").clock(clock)).await?;
    let url = format!("sqlite:///{}/book.db", folder.path().display());
    let rival = OpenOptions::new("main").clock(|| Time::from_millis(0)).open(url).await?;

    // The clock is read after each exchange with the database, and breaks at each in turn.
    let mut stored = Vec::new();
    loop {
        let key = format!("k{}", stored.len());
        rival.ledger().transfer(format!("conflict with {key}"), one_won()).await?;
        countdown.store(stored.len().try_into()?, Ordering::SeqCst);
        let Err(error) = book.ledger().transfer(key.clone(), one_won()).await else { break };
        assert_eq!(error.code(), "internal");
        stored.push(book.ledger().transfer(key, one_won()).await?.replayed);
    }
    assert_eq!((stored.first(), stored.last()), (Some(&false), Some(&true)));
    assert_eq!(balance(&rival).await?, (2 * stored.len() + 2).to_string());
    Ok(())
}

#[tokio::test]
async fn a_worker_delivers_again_after_an_error_and_stops_cleanly() -> Test {
    let (book, _folder) = bank_in_a_file(OpenOptions::new("main")).await?;
    let (pages, mut delivered) = mpsc::unbounded_channel();
    let (errors, mut reported) = mpsc::unbounded_channel();
    let mut attempts = 0;
    let worker = Worker::new(book.clone())
        .poll(Duration::from_millis(10))
        .on_error(move |error| errors.send(error.to_string()).unwrap())
        .deliver("mailer", move |events| {
            attempts += 1;
            pages.send(events).unwrap();
            async move {
                tokio::time::sleep(Duration::from_millis(20)).await;
                if attempts == 1 { Err("no mail today".into()) } else { Ok(()) }
            }
        });
    let (stop, stopped) = oneshot::channel::<()>();
    let running = tokio::spawn(worker.run_until(stopped));

    let first = delivered.recv().await;
    assert_eq!(first.as_ref().map(Vec::len), Some(2));
    assert_eq!(delivered.recv().await, first);
    drop(stop);
    running.await?;
    assert_eq!(reported.recv().await.as_deref(), Some("no mail today"));
    assert_eq!(book.unacknowledged("mailer").await?, []);
    Ok(())
}

#[tokio::test]
async fn a_worker_outlives_panics_in_its_handler_and_in_on_error() -> Test {
    let (book, _folder) = bank_in_a_file(OpenOptions::new("main")).await?;
    let (pages, mut delivered) = mpsc::unbounded_channel();
    let mut attempts = 0;
    let worker = Worker::new(book.clone())
        .poll(Duration::from_millis(1))
        .on_error(|error| assert_eq!(error.to_string(), "never this"))
        .deliver("mailer", move |events| {
            attempts += 1;
            assert!(attempts > 1, "before the future");
            let pages = pages.clone();
            async move {
                assert!(attempts > 2, "in the future");
                Ok(pages.send(events.len())?)
            }
        });
    worker.run_until(async { assert_eq!(delivered.recv().await, Some(2)) }).await;
    assert_eq!(book.unacknowledged("mailer").await?, []);
    Ok(())
}

#[tokio::test]
async fn a_pool_without_a_file_is_refused() -> Test {
    for url in ["", "sqlite:", "sqlite::memory:"] {
        let pool = PoolOptions::<Sqlite>::new().connect_lazy(url)?;
        let refusal = Store::open(pool, "main").await.err();
        assert_eq!(refusal.map(|error| error.code()), Some("invalid_input"), "{url}");
    }
    Ok(())
}

#[tokio::test]
async fn a_worker_wakes_for_a_deadline() -> Test {
    let (book, _folder) = bank_in_a_file(OpenOptions::new("main")).await?;
    let hold = PlaceHold::new("cash", "a", 1).ttl(Duration::from_millis(500));
    let hold = book.ledger().hold("h", hold).await?;
    let (seen, mut events) = mpsc::unbounded_channel();
    let worker = Worker::new(book).poll(Duration::from_secs(3600)).deliver("c", move |page| {
        page.into_iter().for_each(|event| seen.send(event).unwrap());
        async { Ok(()) }
    });

    let expiry = async {
        while events.recv().await.is_some_and(|event| Some(event.at) != hold.expires_at) {}
    };
    Ok(tokio::time::timeout(Duration::from_secs(60), worker.run_until(expiry)).await?)
}

/// The book's clock stands still, so the deadline stays a millisecond away however slow the test is.
#[tokio::test]
async fn a_worker_wakes_for_a_deadline_after_an_error() -> Test {
    let options = OpenOptions::new("main").clock(|| Time::from_millis(0));
    let (book, _folder) = bank_in_a_file(options).await?;
    book.ledger().hold("h", PlaceHold::new("cash", "a", 1).ttl(Duration::from_millis(1))).await?;
    let (errors, mut reported) = mpsc::unbounded_channel();
    let worker = Worker::new(book)
        .poll(Duration::from_secs(86_400))
        .on_error(move |_| errors.send(()).unwrap())
        .deliver("mailer", |_| async { Err("no mail today".into()) });

    let twice = async { (reported.recv().await, reported.recv().await) };
    Ok(tokio::time::timeout(Duration::from_secs(60), worker.run_until(twice)).await?)
}

#[tokio::test]
async fn the_relay_pays_between_stores_though_one_is_closed() -> Test {
    let options = |name: &str| OpenOptions::new(name).clock(|| Time::from_millis(0));
    let (seoul, _folder) = bank_in_a_file(options("seoul")).await?;
    let (busan, _folder) = bank_in_a_file(options("busan")).await?;
    let (closed, _folder) = bank_in_a_file(options("daegu")).await?;
    closed.close().await;
    for (book, peer) in [(&seoul, "busan"), (&busan, "seoul")] {
        let request = OpenSettlementAccount::new(peer, peer, "KRW");
        book.ledger().open_settlement_account(request).await?;
    }
    let send =
        |key: u32| seoul.ledger().send(key.to_string(), SendToPeer::new("cash", "busan", "a", 1));

    // More than one page and one batch hold.
    for sent in (0..501).map(send).collect::<JoinSet<_>>().join_all().await {
        sent?;
    }
    assert_eq!(relay(&[&seoul, &busan]).await?, 501 * 4);

    send(501).await?;
    let books = [closed, seoul, busan.clone()];
    let failed = tokio::spawn(async move { relay(&books.each_ref()).await }).await?;
    assert_eq!(failed.map_err(|error| error.code()), Err("book_closed"));
    assert_eq!(balance(&busan).await?, "502");
    Ok(())
}

#[tokio::test]
async fn a_url_that_names_no_database_is_refused() {
    for url in ["", "bank.db", "sqlite://", "sqlite:///:memory:", "mysql://host:port/"] {
        let error = Store::open(url, "main").await.unwrap_err();
        assert!(error.to_string().starts_with("url: "), "{url}: {error}");
    }
}
