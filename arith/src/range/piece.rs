//! The members of a range that have one sign.

use num_traits::Signed;

use super::bits::Bits;
use super::interval::Interval;
use crate::Predicate;
use crate::word::{IntType, Word};

/// A non-empty set of integers of one sign: those in `span` that `bits` allows.
///
/// Signed and unsigned order agree on it, so one interval serves both. It is tight: both ends are members, and every
/// bit on which the members agree is known.
#[derive(Clone)]
pub(super) struct Piece<W> {
    pub span: Interval<W>,
    pub bits: Bits<W>,
    pub negative: bool,
}

impl<W: Word> Piece<W> {
    /// The values in `span`, which are of one sign, that `bits` allows.
    #[inline]
    pub fn new(ty: &IntType<W>, span: &Interval<W>, bits: &Bits<W>) -> Option<Self> {
        if span.is_empty() || bits.is_contradictory() {
            return None;
        }
        let span = Interval::new(bits.at_least(ty, &span.lo)?, bits.at_most(ty, &span.hi)?);
        (!span.is_empty()).then(|| Self::between_members(ty, span, bits))
    }

    /// As [`new`](Self::new), where `bits` allows both ends.
    #[inline]
    pub fn between_members(ty: &IntType<W>, span: Interval<W>, bits: &Bits<W>) -> Self {
        // Below the shared prefix, each unknown bit takes both values on either side of the first bit that differs.
        Self { bits: bits.intersection(&Bits::prefix(ty, &span)), negative: ty.is_negative(&span.lo), span }
    }

    pub fn constant(ty: &IntType<W>, value: W) -> Self {
        Self { bits: Bits::of(&value, &ty.mask), negative: ty.is_negative(&value), span: Interval::point(value) }
    }

    /// The members from `lo` to `hi` in unsigned order.
    #[inline]
    pub fn within(&self, ty: &IntType<W>, lo: W, hi: W) -> Option<Self> {
        let limits = Interval::new(lo, hi);
        if limits.covers(&self.span) {
            return Some(self.clone());
        }
        Self::new(ty, &self.span.intersection(&limits), &self.bits)
    }

    pub fn nonzero(&self, ty: &IntType<W>) -> Option<Self> {
        self.within(ty, W::small(1), ty.mask.clone())
    }

    /// The members by which a shift is not poison.
    pub fn shift_amounts(&self, ty: &IntType<W>) -> Option<Self> {
        self.within(ty, W::small(0), W::small((ty.width - 1).into()))
    }

    /// The span of [`shift_amounts`](Self::shift_amounts).
    pub fn small_span(&self) -> Interval<u32> {
        self.span.map(|amount| amount.saturated() as u32)
    }

    pub fn not(&self, ty: &IntType<W>) -> Self {
        Self { span: self.span.mirror(|end| ty.not(end)), bits: self.bits.not(), negative: !self.negative }
    }

    /// The numbers that the members stand for.
    #[inline]
    pub fn values(&self, ty: &IntType<W>, signed: bool) -> Interval<W::Exact> {
        self.span.map(|end| ty.value(end, signed))
    }

    /// The absolute values of [`values`](Self::values).
    pub fn magnitudes(&self, ty: &IntType<W>, signed: bool) -> Interval<W::Exact> {
        let values = self.values(ty, signed);
        if signed && self.negative { values.mirror(Signed::abs) } else { values }
    }

    /// How many members there are, or `u64::MAX` if there are more.
    pub fn count(&self, ty: &IntType<W>) -> u64 {
        let distance = self.bits.rank(ty, &self.span.hi).minus(&self.bits.rank(ty, &self.span.lo));
        distance.saturated().saturating_add(1)
    }

    pub fn members(&self, ty: &IntType<W>) -> impl Iterator<Item = W> {
        std::iter::successors(Some(self.span.lo.clone()), |member| {
            (*member < self.span.hi).then(|| self.bits.at_least(ty, &member.plus(&W::small(1))))?
        })
    }

    /// Whether some member stands in `predicate` to some member of `other`.
    #[inline]
    pub fn may_satisfy(&self, ty: &IntType<W>, predicate: Predicate, other: &Self) -> bool {
        let (a, b) = (&self.span, &other.span);
        if self.negative != other.negative {
            let ordering = self.negative.cmp(&other.negative);
            return predicate.accepts(if predicate.is_signed() { ordering.reverse() } else { ordering });
        }
        match predicate {
            Predicate::Eq => self.intersection(ty, other).is_some(),
            Predicate::Ne => !a.is_point() || a != b,
            Predicate::Ult | Predicate::Slt => a.lo < b.hi,
            Predicate::Ule | Predicate::Sle => a.lo <= b.hi,
            Predicate::Ugt | Predicate::Sgt => a.hi > b.lo,
            Predicate::Uge | Predicate::Sge => a.hi >= b.lo,
        }
    }

    /// The members that stand in `predicate` to some member of `other`, and any hole that `ne` leaves among them.
    #[inline]
    pub fn satisfying(&self, ty: &IntType<W>, predicate: Predicate, other: &Self) -> Option<Self> {
        if predicate == Predicate::Eq {
            return self.intersection(ty, other);
        }
        if !self.may_satisfy(ty, predicate, other) {
            return None;
        }
        let (Interval { lo, hi }, bound, one) = (self.span.clone(), &other.span, W::small(1));
        let (lo, hi) = match predicate.to_unsigned() {
            _ if self.negative != other.negative => (lo, hi),
            Predicate::Ult => (lo, bound.hi.minus(&one)),
            Predicate::Ule => (lo, bound.hi.clone()),
            Predicate::Ugt => (bound.lo.plus(&one), hi),
            Predicate::Uge => (bound.lo.clone(), hi),
            _ if bound.is_point() && bound.lo == lo => (lo.plus(&one), hi),
            _ if bound.is_point() && bound.lo == hi => (lo, hi.minus(&one)),
            _ => (lo, hi),
        };
        self.within(ty, lo, hi)
    }

    fn intersection(&self, ty: &IntType<W>, other: &Self) -> Option<Self> {
        Self::new(ty, &self.span.intersection(&other.span), &self.bits.intersection(&other.bits))
    }
}
