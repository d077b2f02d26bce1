//! Values through memory: loads from constants, and from variables and allocas whose accesses are all visible.
//!
//! Each field of such an object gets one value, which every store to it and its initial contents flow into, and which
//! flows into every load. The order of the accesses is ignored, but for one thing: an alloca's field does not start as
//! `undef` if a store comes before every other use.

mod field;
mod tables;

use std::hash::Hash;

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Constant, Ir, Kind, Point, Val};
use field::{Field, symbol_of};
use indexmap::IndexMap;
pub(crate) use tables::{table_load, unwritten};

use super::early::{Pointee, leaks, pointees};
use crate::Options;
use crate::pointers::uses::{Use, derived, pointer_use, root};

/// The most differently placed or typed stores to one object, and the most other uses of an alloca.
const MAX_FIELDS: usize = 64;

rules! {
    struct Accesses;
    given ir: Ir;

    /// `(place, instruction)`: an access through a pointer whose objects are known.
    bag touches(Pointee, Val);
    /// An object that nothing changes but the accesses in `touches`.
    relation tracked(Val);
    /// `(field, load)`: the field is of a constant or a tracked object.
    bag reads(Field, Val);
    /// `(field, instruction)`: the field is of a tracked object.
    bag writes(Field, Val);
    relation read_field(Val, Field);
    relation written_field(Val, Field);
    /// `(object, instruction)`: a write with a variable index.
    bag scattered(Val, Val);
    relation often_scattered(Val);
    /// Its fields are too many to compare each that is read with each that is written.
    relation crowded(Val);

    touches(member.moved(place), v) <-- memory_access(v, _, pointer, _, _, _), let place = Pointee::of(ir, pointer),
        set = pointees[place.object], for &member in set.members().unwrap_or_default();
    tracked(v) <-- alloca(v), !leaks[v];
    tracked(ir[symbol].address) <--
        for symbol in ir.symbols(), if ir[symbol].function.is_none(), !leaks[ir[symbol].address];

    reads(Field::of(ir, place, v), v) <-- touches(place, v), if only_reads(ir, v) && is_constant(ir, place.object);
    reads(Field::of(ir, place, v), v) <--
        touches(place, v), if only_reads(ir, v) && !is_constant(ir, place.object), tracked(place.object);
    writes(Field::of(ir, place, v), v) <--
        touches(place, v), if !only_reads(ir, v) && !is_constant(ir, place.object), tracked(place.object);
    read_field(field.place.object, field) <-- reads(field, _);
    written_field(field.place.object, field) <-- writes(field, _);

    crowded(object) <-- fields = all written_field, for object in frequent(fields);
    scattered(field.place.object, v) <-- writes(field, v), if field.place.stride != 0;
    often_scattered(object) <-- stores = all scattered, for object in frequent(stores);
    crowded(object) <-- fields = all read_field, for object in frequent(fields), often_scattered(object);
}

rules! {
    struct Sources;
    given ir: Ir;

    /// A scalar field that is read.
    bag followed(Field);
    /// `(field, store)`: the store may write exactly the field.
    bag feeds(Field, Val);
    /// Something may write it in part, or as another type.
    relation blurred(Field);
    /// `(field, constants)`: all that a read may find there that no store has put.
    bag starts_as(Field, Vec<Constant>);
    /// `(alloca, instruction)`: a use that is no direct access.
    bag handed_on(Val, Val);
    relation widely_used(Val);
    /// `(field, store)`: it goes straight to the field of an alloca.
    bag sets(Field, Val);
    bag first_store(Field, Val);
    /// Some use, or the start of a lifetime, may come on the wrong side of its first store.
    relation used_unset(Field);
    relation set_first(Field);

    followed(field) <-- read_field(object, field), if field.ty.is_some(), !crowded(object);
    feeds(field, store) <-- followed(field), written_field(field.place.object, written),
        if written.feeds(field) == Some(true), writes(written, store);
    blurred(field) <-- followed(field), written_field(field.place.object, written), if written.feeds(field).is_none();

    starts_as(field, constants) <-- followed(field), if let Some(variable) = symbol_of(ir, field.place.object),
        if let Some(constants) = field.initially(ir, variable);
    starts_as(field, vec![]) <-- set_first(field);
    starts_as(field, vec![Constant::Undef]) <--
        followed(field), if is_alloca(ir, field.place.object), !set_first(field);

    handed_on(base, user) <-- pointer_use(base, user, how, _), if is_alloca(ir, base),
        if !matches!(how, Use::Access(..) | Use::Compare | Use::NullTest);
    handed_on(from, to) <-- derived(to, from, _), if is_alloca(ir, from);
    widely_used(object) <-- uses = all handed_on, for object in frequent(uses);
    sets(field, store) <-- feeds(field, store), if is_alloca(ir, field.place.object) && field.place.stride == 0,
        if Pointee::of(ir, ir.operands(store)[1]) == field.place, !widely_used(field.place.object);
    first_store(field, store) <--
        stores = all sets, for (field, store) in least(stores, |store| (ir[ir[store].block].order, store));
    used_unset(field) <-- first_store(field, store), handed_on(field.place.object, user), if !in_order(ir, store, user);
    used_unset(field) <-- first_store(field, store), reads(field, load),
        if root(ir, ir.operands(load)[0]) == field.place.object && !ir.dominates(store, load);
    set_first(field) <-- first_store(field, _), !used_unset(field);
}

rules! {
    struct Contents;
    given ir: Ir;
    given options: Options;

    /// `(load, place)`: as `touches`.
    bag load_of(Val, Pointee);
    bag place_count(Val, usize);
    /// `(field, (places, load))`: a load of the field, and how many places it may read.
    bag reader(Field, (usize, Val));
    /// `(field, v)`: the value that stands for its contents, all of whose sources are known.
    bag contents(Field, Val);
    /// `(load, place, v)`: what the load finds there.
    bag finds(Val, Pointee, Val);
    /// It may read a place whose contents are unknown.
    relation in_the_dark(Val);
    /// `(to, from, at)`: a stored value reaches a field, or a field a load.
    pub(crate) bag memory_flow(Val, Val, Point);
    /// `(v, constant)`: the load or the field may hold a constant that was there from the start.
    pub relation initial(Val, Constant);
    /// The load or the field has no other source than these two relations.
    pub(super) relation loaded(Val);

    load_of(v, place) <-- touches(place, v), if only_reads(ir, v);
    place_count(load, places) <-- loads = all load_of, for (load, places) in counts(loads);
    reader(field, (places, load)) <-- reads(field, load), place_count(load, places);
    // The load that reads least else lends its spare value, so that no other field is blurred into this one.
    contents(field, v) <-- readers = all reader, for (field, (_, lender)) in least(readers, |reader| reader.0),
        if let Kind::Load(_, Some(v)) = ir[lender].kind, starts_as(field, _), !blurred(field);

    loaded(v) <-- contents(_, v);
    initial(v, constant) <-- contents(field, v), starts_as(field, constants), for constant in constants;
    memory_flow(v, ir.operands(store)[0], ir[store].at) <--
        contents(field, v), if !options.earlier.versions.describes(v), feeds(field, store);

    finds(load, field.place, v) <-- contents(field, v), reads(field, load);
    in_the_dark(load) <-- load_of(load, place), !finds(load, place, _);
    loaded(load) <-- finds(load, _, _), !in_the_dark(load);
    memory_flow(load, v, Point::always()) <--
        finds(load, _, v), !in_the_dark(load), if !options.earlier.versions.describes(load);

    // Where the split by store describes a load, it does so in place of the above.
    memory_flow(to, from, at) <-- for &(to, from, at) in &options.earlier.versions.flows;
    initial(v, stated.clone()) <-- for &(v, ref stated) in &options.earlier.versions.initial;
    loaded(v) <-- for &v in &options.earlier.versions.described;
}

/// A volatile load may change what it reads.
fn only_reads(ir: &Ir, instruction: Val) -> bool {
    matches!(ir[instruction].kind, Kind::Load(access, _) if !access.volatile)
}

fn is_constant(ir: &Ir, object: Val) -> bool {
    symbol_of(ir, object).is_some_and(|symbol| ir[symbol].constant)
}

fn is_alloca(ir: &Ir, object: Val) -> bool {
    matches!(ir[object].kind, Kind::Alloca { .. })
}

/// Whether a use of an alloca comes after the store, or is the start of a lifetime before it.
fn in_order(ir: &Ir, store: Val, user: Val) -> bool {
    match ir[user].kind {
        Kind::Lifetime { starts } => !starts || ir.dominates(user, store),
        _ => ir.dominates(store, user),
    }
}

/// How many rows each value of the first column has.
fn counts<T>(rows: &[(Val, T)]) -> IndexMap<Val, usize, hashbrown::DefaultHashBuilder> {
    let mut counts = IndexMap::default();
    rows.iter().for_each(|row| *counts.entry(row.0).or_default() += 1);
    counts
}

/// The objects with more than [`MAX_FIELDS`] rows.
fn frequent<T>(rows: &[(Val, T)]) -> impl Iterator<Item = Val> + use<T> {
    counts(rows).into_iter().filter(|&(_, count)| count > MAX_FIELDS).map(|(object, _)| object)
}

/// For each value of the first column, the first row of least rank.
fn least<K: Copy + Eq + Hash, V: Copy, R: Ord>(rows: &[(K, V)], rank: impl Fn(V) -> R) -> Vec<(K, V)> {
    let mut best = IndexMap::<K, V, hashbrown::DefaultHashBuilder>::default();
    for &(key, value) in rows {
        let least = best.entry(key).or_insert(value);
        *least = std::cmp::min_by_key(*least, value, |&value| rank(value));
    }
    best.into_iter().collect()
}
