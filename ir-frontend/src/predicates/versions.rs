//! The versions of each value that are in scope, as a tree that is also its own undo log.
//!
//! A version becomes a value in the facts only when an instruction uses it, or uses one that is made from it.

use ascribe_arith::{Number, Predicate};
use ascribe_framework::Key;

use crate::{Block, Condition, Edge, Ir, Kind, Place, Pooled, Val};

/// A version, or a scope named by its newest version. Numbers grow along a chain of scopes.
pub(super) type Id = u32;
/// The original value, or the scope in which nothing is refined.
pub(super) const ORIGINAL: Id = 0;

pub(super) enum Refinement {
    Constant(Predicate, Number),
    Compare(Predicate, Val, Id),
    /// The instruction, and the version of its result.
    OperandOf(Val, Id),
    Accessed {
        align: u8,
        nonnull: bool,
    },
    Merge(Vec<(Id, Edge)>),
}

/// What accesses have shown about a pointer, so that another need not show it again.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Shown {
    /// One more than the alignment's logarithm; zero if there was no access.
    pub align: u8,
    pub nonnull: bool,
}

pub(super) struct Version {
    pub original: Val,
    pub shown: Shown,
    /// The version that it refines.
    previous: Id,
    /// The scope that it was added to.
    pub outer: Id,
    refinement: Refinement,
    place: Place,
    block: Block,
    value: Option<Val>,
}

#[derive(Default)]
pub(super) struct Versions {
    all: Vec<Version>,
    /// By value.
    current: Vec<Id>,
    pub scope: Id,
    pending: Vec<Id>,
}

impl Versions {
    pub fn reset(&mut self, ir: &Ir) {
        self.leave_to(ORIGINAL);
        self.all.clear();
        self.current.resize(ir.values.len(), ORIGINAL);
    }

    pub fn get(&self, id: Id) -> &Version {
        &self.all[id as usize - 1]
    }

    #[inline]
    pub fn current(&self, value: Val) -> Id {
        self.current.get(value.index() as usize).copied().unwrap_or(ORIGINAL)
    }

    /// The version that was current in an enclosing scope.
    pub fn as_of(&self, value: Val, scope: Id) -> Id {
        let mut id = self.current(value);
        while id > scope {
            id = self.get(id).previous;
        }
        id
    }

    pub fn shown(&self, id: Id) -> Shown {
        if id == ORIGINAL { Shown::default() } else { self.get(id).shown }
    }

    /// Makes a version without bringing it into scope.
    pub fn make(&mut self, original: Val, refinement: Refinement, place: Place, block: Block) -> Id {
        let previous = self.current(original);
        let mut shown = self.shown(previous);
        match &refinement {
            &Refinement::Accessed { align, nonnull } => {
                shown = Shown { align: shown.align.max(align + 1), nonnull: shown.nonnull | nonnull };
            }
            Refinement::Merge(inputs) => {
                let weaker = |a: Shown, b: Shown| Shown { align: a.align.min(b.align), nonnull: a.nonnull & b.nonnull };
                shown = inputs.iter().map(|input| self.shown(input.0)).reduce(weaker).unwrap_or(shown);
            }
            _ => {}
        }
        self.all.push(Version { original, shown, previous, outer: self.scope, refinement, place, block, value: None });
        self.all.len() as Id
    }

    pub fn add(&mut self, original: Val, refinement: Refinement, place: Place, block: Block) {
        self.scope = self.make(original, refinement, place, block);
        self.current[original.index() as usize] = self.scope;
    }

    /// Goes back to an enclosing scope.
    pub fn leave_to(&mut self, scope: Id) {
        while self.scope != scope {
            let &Version { original, previous, outer, .. } = self.get(self.scope);
            (self.current[original.index() as usize], self.scope) = (previous, outer);
        }
    }

    /// Returns into a scope that was left for the current one.
    pub fn reenter(&mut self, scope: Id) {
        let mut id = scope;
        while id != self.scope {
            let &Version { original, outer, .. } = self.get(id);
            let current = &mut self.current[original.index() as usize];
            (*current, id) = (id.max(*current), outer);
        }
        self.scope = scope;
    }

    /// The value that stands for `original` here.
    #[inline]
    pub fn resolve(&mut self, ir: &mut Ir, original: Val) -> Val {
        let id = self.current(original);
        self.built(original, id).unwrap_or_else(|| self.build(ir, id))
    }

    #[inline]
    fn built(&self, original: Val, id: Id) -> Option<Val> {
        if id == ORIGINAL { Some(original) } else { self.get(id).value }
    }

    /// Chains of versions are as long as the function, so this does not recurse.
    fn build(&mut self, ir: &mut Ir, wanted: Id) -> Val {
        let mut pending = std::mem::take(&mut self.pending);
        pending.push(wanted);
        while let Some(&id) = pending.last() {
            let (version, before) = (self.get(id), pending.len());
            let mut need = |id: Id| pending.extend((id != ORIGINAL && self.get(id).value.is_none()).then_some(id));
            match &version.refinement {
                Refinement::Merge(inputs) => inputs.iter().for_each(|input| need(input.0)),
                Refinement::Compare(_, _, other) | Refinement::OperandOf(_, other) => {
                    [version.previous, *other].into_iter().for_each(need)
                }
                Refinement::Constant(..) | Refinement::Accessed { .. } => need(version.previous),
            }
            if pending.len() == before {
                pending.pop();
                self.all[id as usize - 1].value = Some(version.value.unwrap_or_else(|| self.emit(ir, version)));
            }
        }
        self.pending = pending;
        self.get(wanted).value.expect("just built")
    }

    fn emit(&self, ir: &mut Ir, version: &Version) -> Val {
        let &Version { original, previous, place, block, .. } = version;
        let built = |original, id| self.built(original, id).expect("built before what needs it");
        let copy = |ir: &mut Ir, condition| {
            ir.conditions.push((condition, place));
            Kind::Copy(Pooled(ir.conditions.len() as u32 - 1))
        };
        let kind = match &version.refinement {
            Refinement::Constant(predicate, number) => {
                let other = ir.number(number.clone());
                copy(ir, Condition::Compare(*predicate, other))
            }
            &Refinement::Compare(predicate, other, id) => copy(ir, Condition::Compare(predicate, built(other, id))),
            &Refinement::OperandOf(result, id) => copy(ir, Condition::OperandOf(result, built(result, id))),
            &Refinement::Accessed { align, nonnull } => copy(ir, Condition::Accessed { align, nonnull }),
            Refinement::Merge(inputs) => {
                let first = Pooled(ir.edge_lists.len() as u32);
                ir.edge_lists.extend(inputs.iter().map(|input| input.1));
                Kind::Merge(first)
            }
        };
        let value = ir.add_value(kind, ir[original].ty, Some((ir[block].function, block)));
        ir.value_mut(value).original = original;
        match &version.refinement {
            Refinement::Merge(inputs) => ir.set_operands(value, inputs.iter().map(|input| built(original, input.0))),
            _ => ir.set_operands(value, [built(original, previous)]),
        }
        value
    }
}
