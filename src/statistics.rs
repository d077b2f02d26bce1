//! What a run cost and found.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use ascribe_framework::Solution;
use ascribe_framework::statistics::StageStatistics;
use serde::{Deserialize, Serialize};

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
    /// The same stages, with more of their figures.
    pub stages: Vec<Stage>,
}

/// The figures of one stage of rules.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stage {
    /// What it computes.
    pub relations: Vec<String>,
    /// Grounding its rules, or deriving its rows.
    pub ground_seconds: f64,
    /// Running the strategy.
    pub solve_seconds: f64,
    /// The part of that before the strategy's first firing.
    pub setup_seconds: f64,
    /// How often rules were grounded again on what had risen.
    pub waves: usize,
    /// Cells that came to share a value, for lying on a cycle of copies.
    pub collapsed: usize,
    /// The rows of each of its plain relations.
    pub derived: BTreeMap<String, usize>,
    /// The rules that derive them.
    pub derivations: Vec<Derivation>,
}

/// The figures of one rule with a plain head.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Derivation {
    /// Its doc comment, or else its text.
    pub rule: String,
    /// The attribute that it belongs to.
    pub attribute: String,
    /// The rows that it was the first to give.
    pub rows: usize,
    /// The time that it took.
    pub seconds: f64,
}

impl From<&StageStatistics> for Stage {
    fn from(stage: &StageStatistics) -> Self {
        let derivations = stage.derivations.iter().map(|rule| Derivation {
            rule: rule.name.text.to_owned(),
            attribute: rule.owner.to_owned(),
            rows: rule.rows,
            seconds: rule.time.as_secs_f64(),
        });
        Self {
            relations: stage.relations.iter().map(|&name| name.to_owned()).collect(),
            ground_seconds: stage.ground_time.as_secs_f64(),
            solve_seconds: stage.solve_time.as_secs_f64(),
            setup_seconds: stage.setup_time.as_secs_f64(),
            waves: stage.waves,
            collapsed: stage.collapsed,
            derived: stage.derived.iter().map(|relation| (relation.name.to_owned(), relation.rows)).collect(),
            derivations: derivations.collect(),
        }
    }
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
    /// Its share of the time to ground rules, by instances.
    pub ground_seconds: f64,
    /// The time to derive its plain relations, ascent's stages among them.
    pub derive_seconds: f64,
    /// The rows of those relations.
    pub rows: usize,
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
            stages: Vec::new(),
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
            self.charge("setup", stage.setup_time);
            self.stages.push(stage.into());
            for (owner, share) in time_shares(stage) {
                let total = self.attributes.entry(owner).or_default();
                let seconds =
                    if stage.derived.is_empty() { &mut total.ground_seconds } else { &mut total.derive_seconds };
                *seconds += share * stage.ground_time.as_secs_f64();
            }
            for relation in &stage.derived {
                self.attributes.entry(relation.owner).or_default().rows += relation.rows;
            }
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

/// How a stage's time outside the strategy divides among attributes.
fn time_shares(stage: &StageStatistics) -> Vec<(&'static str, f64)> {
    let grounded = stage.rules.iter().map(|rule| (rule.owner, rule.instances as f64));
    let derived = stage.derivations.iter().map(|rule| (rule.owner, rule.time.as_secs_f64()));
    shares(stage, grounded.chain(derived).collect())
}

/// Scales weights so that they add up to one. Without any, the owners of the stage's relations get equal parts.
pub(crate) fn shares(stage: &StageStatistics, mut weights: Vec<(&'static str, f64)>) -> Vec<(&'static str, f64)> {
    if weights.iter().all(|&(_, weight)| weight == 0.0) {
        let owners = stage.lattices.iter().map(|it| it.owner).chain(stage.derived.iter().map(|it| it.owner));
        weights = owners.map(|owner| (owner, 1.0)).collect();
    }
    let sum: f64 = weights.iter().map(|(_, weight)| weight).sum();
    weights.into_iter().map(|(owner, weight)| (owner, weight / sum)).collect()
}
