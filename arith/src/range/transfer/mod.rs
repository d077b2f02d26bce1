//! The range of a result from those of the operands.
//!
//! Operands are split by sign, and each combination of pieces adds a set of results to a [`Hull`]. For that to be
//! monotone, the set must grow with the pieces: a special case may only give a subset of the general one, and must
//! still apply when the pieces shrink.

mod arithmetic;
mod bitwise;
mod division;
mod flags;
mod unary;

use ascribe_framework::Lattice;

use super::bounds::{Bounds, Hull};
use super::piece::Piece;
use super::{Range, Stored};
use crate::arithmetic::Arithmetic;
use crate::evaluate::integer;
use crate::word::{IntType, Word, with_word};
use crate::{Flags, Int, Op, Operation, Predicate};

impl Range {
    /// The values that the result of `operation` may have when it is not poison.
    ///
    /// Pass top for a floating-point operand. A floating-point result is top. Constants fold exactly.
    #[inline]
    pub fn apply(operation: &Operation, operands: &[&Self]) -> Self {
        if operands.iter().any(|operand| operand.is_bottom()) {
            return Self::bottom();
        }
        if is_plainly_top(operation, operands) {
            return Self::top();
        }
        match (operation.integer_widths(), operation.op) {
            (Some((input, output)), op) if operands.len() == op.arity() => {
                with_word!(input.max(output), W => transfer::<W>(operation, input, output, operands))
            }
            (_, Op::FCmp(outcomes)) if outcomes.is_empty() || outcomes.is_all() => {
                Self::constant(&Int::from_bool(outcomes.is_all()))
            }
            _ => Self::top(),
        }
    }
}

/// The commonest cases in which unknown operands leave the result unknown.
#[inline]
fn is_plainly_top(operation: &Operation, operands: &[&Range]) -> bool {
    use Op::*;
    let mut unknown = operands.iter().map(|operand| operand.is_top());
    match operation.op {
        Add | Sub | Xor | ICmp(Predicate::Eq | Predicate::Ne) if operation.flags.is_empty() => unknown.any(|top| top),
        Add | Sub | Mul | UDiv | SDiv | Shl | LShr | AShr | And | Or | ICmp(_) | Trunc => unknown.all(|top| top),
        _ => false,
    }
}

fn transfer<W: Stored>(operation: &Operation, input: u16, output: u16, operands: &[&Range]) -> Range {
    let Operation { op, flags, .. } = *operation;
    let (ty, output) = (&IntType::<W>::new(input), &IntType::new(output));
    // Positions beyond the arity repeat the last operand.
    let operand = |position: usize| operands[position.min(operands.len() - 1)].bounds(ty);
    let (a, b, c) = (operand(0), operand(1), operand(2).unsigned);
    if a.unsigned.is_point() && b.unsigned.is_point() && c.is_point() {
        let result = integer::evaluate(operation, ty, output, [&a.unsigned.lo, &b.unsigned.lo, &c.lo]);
        return Range::from_bounds(output, result.map(|result| Bounds::constant(output, result)));
    }
    Range::collect(output, |hull| {
        let a = a.pieces(ty);
        if operands.len() == 1 {
            return a.iter().for_each(|a| unary::apply(hull, op, flags, ty, a));
        }
        let b = b.pieces(ty);
        if let Some((arithmetic, overflow)) = Arithmetic::of(op) {
            return a.for_each_pair(&b, |a, b| arithmetic::apply(hull, arithmetic, overflow, flags, ty, a, b));
        }
        a.for_each_pair(&b, |a, b| match op {
            Op::UDiv | Op::SDiv => division::quotient(hull, op == Op::SDiv, flags, a, b),
            Op::URem | Op::SRem => division::remainder(hull, op == Op::SRem, a, b),
            Op::LShr | Op::AShr => bitwise::shift_right(hull, op == Op::AShr, flags, a, b),
            Op::And => bitwise::and(hull, a, b),
            Op::Or => bitwise::or(hull, flags, a, b),
            Op::Xor => bitwise::xor(hull, a, b),
            Op::FShl | Op::FShr => bitwise::funnel_shift(hull, op == Op::FShl, a, b, &c),
            Op::ICmp(_) if flags.contains(Flags::SAMESIGN) && a.negative != b.negative => {}
            Op::ICmp(predicate) => {
                compare(hull, ty, a, b, [(predicate, W::small(1)), (predicate.inverse(), W::small(0))])
            }
            Op::UCmp => three_way(hull, Predicate::Ult, ty, a, b),
            Op::SCmp => three_way(hull, Predicate::Slt, ty, a, b),
            Op::UMin => choose(hull, Predicate::Ule, a, b),
            Op::UMax => choose(hull, Predicate::Uge, a, b),
            Op::SMin => choose(hull, Predicate::Sle, a, b),
            Op::SMax => choose(hull, Predicate::Sge, a, b),
            _ => unreachable!("`{}` is not a binary integer operation", op.name()),
        });
    })
}

/// Adds the result of each case whose predicate may hold.
#[inline]
fn compare<W: Word, const N: usize>(
    hull: &mut Hull<W>,
    ty: &IntType<W>,
    a: &Piece<W>,
    b: &Piece<W>,
    cases: [(Predicate, W); N],
) {
    for (predicate, result) in cases {
        if a.may_satisfy(ty, predicate, b) {
            hull.add_constant(result);
        }
    }
}

fn three_way<W: Word>(hull: &mut Hull<W>, less: Predicate, ty: &IntType<W>, a: &Piece<W>, b: &Piece<W>) {
    let minus_one = hull.ty.mask.clone();
    compare(hull, ty, a, b, [(less, minus_one), (Predicate::Eq, W::small(0)), (less.swapped(), W::small(1))]);
}

/// A minimum or maximum: the operand that stands in `wins` to the other.
fn choose<W: Word>(hull: &mut Hull<W>, wins: Predicate, a: &Piece<W>, b: &Piece<W>) {
    hull.add_pieces(a.satisfying(hull.ty, wins, b));
    hull.add_pieces(b.satisfying(hull.ty, wins, a));
}
