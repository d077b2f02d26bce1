//! `norecurse`: the function is on no cycle of calls, counting those through code outside the module.

use ascribe_framework::{Key, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Attribute, Call, Constant, Func, FunctionFlags, Ir, Position, Probe};

use crate::execution::on_cycles;
use crate::flow::{closed, resolved, target};
use crate::liveness::live;
use crate::{AbstractAttribute, Checks, Edits, Facts};

/// The node for all code that is not in the module. Function `n` is node `n + 1`.
const OUTSIDE: u32 = 0;

fn node(function: Func) -> u32 {
    function.index() + 1
}

rules! {
    /// Deduces `norecurse`.
    pub struct NoRecurse;
    given ir: Ir;

    relation may_call(u32, u32);
    /// It may be entered while it is running.
    pub lattice may_recurse(Func): bool;

    // No cycle passes a function that is declared `norecurse`, so no edge leads into one.
    may_call(node(ir[c].caller), node(f)) <-- target(c, f, at), live[at],
        if !ir[f].declared.has(FunctionFlags::NORECURSE)
            && (ir[f].has_body() || !ir[c].declared.has(FunctionFlags::NOCALLBACK));
    may_call(node(f), OUTSIDE) <-- call(c, f, at), !resolved(c), if !stays_outside(ir, c), live[at];
    may_call(node(f), OUTSIDE) <--
        function(f), if !ir[f].exact && (ir[f].has_body() || !ir[f].declared.has(FunctionFlags::NOCALLBACK));
    may_call(OUTSIDE, node(f)) <--
        function(f), if ir[f].has_body() && !ir[f].declared.has(FunctionFlags::NORECURSE), !closed(f);

    /// It is declared `norecurse`.
    known may_recurse[f] = false <-- function(f), if ir[f].declared.has(FunctionFlags::NORECURSE);
    cover may_recurse[f] <-- function(f), if ir[f].exact;
    /// It is on a cycle of calls, perhaps through code outside the module.
    may_recurse[Func::from_index(number - 1)] <--
        edges = all may_call, for (number, _) in on_cycles(edges), if number != OUTSIDE;
}

/// `nocallback` says nothing about a callee in this module, which a pointer may be.
fn stays_outside(ir: &Ir, call: Call) -> bool {
    let is_foreign = match ir.constant(ir.called(call)) {
        Some(&Constant::Address(symbol, ..)) => ir[symbol].function.is_some_and(|callee| !ir[callee].has_body()),
        stated => stated.is_some() && ir[call].opaque,
    };
    is_foreign && ir[call].declared.has(FunctionFlags::NOCALLBACK)
}

impl AbstractAttribute for NoRecurse {
    const NAME: &'static str = "norecurse";
    const SUMMARY: &'static str = "the function is never entered while it is running";
    const IS_SPLIT: bool = false;
    type Shown = may_recurse;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let may_recurse = facts.cells::<may_recurse>();
        for function in facts.functions().filter(|&function| !may_recurse[function]) {
            edits.add(Position::Function(function), Attribute::Function(FunctionFlags::NORECURSE));
        }
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let may_recurse = facts.cells::<may_recurse>();
        for function in facts.functions().filter(|&function| !may_recurse[function]) {
            checks.add(Position::Function(function), "not entered while it runs", vec![Probe::NoReentry(function)]);
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        (!facts.at::<may_recurse>(position)?).then(|| Self::NAME.to_owned())
    }
}
