//! What a solve cost.

use std::time::Duration;

use crate::RuleName;

/// One stage: lattices that are solved together, or plain relations that are derived together.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StageStatistics {
    /// What the stage computes.
    pub relations: Vec<&'static str>,
    /// Deriving rows, or grounding rules, indexing the instances and firing those whose inputs are constant.
    pub ground_time: Duration,
    /// Running the strategy.
    pub solve_time: Duration,
    /// The part of that before the strategy's first firing, in each wave. No rule is charged for it.
    pub setup_time: Duration,
    /// How far [`Settings::heap_gauge`](crate::Settings::heap_gauge) rose over the stage; zero without one.
    pub heap_bytes: usize,
    /// Its lattices; none for a stage of plain relations.
    pub lattices: Vec<LatticeStatistics>,
    /// Its rules that have instances.
    pub rules: Vec<RuleStatistics>,
    /// The convergence curve, from the strategy's start.
    pub progress: Vec<Sample>,
    /// How often rules were grounded again on what had risen; zero without `each` or `reduce`.
    pub waves: usize,
    /// How many cells came to share a value with another, for lying on a cycle of copies.
    pub collapsed: usize,
    /// Its plain relations; none for a stage of lattices.
    pub derived: Vec<RelationStatistics>,
    /// The rules that derive them.
    pub derivations: Vec<DerivationStatistics>,
}

/// One plain relation that rules derive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RelationStatistics {
    /// The relation.
    pub name: &'static str,
    /// The name under which the program holds its first rule.
    pub owner: &'static str,
    /// How many rows it has.
    pub rows: usize,
    /// The size of their array.
    pub bytes: usize,
}

/// One rule with a plain head.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DerivationStatistics {
    /// The rule.
    pub name: RuleName,
    /// The name under which the program holds it.
    pub owner: &'static str,
    /// The rows that it was the first to give.
    pub rows: usize,
    /// The time that it took.
    pub time: Duration,
}

/// One lattice relation in one stage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LatticeStatistics {
    /// The relation.
    pub name: &'static str,
    /// The name under which the program holds its first rule.
    pub owner: &'static str,
    /// The cells and channels that were solved.
    pub cells: usize,
    /// The size of its array of values.
    pub bytes: usize,
    /// The cells that fell back to their known bound because the budget ran out.
    pub given_up: usize,
}

/// One rule in one stage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleStatistics {
    /// The rule.
    pub name: RuleName,
    /// The name under which the program holds it.
    pub owner: &'static str,
    /// How many instances it has.
    pub instances: usize,
    /// The size of the instances' cell numbers.
    pub bytes: usize,
    /// How often the strategy evaluated one.
    pub firings: u64,
    /// How many of those joins raised a cell.
    pub rises: u64,
    /// Its share of the strategy's time, estimated by sampling.
    pub time: Duration,
}

/// A point on a convergence curve.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// The time so far.
    pub time: Duration,
    /// The firings so far.
    pub firings: u64,
    /// The joins so far that raised a cell.
    pub rises: u64,
}

/// How many cells say more, or less, than those of another solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Precision {
    /// Those that are strictly below the other's.
    pub more: usize,
    /// Those that are strictly above.
    pub less: usize,
    /// Those that are neither below nor above.
    pub incomparable: usize,
}
