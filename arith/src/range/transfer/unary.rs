//! Casts, absolute values, and operations that count or reorder bits.

use super::arithmetic;
use crate::arithmetic::Arithmetic;
use crate::range::bits::Bits;
use crate::range::bounds::Hull;
use crate::range::interval::Interval;
use crate::range::piece::Piece;
use crate::word::{IntType, Word};
use crate::{Flags, Op};

/// `ty` is the type of the operand.
pub(super) fn apply<W: Word>(hull: &mut Hull<W>, op: Op, flags: Flags, ty: &IntType<W>, a: &Piece<W>) {
    match op {
        Op::Trunc => truncate(hull, flags, ty, a),
        Op::ZExt if flags.contains(Flags::NNEG) && a.negative => {}
        Op::ZExt | Op::SExt | Op::BitCast => {
            let span = a.values(ty, op == Op::SExt).map(|end| hull.ty.wrap(end));
            hull.add_pieces([Piece::between_members(hull.ty, span, &a.bits)]);
        }
        Op::Abs if a.negative => {
            arithmetic::wrap(hull, Arithmetic::Sub, flags & Flags::NSW, &Piece::constant(ty, W::small(0)), a);
        }
        Op::Abs => hull.add_pieces([a.clone()]),
        Op::CtPop | Op::Ctlz | Op::Cttz => {
            let a = if op != Op::CtPop && flags.contains(Flags::NONZERO) { a.nonzero(ty) } else { Some(a.clone()) };
            if let Some(a) = a {
                hull.add_span(counts(op, ty, &a).map(|&count| W::small(count.into())), &Bits::unknown());
            }
        }
        Op::BSwap | Op::BitReverse => {
            let bits = a.bits.map(|word| ty.reverse(word, if op == Op::BSwap { 8 } else { 1 }));
            // What is not zero stays so.
            hull.add_span(Interval::new(a.span.lo.clone().min(W::small(1)), ty.mask.clone()), &bits);
        }
        _ => unreachable!("`{}` is not a unary integer operation", op.name()),
    }
}

fn truncate<W: Word>(hull: &mut Hull<W>, flags: Flags, ty: &IntType<W>, a: &Piece<W>) {
    let mut values = a.values(ty, true);
    for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
        if flags.contains(flag) {
            values = values.intersection(&hull.ty.limits(signed).into());
        }
    }
    hull.add_wrapped(&values, &a.bits.keep_low(hull.ty.width));
}

fn counts<W: Word>(op: Op, ty: &IntType<W>, a: &Piece<W>) -> Interval<u32> {
    let Piece { span, bits, .. } = a;
    match op {
        Op::Ctlz => span.mirror(|end| ty.width - end.bit_length()),
        Op::Cttz if span.lo.is_zero() => Interval::new(bits.min_trailing_zeros(ty), ty.width),
        Op::Cttz => {
            Interval::new(bits.min_trailing_zeros(ty), bits.max_trailing_zeros(ty).min(span.hi.bit_length() - 1))
        }
        _ => {
            // Only one value has the fewest ones that the bits allow, and only one the most.
            let most = bits.possible_ones(ty);
            Interval::new(
                bits.ones.count_ones() + u32::from(span.lo != bits.ones),
                most.count_ones() - u32::from(span.hi != most),
            )
        }
    }
}
