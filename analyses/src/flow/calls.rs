//! The call graph, and the flow of values along it.

use ascribe_framework::{Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Call, Func, Ir, Point, Type, Val, ValueFlags};

use super::contents::loaded;
use super::early::{
    Pointee, Pointees, all_moved, early_flow, function_at, leaks, null_is_nowhere_valid, of_constant, pointees,
};
use crate::flow::{initial, memory_flow};
use crate::pointers::uses::root;
use crate::points_to::{callees, calls_outside, escaped};

rules! {
    struct Callees;
    given ir: Ir;

    /// `(to, from)`: the early flows, and those through memory.
    bag pointer_flow(Val, Pointee);
    /// The root may end up being called.
    relation may_be_called(Val);
    /// As `pointees`, but through memory too.
    lattice called_objects(Val): Pointees;

    pointer_flow(to, from) <-- early_flow(to, from);
    pointer_flow(to, Pointee::of(ir, from)) <-- memory_flow(to, from, _), if ir[to].ty.is_pointer();
    may_be_called(root(ir, pointer)) <-- indirect_call(_, pointer, _);
    may_be_called(from.object) <-- may_be_called(to), pointer_flow(to, from);

    known called_objects[v] = set <-- may_be_called(v), set = pointees[v];
    called_objects[to] := all_moved(set, from) <--
        may_be_called(to), pointer_flow(to, from), set = called_objects[from.object];
    called_objects[v] := of_constant(ir, &stated, invalid && ir[v].ty == Type::Pointer(0)) <--
        let invalid = null_is_nowhere_valid(ir), may_be_called(v), initial(v, stated);
}

rules! {
    struct Calls;
    given ir: Ir;

    /// `(call, callee, at)`: a callee that an indirect call may have, and the point that is live if it does.
    pub relation indirect_target(Call, Func, Point);
    /// `(call, callee, at)`: the call goes to the callee when `at` is reached.
    pub bag target(Call, Func, Point);
    /// `(call)`: its [`target`]s are all that it can call.
    pub bag resolved(Call);
    /// `(f)`: the body is exact, and [`target`] has every call of it.
    pub relation closed(Func);
    relation candidates(Call, Vec<Func>);
    /// `(call, callees)`: as `points-to` finds them.
    relation narrowed(Call, Vec<Func>);
    relation miscalled(Val);
    /// `(f)`: by `points-to`, a call that is not resolved may go there.
    relation called_unseen(Func);

    narrowed(c, set.iter().collect()) <-- indirect_call(c, _, _), !calls_outside[c], set = callees[c],
        if set.is_finite() && set.iter().all(|callee| ir[callee].signature == ir[c].signature);
    candidates(c, functions) <-- narrowed(c, functions);
    candidates(c, functions) <-- indirect_call(c, pointer, _), !narrowed(c, _), let place = Pointee::of(ir, pointer),
        set = called_objects[place.object], if let Some(functions) = functions_in(ir, c, &all_moved(&set, place));
    indirect_target(c, callee, point_of(ir, c, number)) <--
        candidates(c, functions), for (number, callee) in (0..).zip(functions);
    target(c, callee, at) <-- direct_call(c, callee, at);
    target(c, callee, at) <-- indirect_target(c, callee, at);
    resolved(c) <-- direct_call(c, _, _);
    resolved(c) <-- candidates(c, _);

    miscalled(member.object) <-- indirect_call(c, pointer, _), !candidates(c, _),
        set = pointees[root(ir, pointer)], for &member in set.members().unwrap_or_default();
    closed(f) <--
        function(f), if ir[f].exact, let address = ir[ir[f].symbol].address, !leaks[address], !miscalled(address);

    called_unseen(f) <--
        indirect_call(c, _, _), !candidates(c, _), set = callees[c], if set.is_finite(), for f in set.iter();
    closed(f) <-- gone = escaped[()], if !gone.is_top(), function(f), if ir[f].exact,
        if ir.origin_of_function(f) != f || !gone.names(ir[ir[f].symbol].address), !called_unseen(f);
}

/// Callees beyond those that have a point each share the call's.
fn point_of(ir: &Ir, call: Call, number: usize) -> Point {
    let own = u16::try_from(number).ok().filter(|&number| number < Ir::MAX_TARGETS);
    own.map_or(ir[ir[call].value].at, |number| ir.target_point(call, number))
}

/// The functions in a set, if it holds nothing else and the call fits each.
fn functions_in(ir: &Ir, call: Call, set: &Pointees) -> Option<Vec<Func>> {
    let fits = |callee: &Func| ir[*callee].signature == ir[call].signature;
    set.members()
        .filter(|_| !set.is_bottom())?
        .iter()
        .map(|&member| Some(ir.callee_for(call, function_at(ir, member).filter(fits)?)))
        .collect()
}

rules! {
    struct Flows;
    given ir: Ir;

    /// `(parameter, argument, call, at)`: a call of a [`closed`] function passes a value when `at` is reached.
    pub bag argument_flow(Val, Val, Call, Point);
    /// `(to, from, at)`: `to` takes the value of `from` when `at` is reached, within a function, through a call or a
    /// return, or through memory.
    pub bag flow(Val, Val, Point);
    /// `(v)`: the value is always one of those that [`flow`] and [`initial`] bring to it.
    pub bag described(Val);

    argument_flow(p, x, c, at) <-- target(c, f, at), closed(f), for (p, &x) in ir[f].parameters().zip(ir.arguments(c)),
        if is_passed_as_it_is(ir, p);
    described(v) <-- closed(f), for p in ir[f].parameters(), if is_passed_as_it_is(ir, p), for v in ir.with_parts(p);
    flow(to, from, at) <-- argument_flow(p, x, _, at), for (to, from) in ir.paired(p, x);

    flow(to, from, at) <-- ssa_flow(to, from, at);
    described(v) <-- ssa_join(v);
    flow(to, from, at) <-- memory_flow(to, from, at);
    described(v) <-- loaded(v);

    flow(to, from, at) <-- target(c, f, at), if let Some(source) = result_source(ir, c, f),
        for (to, from) in ir.paired(ir[c].value, source);
    described(v) <-- target(c, f, _), if result_source(ir, c, f).is_some(), for v in ir.with_parts(ir[c].value);
}

/// Not so for `byval` and its kin, where the callee gets another pointer.
fn is_passed_as_it_is(ir: &Ir, parameter: Val) -> bool {
    ir[parameter].ty.is_data() && !ir.declared(parameter).flags.intersects(ValueFlags::ABI_MEMORY)
}

/// What a call's result is, if that says more than the call's own attributes.
fn result_source(ir: &Ir, call: Call, callee: Func) -> Option<Val> {
    let result = ir[ir[call].value].ty;
    let is_returned = |&(position, &argument): &(u32, &Val)| {
        let declared = ir.declared_argument(call, position);
        declared.has(ValueFlags::RETURNED)
            && !declared.flags.intersects(ValueFlags::ABI_MEMORY)
            && ir[argument].ty == result
    };
    let informs = ir[callee].exact || ir[call].callee.is_none();
    let argument = (0..).zip(ir.arguments(call)).find(is_returned).map(|(_, &argument)| argument);
    argument.or(informs.then_some(ir[callee].returned)).filter(|_| result.is_data())
}
