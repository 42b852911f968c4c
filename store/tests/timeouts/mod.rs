//! Timeouts on the application's own pool and transaction.

use std::time::Duration;

use holdbook::{Error, Operations};
use holdbook_store::{OpenOptions, Store, WithinError};
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;

use super::{Test, balance, bank, one_won, server};

/// A machine that stalls can time out the opening itself.
async fn impatient(pool: &PgPool, name: &str) -> Result<Store, Error> {
    let open = || OpenOptions::new(name).timeout(Duration::from_millis(400)).open(pool.clone());
    for _ in 0..50 {
        if let Ok(book) = open().await {
            return Ok(book);
        }
    }
    open().await
}

#[tokio::test]
async fn callers_that_hold_the_whole_pool_are_pointed_to_within() -> Test {
    let Some(url) = server("HOLDBOOK_TEST_POSTGRESQL") else { return Ok(()) };
    let pool = PgPoolOptions::new().max_connections(1).connect(&url).await?;
    bank(OpenOptions::new("held pool"), &url).await?;
    let book = impatient(&pool, "held pool").await?;
    let _held = pool.acquire().await?;
    // After a stall, a call may never get as far as the pool.
    for _ in 0..20 {
        let refused =
            book.ledger().transfer("k", one_won()).await.err().ok_or("it went through")?;
        assert_eq!(refused.code(), "storage_failed");
        if refused.to_string().contains("`book.within`") {
            return Ok(());
        }
    }
    Err("no error named the cause".into())
}

#[tokio::test]
async fn a_call_in_a_transaction_that_times_out_is_absent() -> Test {
    let Some(url) = server("HOLDBOOK_TEST_POSTGRESQL") else { return Ok(()) };
    let pool = PgPool::connect(&url).await?;
    let direct = bank(OpenOptions::new("late caller"), &url).await?;
    let book = impatient(&pool, "late caller").await?;
    let (mut rival, mut caller) = (pool.begin().await?, pool.begin().await?);
    direct.within(&mut rival).ledger().transfer("rival", one_won()).await?;

    let refused = book.within(&mut caller).ledger().transfer("k", one_won()).await;
    assert!(matches!(refused, Err(WithinError::Book(error)) if error.code() == "storage_failed"));
    rival.rollback().await?;
    caller.commit().await?;
    assert_eq!(balance(&direct).await?, "0");
    Ok(())
}
