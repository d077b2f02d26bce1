//! Lowering and editing a few functions at a time.

use std::marker::PhantomData;

use crate::llvm::codes::{opcode, value_kind};
use crate::lower::{BATCH, BodyLowering};
use crate::{Edit, Error, Func, Ir, Module, apply, llvm};

/// A module of which a few functions at a time are lowered, without predicate copies, initializers, the
/// attributes of arguments or the distances of offsets.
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
    /// False if the latest lowering has found none on loads and stores that matters.
    #[doc(hidden)]
    pub fn accesses_have_metadata(&self) -> bool {
        self.lowered.as_ref().is_none_or(|(_, handles)| handles.accesses_have_metadata)
    }

    /// Two sets of tables, so that one can be read while the other is filled. Both must not hold the same function.
    ///
    /// `accesses_have_metadata` may be false only if it [was](Self::accesses_have_metadata), and edits are all that
    /// has changed the module since.
    #[doc(hidden)]
    pub fn bodies(&mut self, accesses_have_metadata: bool) -> [Bodies<'_>; 2] {
        self.lowered = None;
        let lowering = BodyLowering::new(self.raw, accesses_have_metadata);
        [lowering.clone(), lowering].map(|lowering| Bodies { module: self.raw, lowering, borrow: PhantomData })
    }
}

impl Bodies<'_> {
    /// The functions that have more than one block and may be rewritten, in the module's order.
    pub fn with_control_flow(&self) -> Vec<Func> {
        let (ir, handles) = (self.ir(), self.lowering.handles());
        let has_second_block = |function| llvm::blocks(handles.function(function)).nth(1).is_some();
        ir.functions().filter(|&function| ir[function].editable && has_second_block(function)).collect()
    }

    /// The module with only this function's body.
    pub fn lower(&mut self, function: Func) -> &Ir {
        self.lowering.forget();
        self.lowering.add(function);
        self.ir()
    }

    /// Lowers a batch of the next functions in place of the last, and returns them.
    pub fn lower_some(&mut self, functions: &mut impl Iterator<Item = Func>) -> Vec<Func> {
        self.lowering.forget();
        let (full, mut batch) = (self.ir().values().len() + BATCH, Vec::new());
        while let Some(function) = (self.ir().values().len() < full).then(|| functions.next()).flatten() {
            self.lowering.add(function);
            batch.push(function);
        }
        batch
    }

    /// The module with the bodies that were lowered last.
    pub fn ir(&self) -> &Ir {
        self.lowering.ir()
    }

    /// Applies edits to the instructions and blocks of the functions that were lowered last.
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
