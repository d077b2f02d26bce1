//! Refuses the edits that would make LLVM misbehave before its verifier could object.

use ascribe_arith::{Flags, Op};
use ascribe_framework::Key;
use hashbrown::HashSet;

use crate::lower::Handles;
use crate::{
    Block, Call, Edge, Edit, Field, Fields, Func, Incoming, Ir, Kind, Position, Replacement, Threading, Type, Val,
    ValueFlags, Way,
};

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
        Edit::Unreachable(value) => is_instruction(value) && ir.cut_point(value) == Some(value),
        Edit::RemoveEdge(edge) => within(edge.index(), ir.edges.len()) && editable(ir[ir[edge].from].function),
        Edit::RemoveUnreachableBlocks(function) => editable(function),
        Edit::RemoveFunction(function) => within(function.index(), ir.functions.len()) && ir[function].has_body(),
        Edit::Hoist(value, block) => {
            is_instruction(value)
                && ir.is_movable(value)
                && within(block.index(), ir.blocks.len())
                && ir.block_dominates(block, ir[value].block)
                && ends_in_jump(ir, block)
        }
        Edit::FoldIntoPhi(value, ref inputs) => {
            let fits = |(edge, input): &(Edge, Incoming)| match *input {
                Incoming::Constant(ref constant) => replaces(value, constant),
                Incoming::Operand(position) => {
                    let operand = ir.operands(value).get(position as usize);
                    !ir.is_overflow_field(value) && operand.is_some_and(|&operand| ir[operand].ty == ir[value].ty)
                }
                Incoming::Computed => ends_in_jump(ir, ir[*edge].from),
            };
            is_instruction(value)
                && ir.is_movable(value)
                && ir[ir[value].block].instructions().next().is_some_and(|first| matches!(ir[first].kind, Kind::Phi(_)))
                && inputs.iter().map(|(edge, _)| edge).eq(ir.predecessors(ir[value].block))
                && inputs.iter().all(fits)
        }
        Edit::Thread(function, ref plan) => editable(function) && threading_fits(ir, function, plan),
        Edit::RemoveFromSignature(position @ (Position::Returned(function) | Position::Argument(function, _))) => {
            editable(function) && ir.value_at(position).is_some_and(|value| ir.can_leave_signature(value))
        }
        Edit::RemoveFromSignature(_) => false,
        Edit::Privatize(parameter, Fields { ref fields, copy_align }) => {
            let is_load_of = |load: Val, first: Val| {
                is_instruction(load)
                    && ir.function_of(load) == ir.function_of(parameter)
                    && matches!(ir[load].kind, Kind::Load(..))
                    && ir[load].ty.is_scalar()
                    && ir[load].ty == ir[first].ty
            };
            let fits = |Field { align, loads, .. }: &Field| {
                *align < 32 && !loads.is_empty() && loads.iter().all(|&load| is_load_of(load, loads[0]))
            };
            is_local(parameter)
                && ir.can_privatize(parameter)
                && fields.iter().all(fits)
                && copy_align.is_none_or(|align| {
                    align < 32
                        && ir.declared(parameter).has(ValueFlags::BYVAL)
                        && ir[parameter].ty == ir.stack_pointer()
                })
        }
        Edit::MoveToStack(call, ref slot) => {
            let can_go = |call: Call| {
                within(call.index(), ir.calls.len())
                    && editable(ir[call].caller)
                    && !ir[call].must_tail
                    && !ir[call].opaque
            };
            can_go(call)
                && slot.align < 32
                && ir[ir[call].value].ty == ir.stack_pointer()
                && slot.frees.iter().all(|&free| can_go(free) && ir[ir[free].value].ty == Type::Void)
        }
    }
}

/// An edit that cannot be in one list with the others. Threading leaves a function's handles outdated.
pub(super) fn clash(edits: &[Edit]) -> Option<&Edit> {
    edits.iter().find(|edit| matches!(edit, Edit::Thread(..)))?;
    let mut threaded = HashSet::new();
    edits.iter().find(|edit| !matches!(edit, Edit::Thread(function, _) if threaded.insert(*function)))
}

fn threading_fits(ir: &Ir, function: Func, plan: &Threading) -> bool {
    let is_own = |edge: Edge| (edge.index() as usize) < ir.edges.len() && ir[ir[edge].from].function == function;
    let (mut taken, mut copied, mut settled) = (HashSet::new(), HashSet::new(), HashSet::new());
    let detours_fit = plan.detours.iter().enumerate().all(|(index, detour)| {
        let Some(block) = is_own(detour.onward).then(|| ir[detour.onward].from) else { return false };
        let exists = |way| match way {
            Way::Edge(edge) => is_own(edge) && ir.can_redirect(edge),
            Way::Detour(earlier) => earlier < index,
        };
        let is_result = |value: Val, width| {
            (value.index() as usize) < ir.values.len()
                && ir[value].block == block
                && ir[value].ty == Type::Int(width)
                && ir.is_movable(value)
        };
        (!copied.insert(block) || ir.can_duplicate(block))
            && !detour.ways.is_empty()
            && detour.ways.iter().all(|&way| exists(way) && ir[plan.edge(way)].to == block && taken.insert(way))
            && detour.known.iter().all(|(value, constant)| is_result(*value, constant.width()))
    });
    detours_fit
        && plan
            .settled
            .iter()
            .all(|&edge| is_own(edge) && ends_in_jump(ir, ir[edge].from) && settled.insert(ir[edge].from))
}

fn ends_in_jump(ir: &Ir, block: Block) -> bool {
    matches!(ir[ir[block].terminator()].kind, Kind::Branch | Kind::Switch(_))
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
