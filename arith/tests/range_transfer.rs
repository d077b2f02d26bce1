//! Every function on ranges is sound against concrete evaluation, and monotone.

mod common;

use std::collections::HashMap;

use ascribe_arith::{Flags, Int, Op, Operation, Range};
use ascribe_framework::Lattice;
use common::*;
use fastrand::Rng;

/// The ranges of a tiny width, referred to by index.
struct Universe {
    ranges: Vec<Range>,
    members: Vec<Vec<usize>>,
    /// The ranges directly above each. Monotone along these is monotone throughout.
    successors: Vec<Vec<usize>>,
}

impl Universe {
    fn new(width: u16) -> Self {
        let ranges = all_ranges(width);
        let members = |range: &Range| (0..1 << width).filter(|&n| range.contains(&Int::new(width, n as u64))).collect();
        let successors = |range: &Range| {
            let above: Vec<_> = (0..ranges.len()).filter(|&n| range.leq(&ranges[n]) && *range != ranges[n]).collect();
            above.iter().copied().filter(|&n| !above.iter().any(|&m| m != n && ranges[m].leq(&ranges[n]))).collect()
        };
        Self {
            members: ranges.iter().map(members).collect(),
            successors: ranges.iter().map(successors).collect(),
            ranges,
        }
    }

    /// Checks `transfer` on every pair of ranges. It must give at least the hull of what `concrete` gives.
    fn check(
        &self,
        name: &str,
        width: u16,
        concrete: impl Fn(&Int, &Int) -> Option<Int>,
        transfer: impl Fn(&Range, &Range) -> Range,
    ) {
        let bit = |value: &Int| 1u64 << value.to_u64().unwrap();
        let table: Vec<Vec<u64>> = all_ints(width)
            .map(|a| all_ints(width).map(|b| concrete(&a, &b).as_ref().map_or(0, bit)).collect())
            .collect();
        let mut sets = HashMap::new();
        let mut as_set = |range: Range| {
            *sets.entry(range).or_insert_with_key(|range| {
                range.enumerate(64).map_or(u64::MAX, |members| members.iter().map(bit).sum())
            })
        };
        let results: Vec<Vec<u64>> =
            self.ranges.iter().map(|a| self.ranges.iter().map(|b| as_set(transfer(a, b))).collect()).collect();
        for (a, row) in results.iter().enumerate() {
            let mut with_any_a = vec![0; table.len()];
            for &x in &self.members[a] {
                with_any_a.iter_mut().zip(&table[x]).for_each(|(set, result)| *set |= result);
            }
            for (b, &result) in row.iter().enumerate() {
                let operands = (&self.ranges[a], &self.ranges[b]);
                assert!(self.members[b].iter().all(|&y| with_any_a[y] & !result == 0), "unsound: {name} {operands:?}");
                let monotone = self.successors[a].iter().all(|&above| result & !results[above][b] == 0)
                    && self.successors[b].iter().all(|&above| result & !row[above] == 0);
                assert!(monotone, "not monotone: {name} {operands:?}");
            }
        }
    }
}

fn tiny_widths() -> std::ops::RangeInclusive<u16> {
    1..=if rounds(1) > 1 { 4 } else { 3 }
}

fn provable_flags(operation: &Operation, operands: &[Range]) -> Flags {
    Range::provable_flags(operation, &operands.iter().collect::<Vec<_>>())
}

#[test]
fn binary_operations_exhaustively() {
    for width in tiny_widths() {
        let universe = Universe::new(width);
        for operation in integer_operations(width).iter().filter(|operation| operation.op.arity() == 2) {
            let concrete = |a: &Int, b: &Int| evaluate(operation, &[a.clone(), b.clone()]);
            universe.check(&format!("{operation:?}"), width, concrete, |a, b| Range::apply(operation, &[a, b]));
        }
    }
}

#[test]
fn assume_exhaustively() {
    for width in tiny_widths() {
        let universe = Universe::new(width);
        for predicate in PREDICATES {
            let concrete = |a: &Int, b: &Int| a.compare(predicate, b).then(|| a.clone());
            universe.check(&predicate.to_string(), width, concrete, |a, b| a.assume(predicate, b, width));
        }
    }
}

#[test]
fn other_arities_exhaustively() {
    for width in tiny_widths() {
        let universe = Universe::new(width);
        for operation in integer_operations(width) {
            let arity = operation.op.arity();
            if arity == 2 || (arity == 3 && width > 2) {
                continue;
            }
            for indices in combinations(&vec![(0..universe.ranges.len()).collect(); arity]) {
                let operands: Vec<_> = indices.iter().map(|&index| universe.ranges[index].clone()).collect();
                let members =
                    |&index: &usize| universe.members[index].iter().map(|&n| Int::new(width, n as u64)).collect();
                check_sound(&operation, &operands, &indices.iter().map(members).collect::<Vec<_>>());
                for (position, &index) in indices.iter().enumerate() {
                    for &above in &universe.successors[index] {
                        check_monotone(&operation, &operands, position, universe.ranges[above].clone());
                    }
                }
            }
        }
    }
}

#[test]
fn provable_flags_are_exact() {
    for width in 1..=3 {
        let universe = Universe::new(width);
        for operation in integer_operations(width).into_iter().filter(|operation| operation.flags.is_empty()) {
            let candidates = match operation.op {
                Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => Flags::NUW | Flags::NSW,
                Op::ZExt => Flags::NNEG,
                _ => continue,
            };
            let arity = operation.op.arity();
            let kept = |pair: [Int; 2]| -> Flags {
                let result = |flags| evaluate(&Operation { flags, ..operation }, &pair[..arity]);
                candidates.iter().filter(|&flag| result(flag) == result(Flags::empty())).collect()
            };
            let table: Vec<Vec<Flags>> =
                all_ints(width).map(|a| all_ints(width).map(|b| kept([a.clone(), b])).collect()).collect();
            let promising = Operation { flags: candidates, ..operation };
            for indices in combinations(&vec![(0..universe.ranges.len()).collect(); arity]) {
                let (xs, ys) = (&universe.members[indices[0]], &universe.members[indices[arity - 1]]);
                let expected = xs.iter().fold(candidates, |all, &x| ys.iter().fold(all, |all, &y| all & table[x][y]));
                let operands: Vec<_> = indices.iter().map(|&index| universe.ranges[index].clone()).collect();
                assert_eq!(provable_flags(&promising, &operands), expected, "{operation:?} {operands:?}");
            }
        }
    }
}

#[test]
fn operand_given_exhaustively() {
    use Op::*;
    for width in tiny_widths() {
        let universes: Vec<_> = tiny_widths().map(Universe::new).collect();
        for operation in integer_operations(width) {
            let Some(universe) = universes.get(usize::from(width_of(operation.output)) - 1) else { continue };
            let constants: Vec<_> = match operation.op {
                Trunc | ZExt | SExt => vec![None],
                Add | Sub | Xor | And | Or | LShr => all_ints(width).map(Some).collect(),
                _ => continue,
            };
            for constant in constants {
                let given: Vec<_> = universe
                    .ranges
                    .iter()
                    .map(|result| Range::operand_given(&operation, constant.as_ref(), result))
                    .collect();
                for x in all_ints(width) {
                    let operands: Vec<_> = [x.clone()].into_iter().chain(constant.clone()).collect();
                    let Some(value) = evaluate(&operation, &operands) else { continue };
                    for (result, given) in universe.ranges.iter().zip(&given) {
                        assert!(
                            given.contains(&x) || !result.contains(&value),
                            "{operation:?} {operands:?} {result:?}"
                        );
                    }
                }
                for (index, successors) in universe.successors.iter().enumerate() {
                    assert!(successors.iter().all(|&above| given[index].leq(&given[above])), "{operation:?}");
                }
            }
        }
    }
}

fn check_sound(operation: &Operation, operands: &[Range], members: &[Vec<Int>]) {
    let result = apply(operation, operands);
    let proved = Operation { flags: provable_flags(operation, operands) | operation.flags, ..*operation };
    for values in combinations(members) {
        let value = evaluate(operation, &values);
        assert!(value.iter().all(|value| result.contains(value)), "{operation:?} {operands:?} misses {values:?}");
        if proved != *operation {
            assert_eq!(evaluate(&proved, &values), value, "{proved:?} {operands:?} is broken by {values:?}");
        }
        if operands.iter().all(|operand| operand.as_constant().is_some()) {
            assert_eq!(result, Range::hull(&value), "{operation:?} {operands:?} does not fold");
        }
    }
    let output = width_of(operation.output);
    if let Some((lo, hi)) = result.unsigned_bounds(output) {
        let (signed_lo, signed_hi) = result.signed_bounds(output).unwrap();
        assert!([lo, hi, signed_lo, signed_hi].iter().all(|end| result.contains(end)), "{result:?} is not tight");
    }
}

fn check_monotone(operation: &Operation, operands: &[Range], position: usize, above: Range) {
    let mut larger = operands.to_vec();
    larger[position] = above;
    assert!(apply(operation, operands).leq(&apply(operation, &larger)), "{operation:?} {operands:?} {larger:?}");
    assert!(provable_flags(operation, operands).contains(provable_flags(operation, &larger)), "{operation:?}");
}

/// Fewer samples where they need big integers.
fn samples(width: u16, count: usize) -> usize {
    rounds(if width > 64 { count / 4 } else { count })
}

#[test]
fn operations_on_samples() {
    let rng = &mut Rng::with_seed(3);
    for width in WIDTHS {
        for operation in integer_operations(width) {
            for _ in 0..samples(width, 24) {
                let (operands, members): (Vec<_>, Vec<_>) =
                    (0..operation.op.arity()).map(|_| sample_inhabited(rng, width)).unzip();
                check_sound(&operation, &operands, &members);
                for position in 0..operands.len() {
                    check_monotone(&operation, &operands, position, sample_above(rng, &operands[position], width));
                }
            }
        }
    }
}

#[test]
fn operand_given_on_samples() {
    let rng = &mut Rng::with_seed(4);
    for width in WIDTHS {
        for operation in integer_operations(width) {
            let output = width_of(operation.output);
            for _ in 0..samples(width, 24) {
                let operands: Vec<_> = (0..operation.op.arity()).map(|_| sample_int(rng, width)).collect();
                let mut result = Range::hull(&evaluate(&operation, &operands));
                let mut below = if result.is_bottom() { Range::bottom() } else { Range::constant(&operands[0]) };
                for _ in 0..3 {
                    let given = Range::operand_given(&operation, operands.get(1), &result);
                    assert!(below.leq(&given), "{operation:?} {operands:?} {result:?}");
                    (below, result) = (given, sample_above(rng, &result, output));
                }
            }
        }
    }
}

#[test]
fn assume_on_samples() {
    let rng = &mut Rng::with_seed(5);
    for width in WIDTHS {
        for predicate in PREDICATES {
            for _ in 0..samples(width, 100) {
                let ((a, xs), (b, ys)) = (sample_inhabited(rng, width), sample_inhabited(rng, width));
                let assumed = a.assume(predicate, &b, width);
                let kept = xs.iter().filter(|x| ys.iter().any(|y| x.compare(predicate, y)));
                assert!(Range::hull(kept).leq(&assumed) && assumed.leq(&a), "{a:?} {predicate} {b:?}");
                assert!(assumed.leq(&sample_above(rng, &a, width).assume(predicate, &b, width)));
                assert!(assumed.leq(&a.assume(predicate, &sample_above(rng, &b, width), width)));
            }
        }
    }
}
