//! `willreturn`: the function returns or unwinds in the end.
//!
//! Optimism round a cycle would be wrong here, so every cycle is first charged with hanging unless it provably ends.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Func, FunctionAttributes, FunctionFlags, Ir, Position, ReadWrite, Site};

use super::memory::memory;
use super::nosync::may_sync;
use super::{Effect, Transitive};
use crate::execution::{endless_edge, recursive};
use crate::liveness::live;
use crate::{AbstractAttribute, Edits, Facts};

rules! {
    /// Deduces `willreturn`.
    pub struct WillReturn;
    given ir: Ir;
    include Transitive<may_hang>;

    /// It may run for ever, or end the program.
    pub lattice may_hang(Site): bool;
    /// It must make progress, and has no way to but by coming to an end.
    relation must_end(Func);

    must_end(f) <-- function(f), if ir[f].declared.has(FunctionFlags::MUSTPROGRESS), !may_sync[f],
        effects = memory[f], if !effects.ways().contains(ReadWrite::WRITE);

    /// A loop is not known to end.
    may_hang[f] <-- endless_edge(edge), let f = ir[ir[edge].from].function, !must_end(f);
    /// It is recursive.
    may_hang[f] <-- recursive(f, _), !must_end(f);
    /// A volatile store may never complete.
    may_hang[f] <--
        memory_access(_, f, _, ways, access, at), if access.volatile && ways.contains(ReadWrite::WRITE), live[at];
    /// A call that returns twice makes a loop that the control flow does not show.
    may_hang[f] <-- call(c, f, at), if ir[c].declared.has(FunctionFlags::RETURNS_TWICE), live[at];
}

impl Effect for may_hang {
    fn is_ruled_out(declared: &FunctionAttributes) -> bool {
        declared.has(FunctionFlags::WILLRETURN)
    }
}

impl AbstractAttribute for WillReturn {
    const NAME: &'static str = "willreturn";
    const SUMMARY: &'static str = "the function returns or unwinds in the end";
    const IS_SPLIT: bool = false;
    type Shown = may_hang;

    fn manifest(_: &Facts, edits: &mut Edits<'_>) {
        edits.flag_unless::<may_hang>(FunctionFlags::WILLRETURN);
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        super::name_unless::<may_hang>(facts, position, Self::NAME)
    }
}
