//! Checks that stand apart from every strategy: that rules are monotone, and that a solution satisfies them.

use fixedbitset::FixedBitSet;

use super::{Cell, Graph, Instance};
use crate::ground::{TOP, Table, Tables, Value};
use crate::{CellName, Error, Evaluation};

pub(super) fn cell_name(graph: &Graph, tables: &Tables, cell: Cell) -> Box<CellName> {
    let (table, slot) = graph.place(cell);
    let (table, key) = (tables.get(table), tables.get(table).layout.key(slot));
    // A cell's name can be copied, and the names of its lattice end with the solve that has failed.
    let label = table.names.is_some().then(|| &*table.key_text(key).leak());
    Box::new(CellName { label, ..table.name(key) })
}

/// What an instance gives for the cells as they stand, widened. Guards are not looked at.
pub(crate) fn contribution(graph: &Graph, tables: &Tables, instance: Instance) -> Option<Box<dyn Value>> {
    let bound = graph.bound(instance);
    let (table, slot) = bound.at(0);
    let mut value = bound.evaluate(tables)?;
    tables.get(table).store.round_up(slot, &mut *value);
    Some(value)
}

/// Whether an instance has a head to write and its guards hold, judged from the values alone.
pub(crate) fn applies(graph: &Graph, tables: &Tables, instance: Instance) -> bool {
    let bound = graph.bound(instance);
    bound.at(0).1 != TOP && (1..=bound.rule.guards).all(|guard| tables.value(bound.at(guard)).at_top())
}

/// The instances that would still raise their heads, each with what it gives.
fn unsatisfied(graph: &Graph, tables: &Tables) -> impl Iterator<Item = (Instance, Box<dyn Value>)> {
    graph.all().filter(|&instance| applies(graph, tables, instance)).filter_map(|instance| {
        let value = contribution(graph, tables, instance)?;
        let (table, slot) = graph.bound(instance).at(0);
        (!tables.get(table).store.absorbs(slot, &*value)).then_some((instance, value))
    })
}

pub(super) fn recheck(graph: &Graph, tables: &Tables) -> Result<(), Error> {
    let Some((instance, gives)) = unsatisfied(graph, tables).next() else { return Ok(()) };
    let head = graph.head(instance);
    Err(Error::NotAFixpoint {
        rule: graph.locate(instance).0.name,
        cell: cell_name(graph, tables, head),
        gives: format!("{gives:?}").into(),
        holds: format!("{:?}", tables.value(graph.place(head))).into(),
    })
}

/// After a stop, sets each unsettled cell and all that depend on it to their bounds. Returns how many, by table.
pub(super) fn give_up(graph: &Graph, tables: &mut Tables) -> Vec<usize> {
    let mut pending: Vec<_> = unsatisfied(graph, tables).map(|(instance, _)| graph.head(instance)).collect();
    let (mut seen, mut counts) = (FixedBitSet::with_capacity(graph.cell_count()), vec![0; tables.solving.len()]);
    while let Some(cell) = pending.pop() {
        let (number, slot) = graph.place(cell);
        let table = tables.open(number);
        if slot != TOP && !table.store.get(slot).at_top() && !seen.put(cell.index()) {
            table.store.copy(table.layout.bound(slot), slot);
            counts[number as usize] += usize::from(table.layout.cells.get(table.layout.key(slot)) == slot);
            pending.extend(graph.readers(cell).iter().map(|&reader| graph.head(reader)));
        }
    }
    counts
}

/// Sets every cell to its bound, since instances are missing. Returns how many, by table.
pub(super) fn give_up_all(tables: &mut Tables) -> Vec<usize> {
    let give_up = |Table { layout, store, .. }: &mut Table| {
        let slots = layout.first_solved..layout.len();
        slots.clone().for_each(|slot| store.copy(layout.bound(slot), slot));
        store.copy(TOP, layout.rest());
        slots.filter(|&slot| layout.cells.get(layout.key(slot)) == slot).count().max(layout.covers_all.into())
    };
    tables.solving.iter_mut().map(give_up).collect()
}

struct Firing {
    inputs: Vec<Box<dyn Value>>,
    result: Option<Box<dyn Value>>,
}

/// Remembers each instance's last firing. Cells only rise, so the next result must not be lower.
#[derive(Default)]
pub(super) struct Watch(Vec<Option<Firing>>);

impl Watch {
    /// Starts to watch the instances that are new.
    pub fn extend(&mut self, graph: &Graph, tables: &Tables) {
        self.0.extend(graph.all().skip(self.0.len()).map(|instance| Self::firing(graph, tables, instance)));
    }

    pub fn observe_all(mut self, graph: &Graph, tables: &Tables) -> Result<(), Error> {
        graph.all().try_for_each(|instance| self.observe(graph, tables, instance))
    }

    fn firing(graph: &Graph, tables: &Tables, instance: Instance) -> Option<Firing> {
        let bound = graph.bound(instance);
        let reads = bound.reads();
        // A reduction may write a larger value in a smaller form.
        let is_comparable = reads.columns.iter().all(|column| !tables.get(column.table).store.is_reduced());
        (!reads.cells.is_empty() && bound.at(0).1 != TOP && is_comparable).then(|| Firing {
            inputs: (0..reads.cells.len()).map(|position| tables.value(reads.at(position)).duplicate()).collect(),
            result: contribution(graph, tables, instance),
        })
    }

    pub fn observe(&mut self, graph: &Graph, tables: &Tables, instance: Instance) -> Result<(), Error> {
        let (Some(before), Some(now)) = (&mut self.0[instance.index()], Self::firing(graph, tables, instance)) else {
            return Ok(());
        };
        let rose = match (&before.result, &now.result) {
            (Some(before), Some(now)) => before.below(&**now),
            (before, _) => before.as_ref().is_none_or(|before| before.at_bottom()),
        };
        if rose {
            *before = now;
            return Ok(());
        }
        let inputs = |firing: &Firing| format!("{:?}", firing.inputs);
        let result =
            |firing: &Firing| firing.result.as_ref().map_or("nothing".to_owned(), |value| format!("{value:?}"));
        Err(Error::NotMonotone {
            rule: graph.locate(instance).0.name,
            cell: cell_name(graph, tables, graph.head(instance)),
            smaller: Box::new(Evaluation { inputs: inputs(before), result: result(before) }),
            larger: Box::new(Evaluation { inputs: inputs(&now), result: result(&now) }),
        })
    }
}
