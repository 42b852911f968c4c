//! The core's boundary, for WebAssembly. Everything crosses as JSON text, and an error is thrown as
//! its JSON.
//!
//! A panic here is a trap, which runs no destructor. The caller catches it, puts the stack pointer
//! back and asks [`last_panic`] what happened.

use std::cell::{Cell, UnsafeCell};

use holdbook::boundary::{self, MemoryHandle, RelayHandle};
use wasm_bindgen::prelude::wasm_bindgen;

thread_local! {
    static LAST_PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

#[wasm_bindgen(start)]
fn remember_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let text = payload.downcast_ref::<String>().map(String::as_str);
        LAST_PANIC.set(text.or(payload.downcast_ref::<&str>().copied()).map(String::from));
    }));
}

/// The message of the panic behind the last trap, if there was one.
#[wasm_bindgen(js_name = lastPanic)]
pub fn last_panic() -> Option<String> {
    LAST_PANIC.take()
}

/// Runs a pure rule.
#[wasm_bindgen]
pub fn rule(name: &str, input: &str) -> String {
    boundary::rule(name, input, false)
}

/// Makes the key `panic for tests` panic. Only tests call this, on the module's raw exports.
#[wasm_bindgen(js_name = armTestPanic)]
pub fn arm_test_panic() {
    boundary::arm_test_panic();
}

/// One run of a relay between banks.
#[wasm_bindgen]
pub struct Relay(RelayHandle);

#[wasm_bindgen]
impl Relay {
    /// A relay among this many books.
    #[wasm_bindgen(constructor)]
    pub fn new(books: usize) -> Self {
        Self(RelayHandle::new(books, false))
    }

    /// What to do next.
    pub fn step(&self) -> String {
        self.0.step()
    }

    /// Takes the outcome of that step.
    pub fn resume(&mut self, outcome: &str) -> Result<(), String> {
        self.0.resume(outcome)
    }
}

/// A book in memory.
///
/// A `RefCell`, or the one that wasm-bindgen puts around `&mut self`, would stay borrowed for good
/// after a trap, and the book would be lost.
#[wasm_bindgen]
pub struct Memory(UnsafeCell<Option<MemoryHandle>>);

#[wasm_bindgen]
impl Memory {
    /// An empty book, or the one in the text of an export.
    #[wasm_bindgen(constructor)]
    pub fn new(options: &str, exported: Option<String>) -> Result<Self, String> {
        let handle = match exported {
            Some(export) => MemoryHandle::import(options, &export),
            None => MemoryHandle::new(options),
        };
        handle.map(Some).map(UnsafeCell::new).map(Self)
    }

    /// Runs an operation.
    pub fn call(&self, operation: &str, input: &str, now: f64) -> Result<String, String> {
        self.with(|handle| Some(handle.as_mut()?.call(operation, input, now as i64)))
            .ok_or_else(|| "the handle is closed".into())
    }

    /// Drops the book sooner than the garbage collector would.
    pub fn close(&self) {
        self.with(|handle| *handle = None);
    }
}

impl Memory {
    fn with<T>(&self, work: impl FnOnce(&mut Option<MemoryHandle>) -> T) -> T {
        // SAFETY: `Memory` is not `Sync`, and no `work` calls `with` or JavaScript, so this is the
        // only reference. The frames that held one before a trap never run again.
        work(unsafe { &mut *self.0.get() })
    }
}
