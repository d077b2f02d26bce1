//! Lattices, Datalog rules and fixpoint strategies for abstract interpretation. This crate knows no LLVM.
//!
//! Put facts in a [`Database`], write [`rules!`] over them, and solve a [`Program`]:
//!
//! ```
//! use ascribe_framework::lattice::{Dual, Max};
//! use ascribe_framework::{Database, Program, Settings, relations, rules};
//!
//! relations! {
//!     /// A road and its length.
//!     road(u32, u32, u64);
//! }
//!
//! rules! {
//!     struct Routes;
//!     lattice distance(u32): Dual<Max<u64>>;
//!
//!     distance[0_u32] := Dual(Max(0));
//!     distance[to] := Dual(Max(so_far.0.0.saturating_add(length))) <--
//!         road(from, to, length), so_far = distance[from];
//! }
//!
//! let mut database = Database::default();
//! database.insert::<road>(vec![(0, 1, 7), (1, 2, 1), (0, 2, 9), (2, 0, 3)]);
//! let solution = Program::default().with::<Routes>("routes").solve(&database, &Settings::default())?;
//! assert_eq!(solution.cells::<distance>()[2_u32], Dual(Max(8)));
//! # Ok::<(), ascribe_framework::Error>(())
//! ```

mod error;
pub mod explain;
#[allow(missing_docs, reason = "what only generated code calls is public but hidden")]
mod field;
#[allow(missing_docs, reason = "what only generated code calls is public but hidden")]
mod ground;
mod key;
pub mod lattice;
#[cfg(feature = "laws")]
pub mod laws;
#[allow(missing_docs, reason = "what only generated code calls is public but hidden")]
mod names;
#[allow(missing_docs, reason = "what only generated code calls is public but hidden")]
mod plain;
mod program;
#[allow(missing_docs, reason = "what only generated code calls is public but hidden")]
mod rule;
mod run;
mod schedule;
mod settings;
mod solution;
mod solve;
pub mod spelling;
pub mod statistics;
pub mod strategy;

pub use error::{CellName, Error, Evaluation};
pub use field::Field;
pub use key::{AnyKey, Key};
pub use lattice::{Lattice, Members, Widen};
pub use names::{Handle, Name};
pub use plain::{Database, Relation};
pub use program::Program;
pub use rule::{LatticeRelation, Rule, RuleName, RuleSet, Rules};
pub use settings::{Budget, Cancel, Settings, Widening};
pub use solution::{Cells, Solution};
pub use strategy::Strategy;

#[doc = include_str!("rules.md")]
#[macro_export]
macro_rules! rules {
    ($($block:tt)*) => { $crate::__runtime::rules! { $crate $($block)* } };
}

/// What the expansion of [`rules!`] calls. Not for direct use, and not covered by the compatibility promise.
#[doc(hidden)]
pub mod __runtime {
    pub use ascribe_macros::{fields, rules};

    pub use crate::field::{Column, NotPrintable};
    pub use crate::ground::{EVERY_KEY, Each, contribute, guard, never_top, read, reduce, wave};
    pub use crate::names::{Dense, KeyFor, NotDense, Probe};
    pub use crate::plain::{Batch, Outcome, Untimed, hash, step};
    pub use crate::rule::{
        Role, Timing, derives, grounds, grounds_in_waves, on_lattice, on_relation, rule, written_in,
    };
}
