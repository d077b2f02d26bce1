//! `captures`: what of a pointer argument outlives the call, or shows in its behaviour.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Attribute, Call, Captures, FunctionFlags, Ir, MemoryClaim, ReadWrite, Type, Val, ValueFlags};

use super::followed;
use crate::liveness::live;
use crate::pointers::uses::{Use, derived, passes, pointer_use};
use crate::values::potential::values;
use crate::{AbstractAttribute, Checks, Edits, Facts};

rules! {
    /// Deduces `captures`.
    pub struct NoCapture;
    given ir: Ir;

    /// What its function may capture of a pointer, or of one that is based on it: what is left once it has returned.
    pub lattice captured(Val): Captures;
    /// As `captured`, at any time of the call. A parameter's attributes do not bound this, since they allow a copy
    /// that is gone by the return.
    pub(crate) lattice copied(Val): Captures;

    /// The parameter's attributes say so.
    known captured[p] = ir.declared(p).captures <-- parameter(_, _, p);
    /// The copy may outlive the call.
    captured[v] := *taken <-- followed(v), taken = copied[v];

    cover copied[v] <-- followed(v);
    /// It is stored, cast or accessed as volatile.
    copied[base] = Captures::all() <-- pointer_use(base, _, how, at),
        if matches!(how, Use::Loose | Use::Access(_, ascribe_ir::Access { volatile: true, .. })), live[at];
    /// It is returned.
    copied[base] = Captures::RETURNED <-- pointer_use(base, _, Use::Return, at), live[at];
    /// It is compared, and the outcome is not known.
    copied[base] = if how == Use::Compare { Captures::ADDRESS } else { Captures::ADDRESS_IS_NULL } <--
        pointer_use(base, user, how, at), if matches!(how, Use::Compare | Use::NullTest), live[at],
        outcome = frozen values[user], if outcome.replacement().is_none();
    /// A pointer that is made from it is captured.
    copied[from] = outer.moved() <-- derived(to, from, at), live[at], outer = copied[to];
    /// The callee captures it, or returns it to where it is captured.
    copied[base] = kept.escaping() | kept.through(*result) <-- passes(base, c, index, receiver, at), live[at],
        inner = captured[receiver], result = copied[ir[c].value], let kept = captured_by(ir, c, index, *inner);
}

/// What a call captures of an argument, given what its callee captures of the parameter.
pub(crate) fn captured_by(ir: &Ir, call: Call, position: u32, inner: Captures) -> Captures {
    let (declared, effects) = (ir.declared_argument(call, position), ir.effects(call));
    let only_returns = effects.has(FunctionFlags::NOUNWIND) && !effects.memory.ways().contains(ReadWrite::WRITE);
    let ways_out = match (only_returns, effects.has(FunctionFlags::WILLRETURN), ir[ir[call].value].ty) {
        _ if declared.has(ValueFlags::BYVAL) => Captures::empty(),
        (true, true, Type::Void) => Captures::empty(),
        // Whether it comes back may depend on the address.
        (true, false, Type::Void) => Captures::ADDRESS,
        (true, ..) => Captures::ADDRESS | Captures::RETURNED,
        (false, ..) => Captures::all(),
    };
    inner & declared.captures & ways_out
}

impl AbstractAttribute for NoCapture {
    const NAME: &'static str = "captures";
    const SUMMARY: &'static str = "what of a pointer parameter the function keeps or reveals";
    const ALIASES: &'static [&'static str] = &["nocapture"];
    const IS_SPLIT: bool = false;
    type Shown = captured;

    fn manifest(_: &Facts, edits: &mut Edits<'_>) {
        edits.annotate_parameters::<captured>(|&found| Some(Attribute::Captures(found)));
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let (ir, captured) = (facts.ir(), facts.cells::<captured>());
        checks.parameters(|parameter| {
            let (kept, function) = (captured[parameter], ir.function_of(parameter)?);
            let claim = MemoryClaim::NotKept { parameter, may_return: !(kept & Captures::RETURNED).is_empty() };
            let is_watched = super::takes_only_plain_pointers(ir, function);
            (is_watched && (kept - Captures::RETURNED - Captures::ADDRESS_IS_NULL).is_empty())
                .then(|| (format!("{kept:?}"), claim))
        });
    }
}
