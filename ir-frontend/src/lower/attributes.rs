//! Reads attributes and the metadata that works like them.

use ascribe_arith::{FloatClasses, Int};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Lowering;
use crate::llvm::codes::attribute_index;
use crate::llvm::{self, Attribute};
use crate::{
    Allocator, Captures, FunctionAttributes, FunctionFlags, Memory, ReadWrite, Type, ValueAttributes, ValueFlags,
};

pub(crate) const FUNCTION_FLAGS: &[(&str, FunctionFlags)] = &[
    ("nounwind", FunctionFlags::NOUNWIND),
    ("nosync", FunctionFlags::NOSYNC),
    ("nofree", FunctionFlags::NOFREE),
    ("norecurse", FunctionFlags::NORECURSE),
    ("willreturn", FunctionFlags::WILLRETURN),
    ("noreturn", FunctionFlags::NORETURN),
    ("mustprogress", FunctionFlags::MUSTPROGRESS),
    ("nocallback", FunctionFlags::NOCALLBACK),
    ("convergent", FunctionFlags::CONVERGENT),
    ("noduplicate", FunctionFlags::NODUPLICATE),
    ("returns_twice", FunctionFlags::RETURNS_TWICE),
    ("null_pointer_is_valid", FunctionFlags::NULL_IS_VALID),
    ("optnone", FunctionFlags::OPTNONE),
    ("optsize", FunctionFlags::OPTSIZE),
    ("minsize", FunctionFlags::MINSIZE),
    ("naked", FunctionFlags::NAKED),
    ("nobuiltin", FunctionFlags::NOBUILTIN),
    ("builtin", FunctionFlags::BUILTIN),
    ("presplitcoroutine", FunctionFlags::PRESPLIT_COROUTINE),
    ("sanitize_memory", FunctionFlags::SANITIZE_MEMORY),
    ("strictfp", FunctionFlags::STRICTFP),
    ("nocreateundeforpoison", FunctionFlags::NOCREATEUNDEFORPOISON),
];

/// Those that one attribute stands for, so that edits can write them.
pub(crate) const VALUE_FLAGS: &[(&str, ValueFlags)] = &[
    ("nonnull", ValueFlags::NONNULL),
    ("noundef", ValueFlags::NOUNDEF),
    ("noalias", ValueFlags::NOALIAS),
    ("nofree", ValueFlags::NOFREE),
    ("returned", ValueFlags::RETURNED),
];

const READ_ONLY_FLAGS: &[(&str, ValueFlags)] = &[
    ("writable", ValueFlags::WRITABLE),
    ("byval", ValueFlags::BYVAL),
    ("inalloca", ValueFlags::IN_ARGUMENT_MEMORY),
    ("preallocated", ValueFlags::IN_ARGUMENT_MEMORY),
    ("sret", ValueFlags::POINTS_TO_TYPE),
    ("byref", ValueFlags::POINTS_TO_TYPE),
    ("swifterror", ValueFlags::SWIFT_ERROR),
    ("allocptr", ValueFlags::ALLOC_POINTER),
    ("allocalign", ValueFlags::ALLOC_ALIGN),
    ("nest", ValueFlags::RESERVED),
    ("swiftself", ValueFlags::RESERVED),
    ("swiftasync", ValueFlags::RESERVED),
    ("immarg", ValueFlags::RESERVED),
];

const WITH_VALUES: &[&str] = &[
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
    "readnone",
    "readonly",
    "writeonly",
    "captures",
    "nofpclass",
    "range",
    "memory",
    "allockind",
    "allocsize",
];

const METADATA: [&str; 6] = ["nonnull", "noundef", "align", "dereferenceable", "dereferenceable_or_null", "range"];

#[derive(Clone, Copy, Default)]
struct Meaning {
    name: &'static str,
    function: FunctionFlags,
    value: ValueFlags,
}

#[derive(Clone)]
pub(super) struct Reader {
    /// By LLVM's kind number.
    meanings: Vec<Meaning>,
    metadata: [u32; METADATA.len()],
    /// LLVM keeps each attribute once, so lists of them repeat.
    lists: HashMap<SmallVec<[Attribute; 4]>, u32>,
    pairs: HashMap<(u32, u32), u32>,
}

impl Reader {
    pub fn new(context: llvm::Context) -> Self {
        let mut meanings = vec![Meaning::default(); 256];
        let id = |name| llvm::attribute_id(name) as usize;
        FUNCTION_FLAGS.iter().for_each(|&(name, flag)| meanings[id(name)].function = flag);
        VALUE_FLAGS.iter().chain(READ_ONLY_FLAGS).for_each(|&(name, flag)| meanings[id(name)].value = flag);
        WITH_VALUES.iter().for_each(|&name| meanings[id(name)].name = name);
        let metadata = METADATA.map(|name| llvm::metadata_id(context, name));
        Self { meanings, metadata, lists: HashMap::new(), pairs: HashMap::new() }
    }

    fn meaning(&self, attribute: Attribute) -> Meaning {
        let kind = (llvm::is_string_attribute(attribute) == 0).then(|| llvm::attribute_kind(attribute));
        kind.map_or_else(Meaning::default, |kind| self.meanings[kind as usize])
    }

    pub fn function(&self, holder: llvm::Value) -> FunctionAttributes {
        let mut declared = FunctionAttributes { flags: FunctionFlags::empty(), memory: Memory::all() };
        for attribute in llvm::attributes_at(holder, attribute_index::FUNCTION) {
            let meaning = self.meaning(attribute);
            declared.flags |= meaning.function;
            if llvm::is_string_attribute(attribute) != 0 && !llvm::is_instruction(holder) {
                let is_marked = llvm::bytes(|len| llvm::attribute_key(attribute, len)).starts_with(b"no-builtin");
                declared.flags |= if is_marked { FunctionFlags::NO_BUILTINS } else { FunctionFlags::empty() };
            }
            if meaning.name == "memory" {
                declared.memory = Memory::from_bits_truncate(llvm::attribute_value(attribute) as u16);
            }
        }
        declared
    }

    pub fn allocator(&self, function: llvm::Value) -> Option<Allocator> {
        let value = |name| {
            let mut all = llvm::attributes_at(function, attribute_index::FUNCTION);
            all.find(|&attribute| self.meaning(attribute).name == name).map(llvm::attribute_value)
        };
        let (kind, key) = (value("allockind")?, "alloc-family");
        let family = llvm::string_attribute(function, attribute_index::FUNCTION, key.as_ptr().cast(), key.len() as u32);
        // The bits of `AllocFnKind`; `allocsize` packs two parameters, with all ones for no second.
        Some(Allocator {
            allocates: kind & 1 != 0,
            frees: kind & 4 != 0,
            uninitialized: kind & 8 != 0,
            zeroed: kind & 16 != 0,
            size: value("allocsize")
                .map(|both| ((both >> 32) as u32, Some(both as u32).filter(|&count| count != u32::MAX))),
            family: family.map(|family| llvm::bytes(|len| llvm::attribute_text(family, len))).unwrap_or_default(),
        })
    }
}

impl Lowering {
    /// The attributes of a function's or a call's result (index zero) or parameter, as a place in the pool.
    pub(super) fn value_attributes(&mut self, holder: llvm::Value, index: u32) -> u32 {
        let list: SmallVec<[_; 4]> = llvm::attributes_at(holder, index).collect();
        if list.is_empty() {
            return 0;
        }
        if let Some(&known) = self.attributes.lists.get(&list) {
            return known;
        }
        let mut declared = ValueAttributes::default();
        for &attribute in &list {
            let (meaning, value) = (self.attributes.meaning(attribute), || llvm::attribute_value(attribute));
            declared.flags |= meaning.value;
            if meaning.value.intersects(ValueFlags::ABI_MEMORY | ValueFlags::POINTS_TO_TYPE) {
                let size = self.types.access_size(llvm::attribute_type(attribute));
                declared.dereferenceable = declared.dereferenceable.max(size.into());
            }
            match meaning.name {
                "readnone" => declared.access = ReadWrite::empty(),
                "readonly" => declared.access &= ReadWrite::READ,
                "writeonly" => declared.access &= ReadWrite::WRITE,
                "captures" => declared.captures = Captures::from_bits_retain(value() as u8 | value() as u8 >> 4),
                "nofpclass" => declared.float_classes = FloatClasses::from_bits_truncate(value() as _).complement(),
                "range" => declared.ranges.extend(range_of(llvm::module_context(self.module), attribute)),
                "" => {}
                name => set_number(&mut declared, name, value()),
            }
        }
        let pooled = self.pool(declared);
        self.attributes.lists.insert(list, pooled);
        pooled
    }

    /// What the metadata of a load or a call states.
    pub(super) fn metadata_attributes(&mut self, instruction: llvm::Value, ty: Type) -> u32 {
        if !self.attached.iter().any(|(kind, _)| self.attributes.metadata.contains(kind)) {
            return 0;
        }
        let mut declared = ValueAttributes::default();
        for (name, kind) in METADATA.into_iter().zip(self.attributes.metadata) {
            let Some(node) = llvm::metadata(instruction, kind) else { continue };
            match (name, ty) {
                ("nonnull", _) => declared.flags |= ValueFlags::NONNULL,
                ("noundef", _) => declared.flags |= ValueFlags::NOUNDEF,
                ("range", Type::Int(width)) => {
                    let ends: Vec<_> = llvm::operands(node).map(|end| super::constant::integer(end, width)).collect();
                    declared.ranges.extend(ends.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())));
                }
                ("range", _) => {}
                _ => set_number(&mut declared, name, llvm::int_value(llvm::nth(node, 0))),
            }
        }
        if declared == self.ir.attributes[0] { 0 } else { self.pool(declared) }
    }

    /// What holds when two sets in the pool do.
    pub(super) fn both_attributes(&mut self, first: u32, second: u32) -> u32 {
        if first == second || first == 0 || second == 0 {
            return first.max(second);
        }
        if let Some(&known) = self.attributes.pairs.get(&(first, second)) {
            return known;
        }
        let both = self.ir.attributes[first as usize].and(&self.ir.attributes[second as usize]);
        let pooled = if both == self.ir.attributes[second as usize] { second } else { self.pool(both) };
        self.attributes.pairs.insert((first, second), pooled);
        pooled
    }

    fn pool(&mut self, mut declared: ValueAttributes) -> u32 {
        if declared.dereferenceable > 0 {
            declared.flags |= ValueFlags::NOUNDEF;
        }
        self.ir.attributes.push(declared);
        self.ir.attributes.len() as u32 - 1
    }
}

fn set_number(declared: &mut ValueAttributes, name: &str, number: u64) {
    match name {
        "align" => declared.align = number.trailing_zeros() as u8,
        "dereferenceable" => declared.dereferenceable = declared.dereferenceable.max(number),
        "dereferenceable_or_null" => declared.dereferenceable_or_null = number,
        _ => {}
    }
}

/// The C API cannot read a `range`, so it is put on a scratch declaration, which is printed.
fn range_of(context: llvm::Context, attribute: Attribute) -> Option<(Int, Int)> {
    let scratch = llvm::create_module(llvm::UNNAMED, context);
    let ty = llvm::function_type(llvm::int_type(context, 1), std::ptr::null(), 0, 0);
    let function = llvm::add_function(scratch, c"f".as_ptr(), ty);
    llvm::add_attribute(function, attribute_index::RETURN, attribute);
    let text = llvm::take_message(llvm::print_value(function));
    llvm::dispose_module(scratch);
    let (width, ends) = text.split_once("range(i")?.1.split_once(')')?.0.split_once(' ')?;
    let width = width.parse().ok().filter(|&width| width <= ascribe_arith::MAX_WIDTH)?;
    let (start, end) = ends.split_once(", ")?;
    Int::parse(width, start).zip(Int::parse(width, end))
}
