//! The Python package's native module: handles on the core's JSON boundary, and nothing else.
//!
//! Every call but a load's keeps the GIL, so threads take turns at a handle without a lock of its own.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use holdbook::boundary::{
    self, DriverHandle, EndpointsHandle, ImportHandle, MemoryHandle, MigrationHandle, RelayHandle,
};
use pyo3::prelude::*;

mod load;

pyo3::create_exception!(_native, CoreError, pyo3::exceptions::PyException, "An error, as JSON.");

fn raised<T>(result: Result<T, String>) -> PyResult<T> {
    result.map_err(CoreError::new_err)
}

/// The boundary turns panics into errors, so nothing can poison a handle's mutex.
fn locked<T>(handle: &Mutex<T>) -> MutexGuard<'_, T> {
    handle.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A forked child has its parent's keys, but another process id.
fn random() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

#[pyclass(frozen)]
struct Memory(Mutex<MemoryHandle>);

#[pymethods]
impl Memory {
    #[new]
    fn new(options: &str, export: Option<&str>) -> PyResult<Self> {
        let handle = match export {
            Some(export) => MemoryHandle::import(options, export),
            None => MemoryHandle::new(options),
        };
        Ok(Self(raised(handle)?.into()))
    }

    fn call(&self, operation: &str, input: &str, now: i64) -> String {
        locked(&self.0).call(operation, input, now)
    }
}

#[pyclass(frozen)]
struct Driver(Mutex<DriverHandle>);

#[pymethods]
impl Driver {
    #[new]
    fn new(options: &str) -> PyResult<Self> {
        Ok(Self(raised(DriverHandle::new(options))?.into()))
    }

    fn start(&self, calls: Vec<(String, String)>, now: i64) -> PyResult<String> {
        raised(locked(&self.0).start(&calls, now, random()))
    }

    fn resume(&self, outcome: &str, now: i64) -> PyResult<String> {
        raised(locked(&self.0).resume(outcome, now))
    }

    fn cost(&self, pipelined: bool) -> String {
        locked(&self.0).cost(pipelined)
    }

    fn location(&self) -> Option<String> {
        locked(&self.0).location()
    }

    fn undo(&self) -> Vec<String> {
        locked(&self.0).undo()
    }
}

#[pyclass(frozen)]
struct Import(Mutex<ImportHandle>);

#[pymethods]
impl Import {
    #[new]
    fn new(options: &str) -> PyResult<Self> {
        Ok(Self(raised(ImportHandle::new(options))?.into()))
    }

    fn read(&self, lines: Vec<String>) -> PyResult<String> {
        raised(locked(&self.0).read(&lines))
    }

    fn resume(&self, outcome: &str) -> PyResult<String> {
        raised(locked(&self.0).resume(outcome))
    }
}

#[pyclass(frozen)]
struct Migration(Mutex<MigrationHandle>);

#[pymethods]
impl Migration {
    #[staticmethod]
    fn start(options: &str) -> PyResult<(Self, String)> {
        let (handle, step) = raised(MigrationHandle::start(options))?;
        Ok((Self(handle.into()), step))
    }

    fn resume(&self, outcome: &str) -> PyResult<String> {
        raised(locked(&self.0).resume(outcome))
    }

    fn progress(&self) -> String {
        locked(&self.0).progress()
    }
}

#[pyclass(frozen)]
struct Relay(Mutex<RelayHandle>);

#[pymethods]
impl Relay {
    #[new]
    fn new(books: usize) -> Self {
        Self(RelayHandle::new(books, true).into())
    }

    fn step(&self) -> String {
        locked(&self.0).step()
    }

    fn resume(&self, outcome: &str) -> PyResult<()> {
        raised(locked(&self.0).resume(outcome))
    }
}

#[pyclass(frozen)]
struct Endpoints(Mutex<EndpointsHandle>);

#[pymethods]
impl Endpoints {
    #[new]
    fn new(options: &str) -> PyResult<Self> {
        Ok(Self(raised(EndpointsHandle::new(options))?.into()))
    }

    fn start(&self, method: &str, params: &str, now: i64) -> PyResult<String> {
        raised(locked(&self.0).start(method, params, now))
    }

    fn resume(&self, call: u32, outcome: &str, now: i64) -> PyResult<String> {
        raised(locked(&self.0).resume(call, outcome, now))
    }
}

#[pyfunction]
fn rule(name: &str, input: &str) -> String {
    boundary::rule(name, input, true)
}

#[pyfunction]
fn schema(options: &str) -> PyResult<String> {
    raised(boundary::schema(options))
}

#[pyfunction]
fn connection_setup(options: &str) -> PyResult<String> {
    raised(boundary::connection_setup(options))
}

#[pyfunction]
fn database_url(url: &str, variables: &str) -> PyResult<String> {
    raised(boundary::database_url(url, "url", variables, &|path| Path::new(path).exists()))
}

#[pyfunction]
fn timeouts(options: &str) -> PyResult<String> {
    raised(boundary::timeouts(options))
}

#[pyfunction]
fn timed_out(wait: &str) -> String {
    boundary::timed_out(wait)
}

#[pyfunction]
fn qualify(options: &str, sql: &str) -> PyResult<String> {
    raised(boundary::qualify(options, sql))
}

#[pyfunction]
fn call_report(call: &str) -> PyResult<String> {
    raised(boundary::call_report(call))
}

#[pyfunction]
fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}

#[pyfunction]
fn arm_test_panic() {
    boundary::arm_test_panic();
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::load::Load;
    #[pymodule_export]
    use super::{
        CoreError, Driver, Endpoints, Import, Memory, Migration, Relay, arm_test_panic,
        call_report, connection_setup, database_url, qualify, rule, schema, timed_out, timeouts,
        version,
    };
}
