//! What ranges must find out, and what they must not claim.

mod common;

use ascribe_arith::Op::*;
use ascribe_arith::Predicate::*;
use ascribe_arith::{Flags, FloatFormat, FloatPredicate, Int, Op, Operation, Range, Scalar};
use ascribe_framework::Lattice;
use common::*;

const NONE: Flags = Flags::empty();

fn int(value: i64) -> Int {
    Int::from_i64(8, value)
}

fn only(value: i64) -> Range {
    Range::constant(&int(value))
}

fn span(first: i64, last: i64) -> Range {
    Range::wrapped(&int(first), &int(last + 1))
}

fn any() -> Range {
    Range::top()
}

#[track_caller]
fn check(range: Range, expected: &str) {
    assert_eq!(format!("{range:?}"), expected);
}

fn run<const N: usize>(op: Op, flags: Flags, operands: [Range; N]) -> Range {
    let output = match op {
        ICmp(_) | UAddOverflow | SMulOverflow => 1,
        Trunc => 4,
        ZExt | SExt => 100,
        _ => 8,
    };
    apply(&operation(op, flags, 8, output), &operands)
}

#[test]
fn arithmetic() {
    check(run(Add, NONE, [span(0, 9), span(-3, 3)]), "[-3, 12]");
    check(run(Add, NONE, [span(120, 127), only(1)]), "u[121, 128]");
    check(run(Add, Flags::NSW, [span(120, 127), only(1)]), "[121, 127]");
    check(run(Add, Flags::NSW, [span(120, 127), only(10)]), "none");
    check(run(Add, Flags::NUW, [any(), only(1)]), "u[1, 255]");
    check(run(Add, NONE, [any(), only(1)]), "any");
    check(run(Mul, NONE, [any(), only(12)]), "bits *00");
    check(run(Mul, NONE, [span(-3, 4), span(-5, 2)]), "[-20, 15]");
    check(run(UDiv, NONE, [any(), only(10)]), "[0, 25]");
    check(run(UDiv, NONE, [any(), only(0)]), "none");
    check(run(SDiv, NONE, [span(-100, 50), span(10, 20)]), "[-10, 5]");
    check(run(URem, NONE, [any(), span(0, 10)]), "[0, 9]");
    check(run(URem, NONE, [span(21, 24), only(10)]), "[1, 4]");
    check(run(SRem, NONE, [any(), only(-7)]), "[-6, 6]");
    check(run(Abs, Flags::NSW, [any()]), "[0, 127]");
    check(run(Abs, NONE, [any()]), "u[0, 128]");
    check(run(USubSat, NONE, [span(3, 20), only(10)]), "[0, 10]");
    check(run(SMax, NONE, [any(), only(5)]), "[5, 127]");
}

#[test]
fn bits_and_casts() {
    check(run(And, NONE, [any(), only(12)]), "[0, 12] bits *00");
    check(run(And, NONE, [span(3, 70), only(127)]), "[3, 70]");
    check(run(Or, NONE, [any(), only(1)]), "bits *1");
    check(run(Xor, NONE, [span(3, 70), only(-1)]), "[-71, -4]");
    check(run(Shl, NONE, [only(1), any()]), "u[1, 128]");
    check(run(Shl, NONE, [any(), span(8, 20)]), "none");
    check(run(LShr, NONE, [any(), span(4, 5)]), "[0, 15]");
    check(run(AShr, NONE, [any(), only(7)]), "[-1, 0]");
    check(run(Ctlz, Flags::NONZERO, [any()]), "[0, 7]");
    check(run(CtPop, NONE, [span(1, 6)]), "[1, 2]");
    check(run(Trunc, NONE, [span(17, 20)]), "[1, 4]");
    check(run(ZExt, NONE, [any()]), "[0, 255]");
    check(run(ZExt, Flags::NNEG, [any()]), "[0, 127]");
    check(run(SExt, NONE, [any()]), "[-128, 127]");
}

#[test]
fn comparisons() {
    let even = run(Shl, NONE, [any(), only(1)]);
    check(run(ICmp(Eq), NONE, [even.clone(), only(7)]), "false");
    check(run(ICmp(Eq), NONE, [even, only(6)]), "any");
    check(run(ICmp(Slt), NONE, [span(-5, 5), only(6)]), "true");
    check(run(ICmp(Ult), NONE, [span(-5, 5), only(6)]), "any");
    check(run(ICmp(Ult), Flags::SAMESIGN, [span(-5, 5), only(6)]), "true");
    check(run(UAddOverflow, NONE, [span(0, 127), span(0, 128)]), "false");
    check(run(SMulOverflow, NONE, [span(12, 20), span(11, 20)]), "true");
    check(run(SMulOverflow, NONE, [span(11, 20), span(11, 20)]), "any");
}

#[test]
fn float_operands() {
    let on_floats =
        |op, output| Operation { input: Scalar::Float(FloatFormat::Single), ..operation(op, NONE, 1, output) };
    check(apply(&on_floats(FPToSI, 8), &[any()]), "any");
    check(apply(&on_floats(FCmp(FloatPredicate::LESS), 1), &[any(), any()]), "any");
    check(apply(&on_floats(FCmp(FloatPredicate::all()), 1), &[any(), any()]), "true");
    let uitofp = Operation { output: Scalar::Float(FloatFormat::Single), ..operation(UIToFP, NONE, 8, 1) };
    assert_eq!(Range::provable_flags(&uitofp, &[&span(0, 127)]), Flags::NNEG);
    assert_eq!(Range::provable_flags(&uitofp, &[&span(0, 128)]), NONE);
}

#[test]
fn conditions() {
    let nonzero = any().assume(Ne, &only(0), 8);
    assert_eq!(nonzero.to_wrapped(), Some((int(1), int(0))));
    assert_eq!(span(-3, 5).to_wrapped(), Some((int(-3), int(6))));
    assert_eq!(any().to_wrapped().or(Range::bottom().to_wrapped()), None);
    check(span(-5, 5).met(&nonzero), "[-5, 5] u[1, 255]");
    check(span(0, 9).assume(Ne, &only(9), 8), "[0, 8]");
    check(span(0, 9).assume(Ne, &span(8, 9), 8), "[0, 9]");
    check(any().assume(Ult, &span(3, 10), 8), "[0, 9]");
    check(any().assume(Ult, &only(0), 8), "none");
}

#[test]
fn operands_from_results() {
    let given =
        |op, flags, constant, result| Range::operand_given(&operation(op, flags, 8, 8), Some(&int(constant)), &result);
    check(given(Add, NONE, -48, span(0, 9)), "[48, 57]");
    check(given(And, NONE, 3, only(0)), "bits *00");
    check(given(And, NONE, 3, only(4)), "none");
    check(given(Or, NONE, 1, span(0, 9)), "[0, 9]");
    check(given(LShr, NONE, 4, only(2)), "[32, 47]");
    check(given(Mul, NONE, 3, only(6)), "any");
    let small = Range::wrapped(&Int::zero(100), &Int::new(100, 10));
    check(Range::operand_given(&operation(SExt, NONE, 8, 100), None, &small), "[0, 9]");
    check(Range::operand_given(&operation(Trunc, Flags::NUW, 100, 8), None, &span(0, 9)), "[0, 9]");
    check(Range::operand_given(&operation(Trunc, NONE, 100, 8), None, &span(0, 9)), "bits *0000????");
}
