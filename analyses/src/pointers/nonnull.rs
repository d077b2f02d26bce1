//! `nonnull`: the pointer is not null, unless it is poison.

use std::fmt::{self, Debug};

use ascribe_arith::{Int, Predicate};
use ascribe_framework::{CellName, Lattice, flags_lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{
    Attribute, Constant, Ir, Kind, Offset, Position, Replacement, Term, Type, Val, ValueAttributes, ValueFlags,
};

use crate::execution::demanded;
use crate::flow::{Propagate, ValueDomain};
use crate::values::potential::{PotentialValues, values};
use crate::values::range::range;
use crate::{AbstractAttribute, Checks, Edits, Facts, Options};

bitflags::bitflags! {
    /// Whether a pointer may be null, and whether it may be anything else.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Nullness: u8 {
        /// It may be null.
        const NULL = 1;
        /// It may be another address.
        const NONNULL = 2;
    }
}
flags_lattice!(Nullness);

rules! {
    /// Deduces `nonnull`, and folds null tests.
    pub struct NonNull;
    given ir: Ir;
    include Propagate<nullness>;
    channel values.by_nullness;

    /// What the pointer may be.
    pub lattice nullness(Val): Nullness;
    /// The outcomes of a comparison, also by the uses that must execute, which are found after liveness.
    lattice null_test(Val): PotentialValues;

    /// It is an `alloca`.
    known nullness[v] = Nullness::NONNULL <-- alloca(v), if is_null_invalid(ir, v);
    /// A use on every path requires it.
    known nullness[p] = Nullness::NONNULL <-- parameter(_, _, p), if ir[p].ty.is_pointer(),
        need = earlier demanded[p], if need.of(p).is_some_and(|demand| demand.nonnull);
    /// It is an offset from this pointer.
    nullness[v] := moved(*x, step, is_null_invalid(ir, v), false) <--
        offset(v, base, step), if step.index == 0, x = nullness[base];
    /// It is an offset from this pointer by this index.
    nullness[v] := moved(*x, step, is_null_invalid(ir, v), !set.may_be_int(&zero) && !set.may_be_undef()
            || !bounds.contains(&zero)) <--
        offset(v, base, step), if step.index != 0, let index = ir.operands(v)[usize::from(step.index)],
        let zero = Int::zero(ir[index].ty.width().unwrap_or(1)), x = nullness[base], set = values[index],
        bounds = range[index];

    /// One side of the comparison is null.
    values.by_nullness[v] := compare(*x, predicate, *y) <--
        pointer_comparison(v, predicate, p, q), x = nullness[p], y = nullness[q];
    /// One side of the comparison is null, and the other is or is not.
    null_test[v] := compare(*x, predicate, *y) <--
        pointer_comparison(v, predicate, p, q), x = nullness[p], y = nullness[q];
}

fn is_null_invalid(ir: &Ir, pointer: Val) -> bool {
    ir.function_of(pointer).is_some_and(|function| ir.null_is_invalid(pointer, function))
}

/// No object includes null, so an `inbounds` offset neither reaches it nor leaves it; one with `nuw` cannot wrap to it.
fn moved(base: Nullness, step: Offset, null_is_invalid: bool, index_is_not_zero: bool) -> Nullness {
    let keeps_off_null = step.in_bounds && null_is_invalid || step.no_unsigned_wrap;
    match step.fixed() {
        _ if base.is_empty() => base,
        Some(0) => base,
        _ if keeps_off_null && (step.constant != 0 || index_is_not_zero || base == Nullness::NONNULL) => {
            Nullness::NONNULL
        }
        _ => Nullness::all(),
    }
}

fn compare(left: Nullness, predicate: Predicate, right: Nullness) -> PotentialValues {
    PotentialValues::of_truths(
        [false, true]
            .into_iter()
            .filter(|&truth| may_hold(left, if truth { predicate } else { predicate.inverse() }, right)),
    )
}

fn may_hold(left: Nullness, predicate: Predicate, right: Nullness) -> bool {
    use Predicate::*;
    // Null is the least address, unless the order is signed. Two others may be in any order.
    let may_be = |ours, theirs| left.contains(ours) && right.contains(theirs);
    may_be(Nullness::NONNULL, Nullness::NONNULL)
        || may_be(Nullness::NULL, Nullness::NULL) && matches!(predicate, Eq | Ule | Uge | Sle | Sge)
        || may_be(Nullness::NULL, Nullness::NONNULL) && !matches!(predicate, Eq | Ugt | Uge)
        || may_be(Nullness::NONNULL, Nullness::NULL) && !matches!(predicate, Eq | Ult | Ule)
}

impl ValueDomain for nullness {
    fn tracks(ty: Type) -> bool {
        ty.is_pointer()
    }

    fn of_constant(stated: &Constant, _: Type, ir: &Ir, _: &Options) -> Nullness {
        match *stated {
            Constant::Null => Nullness::NULL,
            Constant::Address(symbol, ..) if !ir[symbol].nullable => Nullness::NONNULL,
            Constant::Absolute(_) => Nullness::NONNULL,
            _ => Nullness::all(),
        }
    }

    fn of_declared(value: Val, declared: &ValueAttributes, ir: &Ir, _: &Options) -> Nullness {
        let is_nonnull =
            declared.has(ValueFlags::NONNULL) || declared.dereferenceable > 0 && is_null_invalid(ir, value);
        if is_nonnull { Nullness::NONNULL } else { Nullness::all() }
    }

    fn assume(value: &Nullness, predicate: Predicate, other: &Nullness, _: Type) -> Nullness {
        value.iter().filter(|&side| may_hold(side, predicate, *other)).collect()
    }

    fn accessed(value: &Nullness, _: u8, nonnull: bool) -> Nullness {
        if nonnull { *value & Nullness::NONNULL } else { *value }
    }
}

impl Debug for Nullness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["no value", "null", "nonnull", "may be null"][usize::from(self.bits())])
    }
}

impl AbstractAttribute for NonNull {
    const NAME: &'static str = "nonnull";
    const SUMMARY: &'static str = "the pointer is not null";
    type Shown = nullness;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let (ir, nullness, values) = (facts.ir(), facts.cells::<nullness>(), facts.cells::<values>());
        for &(position, _) in
            facts.value_positions().iter().filter(|(_, value)| nullness[*value].leq(&Nullness::NONNULL))
        {
            edits.add(position, Attribute::Value(ValueFlags::NONNULL));
        }
        for (test, outcomes) in facts.cells::<null_test>().iter() {
            let decided = outcomes.clone().met(&values[test]).replacement();
            if let Some(result @ Replacement::Number(_)) = decided.filter(|_| facts.is_live(ir[test].at)) {
                edits.replace(test, result);
            }
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let value = facts.ir().value_at(position)?;
        match facts.ir()[value].kind {
            Kind::ComparePointers(_) => {
                facts.cells::<null_test>()[value].only_int().map(|truth| format!("always {}", truth.is_one()))
            }
            _ => facts.at::<nullness>(position).filter(|may| !may.is_top()).map(|may| format!("{may:?}")),
        }
    }

    fn cell(ir: &Ir, position: Position) -> Option<CellName> {
        let value = ir.value_at(position)?;
        let is_test = matches!(ir[value].kind, Kind::ComparePointers(_));
        Some(if is_test { CellName::of::<null_test>(value) } else { CellName::of::<nullness>(value) })
    }

    fn checks(_: &Facts, checks: &mut Checks<'_>) {
        let test = |side| if side == Nullness::NULL { Term::value().equals(0) } else { Term::value() };
        checks.values::<nullness>(|found, _| Some(Term::any(found.iter().map(test))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_may_hold_exactly_if_it_does_for_some_addresses() {
        use Predicate::*;
        let addresses = |side: Nullness| {
            let is_possible =
                move |&address: &u64| side.contains(if address == 0 { Nullness::NULL } else { Nullness::NONNULL });
            (0..8).filter(is_possible).map(|address| Int::new(3, address))
        };
        let sides = || (0..4).map(Nullness::from_bits_retain);
        for (left, right) in sides().flat_map(|left| sides().map(move |right| (left, right))) {
            for predicate in [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge] {
                let holds = addresses(left).any(|ours| addresses(right).any(|theirs| ours.compare(predicate, &theirs)));
                assert_eq!(may_hold(left, predicate, right), holds, "{left:?} {predicate:?} {right:?}");
            }
        }
    }
}
