//! Operations with a floating-point operand or result.
//!
//! A value is given only if it is the same on every target and in every denormal mode.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use num_traits::FromPrimitive;

use crate::float::power_of_two;
use crate::word::{IntType, Word};
use crate::{Flags, Float, FloatFormat, FloatPredicate, Int, MAX_WIDTH, Number, Op, Operation, Outcome, Scalar};

/// The operands have the number and type that `operation` asks for.
pub(super) fn evaluate(operation: &Operation, operands: &[&Number]) -> Outcome {
    let Operation { op, flags, output, .. } = *operation;
    let forbidden = |number: &Number| number.as_float().is_some_and(|float| breaks_promise(flags, float));
    if operands.iter().any(|operand| forbidden(operand)) {
        return Outcome::Poison;
    }
    if flags.contains(Flags::RELAXED) {
        return Outcome::Unknown;
    }
    let outcome = match (operands[0], operands[operands.len() - 1], output) {
        (Number::Int(a), _, Scalar::Float(format)) => from_integer(op, flags, a, format),
        (Number::Float(a), Number::Float(b), Scalar::Int(width @ 1..=MAX_WIDTH)) => to_integer(op, a, b, width),
        (Number::Float(a), Number::Float(b), Scalar::Float(format)) => to_float(op, flags, a, b, format),
        _ => Outcome::Unknown,
    };
    match outcome {
        Outcome::Value(result) if forbidden(&result) => Outcome::Poison,
        outcome => outcome,
    }
}

fn breaks_promise(flags: Flags, float: &Float) -> bool {
    (flags.contains(Flags::NNAN) && float.is_nan()) || (flags.contains(Flags::NINF) && float.is_infinite())
}

fn value(number: impl Into<Number>) -> Outcome {
    Outcome::Value(number.into())
}

/// Rounds to nearest. Gives `None` for a NaN and for the 16-bit formats, which targets compute in differing ways.
fn round(format: FloatFormat, result: f64) -> Option<Float> {
    match format {
        FloatFormat::Half | FloatFormat::BFloat => None,
        FloatFormat::Single => Float::from_f64(format, (result as f32).into()),
        FloatFormat::Double => Float::from_f64(format, result),
    }
}

fn from_integer(op: Op, flags: Flags, a: &Int, format: FloatFormat) -> Outcome {
    let integer = match op {
        Op::BitCast if a.width() == format.width() => return value(Float::from_bits(format, a.low_word())),
        Op::UIToFP if flags.contains(Flags::NNEG) && a.is_negative() => return Outcome::Poison,
        Op::UIToFP => a.to_big(),
        Op::SIToFP => a.to_signed_big(),
        _ => return Outcome::Unknown,
    };
    // The leading 64 bits round as the whole does, once their last also records whether anything was dropped.
    let (sign, magnitude) = integer.into_parts();
    let magnitude = BigInt::from(magnitude);
    let dropped = magnitude.bit_length().saturating_sub(64);
    let inexact = magnitude.lowest_one().is_some_and(|lowest| lowest < dropped);
    let leading = (magnitude >> dropped).saturated() | u64::from(inexact);
    let rounded = if format == FloatFormat::Single { f64::from(leading as f32) } else { leading as f64 };
    round(format, rounded * power_of_two(dropped as i32))
        .map_or(Outcome::Unknown, |result| value(result.with_sign(sign == Sign::Minus)))
}

/// For a unary operation, `b` is `a`.
fn to_integer(op: Op, a: &Float, b: &Float, width: u16) -> Outcome {
    match op {
        Op::BitCast if width == a.format().width() => value(Int::new(width, a.bits())),
        Op::FCmp(predicate) if width == 1 => {
            compare(predicate, a, b).map_or(Outcome::Unknown, |holds| value(Int::from_bool(holds)))
        }
        Op::FPToUI | Op::FPToSI if !a.is_subnormal() => BigInt::from_f64(a.to_f64().trunc())
            .filter(|integer| IntType::<BigInt>::new(width).fits(integer, op == Op::FPToSI))
            .map_or(Outcome::Poison, |integer| value(integer.to_int(width))),
        _ => Outcome::Unknown,
    }
}

/// The result of an `fcmp` of which `known` is one operand, if the other does not matter.
pub(super) fn compare_with_any(predicate: FloatPredicate, known: &Float) -> Option<bool> {
    (known.is_nan() || predicate.is_empty() || predicate.is_all())
        .then_some(predicate.contains(FloatPredicate::UNORDERED))
}

fn compare(predicate: FloatPredicate, a: &Float, b: &Float) -> Option<bool> {
    compare_with_any(predicate, a).or(compare_with_any(predicate, b)).or_else(|| {
        let outcome = match a.to_f64().partial_cmp(&b.to_f64())? {
            Ordering::Less => FloatPredicate::LESS,
            Ordering::Equal => FloatPredicate::EQUAL,
            Ordering::Greater => FloatPredicate::GREATER,
        };
        (!a.is_subnormal() && !b.is_subnormal()).then_some(predicate.contains(outcome))
    })
}

/// For a unary operation, `b` is `a`.
fn to_float(op: Op, flags: Flags, a: &Float, b: &Float, format: FloatFormat) -> Outcome {
    // An `f64` has over twice the digits of an `f32`, so rounding these results twice is as good as once.
    let (x, y) = (a.to_f64(), b.to_f64());
    let result = match op {
        Op::BitCast if format.width() == a.format().width() => return value(Float::from_bits(format, a.bits())),
        Op::FPTrunc | Op::FPExt => x,
        _ if format != a.format() => return Outcome::Unknown,
        Op::FNeg => return value(a.with_sign(!a.is_negative())),
        Op::FAbs => return value(a.with_sign(false)),
        Op::CopySign => return value(a.with_sign(b.is_negative())),
        Op::Sqrt => x.sqrt(),
        Op::Floor => x.floor(),
        Op::Ceil => x.ceil(),
        Op::FTrunc => x.trunc(),
        Op::Round => x.round(),
        Op::FAdd => x + y,
        Op::FSub => x - y,
        Op::FMul => x * y,
        Op::FDiv => x / y,
        Op::FRem => x % y,
        Op::MinNum | Op::MaxNum if a.is_nan() || b.is_nan() || (x == y && a != b) => return Outcome::Unknown,
        Op::MinNum => x.min(y),
        Op::MaxNum => x.max(y),
        _ => return Outcome::Unknown,
    };
    if a.is_subnormal() || b.is_subnormal() {
        return Outcome::Unknown;
    }
    if result.is_nan() && flags.contains(Flags::NNAN) {
        return Outcome::Poison;
    }
    // Some targets flush a tiny result before rounding, which might have made it normal or a negative zero.
    let may_underflow =
        matches!(op, Op::FMul | Op::FDiv | Op::FPTrunc) && !a.is_zero() && !b.is_zero() && y.is_finite();
    round(format, result)
        .filter(|result| if may_underflow { result.magnitude() > format.min_normal() } else { !result.is_subnormal() })
        .map_or(Outcome::Unknown, value)
}
