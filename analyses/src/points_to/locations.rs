//! The lattice of points-to sets.

use std::fmt::{self, Debug};
use std::sync::{Arc, LazyLock};

use ascribe_framework::Lattice;
use ascribe_framework::lattice::{Members, Unbounded, update};
use ascribe_ir::Val;
use smallvec::SmallVec;

use super::{Location, Offsets};

/// More exact offsets into one object become one class of them, which ends `p = p + 8`.
const MAX_OFFSETS: usize = 4;
/// In a set of more objects, those that have escaped become [`Location::outside`].
const MAX_NAMED: usize = 24;

static EMPTY: LazyLock<Arc<[Location]>> = LazyLock::new(Arc::default);

/// A set of locations, or any at all. Null and undefined pointers have none.
///
/// For each object it has a few exact offsets, or one class of them. Copies share their members.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Locations(Option<Arc<[Location]>>);

impl Locations {
    /// Only [`Location::outside`].
    pub fn outside() -> Self {
        Location::outside().into()
    }

    /// The members, by object; `None` for any location.
    pub fn members(&self) -> Option<&[Location]> {
        self.0.as_deref()
    }

    /// Whether it may be in this very object. To ask about what [`Location::outside`] stands for too, see
    /// [`may_alias`](super::may_alias).
    pub fn names(&self, object: Val) -> bool {
        self.members().is_none_or(|members| members.binary_search_by_key(&object, |member| member.object).is_ok())
    }

    /// Whether it has [`Location::outside`].
    pub fn is_open(&self) -> bool {
        self.members().is_none_or(|members| members.last().is_some_and(|last| last.is_outside()))
    }

    /// Each member, so much further on.
    #[must_use]
    pub fn moved(&self, by: Offsets) -> Self {
        let stays =
            |members: &[Location]| by == Offsets::ZERO || members.iter().all(|member| member.moved(by) == *member);
        if self.members().is_none_or(stays) { self.clone() } else { self.mapped(|member| member.moved(by)) }
    }

    /// The objects, each as a whole.
    #[must_use]
    pub fn objects(&self) -> Self {
        self.moved(Offsets::ANY)
    }

    pub(crate) fn mapped(&self, map: impl Fn(Location) -> Location) -> Self {
        self.members().map_or_else(Self::top, |members| members.iter().copied().map(map).collect())
    }

    /// One member for each object but the outside.
    pub(crate) fn one_by_object(&self) -> impl Iterator<Item = Location> {
        let objects = self.members().unwrap_or_default().chunk_by(|one, other| one.object == other.object);
        objects.map(|same| same[0]).filter(|member| !member.is_outside())
    }

    /// Lets [`Location::outside`] stand for the members that have escaped, if that loses nothing or the set is long.
    pub(crate) fn shorten(&mut self, escaped: &Self) {
        let Some(members) = self.members() else { return };
        let is_long = || members.len() > MAX_NAMED && self.one_by_object().count() > MAX_NAMED;
        let has_escaped = |member: &Location| !member.is_outside() && escaped.names(member.object);
        if (self.is_open() || is_long()) && members.iter().any(has_escaped) {
            let kept = members.iter().filter(|member| !member.is_outside() && !escaped.names(member.object));
            self.0 = Some(kept.copied().chain([Location::outside()]).collect());
        }
    }

    /// The members in other objects than those.
    pub(crate) fn without(&self, objects: &Self) -> Self {
        let kept =
            |members: &[Location]| members.iter().filter(|member| !objects.names(member.object)).copied().collect();
        Self(self.members().map(kept))
    }

    fn of_sorted(mut members: Vec<Location>) -> Self {
        members.dedup();
        let mut normal = Vec::with_capacity(members.len());
        members.chunk_by(|one, other| one.object == other.object).for_each(|same| push_object(&mut normal, same));
        Self(Some(normal.into()))
    }

    /// One of the two may be far longer, as the set of all that has escaped is, and is then only copied.
    fn union(one: &[Location], other: &[Location]) -> Self {
        let (mut long, short) = if one.len() < other.len() { (other, one) } else { (one, other) };
        let mut all = Vec::with_capacity(long.len() + short.len());
        for added in short.chunk_by(|one, other| one.object == other.object) {
            let (before, rest) = long.split_at(long.partition_point(|member| member.object < added[0].object));
            let held = in_object(rest, added[0].object);
            let mut same: SmallVec<[_; 2 * MAX_OFFSETS]> = held.iter().chain(added).copied().collect();
            same.sort_unstable();
            same.dedup();
            all.extend_from_slice(before);
            push_object(&mut all, &same);
            long = &rest[held.len()..];
        }
        all.extend_from_slice(long);
        Self(Some(all.into()))
    }
}

/// Adds the sorted members that lie in one object: as they are, or as one class.
fn push_object(members: &mut Vec<Location>, same: &[Location]) {
    if same.len() <= MAX_OFFSETS && same.iter().all(|member| member.offsets.stride() == 0) {
        members.extend_from_slice(same);
    } else {
        let offsets = same.iter().fold(same[0].offsets, |all, member| all.hull(member.offsets));
        members.push(Location { offsets, ..same[0] });
    }
}

/// The members that lie in one object.
pub(crate) fn in_object(members: &[Location], object: Val) -> &[Location] {
    let rest = &members[members.partition_point(|member| member.object < object)..];
    &rest[..rest.iter().take_while(|member| member.object == object).count()]
}

/// The members that the others do not include.
fn beyond<'a>(members: &'a [Location], mut others: &'a [Location]) -> impl Iterator<Item = Location> + 'a {
    members.iter().copied().filter(move |member| {
        let is_before = |other: &Location| other.object < member.object;
        // Sets are either alike, or very different in size.
        let near = others.iter().take(4).take_while(|other| is_before(other)).count();
        others = &others[if near < 4 { near } else { others.partition_point(is_before) }..];
        !others
            .iter()
            .take_while(|other| other.object == member.object)
            .any(|other| other.offsets.includes(member.offsets))
    })
}

impl From<Location> for Locations {
    fn from(location: Location) -> Self {
        Self(Some([location].into()))
    }
}

impl FromIterator<Location> for Locations {
    fn from_iter<I: IntoIterator<Item = Location>>(members: I) -> Self {
        let mut members = Vec::from_iter(members);
        members.sort();
        Self::of_sorted(members)
    }
}

impl Lattice for Locations {
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        Self(Some(Arc::clone(&EMPTY)))
    }

    fn top() -> Self {
        Self(None)
    }

    fn join(&mut self, other: &Self) -> bool {
        match (self.members(), other.members()) {
            _ if other.leq(self) => false,
            (Some(ours), Some(theirs)) if !self.leq(other) => {
                *self = Self::union(ours, theirs);
                true
            }
            _ => update(self, other.clone()),
        }
    }

    /// Two sets may spell one object differently, by name and as outside, so only an empty one takes members away.
    fn meet(&mut self, other: &Self) -> bool {
        (self.is_top() || other.is_bottom()) && update(self, other.clone())
    }

    fn leq(&self, other: &Self) -> bool {
        match (self.members(), other.members()) {
            (Some(ours), Some(theirs)) => std::ptr::eq(ours, theirs) || beyond(ours, theirs).next().is_none(),
            (_, theirs) => theirs.is_none(),
        }
    }

    fn is_bottom(&self) -> bool {
        self.members().is_some_and(<[_]>::is_empty)
    }

    fn is_top(&self) -> bool {
        self.0.is_none()
    }
}

impl Members for Locations {
    type Member = Location;

    fn members_beyond(&self, earlier: &Self) -> Option<Vec<Location>> {
        let members = self.members()?;
        Some(earlier.members().map_or_else(Vec::new, |earlier| beyond(members, earlier).collect()))
    }
}

impl Unbounded for Locations {}

impl Debug for Locations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.members() {
            Some(members) => f.debug_set().entries(members).finish(),
            None => f.write_str("anywhere"),
        }
    }
}

#[cfg(test)]
mod tests {
    use ascribe_framework::Key;

    use super::*;

    fn set(members: &[(u32, i64, u32)]) -> Locations {
        let location = |&(object, first, stride)| Location {
            object: Val::from_index(object),
            offsets: Offsets::new(first, stride),
        };
        members.iter().map(location).collect()
    }

    #[test]
    fn the_order_of_joins_does_not_matter() {
        let sets = [
            set(&[]),
            set(&[(0, 0, 0), (0, 8, 0), (1, 4, 0)]),
            set(&[(0, 16, 0), (0, 24, 0), (0, 40, 0)]),
            set(&[(0, 4, 16), (2, 0, 0)]),
            set(&[(1, 0, 12)]),
            Locations::outside(),
            Locations::top(),
        ];
        for (a, b, c) in sets
            .iter()
            .flat_map(|a| sets.iter().flat_map(|b| sets.iter().map(move |c| (b, c))).map(move |(b, c)| (a, b, c)))
        {
            let all = a.clone().joined(b).joined(c);
            assert_eq!(all, c.clone().joined(a).joined(b));
            if let [Some(a), Some(b), Some(c)] = [a, b, c].map(Locations::members) {
                assert_eq!(all, [a, b, c].concat().into_iter().collect());
            }
            assert!(a.leq(&all) && b.leq(&all) && c.leq(&all));
        }
    }

    #[test]
    fn a_fifth_offset_makes_a_class() {
        let four = set(&[(0, 4, 0), (0, 12, 0), (0, 20, 0), (0, 28, 0)]);
        assert_eq!(four.members().map(<[_]>::len), Some(4));
        assert_eq!(four.joined(&set(&[(0, 36, 0)])), set(&[(0, 4, 8)]));
    }
}
