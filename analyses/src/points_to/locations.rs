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
        if (self.is_open() || is_long()) && self.shares_an_object(escaped) {
            let kept = self.beside(escaped).filter(|member| !member.is_outside());
            self.0 = Some(kept.chain([Location::outside()]).collect());
        }
    }

    /// Other than the outside.
    fn shares_an_object(&self, other: &Self) -> bool {
        let Some(theirs) = other.members() else { return self.one_by_object().next().is_some() };
        let ours = self.members().unwrap_or_default();
        let (short, mut long) = if ours.len() < theirs.len() { (ours, theirs) } else { (theirs, ours) };
        short.iter().any(|member| !member.is_outside() && advance(&mut long, member.object))
    }

    /// The members in other objects than those.
    pub(crate) fn without(&self, objects: &Self) -> Self {
        Self(self.members().map(|_| self.beside(objects).collect()))
    }

    fn beside<'a>(&'a self, objects: &'a Self) -> impl Iterator<Item = Location> + 'a {
        let (ours, mut theirs) = self.members().zip(objects.members()).unwrap_or_default();
        ours.iter().copied().filter(move |member| !advance(&mut theirs, member.object))
    }

    /// The objects that pass, each as a whole and without the outside.
    pub(crate) fn objects_where(&self, passes: impl Fn(Location) -> bool) -> Self {
        let objects = self.one_by_object().filter(|&member| passes(member));
        Self(Some(objects.map(|member| Location::within(member.object)).collect()))
    }

    fn of_sorted(mut members: Vec<Location>) -> Self {
        members.dedup();
        let mut normal = Vec::with_capacity(members.len());
        members.chunk_by(|one, other| one.object == other.object).for_each(|same| push_object(&mut normal, same));
        Self(Some(normal.into()))
    }

    /// The set of all that has escaped is long, and gains little at a time. So what is `added` is looked for first.
    fn with(mut members: &[Location], added: impl Iterator<Item = Location>) -> Self {
        let added: SmallVec<[_; 8]> = added.collect();
        let mut all = Vec::with_capacity(members.len() + added.len());
        for added in added.chunk_by(|one, other| one.object == other.object) {
            let before = members;
            advance(&mut members, added[0].object);
            all.extend_from_slice(&before[..before.len() - members.len()]);
            let held = members.iter().take_while(|member| member.object == added[0].object);
            let mut same: SmallVec<[_; 2 * MAX_OFFSETS]> = held.chain(added).copied().collect();
            members = &members[same.len() - added.len()..];
            same.sort_unstable();
            push_object(&mut all, &same);
        }
        all.extend_from_slice(members);
        Self(Some(all.into()))
    }
}

/// Drops the members in earlier objects. Returns whether the next is in this one.
#[inline]
fn advance(members: &mut &[Location], object: Val) -> bool {
    let is_before = |member: &Location| member.object < object;
    // Sets are either alike, or very different in size.
    let near = members.iter().take(4).take_while(|member| is_before(member)).count();
    *members = &members[if near < 4 { near } else { members.partition_point(is_before) }..];
    members.first().is_some_and(|member| member.object == object)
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
        advance(&mut others, member.object);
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
                let (long, short) = if ours.len() < theirs.len() { (theirs, ours) } else { (ours, theirs) };
                *self = Self::with(long, beyond(short, long));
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
