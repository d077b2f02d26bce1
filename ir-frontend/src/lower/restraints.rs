//! Looks up, in the [tables](crate::restraints::tables), what each function and instruction forbids.

use ascribe_framework::Key;
use hashbrown::HashMap;

use super::Lowering;
use crate::llvm::codes::{attribute_index, opcode, type_kind};
use crate::restraints::{runtime, tables};
use crate::{Change, Func, FunctionFlags, Kind, Val, llvm};

/// The changes that are to a function, not to an instruction.
const OF_FUNCTIONS: Change = Change::from_bits_truncate(Change::REPLACE.bits() - 1);

/// The tables, by LLVM's numbers and handles.
#[derive(Clone)]
pub(super) struct Lookup {
    keywords: Vec<Change>,
    metadata: HashMap<u32, Change>,
    callees: u32,
    pub tbaa: u32,
    strings: HashMap<llvm::Attribute, Change>,
    /// By function, what a call of it forbids.
    intrinsics: Vec<Change>,
}

impl Lookup {
    pub fn new(context: llvm::Context) -> Self {
        let mut keywords = vec![tables::KEYWORDS.unlisted(); llvm::attribute_kind_count() as usize];
        for name in tables::KEYWORDS.names() {
            keywords[llvm::attribute_id(name) as usize] = tables::KEYWORDS.forbids(name.as_bytes());
        }
        let entry = |name: &str| (llvm::metadata_id(context, name), tables::METADATA.forbids(name.as_bytes()));
        let metadata = tables::METADATA.names().map(entry).collect();
        let [callees, tbaa] = ["callees", "tbaa"].map(|name| llvm::metadata_id(context, name));
        Self { keywords, metadata, callees, tbaa, strings: HashMap::new(), intrinsics: Vec::new() }
    }

    fn attributes(&mut self, function: llvm::Value, index: u32) -> Change {
        let of_string =
            |attribute| tables::FUNCTION_STRINGS.forbids(&llvm::bytes(|len| llvm::attribute_key(attribute, len)));
        let forbids = |attribute| match llvm::is_string_attribute(attribute) != 0 {
            false => self.keywords[llvm::attribute_kind(attribute) as usize],
            true if index != attribute_index::FUNCTION => tables::VALUE_STRING,
            true => *self.strings.entry(attribute).or_insert_with(|| of_string(attribute)),
        };
        llvm::attributes_at(function, index).map(forbids).collect()
    }
}

impl Lowering {
    /// What the head of the next function forbids.
    pub(super) fn head_restraints(&mut self, handle: llvm::Value, parameters: u32, is_pure: bool) -> Change {
        let name = (llvm::intrinsic_id(handle) != 0).then(|| llvm::name(handle));
        let of_calls = name.map_or(Change::empty(), |name| match &name["llvm.".len()..] {
            name if is_pure => tables::INTRINSICS.listed(name).unwrap_or_default(),
            name => tables::INTRINSICS.forbids(name),
        });
        self.restraints.intrinsics.push(of_calls);

        if llvm::is_declaration(handle) != 0 || llvm::has_prologue(handle) != 0 {
            return Change::BODY.closed();
        }
        let indices = (0..=parameters).chain([attribute_index::FUNCTION]);
        let stated: Change = indices.map(|index| self.restraints.attributes(handle, index)).collect();
        let has_result = llvm::type_kind(llvm::return_type(llvm::value_type(handle))) != type_kind::VOID;
        (stated | tables::convention(llvm::calling_convention(handle), has_result)).closed()
    }

    /// Notes what a lowered instruction forbids, to itself and to its function.
    pub(super) fn restrain(&mut self, value: Val, handle: llvm::Value, code: u32) {
        let function = self.ir[self.ir[value].block].function;
        let mut forbidden = self.metadata_restraints();
        if matches!(code, opcode::CALL | opcode::INVOKE | opcode::CALL_BR) {
            forbidden |= self.call_restraints(value, handle);
        }
        if matches!(
            code,
            opcode::PHI | opcode::LANDING_PAD | opcode::CATCH_PAD | opcode::CLEANUP_PAD | opcode::CATCH_SWITCH
        ) {
            forbidden |= Change::CUT;
        }
        if code == opcode::LOAD && !self.ir.may_change_function(function, Change::ACCESSES) {
            forbidden |= tables::WATCHED_LOAD;
        }
        if matches!(code, opcode::BIT_CAST | opcode::RET) && self.ir.follows_tail_call(value) {
            forbidden |= tables::AFTER_TAIL_CALL;
        }
        self.ir.value_mut(value).forbidden = (forbidden - OF_FUNCTIONS).closed();
        self.forbid(function, forbidden & OF_FUNCTIONS);
    }

    pub(super) fn forbid(&mut self, function: Func, changes: Change) {
        if !changes.is_empty() {
            self.ir.functions[function.index() as usize].forbidden |= changes.closed();
        }
    }

    fn metadata_restraints(&mut self) -> Change {
        let forbids = |(kind, node)| {
            let listed = self.restraints.metadata.get(&kind).copied();
            if listed.is_none() || kind == self.restraints.callees {
                self.mentions.iter_mut().for_each(|mentions| mentions.in_attachment(node));
            }
            listed.unwrap_or(tables::METADATA.unlisted())
        };
        self.attached.iter().copied().map(forbids).collect()
    }

    fn call_restraints(&mut self, value: Val, call: llvm::Value) -> Change {
        self.mentions.iter_mut().for_each(|mentions| mentions.in_call(call));
        let named = self.constants.get(&llvm::called_value(call)).and_then(|&called| self.named_function(called));
        let of_intrinsic = named.map_or(Change::empty(), |named| self.restraints.intrinsics[named.index() as usize]);
        let is_single = matches!(self.ir[value].kind, Kind::Call(call)
            if self.ir[call].opaque || self.ir[call].declared.flags.intersects(tables::CALL_KEYWORDS));
        of_intrinsic | if is_single { Change::MOVE | Change::COPY } else { Change::empty() }
    }

    /// Once every body is lowered, takes back what the heads alone seemed to allow.
    pub(super) fn settle_restraints(&mut self) {
        let mentioned = self.mentions.take().map(|mentions| mentions.symbols).unwrap_or_default();
        let crate::Ir { symbols, functions, .. } = &mut self.ir;
        for symbol in symbols.iter_mut().filter(|symbol| !symbol.open) {
            symbol.open = self.handles.get(symbol.address).is_some_and(|handle| mentioned.contains(&handle))
                || symbol.function.is_some() && runtime::may_be_introduced(symbol.name.as_bytes());
            symbol.exposed |= symbol.open;
            if symbol.open && !symbol.constant {
                symbol.initializer = None;
            }
        }
        for function in functions {
            function.exact &= !function.forbidden.contains(Change::RELIANCE);
            function.free_signature &=
                !function.forbidden.contains(Change::SIGNATURE) && !symbols[function.symbol.index() as usize].exposed;
        }
    }
}

/// The flags that a function has without saying so.
pub(super) fn unstated_flags(name: &str) -> FunctionFlags {
    if name == tables::RETURNING_TWICE { FunctionFlags::RETURNS_TWICE } else { FunctionFlags::empty() }
}
