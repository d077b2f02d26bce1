//! The cells of one lattice relation, and of all that a stage sees.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Layout, Store, Value};
use crate::names::AnyNames;
use crate::rule::Node;
use crate::{AnyKey, CellName, Database, Field, Lattice, RuleName};

pub(crate) struct Table {
    pub node: Node,
    pub layout: Layout,
    pub store: Box<dyn Store>,
    /// What its keys stand for, unless they are dense ids.
    pub names: Option<AnyNames>,
    pub known_by: KnownBy,
    /// The table that this one solves again.
    pub earlier: Option<Arc<Table>>,
    /// The stage that solved it.
    pub stage: Option<usize>,
}

impl Table {
    /// A table in which every cell is top.
    pub fn new(node: Node) -> Self {
        let (store, names) = ((node.cell_type().new_store)(), (node.cell_type().new_names)());
        Self { node, layout: Layout::default(), store, names, known_by: KnownBy::default(), earlier: None, stage: None }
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
        let key = AnyKey { index: key, of: self.node.cell_type().key };
        CellName { lattice: self.node.name, key, id: self.node.id, label: None }
    }

    /// Hands over the columns of a key. A dense id is one field, an [`AnyKey`].
    pub fn with_fields<T>(&self, key: u32, take: impl FnOnce(&[Field<'_>]) -> T) -> T {
        let Some(name) = self.names.as_ref().and_then(|names| names.name(key)) else {
            let key = self.name(key).key;
            return take(&[Field::new(&key, &key)]);
        };
        take(&(self.node.cell_type().fields)(&*name).unwrap_or_else(|| vec![Field::new(&*name, &name)]))
    }

    /// A key as it stands between square brackets.
    pub fn key_text(&self, key: u32) -> String {
        self.with_fields(key, |fields| fields.iter().map(|field| format!("{field:?}")).collect::<Vec<_>>().join(", "))
    }

    /// The cells that say something, by key.
    pub fn facts(&self) -> impl Iterator<Item = (u32, &dyn Value)> {
        self.layout.cells.iter().map(|(key, slot)| (key, self.store.get(slot))).filter(|(_, value)| !value.at_top())
    }
}

/// Which `known` rules each bound comes from.
#[derive(Default)]
pub(crate) struct KnownBy {
    rules: Vec<RuleName>,
    /// By slot, a bit for each of `rules`; the last bit for all from there on. None for an earlier solve's result.
    pub needed: Vec<u64>,
}

impl KnownBy {
    /// Notes the slots that a rule has lowered, each with whether it alone gives the bound.
    pub fn note(&mut self, rule: RuleName, lowered: &[(u32, bool)], slots: u32) {
        let bit = 1 << self.rules.len().min(63);
        self.rules.push(rule);
        self.needed.resize(slots as usize, 0);
        for &(slot, is_alone) in lowered {
            self.needed[slot as usize] = if is_alone { bit } else { self.needed[slot as usize] | bit };
        }
    }

    pub fn of(&self, slot: u32) -> impl Iterator<Item = RuleName> {
        let bits = self.needed[slot as usize];
        self.rules.iter().enumerate().filter(move |(number, _)| bits >> number.min(&63) & 1 == 1).map(|(_, &rule)| rule)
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

    /// Tables that rules can fire on, and whose keys have no slots.
    pub fn copy_of_values(&self) -> Self {
        let copy = |table: &Table| Table { store: table.store.duplicate(), ..Table::new(table.node) };
        Self { solving: self.solving.par_iter().with_max_len(1).map(copy).collect(), finished: self.finished.clone() }
    }

    /// Joins in each cell of a [copy](Self::copy_of_values).
    pub fn join_all(&mut self, copy: Self) {
        let pairs = self.solving.par_iter_mut().zip(copy.solving).with_max_len(1);
        pairs.for_each(|(ours, theirs)| ours.store.join_all(theirs.store, ours.layout.first_solved));
    }

    /// Puts every cell that is solved back to bottom.
    pub fn clear(&mut self) {
        self.solving.iter_mut().for_each(|table| table.store.restart(table.layout.first_solved));
    }

    /// Ends the solving, and returns the tables that were solved. Every table keeps its number.
    pub fn freeze(&mut self) -> Vec<Arc<Table>> {
        let solved: Vec<_> = self.solving.drain(..).map(Arc::new).collect();
        self.finished.splice(..0, solved.iter().cloned());
        solved
    }
}
