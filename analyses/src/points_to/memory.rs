//! Pointers through memory: loads, stores and copies of bytes, and what escapes by them.

use ascribe_framework::lattice::Powerset;
use ascribe_framework::rules;
use ascribe_ir::{Func, Ir, Val};

use super::constraints::*;
use super::location::{Bytes, Extent};
use super::region::Region::{self, All};
use super::{Location, Locations, Offsets, escaped, points_to, reached, shared};
use crate::Options;

rules! {
    pub(super) struct ThroughMemory;
    given ir: Ir;
    given options: Options;

    /// The parts of an object that a pointer or data is put into.
    pub(super) lattice written(Region): Powerset<Extent>;
    /// What is put into exactly this extent.
    pub(super) lattice holds(Extent): Locations;
    /// The extents that a pointer is loaded from.
    pub(super) lattice loaded(()): Powerset<Extent>;
    /// What such a load may find.
    pub(super) lattice found(Extent): Locations;
    /// The extents that are read as data.
    lattice inspected(()): Powerset<Extent>;
    /// `(f, p, x)`: an address in the object of `x` is put somewhere through `p`.
    bag stored(Func, Val, Val);
    stored(f, p, x) <-- store(f, p, _, x);
    stored(f, p, x) <-- store_within(f, p, _, x);

    cover written[..];
    cover holds[..];
    cover loaded[..];
    cover found[..];
    cover inspected[..];
    reduce holds[..] = |set: &mut Locations| set.shorten(&gone) <-- gone = escaped[()];
    reduce found[..] = |set: &mut Locations| set.shorten(&gone) <-- gone = escaped[()];

    /// The object starts with something here.
    written[region] = only(extent) <-- starts_with(extent, _), for region in extent.regions();
    /// The object starts with this.
    holds[extent] = set <-- starts_with(extent, set);

    /// A pointer is stored here.
    written[region] = only(extent) <-- store(f, p, bytes, _), each to in points_to[p],
        if let Some(extent) = Extent::written(ir, to, bytes), reached[f], for region in extent.regions();
    /// This pointer is stored.
    holds[extent] = set <-- store(f, p, bytes, x), each to in points_to[p],
        if let Some(extent) = Extent::written(ir, to, bytes), reached[f], set = points_to[x];
    /// A library function stores a pointer here.
    written[region] = only(extent) <-- store_within(f, p, bytes, _), each to in points_to[p],
        if let Some(extent) = Extent::written(ir, to, bytes), reached[f], for region in extent.regions();
    /// A library function stores an address within this.
    holds[extent] = set.objects() <-- store_within(f, p, bytes, x), each to in points_to[p],
        if let Some(extent) = Extent::written(ir, to, bytes), reached[f], set = points_to[x];
    /// Data is stored here.
    written[region] = only(extent) <-- store_data(f, p, bytes), each to in points_to[p],
        if let Some(extent) = Extent::written(ir, to, bytes), reached[f], for region in extent.regions();
    /// Data is stored, which may spell any address that has escaped.
    holds[extent] = Locations::outside() <-- store_data(f, p, bytes), each to in points_to[p],
        if let Some(extent) = Extent::written(ir, to, bytes), reached[f];

    /// A pointer is loaded from here.
    loaded[()] = only(extent) <-- load(_, p, bytes), each from in points_to[p],
        if let Some(extent) = Extent::accessed(ir, from, bytes);
    /// It overlaps what is written.
    found[extent] = set <-- each extent in loaded[()], for region in extent.surroundings(),
        each other in written[region], if extent.overlaps(other), set = holds[other];
    /// It is loaded from there.
    points_to[v] = set <-- load(v, p, bytes), each from in points_to[p],
        if let Some(extent) = Extent::accessed(ir, from, bytes), set = found[extent];

    /// It is a part of the object that starts with the address of a constant, as that of a virtual table is.
    points_to[v] = Locations::from(extent.start) <-- class_cast(v, p), each from in points_to[p],
        each extent in written[All(from.object)], if extent.size == ir.pointer_size(), set = holds[extent],
        if may_be_constant(ir, set);
    /// It is any part of an object that has been filled in another way.
    points_to[v] = Locations::from(Location::within(from.object)) <-- class_cast(v, p), each from in points_to[p],
        each extent in written[All(from.object)],
        if extent == Extent::whole(from.object) || extent.size > ir.pointer_size();

    /// Data is loaded from here.
    inspected[()] = only(extent) <-- load_data(f, p, bytes), each from in points_to[p],
        if let Some(extent) = Extent::accessed(ir, from, bytes), reached[f];
    /// Its bits are read as data.
    escaped[()] = set.objects() <-- each extent in inspected[()], for region in extent.surroundings(),
        each other in written[region], if extent.overlaps(other), set = holds[other];

    /// A copy takes something to here.
    written[region] = only(extent) <-- copy_in(buffer, p, length), each from in points_to[p],
        for source in Extent::new(from, length.unwrap_or(0)).surroundings(), each other in written[source],
        for extent in other.copied(from, length, buffer), for region in extent.regions();
    /// A copy takes this.
    holds[extent] = set <-- copy_in(buffer, p, length), each from in points_to[p],
        for source in Extent::new(from, length.unwrap_or(0)).surroundings(), each other in written[source],
        for extent in other.copied(from, length, buffer), set = holds[other];
    /// A copy puts something here.
    written[region] = only(extent) <-- copy_out(f, p, buffer, is_bounded), each to in points_to[p],
        each other in written[All(buffer)], if let Some(extent) = put_down(ir, other, to, is_bounded), reached[f],
        for region in extent.regions();
    /// A copy puts this here.
    holds[extent] = set <-- copy_out(f, p, buffer, is_bounded), each to in points_to[p],
        each other in written[All(buffer)], if let Some(extent) = put_down(ir, other, to, is_bounded), reached[f],
        set = holds[other];

    /// It is stored where other code can read it.
    escaped[()] = set.objects() <-- stored(f, p, x), reached[f], targets = points_to[p], set = points_to[x],
        if targets.is_open();
    /// It is copied to where other code can read it.
    escaped[()] = set.objects() <-- copy_out(f, p, buffer, _), each other in written[All(buffer)], reached[f],
        targets = points_to[p], set = holds[other], if targets.is_open();

    /// Other code may write anywhere in it.
    written[region] = only(whole) <-- each place in escaped[()], if !place.is_immutable(ir),
        let whole = Extent::whole(place.object), for region in whole.regions();
    /// Other code may put anything that it has into it.
    holds[Extent::whole(place.object)] = Locations::outside() <-- each place in escaped[()], if !place.is_immutable(ir);
    /// An object that has escaped holds it.
    escaped[()] = set.objects() <--
        each place in escaped[()], each extent in written[All(place.object)], set = holds[extent];

    /// It is a variable.
    shared[()] = variables(ir).without(&gone) <--
        if options.earlier.leaves_points_to_open(), gone = frozen escaped[()];
    /// A shared object holds it.
    shared[()] = set.objects().without(&gone) <-- each place in shared[()],
        each extent in written[All(place.object)], gone = frozen escaped[()], set = holds[extent];
}

pub(super) fn only(extent: Extent) -> Powerset<Extent> {
    [extent].into_iter().collect()
}

fn variables(ir: &Ir) -> Locations {
    ir.symbols().map(|symbol| Location::within(ir[symbol].address)).collect()
}

fn may_be_constant(ir: &Ir, set: &Locations) -> bool {
    set.is_open() || set.one_by_object().any(|member| member.symbol(ir).is_some_and(|symbol| ir[symbol].constant))
}

/// Where a part of a buffer goes. A copy of unknown length that shifts an object in itself would make new offsets for
/// ever, so its parts keep only their alignment.
fn put_down(ir: &Ir, part: Extent, to: Location, is_bounded: bool) -> Option<Extent> {
    let is_kept = is_bounded || to.offsets == Offsets::ZERO;
    let spread = Offsets::new(0, if is_kept { 0 } else { 1 << part.size.trailing_zeros() });
    Extent::written(ir, to, Bytes { start: part.bytes().start.plus(spread), size: part.size })
}
