//! The lattice of integer ranges.

mod bits;
mod bounds;
mod display;
mod interval;
mod piece;
mod query;
mod refine;
mod transfer;
mod widen;

use std::sync::Arc;

use ascribe_framework::Lattice;
use num_bigint::BigInt;

use self::bits::Bits;
use self::bounds::{Bounds, Hull, Pieces};
pub use self::widen::Thresholds;
use crate::Int;
use crate::word::{INLINE_WIDTH, IntType, Word, with_word};

/// The integers that a value may be: those in a signed interval, in an unsigned interval, and with some known bits.
///
/// Ranges are ordered by inclusion. Bottom has no member, which is poison. Top has every integer of every width.
/// Chains are long, so a cycle needs [`Widen`](ascribe_framework::Widen).
///
/// Each component is always as tight as the other two allow. So ranges with the same members are equal, the
/// componentwise join is the least upper bound, and the meet is exactly the intersection.
///
/// Ranges of different widths share no member and join to top. A method that is told a width reads a range of
/// another width as top.
///
/// ```
/// use ascribe_arith::{Int, Predicate, Range};
/// use ascribe_framework::Lattice;
///
/// let constant = |value| Range::constant(&Int::new(32, value));
/// let offsets = constant(0).joined(&constant(8)).joined(&constant(16));
/// assert_eq!(format!("{offsets:?}"), "[0, 16] bits *000");
/// assert_eq!(offsets.assume(Predicate::Ugt, &constant(8), 32), constant(16));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Range(Repr);

/// Bounds are tight, and neither empty nor full.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Bottom,
    Top,
    Narrow(u16, Bounds<u64>),
    Wide(u16, Arc<Bounds<BigInt>>),
}

/// A word that moves in and out of a [`Range`].
trait Stored: Word {
    /// The bounds of `range`, if it has some at this width.
    fn load(range: &Range, width: u16) -> Option<Bounds<Self>>;
    fn store(width: u16, bounds: Bounds<Self>) -> Repr;
}

impl Stored for u64 {
    #[inline]
    fn load(range: &Range, width: u16) -> Option<Bounds<Self>> {
        match range.0 {
            Repr::Narrow(own, bounds) if own == width => Some(bounds),
            _ => None,
        }
    }

    #[inline]
    fn store(width: u16, bounds: Bounds<Self>) -> Repr {
        Repr::Narrow(width, bounds)
    }
}

// A cast between a narrow and a wide type runs in big words, so these also handle narrow ranges.
impl Stored for BigInt {
    fn load(range: &Range, width: u16) -> Option<Bounds<Self>> {
        match &range.0 {
            Repr::Wide(own, bounds) if *own == width => Some((**bounds).clone()),
            _ => u64::load(range, width).map(|bounds| bounds.map(|&word| word.into())),
        }
    }

    fn store(width: u16, bounds: Bounds<Self>) -> Repr {
        if width <= INLINE_WIDTH {
            Repr::Narrow(width, bounds.map(Word::saturated))
        } else {
            Repr::Wide(width, Arc::new(bounds))
        }
    }
}

impl Range {
    /// Just `value`.
    pub fn constant(value: &Int) -> Self {
        with_word!(value.width(), W => {
            let ty = IntType::new(value.width());
            Self(W::store(value.width(), Bounds::constant(&ty, W::from_int(value))))
        })
    }

    /// The least range that holds `start` up to but excluding `end`, wrapping as LLVM's `range` does.
    ///
    /// Equal ends give bottom.
    ///
    /// # Panics
    ///
    /// If the ends differ in width.
    pub fn wrapped(start: &Int, end: &Int) -> Self {
        if start == end {
            return Self::bottom();
        }
        let last = end.wrapping_sub(&Int::new(start.width(), 1));
        with_word!(start.width(), W => Self::collect(&IntType::new(start.width()), |hull| {
            hull.add_arc(W::from_int(start), W::from_int(&last), &Bits::unknown());
        }))
    }

    /// The least range that holds all of `values`.
    pub fn hull<'a>(values: impl IntoIterator<Item = &'a Int>) -> Self {
        values.into_iter().fold(Self::bottom(), |hull, value| hull.joined(&Self::constant(value)))
    }

    /// The width, which top and bottom lack.
    fn width(&self) -> Option<u16> {
        match self.0 {
            Repr::Bottom | Repr::Top => None,
            Repr::Narrow(width, _) | Repr::Wide(width, _) => Some(width),
        }
    }

    /// The range with these tight bounds, or bottom.
    #[inline]
    fn from_bounds<W: Stored>(ty: &IntType<W>, bounds: Option<Bounds<W>>) -> Self {
        Self(match bounds {
            None => Repr::Bottom,
            Some(bounds) if bounds.covers(&Bounds::full(ty)) => Repr::Top,
            Some(bounds) => W::store(ty.width as u16, bounds),
        })
    }

    /// The least range that holds what `fill` adds.
    #[inline]
    fn collect<W: Stored>(ty: &IntType<W>, fill: impl FnOnce(&mut Hull<W>)) -> Self {
        let mut hull = Hull::new(ty);
        fill(&mut hull);
        Self::from_bounds(ty, hull.finish())
    }

    /// The bounds of a range that is not bottom.
    #[inline]
    fn bounds<W: Stored>(&self, ty: &IntType<W>) -> Bounds<W> {
        debug_assert!(!self.is_bottom());
        W::load(self, ty.width as u16).unwrap_or_else(|| Bounds::full(ty))
    }

    /// The pieces of a range that is not bottom.
    #[inline]
    fn pieces<W: Stored>(&self, ty: &IntType<W>) -> Pieces<W> {
        self.bounds(ty).pieces(ty)
    }

    /// The width of two ranges that both have the same.
    fn common_width(&self, other: &Self) -> Option<u16> {
        self.width().filter(|&width| other.width() == Some(width))
    }
}

impl Lattice for Range {
    #[inline]
    fn bottom() -> Self {
        Self(Repr::Bottom)
    }

    #[inline]
    fn top() -> Self {
        Self(Repr::Top)
    }

    #[inline]
    fn join(&mut self, other: &Self) -> bool {
        if other.leq(self) {
            return false;
        }
        *self = match self.common_width(other) {
            Some(width) => with_word!(width, W => {
                let ty = IntType::<W>::new(width);
                Self::from_bounds(&ty, Some(self.bounds(&ty).hull(&other.bounds(&ty))))
            }),
            None if self.is_bottom() => other.clone(),
            None => Self::top(),
        };
        true
    }

    #[inline]
    fn meet(&mut self, other: &Self) -> bool {
        if self.leq(other) {
            return false;
        }
        *self = match self.common_width(other) {
            Some(width) => with_word!(width, W => {
                let ty = IntType::<W>::new(width);
                Self::from_bounds(&ty, self.bounds(&ty).intersection(&other.bounds(&ty)).tightened(&ty))
            }),
            None if self.is_top() => other.clone(),
            None => Self::bottom(),
        };
        true
    }

    #[inline]
    fn leq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Bottom, _) | (_, Repr::Top) => true,
            (Repr::Narrow(width, inner), Repr::Narrow(other, outer)) => width == other && outer.covers(inner),
            (Repr::Wide(width, inner), Repr::Wide(other, outer)) => width == other && outer.covers(inner),
            _ => false,
        }
    }

    #[inline]
    fn is_bottom(&self) -> bool {
        matches!(self.0, Repr::Bottom)
    }

    #[inline]
    fn is_top(&self) -> bool {
        matches!(self.0, Repr::Top)
    }
}
