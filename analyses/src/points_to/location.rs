//! Addresses and stretches of memory, relative to the object that they lie in.

use std::fmt::{self, Debug};

use ascribe_ir::{Constant, Ir, Kind, Offset, Symbol, Val};
use smallvec::SmallVec;

/// The most repetitions of an extent that a copy keeps apart.
const MAX_REPETITIONS: i64 = 8;

/// Some byte offsets: `first` and, unless `stride` is zero, any multiple of that further on or back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Offsets {
    stride: u32,
    first: i32,
}

impl Offsets {
    /// The start.
    pub const ZERO: Self = Self { first: 0, stride: 0 };
    /// Every offset.
    pub const ANY: Self = Self { first: 0, stride: 1 };

    /// `first` plus any multiple of `stride`.
    pub fn new(first: i64, stride: u32) -> Self {
        let first = if stride == 0 { first } else { first.rem_euclid(stride.into()) };
        i32::try_from(first).map_or(Self::ANY, |first| Self { first, stride })
    }

    /// How far a `getelementptr` may move.
    pub fn of(step: Offset) -> Self {
        // A product that may wrap keeps only its factors of two.
        let is_exact = step.in_bounds || step.stride == 0;
        Self::new(step.constant, if is_exact { step.stride } else { 1 << step.stride.trailing_zeros() })
    }

    /// The offset, if there is only one.
    pub fn exact(self) -> Option<i64> {
        (self.stride == 0).then_some(self.first.into())
    }

    /// The distance between two neighbours; zero if there is only one offset.
    pub fn stride(self) -> u32 {
        self.stride
    }

    /// Every sum of one of these and one of those.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self::new(i64::from(self.first) + i64::from(other.first), gcd(self.stride, other.stride))
    }

    /// Every difference.
    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        Self::new(i64::from(self.first) - i64::from(other.first), gcd(self.stride, other.stride))
    }

    /// The least that includes both.
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.first.into(), gcd(gcd(self.stride, other.stride), self.first.abs_diff(other.first)))
    }

    /// Whether all of those are among these.
    #[inline]
    pub fn includes(self, other: Self) -> bool {
        let divides = |distance: u32| distance.is_multiple_of(self.stride);
        self == other || self.stride == 1 || divides(other.stride) && divides(self.first.abs_diff(other.first))
    }

    /// Those from `low` to `high`, both included.
    pub fn between(self, low: i64, high: i64) -> impl Iterator<Item = i64> + Clone {
        let (first, stride) = (i64::from(self.first), i64::from(self.stride));
        let range =
            if stride == 0 { first.max(low)..=first.min(high) } else { low + (first - low).rem_euclid(stride)..=high };
        range.step_by(stride.max(1) as usize)
    }
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Debug for Offsets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.first, self.stride) {
            (0, 0) => Ok(()),
            (_, 1) => f.write_str("+n"),
            (0, stride) => write!(f, "+{stride}n"),
            (first, 0) => write!(f, "{first:+}"),
            (first, stride) => write!(f, "{first:+}+{stride}n"),
        }
    }
}

/// Where a pointer may point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Location {
    /// A symbol's address, an `alloca`, a `byval` parameter, a call that allocates, or [`Val::outside`]. It stands for
    /// every object that is made there.
    pub object: Val,
    /// From the object's start.
    pub offsets: Offsets,
}

impl Location {
    /// Any memory that other code has made, and any object that has [escaped](super::escaped).
    pub fn outside() -> Self {
        Self { object: Val::outside(), offsets: Offsets::ANY }
    }

    /// The start of an object.
    pub fn start_of(object: Val) -> Self {
        Self { object, offsets: Offsets::ZERO }
    }

    /// Anywhere in an object.
    pub fn within(object: Val) -> Self {
        Self { object, offsets: Offsets::ANY }
    }

    /// Whether this is [`outside`](Self::outside).
    pub fn is_outside(self) -> bool {
        self.object == Val::outside()
    }

    /// So much further on.
    #[must_use]
    pub fn moved(self, by: Offsets) -> Self {
        Self { offsets: self.offsets.plus(by), ..self }
    }

    /// The function or the variable that it lies in.
    pub fn symbol(self, ir: &Ir) -> Option<Symbol> {
        match ir.constant(Some(self.object).filter(|_| !self.is_outside())?)? {
            &Constant::Address(symbol, ..) => Some(symbol),
            _ => None,
        }
    }

    /// Whether a write there is undefined behaviour.
    pub fn is_immutable(self, ir: &Ir) -> bool {
        self.symbol(ir)
            .is_some_and(|symbol| ir[symbol].function.is_some() || ir[symbol].constant && ir[symbol].is_final)
    }

    /// The size of the variable or the stack slot, where that is certain.
    pub(crate) fn object_size(self, ir: &Ir) -> Option<u64> {
        let size = match self.symbol(ir) {
            Some(symbol) if ir[symbol].is_final => ir[symbol].size,
            None if !self.is_outside()
                && let Kind::Alloca { size, .. } = ir[self.object].kind =>
            {
                size
            }
            _ => 0,
        };
        (size > 0).then_some(size)
    }
}

impl Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_outside() { f.write_str("outside") } else { write!(f, "{:?}{:?}", self.object, self.offsets) }
    }
}

/// The bytes that an access touches, relative to its pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bytes {
    pub start: Offsets,
    pub size: u32,
}

impl Bytes {
    /// Any part of the object.
    pub const ANY: Self = Self { start: Offsets::ANY, size: 1 };

    /// A size of zero is one that is not known.
    pub fn new(start: u32, size: u32) -> Self {
        if size == 0 { Self::ANY } else { Self { start: Offsets::new(start.into(), 0), size } }
    }
}

/// The bytes that an access touches in one object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Extent {
    pub start: Location,
    pub size: u32,
}

impl Extent {
    pub fn new(start: Location, size: u32) -> Self {
        let is_gapless = size == 0 || (1..=size).contains(&start.offsets.stride) && size != start.offsets.stride;
        if is_gapless || start.offsets == Offsets::ANY { Self::whole(start.object) } else { Self { start, size } }
    }

    pub fn whole(object: Val) -> Self {
        Self { start: Location::within(object), size: 1 }
    }

    /// What an access through a pointer touches; `None` if it would lie beyond its object.
    pub fn accessed(ir: &Ir, pointer: Location, bytes: Bytes) -> Option<Self> {
        let start = pointer.moved(bytes.start);
        let is_beyond = start
            .offsets
            .exact()
            .zip(start.object_size(ir))
            .is_some_and(|(offset, size)| offset < 0 || offset as u64 >= size);
        (!is_beyond).then(|| Self::new(start, bytes.size))
    }

    /// As [`accessed`](Self::accessed), but `None` too if it may not be written, or is [outside](Location::outside).
    /// That holds only itself, and what is put there escapes.
    pub fn written(ir: &Ir, pointer: Location, bytes: Bytes) -> Option<Self> {
        Self::accessed(ir, pointer, bytes).filter(|_| !pointer.is_immutable(ir) && !pointer.is_outside())
    }

    pub fn object(self) -> Val {
        self.start.object
    }

    pub fn bytes(self) -> Bytes {
        Bytes { start: self.start.offsets, size: self.size }
    }

    /// Whether two extents of one object may share a byte.
    pub fn overlaps(self, other: Self) -> bool {
        let gaps = self.start.offsets.minus(other.start.offsets);
        gaps.between(1 - i64::from(self.size), i64::from(other.size) - 1).next().is_some()
    }

    /// Where its bytes come to lie in `buffer`, when that is filled from `source` with so many bytes, or with all.
    pub fn copied(self, source: Location, length: Option<u32>, buffer: Val) -> SmallVec<[Self; 2]> {
        let (starts, size) = (self.start.offsets.minus(source.offsets), i64::from(self.size));
        let end = length.map_or(i64::from(i32::MAX), i64::from);
        let at = |offsets, size| Self::new(Location { object: buffer, offsets }, size);
        if starts.stride != 0 && end / i64::from(starts.stride) > MAX_REPETITIONS {
            let is_whole = starts == Offsets::ANY;
            return [length.filter(|_| is_whole).map_or(at(starts, self.size), |length| at(Offsets::ZERO, length))]
                .into_iter()
                .collect();
        }
        let clipped = |start: i64| at(Offsets::new(start.max(0), 0), ((start + size).min(end) - start.max(0)) as u32);
        starts.between(1 - size, end - 1).map(clipped).collect()
    }
}

impl Debug for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes at {:?}", self.size, self.start)
    }
}

#[cfg(test)]
mod tests {
    use ascribe_framework::Key;

    use super::*;

    fn extent(first: i64, stride: u32, size: u32) -> Extent {
        Extent::new(Location { object: Val::from_index(0), offsets: Offsets::new(first, stride) }, size)
    }

    fn bytes_of(extent: Extent, limit: i64) -> Vec<i64> {
        let starts = extent.start.offsets.between(-limit, limit);
        starts.flat_map(|start| start..start + i64::from(extent.size)).collect()
    }

    fn samples() -> Vec<Extent> {
        let shapes = [0, 4, 12, 16].into_iter().flat_map(|stride| [1, 4, 8].map(|size| (stride, size)));
        shapes.flat_map(|(stride, size)| [0, 3, 8].map(|first| extent(first, stride, size))).collect()
    }

    #[test]
    fn extents_overlap_exactly_if_they_share_a_byte() {
        for one in samples() {
            for other in samples() {
                let share = bytes_of(one, 64).iter().any(|byte| bytes_of(other, 64).contains(byte));
                assert_eq!(one.overlaps(other), share, "{one:?} and {other:?}");
            }
        }
    }

    #[test]
    fn a_copy_loses_no_byte() {
        for one in samples() {
            for (from, length) in [(0, 8), (4, 16), (8, 200)] {
                let copies = one.copied(extent(from, 0, 1).start, Some(length), one.object());
                let found: Vec<_> = copies.iter().flat_map(|&copy| bytes_of(copy, 256)).collect();
                let mut moved = bytes_of(one, 256)
                    .into_iter()
                    .map(|byte| byte - from)
                    .filter(|byte| (0..length.into()).contains(byte));
                assert!(moved.all(|byte| found.contains(&byte)), "{one:?} from {from}: {copies:?}");
            }
        }
    }
}
