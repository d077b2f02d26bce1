//! The differences that comparisons need, each with the earlier ones that bound it.
//!
//! A difference is always taken apart at its later value, so the other still has the value that it had when the later
//! was defined. That keeps both in one loop round and one frame, and makes every cycle pass a phi or a call.

use std::collections::VecDeque;

use ascribe_arith::{Flags, Op, Operation, Predicate, Scalar};
use ascribe_ir::{Call, Condition, Ir, Kind, Offset, Point, Type, Val, ValueFlags};
use hashbrown::HashMap;

use super::arithmetic::{Side, implied, native_sign, operand_sign, relates};
use super::order::{Inputs, time};
use super::remainder::Advance;
use super::{Difference, Reading, Sign};
use crate::Options;

/// The most differences that one comparison has taken apart.
const MAX_PAIRS: usize = 48;
/// The most inputs of a phi, and callers of a function, that are followed.
const MAX_WAYS: usize = 32;

/// How a value relates to an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Link {
    /// By a constant.
    Moved(i64),
    /// It is read with another sign, and then moved by a constant.
    Reread(Reading, Sign, i64),
    /// It is the result of an operation on it at this position, and on another value.
    Operand(Operation, Sign, u8),
}

/// The later value of a difference, replaced by an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub next: Difference,
    pub side: Side,
    pub link: Link,
    /// The values whose ranges the link needs.
    pub inputs: [Val; 2],
}

/// One row about a difference.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    /// It is needed.
    Wanted,
    /// Both are one value.
    Zero,
    /// It is always one of its choices. With `true`, a cycle may close here.
    Chosen(bool),
    Choice(Difference, Point),
    First(Step),
    Second(Step),
    /// Its later value is not equal to another: the difference of those two, and that of the other in its place.
    Unequal(Difference, Difference),
    /// Its first value is `a - b`, which is at most `a` if `b` is: `b - a`, `a` in its place, and `b`.
    Shortened(Difference, Difference, Val),
    /// Its later value is an [`Advance`]. If the first two are at most zero, it is at most the third.
    Advanced(Difference, Difference, Difference),
}

pub(super) struct Demand<'a> {
    ir: &'a Ir,
    inputs: Inputs<'a>,
    /// Loads, each with an earlier value that it repeats.
    repeats: &'a HashMap<Val, Val>,
    /// The sums of `with.overflow` intrinsics that are used only where they have not overflowed.
    checked: HashMap<Val, Flags>,
    /// The results that are -1 or at most an argument, each with that.
    counts: HashMap<Val, Val>,
    /// Whether each has been taken apart.
    seen: HashMap<Difference, bool>,
    pending: VecDeque<Difference>,
    facts: Vec<(Difference, Fact)>,
}

impl<'a> Demand<'a> {
    pub fn new(ir: &'a Ir, inputs: Inputs<'a>, options: &'a Options, counts: &[(Val, Val)]) -> Self {
        let (repeats, (seen, pending, facts)) = (&options.earlier.versions.repeats, Default::default());
        Self {
            ir,
            inputs,
            repeats,
            checked: super::checked::sums(ir),
            counts: counts.iter().copied().collect(),
            seen,
            pending,
            facts,
        }
    }

    pub fn facts(mut self, seeds: &[(Difference,)]) -> Vec<(Difference, Fact)> {
        let mut seeds = seeds.to_vec();
        seeds.sort_unstable();
        for (seed,) in seeds {
            self.want(seed);
            for _ in 0..MAX_PAIRS {
                let Some(difference) = self.pending.pop_front() else { break };
                if self.seen.insert(difference, true) == Some(false) {
                    self.take_apart(difference);
                }
            }
            self.pending.clear();
        }
        self.facts
    }

    fn want(&mut self, difference: Difference) -> Difference {
        let is_done = *self.seen.entry(difference).or_insert_with(|| {
            self.facts.push((difference, Fact::Wanted));
            false
        });
        // Ranges say all about the distance of anything else from a constant.
        let has_constant = [difference.0, difference.1].iter().any(|side| self.ir.constant(side.0).is_some());
        let has_advance = || [difference.0, difference.1].iter().any(|side| Advance::of(self.ir, side.0).is_some());
        self.pending.extend((!is_done && (!has_constant || has_advance())).then_some(difference));
        difference
    }

    fn take_apart(&mut self, difference: Difference) {
        let (ir, Difference(x, y)) = (self.ir, difference);
        if ir.original(x.0) == ir.original(y.0) {
            self.facts.extend((x.1 == y.1 || x.1 == Sign::Signed).then_some((difference, Fact::Zero)));
            if x.1 == y.1 {
                return;
            }
        }
        match time(ir, x.0).cmp(&time(ir, y.0)) {
            std::cmp::Ordering::Equal => _ = self.together(difference),
            std::cmp::Ordering::Greater => self.replace(Replacing { difference, side: Side::Upper }),
            std::cmp::Ordering::Less => self.replace(Replacing { difference, side: Side::Lower }),
        }
    }

    /// Two phis of one block, two parameters, or two parts of one result.
    fn together(&mut self, difference @ Difference(x, y): Difference) -> Option<()> {
        let (ours, theirs) = (self.inputs.ways(x.0)?, self.inputs.ways(y.0)?);
        ours.iter().map(|way| way.0).eq(theirs.iter().map(|way| way.0)).then_some(())?;
        let pairs = ours.iter().zip(&theirs).map(|(a, b)| (Difference(Reading(a.1, x.1), Reading(b.1, y.1)), a.2));
        self.choose(difference, true, pairs.collect());
        Some(())
    }

    fn choose(&mut self, difference: Difference, closes_cycles: bool, choices: Vec<(Difference, Point)>) {
        if choices.len() <= MAX_WAYS {
            self.facts.push((difference, Fact::Chosen(closes_cycles)));
            for (next, at) in choices {
                let next = self.want(next);
                self.facts.push((difference, Fact::Choice(next, at)));
            }
        }
    }

    fn replace(&mut self, at: Replacing) {
        let (ir, Reading(value, sign)) = (self.ir, at.later());
        let whole = ir.whole(value).map_or(value, |(whole, _)| whole);
        let choice = |from: Val, point: Point| (at.with(Reading(from, sign)), point);
        self.count(at);
        match (ir[value].kind, ir[whole].kind) {
            (Kind::Copy(_), _) => self.copy(at, value),
            (Kind::Compute(operation), _) => self.operation(at, operation, value),
            (Kind::Part(part), _) if let Some(operation) = part.operation => self.operation(at, operation, whole),
            (Kind::Offset(step), _) => self.offset(at, step),
            (Kind::Load(..), _) => self.choose_one(at, self.repeats.get(&value).copied()),
            (_, Kind::Call(call)) => _ = self.result(at, call),
            (_, Kind::Phi(_) | Kind::Merge(_) | Kind::Returned) => {
                let Some(ways) = self.inputs.ways(value) else { return };
                self.choose(
                    at.difference,
                    true,
                    ways.into_iter().map(|(_, from, point)| choice(from, point)).collect(),
                );
            }
            _ => {
                let Some(flows) = self.inputs.flows(value) else { return };
                self.choose(at.difference, false, flows.iter().map(|&(from, point)| choice(from, point)).collect());
            }
        }
    }

    fn choose_one(&mut self, at: Replacing, same: Option<Val>) {
        if let Some(same) = same {
            self.choose(at.difference, false, vec![(at.with(Reading(same, at.later().1)), Point::always())]);
        }
    }

    fn step(&mut self, at: Replacing, row: fn(Step) -> Fact, earlier: Reading, link: Link, inputs: [Val; 2]) {
        let step = Step { next: self.want(at.with(earlier)), side: at.side, link, inputs };
        self.facts.push((at.difference, row(step)));
    }

    fn copy(&mut self, at: Replacing, copy: Val) {
        let (ir, source, sign) = (self.ir, self.ir.operands(copy)[0], at.later().1);
        self.choose_one(at, Some(source));
        let Some((Condition::Compare(predicate, other), _)) = ir.condition(copy) else { return };
        let Some(other) = earlier_than(ir, other, copy) else { return };
        let read = Sign::of(predicate).unwrap_or(sign);
        if let Some(bound) = implied(predicate, at.side) {
            self.step(at, Fact::Second, Reading(other, read), Link::Reread(at.later(), read, bound as i64), [copy; 2]);
        } else if predicate == Predicate::Ne {
            let order = Difference(Reading(source, sign), Reading(other, sign));
            let order = self.want(if at.side == Side::Upper { order } else { order.reversed() });
            let next = self.want(at.with(Reading(other, sign)));
            self.facts.push((at.difference, Fact::Unequal(order, next)));
        }
    }

    fn operation(&mut self, at: Replacing, mut operation: Operation, instruction: Val) {
        let (Reading(value, sign), op) = (at.later(), operation.op);
        let operands = &self.ir.operands(instruction)[..op.arity()];
        if !matches!(operation.input, Scalar::Int(..=64))
            || !(relates(op, Side::Upper, 0) || relates(op, Side::Lower, 0))
        {
            return;
        }
        if let Some(native) = native_sign(op).filter(|&native| native != sign) {
            return self.step(at, Fact::First, Reading(value, native), Link::Reread(at.later(), native, 0), [value; 2]);
        }
        if matches!((op, at.side), (Op::UMin | Op::SMin, Side::Lower) | (Op::UMax | Op::SMax, Side::Upper)) {
            let choices = operands.iter().map(|&operand| (at.with(Reading(operand, sign)), Point::always()));
            return self.choose(at.difference, false, choices.collect());
        }
        operation.flags |= self.checked.get(&value).copied().unwrap_or(Flags::empty());
        for (position, &operand) in operands.iter().enumerate().filter(|&(position, _)| relates(op, at.side, position))
        {
            let (row, other) = ([Fact::First, Fact::Second][position], operands[operands.len() - 1 - position]);
            let link = Link::Operand(operation, sign, position as u8);
            self.step(at, row, Reading(operand, operand_sign(op, sign)), link, [operand, other]);
        }
        if let Some(advance) = Advance::of(self.ir, instruction).filter(|_| sign == Sign::Unsigned) {
            self.advance(at, &advance);
        }
        if let (Op::Sub, Sign::Unsigned, Side::Upper, &[a, b]) = (op, sign, at.side, operands) {
            let order = self.want(Difference(Reading(b, sign), Reading(a, sign)));
            self.facts.push((at.difference, Fact::Shortened(order, at.with(Reading(a, sign)), b)));
        }
    }

    /// The sum does not wrap, and so lies between the position and the length.
    fn advance(&mut self, at: Replacing, advance: &Advance) {
        let read = |value| Reading(value, Sign::Unsigned);
        let fits = self.want(Difference(read(advance.count), read(advance.remainder)));
        let is_inside =
            advance.subtracted.map_or(fits, |position| self.want(Difference(read(position), read(advance.length))));
        let next = self.want(at.with(read(if at.side == Side::Upper { advance.length } else { advance.position })));
        self.facts.push((at.difference, Fact::Advanced(fits, is_inside, next)));
    }

    /// A count of bytes is at most what was asked for, once it is known not to be -1.
    fn count(&mut self, at: Replacing) {
        let (reading @ Reading(value, _), Side::Upper) = (at.later(), at.side) else { return };
        if let Some(&asked) = self.counts.get(&self.ir.original(value)) {
            self.step(
                at,
                Fact::First,
                Reading(asked, Sign::Unsigned),
                Link::Reread(reading, Sign::Signed, 0),
                [value; 2],
            );
        }
    }

    /// With `inbounds` or `nuw` the address does not wrap. Without, a wrap only lowers it.
    fn offset(&mut self, at: Replacing, step: Offset) {
        let (Reading(value, sign), is_forward) = (at.later(), step.constant >= 0);
        let bound = match (step.fixed(), at.side) {
            (Some(distance), Side::Upper) if is_forward || step.in_bounds => distance,
            (Some(distance), Side::Lower) if !is_forward || step.in_bounds || step.no_unsigned_wrap => -distance,
            (None, Side::Lower) if step.no_unsigned_wrap => 0,
            _ => return,
        };
        // Elsewhere an index may be narrower than the address, and wrap alone.
        if sign == Sign::Unsigned && self.ir[value].ty == Type::Pointer(0) {
            self.step(at, Fact::First, Reading(self.ir.operands(value)[0], sign), Link::Moved(bound), [value; 2]);
        }
    }

    /// A call's result against one of its arguments is the callee's against the parameter.
    fn result(&mut self, at: Replacing, call: Call) -> Option<()> {
        let (ir, Reading(value, sign), earlier) = (self.ir, at.later(), at.earlier());
        let is_as_passed = |position: u32| {
            let declared = ir.declared_argument(call, position);
            (!declared.may_poison() || declared.has(ValueFlags::NOUNDEF))
                && !declared.flags.intersects(ValueFlags::ABI_MEMORY)
        };
        let mut arguments = (0..).zip(ir.arguments(call));
        let (position, _) =
            arguments.find(|&(position, &x)| ir.original(x) == ir.original(earlier.0) && is_as_passed(position))?;
        let callee = ir[call].callee.filter(|_| self.inputs.callees(call).is_some())?;
        let parameter = Reading(ir[callee].parameters().nth(position as usize)?, earlier.1);
        let &[(_, result, point)] = &self.inputs.ways(value)?[..] else { return None };
        let inside = Difference(Reading(result, sign), parameter);
        self.choose(
            at.difference,
            false,
            vec![(if at.side == Side::Upper { inside } else { inside.reversed() }, point)],
        );
        Some(())
    }
}

/// A difference, and which of its values is the later.
#[derive(Clone, Copy)]
struct Replacing {
    difference: Difference,
    side: Side,
}

impl Replacing {
    fn later(self) -> Reading {
        if self.side == Side::Upper { self.difference.0 } else { self.difference.1 }
    }

    fn earlier(self) -> Reading {
        if self.side == Side::Upper { self.difference.1 } else { self.difference.0 }
    }

    fn with(self, replacement: Reading) -> Difference {
        let difference = Difference(replacement, self.earlier());
        if self.side == Side::Upper { difference } else { difference.reversed() }
    }
}

/// The version of what a copy is compared with that comes before the copy.
pub(super) fn earlier_than(ir: &Ir, other: Val, copy: Val) -> Option<Val> {
    let mut versions = std::iter::successors(Some(other), |&later| ir.condition(later).map(|_| ir.operands(later)[0]));
    versions.find(|&version| time(ir, version) < time(ir, copy))
}
