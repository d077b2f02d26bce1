//! Finds cycles of cells: where widening is needed, and where copies make cells equal.

use fixedbitset::FixedBitSet;

use super::Buckets;
use crate::ground::Linked;

const DONE: u32 = u32::MAX;
/// With fewer writers, a round for each costs little.
const CROWD: u32 = 256;

/// The cells, among those that `roots` reach, on a cycle of value reads within the tables that `can_climb`.
///
/// A cycle through a lattice of finite height stops by itself.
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
    let mut on_cycle = FixedBitSet::with_capacity(cells);
    for_each_cycle(cells, edges.iter().copied(), roots, |members| {
        members.iter().for_each(|&member| on_cycle.insert(member as usize))
    });
    on_cycle
}

/// The cells among `roots` that have very many writers and lie on any cycle, be it through a guard or a finite lattice.
///
/// Such a cycle ends by itself, but may take a round for each writer, as a state machine's does.
pub(crate) fn crowded_cells_on_cycles(rules: &[Linked], cells: usize, roots: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut writers = vec![0_u32; cells];
    let climbing = rules.iter().filter(|rule| rule.can_climb).flat_map(Linked::rows);
    climbing.for_each(|row| writers[row[0] as usize] += 1);
    let mut crowded: Vec<_> = roots.filter(|&root| writers[root as usize] > CROWD).collect();
    if !crowded.is_empty() {
        let writing = rules.iter().flat_map(|rule| rule.rows().filter(|row| row[0] != rule.columns[0].base));
        let reads = writing.flat_map(|row| row[1..].iter().map(|&read| (row[0], read)));
        let (edges, mut on_cycle) = (reads.filter(|edge| (edge.1 as usize) < cells), FixedBitSet::with_capacity(cells));
        for_each_cycle(cells, edges, crowded.iter().copied(), |members| {
            on_cycle.extend(members.iter().map(|&member| member as usize))
        });
        crowded.retain(|&cell| on_cycle[cell as usize]);
    }
    crowded
}

/// Reports each strongly connected component with a cycle that `roots` reach. This is Tarjan's algorithm with an
/// explicit stack.
pub(super) fn for_each_cycle(
    cells: usize,
    edges: impl Iterator<Item = (u32, u32)> + Clone,
    roots: impl Iterator<Item = u32>,
    mut report: impl FnMut(&[u32]),
) {
    let inputs = Buckets::new(cells, edges);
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
                }
                continue;
            }
            path.pop();
            if low[cell] as usize == depth {
                if component.len() > depth || inputs.get(cell as u32).contains(&(cell as u32)) {
                    report(&component[depth - 1..]);
                }
                component.drain(depth - 1..).for_each(|member| low[member as usize] = DONE);
            }
        }
    }
}
