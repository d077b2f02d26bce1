//! Putting copies of a loop's first rounds before it.

use hashbrown::{HashMap, HashSet};

use super::Editor;
use super::control::reachable_blocks;
use super::ssa::Operands;
use crate::llvm::codes::opcode;
use crate::llvm::{self, BasicBlock, UNNAMED, Value};
use crate::{Block, Error, Ir, Module, Val};

/// A natural loop whose instructions may all be copied, and how many of its rounds to copy.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Peeling {
    /// The header first.
    pub blocks: Vec<Block>,
    /// How many copies go before it.
    pub rounds: usize,
}

/// For each call of a peeled module, the call that it was, or was copied from.
#[doc(hidden)]
pub struct PeeledCalls(HashMap<Value, Val>);

impl Module<'_> {
    /// Peels loops, each of which is listed after those within it. The module then runs as before, but without some
    /// debug records, so it is only fit to be looked at.
    #[doc(hidden)]
    pub fn peel(&mut self, ir: &Ir, loops: &[Peeling]) -> Result<PeeledCalls, Error> {
        let handles = self.handles(ir)?;
        let mut editor = Editor::new(self.raw, ir, handles);
        let mut calls: HashMap<_, _> = ir.calls().map(|call| (editor.handle(ir[call].value), ir[call].value)).collect();
        let mut bodies: Vec<Vec<_>> =
            loops.iter().map(|peeled| peeled.blocks.iter().map(|&block| handles.block(block)).collect()).collect();
        for (position, peeled) in loops.iter().enumerate() {
            let body = std::mem::take(&mut bodies[position]);
            let added: Vec<_> = (0..peeled.rounds).flat_map(|_| editor.peel_once(&body, &mut calls)).collect();
            bodies.iter_mut().filter(|outer| outer.contains(&body[0])).for_each(|outer| outer.extend(&added));
        }
        drop(editor);
        self.lowered = None;
        Ok(PeeledCalls(calls))
    }

    /// The call, by the ids from before the peeling, that a call of the latest lowering stands for.
    #[doc(hidden)]
    pub fn call_before_peeling(&self, ir: &Ir, peeled: &PeeledCalls, call: Val) -> Option<Val> {
        peeled.0.get(&self.handles(ir).ok()?.get(call)?).copied()
    }
}

/// The copies of a loop's blocks and instructions.
struct Round {
    blocks: HashMap<BasicBlock, BasicBlock>,
    values: HashMap<Value, Value>,
}

impl Round {
    fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    /// A phi's entries for the blocks of the loop, as they are in the copy.
    fn entries(&self, phi: Value) -> Vec<(Value, BasicBlock)> {
        llvm::entries(phi).filter_map(|(input, from)| Some((self.value(input), *self.blocks.get(&from)?))).collect()
    }
}

impl Editor<'_> {
    /// Sends the ways into the loop to a copy, whose ways back go to the loop itself. Returns the new blocks.
    fn peel_once(&mut self, body: &[BasicBlock], calls: &mut HashMap<Value, Val>) -> Vec<BasicBlock> {
        let (header, inside) = (body[0], HashSet::<_>::from_iter(body.iter().copied()));
        let ways_in: Vec<_> = llvm::sources(header).filter(|source| !inside.contains(source)).collect();
        let originals: Vec<_> = body.iter().copied().flat_map(llvm::instructions).collect();
        let round = self.copy_round(body);
        for &original in &originals {
            connect(original, header, &round);
            calls.extend(calls.get(&original).copied().map(|call| (round.value(original), call)));
        }

        let mut seen = HashSet::new();
        let targets = body.iter().copied().filter_map(llvm::terminator).flat_map(llvm::targets);
        let onward = targets.filter(|&target| (target == header || !inside.contains(&target)) && seen.insert(target));
        for phi in onward.flat_map(llvm::phis) {
            round.entries(phi).into_iter().for_each(|(input, from)| llvm::add_entry(phi, input, from));
        }
        for terminator in ways_in.into_iter().filter_map(llvm::terminator) {
            for position in
                (0..llvm::successor_count(terminator)).filter(|&at| llvm::successor(terminator, at) == header)
            {
                llvm::set_successor(terminator, position, round.blocks[&header]);
            }
        }

        let (reached, mut operands, mut joins) =
            (reachable_blocks(llvm::block_parent(header)), Operands::default(), vec![header]);
        for original in originals {
            if llvm::users(original).any(|user| !inside.contains(&llvm::parent(user))) {
                let version = (round.blocks[&llvm::parent(original)], round.value(original));
                self.repair_uses(original, vec![version], &reached, &mut operands, &mut joins);
            }
        }
        self.bereft.extend(joins);
        let joins = self.remove_and_repair(&[]);
        self.remove_trivial_phis(&joins);
        body.iter().map(|block| round.blocks[block]).collect()
    }

    /// The copies still have the operands of their originals, and phis have none.
    fn copy_round(&mut self, body: &[BasicBlock]) -> Round {
        let mut round = Round { blocks: HashMap::new(), values: HashMap::new() };
        for &block in body {
            let copy = llvm::insert_block(self.context, body[0], UNNAMED);
            round.blocks.insert(block, copy);
            if block != body[0] {
                round.values.insert(llvm::block_as_value(block), llvm::block_as_value(copy));
            }
            self.build_at_end(copy);
            for original in llvm::instructions(block) {
                let copy = match llvm::opcode(original) {
                    opcode::PHI => llvm::build_phi(self.builder, llvm::type_of(original), UNNAMED),
                    _ => self.build_copy(original, |_, operand| operand),
                };
                round.values.insert(original, copy);
            }
        }
        round
    }
}

/// Gives an instruction's copy its own operands.
fn connect(original: Value, header: BasicBlock, round: &Round) {
    let copy = round.value(original);
    if llvm::opcode(original) != opcode::PHI {
        let slots = (0..llvm::operand_count(copy) as u32).filter_map(|slot| Some((slot, llvm::operand(copy, slot)?)));
        return slots.for_each(|(slot, operand)| llvm::set_operand(copy, slot, round.value(operand)));
    }
    let entries = match llvm::parent(original) == header {
        true => llvm::entries(original).filter(|(_, from)| !round.blocks.contains_key(from)).collect(),
        false => round.entries(original),
    };
    entries.into_iter().for_each(|(input, from)| llvm::add_entry(copy, input, from));
}
