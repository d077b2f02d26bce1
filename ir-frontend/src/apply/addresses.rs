//! Keeping the addresses of emptied functions apart.
//!
//! LLVM emits no bytes for a body that is only `unreachable`, so the function would compare equal to the next one.

use std::collections::BTreeSet;
use std::ptr::null;

use super::Editor;
use crate::llvm::codes::opcode;
use crate::llvm::{self, UNNAMED, Value};
use crate::{Edit, Func};

impl Editor<'_> {
    /// Adds a trap to each function that the edits have left without code, if its address may be compared.
    pub(super) fn keep_addresses_apart(&self, module: llvm::Module, edits: &[Edit]) {
        let shortened: BTreeSet<Func> = edits
            .iter()
            .filter_map(|edit| match *edit {
                Edit::RemoveFunction(function) => Some(function),
                Edit::Unreachable(value) => self.ir.function_of(value),
                Edit::RemoveEdge(edge) => Some(self.ir[self.ir[edge].from].function),
                _ => None,
            })
            .collect();
        for function in shortened.into_iter().map(|function| self.handles.function(function)) {
            let instructions = || llvm::blocks(function).flat_map(llvm::instructions);
            let is_free = |code| matches!(code, opcode::BR | opcode::ALLOCA | opcode::UNREACHABLE);
            if instructions().map(llvm::opcode).all(is_free) && is_address_taken(function) {
                let ends: Vec<_> = instructions().filter(|&end| llvm::opcode(end) == opcode::UNREACHABLE).collect();
                ends.into_iter().for_each(|end| self.trap_before(module, end));
            }
        }
    }

    fn trap_before(&self, module: llvm::Module, end: Value) {
        let (name, ty) = (c"llvm.trap".as_ptr(), llvm::function_type(llvm::void_type(self.context), null(), 0, 0));
        let trap = llvm::named_function(module, name).unwrap_or_else(|| llvm::add_function(module, name, ty));
        self.build_before(end);
        llvm::build_call(self.builder, ty, trap, null(), 0, null(), 0, UNNAMED);
    }
}

fn is_address_taken(function: Value) -> bool {
    let only_calls = |user| {
        matches!(llvm::opcode(user), opcode::CALL | opcode::INVOKE)
            && llvm::operands(user).take(llvm::argument_count(user) as usize).all(|argument| argument != function)
    };
    !llvm::users(function).all(only_calls)
}
