//! The built-in lattices obey the laws, and their transfer functions are sound and monotone.

use ascribe::analyses::pointers::align::Alignment;
use ascribe::analyses::pointers::dereferenceable::{Extent, Lifetime};
use ascribe::analyses::pointers::nonnull::Nullness;
use ascribe::analyses::values::noundef::Undefined;
use ascribe::arith::{Flags, FloatClasses, Scalar, Thresholds};
use ascribe::framework::laws::proptest::prelude::{Just, Strategy, any, prop_oneof};
use ascribe::framework::laws::proptest::sample::select;
use ascribe::framework::laws::{Violation, check_lattice, check_transfer, check_widening};
use ascribe::ir::{Captures, Memory, ReadWrite};
use ascribe::prelude::{Int, Op, Operation, Options, PotentialValues, Range};

fn byte(value: &u8) -> Int {
    Int::new(8, (*value).into())
}

fn set_of(value: &u8) -> PotentialValues {
    PotentialValues::of_numbers(&Options::default(), [byte(value)])
}

#[test]
fn sets_of_flags() -> Result<(), Violation> {
    check_lattice(any::<u8>().prop_map(Nullness::from_bits_truncate))?;
    check_lattice(any::<u8>().prop_map(Undefined::from_bits_truncate))?;
    check_lattice(select(Vec::from_iter(ReadWrite::all().iter())))?;
    check_lattice(select(Vec::from_iter(Captures::all().iter())))?;
    check_lattice((0..16_u8).prop_map(|bit| Memory::from_bits_truncate(1_u16 << bit)))?;
    check_lattice((0..10_u8).prop_map(|bit| FloatClasses::from_bits_truncate(1_u16 << bit)))
}

#[test]
fn alignments() -> Result<(), Violation> {
    check_lattice((0..40_u32).prop_map(Alignment::new))
}

#[test]
fn extents() -> Result<(), Violation> {
    let lifetimes = select(vec![Lifetime::Static, Lifetime::Frame, Lifetime::Heap]);
    let parts = (prop_oneof![0..4_u64, 1000..5000_u64], any::<bool>(), lifetimes);
    check_widening(parts.prop_map(|(bytes, or_null, lifetime)| Extent::new(bytes, or_null, lifetime)), &())
}

#[test]
fn potential_values() -> Result<(), Violation> {
    check_lattice(prop_oneof![1 => Just(PotentialValues::undef()), 9 => (0..12_u8).prop_map(|n| set_of(&n))])
}

#[test]
fn ranges() -> Result<(), Violation> {
    let thresholds = Thresholds::around(8, [10, 100, 200].iter().map(byte));
    check_widening(any::<u8>().prop_map(|n| Range::constant(&byte(&n))), &thresholds)
}

#[test]
fn transfer_functions() -> Result<(), Violation> {
    type Concrete = fn(u8, u8) -> Option<u8>;
    let cases: [(Op, Flags, Concrete); 7] = [
        (Op::Add, Flags::empty(), |a, b| Some(a.wrapping_add(b))),
        (Op::Sub, Flags::NUW, u8::checked_sub),
        (Op::Mul, Flags::empty(), |a, b| Some(a.wrapping_mul(b))),
        (Op::UDiv, Flags::empty(), u8::checked_div),
        (Op::SRem, Flags::empty(), |a, b| a.cast_signed().checked_rem(b.cast_signed()).map(i8::cast_unsigned)),
        (Op::Shl, Flags::empty(), |a, b| a.checked_shl(b.into())),
        (Op::And, Flags::empty(), |a, b| Some(a & b)),
    ];
    for (op, flags, concrete) in cases {
        let operation = Operation { op, flags, input: Scalar::Int(8), output: Scalar::Int(8) };
        let bytes = || prop_oneof![0..9_u8, any::<u8>()];
        let concrete = |[a, b]: [&u8; 2]| concrete(*a, *b);
        check_transfer(
            bytes(),
            set_of,
            |sets| PotentialValues::apply(&Options::default(), &operation, sets),
            concrete,
        )?;
        check_transfer(bytes(), |n| Range::constant(&byte(n)), |ranges| Range::apply(&operation, &ranges), concrete)?;
    }
    Ok(())
}
