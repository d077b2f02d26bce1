//! Strategies that work in rounds.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::{Cell, Graph, Instance, Solver, Stop, Strategy};

/// Runs `round` on the instances that are due, then on the readers of the cells that it reports, until it reports none.
fn in_rounds(
    graph: &Graph,
    due: &[Instance],
    mut round: impl FnMut(&[Instance], &mut Vec<Cell>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (mut due, mut risen) = (due.to_vec(), Vec::new());
    let mut is_due = FixedBitSet::with_capacity(graph.instance_count());
    while !due.is_empty() {
        round(&due, &mut risen)?;
        due.drain(..).for_each(|instance| is_due.remove(instance.index()));
        risen.sort_unstable();
        risen.dedup();
        due.extend(risen.drain(..).flat_map(|cell| graph.readers(cell)).filter(|reader| !is_due.put(reader.index())));
    }
    Ok(())
}

/// The scheme of LLVM's Attributor: each round updates, in place, whatever depends on a change in the round before.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoundRobin;

impl Strategy for RoundRobin {
    fn name(&self) -> &str {
        "round-robin"
    }

    fn summary(&self) -> &str {
        "rounds over what changed, as in LLVM's Attributor"
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        self.resume(graph, solver, graph.instances())
    }

    fn resume(&self, graph: &Graph, solver: &mut Solver<'_>, due: &[Instance]) -> Result<(), Stop> {
        in_rounds(graph, due, |due, risen| {
            due.iter().try_for_each(|&due| solver.fire(due).map(|head| risen.extend(head)))
        })
    }
}

/// Rounds whose instances are evaluated on all threads at once and then joined in order, so that even the count of
/// firings is the same for any number of threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parallel;

/// The fewest instances that repay waking another thread.
const SHARE: usize = 2048;

impl Strategy for Parallel {
    fn name(&self) -> &str {
        "parallel"
    }

    fn summary(&self) -> &str {
        "rounds evaluated on all threads, then joined in order"
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        self.resume(graph, solver, graph.instances())
    }

    fn resume(&self, graph: &Graph, solver: &mut Solver<'_>, due: &[Instance]) -> Result<(), Stop> {
        in_rounds(graph, due, |due, risen| {
            if due.len() < 2 * SHARE {
                return due.iter().try_for_each(|&due| solver.fire(due).map(|head| risen.extend(head)));
            }
            let evaluate = |share: &[Instance]| share.iter().filter_map(|&due| solver.propose(due)).collect::<Vec<_>>();
            let proposals: Vec<_> = due.par_chunks(SHARE).map(evaluate).collect();
            proposals
                .into_iter()
                .flatten()
                .try_for_each(|proposal| solver.commit(proposal).map(|head| risen.extend(head)))
        })
    }
}
