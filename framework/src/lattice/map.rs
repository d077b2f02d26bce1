//! A lattice value for each key.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};

use super::{Lattice, update};

/// A total map from `K` to `L`, ordered key by key: an abstract environment.
///
/// ```
/// use ascribe_framework::{Lattice, lattice::{Flat, Map}};
///
/// let left = Map::bottom().with("x", Flat::Just(1)).with("y", Flat::Just(2));
/// let both = left.joined(&Map::bottom().with("x", Flat::Just(5)));
/// assert_eq!((both.get(&"x"), both.get(&"y")), (&Flat::Any, &Flat::Just(2)));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Map<K, L> {
    /// Never equal to `others`, so that equal maps compare equal.
    entries: BTreeMap<K, L>,
    others: L,
}

impl<K: Clone + Ord, L: Lattice> Map<K, L> {
    /// The map that gives `value` for every key.
    pub fn uniform(value: L) -> Self {
        Self { entries: BTreeMap::new(), others: value }
    }

    /// The value of one key.
    pub fn get(&self, key: &K) -> &L {
        self.entries.get(key).unwrap_or(&self.others)
    }

    /// This map with one key's value replaced.
    #[must_use]
    pub fn with(mut self, key: K, value: L) -> Self {
        if value == self.others {
            self.entries.remove(&key);
        } else {
            self.entries.insert(key, value);
        }
        self
    }

    /// The keys whose value differs from that of all other keys.
    pub fn entries(&self) -> impl Iterator<Item = (&K, &L)> {
        self.entries.iter()
    }

    fn combine(&mut self, other: &Self, operation: fn(L, &L) -> L) -> bool {
        let others = Self::uniform(operation(self.others.clone(), &other.others));
        let keys = self.entries.keys().chain(other.entries.keys());
        let combined =
            keys.fold(others, |map, key| map.with(key.clone(), operation(self.get(key).clone(), other.get(key))));
        update(self, combined)
    }
}

impl<K: Clone + Ord + Debug + Send + Sync + 'static, L: Lattice> Lattice for Map<K, L> {
    fn bottom() -> Self {
        Self::uniform(L::bottom())
    }

    fn top() -> Self {
        Self::uniform(L::top())
    }

    fn join(&mut self, other: &Self) -> bool {
        self.combine(other, L::joined)
    }

    fn meet(&mut self, other: &Self) -> bool {
        self.combine(other, L::met)
    }
}

impl<K: Debug, L: Lattice> Debug for Map<K, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        map.entries(&self.entries);
        if !self.others.is_bottom() {
            map.entry(&format_args!("_"), &self.others);
        }
        map.finish()
    }
}
