//! Top-down solving.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::{Cell, Graph, Instance, Solver, Stop, Strategy};

/// Starts from the cell that is asked for, or from each in turn, and solves only what that depends on. What an
/// instance reads is not asked for until its guards hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand;

impl Strategy for Demand {
    fn name(&self) -> &str {
        "demand"
    }

    fn summary(&self) -> &str {
        "top-down, from each cell to what it depends on"
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        let mut search = Search {
            graph,
            wanted: FixedBitSet::with_capacity(graph.cell_count()),
            due: FixedBitSet::with_capacity(graph.instance_count()),
            work: VecDeque::new(),
        };
        match solver.goal() {
            Some(goal) => search.settle(goal, solver),
            None => graph.cells().try_for_each(|cell| search.settle(cell, solver)),
        }
    }
}

struct Search<'a> {
    graph: &'a Graph,
    wanted: FixedBitSet,
    due: FixedBitSet,
    /// Descent works at the back, as a stack. Instances to fire again wait at the front until it is over.
    work: VecDeque<Instance>,
}

impl Search<'_> {
    fn settle(&mut self, cell: Cell, solver: &mut Solver<'_>) -> Result<(), Stop> {
        let graph = self.graph;
        self.want(cell);
        while let Some(&instance) = self.work.back() {
            let descends = !solver.is_top(graph.head(instance))
                && (graph.guards(instance).any(|guard| self.want(guard))
                    || solver.is_ready(instance) && graph.reads(instance).any(|read| self.want(read)));
            if descends {
                continue;
            }
            self.work.pop_back();
            self.due.remove(instance.index());
            for &reader in solver.fire(instance)?.map_or(&[][..], |risen| graph.readers(risen)) {
                if self.wanted[graph.head(reader).index()] && !self.due.put(reader.index()) {
                    self.work.push_front(reader);
                }
            }
        }
        Ok(())
    }

    /// Returns whether the cell is new.
    fn want(&mut self, cell: Cell) -> bool {
        let is_new = !self.wanted.put(cell.index());
        if is_new {
            self.work.extend(self.graph.writers(cell).iter().filter(|writer| !self.due.put(writer.index())));
        }
        is_new
    }
}
