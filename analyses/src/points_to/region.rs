//! Parts of an object under which its writes are filed, so that a read need not meet them all.

use ascribe_ir::Val;
use smallvec::{SmallVec, smallvec};

use super::location::Extent;

/// The bytes in a [`Region::Line`].
const LINE: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Region {
    /// The whole object.
    All(Val),
    /// The short extents at an exact offset that touch this line of it.
    Line(Val, i64),
    /// Its other extents.
    Scattered(Val),
}

impl Extent {
    /// Where a write to it is filed.
    pub(super) fn regions(self) -> SmallVec<[Region; 3]> {
        let mut regions = self.lines().unwrap_or_else(|| smallvec![Region::Scattered(self.object())]);
        regions.push(Region::All(self.object()));
        regions
    }

    /// Regions that have every extent which overlaps it.
    pub(super) fn surroundings(self) -> SmallVec<[Region; 3]> {
        let Some(mut regions) = self.lines() else { return smallvec![Region::All(self.object())] };
        regions.push(Region::Scattered(self.object()));
        regions
    }

    fn lines(self) -> Option<SmallVec<[Region; 3]>> {
        let start = self.start.offsets.exact().filter(|_| self.size <= LINE)?;
        let [first, last] = [start, start + i64::from(self.size) - 1].map(|byte| byte.div_euclid(LINE.into()));
        Some((first..=last).map(|line| Region::Line(self.object(), line)).collect())
    }
}

#[cfg(test)]
mod tests {
    use ascribe_framework::Key;

    use super::super::{Location, Offsets};
    use super::*;

    #[test]
    fn a_read_meets_every_write_that_overlaps_it_and_none_that_is_far() {
        let extent = |first, stride, size| {
            Extent::new(Location { object: Val::from_index(0), offsets: Offsets::new(first, stride) }, size)
        };
        let meets = |read: Extent, write: Extent| read.surroundings().iter().any(|it| write.regions().contains(it));
        let shapes = [0, 24].into_iter().flat_map(|stride| [0, 1, 8, 64, 65].map(|size| (stride, size)));
        let all: Vec<_> =
            shapes.flat_map(|(stride, size)| [-4, 0, 60, 64, 127].map(|at| extent(at, stride, size))).collect();
        for &read in &all {
            for &write in all.iter().filter(|write| read.overlaps(**write)) {
                assert!(meets(read, write), "{read:?} and {write:?}");
            }
        }
        assert!(!meets(extent(0, 0, 8), extent(64, 0, 8)));
    }
}
