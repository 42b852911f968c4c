//! Copying a whole book out of a database and into one, a piece at a time.

use holdbook::driver::{Import, ImportStep, Options};
use holdbook::{Error, GetExportPage, Operations};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt};

use crate::session::Session;
use crate::{Database, OpenOptions, Store};

const LINES_PER_READ: usize = 500;

/// Why an export or an import stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CopyError {
    /// The book or its database refused.
    #[error(transparent)]
    Book(#[from] Error),
    /// The export could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Store {
    /// Writes the book as it is now, with its keys and history. Other calls go on meanwhile.
    pub async fn export(&self, mut to: impl AsyncWrite + Unpin) -> Result<(), CopyError> {
        let mut request = Some(GetExportPage::new());
        while let Some(next) = request {
            let page = self.export_page(next).await?;
            to.write_all(page.text.as_bytes()).await?;
            request = page.next.map(|after| GetExportPage::new().after(after));
        }
        Ok(to.flush().await?)
    }
}

impl OpenOptions {
    /// Adds the exported book to the database under this name, wholly or not at all, and opens it.
    pub async fn import(
        self,
        database: impl Into<Database>,
        from: impl AsyncBufRead + Unpin,
    ) -> Result<Store, CopyError> {
        self.import_with(Import::new, database.into(), from).await
    }

    /// Like [`import`](Self::import), without the checksums and the audit, to recover a damaged book.
    pub async fn import_unverified(
        self,
        database: impl Into<Database>,
        from: impl AsyncBufRead + Unpin,
    ) -> Result<Store, CopyError> {
        self.import_with(Import::unverified, database.into(), from).await
    }

    async fn import_with(
        self,
        begin: fn(Options) -> Result<Import, Error>,
        database: Database,
        from: impl AsyncBufRead + Unpin,
    ) -> Result<Store, CopyError> {
        let (connector, options) = self.clone().on(database.clone())?;
        let options = options.for_driver(connector.dialect());
        let mut import = begin(options.clone())?;
        let mut session = Session::new(connector, options, self.prepare);
        let copied = copy(&mut import, &mut session, from).await;
        if copied.is_ok() {
            session.release();
        }
        session.close().await;
        copied?;
        Ok(self.open(database).await?)
    }
}

async fn copy(
    import: &mut Import,
    session: &mut Session,
    from: impl AsyncBufRead + Unpin,
) -> Result<(), CopyError> {
    let (mut lines, mut step) = (from.lines(), ImportStep::Read);
    loop {
        step = match step {
            ImportStep::Read => {
                let mut piece = Vec::new();
                while piece.len() < LINES_PER_READ
                    && let Some(line) = lines.next_line().await?
                {
                    piece.push(line);
                }
                import.read(&piece)?
            }
            ImportStep::Run(script) => import.resume(session.run(script).await)?,
            ImportStep::Done => return Ok(()),
        };
    }
}
