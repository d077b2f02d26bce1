//! The choices for a run, and the runs.

use ascribe::analyses::Options;
use ascribe::framework::Budget;
use ascribe::{Ascribe, Claims};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::analysis::Analysis;
use crate::error::{Outcome, UnknownNameError, detached};
use crate::module::Module;

#[derive(Default, FromPyObject)]
#[pyo3(from_item_all)]
struct Choices {
    only: Option<Vec<String>>,
    skip: Vec<String>,
    deep: bool,
    typed_calls: bool,
    strategy: Option<String>,
    threads: Option<u16>,
    max_potential_values: Option<u16>,
    max_steps: Option<u64>,
}

#[pyclass(frozen, module = "ascribe._native")]
pub struct Settings(Ascribe);

#[pymethods]
impl Settings {
    #[new]
    #[pyo3(signature = (choices = None))]
    fn new(choices: Option<Choices>) -> Outcome<Self> {
        let choices = choices.unwrap_or_default();
        let mut ascribe = Ascribe::new().deep(choices.deep).typed_calls(choices.typed_calls);
        if let Some(names) = choices.only {
            ascribe = ascribe.only(names)?;
        }
        if let Some(name) = choices.strategy {
            ascribe = ascribe.strategy(&name)?;
        }
        if let Some(threads) = choices.threads {
            ascribe = ascribe.threads(from_one("threads", threads, 1024)?.into());
        }
        if let Some(limit) = choices.max_potential_values {
            ascribe =
                ascribe.max_potential_values(from_one("max_potential_values", limit, Options::MAX_POTENTIAL_VALUES)?);
        }
        let mut budget = Budget::default();
        budget.max_steps = choices.max_steps;
        Ok(Self(ascribe.budget(budget).skip(choices.skip)?))
    }

    fn names(&self) -> Vec<&'static str> {
        self.0.names().collect()
    }

    fn strategies(&self) -> Vec<&str> {
        self.0.strategy_names().collect()
    }

    fn optimize(&self, py: Python<'_>, module: &Module) -> Outcome<String> {
        detached(py, || module.change(|module| Ok(serde_json::json!(self.0.optimize(module)?).to_string())))
    }

    fn analyze(&self, py: Python<'_>, module: &Module, explanations: bool) -> Outcome<Analysis> {
        detached(py, || Analysis::new(&self.0.clone().explanations(explanations), module.copy_to_look_at()?))
    }

    fn check(&self, py: Python<'_>, module: &Module, asserts: Vec<String>, distinct: Vec<String>) -> Outcome<String> {
        let claims =
            distinct.into_iter().fold(asserts.into_iter().fold(Claims::new(), Claims::assert), Claims::distinct);
        detached(py, || {
            let report = module.copy_to_look_at()?.look(|module| self.0.judge(module, &claims))?;
            // A misspelled name must not pass for a proof.
            report
                .warnings
                .first()
                .map_or(Ok(report.to_json()), |missing| Err(UnknownNameError::new_err(missing.clone()).into()))
        })
    }

    fn compare(&self, py: Python<'_>, module: &Module, strategies: Vec<String>) -> Outcome<String> {
        let strategies: Vec<_> = strategies.iter().map(String::as_str).collect();
        detached(py, || module.look(|module| self.0.compare(module, &strategies)))
    }
}

fn from_one(name: &str, number: u16, most: u16) -> PyResult<u16> {
    let complaint = || PyValueError::new_err(format!("{name} must be from 1 to {most}, not {number}"));
    (1..=most).contains(&number).then_some(number).ok_or_else(complaint)
}
