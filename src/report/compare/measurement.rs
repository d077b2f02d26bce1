//! The figures of one solve.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use ascribe_framework::explain::RelationView;
use ascribe_framework::{Solution, Widening};
use serde::{Deserialize, Serialize};

use super::sample::{Sample, Usage};
use crate::Analysis;
use crate::statistics::{Stage, shares};

/// About how many points of a convergence curve are kept.
const CURVE_POINTS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Measurement {
    pub(super) figures: Figures,
    pub(super) sample: Sample,
    /// By attribute, those of its lattices and relations.
    pub(super) fingerprints: BTreeMap<String, BTreeMap<String, u64>>,
    /// Whether the widening lets strategies reach different results.
    pub(super) order_matters: bool,
}

/// What one run cost, in detail.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Figures {
    pub strategy: String,
    /// Wall-clock time of grounding and solving together.
    pub fixpoint_seconds: f64,
    /// What the strategy took before its first firing, which no attribute is charged for.
    pub setup_seconds: f64,
    /// The solves of the split module, under `--deep`.
    pub split_seconds: f64,
    /// Of the whole process.
    pub peak_bytes: Option<u64>,
    pub total: Cost,
    pub attributes: BTreeMap<String, Cost>,
    pub stages: Vec<Stage>,
    pub convergence: Vec<Progress>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Cost {
    pub derive_seconds: f64,
    pub ground_seconds: f64,
    pub solve_seconds: f64,
    pub rows: usize,
    pub firings: u64,
    pub rises: u64,
    pub bytes: usize,
    /// What its stages added to the heap; in total, the most that the analysis added at any time.
    pub heap_bytes: Option<u64>,
    pub given_up: usize,
    /// With the first strategy under the same setting. Not known in a single solve, nor where a budget ran out.
    pub agrees: Option<bool>,
    /// Against the very first row.
    pub precision: Precision,
}

/// How many cells say more, or less, than under the first setting and strategy.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Precision {
    pub(super) more: usize,
    pub(super) less: usize,
    pub(super) incomparable: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    seconds: f64,
    firings: u64,
    rises: u64,
}

impl Measurement {
    pub fn of(analysis: &Analysis, usage: Usage, widening: Widening) -> Self {
        let (statistics, solution) = (&analysis.statistics, analysis.solution());
        let seconds = |stage| statistics.seconds.get(stage).copied().unwrap_or_default();
        let mut total = Cost { solve_seconds: seconds("solve"), heap_bytes: usage.heap_bytes, ..Cost::default() };
        let (mut attributes, heaps) = (BTreeMap::new(), heap_by_attribute(solution));
        for (&name, own) in &statistics.attributes {
            let cost = Cost {
                derive_seconds: own.derive_seconds,
                ground_seconds: own.ground_seconds,
                solve_seconds: own.solve_seconds,
                rows: own.rows,
                firings: own.firings,
                rises: own.rises,
                bytes: own.bytes,
                heap_bytes: usage.heap_bytes.map(|_| heaps.get(name).copied().unwrap_or(0)),
                given_up: own.given_up,
                ..Cost::default()
            };
            attributes.insert(name.to_owned(), cost);
            total.derive_seconds += cost.derive_seconds;
            total.ground_seconds += cost.ground_seconds;
            total.rows += cost.rows;
            total.firings += cost.firings;
            total.rises += cost.rises;
            total.bytes += cost.bytes;
            total.given_up += cost.given_up;
        }
        let figures = Figures {
            strategy: statistics.strategy.clone(),
            fixpoint_seconds: seconds("fixpoint"),
            setup_seconds: seconds("setup"),
            split_seconds: seconds("split"),
            peak_bytes: usage.peak_bytes,
            total,
            attributes,
            stages: statistics.stages.clone(),
            convergence: convergence(solution),
        };
        let order_matters = widening != Widening::Rounding;
        Self { sample: Sample::of(&figures, usage), figures, fingerprints: fingerprints(solution), order_matters }
    }

    pub fn has_same_result(&self, other: &Self) -> bool {
        self.fingerprints == other.fingerprints
    }
}

impl Precision {
    pub fn by_attribute(ours: &Solution, first: &Solution) -> BTreeMap<String, Self> {
        let mut all = BTreeMap::<_, Self>::new();
        let mut owners = lattice_owners(first);
        owners.extend(lattice_owners(ours));
        for (lattice, owner) in owners {
            let counts = ours.precision(first, lattice);
            *all.entry(owner.to_owned()).or_default() +=
                Self { more: counts.more, less: counts.less, incomparable: counts.incomparable };
        }
        all
    }
}

impl std::ops::AddAssign for Precision {
    fn add_assign(&mut self, other: Self) {
        self.more += other.more;
        self.less += other.less;
        self.incomparable += other.incomparable;
    }
}

fn lattice_owners(solution: &Solution) -> BTreeMap<&'static str, &'static str> {
    let lattices = solution.statistics().iter().flat_map(|stage| &stage.lattices);
    lattices.map(|lattice| (lattice.name, lattice.owner)).collect()
}

fn fingerprints(solution: &Solution) -> BTreeMap<String, BTreeMap<String, u64>> {
    let mut all = BTreeMap::<String, BTreeMap<_, _>>::new();
    for lattice in solution.statistics().iter().flat_map(|stage| &stage.lattices) {
        let of_owner = all.entry(lattice.owner.to_owned()).or_default();
        of_owner.entry(lattice.name.to_owned()).or_insert_with(|| solution.fingerprint(lattice.name));
    }
    let derived = solution.statistics().iter().flat_map(|stage| &stage.derived);
    for (name, owner) in derived.map(|relation| (relation.name, relation.owner)).collect::<BTreeSet<_>>() {
        let namesakes = solution.relations().into_iter().filter(|it| it.is_derived() && it.name() == name);
        let hash = namesakes.map(hash_of_rows).fold(0, u64::wrapping_add);
        all.entry(owner.to_owned()).or_default().insert(format!("{name}()"), hash);
    }
    all
}

/// Rows come in no order.
fn hash_of_rows(relation: RelationView<'_>) -> u64 {
    let hashes = relation.rows().map(|row| {
        let mut hasher = DefaultHasher::new();
        row.to_string().hash(&mut hasher);
        hasher.finish()
    });
    hashes.fold(0, u64::wrapping_add)
}

/// Attributes that are solved together share their stage's growth by the sizes of their arrays.
fn heap_by_attribute(solution: &Solution) -> BTreeMap<&'static str, u64> {
    let mut all = BTreeMap::new();
    for stage in solution.statistics() {
        let cells = stage.lattices.iter().map(|lattice| (lattice.owner, lattice.bytes as f64));
        let rows = stage.derived.iter().map(|relation| (relation.owner, relation.bytes as f64));
        for (owner, share) in shares(stage, cells.chain(rows).collect()) {
            *all.entry(owner).or_default() += (share * stage.heap_bytes as f64) as u64;
        }
    }
    all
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
