//! `nosync`: the function does not communicate with other threads.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{FunctionAttributes, FunctionFlags, Intrinsic, Ir, Kind, Ordering, Position, ReadWrite, Site};

use super::{Effect, Transitive};
use crate::liveness::live;
use crate::{AbstractAttribute, Edits, Facts};

rules! {
    /// Deduces `nosync`.
    pub struct NoSync;
    given ir: Ir;
    include Transitive<may_sync>;

    /// It may synchronise with another thread.
    pub lattice may_sync(Site): bool;

    /// An access is volatile, acquires or releases.
    may_sync[f] <--
        memory_access(_, f, _, _, access, at), if access.volatile || access.ordering == Ordering::Synchronizing,
        live[at];
    /// It has a fence.
    may_sync[f] <-- fence(v, f, at), if ir[v].kind == (Kind::Fence { synchronizes: true }), live[at];
    /// It copies or fills memory, and is not volatile.
    known may_sync[c] = false <--
        direct_call(c, f, _), if matches!(ir[f].intrinsic, Some(Intrinsic::MemCopy | Intrinsic::MemSet)),
        if ir.integer(ir.arguments(c)[3]).is_some_and(|volatile| volatile.is_zero());
}

impl Effect for may_sync {
    /// To LLVM, an ordered or volatile load is also a write.
    fn is_ruled_out(declared: &FunctionAttributes) -> bool {
        let only_reads = !declared.memory.ways().contains(ReadWrite::WRITE);
        declared.has(FunctionFlags::NOSYNC) || only_reads && !declared.has(FunctionFlags::CONVERGENT)
    }
}

impl AbstractAttribute for NoSync {
    const NAME: &'static str = "nosync";
    const SUMMARY: &'static str = "the function does not synchronise with other threads";
    const IS_SPLIT: bool = false;
    type Shown = may_sync;

    fn manifest(_: &Facts, edits: &mut Edits<'_>) {
        edits.flag_unless::<may_sync>(FunctionFlags::NOSYNC);
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        super::name_unless::<may_sync>(facts, position, Self::NAME)
    }
}
