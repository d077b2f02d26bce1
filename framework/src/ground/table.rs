//! The cells of one lattice relation, and of all that a stage sees.

use std::sync::Arc;

use super::{Layout, Store, Value};
use crate::rule::{Node, Storage};
use crate::{AnyKey, CellName, Database, Lattice, RuleName};

pub(crate) struct Table {
    pub node: Node,
    pub layout: Layout,
    pub store: Box<dyn Store>,
    /// For each slot of a known bound, the last rule that gave it; `None` for the result of an earlier solve.
    pub known_by: Vec<Option<RuleName>>,
    /// The table that this one solves again.
    pub earlier: Option<Arc<Table>>,
    /// The stage that solved it.
    pub stage: Option<usize>,
}

impl Table {
    /// A table in which every cell is top.
    pub fn new(node: Node) -> Self {
        let Storage::Cells { new, .. } = node.storage else { unreachable!("only lattices have cells") };
        Self { node, layout: Layout::default(), store: new(), known_by: Vec::new(), earlier: None, stage: None }
    }

    pub fn typed<V: Lattice>(&self) -> Frozen<'_, V> {
        Frozen { layout: &self.layout, values: &self.store.typed().values }
    }

    pub fn cell(&self, key: u32) -> &dyn Value {
        self.store.get(self.layout.cells.get(key))
    }

    /// The rank of each slot: its key's, or else the key itself.
    pub fn ranks(&self, database: &Database) -> impl Iterator<Item = u32> {
        let ranks = database.ranks.get(&self.name(0).key.of.id());
        let solved = (self.layout.first_solved..self.layout.len()).map(|slot| self.layout.key(slot));
        let ranked = solved.map(move |key| ranks.map_or(key, |ranks| ranks.get(key as usize).copied().unwrap_or(0)));
        std::iter::repeat_n(0, self.layout.first_solved as usize).chain(ranked)
    }

    pub fn name(&self, key: u32) -> CellName {
        let Storage::Cells { key: of, .. } = self.node.storage else { unreachable!("only lattices have cells") };
        CellName { lattice: self.node.name, key: AnyKey { index: key, of }, id: self.node.id }
    }

    /// The cells that say something, by key.
    pub fn facts(&self) -> impl Iterator<Item = (u32, &dyn Value)> {
        self.layout.cells.iter().map(|(key, slot)| (key, self.store.get(slot))).filter(|(_, value)| !value.at_top())
    }
}

/// A finished table with its type.
pub struct Frozen<'a, V> {
    layout: &'a Layout,
    values: &'a [V],
}

impl<V> Clone for Frozen<'_, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Frozen<'_, V> {}

impl<'a, V> Frozen<'a, V> {
    #[inline]
    pub fn get(self, key: u32, own: bool) -> &'a V {
        &self.values[self.layout.read(key, own) as usize]
    }
}

/// The tables that a stage solves, numbered first, and the finished ones that it reads.
#[derive(Default)]
pub(crate) struct Tables {
    pub solving: Vec<Table>,
    pub finished: Vec<Arc<Table>>,
}

impl Tables {
    #[inline]
    pub fn get(&self, table: u32) -> &Table {
        let table = table as usize;
        self.solving.get(table).unwrap_or_else(|| &self.finished[table - self.solving.len()])
    }

    #[inline]
    pub fn open(&mut self, table: u32) -> &mut Table {
        &mut self.solving[table as usize]
    }

    pub fn value(&self, (table, slot): (u32, u32)) -> &dyn Value {
        self.get(table).store.get(slot)
    }

    /// Ends the solving, and returns the tables that were solved. Every table keeps its number.
    pub fn freeze(&mut self) -> Vec<Arc<Table>> {
        let solved: Vec<_> = self.solving.drain(..).map(Arc::new).collect();
        self.finished.splice(..0, solved.iter().cloned());
        solved
    }
}
