//! The facts of a module, as rows and as text.

use ascribe::analyses::points_to::{Location, points_to, possible_callees};
use ascribe::ir::{Listing, Position};
use ascribe::{Ascribe, Described};
use pyo3::prelude::*;

use crate::error::{Outcome, detached};
use crate::module::Module;
use crate::values;

/// A position's name, kind and index, and by attribute its facts as text and as values.
type PositionRow<'a, 'py> = (&'a str, &'static str, Option<u32>, Vec<(&'static str, &'a str, Bound<'py, PyAny>)>);
/// A pointer, an object, an offset and a stride.
type PointsToRow<'a> = (&'a str, Option<String>, Option<i64>, Option<u32>);

#[pyclass(frozen, module = "ascribe._native")]
pub struct Analysis {
    analysis: ascribe::Analysis,
    /// Its own copy, so that later changes leave it valid.
    module: Module,
    listing: Listing,
    described: Vec<Described>,
}

impl Analysis {
    pub fn new(ascribe: &Ascribe, module: Module) -> Outcome<Self> {
        let (listing, described, analysis) = module.look(|module| {
            let analysis = ascribe.analyze(module)?;
            Ok((module.listing(analysis.ir())?, analysis.describe_all(module)?, analysis))
        })?;
        Ok(Self { analysis, module, listing, described })
    }

    fn row<'a, 'py>(&'a self, py: Python<'py>, at: &'a Described) -> PyResult<PositionRow<'a, 'py>> {
        let (kind, index) = kind(at.position);
        let fact = |(attribute, text): &'a (&'static str, String)| {
            Ok((*attribute, &text[..], values::fact(py, &self.analysis, at.position, attribute, text)?))
        };
        Ok((&at.name, kind, index, at.facts.iter().map(fact).collect::<PyResult<_>>()?))
    }
}

#[pymethods]
impl Analysis {
    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Vec<PositionRow<'_, 'py>>> {
        self.described.iter().map(|at| self.row(py, at)).collect()
    }

    /// The index of a position among `positions`, which leave out what has no code.
    fn find(&self, py: Python<'_>, name: &str) -> Outcome<Option<usize>> {
        let position = detached(py, || self.module.look(|module| self.analysis.position(module, name)))?;
        Ok(self.described.iter().position(|at| at.position == position))
    }

    fn calls(&self) -> Vec<(String, &str, Option<String>)> {
        let (ir, mut rows) = (self.analysis.ir(), Vec::new());
        let name = |function| self.listing.function_name(ir, function);
        for at in &self.described {
            let Position::CallSite(call) = at.position else { continue };
            let as_written = || (Vec::from_iter(ir[call].callee), ir[call].callee.is_none());
            let (named, is_open) = possible_callees(&self.analysis, call).unwrap_or_else(as_written);
            let callees = named.into_iter().map(|callee| Some(name(callee))).chain(is_open.then_some(None));
            rows.extend(callees.map(|callee| (name(ir[call].caller), &at.name[..], callee)));
        }
        rows
    }

    fn points_to(&self) -> Option<Vec<PointsToRow<'_>>> {
        self.analysis.is_enabled("points-to").then_some(())?;
        let (ir, cells, mut rows) = (self.analysis.ir(), self.analysis.cells::<points_to>(), Vec::new());
        for at in self.described.iter().filter(|at| !matches!(at.position, Position::CallSiteArgument(..))) {
            let Some(pointer) = ir.value_at(at.position).filter(|&value| ir[value].ty.is_pointer()) else { continue };
            for location in cells[pointer].members().unwrap_or(&[Location::outside()]) {
                rows.push(if location.is_outside() {
                    (&at.name[..], None, None, None)
                } else {
                    let (object, offsets) = (self.listing.full_name(ir, location.object), location.offsets);
                    let first = offsets.exact().or_else(|| offsets.between(0, offsets.stride().into()).next());
                    (&at.name[..], Some(object), first, Some(offsets.stride()))
                });
            }
        }
        Some(rows)
    }

    fn explain(&self, py: Python<'_>, position: &str, attribute: &str) -> Outcome<String> {
        let analysis = &self.analysis;
        detached(py, || {
            self.module.look(|module| analysis.explain(module, analysis.position(module, position)?, attribute))
        })
    }

    fn statistics(&self) -> String {
        serde_json::json!(self.analysis.statistics()).to_string()
    }

    fn to_text(&self, py: Python<'_>) -> Outcome<String> {
        detached(py, || self.module.look(|module| self.analysis.to_text(module)))
    }

    fn to_html(&self, py: Python<'_>) -> Outcome<String> {
        detached(py, || self.module.look(|module| self.analysis.to_html(module)))
    }
}

/// As in `show --format json`.
fn kind(position: Position) -> (&'static str, Option<u32>) {
    match position {
        Position::Function(_) => ("function", None),
        Position::Returned(_) => ("returned", None),
        Position::Argument(_, index) => ("argument", Some(index)),
        Position::CallSite(_) => ("call-site", None),
        Position::CallSiteReturned(_) => ("call-site-returned", None),
        Position::CallSiteArgument(_, index) => ("call-site-argument", Some(index)),
        Position::Floating(_) => ("floating", None),
        Position::Block(_) => ("block", None),
    }
}
