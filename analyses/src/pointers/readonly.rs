//! `readnone`, `readonly` and `writeonly`: how a function accesses memory through a pointer argument.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Attribute, Call, Captures, Ir, Memory, Position, ReadWrite, Val, ValueFlags};

use super::captures::{captured, captured_by};
use super::followed;
use crate::effects::memory::memory;
use crate::liveness::live;
use crate::pointers::uses::{Use, derived, passes, pointer_use};
use crate::{AbstractAttribute, Edits, Facts};

rules! {
    /// Deduces `readnone`, `readonly` and `writeonly`.
    pub struct ReadOnly;
    given ir: Ir;

    /// How its function may access memory through a pointer, or through one that is based on it.
    pub lattice access(Val): ReadWrite;

    /// The attributes of the parameter and its function say so.
    known access[p] = ir.declared(p).access & reachable(ir[f].declared.memory) <--
        parameter(f, _, p), if ir[p].ty.is_pointer();
    cover access[v] <-- followed(v);

    /// It is loaded from or stored to.
    access[base] = if how.is_plain() { ways } else { ReadWrite::all() } <--
        pointer_use(base, _, ?Use::Access(ways, how), at), live[at];
    /// It is `writable`, which counts as a store on entry.
    access[p] = ReadWrite::WRITE <-- parameter(_, _, p), if ir.declared(p).has(ValueFlags::WRITABLE);
    /// It is called.
    access[base] = ReadWrite::READ <-- pointer_use(base, _, Use::Callee, at), live[at];
    /// A copy is made that is not followed, so any access of the function may go through it.
    access[base] = reachable(*effects) <--
        pointer_use(base, user, Use::Loose, at), if let Some(f) = ir.function_of(user), live[at], effects = memory[f];
    /// A pointer that is made from it is accessed.
    access[from] = ways <-- derived(to, from, at), live[at], ways = access[to];
    /// The callee accesses it.
    access[base] = by_callee(ir, c, index, *inner & reachable(*effects)) <--
        passes(base, c, index, receiver, at), live[at],
        inner = access[receiver], effects = memory[c];
    /// The callee keeps it or returns it, and the copy may be accessed.
    access[base] = allowed(kept.escaping()) & reachable(*effects) | allowed(kept) & *result <--
        passes(base, c, index, receiver, at), live[at],
        inner = captured[receiver], result = access[ir[c].value], effects = memory[ir[c].caller],
        let kept = captured_by(ir, c, index, *inner);
}

/// How the memory that pointers reach is accessed.
fn reachable(effects: Memory) -> ReadWrite {
    (effects & !Memory::INACCESSIBLE & !Memory::TARGET).ways()
}

/// How a call may access memory through one argument, given how its callee uses the parameter.
pub(crate) fn by_callee(ir: &Ir, call: Call, position: u32, inner: ReadWrite) -> ReadWrite {
    let declared = ir.declared_argument(call, position);
    match () {
        () if declared.has(ValueFlags::BYVAL) => ReadWrite::READ,
        () if declared.has(ValueFlags::IN_ARGUMENT_MEMORY) => ReadWrite::all(),
        () if declared.has(ValueFlags::WRITABLE) => inner | ReadWrite::WRITE,
        () => inner & declared.access,
    }
}

/// The accesses that captured provenance allows.
fn allowed(kept: Captures) -> ReadWrite {
    match kept & Captures::PROVENANCE {
        rights if rights.is_empty() => ReadWrite::empty(),
        rights if Captures::READ_PROVENANCE.contains(rights) => ReadWrite::READ,
        _ => ReadWrite::all(),
    }
}

impl AbstractAttribute for ReadOnly {
    const NAME: &'static str = "readonly";
    const SUMMARY: &'static str = "a pointer parameter is only read, only written, or neither";
    const ALIASES: &'static [&'static str] = &["readnone", "writeonly"];
    const IS_SPLIT: bool = false;
    type Shown = access;

    fn manifest(_: &Facts, edits: &mut Edits<'_>) {
        edits.annotate_parameters::<access>(|&ways| Some(Attribute::Access(ways)));
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        ["readnone", "readonly", "writeonly"]
            .get(usize::from(facts.at::<access>(position)?.bits()))
            .map(|&name| name.to_owned())
    }
}
