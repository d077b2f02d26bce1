//! Calls such as `p->method(p)` and C++'s virtual calls, which pass the object that their callee is read from. Each
//! callee gets only the objects that name it.
//!
//! The receiver is one SSA value, and the loads reach it by constant offsets alone. Its definition dominates the loads,
//! and they dominate the call, so all see the same address in the same frame and loop round. A phi or a select on the
//! way would break that, and ends the search. What the memory holds at the time is bounded by `found`, as for any load.
//! A set that has the outside may leave out the functions that have escaped, so it sorts no receiver.

use ascribe_framework::lattice::BitSet;
use ascribe_framework::rules;
use ascribe_ir::{Call, Func, Ir, Kind, Type, Val, ValueFlags};

use super::calls::{enters, function_of, is_allowed, is_indirect, is_unfollowed, may_be_other_code};
use super::constraints::{is_null_valid_anywhere, plain_call};
use super::location::{Bytes, Extent};
use super::memory::{found, loaded, only};
use super::{Location, Locations, Offsets, callees, calls_outside, escaped, points_to, reached};
use crate::Options;

rules! {
    pub(super) struct ByReceiver;
    given ir: Ir;
    given options: Options;

    /// `(call, caller, receiver, field, entry)`: the callee is at `field` of the receiver, or else at `entry` of the
    /// table that is there.
    bag dispatches(Call, Func, Val, Bytes, Option<Bytes>);
    /// `(call, x)`: these rules pass the argument.
    pub(super) relation receiver(Call, Val);

    dispatches(c, f, x, field, entry) <-- if !is_null_valid_anywhere(ir), plain_call(c, f), if is_indirect(ir, c),
        if let Some((x, field, entry)) = path_to_callee(ir, c);
    receiver(c, x) <-- dispatches(c, _, object, _, _), for &x in ir.arguments(c), if ir.original(x) == object;

    /// What the call's pointer may be, if its receiver is here.
    lattice method(Call, Location): Locations;
    /// The receivers that go to every callee, as any other argument does.
    lattice unsorted(Call): Locations;
    cover method[..];
    cover unsorted[..];
    reduce method[..] = |set: &mut Locations| set.shorten(&gone) <-- gone = escaped[()];

    /// The callee or its table is loaded from here.
    loaded[()] = only(slot) <-- dispatches(_, _, x, field, _), each place in points_to[x],
        if let Some(slot) = Extent::accessed(ir, place, field);
    /// The callee is loaded from this table.
    loaded[()] = only(row) <-- dispatches(_, _, x, field, ?Some(entry)), each place in points_to[x],
        if let Some(slot) = Extent::accessed(ir, place, field), each table in found[slot],
        if let Some(row) = Extent::accessed(ir, table, entry);
    /// The receiver holds it.
    method[c, place] = set <-- dispatches(c, _, x, field, None), each place in points_to[x],
        if let Some(slot) = Extent::accessed(ir, place, field), set = found[slot];
    /// The receiver's table holds it.
    method[c, place] = set <-- dispatches(c, _, x, field, ?Some(entry)), each place in points_to[x],
        if let Some(slot) = Extent::accessed(ir, place, field), each table in found[slot],
        if let Some(row) = Extent::accessed(ir, table, entry), set = found[row];

    /// The call's pointer says only "other code", which stands for this function too.
    callees[c] = BitSet::from_iter([callee]) <-- dispatches(c, _, x, _, _), each place in points_to[x],
        each code in method[c, place], if let Some(callee) = callee_at(ir, options, c, code), calls_outside[c];
    /// A call passes it to a function that it names.
    points_to[p] = Locations::from(place) <-- dispatches(c, f, x, _, _), each place in points_to[x],
        each code in method[c, place], if let Some(callee) = callee_at(ir, options, c, code), if enters(ir, c, callee),
        for p in receiving(ir, c, callee, x), reached[f], all = callees[c], if all.contains(callee);

    /// It may name code that is not followed.
    unsorted[c] = Locations::from(place) <-- dispatches(c, _, x, _, _), each place in points_to[x],
        set = method[c, place], gone = escaped[()], if may_be_unfollowed(ir, options, c, set, gone);
    /// A call passes it, whatever it names.
    points_to[p] = set <-- dispatches(c, f, x, _, _), each callee in callees[c], if enters(ir, c, callee),
        for p in receiving(ir, c, callee, x), reached[f], set = unsorted[c];
    /// It is passed to code that is not followed.
    escaped[()] = set.objects() <-- dispatches(c, f, _, _, _), reached[f], is_unfollowed[c], set = unsorted[c];
}

/// The pointer that a value is loaded through, and the bytes from there.
fn loaded_from(ir: &Ir, value: Val) -> Option<(Val, Bytes)> {
    let load = ir.original(value);
    let Kind::Load(access, _) = ir[load].kind else { return None };
    let base = ir.base(ir.operands(load)[0]);
    let bytes = Bytes { start: Offsets::new(base.offset?, 0), size: access.size };
    (ir[load].ty == Type::Pointer(0)).then_some((base.pointer, bytes))
}

/// The last three columns of `dispatches`.
fn path_to_callee(ir: &Ir, call: Call) -> Option<(Val, Bytes, Option<Bytes>)> {
    let is_receiver = |object: Val| {
        let mut passed = (0..).zip(ir.arguments(call)).filter(|&(_, &x)| ir.original(x) == object).peekable();
        let is_plain = |position| !ir.declared_argument(call, position).flags.intersects(ValueFlags::ABI_MEMORY);
        passed.peek().is_some() && passed.all(|(position, _)| is_plain(position))
    };
    let (holder, last) = loaded_from(ir, ir.called(call))?;
    if is_receiver(holder) {
        return Some((holder, last, None));
    }
    let (object, field) = loaded_from(ir, holder)?;
    is_receiver(object).then_some((object, field, Some(last)))
}

fn callee_at(ir: &Ir, options: &Options, call: Call, code: Location) -> Option<Func> {
    function_of(ir, code).filter(|&named| is_allowed(ir, options, call, named)).map(|named| ir.callee_for(call, named))
}

/// The parameters that get the receiver.
fn receiving(ir: &Ir, call: Call, callee: Func, object: Val) -> impl Iterator<Item = Val> {
    let pairs = ir[callee].parameters().zip(ir.arguments(call));
    pairs.filter(move |&(_, &argument)| ir.original(argument) == object).map(|(parameter, _)| parameter)
}

fn may_be_unfollowed(ir: &Ir, options: &Options, call: Call, pointers: &Locations, gone: &Locations) -> bool {
    let leaves = |&code: &Location| {
        may_be_other_code(ir, code, gone)
            || callee_at(ir, options, call, code).is_some_and(|callee| !enters(ir, call, callee))
    };
    pointers.members().is_none_or(|members| members.iter().any(leaves))
}
