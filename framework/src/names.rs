//! Keys that are not dense ids, such as tuples. Each lattice numbers its own as grounding meets them.

use std::any::Any;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;

use crate::Key;

/// The key of a name that a finished lattice never met.
pub(crate) const UNMET: u32 = u32::MAX - 1;

/// What can be the key of a lattice: anything that can be hashed and printed.
pub trait Name: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> Name for T {}

/// The number that one lattice, in one solve, has given to a name. It is the [`Key`] of a lattice whose columns are
/// not one dense id. Rules, [`Cells::get`](crate::Cells::get) and [`Cells::entries`](crate::Cells::entries) use the
/// names themselves.
pub struct Handle<T>(u32, PhantomData<fn() -> T>);

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<T> Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl<T: Name> Key for Handle<T> {
    fn index(self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Self {
        Self(index, PhantomData)
    }

    fn new_names() -> Option<AnyNames> {
        Some(AnyNames(Arc::new(Names::<T>(RwLock::default()))))
    }
}

pub(crate) struct Names<T>(RwLock<IndexSet<T, DefaultHashBuilder>>);

impl<T: Name> Names<T> {
    fn read(&self) -> RwLockReadGuard<'_, IndexSet<T, DefaultHashBuilder>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn find(&self, name: &T) -> u32 {
        self.read().get_index_of(name).map_or(UNMET, |index| index as u32)
    }

    pub fn name(&self, key: u32) -> Option<T> {
        self.read().get_index(key as usize).cloned()
    }

    fn intern(&self, name: T) -> u32 {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert_full(name).0 as u32
    }
}

/// A name of any type.
pub(crate) trait AnyName: Any + Debug {}

impl<T: Name> AnyName for T {}

trait Erased: Any + Send + Sync {
    fn boxed(&self, key: u32) -> Option<Box<dyn AnyName>>;
    fn find_any(&self, name: &dyn Any) -> u32;
}

impl<T: Name> Erased for Names<T> {
    fn boxed(&self, key: u32) -> Option<Box<dyn AnyName>> {
        Some(Box::new(self.name(key)?))
    }

    fn find_any(&self, name: &dyn Any) -> u32 {
        name.downcast_ref().map_or(UNMET, |name| self.find(name))
    }
}

/// The names of one lattice. Clones share them.
#[derive(Clone)]
pub struct AnyNames(Arc<dyn Erased>);

impl AnyNames {
    pub(crate) fn typed<T: Name>(&self) -> &Names<T> {
        (&*self.0 as &dyn Any).downcast_ref().expect("a lattice has names of its key's type")
    }

    pub(crate) fn name(&self, key: u32) -> Option<Box<dyn AnyName>> {
        self.0.boxed(key)
    }

    /// The key here of what another solve has under `key`.
    pub(crate) fn translate(&self, from: &Self, key: u32) -> u32 {
        from.name(key).map_or(UNMET, |name| self.0.find_any(&*name))
    }
}

/// Turns what a rule writes between square brackets into a key's number.
pub struct Keys<'a, K> {
    pub(crate) names: Option<&'a AnyNames>,
    /// Whether the lattice is being solved, so that it can take new names.
    pub(crate) is_open: bool,
    pub(crate) key: PhantomData<K>,
}

impl<K> Keys<'_, K> {
    #[inline]
    pub fn number<How>(&self, key: impl Selects<K, How>) -> u32 {
        key.number(self)
    }
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a key of this lattice", label = "expected `{K}`")]
pub trait Selects<K, How> {
    fn number(self, keys: &Keys<'_, K>) -> u32;
}

pub enum ByIndex {}
pub enum ByName {}

impl<K: Key, T: Into<K>> Selects<K, ByIndex> for T {
    #[inline]
    fn number(self, _: &Keys<'_, K>) -> u32 {
        self.into().index()
    }
}

impl<T: Name> Selects<Handle<T>, ByName> for T {
    #[inline]
    fn number(self, keys: &Keys<'_, Handle<T>>) -> u32 {
        let names = keys.names.expect("a lattice with handles has names").typed();
        if keys.is_open { names.intern(self) } else { names.find(&self) }
    }
}

/// Tells whether a type is a [`Key`]: the inherent constant hides the trait's where it applies.
pub struct Probe<T>(PhantomData<T>);

impl<T: Key> Probe<T> {
    pub const IS_DENSE: bool = true;
}

pub trait NotDense {
    const IS_DENSE: bool = false;
}

impl<T> NotDense for Probe<T> {}

pub struct Dense<const IS_DENSE: bool>;

pub trait KeyFor<T> {
    type Key;
}

impl<T> KeyFor<T> for Dense<true> {
    type Key = T;
}

impl<T> KeyFor<T> for Dense<false> {
    type Key = Handle<T>;
}
