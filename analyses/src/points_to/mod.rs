//! `points-to`: the objects, and the offsets in them, that each pointer may address.
//!
//! The analysis is Andersen's: inclusion-based, here with offsets, a heap object for each call that allocates, and a
//! call graph that is found on the way. A set holds whenever and in whichever frame its pointer has a value that may be
//! used to access memory or be called. All code and memory beyond the module is one object, [`Location::outside`],
//! which also stands for whatever has [`escaped`] to it.
//!
//! The attribute runs under `--deep`. Without it every set is "anywhere".

mod accesses;
mod calls;
mod constraints;
mod dispatch;
mod library;
mod location;
mod locations;
mod memory;
mod region;

pub(crate) use accesses::ways_beyond_frames;
pub use accesses::{may_read, may_write};
use ascribe_framework::lattice::BitSet;
use ascribe_framework::{Lattice, rules};
use ascribe_ir::{Call, Edit, Func, Ir, Position, Replacement, Symbol, Term, Val};
pub(crate) use calls::{enters, function_of};
pub use constraints::library_effect;
use constraints::{address, copy, leak, merges, step};
pub(crate) use constraints::{laid_out, nth};
use hashbrown::HashSet;
pub use library::{Effect, Effects, Fresh, Library};
pub(crate) use location::{Bytes, Extent};
pub use location::{Location, Offsets};
pub use locations::Locations;
pub(crate) use locations::in_object;

use crate::flow::directly_called;
use crate::{AbstractAttribute, Checks, Edits, Facts, Options};

rules! {
    /// Finds what pointers point to, and makes a call direct that has one callee.
    pub struct PointsTo;
    given ir: Ir;
    given options: Options;
    include memory::ThroughMemory;
    include calls::ThroughCalls;
    include dispatch::ByReceiver;

    /// Where the pointer may point. A vector or a large aggregate has one set for all its pointers.
    pub lattice points_to(Val): Locations;
    /// The objects that other code may have the address of.
    pub lattice escaped(()): Locations;
    /// The objects that have not escaped, but that other calls from outside may find through a variable.
    pub(crate) lattice shared(()): Locations;
    /// The functions that the call's pointer may name. See [`possible_callees`] for all that it may call.
    pub lattice callees(Call): BitSet<Func>;
    /// The call's pointer may be other code, or any function that has escaped.
    pub lattice calls_outside(Call): bool;
    /// Some chain of calls from outside leads to the function.
    pub lattice reached(Func): bool;
    cover points_to[..];
    cover escaped[..];
    cover shared[..];
    cover callees[..];
    cover calls_outside[..];
    cover reached[..];
    reduce points_to[..] = |set: &mut Locations| set.shorten(&gone) <-- gone = escaped[()];

    /// It is this address.
    points_to[v] = set <-- address(v, set);
    /// It is a copy of this.
    points_to[to] = set <-- copy(to, from), set = points_to[from];
    /// It lies at a distance from this.
    points_to[to] = set.moved(by) <-- step(to, from, by), set = points_to[from];

    /// Other code knows it from the start.
    escaped[()] = known_outside(ir) <-- if options.earlier.leaves_points_to_open();
    /// Its address becomes data, or goes where it is not followed.
    escaped[()] = set.objects() <-- leak(f, x), reached[f], set = points_to[x];

    /// Its set is past the budget, and so becomes "anything that has escaped".
    escaped[()] = set.objects_where(|member| is_data(ir, member)) <--
        let limit = most_objects(ir), merges(v), set = points_to[v], if has_more_data(ir, set, limit);

    /// It may point there in some calling context.
    points_to[v] = set <-- for (v, set) in options.earlier.points_to_sets();
    /// An earlier solve has found it to escape.
    escaped[()] = set <-- if let Some(set) = options.earlier.escaped_objects();
    /// It calls this in some calling context.
    callees[c] = set <-- for (c, set) in options.earlier.callee_sets();
    /// It calls other code in some calling context.
    calls_outside[c] <-- for c in options.earlier.outside_calls();
    /// It is reached in some calling context.
    reached[f] <-- for f in options.earlier.reached_functions();
}

rules! {
    struct Pairs;
    given ir: Ir;

    /// `(pointer, location)`: each member of [`points_to`]. A pointer that may point anywhere has only
    /// [`Location::outside`], and then everything has escaped.
    pub bag may_point_to(Val, Location);

    may_point_to(v, location) <-- for v in ir.values(), if ir[v].ty.is_pointer(), set = points_to[v],
        for location in set.members().map_or_else(|| vec![Location::outside()], <[_]>::to_vec);
}

/// How many objects that have not escaped a pointer may have. Each costs work at each access.
fn most_objects(ir: &Ir) -> usize {
    const PAIRS: usize = 2_000_000;
    // A visitor with a stack slot at each of its uses comes to some dozens, however large the module.
    (PAIRS / ir.values().len().max(1)).clamp(100, 1024)
}

fn is_data(ir: &Ir, location: Location) -> bool {
    function_of(ir, location).is_none()
}

fn has_more_data(ir: &Ir, set: &Locations, objects: usize) -> bool {
    let mut data = set.one_by_object().filter(|&member| is_data(ir, member));
    set.members().is_some_and(|all| all.len() > objects) && data.nth(objects).is_some()
}

/// Data that cannot change and holds no pointer loses nothing by escaping, and makes sets shorter if it does.
fn known_outside(ir: &Ir) -> Locations {
    let is_plain_data = |symbol: Symbol| {
        ir[symbol].constant
            && !ir[symbol].distinct
            && ir.initial_parts(symbol).iter().all(|part| part.pointer.is_none())
    };
    let is_here = |symbol: Symbol| ir[symbol].function.is_none_or(|function| ir[function].has_body());
    let symbols = ir.symbols().filter(|&symbol| ir.is_open(symbol) && is_here(symbol) || is_plain_data(symbol));
    symbols.map(|symbol| Location::within(ir[symbol].address)).chain([Location::outside()]).collect()
}

/// Whether accesses of so many bytes through two pointers may touch the same one. `escaped` is that lattice's cell.
///
/// In a rule: `a = points_to[p], b = points_to[q], gone = escaped[()], if may_alias((a, 4), (b, 8), gone)`.
pub fn may_alias(one: (&Locations, u32), other: (&Locations, u32), escaped: &Locations) -> bool {
    let (Some(ours), Some(theirs)) = (one.0.members(), other.0.members()) else {
        return !one.0.is_bottom() && !other.0.is_bottom();
    };
    let is_known_outside =
        |members: &[Location]| members.iter().any(|member| member.is_outside() || escaped.names(member.object));
    let overlaps = |&location: &Location| {
        let mut same = locations::in_object(theirs, location.object).iter();
        same.any(|&near| Extent::new(location, one.1).overlaps(Extent::new(near, other.1)))
    };
    one.0.is_open() && is_known_outside(theirs)
        || other.0.is_open() && is_known_outside(ours)
        || ours.iter().any(overlaps)
}

/// Every function of the module that a call through a pointer may run, and whether it may also run other code.
/// `None` for any other call, for one that is dead, and if `points-to` is switched off.
pub fn possible_callees(facts: &Facts, call: Call) -> Option<(Vec<Func>, bool)> {
    let site = &facts.ir()[call];
    let is_through_pointer = site.callee.is_none() && facts.ir().constant(facts.ir().called(call)).is_none();
    (is_through_pointer && facts.executes(site.value) && facts.is_enabled(PointsTo::NAME)).then_some(())?;
    let (ir, is_open) = (facts.ir(), facts.cells::<calls_outside>()[call]);
    let (named, gone) = (facts.cells::<callees>()[call].clone(), facts.cells::<escaped>()[()].clone());
    let has_escaped = |function: Func| is_open && gone.names(ir[ir[function].symbol].address);
    let is_possible = |&function: &Func| {
        (named.contains(function) || has_escaped(function))
            && ir[function].intrinsic.is_none()
            && calls::is_allowed(ir, facts.options(), call, function)
    };
    let all: Vec<_> = ir.functions().filter(is_possible).collect();
    let leaves_module = is_open || all.iter().any(|&function| !ir[function].has_body());
    Some((all, leaves_module))
}

fn calls_in_words(listed: &[Func], is_open: bool) -> String {
    const SHOWN: usize = 8;
    let mut parts: Vec<_> = listed.iter().take(SHOWN).map(|callee| format!("{callee:?}")).collect();
    parts.extend((listed.len() > SHOWN).then(|| format!("{} more", listed.len() - SHOWN)));
    parts.extend(is_open.then(|| "other code".to_owned()));
    format!("calls {}", if parts.is_empty() { "nothing".to_owned() } else { parts.join(" or ") })
}

impl AbstractAttribute for PointsTo {
    const NAME: &'static str = "points-to";
    const SUMMARY: &'static str = "the objects that a pointer may address, and the callees of calls through pointers";
    const IS_DEEP: bool = true;
    type Shown = points_to;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let (ir, named, is_open) = (facts.ir(), facts.cells::<callees>(), facts.cells::<calls_outside>());
        for call in
            ir.calls().filter(|&call| calls::is_indirect(ir, call) && !is_open[call] && facts.executes(ir[call].value))
        {
            let only = named[call].iter().next().filter(|_| named[call].is_finite() && named[call].count() == 1);
            let Some(callee) = only.filter(|&callee| ir[callee].signature == ir[call].signature) else { continue };
            let (site, address) = (ir[call].value, ir[ir[callee].symbol].address);
            let is_replaceable =
                ir.is_replaceable(ir.original(ir.called(call))) && ir[address].ty == ir[ir.called(call)].ty;
            if is_replaceable && ir[ir[call].caller].editable {
                edits.push(Edit::ReplaceOperand(site, ir.operands(site).len() as u32 - 1, Replacement::Value(address)));
            }
        }
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let ir = facts.ir();
        let never_taken: HashSet<_> =
            facts.solution().rows::<directly_called>().into_iter().flatten().map(|row| row.0).collect();
        let is_one_of = |functions: &mut dyn Iterator<Item = Func>| {
            Term::any(functions.map(|function| Term::value().equals(ir[ir[function].symbol].address)))
        };
        for call in ir.calls() {
            let Some((listed, is_open)) = possible_callees(facts, call) else { continue };
            let is_ruled_out = |function: &Func| {
                ir[*function].has_body() && !never_taken.contains(function) && listed.binary_search(function).is_err()
            };
            let condition = match is_open {
                true => is_one_of(&mut ir.functions().filter(is_ruled_out)).equals(0),
                false => is_one_of(&mut listed.iter().copied()),
            };
            let probe =
                ascribe_ir::Probe::Holds { before: ir[call].value, value: ir.original(ir.called(call)), condition };
            checks.add(Position::CallSite(call), "calls only its listed callees", vec![probe]);
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        if let Position::CallSite(call) = position {
            return possible_callees(facts, call).map(|(listed, is_open)| calls_in_words(&listed, is_open));
        }
        let value = facts.ir().value_at(position).filter(|&value| constraints::is_tracked(facts.ir(), value))?;
        let set = facts.cells::<points_to>()[value].clone();
        (!set.is_top() && set != Locations::outside()).then(|| format!("points to {set:?}"))
    }
}
