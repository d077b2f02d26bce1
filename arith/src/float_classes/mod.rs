//! The lattice of floating-point classes.

mod transfer;

use std::fmt;

use ascribe_framework::Lattice;

use crate::{Float, FloatFormat, Int};

bitflags::bitflags! {
    /// The classes that a floating-point value *may* have. Its `nofpclass` mask is the complement.
    ///
    /// Sets are ordered by inclusion: bottom is empty, which is poison, and top has every class.
    ///
    /// ```
    /// use ascribe_arith::{Flags, FloatClasses, FloatFormat, Op, Operation, Scalar};
    ///
    /// let double = Scalar::Float(FloatFormat::Double);
    /// let fabs = Operation { op: Op::FAbs, flags: Flags::NNAN, input: double, output: double };
    /// let result = FloatClasses::apply(&fabs, &[FloatClasses::all()]);
    /// assert_eq!(format!("{result:?}"), "pinf pzero psub pnorm");
    /// ```
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct FloatClasses: u16 {
        /// A signaling NaN.
        const SNAN = 1;
        /// A quiet NaN.
        const QNAN = 1 << 1;
        /// Negative infinity.
        const NINF = 1 << 2;
        /// A negative normal number.
        const NNORM = 1 << 3;
        /// A negative subnormal number.
        const NSUB = 1 << 4;
        /// Negative zero.
        const NZERO = 1 << 5;
        /// Positive zero.
        const PZERO = 1 << 6;
        /// A positive subnormal number.
        const PSUB = 1 << 7;
        /// A positive normal number.
        const PNORM = 1 << 8;
        /// Positive infinity.
        const PINF = 1 << 9;

        /// Any NaN.
        const NAN = Self::SNAN.bits() | Self::QNAN.bits();
        /// Either infinity.
        const INF = Self::NINF.bits() | Self::PINF.bits();
        /// Any normal number.
        const NORM = Self::NNORM.bits() | Self::PNORM.bits();
        /// Any subnormal number.
        const SUB = Self::NSUB.bits() | Self::PSUB.bits();
        /// Either zero.
        const ZERO = Self::NZERO.bits() | Self::PZERO.bits();
    }
}

impl FloatClasses {
    const NEGATIVE: Self = Self::NINF.union(Self::NNORM).union(Self::NSUB).union(Self::NZERO);

    /// The one class of `float`.
    pub fn of(float: &Float) -> Self {
        let class = match float {
            _ if float.is_signaling() => Self::SNAN,
            _ if float.is_nan() => Self::QNAN,
            _ if float.is_infinite() => Self::PINF,
            _ if float.is_zero() => Self::PZERO,
            _ if float.is_subnormal() => Self::PSUB,
            _ => Self::PNORM,
        };
        class.negated_if(float.is_negative())
    }

    /// The bits of the floats in these classes, as intervals with both ends included.
    pub fn encodings(self, format: FloatFormat) -> impl Iterator<Item = (Int, Int)> {
        let (normal, infinity, sign) = (format.min_normal(), format.infinity(), format.sign_bit());
        let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
        let magnitudes = (0..6).map(move |class| (starts[class], starts[class + 1] - 1));
        magnitudes
            .flat_map(move |(first, last)| [(first, last), (sign | first, sign | last)])
            .filter(move |&(first, _)| self.contains(Self::of(&Float::from_bits(format, first))))
            .map(move |(first, last)| (Int::new(format.width(), first), Int::new(format.width(), last)))
    }

    fn negated(self) -> Self {
        // The eight signed classes lie in numeric order, so negation mirrors them.
        let signed = (self.bits() >> 2) as u8;
        (self & Self::NAN) | Self::from_bits_retain(u16::from(signed.reverse_bits()) << 2)
    }

    fn negated_if(self, negate: bool) -> Self {
        if negate { self.negated() } else { self }
    }

    fn absolute(self) -> Self {
        (self | self.negated()) - Self::NEGATIVE
    }

    /// Each class by itself.
    fn classes(self) -> impl Iterator<Item = Self> {
        (0..10).map(|bit| Self::from_bits_retain(1 << bit)).filter(move |&class| self.contains(class))
    }
}

impl Lattice for FloatClasses {
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        Self::empty()
    }

    fn top() -> Self {
        Self::all()
    }

    fn join(&mut self, other: &Self) -> bool {
        std::mem::replace(self, *self | *other) != *self
    }

    fn meet(&mut self, other: &Self) -> bool {
        std::mem::replace(self, *self & *other) != *self
    }

    fn leq(&self, other: &Self) -> bool {
        other.contains(*self)
    }
}

/// The names that `nofpclass` uses, or `none`.
impl fmt::Debug for FloatClasses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[rustfmt::skip]
        let names = [
            (Self::all(), "all"),
            (Self::NAN, "nan"), (Self::SNAN, "snan"), (Self::QNAN, "qnan"),
            (Self::INF, "inf"), (Self::NINF, "ninf"), (Self::PINF, "pinf"),
            (Self::ZERO, "zero"), (Self::NZERO, "nzero"), (Self::PZERO, "pzero"),
            (Self::SUB, "sub"), (Self::NSUB, "nsub"), (Self::PSUB, "psub"),
            (Self::NORM, "norm"), (Self::NNORM, "nnorm"), (Self::PNORM, "pnorm"),
        ];
        if self.is_empty() {
            return f.write_str("none");
        }
        let mut rest = *self;
        for (classes, name) in names {
            if rest.contains(classes) {
                write!(f, "{}{name}", if rest == *self { "" } else { " " })?;
                rest -= classes;
            }
        }
        Ok(())
    }
}
