//! The handle of `holdbook load`. Its calls let go of the GIL, so that one thread can prepare a commit
//! while another stores the one before.

use std::sync::Mutex;

use holdbook::boundary::{LoadHandle, LoadStep};
use holdbook::driver::{Param, Script, Statement};
use pyo3::prelude::*;

use super::{locked, raised, random};

#[derive(IntoPyObject)]
enum Value {
    Integer(i64),
    Text(String),
}

/// Its statements, and their delay.
type PlainScript = (Vec<(String, Vec<Value>)>, u32);
/// The file to read and whether from its start; or the script to run, whether to work ahead, and the
/// upkeep; or neither, at the end. And the report so far.
type Step = (Option<(u32, bool)>, Option<(PlainScript, bool, Vec<PlainScript>)>, String);

fn plain(step: LoadStep, handle: &LoadHandle) -> Step {
    let value = |param| match param {
        Param::Integer(integer) => Value::Integer(integer),
        Param::Text(text) => Value::Text(text),
    };
    let statement = |Statement { sql, params, .. }| (sql, params.into_iter().map(value).collect());
    let plain = |it: Script| (it.statements.into_iter().map(statement).collect(), it.delay_ms);
    match step {
        LoadStep::Read { file, from_start } => (Some((file, from_start)), None, handle.report()),
        LoadStep::Run { script, ahead, upkeep } => {
            let upkeep = upkeep.into_iter().map(plain).collect();
            (None, Some((plain(script), ahead, upkeep)), handle.report())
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
