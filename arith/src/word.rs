//! Bit patterns of two sizes behind one trait, so that each integer algorithm is written once.

use std::ops::{Shl, Shr};

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::Int;

/// The widest integer that needs no allocation.
pub(crate) const INLINE_WIDTH: u16 = 64;

/// Evaluates `$body` with `$word` naming the smallest [`Word`] that holds `$width` bits.
macro_rules! with_word {
    ($width:expr, $word:ident => $body:expr) => {
        if $width <= $crate::word::INLINE_WIDTH {
            type $word = u64;
            $body
        } else {
            type $word = num_bigint::BigInt;
            $body
        }
    };
}
pub(crate) use with_word;

/// A bit pattern, ordered as an unsigned number.
///
/// A word does not know its width. After `plus`, `minus`, `times`, `shl` and `from_exact`, the caller masks the
/// result unless it is sure to fit.
pub(crate) trait Word: Clone + Ord {
    /// Integers in which arithmetic on two words does not wrap.
    type Exact: Exact;

    fn small(value: u64) -> Self;
    /// The lowest `count` bits.
    fn low_mask(count: u32) -> Self;
    fn from_exact(value: &Self::Exact) -> Self;
    fn from_int(int: &Int) -> Self;

    fn to_exact(&self) -> Self::Exact;
    fn to_int(&self, width: u16) -> Int;
    /// The value, or `u64::MAX` if it is larger.
    fn saturated(&self) -> u64;

    fn and(&self, other: &Self) -> Self;
    fn or(&self, other: &Self) -> Self;
    fn xor(&self, other: &Self) -> Self;
    /// The bits of `self` that `other` lacks.
    fn without(&self, other: &Self) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn shl(&self, amount: u32) -> Self;
    fn shr(&self, amount: u32) -> Self;

    fn is_zero(&self) -> bool;
    fn bit_length(&self) -> u32;
    fn count_ones(&self) -> u32;
    /// The position of the lowest set bit.
    fn lowest_one(&self) -> Option<u32>;
}

/// A mathematical integer, large enough for the result of one operation on words.
pub(crate) trait Exact:
    Clone + Ord + Signed + ToPrimitive + Shl<u32, Output = Self> + Shr<u32, Output = Self>
{
    /// The product. It may saturate, but only for unsigned operands and far above any word.
    fn product(&self, other: &Self) -> Self;
}

impl Exact for i128 {
    #[inline]
    fn product(&self, other: &Self) -> Self {
        self.saturating_mul(*other)
    }
}

impl Exact for BigInt {
    fn product(&self, other: &Self) -> Self {
        self * other
    }
}

#[rustfmt::skip]
impl Word for u64 {
    type Exact = i128;

    #[inline] fn small(value: u64) -> Self { value }
    #[inline] fn low_mask(count: u32) -> Self { !Word::shl(&u64::MAX, count) }
    #[inline] fn from_exact(value: &i128) -> Self { *value as u64 }
    #[inline] fn from_int(int: &Int) -> Self { int.low_word() }

    #[inline] fn to_exact(&self) -> i128 { i128::from(*self) }
    #[inline] fn to_int(&self, width: u16) -> Int { Int::new(width, *self) }
    #[inline] fn saturated(&self) -> u64 { *self }

    #[inline] fn and(&self, other: &Self) -> Self { self & other }
    #[inline] fn or(&self, other: &Self) -> Self { self | other }
    #[inline] fn xor(&self, other: &Self) -> Self { self ^ other }
    #[inline] fn without(&self, other: &Self) -> Self { self & !other }
    #[inline] fn plus(&self, other: &Self) -> Self { self.wrapping_add(*other) }
    #[inline] fn minus(&self, other: &Self) -> Self { self.wrapping_sub(*other) }
    #[inline] fn times(&self, other: &Self) -> Self { self.wrapping_mul(*other) }
    #[inline] fn shl(&self, amount: u32) -> Self { self.unbounded_shl(amount) }
    #[inline] fn shr(&self, amount: u32) -> Self { self.unbounded_shr(amount) }

    #[inline] fn is_zero(&self) -> bool { *self == 0 }
    #[inline] fn bit_length(&self) -> u32 { u64::BITS - self.leading_zeros() }
    #[inline] fn count_ones(&self) -> u32 { u64::count_ones(*self) }
    #[inline] fn lowest_one(&self) -> Option<u32> { (*self != 0).then(|| self.trailing_zeros()) }
}

// Signed, because its bit operations act on two's complement: masking a negative difference wraps it.
#[rustfmt::skip]
impl Word for BigInt {
    type Exact = BigInt;

    fn small(value: u64) -> Self { value.into() }
    fn low_mask(count: u32) -> Self { (BigInt::one() << count) - 1 }
    fn from_exact(value: &BigInt) -> Self { value.clone() }
    fn from_int(int: &Int) -> Self { int.to_big() }

    fn to_exact(&self) -> BigInt { self.clone() }
    fn to_int(&self, width: u16) -> Int { Int::from_big(width, self) }
    fn saturated(&self) -> u64 { self.to_u64().unwrap_or(u64::MAX) }

    fn and(&self, other: &Self) -> Self { self & other }
    fn or(&self, other: &Self) -> Self { self | other }
    fn xor(&self, other: &Self) -> Self { self ^ other }
    fn without(&self, other: &Self) -> Self { self ^ (self & other) }
    fn plus(&self, other: &Self) -> Self { self + other }
    fn minus(&self, other: &Self) -> Self { self - other }
    fn times(&self, other: &Self) -> Self { self * other }
    fn shl(&self, amount: u32) -> Self { self << amount }
    fn shr(&self, amount: u32) -> Self { self >> amount }

    fn is_zero(&self) -> bool { Zero::is_zero(self) }
    fn bit_length(&self) -> u32 { self.bits() as u32 }
    fn count_ones(&self) -> u32 { self.magnitude().count_ones() as u32 }
    fn lowest_one(&self) -> Option<u32> { self.trailing_zeros().map(|count| count as u32) }
}

/// An integer type: what gives a [`Word`] its width and sign.
pub(crate) struct IntType<W> {
    pub width: u32,
    /// All bits, which is also the unsigned maximum.
    pub mask: W,
    /// The highest bit, which is also the signed minimum.
    pub sign: W,
}

impl<W: Word> IntType<W> {
    #[inline]
    pub fn new(width: u16) -> Self {
        let width = u32::from(width);
        let mask = W::low_mask(width);
        Self { width, sign: mask.xor(&mask.shr(1)), mask }
    }

    pub fn int(&self, word: &W) -> Int {
        word.to_int(self.width as u16)
    }

    pub fn signed_max(&self) -> W {
        self.mask.shr(1)
    }

    pub fn is_negative(&self, word: &W) -> bool {
        *word >= self.sign
    }

    pub fn not(&self, word: &W) -> W {
        word.xor(&self.mask)
    }

    /// Maps signed order to unsigned order, and back.
    pub fn flip_sign(&self, word: &W) -> W {
        word.xor(&self.sign)
    }

    pub fn trailing_zeros(&self, word: &W) -> u32 {
        word.lowest_one().unwrap_or(self.width)
    }

    /// Two to the power of the width.
    pub fn modulus(&self) -> W::Exact {
        self.mask.to_exact() + W::Exact::one()
    }

    /// The number that `word` stands for.
    pub fn value(&self, word: &W, signed: bool) -> W::Exact {
        if signed { self.flip_sign(word).to_exact() - self.sign.to_exact() } else { word.to_exact() }
    }

    /// The least and greatest number of the type.
    pub fn limits(&self, signed: bool) -> (W::Exact, W::Exact) {
        if signed {
            (-self.sign.to_exact(), self.signed_max().to_exact())
        } else {
            (W::Exact::zero(), self.mask.to_exact())
        }
    }

    pub fn fits(&self, value: &W::Exact, signed: bool) -> bool {
        let (min, max) = self.limits(signed);
        min <= *value && *value <= max
    }

    pub fn wrap(&self, value: &W::Exact) -> W {
        W::from_exact(value).and(&self.mask)
    }

    /// Reverses the order of the groups of `group` bits.
    pub fn reverse(&self, word: &W, group: u32) -> W {
        let group_mask = W::low_mask(group);
        (0..self.width / group)
            .fold(W::small(0), |reversed, index| reversed.shl(group).or(&word.shr(index * group).and(&group_mask)))
    }

    /// The upper half of `high:low` after a left shift by `amount`, which is at most the width.
    pub fn funnel(&self, high: &W, low: &W, amount: u32) -> W {
        high.shl(amount).and(&self.mask).or(&low.shr(self.width - amount))
    }

    /// The `amount` for [`funnel`](Self::funnel) that the last operand of `fshl` or `fshr` asks for.
    pub fn funnel_amount(&self, operand: &W, leftwards: bool) -> u32 {
        let amount = W::from_exact(&(operand.to_exact() % W::small(self.width.into()).to_exact())).saturated() as u32;
        if leftwards { amount } else { self.width - amount }
    }
}
