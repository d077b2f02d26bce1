//! Attributes of functions and calls. Each cell says what a function or a call *may* do.

pub mod memory;
pub mod nofree;
pub mod norecurse;
pub mod noreturn;
pub mod nosync;
pub mod nounwind;
pub mod willreturn;

use ascribe_framework::{LatticeRelation, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{FunctionAttributes, Ir, Position, Site};

use crate::Facts;
use crate::flow::{resolved, target};
use crate::liveness::live;

/// A lattice relation that says whether a function or a call may do something.
pub trait Effect: LatticeRelation<Key = Site, Value = bool> {
    /// Whether attributes rule it out.
    fn is_ruled_out(declared: &FunctionAttributes) -> bool;
}

rules! {
    /// Covers exact functions and resolved calls, and gives a call the [`Effect`] of its callees.
    pub struct FromCallees<E: Effect>;
    given ir: Ir;

    /// The function's attributes rule it out.
    known E[f] = false <-- function(f), if E::is_ruled_out(ir.effects(f));
    /// The call's attributes rule it out.
    known E[c] = false <-- call(c, _, _), if E::is_ruled_out(ir.effects(c));
    cover E[f] <-- function(f), if ir[f].exact;
    cover E[c] <-- resolved(c);
    /// The callee may.
    E[c] <-- target(c, callee, at), live[at], E[callee];
}

rules! {
    /// As [`FromCallees`], and gives a function the [`Effect`] of its calls and of what is not modelled.
    pub struct Transitive<E: Effect>;
    include FromCallees<E>;

    /// A live call may.
    E[f] <-- call(c, f, at), live[at], E[c];
    /// An instruction that is not modelled may.
    E[f] <-- opaque(_, f, at), live[at];
}

/// An attribute's name, where the cell that would contradict it is false.
fn name_unless<E: Effect>(facts: &Facts, position: Position, name: &str) -> Option<String> {
    (!facts.at::<E>(position)?).then(|| name.to_owned())
}
