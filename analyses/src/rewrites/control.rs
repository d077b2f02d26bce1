//! The rewrites that work on values per edge. They run after the edits that follow from facts.

use std::time::{Duration, Instant};

use ascribe_ir::{Bodies, Edit, Error, Func, Ir, Proposal};
use rayon::ThreadPool;

use super::{CONTROL_REWRITES, jump_threading, phi_folding};
use crate::Options;

/// What a rewrite would do to one function. The edits rely on each other.
#[derive(Default)]
pub(super) struct Plan {
    pub edits: Vec<Edit>,
    /// How many changes the statistics report.
    pub count: usize,
}

struct Rewriter<'a, A> {
    options: &'a Options,
    folding: bool,
    approve: A,
    /// For threading and for folding.
    counts: [usize; 2],
    folding_time: Duration,
}

/// Threads jumps, then folds phis. Returns for each the number of edits and the time that it took.
///
/// Functions go by in batches, while they are in the cache. Only this thread may touch LLVM, so it edits the last batch
/// and lowers the next while `pool` plans the one between. No plan looks at another function's body.
pub(crate) fn run(
    [mut planning, mut editing]: [Bodies<'_>; 2],
    options: &Options,
    pool: Option<&ThreadPool>,
    [threading, folding]: [bool; 2],
    approve: impl FnMut(&'static str, &Proposal<'_>) -> bool,
) -> Result<[(usize, Duration); 2], Error> {
    let started = Instant::now();
    let mut rewriter = Rewriter { options, folding, approve, counts: [0; 2], folding_time: Duration::ZERO };
    let mut functions = planning.with_control_flow().into_iter();
    if threading {
        let (mut batch, mut planned) = (planning.lower_some(&mut functions), Vec::new());
        while !batch.is_empty() || !planned.is_empty() {
            let ir = planning.ir();
            let edit_and_lower = || rewriter.edit(&mut editing, planned).map(|()| editing.lower_some(&mut functions));
            let (plans, next) = side_by_side(pool, || plan_threading(ir, batch), edit_and_lower);
            (planned, batch) = (plans, next?);
            std::mem::swap(&mut planning, &mut editing);
        }
    } else if folding {
        functions.try_for_each(|function| rewriter.fold(&mut editing, function))?;
    }
    let Rewriter { counts, folding_time, .. } = rewriter;
    Ok([(counts[0], started.elapsed().saturating_sub(folding_time)), (counts[1], folding_time)])
}

fn plan_threading(ir: &Ir, batch: Vec<Func>) -> Vec<(Func, Plan)> {
    batch.into_iter().map(|function| (function, jump_threading::plan(ir, function))).collect()
}

/// `here` stays on this thread.
fn side_by_side<A: Default + Send, B>(
    pool: Option<&ThreadPool>,
    there: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> B,
) -> (A, B) {
    let Some(pool) = pool.filter(|pool| pool.current_num_threads() > 1) else { return (there(), here()) };
    let mut theirs = A::default();
    let ours = pool.in_place_scope(|scope| {
        scope.spawn(|_| theirs = there());
        here()
    });
    (theirs, ours)
}

impl<A: FnMut(&'static str, &Proposal<'_>) -> bool> Rewriter<'_, A> {
    /// Threads the jumps of a batch, and then folds its phis.
    fn edit(&mut self, bodies: &mut Bodies<'_>, planned: Vec<(Func, Plan)>) -> Result<(), Error> {
        let (batch, plans): (Vec<_>, Vec<_>) = planned.into_iter().unzip();
        let edits: Vec<_> = plans.into_iter().flat_map(|plan| self.approved(0, bodies, plan)).collect();
        bodies.apply(&edits)?;
        let is_folding = self.folding;
        batch.into_iter().filter(|_| is_folding).try_for_each(|function| self.fold(bodies, function))
    }

    fn fold(&mut self, bodies: &mut Bodies<'_>, function: Func) -> Result<(), Error> {
        let started = Instant::now();
        let plan = phi_folding::plan(bodies, function, self.options);
        let edits = self.approved(1, bodies, plan);
        bodies.apply(&edits)?;
        self.folding_time += started.elapsed();
        Ok(())
    }

    /// The plan's edits, or none. `rewrite` is a position in [`CONTROL_REWRITES`].
    fn approved(&mut self, rewrite: usize, bodies: &Bodies<'_>, plan: Plan) -> Vec<Edit> {
        let proposal = bodies.propose(&plan.edits);
        if !proposal.is_some_and(|proposal| (self.approve)(CONTROL_REWRITES[rewrite].0, &proposal)) {
            return Vec::new();
        }
        self.counts[rewrite] += plan.count;
        plan.edits
    }
}
