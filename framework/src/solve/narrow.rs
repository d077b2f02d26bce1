//! Narrowing that does not depend on the order of firings.
//!
//! A solution is at or above the least fixpoint of the rules without widening, and so is what those rules give on it.
//! That is therefore a bound for each widened cell, and the stage can be solved again below these bounds.

use hashbrown::HashMap;

use super::{Cell, Graph, applies};
use crate::ground::{Tables, Value};

/// Caps each widened cell at what its rules give. If that lowers any, puts all cells back to bottom and returns true.
pub(super) fn tighten(graph: &Graph, tables: &mut Tables) -> bool {
    let mut exact = HashMap::<Cell, Option<Box<dyn Value>>>::new();
    for instance in graph.all() {
        let bound = graph.bound(instance);
        let (table, slot) = bound.at(0);
        if tables.get(table).store.is_widened(slot) {
            let joined = exact.entry(graph.head(instance)).or_default();
            match (applies(graph, tables, instance).then(|| bound.evaluate(tables)).flatten(), &mut *joined) {
                (Some(value), Some(joined)) => _ = joined.absorb(&*value),
                (Some(value), None) => *joined = Some(value),
                (None, _) => {}
            }
        }
    }
    let is_lower = |(&cell, value): (&Cell, &Option<Box<dyn Value>>)| {
        value.as_ref().is_some_and(|value| !tables.value(graph.place(cell)).below(&**value))
    };
    if !exact.iter().any(is_lower) {
        return false;
    }
    for (cell, value) in exact {
        let (table, slot) = graph.place(cell);
        tables.open(table).store.cap(slot, value.as_deref());
    }
    tables.clear();
    true
}
