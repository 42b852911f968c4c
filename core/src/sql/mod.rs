//! The engine's requests as SQL, for SQLite, PostgreSQL and MySQL, with the tables and the views.

mod bulk;
mod driver;
mod failure;
mod fetch;
mod import;
#[cfg(feature = "ledger")]
mod ledger_views;
mod lock;
mod migration;
mod numbering;
mod open;
mod query;
mod schema;
mod sqlite_busy;
mod step;
mod tls;
mod url;
mod view;
mod within;
mod write;

pub(crate) use bulk::Assumption;
pub(crate) use driver::{SqlDriver, SqlStep};
pub use import::{Import, ImportStep};
pub(crate) use migration::Migrator;
pub use step::{
    Cell, Dialect, Failure, Options, Param, Placeholders, Rows, Script, Statement, Within,
};
pub use tls::{Tls, TlsMode};
pub use url::ServerUrl;
