//! What can go wrong in a solve.

use std::any::TypeId;
use std::fmt;

use crate::{AnyKey, LatticeRelation, RuleName};

/// A cell of any lattice, as errors and explanations name it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CellName {
    /// The lattice relation.
    pub lattice: &'static str,
    /// The position.
    pub key: AnyKey,
    /// Two blocks may give their lattices one name.
    pub(crate) id: TypeId,
    /// In an error, the name behind a [`Handle`](crate::Handle).
    pub(crate) label: Option<&'static str>,
}

impl CellName {
    /// The cell of `L` at a key.
    pub fn of<L: LatticeRelation>(key: impl Into<L::Key>) -> Self {
        Self { lattice: L::NAME, key: AnyKey::new(key.into()), id: TypeId::of::<L>(), label: None }
    }
}

impl fmt::Display for CellName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.label {
            Some(name) => write!(f, "{}[{name}]", self.lattice),
            None => write!(f, "{}[{:?}]", self.lattice, self.key),
        }
    }
}

/// One evaluation of a rule instance, as `Debug` text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The values that it read.
    pub inputs: String,
    /// What it contributed.
    pub result: String,
}

/// A fault in the rules, a lattice or a strategy. Values are given as their `Debug` text.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show each field")]
pub enum Error {
    /// A rule needs all of something that depends on the rule's own head.
    #[error("negation through a cycle: rule {rule} needs all of `{read}`, which depends on `{head}`")]
    #[non_exhaustive]
    NegationCycle { rule: RuleName, read: &'static str, head: &'static str },
    /// A plain relation is read, but was neither inserted nor derived.
    #[error("rule {rule} reads `{relation}`, which is not in the database and has no rules")]
    #[non_exhaustive]
    MissingRelation { rule: RuleName, relation: &'static str },
    /// Larger inputs gave a result that is not larger.
    #[error("rule {rule} is not monotone at {cell}: inputs {} give {}, but the larger inputs {} give {}",
        .smaller.inputs, .smaller.result, .larger.inputs, .larger.result)]
    #[non_exhaustive]
    NotMonotone { rule: RuleName, cell: Box<CellName>, smaller: Box<Evaluation>, larger: Box<Evaluation> },
    /// A cell rises without end.
    #[error("{cell} has risen {rises} times, last to {value} by rule {rule}; its lattice needs a `widen` rule")]
    #[non_exhaustive]
    KeepsClimbing { rule: RuleName, cell: Box<CellName>, rises: u32, value: Box<str> },
    /// The recheck found a rule that the solution does not satisfy.
    #[error("not a fixpoint: rule {rule} gives {gives} for {cell}, which holds {holds}")]
    #[non_exhaustive]
    NotAFixpoint { rule: RuleName, cell: Box<CellName>, gives: Box<str>, holds: Box<str> },
    /// The budget ran out in a rule for rows. Unlike a cell, a relation has no sound value to fall back to.
    #[error("the budget ran out while rule {rule} was deriving `{relation}`")]
    #[non_exhaustive]
    Interrupted { rule: RuleName, relation: &'static str },
    /// The members that `each` finds lead to new members without end.
    #[error("rule {rule} still has new instances after {waves} waves; its keys or members have no bound")]
    #[non_exhaustive]
    EndlessWaves { rule: RuleName, waves: usize },
    /// The threads could not be started.
    #[error("cannot start threads: {0}")]
    Threads(String),
}

impl Error {
    /// The cell at fault, if there is one.
    pub fn cell(&self) -> Option<CellName> {
        match self {
            Self::NotMonotone { cell, .. } | Self::KeepsClimbing { cell, .. } | Self::NotAFixpoint { cell, .. } => {
                Some(**cell)
            }
            _ => None,
        }
    }
}
