//! Lowering and editing one function at a time.

use std::marker::PhantomData;

use crate::llvm::codes::{opcode, value_kind};
use crate::lower::BodyLowering;
use crate::{Edit, Error, Func, Ir, Module, apply, llvm};

/// A module of which one function at a time is lowered, without predicate copies or initializers.
///
/// For a rewrite that looks at no other body, this is quicker than lowering all of them first: the tables stay small,
/// and LLVM's objects are still in the cache when they are edited.
#[doc(hidden)]
pub struct Bodies<'m> {
    module: llvm::Module,
    pub(crate) lowering: BodyLowering,
    borrow: PhantomData<&'m mut ()>,
}

impl Module<'_> {
    /// Starts to work on one function at a time.
    #[doc(hidden)]
    pub fn bodies(&mut self) -> Bodies<'_> {
        self.lowered = None;
        Bodies { module: self.raw, lowering: BodyLowering::new(self.raw), borrow: PhantomData }
    }
}

impl Bodies<'_> {
    /// The functions whose bodies may be rewritten, in the module's order.
    pub fn editable(&self) -> Vec<Func> {
        let ir = self.lowering.ir();
        ir.functions().filter(|&function| ir[function].editable).collect()
    }

    /// The module with only this function's body. It is lowered again only if it has been edited or replaced since.
    pub fn lower(&mut self, function: Func) -> &Ir {
        self.lowering.lower(function);
        self.lowering.ir()
    }

    /// Applies edits to the instructions and blocks of the function that was lowered last.
    pub fn apply(&mut self, edits: &[Edit]) -> Result<(), Error> {
        if edits.is_empty() {
            return Ok(());
        }
        // The heads of functions and variables are lowered only once.
        let changes_head =
            |edit: &&Edit| matches!(edit, Edit::Add(..) | Edit::MarkConstant(_) | Edit::RemoveFunction(_));
        if let Some(edit) = edits.iter().find(changes_head) {
            return Err(Error::BadEdit(format!("{edit:?}")));
        }
        apply::apply(self.module, self.lowering.ir(), self.lowering.handles(), edits)?;
        self.lowering.forget();
        Ok(())
    }

    /// Whether a function has a phi with a number among its inputs that is used once, by a binary operator of its own
    /// block. This takes no lowering.
    pub fn has_constant_phi_operand(&self, function: Func) -> bool {
        llvm::blocks(self.lowering.handles().function(function)).flat_map(llvm::phis).any(is_constant_operand)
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
