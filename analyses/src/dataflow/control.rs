//! Control flow from instruction to instruction.
//!
//! Besides its instructions, a function has two nodes for its exits: its [result](ascribe_ir::Function::returned) for
//! returning, and its address for being left abruptly, by an exception or a `longjmp`.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Block, Call, Edge, Func, FunctionFlags, Ir, Kind, Point, Val};

/// How control gets from one node to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Way {
    /// The edge that it takes, if it changes blocks by one.
    pub edge: Option<Edge>,
    /// Whether it leaves a call that has not returned.
    pub is_abrupt: bool,
}

impl Way {
    const STRAIGHT: Self = Self { edge: None, is_abrupt: false };
    const ABRUPT: Self = Self { edge: None, is_abrupt: true };

    fn along(ir: &Ir, edge: Edge) -> Self {
        let is_abrupt = matches!(ir[ir[ir[edge].from].terminator()].kind, Kind::Call(c) if ir[c].unwind == Some(edge));
        Self { edge: Some(edge), is_abrupt }
    }

    /// The exit by which a callee is left when its caller goes on this way.
    pub fn exit_of(self, ir: &Ir, callee: Func) -> Val {
        if self.is_abrupt { abrupt_exit(ir, callee) } else { ir[callee].returned }
    }
}

pub(super) fn abrupt_exit(ir: &Ir, function: Func) -> Val {
    ir[ir[function].symbol].address
}

pub(super) fn exits(ir: &Ir, function: Func) -> [Val; 2] {
    [ir[function].returned, abrupt_exit(ir, function)]
}

/// The first instruction of a function with a body.
pub(super) fn start(ir: &Ir, function: Func) -> Val {
    ir.instructions(function).next().expect("a body has an instruction")
}

fn first(ir: &Ir, block: Block) -> Val {
    ir[block].instructions().next().expect("a block has a terminator")
}

rules! {
    struct NextInstructions;
    given ir: Ir;

    /// `(instruction, next)`: control may go from one straight to the other, within a block or along an edge.
    pub bag next_instruction(Val, Val);
    /// `(block)`: a retreating edge leads to it. Every cycle of blocks has one, an irreducible one too.
    pub relation loop_head(Block);

    next_instruction(i, next) <-- function(f), for b in ir[f].blocks(), if ir[b].reachable,
        for (i, next) in ir[b].instructions().zip(ir[b].instructions().skip(1));
    next_instruction(ir[from].terminator(), first(ir, to)) <-- control_edge(_, from, to);
    loop_head(head) <-- control_edge(edge, _, head), if ir.is_retreating(edge);
}

rules! {
    struct Steps;
    given ir: Ir;

    /// `(from, to, way, at)`: within a function, control goes from one node to another if `at` is reached.
    pub(super) bag step(Val, Val, Way, Point);
    /// `(f, instruction)`: a call such as `setjmp` may return to here a second time.
    relation landing(Func, Val);
    /// `(instruction)`: every cycle of a dense analysis passes one, so a `widen` rule should name these.
    pub relation widening_point(Val);

    step(i, next, Way::STRAIGHT, ir[next].at) <-- next_instruction(i, next), if i != ir[ir[i].block].terminator();
    step(ir[from].terminator(), first(ir, to), Way::along(ir, edge), ir[edge].at) <-- control_edge(edge, from, to);
    step(i, exit, Way::STRAIGHT, at) <-- instruction(i, at), if let Some(exit) = exit_after(ir, i);

    landing(f, next) <-- call(c, f, _), if ir[c].declared.has(FunctionFlags::RETURNS_TWICE),
        next_instruction(ir[c].value, next);
    step(ir[c].value, next, Way::ABRUPT, at) <-- landing(f, next), call(c, f, at);
    step(ir[c].value, abrupt_exit(ir, f), Way::ABRUPT, at) <-- landings = all landing, call(c, f, at),
        if !landings.is_empty() || may_throw_past(ir, c);

    widening_point(first(ir, head)) <-- loop_head(head);
    widening_point(next) <-- landing(_, next);
    /// Recursion closes a cycle here, and so do two calls in a row.
    widening_point(start(ir, f)) <-- function(f), if ir[f].has_body();
    /// What a recursive call gives back may be given back again.
    widening_point(exit) <-- function(f), if ir[f].has_body(), for exit in exits(ir, f);
}

/// The exit that an instruction other than a call leads to. A funclet's terminator may unwind to the caller.
fn exit_after(ir: &Ir, instruction: Val) -> Option<Val> {
    let block = &ir[ir[instruction].block];
    match ir[instruction].kind {
        Kind::Return => Some(ir[block.function].returned),
        Kind::Resume | Kind::Opaque if instruction == block.terminator() => Some(abrupt_exit(ir, block.function)),
        _ => None,
    }
}

fn may_throw_past(ir: &Ir, call: Call) -> bool {
    let stated = [ir.effects(call), ir.effects(ir[call].caller)];
    !ir.catches_all(call) && !stated.iter().any(|effects| effects.has(FunctionFlags::NOUNWIND))
}
