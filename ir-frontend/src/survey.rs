//! Questions about a module that are cheaper to answer than it is to lower.

use ascribe_framework::Key;

use crate::llvm::codes::{opcode, value_kind};
use crate::{Func, Module, llvm};

impl Module<'_> {
    /// The functions, in order, in which a phi with a number among its inputs is used once, by a binary operator of
    /// its own block.
    pub fn functions_with_constant_phi_operands(&self) -> Vec<Func> {
        let has_one = |function| llvm::blocks(function).flat_map(llvm::phis).any(is_constant_operand);
        let numbered = (0..).map(Func::from_index).zip(llvm::functions(self.raw));
        numbered.filter_map(|(function, handle)| has_one(handle).then_some(function)).collect()
    }
}

fn is_constant_operand(phi: llvm::Value) -> bool {
    let mut users = llvm::users(phi);
    let is_binary = |user| (opcode::ADD..=opcode::XOR).contains(&llvm::opcode(user));
    let is_number = |input| matches!(llvm::value_kind(input), value_kind::CONSTANT_INT | value_kind::CONSTANT_FP);
    users.next().is_some_and(|user| is_binary(user) && llvm::parent(user) == llvm::parent(phi))
        && users.next().is_none()
        && llvm::operands(phi).any(is_number)
}
