//! Rewrites that change more than attributes and operands.

mod control;
pub(crate) mod dead_arguments;
pub(crate) mod heap_to_stack;
mod jump_threading;
mod phi_folding;
pub(crate) mod privatize;
mod signatures;

use std::time::Duration;

use ascribe_ir::{Bodies, Error, Proposal};
use rayon::ThreadPool;

use crate::Options;

/// The names and summaries of the rewrites that run after the facts are applied, in their order.
#[doc(hidden)]
pub const CONTROL_REWRITES: [(&str, &str); 2] = [
    ("jump-threading", "sends a predecessor that decides a branch straight to its target"),
    ("phi-folding", "moves an operation on a phi of constants into the predecessors"),
];

/// Runs those of the [`CONTROL_REWRITES`] that are `enabled`, where they are approved. Returns the edits and the time
/// of each.
#[doc(hidden)]
pub fn rewrite_control_flow(
    bodies: [Bodies<'_>; 2],
    options: &Options,
    pool: Option<&ThreadPool>,
    enabled: impl Fn(&str) -> bool,
    approve: impl FnMut(&'static str, &Proposal<'_>) -> bool,
) -> Result<[(usize, Duration); CONTROL_REWRITES.len()], Error> {
    control::run(bodies, options, pool, CONTROL_REWRITES.map(|(name, _)| enabled(name)), approve)
}
