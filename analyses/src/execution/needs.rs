//! Which results are used by something that has an effect.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Call, Change, Func, Ir, Kind, Point, ReadWrite, Val};

use crate::Options;
use crate::effects::memory::memory;
use crate::effects::nounwind::may_unwind;
use crate::effects::willreturn::may_hang;
use crate::liveness::live;
use crate::values::potential::values;

rules! {
    pub(crate) struct Needs;
    given ir: Ir;
    given options: Options;

    /// The call can go if its result is not used.
    pub(crate) relation pure_call(Call);
    /// The instruction, the parameter or the function's result has to stay. `dead-arguments` covers the last two.
    pub(crate) lattice needed(Val): bool;

    pure_call(c) <-- call(c, _, _), if can_erase(ir, c), !may_unwind[c], !may_hang[c],
        effects = memory[c], if !effects.ways().contains(ReadWrite::WRITE);
    cover needed[v] <-- if !options.earlier.is_round, instruction(v, _),
        if ir.is_erasable(v) || matches!(ir[v].kind, Kind::Lifetime { .. });
    cover needed[ir[c].value] <-- if !options.earlier.is_round, pure_call(c);

    /// An instruction that stays uses it. A use that becomes a constant does not count, nor one that only hands it to a
    /// parameter or a result that goes.
    needed[source] <-- if !options.earlier.is_round, instruction(user, _),
        if !matches!(ir[user].kind, Kind::Lifetime { .. }),
        for (x, at, receiver) in inputs(ir, user), for source in sources(ir, ir.original(x)), live[at],
        set = frozen values[x], if set.replacement().is_none() || !ir.is_replaceable(ir.original(x)),
        needed[user], needed[receiver];
    /// It marks the lifetime of an alloca that stays.
    needed[marker] <--
        instruction(marker, _), if matches!(ir[marker].kind, Kind::Lifetime { .. }),
        needed[ir.original(ir.operands(marker)[0])];
}

fn can_erase(ir: &Ir, call: Call) -> bool {
    let site = &ir[call];
    !site.opaque
        && !site.must_tail
        && ir.may_change_instruction(site.value, Change::ERASE | Change::DISCARD)
        && site.unwind.is_none()
        && !matches!(ir[site.value].ty, ascribe_ir::Type::Special(_))
}

/// What may go unless a value is used: the value itself, and the result of the function that it comes from.
fn sources(ir: &Ir, value: Val) -> impl Iterator<Item = Val> {
    let (may_go, result) = match ir[value].kind {
        Kind::Call(call) => (true, free_callee(ir, call).map(|callee| ir[callee].returned)),
        Kind::Argument(_) => (ir.can_leave_signature(value), None),
        _ => (ir.is_erasable(value), None),
    };
    may_go.then_some(value).into_iter().chain(result)
}

fn free_callee(ir: &Ir, call: Call) -> Option<Func> {
    ir[call].callee.filter(|&callee| ir[callee].free_signature)
}

/// Each operand, the point at which it is used, and the parameter or the result that takes it, or else the user.
fn inputs(ir: &Ir, user: Val) -> impl Iterator<Item = (Val, Point, Val)> {
    let mut edges = ir.incoming(user).map(|(_, edge)| ir[edge].at);
    let receiver = move |position| match ir[user].kind {
        Kind::Call(call) => ir[free_callee(ir, call)?].parameters().nth(position),
        Kind::Return => Some(ir[ir.function_of(user)?].returned),
        _ => None,
    };
    let operands = ir.operands(user).iter().enumerate();
    operands.map(move |(position, &x)| (x, edges.next().unwrap_or(ir[user].at), receiver(position).unwrap_or(user)))
}
