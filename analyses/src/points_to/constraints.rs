//! What each instruction does with pointers, as the constraints of Andersen's analysis.
//!
//! Integers have no sets. Instead a pointer escapes as soon as its bits may become data, by a cast or by a load of
//! another type, and a pointer that is made of data points outside. Aggregates count by their parts.

use ascribe_framework::{Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Call, Constant, Conversion, Func, FunctionFlags, Ir, Kind, Type, Val, ValueFlags};

use super::library::{Effect, Fresh};
use super::location::{Bytes, Extent};
use super::{Location, Locations, Offsets};
use crate::Options;

/// A longer copy is taken to have no known length.
const MAX_COPY: u64 = 1 << 12;

rules! {
    struct Constraints;
    given ir: Ir;
    given options: Options;

    /// `(v, set)`: `v = &object`.
    pub(super) bag address(Val, Locations);
    /// `(to, from)`: `to = from`.
    pub(super) bag copy(Val, Val);
    /// `(to, from, by)`: `to = from + by`.
    pub(super) bag step(Val, Val, Offsets);
    /// `(v, p, bytes)`: `v = *p`.
    pub(super) bag load(Val, Val, Bytes);
    /// `(f, p, bytes, x)`: `*p = x`.
    pub(super) bag store(Func, Val, Bytes, Val);
    /// `(f, p, bytes, within)`: `*p` becomes some address in the object of `within`.
    pub(super) bag store_within(Func, Val, Bytes, Val);
    /// `(f, p, bytes)`: `*p` is read as data.
    pub(super) bag load_data(Func, Val, Bytes);
    /// `(f, p, bytes)`: data that is not zero is written to `*p`.
    pub(super) bag store_data(Func, Val, Bytes);
    /// `(buffer, p, length)`: an object starts as a copy of `*p`. For `memcpy` that is the call.
    pub(super) bag copy_in(Val, Val, Option<u32>);
    /// `(f, p, buffer, is_bounded)`: the buffer is copied to `*p`.
    pub(super) bag copy_out(Func, Val, Val, bool);
    /// `(v, p)`: `v = dynamic_cast(p)`.
    pub(super) bag class_cast(Val, Val);
    /// `(f, x)`: other code gets the pointer.
    pub(super) bag leak(Func, Val);
    /// `(extent, set)`: memory starts with these pointers.
    pub(super) bag starts_with(Extent, Locations);
    /// `(call, caller)`: a call that is not in the [library](super::Library).
    pub(super) bag plain_call(Call, Func);
    /// `(call, effect)`: what a call of a function in the [library](super::Library) does.
    pub bag library_effect(Call, Effect);
    /// `(v)`: sets from several sources may meet in it.
    pub(super) bag merges(Val);
    /// `(v, f)`: an instruction that may run.
    bag executed(Val, Func);

    executed(v, f) <-- if options.earlier.leaves_points_to_open(), instruction(v, at), if options.earlier.may_reach(at),
        if let Some(f) = ir.function_of(v);

    address(v, of_constant(ir, stated, ir[v].ty, null_is_valid)) <-- if options.earlier.leaves_points_to_open(),
        let null_is_valid = is_null_valid_anywhere(ir), constant(v), if is_tracked(ir, v),
        if let Some(stated) = ir.constant(v);
    starts_with(extent, set) <--
        if options.earlier.leaves_points_to_open(), let null_is_valid = is_null_valid_anywhere(ir),
        for symbol in ir.symbols(), for (extent, set) in initial_pointers(ir, ir[symbol].address, null_is_valid);
    address(v, Location::start_of(v).into()) <-- executed(v, _), if let Kind::Alloca { .. } = ir[v].kind;

    copy(to, from) <-- if options.earlier.leaves_points_to_open(), ssa_flow(to, from, at),
        if is_tracked(ir, to) && options.earlier.may_reach(at);
    copy(to, from) <--
        executed(v, _), if ir[v].kind == Kind::Freeze, for (to, from) in ir.paired(v, ir.operands(v)[0]),
        if is_tracked(ir, to);
    leak(f, x) <--
        executed(v, f), if ir[v].kind == Kind::Return, if !ir[f].exact, for x in pointers_in(ir, ir.operands(v));
    step(v, ir.operands(v)[0], Offsets::of(by)) <-- executed(v, _), if let Kind::Offset(by) = ir[v].kind;
    // An offset from null is an old way to make a pointer of an integer.
    address(v, Locations::outside()) <-- executed(v, _), if let Kind::Offset(by) = ir[v].kind,
        if !by.in_bounds && ir.constant(ir.operands(v)[0]) == Some(&Constant::Null);

    step(to, from, by) <--
        executed(v, _), if let Kind::Pure { .. } = ir[v].kind, for to in own_pointers(ir, v),
        for from in pointers_in(ir, ir.operands(v)),
        let by = if ir.conversion(v).is_some() { Offsets::ZERO } else { Offsets::ANY };
    leak(f, x) <--
        executed(v, f), if let Kind::Pure { .. } = ir[v].kind, if ir.conversion(v) == Some(Conversion::PointerToInt),
        let x = ir.operands(v)[0];
    address(v, Locations::outside()) <--
        executed(v, _), if let Kind::Pure { .. } = ir[v].kind, if ir.conversion(v) == Some(Conversion::IntToPointer);
    address(to, Locations::outside()) <--
        executed(v, _), if let Kind::Opaque | Kind::LandingPad { .. } = ir[v].kind, for to in own_pointers(ir, v);
    leak(f, x) <--
        executed(v, f), if let Kind::Opaque | Kind::Resume = ir[v].kind, for x in pointers_in(ir, ir.operands(v));

    /// `(f, p, bytes, v)`: one scalar that is read.
    bag reads(Func, Val, Bytes, Val);
    /// `(f, p, bytes, x)`: one scalar that is written.
    bag writes(Func, Val, Bytes, Val);
    reads(f, ir.operands(v)[0], bytes, part) <--
        executed(v, f), if let Kind::Load(access, _) = ir[v].kind, for (part, bytes) in laid_out(ir, v, access.size);
    writes(f, ir.operands(v)[1], bytes, part) <-- executed(v, f), if let Kind::Store(access) = ir[v].kind,
        for (part, bytes) in laid_out(ir, ir.operands(v)[0], access.size);
    reads(f, ir.operands(v)[0], Bytes::new(0, access.size), old) <--
        executed(v, f), if let Kind::Update(access) = ir[v].kind,
        let old = ir.parts(v).first().copied().unwrap_or(v);
    writes(f, p, Bytes::new(0, access.size), x) <--
        executed(v, f), if let Kind::Update(access) = ir[v].kind, if let &[p, .., x] = ir.operands(v);
    store_data(f, ir.operands(v)[0], Bytes::new(0, access.size)) <--
        executed(v, f), if let Kind::Update(access) = ir[v].kind, if ir[v].ty.is_int();

    load(v, p, bytes) <--
        reads(_, p, bytes, v), if ir.holds_pointers(ir[v].ty) && !options.earlier.versions.describes(v);
    load_data(f, p, bytes) <-- reads(f, p, bytes, v), if !ir[v].ty.is_pointer();
    store(f, p, bytes, x) <-- writes(f, p, bytes, x), if ir.holds_pointers(ir[x].ty);
    store_data(f, p, bytes) <-- writes(f, p, bytes, x), if !ir[x].ty.is_pointer() && !is_blank(ir, x);
    address(v, Locations::outside()) <--
        if is_null_valid_anywhere(ir) && options.earlier.leaves_points_to_open(), load(v, _, _);
    address(v, Locations::outside()) <-- load(v, _, _), if !matches!(ir[v].ty, Type::Pointer(0));

    copy(to, from) <-- for &(to, from, _) in &options.earlier.versions.flows, if ir[to].ty.is_pointer();
    address(v, of_constant(ir, stated, ir[v].ty, null_is_valid)) <-- let null_is_valid = is_null_valid_anywhere(ir),
        for &(v, ref stated) in &options.earlier.versions.initial, if ir[v].ty.is_pointer();

    /// `(call, f, v, effect)`.
    bag effect(Call, Func, Val, Effect);
    plain_call(c, f) <-- executed(v, f), if let Kind::Call(c) = ir[v].kind, if options.library.effects(ir, c).is_none();
    library_effect(c, one) <-- call(c, _, _), for one in options.library.effects(ir, c).unwrap_or_default();
    effect(c, f, v, one) <--
        executed(v, f), if let Kind::Call(c) = ir[v].kind,
        for one in options.library.effects(ir, c).unwrap_or_default();

    address(v, Location::start_of(v).into()) <-- effect(_, _, v, ?Effect::Allocates { .. } | Effect::Reallocates(_));
    starts_with(Extent::whole(v), Locations::outside()) <--
        effect(_, _, v, ?Effect::Allocates { contents: Fresh::Unknown, .. });
    copy_in(v, nth(ir, c, old), None) <-- effect(c, _, v, ?Effect::Reallocates(old));
    copy_in(v, nth(ir, c, from), length_of(ir, c, length)) <-- effect(c, _, v, ?Effect::Copies { from, length, .. });
    copy_out(f, nth(ir, c, to), v, length_of(ir, c, length).is_some()) <--
        effect(c, f, v, ?Effect::Copies { to, length, .. });
    store_data(f, nth(ir, c, to), Bytes::new(0, length_of(ir, c, Some(length)).unwrap_or(0))) <--
        effect(c, f, _, ?Effect::Fills { to, byte, length }), if !is_blank(ir, nth(ir, c, byte));
    load_data(f, nth(ir, c, p), Bytes::ANY) <-- effect(c, f, _, ?Effect::Reads(p));
    store_data(f, nth(ir, c, p), Bytes::ANY) <-- effect(c, f, _, ?Effect::Writes(p));
    store_within(f, nth(ir, c, to), Bytes::new(0, ir.pointer_size()), nth(ir, c, within)) <--
        effect(c, f, _, ?Effect::StoresWithin { to, within });
    copy(v, nth(ir, c, p)) <-- effect(c, _, v, ?Effect::Returns(p));
    step(v, nth(ir, c, p), Offsets::ANY) <-- effect(c, _, v, ?Effect::ReturnsWithin(p));
    class_cast(v, nth(ir, c, p)) <-- effect(c, _, v, ?Effect::ReturnsSubobject(p));
    address(to, Locations::outside()) <-- effect(_, _, v, Effect::ReturnsUnknown), for to in own_pointers(ir, v);
    leak(f, x) <-- effect(c, f, _, ?Effect::Keeps(p)), for x in pointers_in(ir, &[nth(ir, c, p)]);

    merges(v) <-- if options.earlier.leaves_points_to_open(), for v in ir.values(), if is_tracked(ir, v),
        if !matches!(ir[v].kind, Kind::Constant(_) | Kind::Offset(_) | Kind::Copy(_) | Kind::Alloca { .. });
    address(p, Location::start_of(p).into()) <-- if options.earlier.leaves_points_to_open(), parameter(_, _, p),
        if ir.declared(p).has(ValueFlags::BYVAL);
}

/// Whether the value has a set of its own.
pub(super) fn is_tracked(ir: &Ir, value: Val) -> bool {
    ir.holds_pointers(ir[value].ty) && ir.parts(value).is_empty()
}

/// The values and the parts that have sets.
pub(super) fn pointers_in(ir: &Ir, values: &[Val]) -> smallvec::SmallVec<[Val; 4]> {
    values.iter().flat_map(|&value| ir.with_parts(value)).filter(|&part| is_tracked(ir, part)).collect()
}

/// As [`pointers_in`], without those that an instruction only regroups.
fn own_pointers(ir: &Ir, instruction: Val) -> impl Iterator<Item = Val> {
    let is_own = move |&part: &Val| ir.whole(part).map_or(part, |(whole, _)| whole) == instruction;
    pointers_in(ir, &[instruction]).into_iter().filter(is_own).filter(move |_| ir.extracted(instruction).is_none())
}

/// The parts of a value in memory, or else the value.
pub(crate) fn laid_out(ir: &Ir, value: Val, size: u32) -> impl Iterator<Item = (Val, Bytes)> {
    let parts = ir.parts(value).iter().zip(ir.layout(ir[value].ty));
    let whole = ir.parts(value).is_empty().then_some((value, Bytes::new(0, size)));
    parts.map(|(&part, leaf)| (part, Bytes::new(leaf.offset, leaf.size))).chain(whole)
}

pub(crate) fn nth(ir: &Ir, call: Call, position: u32) -> Val {
    ir.arguments(call)[position as usize]
}

fn length_of(ir: &Ir, call: Call, position: Option<u32>) -> Option<u32> {
    ir.integer(nth(ir, call, position?))?
        .to_u64()
        .filter(|length| (1..=MAX_COPY).contains(length))
        .map(|length| length as u32)
}

fn is_blank(ir: &Ir, value: Val) -> bool {
    ir.integer(value).is_some_and(|int| int.is_zero())
        || matches!(ir.constant(value), Some(Constant::Undef | Constant::Poison))
}

/// Pointers travel between functions, so one function in which null is valid makes it an address in all.
pub(super) fn is_null_valid_anywhere(ir: &Ir) -> bool {
    ir.functions().any(|function| ir[function].declared.has(FunctionFlags::NULL_IS_VALID))
}

fn of_constant(ir: &Ir, stated: &Constant, ty: Type, null_is_valid: bool) -> Locations {
    match *stated {
        Constant::Address(symbol, offset, _) => {
            Location::start_of(ir[symbol].address).moved(Offsets::new(offset as i64, 0)).into()
        }
        Constant::Null if ty == Type::Pointer(0) && !null_is_valid => Locations::bottom(),
        Constant::Undef | Constant::Poison => Locations::bottom(),
        _ => Locations::outside(),
    }
}

fn initial_pointers(ir: &Ir, address: Val, null_is_valid: bool) -> Vec<(Extent, Locations)> {
    let start = Location::start_of(address);
    let Some(symbol) = start.symbol(ir) else { return Vec::new() };
    let parts = ir.initial_parts(symbol).iter().map(|part| {
        let stated = part
            .pointer
            .and_then(|pointer| Some(of_constant(ir, ir.constant(pointer)?, ir[pointer].ty, null_is_valid)));
        (
            Extent::new(start.moved(Offsets::new(part.offset as i64, part.stride)), part.size),
            stated.unwrap_or_else(Locations::outside),
        )
    });
    // Code can be read too.
    parts.chain(ir[symbol].function.map(|_| (Extent::whole(address), Locations::outside()))).collect()
}
