//! Lowers LLVM's objects to an [`Ir`]. Nothing is deduced here, and what is not modelled gets the conservative kind.

mod attributes;
mod batches;
mod body;
mod call;
mod constant;
mod initial_pointers;
mod instruction;
mod operation;
mod parts;
mod restraints;
mod single;
mod symbol;
mod types;

use ascribe_framework::Key;
pub(crate) use attributes::{FUNCTION_FLAGS, VALUE_FLAGS};
pub(crate) use call::bundles;
use hashbrown::HashMap;
use rayon::ThreadPool;
pub(crate) use single::BodyLowering;

use crate::llvm::{self, BasicBlock as LlvmBlock, Value as LlvmValue};
use crate::mentions::Mentions;
use crate::{Block, Constant, Func, Ir, Place, Val};

/// How many values a batch of bodies has at least: few enough to stay in the cache.
pub(crate) const BATCH: usize = 3000;

/// LLVM's objects by our ids.
#[derive(Clone, Default)]
pub(crate) struct Handles {
    /// `None` for what exists only in the facts.
    pub values: Vec<Option<LlvmValue>>,
    pub blocks: Vec<LlvmBlock>,
    pub functions: Vec<LlvmValue>,
    /// Whether some load or store has metadata other than `!tbaa`, which says nothing to us. No edit gives one a new
    /// kind, so otherwise the lowering after the edits need not ask each again.
    pub accesses_have_metadata: bool,
}

impl Handles {
    pub fn get(&self, value: Val) -> Option<LlvmValue> {
        self.values.get(value.index() as usize).copied().flatten()
    }

    pub fn block(&self, block: Block) -> LlvmBlock {
        self.blocks[block.index() as usize]
    }

    pub fn function(&self, function: Func) -> LlvmValue {
        self.functions[function.index() as usize]
    }

    fn set(&mut self, value: Val, handle: LlvmValue) {
        let index = value.index() as usize;
        if index >= self.values.len() {
            self.values.resize(index + 1, None);
        }
        self.values[index] = Some(handle);
    }
}

#[derive(Clone)]
struct Lowering {
    ir: Ir,
    handles: Handles,
    module: llvm::Module,
    for_facts: bool,
    types: types::Types,
    attributes: attributes::Reader,
    restraints: restraints::Lookup,
    /// Looked for only when the module is lowered for facts.
    mentions: Option<Mentions>,
    /// Constants, which all functions share.
    constants: HashMap<LlvmValue, Val>,
    /// Those that have come since the heads, or since they were last forgotten.
    new_constants: Vec<(LlvmValue, Val)>,
    /// The arguments and instructions of the current function.
    locals: HashMap<LlvmValue, Val>,
    /// The instruction before the current one, which most operands are.
    previous: Option<(LlvmValue, Val)>,
    /// The metadata of the current instruction.
    attached: llvm::Attachments,
    /// By function, how a call of it is lowered.
    builtins: Vec<Option<operation::Builtin>>,
}

/// How many rows the global variables and the heads of functions take.
#[derive(Clone, Copy)]
struct Heads {
    values: usize,
    constants: usize,
}

impl Lowering {
    /// Lowers global variables and the heads of functions.
    fn with_heads(module: llvm::Module, for_facts: bool) -> Self {
        let layout = llvm::data_layout(module);
        let mut lowering = Self {
            ir: Ir { big_endian: llvm::byte_order(layout) == 0, attributes: vec![Default::default()], ..Ir::default() },
            handles: Handles::default(),
            module,
            for_facts,
            types: types::Types::new(module),
            attributes: attributes::Reader::new(llvm::module_context(module)),
            restraints: restraints::Lookup::new(llvm::module_context(module)),
            mentions: for_facts.then(|| Mentions::in_heads(module)),
            constants: HashMap::new(),
            new_constants: Vec::new(),
            locals: HashMap::new(),
            previous: None,
            attached: llvm::Attachments::new(),
            builtins: Vec::new(),
        };
        lowering.ir.stack_space = types::address_space(module, b'A');
        lowering.ir.add_point(Place::Always);
        lowering.symbols();
        lowering.new_constants.clear();
        lowering
    }

    fn end_of_heads(&self) -> Heads {
        Heads { values: self.ir.values.len(), constants: self.ir.constants.len() }
    }

    /// Drops the values of the bodies so far, with their operands and the constants that came with them.
    fn forget_values(&mut self, heads: Heads) {
        self.new_constants.drain(..).for_each(|(handle, _)| _ = self.constants.remove(&handle));
        for stated in self.ir.constants.drain(heads.constants..) {
            if let Constant::Number(number) = stated {
                self.ir.numbers.remove(&number);
            }
        }
        self.ir.values.truncate(heads.values);
        self.handles.values.truncate(heads.values);
        self.ir.operands.clear();
        self.ir.edge_lists.clear();
        self.locals.clear();
    }
}

pub(crate) fn lower(module: llvm::Module, pool: Option<&ThreadPool>) -> (Ir, Handles) {
    let mut lowering = Lowering::with_heads(module, true);
    lowering.bodies(pool);
    lowering.ir.functions.iter_mut().for_each(|function| function.exact &= function.has_body());
    lowering.settle_restraints();
    lowering.split_aggregates();
    lowering.ir.pointer_types = lowering.types.with_pointers;
    (lowering.ir, lowering.handles)
}
