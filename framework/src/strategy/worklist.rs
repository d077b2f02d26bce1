//! The classic worklist, in four orders.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::sweep::{Order, Sweep};
use super::{Graph, Instance, Solver, Stop, Strategy, program_order};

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
            Self::Fifo | Self::Lifo => self.resume(graph, solver, graph.instances()),
            Self::ProgramOrder if program_order::solve(graph, solver)? => Ok(()),
            Self::ProgramOrder | Self::Priority => by_priority(graph, solver),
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

struct Sorted {
    instances: Vec<Instance>,
    ranks: Vec<u32>,
}

impl Order for Sorted {
    #[inline]
    fn at(&self, rank: usize) -> Instance {
        self.instances[rank]
    }

    #[inline]
    fn rank(&self, instance: Instance) -> Option<usize> {
        Some(self.ranks[instance.index()] as usize)
    }
}

fn by_priority(graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
    let (instances, mut ranks) = (reverse_postorder(graph), vec![0; graph.instance_count()]);
    (0..).zip(&instances).for_each(|(rank, instance)| ranks[instance.index()] = rank);
    program_order::alone(Sweep::new(graph, Sorted { instances, ranks }), solver, usize::MAX).map(drop)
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
