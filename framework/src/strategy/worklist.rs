//! The classic worklist, in three orders.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::pending::Pending;
use super::{Graph, Instance, Solver, Stop, Strategy};

/// Keeps the instances whose inputs have risen, and fires one at a time.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Worklist {
    /// The one that has waited longest.
    #[default]
    Fifo,
    /// The one that was woken last.
    Lifo,
    /// The first in reverse postorder of the dependency graph.
    Priority,
}

impl Strategy for Worklist {
    fn name(&self) -> &str {
        match self {
            Self::Fifo => "worklist",
            Self::Lifo => "worklist-lifo",
            Self::Priority => "worklist-priority",
        }
    }

    fn summary(&self) -> &str {
        match self {
            Self::Fifo => "a queue over dense arrays, first in, first out",
            Self::Lifo => "the same with a stack",
            Self::Priority => "the same in reverse postorder of the dependency graph",
        }
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        match self {
            Self::Fifo => in_turn(graph, solver, VecDeque::pop_front),
            Self::Lifo => in_turn(graph, solver, VecDeque::pop_back),
            Self::Priority => by_rank(graph, solver),
        }
    }
}

fn in_turn(
    graph: &Graph,
    solver: &mut Solver<'_>,
    take: impl Fn(&mut VecDeque<Instance>) -> Option<Instance>,
) -> Result<(), Stop> {
    let mut queue: VecDeque<_> = graph.instances().iter().copied().filter(|&first| solver.is_ready(first)).collect();
    let mut queued = FixedBitSet::with_capacity(graph.instance_count());
    queue.iter().for_each(|instance| queued.insert(instance.index()));
    while let Some(instance) = take(&mut queue) {
        queued.remove(instance.index());
        if let Some(risen) = solver.fire(instance)? {
            queue.extend(graph.readers(risen).iter().filter(|reader| !queued.put(reader.index())));
        }
    }
    Ok(())
}

fn by_rank(graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
    let order = reverse_postorder(graph);
    let (mut rank, mut pending) = (vec![0; graph.instance_count()], Pending::new(order.len()));
    for (position, &instance) in order.iter().enumerate() {
        rank[instance.index()] = position as u32;
        pending.insert(position);
    }
    let mut from = 0;
    while let Some(position) = pending.next(from).or_else(|| pending.next(0)) {
        pending.remove(position);
        from = position + 1;
        if let Some(risen) = solver.fire(order[position])? {
            graph.readers(risen).iter().for_each(|reader| pending.insert(rank[reader.index()] as usize));
        }
    }
    Ok(())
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
