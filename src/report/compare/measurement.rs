//! The figures of one solve.

use std::collections::BTreeMap;

use ascribe_framework::Solution;
use serde::{Deserialize, Serialize};

use crate::Analysis;

/// About how many points of a convergence curve are kept.
const CURVE_POINTS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Measurement {
    pub(super) figures: Figures,
    /// By attribute, those of its lattices.
    pub(super) fingerprints: BTreeMap<String, BTreeMap<String, u64>>,
}

/// What a strategy cost on one input.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Figures {
    pub strategy: String,
    /// Wall-clock time of grounding and solving together.
    pub fixpoint_seconds: f64,
    /// Of the whole process.
    pub peak_bytes: Option<u64>,
    pub total: Cost,
    pub attributes: BTreeMap<String, Cost>,
    pub convergence: Vec<Progress>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Cost {
    pub solve_seconds: f64,
    pub firings: u64,
    pub rises: u64,
    pub bytes: usize,
    pub given_up: usize,
    /// With the first strategy. Not known in a single solve, nor where a budget ran out.
    pub agrees: Option<bool>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    seconds: f64,
    firings: u64,
    rises: u64,
}

impl Measurement {
    pub fn of(analysis: &Analysis, peak_bytes: Option<u64>) -> Self {
        let (statistics, solution) = (&analysis.statistics, analysis.solution());
        let seconds = |stage| statistics.seconds.get(stage).copied().unwrap_or_default();
        let mut total = Cost { solve_seconds: seconds("solve"), ..Cost::default() };
        let mut attributes = BTreeMap::new();
        for (&name, own) in &statistics.attributes {
            let crate::AttributeStatistics { solve_seconds, firings, rises, bytes, given_up, .. } = *own;
            attributes.insert(name.to_owned(), Cost { solve_seconds, firings, rises, bytes, given_up, agrees: None });
            total.firings += firings;
            total.rises += rises;
            total.bytes += bytes;
            total.given_up += given_up;
        }
        let mut fingerprints = BTreeMap::<String, BTreeMap<_, _>>::new();
        for lattice in solution.statistics().iter().flat_map(|stage| &stage.lattices) {
            let of_owner = fingerprints.entry(lattice.owner.to_owned()).or_default();
            of_owner.entry(lattice.name.to_owned()).or_insert_with(|| solution.fingerprint(lattice.name));
        }
        let figures = Figures {
            strategy: statistics.strategy.clone(),
            fixpoint_seconds: seconds("fixpoint"),
            peak_bytes,
            total,
            attributes,
            convergence: convergence(solution),
        };
        Self { figures, fingerprints }
    }
}

/// The curves of all stages, end to end.
fn convergence(solution: &Solution) -> Vec<Progress> {
    let (mut curve, mut start) = (vec![Progress::default()], Progress::default());
    for stage in solution.statistics() {
        curve.extend(stage.progress.iter().map(|sample| Progress {
            seconds: start.seconds + sample.time.as_secs_f64(),
            firings: start.firings + sample.firings,
            rises: start.rises + sample.rises,
        }));
        start = curve[curve.len() - 1];
    }
    let stride = curve.len().div_ceil(CURVE_POINTS);
    curve.pop();
    curve.into_iter().step_by(stride).chain([start]).collect()
}
