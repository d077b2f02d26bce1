//! Finds cycles of cells: where widening is needed, and where copies make cells equal.

use fixedbitset::FixedBitSet;

use super::{Cell, Graph};
use crate::Widening;
use crate::ground::{Linked, Tables};

const DONE: u32 = u32::MAX;

/// The cells among `candidates` that have very many writers.
pub(super) fn crowded(rules: &[Linked], candidates: &FixedBitSet) -> Vec<u32> {
    if candidates.is_clear() {
        return Vec::new();
    }
    let mut writers = vec![0_u16; candidates.maximum().map_or(0, |last| last + 1)];
    let heads = rules.iter().filter(|rule| rule.can_climb).flat_map(Linked::rows).map(|row| row[0] as usize);
    heads.filter(|&head| candidates[head]).for_each(|head| writers[head] = writers[head].saturating_add(1));
    candidates.ones().filter(|&cell| u32::from(writers[cell]) > Widening::CROWD).map(|cell| cell as u32).collect()
}

/// The cells, among those that `roots` reach, on a cycle within the lattices that can climb.
///
/// A cycle through a lattice of finite height stops by itself.
pub(super) fn on_climbing_cycles(graph: &Graph, tables: &Tables, roots: &FixedBitSet) -> FixedBitSet {
    let mut can_climb = FixedBitSet::with_capacity(graph.cell_count());
    for (table, &base) in tables.solving.iter().zip(graph.bases()).filter(|(table, _)| !table.store.finite_height()) {
        can_climb.insert_range(base as usize..(base + table.store.len()) as usize);
    }
    let roots = roots.intersection(&can_climb).map(|root| root as u32);
    on_cycles(graph.cell_count(), |cell| written_from(graph, cell).filter(|&head| can_climb[head as usize]), roots)
}

/// Those of a few cells that lie on any cycle, be it through a guard or a finite lattice.
///
/// Such a cycle ends by itself, but may take a round for each writer, as a state machine's does.
pub(super) fn on_any_cycle(graph: &Graph, mut cells: Vec<u32>) -> Vec<u32> {
    // Most such cycles are short, while the component that they lie in is most of the graph.
    let (mut steps_left, mut seen) = (graph.cell_count(), FixedBitSet::with_capacity(graph.cell_count()));
    let mut all = None;
    let roots = cells.clone();
    cells.retain(|&cell| {
        comes_back(graph, cell, &mut seen, &mut steps_left).unwrap_or_else(|| {
            let search = || on_cycles(graph.cell_count(), |cell| written_from(graph, cell), roots.iter().copied());
            all.get_or_insert_with(search)[cell as usize]
        })
    });
    cells
}

/// Searches breadth first, and leaves `seen` clear. `None` if the steps run out.
fn comes_back(graph: &Graph, start: u32, seen: &mut FixedBitSet, steps_left: &mut usize) -> Option<bool> {
    let (mut met, mut next) = (vec![start], 0);
    while let Some(&cell) = met.get(next).filter(|_| !seen[start as usize] && *steps_left > 0) {
        met.extend(written_from(graph, cell).filter(|&head| !seen.put(head as usize)));
        *steps_left = steps_left.saturating_sub(graph.readers(Cell(cell)).len());
        next += 1;
    }
    let is_back = seen[start as usize];
    met.iter().for_each(|&cell| seen.remove(cell as usize));
    (is_back || next == met.len()).then_some(is_back)
}

fn written_from(graph: &Graph, cell: u32) -> impl Iterator<Item = u32> {
    graph.readers(Cell(cell)).iter().map(|&reader| graph.head(reader).0)
}

fn on_cycles<I: Iterator<Item = u32>>(
    cells: usize,
    neighbours: impl Fn(u32) -> I,
    roots: impl Iterator<Item = u32>,
) -> FixedBitSet {
    let mut found = FixedBitSet::with_capacity(cells);
    for_each_cycle(cells, neighbours, roots, |members| found.extend(members.iter().map(|&member| member as usize)));
    found
}

/// Reports each strongly connected component with a cycle that `roots` reach. This is Tarjan's algorithm with an
/// explicit stack.
pub(super) fn for_each_cycle<I: Iterator<Item = u32>>(
    cells: usize,
    neighbours: impl Fn(u32) -> I,
    roots: impl Iterator<Item = u32>,
    mut report: impl FnMut(&[u32]),
) {
    let (mut low, mut component, mut path) = (vec![0_u32; cells], Vec::new(), Vec::new());
    for root in roots {
        let mut next = (low[root as usize] == 0).then_some(root);
        while next.is_some() || !path.is_empty() {
            if let Some(cell) = next.take() {
                component.push(cell);
                low[cell as usize] = component.len() as u32;
                path.push((cell, component.len(), neighbours(cell).peekable(), false));
            }
            let (cell, depth, rest, meets_itself) = path.last_mut().expect("just entered or not empty");
            let (cell, depth) = (*cell as usize, *depth);
            if let Some(&neighbour) = rest.peek() {
                if low[neighbour as usize] == 0 {
                    next = Some(neighbour);
                } else {
                    rest.next();
                    low[cell] = low[cell].min(low[neighbour as usize]);
                    *meets_itself |= neighbour as usize == cell;
                }
                continue;
            }
            if low[cell] as usize == depth {
                if component.len() > depth || *meets_itself {
                    report(&component[depth - 1..]);
                }
                component.drain(depth - 1..).for_each(|member| low[member as usize] = DONE);
            }
            path.pop();
        }
    }
}
