//! The rewrites that work on values per edge. They run after the edits that follow from facts.

use std::time::{Duration, Instant};

use ascribe_ir::{Error, Module};

use super::{jump_threading, phi_folding};
use crate::Options;

/// Threads jumps, then folds phis. Returns for each the number of edits and the time that it took.
pub(crate) fn run(
    module: &mut Module<'_>,
    options: &Options,
    threading: bool,
    folding: bool,
) -> Result<[(usize, Duration); 2], Error> {
    let mut timed = |wanted: bool, rewrite: fn(&mut Module<'_>, &Options) -> Result<usize, Error>| {
        let start = Instant::now();
        if wanted { rewrite(module, options).map(|edits| (edits, start.elapsed())) } else { Ok(Default::default()) }
    };
    Ok([timed(threading, jump_threading::run)?, timed(folding, phi_folding::run)?])
}
