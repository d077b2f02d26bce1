//! Dense analyses: a state before each instruction.

use ascribe_framework::{Lattice, LatticeRelation, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Call, Edge, Func, Ir, Kind, Point, Val};

use super::control::{Way, exits, start, step};
use crate::flow::{closed, resolved, target};
use crate::liveness::live;

/// A lattice relation with a state for each instruction, and the functions on such states. Include one of [`Forward`],
/// [`Backward`], [`ForwardAcrossCalls`] and [`BackwardAcrossCalls`] to solve it.
///
/// In either direction, an instruction's cell is the state just *before* it, each time that it is about to run, in
/// whatever loop round and frame. The cell of a function's [result](ascribe_ir::Function::returned) is the state as it
/// returns, and that of its address is the state as an exception or a `longjmp` leaves it. Code that liveness finds
/// dead stays at bottom. Signal handlers and other threads are not followed: if they can change what a state describes,
/// [`transfer`](Self::transfer) has to say so. Every method must be monotone.
///
/// A lattice with long chains also needs `widen state[i] = thresholds <-- widening_point(i);`.
#[allow(unused_variables, reason = "the defaults ignore what they are told")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no transfer function",
    label = "add `impl Dense for {Self}`, for a lattice whose key is `Val`"
)]
pub trait Dense: LatticeRelation<Key = Val> {
    /// The state on the far side of an instruction: after it going forward, before it going backward. A call that is
    /// not followed comes here too, both for returning and for unwinding.
    fn transfer(ir: &Ir, instruction: Val, state: &Self::Value) -> Self::Value;

    /// The state where unknown code calls a function or, going backward, goes on after it. By default top, which is
    /// always sound. A set of things that may have happened usually starts from bottom instead.
    fn boundary(ir: &Ir, function: Func) -> Self::Value {
        Self::Value::top()
    }

    /// The state on the far side of an edge. This is the place to assume a branch's condition, and to assign the
    /// target's phis, which take their values all at once.
    fn edge(ir: &Ir, edge: Edge, state: Self::Value) -> Self::Value {
        state
    }

    /// Across calls, the caller's state as the callee sees it: at its start going forward, at its exit going backward.
    /// By default the same, which suits a state that names no SSA value.
    fn enter(ir: &Ir, call: Call, callee: Func, state: &Self::Value) -> Self::Value {
        state.clone()
    }

    /// Across calls, the state on the far side of a call, from the caller's on the near side and the callee's at its
    /// far end. That one is joined over all callers, and by default it is the result.
    fn leave(ir: &Ir, call: Call, callee: Func, in_caller: &Self::Value, in_callee: &Self::Value) -> Self::Value {
        in_callee.clone()
    }
}

fn along<L: Dense>(ir: &Ir, way: Way, state: L::Value) -> L::Value {
    match way.edge {
        Some(edge) => L::edge(ir, edge, state),
        None => state,
    }
}

rules! {
    struct Supergraph;
    given ir: Ir;

    pub(super) relation body(Func);
    /// `(call, callee, at)`: the callee's body is the one that runs.
    pub(super) bag followed(Call, Func, Point);
    /// `(instruction)`: a call whose every callee is followed.
    pub(super) relation wholly_followed(Val);
    relation has_unseen_callee(Call);

    body(f) <-- function(f), if ir[f].has_body();
    followed(c, f, at) <-- target(c, f, at), if ir[f].exact;
    has_unseen_callee(c) <-- target(c, f, _), if !ir[f].exact;
    wholly_followed(ir[c].value) <-- resolved(c), !has_unseen_callee(c);
}

rules! {
    struct States<L: Dense>;
    given ir: Ir;

    cover L[i] <-- instruction(i, _);
    cover L[exit] <-- body(f), for exit in exits(ir, f);
}

rules! {
    /// Carries a [`Dense`] state forward through each function alone. Calls go to [`Dense::transfer`].
    pub struct Forward<L: Dense>;
    given ir: Ir;
    include States<L>;

    /// The function starts so.
    L[start(ir, f)] = L::boundary(ir, f) <-- body(f), live[ir[f].entry];
    /// It follows from the instruction before.
    L[to] = along::<L>(ir, way, L::transfer(ir, from, state)) <-- step(from, to, way, at), live[at], state = L[from];
}

rules! {
    /// Carries a [`Dense`] state backward through each function alone. Calls go to [`Dense::transfer`].
    pub struct Backward<L: Dense>;
    given ir: Ir;
    include States<L>;

    /// The function ends so.
    L[exit] = L::boundary(ir, f) <-- body(f), for exit in exits(ir, f), live[ir[f].entry];
    /// It follows from the instruction after.
    L[from] = L::transfer(ir, from, &along::<L>(ir, way, state.clone())) <--
        step(from, to, way, at), live[at], state = L[to];
    /// It runs, even if nothing does after it.
    L[i] = L::transfer(ir, i, &L::Value::bottom()) <-- instruction(i, at), if may_be_last(ir, i), live[at];
}

/// Whether liveness may find that nothing follows an instruction.
fn may_be_last(ir: &Ir, instruction: Val) -> bool {
    let stops = matches!(ir[instruction].kind, Kind::Call(call) if ir[call].after != ir[instruction].at);
    stops || instruction == ir[ir[instruction].block].terminator()
}

rules! {
    /// As [`Forward`], but into and out of each callee whose body is the one that runs, by [`Dense::enter`] and
    /// [`Dense::leave`]. A function has one state for all its callers.
    pub struct ForwardAcrossCalls<L: Dense>;
    given ir: Ir;
    include States<L>;

    /// Unknown code may call it.
    L[start(ir, f)] = L::boundary(ir, f) <-- body(f), !closed(f), live[ir[f].entry];
    /// A call enters it.
    L[start(ir, f)] = L::enter(ir, c, f, state) <-- followed(c, f, at), live[at], state = L[ir[c].value];
    /// It follows from the instruction before.
    L[to] = along::<L>(ir, way, L::transfer(ir, from, state)) <--
        step(from, to, way, at), !wholly_followed(from), live[at], state = L[from];
    /// A callee leaves it so.
    L[to] = along::<L>(ir, way, L::leave(ir, c, f, before, left)) <--
        followed(c, f, called), step(ir[c].value, to, way, at), live[called], live[at],
        before = L[ir[c].value], left = L[way.exit_of(ir, f)];
}

rules! {
    /// As [`Backward`], but into and out of each callee whose body is the one that runs, by [`Dense::enter`] and
    /// [`Dense::leave`]. A function has one state for all its callers.
    pub struct BackwardAcrossCalls<L: Dense>;
    given ir: Ir;
    include States<L>;

    /// Unknown code may go on after it.
    L[exit] = L::boundary(ir, f) <-- body(f), !closed(f), for exit in exits(ir, f), live[ir[f].entry];
    /// A caller goes on after it.
    L[way.exit_of(ir, f)] = L::enter(ir, c, f, &along::<L>(ir, way, state.clone())) <--
        followed(c, f, called), step(ir[c].value, to, way, at), live[called], live[at], state = L[to];

    /// It follows from the instruction after.
    L[from] = L::transfer(ir, from, &along::<L>(ir, way, state.clone())) <--
        step(from, to, way, at), !wholly_followed(from), live[at], state = L[to];
    /// It runs, even if nothing does after it.
    L[i] = L::transfer(ir, i, &L::Value::bottom()) <--
        instruction(i, at), if may_be_last(ir, i), !wholly_followed(i), live[at];

    /// A callee starts so.
    L[ir[c].value] = L::leave(ir, c, f, &along::<L>(ir, way, after.clone()), started) <--
        followed(c, f, called), step(ir[c].value, to, way, at), live[called], live[at],
        after = L[to], started = L[start(ir, f)];
    /// A callee starts so, even if it never returns.
    L[ir[c].value] = L::leave(ir, c, f, &L::Value::bottom(), started) <--
        followed(c, f, called), live[called], started = L[start(ir, f)];
}
