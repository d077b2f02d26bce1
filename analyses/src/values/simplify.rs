//! `simplify`: a value that is always another is replaced by it.

use ascribe_arith::{Flags, Int, Number, Op, Operation, Predicate, Range, Scalar};
use ascribe_framework::{CellName, Cells, rules};
use ascribe_ir::{Change, Constant, Edit, Ir, Kind, Position, Replacement, Term, Val};

use super::noundef::{Undefined, undefined};
use super::potential::values;
use super::range::range;
use crate::attribute::Grounds;
use crate::flow::{Equalities, same_as};
use crate::liveness::live;
use crate::{AbstractAttribute, Checks, Edits, Facts};

rules! {
    /// Replaces phis, selects and calls that forward one value, and operations that change nothing.
    pub struct Simplify;
    include Equalities;
}

struct Simplifier<'a> {
    facts: &'a Facts,
    ir: &'a Ir,
    same_as: Cells<same_as>,
    range: Cells<range>,
    undefined: Cells<undefined>,
}

impl<'a> Simplifier<'a> {
    fn new(facts: &'a Facts) -> Self {
        Self { facts, ir: facts.ir(), same_as: facts.cells(), range: facts.cells(), undefined: facts.cells() }
    }

    fn equal(&self, value: Val) -> Option<Val> {
        let (ir, operands) = (self.ir, self.ir.operands(value));
        let direct = match ir[value].kind {
            Kind::Phi(_) => self.only(value, ir.incoming(value).map(|(input, edge)| (input, ir[edge].at))),
            Kind::Select(_) => self.only(value, operands[1..].iter().copied().zip(ir.arms(value)?)),
            Kind::Identity => ir.may_change_instruction(value, Change::BYPASS).then_some(operands[0]),
            Kind::Freeze => self.undefined[operands[0]].is_empty().then_some(operands[0]),
            Kind::Compute(operation) => self.unchanged(&operation, operands),
            Kind::Call(_) => None,
            _ => return None,
        };
        let found = [self.same_as[value].just().copied(), direct.map(|direct| ir.original(direct))];
        found.into_iter().flatten().find(|&other| other != value && ir.dominates(other, value))
    }

    /// The one value other than poison that arrives on the live ways in.
    fn only(&self, value: Val, inputs: impl Iterator<Item = (Val, ascribe_ir::Point)>) -> Option<Val> {
        let ir = self.ir;
        let live = inputs.filter(|&(_, at)| self.facts.is_live(at)).map(|(input, _)| ir.original(input));
        let mut others = live.filter(|&input| input != value && ir.constant(input) != Some(&Constant::Poison));
        others.next().filter(|&first| others.all(|next| next == first))
    }

    /// The operand that an operation gives back as it is.
    fn unchanged(&self, operation: &Operation, operands: &[Val]) -> Option<Val> {
        let (Scalar::Int(width), true) = (operation.output, operation.input == operation.output) else { return None };
        let first = &self.range[operands[0]];
        let Some(&second) = operands.get(1).filter(|_| operation.op.arity() == 2) else {
            let is_positive =
                operation.op == Op::Abs && first.signed_bounds(width).is_some_and(|(least, _)| !least.is_negative());
            return is_positive.then_some(operands[0]);
        };
        let (sides, ranges) = ([operands[0], second], [first, &self.range[second]]);
        let always = |kept: usize, predicate| {
            let test =
                Operation { op: Op::ICmp(predicate), flags: Flags::empty(), output: Scalar::Int(1), ..*operation };
            Range::apply(&test, &[ranges[kept], ranges[1 - kept]]).as_constant().is_some_and(|holds| holds.is_one())
        };
        let covered = |zeros: &Int, ones: &Int| {
            zeros.words().iter().zip(ones.words()).map(|(zeros, ones)| (zeros | ones).count_ones()).sum::<u32>()
                == width.into()
        };
        let keeps = |kept: usize| match operation.op {
            _ if ranges[1 - kept]
                .as_constant()
                .is_some_and(|other| operation.is_identity(&Number::Int(other), 1 - kept)) =>
            {
                true
            }
            Op::And => covered(&ranges[kept].known_bits(width).0, &ranges[1 - kept].known_bits(width).1),
            Op::Or => covered(&ranges[1 - kept].known_bits(width).0, &ranges[kept].known_bits(width).1),
            Op::URem => kept == 0 && always(0, Predicate::Ult),
            Op::UMin => always(kept, Predicate::Ule),
            Op::UMax => always(kept, Predicate::Uge),
            Op::SMin => always(kept, Predicate::Sle),
            Op::SMax => always(kept, Predicate::Sge),
            _ => false,
        };
        (0..2).find(|&kept| keeps(kept)).map(|kept| sides[kept])
    }
}

/// Offers for erasing what may have been computed only for a value that goes.
fn release(ir: &Ir, value: Val, depth: u32, edits: &mut Edits<'_>) {
    for operand in ir.operands(value).iter().take(3).map(|&operand| ir.original(operand)) {
        if depth > 0 && ir[operand].kind.is_removable() {
            edits.push(Edit::EraseIfUnused(operand));
            release(ir, operand, depth - 1, edits);
        }
    }
}

impl AbstractAttribute for Simplify {
    const NAME: &'static str = "simplify";
    const SUMMARY: &'static str = "a value is always another SSA value";
    const IS_SPLIT: bool = false;
    type Shown = same_as;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let (simplifier, values) = (Simplifier::new(facts), facts.cells::<values>());
        let becomes_constant =
            |value: Val| facts.is_enabled("potential-values") && values[value].replacement().is_some();
        for value in facts.instructions() {
            if let Some(other) = simplifier.equal(value).filter(|_| !becomes_constant(value)) {
                edits.replace(value, Replacement::Value(other));
                release(facts.ir(), value, 2, edits);
            }
        }
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let (ir, simplifier) = (facts.ir(), Simplifier::new(facts));
        for value in facts.instructions() {
            if let Some(other) = simplifier.equal(value).filter(|&other| ir.constant(other).is_none()) {
                // Two looks at one `undef` may differ.
                let same =
                    (!simplifier.undefined[other].contains(Undefined::UNDEF)).then(|| Term::value().equals(other));
                checks.value(value, "the same as an earlier value", same);
            }
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let (Position::Floating(_) | Position::CallSiteReturned(_)) = position else { return None };
        let value = facts.ir().value_at(position).filter(|&value| facts.executes(value))?;
        Simplifier::new(facts).equal(value).map(|_| "redundant".to_owned())
    }

    fn grounds(facts: &Facts, position: Position) -> Option<Grounds> {
        Self::describe(facts, position)?;
        let (ir, simplifier) = (facts.ir(), Simplifier::new(facts));
        let value = ir.value_at(position)?;
        if simplifier.same_as[value].just().copied() == simplifier.equal(value) {
            return None;
        }
        let operands = ir.operands(value);
        let by_dead_ways = |ways: Vec<ascribe_ir::Point>| {
            let dead = ways.into_iter().filter(|&at| !facts.is_live(at));
            ("every live way in brings the same value", dead.map(CellName::of::<live>).collect())
        };
        Some(match ir[value].kind {
            Kind::Phi(_) => by_dead_ways(ir.incoming(value).map(|(_, edge)| ir[edge].at).collect()),
            Kind::Select(_) => by_dead_ways(ir.arms(value)?[..2].to_vec()),
            Kind::Freeze => ("its operand is well defined", vec![CellName::of::<undefined>(operands[0])]),
            Kind::Compute(_) => {
                let variable = operands.iter().copied().filter(|&operand| ir.constant(operand).is_none());
                ("the operation gives back an operand as it is", variable.map(CellName::of::<range>).collect())
            }
            _ => ("it only passes its operand on", Vec::new()),
        })
    }
}
