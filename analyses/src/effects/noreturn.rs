//! `noreturn`: no `ret` is reached.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{FunctionAttributes, FunctionFlags, Kind, Position, Site};

use super::{Effect, FromCallees};
use crate::liveness::live;
use crate::{AbstractAttribute, Checks, Edits, Facts};

rules! {
    /// Deduces `noreturn`. Liveness then removes what follows a call.
    pub struct NoReturn;
    include FromCallees<may_return>;

    /// It may return normally.
    pub lattice may_return(Site): bool;

    /// A `ret` is live.
    may_return[f] <-- returns(f, at), live[at];
}

impl Effect for may_return {
    fn is_ruled_out(declared: &FunctionAttributes) -> bool {
        declared.has(FunctionFlags::NORETURN)
    }
}

impl AbstractAttribute for NoReturn {
    const NAME: &'static str = "noreturn";
    const SUMMARY: &'static str = "the function never returns normally";
    type Shown = may_return;

    fn manifest(_: &Facts, edits: &mut Edits<'_>) {
        edits.flag_unless::<may_return>(FunctionFlags::NORETURN);
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let (ir, may_return) = (facts.ir(), facts.cells::<may_return>());
        for function in facts.functions().filter(|&function| !may_return[function]) {
            let exits: Vec<_> = ir.instructions(function).filter(|&value| ir[value].kind == Kind::Return).collect();
            if !exits.is_empty() {
                checks.never(Position::Function(function), "never returns", exits);
            }
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        super::name_unless::<may_return>(facts, position, Self::NAME)
    }
}
