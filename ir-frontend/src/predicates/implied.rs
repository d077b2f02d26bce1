//! What a condition says about the values that it is computed from.

use ascribe_arith::{Int, Op, Predicate};
use smallvec::SmallVec;

use crate::{Ir, Kind, Val};

/// The most facts that are drawn from one condition, which keeps them linear in the function.
const MAX_FACTS: usize = 12;

/// A fact about one value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Implied {
    /// It compares so with this integer.
    Constant(Predicate, Int),
    /// It compares so with this value.
    Compare(Predicate, Val),
    /// It is the first operand of this instruction, about which an earlier fact speaks.
    OperandOf(Val),
}

impl Implied {
    /// That an `i1` has this value.
    pub fn truth(value: bool) -> Self {
        Self::Constant(Predicate::Eq, Int::from_bool(value))
    }

    fn as_truth(&self) -> Option<bool> {
        let Self::Constant(predicate, other) = self else { return None };
        let admits = |value| Int::from_bool(value).compare(*predicate, other);
        (other.width() == 1 && admits(true) != admits(false)).then(|| admits(true))
    }
}

type Facts = SmallVec<[(Val, Implied); 4]>;

/// A fact about a value that is not poison, and those that follow from it for the values that it is made of, through
/// comparisons, and, or, not, casts and arithmetic with a constant. All are about originals, never copies.
pub fn implied(ir: &Ir, value: Val, fact: Implied) -> impl Iterator<Item = (Val, Implied)> + use<> {
    let mut facts = Facts::new();
    facts.push((ir.original(value), fact));
    let mut next = 0;
    while next < facts.len() && facts.len() < MAX_FACTS {
        let (value, fact) = facts[next].clone();
        follow(ir, value, fact, &mut facts);
        next += 1;
    }
    facts.retain(|(value, _)| ir.constant(*value).is_none());
    facts.into_iter()
}

fn follow(ir: &Ir, value: Val, fact: Implied, facts: &mut Facts) {
    let operand = |position: usize| ir.original(ir.operands(value)[position]);
    let constant = |position| ir.integer(operand(position));
    let op = match ir[value].kind {
        Kind::Compute(operation) => operation.op,
        Kind::ComparePointers(predicate) => Op::ICmp(predicate),
        Kind::Identity => return facts.push((operand(0), fact)),
        Kind::Select(_) => {
            // The result differs from a constant arm, so it is the other arm.
            let Some(truth) = fact.as_truth() else { return };
            if let Some(other) = [2, 1].into_iter().find(|&arm| constant(arm).is_some_and(|arm| arm.is_one() != truth))
            {
                facts.extend([(operand(0), Implied::truth(other == 2)), (operand(3 - other), fact)]);
            }
            return;
        }
        _ => return,
    };
    match (op, fact.as_truth(), &fact) {
        (Op::ICmp(predicate), Some(truth), _) => {
            let predicate = if truth { predicate } else { predicate.inverse() };
            for (subject, predicate, other) in [(0, predicate, 1), (1, predicate.swapped(), 0)] {
                let compared = constant(other).map(|other| Implied::Constant(predicate, other.clone()));
                if ir.constant(operand(subject)).is_none() {
                    facts.push((operand(subject), compared.unwrap_or(Implied::Compare(predicate, operand(other)))));
                }
            }
        }
        (Op::And, Some(true), _) | (Op::Or, Some(false), _) => {
            facts.extend([0, 1].map(|side| (operand(side), fact.clone())))
        }
        (Op::Or, None, Implied::Constant(Predicate::Eq, zero)) if zero.is_zero() => {
            facts.extend([0, 1].map(|side| (operand(side), fact.clone())));
        }
        (Op::Xor, Some(truth), _) => {
            let flipped = [0, 1]
                .map(|side| constant(1 - side).map(|other| (operand(side), Implied::truth(truth != other.is_one()))));
            facts.extend(flipped.into_iter().flatten());
        }
        (Op::ZExt | Op::SExt, ..) => {
            let narrow = ir[operand(0)].ty.width().and_then(|width| before_extension(op, width, &fact));
            facts.push((operand(0), narrow.unwrap_or(Implied::OperandOf(value))));
        }
        (Op::Trunc, ..) => facts.push((operand(0), Implied::OperandOf(value))),
        (Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::LShr, ..) if constant(1).is_some() => {
            facts.push((operand(0), Implied::OperandOf(value)));
        }
        _ => {}
    }
}

/// The same comparison at the narrow width, if the constant survives the round trip.
fn before_extension(extension: Op, width: u16, fact: &Implied) -> Option<Implied> {
    let Implied::Constant(predicate, wide) = fact else { return None };
    let narrow = wide.trunc(width);
    let (back, predicate) = match extension {
        Op::ZExt => (narrow.zext(wide.width()), predicate.to_unsigned()),
        _ => (narrow.sext(wide.width()), *predicate),
    };
    (back == *wide).then_some(Implied::Constant(predicate, narrow))
}
