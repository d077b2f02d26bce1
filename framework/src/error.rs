//! What can go wrong in a solve.

use std::fmt;

use crate::{AnyKey, RuleName};

/// A cell, as a message names it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CellName {
    /// The lattice relation.
    pub lattice: &'static str,
    /// The position.
    pub key: AnyKey,
}

impl fmt::Display for CellName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{:?}]", self.lattice, self.key)
    }
}

/// A fault in the rules, a lattice or a strategy. Values are given as their `Debug` text.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show each field")]
pub enum Error {
    /// A rule needs all of something that depends on the rule's own head.
    #[error("negation through a cycle: rule {rule} needs all of `{read}`, which depends on `{head}`")]
    NegationCycle { rule: RuleName, read: &'static str, head: &'static str },
    /// A plain relation is read, but was neither inserted nor derived.
    #[error("rule {rule} reads `{relation}`, which is not in the database and has no rules")]
    MissingRelation { rule: RuleName, relation: &'static str },
    /// Larger inputs gave a result that is not larger.
    #[error("rule {rule} is not monotone at {cell}: inputs {} give {}, but the larger inputs {} give {}",
        .texts[0], .texts[1], .texts[2], .texts[3])]
    NotMonotone { rule: RuleName, cell: CellName, texts: Box<[String; 4]> },
    /// A cell rises without end.
    #[error("{cell} has risen {rises} times, last to {value} by rule {rule}; its lattice needs a `widen` rule")]
    KeepsClimbing { rule: RuleName, cell: CellName, rises: u32, value: Box<str> },
    /// The recheck found a rule that the solution does not satisfy.
    #[error("not a fixpoint: rule {rule} gives {gives} for {cell}, which holds {holds}")]
    NotAFixpoint { rule: RuleName, cell: CellName, gives: Box<str>, holds: Box<str> },
    /// The threads could not be started.
    #[error("cannot start threads: {0}")]
    Threads(String),
}

impl Error {
    /// The cell at fault, if there is one.
    pub fn cell(&self) -> Option<CellName> {
        match self {
            Self::NotMonotone { cell, .. } | Self::KeepsClimbing { cell, .. } | Self::NotAFixpoint { cell, .. } => {
                Some(*cell)
            }
            _ => None,
        }
    }
}
