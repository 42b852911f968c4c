//! The core's boundary, for Node. Everything crosses as JSON text, and an error is thrown with its
//! JSON as the message.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use holdbook::boundary::{
    self, DriverHandle, EndpointsHandle, ImportHandle, MemoryHandle, RelayHandle,
};
use napi::{Error, Result};
use napi_derive::napi;

fn thrown<T>(result: std::result::Result<T, String>) -> Result<T> {
    result.map_err(Error::from_reason)
}

/// The garbage collector cannot see how much memory a handle holds, so `close` drops it early.
fn unclosed<T>(handle: &mut Option<T>) -> Result<&mut T> {
    handle.as_mut().ok_or_else(|| Error::from_reason("the handle is closed"))
}

/// Runs a pure rule.
#[napi]
pub fn rule(name: String, input: String) -> String {
    boundary::rule(&name, &input, false)
}

/// The statements to run on each new connection.
#[napi]
pub fn connection_setup(options: String) -> Result<String> {
    thrown(boundary::connection_setup(&options))
}

/// A URL, taken apart.
#[napi]
pub fn database_url(url: String, variables: String) -> Result<String> {
    thrown(boundary::database_url(&url, "database", &variables, &|path| Path::new(path).exists()))
}

/// A call's timeout and its margin.
#[napi]
pub fn timeouts(options: String) -> Result<String> {
    thrown(boundary::timeouts(&options))
}

/// The result of a call whose timeout passed before any driver had it.
#[napi]
pub fn timed_out(wait: String) -> String {
    boundary::timed_out(&wait)
}

/// What is reported of a call.
#[napi]
pub fn call_report(call: String) -> Result<String> {
    thrown(boundary::call_report(&call))
}

/// Makes the key `panic for tests` panic. The package does not export this.
#[napi]
pub fn arm_test_panic() {
    boundary::arm_test_panic();
}

/// A book in memory.
#[napi]
pub struct Memory(Option<MemoryHandle>);

#[napi]
impl Memory {
    /// An empty book, or the one in the text of an export.
    #[napi(constructor)]
    pub fn new(options: String, export: Option<String>) -> Result<Self> {
        let handle = match export {
            Some(export) => MemoryHandle::import(&options, &export),
            None => MemoryHandle::new(&options),
        };
        thrown(handle).map(Some).map(Self)
    }

    /// Runs an operation.
    #[napi]
    pub fn call(&mut self, operation: String, input: String, now: i64) -> Result<String> {
        Ok(unclosed(&mut self.0)?.call(&operation, &input, now))
    }

    /// Drops the book.
    #[napi]
    pub fn close(&mut self) {
        self.0 = None;
    }
}

/// The commit protocol of one book in a database.
#[napi]
pub struct Driver(Option<DriverHandle>);

#[napi]
impl Driver {
    /// A driver that has not yet touched the database.
    #[napi(constructor)]
    pub fn new(options: String) -> Result<Self> {
        thrown(DriverHandle::new(&options)).map(Some).map(Self)
    }

    /// Begins work on calls, each an operation and its input.
    #[napi]
    pub fn start(&mut self, calls: Vec<(String, String)>, now: i64) -> Result<String> {
        let random = RandomState::new().hash_one(std::process::id());
        thrown(unclosed(&mut self.0)?.start(&calls, now, random))
    }

    /// Takes the outcome of the last script.
    #[napi]
    pub fn resume(&mut self, outcome: String, now: i64) -> Result<String> {
        thrown(unclosed(&mut self.0)?.resume(&outcome, now))
    }

    /// What the last run cost.
    #[napi]
    pub fn cost(&mut self) -> Result<String> {
        Ok(unclosed(&mut self.0)?.cost(false))
    }

    /// Where the book is, once it has been opened.
    #[napi]
    pub fn location(&mut self) -> Result<Option<String>> {
        Ok(unclosed(&mut self.0)?.location())
    }

    /// The statements that take an unfinished run out of a caller's transaction.
    #[napi]
    pub fn undo(&mut self) -> Result<Vec<String>> {
        Ok(unclosed(&mut self.0)?.undo())
    }

    /// Drops the driver's cache.
    #[napi]
    pub fn close(&mut self) {
        self.0 = None;
    }
}

/// An export on its way into a database.
#[napi]
pub struct Import(ImportHandle);

#[napi]
impl Import {
    /// An import as the book that `options` names.
    #[napi(constructor)]
    pub fn new(options: String) -> Result<Self> {
        thrown(ImportHandle::new(&options)).map(Self)
    }

    /// Takes the export's next lines, or none at its end.
    #[napi]
    pub fn read(&mut self, lines: Vec<String>) -> Result<String> {
        thrown(self.0.read(&lines))
    }

    /// Takes the outcome of the last script.
    #[napi]
    pub fn resume(&mut self, outcome: String) -> Result<String> {
        thrown(self.0.resume(&outcome))
    }
}

/// One run of a relay between banks.
#[napi]
pub struct Relay(RelayHandle);

#[napi]
impl Relay {
    /// A relay among this many books.
    #[napi(constructor)]
    pub fn new(books: u32) -> Self {
        Self(RelayHandle::new(books as usize, false))
    }

    /// What to do next.
    #[napi]
    pub fn step(&self) -> String {
        self.0.step()
    }

    /// Takes the outcome of that step.
    #[napi]
    pub fn resume(&mut self, outcome: String) -> Result<()> {
        thrown(self.0.resume(&outcome))
    }
}

/// Failover and pacing for a runner's endpoints.
#[napi]
pub struct Endpoints(EndpointsHandle);

#[napi]
impl Endpoints {
    /// Endpoints that have not been called yet.
    #[napi(constructor)]
    pub fn new(options: String) -> Result<Self> {
        thrown(EndpointsHandle::new(&options)).map(Self)
    }

    /// Begins a JSON-RPC call.
    #[napi]
    pub fn start(&mut self, method: String, params: String, now: i64) -> Result<String> {
        thrown(self.0.start(&method, &params, now))
    }

    /// Takes the outcome of a call's last step.
    #[napi]
    pub fn resume(&mut self, call: u32, outcome: String, now: i64) -> Result<String> {
        thrown(self.0.resume(call, &outcome, now))
    }
}
