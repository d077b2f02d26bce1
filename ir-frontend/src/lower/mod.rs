//! Lowers LLVM's objects to an [`Ir`]. Nothing is deduced here, and what is not modelled gets the conservative kind.

mod attributes;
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
pub(crate) use single::BodyLowering;

use crate::llvm::{self, BasicBlock as LlvmBlock, Value as LlvmValue};
use crate::mentions::Mentions;
use crate::predicates::Splitter;
use crate::{Block, Func, Ir, Place, Val};

/// About how many values a block of C comes to.
const VALUES_PER_BLOCK: usize = 7;

/// LLVM's objects by our ids.
#[derive(Clone, Default)]
pub(crate) struct Handles {
    /// `None` for what exists only in the facts.
    pub values: Vec<Option<LlvmValue>>,
    pub blocks: Vec<LlvmBlock>,
    pub functions: Vec<LlvmValue>,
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
    /// The arguments and instructions of the current function.
    locals: HashMap<LlvmValue, Val>,
    /// The instruction before the current one, which most operands are.
    previous: Option<(LlvmValue, Val)>,
    /// The metadata of the current instruction.
    attached: llvm::Attachments,
    /// By function, how a call of it is lowered.
    builtins: Vec<Option<operation::Builtin>>,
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
            locals: HashMap::new(),
            previous: None,
            attached: llvm::Attachments::new(),
            builtins: Vec::new(),
        };
        lowering.ir.stack_space = types::address_space(module, b'A');
        lowering.ir.add_point(Place::Always);
        lowering.symbols();
        lowering
    }
}

pub(crate) fn lower(module: llvm::Module) -> (Ir, Handles) {
    let mut lowering = Lowering::with_heads(module, true);
    let mut splitter = Splitter::default();
    // Growing the largest table step by step would copy it, and take fresh pages each time.
    lowering.ir.values.reserve(VALUES_PER_BLOCK * llvm::functions(module).flat_map(llvm::blocks).count());
    for function in lowering.ir.functions() {
        if llvm::is_declaration(lowering.handles.function(function)) == 0 {
            let blocks = lowering.body(function);
            splitter.split(&mut lowering.ir, &blocks);
        } else {
            lowering.ir.functions[function.index() as usize].exact = false;
        }
    }
    lowering.settle_restraints();
    lowering.split_aggregates();
    lowering.ir.pointer_types = lowering.types.with_pointers;
    (lowering.ir, lowering.handles)
}
