//! The service's own tables, in the book's database.
//!
//! Every change is one statement, so a process that freezes or dies holds no lock. A change that
//! returns a row is read with `fetch_all`, since SQLite commits only after the last row.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use sqlx::AnyPool;
use sqlx::any::AnyPoolOptions;

const SCHEMA: &str = include_str!("tables.sql");
/// Two processes that start together would both try to create a table.
const SCHEMA_UNDER_LOCK: &str =
    concat!("DO $$ BEGIN PERFORM pg_advisory_xact_lock(8080); END $$;", include_str!("tables.sql"));

#[derive(Clone)]
pub struct Tables {
    pub pool: AnyPool,
    /// The name of the book. Each book has its own accounts and charges.
    pub book: String,
}

impl Tables {
    /// Open the book first, which makes a SQLite file.
    pub async fn open(database: &str, book: &str) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let (url, connections, settings, schema) = match database.split_once("://") {
            // Holdbook's URL has one slash more before the path than sqlx's.
            Some(("sqlite", path)) => {
                let url = format!("sqlite://{}", path.replacen('/', "", 1).replace('%', "%25"));
                (url, 1, "PRAGMA busy_timeout = 60000", SCHEMA)
            }
            Some(("postgresql" | "postgres", _)) => {
                (database.into(), 8, "SET lock_timeout = 60000", SCHEMA_UNDER_LOCK)
            }
            _ => bail!("--database must start with sqlite:/// or postgresql://"),
        };
        let pool = AnyPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(Duration::from_secs(60))
            .test_before_acquire(false)
            .after_connect(move |connection, _| {
                Box::pin(async move { sqlx::query(settings).execute(connection).await.map(drop) })
            });
        let pool = pool.connect(&url).await.context("cannot open the database")?;
        sqlx::raw_sql(schema).execute(&pool).await.context("cannot make the service's tables")?;
        Ok(Self { pool, book: book.into() })
    }
}

/// The time as the tables have it.
pub fn now_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}
