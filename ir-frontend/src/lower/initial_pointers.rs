//! Where the pointers lie in the initializers of variables, and which symbols only such pointers name.

use hashbrown::HashSet;

use super::Lowering;
use super::types::greatest_common_divisor;
use crate::llvm::codes::{linkage, opcode, type_kind, value_kind};
use crate::{Constant, InitialPart, llvm};

/// The elements of a longer array are not told apart.
const MAX_DISTINCT_ELEMENTS: u32 = 64;

impl Lowering {
    pub(super) fn initial_parts(&mut self, initializer: llvm::Value) -> Box<[InitialPart]> {
        let (mut parts, mut pending) = (Vec::new(), vec![(initializer, 0, 0)]);
        while let Some((constant, offset, stride)) = pending.pop() {
            let (ty, kind) = (llvm::type_of(constant), llvm::value_kind(constant));
            let is_aggregate = matches!(kind, value_kind::CONSTANT_ARRAY | value_kind::CONSTANT_STRUCT);
            if is_blank(constant) {
                continue;
            }
            if !is_aggregate || !self.types.holds_pointers(ty) {
                let pointer = self.types.lower(ty).is_pointer().then(|| self.value(constant));
                parts.push(InitialPart { offset, stride, size: self.types.access_size(ty), pointer });
                continue;
            }
            let count = llvm::operand_count(constant) as u32;
            for position in 0..count {
                let (distance, stride) = self.member_at(ty, position, count, stride);
                pending.push((llvm::nth(constant, position), offset + distance, stride));
            }
        }
        parts.sort_unstable();
        parts.dedup();
        parts.into()
    }

    /// A member's distance from the start of its aggregate, and the stride at which it repeats.
    fn member_at(&mut self, aggregate: llvm::Type, position: u32, count: u32, stride: u32) -> (u64, u32) {
        if llvm::type_kind(aggregate) == type_kind::STRUCT {
            return (self.types.field_offset(aggregate, position), stride);
        }
        let size = self.types.size(llvm::element_type(aggregate)).unwrap_or(1);
        match count <= MAX_DISTINCT_ELEMENTS {
            true => (size * u64::from(position), stride),
            false => (0, greatest_common_divisor(stride, size.try_into().unwrap_or(1))),
        }
    }

    /// Whether nothing can name an alias. Assembly might.
    fn is_idle(&self, alias: llvm::Value) -> bool {
        let is_mentioned = self.mentions.as_ref().is_none_or(|mentions| mentions.symbols.contains(&alias));
        llvm::linkage(alias) == linkage::INTERNAL && llvm::users(alias).next().is_none() && !is_mentioned
    }

    /// Whether a symbol has a use that neither an instruction's operand nor an [`InitialPart`] shows.
    pub(super) fn has_unmodelled_use(&mut self, symbol: llvm::Value) -> bool {
        let (mut pending, mut seen) = (vec![(symbol, true)], HashSet::new());
        while let Some((used, is_pointer)) = pending.pop() {
            for user in llvm::users(used) {
                let is_modelled = match llvm::value_kind(user) {
                    _ if llvm::is_instruction(user) => is_pointer,
                    value_kind::GLOBAL_VARIABLE => true,
                    value_kind::GLOBAL_ALIAS => self.is_idle(user),
                    value_kind::CONSTANT_ARRAY | value_kind::CONSTANT_STRUCT => {
                        pending.extend(seen.insert(user).then_some((user, false)));
                        true
                    }
                    value_kind::CONSTANT_EXPR if llvm::const_opcode(user) == opcode::GET_ELEMENT_PTR => {
                        pending.push((user, true));
                        let lowered = self.value(user);
                        matches!(self.ir.constant(lowered), Some(Constant::Address(..)))
                    }
                    _ => false,
                };
                if !is_modelled {
                    return true;
                }
            }
        }
        false
    }
}

/// Whether no pointer that can be accessed is made of its bits.
fn is_blank(constant: llvm::Value) -> bool {
    match llvm::value_kind(constant) {
        value_kind::CONSTANT_AGGREGATE_ZERO | value_kind::CONSTANT_POINTER_NULL => true,
        value_kind::UNDEF_VALUE | value_kind::POISON_VALUE => true,
        value_kind::CONSTANT_INT => {
            let ty = llvm::type_of(constant);
            llvm::type_kind(ty) == type_kind::INTEGER && llvm::int_width(ty) <= 64 && llvm::int_value(constant) == 0
        }
        _ => false,
    }
}
