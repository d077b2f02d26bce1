//! The joins of grounding, run by ascent on the shared indexes.
//!
//! ascent's own indexes would copy and hash a relation for each rule that reads it, so both relations here bring
//! their own data structure: `stored` is a view of an [`Index`], and `pair` is a list that skips the search for
//! duplicates, of which there are none.

use std::sync::Arc;

use ascent::ascent;
use ascent::internal::{RelFullIndexRead, RelFullIndexWrite, RelIndexMerge, RelIndexRead, RelIndexWrite};

use super::index::{Index, Source};

ascent! {
    struct Join<'a>;
    relation probes(&'a [u64]);
    #[ds(borrowed)]
    relation stored(u64, u32);
    #[ds(borrowed)]
    relation pair(u32, u32);

    pair(binding, row) <-- probes(hashes), for (binding, hash) in (0..).zip(hashes.iter()), stored(hash, row);
}

/// The bindings that have reached a clause, each with the hash of the value to look up.
pub struct Batch<B> {
    hashes: Vec<u64>,
    bindings: Vec<B>,
}

impl<B> Default for Batch<B> {
    fn default() -> Self {
        Self { hashes: Vec::new(), bindings: Vec::new() }
    }
}

impl<B> Batch<B> {
    #[inline]
    pub fn push(&mut self, hash: u64, binding: B) {
        self.hashes.push(hash);
        self.bindings.push(binding);
    }

    /// Each binding with each row that may match it.
    pub fn join<'a, T>(&'a self, source: Source<'a, T>) -> impl Iterator<Item = (&'a B, &'a T)> {
        let pairs = pairs(&self.hashes, source.index).into_iter();
        pairs.map(move |(binding, row)| (&self.bindings[binding as usize], &source.rows[row as usize]))
    }
}

fn pairs(hashes: &[u64], index: Option<&Arc<Index>>) -> Vec<(u32, u32)> {
    let mut join = Join { probes: vec![(hashes,)], __stored_ind_common: View(index.cloned()), ..Join::default() };
    join.run();
    join.pair
}

mod borrowed {
    macro_rules! rel_ind_common {
        ($($ignored:tt)*) => {
            View
        };
    }
    macro_rules! rel_full_ind {
        ($name:ident, $row:ty, $indexes:expr, ser, (), $key:ty, $value:ty) => {
            NoSearch<($key, $value)>
        };
    }
    macro_rules! rel_ind {
        ($($ignored:tt)*) => {
            ByHash
        };
    }
    pub(super) use ascent::rel::{rel, rel_codegen};
    pub(super) use {rel_full_ind, rel_ind, rel_ind_common};
}

#[derive(Default)]
struct View(Option<Arc<Index>>);

#[derive(Default)]
struct ByHash;

#[derive(Default)]
struct NoSearch<K>(std::marker::PhantomData<K>);

impl<'a> RelIndexRead<'a> for &'a View {
    type Key = (u64,);
    type Value = (&'a u32,);
    type IteratorType = std::iter::Map<std::slice::Iter<'a, u32>, fn(&'a u32) -> (&'a u32,)>;

    #[inline]
    fn index_get(&'a self, (hash,): &(u64,)) -> Option<Self::IteratorType> {
        Some(self.0.as_ref()?.candidates(*hash).iter().map(|row| (row,)))
    }

    fn len_estimate(&'a self) -> usize {
        usize::MAX
    }
}

impl ascent::internal::ToRelIndex<View> for ByHash {
    type RelIndex<'a> = &'a View;
    type RelIndexWrite<'a> = NoSearch<((u64,), (u32,))>;

    fn to_rel_index<'a>(&'a self, view: &'a View) -> &'a View {
        view
    }

    fn to_rel_index_write<'a>(&'a mut self, _: &'a mut View) -> Self::RelIndexWrite<'a> {
        NoSearch::default()
    }
}

impl<K: Default + 'static> ascent::internal::ToRelIndex<View> for NoSearch<K> {
    type RelIndex<'a> = Self;
    type RelIndexWrite<'a> = Self;

    fn to_rel_index<'a>(&'a self, _: &'a View) -> Self {
        Self::default()
    }

    fn to_rel_index_write<'a>(&'a mut self, _: &'a mut View) -> Self {
        Self::default()
    }
}

impl<K, V> RelIndexWrite for NoSearch<(K, V)> {
    type Key = K;
    type Value = V;

    fn index_insert(&mut self, _: K, _: V) {}
}

impl<K, V> RelFullIndexRead<'_> for NoSearch<(K, V)> {
    type Key = K;

    fn contains_key(&self, _: &K) -> bool {
        false
    }
}

impl<K: Clone, V> RelFullIndexWrite for NoSearch<(K, V)> {
    type Key = K;
    type Value = V;

    fn insert_if_not_present(&mut self, _: &K, _: V) -> bool {
        true
    }
}

impl<K> RelIndexMerge for NoSearch<K> {
    fn move_index_contents(_: &mut Self, _: &mut Self) {}
}

impl RelIndexMerge for View {
    fn move_index_contents(_: &mut Self, _: &mut Self) {}
}
