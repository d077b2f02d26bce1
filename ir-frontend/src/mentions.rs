//! The symbols that are named outside LLVM's lists of uses: in metadata, in assembly, and in the text of attributes.

use hashbrown::HashSet;

use crate::llvm::codes::{attribute_index, metadata_kind, opcode, value_kind};
use crate::llvm::{self, Value};
use crate::restraints::tables::{NAMING_STRINGS, has_name};

/// Named metadata that describes the compiler, in words that name nothing.
const PROSE: &str = "llvm.ident llvm.commandline";

#[derive(Clone)]
pub(crate) struct Mentions {
    module: llvm::Module,
    /// The metadata and the constants that have been searched.
    seen: HashSet<Value>,
    read: HashSet<llvm::Attribute>,
    pub symbols: HashSet<Value>,
}

impl Mentions {
    /// Those outside the bodies of functions.
    pub fn in_heads(module: llvm::Module) -> Self {
        let mut found = Self { module, seen: HashSet::new(), read: HashSet::new(), symbols: HashSet::new() };
        found.in_text(&llvm::bytes(|len| llvm::module_assembly(module, len)));
        for (name, nodes) in llvm::named_metadata(module) {
            nodes.into_iter().filter(|_| !has_name(PROSE, &name)).for_each(|node| found.in_metadata(node));
        }
        for symbol in llvm::functions(module).chain(llvm::globals(module)) {
            llvm::attachments(symbol).into_iter().for_each(|(_, node)| found.in_attachment(node));
        }
        llvm::functions(module).for_each(|function| found.in_attributes(function));
        found
    }

    /// Those anywhere in a module.
    pub fn everywhere(module: llvm::Module) -> Self {
        let mut found = Self::in_heads(module);
        for instruction in llvm::functions(module).flat_map(llvm::blocks).flat_map(llvm::instructions) {
            if matches!(llvm::opcode(instruction), opcode::CALL | opcode::INVOKE | opcode::CALL_BR) {
                found.in_call(instruction);
            }
        }
        found
    }

    pub fn in_call(&mut self, call: Value) {
        let callee = llvm::called_value(call);
        if llvm::value_kind(callee) == value_kind::INLINE_ASM {
            self.in_text(&llvm::bytes(|len| llvm::assembly_text(callee, len)));
        }
        self.in_attributes(call);
    }

    pub fn in_attachment(&mut self, node: llvm::Metadata) {
        self.in_metadata(llvm::metadata_as_value(llvm::module_context(self.module), node));
    }

    fn in_attributes(&mut self, holder: Value) {
        for attribute in llvm::attributes_at(holder, attribute_index::FUNCTION) {
            if llvm::is_string_attribute(attribute) != 0
                && self.read.insert(attribute)
                && has_name(NAMING_STRINGS, &llvm::bytes(|len| llvm::attribute_key(attribute, len)))
            {
                self.in_text(&llvm::bytes(|len| llvm::attribute_text(attribute, len)));
            }
        }
    }

    /// Debug information is not entered: it copes with the loss of what it names.
    fn in_metadata(&mut self, node: Value) {
        let mut pending = vec![node];
        while let Some(value) = pending.pop() {
            match llvm::value_kind(value) {
                _ if !self.seen.insert(value) => {}
                value_kind::FUNCTION | value_kind::GLOBAL_VARIABLE => _ = self.symbols.insert(value),
                value_kind::METADATA_AS_VALUE => match llvm::metadata_kind(llvm::value_as_metadata(value)) {
                    metadata_kind::MD_TUPLE | metadata_kind::CONSTANT_AS_METADATA => {
                        pending.extend(llvm::operands(value))
                    }
                    metadata_kind::MD_STRING => self.in_text(&llvm::bytes(|len| llvm::metadata_text(value, len))),
                    _ => {}
                },
                value_kind::BASIC_BLOCK | value_kind::ARGUMENT => {}
                _ => pending.extend(llvm::operands(value)),
            }
        }
    }

    /// Any word may be a symbol, perhaps behind the prefix that an object format gives it.
    fn in_text(&mut self, text: &[u8]) {
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte) || !byte.is_ascii();
        let quoted = text.split(|&byte| byte == b'"');
        for word in text.split(|byte| !is_in_name(byte)).chain(quoted).filter(|word| !word.is_empty()) {
            let word = word.strip_prefix(b"$$").or_else(|| word.strip_prefix(b"$")).unwrap_or(word);
            for name in ["", "_", ".L", "L"].into_iter().filter_map(|prefix| word.strip_prefix(prefix.as_bytes())) {
                let (start, len) = (name.as_ptr().cast(), name.len());
                let function = llvm::function_by_name(self.module, start, len);
                self.symbols.extend(function.or_else(|| llvm::global_by_name(self.module, start, len)));
            }
        }
    }
}
