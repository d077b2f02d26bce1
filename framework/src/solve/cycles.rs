//! Finds the cells where widening is needed.

use fixedbitset::FixedBitSet;

use super::Buckets;
use crate::ground::Linked;

const DONE: u32 = u32::MAX;

/// The cells, among those that `roots` reach, on a cycle of value reads within the tables that `can_climb`.
///
/// A cycle through a lattice of finite height stops by itself. This is Tarjan's algorithm with an explicit stack.
pub(crate) fn cells_on_cycles(
    rules: &[Linked],
    cells: usize,
    can_climb: impl Fn(u32) -> bool,
    roots: impl Iterator<Item = u32>,
) -> FixedBitSet {
    let mut edges = Vec::new();
    for rule in rules.iter().filter(|rule| can_climb(rule.columns[0].table)) {
        let width = rule.columns.len();
        for position in (1 + rule.guards..width).filter(|&position| can_climb(rule.columns[position].table)) {
            let pairs = rule.cells.chunks_exact(width).map(|row| (row[0], row[position]));
            edges.extend(pairs.filter(|&(head, read)| head != rule.columns[0].base && (read as usize) < cells));
        }
    }
    let inputs = Buckets::new(cells, edges.iter().copied());

    let mut on_cycle = FixedBitSet::with_capacity(cells);
    let (mut low, mut component, mut path) = (vec![0_u32; cells], Vec::new(), Vec::new());
    for root in roots {
        let mut next = (low[root as usize] == 0).then_some(root);
        while next.is_some() || !path.is_empty() {
            if let Some(cell) = next.take() {
                component.push(cell);
                low[cell as usize] = component.len() as u32;
                path.push((cell, component.len(), inputs.get(cell).iter()));
            }
            let (cell, depth, rest) = path.last_mut().expect("just entered or not empty");
            let (cell, depth) = (*cell as usize, *depth);
            if let Some(&input) = rest.as_slice().first() {
                if low[input as usize] == 0 {
                    next = Some(input);
                } else {
                    rest.next();
                    low[cell] = low[cell].min(low[input as usize]);
                    on_cycle.set(cell, on_cycle[cell] || input as usize == cell);
                }
                continue;
            }
            path.pop();
            if low[cell] as usize == depth {
                let is_cycle = component.len() > depth;
                for member in component.drain(depth - 1..) {
                    low[member as usize] = DONE;
                    on_cycle.set(member as usize, is_cycle || on_cycle[member as usize]);
                }
            }
        }
    }
    on_cycle
}
