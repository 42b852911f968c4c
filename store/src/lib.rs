//! Keeps a Holdbook book in SQLite, PostgreSQL or MySQL, for async Rust on Tokio.
//!
//! ```
//! use holdbook::Operations;
//! use holdbook::ledger::{AddCurrency, OpenAccount, Transfer};
//! use holdbook_store::Store;
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! let book = Store::open("sqlite:///bank.db", "seoul").await?;
//! let ledger = book.ledger();
//! ledger.add_currency(AddCurrency::new("KRW", 0)).await?;
//! ledger.open_account(OpenAccount::new("cash", "KRW").allow_negative(true)).await?;
//! ledger.open_account(OpenAccount::new("a", "KRW")).await?;
//!
//! let fund = Transfer::new("cash", "a", 50_000);
//! assert!(!ledger.transfer("fund-a", fund.clone()).await?.replayed);
//! assert!(ledger.transfer("fund-a", fund).await?.replayed);
//! assert_eq!(ledger.account("a").await?.available.to_string(), "50000");
//! book.close().await;
//! # Ok(())
//! # }
//! ```
//!
//! The features `sqlite`, `postgres`, `mysql` and `tls` are all on by default. `tls` is rustls with
//! the public authorities. For another, turn it off and one of sqlx's `tls-*` features on. The
//! feature `chain` adds the `Runner`, which pays on a blockchain.
//!
//! Each call is reported to `tracing`, at the level `DEBUG` and with the target `holdbook`.
#![forbid(unsafe_code)]

#[cfg(not(any(feature = "sqlite", feature = "postgres", feature = "mysql")))]
compile_error!("holdbook-store needs one of its features: sqlite, postgres or mysql");

mod caller;
mod database;
mod dispatcher;
mod export;
mod options;
mod relay;
#[cfg(feature = "chain")]
mod runner;
#[cfg(any(feature = "postgres", feature = "mysql"))]
mod server_connection;
mod session;
#[cfg(feature = "sqlite")]
mod sqlite_file;
mod store;
mod telemetry;
mod wake;
mod within;
mod worker;

pub use caller::Joinable;
pub use database::Database;
pub use export::CopyError;
pub use options::OpenOptions;
pub use relay::relay;
#[cfg(feature = "chain")]
pub use runner::{Endpoint, Runner, SignerRefusal};
pub use store::Store;
pub use within::{Within, WithinError};
pub use worker::Worker;
