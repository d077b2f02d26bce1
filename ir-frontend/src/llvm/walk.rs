//! LLVM's lists as iterators, and small conveniences.

use std::iter::successors;

use super::codes::{opcode as opcodes, value_kind as kinds};
use super::*;

pub fn functions(module: Module) -> impl Iterator<Item = Value> {
    successors(first_function(module), |&function| next_function(function))
}

pub fn globals(module: Module) -> impl Iterator<Item = Value> {
    successors(first_global(module), |&global| next_global(global))
}

pub fn aliases(module: Module) -> impl Iterator<Item = Value> {
    successors(first_alias(module), |&alias| next_alias(alias))
}

pub fn parameters(function: Value) -> impl Iterator<Item = Value> {
    successors(first_parameter(function), |&parameter| next_parameter(parameter))
}

pub fn blocks(function: Value) -> impl Iterator<Item = BasicBlock> {
    successors(first_block(function), |&block| next_block(block))
}

/// The current instruction may be erased: the next is fetched before it is handed out.
pub fn instructions(block: BasicBlock) -> impl Iterator<Item = Value> {
    successors(first_instruction(block), |&instruction| next_instruction(instruction))
}

pub fn phis(block: BasicBlock) -> impl Iterator<Item = Value> {
    instructions(block).take_while(|&instruction| opcode(instruction) == opcodes::PHI)
}

/// One for each use.
pub fn users(value: Value) -> impl Iterator<Item = Value> {
    successors(first_use(value), |&earlier| next_use(earlier)).map(user)
}

pub fn operands(value: Value) -> impl Iterator<Item = Value> {
    (0..operand_count(value) as u32).filter_map(move |position| operand(value, position))
}

/// An operand that the instruction's kind guarantees.
pub fn nth(value: Value, position: u32) -> Value {
    operand(value, position).expect("verified IR has this operand")
}

pub fn targets(terminator: Value) -> impl Iterator<Item = BasicBlock> {
    (0..successor_count(terminator)).map(move |position| successor(terminator, position))
}

/// The block that each edge into a block leaves, once for each case of a switch.
pub fn sources(block: BasicBlock) -> impl Iterator<Item = BasicBlock> {
    users(block_as_value(block)).filter(|&user| is_instruction(user)).map(parent)
}

/// A phi's inputs, each with its predecessor.
pub fn entries(phi: Value) -> impl Iterator<Item = (Value, BasicBlock)> {
    (0..incoming_count(phi)).map(move |slot| (incoming_value(phi, slot), incoming_block(phi, slot)))
}

pub fn add_entry(phi: Value, input: Value, from: BasicBlock) {
    add_incoming(phi, &raw const input, &raw const from, 1);
}

pub fn is_instruction(value: Value) -> bool {
    as_instruction(value).is_some()
}

/// Whether a `blockaddress` names the block.
pub fn has_address(block: BasicBlock) -> bool {
    users(block_as_value(block)).any(|user| value_kind(user) == kinds::BLOCK_ADDRESS)
}

pub fn name(value: Value) -> Vec<u8> {
    bytes(|len| value_name(value, len))
}

pub fn set_name(value: Value, name: &[u8]) {
    set_value_name(value, name.as_ptr().cast(), name.len());
}

pub fn attribute_id(name: &str) -> u32 {
    attribute_kind_named(name.as_ptr().cast(), name.len())
}

pub fn metadata_id(context: Context, name: &str) -> u32 {
    metadata_kind_named(context, name.as_ptr().cast(), name.len() as u32)
}

/// The attributes of a function or a call at one index.
pub fn attributes_at(holder: Value, index: u32) -> impl Iterator<Item = Attribute> {
    let on_call = is_instruction(holder);
    let count = if on_call { call_attribute_count(holder, index) } else { attribute_count(holder, index) };
    list(count, move |out| if on_call { call_attributes(holder, index, out) } else { attributes(holder, index, out) })
}

pub fn add_attribute_at(holder: Value, index: u32, attribute: Attribute) {
    if is_instruction(holder) {
        add_call_attribute(holder, index, attribute)
    } else {
        add_attribute(holder, index, attribute)
    }
}

pub fn remove_attribute_at(holder: Value, index: u32, kind: u32) {
    if is_instruction(holder) {
        remove_call_attribute(holder, index, kind)
    } else {
        remove_attribute(holder, index, kind)
    }
}

/// Each list of named metadata: its name and its nodes.
pub fn named_metadata(module: Module) -> impl Iterator<Item = (Vec<u8>, Vec<Value>)> {
    successors(first_named_metadata(module), |&named| next_named_metadata(named)).map(move |named| {
        let name = bytes(|len| named_metadata_name(named, len));
        let terminated = [&name[..], b"\0"].concat();
        let key = terminated.as_ptr().cast();
        (name, list(named_metadata_count(module, key), |out| named_metadata_nodes(module, key, out)).collect())
    })
}

/// The metadata of an instruction, its location aside, or of a global.
pub fn attachments(value: Value) -> Attachments {
    let mut count = 0;
    let read = if is_instruction(value) { instruction_metadata } else { global_metadata };
    let entries = read(value, &raw mut count);
    let all = (0..count as u32).map(|entry| (entry_kind(entries, entry), entry_metadata(entries, entry))).collect();
    dispose_entries(entries);
    all
}

/// Kinds of metadata, each with its node.
pub type Attachments = smallvec::SmallVec<[(u32, Metadata); 2]>;
