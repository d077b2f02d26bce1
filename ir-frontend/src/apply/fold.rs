//! Moving instructions out of a join: into its predecessors, or up to a dominator.

use hashbrown::HashMap;

use super::Editor;
use crate::llvm::codes::opcode;
use crate::llvm::{self, BasicBlock, Value};
use crate::{Edge, Edit, Incoming, Val};

impl Editor<'_> {
    pub(super) fn move_instructions(&mut self, edits: &[Edit]) {
        for edit in edits {
            match *edit {
                Edit::Hoist(value, block) => {
                    self.hoist(self.handle(value), self.handle(self.ir[block].terminator()));
                }
                Edit::FoldIntoPhi(value, ref inputs) => self.fold_into_phi(value, inputs),
                _ => {}
            }
        }
    }

    fn hoist(&self, instruction: Value, terminator: Value) {
        let name = llvm::name(instruction);
        llvm::detach(instruction);
        self.build_before(terminator);
        llvm::insert(self.builder, instruction);
        llvm::set_name(instruction, &name);
        // Its own line may not be reached on every path from here.
        llvm::set_debug_location(instruction, llvm::debug_location(terminator));
    }

    fn fold_into_phi(&mut self, value: Val, inputs: &[(Edge, Incoming)]) {
        let (old, ty) = (self.handle(value), llvm::type_of(self.handle(value)));
        let mut results = HashMap::new();
        for (edge, input) in inputs {
            let from = self.handles.block(self.ir[*edge].from);
            let result = match *input {
                Incoming::Constant(ref constant) => self.materialize(constant, ty),
                Incoming::Operand(position) => operand_on_edge(old, position, from),
                Incoming::Computed => {
                    self.build_before(self.handle(self.ir[self.ir[*edge].from].terminator()));
                    let copy = self.build_copy(old, |position, _| operand_on_edge(old, position, from));
                    self.doom(copy);
                    copy
                }
            };
            results.insert(from, result);
        }
        // Any phi of the block lists the ways in, also those from blocks that are not reachable.
        let first = llvm::first_instruction(llvm::parent(old)).expect("validated to be a phi");
        let result = |from| results.get(&from).copied().unwrap_or_else(|| llvm::poison(ty));
        let entries: Vec<_> = llvm::entries(first).map(|(_, from)| (result(from), from)).collect();
        if entries.iter().all(|entry| entry.0 == entries[0].0) {
            llvm::replace_uses(old, entries[0].0);
        } else {
            let (phi, name) = (self.new_phi(first, ty, &entries), llvm::name(old));
            llvm::replace_uses(old, phi);
            llvm::set_name(old, b"");
            llvm::set_name(phi, &name);
            self.doom(phi);
        }
        self.doom(old);
        for &operand in self.ir.operands(value) {
            if self.ir[operand].kind.is_removable() {
                self.doom(self.handle(operand));
            }
        }
    }
}

/// An instruction's operand, or its input from a predecessor if it is a phi of the same block.
fn operand_on_edge(instruction: Value, position: u32, from: BasicBlock) -> Value {
    let operand = llvm::nth(instruction, position);
    let is_own_phi = llvm::is_instruction(operand)
        && llvm::opcode(operand) == opcode::PHI
        && llvm::parent(operand) == llvm::parent(instruction);
    let entry = is_own_phi.then(|| llvm::entries(operand).find(|entry| entry.1 == from)).flatten();
    entry.map_or(operand, |entry| entry.0)
}
