//! IFDS and IDE: problems whose facts flow one by one, solved exactly along the paths on which calls and returns match.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use ascribe_framework::lattice::{Map, Powerset};
use ascribe_framework::{Lattice, LatticeRelation, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Call, Edge, Func, Ir, Val};

use super::Program;
use super::control::{Way, exits, step};
use super::dense::{body, followed, wholly_followed};
use super::tabulation::{Graph, Problem, tabulate};
use crate::Options;
use crate::flow::closed;
use crate::liveness::live;
use crate::points_to::may_point_to;

/// What a flow function is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Unknown code calls the function. Only the empty fact comes here.
    Start(Func),
    /// An instruction runs. That is also a call which may run anything but a body of the module, and a `ret`, after
    /// which the function's [result](ascribe_ir::Function::returned) is the name for what it returns.
    Instruction(Val),
    /// An edge is taken. The phis of its target get their values here, all at once.
    Edge(Edge),
    /// A call goes into a callee.
    Enter(Call, Func),
    /// The callee is left, by returning or by unwinding, and the caller goes on.
    Leave(Call, Func),
    /// What the caller keeps across a call whose callees are all entered.
    Bypass(Call),
}

/// A lattice relation with the facts that may hold just before each instruction. Include [`Tabulated`] to solve it.
///
/// Other threads and signal handlers are not followed, nor are calls back from other code: each function that such code
/// may call starts afresh.
pub trait Ifds: LatticeRelation<Key = Val, Value = Powerset<Self::Fact>> {
    /// One thing that may hold.
    type Fact: Clone + Ord + Hash + Debug + Send + Sync + 'static;

    /// What holds after a step if a fact held before it. `None` is the empty fact, which holds wherever code is live.
    fn flow(program: &Program<'_>, step: Step, fact: Option<&Self::Fact>) -> Vec<Self::Fact>;
}

/// How a value changes along a path. The join of two gives at least the join of their results, and chains are short.
pub trait EdgeFunction: Lattice {
    /// What it changes.
    type Value: Lattice;

    /// The function that changes nothing.
    fn identity() -> Self;

    /// This one, and then the other.
    #[must_use]
    fn then(&self, next: &Self) -> Self;

    /// Its result.
    fn apply(&self, value: &Self::Value) -> Self::Value;
}

/// As [`Ifds`], but each fact has a value. Include [`TabulatedValues`] to solve it.
pub trait Ide: LatticeRelation<Key = Val, Value = Map<Self::Fact, <Self::Change as EdgeFunction>::Value>> {
    /// What has a value.
    type Fact: Clone + Ord + Hash + Debug + Send + Sync + 'static;
    /// How values change.
    type Change: EdgeFunction;

    /// Which facts get a value in a step, and how from that of the given one. The empty fact's value is top.
    fn flow(program: &Program<'_>, step: Step, fact: Option<&Self::Fact>) -> Vec<(Self::Fact, Self::Change)>;
}

rules! {
    struct LiveSupergraph;

    pub(super) bag live_step(Val, Val, Way);
    pub(super) bag live_call(Call, Func);
    pub(super) bag entry_point(Func);
    given ir: Ir;

    live_step(from, to, way) <-- step(from, to, way, at), live[at];
    live_call(c, f) <-- followed(c, f, at), live[at];
    entry_point(f) <-- body(f), !closed(f), live[ir[f].entry];
}

rules! {
    struct Nodes<L: LatticeRelation<Key = Val>>;
    given ir: Ir;

    cover L[i] <-- instruction(i, _);
    cover L[exit] <-- body(f), for exit in exits(ir, f);
}

rules! {
    /// Solves an [`Ifds`] problem, on the call graph and the liveness of this run. `ascent` tabulates it, to the end,
    /// whatever the budget.
    pub struct Tabulated<L: Ifds>;
    given ir: Ir;
    given options: Options;
    include Nodes<L>;

    /// A path on which calls and returns match brings these facts.
    L[node] = facts.into_iter().map(|(fact, _)| fact).collect::<Powerset<_>>() <--
        steps = all live_step, calls = all live_call, entered = all wholly_followed, roots = all entry_point,
        pointers = all may_point_to,
        for (node, facts) in tabulate::<Reaching<L>>(&Program::new(ir, options, pointers),
            &Graph::new(ir, steps, calls, entered, roots));
}

rules! {
    /// As [`Tabulated`], for an [`Ide`] problem.
    pub struct TabulatedValues<L: Ide>;
    given ir: Ir;
    given options: Options;
    include Nodes<L>;

    /// The paths on which calls and returns match bring these values.
    L[node] = facts.into_iter().fold(Map::bottom(), |all, (fact, value)| all.with(fact, value)) <--
        steps = all live_step, calls = all live_call, entered = all wholly_followed, roots = all entry_point,
        pointers = all may_point_to,
        for (node, facts) in tabulate::<Valued<L>>(&Program::new(ir, options, pointers),
            &Graph::new(ir, steps, calls, entered, roots));
}

/// IFDS is IDE in which a value only says that its fact holds.
struct Reaching<L>(PhantomData<L>);

impl<L: Ifds> Problem for Reaching<L> {
    type Fact = L::Fact;
    type Change = bool;

    fn flow(program: &Program<'_>, step: Step, fact: Option<&L::Fact>) -> Vec<(L::Fact, bool)> {
        L::flow(program, step, fact).into_iter().map(|fact| (fact, true)).collect()
    }
}

/// `true` is the identity, and `false` gives bottom.
impl EdgeFunction for bool {
    type Value = Self;

    fn identity() -> Self {
        true
    }

    fn then(&self, next: &Self) -> Self {
        *self && *next
    }

    fn apply(&self, value: &Self) -> Self {
        *self && *value
    }
}

struct Valued<L>(PhantomData<L>);

impl<L: Ide> Problem for Valued<L> {
    type Fact = L::Fact;
    type Change = L::Change;

    fn flow(program: &Program<'_>, step: Step, fact: Option<&L::Fact>) -> Vec<(L::Fact, L::Change)> {
        L::flow(program, step, fact)
    }
}
