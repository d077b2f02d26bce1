//! `range`: a signed interval, an unsigned interval and known bits for each integer.

use std::sync::Arc;

use ascribe_arith::{Flags, Int, Op, Operation, Predicate, Range, Scalar};
use ascribe_framework::{CellName, Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Edit, Ir, Kind, Position, Replacement, Term, Type, Val, ValueAttributes};

use super::noundef::undefined;
use super::potential::{
    PotentialValues, PotentialValuesAttribute, annotate_ranges, counting, replace_constants, values,
};
use super::potential_set::is_on_ints;
use super::thresholds::Comparisons;
use crate::flow::{Propagate, ValueDomain, described, flow, is_cycle_head};
use crate::liveness::live;
use crate::{AbstractAttribute, Checks, Edits, Facts, Options};

rules! {
    /// Deduces `range`, folds comparisons and overflow tests, and adds `nuw`, `nsw` and `nneg`.
    pub struct Ranges;
    given ir: Ir;
    given options: Options;
    include Propagate<range>;
    channel range.by_values;
    channel values.by_range;
    channel live.by_range;
    channel by_arms.as_a_whole;

    /// The integers that the value may be.
    pub lattice range(Val): Range;
    /// The outcomes of comparing a select. One whose condition may be undef has no range from its refined arms. But it
    /// may be taken to choose as its condition says, so a comparison that agrees for both can be replaced.
    lattice by_arms(Val): Range;

    /// It is computed from this.
    range[v] := Range::apply(&operation, &[a]) <-- unary(v, operation, x), if is_on_ints(&operation), a = range[x];
    /// It is computed from these.
    range[v] := Range::apply(&operation, &[a, b]) <--
        binary(v, operation, x, y), if is_on_ints(&operation), a = range[x], b = range[y];
    /// It is computed from these.
    range[v] := Range::apply(&operation, &[a, b, c]) <--
        ternary(v, operation, x, y, z), a = range[x], b = range[y], c = range[z];
    /// It freezes this, which becomes any value if it is undef or poison.
    range[v] := if flaws.is_empty() { a.clone() } else { Range::top() } <--
        freeze(v, x), if ir[v].ty.is_int(), a = range[x], flaws = undefined[x];
    widen range[v] = nearby.around(ir, v) <--
        operations = all binary, flows = all flow, let nearby = Arc::new(Comparisons::new(ir, operations, flows)),
        described(v), if ir[v].ty.is_int() && is_cycle_head(ir[v].kind);

    // Each lattice learns from the other where it tends to lose what the other keeps. Elsewhere, operands that have
    // learnt are enough.
    /// It is one of its potential values.
    range.by_values[v] := set.to_range() <-- described(v), if ir[v].ty.is_int(),
        if is_cycle_head(ir[v].kind) || matches!(ir[v].kind, Kind::Load(..)), set = values[v];
    /// It is one of its potential values.
    range.by_values[v] := set.to_range() <--
        instruction(v, _), if ir[v].ty.is_int() && is_beyond_ranges(ir[v].kind), set = values[v];
    /// Its range has few members.
    values.by_range[v] := PotentialValues::of_range(options, bounds) <--
        ssa_join(v), if ir[v].ty.is_int() && matches!(ir[v].kind, Kind::Copy(_)),
        bounds = range.own[v];
    /// Its range has few members.
    values.by_range[v] := PotentialValues::of_range(options, bounds) <--
        instruction(v, _), if narrows(ir[v].kind), bounds = range.own[v];
    /// Its range has few members.
    values.by_range[v] := PotentialValues::of_range(options, bounds) <--
        part_of(v, _), if let Kind::Part(part) = ir[v].kind, if part.operation.is_some(), bounds = range.own[v];
    /// Its range has few members.
    values.by_range[v] := PotentialValues::of_range(options, bounds) <--
        counting(v, _, _), if ir[v].ty.is_int(), bounds = range.own[v];

    /// It compares this arm.
    by_arms[v] := Range::apply(&operation, &[a, b]) <--
        binary(v, operation, _, y), for &arm in compared_arms(ir, v), a = range[arm], b = range[y];
    /// It compares the select.
    by_arms.as_a_whole[v] := bounds <-- binary(v, _, _, _), if !compared_arms(ir, v).is_empty(), bounds = range[v];

    // An `i1` is decided through its potential values.
    /// The switch's operand may have this case's value.
    live.by_range[to] := true <--
        taken_if(to, at, x, case, _), if case.width() > 1, live[at], bounds = range[x], if bounds.contains(&case);
    /// The switch's operand may have a value that is no case.
    live.by_range[to] := true <--
        taken_otherwise(to, at, x, switch), if ir[x].ty != Type::Int(1), live[at], bounds = range[x],
        if bounds.enumerate(ir.cases(switch).len())
            .is_none_or(|ints| ints.iter().any(|int| ir[ir.taken(switch, int)].at == to));
}

/// The arms of the select that a comparison has on its left, if it has one.
fn compared_arms(ir: &Ir, value: Val) -> &[Val] {
    let is_comparison = matches!(ir[value].kind, Kind::Compute(Operation { op: Op::ICmp(_), .. }));
    let left = ir.operands(value).first().filter(|_| is_comparison).map(|&left| ir.original(left));
    left.filter(|&left| matches!(ir[left].kind, Kind::Select(_))).map_or(&[], |select| &ir.operands(select)[1..])
}

/// An integer that comes from floats or pointers.
fn is_beyond_ranges(kind: Kind) -> bool {
    matches!(kind, Kind::ComparePointers(_)) || matches!(kind, Kind::Compute(operation) if !is_on_ints(&operation))
}

/// Whether the result can have few values when its operands have many.
fn narrows(kind: Kind) -> bool {
    let Kind::Compute(operation) = kind else { return false };
    match operation.op {
        Op::Add | Op::Sub | Op::Xor | Op::ZExt | Op::SExt => is_tiny(operation.input),
        _ => is_on_ints(&operation),
    }
}

fn is_tiny(ty: Scalar) -> bool {
    matches!(ty, Scalar::Int(2..8))
}

pub(super) fn of_declared(declared: &ValueAttributes) -> Range {
    declared
        .ranges
        .iter()
        .map(|(start, end)| Range::wrapped(start, end))
        .reduce(|all, more| all.joined(&more))
        .unwrap_or_else(Range::top)
}

impl ValueDomain for range {
    fn of_int(int: &Int) -> Range {
        Range::constant(int)
    }

    fn of_declared(_: Val, declared: &ValueAttributes, _: &Ir, _: &Options) -> Range {
        of_declared(declared)
    }

    fn assume(value: &Range, predicate: Predicate, other: &Range, ty: Type) -> Range {
        ty.width().map_or_else(Range::top, |width| value.assume(predicate, other, width))
    }

    fn as_operand(value: &Range, operation: &Operation, second: Option<&Int>, result: &Range) -> Range {
        Range::operand_given(operation, second, result).met(value)
    }
}

impl AbstractAttribute for Ranges {
    const NAME: &'static str = "range";
    const SUMMARY: &'static str = "signed and unsigned intervals and known bits of an integer";
    type Shown = range;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let (ir, range, values) = (facts.ir(), facts.cells::<range>(), facts.cells::<values>());
        let by_arms = facts.cells::<by_arms>();
        annotate_ranges(facts, edits, |value| values[value].to_range().met(&range[value]));
        if !facts.is_enabled(PotentialValuesAttribute::NAME) {
            replace_constants(facts, edits);
        }
        for value in
            facts.instructions().filter(|&value| range[value].as_constant().is_none() && !ir.is_overflow_field(value))
        {
            let Kind::Compute(operation) = ir[value].kind else { continue };
            let operands: smallvec::SmallVec<[_; 3]> =
                ir.operands(value).iter().map(|&operand| &range[operand]).collect();
            let flags = Range::provable_flags(&operation, &operands) - operation.flags;
            if flags != Flags::empty() {
                edits.push(Edit::AddFlags(value, flags));
            }
            if let Some(result) = by_arms[value].as_constant() {
                edits.replace(value, Replacement::Number(result.into()));
            }
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let is_of_select = !compared_arms(facts.ir(), facts.ir().value_at(position)?).is_empty();
        let bounds = if is_of_select { facts.at::<by_arms>(position) } else { facts.at::<range>(position) };
        bounds.filter(|bounds| !bounds.is_top()).map(|bounds| format!("{bounds:?}"))
    }

    fn cell(ir: &Ir, position: Position) -> Option<CellName> {
        let value = ir.value_at(position)?;
        Some(if compared_arms(ir, value).is_empty() {
            CellName::of::<range>(value)
        } else {
            CellName::of::<by_arms>(value)
        })
    }

    fn checks(_: &Facts, checks: &mut Checks<'_>) {
        checks.values::<range>(|bounds, ty| {
            let width = ty.width()?;
            let within =
                |ends: Option<(Int, Int)>| Term::any(ends.map(|(low, high)| Term::value().within(&low, &high)));
            let (zeros, ones) = bounds.known_bits(width);
            let bits = (Term::value() & zeros.wrapping_add(&ones)).equals(ones);
            Some(Term::all([within(bounds.unsigned_bounds(width)), within(bounds.signed_bounds(width)), bits]))
        });
    }
}
