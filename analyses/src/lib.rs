//! The attributes and rewrites that ship with Ascribe, and the traits that make a block of rules one of them.
//!
//! Each attribute is one module: a lattice, its rules, and how its facts become edits. [`support`] has the relations
//! that they share.

mod attribute;
mod checks;
#[doc(hidden)]
pub mod claims;
pub mod dataflow;
mod edits;
pub mod effects;
mod execution;
mod facts;
mod findings;
mod flow;
pub mod liveness;
mod observable;
mod options;
pub mod pointers;
pub mod points_to;
mod reachability;
pub mod relations;
mod rewrites;
pub mod split;
pub mod support;
mod undefined_behavior;
pub mod values;

pub use attribute::{AbstractAttribute, AttributeInfo, Located};
pub use checks::Checks;
pub use edits::Edits;
pub use facts::Facts;
pub use findings::{Findings, Reported, Verdict};
pub use options::Options;
pub use reachability::{Reachability, Reached};
pub use rewrites::{CONTROL_REWRITES, rewrite_control_flow};

/// Every built-in attribute, and the rewrites that follow from rules.
#[doc(hidden)]
pub fn built_in() -> Vec<AttributeInfo> {
    vec![
        AttributeInfo::of::<liveness::Liveness>(),
        AttributeInfo::of::<values::potential::PotentialValuesAttribute>(),
        AttributeInfo::of::<values::range::Ranges>(),
        AttributeInfo::of::<relations::Relations>(),
        AttributeInfo::of::<values::nofpclass::NoFpClass>(),
        AttributeInfo::of::<values::noundef::NoUndef>(),
        AttributeInfo::of::<values::returned::Returned>(),
        AttributeInfo::of::<values::simplify::Simplify>(),
        AttributeInfo::of::<pointers::nonnull::NonNull>(),
        AttributeInfo::of::<pointers::align::Align>(),
        AttributeInfo::of::<pointers::dereferenceable::Dereferenceable>(),
        AttributeInfo::of::<pointers::captures::NoCapture>(),
        AttributeInfo::of::<pointers::readonly::ReadOnly>(),
        AttributeInfo::of::<pointers::noalias::NoAlias>(),
        AttributeInfo::of::<points_to::PointsTo>(),
        AttributeInfo::of::<effects::nounwind::NoUnwind>(),
        AttributeInfo::of::<effects::noreturn::NoReturn>(),
        AttributeInfo::of::<effects::nosync::NoSync>(),
        AttributeInfo::of::<effects::nofree::NoFree>(),
        AttributeInfo::of::<effects::norecurse::NoRecurse>(),
        AttributeInfo::of::<effects::willreturn::WillReturn>(),
        AttributeInfo::of::<effects::memory::MemoryEffects>(),
        AttributeInfo::of::<undefined_behavior::UndefinedBehavior>(),
        AttributeInfo::of::<rewrites::heap_to_stack::HeapToStack>(),
        AttributeInfo::of::<rewrites::privatize::Privatize>(),
        AttributeInfo::of::<rewrites::dead_arguments::DeadArguments>(),
    ]
}
