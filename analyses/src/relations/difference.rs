//! Upper bounds on differences of integers that are read as signed or as unsigned.

use std::fmt::{self, Debug};
use std::ops::Add;

use ascribe_arith::{Predicate, Range};
use ascribe_framework::lattice::update;
use ascribe_framework::{Lattice, Widen};
use ascribe_ir::{Ir, Val};

/// How the bits of an integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sign {
    /// As a natural number. A pointer is its address.
    Unsigned,
    /// In two's complement.
    Signed,
}

impl Sign {
    /// How a predicate reads its operands; `None` if it does not matter.
    pub(super) fn of(predicate: Predicate) -> Option<Self> {
        let is_order = !matches!(predicate, Predicate::Eq | Predicate::Ne);
        is_order.then_some(if predicate.is_signed() { Self::Signed } else { Self::Unsigned })
    }

    /// The least and the greatest integer of a width of up to 64 bits.
    pub(super) fn limits(self, width: u16) -> (i128, i128) {
        let least = if self == Self::Signed { -(1 << (width - 1)) } else { 0 };
        (least, least + (1 << width) - 1)
    }

    /// The least and the greatest member of a range; `None` if it is empty.
    pub(super) fn ends(self, range: &Range, width: u16) -> Option<(i128, i128)> {
        match self {
            Self::Unsigned => {
                range.unsigned_bounds(width).and_then(|(low, high)| Some((low.to_u64()?.into(), high.to_u64()?.into())))
            }
            Self::Signed => {
                range.signed_bounds(width).and_then(|(low, high)| Some((low.to_i64()?.into(), high.to_i64()?.into())))
            }
        }
    }
}

/// A value as a mathematical integer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reading(pub Val, pub Sign);

impl Reading {
    pub(super) fn ends(self, ir: &Ir, range: &Range) -> Option<(i128, i128)> {
        self.1.ends(range, ir[self.0].ty.width()?)
    }
}

impl Debug for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", if self.1 == Sign::Signed { "signed " } else { "" }, self.0)
    }
}

/// The first minus the second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Difference(pub Reading, pub Reading);

impl Difference {
    pub(super) fn reversed(self) -> Self {
        Self(self.1, self.0)
    }
}

impl Debug for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} - {:?}", self.0, self.1)
    }
}

/// The most that a difference can be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gap(i128);

impl Gap {
    /// Beyond what any two integers of 64 bits differ by.
    const LIMIT: i128 = 1 << 66;

    /// At most this.
    pub fn at_most(bound: i128) -> Self {
        if bound >= Self::LIMIT { Self::top() } else { Self(bound.max(-Self::LIMIT)) }
    }

    /// The bound; `None` for top and bottom.
    pub fn bound(self) -> Option<i128> {
        (!self.is_top() && !self.is_bottom()).then_some(self.0)
    }

    /// Whether the difference may be this much or more.
    pub fn may_reach(self, difference: i128) -> bool {
        self.0 >= difference
    }
}

impl Add for Gap {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self.bound(), other.bound()) {
            (Some(one), Some(other)) => Self::at_most(one + other),
            _ if self.is_bottom() || other.is_bottom() => Self::bottom(),
            _ => Self::top(),
        }
    }
}

impl Lattice for Gap {
    fn bottom() -> Self {
        Self(i128::MIN)
    }

    fn top() -> Self {
        Self(i128::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        update(self, (*self).max(*other))
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, (*self).min(*other))
    }
}

impl Widen for Gap {
    type Thresholds = ();

    /// Only small bounds decide comparisons, and each step up costs a round of the cycle.
    fn round_up(&mut self, (): &()) {
        const STEPS: [i128; 14] = [-256, -64, -32, -16, -8, -4, -3, -2, -1, 0, 1, 2, 4, 8];
        if let Some(bound) = self.bound() {
            *self = STEPS.into_iter().find(|&step| step >= bound).map_or_else(Self::top, Self);
        }
    }
}

impl Debug for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bound() {
            Some(bound) => write!(f, "at most {bound}"),
            None => f.write_str(if self.is_top() { "any" } else { "never computed" }),
        }
    }
}
