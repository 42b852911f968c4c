//! The engine's requests as SQL, for SQLite, PostgreSQL and MySQL, with the tables and the views.

mod bulk;
mod checkpoint;
mod cost;
mod driver;
mod failure;
mod fetch;
mod import;
#[cfg(feature = "ledger")]
mod ledger_views;
mod lock;
mod migration;
mod namespace;
mod numbering;
mod open;
mod query;
mod schema;
mod sqlite_busy;
mod step;
mod timeout;
mod url;
mod view;
mod within;
mod write;

pub(crate) use bulk::Assumption;
pub use cost::Cost;
pub(crate) use driver::{SqlDriver, SqlStep};
pub use import::{Import, ImportStep};
pub(crate) use migration::Migrator;
pub use step::{
    Cell, Dialect, Failure, Options, Param, Placeholders, Rows, Script, Statement, Within,
};
pub use timeout::Wait;
pub use url::{Address, DatabaseUrl, ServerUrl, Tls, TlsMode};
