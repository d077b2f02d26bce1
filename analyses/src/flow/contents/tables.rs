//! Variables that never change, and the loads from those that are arrays.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Constant, Ir, Kind, ReadWrite, Symbol, Val, ValueFlags};

use super::field::symbol_of;
use super::{loaded, touches, tracked};
use crate::flow::pointees;
use crate::pointers::uses::{Use, pointer_use};

rules! {
    struct Tables;
    given ir: Ir;

    relation written(Val);
    /// A variable that is never written.
    pub(crate) relation unwritten(Symbol);
    /// `(load, table, offset, stride, index)`: a load from an array that never changes.
    pub(crate) relation table_load(Val, Symbol, i64, u32, Val);

    written(place.object) <-- memory_access(v, _, _, ways, access, _),
        if ways != ReadWrite::READ || !access.is_plain(), touches(place, v);
    written(member.object) <-- pointer_use(base, _, ?Use::Argument(c, index), _),
        if ir.declared_argument(c, index).has(ValueFlags::WRITABLE),
        set = pointees[base], for &member in set.members().unwrap_or_default();
    unwritten(symbol) <-- tracked(object), !written(object),
        if let Some(symbol) = symbol_of(ir, object), if ir.has_initializer(symbol);

    table_load(v, table, offset, stride, index) <--
        loaded(v), if let Some((table, offset, stride, index)) = as_element(ir, v), if ir[table].constant;
    table_load(v, table, offset, stride, index) <--
        loaded(v), if let Some((table, offset, stride, index)) = as_element(ir, v), unwritten(table);
}

/// A load at a constant distance from one `inbounds` offset into a symbol that has a single variable index.
fn as_element(ir: &Ir, load: Val) -> Option<(Symbol, i64, u32, Val)> {
    let (Kind::Load(..), &[pointer]) = (ir[load].kind, ir.operands(load)) else { return None };
    let (mut here, mut offset, mut variable) = (ir.original(pointer), 0_i64, None);
    for _ in 0..4 {
        let Kind::Offset(step) = ir[here].kind else { break };
        if step.stride != 0 {
            (variable.is_none() && step.index != 0 && step.in_bounds).then_some(())?;
            variable = Some((step.stride, ir.operands(here)[usize::from(step.index)]));
        }
        (offset, here) = (offset.checked_add(step.constant)?, ir.original(ir.operands(here)[0]));
    }
    let (&Constant::Address(symbol, start, _), (stride, index)) = (ir.constant(here)?, variable?) else { return None };
    Some((symbol, offset.checked_add_unsigned(start)?, stride, index))
}
