//! What each database's error codes mean to the engine.

use super::step::{Dialect, Failure};
use crate::engine::Fault;

impl Failure {
    pub(super) fn is_lock_timeout(&self, dialect: Dialect) -> bool {
        match dialect {
            Dialect::Sqlite => {
                // An extended result code has the primary one in its low byte.
                self.code.starts_with("SQLITE_BUSY")
                    || self.code.parse().is_ok_and(|code: u32| code & 0xff == 5)
            }
            Dialect::Postgresql => self.code == "55P03",
            Dialect::Mysql => self.code == "1205",
        }
    }

    /// Whether SQLite turned a commit down because one of its checks failed.
    pub(super) fn is_failed_check(&self) -> bool {
        self.message.ends_with("NOT NULL constraint failed: holdbook_log.book")
    }

    /// Whether MariaDB or MySQL ended a statement that had run out of time.
    pub(super) fn is_statement_timeout(&self, dialect: Dialect) -> bool {
        dialect == Dialect::Mysql && ["1969", "3024"].contains(&&*self.code)
    }

    pub(super) fn is_duplicate(&self, dialect: Dialect) -> bool {
        match dialect {
            Dialect::Sqlite => self.message.contains("UNIQUE constraint failed: holdbook_"),
            Dialect::Postgresql => self.code == "23505",
            Dialect::Mysql => self.code == "1062",
        }
    }

    /// `commits` says whether the script would have made a commit final.
    pub(super) fn into_fault(mut self, dialect: Dialect, commits: bool) -> Fault {
        // A prepared statement exists already, or does not exist.
        if ["42P05", "26000"].contains(&&*self.code) {
            self.message += ". Behind a pooler that does not track them, turn `prepare` off";
        }
        // A deadlock, or a row that changed under a stricter isolation level.
        let aborted = match dialect {
            Dialect::Sqlite => false,
            Dialect::Postgresql => ["40P01", "40001"].contains(&&*self.code),
            Dialect::Mysql => ["1213", "1020"].contains(&&*self.code),
        };
        // PostgreSQL turned the statement down, for its data, a constraint, a read-only server, its
        // name, a missing right or a limit. Then nothing is still on its way.
        let classes = ["22", "23", "25", "26", "42", "54"];
        let refused = dialect == Dialect::Postgresql
            && classes.iter().any(|class| self.code.starts_with(class));
        // A store found that SQLite's file had been replaced, and did not run the script.
        let refused = refused || self.code == "SQLITE_READONLY_DBMOVED";
        match () {
            () if self.is_lock_timeout(dialect) => Fault::LockTimeout,
            () if aborted || self.is_duplicate(dialect) => Fault::Aborted(self.message),
            () if commits && !refused => Fault::InDoubt(self.message),
            () => Fault::Failed(self.message),
        }
    }
}
