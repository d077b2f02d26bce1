//! The split by store: for each load, the values that it may find, as a graph of versions of memory.
//!
//! A version holds at one place in the code, in every execution that reaches that place without a data race. It is
//! found by walking back from the load until a write must have covered its bytes. These can make a walk wrong, and each
//! ends it with something weaker: a write through another pointer or of another shape; a callee; other code, a
//! callback or another thread, at any call or atomic operation that lets them run or be seen; a second return of
//! `setjmp`; unwinding from the middle of a callee; and another object from the same site.

mod frames;
mod refine;
mod versions;
mod walk;
mod writes;

use ascribe_ir::{Change, Ir, Kind, Val};
pub(crate) use versions::Versions;

use super::Split;
use crate::Options;
use crate::points_to::laid_out;

/// The walk for one load may always take so many steps. Past its share, the order of stores is ignored.
const STEPS_PER_LOAD: usize = 300;
/// The steps that all loads share beyond that.
const SHARED_STEPS: usize = 4_000_000;

/// Adds the versions to the module. `last` has its points-to sets, and with `has_values` its values and liveness.
pub(super) fn split(ir: &mut Ir, options: &Options, last: &Split, has_values: bool) -> Versions {
    let frames = frames::Frames::new(ir, last, has_values);
    let mut loads = Vec::new();
    for function in frames.functions().filter(|&function| ir.may_change_function(function, Change::ACCESSES)) {
        for load in ir.instructions(function).filter(|&value| frames.executes(value)) {
            if let Kind::Load(access, _) = ir[load].kind
                && !access.volatile
            {
                let scalars = laid_out(ir, load, access.size).filter(|&(part, _)| ir[part].ty.is_scalar());
                loads.extend(scalars.map(|(part, bytes)| (load, part, bytes)));
            }
        }
    }

    let writes = writes::Writes::new(&frames, options);
    let mut walker = walk::Walker::new(&frames, &writes, STEPS_PER_LOAD + SHARED_STEPS / loads.len().max(1));
    let roots: Vec<_> = loads.into_iter().map(|(load, part, bytes)| (part, walker.load(load, part, bytes))).collect();
    let (repeats, answers) = (walker.repeats(), walker.finish());
    let allocates = |&site: &Val| writes.of(ir[site].block, site).is_some_and(|event| event.allocation.is_some());
    let single_blocks =
        ir.calls().map(|call| ir[call].value).filter(allocates).filter(|&site| frames.is_single(site)).collect();
    let mut versions = Versions::new(ir, &roots, &answers);
    versions.single_blocks = single_blocks;
    versions.repeat(ir, repeats);
    versions
}
