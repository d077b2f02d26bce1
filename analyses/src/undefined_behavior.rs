//! `undefined-behavior`: instructions that cannot execute without it become `unreachable`.

use ascribe_arith::Int;
use ascribe_framework::{Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Change, Func, Ir, Position, Val, ValueAttributes, ValueFlags};

use crate::values::potential::{Possible, PotentialValues, values};
use crate::{AbstractAttribute, Checks, Edits, Facts};

rules! {
    /// Finds certain undefined behaviour.
    pub struct UndefinedBehavior;
    given ir: Ir;

    /// The instruction may execute without undefined behaviour.
    pub lattice may_behave(Val): bool;

    /// The pointer is null, undef or poison.
    known may_behave[v] = false <-- memory_access(v, f, pointer, _, access, _), if !access.volatile && access.size > 0,
        if ir.may_change_function(f, Change::ACCESSES),
        set = values[pointer], if is_invalid(&set, ir.null_is_invalid(pointer, f));
    /// The callee is null, undef or poison.
    known may_behave[ir[c].value] = false <-- call(c, f, _), let pointer = ir.called(c),
        set = values[pointer], if is_invalid(&set, ir.null_is_invalid(pointer, f));
    /// The divisor is zero, undef or poison.
    known may_behave[v] = false <-- binary(v, operation, _, divisor), if operation.op.may_trap(),
        set = values[divisor], if set.ints().is_some_and(|mut ints| ints.all(Int::is_zero));
    /// An argument breaks its `noundef`.
    known may_behave[ir[c].value] = false <-- call(c, f, _), for (index, &x) in (0..).zip(ir.arguments(c)),
        let declared = ir.declared_argument(c, index), if declared.has(ValueFlags::NOUNDEF),
        set = values[x], if breaks(ir, &set, declared, x, ir[c].callee.unwrap_or(f));
    /// The result breaks its `noundef`.
    known may_behave[v] = false <--
        returns_value(v, f, x), if !ir.follows_tail_call(v), let declared = ir.declared(ir[f].returned),
        if declared.has(ValueFlags::NOUNDEF), set = values[x], if breaks(ir, &set, declared, x, f);
    /// It assumes what is false.
    known may_behave[v] = false <-- assumption(v, x), set = values[x], if !set.may_be_int(&Int::from_bool(true));
}

fn is_invalid(set: &PotentialValues, null_is_invalid: bool) -> bool {
    !set.is_top() && set.members().into_iter().flatten().all(|member| null_is_invalid && *member == Possible::Null)
}

fn breaks(ir: &Ir, set: &PotentialValues, declared: &ValueAttributes, value: Val, function: Func) -> bool {
    is_invalid(
        set,
        declared.has(ValueFlags::NONNULL) || declared.dereferenceable > 0 && ir.null_is_invalid(value, function),
    )
}

impl AbstractAttribute for UndefinedBehavior {
    const NAME: &'static str = "undefined-behavior";
    const SUMMARY: &'static str = "instructions that are certain to be undefined behaviour";
    const IS_SPLIT: bool = false;
    type Shown = may_behave;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        for (value, _) in facts.cells::<may_behave>().iter().filter(|&(value, _)| facts.executes(value)) {
            edits.cut(value);
        }
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        for (value, _) in facts.cells::<may_behave>().iter().filter(|&(value, _)| facts.executes(value)) {
            checks.never(Position::Floating(value), "never executed", [value]);
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let is_instruction = matches!(position, Position::Floating(_) | Position::CallSiteReturned(_));
        (is_instruction && !facts.at::<may_behave>(position)?).then(|| "undefined behaviour".to_owned())
    }
}
