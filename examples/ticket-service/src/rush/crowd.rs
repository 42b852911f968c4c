//! What all the buyers of a rush share.

use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, SetOnce};

use crate::client::Client;
use crate::provider::Provider;

/// Each lane has this many requests under way at most, to fit the usual limit of 1,024 open files.
const LANE: usize = 128;

pub struct Crowd {
    pub client: Client,
    pub provider: Provider,
    /// How long a late webhook takes.
    pub lateness: Duration,
    /// Separate lanes, so that the queue's polls do not hold up those who are inside.
    pub entrance: Semaphore,
    pub queue: Semaphore,
    pub shop: Semaphore,
    start: Instant,
    /// When the last buyer who held seats left the shop.
    pub last_hold: AtomicU64,
    pub seats_held: AtomicUsize,
    pub joined: AtomicU32,
    /// Set once the cap on admissions is lifted.
    pub doors: SetOnce<()>,
    /// The times of the catches in the first round that passed, for a bot to replay.
    pub recording: SetOnce<Vec<u32>>,
}

impl Crowd {
    pub fn new(client: Client, provider: Provider, lateness: Duration) -> Self {
        Self {
            client,
            provider,
            lateness,
            entrance: Semaphore::new(LANE),
            queue: Semaphore::new(LANE),
            shop: Semaphore::new(LANE),
            start: Instant::now(),
            last_hold: 0.into(),
            seats_held: 0.into(),
            joined: 0.into(),
            doors: SetOnce::new(),
            recording: SetOnce::new(),
        }
    }

    /// How long ago the last deadline on a seat was set, at least.
    pub fn quiet_for(&self) -> Duration {
        Duration::from_micros(self.micros().saturating_sub(self.last_hold.load(SeqCst)))
    }

    pub fn micros(&self) -> u64 {
        self.start.elapsed().as_micros() as u64
    }
}
