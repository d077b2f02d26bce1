//! The classic worklist, in four orders.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::pending::Pending;
use super::{Graph, Instance, Solver, Stop, Strategy};

/// Keeps the instances whose inputs have risen, and fires one at a time.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Worklist {
    /// The next in the program's own order, going back at once only for a short way. Where that order does
    /// badly, as [`Priority`](Self::Priority).
    #[default]
    ProgramOrder,
    /// The one that has waited longest.
    Fifo,
    /// The one that was woken last.
    Lifo,
    /// The first in reverse postorder of the dependency graph.
    Priority,
}

impl Strategy for Worklist {
    fn name(&self) -> &str {
        match self {
            Self::ProgramOrder => "worklist",
            Self::Fifo => "worklist-fifo",
            Self::Lifo => "worklist-lifo",
            Self::Priority => "worklist-priority",
        }
    }

    fn summary(&self) -> &str {
        match self {
            Self::ProgramOrder => "a worklist over dense arrays, in the order of the program",
            Self::Fifo => "the same with a queue",
            Self::Lifo => "the same with a stack",
            Self::Priority => "the same in reverse postorder of the dependency graph",
        }
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        match self {
            Self::Fifo => in_turn(graph, solver, graph.instances(), VecDeque::pop_front),
            Self::Lifo => in_turn(graph, solver, graph.instances(), VecDeque::pop_back),
            Self::ProgramOrder => {
                let patience = PATIENCE * graph.instances().len();
                let is_done = by_rank(graph, solver, patience, |position| Instance(position as u32), Instance::index)?;
                if is_done { Ok(()) } else { Self::Priority.solve(graph, solver) }
            }
            Self::Priority => {
                let (order, mut ranks) = (reverse_postorder(graph), vec![0_u32; graph.instance_count()]);
                (0..).zip(&order).for_each(|(position, instance)| ranks[instance.index()] = position);
                by_rank(
                    graph,
                    solver,
                    usize::MAX,
                    |position| order[position],
                    |instance| ranks[instance.index()] as usize,
                )
                .map(drop)
            }
        }
    }

    /// Later instances have no place in the program, and sorting all again would cost more than a wave.
    fn resume(&self, graph: &Graph, solver: &mut Solver<'_>, due: &[Instance]) -> Result<(), Stop> {
        in_turn(graph, solver, due, if matches!(self, Self::Lifo) { VecDeque::pop_back } else { VecDeque::pop_front })
    }
}

fn in_turn(
    graph: &Graph,
    solver: &mut Solver<'_>,
    due: &[Instance],
    take: impl Fn(&mut VecDeque<Instance>) -> Option<Instance>,
) -> Result<(), Stop> {
    let mut queued = std::mem::take(solver.marks());
    let mut queue: VecDeque<_> =
        due.iter().copied().filter(|&first| solver.is_ready(first) && !queued.put(first.index())).collect();
    while let Some(instance) = take(&mut queue) {
        queued.remove(instance.index());
        if let Some(risen) = solver.fire(instance)? {
            queue.extend(graph.readers(risen).iter().filter(|reader| !queued.put(reader.index())));
        }
    }
    *solver.marks() = queued;
    Ok(())
}

/// How many ranks a sweep goes back at once, to settle a small loop before what follows it. A longer way waits for the
/// next sweep, which batches the changes to a large one.
const SHORT_WAY: usize = 2048;

/// How many times over the program's order may wake all instances, before the dependencies are worth sorting.
const PATIENCE: usize = 12;
/// After its first rise, a cell with more readers wakes them only when a sweep ends, however often it rises in that.
const MANY_READERS: usize = 64;

/// Returns whether it got to the fixpoint before it had woken `patience` instances.
fn by_rank(
    graph: &Graph,
    solver: &mut Solver<'_>,
    mut patience: usize,
    at_rank: impl Fn(usize) -> Instance,
    rank_of: impl Fn(Instance) -> usize,
) -> Result<bool, Stop> {
    let count = graph.instances().len();
    let (mut pending, mut unfired) = (Pending::new(count), FixedBitSet::with_capacity(count));
    for position in 0..count {
        if graph.is_waiting(at_rank(position)) { unfired.insert(position) } else { pending.insert(position) }
    }
    let (mut popular, mut is_popular) = (Vec::new(), FixedBitSet::with_capacity(graph.cell_count()));
    let mut has_risen = is_popular.clone();
    loop {
        let mut from = 0;
        while let Some(position) = pending.next(from) {
            pending.remove(position);
            unfired.remove(position);
            from = position + 1;
            let Some(risen) = solver.fire(at_rank(position))? else { continue };
            let readers = graph.readers(risen);
            if readers.len() > MANY_READERS && has_risen.put(risen.index()) {
                popular.extend((!is_popular.put(risen.index())).then_some(risen));
                continue;
            }
            patience = patience.saturating_sub(readers.len());
            for woken in readers.iter().map(|&reader| rank_of(reader)) {
                pending.insert(woken);
                if woken < from && position - woken < SHORT_WAY {
                    from = woken;
                }
            }
            if patience == 0 {
                return Ok(false);
            }
        }
        for cell in popular.drain(..) {
            is_popular.remove(cell.index());
            patience = patience.saturating_sub(graph.readers(cell).len());
            graph.readers(cell).iter().for_each(|&reader| pending.insert(rank_of(reader)));
        }
        if pending.next(0).is_none() {
            if unfired.is_clear() {
                return Ok(true);
            }
            unfired.ones().for_each(|position| pending.insert(position));
        }
    }
}

/// Writers come before the readers of their cell, except round a cycle.
fn reverse_postorder(graph: &Graph) -> Vec<Instance> {
    let mut seen = FixedBitSet::with_capacity(graph.instance_count());
    let mut entered = FixedBitSet::with_capacity(graph.cell_count());
    let (mut order, mut path) = (Vec::with_capacity(graph.instances().len()), Vec::new());
    let mut rest = graph.instances().iter();
    loop {
        if let Some(&next) = rest.find(|instance| !seen.put(instance.index())) {
            let head = graph.head(next);
            if entered.put(head.index()) {
                order.push(next);
            } else {
                path.push((next, std::mem::replace(&mut rest, graph.readers(head).iter())));
            }
        } else if let Some((finished, siblings)) = path.pop() {
            order.push(finished);
            rest = siblings;
        } else {
            order.reverse();
            return order;
        }
    }
}
