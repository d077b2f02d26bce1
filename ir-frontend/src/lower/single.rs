//! Lowers one batch of bodies after another into the same tables.

use ascribe_framework::Key;

use super::{Handles, Lowering};
use crate::{Func, Ir, Kind, Span, Val, llvm};

#[derive(Clone)]
pub(crate) struct BodyLowering {
    lowering: Lowering,
    current: Vec<Func>,
    /// How many values, constants and points the heads of functions and variables take.
    heads: (usize, usize, usize),
}

impl BodyLowering {
    pub fn new(module: llvm::Module) -> Self {
        let mut lowering = Lowering::with_heads(module, false);
        let ir = &mut lowering.ir;
        ir.functions.iter_mut().for_each(|function| function.exact = false);
        Self { heads: (ir.values.len(), ir.constants.len(), ir.points.len()), lowering, current: Vec::new() }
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
        let (Lowering { ir, handles, constants, .. }, (values, pooled, points)) = (&mut self.lowering, self.heads);
        for value in
            Span::new(values, ir.values.len()).ids::<Val>().filter(|&value| matches!(ir[value].kind, Kind::Constant(_)))
        {
            handles.get(value).and_then(|handle| constants.remove(&handle));
        }
        self.current.drain(..).for_each(|function| ir.functions[function.index() as usize].blocks = Span::default());
        ir.values.truncate(values);
        ir.constants.truncate(pooled);
        ir.points.truncate(points);
        ir.numbers = Default::default();
        ir.blocks.clear();
        ir.edges.clear();
        ir.edge_lists.clear();
        ir.calls.clear();
        ir.cases.clear();
        ir.operands.clear();
        handles.values.truncate(values);
        handles.blocks.clear();
    }
}
