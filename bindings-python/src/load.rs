//! The handle of `holdbook load`. Its calls let go of the GIL, so that one thread can prepare a commit
//! while another stores the one before.

use std::sync::Mutex;

use holdbook::boundary::{LoadHandle, LoadStep};
use holdbook::driver::{Param, Statement};
use pyo3::prelude::*;

use super::{locked, raised, random};

#[derive(IntoPyObject)]
enum Value {
    Integer(i64),
    Text(String),
}

type Statements = Vec<(String, Vec<Value>)>;
/// The file to read and whether from its start; or the statements to run, their delay, and whether to
/// work ahead; or neither, at the end. And the report so far.
type Step = (Option<(u32, bool)>, Option<(Statements, u32, bool)>, String);

fn plain(step: LoadStep, handle: &LoadHandle) -> Step {
    let value = |param| match param {
        Param::Integer(integer) => Value::Integer(integer),
        Param::Text(text) => Value::Text(text),
    };
    let statement = |Statement { sql, params, .. }| (sql, params.into_iter().map(value).collect());
    match step {
        LoadStep::Read { file, from_start } => (Some((file, from_start)), None, handle.report()),
        LoadStep::Run { script, ahead } => {
            let statements = script.statements.into_iter().map(statement).collect();
            (None, Some((statements, script.delay_ms, ahead)), handle.report())
        }
        LoadStep::Done => (None, None, handle.report()),
    }
}

#[pyclass(frozen)]
pub(super) struct Load(Mutex<LoadHandle>);

impl Load {
    fn step(
        &self,
        python: Python,
        call: impl FnOnce(&mut LoadHandle) -> Result<LoadStep, String> + Send,
    ) -> PyResult<Step> {
        raised(python.detach(|| {
            let handle = &mut *locked(&self.0);
            call(handle).map(|step| plain(step, handle))
        }))
    }
}

#[pymethods]
impl Load {
    #[new]
    fn new(options: &str, settings: &str) -> PyResult<Self> {
        Ok(Self(raised(LoadHandle::new(options, settings, random()))?.into()))
    }

    fn start(&self, python: Python, now: i64) -> PyResult<Step> {
        self.step(python, |handle| handle.start(now))
    }

    fn read(&self, python: Python, text: &str, now: i64) -> PyResult<Step> {
        self.step(python, |handle| handle.read(text, now))
    }

    fn work_ahead(&self, python: Python, now: i64) -> PyResult<Step> {
        self.step(python, |handle| handle.work_ahead(now))
    }

    fn resume(&self, python: Python, outcome: &str, now: i64) -> PyResult<Option<Step>> {
        raised(python.detach(|| {
            let handle = &mut *locked(&self.0);
            handle.resume(outcome, now).map(|step| step.map(|step| plain(step, handle)))
        }))
    }
}
