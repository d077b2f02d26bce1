//! The rewrites that work on values per edge. They run after the edits that follow from facts.

use std::time::{Duration, Instant};

use ascribe_ir::{Bodies, Error, Func, Module};

use super::{jump_threading, phi_folding};
use crate::Options;

type Rewrite = fn(&mut Bodies<'_>, Func, &Options) -> Result<usize, Error>;

/// Threads jumps, then folds phis. Returns for each the number of edits and the time that it took.
pub(crate) fn run(
    module: &mut Module<'_>,
    options: &Options,
    threading: bool,
    folding: bool,
) -> Result<[(usize, Duration); 2], Error> {
    let mut totals = [(0, Duration::ZERO); 2];
    if !threading && !folding {
        return Ok(totals);
    }
    let rewrites: [Option<Rewrite>; 2] =
        [threading.then_some(jump_threading::run), folding.then_some(phi_folding::run)];
    let (mut start, mut bodies) = (Instant::now(), module.bodies());
    // Both run on one function before the next, while it is in the cache and often still lowered.
    for function in bodies.editable() {
        for (rewrite, (edits, time)) in rewrites.iter().zip(&mut totals) {
            let Some(rewrite) = rewrite else { continue };
            *edits += rewrite(&mut bodies, function, options)?;
            let now = Instant::now();
            *time += now - std::mem::replace(&mut start, now);
        }
    }
    Ok(totals)
}
