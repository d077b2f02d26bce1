//! Lowers one batch of bodies after another into the same tables.

use ascribe_framework::Key;

use super::{Handles, Heads, Lowering};
use crate::{Func, Ir, Span, llvm};

#[derive(Clone)]
pub(crate) struct BodyLowering {
    lowering: Lowering,
    current: Vec<Func>,
    heads: Heads,
    /// How many points the heads have.
    points: usize,
}

impl BodyLowering {
    pub fn new(module: llvm::Module, accesses_have_metadata: bool) -> Self {
        let mut lowering = Lowering::with_heads(module, false);
        lowering.handles.accesses_have_metadata = accesses_have_metadata;
        lowering.ir.functions.iter_mut().for_each(|function| function.exact = false);
        Self { heads: lowering.end_of_heads(), points: lowering.ir.points.len(), lowering, current: Vec::new() }
    }

    pub fn ir(&self) -> &Ir {
        &self.lowering.ir
    }

    pub fn handles(&self) -> &Handles {
        &self.lowering.handles
    }

    pub fn add(&mut self, function: Func) {
        if llvm::is_declaration(self.lowering.handles.function(function)) == 0 {
            self.lowering.body(function);
            self.current.push(function);
        }
    }

    /// Drops the current bodies, and the constants that came with them.
    pub fn forget(&mut self) {
        self.lowering.forget_values(self.heads);
        let Lowering { ir, handles, .. } = &mut self.lowering;
        self.current.drain(..).for_each(|function| ir.functions[function.index() as usize].blocks = Span::default());
        ir.points.truncate(self.points);
        ir.blocks.clear();
        ir.edges.clear();
        ir.calls.clear();
        ir.cases.clear();
        handles.blocks.clear();
    }
}
