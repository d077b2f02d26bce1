//! Strategies side by side: what each cost, and whether their fixpoints agree.

mod measurement;
#[cfg(feature = "cli")]
mod table;

use measurement::Figures;
pub(crate) use measurement::Measurement;
use serde::Serialize;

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
    strategies: Vec<Figures>,
}

impl Input {
    /// Takes the runs of each strategy, and keeps the fastest. Every run is held against the very first.
    pub fn new(name: String, runs: Vec<Vec<Measurement>>) -> Self {
        let reference = &runs[0][0];
        let summarize = |runs: &Vec<Measurement>| {
            let all = runs.iter().map(|run| &run.figures);
            let fastest = all.min_by(|a, b| a.total.solve_seconds.total_cmp(&b.total.solve_seconds));
            let mut figures = fastest.expect("there is at least one run").clone();
            // Where a budget stops a solve depends on the order.
            if runs.iter().chain([reference]).all(|run| run.figures.total.given_up == 0) {
                figures.total.agrees = Some(runs.iter().all(|run| run.fingerprints == reference.fingerprints));
                for (name, cost) in &mut figures.attributes {
                    let expected = reference.fingerprints.get(name);
                    cost.agrees = Some(runs.iter().all(|run| run.fingerprints.get(name) == expected));
                }
            }
            figures
        };
        Self { name, strategies: runs.iter().map(summarize).collect() }
    }
}

impl Comparison {
    pub fn new(inputs: Vec<Input>, runs: u16) -> Self {
        let agree = inputs.iter().flat_map(|input| &input.strategies).all(|run| run.total.agrees != Some(false));
        Self { version: 1, runs, agree, inputs }
    }

    /// One sentence for each input and strategy whose fixpoint is not the first strategy's.
    pub fn disagreements(&self) -> Vec<String> {
        let mut found = Vec::new();
        for Input { name, strategies } in &self.inputs {
            for figures in strategies.iter().filter(|figures| figures.total.agrees == Some(false)) {
                let differing = figures.attributes.iter().filter(|(_, cost)| cost.agrees == Some(false));
                let attributes = differing.map(|(name, _)| &name[..]).collect::<Vec<_>>().join(", ");
                let (strategy, reference) = (&figures.strategy, &strategies[0].strategy);
                found.push(format!("{name}: {strategy} differs from {reference} in {attributes}"));
            }
        }
        found
    }

    pub fn page(&self) -> String {
        super::page::page("Strategies compared", include_str!("charts.css"), include_str!("charts.js"), self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Ascribe, Module};

    fn measure(strategy: &str, returned: u8) -> Vec<Measurement> {
        let source = format!("define i8 @f() {{\n  ret i8 {returned}\n}}");
        let mut module = Module::parse(source.as_bytes(), "f.ll").unwrap();
        let ascribe = Ascribe::new().only(["potential-values", "nounwind"]).unwrap().strategy(strategy).unwrap();
        vec![Measurement::of(&ascribe.analyze(&mut module).unwrap(), None)]
    }

    #[test]
    fn a_different_fixpoint_is_named_with_its_attribute() {
        let runs = vec![measure("worklist", 1), measure("wto", 1), measure("demand", 2)];
        let comparison = Comparison::new(vec![Input::new("f.ll".to_owned(), runs)], 1);
        assert!(!comparison.agree);
        assert_eq!(comparison.disagreements(), ["f.ll: demand differs from worklist in potential-values"]);
    }
}
