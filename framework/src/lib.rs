//! Lattices, Datalog rules and fixpoint strategies for abstract interpretation.

pub mod lattice;
pub use lattice::{Lattice, Widen};
