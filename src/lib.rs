//! Dataflow analysis and abstract interpretation over LLVM IR. Each attribute is a lattice plus monotone rules.
//!
//! What `ascribe opt` does:
//!
//! ```
//! use ascribe::{Ascribe, Module};
//!
//! let source = "define i1 @is_two(i1 %c) {
//!     %odd = select i1 %c, i32 1, i32 3
//!     %two = icmp eq i32 %odd, 2
//!     ret i1 %two
//! }";
//! let mut module = Module::parse(source.as_bytes(), "example.ll")?;
//! Ascribe::new().optimize(&mut module)?;
//! assert!(String::from_utf8_lossy(&module.to_text()).contains("ret i1 false"));
//! # Ok::<(), ascribe::Error>(())
//! ```
//!
//! [`Ascribe::analyze`] gives the facts and the edits without applying them. To write an attribute, start from
//! [`prelude`] and [`rules!`]. Only [`Ascribe::main`] prints, exits or touches process-wide state.

mod analysis;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod instrument;
mod pipeline;
#[cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "some formats are for commands only"))]
mod report;
mod statistics;
mod suggest;
mod views;

pub use analysis::Analysis;
pub use ascribe_analyses as analyses;
pub use ascribe_analyses::Verdict;
pub use ascribe_arith as arith;
pub use ascribe_framework as framework;
pub use ascribe_framework::rules;
pub use ascribe_ir as ir;
pub use ascribe_ir::Module;
pub use check::{Claims, Finding, Remark, Report};
pub use error::Error;
pub use instrument::Coverage;
pub use pipeline::Ascribe;
pub use statistics::{AttributeStatistics, Derivation, Stage, Statistics};
pub use views::Described;

/// What an attribute's rules usually name: the lowered relations, the built-in lattices, and the traits.
pub mod prelude {
    pub use ascribe_analyses::liveness::live;
    pub use ascribe_analyses::support::{
        Propagate, ValueDomain, closed, described, flow, is_cycle_head, resolved, target,
    };
    pub use ascribe_analyses::values::potential::{PotentialValues, values};
    pub use ascribe_analyses::values::range::range;
    pub use ascribe_analyses::{AbstractAttribute, Checks, Edits, Facts, Findings, Options};
    pub use ascribe_arith::{Int, Op, Operation, Predicate, Range};
    pub use ascribe_framework::lattice::{BitSet, BoundedSet, Dual, Flat, Map, Max, Powerset};
    pub use ascribe_framework::{Lattice, Widen, rules};
    pub use ascribe_ir::facts::*;
    pub use ascribe_ir::{Attribute, Block, Call, Edit, Func, Ir, Kind, Point, Position, Site, Term, Type, Val};

    pub use crate::{Ascribe, Module};
}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorial.md")]
mod tutorial {}

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
mod embedding {}

#[cfg(doctest)]
#[doc = include_str!("../docs/instrument.md")]
mod instrumenting {}

#[cfg(doctest)]
#[doc = include_str!("../docs/dataflow.md")]
mod dataflow {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/signatures.md")]
mod signatures {}
