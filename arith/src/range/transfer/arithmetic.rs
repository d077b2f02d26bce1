//! Sums, differences, products and left shifts, in their wrapping, saturating and overflow-reporting forms.

use crate::Flags;
use crate::arithmetic::{Arithmetic, Overflow};
use crate::range::bits::Bits;
use crate::range::bounds::Hull;
use crate::range::interval::Interval;
use crate::range::piece::Piece;
use crate::word::{IntType, Word};

#[inline]
pub(super) fn apply<W: Word>(
    hull: &mut Hull<W>,
    arithmetic: Arithmetic,
    overflow: Overflow,
    flags: Flags,
    ty: &IntType<W>,
    a: &Piece<W>,
    b: &Piece<W>,
) {
    let Some(b) = &second_operand(arithmetic, ty, b) else { return };
    match overflow {
        Overflow::Wrap => wrap(hull, arithmetic, flags, a, b),
        Overflow::Saturate { signed } => {
            let (min, max) = ty.limits(signed);
            let clamped = exact(arithmetic, ty, a, b, signed).map(|end| end.clamp(&min, &max).clone());
            hull.add_wrapped(&clamped, &Bits::unknown());
        }
        Overflow::Report { signed } => {
            let (results, limits) = (exact(arithmetic, ty, a, b, signed), Interval::from(ty.limits(signed)));
            if !limits.covers(&results) {
                hull.add_constant(W::small(1));
            }
            if !limits.intersection(&results).is_empty() {
                hull.add_constant(W::small(0));
            }
        }
    }
}

/// The members of `b` that do not by themselves make the result poison.
#[inline]
pub(super) fn second_operand<W: Word>(arithmetic: Arithmetic, ty: &IntType<W>, b: &Piece<W>) -> Option<Piece<W>> {
    if arithmetic == Arithmetic::Shl { b.shift_amounts(ty) } else { Some(b.clone()) }
}

/// The least and greatest result, were there no overflow.
#[inline]
pub(super) fn exact<W: Word>(
    arithmetic: Arithmetic,
    ty: &IntType<W>,
    a: &Piece<W>,
    b: &Piece<W>,
    signed: bool,
) -> Interval<W::Exact> {
    // No piece spans zero, so the result rises or falls steadily with each operand.
    let (falls_with_a, falls_with_b) = match arithmetic {
        Arithmetic::Add => (false, false),
        Arithmetic::Sub => (false, true),
        Arithmetic::Mul | Arithmetic::Shl => (signed && b.negative, signed && a.negative),
    };
    let ends = |piece: &Piece<W>, falls| {
        let Interval { lo, hi } = &piece.span;
        let (for_least, for_greatest) = if falls { (hi, lo) } else { (lo, hi) };
        (ty.value(for_least, signed), ty.value(for_greatest, signed))
    };
    let (a, b) = (ends(a, falls_with_a), ends(b, falls_with_b));
    Interval::new(arithmetic.exact(&a.0, &b.0), arithmetic.exact(&a.1, &b.1))
}

#[inline]
pub(super) fn wrap<W: Word>(hull: &mut Hull<W>, arithmetic: Arithmetic, flags: Flags, a: &Piece<W>, b: &Piece<W>) {
    let ty = hull.ty;
    let bits = match arithmetic {
        Arithmetic::Add => a.bits.sum(ty, &b.bits, false),
        Arithmetic::Sub => a.bits.sum(ty, &b.bits.not(), true),
        Arithmetic::Mul => a.bits.product(ty, &b.bits),
        Arithmetic::Shl => shifted_left(ty, &a.bits, b.small_span()),
    };
    let fitting = |signed| exact(arithmetic, ty, a, b, signed).intersection(&ty.limits(signed).into());
    match (flags.contains(Flags::NUW), flags.contains(Flags::NSW)) {
        // Signed operands have the smaller magnitudes, so their results spread no wider.
        (false, false) => hull.add_wrapped(&exact(arithmetic, ty, a, b, true), &bits),
        (true, true) => {
            let (unsigned, signed) = (fitting(false), fitting(true));
            if !signed.is_empty() {
                hull.add_wrapped(&unsigned.intersection(&signed), &bits);
                hull.add_wrapped(&unsigned.intersection(&signed.map(|end| end.clone() + ty.modulus())), &bits);
            }
        }
        (_, signed) => hull.add_wrapped(&fitting(signed), &bits),
    }
}

fn shifted_left<W: Word>(ty: &IntType<W>, bits: &Bits<W>, amounts: Interval<u32>) -> Bits<W> {
    let zeros = Bits::low_zeros((bits.min_trailing_zeros(ty) + amounts.lo).min(ty.width));
    if amounts.is_point() { zeros.intersection(&bits.map(|word| word.shl(amounts.lo).and(&ty.mask))) } else { zeros }
}
