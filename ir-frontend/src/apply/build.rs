//! New instructions in the place of old ones, for what the C API cannot change.

use hashbrown::HashMap;

use super::Editor;
use crate::llvm::codes::attribute_index;
use crate::llvm::{self, BasicBlock, UNNAMED, Value};

impl Editor<'_> {
    /// Makes the builder insert before an instruction, at its source location.
    pub(super) fn build_before(&self, instruction: Value) {
        llvm::position_before(self.builder, instruction);
        llvm::set_builder_location(self.builder, llvm::debug_location(instruction));
    }

    pub(super) fn build_at_end(&self, block: BasicBlock) {
        llvm::position_at_end(self.builder, block);
        llvm::set_builder_location(self.builder, None);
    }

    /// Copies the metadata of the kinds that pass.
    pub(super) fn copy_metadata(&self, from: Value, to: Value, wanted: impl Fn(u32) -> bool) {
        for (kind, node) in llvm::attachments(from).into_iter().filter(|(kind, _)| wanted(*kind)) {
            llvm::set_metadata(to, kind, Some(llvm::metadata_as_value(self.context, node)));
        }
    }

    /// A phi at the start of a block.
    pub(super) fn new_phi(&self, before: Value, ty: llvm::Type, entries: &[(Value, BasicBlock)]) -> Value {
        llvm::position_ahead_of_records(self.builder, before);
        llvm::set_builder_location(self.builder, None);
        let phi = llvm::build_phi(self.builder, ty, UNNAMED);
        let (values, blocks): (Vec<_>, Vec<_>) = entries.iter().copied().unzip();
        llvm::add_incoming(phi, values.as_ptr(), blocks.as_ptr(), entries.len() as u32);
        phi
    }

    /// Gives each phi of a block one entry for each way in that is left. The C API cannot drop an entry.
    pub(super) fn repair_phis(&mut self, block: BasicBlock) {
        let phis: Vec<_> = llvm::phis(block).collect();
        if phis.is_empty() {
            return;
        }
        let mut ways_in = HashMap::<_, u32>::new();
        llvm::sources(block).for_each(|source| *ways_in.entry(source).or_default() += 1);
        for phi in phis {
            let mut left = ways_in.clone();
            let entries: Vec<_> = llvm::entries(phi)
                .filter(|(_, from)| {
                    left.get_mut(from).is_some_and(|count| std::mem::replace(count, count.saturating_sub(1)) > 0)
                })
                .collect();
            match entries[..] {
                [(only, _)] if only != phi => {
                    llvm::replace_uses(phi, only);
                    self.erase(phi);
                }
                _ if entries.len() == llvm::incoming_count(phi) as usize => {}
                _ => self.rebuild_phi(phi, &entries),
            }
        }
    }

    pub(super) fn rebuild_phi(&mut self, phi: Value, entries: &[(Value, BasicBlock)]) {
        let new = self.new_phi(phi, llvm::type_of(phi), entries);
        self.copy_details(phi, new, |_| true);
        self.supersede(phi, new);
    }

    /// A copy of an instruction where the builder is. `operand` maps each position and operand to the copy's.
    pub(super) fn build_copy(&self, instruction: Value, operand: impl Fn(u32, Value) -> Value) -> Value {
        let copy = llvm::clone_instruction(instruction);
        llvm::insert(self.builder, copy);
        llvm::set_debug_location(copy, llvm::debug_location(instruction));
        for position in 0..llvm::operand_count(copy) as u32 {
            llvm::set_operand(copy, position, operand(position, llvm::nth(copy, position)));
        }
        copy
    }

    /// Copies the source location, the fast-math flags and some metadata.
    pub(super) fn copy_details(&self, from: Value, to: Value, wanted: impl Fn(u32) -> bool) {
        llvm::set_debug_location(to, llvm::debug_location(from));
        if llvm::has_fast_math(from) != 0 && llvm::has_fast_math(to) != 0 {
            llvm::set_fast_math(to, llvm::fast_math(from));
        }
        self.copy_metadata(from, to, wanted);
    }

    /// Puts an instruction that is in no block at the end of one, with its name and location.
    pub(super) fn append(&self, block: BasicBlock, instruction: Value) {
        let name = llvm::name(instruction);
        self.build_at_end(block);
        llvm::insert(self.builder, instruction);
        llvm::set_name(instruction, &name);
    }

    /// A call or, given its two successors, an invoke, that does what a call or an invoke does.
    pub(super) fn build_call_like(&self, old: Value, successors: Option<[BasicBlock; 2]>) -> Value {
        let arguments: Vec<_> = llvm::operands(old).take(llvm::argument_count(old) as usize).collect();
        let new = self.build_call_with(old, llvm::called_type(old), llvm::called_value(old), &arguments, successors);
        for index in (attribute_index::RETURN..=arguments.len() as u32).chain([attribute_index::FUNCTION]) {
            llvm::attributes_at(old, index).for_each(|attribute| llvm::add_call_attribute(new, index, attribute));
        }
        let weights = llvm::metadata_id(self.context, "prof");
        self.copy_details(old, new, |kind| kind != weights);
        new
    }

    /// A call or an invoke with the operand bundles and the calling convention of another.
    pub(super) fn build_call_with(
        &self,
        old: Value,
        ty: llvm::Type,
        callee: Value,
        arguments: &[Value],
        successors: Option<[BasicBlock; 2]>,
    ) -> Value {
        let bundles: Vec<_> = (0..llvm::bundle_count(old)).map(|position| llvm::bundle(old, position)).collect();
        let (passed, count) = (arguments.as_ptr(), arguments.len() as u32);
        let (bundled, bundle_count) = (bundles.as_ptr(), bundles.len() as u32);
        let new = match successors {
            None => llvm::build_call(self.builder, ty, callee, passed, count, bundled, bundle_count, UNNAMED),
            Some([normal, pad]) => {
                llvm::build_invoke(self.builder, ty, callee, passed, count, normal, pad, bundled, bundle_count, UNNAMED)
            }
        };
        bundles.into_iter().for_each(llvm::dispose_bundle);
        llvm::set_call_convention(new, llvm::call_convention(old));
        new
    }
}
