//! Moving allocations to the stack.

use ascribe_arith::Int;
use hashbrown::HashSet;

use super::Editor;
use crate::llvm::codes::{opcode, tail_kind, type_kind};
use crate::llvm::{self, UNNAMED, Value};
use crate::{Edit, Func};

impl Editor<'_> {
    /// Leaves the calls to be erased as unused. Those that are invokes lose their unwind edges first.
    pub(super) fn move_to_stack(&mut self, edits: &[Edit]) {
        for edit in edits {
            let Edit::MoveToStack(call, ref slot) = *edit else { continue };
            let allocation = self.handle(self.ir[call].value);
            self.build_on_entry(self.ir[call].caller);
            let (alloca, name) = (self.build_slot(slot.size.into(), slot.align), llvm::name(allocation));
            llvm::set_name(allocation, b"");
            llvm::set_name(alloca, &name);
            llvm::replace_uses(allocation, alloca);
            if slot.zeroed {
                self.build_before(allocation);
                let (zero, size) = (self.int(Int::zero(8)), self.int(Int::new(32, slot.size.into())));
                llvm::build_memset(self.builder, alloca, zero, size, 1 << slot.align);
            }
            clear_tail_markers(alloca);
            slot.frees.iter().chain([&call]).for_each(|&call| _ = self.doom(self.handle(self.ir[call].value)));
        }
    }

    /// Makes the builder insert ahead of all that a function does.
    pub(super) fn build_on_entry(&self, function: Func) {
        let first = self.ir.instructions(function).next().map(|first| self.handles.block(self.ir[first].block));
        llvm::position_ahead_of_records(self.builder, first.and_then(llvm::first_instruction).expect("it has a body"));
        llvm::set_builder_location(self.builder, None);
    }

    /// An `alloca` of so many bytes.
    pub(super) fn build_slot(&self, size: u64, align: u8) -> Value {
        let alloca = llvm::build_alloca(self.builder, llvm::array_type(llvm::int_type(self.context, 8), size), UNNAMED);
        llvm::set_alignment(alloca, 1 << align);
        alloca
    }
}

/// `tail` promises that the callee touches no `alloca` of its caller. The slot's address is never in memory, so only
/// the calls that are handed it can.
fn clear_tail_markers(slot: Value) {
    let (mut pending, mut seen) = (vec![slot], HashSet::new());
    while let Some(pointer) = pending.pop() {
        for user in llvm::users(pointer).filter(|&user| llvm::opcode(user) != opcode::LOAD && seen.insert(user)) {
            if llvm::opcode(user) == opcode::CALL && llvm::tail_kind(user) == tail_kind::TAIL {
                llvm::set_tail_kind(user, tail_kind::NONE);
            }
            pending.extend((llvm::type_kind(llvm::type_of(user)) == type_kind::POINTER).then_some(user));
        }
    }
}
