//! Floating-point values, their evaluation, and their classes.

mod common;

use ascribe_arith::FloatFormat::{BFloat, Double, Half, Single};
use ascribe_arith::Op::*;
use ascribe_arith::Outcome::{Poison, Unknown, Value};
use ascribe_arith::{
    Flags, Float, FloatClasses, FloatFormat, FloatPredicate, Int, Number, Op, Operation, Outcome, Scalar,
};
use ascribe_framework::Lattice;
use common::*;
use fastrand::Rng;

const NONE: Flags = Flags::empty();
const FORMATS: [FloatFormat; 4] = [Half, BFloat, Single, Double];
const MATH: [Op; 12] = [Sqrt, Floor, Ceil, FTrunc, Round, FAdd, FSub, FMul, FDiv, FRem, MinNum, MaxNum];

fn single(value: f32) -> Number {
    Float::from_bits(Single, value.to_bits().into()).into()
}

fn double(value: f64) -> Number {
    Float::from_bits(Double, value.to_bits()).into()
}

fn between(op: Op, flags: Flags, input: FloatFormat, output: FloatFormat) -> Operation {
    Operation { op, flags, input: Scalar::Float(input), output: Scalar::Float(output) }
}

fn run(op: Op, flags: Flags, operands: &[Number], output: Scalar) -> Outcome {
    Operation { op, flags, input: operands[0].scalar(), output }.evaluate(&operands.iter().collect::<Vec<_>>())
}

/// A value that is often at the edge of its class.
fn sample_float(rng: &mut Rng, format: FloatFormat) -> Float {
    let [one, infinity] = [1.0, f64::INFINITY].map(|value| Float::from_f64(format, value).unwrap().bits());
    let min_normal = 1 << infinity.trailing_zeros();
    let edges = [0, min_normal, one - min_normal, one, infinity, infinity + min_normal / 2, rng.u64(..)];
    let magnitude = rng.choice(edges).unwrap().saturating_add_signed(rng.i64(-1..=1));
    Float::from_bits(format, magnitude ^ u64::from(rng.bool()) << (format.width() - 1))
}

#[test]
fn conversions_are_exact_or_refused() {
    for bits in 0..=u16::MAX.into() {
        let (half, bfloat) = (Float::from_bits(Half, bits), Float::from_bits(BFloat, bits));
        let widened = f64::from(f32::from_bits((bits as u32) << 16));
        assert_eq!(Float::from_f64(BFloat, widened), (!widened.is_nan()).then_some(bfloat));
        assert!(widened.is_nan() || bfloat.to_f64().to_bits() == widened.to_bits());
        assert_eq!(Float::from_f64(Half, half.to_f64()), (bits & 0x7fff <= 0x7c00).then_some(half));
    }
    let half = |value| Float::from_f64(Half, value).map(|half| half.bits());
    assert_eq!([1.0, -2.0, 65504.0, 1.0 / 16777216.0].map(half), [0x3c00, 0xc000, 0x7bff, 1].map(Some));
    assert_eq!([0.1, 2049.0, 65536.0, 1e300, 1.0 / 33554432.0, 5e-324, f64::NAN].map(half), [None; 7]);
    assert_eq!(
        [single(0.1), double(-0.0), single(f32::NAN)].map(|n| n.to_string()),
        ["0.1", "-0.0", "nan(0x7fc00000)"]
    );
}

#[test]
fn arithmetic_is_known_only_where_targets_agree() {
    let on = |op, flags, operands: &[f32]| {
        run(op, flags, &operands.iter().copied().map(single).collect::<Vec<_>>(), Scalar::Float(Single))
    };
    let (tiny, infinity) = (f32::MIN_POSITIVE, f32::INFINITY);
    assert_eq!(on(FAdd, NONE, &[0.1, 0.2]), Value(single(0.1 + 0.2)));
    assert_eq!(on(FDiv, NONE, &[1.0, -0.0]), Value(single(-infinity)));
    assert_eq!(on(FMul, NONE, &[0.0, -3.0]), Value(single(-0.0)));
    assert_eq!(on(FRem, NONE, &[-7.5, 2.0]), Value(single(-1.5)));
    assert_eq!(on(Round, NONE, &[2.5]), Value(single(3.0)));
    assert_eq!(on(MinNum, NONE, &[0.0, -1.0]), Value(single(-1.0)));
    assert_eq!(on(FNeg, NONE, &[f32::NAN]), Value(single(-f32::NAN)));
    assert_eq!(on(FAbs, NONE, &[-tiny / 2.0]), Value(single(tiny / 2.0)));

    assert_eq!(on(FAdd, Flags::RELAXED, &[1.0, 2.0]), Unknown);
    assert_eq!(on(FSub, NONE, &[infinity, infinity]), Unknown);
    assert_eq!(on(FAdd, NONE, &[tiny / 2.0, 1.0]), Unknown);
    assert_eq!(on(FSub, NONE, &[tiny * 1.5, tiny]), Unknown);
    assert_eq!(on(FMul, NONE, &[-tiny, tiny]), Unknown);
    assert_eq!(on(FMul, NONE, &[tiny, 1f32.next_down()]), Unknown);
    assert_eq!(on(MinNum, NONE, &[0.0, -0.0]), Unknown);
    assert_eq!(on(MaxNum, NONE, &[f32::NAN, 1.0]), Unknown);
    let one = Number::from(Float::from_f64(Half, 1.0).unwrap());
    assert_eq!(run(FAdd, NONE, &[one.clone(), one], Scalar::Float(Half)), Unknown);

    assert_eq!(on(Sqrt, Flags::NNAN, &[-1.0]), Poison);
    assert_eq!(on(FMul, Flags::NINF, &[f32::MAX, 2.0]), Poison);
    assert_eq!(on(FDiv, Flags::NINF, &[1.0, infinity]), Poison);
}

#[test]
fn casts_and_comparisons() {
    let to_int = |op, value, width| run(op, NONE, &[double(value)], Scalar::Int(width));
    assert_eq!(to_int(FPToSI, -128.9, 8), Value(Int::from_i64(8, -128).into()));
    assert_eq!(to_int(FPToUI, -0.9, 8), Value(Int::zero(8).into()));
    assert_eq!(to_int(FPToUI, 18446744073709551616.0, 65), Value(Int::signed_min(65).into()));
    assert_eq!(to_int(BitCast, -0.0, 64), Value(Int::signed_min(64).into()));
    for (op, value) in [(FPToSI, 128.0), (FPToUI, -1.0), (FPToUI, f64::NAN), (FPToSI, f64::INFINITY)] {
        assert_eq!(to_int(op, value, 8), Poison);
    }

    let to_float = |op, flags, int: Int, format| run(op, flags, &[int.into()], Scalar::Float(format));
    assert_eq!(to_float(UIToFP, Flags::NNEG, Int::new(8, 200), Double), Poison);
    assert_eq!(to_float(UIToFP, NONE, Int::unsigned_max(4096), Double), Value(double(f64::INFINITY)));
    let rng = &mut Rng::with_seed(9);
    for _ in 0..rounds(2000) {
        // Sparse bits make ties, and near ties that only a distant bit breaks.
        let top = rng.u32(60..128);
        let value =
            [0, 23, 24, 52, 53, top].iter().map(|gap| u128::from(rng.bool()) << (top - gap)).fold(0, |a, b| a | b);
        let int = Int::from_words(128, &[value as u64, (value >> 64) as u64]);
        assert_eq!(to_float(UIToFP, NONE, int.clone(), Single), Value(single(value as f32)));
        assert_eq!(to_float(SIToFP, NONE, int, Double), Value(double(value as i128 as f64)));
    }
    assert_eq!(run(FPTrunc, NONE, &[double(0.1)], Scalar::Float(Single)), Value(single(0.1)));
    assert_eq!(run(FPExt, NONE, &[single(0.1)], Scalar::Float(Double)), Value(double(0.1f32.into())));

    let compare = |predicate, a, b| run(FCmp(predicate), NONE, &[double(a), double(b)], Scalar::Int(1));
    assert_eq!(compare(FloatPredicate::EQUAL, 0.0, -0.0), Value(Int::from_bool(true).into()));
    assert_eq!(compare(FloatPredicate::LESS, f64::NAN, 1.0), Value(Int::from_bool(false).into()));
    assert_eq!(compare(FloatPredicate::EQUAL, 5e-324, 0.0), Unknown);
}

#[test]
fn absorbed_comparisons_agree_with_evaluation() {
    let rng = &mut Rng::with_seed(10);
    for _ in 0..rounds(5000) {
        let [a, b] = [(); 2].map(|()| Number::from(sample_float(rng, Single)));
        let op = FCmp(FloatPredicate::from_bits_truncate(rng.u8(..)));
        let operation = Operation { op, flags: sample_flags(rng), input: a.scalar(), output: Scalar::Int(1) };
        for value in [operation.absorbed(&a, 0), operation.absorbed(&b, 1)].into_iter().flatten() {
            assert!([Value(value), Poison].contains(&operation.evaluate(&[&a, &b])), "{operation:?} {a} {b}");
        }
    }
}

fn sample_flags(rng: &mut Rng) -> Flags {
    [Flags::NNAN, Flags::NINF, Flags::RELAXED].into_iter().filter(|_| rng.u8(..4) == 0).collect()
}

/// `value` rounded to nearest even in `format`, found by searching the format's values.
fn nearest(format: FloatFormat, value: f64) -> Float {
    let infinity = Float::from_f64(format, f64::INFINITY).unwrap().bits();
    if value.is_nan() {
        return Float::from_bits(format, u64::MAX);
    }
    Float::from_f64(format, value).unwrap_or_else(|| {
        let at = |bits| Float::from_bits(format, bits).to_f64();
        let set_bit = |below: u64, bit: u16| if at(below | 1 << bit) < value.abs() { below | 1 << bit } else { below };
        let below = (0..format.width() - 1).rev().fold(0, set_bit);
        let gap = if below + 1 == infinity { at(below) - at(below - 1) } else { at(below + 1) - at(below) };
        let up = (value.abs() - at(below), below % 2) > (gap / 2.0, 0);
        Float::from_bits(format, (below + u64::from(up)) | u64::from(value < 0.0) << (format.width() - 1))
    })
}

/// `value`, and what a denormal mode may make of it.
fn flushings(value: Float) -> Vec<Float> {
    let zeros = [0.0, 0f64.copysign(value.to_f64())].map(|zero| nearest(value.format(), zero));
    [value]
        .into_iter()
        .chain(zeros.into_iter().filter(|_| FloatClasses::SUB.contains(FloatClasses::of(&value))))
        .collect()
}

fn ieee(op: Op, x: f64, y: f64) -> f64 {
    match op {
        FPExt | FPTrunc => x,
        Sqrt => x.sqrt(),
        Floor => x.floor(),
        Ceil => x.ceil(),
        FTrunc => x.trunc(),
        Round => x.round(),
        FAdd => x + y,
        FSub => x - y,
        FMul => x * y,
        FDiv => x / y,
        FRem => x % y,
        MinNum => x.min(y),
        MaxNum => x.max(y),
        _ => unreachable!("{op:?}"),
    }
}

fn float_operations() -> Vec<Operation> {
    let same = |format| MATH.into_iter().chain([FNeg, FAbs, CopySign]).map(move |op| between(op, NONE, format, format));
    let pairs = [(Half, Single), (Half, Double), (BFloat, Single), (BFloat, Double), (Single, Double)];
    let casts = pairs.map(|(small, large)| [between(FPExt, NONE, small, large), between(FPTrunc, NONE, large, small)]);
    FORMATS
        .into_iter()
        .flat_map(same)
        .chain(casts.into_iter().flatten())
        .chain([between(BitCast, NONE, Half, BFloat)])
        .collect()
}

#[test]
fn classes_and_evaluation_hold_in_every_denormal_mode() {
    let rng = &mut Rng::with_seed(11);
    for operation in float_operations() {
        let Operation { op, input: Scalar::Float(input), output: Scalar::Float(output), .. } = operation else {
            unreachable!()
        };
        for _ in 0..rounds(1000) {
            let operands: Vec<_> = (0..op.arity()).map(|_| sample_float(rng, input)).collect();
            let numbers: Vec<_> = operands.iter().map(|&operand| Number::from(operand)).collect();
            let outcome = run(op, NONE, &numbers, operation.output);
            let results: Vec<Float> = match &outcome {
                Value(Number::Float(result)) if matches!(op, FNeg | FAbs | CopySign | BitCast) => vec![*result],
                _ => combinations(&operands.iter().copied().map(flushings).collect::<Vec<_>>())
                    .iter()
                    .flat_map(|seen| {
                        flushings(nearest(output, ieee(op, seen[0].to_f64(), seen[seen.len() - 1].to_f64())))
                    })
                    .collect(),
            };
            let flags = sample_flags(rng);
            let breaks = |float: &Float| {
                (flags.contains(Flags::NNAN) && float.to_f64().is_nan())
                    || (flags.contains(Flags::NINF) && float.to_f64().is_infinite())
            };
            let classes: Vec<_> = operands.iter().map(FloatClasses::of).collect();
            let classes = FloatClasses::apply(&Operation { flags, ..operation }, &classes);
            for result in results {
                assert!(outcome == Unknown || outcome == Value(result.into()), "{operation:?} {operands:?}");
                let poison = operands.iter().any(breaks) || breaks(&result);
                assert!(poison || classes.contains(FloatClasses::of(&result)), "{operation:?} {flags:?} {operands:?}");
            }
        }
    }
}

#[test]
fn classes_are_monotone() {
    let rng = &mut Rng::with_seed(12);
    for operation in float_operations() {
        for _ in 0..rounds(200) {
            let operation = Operation { flags: sample_flags(rng), ..operation };
            let small: Vec<_> = (0..operation.op.arity()).map(|_| sample_classes(rng)).collect();
            let large: Vec<_> = small.iter().map(|classes| classes.joined(&sample_classes(rng))).collect();
            assert!(FloatClasses::apply(&operation, &small).leq(&FloatClasses::apply(&operation, &large)));
        }
    }
}

#[test]
fn classes_are_precise() {
    use FloatClasses as C;
    let on = |op, flags, operands: &[C]| format!("{:?}", C::apply(&between(op, flags, Double, Double), operands));
    assert_eq!(on(Sqrt, NONE, &[C::all()]), "nan pinf zero pnorm");
    assert_eq!(on(Floor, NONE, &[C::all()]), "nan inf zero norm");
    assert_eq!(on(FAdd, NONE, &[C::PNORM, C::PNORM | C::PZERO]), "pinf pnorm");
    assert_eq!(on(FMul, NONE, &[C::PZERO, C::PINF]), "qnan");
    assert_eq!(on(FMul, Flags::NNAN, &[C::PZERO, C::PINF]), "none");
    assert_eq!(on(FDiv, NONE, &[C::PNORM, C::PSUB]), "pinf pnorm");
    assert_eq!(on(FAdd, Flags::RELAXED, &[C::PNORM, C::PNORM]), "all");
    assert_eq!(on(FAbs, Flags::RELAXED, &[C::NZERO]), "zero");
    assert_eq!(on(CopySign, NONE, &[C::PNORM, C::QNAN]), "norm");
    assert_eq!(on(MaxNum, NONE, &[!C::SNAN, C::PNORM]), "pinf pnorm");
    assert_eq!(on(MaxNum, NONE, &[C::SNAN, C::PNORM]), "nan pnorm");

    let from_int = |op, width, format| {
        let operation = Operation { op, flags: NONE, input: Scalar::Int(width), output: Scalar::Float(format) };
        format!("{:?}", C::apply(&operation, &[C::top()]))
    };
    assert_eq!(from_int(SIToFP, 16, Half), "pzero norm");
    assert_eq!(from_int(UIToFP, 16, Half), "pinf pzero pnorm");
    assert_eq!(from_int(UIToFP, 64, Single), "pzero pnorm");
    assert_eq!(from_int(BitCast, 32, Single), "all");
}
