//! `noalias`: a result is fresh memory, or a parameter is the callee's only way to its object.

use ascribe_framework::{CellName, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Attribute, Call, Captures, Constant, Ir, Kind, MemoryClaim, Position, ReadWrite, Val, ValueFlags};

use super::captures::{captured, copied};
use super::readonly::access;
use crate::flow::{argument_flow, closed, target};
use crate::liveness::live;
use crate::pointers::uses::{derived, root};
use crate::{AbstractAttribute, Checks, Edits, Facts};

/// A call with more arguments than this is not searched for pairs that overlap.
const MAX_ARGUMENTS: usize = 32;

rules! {
    /// Deduces `noalias`.
    pub struct NoAlias;
    given ir: Ir;

    /// The result may be memory that existed before the call, or that something else still points to.
    pub lattice stale(Val): bool;
    /// Pointers that are not based on this one may reach its object.
    pub lattice shared(Val): bool;

    /// It is marked `noalias`.
    known stale[v] = false <--
        annotated(v),
        if matches!(ir[v].kind, Kind::Returned | Kind::Call(_)) && ir.declared(v).has(ValueFlags::NOALIAS);
    /// It points to nothing.
    known stale[v] = false <-- constant(v), if is_nothing(ir, v);
    /// The callee's result may be.
    stale[ir[c].value] := true <--
        target(c, f, at), if ir[ir[c].value].ty.is_pointer(), live[at], stale[ir[f].returned];
    /// It is made from one that may be.
    stale[to] := true <--
        derived(to, from, at), live[at], old = stale[from], kept = captured[from], if *old || escapes(ir, from, *kept);
    cover stale[ir[f].returned] <-- function(f), if ir[f].exact && ir[ir[f].returned].ty.is_pointer();
    /// It returns one that may be, or of which it keeps a copy.
    stale[ir[f].returned] <-- returns_value(v, f, from), if ir[from].ty.is_pointer(), let base = root(ir, from),
        live[ir[v].at], old = stale[base], kept = captured[base], if *old || escapes(ir, base, *kept);

    /// It is an `alloca`.
    known shared[v] = false <-- alloca(v);
    /// It points to nothing.
    known shared[v] = false <-- constant(v), if is_nothing(ir, v);
    /// It is marked `noalias` or `byval`.
    known shared[p] = false <--
        parameter(_, _, p), if ir.declared(p).flags.intersects(ValueFlags::NOALIAS | ValueFlags::BYVAL);
    /// It is a fresh result.
    shared[ir[c].value] := true <-- call(c, _, _), if ir[ir[c].value].ty.is_pointer(), stale[ir[c].value];
    cover shared[p] <--
        closed(f), for p in ir[f].parameters(),
        if ir[p].ty.is_pointer() && !ir.declared(p).flags.intersects(ValueFlags::ABI_MEMORY);
    /// A caller passes a pointer that is shared, or of which it may have a copy during the call.
    shared[p] <-- argument_flow(p, x, c, at), if ir[p].ty.is_pointer(), let base = root(ir, x), live[at],
        old = shared[base], kept = copied[base],
        if *old || escapes(ir, base, *kept) || ir.arguments(c).len() > MAX_ARGUMENTS;
    /// A caller may pass the same object twice, and one of the two is written.
    shared[p] <--
        argument_flow(p, x, c, at), if ir[p].ty.is_pointer(), for other in overlapping(ir, c, p, root(ir, x)), live[at],
        ours = access[p], theirs = access[other], if (*ours | *theirs).contains(ReadWrite::WRITE);
}

fn is_nothing(ir: &Ir, value: Val) -> bool {
    match ir.constant(value) {
        Some(Constant::Null) => ir[value].ty == ascribe_ir::Type::Pointer(0),
        stated => matches!(stated, Some(Constant::Undef | Constant::Poison)),
    }
}

fn escapes(ir: &Ir, base: Val, kept: Captures) -> bool {
    ir.constant(base).is_none() && kept.escaping().intersects(Captures::PROVENANCE)
}

/// The receivers of the other arguments that may be based on `base`, given that no copy of it is in memory.
fn overlapping(ir: &Ir, call: Call, parameter: Val, base: Val) -> impl Iterator<Item = Val> {
    let may_be_based = move |other: Val| match ir[other].kind {
        _ if ir.constant(base).is_some() => false,
        Kind::Constant(_) | Kind::Load(..) => false,
        Kind::Argument(_) | Kind::Alloca { .. } => other == base,
        Kind::Call(_) => other == base || !ir.declared(other).has(ValueFlags::NOALIAS),
        _ => true,
    };
    let parameters = ir.function_of(parameter).into_iter().flat_map(|callee| ir[callee].parameters());
    let pairs = parameters.chain(std::iter::repeat(Val::outside())).zip(ir.arguments(call)).take(MAX_ARGUMENTS);
    pairs
        .filter(move |&(receiver, &other)| {
            receiver != parameter && ir[other].ty.is_pointer() && may_be_based(root(ir, other))
        })
        .map(|pair| pair.0)
}

impl AbstractAttribute for NoAlias {
    const NAME: &'static str = "noalias";
    const SUMMARY: &'static str = "a result is fresh memory, or a parameter is the only way to its object";
    const IS_SPLIT: bool = false;
    type Shown = shared;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let (ir, stale) = (facts.ir(), facts.cells::<stale>());
        edits.annotate_parameters::<shared>(|shared| (!shared).then_some(Attribute::Value(ValueFlags::NOALIAS)));
        for function in facts.functions().filter(|&function| !stale[ir[function].returned]) {
            edits.add(Position::Returned(function), Attribute::Value(ValueFlags::NOALIAS));
        }
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let shared = facts.cells::<shared>();
        checks.parameters(|parameter| {
            (!shared[parameter]).then(|| (Self::NAME.to_owned(), MemoryClaim::Unshared(parameter)))
        });
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let may_alias = match position {
            Position::Returned(_) | Position::CallSiteReturned(_) => facts.at::<stale>(position)?,
            Position::Argument(..) => facts.at::<shared>(position)?,
            _ => true,
        };
        (!may_alias).then(|| Self::NAME.to_owned())
    }

    fn cell(ir: &Ir, position: Position) -> Option<CellName> {
        let is_result = matches!(position, Position::Returned(_) | Position::CallSiteReturned(_));
        ir.value_at(position).map(if is_result { CellName::of::<stale> } else { CellName::of::<shared> })
    }
}
