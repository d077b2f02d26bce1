//! Plain relations: their storage, their joins and their derivation.

mod derive;
mod index;
mod join;
mod meter;

use std::any::{Any, TypeId, type_name};
use std::hash::Hash;
use std::sync::Arc;

pub use derive::step;
pub(crate) use derive::{Provenance, RowType, Scope, Step, derive};
use hashbrown::HashMap;
pub use index::hash;
use index::{Columns, Rows, Source};
pub use join::Batch;
pub use meter::{Outcome, Untimed};

use crate::ground::Table;
use crate::names::Keys;
use crate::rule::Node;
use crate::{Field, Key, LatticeRelation, RuleSet};

/// A set of rows. [`relations!`](crate::relations) declares inputs, and `relation` in [`rules!`](crate::rules)
/// declares derived ones. Nothing else implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a plain relation",
    label = "a lattice is read with square brackets: `value = lattice[key]`"
)]
pub trait Relation: 'static {
    /// A tuple of the columns.
    type Row: Clone + Eq + Hash + Send + Sync + 'static;
    /// The name in messages.
    const NAME: &'static str;
    /// Whether a row that is derived twice may be stored twice, which saves hashing each. Rules give the same results
    /// either way. A recursive relation never repeats.
    #[doc(hidden)]
    const IS_BAG: bool = false;

    /// The block that declares it, which a program takes in when one of its rules mentions it.
    #[doc(hidden)]
    fn home() -> Option<RuleSet> {
        None
    }

    /// The columns of a row.
    #[doc(hidden)]
    fn fields(_row: &Self::Row) -> Vec<Field<'_>> {
        Vec::new()
    }
}

/// Declares input relations, whose rows go into a [`Database`]. See the [crate's example](crate).
#[macro_export]
macro_rules! relations {
    ($($(#[$attribute:meta])* $visibility:vis $name:ident($($column:ty),* $(,)?);)*) => {$(
        $(#[$attribute])*
        #[allow(non_camel_case_types)]
        $visibility enum $name {}

        impl $crate::Relation for $name {
            type Row = ($($column,)*);
            const NAME: &'static str = ::core::stringify!($name);

            fn fields(row: &Self::Row) -> ::std::vec::Vec<$crate::Field<'_>> {
                $crate::__runtime::fields!($crate row $([$column])*)
            }
        }
    )*};
}

pub(crate) type Shared = Arc<dyn Any + Send + Sync>;

/// A finished relation of any type.
#[derive(Clone)]
pub(crate) struct Stored {
    pub node: Node,
    pub rows: Shared,
    /// How each row was derived, if that was kept.
    pub provenance: Option<Arc<Provenance>>,
    pub is_derived: bool,
}

impl Stored {
    pub fn len(&self) -> usize {
        (self.node.row_type().len)(&self.rows)
    }
}

/// The facts that rules are grounded on. Cloning shares them, indexes included.
#[derive(Clone, Default)]
pub struct Database {
    pub(crate) relations: HashMap<TypeId, Stored>,
    pub(crate) tables: HashMap<TypeId, Arc<Table>>,
    givens: HashMap<TypeId, Shared>,
    /// By the type of key.
    pub(crate) ranks: HashMap<TypeId, Arc<[u32]>>,
}

impl Database {
    /// Sets the rows of a relation.
    pub fn insert<R: Relation>(&mut self, rows: Vec<R::Row>) {
        let (node, rows) = (Node::relation::<R>(), Arc::new(Rows::new(rows)));
        self.relations.insert(node.id, Stored { node, rows, provenance: None, is_derived: false });
    }

    /// Takes in the relations and the given values of another database, in place of its own of the same types.
    pub fn extend(&mut self, other: &Self) {
        self.relations.extend(other.relations.iter().map(|(&id, stored)| (id, stored.clone())));
        self.givens.extend(other.givens.iter().map(|(&id, given)| (id, Arc::clone(given))));
    }

    /// The same, with only these relations and lattices.
    pub(crate) fn part(&self, ids: impl Iterator<Item = TypeId>) -> Self {
        let mut part = Self { givens: self.givens.clone(), ranks: self.ranks.clone(), ..Self::default() };
        for id in ids {
            if let Some(stored) = self.relations.get(&id) {
                part.relations.entry(id).or_insert_with(|| stored.clone());
            } else if let Some(table) = self.tables.get(&id) {
                part.tables.entry(id).or_insert_with(|| Arc::clone(table));
            }
        }
        part
    }

    /// Sets the value that `given name: T;` names in a block of rules.
    pub fn provide<T: Send + Sync + 'static>(&mut self, value: impl Into<Arc<T>>) {
        self.givens.insert(TypeId::of::<T>(), value.into());
    }

    /// Says where in the program each key of a type lies, by its index: a definition before its uses, as far as can
    /// be. Ranks of all types share one dense scale. It changes only the order of
    /// [`Graph::instances`](crate::strategy::Graph::instances).
    pub fn rank<K: Key>(&mut self, ranks: Vec<u32>) {
        self.ranks.insert(TypeId::of::<K>(), ranks.into());
    }

    /// The rows of a relation, if it was inserted or derived.
    pub fn rows<R: Relation>(&self) -> Option<&[R::Row]> {
        self.stored::<R>().map(Rows::all)
    }

    /// The value that was [provided](Self::provide).
    ///
    /// # Panics
    /// If there is none.
    pub fn given<T: 'static>(&self) -> &T {
        self.provided::<T>().downcast_ref().expect("stored under its own type")
    }

    fn provided<T: 'static>(&self) -> &Shared {
        let found = self.givens.get(&TypeId::of::<T>());
        found.unwrap_or_else(|| panic!("a rule is given `{}`, which was never provided", type_name::<T>()))
    }

    fn stored<R: Relation>(&self) -> Option<&Rows<R::Row>> {
        self.relations.get(&TypeId::of::<R>())?.rows.downcast_ref()
    }

    #[doc(hidden)]
    pub fn shared<T: Send + Sync + 'static>(&self) -> Arc<T> {
        Arc::clone(self.provided::<T>()).downcast().expect("stored under its own type")
    }

    #[doc(hidden)]
    pub fn source<R: Relation>(&self, columns: Option<Columns<R::Row>>) -> Source<'_, R::Row> {
        self.stored::<R>().expect("the schedule completes a relation before its readers").source(columns)
    }

    #[doc(hidden)]
    pub fn keys<L: LatticeRelation>(&self) -> Keys<'_, L::Key> {
        Keys { names: self.tables[&TypeId::of::<L>()].names.as_ref(), is_open: false, key: std::marker::PhantomData }
    }

    #[doc(hidden)]
    pub fn frozen<L: LatticeRelation>(&self) -> crate::ground::Frozen<'_, L::Value> {
        self.tables[&TypeId::of::<L>()].typed()
    }
}
