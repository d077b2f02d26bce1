//! A function of another type in the place of an old one. The C API cannot change a type, nor the order of functions.

use super::Editor;
use super::signatures::{Parameter, Signature, returns};
use crate::Memory;
use crate::llvm::codes::{attribute_index, opcode, type_kind};
use crate::llvm::{self, Attribute, UNNAMED, Value};

/// The metadata of a call that describes its result.
const RESULT_METADATA: [&str; 10] = [
    "range",
    "nonnull",
    "noundef",
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
    "nofpclass",
    "fpmath",
    "noalias.addrspace",
    "heapallocsite",
];

/// How attributes and metadata carry over to the new function and its calls.
struct Carry {
    /// The new position of each old parameter that stays.
    positions: Vec<Option<u32>>,
    loses_result: bool,
    /// Whether a pointer that the function used to load is now an argument.
    gains_pointer: bool,
    stale_metadata: Vec<u32>,
    returned: u32,
    memory: u32,
    allocsize: u32,
}

impl Editor<'_> {
    pub(super) fn rebuild_function(&mut self, module: llvm::Module, old: Value, signature: &Signature) {
        let (mut types, mut carry) = (Vec::new(), Carry::new(self.context, signature.loses_result));
        for (fate, parameter) in signature.parameters.iter().zip(llvm::parameters(old)) {
            carry.positions.push(matches!(fate, Parameter::Stays).then_some(types.len() as u32));
            let Parameter::Becomes(fields) = fate else {
                types.push(llvm::type_of(parameter));
                continue;
            };
            for ty in fields.iter().map(|field| llvm::type_of(field.load)) {
                carry.gains_pointer |= llvm::type_kind(ty) == type_kind::POINTER;
                types.push(ty);
            }
        }
        let result = if signature.loses_result {
            llvm::void_type(self.context)
        } else {
            llvm::return_type(llvm::value_type(old))
        };
        let new =
            llvm::add_function(module, UNNAMED, llvm::function_type(result, types.as_ptr(), types.len() as u32, 0));
        copy_properties(old, new, &carry);
        carry.attributes(self.context, old, new);
        for call in llvm::users(old).collect::<Vec<_>>() {
            self.redirect_call(call, new, signature, &carry);
        }
        self.move_body(old, new, signature);
        // Only metadata still names it.
        llvm::replace_uses(old, new);
        let name = llvm::name(old);
        llvm::delete_function(old);
        llvm::set_name(new, &name);
    }

    fn redirect_call(&mut self, old: Value, callee: Value, signature: &Signature, carry: &Carry) {
        let mut arguments = Vec::new();
        self.build_before(old);
        for (fate, argument) in signature.parameters.iter().zip(llvm::operands(old)) {
            match fate {
                Parameter::Stays => arguments.push(argument),
                Parameter::Becomes(fields) => arguments.extend(fields.iter().map(|field| {
                    self.build_field_load(
                        argument,
                        field.offset,
                        llvm::type_of(field.load),
                        llvm::alignment(field.load),
                    )
                })),
            }
        }
        let is_invoke = llvm::opcode(old) == opcode::INVOKE;
        let successors = is_invoke.then(|| [0, 1].map(|position| llvm::successor(old, position)));
        let new = self.build_call_with(old, llvm::value_type(callee), callee, &arguments, successors);
        if !is_invoke {
            llvm::set_tail_kind(new, llvm::tail_kind(old));
        }
        carry.attributes(self.context, old, new);
        self.copy_details(old, new, |kind| !carry.stale_metadata.contains(&kind));
        if signature.loses_result { self.discard(old) } else { self.supersede(old, new) }
    }

    /// Erases a call that only debug records may still name.
    fn discard(&mut self, call: Value) {
        llvm::replace_uses(call, llvm::poison(llvm::type_of(call)));
        self.erase(call);
    }

    fn move_body(&mut self, old: Value, new: Value, signature: &Signature) {
        for block in llvm::blocks(old).collect::<Vec<_>>() {
            llvm::detach_block(block);
            llvm::adopt_block(new, block);
        }
        let mut fresh = llvm::parameters(new);
        for (fate, parameter) in signature.parameters.iter().zip(llvm::parameters(old)) {
            let name = llvm::name(parameter);
            let mut hand_over = |value, suffix: String| {
                let heir = fresh.next().expect("the type has a parameter for each");
                llvm::replace_uses(value, heir);
                if !name.is_empty() {
                    llvm::set_name(heir, &[&name, suffix.as_bytes()].concat());
                }
            };
            let Parameter::Becomes(fields) = fate else {
                hand_over(parameter, String::new());
                continue;
            };
            for &field in fields {
                hand_over(field.load, format!(".{}", field.offset));
                self.erase_field(field);
            }
            llvm::replace_uses(parameter, llvm::poison(llvm::type_of(parameter)));
        }
        for ret in returns(new).filter(|_| signature.loses_result).collect::<Vec<_>>() {
            self.build_before(ret);
            llvm::build_return_void(self.builder);
            self.erase(ret);
        }
    }
}

/// A function whose type may change is local and has neither a section nor prologue data.
fn copy_properties(old: Value, new: Value, carry: &Carry) {
    llvm::set_linkage(new, llvm::linkage(old));
    llvm::set_unnamed_address(new, llvm::unnamed_address(old));
    llvm::set_calling_convention(new, llvm::calling_convention(old));
    llvm::set_alignment(new, llvm::alignment(old));
    llvm::set_comdat(new, llvm::comdat(old));
    // Setting the name may move the table that LLVM's own copy is in.
    if let Ok(collector) = std::ffi::CString::new(llvm::c_bytes(llvm::collector(old)))
        && !collector.is_empty()
    {
        llvm::set_collector(new, collector.as_ptr());
    }
    if llvm::has_personality(old) != 0 {
        llvm::set_personality(new, llvm::personality(old));
    }
    if llvm::has_prefix(old) != 0 {
        llvm::set_prefix(new, llvm::prefix(old));
    }
    for (kind, node) in llvm::attachments(old).into_iter().filter(|(kind, _)| !carry.stale_metadata.contains(kind)) {
        llvm::add_global_metadata(new, kind, node);
    }
}

impl Carry {
    fn new(context: llvm::Context, loses_result: bool) -> Self {
        let stale = RESULT_METADATA.into_iter().filter(|_| loses_result).chain(["callback"]);
        let stale_metadata = stale.map(|name| llvm::metadata_id(context, name)).collect();
        let [returned, memory, allocsize] = ["returned", "memory", "allocsize"].map(llvm::attribute_id);
        Self { positions: Vec::new(), loses_result, gains_pointer: false, stale_metadata, returned, memory, allocsize }
    }

    /// Copies those of a function or a call that still hold.
    fn attributes(&self, context: llvm::Context, old: Value, new: Value) {
        let result = (!self.loses_result).then_some((attribute_index::RETURN, attribute_index::RETURN));
        let parameters = (1..).zip(&self.positions).filter_map(|(from, &to)| Some((from, to? + 1)));
        for (from, to) in parameters.chain(result).chain([(attribute_index::FUNCTION, attribute_index::FUNCTION)]) {
            let updated = llvm::attributes_at(old, from).filter_map(|attribute| self.updated(context, attribute));
            updated.for_each(|attribute| llvm::add_attribute_at(new, to, attribute));
        }
    }

    fn updated(&self, context: llvm::Context, attribute: Attribute) -> Option<Attribute> {
        if llvm::is_string_attribute(attribute) != 0 {
            let key = llvm::bytes(|len| llvm::attribute_key(attribute, len));
            return (key != b"vector-function-abi-variant").then_some(attribute);
        }
        let kind = llvm::attribute_kind(attribute);
        let value = if kind == self.memory && self.gains_pointer {
            let stated = Memory::from_bits_retain(llvm::attribute_value(attribute) as u16);
            (stated | Memory::ARGUMENT.only((stated & (Memory::OTHER | Memory::ERRNO)).ways())).bits().into()
        } else if kind == self.allocsize && !self.loses_result {
            // It packs two positions, with all ones for no second.
            let moved = |half: u32| self.positions.get(half as usize).copied().unwrap_or(Some(half)).map(u64::from);
            let both = llvm::attribute_value(attribute);
            moved((both >> 32) as u32)? << 32 | moved(both as u32)?
        } else {
            return (!self.loses_result || kind != self.returned && kind != self.allocsize).then_some(attribute);
        };
        Some(llvm::create_attribute(context, kind, value))
    }
}
