//! `potential-values`: the few constants that a value may be.

use ascribe_arith::{Int, Number, Operation, Predicate};
use ascribe_framework::{Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{
    Attribute, Constant, Edit, FunctionAttributes, Ir, Kind, Memory, Point, Position, Symbol, Term, Type, Val,
    ValueAttributes, ValueFlags,
};

use super::noundef::undefined;
pub use super::potential_set::{Address, Possible, PotentialSet, PotentialValues};
use crate::flow::{Propagate, ValueDomain, argument_flow, flow, is_cycle_head, table_load};
use crate::{AbstractAttribute, Checks, Edits, Facts, Options};

/// A larger set that is computed and then joined is kept only if it fills a range.
const MAX_COUNTED: usize = 32;

rules! {
    /// Replaces a value that has one potential value, and gives a `range` to one that has a few.
    pub struct PotentialValuesAttribute;
    given ir: Ir;
    given options: Options;
    include Propagate<values>;
    channel values.by_index;

    /// The constants that the value may be.
    pub lattice values(Val): PotentialValues;
    /// `(to, from, at)`: a computed value flows where a cycle may start, and sets may be large.
    pub(super) bag counting(Val, Val, Point);

    /// It is computed from this.
    values[v] := PotentialValues::apply(options, &operation, [a]) <-- unary(v, operation, x), a = values[x];
    /// It is computed from these.
    values[v] := PotentialValues::apply(options, &operation, [a, b]) <--
        binary(v, operation, x, y), a = values[x], b = values[y];
    /// It is computed from these.
    values[v] := PotentialValues::apply(options, &operation, [a, b, c]) <--
        ternary(v, operation, x, y, z), a = values[x], b = values[y], c = values[z];
    /// It compares these pointers.
    values[v] := a.compare(predicate, b) <-- pointer_comparison(v, predicate, p, q), a = values[p], b = values[q];
    /// It freezes this, which becomes any value if it is undef or poison.
    values[v] := if flaws.is_empty() { a.clone() } else { PotentialValues::top() } <--
        freeze(v, x), if ir[v].ty.is_scalar(), a = values[x], flaws = undefined[x];
    /// It is loaded from a table at this index.
    values.by_index[v] := look_up(ir, options, v, (table, start, stride), indices) <--
        table_load(v, table, start, stride, index), indices = values[index];

    /// It may be on a cycle that counts, and would gain its members one by one.
    values[to] = PotentialValues::top() <-- counting(to, from, at), crate::liveness::live[at], a = values[from],
        if a.members().is_none_or(|members| members.len() > MAX_COUNTED);
    counting(to, from, at) <-- if usize::from(options.max_potential_values) > MAX_COUNTED, flow(to, from, at),
        if is_cycle_head(ir[to].kind) && values::tracks(ir[to].ty),
        if matches!(ir[ir.original(from)].kind, Kind::Compute(_));

    /// Attributes promise how the parameter is accessed, and would not hold of a variable's address in its place.
    values[p] = PotentialValues::top() <-- argument_flow(p, x, c, at), if ir[p].ty.is_pointer(),
        if sets_arguments_apart(ir.effects(c)) || ir.function_of(p).is_some_and(|f| sets_arguments_apart(ir.effects(f)))
            || is_noalias(ir, p, c),
        crate::liveness::live[at], a = values[x], if a.is_top() || a.names_a_variable(ir);
}

fn sets_arguments_apart(effects: &FunctionAttributes) -> bool {
    !(effects.memory & Memory::OTHER).ways().contains((effects.memory & Memory::ARGUMENT).ways())
}

fn is_noalias(ir: &Ir, parameter: Val, call: ascribe_ir::Call) -> bool {
    let Kind::Argument(position) = ir[parameter].kind else { return false };
    (ir.declared(parameter).flags | ir.declared_argument(call, position).flags).contains(ValueFlags::NOALIAS)
}

/// An index outside the table is undefined behaviour, and gives nothing.
fn look_up(
    ir: &Ir,
    options: &Options,
    load: Val,
    (table, start, stride): (Symbol, i64, u32),
    indices: &PotentialValues,
) -> PotentialValues {
    let (Kind::Load(access, _), Some(indices)) = (ir[load].kind, indices.ints().filter(|_| !indices.may_be_undef()))
    else {
        return PotentialValues::top();
    };
    let offsets =
        indices.filter_map(|index| u64::try_from(index.to_i64()?.checked_mul(stride.into())?.checked_add(start)?).ok());
    let found = offsets
        .filter(|&offset| offset < ir[table].size)
        .map(|offset| ir.initial(table, offset, ir[load].ty, access.size));
    found.fold(PotentialValues::bottom(), |all, stated| all.joined(&PotentialValues::of_constant(&stated, ir, options)))
}

impl ValueDomain for values {
    fn tracks(ty: Type) -> bool {
        ty.is_scalar()
    }

    fn of_constant(stated: &Constant, _: Type, ir: &Ir, options: &Options) -> PotentialValues {
        PotentialValues::of_constant(stated, ir, options)
    }

    fn of_declared(_: Val, declared: &ValueAttributes, _: &Ir, options: &Options) -> PotentialValues {
        PotentialValues::of_range(options, &super::range::of_declared(declared))
    }

    fn assume(value: &PotentialValues, predicate: Predicate, other: &PotentialValues, ty: Type) -> PotentialValues {
        value.assume(predicate, other, ty.is_int())
    }

    fn as_operand(
        value: &PotentialValues,
        operation: &Operation,
        second: Option<&Int>,
        result: &PotentialValues,
    ) -> PotentialValues {
        value.as_operand(operation, second, result)
    }

    fn accessed(value: &PotentialValues, _: u8, nonnull: bool) -> PotentialValues {
        if nonnull { value.without_null() } else { value.clone() }
    }
}

/// Replaces each value, and each operand under a condition, that can be only one constant.
pub(super) fn replace_constants(facts: &Facts, edits: &mut Edits<'_>) {
    let (ir, values) = (facts.ir(), facts.cells::<values>());
    let is_returning = |value: Val| !matches!(ir[value].kind, Kind::Call(call) if !facts.is_live(ir[call].after));
    for value in facts.functions().flat_map(|function| ir[function].parameters()).chain(facts.instructions()) {
        if let Some(constant) = values[value].replacement().filter(|_| is_returning(value)) {
            edits.replace(value, constant);
        }
        for (position, &operand) in (0..).zip(ir.operands(value)) {
            let original = ir.original(operand);
            if operand != original
                && ir.is_replaceable(original)
                && let Some(constant) = values[operand].replacement()
                && values[original].replacement().is_none()
            {
                edits.push(Edit::ReplaceOperand(value, position, constant));
            }
        }
    }
}

/// Adds `range` to parameters, returns and calls. A constant needs none, unless callers elsewhere can learn it so.
pub(super) fn annotate_ranges(facts: &Facts, edits: &mut Edits<'_>, range_of: impl Fn(Val) -> ascribe_arith::Range) {
    let ir = facts.ir();
    for &(position, value) in facts.value_positions() {
        if ir[value].ty.width().is_some_and(|width| width > 1) && !matches!(position, Position::CallSiteArgument(..)) {
            let range = range_of(value);
            if let Some((start, end)) = range.to_wrapped()
                && (range.as_constant().is_none() || !matches!(position, Position::CallSiteReturned(_)))
            {
                edits.add(position, Attribute::Range(start, end));
            }
        }
    }
}

impl AbstractAttribute for PotentialValuesAttribute {
    const NAME: &'static str = "potential-values";
    const SUMMARY: &'static str = "the few constants that a value may be";
    type Shown = values;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        replace_constants(facts, edits);
        // Where `range` is on, it writes what both know.
        if !facts.is_enabled(super::range::Ranges::NAME) {
            let values = facts.cells::<values>();
            annotate_ranges(facts, edits, |value| values[value].to_range());
        }
    }

    fn checks(_: &Facts, checks: &mut Checks<'_>) {
        let bits = |member: &Possible| match member {
            Possible::Number(Number::Int(int)) => Term::from(int.clone()),
            Possible::Number(Number::Float(float)) => Term::from(Int::new(64, float.bits())),
            Possible::Null => Term::from(0),
            Possible::Address(address) => Term::from(address.value),
        };
        checks.values::<values>(|set, _| {
            Some(Term::any(set.exactly()?.iter().map(|one| Term::value().equals(bits(one)))))
        });
    }
}
