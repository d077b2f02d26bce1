//! Integers of a fixed width.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use smallvec::{SmallVec, smallvec};

use crate::Predicate;
use crate::word::{INLINE_WIDTH, IntType, Word, with_word};

/// The widest integer type that is modelled. Callers treat wider ones as unknown.
pub const MAX_WIDTH: u16 = 4096;

/// A value of an LLVM integer type: a bit pattern with a width and no sign.
///
/// Values are ordered by width, then as unsigned numbers. Up to 64 bits nothing is allocated.
///
/// # Panics
///
/// Every method panics on a width outside `1..=MAX_WIDTH`, and on two integers of different widths.
///
/// ```
/// use ascribe_arith::Int;
///
/// let sum = Int::new(8, 200).wrapping_add(&Int::new(8, 55));
/// assert_eq!((sum.to_u64(), sum.to_i64()), (Some(255), Some(-1)));
/// assert_eq!(sum.sext(128).to_string(), "-1");
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Int(Repr);

/// The width and the unsigned value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Repr {
    Narrow(u16, u64),
    Wide(u16, Arc<BigInt>),
}

impl Int {
    /// The low `width` bits of `value`, extended with zeros.
    #[inline]
    pub fn new(width: u16, value: u64) -> Self {
        match width {
            1..=INLINE_WIDTH => Self(Repr::Narrow(width, value & u64::low_mask(width.into()))),
            _ => Self::from_big(width, &value.into()),
        }
    }

    /// The low `width` bits of `value`, extended with its sign.
    #[inline]
    pub fn from_i64(width: u16, value: i64) -> Self {
        if width <= INLINE_WIDTH { Self::new(width, value as u64) } else { Self::from_big(width, &value.into()) }
    }

    /// An `i1`.
    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::new(1, value.into())
    }

    /// The low `width` bits of little-endian `words`, extended with zeros.
    pub fn from_words(width: u16, words: &[u64]) -> Self {
        if width <= INLINE_WIDTH {
            return Self::new(width, words.first().copied().unwrap_or(0));
        }
        Self::from_big(width, &words.iter().rev().fold(BigInt::ZERO, |high, &word| (high << 64) + word))
    }

    /// Reads a decimal number that fits `width` bits as signed or as unsigned, or an `i1`'s `true` or `false`.
    ///
    /// Gives `None` for any other text, and for a width that is not modelled.
    pub fn parse(width: u16, text: &str) -> Option<Self> {
        if let (1, Ok(value)) = (width, text.parse()) {
            return Some(Self::from_bool(value));
        }
        let digits = text.strip_prefix('-').unwrap_or(text);
        if !(1..=MAX_WIDTH).contains(&width) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let value: BigInt = text.parse().ok()?;
        let ty = IntType::<BigInt>::new(width);
        (ty.fits(&value, true) || ty.fits(&value, false)).then(|| Self::from_big(width, &value))
    }

    /// No bit set.
    #[inline]
    pub fn zero(width: u16) -> Self {
        Self::new(width, 0)
    }

    /// Every bit set.
    #[inline]
    pub fn unsigned_max(width: u16) -> Self {
        Self::from_i64(width, -1)
    }

    /// Only the sign bit set.
    pub fn signed_min(width: u16) -> Self {
        with_word!(width, W => IntType::<W>::new(width).sign.to_int(width))
    }

    /// Every bit set but the sign bit.
    pub fn signed_max(width: u16) -> Self {
        with_word!(width, W => IntType::<W>::new(width).signed_max().to_int(width))
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u16 {
        let (Repr::Narrow(width, _) | Repr::Wide(width, _)) = self.0;
        width
    }

    /// The bits, least significant word first, in as many words as the width needs.
    pub fn words(&self) -> SmallVec<[u64; 2]> {
        match &self.0 {
            Repr::Narrow(_, value) => smallvec![*value],
            Repr::Wide(width, value) => {
                value.iter_u64_digits().chain(std::iter::repeat(0)).take(width.div_ceil(64).into()).collect()
            }
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Repr::Narrow(_, value) => Some(*value),
            Repr::Wide(_, value) => value.to_u64(),
        }
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Narrow(width, value) => Some((value << (64 - width)) as i64 >> (64 - width)),
            Repr::Wide(..) => self.to_signed_big().to_i64(),
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    /// Whether only the lowest bit is set.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.to_i64() == Some(-1)
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(u32::from(self.width()) - 1)
    }

    /// Whether the bit of weight `2^index` is set. Bits beyond the width are not.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        match &self.0 {
            Repr::Narrow(_, value) => value.unbounded_shr(index) & 1 == 1,
            Repr::Wide(_, value) => value.bit(index.into()),
        }
    }

    /// The number of zeros below the lowest set bit, or the width if there is none.
    pub fn trailing_zeros(&self) -> u32 {
        let lowest = match &self.0 {
            Repr::Narrow(_, value) => Word::lowest_one(value),
            Repr::Wide(_, value) => value.lowest_one(),
        };
        lowest.unwrap_or(self.width().into())
    }

    /// The sum, modulo two to the width.
    #[must_use]
    pub fn wrapping_add(&self, other: &Self) -> Self {
        let width = self.common_width(other);
        with_word!(width, W => W::from_int(self).plus(&W::from_int(other)).to_int(width))
    }

    /// The difference, modulo two to the width.
    #[must_use]
    pub fn wrapping_sub(&self, other: &Self) -> Self {
        let width = self.common_width(other);
        with_word!(width, W => W::from_int(self).minus(&W::from_int(other)).to_int(width))
    }

    /// The product, modulo two to the width.
    #[must_use]
    pub fn wrapping_mul(&self, other: &Self) -> Self {
        let width = self.common_width(other);
        with_word!(width, W => W::from_int(self).times(&W::from_int(other)).to_int(width))
    }

    /// Extends with zeros to `width` bits. A smaller width truncates.
    #[must_use]
    pub fn zext(&self, width: u16) -> Self {
        self.to_u64().map_or_else(|| Self::from_big(width, &self.to_big()), |value| Self::new(width, value))
    }

    /// Extends with the sign to `width` bits. A smaller width truncates.
    #[must_use]
    pub fn sext(&self, width: u16) -> Self {
        self.to_i64().map_or_else(|| Self::from_big(width, &self.to_signed_big()), |value| Self::from_i64(width, value))
    }

    /// Keeps the low `width` bits. A larger width extends with zeros.
    #[must_use]
    pub fn trunc(&self, width: u16) -> Self {
        self.zext(width)
    }

    /// Whether `icmp predicate self, other` is true.
    pub fn compare(&self, predicate: Predicate, other: &Self) -> bool {
        self.common_width(other);
        let reversed = predicate.is_signed() && self.is_negative() != other.is_negative();
        predicate.accepts(if reversed { other.cmp(self) } else { self.cmp(other) })
    }

    fn common_width(&self, other: &Self) -> u16 {
        assert_eq!(self.width(), other.width(), "the integers differ in width");
        self.width()
    }

    /// `value` modulo two to the width.
    pub(crate) fn from_big(width: u16, value: &BigInt) -> Self {
        assert!((1..=MAX_WIDTH).contains(&width), "i{width} is not modelled");
        let value = value & BigInt::low_mask(width.into());
        Self(if width <= INLINE_WIDTH {
            Repr::Narrow(width, value.saturated())
        } else {
            Repr::Wide(width, value.into())
        })
    }

    #[inline]
    pub(crate) fn low_word(&self) -> u64 {
        match &self.0 {
            Repr::Narrow(_, value) => *value,
            Repr::Wide(_, value) => value.iter_u64_digits().next().unwrap_or(0),
        }
    }

    pub(crate) fn to_big(&self) -> BigInt {
        match &self.0 {
            Repr::Narrow(_, value) => (*value).into(),
            Repr::Wide(_, value) => (**value).clone(),
        }
    }

    pub(crate) fn to_signed_big(&self) -> BigInt {
        IntType::new(self.width()).value(&self.to_big(), true)
    }
}

/// As LLVM prints it: signed decimal, or `true` and `false` for an `i1`.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i64() {
            Some(value) if self.width() == 1 => (value != 0).fmt(f),
            Some(value) => value.fmt(f),
            None => self.to_signed_big().fmt(f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
