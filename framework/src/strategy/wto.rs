//! Bourdoncle's recursive iteration over a weak topological order.
//!
//! His construction takes quadratic time on nested cycles. The same nesting is built here bottom-up with union-find,
//! as Kim, Venet and Thakur describe in "Deterministic Parallel Fixpoint Computation".

use std::collections::BinaryHeap;

use super::pending::Pending;
use super::{Cell, Graph, Instance, Solver, Stop, Strategy};
use crate::solve::Buckets;

const NONE: u32 = u32::MAX;

/// Orders cells into nested components, and repeats each until its head is stable before it goes on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wto;

impl Strategy for Wto {
    fn name(&self) -> &str {
        "wto"
    }

    fn summary(&self) -> &str {
        "Bourdoncle's weak topological order, inner cycles first"
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        let Order { instances, component_end } = Order::new(graph);
        let (mut rank, mut pending) = (vec![0; graph.instance_count()], Pending::new(instances.len()));
        for (position, instance) in instances.iter().enumerate() {
            rank[instance.index()] = position as u32;
            pending.insert(position);
        }
        // The writers of enclosing components' heads that have been woken, innermost on top.
        let (mut from, mut again) = (0, BinaryHeap::<(usize, std::cmp::Reverse<usize>)>::new());
        loop {
            let ahead = pending.next(from);
            let end = |position: usize| component_end[graph.head(instances[position]).index()] as usize;
            let position = match (again.peek(), ahead) {
                (Some(&(_, std::cmp::Reverse(head))), _) if ahead.is_none_or(|ahead| ahead >= end(head)) => {
                    again.pop();
                    from = from.min(head);
                    continue;
                }
                (_, Some(position)) => position,
                (_, None) => return Ok(()),
            };
            pending.remove(position);
            from = position + 1;
            for reader in solver.fire(instances[position])?.map_or(&[][..], |risen| graph.readers(risen)) {
                let woken = rank[reader.index()] as usize;
                if woken < from && pending.next(woken) != Some(woken) {
                    again.push((usize::MAX - end(woken), std::cmp::Reverse(woken)));
                }
                pending.insert(woken);
            }
        }
    }
}

struct Order {
    /// The writers of each cell, with the cells in weak topological order.
    instances: Vec<Instance>,
    /// By cell, the position in `instances` after the component that it heads.
    component_end: Vec<u32>,
}

impl Order {
    fn new(graph: &Graph) -> Self {
        let cells = graph.cell_count();
        let search = Search::new(graph);
        let enclosing = search.nest();
        let by_head = search.postorder.iter().rev().map(|&cell| (enclosing[cell as usize].min(cells as u32), cell));
        let members = Buckets::new(cells + 1, by_head);

        let mut order = Self { instances: Vec::new(), component_end: vec![0; cells] };
        let mut path = vec![(NONE, members.get(cells as u32).iter())];
        while let Some((head, rest)) = path.last_mut() {
            if let Some(&cell) = rest.next() {
                order.instances.extend(graph.writers(Cell(cell)));
                path.push((cell, members.get(cell).iter()));
            } else {
                if let Some(end) = order.component_end.get_mut(*head as usize) {
                    *end = order.instances.len() as u32;
                }
                path.pop();
            }
        }
        order
    }
}

/// A depth-first search of the cells, with its edges sorted by kind.
struct Search {
    preorder: Vec<u32>,
    postorder: Vec<u32>,
    parent: Vec<u32>,
    /// The sources of the edges back to each cell.
    back: Buckets<u32>,
    /// Forward and cross edges, under the lowest common ancestor of their ends.
    other: Buckets<(u32, u32)>,
}

impl Search {
    fn new(graph: &Graph) -> Self {
        let cells = graph.cell_count();
        let (mut preorder, mut postorder, mut parent) = (Vec::new(), Vec::new(), vec![NONE; cells]);
        let (mut back, mut other, mut path) = (Vec::new(), Vec::new(), Vec::new());
        let (mut seen, mut on_path, mut ancestors) = (vec![false; cells], vec![false; cells], Sets::new(cells));
        for root in graph.cells() {
            let mut next = (!seen[root.index()]).then_some(root);
            while next.is_some() || !path.is_empty() {
                if let Some(cell) = next.take() {
                    (seen[cell.index()], on_path[cell.index()]) = (true, true);
                    preorder.push(cell.0);
                    path.push((cell.0, graph.readers(cell).iter()));
                }
                let (cell, readers) = path.last_mut().expect("just entered or not empty");
                let cell = *cell;
                match readers.next().map(|&reader| graph.head(reader)) {
                    Some(to) if !seen[to.index()] => (parent[to.index()], next) = (cell, Some(to)),
                    Some(to) if on_path[to.index()] => back.push((to.0, cell)),
                    Some(to) => {
                        let common = ancestors.find(to.0);
                        other.extend(on_path[common as usize].then_some((common, (cell, to.0))));
                    }
                    None => {
                        path.pop();
                        on_path[cell as usize] = false;
                        postorder.push(cell);
                        ancestors.0[cell as usize] = path.last().map_or(cell, |above| above.0);
                    }
                }
            }
        }
        let (back, other) = (Buckets::new(cells, back.into_iter()), Buckets::new(cells, other.into_iter()));
        Self { preorder, postorder, parent, back, other }
    }

    /// The head of the smallest component round each cell, itself aside.
    fn nest(&self) -> Vec<u32> {
        let cells = self.parent.len();
        let (mut enclosing, mut components) = (vec![NONE; cells], Sets::new(cells));
        // Linked lists of the forward and cross edges into each component.
        let (mut first, mut entries) = (vec![NONE; cells], Vec::new());
        for &head in self.preorder.iter().rev() {
            for &(from, to) in self.other.get(head) {
                let list = &mut first[components.find(to) as usize];
                entries.push((from, std::mem::replace(list, entries.len() as u32)));
            }
            let mut pending = self.back.get(head).to_vec();
            while let Some(cell) = pending.pop() {
                let member = components.find(cell);
                if member != head {
                    (enclosing[member as usize], components.0[member as usize]) = (head, head);
                    let list = std::iter::successors(entries.get(first[member as usize] as usize), |entry| {
                        entries.get(entry.1 as usize)
                    });
                    pending.extend(list.map(|entry| entry.0).chain([self.parent[member as usize]]));
                }
            }
        }
        enclosing
    }
}

/// Disjoint sets, each named by its root.
struct Sets(Vec<u32>);

impl Sets {
    fn new(len: usize) -> Self {
        Self((0..len as u32).collect())
    }

    fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            (self.0[member as usize], member) = (grandparent, grandparent);
        }
        member
    }
}
