//! Refuses the edits that would make LLVM misbehave before its verifier could object.

use ascribe_arith::{Flags, Op};
use ascribe_framework::Key;

use crate::lower::Handles;
use crate::{Edit, Func, Ir, Kind, Position, Replacement, Type, Val};

pub(super) fn fits(ir: &Ir, handles: &Handles, edit: &Edit) -> bool {
    let within = |index: u32, len: usize| (index as usize) < len;
    let editable = |function: Func| {
        within(function.index(), ir.functions.len()) && ir[function].editable && ir[function].has_body()
    };
    let is_local = |value: Val| handles.get(value).is_some() && ir.function_of(value).is_some_and(editable);
    let is_instruction = |value: Val| is_local(value) && !matches!(ir[value].kind, Kind::Argument(_));
    let replaces = |old: Val, new: &Replacement| match new {
        &Replacement::Value(new) => {
            handles.get(new).is_some()
                && ir[new].ty == ir[old].ty
                && ir.function_of(new).is_none_or(|home| ir.function_of(old).is_none_or(|ours| ours == home))
        }
        Replacement::Number(number) => Type::of(number) == ir[old].ty,
        Replacement::Null => ir[old].ty.is_pointer(),
        Replacement::Poison => ir[old].ty.is_data(),
    };
    match *edit {
        Edit::Add(position, ref attribute) => {
            let exists = match position {
                Position::Function(f) | Position::Returned(f) | Position::Argument(f, _) => {
                    within(f.index(), ir.functions.len())
                }
                Position::CallSite(c) | Position::CallSiteReturned(c) | Position::CallSiteArgument(c, _) => {
                    within(c.index(), ir.calls.len())
                }
                Position::Floating(_) | Position::Block(_) => false,
            };
            exists && attribute.fits(ir, position)
        }
        Edit::AddFlags(value, flags) => is_instruction(value) && allowed_flags(ir, value).contains(flags),
        Edit::Align(value, align) => {
            is_instruction(value) && align <= 32 && matches!(ir[value].kind, Kind::Load(..) | Kind::Store(_))
        }
        Edit::MarkConstant(symbol) => within(symbol.index(), ir.symbols.len()) && ir[symbol].function.is_none(),
        Edit::Replace(value, ref new) => is_local(value) && ir.is_replaceable(value) && replaces(value, new),
        Edit::ReplaceOperand(value, position, ref new) => {
            is_instruction(value) && ir.operands(value).get(position as usize).is_some_and(|&old| replaces(old, new))
        }
        Edit::EraseIfUnused(value) => is_instruction(value) && ir[ir[value].block].terminator() != value,
        Edit::Unreachable(value) => {
            is_instruction(value) && !matches!(ir[value].kind, Kind::Phi(_) | Kind::LandingPad { .. } | Kind::Opaque)
        }
        Edit::RemoveEdge(edge) => within(edge.index(), ir.edges.len()) && editable(ir[ir[edge].from].function),
        Edit::RemoveUnreachableBlocks(function) => editable(function),
        Edit::RemoveFunction(function) => within(function.index(), ir.functions.len()) && ir[function].has_body(),
    }
}

fn allowed_flags(ir: &Ir, value: Val) -> Flags {
    let Kind::Compute(operation) = ir[value].kind else { return Flags::empty() };
    match operation.op {
        _ if ir.is_overflow_field(value) => Flags::empty(),
        Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => Flags::NUW | Flags::NSW,
        Op::ZExt | Op::UIToFP => Flags::NNEG,
        _ => Flags::empty(),
    }
}
