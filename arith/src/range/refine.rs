//! Reasoning backwards, from a condition or a result to an operand.

use ascribe_framework::Lattice;

use super::bits::Bits;
use super::bounds::Hull;
use super::interval::Interval;
use super::piece::Piece;
use super::{Range, Stored};
use crate::word::{IntType, Word, with_word};
use crate::{Flags, Int, Op, Operation, Predicate};

impl Range {
    /// The members of `self` for which `self predicate other` may hold, where both have `width` bits.
    #[must_use]
    pub fn assume(&self, predicate: Predicate, other: &Self, width: u16) -> Self {
        if self.is_bottom() || other.is_bottom() {
            return Self::bottom();
        }
        with_word!(width, W => {
            let ty = IntType::<W>::new(width);
            Self::collect(&ty, |hull| {
                self.pieces(&ty).for_each_pair(&other.pieces(&ty), |a, b| {
                    hull.add_pieces(a.satisfying(&ty, predicate, b));
                });
            })
        })
    }

    /// What the first operand of `operation` may be, given that its result is in `result` and so is not poison.
    ///
    /// This inverts integer casts, and `add`, `sub`, `xor`, `and`, `or` and `lshr` by a constant. Else it is top.
    pub fn operand_given(operation: &Operation, constant_second_operand: Option<&Int>, result: &Self) -> Self {
        let Operation { op, flags, input, output } = *operation;
        let Some((width, result_width)) = operation.integer_widths() else {
            return Self::top();
        };
        let undo = |op, flags, operands: &[&Self]| {
            Self::apply(&Operation { op, flags, input: output, output: input }, operands)
        };
        match (op, constant_second_operand.filter(|constant| constant.width() == width)) {
            (Op::ZExt, _) if flags.contains(Flags::NNEG) => undo(Op::Trunc, Flags::NUW | Flags::NSW, &[result]),
            (Op::ZExt, _) => undo(Op::Trunc, Flags::NUW, &[result]),
            (Op::SExt, _) => undo(Op::Trunc, Flags::NSW, &[result]),
            (Op::Trunc, _) if flags.contains(Flags::NUW | Flags::NSW) => undo(Op::ZExt, Flags::NNEG, &[result]),
            (Op::Trunc, _) if flags.contains(Flags::NUW) => undo(Op::ZExt, Flags::empty(), &[result]),
            (Op::Trunc, _) if flags.contains(Flags::NSW) => undo(Op::SExt, Flags::empty(), &[result]),
            (Op::Trunc, _) => with_word!(width, W => result.preimage::<W>(result_width, width, |hull, low| {
                hull.add_bits(&low.bits);
            })),
            (Op::Add, Some(constant)) => undo(Op::Sub, flags, &[result, &Self::constant(constant)]),
            (Op::Sub, Some(constant)) => undo(Op::Add, flags, &[result, &Self::constant(constant)]),
            (Op::Xor, Some(constant)) => undo(Op::Xor, flags, &[result, &Self::constant(constant)]),
            (Op::And | Op::Or | Op::LShr, Some(constant)) => with_word!(width, W => {
                let constant = W::from_int(constant);
                result.preimage(width, width, |hull, result| match op {
                    Op::LShr => unshift(hull, result, &constant, flags),
                    _ => unmask(hull, result, &constant, op, flags),
                })
            }),
            _ => Self::top(),
        }
    }

    fn preimage<W: Stored>(&self, own_width: u16, width: u16, add: impl Fn(&mut Hull<W>, &Piece<W>)) -> Self {
        if self.is_bottom() {
            return Self::bottom();
        }
        let pieces = self.pieces(&IntType::new(own_width));
        Self::collect(&IntType::new(width), |hull| pieces.iter().for_each(|piece| add(hull, piece)))
    }
}

/// Adds each `x` for which `x & constant` or `x | constant` is in `result`.
fn unmask<W: Word>(hull: &mut Hull<W>, result: &Piece<W>, constant: &W, op: Op, flags: Flags) {
    let ty = hull.ty;
    let overwritten = if op == Op::And { ty.not(constant) } else { constant.clone() };
    let Some(result) = Piece::new(ty, &result.span, &result.bits.intersection(&Bits::of(constant, &overwritten)))
    else {
        return;
    };
    let mut bits = result.bits.map(|word| word.without(&overwritten));
    if op == Op::Or && flags.contains(Flags::DISJOINT) {
        bits.zeros = bits.zeros.or(constant);
    }
    hull.add_span(Interval::new(result.span.lo.without(&overwritten), result.span.hi.or(&overwritten)), &bits);
}

/// Adds each `x` for which `x >> amount` is in `result`.
fn unshift<W: Word>(hull: &mut Hull<W>, result: &Piece<W>, amount: &W, flags: Flags) {
    let ty = hull.ty;
    let Some(amounts) = Piece::constant(ty, amount.clone()).shift_amounts(ty) else { return };
    let amount = amounts.small_span().lo;
    let Some(result) = result.within(ty, W::small(0), ty.mask.shr(amount)) else { return };
    let dropped = Bits::low_zeros(if flags.contains(Flags::EXACT) { amount } else { 0 });
    let span = Interval::new(result.span.lo.shl(amount), result.span.hi.shl(amount).or(&W::low_mask(amount)));
    hull.add_span(span, &result.bits.map(|word| word.shl(amount).and(&ty.mask)).intersection(&dropped));
}
