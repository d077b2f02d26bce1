//! Evaluates values at the end of one path.
//!
//! A range holds what a value may be unless it is poison. That is enough to decide a branch, since a branch on poison
//! is undefined. `undef` may be anything.

use std::cell::Cell;

use ascribe_arith::{Int, Op, Predicate, Range};
use ascribe_framework::Lattice;
use ascribe_ir::{Block, Constant, Edge, Implied, Ir, Kind, Val, ValueFlags};
use smallvec::SmallVec;

use super::conditions::Conditions;
use super::phi_inputs::PhiInputs;

/// How many instructions and facts one trail follows. It also bounds the depth of recursion.
const MAX_STEPS: u32 = 96;
/// How many values of a switch's operand, and how many of its cases, are tried one by one.
const MAX_CANDIDATES: usize = 32;

/// A path, last edge first.
pub(super) type Edges = SmallVec<[Edge; 12]>;

/// A path without a retreating edge, so that no value is defined twice along it.
pub(super) struct Trail<'a> {
    ir: &'a Ir,
    phi_inputs: &'a PhiInputs,
    edges: Edges,
    /// What the edges imply, about [resolved](Self::resolve) values.
    facts: SmallVec<[(Val, &'a Implied); 24]>,
    steps: Cell<u32>,
}

impl<'a> Trail<'a> {
    pub fn new(ir: &'a Ir, conditions: &'a Conditions, phi_inputs: &'a PhiInputs, edges: Edges) -> Self {
        let mut trail = Self { ir, phi_inputs, edges, facts: SmallVec::new(), steps: Cell::new(0) };
        for position in 0..trail.edges.len() {
            for (subject, fact) in conditions.on(trail.edges[position]) {
                trail.facts.push((trail.resolve(*subject), fact));
            }
        }
        trail
    }

    /// The one edge that the conditional branch or the switch of the trail's last block can take.
    pub fn decide(&self, block: Block) -> Option<Edge> {
        let (ir, terminator) = (self.ir, self.ir[block].terminator());
        let tested = self.resolve(ir.operands(terminator)[0]);
        let range = self.range(tested);
        if ir[terminator].kind == Kind::Branch {
            return range.as_constant().map(|truth| ir.taken(terminator, &truth));
        }
        let is_possible = |value: &Int| range.contains(value) && !self.rules_out(tested, Range::constant(value));
        if let Some(values) = range.enumerate(MAX_CANDIDATES) {
            let mut taken = values.iter().filter(|value| is_possible(value)).map(|value| ir.taken(terminator, value));
            return taken.next().filter(|&first| taken.all(|edge| edge == first));
        }
        let (cases, (least, greatest)) = (ir.cases(terminator), range.unsigned_bounds(ir[tested].ty.width()?)?);
        let within =
            &cases[cases.partition_point(|case| case.0 < least)..cases.partition_point(|case| case.0 <= greatest)];
        let default = ir[block].edges().next()?;
        let stays_default = |(value, edge): &(Int, Edge)| *edge == default || !is_possible(value);
        (within.len() <= MAX_CANDIDATES && within.iter().all(stays_default)).then_some(default)
    }

    /// What a value may be. Top for anything but an integer.
    pub fn range(&self, value: Val) -> Range {
        let (ir, value) = (self.ir, self.resolve(value));
        if let Some(constant) = ir.integer(value) {
            return Range::constant(constant);
        }
        if !ir[value].ty.is_int() || !self.step() {
            return Range::top();
        }
        let mut range = self.compute(value);
        let declared = ir.declared(value).ranges.iter().map(|(start, end)| Range::wrapped(start, end));
        if let Some(declared) = declared.reduce(|all, part| all.joined(&part)) {
            range.meet(&declared);
        }
        self.refine(value, range)
    }

    fn compute(&self, value: Val) -> Range {
        let (ir, operands) = (self.ir, self.ir.operands(value));
        let from_truth = |truth| Range::constant(&Int::from_bool(truth));
        match ir[value].kind {
            Kind::Compute(operation) => {
                let ranges: SmallVec<[_; 2]> =
                    operands[..operation.op.arity()].iter().map(|&operand| self.range(operand)).collect();
                let result = Range::apply(&operation, &ranges.iter().collect::<SmallVec<[_; 3]>>());
                match operation.op {
                    Op::ICmp(predicate) if result.is_top() => {
                        self.compare_integers(predicate, operands, &ranges).map_or(result, from_truth)
                    }
                    Op::FCmp(_) => self.compare_floats(value).unwrap_or(result),
                    _ => result,
                }
            }
            Kind::ComparePointers(predicate) => {
                self.compare_pointers(predicate, operands).map_or(Range::top(), from_truth)
            }
            Kind::Identity => self.range(operands[0]),
            Kind::Select(_) => match self.range(operands[0]).as_constant() {
                Some(truth) => self.range(operands[if truth.is_one() { 1 } else { 2 }]),
                None => self.range(operands[1]).joined(&self.range(operands[2])),
            },
            // A range says nothing of what poison freezes to.
            Kind::Freeze => ir.integer(self.resolve(operands[0])).map_or(Range::top(), Range::constant),
            _ => Range::top(),
        }
    }

    /// Narrows a range of a resolved value by what the edges imply.
    fn refine(&self, value: Val, mut range: Range) -> Range {
        let ir = self.ir;
        for fact in self.facts_about(value) {
            match *fact {
                Implied::Constant(predicate, ref other) => {
                    range = range.assume(predicate, &Range::constant(other), other.width());
                }
                Implied::Compare(predicate, other) => {
                    if let Some(other) = ir.integer(self.resolve(other)) {
                        range = range.assume(predicate, &Range::constant(other), other.width());
                    }
                }
                Implied::OperandOf(user) if self.step() => {
                    if let Kind::Compute(operation) = ir[user].kind {
                        let second = ir.operands(user).get(1).and_then(|&second| ir.integer(second));
                        range.meet(&Range::operand_given(&operation, second, &self.refine(user, Range::top())));
                    }
                }
                _ => {}
            }
        }
        range
    }

    /// Whether the edges contradict that a resolved value is in a range. This sees the holes that ranges cannot hold.
    fn rules_out(&self, value: Val, range: Range) -> bool {
        let ir = self.ir;
        let goes_elsewhere = |edge: Edge, constant: &Int| {
            let terminator = ir[ir[edge].from].terminator();
            matches!(ir[terminator].kind, Kind::Switch(_))
                && self.resolve(ir.operands(terminator)[0]) == value
                && ir.taken(terminator, constant) != edge
        };
        range.as_constant().is_some_and(|constant| self.edges.iter().any(|&edge| goes_elsewhere(edge, &constant)))
            || self.refine(value, range).is_bottom()
    }

    /// Decides a comparison that the ranges of its operands leave open.
    fn compare_integers(&self, predicate: Predicate, operands: &[Val], ranges: &[Range]) -> Option<bool> {
        let sides = [self.resolve(operands[0]), self.resolve(operands[1])];
        let differs = |side: usize| {
            ranges[1 - side].as_constant().is_some() && self.rules_out(sides[side], ranges[1 - side].clone())
        };
        if matches!(predicate, Predicate::Eq | Predicate::Ne) && (differs(0) || differs(1)) {
            return Some(predicate == Predicate::Ne);
        }
        self.recall(predicate, sides)
    }

    fn compare_floats(&self, comparison: Val) -> Option<Range> {
        let Kind::Compute(operation) = self.ir[comparison].kind else { return None };
        let number = |side: usize| match self.ir.constant(self.resolve(self.ir.operands(comparison)[side])) {
            Some(Constant::Number(number)) => Some(number),
            _ => None,
        };
        match operation.evaluate(&[number(0)?, number(1)?]) {
            ascribe_arith::Outcome::Value(truth) => truth.as_int().map(Range::constant),
            _ => None,
        }
    }

    fn compare_pointers(&self, predicate: Predicate, operands: &[Val]) -> Option<bool> {
        let sides = [self.resolve(operands[0]), self.resolve(operands[1])];
        let by_nullness = || match (self.is_null(sides[0])?, self.is_null(sides[1])?) {
            (true, true) => follows(Predicate::Eq, predicate),
            (false, false) => None,
            _ => follows(Predicate::Ne, predicate),
        };
        self.recall(predicate, sides).or_else(by_nullness)
    }

    fn is_null(&self, pointer: Val) -> Option<bool> {
        let ir = self.ir;
        let is_null = |pointer| ir.constant(pointer) == Some(&Constant::Null);
        let tested = |fact: &Implied| match *fact {
            Implied::Compare(known, other) if is_null(self.resolve(other)) => follows(known, Predicate::Eq),
            _ => None,
        };
        if is_null(pointer) {
            return Some(true);
        }
        self.facts_about(pointer).find_map(tested).or_else(|| self.is_never_null(pointer).then_some(false))
    }

    fn is_never_null(&self, pointer: Val) -> bool {
        let (ir, declared) = (self.ir, self.ir.declared(pointer));
        let is_object = || match (ir[pointer].kind, ir.constant(pointer)) {
            (_, Some(&Constant::Address(symbol, ..))) => !ir[symbol].nullable,
            (Kind::Alloca { .. }, _) => true,
            (Kind::Offset(offset), _) if offset.in_bounds && self.step() => {
                self.is_null(self.resolve(ir.operands(pointer)[0])) == Some(false)
            }
            _ => declared.dereferenceable > 0,
        };
        let null_is_invalid = |&edge: &Edge| ir.null_is_invalid(pointer, ir[ir[edge].to].function);
        declared.has(ValueFlags::NONNULL) || self.edges.first().is_some_and(null_is_invalid) && is_object()
    }

    /// Decides a comparison of resolved values by an earlier one of the same two.
    fn recall(&self, asked: Predicate, [left, right]: [Val; 2]) -> Option<bool> {
        if left == right {
            return follows(Predicate::Eq, asked);
        }
        self.facts_about(left).find_map(|fact| match *fact {
            Implied::Compare(known, other) if self.resolve(other) == right => follows(known, asked),
            _ => None,
        })
    }

    /// A constant has none: each use of `undef` is another value.
    fn facts_about(&self, value: Val) -> impl Iterator<Item = &Implied> {
        let facts = if self.ir.constant(value).is_some() { &[] } else { &self.facts[..] };
        facts.iter().filter(move |fact| fact.0 == value).map(|fact| fact.1)
    }

    /// Follows phis along the trail.
    fn resolve(&self, mut value: Val) -> Val {
        let ir = self.ir;
        while let Kind::Phi(_) = ir[value].kind
            && let Some(&edge) = self.edges.iter().find(|&&edge| ir[edge].to == ir[value].block)
            && let Some(input) = self.phi_inputs.get(ir, value, edge)
        {
            value = input;
        }
        value
    }

    /// Counts a step, and returns whether it may be taken.
    fn step(&self) -> bool {
        self.steps.replace(self.steps.get() + 1) < MAX_STEPS
    }
}

/// The result of `a asked b` where `a known b` holds, if there is only one.
fn follows(known: Predicate, asked: Predicate) -> Option<bool> {
    use Predicate::*;
    let implies = |asked| {
        known == asked
            || matches!(
                (known, asked),
                (Eq, Uge | Ule | Sge | Sle) | (Ugt, Uge | Ne) | (Ult, Ule | Ne) | (Sgt, Sge | Ne) | (Slt, Sle | Ne)
            )
    };
    [true, false].into_iter().find(|&truth| implies(if truth { asked } else { asked.inverse() }))
}
