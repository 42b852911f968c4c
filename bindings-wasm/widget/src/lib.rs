//! The core's countdown, for WebAssembly. The linker drops the rest of the core.

use holdbook::countdown::{self, DeviceTime, READERS};
use wasm_bindgen::prelude::wasm_bindgen;

fn device(steady: f64, wall: f64) -> DeviceTime {
    DeviceTime { steady_ms: steady as i64, wall_ms: wall as i64 }
}

/// See [`countdown::Countdown`]. JavaScript's collector frees it.
#[wasm_bindgen]
pub struct Countdown(countdown::Countdown);

#[wasm_bindgen]
impl Countdown {
    /// A countdown for this kind of reply, if there is such a kind.
    pub fn of(kind: &str, steady: f64, wall: f64) -> Option<Self> {
        let (_, read) = READERS.iter().find(|(name, _)| *name == kind)?;
        Some(Self(countdown::Countdown::new(*read, device(steady, wall))))
    }

    /// The frame, as JSON.
    pub fn tick(&mut self, steady: f64, wall: f64) -> String {
        serde_json::to_string(&self.0.tick(device(steady, wall))).unwrap_or_default()
    }

    /// Throws the reason why a reply cannot be read.
    pub fn answered(
        &mut self,
        poll: u32,
        reply: &str,
        steady: f64,
        wall: f64,
    ) -> Result<bool, String> {
        self.0.answered(poll, reply, device(steady, wall)).map_err(|error| error.to_string())
    }

    /// A poll got no reply.
    pub fn failed(&mut self, poll: u32, steady: f64, wall: f64) {
        self.0.failed(poll, device(steady, wall));
    }

    /// Makes the next tick poll.
    pub fn refresh(&mut self) {
        self.0.refresh();
    }
}
