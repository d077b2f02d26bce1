//! Precision for every lattice at once, by splitting names in the facts: a function by its callers, and memory by the
//! stores that reach each load.
//!
//! The split module is a second [`Ir`] with all the ids of the first. It describes the same executions, each call
//! being given to one copy of its callee. What is solved there comes back as known bounds of the unsplit run, joined
//! over the live copies, so that no edit is true in one context alone.

mod callers;
mod earlier;
mod policy;
mod stores;

use std::sync::Arc;

use ascribe_framework::{Error, Key, Solution};
use ascribe_ir::{Ir, Kind, Place};
pub(crate) use earlier::Earlier;
pub use earlier::{InEveryContext, reaching_store, stores_known};
pub use policy::{Adaptive, AllocationWrappers, CallStrings, Calling, ConstantArguments, ContextPolicy};

use crate::Options;
use crate::points_to::{Location, escaped};
use crate::values::potential::values;

/// A module is solved again, with what the last round has shown, while its rounds stay within so many values in all.
const ROUND_BUDGET: usize = 150_000;
const MAX_ROUNDS: usize = 8;

/// Whether a module is small enough for the dearest means: unfolding calls in full, peeling loops, and more narrowing.
#[doc(hidden)]
pub fn is_small(ir: &Ir) -> bool {
    ir.values().len() <= 20_000
}

/// Which rules a solve needs.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those of `points-to`.
    PointsTo,
    /// Those of all attributes that gain from the split.
    Values,
}

/// A split module and its fixpoint.
pub struct Split {
    ir: Arc<Ir>,
    solution: Solution,
    dead: Vec<bool>,
    versions: Arc<stores::Versions>,
    /// For each copy, the calls that lead to it, the outermost first.
    contexts: Arc<callers::Contexts>,
}

impl Split {
    /// The module with its copies. [`Ir::origin`] leads back from them.
    pub fn ir(&self) -> &Ir {
        &self.ir
    }

    /// What holds in each context.
    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    /// The calls of the module that lead to a copy of a function, the outermost first; none for the function itself.
    pub fn context(&self, function: ascribe_ir::Func) -> &[ascribe_ir::Call] {
        self.contexts.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Whether a point may be reached.
    pub fn is_live(&self, point: ascribe_ir::Point) -> bool {
        self.dead.get(point.index() as usize) != Some(&true)
    }

    /// Whether a value of a function may be computed.
    pub fn is_computed(&self, value: ascribe_ir::Val) -> bool {
        let (ir, kind) = (self.ir(), self.ir[value].kind);
        let is_in_block = !matches!(kind, Kind::Argument(_) | Kind::Returned) && ir.whole(value).is_none();
        ir.function_of(value).is_some_and(|function| self.is_live(ir[function].entry))
            && kind != Kind::Unreached
            && self.is_live(ir[value].at)
            && (!is_in_block || self.is_live(ir[ir[value].block].entry))
    }
}

/// Splits a module and solves it. Returns the options for the unsplit run, which carry the result.
#[doc(hidden)]
pub fn solve_split(
    ir: &Arc<Ir>,
    options: &Options,
    mut solve: impl FnMut(&Arc<Ir>, &Options, Scope) -> Result<Solution, Error>,
) -> Result<Options, Error> {
    let has_failed = |solution: &Solution| ascribe_framework::Lattice::is_top(&solution.cells::<escaped>()[()]);
    let mut pointers = solve(ir, options, Scope::PointsTo)?;
    if has_failed(&pointers) {
        return Ok(options.clone());
    }
    let (copied, contexts) = callers::split(ir, &pointers, &*options.contexts);
    let mut copied = Arc::new(copied);
    let rounds = (ROUND_BUDGET / copied.values().len().max(1)).clamp(1, MAX_ROUNDS);
    // In a module that is too large for a second round, only blocks from the heap get a second chance not to escape.
    let settled = |solution: &Solution| (rounds == 1).then(|| solution.cells::<escaped>()[()].clone());
    if !contexts.is_empty() {
        let is_named = |member: &Location| !matches!(ir[member.object].kind, Kind::Call(_));
        let named = settled(&pointers).map(|gone| gone.one_by_object().filter(is_named).collect());
        drop(pointers);
        pointers = solve(&copied, &options.after(Earlier::default().with_escaped(named)), Scope::PointsTo)?;
    }
    if has_failed(&pointers) {
        return Ok(options.clone());
    }

    let (versions, contexts) = (Arc::default(), Arc::new(contexts));
    let mut last = Split { ir: Arc::default(), solution: pointers, dead: Vec::new(), versions, contexts };
    let mut progress = None;
    for round in 0..rounds {
        let fixed = if round > 0 { fix_indices(Arc::make_mut(&mut copied), &last.solution) } else { 0 };
        let mut ir =
            Arc::unwrap_or_clone(if round + 1 < rounds { Arc::clone(&copied) } else { std::mem::take(&mut copied) });
        let versions = Arc::new(stores::split(&mut ir, options, &last, round > 0));
        let shown = (last.dead.iter().filter(|&&is_dead| is_dead).count(), versions.measure());
        if fixed == 0 && progress.replace(shown) == Some(shown) {
            break;
        }
        let earlier =
            Earlier::for_round(last.dead.clone(), Arc::clone(&versions)).with_escaped(settled(&last.solution));
        let (ir, contexts) = (Arc::new(ir), Arc::clone(&last.contexts));
        // The first solve has only pointers, which are of no further use.
        let fallback = (round > 0).then_some(last);
        let solution = solve(&ir, &options.after(earlier), Scope::Values)?;
        if has_failed(&solution) || solution.given_up() > 0 {
            // What is left of a budget is better spent on the unsplit run.
            return Ok(fallback.map_or_else(|| options.clone(), |last| options.after(Earlier::of(last))));
        }
        last = Split { dead: dead_points(&ir, &solution), ir, solution, versions, contexts };
    }
    Ok(options.after(Earlier::of(last)))
}

/// The point of an indirect call's callee goes by that callee's number, which another solve counts differently.
fn dead_points(ir: &Ir, solution: &Solution) -> Vec<bool> {
    let dead = crate::facts::dead_points(solution).into_iter().zip(ir.points());
    dead.map(|(is_dead, point)| is_dead && !matches!(ir.place(point), Place::Target(_))).collect()
}

/// Makes an offset constant whose index has one value. Returns how many there were.
fn fix_indices(ir: &mut Ir, solution: &Solution) -> usize {
    let (known, mut count) = (solution.cells::<values>(), 0);
    for value in ir.values() {
        let Kind::Offset(step) = ir[value].kind else { continue };
        let index = (step.index != 0).then(|| known[ir.operands(value)[usize::from(step.index)]].only_int()).flatten();
        if let Some(index) = index.and_then(|index| i32::try_from(index.to_i64()?).ok()) {
            ir.fix_index(value, index);
            count += usize::from(ir[value].kind != Kind::Offset(step));
        }
    }
    count
}
