//! Solving one stage: the graph and the state that a strategy works on, and what happens before and after it.

mod buckets;
mod cycles;
mod graph;
mod narrow;
mod order;
mod recheck;
mod seed;
mod solver;
mod stage;
mod waves;

pub(crate) use buckets::Buckets;
pub use graph::{Cell, Graph, Instance};
pub(crate) use recheck::{applies, contribution};
pub use solver::{Proposal, Solver, Stop};
pub(crate) use stage::{System, solve_stage};
