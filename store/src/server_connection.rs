//! A connection to a server: the store's own, or one borrowed from the application's pool.

use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::{Connection, Database};

use crate::database::Server;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) enum ServerConnection<Db: Database> {
    Own(Db::Connection),
    Borrowed(Borrowed<Db>),
}

/// Dropping this closes the connection. sqlx would return it to the pool with its transaction open.
pub(crate) struct Borrowed<Db: Database>(Option<PoolConnection<Db>>);

impl<Db: Database> Drop for Borrowed<Db> {
    fn drop(&mut self) {
        drop(self.0.take().map(PoolConnection::detach));
    }
}

impl<Db: Database> ServerConnection<Db> {
    pub(crate) async fn new(server: &Server<Db>) -> sqlx::Result<Self> {
        match server {
            Server::Own(options) => {
                let connecting = Db::Connection::connect_with(options);
                let connected = tokio::time::timeout(CONNECT_TIMEOUT, connecting).await;
                connected.map_err(std::io::Error::from)?.map(Self::Own)
            }
            Server::Pool(pool) => Ok(Self::Borrowed(Borrowed(Some(pool.acquire().await?)))),
        }
    }

    pub(crate) fn connection(&mut self) -> sqlx::Result<&mut Db::Connection> {
        match self {
            Self::Own(connection) => Ok(connection),
            Self::Borrowed(borrowed) => borrowed.0.as_deref_mut().ok_or(sqlx::Error::PoolClosed),
        }
    }

    /// Gives a borrowed connection back, and keeps one of the store's own.
    pub(crate) fn release(mut self) -> Option<Self> {
        let Self::Borrowed(borrowed) = &mut self else { return Some(self) };
        drop(borrowed.0.take());
        None
    }

    pub(crate) async fn close(self) -> sqlx::Result<()> {
        match self {
            Self::Own(connection) => connection.close().await,
            Self::Borrowed(_) => Ok(()),
        }
    }
}
