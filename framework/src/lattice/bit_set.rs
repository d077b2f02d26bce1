//! Sets of dense ids.

use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Lattice, Members, Unbounded, update};
use crate::Key;

/// A finite set of ids, or all but a finite set. Only words that hold a member are stored, so ids may be large.
/// Copies share their words, and so does a set with a larger one that it is joined with.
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
    words: Words,
    /// Whether `words` lists the ids that are absent.
    inverted: bool,
    key: PhantomData<K>,
}

/// A position, and the 64 bits there.
type Word = (u32, u64);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Words {
    AtMostOne(Option<Word>),
    Shared(Arc<[Word]>),
}

impl Words {
    fn new(words: &[Word]) -> Self {
        if words.len() > 1 { Self::Shared(words.into()) } else { Self::AtMostOne(words.first().copied()) }
    }
}

impl Deref for Words {
    type Target = [Word];

    #[inline]
    fn deref(&self) -> &[Word] {
        match self {
            Self::AtMostOne(word) => word.as_slice(),
            Self::Shared(words) => words,
        }
    }
}

/// Whether each bit of `small` is in `large`.
fn is_within(small: &[Word], mut large: &[Word]) -> bool {
    let is_sparse = small.len() * 16 < large.len();
    let mut is_found = |&(position, bits): &Word| {
        let is_before = |word: &Word| word.0 < position;
        let skipped = if is_sparse {
            large.partition_point(is_before)
        } else {
            large.iter().take_while(|word| is_before(word)).count()
        };
        large = &large[skipped..];
        large.first().is_some_and(|word| word.0 == position && bits & !word.1 == 0)
    };
    small.iter().all(&mut is_found)
}

impl<K: Key> BitSet<K> {
    /// How many ids [`iter`](Self::iter) lists.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.1.count_ones() as usize).sum()
    }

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
            let rests = std::iter::successors(Some(word), |&rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0));
            rests.map(move |rest| K::from_index(position * 64 + rest.trailing_zeros()))
        })
    }

    fn only(id: K) -> Self {
        Self { words: Words::new(&[(id.index() / 64, 1 << (id.index() % 64))]), ..Self::bottom() }
    }

    fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let filler = |set: &Self| if set.inverted { u64::MAX } else { 0 };
        let rest = operation(filler(self), filler(other));
        let (mut words, mut ours, mut theirs) = (SmallVec::<[Word; 16]>::new(), &*self.words, &*other.words);
        let next = |words: &[Word]| words.first().map_or(u32::MAX, |word| word.0);
        while !ours.is_empty() || !theirs.is_empty() {
            let position = next(ours).min(next(theirs));
            let take = |words: &mut &[Word]| {
                if next(words) == position { words.split_off_first().map_or(0, |word| word.1) } else { 0 }
            };
            let word = operation(take(&mut ours) ^ filler(self), take(&mut theirs) ^ filler(other)) ^ rest;
            if word != 0 {
                words.push((position, word));
            }
        }
        Self { words: Words::new(&words), inverted: rest != 0, key: PhantomData }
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
        Self { words: Words::new(&words), ..Self::bottom() }
    }
}

impl<K: Key> Lattice for BitSet<K> {
    /// A program has only so many ids.
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        Self { words: Words::new(&[]), inverted: false, key: PhantomData }
    }

    fn top() -> Self {
        Self { inverted: true, ..Self::bottom() }
    }

    fn join(&mut self, other: &Self) -> bool {
        if other.leq(self) {
            return false;
        }
        *self = if self.leq(other) { other.clone() } else { self.combine(other, |ours, theirs| ours | theirs) };
        true
    }

    fn leq(&self, other: &Self) -> bool {
        let (ours, theirs) = (&*self.words, &*other.words);
        match (self.inverted, other.inverted) {
            (false, false) => std::ptr::eq(ours, theirs) || ours.len() <= theirs.len() && is_within(ours, theirs),
            _ => self.difference(other).is_bottom(),
        }
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, self.combine(other, |ours, theirs| ours & theirs))
    }
}

impl<K: Key> Members for BitSet<K> {
    type Member = K;

    fn members_beyond(&self, earlier: &Self) -> Option<Vec<K>> {
        self.is_finite().then(|| self.difference(earlier).iter().collect())
    }
}

impl<K: Key> Unbounded for BitSet<K> {}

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
