//! Argon2id, off the threads that answer requests.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};
use tokio::sync::Semaphore;

pub const DEFAULT_MEMORY_KIB: u32 = Params::DEFAULT_M_COST;

pub struct Passwords {
    hasher: Argon2<'static>,
    /// One hash for each core at a time, or a crowd that signs in would use up the memory.
    turns: Arc<Semaphore>,
}

impl Passwords {
    pub fn new(memory_kib: u32) -> Result<Self> {
        let params = Params::new(memory_kib, Params::DEFAULT_T_COST, Params::DEFAULT_P_COST, None);
        let params = params.map_err(|problem| anyhow!("--password-memory-kib: {problem}"))?;
        let turns = Semaphore::new(std::thread::available_parallelism()?.get());
        Ok(Self { hasher: params.into(), turns: turns.into() })
    }

    pub async fn hash(&self, password: &str) -> Result<String> {
        let hash = self.run(password, |hasher, password| hasher.hash_password(password)).await?;
        Ok(hash.map_err(|problem| anyhow!("cannot hash a password: {problem}"))?.to_string())
    }

    /// A hash names its own cost, so it still verifies after the option has changed.
    pub async fn verify(&self, password: &str, hash: String) -> Result<bool> {
        self.run(password, move |hasher, password| {
            hasher.verify_password(password, hash.as_str()).is_ok()
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        password: &str,
        work: impl FnOnce(&Argon2, &[u8]) -> T + Send + 'static,
    ) -> Result<T> {
        let turn = self.turns.clone().acquire_owned().await?;
        let (hasher, password) = (self.hasher.clone(), password.to_owned());
        let done = tokio::task::spawn_blocking(move || {
            // Held in here, since the work goes on even if its request is dropped.
            let _turn = turn;
            work(&hasher, password.as_bytes())
        });
        Ok(done.await?)
    }
}
