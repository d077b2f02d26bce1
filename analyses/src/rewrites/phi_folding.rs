//! Turns `binop(phi(c1, c2), v)` into `phi(binop(c1, v), binop(c2, v))`, so that the constants become immediates.
//!
//! An operation that does not fold away on an edge goes to the end of the predecessor. By default that is allowed only
//! where every path from there executed it anyway. No edge is split.

use ascribe_arith::{Number, Op, Operation, Outcome};
use ascribe_framework::Key;
use ascribe_ir::{
    Block, Bodies, Change, Constant, Edge, Edit, Func, FunctionFlags, Incoming, Ir, Kind, Replacement, Val,
};
use hashbrown::HashMap;

use super::control::Plan;
use crate::Options;

/// The most edges into a block whose phis are folded. A chain takes time in its length times this.
const MAX_EDGES: usize = 64;
/// The most copies of one operation.
const MAX_COPIES: usize = 8;
/// The most instructions that move with an operation, to compute its other operand.
const MAX_MOVED: usize = 4;

/// Counts the operations that are folded.
pub(super) fn plan(bodies: &mut Bodies<'_>, function: Func, options: &Options) -> Plan {
    if !bodies.has_constant_phi_operand(function) {
        return Plan::default();
    }
    let ir = bodies.lower(function);
    let (uses, mut edits) = (Uses::new(ir, function), Vec::new());
    let joins = ir[function].blocks().filter(|&block| is_plain_join(ir, block));
    let count = joins.map(|block| Join::new(ir, block, &uses, options.eager_phi_folding, &mut edits).fold_all()).sum();
    Plan { edits, count }
}

/// Loop headers are left alone, where folding would only obscure induction variables.
fn is_plain_join(ir: &Ir, block: Block) -> bool {
    let edges = ir.predecessors(block);
    (2..=MAX_EDGES).contains(&edges.len())
        && ir[block].instructions().next().is_some_and(|first| matches!(ir[first].kind, Kind::Phi(_)))
        && !edges.iter().any(|&edge| ir.is_retreating(edge))
}

/// How often each instruction of a function is used.
struct Uses {
    first: u32,
    counts: Vec<u32>,
}

impl Uses {
    fn new(ir: &Ir, function: Func) -> Self {
        let instructions = ir.instructions(function);
        let (first, mut counts) = (instructions.clone().next().map_or(0, Key::index), vec![0; instructions.len()]);
        for operand in instructions.flat_map(|user| ir.operands(user)) {
            if let Some(count) = counts.get_mut(operand.index().wrapping_sub(first) as usize) {
                *count += 1;
            }
        }
        Self { first, counts }
    }

    fn is_single(&self, instruction: Val) -> bool {
        self.counts[(instruction.index() - self.first) as usize] == 1
    }
}

/// By edge into a block, a value's constant there. `undef` is none, so no operation on it is ever folded to it.
type Constants = Vec<Option<Number>>;

struct Join<'a> {
    ir: &'a Ir,
    block: Block,
    edges: &'a [Edge],
    uses: &'a Uses,
    eager: bool,
    for_size: bool,
    /// The block's phis, and its instructions that are folded or hoisted so far.
    on_entry: HashMap<Val, Constants>,
    /// Whether execution may stop between the block's start and the current instruction.
    may_have_stopped: bool,
    /// Whether every path from the block's dominator comes here.
    is_inevitable: Option<bool>,
    edits: &'a mut Vec<Edit>,
}

impl<'a> Join<'a> {
    fn new(ir: &'a Ir, block: Block, uses: &'a Uses, eager: bool, edits: &'a mut Vec<Edit>) -> Self {
        let for_size = ir.effects(ir[block].function).flags.intersects(FunctionFlags::OPTSIZE | FunctionFlags::MINSIZE);
        let (edges, on_entry) = (ir.predecessors(block), HashMap::new());
        Self { ir, block, edges, uses, eager, for_size, on_entry, may_have_stopped: false, is_inevitable: None, edits }
    }

    fn fold_all(mut self) -> usize {
        let (ir, mut count) = (self.ir, 0);
        for value in ir[self.block].instructions() {
            match ir[value].kind {
                Kind::Phi(_) => {
                    let input = |&edge: &Edge| number(ir, ir.incoming(value).find(|input| input.1 == edge)?.0);
                    self.on_entry.insert(value, self.edges.iter().map(input).collect());
                }
                Kind::Compute(_) if !ir.may_change_instruction(value, Change::MOVE) => {}
                Kind::Compute(operation) if is_binary(operation.op) && !ir.is_overflow_field(value) => {
                    count += usize::from(self.fold(value, operation).is_some());
                }
                _ => self.may_have_stopped |= may_stop(ir, value),
            }
        }
        count
    }

    fn fold(&mut self, value: Val, operation: Operation) -> Option<()> {
        let operands = self.ir.operands(value);
        operands.iter().find(|&&operand| self.is_worth_folding(operand))?;
        let mut moved = Vec::new();
        operands.iter().try_for_each(|&operand| self.find_moved(operand, &mut moved, 0))?;

        let mut inputs = Vec::new();
        for (position, &edge) in self.edges.iter().enumerate() {
            let [left, right] = [0, 1].map(|side| self.constant(operands[side], position));
            let input = simplify(operation, [left.as_ref(), right.as_ref()]);
            if input == Incoming::Computed && !self.may_place(edge, may_trap(operation.op, right.as_ref())) {
                return None;
            }
            let constant = match input {
                Incoming::Constant(Replacement::Number(ref number)) => Some(number.clone()),
                _ => None,
            };
            inputs.push(((edge, input), constant));
        }
        let copies = inputs.iter().filter(|((_, input), _)| *input == Incoming::Computed).count();
        if copies > if self.for_size { 1 } else { MAX_COPIES } {
            return None;
        }
        self.move_ahead(&moved)?;
        let (inputs, constants) = inputs.into_iter().unzip();
        self.edits.push(Edit::FoldIntoPhi(value, inputs));
        self.on_entry.insert(value, constants);
        Some(())
    }

    /// Whether a value is a phi with at most one input that is not constant, which folding its user makes dead.
    fn is_worth_folding(&self, value: Val) -> bool {
        let has_constants = |inputs: &Constants| inputs.iter().filter(|input| input.is_none()).count() <= 1;
        self.on_entry.get(&value).is_some_and(has_constants) && self.uses.is_single(value)
    }

    fn constant(&self, value: Val, edge_position: usize) -> Option<Number> {
        self.on_entry.get(&value).map_or_else(|| number(self.ir, value), |inputs| inputs[edge_position].clone())
    }

    /// Lists, operands first, the instructions that must leave the block for a value to exist on entry.
    fn find_moved(&self, value: Val, moved: &mut Vec<Val>, depth: usize) -> Option<()> {
        let ir = self.ir;
        if !self.is_here(value) || moved.contains(&value) || depth == 0 && self.on_entry.contains_key(&value) {
            return Some(());
        }
        if depth == MAX_MOVED || !is_speculatable(ir, value) || self.on_entry.contains_key(&value) {
            return None;
        }
        ir.operands(value).iter().try_for_each(|&operand| self.find_moved(operand, moved, depth + 1))?;
        moved.push(value);
        (moved.len() <= MAX_MOVED).then_some(())
    }

    /// Hoists instructions to the dominator, or else copies them to each predecessor.
    fn move_ahead(&mut self, moved: &[Val]) -> Option<()> {
        if moved.is_empty() {
            return Some(());
        }
        let (ir, dominator) = (self.ir, self.ir[self.block].dominator?);
        let exists_there = |&operand: &Val| self.is_here(operand) || ir.dominates(operand, ir[dominator].terminator());
        let fits = is_jump(ir, dominator) && moved.iter().flat_map(|&value| ir.operands(value)).all(exists_there);
        if fits && (self.eager || !self.may_have_stopped && self.is_inevitable(dominator)) {
            self.edits.extend(moved.iter().map(|&value| Edit::Hoist(value, dominator)));
        } else if !self.for_size
            && self.edges.len() <= MAX_COPIES
            && self.edges.iter().all(|&edge| self.may_place(edge, false))
            && moved.iter().all(|&value| self.uses.is_single(value))
        {
            let everywhere: Vec<_> = self.edges.iter().map(|&edge| (edge, Incoming::Computed)).collect();
            self.edits.extend(moved.iter().map(|&value| Edit::FoldIntoPhi(value, everywhere.clone())));
        } else {
            return None;
        }
        self.on_entry.extend(moved.iter().map(|&value| (value, vec![None; self.edges.len()])));
        Some(())
    }

    /// Recognises a diamond or a triangle.
    fn is_inevitable(&mut self, dominator: Block) -> bool {
        let (ir, block) = (self.ir, self.block);
        let leads_here = |arm: Block| {
            arm == block
                || ir[arm].edges().map(|edge| ir[edge].to).eq([block])
                    && !ir[arm].instructions().any(|value| may_stop(ir, value))
        };
        *self.is_inevitable.get_or_insert_with(|| ir[dominator].edges().all(|edge| leads_here(ir[edge].to)))
    }

    /// Whether an operation may go before the terminator that an edge leaves.
    fn may_place(&self, edge: Edge, may_trap: bool) -> bool {
        let from = self.ir[edge].from;
        let is_speculative = self.ir[from].edges().len() > 1 || self.may_have_stopped;
        is_jump(self.ir, from) && (!is_speculative || self.eager && !may_trap)
    }

    fn is_here(&self, value: Val) -> bool {
        !matches!(self.ir[value].kind, Kind::Constant(_) | Kind::Argument(_)) && self.ir[value].block == self.block
    }
}

/// What becomes of an operation with these constant operands.
fn simplify(operation: Operation, operands: [Option<&Number>; 2]) -> Incoming {
    if let [Some(left), Some(right)] = operands {
        return match operation.evaluate(&[left, right]) {
            Outcome::Value(number) => Incoming::Constant(Replacement::Number(number)),
            Outcome::Poison => Incoming::Constant(Replacement::Poison),
            Outcome::Unknown => Incoming::Computed,
        };
    }
    let by_side = |side: usize| match operation.absorbed(operands[side]?, side) {
        Some(number) => Some(Incoming::Constant(Replacement::Number(number))),
        None => operation.is_identity(operands[side]?, side).then_some(Incoming::Operand(1 - side as u32)),
    };
    by_side(0).or_else(|| by_side(1)).unwrap_or(Incoming::Computed)
}

fn number(ir: &Ir, value: Val) -> Option<Number> {
    if let Constant::Number(number) = ir.constant(value)? { Some(number.clone()) } else { None }
}

fn is_binary(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor)
        || matches!(op, FAdd | FSub | FMul | FDiv | FRem)
}

fn may_trap(op: Op, divisor: Option<&Number>) -> bool {
    let is_signed = matches!(op, Op::SDiv | Op::SRem);
    op.may_trap() && divisor.and_then(Number::as_int).is_none_or(|int| int.is_zero() || is_signed && int.is_all_ones())
}

/// Intrinsics are left out: a `noundef` on the call may hold only where it is.
fn is_speculatable(ir: &Ir, value: Val) -> bool {
    use Op::*;
    match ir[value].kind {
        _ if !ir.may_change_instruction(value, Change::MOVE) => false,
        Kind::Compute(_) if ir.is_overflow_field(value) => false,
        Kind::Compute(Operation { op, .. }) if is_binary(op) => {
            !may_trap(op, number(ir, ir.operands(value)[1]).as_ref())
        }
        Kind::Compute(Operation { op, .. }) => {
            matches!(op, Trunc | ZExt | SExt | BitCast | FPTrunc | FPExt | FPToUI | FPToSI | UIToFP | SIToFP)
                || matches!(op, FNeg | ICmp(_) | FCmp(_))
        }
        Kind::ComparePointers(_) | Kind::Select(_) | Kind::Freeze | Kind::Offset(_) => true,
        Kind::Pure { may_poison, .. } => !may_poison && ir[value].ty.is_scalar(),
        _ => false,
    }
}

/// Whether execution may not get past an instruction, short of undefined behaviour.
fn may_stop(ir: &Ir, value: Val) -> bool {
    match ir[value].kind {
        Kind::Call(call) => !ir.effects(call).has(FunctionFlags::WILLRETURN | FunctionFlags::NOUNWIND),
        Kind::Load(access, _) | Kind::Store(access) | Kind::Update(access) => access.volatile,
        kind => kind == Kind::Opaque,
    }
}

/// Whether a block ends in a branch or a switch.
fn is_jump(ir: &Ir, block: Block) -> bool {
    matches!(ir[ir[block].terminator()].kind, Kind::Branch | Kind::Switch(_))
}
