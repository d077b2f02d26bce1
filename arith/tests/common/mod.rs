//! Seeded samples of values, lattice elements and operations.

#![allow(dead_code, reason = "each test file uses a part")]

use ascribe_arith::{Flags, FloatClasses, Int, Number, Op, Operation, Outcome, Predicate, Range, Scalar};
use ascribe_framework::Lattice;
use fastrand::Rng;

pub const PREDICATES: [Predicate; 10] = {
    use Predicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};

/// Small and odd widths, and those on either side of the inline limit.
pub const WIDTHS: [u16; 8] = [4, 5, 8, 16, 32, 64, 65, 128];

/// `count` times the factor in `ASCRIBE_ARITH_EFFORT`, which is for long runs in a release build.
pub fn rounds(count: usize) -> usize {
    count * std::env::var("ASCRIBE_ARITH_EFFORT").map_or(1, |factor| factor.parse().expect("a number"))
}

/// An integer, usually close to where something wraps or changes sign.
pub fn sample_int(rng: &mut Rng, width: u16) -> Int {
    let bits = usize::from(width);
    let mut words = vec![0; bits.div_ceil(64)];
    match rng.u8(..6) {
        0 | 1 => {}
        2 => words[0] = rng.u64(..=u64::from(width)),
        3 => return Int::signed_min(width).wrapping_add(&Int::from_i64(width, rng.i64(-2..=2))),
        4 => {
            let bit = rng.usize(..bits);
            words[bit / 64] = 1 << (bit % 64);
        }
        _ => {
            words.fill_with(|| rng.u64(..));
            return Int::from_words(width, &words).trunc(rng.u16(1..=width)).sext(width);
        }
    }
    Int::from_words(width, &words).wrapping_add(&Int::from_i64(width, rng.i64(-3..=3)))
}

/// A few integers, often a small multiple of some stride apart.
pub fn sample_ints(rng: &mut Rng, width: u16) -> Vec<Int> {
    let base = sample_int(rng, width);
    let stride = if rng.bool() { Int::new(width, 1 << rng.u8(..4)) } else { sample_int(rng, width) };
    (0..rng.usize(1..=4))
        .map(|_| match rng.u8(..5) {
            0 => sample_int(rng, width),
            _ => base.wrapping_add(&stride.wrapping_mul(&Int::new(width, rng.u64(..6)))),
        })
        .collect()
}

/// Any range of `width` bits, top and bottom included.
pub fn sample_range(rng: &mut Rng, width: u16) -> Range {
    match rng.u8(..10) {
        0 => Range::bottom(),
        1 => Range::top(),
        2 | 3 => Range::wrapped(&sample_int(rng, width), &sample_int(rng, width)),
        _ => Range::hull(&sample_ints(rng, width)),
    }
}

/// A range and some of its members.
pub fn sample_inhabited(rng: &mut Rng, width: u16) -> (Range, Vec<Int>) {
    let mut members = sample_ints(rng, width);
    let mut range = Range::hull(&members);
    if rng.u8(..4) == 0 {
        range.join(&sample_range(rng, width));
    }
    let ends = [range.unsigned_bounds(width), range.signed_bounds(width)];
    members.extend(ends.into_iter().flatten().flat_map(<[Int; 2]>::from));
    members.extend(sample_ints(rng, width).into_iter().filter(|value| range.contains(value)));
    members.sort();
    members.dedup();
    (range, members)
}

/// A range at or above `range`, often only just.
pub fn sample_above(rng: &mut Rng, range: &Range, width: u16) -> Range {
    let other = match range.unsigned_bounds(width) {
        Some((lo, hi)) if rng.bool() => {
            Range::constant(&if rng.bool() { lo } else { hi }.wrapping_add(&Int::from_i64(width, rng.i64(-4..=4))))
        }
        _ => sample_range(rng, width),
    };
    other.joined(range)
}

/// Any set of classes, more often a small one.
pub fn sample_classes(rng: &mut Rng) -> FloatClasses {
    FloatClasses::from_bits_truncate(rng.u16(..) & if rng.bool() { rng.u16(..) } else { u16::MAX })
}

pub fn all_ints(width: u16) -> impl Iterator<Item = Int> {
    (0..1 << width).map(move |value| Int::new(width, value))
}

/// Every range of a tiny width.
pub fn all_ranges(width: u16) -> Vec<Range> {
    let mut ranges = vec![Range::bottom()];
    for value in all_ints(width) {
        for index in 0..ranges.len() {
            let larger = Range::constant(&value).joined(&ranges[index]);
            if !ranges.contains(&larger) {
                ranges.push(larger);
            }
        }
    }
    ranges
}

pub fn operation(op: Op, flags: Flags, input: u16, output: u16) -> Operation {
    Operation { op, flags, input: Scalar::Int(input), output: Scalar::Int(output) }
}

/// Every integer operation on operands of `width` bits, with every set of flags that it can have.
pub fn integer_operations(width: u16) -> Vec<Operation> {
    use Op::*;
    let mut all = Vec::new();
    let mut add = |ops: &[Op], possible: Flags, output: u16| {
        let subsets = (0..=possible.bits()).map(Flags::from_bits_retain).filter(|&flags| possible.contains(flags));
        all.extend(subsets.flat_map(|flags| ops.iter().map(move |&op| operation(op, flags, width, output))));
    };
    let none = Flags::empty();
    add(&[Add, Sub, Mul, Shl], Flags::NUW | Flags::NSW, width);
    add(&[UDiv, SDiv, LShr, AShr], Flags::EXACT, width);
    add(&[Or], Flags::DISJOINT, width);
    add(&[Abs], Flags::NSW, width);
    add(&[Ctlz, Cttz], Flags::NONZERO, width);
    add(&[URem, SRem, And, Xor, UMin, UMax, SMin, SMax, CtPop, BitReverse, BitCast, FShl, FShr], none, width);
    add(&[UAddSat, SAddSat, USubSat, SSubSat, UShlSat, SShlSat], none, width);
    add(&[UAddOverflow, SAddOverflow, USubOverflow, SSubOverflow, UMulOverflow, SMulOverflow], none, 1);
    add(&PREDICATES.map(ICmp), Flags::SAMESIGN, 1);
    add(&[UCmp, SCmp], none, 2);
    if width.is_multiple_of(16) {
        add(&[BSwap], none, width);
    }
    for output in [1, width / 2, width - 1].into_iter().filter(|output| (1..width).contains(output)) {
        add(&[Trunc], Flags::NUW | Flags::NSW, output);
    }
    for output in [width + 1, width * 2] {
        add(&[ZExt], Flags::NNEG, output);
        add(&[SExt], none, output);
    }
    all
}

pub fn width_of(scalar: Scalar) -> u16 {
    match scalar {
        Scalar::Int(width) => width,
        Scalar::Float(format) => format.width(),
    }
}

/// The result of an integer operation, or `None` for poison.
pub fn evaluate(operation: &Operation, operands: &[Int]) -> Option<Int> {
    let numbers: Vec<Number> = operands.iter().cloned().map(Number::Int).collect();
    match operation.evaluate(&numbers.iter().collect::<Vec<_>>()) {
        Outcome::Value(Number::Int(result)) => Some(result),
        Outcome::Poison => None,
        other => panic!("{operation:?} of {operands:?} gave {other:?}"),
    }
}

pub fn apply(operation: &Operation, operands: &[Range]) -> Range {
    Range::apply(operation, &operands.iter().collect::<Vec<_>>())
}

/// Every way to take one item from each list.
pub fn combinations<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![Vec::new()], |prefixes, list| {
        prefixes
            .iter()
            .flat_map(|prefix| list.iter().map(|item| [&prefix[..], std::slice::from_ref(item)].concat()))
            .collect()
    })
}
