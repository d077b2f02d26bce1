//! Sets of dense ids.

use std::fmt::{self, Debug};
use std::marker::PhantomData;

use smallvec::SmallVec;

use super::{Lattice, update};
use crate::Key;

/// A finite set of ids, or all but a finite set. Only words that hold a member are stored, so ids may be large.
///
/// ```
/// use ascribe_framework::{Lattice, lattice::BitSet};
///
/// let live: BitSet<u32> = [3, 900_000].into_iter().collect();
/// assert!(live.without(3).with(4).iter().eq([4, 900_000]));
/// assert!(!BitSet::<u32>::top().without(3).contains(3));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BitSet<K> {
    /// The words that are not zero, with their positions, in order.
    words: SmallVec<[(u32, u64); 1]>,
    /// Whether `words` lists the ids that are absent.
    inverted: bool,
    key: PhantomData<K>,
}

impl<K: Key> BitSet<K> {
    /// Whether `id` is a member.
    pub fn contains(&self, id: K) -> bool {
        let found = self.words.binary_search_by_key(&(id.index() / 64), |word| word.0);
        found.is_ok_and(|at| self.words[at].1 >> (id.index() % 64) & 1 == 1) != self.inverted
    }

    /// This set and `id`.
    #[must_use]
    pub fn with(&self, id: K) -> Self {
        self.combine(&Self::only(id), |ours, theirs| ours | theirs)
    }

    /// This set less `id`.
    #[must_use]
    pub fn without(&self, id: K) -> Self {
        self.difference(&Self::only(id))
    }

    /// This set less the members of `other`.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        self.combine(other, |ours, theirs| ours & !theirs)
    }

    /// Whether the set is finite, so that [`iter`](Self::iter) lists its members.
    pub fn is_finite(&self) -> bool {
        !self.inverted
    }

    /// The members of a finite set in order; of any other, the ids that it lacks.
    pub fn iter(&self) -> impl Iterator<Item = K> + '_ {
        self.words.iter().flat_map(|&(position, word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| K::from_index(position * 64 + bit))
        })
    }

    fn only(id: K) -> Self {
        Self { words: [(id.index() / 64, 1 << (id.index() % 64))].into(), ..Self::bottom() }
    }

    fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let filler = |set: &Self| if set.inverted { u64::MAX } else { 0 };
        let rest = operation(filler(self), filler(other));
        let mut result = Self { inverted: rest != 0, ..Self::bottom() };
        let (mut ours, mut theirs) = (self.words.iter().peekable(), other.words.iter().peekable());
        while let Some(position) = ours.peek().into_iter().chain(theirs.peek()).map(|word| word.0).min() {
            let left = ours.next_if(|word| word.0 == position).map_or(0, |word| word.1);
            let right = theirs.next_if(|word| word.0 == position).map_or(0, |word| word.1);
            let word = operation(left ^ filler(self), right ^ filler(other)) ^ rest;
            if word != 0 {
                result.words.push((position, word));
            }
        }
        result
    }
}

impl<K: Key> FromIterator<K> for BitSet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(ids: I) -> Self {
        let mut words: SmallVec<[(u32, u64); 1]> = ids.into_iter().map(|id| Self::only(id).words[0]).collect();
        words.sort_unstable();
        words.dedup_by(|next, kept| {
            kept.1 |= if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        Self { words, ..Self::bottom() }
    }
}

impl<K: Key> Lattice for BitSet<K> {
    /// A program has only so many ids.
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        Self { words: SmallVec::new(), inverted: false, key: PhantomData }
    }

    fn top() -> Self {
        Self { inverted: true, ..Self::bottom() }
    }

    fn join(&mut self, other: &Self) -> bool {
        update(self, self.combine(other, |ours, theirs| ours | theirs))
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, self.combine(other, |ours, theirs| ours & theirs))
    }
}

impl<K: Key> Debug for BitSet<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.inverted, self.words.is_empty()) {
            (true, true) => return f.write_str("everything"),
            (true, false) => f.write_str("all but ")?,
            (false, _) => {}
        }
        f.debug_set().entries(self.iter()).finish()
    }
}
