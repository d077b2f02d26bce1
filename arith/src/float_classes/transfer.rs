//! The classes of a result from those of the operands.
//!
//! Each operation is a table from single classes to sets, as IEEE 754 has it. A result is the union over all the
//! operands' classes, which makes it monotone. Denormal modes and flags are applied around the tables.

use super::FloatClasses as C;
use crate::{Flags, FloatFormat, Op, Operation, Scalar};

const TINY: C = C::PZERO.union(C::PSUB);
const FINITE: C = TINY.union(C::PNORM);
const POSITIVE: C = FINITE.union(C::PINF);

impl C {
    /// The classes that the result of `operation` may have, in any denormal mode.
    ///
    /// Pass top for an integer operand. An integer result is top.
    pub fn apply(operation: &Operation, operands: &[Self]) -> Self {
        let Operation { op, flags, input, output } = *operation;
        if operands.iter().any(Self::is_empty) {
            return Self::empty();
        }
        let (Scalar::Float(output), true) = (output, operands.len() == op.arity()) else {
            return Self::all();
        };
        let mut allowed = Self::all();
        allowed.set(Self::NAN, !flags.contains(Flags::NNAN));
        allowed.set(Self::INF, !flags.contains(Flags::NINF));
        // The commonest case would also be the slowest, with every pair of classes to try.
        if matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv) && operands.iter().all(Self::is_all) {
            return allowed;
        }

        let relaxed = flags.contains(Flags::RELAXED);
        let loosen =
            |classes: Self| if relaxed && classes.intersects(Self::ZERO) { classes | Self::ZERO } else { classes };
        let (a, b) = (loosen(operands[0] & allowed), loosen(operands[operands.len() - 1] & allowed));
        let result = match (op, input) {
            (_, Scalar::Int(width)) => from_integer(op, flags, width, output),
            _ if a.is_empty() || b.is_empty() => Self::empty(),
            (Op::BitCast, _) if input == operation.output => a,
            (Op::FNeg, _) => a.negated(),
            (Op::FAbs, _) => a.absolute(),
            (Op::CopySign, _) => copy_sign(a, b),
            // These may be fused, regrouped or approximated, which can overflow or cancel anywhere.
            (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::Sqrt | Op::FPTrunc | Op::FPExt, _)
                if relaxed =>
            {
                Self::all()
            }
            (_, Scalar::Float(input)) => math(op, a.flushed(), b.flushed(), input, output).flushed(),
        };
        loosen(result) & allowed
    }

    /// Adds the zeros that a denormal mode may put in place of a subnormal.
    fn flushed(mut self) -> Self {
        if self.contains(Self::NSUB) {
            self |= Self::ZERO;
        }
        if self.contains(Self::PSUB) {
            self |= Self::PZERO;
        }
        self
    }

    fn is_negative(self) -> bool {
        Self::NEGATIVE.contains(self)
    }
}

fn from_integer(op: Op, flags: Flags, width: u16, output: FloatFormat) -> C {
    if !matches!(op, Op::UIToFP | Op::SIToFP) {
        return C::all();
    }
    let magnitude_bits = i32::from(width) - i32::from(op == Op::SIToFP || flags.contains(Flags::NNEG));
    let nonzero = if magnitude_bits > output.max_exponent() { C::PNORM | C::PINF } else { C::PNORM };
    C::PZERO | nonzero | nonzero.negated_if(op == Op::SIToFP)
}

fn copy_sign(magnitude: C, sign: C) -> C {
    // The class of a NaN does not tell its sign.
    let with = |signs: C, classes: C| if sign.intersects(signs | C::NAN) { classes } else { C::empty() };
    with(POSITIVE, magnitude.absolute()) | with(C::NEGATIVE, magnitude.absolute().negated())
}

/// What the LangRef calls a floating-point math operation. For a unary one, `b` is `a`.
fn math(op: Op, a: C, b: C, input: FloatFormat, output: FloatFormat) -> C {
    let (x, y) = (a - C::NAN, b - C::NAN);
    let unary = |table: &dyn Fn(C) -> C| x.classes().map(table).collect::<C>();
    let binary = |table: &dyn Fn(C, C) -> C| x.classes().flat_map(|x| y.classes().map(move |y| table(x, y))).collect();
    let same_exponents = input.max_exponent() == output.max_exponent();
    let numbers = match op {
        Op::FPExt => unary(&|x| extend(x.absolute(), same_exponents).negated_if(x.is_negative())),
        Op::FPTrunc => unary(&|x| truncate(x.absolute(), same_exponents).negated_if(x.is_negative())),
        Op::Sqrt => unary(&square_root),
        Op::Floor | Op::Ceil | Op::FTrunc | Op::Round => unary(&|x| round(op, x)),
        Op::FAdd => binary(&add),
        Op::FSub => binary(&|x, y| add(x, y.negated())),
        Op::FMul => binary(&|x, y| multiply(x.absolute(), y.absolute()).negated_if(x.is_negative() != y.is_negative())),
        Op::FDiv => binary(&|x, y| divide(x.absolute(), y.absolute()).negated_if(x.is_negative() != y.is_negative())),
        Op::FRem => binary(&|x, y| remainder(x.absolute(), y.absolute()).negated_if(x.is_negative())),
        Op::MinNum => return minimum(a, b),
        Op::MaxNum => return minimum(a.negated(), b.negated()).negated(),
        _ => return C::all(),
    };
    numbers | propagated(a | b)
}

/// The NaNs that NaN operands lead to. A signaling one may be quieted or passed on.
fn propagated(operands: C) -> C {
    if operands.contains(C::SNAN) { C::NAN } else { operands & C::QNAN }
}

fn minimum(a: C, b: C) -> C {
    let one = |x: C, y: C| match (x, y) {
        _ if C::NAN.contains(x | y) => propagated(x | y),
        (C::QNAN, other) | (other, C::QNAN) => other,
        (C::SNAN, other) | (other, C::SNAN) => other | C::NAN,
        // Targets disagree on the order of the zeros.
        _ if C::ZERO.contains(x | y) => x | y,
        _ => C::from_bits_retain(x.bits().min(y.bits())),
    };
    a.classes().flat_map(|x| b.classes().map(move |y| one(x, y))).collect()
}

fn square_root(x: C) -> C {
    match x {
        C::NINF | C::NNORM | C::NSUB => C::QNAN,
        C::PSUB => C::PNORM,
        _ => x,
    }
}

fn round(op: Op, x: C) -> C {
    let away_from_zero = op == if x.is_negative() { Op::Floor } else { Op::Ceil };
    let magnitude = match x.absolute() {
        C::PSUB | C::PNORM if away_from_zero => C::PNORM,
        C::PSUB => C::PZERO,
        C::PNORM => C::PZERO | C::PNORM,
        other => other,
    };
    magnitude.negated_if(x.is_negative())
}

fn add(x: C, y: C) -> C {
    let (large, small) = if x.absolute().bits() >= y.absolute().bits() { (x, y) } else { (y, x) };
    let opposed = x.is_negative() != y.is_negative();
    let magnitude = match (large.absolute(), small.absolute(), opposed) {
        (C::PINF, C::PINF, true) => return C::QNAN,
        (C::PNORM, C::PNORM, true) => return C::NORM | C::SUB | C::PZERO,
        (C::PSUB, C::PSUB, true) => return C::SUB | C::PZERO,
        (C::PZERO, C::PZERO, true) => return C::PZERO,
        (C::PNORM, C::PNORM, false) => C::PNORM | C::PINF,
        (C::PNORM, C::PSUB, true) | (C::PSUB, C::PSUB, false) => C::PNORM | C::PSUB,
        (large, ..) => large,
    };
    magnitude.negated_if(large.is_negative())
}

// The tables below are on absolute values. Whatever underflows includes `PSUB`, as it may be flushed.

fn extend(x: C, same_exponents: bool) -> C {
    if x == C::PSUB && !same_exponents { C::PNORM } else { x }
}

fn truncate(x: C, same_exponents: bool) -> C {
    match x {
        C::PNORM => POSITIVE,
        C::PSUB if same_exponents => FINITE,
        C::PSUB => TINY,
        _ => x,
    }
}

fn multiply(x: C, y: C) -> C {
    match (x, y) {
        (C::PZERO, C::PINF) | (C::PINF, C::PZERO) => C::QNAN,
        (C::PINF, _) | (_, C::PINF) => C::PINF,
        (C::PZERO, _) | (_, C::PZERO) => C::PZERO,
        (C::PSUB, C::PSUB) => TINY,
        (C::PSUB, _) | (_, C::PSUB) => FINITE,
        _ => POSITIVE,
    }
}

fn divide(x: C, y: C) -> C {
    match (x, y) {
        (C::PZERO, C::PZERO) | (C::PINF, C::PINF) => C::QNAN,
        (C::PINF, _) | (_, C::PZERO) => C::PINF,
        (C::PZERO, _) | (_, C::PINF) => C::PZERO,
        (C::PSUB, C::PSUB) => C::PNORM,
        (C::PSUB, _) => FINITE,
        (_, C::PSUB) => C::PNORM | C::PINF,
        _ => POSITIVE,
    }
}

fn remainder(x: C, y: C) -> C {
    match (x, y) {
        (C::PINF, _) | (_, C::PZERO) => C::QNAN,
        (C::PZERO, _) | (_, C::PINF) | (C::PSUB, C::PNORM) => x,
        (_, C::PSUB) => TINY,
        _ => FINITE,
    }
}
