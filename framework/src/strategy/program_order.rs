//! Sweeps in the order of the program, on one thread or on two.
//!
//! Two threads take alternate stripes of the program, each with its own copy of the cells. They run for a fixed number
//! of steps, then each joins in the cells of the other that it reads. Every value in either copy is a join of what
//! rules have given, and they stop only when neither has anything to fire or to tell. So the join of the copies is the
//! least fixpoint. Nothing depends on a race, not even the count of firings.

use super::sweep::{Order, Sweep};
use super::{Graph, Instance, Solver, Stop};

/// How many times over the program's order may wake all instances, before the dependencies are worth sorting.
const PATIENCE: usize = 12;
/// How many instances repay a second copy of the cells.
const WORTH_SHARING: usize = 20_000;
/// A stage of fewer lattices tends to have others beside it, which keep the threads busy.
const KNOT: usize = 3;
/// About how many stripes there are. Fewer share less, and more balance better.
const STRIPES: usize = 16;
/// How many instances a thread looks at between two exchanges.
const TURN: usize = 2048;

/// Returns whether it got to the fixpoint before its patience ran out.
pub(super) fn solve(graph: &Graph, solver: &mut Solver<'_>) -> Result<bool, Stop> {
    let count = graph.instances().len();
    if count < WORTH_SHARING || graph.bases().len() < KNOT || !solver.can_share() {
        return alone(Sweep::new(graph, AsNumbered), solver, PATIENCE * count);
    }
    solver.with_copy(|first, second| together(graph, first, second))
}

pub(super) fn alone(mut sweep: Sweep<'_, impl Order>, solver: &mut Solver<'_>, patience: usize) -> Result<bool, Stop> {
    while !sweep.is_idle() || sweep.wake_the_rest() {
        if sweep.woken > patience {
            return Ok(false);
        }
        sweep.run(solver, TURN)?;
    }
    Ok(true)
}

fn together(graph: &Graph, first: &mut Solver<'_>, second: &mut Solver<'_>) -> Result<bool, Stop> {
    let count = graph.instances().len();
    let bit = (count / STRIPES).next_power_of_two();
    let sweep = |wanted| Sweep::new(graph, Stripes { bit, wanted });
    let (mut one, mut other) = rayon::join(|| sweep(0), || sweep(bit));
    while !one.is_idle() || !other.is_idle() || one.wake_the_rest() | other.wake_the_rest() {
        if one.woken + other.woken > 2 * PATIENCE * count {
            return Ok(false);
        }
        let are_both_busy = !one.is_idle() && !other.is_idle();
        let (mut ours, mut theirs) = (|| one.run(first, TURN), || other.run(second, TURN));
        let (ours, theirs) = if are_both_busy { rayon::join(ours, theirs) } else { (ours(), theirs()) };
        ours.and(theirs)?;
        one.news.take().into_iter().filter(|&cell| second.learn(first, cell)).for_each(|cell| other.hear(cell));
        other.news.take().into_iter().filter(|&cell| first.learn(second, cell)).for_each(|cell| one.hear(cell));
    }
    Ok(true)
}

struct AsNumbered;

impl Order for AsNumbered {
    #[inline]
    fn at(&self, rank: usize) -> Instance {
        Instance(rank as u32)
    }

    #[inline]
    fn rank(&self, instance: Instance) -> Option<usize> {
        Some(instance.index())
    }
}

/// The instances in whose numbers one bit is as wanted.
struct Stripes {
    bit: usize,
    wanted: usize,
}

impl Order for Stripes {
    #[inline]
    fn at(&self, rank: usize) -> Instance {
        Instance(rank as u32)
    }

    #[inline]
    fn rank(&self, instance: Instance) -> Option<usize> {
        (instance.index() & self.bit == self.wanted).then_some(instance.index())
    }
}
