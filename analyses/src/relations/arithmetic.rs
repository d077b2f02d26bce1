//! How far one step of machine arithmetic can move a value. Each function is monotone in the ranges that it takes.

use ascribe_arith::{Flags, Int, Op, Operation, Predicate, Range, Scalar};
use ascribe_framework::Lattice;

use super::{Gap, Sign};

/// Which side of a difference is being replaced by what it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    /// The first, so the step is bounded as `result - operand`.
    Upper,
    /// The second, so it is bounded as `operand - result`.
    Lower,
}

impl Side {
    /// The bound for a result that lies from `low` to `high` above its operand.
    pub fn of(self, low: i128, high: i128) -> Gap {
        Gap::at_most(if self == Self::Upper { high } else { -low })
    }
}

/// How an operation's result has to be read for [`excess`]; `None` if either way will do.
pub(super) fn native_sign(op: Op) -> Option<Sign> {
    match op {
        Op::Add | Op::Sub | Op::Or | Op::Trunc | Op::ZExt | Op::Mul | Op::Shl => None,
        Op::SExt | Op::SMin | Op::SMax | Op::SAddSat | Op::SSubSat | Op::SRem | Op::SDiv | Op::AShr => {
            Some(Sign::Signed)
        }
        _ => Some(Sign::Unsigned),
    }
}

/// How an operand is read, given how the result is.
pub(super) fn operand_sign(op: Op, sign: Sign) -> Sign {
    if op == Op::ZExt { Sign::Unsigned } else { sign }
}

/// Whether [`excess`] can say anything about the operand at a position.
pub(super) fn relates(op: Op, side: Side, position: usize) -> bool {
    match (op, side) {
        (Op::Add | Op::Or | Op::UAddSat | Op::SAddSat, _) => true,
        (Op::Sub | Op::USubSat | Op::SSubSat | Op::Trunc | Op::ZExt | Op::SExt, _) => position == 0,
        (Op::UMin | Op::SMin | Op::And | Op::URem | Op::SRem, Side::Upper) => true,
        (Op::UMax | Op::SMax | Op::Mul, Side::Lower) => true,
        (Op::LShr | Op::AShr | Op::UDiv | Op::SDiv, Side::Upper) | (Op::Shl, Side::Lower) => position == 0,
        _ => false,
    }
}

/// Bounds a result that is not poison against one operand. `ranges` has that operand's first, and then the other's.
pub(super) fn excess(operation: &Operation, sign: Sign, side: Side, position: usize, ranges: [&Range; 2]) -> Gap {
    let (Scalar::Int(width), Scalar::Int(result_width)) = (operation.input, operation.output) else {
        return Gap::top();
    };
    let read = operand_sign(operation.op, sign);
    let (Some(own), Some(other)) = (read.ends(ranges[0], width), read.ends(ranges[1], width)) else {
        return Gap::bottom();
    };
    let no_wrap = if sign == Sign::Signed { Flags::NSW } else { Flags::NUW };
    let (cannot_wrap, (least, greatest)) =
        (operation.flags.intersects(no_wrap | Flags::DISJOINT), sign.limits(result_width));
    let when = |holds: bool, bound: i128| if holds { Gap::at_most(bound) } else { Gap::top() };
    let fits = |factor: i128| own.1.checked_mul(factor).is_some_and(|product| product <= greatest);
    let shrinks = |is_strict: bool| when(own.0 >= 0, -i128::from(is_strict && own.0 >= 1));

    let sum = |direction: i128| {
        // The other operand adds the same modulo the width, however it is read. A wrap upwards only lowers the result.
        let bounds = [Sign::Signed, Sign::Unsigned].map(|view| {
            let Some((low, high)) = view.ends(ranges[1], width) else { return Gap::bottom() };
            let (low, high) = if direction < 0 { (-high, -low) } else { (low, high) };
            let stays = if side == Side::Upper { own.0 + low >= least } else { own.1 + high <= greatest };
            if stays || cannot_wrap && view == sign { side.of(low, high) } else { Gap::top() }
        });
        bounds[0].met(&bounds[1])
    };
    match (operation.op, side) {
        (Op::Add, _) => sum(1),
        (Op::Sub, _) => sum(-1),
        (Op::Or, _) if cannot_wrap => sum(1),
        (Op::Or, _) if other.0 >= 0 => side.of(0, other.1),
        (Op::UAddSat | Op::SAddSat, _) => side.of(other.0.min(greatest - own.1), other.1.max(least - own.0)),
        (Op::USubSat | Op::SSubSat, _) => side.of((-other.1).min(greatest - own.1), (-other.0).max(least - own.0)),
        (Op::ZExt | Op::SExt, _) => Gap::at_most(0),
        (Op::Trunc, Side::Upper) => when(cannot_wrap || own.0 >= least, 0),
        (Op::Trunc, Side::Lower) => when(cannot_wrap || own.1 <= greatest, 0),
        (Op::UMin | Op::SMin | Op::And, Side::Upper) | (Op::UMax | Op::SMax, Side::Lower) => Gap::at_most(0),
        (Op::URem | Op::SRem, Side::Upper) => when(own.0 >= 0, -(position as i128)),
        (Op::LShr | Op::AShr, Side::Upper) => shrinks(other.0 >= 1),
        (Op::UDiv | Op::SDiv, Side::Upper) => shrinks(other.0 >= 2),
        (Op::Shl, Side::Lower) => {
            when(own.0 >= 0 && (cannot_wrap || other.0 >= 0 && fits(1 << other.1.clamp(0, 126))), 0)
        }
        (Op::Mul, Side::Lower) => when(own.0 >= 0 && other.0 >= 1 && (cannot_wrap || fits(other.1)), 0),
        _ => Gap::top(),
    }
}

/// Bounds a value, read as `from`, against itself read as `to`.
pub(super) fn reread(from: Sign, to: Sign, side: Side, range: &Range, width: Option<u16>) -> Gap {
    let is_in_favour = from == to || (from == Sign::Signed) == (side == Side::Upper);
    let is_natural = || width.is_some_and(|width| Sign::Signed.ends(range, width).is_none_or(|(low, _)| low >= 0));
    if is_in_favour || is_natural() { Gap::at_most(0) } else { Gap::top() }
}

/// Bounds a value against another that it compares so with, where both are read as the predicate does.
pub(super) fn implied(predicate: Predicate, side: Side) -> Option<i128> {
    match (if side == Side::Upper { predicate } else { predicate.swapped() }).to_unsigned() {
        Predicate::Ult => Some(-1),
        Predicate::Ule | Predicate::Eq => Some(0),
        _ => None,
    }
}

/// The outcomes of comparing `x` with `y`, given `x - y` and `y - x`.
pub(super) fn outcomes(predicate: Predicate, forward: Gap, backward: Gap) -> impl Iterator<Item = bool> {
    let (may_be_above, may_be_below) = (forward.may_reach(1), backward.may_reach(1));
    let orders = [(may_be_below, 0), (forward.may_reach(0) && backward.may_reach(0), 1), (may_be_above, 2)];
    let is_computed = !forward.is_bottom() && !backward.is_bottom();
    let possible = orders.into_iter().filter(move |&(may_be, _)| may_be && is_computed);
    possible.map(move |(_, x)| Int::new(8, x).compare(predicate, &Int::new(8, 1)))
}

/// The integers from `low` to `high`, as far as the sign has them.
pub(super) fn between(sign: Sign, width: u16, low: i128, high: i128) -> Range {
    let (least, greatest) = sign.limits(width);
    match (low.max(least), high.min(greatest)) {
        (low, high) if low > high => Range::bottom(),
        ends if ends == (least, greatest) => Range::top(),
        (low, high) => Range::wrapped(&Int::from_i64(width, low as i64), &Int::from_i64(width, (high + 1) as i64)),
    }
}

#[cfg(test)]
mod tests {
    use ascribe_arith::{Number, Outcome};

    use super::*;

    const WIDTH: u16 = 3;
    const SIGNS: [Sign; 2] = [Sign::Unsigned, Sign::Signed];
    const SIDES: [Side; 2] = [Side::Upper, Side::Lower];

    fn ints(width: u16) -> impl Iterator<Item = Int> + Clone {
        (0..1 << width).map(move |bits| Int::new(width, bits))
    }

    fn ranges() -> Vec<Range> {
        let ends = ints(WIDTH).flat_map(|start| ints(WIDTH).map(move |end| (start.clone(), end)));
        ends.filter(|(start, end)| start != end)
            .map(|(start, end)| Range::wrapped(&start, &end))
            .chain([Range::top()])
            .collect()
    }

    fn read(int: &Int, sign: Sign) -> i128 {
        if sign == Sign::Signed { int.to_i64().unwrap().into() } else { int.to_u64().unwrap().into() }
    }

    fn distance(side: Side, result: i128, operand: i128) -> i128 {
        if side == Side::Upper { result - operand } else { operand - result }
    }

    fn operations() -> Vec<Operation> {
        use Op::*;
        let wrapping = [Flags::empty(), Flags::NUW, Flags::NSW, Flags::NUW | Flags::NSW];
        let plain = [
            UAddSat, SAddSat, USubSat, SSubSat, UMin, SMin, UMax, SMax, And, Or, URem, SRem, LShr, AShr, UDiv, SDiv,
            ZExt, SExt,
        ];
        let flagged = [Add, Sub, Mul, Shl, Trunc].into_iter().flat_map(|op| wrapping.map(|flags| (op, flags)));
        let all = plain.map(|op| (op, Flags::empty())).into_iter().chain(flagged).chain([(Or, Flags::DISJOINT)]);
        let output =
            |op| Scalar::Int(if op == Trunc { WIDTH - 1 } else { WIDTH + u16::from(matches!(op, ZExt | SExt)) });
        all.map(|(op, flags)| Operation { op, flags, input: Scalar::Int(WIDTH), output: output(op) }).collect()
    }

    #[test]
    fn no_step_moves_further_than_its_bound() {
        let ranges = ranges();
        for operation in operations() {
            let (op, mut has_bound) = (operation.op, false);
            let results = ints(WIDTH).flat_map(|a| ints(WIDTH).map(move |b| [a.clone(), b])).filter_map(|operands| {
                let numbers = operands.clone().map(Number::Int);
                let Outcome::Value(Number::Int(result)) = operation.evaluate(&[&numbers[0], &numbers[1]][..op.arity()])
                else {
                    return None;
                };
                Some((operands, result))
            });
            let results: Vec<_> = results.collect();
            for sign in SIGNS.into_iter().filter(|&sign| native_sign(op).is_none_or(|native| native == sign)) {
                let steps = SIDES.into_iter().flat_map(|side| (0..op.arity()).map(move |position| (side, position)));
                for (side, position) in steps.filter(|&(side, position)| relates(op, side, position)) {
                    for (own, other) in ranges.iter().flat_map(|own| ranges.iter().map(move |other| (own, other))) {
                        let gap = excess(&operation, sign, side, position, [own, other]);
                        has_bound |= gap.bound().is_some_and(|bound| bound <= 0);
                        for (operands, result) in results
                            .iter()
                            .filter(|(x, _)| own.contains(&x[position]) && other.contains(&x[1 - position]))
                        {
                            let moved =
                                distance(side, read(result, sign), read(&operands[position], operand_sign(op, sign)));
                            assert!(
                                gap.may_reach(moved),
                                "{operation:?} {sign:?} {side:?} {position} of {operands:?}: {gap:?}"
                            );
                        }
                    }
                }
            }
            assert!(has_bound, "{operation:?} never gives a bound");
        }
    }

    #[test]
    fn reading_with_the_other_sign_keeps_to_its_bound() {
        for (range, side) in ranges().iter().flat_map(|range| SIDES.map(|side| (range, side))) {
            for (from, to) in [(Sign::Signed, Sign::Unsigned), (Sign::Unsigned, Sign::Signed)] {
                let most = ints(WIDTH)
                    .filter(|int| range.contains(int))
                    .map(|int| distance(side, read(&int, from), read(&int, to)))
                    .max();
                assert_eq!(
                    reread(from, to, side, range, Some(WIDTH)).may_reach(1),
                    most > Some(0),
                    "{range:?} {from:?} {side:?}"
                );
            }
        }
    }

    #[test]
    fn comparisons_and_bounds_agree() {
        use Predicate::*;
        for predicate in [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge] {
            let sign = Sign::of(predicate).unwrap_or(Sign::Signed);
            for (x, y) in ints(WIDTH).flat_map(|x| ints(WIDTH).map(move |y| (x.clone(), y))) {
                let (holds, difference) = (x.compare(predicate, &y), read(&x, sign) - read(&y, sign));
                assert!(outcomes(predicate, Gap::at_most(difference), Gap::at_most(-difference)).eq([holds]));
                for (side, bound) in
                    SIDES.into_iter().filter_map(|side| Some((side, implied(predicate, side).filter(|_| holds)?)))
                {
                    assert!(distance(side, difference, 0) <= bound, "{x} {predicate} {y}");
                }
            }
        }
    }
}
