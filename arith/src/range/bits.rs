//! Known bits.

use super::interval::Interval;
use crate::word::{IntType, Word};

/// The bits that are clear, and those that are set, in every value. A bit in both means there is no value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Bits<W> {
    pub zeros: W,
    pub ones: W,
}

impl<W: Word> Bits<W> {
    pub fn unknown() -> Self {
        Self::low_zeros(0)
    }

    pub fn low_zeros(count: u32) -> Self {
        Self { zeros: W::low_mask(count), ones: W::small(0) }
    }

    /// The bits of `value` at `positions`.
    pub fn of(value: &W, positions: &W) -> Self {
        Self { zeros: positions.without(value), ones: positions.and(value) }
    }

    /// The leading bits shared by all of `span`.
    pub fn prefix(ty: &IntType<W>, span: &Interval<W>) -> Self {
        Self::of(&span.lo, &ty.mask.without(&W::low_mask(span.lo.xor(&span.hi).bit_length())))
    }

    pub fn known(&self) -> W {
        self.zeros.or(&self.ones)
    }

    pub fn is_contradictory(&self) -> bool {
        !self.zeros.and(&self.ones).is_zero()
    }

    pub fn allows(&self, value: &W) -> bool {
        self.mismatches(value).is_zero()
    }

    /// Whether all that `self` knows, `other` knows too.
    pub fn covers(&self, other: &Self) -> bool {
        self.zeros.without(&other.zeros).or(&self.ones.without(&other.ones)).is_zero()
    }

    /// What both know.
    pub fn hull(&self, other: &Self) -> Self {
        Self { zeros: self.zeros.and(&other.zeros), ones: self.ones.and(&other.ones) }
    }

    /// What either knows.
    pub fn intersection(&self, other: &Self) -> Self {
        Self { zeros: self.zeros.or(&other.zeros), ones: self.ones.or(&other.ones) }
    }

    /// Moves or drops bits. Positions that `function` clears become unknown.
    pub fn map<V>(&self, function: impl Fn(&W) -> V) -> Bits<V> {
        Bits { zeros: function(&self.zeros), ones: function(&self.ones) }
    }

    pub fn keep_low(&self, count: u32) -> Self {
        let low = W::low_mask(count);
        self.map(|word| word.and(&low))
    }

    pub fn not(&self) -> Self {
        Self { zeros: self.ones.clone(), ones: self.zeros.clone() }
    }

    /// The bits that may be set, which is also the greatest value allowed.
    pub fn possible_ones(&self, ty: &IntType<W>) -> W {
        ty.not(&self.zeros)
    }

    pub fn trailing_known(&self, ty: &IntType<W>) -> u32 {
        ty.trailing_zeros(&ty.not(&self.known()))
    }

    pub fn min_trailing_zeros(&self, ty: &IntType<W>) -> u32 {
        ty.trailing_zeros(&self.possible_ones(ty))
    }

    pub fn max_trailing_zeros(&self, ty: &IntType<W>) -> u32 {
        ty.trailing_zeros(&self.ones)
    }

    fn mismatches(&self, value: &W) -> W {
        value.and(&self.zeros).or(&self.ones.without(value))
    }

    /// The least allowed value that is not below `value`.
    #[inline]
    pub fn at_least(&self, ty: &IntType<W>, value: &W) -> Option<W> {
        let mismatches = self.mismatches(value);
        if mismatches.is_zero() {
            return Some(value.clone());
        }
        // Set the lowest bit that can be set without leaving a mismatch above it, and minimise what lies below.
        let settable = self.possible_ones(ty).without(value).without(&W::low_mask(mismatches.bit_length() - 1));
        let position = settable.lowest_one()?;
        Some(value.without(&W::low_mask(position)).or(&W::small(1).shl(position)).or(&self.ones))
    }

    /// The greatest allowed value that is not above `value`.
    #[inline]
    pub fn at_most(&self, ty: &IntType<W>, value: &W) -> Option<W> {
        self.not().at_least(ty, &ty.not(value)).map(|least| ty.not(&least))
    }

    /// How many allowed values lie below `value`, which is one of them: its unknown bits, packed together.
    pub fn rank(&self, ty: &IntType<W>, value: &W) -> W {
        let mut unknown = ty.not(&self.known());
        let (mut rank, mut packed) = (W::small(0), 0);
        while let Some(start) = unknown.lowest_one() {
            let length = ty.trailing_zeros(&ty.not(&unknown.shr(start)));
            rank = rank.or(&value.shr(start).and(&W::low_mask(length)).shl(packed));
            unknown = unknown.without(&W::low_mask(start + length));
            packed += length;
        }
        rank
    }

    /// The bits of `self + other + carry`.
    #[inline]
    pub fn sum(&self, ty: &IntType<W>, other: &Self, carry: bool) -> Self {
        // Carries only grow with the operands, so one that is the same in the least and the greatest sum is known.
        let carry = W::small(carry.into());
        let least = self.ones.plus(&other.ones).plus(&carry);
        let greatest = self.possible_ones(ty).plus(&other.possible_ones(ty)).plus(&carry);
        Self::of(&least, &self.known().and(&other.known()).without(&least.xor(&greatest)))
    }

    /// The low bits of `self * other`.
    pub fn product(&self, ty: &IntType<W>, other: &Self) -> Self {
        // An unknown bit of one factor reaches no lower than the other's trailing zeros shift it.
        let reach = |a: &Self, b: &Self| a.trailing_known(ty) + b.min_trailing_zeros(ty);
        let known = reach(self, other).min(reach(other, self)).min(ty.width);
        Self::of(&self.ones.times(&other.ones), &W::low_mask(known))
    }
}
