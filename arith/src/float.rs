//! Floating-point values as bit patterns.

use std::fmt;

use crate::FloatFormat;

impl FloatFormat {
    /// The number of bits in a value.
    pub fn width(self) -> u16 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    pub(crate) fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Single => 23,
            Self::Double => 52,
        }
    }

    /// The exponent of the largest finite value, which is also the bias.
    pub(crate) fn max_exponent(self) -> i32 {
        match self {
            Self::Half => 15,
            Self::BFloat | Self::Single => 127,
            Self::Double => 1023,
        }
    }

    fn min_exponent(self) -> i32 {
        1 - self.max_exponent()
    }

    pub(crate) fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    /// The bits of the smallest positive normal value.
    pub(crate) fn min_normal(self) -> u64 {
        1 << self.fraction_bits()
    }

    /// The bits of positive infinity.
    pub(crate) fn infinity(self) -> u64 {
        self.sign_bit() - self.min_normal()
    }
}

/// A value of an LLVM floating-point type.
///
/// Values are compared by their bits, so the zeros differ and a NaN equals itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(Rust, packed(4))] // Leaves room for a tag, which keeps `Number` at 16 bytes.
pub struct Float {
    format: FloatFormat,
    bits: u64,
}

impl Float {
    /// The value encoded by the low bits of `bits`.
    pub fn from_bits(format: FloatFormat, bits: u64) -> Self {
        Self { format, bits: bits & (u64::MAX >> (64 - format.width())) }
    }

    /// The value equal to `value`. Gives `None` for a NaN, and if `format` would have to round.
    pub fn from_f64(format: FloatFormat, value: f64) -> Option<Self> {
        let magnitude = if value.is_nan() {
            return None;
        } else if format == FloatFormat::Double {
            value.abs().to_bits()
        } else if value.is_infinite() {
            format.infinity()
        } else {
            let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(format.min_exponent());
            let significand = value.abs() * power_of_two(format.fraction_bits() as i32 - exponent);
            if exponent > format.max_exponent() || significand.fract() != 0.0 {
                return None;
            }
            // A normal value's leading one carries into the exponent field.
            (exponent - format.min_exponent()) as u64 * format.min_normal() + significand as u64
        };
        Some(Self { format, bits: magnitude }.with_sign(value.is_sign_negative()))
    }

    /// The encoding, extended with zeros.
    pub fn bits(&self) -> u64 {
        self.bits
    }

    /// The type.
    pub fn format(&self) -> FloatFormat {
        self.format
    }

    /// The same number as an `f64`. A NaN loses its payload.
    pub fn to_f64(&self) -> f64 {
        let Self { format, bits } = *self;
        let magnitude = if self.is_nan() {
            f64::NAN
        } else if format == FloatFormat::Double {
            f64::from_bits(bits)
        } else if self.is_infinite() {
            f64::INFINITY
        } else {
            let scale = (self.magnitude() / format.min_normal()).saturating_sub(1);
            let significand = self.magnitude() - scale * format.min_normal();
            significand as f64 * power_of_two(scale as i32 + format.min_exponent() - format.fraction_bits() as i32)
        };
        magnitude.copysign(if self.is_negative() { -1.0 } else { 1.0 })
    }

    /// The bits without the sign. They are ordered as the absolute values are.
    pub(crate) fn magnitude(&self) -> u64 {
        self.bits & !self.format.sign_bit()
    }

    pub(crate) fn with_sign(&self, negative: bool) -> Self {
        Self { bits: self.magnitude() | if negative { self.format.sign_bit() } else { 0 }, ..*self }
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.bits != self.magnitude()
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.magnitude() == 0
    }

    pub(crate) fn is_subnormal(&self) -> bool {
        (1..self.format.min_normal()).contains(&self.magnitude())
    }

    pub(crate) fn is_infinite(&self) -> bool {
        self.magnitude() == self.format.infinity()
    }

    pub(crate) fn is_nan(&self) -> bool {
        self.magnitude() > self.format.infinity()
    }

    pub(crate) fn is_signaling(&self) -> bool {
        self.is_nan() && self.bits & (self.format.min_normal() >> 1) == 0
    }
}

/// Two to the power of `exponent`, which must not be subnormal. Infinite if it is too large.
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent.min(1024) + 1023) as u64) << 52)
}

/// A short decimal that identifies the value, `inf`, or `nan` with its bits.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.format {
            _ if self.is_nan() => write!(f, "nan({:#x})", self.bits()),
            FloatFormat::Double => write!(f, "{:?}", self.to_f64()),
            _ => write!(f, "{:?}", self.to_f64() as f32),
        }
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
