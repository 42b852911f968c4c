//! Waking this process's workers when it writes to their book.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Instant;

use tokio::sync::watch;

static BY_LOCATION: Mutex<BTreeMap<String, Weak<Wakers>>> = Mutex::new(BTreeMap::new());

/// Those of one book, which all its stores in the process share.
pub(crate) struct Wakers(watch::Sender<Instant>);

impl Wakers {
    pub(crate) fn at(location: &str) -> Arc<Self> {
        let mut all = BY_LOCATION.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, wakers| wakers.strong_count() > 0);
        all.get(location).and_then(Weak::upgrade).unwrap_or_else(|| {
            let wakers = Arc::new(Self(watch::Sender::new(Instant::now())));
            all.insert(location.into(), Arc::downgrade(&wakers));
            wakers
        })
    }

    pub(crate) fn wake(&self) {
        // It fails if no worker is running.
        let _ = self.0.send(Instant::now());
    }

    /// Gives the time of each write from now on.
    pub(crate) fn subscribe(&self) -> watch::Receiver<Instant> {
        self.0.subscribe()
    }
}
