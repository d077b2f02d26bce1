//! Which blocks may be copied, and what a copy costs. A copy is named by the edge that it ends in.

use ascribe_arith::Int;
use ascribe_ir::{Block, Edge, Func, FunctionFlags, Ir, Kind, Val};
use hashbrown::HashMap;

use super::offset;

/// Some of a block's instructions, by position.
type Set = u64;

/// The most instructions that a copy may add, with the phis that merge its results.
const MAX_COST: u32 = 3;
/// The same under `optsize` or `minsize`.
const MAX_COST_FOR_SIZE: u32 = 1;
/// Copies may look at as many instructions as the function has, and this many more.
const SPARE_INSTRUCTIONS: usize = 256;
/// How many edges the results of copied blocks may be live across in all, for each instruction in the budget. The
/// repair of SSA form takes time in proportion.
const LIVE_EDGES_PER_INSTRUCTION: usize = 4;

pub(super) struct Duplication<'a> {
    ir: &'a Ir,
    function: Func,
    for_size: bool,
    instructions_left: usize,
    live_edges_left: usize,
    /// The uses of values beyond their own blocks, sorted by value.
    uses: Option<Vec<(Val, Use)>>,
    /// By block and then by edge out of it; `None` for a block that is not to be copied.
    exports: HashMap<Block, Option<Vec<Exports>>>,
}

#[derive(Clone, Copy)]
enum Use {
    In(Block),
    /// By a phi.
    On(Edge),
}

/// The results of a block that are needed beyond one of its edges.
#[derive(Clone, Copy, Default)]
struct Exports {
    /// By the phis of the target.
    passed: Set,
    /// By anything later, so that they may need a new phi.
    live: Set,
}

impl<'a> Duplication<'a> {
    pub fn new(ir: &'a Ir, function: Func) -> Self {
        let instructions_left = ir.instructions(function).len() + SPARE_INSTRUCTIONS;
        Self {
            ir,
            function,
            for_size: ir.effects(function).flags.intersects(FunctionFlags::OPTSIZE | FunctionFlags::MINSIZE),
            instructions_left,
            live_edges_left: instructions_left * LIVE_EDGES_PER_INSTRUCTION,
            uses: None,
            exports: HashMap::new(),
        }
    }

    /// Whether the copy would hold nothing but its jump.
    pub fn is_free(&mut self, onward: Edge) -> bool {
        self.exports(onward).is_some_and(|exports| self.kept(onward, exports, &[]) == 0)
    }

    /// Whether the copy is allowed and small enough, if these results are constants in it.
    pub fn is_cheap(&mut self, onward: Edge, known: &[(Val, Int)]) -> bool {
        let limit = if self.for_size { MAX_COST_FOR_SIZE } else { MAX_COST };
        self.exports(onward).is_some_and(|exports| {
            let kept = self.kept(onward, exports, known);
            kept + exports.live.count_ones() <= limit && (kept == 0 || !self.for_size)
        })
    }

    /// The instructions of the copy that a constant could stand for.
    pub fn results(&mut self, onward: Edge) -> impl Iterator<Item = Val> + use<'a> {
        let ir = self.ir;
        let needed = self.exports(onward).map_or(0, |exports| self.needed(onward, exports, &[]));
        let computes = |value: Val| {
            matches!(ir[value].kind, Kind::Compute(_) | Kind::ComparePointers(_) | Kind::Select(_) | Kind::Identity)
        };
        members(ir, ir[onward].from, needed)
            .filter(move |&value| computes(value) && ir[value].ty.is_int() && ir.is_movable(value))
    }

    /// Takes a copy out of the function's budget, if it fits.
    pub fn pay_for(&mut self, onward: Edge) -> bool {
        let size = self.ir[self.ir[onward].from].instructions().len();
        self.instructions_left.checked_sub(size).map(|left| self.instructions_left = left).is_some()
    }

    /// How many instructions stay in the copy, its phis and its jump aside.
    fn kept(&self, onward: Edge, exports: Exports, known: &[(Val, Int)]) -> u32 {
        let ir = self.ir;
        let needed = members(ir, ir[onward].from, self.needed(onward, exports, known));
        needed.filter(|&value| !matches!(ir[value].kind, Kind::Phi(_))).count() as u32
    }

    /// The instructions that do more than feed the branch.
    fn needed(&self, onward: Edge, exports: Exports, known: &[(Val, Int)]) -> Set {
        let (ir, block) = (self.ir, self.ir[onward].from);
        let mut needed = exports.passed | exports.live;
        for value in ir[block].instructions().rev().skip(1) {
            if known.iter().any(|known| known.0 == value) {
                needed &= !only(ir, value);
            } else if needed & only(ir, value) != 0 || !ir[value].kind.is_removable() {
                let is_here = |&&operand: &&Val| is_instruction(ir, operand) && ir[operand].block == block;
                let operands = if matches!(ir[value].kind, Kind::Phi(_)) { &[] } else { ir.operands(value) };
                needed |=
                    operands.iter().filter(is_here).fold(only(ir, value), |all, &operand| all | only(ir, operand));
            }
        }
        needed
    }

    fn exports(&mut self, onward: Edge) -> Option<Exports> {
        let (ir, block) = (self.ir, self.ir[onward].from);
        if !self.exports.contains_key(&block) {
            let is_short = ir[block].instructions().len() <= Set::BITS as usize;
            let exports = if is_short && ir.can_duplicate(block) { self.find_exports(block) } else { None };
            self.exports.insert(block, exports);
        }
        Some(self.exports[&block].as_ref()?[offset(onward, ir[block].edges().next()?)])
    }

    /// Walks back from the uses of a block's results. Gives up when the function's budget is spent.
    fn find_exports(&mut self, block: Block) -> Option<Vec<Exports>> {
        let (ir, first_edge) = (self.ir, self.ir[block].edges().next()?);
        let uses = self.uses.get_or_insert_with(|| distant_uses(ir, self.function));
        let first = ir[block].instructions().next()?;
        let uses =
            uses[uses.partition_point(|used| used.0 < first)..].iter().take_while(|used| ir[used.0].block == block);
        let (mut exports, mut pending) = (vec![Exports::default(); ir[block].edges().len()], Vec::new());
        for &(value, place) in uses {
            match place {
                Use::On(edge) if ir[edge].from == block => exports[offset(edge, first_edge)].passed |= only(ir, value),
                Use::On(edge) => pending.push((ir[edge].from, only(ir, value))),
                Use::In(user) => pending.push((user, only(ir, value))),
            }
        }
        let mut live_in = HashMap::<Block, Set>::new();
        while let Some((reached, values)) = pending.pop() {
            let live = live_in.entry(reached).or_default();
            if values & !std::mem::replace(live, *live | values) == 0 {
                continue;
            }
            for &edge in ir.predecessors(reached) {
                self.live_edges_left = self.live_edges_left.checked_sub(1)?;
                if ir[edge].from == block {
                    exports[offset(edge, first_edge)].live |= values;
                } else {
                    pending.push((ir[edge].from, values));
                }
            }
        }
        Some(exports)
    }
}

fn distant_uses(ir: &Ir, function: Func) -> Vec<(Val, Use)> {
    let mut uses = Vec::new();
    for user in ir.instructions(function) {
        let block = ir[user].block;
        if matches!(ir[user].kind, Kind::Phi(_)) {
            let inputs = ir.incoming(user).filter(|&(input, _)| is_instruction(ir, input));
            uses.extend(inputs.map(|(input, edge)| (input, Use::On(edge))));
        } else {
            let is_distant = |&&operand: &&Val| is_instruction(ir, operand) && ir[operand].block != block;
            uses.extend(ir.operands(user).iter().filter(is_distant).map(|&operand| (operand, Use::In(block))));
        }
    }
    uses.sort_unstable_by_key(|used| used.0);
    uses
}

fn is_instruction(ir: &Ir, value: Val) -> bool {
    !matches!(ir[value].kind, Kind::Constant(_) | Kind::Argument(_))
}

/// The set of one instruction.
fn only(ir: &Ir, instruction: Val) -> Set {
    ir[ir[instruction].block].instructions().next().map_or(0, |first| 1 << offset(instruction, first))
}

fn members(ir: &Ir, block: Block, set: Set) -> impl Iterator<Item = Val> {
    let instructions = ir[block].instructions().take((Set::BITS - set.leading_zeros()) as usize);
    instructions.enumerate().filter(move |(position, _)| set >> position & 1 != 0).map(|(_, value)| value)
}
