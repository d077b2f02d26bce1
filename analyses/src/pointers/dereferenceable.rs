//! `dereferenceable` and `dereferenceable_or_null`: so many bytes can be loaded from the pointer.
//!
//! A cell describes its pointer where that is defined. Memory on the heap may be freed afterwards, so such a fact
//! crosses a call or a return only where nothing may have freed memory since the function was entered. These
//! attributes make poison undefined behaviour, so a pointer that may be poison has no extent.
//!
//! LLVM takes the attribute to hold for as long as the value can be used: on a parameter throughout the call, and on a
//! result from then on, also once the caller is inlined. So it is written only where the object lasts that long.

use std::fmt::{self, Debug};

use ascribe_framework::lattice::update;
use ascribe_framework::{Lattice, Widen, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{
    Attribute, Captures, Constant, Func, Ir, Kind, MemoryClaim, Ordering, Place, Point, Position, Site, Type, Val,
    ValueFlags,
};

use super::captures::captured;
use super::nonnull::{Nullness, nullness};
use crate::effects::nofree::may_free;
use crate::effects::nosync::may_sync;
use crate::execution::demanded;
use crate::flow::{described, flow, initial, is_cycle_head};
use crate::liveness::live;
use crate::values::noundef::{Undefined, undefined};
use crate::{AbstractAttribute, Checks, Edits, Facts};

/// How long an object is certain to live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Lifetime {
    /// As long as the program.
    Static,
    /// At least as long as the current call.
    Frame,
    /// Until something frees it.
    Heap,
}

/// How many bytes can be loaded from a pointer. Fewer is higher in the lattice.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Extent {
    bytes: u64,
    or_null: bool,
    lifetime: Lifetime,
}

impl Extent {
    /// So many bytes, perhaps unless the pointer is null.
    pub fn new(bytes: u64, or_null: bool, lifetime: Lifetime) -> Self {
        if bytes == 0 { Self::top() } else { Self { bytes, or_null, lifetime } }
    }

    /// The attribute that states it. There is none for a pointer that is always null or never has a value.
    pub fn attribute(&self) -> Option<Attribute> {
        let make = if self.or_null { Attribute::DereferenceableOrNull } else { Attribute::Dereferenceable };
        (1..1 << 48).contains(&self.bytes).then(|| make(self.bytes))
    }

    fn moved(self, distance: Option<i64>) -> Self {
        match distance {
            _ if self.is_bottom() => self,
            Some(0) => self,
            Some(forwards @ 1..) if !self.or_null => {
                Self::new(self.bytes.saturating_sub(forwards as u64), false, self.lifetime)
            }
            _ => Self::top(),
        }
    }

    fn given(self, nullness: Nullness) -> Self {
        Self::new(self.bytes, self.or_null && nullness.contains(Nullness::NULL), self.lifetime)
    }

    fn outliving(self, lifetime: Lifetime) -> Self {
        if self.lifetime <= lifetime { self } else { Self::top() }
    }
}

impl Lattice for Extent {
    fn bottom() -> Self {
        Self { bytes: u64::MAX, or_null: false, lifetime: Lifetime::Static }
    }

    fn top() -> Self {
        Self { bytes: 0, or_null: true, lifetime: Lifetime::Heap }
    }

    fn join(&mut self, other: &Self) -> bool {
        update(
            self,
            Self::new(self.bytes.min(other.bytes), self.or_null | other.or_null, self.lifetime.max(other.lifetime)),
        )
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(
            self,
            Self::new(self.bytes.max(other.bytes), self.or_null & other.or_null, self.lifetime.min(other.lifetime)),
        )
    }
}

/// A pointer that walks through an object would otherwise lose a few bytes at a time.
impl Widen for Extent {
    type Thresholds = ();

    fn round_up(&mut self, (): &()) {
        if (1024..u64::MAX).contains(&self.bytes) {
            self.bytes = 1 << self.bytes.ilog2();
        }
    }
}

impl Debug for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.bytes, self.or_null) {
            (0, _) => f.write_str("no bytes"),
            (u64::MAX, or_null) => f.write_str(if or_null { "null" } else { "no value" }),
            (bytes, or_null) => write!(f, "dereferenceable{}({bytes})", if or_null { "_or_null" } else { "" }),
        }
    }
}

rules! {
    /// Deduces `dereferenceable` and `dereferenceable_or_null`.
    pub struct Dereferenceable;
    given ir: Ir;

    /// What can be loaded from the pointer where it is defined.
    pub lattice extent(Val): Extent;
    /// Since the function was entered, memory may have been freed, by it or by another thread.
    lattice after_free(Point): bool;
    /// It may return a pointer into its own frame.
    lattice leaks_frame(Func): bool;

    /// `(to, from, at, freed)`: a pointer flows, and memory may have been freed since it was defined.
    bag passing(Val, Val, Point, bool);
    /// `(to, from, at, lifetime)`: the flow keeps the objects that have this lifetime.
    bag crossing(Val, Val, Point, Lifetime);

    cover after_free[p] <-- point(p);
    after_free[to] <-- leads_to(from, to), live[from], after_free[from];
    after_free[ir[edge].at] <-- control_edge(edge, from, _), after_free[ir[ir[from].terminator()].at];
    after_free[ir[c].after] <-- call(c, _, at), after_free[at];
    after_free[to] <-- call(c, _, _), frees = frozen may_free[c], syncs = frozen may_sync[c], if frees || syncs,
        for to in ir[c].unwind.map(|edge| ir[edge].at).into_iter().chain([ir[c].after]);
    after_free[ir[f].entry] <-- memory_access(_, f, _, _, access, _), if access.ordering == Ordering::Synchronizing;
    after_free[ir[f].entry] <-- fence(_, f, _);
    after_free[ir[f].entry] <-- opaque(_, f, _);

    cover leaks_frame[f] <-- function(f);
    leaks_frame[f] <--
        alloca(v), if let Some(f) = ir.function_of(v), kept = captured[v], if kept.intersects(Captures::PROVENANCE);
    leaks_frame[f] <-- parameter(f, _, p), if ir.declared(p).flags.intersects(ValueFlags::ABI_MEMORY);

    passing(to, from, at, is_late && (is_anywhere || !is_just_returned(ir, from, place))) <--
        flow(to, from, at), if is_tracked(ir, to),
        let place = in_caller(ir, at), is_late = after_free[place],
        is_anywhere = after_free[entry_of(ir, from)];
    crossing(to, from, at, required(ir, to, from, freed, dangles)) <--
        passing(to, from, at, freed), if let Some(f) = ir.function_of(to), dangles = leaks_frame[f];

    /// It is a constant.
    known extent[v] = of_constant(ir, stated, v) <--
        constant(v), if ir[v].ty.is_pointer(), if let Some(stated) = ir.constant(v);
    /// It is an `alloca` of the entry block.
    known extent[v] = Extent::new(size, false, Lifetime::Frame) <--
        alloca(v), if let Kind::Alloca { size, .. } = ir[v].kind, if ir[ir[v].block].dominator.is_none();
    /// Its attributes or metadata say so.
    known extent[v] = Extent::new(ir.declared(v).dereferenceable, false, Lifetime::Heap) <-- annotated(v);
    /// Its attributes or metadata say so, unless it is null.
    known extent[v] = Extent::new(ir.declared(v).dereferenceable_or_null, true, Lifetime::Heap).given(may) <--
        annotated(v), if ir.declared(v).dereferenceable_or_null > 0 && is_tracked(ir, v), may = nullness[v];
    /// A use on every path requires it.
    known extent[p] = Extent::new(demand.bytes, false, Lifetime::Heap) <--
        parameter(_, _, p), need = demanded[p], if let Some(demand) = need.of(p);

    cover extent[v] <-- described(v), if is_tracked(ir, v) && !ir.declared(v).may_poison();
    /// It is an offset from this pointer.
    extent[v] := x.moved(distance) <--
        offset(v, base, step), if let distance @ Some(0..) = step.fixed(), x = extent[base];
    /// Memory starts with this.
    extent[v] = of_constant(ir, &stated, v) <-- initial(v, stated), if ir[v].ty.is_pointer();
    /// A pointer flows here, and its object is still there.
    extent[to] = x.outliving(lifetime).given(may) <--
        crossing(to, from, at, lifetime), may = frozen nullness[to], live[at], x = extent[from];
    /// It comes from where null may be dereferenceable.
    extent[to] = Extent::top() <--
        flow(to, from, at), if is_tracked(ir, to) && ir.constant(from).is_none() && !is_tracked(ir, from), live[at];
    /// The select's condition may be poison.
    extent[v] = Extent::top() <-- select(v, condition), if ir[v].ty.is_pointer(),
        flaws = undefined[condition], if flaws.contains(Undefined::POISON);
    /// The condition of the select that it is a part of may be poison.
    extent[part] = Extent::top() <-- part_of(part, whole), select(whole, condition),
        flaws = undefined[condition], if flaws.contains(Undefined::POISON);
    widen extent[v] = () <-- described(v), if ir[v].ty.is_pointer() && is_cycle_head(ir[v].kind);
}

/// Where null is an address like any other, "or null" would mean something else.
fn is_tracked(ir: &Ir, value: Val) -> bool {
    ir.function_of(value).is_some_and(|function| ir.null_is_invalid(value, function))
}

fn of_constant(ir: &Ir, stated: &Constant, value: Val) -> Extent {
    match *stated {
        Constant::Null if ir[value].ty == Type::Pointer(0) => Extent { or_null: true, ..Extent::bottom() },
        Constant::Address(symbol, offset, _) if !ir[symbol].thread_local && !ir[symbol].nullable => {
            Extent::new(ir[symbol].size - offset, false, Lifetime::Static)
        }
        _ => Extent::top(),
    }
}

fn in_caller(ir: &Ir, at: Point) -> Point {
    if let Place::Target(call) = ir.place(at) { ir[ir[call].value].at } else { at }
}

fn entry_of(ir: &Ir, value: Val) -> Point {
    ir.function_of(value).map_or(Point::always(), |function| ir[function].entry)
}

/// Whether the last call before `at` is the one that the pointer comes from.
fn is_just_returned(ir: &Ir, pointer: Val, at: Point) -> bool {
    matches!(ir[ir.base(pointer).pointer].kind, Kind::Call(call) if ir[call].after == at && ir[ir[call].value].at != at)
}

/// The shortest lifetime with which an object survives a flow.
fn required(ir: &Ir, to: Val, from: Val, freed: bool, dangles: bool) -> Lifetime {
    match ir[to].kind {
        Kind::Contents | Kind::Part(_) | Kind::Pure { .. } => Lifetime::Static,
        Kind::Returned if dangles => Lifetime::Static,
        // An argument that the callee hands back.
        Kind::Call(_) if ir[from].kind != Kind::Returned => Lifetime::Frame,
        Kind::Returned | Kind::Argument(_) | Kind::Passed(..) if freed => Lifetime::Frame,
        _ => Lifetime::Heap,
    }
}

impl AbstractAttribute for Dereferenceable {
    const NAME: &'static str = "dereferenceable";
    const SUMMARY: &'static str = "so many bytes can be loaded from the pointer, perhaps unless it is null";
    const ALIASES: &'static [&'static str] = &["dereferenceable_or_null"];
    const IS_SPLIT: bool = false;
    type Shown = extent;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let ir = facts.ir();
        for &(position, value) in facts.value_positions() {
            let callee_says_it = match position {
                Position::CallSiteArgument(call, _) => ir[call].callee.is_some_and(|callee| ir[callee].exact),
                Position::CallSiteReturned(call) => ir[call].callee.is_some(),
                _ => false,
            };
            if let Some(attribute) = lasting(facts, position, value).attribute().filter(|_| !callee_says_it) {
                edits.add(position, attribute);
            }
        }
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let (ir, extent) = (facts.ir(), facts.cells::<extent>());
        checks.parameters(|parameter| {
            let (found, lasts) = (extent[parameter], !lasting(facts, ir.position(parameter), parameter).is_top());
            found
                .attribute()
                .map(|_| (format!("{found:?}"), MemoryClaim::Spans { parameter, bytes: found.bytes, lasts }))
        });
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let (found, value) = (facts.at::<extent>(position)?, facts.ir().value_at(position)?);
        let declared = facts.ir().declared(value);
        let is_declared = found.bytes <= declared.dereferenceable.max(declared.dereferenceable_or_null);
        let lasts = is_declared || lasting(facts, position, value) == found;
        (!found.is_top()).then(|| format!("{found:?}{}", if lasts { "" } else { " until freed" }))
    }
}

/// What can be loaded from a value for as long as LLVM would believe an attribute at its position.
fn lasting(facts: &Facts, position: Position, value: Val) -> Extent {
    let keeps_memory = |site: Site| !facts.cells::<may_free>()[site] && !facts.cells::<may_sync>()[site];
    let found = facts.cells::<extent>()[value];
    match position {
        Position::Argument(function, _) if keeps_memory(function.into()) => found,
        _ => found.outliving(Lifetime::Frame),
    }
}
