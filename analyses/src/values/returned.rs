//! `returned`: the function always returns this parameter.

use ascribe_framework::rules;
use ascribe_ir::{Attribute, Kind, Position, Term, ValueFlags};

use super::noundef::undefined;
use crate::flow::{Equalities, same_as};
use crate::{AbstractAttribute, Checks, Edits, Facts};

rules! {
    /// Deduces `returned`, from the equalities that `simplify` uses too.
    pub struct Returned;
    include Equalities;
}

fn is_returned(facts: &Facts, position: Position) -> bool {
    let (ir, Position::Argument(function, index)) = (facts.ir(), position) else { return false };
    facts.cells::<same_as>()[ir[function].returned].just().is_some_and(|&value| {
        ir[value].kind == Kind::Argument(index)
            && !ir.declared(value).flags.intersects(ValueFlags::ABI_MEMORY | ValueFlags::POINTS_TO_TYPE)
    })
}

impl AbstractAttribute for Returned {
    const NAME: &'static str = "returned";
    const SUMMARY: &'static str = "the function always returns this parameter";
    const IS_SPLIT: bool = false;
    type Shown = same_as;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let ir = facts.ir();
        for function in facts
            .functions()
            .filter(|&function| ir[function].parameters().all(|value| !ir.declared(value).has(ValueFlags::RETURNED)))
        {
            let found = ir[function]
                .parameters()
                .map(|value| ir.position(value))
                .find(|&position| is_returned(facts, position));
            found.into_iter().for_each(|position| edits.add(position, Attribute::Value(ValueFlags::RETURNED)));
        }
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let (ir, undefined) = (facts.ir(), facts.cells::<undefined>());
        for function in facts.functions() {
            let (result, mut parameters) = (ir[function].returned, ir[function].parameters());
            if let Some(parameter) = parameters.find(|&value| is_returned(facts, ir.position(value))) {
                // Two looks at one `undef` may differ.
                let same = undefined[result].is_empty().then(|| Term::value().equals(parameter));
                checks.value(result, "the same as the parameter", same);
            }
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        is_returned(facts, position).then(|| Self::NAME.to_owned())
    }

    fn cell(ir: &ascribe_ir::Ir, position: Position) -> Option<ascribe_framework::CellName> {
        let (Position::Argument(function, _) | Position::Returned(function) | Position::Function(function)) = position
        else {
            return None;
        };
        Some(ascribe_framework::CellName::of::<same_as>(ir[function].returned))
    }
}
