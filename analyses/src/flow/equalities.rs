//! Values that are always another value of their function, also through calls that return an argument.
//!
//! Poison counts as a value like any other. Taken for whatever suits, it would make a loop's phi the same as a value
//! whose last round it holds, and a function that sometimes returns poison `returned`.

use ascribe_framework::lattice::Flat;
use ascribe_framework::{Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Change, Func, Ir, Kind, Val, ValueFlags};

use crate::liveness::live;
use crate::values::potential::values;

rules! {
    pub(crate) struct Equalities;
    given ir: Ir;

    /// The one value, itself no phi, select or such call, that this value always is.
    pub lattice same_as(Val): Flat<Val>;

    cover same_as[v] <-- ssa_join(v), if forwards(ir, v) && !is_marked(ir, v);
    /// A value that is itself forwarded arrives.
    same_as[to] = x <--
        ssa_flow(to, from, at), if forwards(ir, to) && forwards(ir, ir.original(from)), live[at],
        x = same_as[ir.original(from)];
    /// A value arrives.
    same_as[to] = Flat::Just(ir.original(from)) <--
        ssa_flow(to, from, at), if forwards(ir, to) && !forwards(ir, ir.original(from)), live[at];
    /// The select's condition is poison, so neither arm arrives.
    same_as[v] = Flat::Any <-- select(v, condition), live[ir[v].at], set = frozen values[condition], if set.is_bottom();

    /// The callee returns something other than a parameter.
    same_as[ir[c].value] := Flat::Any <-- direct_call(c, f, _), if forwards(ir, ir[c].value),
        result = same_as[ir[f].returned],
        if *result != Flat::None && !result.just().is_some_and(|&v| is_parameter(ir, v));
    /// The callee returns this argument.
    same_as[ir[c].value] = if forwards(ir, x) { *known } else { Flat::Just(x) } <--
        direct_call(c, f, _), if forwards(ir, ir[c].value),
        for (p, x) in ir[f].parameters().zip(ir.arguments(c).iter().map(|&x| ir.original(x))),
        if ir[p].ty == ir[ir[c].value].ty,
        result = same_as[ir[f].returned], known = same_as[x], if *result == Flat::Just(p) || *result == Flat::Any;
    /// The parameter is marked `returned`.
    known same_as[ir[f].returned] = Flat::Just(p) <-- function(f), if let Some(p) = marked(ir, f);
}

fn marked(ir: &Ir, function: Func) -> Option<Val> {
    let result = ir[ir[function].returned].ty;
    ir[function].parameters().find(|&value| ir.declared(value).has(ValueFlags::RETURNED) && ir[value].ty == result)
}

fn is_marked(ir: &Ir, value: Val) -> bool {
    ir[value].kind == Kind::Returned && ir.function_of(value).is_some_and(|function| marked(ir, function).is_some())
}

fn forwards(ir: &Ir, value: Val) -> bool {
    match ir[value].kind {
        Kind::Identity => ir[value].ty.is_data() && ir.may_change_instruction(value, Change::BYPASS),
        Kind::Phi(_) | Kind::Select(_) | Kind::Returned => ir[value].ty.is_data(),
        Kind::Call(call) => ir[call].callee.is_some_and(|callee| {
            ir[callee].exact && ir[callee].parameters().any(|parameter| ir[parameter].ty == ir[value].ty)
                || marked(ir, callee).is_some()
        }),
        _ => false,
    }
}

fn is_parameter(ir: &Ir, value: Val) -> bool {
    matches!(ir[value].kind, Kind::Argument(_)) && !ir.declared(value).flags.intersects(ValueFlags::ABI_MEMORY)
}
