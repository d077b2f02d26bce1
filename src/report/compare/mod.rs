//! Strategies and settings side by side: what each cost, and how their fixpoints differ.

mod csv;
mod measurement;
mod sample;
#[cfg(feature = "cli")]
mod table;

use std::collections::BTreeMap;

use measurement::Figures;
pub(crate) use measurement::{Measurement, Precision};
pub(crate) use sample::Usage;
use sample::{Sample, Summary};
use serde::Serialize;

/// The name of the setting that changes nothing.
pub(crate) const DEFAULT_SETTING: &str = "default";

/// Everything that `compare` reports, in the shape of its JSON.
#[derive(Serialize)]
pub(crate) struct Comparison {
    version: u32,
    runs: u16,
    agree: bool,
    inputs: Vec<Input>,
}

#[derive(Serialize)]
pub(crate) struct Input {
    name: String,
    strategies: Vec<Row>,
}

/// All that was measured of one strategy under one setting.
pub(crate) struct Runs {
    pub setting: String,
    pub measurements: Vec<Measurement>,
    /// By attribute; empty if the result is that of the first row.
    pub precision: BTreeMap<String, Precision>,
}

#[derive(Serialize)]
struct Row {
    /// The strategy, the setting or both: what tells it from the other rows.
    label: String,
    setting: String,
    order_matters: bool,
    /// Of the fastest run.
    #[serde(flatten)]
    figures: Figures,
    summary: Summary,
    samples: Vec<Sample>,
}

impl Input {
    pub fn new(name: String, all: &[Runs]) -> Self {
        let has_settings = all.iter().any(|runs| runs.setting != DEFAULT_SETTING);
        let has_strategies = all.iter().any(|runs| runs.strategy() != all[0].strategy());
        let row = |runs: &Runs| {
            let label = match (has_settings, has_strategies) {
                (true, true) => format!("{}, {}", runs.setting, runs.strategy()),
                (true, false) => runs.setting.clone(),
                (false, _) => runs.strategy().to_owned(),
            };
            let first = all.iter().find(|other| other.setting == runs.setting).unwrap_or(runs);
            runs.row(label, &first.measurements[0])
        };
        Self { name, strategies: all.iter().map(row).collect() }
    }
}

impl Runs {
    fn strategy(&self) -> &str {
        &self.measurements[0].figures.strategy
    }

    /// Every run is held against `reference`.
    fn row(&self, label: String, reference: &Measurement) -> Row {
        let runs = &self.measurements;
        let fastest =
            runs.iter().min_by(|a, b| a.figures.total.solve_seconds.total_cmp(&b.figures.total.solve_seconds));
        let mut figures = fastest.expect("there is at least one run").figures.clone();
        for (name, &precision) in &self.precision {
            figures.attributes.entry(name.clone()).or_default().precision = precision;
            figures.total.precision += precision;
        }
        // Where a budget stops a solve depends on the order.
        if runs.iter().chain([reference]).all(|run| run.figures.total.given_up == 0) {
            figures.total.agrees = Some(runs.iter().all(|run| run.has_same_result(reference)));
            for (name, cost) in &mut figures.attributes {
                let expected = reference.fingerprints.get(name);
                cost.agrees = Some(runs.iter().all(|run| run.fingerprints.get(name) == expected));
            }
        }
        let samples: Vec<_> = runs.iter().map(|run| run.sample.clone()).collect();
        let (setting, order_matters) = (self.setting.clone(), reference.order_matters);
        Row { label, setting, order_matters, figures, summary: Summary::of(&samples), samples }
    }
}

impl Row {
    fn differs(&self) -> bool {
        self.figures.total.agrees == Some(false)
    }
}

impl Comparison {
    pub fn new(inputs: Vec<Input>, runs: u16) -> Self {
        let agree = !inputs.iter().flat_map(|input| &input.strategies).any(Row::differs);
        Self { version: 1, runs, agree, inputs }
    }

    /// One sentence for each input and strategy whose fixpoint is not the first strategy's, although it has to be.
    pub fn disagreements(&self) -> Vec<String> {
        let mut found = Vec::new();
        for Input { name, strategies } in &self.inputs {
            for row in strategies.iter().filter(|row| row.differs() && !row.order_matters) {
                let differing = row.figures.attributes.iter().filter(|(_, cost)| cost.agrees == Some(false));
                let attributes = differing.map(|(name, _)| &name[..]).collect::<Vec<_>>().join(", ");
                let reference = strategies.iter().find(|other| other.setting == row.setting).unwrap_or(row);
                found.push(format!("{name}: {} differs from {} in {attributes}", row.label, reference.label));
            }
        }
        found
    }

    pub fn page(&self) -> String {
        const SCRIPT: &str = concat!(include_str!("tables.js"), include_str!("curves.js"), include_str!("charts.js"));
        super::page::page("Strategies compared", include_str!("charts.css"), SCRIPT, self)
    }
}

#[cfg(test)]
mod tests {
    use ascribe_framework::Widening::{self, Classic, Rounding};

    use super::*;
    use crate::{Ascribe, Module};

    fn measure(strategy: &str, returned: u8, widening: Widening) -> Runs {
        let source = format!("define i8 @f() {{\n  ret i8 {returned}\n}}");
        let mut module = Module::parse(source.as_bytes(), "f.ll").unwrap();
        let ascribe = Ascribe::new().only(["potential-values", "nounwind"]).unwrap().strategy(strategy).unwrap();
        let measurement = Measurement::of(&ascribe.analyze(&mut module).unwrap(), Usage::default(), widening);
        Runs { setting: DEFAULT_SETTING.to_owned(), measurements: vec![measurement], precision: BTreeMap::new() }
    }

    #[test]
    fn a_different_fixpoint_is_named_with_its_attribute() {
        let runs = [measure("worklist", 1, Rounding), measure("wto", 1, Rounding), measure("demand", 2, Rounding)];
        let comparison = Comparison::new(vec![Input::new("f.ll".to_owned(), &runs)], 1);
        assert!(!comparison.agree);
        assert_eq!(comparison.disagreements(), ["f.ll: demand differs from worklist in potential-values"]);
    }

    #[test]
    fn under_classic_widening_a_difference_is_shown_but_is_no_fault() {
        let runs = [measure("worklist", 1, Classic { delay: 0 }), measure("demand", 2, Classic { delay: 0 })];
        let comparison = Comparison::new(vec![Input::new("f.ll".to_owned(), &runs)], 1);
        assert!(!comparison.agree && comparison.disagreements().is_empty());
    }
}
