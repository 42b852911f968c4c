//! Noticing that a SQLite file is no longer the one that a book has open. SQLite goes on writing to
//! a file that has been deleted or replaced, and reports no error.

use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use holdbook::driver::Failure;
use sqlx::SqliteConnection;
use sqlx::sqlite::SqliteConnectOptions;

use crate::session::failure;

const REPLACED: &str = "the file or its write-ahead log has been replaced or deleted while the book \
    was open: stop every process that uses it, restore it, and open the book again";
/// Whether a file that is smaller than before should not be, as it would be after `VACUUM`.
const LACKS_PAGES: &str = "SELECT 1 FROM pragma_page_count, pragma_page_size, pragma_auto_vacuum \
    WHERE auto_vacuum = 0 AND page_count * page_size >= ?";

/// The inode of a connection's log. A new log is made when no connection has it open.
pub(crate) type LogInode = Option<u64>;

/// One store's file. Once that has been replaced, every check fails.
pub(crate) struct SqliteFile {
    pub(crate) options: SqliteConnectOptions,
    /// Its inode, and the path of its log.
    known: OnceLock<(u64, PathBuf)>,
    size: AtomicU64,
    is_replaced: AtomicBool,
}

/// A file's inode and size, unless it is gone.
fn stat(path: &Path) -> Result<Option<(u64, u64)>, Failure> {
    match std::fs::metadata(path) {
        #[cfg(unix)]
        Ok(found) => Ok(Some((std::os::unix::fs::MetadataExt::ino(&found), found.len()))),
        // Windows lets nobody replace a file that SQLite has open.
        #[cfg(not(unix))]
        Ok(found) => Ok(Some((0, found.len()))),
        Err(error) if error.kind() == NotFound => Ok(None),
        Err(error) => Err(Failure::new("", error.to_string())),
    }
}

impl SqliteFile {
    pub(crate) fn new(options: SqliteConnectOptions) -> Self {
        let (known, size, is_replaced) = Default::default();
        Self { options, known, size, is_replaced }
    }

    /// Gives the file's inode and size.
    pub(crate) fn check(&self, log: LogInode) -> Result<Option<(u64, u64)>, Failure> {
        let main = stat(self.options.get_filename())?;
        let moved = self.known.get().is_some_and(|(inode, _)| main.is_none_or(|it| it.0 != *inode));
        let moved = moved || (log.is_some() && log != self.log_inode()?);
        if self.is_replaced.fetch_or(moved, Relaxed) || moved {
            // SQLite's own code for it, which tells the driver that nothing was written.
            return Err(Failure::new("SQLITE_READONLY_DBMOVED", REPLACED));
        }
        Ok(main)
    }

    /// A file that was overwritten in place keeps its inode, but an older copy is smaller.
    pub(crate) async fn before_script(
        &self,
        connection: &mut SqliteConnection,
        log: LogInode,
    ) -> Result<(), Failure> {
        let before = self.size.load(Relaxed);
        if let Some((_, size)) = self.check(log)?.filter(|(_, size)| *size < before) {
            let query = sqlx::query(LACKS_PAGES).bind(before.cast_signed());
            let rows = query.fetch_all(connection).await.map_err(|error| failure(&error))?;
            self.is_replaced.fetch_or(!rows.is_empty(), Relaxed);
            self.check(None)?;
            self.size.store(size, Relaxed);
        }
        Ok(())
    }

    /// Gives the `log` for the connection's next script.
    pub(crate) fn after_script(&self, log: LogInode) -> Result<LogInode, Failure> {
        let main = self.check(log).map_err(|failure| Failure::new("", failure.message))?;
        if let Some((inode, size)) = main {
            self.known.get_or_init(|| {
                let path = self.options.get_filename();
                let mut log = path.canonicalize().unwrap_or_else(|_| path.into()).into_os_string();
                log.push("-wal");
                (inode, log.into())
            });
            self.size.fetch_max(size, Relaxed);
        }
        if log.is_some() { Ok(log) } else { self.log_inode() }
    }

    fn log_inode(&self) -> Result<LogInode, Failure> {
        let Some((_, path)) = self.known.get() else { return Ok(None) };
        Ok(stat(path)?.map(|(inode, _)| inode))
    }
}
