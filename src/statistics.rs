//! What a run cost and found.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use ascribe_framework::Solution;
use serde::Serialize;

/// The figures of one run. `--stats` writes this as JSON.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The version of the JSON format.
    pub version: u32,
    /// The strategy's name.
    pub strategy: String,
    /// Wall-clock seconds by stage. `fixpoint` is the whole solve; within it, `ground` and `solve` are summed over
    /// stages of rules that may run side by side.
    pub seconds: BTreeMap<&'static str, f64>,
    /// By attribute or rewrite. The relations that they share are under `support`.
    pub attributes: BTreeMap<&'static str, AttributeStatistics>,
    /// The stages of rules, in order: what each computes, and its seconds of grounding and of solving.
    pub schedule: Vec<(Vec<&'static str>, f64, f64)>,
}

/// The figures of one attribute.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct AttributeStatistics {
    /// Cells and channels that were solved.
    pub cells: usize,
    /// Rule instances.
    pub instances: usize,
    /// Evaluations of an instance by the strategy, each followed by a join.
    pub firings: u64,
    /// Joins that raised a cell.
    pub rises: u64,
    /// Its share of the strategy's time, by sampling.
    pub solve_seconds: f64,
    /// The size of its cells and instances.
    pub bytes: usize,
    /// Cells that say more than the IR stated. Counted only by [`Analysis::statistics`](crate::Analysis::statistics).
    pub facts: usize,
    /// Edits asked for.
    pub edits: usize,
    /// Cells that fell back to their known bounds because the budget ran out.
    pub given_up: usize,
}

impl Statistics {
    pub(crate) fn new(strategy: &str) -> Self {
        Self {
            version: 1,
            strategy: strategy.to_owned(),
            seconds: BTreeMap::new(),
            attributes: BTreeMap::new(),
            schedule: Vec::new(),
        }
    }

    /// Cells that were given up, over all attributes. If there are any, the result is sound but not the best.
    pub fn given_up(&self) -> usize {
        self.attributes.values().map(|attribute| attribute.given_up).sum()
    }

    pub(crate) fn charge(&mut self, stage: &'static str, time: Duration) {
        *self.seconds.entry(stage).or_default() += time.as_secs_f64();
    }

    pub(crate) fn time<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.charge(stage, started.elapsed());
        result
    }

    pub(crate) fn add_solve(&mut self, solution: &Solution) {
        for stage in solution.statistics() {
            self.charge("ground", stage.ground_time);
            self.charge("solve", stage.solve_time);
            self.schedule.push((
                stage.relations.clone(),
                stage.ground_time.as_secs_f64(),
                stage.solve_time.as_secs_f64(),
            ));
            for lattice in &stage.lattices {
                let total = self.attributes.entry(lattice.owner).or_default();
                (total.cells, total.bytes) = (total.cells + lattice.cells, total.bytes + lattice.bytes);
                total.given_up += lattice.given_up;
            }
            for rule in &stage.rules {
                let total = self.attributes.entry(rule.owner).or_default();
                (total.instances, total.bytes) = (total.instances + rule.instances, total.bytes + rule.bytes);
                (total.firings, total.rises) = (total.firings + rule.firings, total.rises + rule.rises);
                total.solve_seconds += rule.time.as_secs_f64();
            }
        }
        self.attributes.remove("");
    }

    pub(crate) fn count_facts(&mut self, solution: &Solution) {
        let lattices = solution.statistics().iter().flat_map(|stage| &stage.lattices);
        for (name, owner) in lattices.map(|lattice| (lattice.name, lattice.owner)).collect::<BTreeMap<_, _>>() {
            self.attributes.entry(owner).and_modify(|total| total.facts += solution.fact_count(name));
        }
    }
}
