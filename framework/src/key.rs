//! Dense ids, which name cells.

use std::any::TypeId;
use std::fmt::{self, Debug};

/// A small number that names a cell of a lattice. [`ids!`](crate::ids) declares such types.
pub trait Key: Copy + Eq + Debug + Send + Sync + 'static {
    /// The number. Tables are as long as the largest in use, so keep them dense.
    fn index(self) -> u32;

    /// The inverse of [`index`](Self::index).
    fn from_index(index: u32) -> Self;

    /// An empty list of names, for a [`Handle`](crate::Handle).
    #[doc(hidden)]
    fn new_names() -> Option<crate::names::AnyNames> {
        None
    }
}

impl Key for u32 {
    fn index(self) -> u32 {
        self
    }

    fn from_index(index: u32) -> Self {
        index
    }
}

impl Key for () {
    fn index(self) -> u32 {
        0
    }

    fn from_index(_: u32) {}
}

/// Declares dense id types, each with the prefix that it prints with.
///
/// ```
/// use ascribe_framework::{Key, ids};
///
/// ids! {
///     /// A program variable.
///     pub Var = "x";
/// }
/// assert_eq!(format!("{:?}", Var::from_index(3)), "x3");
/// ```
#[macro_export]
macro_rules! ids {
    ($($(#[$attribute:meta])* $visibility:vis $name:ident = $prefix:literal;)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $crate::Key for $name {
            #[inline]
            fn index(self) -> u32 {
                self.0
            }

            #[inline]
            fn from_index(index: u32) -> Self {
                Self(index)
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::spelling::write_id(f, $crate::AnyKey::new(*self), $prefix, self.0)
            }
        }
    )*};
}

/// A key of any type, as errors and explanations carry it. Whoever knows the type can give it a better name.
#[derive(Clone, Copy)]
pub struct AnyKey {
    pub(crate) index: u32,
    pub(crate) of: KeyType,
}

#[derive(Clone, Copy)]
pub(crate) struct KeyType {
    id: fn() -> TypeId,
    print: fn(u32, &mut fmt::Formatter<'_>) -> fmt::Result,
}

impl KeyType {
    pub fn id(self) -> TypeId {
        (self.id)()
    }

    pub fn of<K: Key>() -> Self {
        Self { id: TypeId::of::<K>, print: |index, f| K::from_index(index).fmt(f) }
    }
}

impl AnyKey {
    /// Erases a key's type.
    pub fn new<K: Key>(key: K) -> Self {
        Self { index: key.index(), of: KeyType::of::<K>() }
    }

    /// The key, if it is a `K`.
    pub fn downcast<K: Key>(self) -> Option<K> {
        ((self.of.id)() == TypeId::of::<K>()).then(|| K::from_index(self.index))
    }
}

impl Debug for AnyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.of.print)(self.index, f)
    }
}
