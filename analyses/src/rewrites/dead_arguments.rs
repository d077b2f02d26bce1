//! `dead-arguments`: parameters and results of internal functions go where nothing needs them.

use ascribe_framework::rules;
use ascribe_ir::{Edit, Func, Ir, Position, Val};
use hashbrown::HashSet;

use super::signatures::retypable;
use crate::execution::needed;
use crate::liveness::Liveness;
use crate::{AbstractAttribute, Edits, Facts};

rules! {
    /// Lets parameters and results start as not needed, as instructions do.
    pub(crate) struct DeadArguments;
    given ir: Ir;

    cover needed[v] <-- retypable(f), for v in signature(ir, f), if ir.can_leave_signature(v);
}

fn signature(ir: &Ir, function: Func) -> impl Iterator<Item = Val> {
    ir[function].parameters().chain([ir[function].returned])
}

impl AbstractAttribute for DeadArguments {
    const NAME: &'static str = "dead-arguments";
    const SUMMARY: &'static str = "removes the unused parameters and results of internal functions";
    const IS_REWRITE: bool = true;
    type Shown = needed;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let (ir, needed, mut changed) = (facts.ir(), facts.cells::<needed>(), HashSet::new());
        for function in facts.functions() {
            for value in signature(ir, function).filter(|&value| !needed[value]) {
                edits.push(Edit::RemoveFromSignature(ir.position(value)));
                changed.insert(function);
            }
        }
        // Unused instructions would keep them. Where `liveness` is on, it erases all of those.
        if !facts.is_enabled(Liveness::NAME) {
            let calls = ir.calls().filter(|&call| ir[call].callee.is_some_and(|callee| changed.contains(&callee)));
            let callers: HashSet<_> = calls.map(|call| ir[call].caller).collect();
            let affected =
                facts.functions().filter(|function| changed.contains(function) || callers.contains(function));
            let unused = affected.flat_map(|function| ir.instructions(function)).filter(|&value| !needed[value]);
            unused.for_each(|value| edits.push(Edit::EraseIfUnused(value)));
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let (Position::Argument(..) | Position::Returned(_)) = position else { return None };
        (!facts.at::<needed>(position)?).then(|| "unused".to_owned())
    }
}
