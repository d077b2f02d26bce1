//! What flow functions may ask about the module.

use ascribe_arith::{Int, Predicate};
use ascribe_ir::{Constant, Edge, Ir, Kind, Val};
use hashbrown::HashMap;

use super::Step;
use crate::Options;
use crate::points_to::{Effects, Location};

/// The module and its pointers, as the flow functions of [`Ifds`](super::Ifds) and [`Ide`](super::Ide) see them.
///
/// Values are [originals](Ir::original), without the copies that conditions make.
#[non_exhaustive]
pub struct Program<'a> {
    /// The module.
    pub ir: &'a Ir,
    options: &'a Options,
    objects: HashMap<Val, Vec<Val>>,
}

impl<'a> Program<'a> {
    pub(super) fn new(ir: &'a Ir, options: &'a Options, pointers: &[(Val, Location)]) -> Self {
        let mut objects = HashMap::<_, Vec<_>>::new();
        pointers.iter().for_each(|&(pointer, location)| objects.entry(pointer).or_default().push(location.object));
        Self { ir, options, objects }
    }

    /// The [objects](Location::object) that a value may point into. Without `--deep`, that is [`Val::outside`].
    pub fn objects(&self, pointer: Val) -> &[Val] {
        self.objects.get(&pointer).map_or(&[], Vec::as_slice)
    }

    /// Whether an object from the heap is, in some calling context, only ever one block. That needs `--deep`.
    pub fn is_one_block(&self, object: Val) -> bool {
        self.options.earlier.is_one_block(object)
    }

    /// What the [library](crate::points_to::Library) says of an instruction, if that is a call of one of its functions.
    pub fn effects(&self, instruction: Val) -> Effects {
        let Kind::Call(call) = self.ir[instruction].kind else { return Effects::new() };
        self.options.library.effects(self.ir, call).unwrap_or_default()
    }

    /// An instruction's operands.
    pub fn operands(&self, instruction: Val) -> Vec<Val> {
        self.ir.operands(instruction).iter().map(|&operand| self.ir.original(operand)).collect()
    }

    /// `(to, from)`: the values that a step only copies, all at once: into phis, parameters, results and calls.
    pub fn copies(&self, step: Step) -> Vec<(Val, Val)> {
        let ir = self.ir;
        let pairs = match step {
            Step::Edge(edge) => self.phis(edge).collect(),
            Step::Enter(call, callee) => ir[callee].parameters().zip(ir.arguments(call).iter().copied()).collect(),
            Step::Leave(call, callee) => vec![(ir[call].value, ir[callee].returned)],
            Step::Instruction(exit) if let (Kind::Return, &[result]) = (ir[exit].kind, ir.operands(exit)) => {
                vec![(ir[ir[ir[exit].block].function].returned, result)]
            }
            _ => Vec::new(),
        };
        pairs.into_iter().map(|(to, from)| (to, ir.original(from))).collect()
    }

    /// Whether a step is an edge that is taken only if this pointer is null.
    pub fn shows_null(&self, step: Step, pointer: Val) -> bool {
        let (ir, Step::Edge(edge)) = (self.ir, step) else { return false };
        let branch = ir[ir[edge].from].terminator();
        let test = ir.operands(branch).first().map(|&condition| ir.original(condition));
        let Some((Kind::ComparePointers(predicate), &[tested, null])) =
            test.map(|test| (ir[test].kind, ir.operands(test)))
        else {
            return false;
        };
        let is_taken = |truth: bool| ir.taken(branch, &Int::from_bool(truth)) == edge;
        matches!(predicate, Predicate::Eq | Predicate::Ne)
            && is_taken(predicate == Predicate::Eq)
            && !is_taken(predicate != Predicate::Eq)
            && ir.constant(null) == Some(&Constant::Null)
            && self.last_stored(ir.original(tested)) == pointer
    }

    /// For a load, what its block has last stored through the same pointer; otherwise the value itself.
    fn last_stored(&self, value: Val) -> Val {
        let (ir, Kind::Load(..)) = (self.ir, self.ir[value].kind) else { return value };
        let earlier = ir[ir[value].block].instructions().rev().skip_while(|&other| other >= value);
        let mut stores =
            earlier.filter(|&other| matches!(ir[other].kind, Kind::Store(_))).map(|store| self.operands(store));
        stores.find(|operands| operands[1] == self.operands(value)[0]).map_or(value, |operands| operands[0])
    }

    /// Whether a value is still in scope, and the same, after a step.
    pub fn keeps(&self, step: Step, value: Val) -> bool {
        match step {
            Step::Instruction(instruction) => instruction != value || matches!(self.ir[value].kind, Kind::Phi(_)),
            Step::Edge(edge) => self.phis(edge).all(|(phi, _)| phi != value),
            Step::Bypass(call) => self.ir[call].value != value,
            Step::Start(_) | Step::Enter(..) | Step::Leave(..) => false,
        }
    }

    fn phis(&self, edge: Edge) -> impl Iterator<Item = (Val, Val)> {
        let ir = self.ir;
        let phis = ir[ir[edge].to].instructions().take_while(move |&value| matches!(ir[value].kind, Kind::Phi(_)));
        phis.filter_map(move |phi| Some((phi, ir.incoming(phi).find(|&(_, way)| way == edge)?.0)))
    }
}
