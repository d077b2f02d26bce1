//! The one place where a module changes.

mod addresses;
mod attributes;
mod build;
mod calls;
mod checks;
mod control;
mod fields;
mod fold;
mod peel;
mod rebuild;
mod records;
mod signatures;
mod ssa;
mod stack;
mod thread;
mod tidy;
mod unused;
mod validate;
mod values;
mod weights;

use ascribe_framework::Key;
pub(crate) use checks::instrument;
use hashbrown::HashSet;
pub use peel::{PeeledCalls, Peeling};

use crate::lower::Handles;
use crate::{Edit, Error, Func, Ir, Val, llvm};

struct Editor<'a> {
    ir: &'a Ir,
    handles: &'a Handles,
    context: llvm::Context,
    builder: llvm::Builder,
    debug_builder: llvm::DIBuilder,
    /// The instructions to erase if only each other use them, in a fixed order. Those not in `doomed` are gone.
    to_erase: Vec<llvm::Value>,
    doomed: HashSet<llvm::Value>,
    /// The functions whose control flow has changed.
    reshaped: Vec<Func>,
    /// The blocks that may have lost a predecessor.
    bereft: Vec<llvm::BasicBlock>,
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        llvm::dispose_builder(self.builder);
        llvm::dispose_debug_builder(self.debug_builder);
    }
}

/// Applies edits in phases, so that none uses a handle that an earlier one has erased.
pub(crate) fn apply(module: llvm::Module, ir: &Ir, handles: &Handles, edits: &[Edit]) -> Result<(), Error> {
    if let Some(edit) = edits.iter().find(|edit| !validate::fits(ir, handles, edit)).or_else(|| validate::clash(edits))
    {
        return Err(Error::BadEdit(format!("{edit:?}")));
    }
    let mut editor = Editor::new(module, ir, handles);
    let delicate_callers = editor.delicate_callers();
    editor.write_attributes(edits);
    editor.replace_values(edits);
    editor.move_instructions(edits);
    editor.move_to_stack(edits);
    let privatized = editor.load_fields_on_entry(edits);
    editor.thread_jumps(edits);
    editor.change_terminators(edits);
    editor.remove_unreachable_blocks();
    editor.empty_dead_functions(edits);
    let signatures = editor.plan_signatures(edits, privatized);
    editor.erase_unused();
    editor.repair_direct_calls(delicate_callers);
    editor.keep_addresses_apart(module, edits);
    editor.change_signatures(module, signatures);
    editor.remove_dead_functions(edits);
    Ok(())
}

impl<'a> Editor<'a> {
    fn new(module: llvm::Module, ir: &'a Ir, handles: &'a Handles) -> Self {
        let context = llvm::module_context(module);
        let (builder, debug_builder) = (llvm::create_builder(context), llvm::create_debug_builder(module));
        let (to_erase, doomed, reshaped, bereft) = Default::default();
        Self { ir, handles, context, builder, debug_builder, to_erase, doomed, reshaped, bereft }
    }

    fn handle(&self, value: Val) -> llvm::Value {
        self.handles.get(value).unwrap_or_else(|| unreachable!("validated, but v{} has no handle", value.index()))
    }
}
