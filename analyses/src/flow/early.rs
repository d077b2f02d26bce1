//! The early pointer stage: a few objects for each pointer, or "unknown", and which objects nothing else can reach.
//!
//! It runs before liveness and sees no branch conditions. Its only job is to bound the instances of later rules whose
//! reads depend on a value: loads and indirect calls.

use ascribe_framework::lattice::{BoundedSet, Member};
use ascribe_framework::{Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Call, Captures, Constant, Func, Ir, Kind, ReadWrite, Val, ValueFlags};

use crate::pointers::uses::{Use, joined, pointer_use, root};

/// Some places within an object: `offset` and, unless `stride` is zero, any multiple of it further on or back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Pointee {
    /// An `alloca`, or a symbol's address.
    pub object: Val,
    pub offset: i64,
    pub stride: u32,
}

impl Member for Pointee {
    const LIMIT: u16 = Ir::MAX_TARGETS;
}

impl Pointee {
    /// The root of a pointer as the object, and its distance from there.
    pub fn of(ir: &Ir, pointer: Val) -> Self {
        let (base, mut here) = (ir.base(pointer).pointer, ir.original(pointer));
        let start = if let Some(&Constant::Address(_, offset, _)) = ir.constant(base) { offset as i64 } else { 0 };
        let mut distance = Self { object: root(ir, pointer), offset: start, stride: 0 };
        while here != base {
            distance = distance.stepped(ir, here);
            here = ir.original(ir.operands(here)[0]);
        }
        distance
    }

    /// Moved as `value` moves its operand, if it is an offset.
    fn stepped(self, ir: &Ir, value: Val) -> Self {
        let Kind::Offset(step) = ir[value].kind else { return self };
        // A product that may wrap keeps only its factors of two.
        let stride = if step.in_bounds || step.stride == 0 { step.stride } else { 1 << step.stride.trailing_zeros() };
        self.moved(Self { offset: step.constant, stride, ..self })
    }

    pub fn moved(self, by: Self) -> Self {
        let (mut stride, mut other) = (self.stride, by.stride);
        while other != 0 {
            (stride, other) = (other, stride % other);
        }
        let offset = self.offset.saturating_add(by.offset);
        match stride {
            0 if i32::try_from(offset).is_ok() => Self { offset, stride, ..self },
            0 => Self { offset: 0, stride: 1, ..self },
            _ => Self { offset: offset.rem_euclid(stride.into()), stride, ..self },
        }
    }
}

pub(crate) type Pointees = BoundedSet<Pointee>;

pub(super) fn all_moved(set: &Pointees, by: Pointee) -> Pointees {
    set.members().map_or_else(Pointees::top, |members| members.iter().map(|member| member.moved(by)).collect())
}

/// Nothing for a constant that cannot be accessed or called.
pub(super) fn of_constant(ir: &Ir, constant: &Constant, null_is_invalid: bool) -> Pointees {
    match *constant {
        Constant::Address(symbol, offset, _) => {
            [Pointee { object: ir[symbol].address, offset: offset as i64, stride: 0 }].into_iter().collect()
        }
        Constant::Null if null_is_invalid => Pointees::bottom(),
        Constant::Undef | Constant::Poison => Pointees::bottom(),
        _ => Pointees::top(),
    }
}

/// Pointers travel between functions, so one function in which null is valid makes it a possible object in all.
pub(super) fn null_is_nowhere_valid(ir: &Ir) -> bool {
    ir.functions().all(|function| !ir[function].declared.has(ascribe_ir::FunctionFlags::NULL_IS_VALID))
}

rules! {
    struct PointsTo;
    given ir: Ir;

    /// An instruction uses the symbol other than as the callee of a direct call.
    pub(crate) relation address_taken(Val);
    /// Its address is only ever the callee of a direct call.
    pub(crate) relation directly_called(Func);
    /// `(to, from)`: the root `to` may be the pointer `from`, which is given as a distance from its own root.
    pub(super) bag early_flow(Val, Pointee);
    /// The root has no other source than its early flows.
    pub(super) relation early_join(Val);
    /// What a root may point to.
    pub(crate) lattice pointees(Val): Pointees;
    /// The root may be used in a way that this stage does not follow.
    pub(crate) lattice leaks(Val): bool;

    address_taken(base) <-- pointer_use(base, _, _, _), if ir.constant(base).is_some();
    address_taken(root(ir, from)) <-- joined(_, from, _), if ir.constant(root(ir, from)).is_some();
    directly_called(f) <-- function(f), let symbol = ir[f].symbol, if ir[f].exact && !ir.is_used_unseen(symbol),
        !address_taken(ir[symbol].address);

    early_flow(to, Pointee::of(ir, from).stepped(ir, to)) <-- joined(to, from, _);
    early_flow(ir[f].returned, Pointee::of(ir, from)) <--
        returns_value(_, f, from), if ir[f].exact && ir[from].ty.is_pointer();
    early_flow(ir[c].value, Pointee::of(ir, ir[f].returned)) <-- direct_call(c, f, _),
        if ir[f].exact && ir[ir[c].value].ty.is_pointer();
    early_flow(p, Pointee::of(ir, x)) <-- directly_called(f), direct_call(c, f, _),
        for (p, &x) in ir[f].parameters().zip(ir.arguments(c)), if is_plain_pointer(ir, p);
    early_join(to) <-- early_flow(to, _);

    known pointees[v] = [Pointee::of(ir, v)].into_iter().collect() <-- alloca(v);
    known pointees[v] = of_constant(ir, stated, invalid && ir[v].ty == ascribe_ir::Type::Pointer(0)) <--
        let invalid = null_is_nowhere_valid(ir), constant(v), if ir[v].ty.is_pointer(),
        if let Some(stated) = ir.constant(v);
    pointees[to] := all_moved(set, from) <-- early_flow(to, from), set = pointees[from.object];

    cover leaks[v] <-- early_join(v);
    cover leaks[v] <-- alloca(v);
    cover leaks[ir[symbol].address] <-- for symbol in ir.symbols(), if !ir.is_used_unseen(symbol);
    /// It is stored, cast or returned to an unknown caller.
    leaks[base] <-- pointer_use(base, _, Use::Loose, _);
    leaks[ir[f].returned] <-- function(f), !directly_called(f);
    /// It is returned by a body that callers do not rely on, but that may still be the one that runs.
    leaks[root(ir, x)] <-- returns_value(_, f, x), if !ir[f].exact && ir[x].ty.is_pointer();
    /// It is passed where it may be written or kept.
    leaks[base] <-- pointer_use(base, _, ?Use::Argument(c, index), _), if !is_only_read(ir, c, index),
        leaks[receiver(ir, c, index)];
    /// It may be a function, which even a callee that only reads can call.
    leaks[base] <-- pointer_use(base, _, ?Use::Argument(c, index), _), if is_only_read(ir, c, index),
        set = frozen pointees[base],
        if set.members().into_iter().flatten().any(|member| is_function(ir, member.object)),
        leaks[receiver(ir, c, index)];
    leaks[from.object] <-- early_flow(to, from), leaks[to];
    /// It joins pointers that are unknown.
    leaks[from.object] <-- early_flow(to, from), set = frozen pointees[to], if set.is_top();
}

fn is_plain_pointer(ir: &Ir, parameter: Val) -> bool {
    ir[parameter].ty.is_pointer() && !ir.declared(parameter).flags.intersects(ValueFlags::ABI_MEMORY)
}

fn receiver(ir: &Ir, call: Call, position: u32) -> Val {
    ir[call].callee.and_then(|callee| ir[callee].parameters().nth(position as usize)).unwrap_or(Val::outside())
}

fn is_function(ir: &Ir, object: Val) -> bool {
    function_at(ir, Pointee { object, offset: 0, stride: 0 }).is_some()
}

pub(super) fn function_at(ir: &Ir, place: Pointee) -> Option<Func> {
    let &Constant::Address(symbol, ..) = ir.constant(place.object)? else { return None };
    ir[symbol].function.filter(|_| (place.offset, place.stride) == (0, 0))
}

/// Whether the attributes say that the callee only looks at the object.
fn is_only_read(ir: &Ir, call: Call, position: u32) -> bool {
    let declared = ir.declared_argument(call, position);
    declared.has(ValueFlags::BYVAL)
        || !declared.captures.intersects(Captures::PROVENANCE) && !declared.access.contains(ReadWrite::WRITE)
}
