//! Sets of any size.

use std::collections::BTreeSet;
use std::fmt::{self, Debug};

use super::{Lattice, update};

/// Any set of `T`, or "everything". For dense ids, [`BitSet`](super::BitSet) is faster.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Powerset<T>(Option<BTreeSet<T>>);

impl<T: Ord> Powerset<T> {
    /// The members, or `None` for "everything".
    pub fn members(&self) -> Option<&BTreeSet<T>> {
        self.0.as_ref()
    }

    /// Whether `member` is possible.
    pub fn contains(&self, member: &T) -> bool {
        self.0.as_ref().is_none_or(|members| members.contains(member))
    }
}

impl<T: Ord> FromIterator<T> for Powerset<T> {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        Self(Some(members.into_iter().collect()))
    }
}

impl<T: Clone + Ord + Debug + Send + Sync + 'static> Lattice for Powerset<T> {
    fn bottom() -> Self {
        Self(Some(BTreeSet::new()))
    }

    fn top() -> Self {
        Self(None)
    }

    fn join(&mut self, other: &Self) -> bool {
        let (Some(ours), Some(theirs)) = (&mut self.0, &other.0) else { return update(self, Self::top()) };
        let before = ours.len();
        ours.extend(theirs.iter().cloned());
        ours.len() != before
    }

    fn meet(&mut self, other: &Self) -> bool {
        let Some(ours) = &mut self.0 else { return update(self, other.clone()) };
        let before = ours.len();
        ours.retain(|member| other.contains(member));
        ours.len() != before
    }
}

impl<T: Debug> Debug for Powerset<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(members) => members.fmt(f),
            None => f.write_str("everything"),
        }
    }
}

impl<T: Clone + Ord> super::Members for Powerset<T>
where
    Self: Lattice,
{
    type Member = T;

    fn members_beyond(&self, earlier: &Self) -> Option<Vec<T>> {
        Some(self.members()?.iter().filter(|member| !earlier.contains(member)).cloned().collect())
    }
}

impl<T: Clone + Ord> super::Unbounded for Powerset<T> where Self: Lattice {}
