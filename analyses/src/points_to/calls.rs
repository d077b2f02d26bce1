//! Pointers through calls, and the call graph that is found on the way.

use ascribe_framework::lattice::BitSet;
use ascribe_framework::rules;
use ascribe_ir::{Call, Func, Ir, Val, ValueFlags};

use super::constraints::{is_tracked, plain_call, pointers_in};
use super::dispatch::receiver;
use super::memory::{holds, only, written};
use super::region::Region::All;
use super::{Location, Locations, Offsets, callees, calls_outside, escaped, points_to, reached};
use crate::Options;

rules! {
    pub(super) struct ThroughCalls;
    given ir: Ir;
    given options: Options;

    /// It names the callee.
    callees[c] = BitSet::from_iter([callee]) <-- plain_call(c, _), if let Some(callee) = ir[c].callee;
    /// Its pointer may be this function.
    callees[c] = BitSet::from_iter([ir.callee_for(c, f)]) <-- plain_call(c, _), if is_indirect(ir, c),
        each place in points_to[ir.called(c)], if let Some(f) = function_of(ir, place),
        if is_allowed(ir, options, c, f);
    /// Its pointer may be any function that has escaped, and this copy stands in for one.
    callees[c] = BitSet::from_iter([copy]) <-- plain_call(c, _), for &copy in ir.copies_called(c), calls_outside[c];

    /// It is assembly, has operand bundles, or does not fit the function that it names.
    calls_outside[c] <-- plain_call(c, _), if ir[c].callee.is_none() && !is_indirect(ir, c);
    /// Such a call may still run what it names.
    escaped[()] = set.objects() <-- plain_call(c, f), if ir[c].callee.is_none() && !is_indirect(ir, c), reached[f],
        set = points_to[ir.called(c)];
    /// Its pointer may be other code, or memory that other code has made executable.
    calls_outside[c] <-- plain_call(c, _), if is_indirect(ir, c), set = points_to[ir.called(c)], gone = escaped[()],
        if set.members().is_none_or(|members| members.iter().any(|&member| may_be_other_code(ir, member, gone)));

    /// A call that is reached goes there.
    reached[callee] <-- plain_call(c, f), each callee in callees[c], if enters(ir, c, callee), reached[f];
    /// A call passes it.
    points_to[p] = set <-- plain_call(c, f), each callee in callees[c], if enters(ir, c, callee),
        for (p, x) in bindings(ir, c, callee), !receiver(c, x), reached[f], set = points_to[x];
    /// A callee returns it.
    points_to[v] = set <-- plain_call(c, _), each callee in callees[c], if enters(ir, c, callee),
        for (v, result) in ir.paired(ir[c].value, ir[callee].returned), if is_tracked(ir, v), set = points_to[result];
    /// A caller's copy has something here.
    written[region] = only(extent) <--
        plain_call(c, _), each callee in callees[c], for (p, x) in copied_arguments(ir, c, callee),
        each from in points_to[x], each other in written[All(from.object)],
        for extent in other.copied(from, None, p), for region in extent.regions();
    /// A caller's copy has this.
    holds[extent] = set <-- plain_call(c, _), each callee in callees[c], for (p, x) in copied_arguments(ir, c, callee),
        each from in points_to[x], each other in written[All(from.object)],
        for extent in other.copied(from, None, p), set = holds[other];
    /// It is a further argument of a variadic function.
    escaped[()] = set.objects() <-- plain_call(c, f), each callee in callees[c], if ir[callee].variadic,
        for x in pointers_in(ir, ir.arguments(c).get(ir[callee].parameters().len()..).unwrap_or_default()), reached[f],
        set = points_to[x];

    /// The call may run code that is not followed, be that a function of the module.
    pub(super) lattice is_unfollowed(Call): bool;
    cover is_unfollowed[..];
    /// It may call other code.
    is_unfollowed[c] <-- plain_call(c, _), if ir[c].callee.is_none(), calls_outside[c];
    /// A callee has no body to rely on, or takes its arguments in another way.
    is_unfollowed[c] <-- plain_call(c, _), each callee in callees[c], if !enters(ir, c, callee);
    /// It is called in a way that is not followed.
    escaped[()] = Locations::from(Location::within(ir[ir[callee].symbol].address)) <-- plain_call(c, f),
        each callee in callees[c], if ir[callee].has_body() && !enters(ir, c, callee), reached[f];
    /// It is passed to code that is not followed.
    escaped[()] = set.objects() <-- plain_call(c, f), for x in pointers_in(ir, operands_passed(ir, c)), !receiver(c, x),
        reached[f], is_unfollowed[c], set = points_to[x];
    /// Code that is not followed returns it.
    points_to[v] = Locations::outside() <--
        plain_call(c, _), for v in pointers_in(ir, &[ir[c].value]), is_unfollowed[c];

    /// Other code may call it.
    reached[f] <-- each place in escaped[()], if let Some(f) = function_of(ir, place);
    /// Other code passes it.
    points_to[p] = Locations::outside() <-- each place in escaped[()], if let Some(f) = function_of(ir, place),
        for parameter in ir[f].parameters(), if !ir.declared(parameter).has(ValueFlags::BYVAL),
        for p in pointers_in(ir, &[parameter]);
    /// Other code has filled this copy.
    escaped[()] = Locations::from(Location::within(p)) <--
        each place in escaped[()], if let Some(f) = function_of(ir, place),
        for p in ir[f].parameters(), if ir.declared(p).has(ValueFlags::BYVAL);
    /// It is returned to other code.
    escaped[()] = set.objects() <-- each place in escaped[()], if let Some(f) = function_of(ir, place),
        for result in pointers_in(ir, &[ir[f].returned]), set = points_to[result];
}

/// A plain call through a pointer that is not a constant.
pub(crate) fn is_indirect(ir: &Ir, call: Call) -> bool {
    ir[call].callee.is_none() && !ir[call].opaque && ir.constant(ir.called(call)).is_none()
}

/// The arguments, and the operands of bundles.
fn operands_passed(ir: &Ir, call: Call) -> &[Val] {
    ir.operands(ir[call].value).split_last().map_or(&[], |(_, rest)| rest)
}

pub(crate) fn function_of(ir: &Ir, location: Location) -> Option<Func> {
    ir[location.symbol(ir)?].function
}

/// Whether the call may be made to this function, if its pointer says so.
pub(super) fn is_allowed(ir: &Ir, options: &Options, call: Call, callee: Func) -> bool {
    !options.typed_calls || ir[callee].signature == ir[call].signature
}

/// A relative table gives code at a distance from itself. Other memory cannot run unless other code has had it.
pub(super) fn may_be_other_code(ir: &Ir, location: Location, gone: &Locations) -> bool {
    match location.symbol(ir) {
        Some(_) if location.offsets != Offsets::ZERO && location.is_immutable(ir) => true,
        Some(symbol) if ir[symbol].function.is_some() => false,
        _ => location.is_outside() || gone.names(location.object),
    }
}

/// Whether the call runs the callee's body with its own arguments as the parameters.
pub(crate) fn enters(ir: &Ir, call: Call, callee: Func) -> bool {
    let is_passed_alike = |(position, parameter): (u32, Val)| {
        let ways = [ir.declared(parameter), ir.declared_argument(call, position)]
            .map(|stated| stated.flags & ValueFlags::ABI_MEMORY);
        ways[0] == ways[1] && !ways[0].contains(ValueFlags::IN_ARGUMENT_MEMORY)
    };
    ir[callee].exact
        && ir[callee].signature == ir[call].signature
        && (0..).zip(ir[callee].parameters()).all(is_passed_alike)
}

fn arguments(ir: &Ir, call: Call, callee: Func, are_copied: bool) -> impl Iterator<Item = (Val, Val)> {
    let pairs = ir[callee].parameters().zip(ir.arguments(call).iter().copied());
    pairs.filter(move |&(parameter, _)| ir.declared(parameter).has(ValueFlags::BYVAL) == are_copied)
}

fn bindings(ir: &Ir, call: Call, callee: Func) -> impl Iterator<Item = (Val, Val)> {
    let pairs = arguments(ir, call, callee, false).flat_map(|(parameter, argument)| ir.paired(parameter, argument));
    pairs.filter(|&(parameter, _)| is_tracked(ir, parameter))
}

fn copied_arguments(ir: &Ir, call: Call, callee: Func) -> impl Iterator<Item = (Val, Val)> {
    arguments(ir, call, callee, true).filter(move |_| enters(ir, call, callee))
}
