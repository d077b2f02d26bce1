//! Small sets that give up past a limit.

use std::fmt::{self, Debug};

use smallvec::SmallVec;

use super::Lattice;

/// A type that a [`BoundedSet`] can hold.
pub trait Member: Clone + Ord + Debug + Send + Sync + 'static {
    /// The most members that a set of this type keeps, unless built by [`BoundedSet::with_limit`].
    const LIMIT: u16 = 7;
}

macro_rules! member {
    ($($member:ty),*) => {$(impl Member for $member {})*};
}
member!(bool, char, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, String, &'static str);

/// A set of at most so many members, or "any value".
///
/// ```
/// use ascribe_framework::{Lattice, lattice::BoundedSet};
///
/// let odd = BoundedSet::with_limit(3, [1, 3]);
/// assert_eq!(odd.clone().joined(&BoundedSet::with_limit(3, [5])).members(), Some(&[1, 3, 5][..]));
/// assert!(odd.joined(&BoundedSet::with_limit(3, [5, 7])).is_top());
/// ```
pub struct BoundedSet<T> {
    /// Sorted; empty if `any`.
    members: SmallVec<[T; 1]>,
    /// Travels with the value, so that a limit chosen at run time needs no global state.
    limit: u16,
    any: bool,
}

impl<T: Member> BoundedSet<T> {
    /// A set with its own limit. The sets that meet in one cell must share their limit.
    pub fn with_limit(limit: u16, members: impl IntoIterator<Item = T>) -> Self {
        let mut set = Self { limit, ..Self::bottom() };
        for member in members {
            set.insert(member);
            if set.any {
                break;
            }
        }
        set
    }

    /// The members in order, or `None` for "any value".
    pub fn members(&self) -> Option<&[T]> {
        (!self.any).then_some(&self.members)
    }

    /// The member of a set of one.
    pub fn single(&self) -> Option<&T> {
        if let [only] = &self.members[..] { Some(only) } else { None }
    }

    /// Whether `member` is possible.
    pub fn contains(&self, member: &T) -> bool {
        self.any || self.members.binary_search(member).is_ok()
    }

    /// Adds a member. Returns whether the set changed.
    pub fn insert(&mut self, member: T) -> bool {
        // Members often come in order.
        let is_greatest = self.members.last().is_none_or(|last| *last < member);
        let found = if is_greatest { Err(self.members.len()) } else { self.members.binary_search(&member) };
        let (false, Err(position)) = (self.any, found) else { return false };
        if self.members.len() >= usize::from(self.limit) {
            *self = Self::top();
        } else if is_greatest {
            self.members.push(member);
        } else {
            self.members.insert(position, member);
        }
        true
    }

    /// Keeps the members that pass. "Any value" stays as it is.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.members.retain(|member| keep(member));
    }
}

impl<T: Clone> Clone for BoundedSet<T> {
    /// Most sets have no member or one, for which the vector's own way is slow.
    #[inline]
    fn clone(&self) -> Self {
        let members = match &self.members[..] {
            [] => SmallVec::new(),
            [only] => SmallVec::from_buf([only.clone()]),
            all => SmallVec::from_vec(all.to_vec()),
        };
        Self { members, ..*self }
    }
}

impl<T: Member> FromIterator<T> for BoundedSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        Self::with_limit(T::LIMIT, members)
    }
}

impl<T: PartialEq> PartialEq for BoundedSet<T> {
    fn eq(&self, other: &Self) -> bool {
        self.any == other.any && self.members == other.members
    }
}

impl<T: Eq> Eq for BoundedSet<T> {}

impl<T: Member> Lattice for BoundedSet<T> {
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        Self { members: SmallVec::new(), limit: T::LIMIT, any: false }
    }

    fn top() -> Self {
        Self { any: true, ..Self::bottom() }
    }

    fn join(&mut self, other: &Self) -> bool {
        if self.any || other.is_bottom() {
            return false;
        }
        if other.any {
            (self.any, self.limit) = (true, other.limit);
            self.members.clear();
            return true;
        }
        if self.members.is_empty() {
            *self = other.clone();
            return true;
        }
        if let [only] = &other.members[..] {
            return self.insert(only.clone());
        }
        // Both are in order, so one pass finds what is new, and the sort has two runs to merge.
        let mut ours = self.members.iter().peekable();
        let is_new = |member: &&T| {
            while ours.next_if(|own| own < member).is_some() {}
            ours.peek() != Some(member)
        };
        let new: SmallVec<[T; 8]> = other.members.iter().filter(is_new).cloned().collect();
        if self.members.len() + new.len() > usize::from(self.limit) {
            *self = Self::top();
        } else if !new.is_empty() {
            self.members.extend(new.iter().cloned());
            self.members.sort();
        }
        !new.is_empty()
    }

    fn meet(&mut self, other: &Self) -> bool {
        if other.any {
            return false;
        }
        if self.any {
            self.clone_from(other);
            return true;
        }
        let before = self.members.len();
        self.retain(|member| other.contains(member));
        self.members.len() != before
    }

    fn is_bottom(&self) -> bool {
        !self.any && self.members.is_empty()
    }

    fn is_top(&self) -> bool {
        self.any
    }
}

impl<T: Debug> Debug for BoundedSet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.any { f.write_str("any") } else { f.debug_set().entries(&self.members).finish() }
    }
}

impl<T: Member> super::Members for BoundedSet<T> {
    type Member = T;

    fn members_beyond(&self, earlier: &Self) -> Option<Vec<T>> {
        Some(self.members()?.iter().filter(|member| !earlier.contains(member)).cloned().collect())
    }
}
