//! Whether two pointers address the same byte.
//!
//! A pointer addresses only bytes of the object that it is based on, while that lives. So one past the end of an
//! object, or into a block that was freed, is distinct from whatever lies there.

use ascribe_framework::rules;
use ascribe_ir::{Constant, Ir, Kind, Symbol, Type, Val, ValueFlags};

use super::{Outcomes, outcomes, separates};
use crate::flow::{Pointee, Pointees, pointees};
use crate::liveness::live;
use crate::pointers::nonnull::{Nullness, nullness};
use crate::points_to::{Location, Locations, escaped, may_alias, points_to};
use crate::values::potential::{Possible, PotentialValues, values};

rules! {
    pub(super) struct Distinct;
    given ir: Ir;
    channel outcomes.by_heap;

    /// It compares where these pointers may point.
    outcomes[v] = Side::new(ir, from_p, p_objects, p_values).against(ir, &Side::new(ir, from_q, q_objects, q_values),
            *may) <--
        separates(v, p, q, at), let from_p = Pointee::of(ir, p), let from_q = Pointee::of(ir, q), live[at],
        p_objects = pointees[from_p.object], p_values = values[from_p.object],
        q_objects = pointees[from_q.object], q_values = values[from_q.object],
        may = nullness[p];
    /// It compares what `points-to` finds for these pointers.
    outcomes.by_heap[v] := Outcomes::new(true, may_meet(ir, ours, theirs, gone)) <-- separates(v, p, q, _),
        ours = points_to[p], theirs = points_to[q], gone = escaped[()];
}

fn may_meet(ir: &Ir, ours: &Locations, theirs: &Locations, escaped: &Locations) -> bool {
    let symbols = |set: &Locations| {
        let members = set.members().unwrap_or_default().iter().filter(|member| member.symbol(ir).is_some());
        let place = |member: &Location| Pointee {
            object: member.object,
            offset: member.offsets.exact().unwrap_or(0),
            stride: member.offsets.stride().min(1),
        };
        members.map(place).collect::<Vec<_>>()
    };
    let is_merged = |(one, other): (Pointee, Pointee)| one.object != other.object && may_be_merged(ir, [one, other]);
    may_alias((ours, 1), (theirs, 1), escaped) || pairs(&symbols(ours), &symbols(theirs)).any(is_merged)
}

/// What is known of one of the two pointers.
struct Side {
    /// The pointer that it is derived from, and its distance from that.
    local: Pointee,
    /// Its places by the objects that reach it; `None` for anywhere.
    by_objects: Option<Vec<Pointee>>,
    /// The same by the constants that reach it.
    by_values: Option<Vec<Pointee>>,
    /// Whether it is always one of the latter.
    is_listed: bool,
}

impl Side {
    fn new(ir: &Ir, local: Pointee, objects: &Pointees, constants: &PotentialValues) -> Self {
        let place = |member: &Possible| match member {
            Possible::Address(address) => Some(Pointee::of(ir, address.value).moved(local)),
            _ => None,
        };
        let moved = |members: &[Pointee]| members.iter().map(|member| member.moved(local)).collect();
        Self {
            local,
            by_objects: if is_allocation(ir, local.object) { Some(vec![local]) } else { objects.members().map(moved) },
            by_values: constants.members().map(|members| members.iter().filter_map(place).collect()),
            is_listed: constants.exactly().is_some_and(|members| !members.contains(&Possible::Null)),
        }
    }

    fn against(&self, ir: &Ir, other: &Self, nullness: Nullness) -> Outcomes {
        let has_same_root = self.local.object == other.local.object;
        let is_same_derivation = has_same_root && is_same_place(self.local, other.local);
        let is_same_constant =
            self.is_listed && other.is_listed && self.constant_pairs(other).all(|(a, b)| is_same_place(a, b));
        let is_same = is_same_derivation && !nullness.contains(Nullness::NULL) || is_same_constant;

        let is_beside = has_same_root && !may_coincide(self.local, other.local);
        let may_meet = self.bounds().all(|ours| other.bounds().all(|theirs| may_overlap(ir, ours, theirs)));
        Outcomes::new(!is_same, may_meet && !is_beside)
    }

    fn bounds(&self) -> impl Iterator<Item = Option<&[Pointee]>> {
        [self.by_objects.as_deref(), self.by_values.as_deref()].into_iter()
    }

    fn constant_pairs(&self, other: &Self) -> impl Iterator<Item = (Pointee, Pointee)> {
        pairs(self.by_values.as_deref().unwrap_or_default(), other.by_values.as_deref().unwrap_or_default())
    }
}

fn pairs(ours: &[Pointee], theirs: &[Pointee]) -> impl Iterator<Item = (Pointee, Pointee)> {
    ours.iter().flat_map(move |&one| theirs.iter().map(move |&other| (one, other)))
}

/// A `noalias` result is an object that no other live pointer addresses.
fn is_allocation(ir: &Ir, root: Val) -> bool {
    matches!(ir[root].kind, Kind::Call(_)) && ir.declared(root).has(ValueFlags::NOALIAS)
}

fn is_same_place(one: Pointee, other: Pointee) -> bool {
    one == other && one.stride == 0
}

fn may_overlap(ir: &Ir, ours: Option<&[Pointee]>, theirs: Option<&[Pointee]>) -> bool {
    let may_be_one = |(one, other): (Pointee, Pointee)| {
        if one.object == other.object { may_coincide(one, other) } else { may_be_merged(ir, [one, other]) }
    };
    match (ours, theirs) {
        (Some(ours), Some(theirs)) => pairs(ours, theirs).any(may_be_one),
        (known, None) | (None, known) => known.is_none_or(|places| !places.is_empty()),
    }
}

/// Whether two sets of offsets in one object have one in common.
fn may_coincide(one: Pointee, other: Pointee) -> bool {
    one.moved(Pointee { offset: -other.offset, ..other }).offset == 0
}

/// Equal constants, and equal functions, may be given one address unless that is significant for both.
fn may_be_merged(ir: &Ir, places: [Pointee; 2]) -> bool {
    let [Some(one), Some(other)] = places.map(|place| symbol_of(ir, place.object)) else { return false };
    let is_function = |symbol: Symbol| ir[symbol].function.is_some();
    let are_alike = ir[one].constant && ir[other].constant || is_function(one) && is_function(other);
    let byte = |symbol, place: Pointee| match ir.initial(symbol, place.offset as u64, Type::Int(8), 1) {
        Constant::Number(byte) if place.stride == 0 => Some(byte),
        _ => None,
    };
    let differ = byte(one, places[0]).zip(byte(other, places[1])).is_some_and(|(ours, theirs)| ours != theirs);
    are_alike && !(ir[one].distinct && ir[other].distinct) && !differ
}

fn symbol_of(ir: &Ir, object: Val) -> Option<Symbol> {
    if let &Constant::Address(symbol, ..) = ir.constant(object)? { Some(symbol) } else { None }
}
