//! `nounwind`: no exception leaves the function.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{FunctionAttributes, FunctionFlags, Ir, Position, Probe, Site};

use super::{Effect, FromCallees};
use crate::liveness::live;
use crate::{AbstractAttribute, Checks, Edits, Facts};

rules! {
    /// Deduces `nounwind`. Liveness then turns an invoke that cannot unwind into a call.
    pub struct NoUnwind;
    given ir: Ir;
    include FromCallees<may_unwind>;

    /// An exception may leave it.
    pub lattice may_unwind(Site): bool;

    /// A live call may unwind, and is not caught whatever it throws.
    may_unwind[f] <-- call(c, f, at), if !ir.catches_all(c), live[at], may_unwind[c];
    /// It resumes an exception.
    may_unwind[f] <-- resumes(f, at), live[at];
    /// It has a funclet, or something else that is not modelled.
    may_unwind[f] <-- opaque(_, f, at), live[at];
}

impl Effect for may_unwind {
    fn is_ruled_out(declared: &FunctionAttributes) -> bool {
        declared.has(FunctionFlags::NOUNWIND)
    }
}

impl AbstractAttribute for NoUnwind {
    const NAME: &'static str = "nounwind";
    const SUMMARY: &'static str = "no exception leaves the function";
    type Shown = may_unwind;

    fn manifest(_: &Facts, edits: &mut Edits<'_>) {
        edits.flag_unless::<may_unwind>(FunctionFlags::NOUNWIND);
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let (ir, unwinds) = (facts.ir(), facts.cells::<may_unwind>());
        for function in facts.functions().filter(|&f| !unwinds[f] && !may_unwind::is_ruled_out(ir.effects(f))) {
            checks.add(Position::Function(function), "no exception leaves it", vec![Probe::NoUnwind(function)]);
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        super::name_unless::<may_unwind>(facts, position, Self::NAME)
    }
}
