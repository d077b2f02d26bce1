//! What one constant operand says of a binary operation.

use super::float::compare_with_any;
use crate::{Flags, Int, Number, Op, Operation, Predicate};

impl Operation {
    /// The result when the operand at `position` is `known`, if the other operand does not matter, as in `x * 0`.
    ///
    /// For any other operand, [`evaluate`](Self::evaluate) gives this value or poison.
    pub fn absorbed(&self, known: &Number, position: usize) -> Option<Number> {
        if known.scalar() != self.input || position > 1 {
            return None;
        }
        let result = match (known, self.op) {
            (Number::Int(known), op) => self.integer_widths().and_then(|_| absorbed(op, known, position == 0)),
            (Number::Float(known), Op::FCmp(predicate)) if !self.flags.contains(Flags::RELAXED) => {
                compare_with_any(predicate, known).map(Int::from_bool)
            }
            (Number::Float(_), _) => None,
        };
        result.map(Number::Int)
    }

    /// Whether the result is the other operand, or poison, when the one at `position` is `known`, as in `x + 0`.
    ///
    /// Never for floats: even `x * 1.0` may quiet a NaN or flush a subnormal.
    pub fn is_identity(&self, known: &Number, position: usize) -> bool {
        use Op::*;
        let Some(int) = known.as_int().filter(|_| known.scalar() == self.input && position <= 1) else {
            return false;
        };
        match self.op {
            Add | Or | Xor | UMax | UAddSat | SAddSat => int.is_zero(),
            Sub | Shl | LShr | AShr | USubSat | SSubSat | UShlSat | SShlSat => position == 1 && int.is_zero(),
            Mul => int.is_one(),
            UDiv | SDiv => position == 1 && int.is_one(),
            And | UMin => int.is_all_ones(),
            SMin => *int == Int::signed_max(int.width()),
            SMax => *int == Int::signed_min(int.width()),
            _ => false,
        }
    }
}

fn absorbed(op: Op, known: &Int, first: bool) -> Option<Int> {
    use Op::*;
    let width = known.width();
    let itself = |applies: bool| applies.then(|| known.clone());
    let zero = |applies: bool| applies.then(|| Int::zero(width));
    let no_overflow = |applies: bool| applies.then(|| Int::from_bool(false));
    match op {
        Mul | And | UMin => itself(known.is_zero()),
        Or | UMax | UAddSat => itself(known.is_all_ones()),
        SMin => itself(*known == Int::signed_min(width)),
        SMax => itself(*known == Int::signed_max(width)),
        Shl | LShr | UDiv | SDiv | URem | SRem | USubSat if first => itself(known.is_zero()),
        AShr | UShlSat if first => itself(known.is_zero() || known.is_all_ones()),
        SShlSat if first => {
            itself([Int::zero, Int::signed_min, Int::signed_max].iter().any(|limit| *known == limit(width)))
        }
        URem => zero(known.is_one()),
        SRem => zero(known.is_one() || known.is_all_ones()),
        USubSat => zero(known.is_all_ones()),
        UAddOverflow | SAddOverflow => no_overflow(known.is_zero()),
        USubOverflow | SSubOverflow => no_overflow(if first { known.is_all_ones() } else { known.is_zero() }),
        UMulOverflow => no_overflow(matches!(known.to_u64(), Some(0 | 1))),
        SMulOverflow => no_overflow(matches!(known.to_i64(), Some(0 | 1))),
        ICmp(predicate) => decided(if first { predicate.swapped() } else { predicate }, known).map(Int::from_bool),
        _ => None,
    }
}

/// The result of `x predicate bound`, if it is the same for every `x`.
fn decided(predicate: Predicate, bound: &Int) -> Option<bool> {
    use Predicate::*;
    let limit = match predicate {
        Eq | Ne => return None,
        Ult | Uge => Int::zero,
        Ugt | Ule => Int::unsigned_max,
        Slt | Sge => Int::signed_min,
        Sgt | Sle => Int::signed_max,
    };
    (*bound == limit(bound.width())).then_some(matches!(predicate, Uge | Ule | Sge | Sle))
}
