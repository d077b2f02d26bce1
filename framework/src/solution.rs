//! The result of a solve.

use std::any::TypeId;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

use hashbrown::HashSet;

use crate::explain::Explainer;
use crate::ground::{Table, Value};
use crate::lattice::State;
use crate::names::Names;
use crate::rule::Node;
use crate::statistics::{Precision, StageStatistics};
use crate::{Database, Handle, Key, Lattice, LatticeRelation, Name, Relation};

/// The least fixpoint of a program, or a sound approximation of it if the budget ran out.
pub struct Solution {
    pub(crate) database: Database,
    pub(crate) statistics: Vec<StageStatistics>,
    /// By stage.
    pub(crate) systems: Vec<Option<Explainer>>,
}

impl fmt::Debug for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution")
            .field("stages", &self.statistics.len())
            .field("given_up", &self.given_up())
            .finish_non_exhaustive()
    }
}

impl Solution {
    /// The cells of a lattice. If nothing needed it, all are top.
    pub fn cells<L: LatticeRelation>(&self) -> Cells<L> {
        let table = self.database.tables.get(&TypeId::of::<L>()).cloned();
        Cells { table: table.unwrap_or_else(|| Arc::new(Table::new(Node::lattice::<L>()))), lattice: PhantomData }
    }

    /// The rows of a plain relation, if it was given or something needed it.
    pub fn rows<R: Relation>(&self) -> Option<&[R::Row]> {
        self.database.rows::<R>()
    }

    /// The cost of each stage, in the order of the schedule.
    pub fn statistics(&self) -> &[StageStatistics] {
        &self.statistics
    }

    /// How many cells fell back to their known bounds because the budget ran out.
    pub fn given_up(&self) -> usize {
        self.statistics.iter().flat_map(|stage| &stage.lattices).map(|lattice| lattice.given_up).sum()
    }

    /// How many cells of the lattice with this name were deduced to be below their known bounds.
    pub fn fact_count(&self, lattice: &str) -> usize {
        let deduced = |table: &Table| {
            let first = table.earlier.as_deref().unwrap_or(table);
            table.facts().filter(|(key, value)| !value.equals(first.store.get(first.layout.known.get(*key)))).count()
        };
        self.tables_named(lattice).map(deduced).sum()
    }

    /// A hash of the lattice with this name, as its cells print. Solves by the same binary can be compared by it.
    pub fn fingerprint(&self, lattice: &str) -> u64 {
        // Names are numbered as a strategy meets them, so neither their numbers nor their order may count.
        let hash = |table: &Table, key, value: &dyn Value| {
            let mut hasher = DefaultHasher::new();
            (table.key_text(key), format!("{value:?}")).hash(&mut hasher);
            hasher.finish()
        };
        let tables = self.tables_named(lattice);
        let hashes = tables.flat_map(|table| table.facts().map(move |(key, value)| hash(table, key, value)));
        hashes.fold(0, u64::wrapping_add)
    }

    /// Whether every cell is at or below the same cell of `other`. Two solutions are equal if this holds both ways.
    pub fn is_below(&self, other: &Self) -> bool {
        other.database.tables.iter().all(|(id, theirs)| {
            let ours = self.database.tables.get(id);
            let here = |ours: &Table, key| match (&ours.names, &theirs.names) {
                (Some(ours), Some(theirs)) => ours.translate(theirs, key),
                _ => key,
            };
            theirs.facts().all(|(key, value)| ours.is_some_and(|ours| ours.cell(here(ours, key)).below(value)))
        })
    }

    /// Holds each cell of the lattice with this name against the same cell of `other`.
    pub fn precision(&self, other: &Self, lattice: &str) -> Precision {
        let mut counts = Precision::default();
        for ours in self.tables_named(lattice) {
            let unsolved = Table::new(ours.node);
            let theirs = other.database.tables.get(&ours.node.id).map_or(&unsolved, |table| table);
            let in_theirs = |key| match (&theirs.names, &ours.names) {
                (Some(theirs), Some(ours)) => theirs.translate(ours, key),
                _ => key,
            };
            let in_ours = |key| match (&ours.names, &theirs.names) {
                (Some(ours), Some(theirs)) => ours.translate(theirs, key),
                _ => key,
            };
            let mut pairs: HashSet<_> = ours.layout.cells.iter().map(|(key, _)| (key, in_theirs(key))).collect();
            pairs.extend(theirs.layout.cells.iter().map(|(key, _)| (in_ours(key), key)));
            for (one, other) in pairs.into_iter().map(|(here, there)| (ours.cell(here), theirs.cell(there))) {
                match (one.below(other), other.below(one)) {
                    (true, true) => {}
                    (true, false) => counts.more += 1,
                    (false, true) => counts.less += 1,
                    (false, false) => counts.incomparable += 1,
                }
            }
        }
        counts
    }

    fn tables_named(&self, lattice: &str) -> impl Iterator<Item = &Table> {
        let tables = self.database.tables.values().filter(|table| table.node.name == lattice);
        let mut named: Vec<&Table> = tables.map(|table| &**table).collect();
        named.sort_by_key(|table| table.stage);
        named.into_iter()
    }
}

/// The final cells of one lattice, indexed by key.
pub struct Cells<L> {
    table: Arc<Table>,
    lattice: PhantomData<fn() -> L>,
}

impl<L: LatticeRelation> Cells<L> {
    /// A cell's known bound and its value.
    pub fn state(&self, key: impl Into<L::Key>) -> State<L::Value> {
        let key = key.into();
        let first = self.table.earlier.as_deref().unwrap_or(&self.table);
        let mut state = State::new(first.store.get(first.layout.known.get(key.index())).typed::<L::Value>().clone());
        state.assume(&self[key]);
        state
    }

    /// The cells that are not top, by rising key. Under `cover name[..]`, only those that a rule mentions.
    pub fn iter(&self) -> impl Iterator<Item = (L::Key, &L::Value)> {
        let values = &self.table.store.typed::<L::Value>().values;
        let cells = self.table.layout.cells.iter().map(|(key, slot)| (Key::from_index(key), &values[slot as usize]));
        cells.filter(|(_, value)| !value.is_top())
    }
}

impl<L: LatticeRelation<Key = Handle<T>>, T: Name> Cells<L> {
    /// The key that a name has in this solve.
    pub fn handle(&self, name: &T) -> Handle<T> {
        Handle::from_index(self.names().find(name))
    }

    /// The cell of a name.
    pub fn get(&self, name: &T) -> &L::Value {
        &self[self.handle(name)]
    }

    /// As [`iter`](Self::iter), with the names of the keys.
    pub fn entries(&self) -> impl Iterator<Item = (T, &L::Value)> {
        self.iter().filter_map(|(key, value)| Some((self.names().name(key.index())?, value)))
    }

    fn names(&self) -> &Names<T> {
        self.table.names.as_ref().expect("a lattice with handles has names").typed()
    }
}

impl<L: LatticeRelation, K: Into<L::Key>> Index<K> for Cells<L> {
    type Output = L::Value;

    #[inline]
    fn index(&self, key: K) -> &L::Value {
        self.table.typed().get(key.into().index(), false)
    }
}
