//! The rewrites that work on values per edge. They run after the edits that follow from facts.

use std::time::{Duration, Instant};

use ascribe_ir::{Bodies, Edit, Error, Func, Module, Proposal};

use super::{CONTROL_REWRITES, jump_threading, phi_folding};
use crate::Options;

type Rewrite = fn(&mut Bodies<'_>, Func, &Options) -> Plan;

/// What a rewrite would do to one function. The edits rely on each other.
#[derive(Default)]
pub(super) struct Plan {
    pub edits: Vec<Edit>,
    /// How many changes the statistics report.
    pub count: usize,
}

/// Threads jumps, then folds phis. Returns for each the number of edits and the time that it took.
pub(crate) fn run(
    module: &mut Module<'_>,
    options: &Options,
    threading: bool,
    folding: bool,
    mut approve: impl FnMut(&'static str, &Proposal<'_>) -> bool,
) -> Result<[(usize, Duration); 2], Error> {
    let mut totals = [(0, Duration::ZERO); 2];
    if !threading && !folding {
        return Ok(totals);
    }
    let rewrites: [Option<Rewrite>; 2] =
        [threading.then_some(jump_threading::plan), folding.then_some(phi_folding::plan)];
    let (mut start, mut bodies) = (Instant::now(), module.bodies());
    // Both run on one function before the next, while it is in the cache and often still lowered.
    for function in bodies.editable() {
        for ((rewrite, (name, _)), (edits, time)) in rewrites.iter().zip(CONTROL_REWRITES).zip(&mut totals) {
            let Some(rewrite) = rewrite else { continue };
            let plan = rewrite(&mut bodies, function, options);
            if bodies.propose(&plan.edits).is_some_and(|proposal| approve(name, &proposal)) {
                bodies.apply(&plan.edits)?;
                *edits += plan.count;
            }
            let now = Instant::now();
            *time += now - std::mem::replace(&mut start, now);
        }
    }
    Ok(totals)
}
