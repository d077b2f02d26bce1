//! `heap-to-stack`: a small block that does not outlive the call that allocates it becomes an `alloca`.

use std::collections::BTreeMap;

use ascribe_framework::lattice::Max;
use ascribe_framework::{Cells, Key, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{
    Access, Allocator, Block, Call, Captures, Change, Constant, Edit, Func, FunctionFlags, Ir, Kind, Position,
    StackSlot, Type, Val, ValueFlags,
};

use crate::effects::nofree::{may_be_freed, may_free};
use crate::effects::norecurse::may_recurse;
use crate::execution::on_cycles;
use crate::flow::{address_taken, resolved, target};
use crate::liveness::live;
use crate::pointers::captures::{captured, captured_by};
use crate::pointers::uses::{Use, derived, passes, pointer_use};
use crate::values::range::range;
use crate::{AbstractAttribute, Edits, Facts};

/// How many bytes a function's frame may grow by.
const FRAME_BUDGET: u32 = 1024;
/// The same where code outside the module might call the function again while it runs.
const REENTRANT_FRAME_BUDGET: u32 = 256;
/// The logarithm of what C promises of `malloc` on any target.
const FUNDAMENTAL_ALIGN: u8 = 4;
/// Their attributes are those of `malloc`, but they align to a page.
const PAGE_ALLOCATORS: [&str; 2] = ["valloc", "pvalloc"];

rules! {
    /// Finds the allocations that nothing outside their function's frame knows of.
    pub(crate) struct HeapToStack;
    given ir: Ir;

    /// `(block, call, caller)`.
    relation allocation(Val, Call, Func);
    relation allocates(Func);
    /// `(block, call)`: the call frees this block and no other.
    relation release(Val, Call);
    /// `(to, from)`: in a function that allocates, one root may be made from another.
    relation leads_on(Val, Val);
    /// The root may point into an allocation.
    relation carrier(Val);
    relation call_edge(u32, u32);
    /// The root, or one that is made from it, is used as a pointer into the frame could not be.
    pub(crate) lattice on_heap(Val): bool;
    /// How early the earliest phi that is made from the root comes, as the complement of its block's order.
    lattice earliest_phi(Val): Max<u32>;
    /// Its frame must not grow, or cannot hold a block for as long as it is used.
    lattice unfit(Func): bool;
    /// What it forbids, or a function that it calls.
    lattice forbidden(Func): Change;

    allocation(ir[c].value, c, ir[c].caller) <-- direct_call(c, _, _), if is_allocation(ir, c);
    allocates(f) <-- allocation(_, _, f);
    release(block, c) <-- direct_call(c, _, _), if let Some(block) = freed_block(ir, c);
    leads_on(to, from) <-- derived(to, from, _), if let Some(f) = ir.function_of(from), allocates(f);
    leads_on(user, base) <-- pointer_use(base, user, ?Use::Argument(..), _), if ir[user].ty.is_pointer(),
        if let Some(f) = ir.function_of(base), allocates(f);
    carrier(block) <-- allocation(block, _, _);
    carrier(to) <-- carrier(from), leads_on(to, from);

    cover unfit[f] <-- allocates(f);
    call_edge(ir[c].caller.index(), f.index()) <-- target(c, f, at), if ir[f].has_body(), live[at];
    call_edge(ir[c].caller.index(), any_pointer(ir)) <-- indirect_call(c, _, at), !resolved(c), live[at];
    call_edge(any_pointer(ir), f.index()) <-- function(f), address_taken(ir[ir[f].symbol].address);
    call_edge(any_pointer(ir), f.index()) <-- for variable in ir.symbols(), for part in ir.initial_parts(variable),
        if let Some(&Constant::Address(named, ..)) = part.pointer.and_then(|pointer| ir.constant(pointer)),
        if let Some(f) = ir[named].function;
    /// It is on a cycle of calls, so each byte of its frame counts many times.
    unfit[Func::from_index(node)] <--
        edges = all call_edge, for (node, _) in on_cycles(edges), if node != any_pointer(ir);
    /// A `musttail` call ends its frame early, and after a second return an allocation may run again unseen.
    unfit[f] <-- call(c, f, _), if ir[c].must_tail || ir[c].declared.has(FunctionFlags::RETURNS_TWICE);

    /// It forbids another slot.
    unfit[f] <-- allocates(f), if !ir.may_change_function(f, Change::FRAME);
    /// A sanitizer watches the accesses of a callee.
    unfit[f] <-- allocates(f), below = forbidden[f], if below.contains(Change::ACCESSES);

    cover forbidden[f] <-- function(f), if ir[f].editable;
    forbidden[f] = ir.forbidden_in(f) <-- function(f), if ir[f].editable;
    forbidden[ir[c].caller] = below <-- target(c, f, at), if ir[f].editable, live[at], below = forbidden[f];

    cover earliest_phi[v] <-- carrier(v);
    earliest_phi[v] = Max(!ir[ir[v].block].order) <-- carrier(v), if matches!(ir[v].kind, Kind::Phi(_));
    earliest_phi[from] = early <-- leads_on(to, from), carrier(from), early = earliest_phi[to];

    cover on_heap[v] <-- carrier(v);
    /// It is stored, cast, returned, called or accessed as volatile.
    on_heap[base] <-- pointer_use(base, _, how, at), if is_escape(how), carrier(base), live[at];
    /// A pointer that is made from it has to stay on the heap.
    on_heap[from] <-- derived(to, from, at), carrier(from), live[at], on_heap[to];
    /// A callee may keep it or its address.
    on_heap[base] <--
        passes(base, c, index, receiver, at), carrier(base), !release(base, c), live[at], inner = captured[receiver],
        if !Captures::ADDRESS_IS_NULL.contains(captured_by(ir, c, index, *inner).escaping())
            || is_argument_memory(ir, c, index);
    /// A callee may return it, and the result has to stay on the heap.
    on_heap[base] <--
        passes(base, c, index, receiver, at), if ir[ir[c].value].ty != Type::Void, carrier(base), live[at],
        inner = captured[receiver], if !Captures::ADDRESS_IS_NULL.contains(captured_by(ir, c, index, *inner)),
        on_heap[ir[c].value];
    /// A callee may free it.
    on_heap[base] <-- passes(base, c, index, receiver, at), carrier(base), !release(base, c),
        if !ir.declared_argument(c, index).flags.intersects(ValueFlags::NOFREE | ValueFlags::BYVAL),
        live[at], may_free[c], may_be_freed[receiver];

    /// The block has to stay on the heap.
    pub(crate) lattice stays(Val): bool;
    /// Its address gets out, or something else may free it.
    stays[block] := true <-- allocation(block, _, _), on_heap[block];
    /// Its function's frame is no place for it.
    stays[block] <-- allocation(block, _, f), unfit[f];
    /// It may run again, and metadata counts on another address then.
    stays[block] <--
        allocation(block, _, f), if may_repeat(ir, ir[block].block), below = forbidden[f],
        if below.contains(Change::SLOT_REUSE);
    /// A phi may still hold the previous block when the allocation runs again, so the two cannot share a slot.
    stays[block] <-- allocation(block, _, _), early = earliest_phi[block], if !early.0 <= ir[ir[block].block].order;
}

/// The node of the call graph through which calls go whose callees are not known.
fn any_pointer(ir: &Ir) -> u32 {
    ir.functions().len() as u32
}

/// What a call does with memory, if it may be left out. Facts drawn from a body would not hold of a slot.
fn allocator(ir: &Ir, call: Call) -> Option<&Allocator> {
    let (site, callee) = (&ir[call], &ir[ir[call].callee?]);
    let is_builtin = !site.declared.has(FunctionFlags::NOBUILTIN) || site.declared.has(FunctionFlags::BUILTIN);
    callee.allocator.as_ref().filter(|_| is_builtin && !callee.exact && ir[site.caller].editable)
}

/// Every cycle through a block has an edge that leads back from it or beyond, to it or before.
fn may_repeat(ir: &Ir, block: Block) -> bool {
    let mut edges = ir[ir[block].function].blocks().flat_map(|from| ir[from].edges());
    edges.any(|edge| (ir[ir[edge].to].order..=ir[ir[edge].from].order).contains(&ir[block].order))
}

fn is_allocation(ir: &Ir, call: Call) -> bool {
    allocator(ir, call).is_some_and(|kind| kind.allocates && !kind.frees && (kind.zeroed || kind.uninitialized))
        && ir[ir[call].value].ty == ir.stack_pointer()
        && ir[call].callee.is_some_and(|callee| !PAGE_ALLOCATORS.contains(&ir.name(callee)))
}

/// The allocation of its own family that a call frees.
fn freed_block(ir: &Ir, call: Call) -> Option<Val> {
    let family = &allocator(ir, call).filter(|kind| kind.frees && ir[ir[call].value].ty == Type::Void)?.family;
    let base = ir.base(marked_argument(ir, call, ValueFlags::ALLOC_POINTER)?);
    let Kind::Call(source) = ir[base.pointer].kind else { return None };
    (base.offset == Some(0) && allocator(ir, source)?.family == *family).then_some(base.pointer)
}

fn marked_argument(ir: &Ir, call: Call, flag: ValueFlags) -> Option<Val> {
    let mut arguments = (0..).zip(ir.arguments(call));
    arguments.find(|&(position, _)| ir.declared_argument(call, position).has(flag)).map(|(_, &argument)| argument)
}

fn is_escape(how: Use) -> bool {
    matches!(how, Use::Loose | Use::Return | Use::Callee | Use::Access(_, Access { volatile: true, .. }))
}

fn is_argument_memory(ir: &Ir, call: Call, position: u32) -> bool {
    ir.declared_argument(call, position).has(ValueFlags::IN_ARGUMENT_MEMORY)
}

/// A slot that is large and aligned enough for every block that the call may make.
fn slot_for(ir: &Ir, ranges: &Cells<range>, call: Call) -> Option<StackSlot> {
    let bounds = |argument: Val| {
        // With `range` skipped, not even a constant has one.
        let stated = ir.integer(ir.original(argument)).map(|int| (int.clone(), int.clone()));
        let (least, most) = stated.or_else(|| ranges[argument].unsigned_bounds(ir[argument].ty.width()?))?;
        least.to_u64().zip(most.to_u64())
    };
    let most = |position: u32| Some(bounds(*ir.arguments(call).get(position as usize)?)?.1);
    let (kind, stated) = (allocator(ir, call)?, ir.declared(ir[call].value));
    let (each, count) = kind.size?;
    let size = most(each)?.checked_mul(count.map_or(Some(1), most)?)?;
    // Even an empty block has an address of its own.
    let size = size.max(stated.dereferenceable).max(stated.dereferenceable_or_null).max(1).try_into().ok()?;
    let align = match marked_argument(ir, call, ValueFlags::ALLOC_ALIGN) {
        Some(asked) => bounds(asked).filter(|&(least, most)| least == most && most.is_power_of_two())?.1.ilog2() as u8,
        None => FUNDAMENTAL_ALIGN,
    };
    Some(StackSlot { size, align: align.max(stated.align), zeroed: kind.zeroed, frees: Vec::new() })
}

impl AbstractAttribute for HeapToStack {
    const NAME: &'static str = "heap-to-stack";
    const SUMMARY: &'static str = "turns a small allocation that does not escape into an alloca";
    const IS_REWRITE: bool = true;
    type Shown = stays;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let (ir, stays, ranges) = (facts.ir(), facts.cells::<stays>(), facts.cells::<range>());
        let (may_recurse, mut budgets, mut slots) = (facts.cells::<may_recurse>(), BTreeMap::new(), BTreeMap::new());
        let mut allocations = facts.rows::<allocation>().to_vec();
        allocations.sort_unstable();
        for (block, call, caller) in
            allocations.into_iter().filter(|row| !stays[row.0] && facts.is_live(ir[row.1].after))
        {
            let budget = if may_recurse[caller] { REENTRANT_FRAME_BUDGET } else { FRAME_BUDGET };
            let left = budgets.entry(caller).or_insert(budget);
            if let Some(slot) = slot_for(ir, &ranges, call)
                && let cost = u64::from(slot.size).next_multiple_of(1 << slot.align)
                && cost <= u64::from(*left)
            {
                *left -= cost as u32;
                slots.insert(block, (call, slot));
            }
        }
        for (block, free) in facts.rows::<release>() {
            slots.entry(*block).and_modify(|(_, slot)| slot.frees.push(*free));
        }
        for (call, mut slot) in slots.into_values() {
            slot.frees.sort_unstable();
            edits.push(Edit::MoveToStack(call, slot));
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let Position::CallSiteReturned(_) = position else { return None };
        (!facts.at::<stays>(position)?).then(|| "ends with its frame".to_owned())
    }
}
