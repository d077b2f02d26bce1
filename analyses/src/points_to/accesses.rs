//! What calls may read and write, by object.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Call, Func, Ir, Memory, ReadWrite, Site, ValueFlags};

use super::calls::{enters, function_of};
use super::constraints::nth;
use super::{Effect, Locations, callees, calls_outside, escaped, library_effect, points_to};
use crate::Options;

rules! {
    struct Accesses;
    given ir: Ir;
    given options: Options;

    /// The objects that a call, or any call of a function, may read. Those of the callees' own frames are among them.
    pub lattice may_read(Site): Locations;
    /// The objects that it may write or free, or that another thread may have written by the time it returns.
    pub lattice may_write(Site): Locations;
    /// What other code may read, with the functions of the module that it may call.
    lattice read_outside(()): Locations;
    /// What it may write.
    lattice written_outside(()): Locations;
    /// `(call, ways)`: what the call may do to memory that it is not given, if it runs other code.
    bag may_run_other_code(Call, ReadWrite);
    /// `(f)`: it orders its accesses against those of other threads, or does what is not modelled.
    relation synchronizes(Func);
    cover may_read[..];
    cover may_write[..];
    cover read_outside[..];
    cover written_outside[..];

    may_run_other_code(c, ways_beyond_frames(ir, c)) <-- library_effect(c, Effect::RunsOtherCode);
    may_run_other_code(c, ways_beyond_frames(ir, c)) <-- call(c, _, _), if options.library.effects(ir, c).is_none(),
        all = callees[c], is_open = calls_outside[c],
        if is_open || !all.is_finite() || all.iter().any(|f| !enters(ir, c, f));
    synchronizes(f) <-- memory_access(_, f, _, _, access, _), if !access.is_plain();
    synchronizes(f) <-- fence(_, f, _);
    synchronizes(f) <-- opaque(_, f, _);

    /// It loads from there.
    may_read[f] = set.objects() <--
        memory_access(_, f, p, ways, _, _), if ways.contains(ReadWrite::READ), set = frozen points_to[p];
    /// It stores there.
    may_write[f] = set.objects() <--
        memory_access(_, f, p, ways, _, _), if ways.contains(ReadWrite::WRITE), set = frozen points_to[p];
    /// The library function reads there.
    may_read[c] = set.objects() <--
        library_effect(c, effect), if let Some(p) = read_by(effect), set = frozen points_to[nth(ir, c, p)];
    /// The library function writes there.
    may_write[c] = set.objects() <--
        library_effect(c, effect), if let Some(p) = written_by(effect), set = frozen points_to[nth(ir, c, p)];
    /// The call passes a copy of it.
    may_read[c] = set.objects() <-- call(c, _, _), for (position, &x) in (0..).zip(ir.arguments(c)),
        if ir.declared_argument(c, position).has(ValueFlags::BYVAL), set = frozen points_to[x];

    /// A callee reads it.
    may_read[c] = set <--
        call(c, _, _), all = frozen callees[c], if all.is_finite(), for f in all.iter(), set = may_read[f];
    /// A callee writes it.
    may_write[c] = set <--
        call(c, _, _), all = frozen callees[c], if all.is_finite(), for f in all.iter(), set = may_write[f];
    /// A call in it reads it.
    may_read[f] = set <-- call(c, f, _), set = may_read[c];
    /// A call in it writes it.
    may_write[f] = set <-- call(c, f, _), set = may_write[c];

    /// Other code reads what it can reach.
    read_outside[()] = Locations::outside();
    /// Other code writes what it can reach.
    written_outside[()] = Locations::outside();
    /// A function that other code may call reads it.
    read_outside[()] = set <-- gone = frozen escaped[()], for f in functions_among(ir, &gone), set = may_read[f];
    /// A function that other code may call writes it.
    written_outside[()] = set <-- gone = frozen escaped[()], for f in functions_among(ir, &gone), set = may_write[f];
    /// The call runs other code.
    may_read[c] = set <-- may_run_other_code(c, ways), if ways.contains(ReadWrite::READ), set = read_outside[()];
    /// The call runs other code.
    may_write[c] = set <-- may_run_other_code(c, ways), if ways.contains(ReadWrite::WRITE), set = written_outside[()];
    /// Its body is other code.
    may_read[f] = set <-- function(f), if !ir[f].exact, set = read_outside[()];
    /// Its body is other code.
    may_write[f] = set <-- function(f), if !ir[f].exact, set = written_outside[()];
    /// It may see what other threads have written.
    may_write[f] = set <-- synchronizes(f), set = written_outside[()];
}

/// What the attributes let a call do to memory that the module can see.
pub(crate) fn ways_beyond_frames(ir: &Ir, call: Call) -> ReadWrite {
    (ir.effects(call).memory & (Memory::ARGUMENT | Memory::ERRNO | Memory::OTHER)).ways()
}

fn functions_among(ir: &Ir, set: &Locations) -> Vec<Func> {
    set.members()
        .map_or_else(|| ir.functions().collect(), |all| all.iter().filter_map(|&one| function_of(ir, one)).collect())
}

fn read_by(effect: Effect) -> Option<u32> {
    match effect {
        Effect::Inspects(from) | Effect::Reads(from) | Effect::Reallocates(from) | Effect::Copies { from, .. } => {
            Some(from)
        }
        _ => None,
    }
}

fn written_by(effect: Effect) -> Option<u32> {
    if let Effect::Frees(block) = effect { Some(block) } else { effect.destination() }
}
