//! Which results are used by something that has an effect.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Call, Ir, Kind, Point, ReadWrite, Val};

use crate::effects::memory::memory;
use crate::effects::nounwind::may_unwind;
use crate::effects::willreturn::may_hang;
use crate::liveness::live;
use crate::values::potential::values;

rules! {
    pub(crate) struct Needs;
    given ir: Ir;

    /// The call can go if its result is not used.
    pub(crate) relation pure_call(Call);
    /// The instruction has to stay.
    pub(crate) lattice needed(Val): bool;

    pure_call(c) <-- call(c, _, _), if can_erase(ir, c), !may_unwind[c], !may_hang[c],
        effects = memory[c], if !effects.ways().contains(ReadWrite::WRITE);
    cover needed[v] <-- instruction(v, _), if ir[v].kind.is_removable() || matches!(ir[v].kind, Kind::Lifetime { .. });
    cover needed[ir[c].value] <-- pure_call(c);

    /// An instruction that stays uses it. A use that becomes a constant does not count.
    needed[ir.original(x)] <-- instruction(user, _), if !matches!(ir[user].kind, Kind::Lifetime { .. }),
        for (x, at) in inputs(ir, user), if may_go(ir, ir.original(x)), live[at],
        set = frozen values[x], if set.replacement().is_none() || !ir.is_replaceable(ir.original(x)), needed[user];
    /// It marks the lifetime of an alloca that stays.
    needed[marker] <-- instruction(marker, _), if matches!(ir[marker].kind, Kind::Lifetime { .. }), needed[ir.original(ir.operands(marker)[0])];
}

fn can_erase(ir: &Ir, call: Call) -> bool {
    let site = &ir[call];
    !site.opaque
        && !site.must_tail
        && site.unwind.is_none()
        && !matches!(ir[site.value].ty, ascribe_ir::Type::Special(_))
}

fn may_go(ir: &Ir, value: Val) -> bool {
    ir[value].kind.is_removable() || matches!(ir[value].kind, Kind::Call(_))
}

/// Each operand, and the point at which it is used.
fn inputs(ir: &Ir, user: Val) -> impl Iterator<Item = (Val, Point)> {
    let mut edges = ir.incoming(user).map(|(_, edge)| ir[edge].at);
    ir.operands(user).iter().map(move |&operand| (operand, edges.next().unwrap_or(ir[user].at)))
}
