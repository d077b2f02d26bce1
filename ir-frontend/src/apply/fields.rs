//! The first half of privatising a parameter: its fields are loaded once, on entry. That is sound by itself, so the
//! second half, which moves those loads to the callers, can still decline.

use std::collections::BTreeMap;
use std::iter::successors;

use ascribe_arith::Int;

use super::Editor;
use super::control::dead_functions;
use crate::llvm::{self, UNNAMED, Value};
use crate::{Edit, Field, Fields, Func, Kind, Val};

/// A field's load at the start of its function.
#[derive(Clone, Copy)]
pub(super) struct EntryLoad {
    pub load: Value,
    pub offset: u32,
}

impl Editor<'_> {
    /// Returns the new loads by parameter. They are not doomed, so their handles outlast the other edits.
    pub(super) fn load_fields_on_entry(&mut self, edits: &[Edit]) -> BTreeMap<Val, Vec<EntryLoad>> {
        let (mut privatized, dead) = (BTreeMap::new(), dead_functions(edits));
        for edit in edits {
            if let Edit::Privatize(parameter, ref plan) = *edit
                && let Some(function) = self.ir.function_of(parameter).filter(|function| !dead.contains(function))
                // Another edit may have put a constant in its place.
                && llvm::first_use(self.handle(parameter)).is_some()
            {
                privatized.entry(parameter).or_insert_with(|| self.load_on_entry(function, parameter, plan));
            }
        }
        privatized
    }

    fn load_on_entry(&mut self, function: Func, parameter: Val, plan: &Fields) -> Vec<EntryLoad> {
        let pointer = self.handle(parameter);
        self.build_on_entry(function);
        let copy = plan.copy_align.map(|align| {
            let copy = self.build_slot(self.ir.declared(parameter).dereferenceable, align);
            llvm::replace_uses(pointer, copy);
            (copy, align)
        });
        let load_field = |&Field { offset, align, ref loads }: &Field| {
            let load = self.build_field_load(pointer, offset, llvm::type_of(self.handle(loads[0])), 1 << align);
            if let Some((copy, align)) = copy {
                let store = llvm::build_store(self.builder, load, self.build_address(copy, offset));
                llvm::set_alignment(store, 1 << offset.trailing_zeros().min(align.into()));
            } else {
                loads.iter().for_each(|&old| self.retire_load(old, load));
            }
            EntryLoad { load, offset }
        };
        plan.fields.iter().map(load_field).collect()
    }

    /// Dooms a load and the offsets that lead to its address.
    fn retire_load(&mut self, old: Val, new: Value) {
        llvm::replace_uses(self.handle(old), new);
        let ir = self.ir;
        let before = |&step: &Val| {
            Some(ir.original(ir.operands(step)[0])).filter(|&address| matches!(ir[address].kind, Kind::Offset(_)))
        };
        successors(Some(old), before).for_each(|step| _ = self.doom(self.handle(step)));
    }

    /// The load has no metadata, since it may run where the one that it stands for would not.
    pub(super) fn build_field_load(&self, pointer: Value, offset: u32, ty: llvm::Type, align: u32) -> Value {
        let load = llvm::build_load(self.builder, ty, self.build_address(pointer, offset), UNNAMED);
        llvm::set_alignment(load, align);
        load
    }

    fn build_address(&self, pointer: Value, offset: u32) -> Value {
        if offset == 0 {
            return pointer;
        }
        let (byte, index) = (llvm::int_type(self.context, 8), self.int(Int::new(64, offset.into())));
        llvm::build_offset(self.builder, byte, pointer, &raw const index, 1, UNNAMED)
    }
}
