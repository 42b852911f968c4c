//! What a store needs beside its drivers: its URL, its timeout, and the reports of its calls.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{FieldCase, WireOptions, result_json};
use crate::api::driver::{CallReport, Cost, DatabaseUrl, Driver, Wait};
use crate::kernel::Error;
use crate::wire::{invalid, to_json};

fn read<T: DeserializeOwned>(field: &str, json: &str) -> Result<T, Error> {
    serde_json::from_str(json).map_err(|error| invalid(field, error).into())
}

/// A [`DatabaseUrl`], as `{"dialect", "driver", "schema"}` with either `"file"` or `"server"`.
/// `variables` is an object with the environment variables that begin with `PGSSL`.
pub fn database_url(
    url: &str,
    field: &str,
    variables: &str,
    exists: &dyn Fn(&str) -> bool,
) -> Result<String, String> {
    FieldCase::Snake.catch_as_json(|| {
        let variables: BTreeMap<String, String> = read("variables", variables)?;
        let variable = |name: &str| variables.get(name).cloned();
        Ok(to_json(&DatabaseUrl::parse(url, field, &variable, exists)?))
    })
}

/// A call's timeout and its margin in milliseconds, as a list. It refuses options that a driver would.
pub fn timeouts(options: &str) -> Result<String, String> {
    let given = WireOptions::read(options)?;
    given.field_case.catch_as_json(|| {
        let options = given.for_driver()?;
        Driver::new(options.clone())?;
        let times = [options.timeout(), options.timeout_margin()];
        Ok(to_json(&times.map(|time| time.as_secs_f64() * 1000.0)))
    })
}

/// The result of a call that has timed out, as [`Wait::error`] gives it.
pub fn timed_out(wait: &str) -> String {
    let refuse = || Err(read::<Wait>("wait", &to_json(&wait))?.error());
    result_json(FieldCase::Snake.catch_as_json(refuse))
}

/// A host's own query of Holdbook's tables, for the schema that `options` names.
pub fn qualify(options: &str, sql: &str) -> Result<String, String> {
    let given = WireOptions::read(options)?;
    given.field_case.catch_as_json(|| Ok(given.for_driver()?.qualify(sql.into())))
}

/// A [`CallReport`], from `{"book", "operation", "error": null | [code, status], "durationMs",
/// "runs": [cost, …]}`.
pub fn call_report(call: &str) -> Result<String, String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Call {
        book: String,
        operation: String,
        error: Option<(String, u16)>,
        duration_ms: f64,
        runs: Vec<Cost>,
    }
    FieldCase::Snake.catch_as_json(|| {
        let Call { book, operation, error, duration_ms, runs } = read("call", call)?;
        let error = error.as_ref().map(|(code, status)| (code.as_str(), *status));
        let duration = Duration::try_from_secs_f64(duration_ms / 1000.0).unwrap_or_default();
        Ok(to_json(&CallReport::new(&book, &operation, error, duration, &runs)))
    })
}
