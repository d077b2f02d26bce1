//! ascent solves the lattices.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use ascent::ascent_run;
use smallvec::SmallVec;

use super::{Cell, Graph, Instance, Solver, Stop, Strategy};
use crate::ground::{Inputs, Value};

/// Semi-naive evaluation by ascent, with cells as one of its lattices.
///
/// ascent reorders only the first two clauses of a rule, so every rule is cut into two-clause joins: each risen cell
/// is joined with its readers into their `inputs`, and each instance whose inputs rose contributes to its head.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seminaive;

impl Strategy for Seminaive {
    fn name(&self) -> &str {
        "seminaive"
    }

    fn summary(&self) -> &str {
        "ascent solves the lattices, in two-clause joins"
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        let mut edges = Vec::new();
        for cell in graph.cells() {
            edges.extend(graph.readers(cell).iter().map(|&reader| (cell, reader)));
        }
        let first = graph.instances().iter().map(|&instance| (instance, Risen::default())).collect();
        let state = RefCell::new((solver, Ok(())));
        ascent_run! {
            relation reads(Cell, Instance) = edges;
            lattice inputs(Instance, Risen) = first;
            lattice holds(Cell, Risen);

            inputs(instance, value.clone()) <-- holds(cell, value), reads(cell, instance);
            holds(graph.head(*instance), value) <--
                inputs(instance, risen), if let Some(value) = apply(graph, &mut state.borrow_mut(), *instance, risen);
        };
        state.into_inner().1
    }
}

/// What an instance contributes, given ascent's view of its inputs.
fn apply(
    graph: &Graph,
    (solver, outcome): &mut (&mut Solver<'_>, Result<(), Stop>),
    instance: Instance,
    risen: &Risen,
) -> Option<Risen> {
    let head = graph.head(instance);
    if outcome.is_err() || !solver.is_ready(instance) {
        return None;
    }
    *outcome = solver.step(instance);
    outcome.as_ref().ok()?;
    let (bound, tables) = (graph.bound(instance), solver.tables());
    let reads = bound.reads();
    // ascent has no row for a cell that has not risen; the table has its first value. Nor can it reduce one.
    let read = |position| {
        let is_mirrored = !tables.get(reads.at(position).0).store.is_reduced();
        let mirrored = risen.get(Cell(reads.cells[position])).filter(|_| is_mirrored);
        mirrored.unwrap_or_else(|| tables.value(reads.at(position)))
    };
    let values: SmallVec<[_; 4]> = (0..reads.cells.len()).map(read).collect();
    let mut value = bound.rule.body.evaluate(bound.row, Inputs::given(&values))?;
    drop(values);
    let place = graph.place(head);
    tables.get(place.0).store.round_up(place.1, &mut *value);
    // The table mirrors ascent's lattice, for the counts, the budget and the result.
    let rose = solver.join(instance, &*value).map_err(|stop| *outcome = Err(stop)).ok()?;
    rose.map(|_| Risen([(head, Rc::from(solver.tables().value(place).duplicate()))].into_iter().collect()))
}

/// The values of some cells, joined cell by cell.
#[derive(Clone, Default)]
struct Risen(SmallVec<[(Cell, Rc<dyn Value>); 1]>);

impl Risen {
    fn get(&self, cell: Cell) -> Option<&dyn Value> {
        self.0.iter().find(|entry| entry.0 == cell).map(|entry| &*entry.1)
    }

    fn below(&self, other: &Self) -> bool {
        self.0.iter().all(|(cell, value)| other.get(*cell).is_some_and(|theirs| value.below(theirs)))
    }
}

impl ascent::Lattice for Risen {
    fn join_mut(&mut self, other: Self) -> bool {
        other.0.into_iter().fold(false, |changed, (cell, theirs)| {
            let Some((_, ours)) = self.0.iter_mut().find(|entry| entry.0 == cell) else {
                self.0.push((cell, theirs));
                return true;
            };
            let mut joined = ours.duplicate();
            let rose = joined.absorb(&*theirs);
            *ours = Rc::from(joined);
            changed | rose
        })
    }

    fn meet_mut(&mut self, _: Self) -> bool {
        unreachable!("ascent only joins")
    }
}

impl PartialEq for Risen {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl Eq for Risen {}

impl PartialOrd for Risen {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let (below, above) = (self.below(other), other.below(self));
        (below || above).then(|| above.cmp(&below))
    }
}

/// ascent hashes whole rows. Their keys tell them apart.
impl Hash for Risen {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
