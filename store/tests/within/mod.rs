//! `Store::within`. `tests/e2e/within/` has what is the same in every language.

use std::future::poll_fn;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::Poll;
use std::time::{Duration, UNIX_EPOCH};

use holdbook::ledger::{OpenAccount, Transfer};
use holdbook::{Batch, Command, Operations, Time};
use holdbook_store::{Joinable, OpenOptions, Store, WithinError};
use sqlx::pool::PoolOptions;
use sqlx::{AssertSqlSafe, Executor, MySql, Pool, Postgres, Sqlite, Transaction};
use tempfile::TempDir;

use crate::{Test, balance, bank, one_won, server};

/// What the tests need of a kind of database.
trait Kind: Joinable {
    /// The variable with a server's URL.
    const SERVER: Option<&str>;
    /// Gives a row while a statement waits for a lock.
    const WAITING: &str = "";

    /// Runs statements, and counts their rows.
    async fn sql(connection: &mut Self::Connection, text: &str) -> sqlx::Result<usize>;
}

macro_rules! kind {
    ($Db:ty, $server:expr $(, $waiting:expr)?) => {
        impl Kind for $Db {
            const SERVER: Option<&str> = $server;
            $(const WAITING: &str = $waiting;)?

            async fn sql(connection: &mut Self::Connection, text: &str) -> sqlx::Result<usize> {
                Ok(connection.fetch_all(AssertSqlSafe(text)).await?.len())
            }
        }
    };
}

kind!(Sqlite, None);
kind!(
    Postgres,
    Some("HOLDBOOK_TEST_POSTGRESQL"),
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
);
kind!(
    MySql,
    Some("HOLDBOOK_TEST_MYSQL"),
    "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() \
     AND id <> CONNECTION_ID() AND info LIKE '%FOR UPDATE%'"
);

/// A database of its own, with a book and a table of orders.
struct Shop<Db: Kind> {
    url: String,
    pool: Pool<Db>,
    book: Store,
    _folder: TempDir,
}

impl<Db: Kind> Shop<Db> {
    async fn new() -> Test<Option<Self>> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let folder = tempfile::tempdir()?;
        let url = match Db::SERVER.map(server) {
            None => format!("sqlite:///{}/shop.db", folder.path().display()),
            Some(None) => return Ok(None),
            Some(Some(url)) => {
                let name =
                    format!("_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::SeqCst));
                let (_, database) = url.rsplit_once('/').ok_or("no database")?;
                let mut connection = Pool::<Db>::connect(&url).await?.acquire().await?;
                Db::sql(&mut connection, &format!("CREATE DATABASE {database}{name}")).await?;
                url + &name
            }
        };
        let book = bank(OpenOptions::new("main").lock_timeout(PATIENCE), &url).await?;
        for id in ["b", "c"] {
            book.ledger().open_account(OpenAccount::new(id, "KRW").allow_negative(true)).await?;
        }
        let pool = PoolOptions::new().max_connections(3).connect(&url).await?;
        let shop = Self { url, pool, book, _folder: folder };
        shop.sql("CREATE TABLE orders (id INTEGER PRIMARY KEY)").await?;
        Ok(Some(shop))
    }

    async fn sql(&self, text: &str) -> sqlx::Result<usize> {
        Db::sql(&mut *self.pool.acquire().await?, text).await
    }

    /// Waits until `text` gives a row.
    async fn until(&self, text: &str) -> Test {
        let wait = async {
            while self.sql(text).await? == 0 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            Ok(())
        };
        tokio::time::timeout(PATIENCE, wait).await?
    }

    /// A transaction that has inserted an order.
    async fn order(&self, id: usize) -> sqlx::Result<Transaction<'static, Db>> {
        let mut transaction = self.pool.begin().await?;
        Db::sql(&mut transaction, &format!("INSERT INTO orders VALUES ({id})")).await?;
        Ok(transaction)
    }

    /// The count of orders, and the won that were paid for them.
    async fn totals(&self) -> Test<(usize, usize)> {
        Ok((self.sql("SELECT id FROM orders").await?, balance(&self.book).await?.parse()?))
    }
}

const PATIENCE: Duration = Duration::from_secs(60);

fn refusal<T>(result: Result<T, WithinError>) -> Option<&'static str> {
    match result {
        Err(WithinError::Book(error)) => Some(error.code()),
        Ok(_) | Err(WithinError::Database(_)) => None,
    }
}

fn sqlstate<T>(result: Result<T, WithinError>) -> Option<String> {
    let Err(WithinError::Database(sqlx::Error::Database(error))) = result else { return None };
    error.code().map(String::from)
}

async fn an_order_and_its_payment_end_together<Db: Kind>(shop: Shop<Db>) -> Test {
    const ODD: &str = "서울 😀 \\' ?:x $1";
    let book = &shop.book;
    let overdraft = || Transfer::new("a", "cash", 5);
    let mut tx = shop.order(1).await?;
    book.within(&mut tx).ledger().transfer(ODD, one_won()).await?;
    let refused = book.within(&mut tx).ledger().transfer("refused", overdraft()).await;
    assert_eq!(refusal(refused), Some("insufficient_funds"));
    assert_eq!(book.within(&mut tx).ledger().account("a").await?.balance.to_string(), "1");
    assert_eq!(shop.totals().await?, (0, 0));
    tx.rollback().await?;
    assert_eq!(shop.totals().await?, (0, 0));

    let mut tx = shop.order(1).await?;
    assert!(!book.within(&mut tx).ledger().transfer("refused", one_won()).await?.replayed);
    let mut nested = sqlx::Acquire::begin(&mut tx).await?;
    book.within(&mut nested).ledger().transfer(ODD, one_won()).await?;
    nested.rollback().await?;
    let mut nested = sqlx::Acquire::begin(&mut tx).await?;
    let paid = book.within(&mut nested).ledger().transfer(ODD, one_won().reason(ODD)).await?;
    nested.commit().await?;
    tx.commit().await?;
    assert_eq!((paid.replayed, shop.totals().await?), (false, (1, 2)));
    assert!(book.ledger().transfer(ODD, one_won().reason(ODD)).await?.replayed);
    assert!(book.audit(()).await?.ok);
    Ok(())
}

async fn what_cannot_join_is_refused<Db: Kind>(shop: Shop<Db>) -> Test {
    let other = Shop::<Db>::new().await?.ok_or("no server")?;
    let mut tx = shop.order(1).await?;
    let (of_a_file, _folder) = crate::bank_in_a_file(OpenOptions::new("main")).await?;
    for book in [&other.book, &of_a_file] {
        let elsewhere = book.within(&mut tx).ledger().transfer("k", one_won()).await;
        assert_eq!(refusal(elsewhere), Some("wrong_database"));
    }
    assert_eq!(refusal(shop.book.within(&mut tx).events(()).await), Some("standalone_operation"));
    other.book.close().await;
    assert_eq!(
        refusal(other.book.within(&mut tx).ledger().account("a").await),
        Some("book_closed")
    );

    Db::sql(&mut tx, "COMMIT").await?;
    for _ in 0..2 {
        let late = shop.book.within(&mut tx).ledger().transfer("k", one_won()).await;
        assert_eq!(refusal(late), Some("no_transaction"));
    }
    tx.rollback().await?;
    assert_eq!(shop.totals().await?, (1, 0));
    Ok(())
}

/// Drops the call at its first wait, then at its second, and so on, and commits each time.
async fn a_dropped_call_is_whole_or_absent<Db: Kind>(shop: Shop<Db>) -> Test {
    let mut absent = 0;
    for waits in 0.. {
        let (key, mut tx) = (format!("order {waits}"), shop.order(waits).await?);
        let mut call = shop.book.within(&mut tx).ledger().transfer(&*key, one_won());
        let mut left = waits;
        let finished = poll_fn(|context| match call.as_mut().poll(context) {
            Poll::Ready(result) => Poll::Ready(Some(result)),
            Poll::Pending if left == 0 => Poll::Ready(None),
            Poll::Pending => {
                left -= 1;
                Poll::Pending
            }
        });
        let finished = finished.await.transpose()?.is_some();
        drop(call);
        tokio::time::timeout(PATIENCE, tx.commit()).await??;

        assert!(shop.book.audit(()).await?.ok, "after {waits} waits");
        absent += usize::from(!shop.book.ledger().transfer(key, one_won()).await?.replayed);
        assert_eq!(shop.totals().await?, (waits + 1, waits + 1));
        if finished {
            break;
        }
    }
    assert!(absent > 0);
    Ok(())
}

/// This test's program starts itself, and each child exits one step later than the last.
async fn a_process_that_dies_leaves_them_in_agreement<Db: Kind>(shop: Shop<Db>) -> Test {
    for steps in 0.. {
        let child = std::process::Command::new(std::env::current_exe()?)
            .args(["--ignored", "--exact", "within::child_that_dies"])
            .envs([("SHOP", shop.url.clone()), ("STEPS", steps.to_string())])
            .output()?;
        assert_eq!(child.status.code(), Some(9), "{child:?}");
        let totals = shop.totals().await?;
        if totals != (0, 0) {
            assert_eq!((totals, steps > 3), ((1, 1), true));
            break;
        }
    }
    assert!(shop.book.audit(()).await?.ok);
    Ok(())
}

#[tokio::test]
#[ignore = "another test runs it"]
async fn child_that_dies() -> Test {
    static STEPS: AtomicU32 = AtomicU32::new(u32::MAX);
    fn step() -> Time {
        if STEPS.fetch_sub(1, Ordering::SeqCst) == 0 {
            std::process::exit(9);
        }
        Time::from_millis(UNIX_EPOCH.elapsed().unwrap().as_millis() as i64)
    }
    async fn check_out<Db: Kind>(url: &str) -> Test {
        let book = OpenOptions::new("main").clock(step).open(url).await?;
        let mut tx = Pool::<Db>::connect(url).await?.begin().await?;
        Db::sql(&mut tx, "INSERT INTO orders VALUES (1)").await?;
        STEPS.store(std::env::var("STEPS")?.parse()?, Ordering::SeqCst);
        book.within(&mut tx).ledger().transfer("order", one_won()).await?;
        step();
        tx.commit().await?;
        std::process::exit(9)
    }
    match std::env::var("SHOP") {
        Ok(url) if url.starts_with("sqlite") => check_out::<Sqlite>(&url).await,
        Ok(url) if url.starts_with("mysql") => check_out::<MySql>(&url).await,
        Ok(url) => check_out::<Postgres>(&url).await,
        Err(_) => Ok(()),
    }
}

async fn its_settings_stay(shop: Shop<Sqlite>) -> Test {
    let mut tx = shop.pool.begin().await?;
    tx.execute("PRAGMA secure_delete = OFF").await?;
    for key in ["1", "2"] {
        shop.book.within(&mut tx).ledger().transfer(key, one_won()).await?;
    }
    let settings = "SELECT * FROM pragma_secure_delete, pragma_busy_timeout";
    assert_eq!(sqlx::query_as::<_, (i64, i64)>(settings).fetch_one(&mut *tx).await?, (0, 5000));
    Ok(())
}

/// SQLite's thread is still waiting for the file when the call is dropped and made again.
async fn a_dropped_call_can_be_made_again_at_once(shop: Shop<Sqlite>) -> Test {
    let (rival, mut tx) = (shop.order(1).await?, shop.pool.begin().await?);
    tx.execute("PRAGMA busy_timeout = 60000").await?;
    let moment = Duration::from_millis(200);
    let call = shop.book.within(&mut tx).ledger().transfer("k", one_won());
    assert!(tokio::time::timeout(moment, call).await.is_err());
    let again = shop.book.within(&mut tx).ledger().transfer("k", one_won());
    let (again, committed) = tokio::join!(biased; again, rival.commit());
    committed?;
    assert!(!again?.replayed);
    tx.commit().await?;
    assert_eq!(shop.totals().await?, (1, 1));
    Ok(())
}

async fn a_deadlock_is_an_error_of_sqlx<Db: Kind>(shop: Shop<Db>) -> Test {
    let (book, other) = (&shop.book, || Transfer::new("b", "c", 1));
    let (mut one, mut two) = (shop.order(1).await?, shop.order(2).await?);
    book.within(&mut one).ledger().transfer("1", one_won()).await?;
    book.within(&mut two).ledger().transfer("2", other()).await?;
    let finish = async |mut tx: Transaction<'static, Db>, key: &str, transfer: Transfer| {
        let result = book.within(&mut tx).ledger().transfer(key, transfer).await;
        if result.is_ok() { tx.commit().await } else { tx.rollback().await }?;
        Test::Ok(sqlstate(result))
    };
    let (one, two) = tokio::join!(finish(one, "3", other()), finish(two, "4", one_won()));
    let failures = Vec::from_iter(one?.into_iter().chain(two?));
    assert!(failures == ["40P01"] || failures == ["40001"], "{failures:?}");
    assert_eq!(shop.totals().await?, (1, 1));
    Ok(())
}

async fn a_serialization_failure_is_an_error_of_sqlx(shop: Shop<Postgres>) -> Test {
    let mut tx = shop.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ").await?;
    shop.book.within(&mut tx).ledger().account("a").await?;
    shop.book.ledger().transfer("after the snapshot", one_won()).await?;
    let failed = shop.book.within(&mut tx).ledger().transfer("k", one_won()).await;
    assert_eq!(sqlstate(failed).as_deref(), Some("40001"));
    Ok(tx.rollback().await?)
}

async fn other_calls_go_on_while_one_waits<Db: Kind>(shop: Shop<Db>) -> Test {
    let mut tx = shop.order(1).await?;
    shop.book.within(&mut tx).ledger().transfer("order", one_won()).await?;
    let waiting = tokio::spawn(shop.book.ledger().transfer("waits", one_won()));
    shop.until(Db::WAITING).await?;
    let before = shop.book.events(()).await?.items.len();
    shop.book.ledger().transfer("passes", Transfer::new("b", "c", 1)).await?;
    assert_eq!(shop.book.events(()).await?.items.len(), before + 1);
    assert!(!waiting.is_finished());

    // Closing answers the call that was handed over, too.
    tokio::join!(shop.book.close(), tx.commit()).1?;
    assert!(!waiting.await??.replayed);
    assert_eq!(balance(&Store::open(&shop.url, "main").await?).await?, "2");
    Ok(())
}

async fn the_log_is_numbered_in_the_background<Db: Kind>(shop: Shop<Db>) -> Test {
    let numbered = || shop.sql("SELECT id FROM holdbook_log WHERE seq > 0");
    let before = numbered().await?;
    // Nearly every commit of this size has its turn to number.
    for round in 0..20 {
        let key = |index| Command::from(one_won()).key(format!("{round} {index}"));
        let mut tx = shop.pool.begin().await?;
        shop.book.within(&mut tx).batch(Batch::new(Vec::from_iter((0..1000).map(key)))).await?;
        tx.commit().await?;
        if numbered().await? > before {
            return Ok(());
        }
    }
    shop.until(&format!("SELECT 1 FROM holdbook_log WHERE seq > 0 HAVING count(*) > {before}"))
        .await
}

macro_rules! tests {
    ($module:ident, $Db:ty $(, $more:ident)*) => {
        tests!(@each $module, $Db, an_order_and_its_payment_end_together, what_cannot_join_is_refused,
            a_dropped_call_is_whole_or_absent, a_process_that_dies_leaves_them_in_agreement $(, $more)*);
    };
    (@each $module:ident, $Db:ty $(, $test:ident)*) => {
        mod $module {$(
            #[tokio::test]
            async fn $test() -> super::Test {
                let Some(shop) = super::Shop::<$Db>::new().await? else { return Ok(()) };
                super::$test(shop).await
            }
        )*}
    };
}

tests!(sqlite, sqlx::Sqlite, its_settings_stay, a_dropped_call_can_be_made_again_at_once);
tests!(
    postgresql,
    sqlx::Postgres,
    a_deadlock_is_an_error_of_sqlx,
    a_serialization_failure_is_an_error_of_sqlx,
    other_calls_go_on_while_one_waits,
    the_log_is_numbered_in_the_background
);
tests!(
    mysql,
    sqlx::MySql,
    a_deadlock_is_an_error_of_sqlx,
    other_calls_go_on_while_one_waits,
    the_log_is_numbered_in_the_background
);
