//! Calls after which more of an object may be accessible than before, as after `mmap` or `mprotect`.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{FunctionAttributes, FunctionFlags, Ir, ReadWrite, Site};

use crate::effects::{Effect, Transitive};

rules! {
    pub(crate) struct Mapping;
    given ir: Ir;
    include Transitive<may_map>;

    /// It may make an object grow.
    pub(crate) lattice may_map(Site): bool;

    /// No intrinsic does so itself.
    known may_map[c] = false <--
        direct_call(c, f, _), if ir[f].intrinsic.is_some() && ir.effects(c).has(FunctionFlags::NOCALLBACK);
}

impl Effect for may_map {
    fn is_ruled_out(declared: &FunctionAttributes) -> bool {
        !declared.memory.ways().contains(ReadWrite::WRITE)
    }
}
