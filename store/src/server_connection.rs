//! A connection to a server: from the pool that the process keeps for its URL, or the application's.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use holdbook::driver::{ServerUrl, Wait};
use sqlx::pool::PoolConnection;
use sqlx::{Connection, Database};
use tokio::runtime;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Saying goodbye is only a courtesy to the server's log.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

type ConnectOptions<Db> = <<Db as Database>::Connection as Connection>::Options;

pub(crate) enum Server<Db: Database> {
    Shared(Arc<SharedPool<Db>>),
    Application(sqlx::Pool<Db>),
}

impl<Db: Database> Clone for Server<Db> {
    fn clone(&self) -> Self {
        match self {
            Self::Shared(pool) => Self::Shared(pool.clone()),
            Self::Application(pool) => Self::Application(pool.clone()),
        }
    }
}

/// The connections of all the books that were opened by one URL. sqlx's own pool would add a round
/// trip to each call, since it pings a connection that comes back.
pub(crate) struct SharedPool<Db: Database> {
    url: ServerUrl,
    options: ConnectOptions<Db>,
    permits: Arc<Semaphore>,
    /// A connection works only while the runtime that made it runs.
    idle: Mutex<Vec<(runtime::Id, Db::Connection)>>,
    books: AtomicUsize,
}

pub(crate) type SharedPools<Db> = Mutex<Vec<Weak<SharedPool<Db>>>>;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<Db: Database> Server<Db> {
    pub(crate) fn shared(
        pools: &SharedPools<Db>,
        url: ServerUrl,
        options: ConnectOptions<Db>,
    ) -> Self {
        let mut pools = locked(pools);
        pools.retain(|pool| pool.strong_count() > 0);
        let found = pools.iter().filter_map(Weak::upgrade).find(|pool| pool.url == url);
        Self::Shared(found.unwrap_or_else(|| {
            let permits = Arc::new(Semaphore::new(url.connection_limit.into()));
            let (idle, books) = Default::default();
            let pool = Arc::new(SharedPool { url, options, permits, idle, books });
            pools.push(Arc::downgrade(&pool));
            pool
        }))
    }

    /// Counts a book as open until [`Server::leave`].
    pub(crate) fn enter(&self) {
        if let Self::Shared(pool) = self {
            pool.books.fetch_add(1, Ordering::SeqCst);
        }
    }

    /// The last book to leave closes the connections.
    pub(crate) async fn leave(&self) {
        if let Self::Shared(pool) = self
            && pool.books.fetch_sub(1, Ordering::SeqCst) == 1
        {
            let idle = std::mem::take(&mut *locked(&pool.idle));
            let closing = idle.into_iter().map(|(_, connection)| connection.close());
            let _ =
                tokio::time::timeout(CLOSE_TIMEOUT, futures_util::future::join_all(closing)).await;
        }
    }

    /// After a connection was silent, the idle ones are likely to be so too.
    pub(crate) fn drop_idle_connections(&self) {
        if let Self::Shared(pool) = self {
            locked(&pool.idle).clear();
        }
    }

    /// What a caller that has no connection is waiting for, if all are in use.
    pub(crate) fn exhausted(&self) -> Option<Wait> {
        match self {
            Self::Shared(pool) => {
                (pool.permits.available_permits() == 0).then_some(Wait::SharedPool)
            }
            Self::Application(pool) => {
                let full = pool.size() >= pool.options().get_max_connections();
                (full && pool.num_idle() == 0).then_some(Wait::ApplicationPool)
            }
        }
    }
}

/// Dropping this closes the connection. sqlx would return it to the pool with its transaction open.
pub(crate) enum ServerConnection<Db: Database> {
    Shared(Db::Connection, Arc<SharedPool<Db>>, OwnedSemaphorePermit),
    Borrowed(Borrowed<Db>),
}

pub(crate) struct Borrowed<Db: Database>(Option<PoolConnection<Db>>);

impl<Db: Database> Drop for Borrowed<Db> {
    fn drop(&mut self) {
        drop(self.0.take().map(PoolConnection::detach));
    }
}

impl<Db: Database> ServerConnection<Db> {
    /// `anew` passes over the idle connections of a shared pool.
    pub(crate) async fn new(server: &Server<Db>, anew: bool) -> sqlx::Result<Self> {
        let pool = match server {
            Server::Shared(pool) => pool,
            Server::Application(pool) => {
                return Ok(Self::Borrowed(Borrowed(Some(pool.acquire().await?))));
            }
        };
        let permit = pool.permits.clone().acquire_owned().await;
        let permit = permit.map_err(|_| sqlx::Error::PoolClosed)?;
        let here = runtime::Handle::current().id();
        let idle = {
            let mut idle = locked(&pool.idle);
            match idle.iter().rposition(|(runtime, _)| *runtime == here && !anew) {
                Some(at) => Some(idle.remove(at).1),
                // One that will not do makes room.
                None => idle.pop().and(None),
            }
        };
        let connection = match idle {
            Some(connection) => connection,
            None => Db::Connection::connect_with(&pool.options).await?,
        };
        Ok(Self::Shared(connection, pool.clone(), permit))
    }

    pub(crate) fn connection(&mut self) -> sqlx::Result<&mut Db::Connection> {
        match self {
            Self::Shared(connection, ..) => Ok(connection),
            Self::Borrowed(borrowed) => borrowed.0.as_deref_mut().ok_or(sqlx::Error::PoolClosed),
        }
    }

    /// Gives it back to its pool. No transaction may be open.
    pub(crate) fn release(self) {
        match self {
            Self::Shared(connection, pool, _permit) => {
                let mut idle = locked(&pool.idle);
                if pool.books.load(Ordering::SeqCst) > 0 {
                    idle.push((runtime::Handle::current().id(), connection));
                }
            }
            Self::Borrowed(mut borrowed) => drop(borrowed.0.take()),
        }
    }
}
