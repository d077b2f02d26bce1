//! `nofree`: the function frees no memory, or does not free what one parameter points to.

use ascribe_framework::{CellName, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{
    Attribute, Captures, FunctionAttributes, FunctionFlags, Ir, Position, ReadWrite, Site, Val, ValueFlags,
};

use super::{Effect, Transitive};
use crate::liveness::live;
use crate::pointers::captures::{captured, captured_by};
use crate::pointers::followed;
use crate::pointers::uses::{Use, derived, passes, pointer_use};
use crate::{AbstractAttribute, Edits, Facts, Located};

rules! {
    /// Deduces `nofree`.
    pub struct NoFree;
    given ir: Ir;
    include Transitive<may_free>;

    /// It may free memory.
    pub lattice may_free(Site): bool;
    /// The function may free memory through this pointer, or one that is based on it.
    pub lattice may_be_freed(Val): bool;

    /// The parameter is `nofree`.
    known may_be_freed[p] = false <-- parameter(_, _, p), if ir.declared(p).has(ValueFlags::NOFREE);
    cover may_be_freed[v] <-- followed(v);
    /// A copy is made that is not followed, and the function may free.
    may_be_freed[base] <--
        pointer_use(base, user, Use::Loose, at), if let Some(f) = ir.function_of(user), live[at], may_free[f];
    /// A pointer that is made from it may be freed.
    may_be_freed[from] <-- derived(to, from, at), live[at], may_be_freed[to];
    /// The callee may free it.
    may_be_freed[base] <-- passes(base, c, index, receiver, at),
        if !ir.declared_argument(c, index).flags.intersects(ValueFlags::NOFREE | ValueFlags::BYVAL), live[at],
        may_free[c], may_be_freed[receiver];
    /// The callee may keep it or return it for a later `free`.
    may_be_freed[base] <-- passes(base, c, index, receiver, at), live[at], may_free[ir[c].caller],
        inner = captured[receiver], result = may_be_freed[ir[c].value],
        let kept = captured_by(ir, c, index, *inner) & Captures::PROVENANCE,
        if !kept.escaping().is_empty() || !kept.is_empty() && *result;
}

impl Effect for may_free {
    fn is_ruled_out(declared: &FunctionAttributes) -> bool {
        declared.has(FunctionFlags::NOFREE) || !declared.memory.ways().contains(ReadWrite::WRITE)
    }
}

impl AbstractAttribute for NoFree {
    const NAME: &'static str = "nofree";
    const SUMMARY: &'static str = "the function frees no memory, or not a parameter's";
    const IS_SPLIT: bool = false;
    type Shown = may_free;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        edits.flag_unless::<may_free>(FunctionFlags::NOFREE);
        let (ir, may_free, freed) = (facts.ir(), facts.cells::<may_free>(), facts.cells::<may_be_freed>());
        let parameters =
            facts.functions().filter(|&function| may_free[function]).flat_map(|function| ir[function].parameters());
        parameters
            .filter(|&value| !freed[value])
            .for_each(|value| edits.add(ir.position(value), Attribute::Value(ValueFlags::NOFREE)));
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        match position {
            Position::Argument(..) => (!facts.at::<may_be_freed>(position)?).then(|| Self::NAME.to_owned()),
            _ => super::name_unless::<may_free>(facts, position, Self::NAME),
        }
    }

    fn cell(ir: &Ir, position: Position) -> Option<CellName> {
        let of_site = Site::at(ir, position).map(CellName::of::<may_free>);
        of_site.or_else(|| ir.value_at(position).map(CellName::of::<may_be_freed>))
    }
}
