//! Which book to open, and how.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use holdbook::driver::{Dialect, Driver, Options};
use holdbook::{BookName, Error, Time};

use crate::Database;
use crate::database::Connector;

/// The settings of a [`Store`](crate::Store). End with [`open`](Self::open) or
/// [`import`](Self::import).
#[derive(Clone)]
#[must_use]
pub struct OpenOptions {
    /// The dialect in here is a placeholder. `for_driver` sets the real one.
    pub(crate) driver: Options,
    clock: Option<Arc<dyn Fn() -> Time + Send + Sync>>,
    pub(crate) prepare: bool,
}

impl OpenOptions {
    /// The defaults for the book of this name.
    pub fn new(name: impl Into<BookName>) -> Self {
        Self { driver: Options::new(name, Dialect::Sqlite), clock: None, prepare: true }
    }

    /// Whether to make the tables and a SQLite file if they are missing, and to migrate tables of an
    /// earlier format. On unless set.
    pub fn create(mut self, create: bool) -> Self {
        self.driver.create = create;
        self
    }

    /// Refuses to make the book, so that a mistyped name or URL cannot start a new one. Off unless
    /// set.
    pub fn must_exist(mut self, must_exist: bool) -> Self {
        self.driver.must_exist = must_exist;
        self
    }

    /// PostgreSQL's schema for the tables, in place of the URL's or the `search_path`'s.
    pub fn schema(mut self, schema: impl Into<String>) -> Self {
        self.driver.schema = Some(schema.into());
        self
    }

    /// Settles nothing, writes nothing, and reports as of the last commit. Off unless set.
    pub fn read_only(mut self, read_only: bool) -> Self {
        self.driver.read_only = read_only;
        self
    }

    /// The longest wait for another writer, up to an hour. 10 seconds unless set.
    pub fn lock_timeout(mut self, timeout: Duration) -> Self {
        self.driver.lock_timeout_ms = timeout.as_millis().try_into().unwrap_or(u32::MAX);
        self
    }

    /// The longest that a call may take, up to a day. Unless set, 30 seconds, or 20 more than the
    /// lock timeout if that is longer.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.driver.timeout_ms = Some(timeout.as_millis().try_into().unwrap_or(u32::MAX));
        self
    }

    /// The most records to keep in memory between calls. 100,000 unless set.
    pub fn cache(mut self, records: usize) -> Self {
        self.driver.cache = records;
        self
    }

    /// Follows this clock in place of the database's. It is meant for tests.
    pub fn clock<T: Into<Time>>(mut self, clock: impl Fn() -> T + Send + Sync + 'static) -> Self {
        self.clock = Some(Arc::new(move || clock().into()));
        self.driver.database_clock = false;
        self
    }

    /// Whether to keep prepared statements on the connection. On unless set. Turn it off behind a
    /// pooler that does not track them, such as PgBouncer without `max_prepared_statements`.
    pub fn prepare(mut self, prepare: bool) -> Self {
        self.prepare = prepare;
        self
    }

    /// For the dispatcher that every call goes to first.
    pub(crate) fn shared(mut self) -> Self {
        self.driver.shared = true;
        self
    }

    /// The connector, and these options with what the database's URL adds.
    pub(crate) fn on(mut self, database: Database) -> Result<(Connector, Self), Error> {
        let connector;
        (connector, self.driver.inherited_schema) = database.0?;
        Driver::new(self.for_driver(connector.dialect()))?;
        Ok((connector, self))
    }

    pub(crate) fn for_driver(&self, dialect: Dialect) -> Options {
        let mut options = self.driver.clone();
        options.placeholders = Options::new(&options.name, dialect).placeholders;
        options.dialect = dialect;
        options
    }

    pub(crate) fn now(&self) -> Time {
        let Some(clock) = &self.clock else {
            // The driver takes the time from the database, and checks it against this.
            let passed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            return Time::from_millis(passed.as_millis().try_into().unwrap_or_default());
        };
        clock()
    }
}
