//! Integer values and their evaluation, against Rust's own integers and worked examples.

mod common;

use ascribe_arith::{Flags, Int, MAX_WIDTH, Number, Op, Operation, Outcome, Predicate, Range};
use common::*;
use fastrand::Rng;

/// Defines a function that evaluates an operation with the methods of two primitive types.
macro_rules! reference {
    ($name:ident, $u:ty, $s:ty) => {
        fn $name(operation: &Operation, operands: &[Int]) -> Option<Int> {
            use {Op::*, Predicate::*};
            let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).map_or(0, to_u128) as $u);
            let (x, y) = (a as $s, b as $s);
            let output = width_of(operation.output);
            let amount = u32::try_from(b).ok().filter(|&amount| amount < <$u>::BITS);
            let turn = (c % <$u>::BITS as $u) as u32;
            let keeps = |flag, holds: bool| (holds || !operation.flags.contains(flag)).then_some(());
            let unwrapped = |(result, unsigned): ($u, bool), (_, signed): ($s, bool)| {
                keeps(Flags::NUW, !unsigned).and(keeps(Flags::NSW, !signed)).map(|()| result)
            };
            let unsigned_shl = || amount.map(|n| (a << n, a << n >> n != a));
            let signed_shl = || amount.map(|n| (x << n, x << n >> n != x));
            let result: $u = match operation.op {
                Add => unwrapped(a.overflowing_add(b), x.overflowing_add(y))?,
                Sub => unwrapped(a.overflowing_sub(b), x.overflowing_sub(y))?,
                Mul => unwrapped(a.overflowing_mul(b), x.overflowing_mul(y))?,
                Shl => unwrapped(unsigned_shl()?, signed_shl()?)?,
                Trunc => {
                    let n = <$u>::BITS - u32::from(output);
                    unwrapped((a, a << n >> n != a), (x, x << n >> n != x))?
                }
                ZExt => keeps(Flags::NNEG, x >= 0).map(|()| a)?,
                SExt => {
                    let fill = (x >> (<$u>::BITS - 1)) as u64;
                    return Some(Int::from_words(output, &[x as u64, (x as i128 >> 64) as u64, fill, fill]));
                }
                UDiv => keeps(Flags::EXACT, a.checked_rem(b)? == 0).map(|()| a / b)?,
                SDiv => keeps(Flags::EXACT, x.checked_rem(y)? == 0).map(|()| (x / y) as $u)?,
                URem => a.checked_rem(b)?,
                SRem => x.checked_rem(y)? as $u,
                LShr => keeps(Flags::EXACT, a >> amount? << amount? == a).and(Some(a >> amount?))?,
                AShr => keeps(Flags::EXACT, a >> amount? << amount? == a).and(Some((x >> amount?) as $u))?,
                And => a & b,
                Or => keeps(Flags::DISJOINT, a & b == 0).map(|()| a | b)?,
                Xor => a ^ b,
                Abs => keeps(Flags::NSW, x != <$s>::MIN).map(|()| x.unsigned_abs())?,
                CtPop => a.count_ones() as $u,
                Ctlz => keeps(Flags::NONZERO, a != 0).map(|()| a.leading_zeros() as $u)?,
                Cttz => keeps(Flags::NONZERO, a != 0).map(|()| a.trailing_zeros() as $u)?,
                BSwap => a.swap_bytes(),
                BitReverse => a.reverse_bits(),
                BitCast => a,
                UMin => a.min(b),
                UMax => a.max(b),
                SMin => x.min(y) as $u,
                SMax => x.max(y) as $u,
                UCmp => a.cmp(&b) as i8 as $u,
                SCmp => x.cmp(&y) as i8 as $u,
                UAddSat => a.saturating_add(b),
                USubSat => a.saturating_sub(b),
                SAddSat => x.saturating_add(y) as $u,
                SSubSat => x.saturating_sub(y) as $u,
                UShlSat if unsigned_shl()?.1 => <$u>::MAX,
                SShlSat if signed_shl()?.1 => (if x < 0 { <$s>::MIN } else { <$s>::MAX }) as $u,
                UShlSat | SShlSat => a << amount?,
                UAddOverflow => a.checked_add(b).is_none().into(),
                USubOverflow => a.checked_sub(b).is_none().into(),
                UMulOverflow => a.checked_mul(b).is_none().into(),
                SAddOverflow => x.checked_add(y).is_none().into(),
                SSubOverflow => x.checked_sub(y).is_none().into(),
                SMulOverflow => x.checked_mul(y).is_none().into(),
                FShl => a << turn | b.unbounded_shr(<$u>::BITS - turn),
                FShr => b >> turn | a.unbounded_shl(<$u>::BITS - turn),
                ICmp(predicate) => {
                    keeps(Flags::SAMESIGN, (x < 0) == (y < 0))?;
                    <$u>::from(match predicate {
                        Eq => a == b,
                        Ne => a != b,
                        Ugt => a > b,
                        Uge => a >= b,
                        Ult => a < b,
                        Ule => a <= b,
                        Sgt => x > y,
                        Sge => x >= y,
                        Slt => x < y,
                        Sle => x <= y,
                    })
                }
                op => unreachable!("{op:?}"),
            };
            Some(Int::from_words(output, &[result as u64, (result as u128 >> 64) as u64]))
        }
    };
}
reference!(reference_8, u8, i8);
reference!(reference_64, u64, i64);
reference!(reference_128, u128, i128);

fn to_u128(int: &Int) -> u128 {
    int.words().iter().rev().fold(0, |high, &word| high << 64 | u128::from(word))
}

fn int(width: u16, text: &str) -> Int {
    Int::parse(width, text).unwrap()
}

#[test]
fn evaluation_agrees_with_primitive_integers() {
    type Reference = fn(&Operation, &[Int]) -> Option<Int>;
    let rng = &mut Rng::with_seed(1);
    for (width, reference) in [(8, reference_8 as Reference), (64, reference_64), (128, reference_128)] {
        for operation in integer_operations(width) {
            for _ in 0..rounds(200) {
                let operands: Vec<_> = (0..operation.op.arity()).map(|_| sample_int(rng, width)).collect();
                let expected = reference(&operation, &operands);
                assert_eq!(evaluate(&operation, &operands), expected, "{operation:?} {operands:?}");
            }
        }
    }
}

#[test]
fn evaluation_at_widths_without_a_primitive() {
    use Op::*;
    const P64: &str = "18446744073709551616";
    const P128: &str = "340282366920938463463374607431768211456";
    const P192: &str = "6277101735386680763835789423207666416102355444464034512896";
    let none = Flags::empty();
    type Case<'a> = (u16, Op, Flags, &'a [&'a str], Option<&'a str>);
    let cases: &[Case] = &[
        (1, Add, none, &["1", "1"], Some("0")),
        (1, Add, Flags::NSW, &["1", "1"], None),
        (1, Mul, Flags::NUW, &["1", "1"], Some("1")),
        (1, Mul, Flags::NSW, &["1", "1"], None),
        (1, SDiv, none, &["1", "1"], None),
        (1, SRem, none, &["1", "1"], None),
        (1, Shl, none, &["0", "1"], None),
        (1, SMin, none, &["0", "1"], Some("1")),
        (1, Ctlz, none, &["0"], Some("1")),
        (65, Add, Flags::NUW, &["18446744073709551615", "1"], Some(P64)),
        (65, Add, Flags::NSW, &["18446744073709551615", "1"], None),
        (65, Add, none, &[P64, P64], Some("0")),
        (65, AShr, Flags::EXACT, &[P64, "64"], Some("-1")),
        (65, LShr, none, &["1", P64], None),
        (65, SRem, none, &[P64, "-1"], None),
        (65, BitReverse, none, &["1"], Some(P64)),
        (65, FShl, none, &["0", P64, "66"], Some("1")),
        (256, Mul, Flags::NSW, &[P64, P128], Some(P192)),
        (256, Mul, none, &[P128, P128], Some("0")),
        (256, Mul, Flags::NUW, &[P128, P128], None),
        (256, UDiv, Flags::EXACT, &[P192, P64], Some(P128)),
        (256, SRem, none, &["-7", "4"], Some("-3")),
        (256, Ctlz, none, &[P192], Some("63")),
        (256, Shl, none, &["1", "256"], None),
        (256, BSwap, none, &["72057594037927936"], Some(P192)),
    ];
    for &(width, op, flags, operands, expected) in cases {
        let operands: Vec<_> = operands.iter().map(|text| int(width, text)).collect();
        let result = evaluate(&operation(op, flags, width, width), &operands);
        assert_eq!(result, expected.map(|text| int(width, text)), "i{width} {op:?} {flags:?} {operands:?}");
    }
}

#[test]
fn malformed_operations_are_unknown() {
    let one = Number::Int(Int::new(8, 1));
    let evaluate = |op, input, output, operands| operation(op, Flags::empty(), input, output).evaluate(operands);
    let (single, pair) = ([&one], [&one, &one]);
    assert_eq!(evaluate(Op::Add, 8, 8, &single), Outcome::Unknown);
    assert_eq!(evaluate(Op::Add, 9, 9, &pair), Outcome::Unknown);
    assert_eq!(evaluate(Op::FAdd, 8, 8, &pair), Outcome::Unknown);
    assert_eq!(evaluate(Op::BSwap, 8, 8, &single), Outcome::Unknown);
    assert_eq!(evaluate(Op::ZExt, 8, MAX_WIDTH + 1, &single), Outcome::Unknown);
}

#[test]
fn properties_and_single_operands_agree_with_evaluation() {
    for width in [1, 2, 3] {
        for operation in integer_operations(width).into_iter().filter(|operation| operation.op.arity() == 2) {
            let results = |known: &Int, position: usize| -> Vec<(Int, Option<Int>)> {
                let result = |other: &Int| {
                    let mut operands = [other.clone(), other.clone()];
                    operands[position] = known.clone();
                    evaluate(&operation, &operands)
                };
                all_ints(width).map(|other| (other.clone(), result(&other))).collect()
            };
            for (known, position) in all_ints(width).flat_map(|known| [(known.clone(), 0), (known, 1)]) {
                let context = format!("{operation:?} with {known} at {position}");
                let (results, swapped) = (results(&known, position), results(&known, 1 - position));
                let defined = || results.iter().filter_map(|(other, result)| Some((other, result.as_ref()?)));
                let known = Number::Int(known);
                match operation.absorbed(&known, position) {
                    Some(value) => assert!(defined().all(|(_, result)| value.as_int() == Some(result)), "{context}"),
                    None if width == 3 && operation.flags.is_empty() => {
                        let mut values = defined().map(|(_, result)| result);
                        assert!(values.next().is_none_or(|first| values.any(|value| value != first)), "{context}");
                    }
                    None => {}
                }
                let unchanged = defined().all(|(other, result)| other == result);
                assert!(unchanged || !operation.is_identity(&known, position), "{context}");
                assert!(results == swapped || !operation.op.is_commutative(), "{context}");
                let total = defined().count() == results.len();
                assert!(total || operation.may_create_poison() || operation.op.may_trap(), "{context}");
            }
        }
    }
}

#[test]
fn identities_are_found() {
    let is_identity = |op, known, position| {
        operation(op, Flags::empty(), 65, 65).is_identity(&Int::from_i64(65, known).into(), position)
    };
    assert!(is_identity(Op::Add, 0, 0) && is_identity(Op::And, -1, 1) && is_identity(Op::Mul, 1, 0));
    assert!(is_identity(Op::LShr, 0, 1) && !is_identity(Op::LShr, 0, 0) && !is_identity(Op::Sub, 0, 0));
}

#[test]
fn methods_agree_with_evaluation() {
    let rng = &mut Rng::with_seed(2);
    for width in [1, 7, 64, 65, 128, 256] {
        for _ in 0..rounds(100) {
            let pair = [sample_int(rng, width), sample_int(rng, width)];
            let [a, b] = &pair;
            let run =
                |op: Op, output| evaluate(&operation(op, Flags::empty(), width, output), &pair[..op.arity()]).unwrap();
            assert_eq!(a.wrapping_add(b), run(Op::Add, width));
            assert_eq!(a.wrapping_sub(b), run(Op::Sub, width));
            assert_eq!(a.wrapping_mul(b), run(Op::Mul, width));
            assert_eq!(a.zext(width + 9), run(Op::ZExt, width + 9));
            assert_eq!(a.sext(width + 9), run(Op::SExt, width + 9));
            assert_eq!(a.sext(width + 70).trunc(width), *a);
            assert_eq!(Some(a.trailing_zeros().into()), run(Op::Cttz, width).to_u64());
            assert_eq!(Int::from_words(width, &a.words()), *a);
            assert_eq!(int(width, &a.to_string()), *a);
            for predicate in PREDICATES {
                let holds = a.compare(predicate, b);
                assert_eq!(holds, run(Op::ICmp(predicate), 1).is_one());
                assert_eq!(holds, b.compare(predicate.swapped(), a));
                assert_ne!(holds, a.compare(predicate.inverse(), b));
            }
        }
    }
}

#[test]
fn text_and_order() {
    assert_eq!(int(8, "255"), int(8, "-1"));
    for text in ["256", "-129", "", "-", "+1", "1_0", "0x1", " 1", "true"] {
        assert_eq!(Int::parse(8, text), None, "{text:?}");
    }
    assert_eq!(Int::parse(0, "0").or(Int::parse(MAX_WIDTH + 1, "0")), None);
    assert_eq!(Int::signed_min(65).to_string(), "-18446744073709551616");
    assert_eq!(Int::from_bool(true).to_string(), "true");
    assert_eq!(Int::zero(129).words().len(), 3);
    assert!(Int::unsigned_max(MAX_WIDTH).is_all_ones());
    assert!([Int::new(8, 1), int(8, "-1"), Int::zero(64), Int::zero(65), int(65, "-1"), Int::zero(66)].is_sorted());
}

#[test]
fn values_stay_small() {
    assert_eq!((size_of::<Int>(), size_of::<Number>(), size_of::<Range>()), (16, 16, 56));
}
