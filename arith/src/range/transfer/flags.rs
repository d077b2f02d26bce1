//! Proves an instruction's promises from the ranges of its operands.

use ascribe_framework::Lattice;

use super::arithmetic::{exact, second_operand};
use crate::arithmetic::Arithmetic;
use crate::range::interval::Interval;
use crate::range::{Range, Stored};
use crate::word::{IntType, with_word};
use crate::{Flags, MAX_WIDTH, Op, Operation, Scalar};

impl Range {
    /// The flags that `operation` could carry without making poison of any result on members of `operands`.
    ///
    /// These are `nuw` and `nsw` for `add`, `sub`, `mul`, `shl` and `trunc`, and `nneg` for `zext` and `uitofp`.
    /// The flags that it already has play no part.
    pub fn provable_flags(operation: &Operation, operands: &[&Self]) -> Flags {
        let candidates = match operation.op {
            Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc if operation.integer_widths().is_some() => {
                Flags::NUW | Flags::NSW
            }
            Op::ZExt | Op::UIToFP => Flags::NNEG,
            _ => return Flags::empty(),
        };
        match operation.input {
            _ if operands.len() != operation.op.arity() => Flags::empty(),
            _ if operands.iter().any(|operand| operand.is_bottom()) => candidates,
            Scalar::Int(width @ 1..=MAX_WIDTH) => {
                candidates - with_word!(width, W => breakable::<W>(operation, &IntType::new(width), operands))
            }
            _ => Flags::empty(),
        }
    }
}

/// The flags that some members of `operands` would break.
fn breakable<W: Stored>(operation: &Operation, ty: &IntType<W>, operands: &[&Range]) -> Flags {
    let a = operands[0].pieces(ty);
    let mut broken = Flags::empty();
    let mut check = |output: &IntType<W>, results: &dyn Fn(bool) -> Interval<W::Exact>| {
        for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
            if !Interval::from(output.limits(signed)).covers(&results(signed)) {
                broken |= flag;
            }
        }
    };
    if let Some((arithmetic, _)) = Arithmetic::of(operation.op) {
        a.for_each_pair(&operands[1].pieces(ty), |a, b| {
            if let Some(b) = second_operand(arithmetic, ty, b) {
                check(ty, &|signed| exact(arithmetic, ty, a, &b, signed));
            }
        });
    } else if let (Op::Trunc, Scalar::Int(output)) = (operation.op, operation.output) {
        a.iter().for_each(|a| check(&IntType::new(output), &|signed| a.values(ty, signed)));
    } else if a.iter().any(|a| a.negative) {
        broken |= Flags::NNEG;
    }
    broken
}
