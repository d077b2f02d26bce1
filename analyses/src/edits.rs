//! Collects the edits of one attribute.

use std::sync::OnceLock;

use ascribe_arith::{FloatClasses, Range};
use ascribe_framework::LatticeRelation;
use ascribe_ir::{Attribute, Change, Edit, FunctionFlags, Ir, Kind, Position, Replacement, Site, Type, Val};
use hashbrown::HashSet;

use crate::Facts;
use crate::values::potential::values;

/// Later parameters get no attributes, since LLVM copies and keeps the whole list for each that is added.
const MAX_ANNOTATED: u32 = 256;

/// Where an attribute puts its edits. The methods drop what would change nothing or may not be changed.
pub struct Edits<'a> {
    facts: &'a Facts,
    list: Vec<Edit>,
    /// The types that `musttail` calls return.
    tail_called: OnceLock<HashSet<Type>>,
}

impl<'a> Edits<'a> {
    /// An empty list.
    #[doc(hidden)]
    pub fn new(facts: &'a Facts) -> Self {
        Self { facts, list: Vec::new(), tail_called: OnceLock::new() }
    }

    /// The edits so far.
    #[doc(hidden)]
    pub fn finish(self) -> Vec<Edit> {
        self.list
    }

    /// Adds any edit, unchecked until it is applied.
    pub fn push(&mut self, edit: Edit) {
        self.list.push(edit);
    }

    /// Adds an attribute, if it fits and says something new.
    pub fn add(&mut self, position: Position, attribute: Attribute) {
        let ir = self.facts.ir();
        let allowed = match position {
            Position::Argument(_, MAX_ANNOTATED..) | Position::CallSiteArgument(_, MAX_ANNOTATED..) => false,
            Position::Function(function) | Position::Returned(function) | Position::Argument(function, _) => {
                ir[function].exact
            }
            // LLVM sees for itself what a constant is.
            Position::CallSiteArgument(call, index) if self.is_constant(ir.arguments(call).get(index as usize)) => {
                false
            }
            Position::CallSite(call) | Position::CallSiteReturned(call) | Position::CallSiteArgument(call, _) => {
                ir[ir[call].caller].editable
            }
            Position::Floating(_) | Position::Block(_) => false,
        };
        if allowed
            && attribute.improves(ir, position)
            && attribute.fits(ir, position)
            && !self.pins_tail_call(position, &attribute)
        {
            self.push(Edit::Add(position, attribute));
        }
    }

    /// Whether the value is a constant, or is about to be replaced by one.
    fn is_constant(&self, value: Option<&Val>) -> bool {
        let ir = self.facts.ir();
        let Some(original) = value.map(|&value| ir.original(value)) else { return false };
        let is_folded = || self.facts.cells::<values>()[original].replacement().is_some();
        ir.constant(original).is_some()
            || self.facts.is_enabled("potential-values") && ir.is_replaceable(original) && is_folded()
    }

    /// Whether the attribute may tell LLVM the one result of a `musttail` call. It would put that constant in the
    /// `ret`, and then reject its own work. It may also resolve an indirect call, so any result of the same type
    /// counts.
    fn pins_tail_call(&self, position: Position, attribute: &Attribute) -> bool {
        let ir = self.facts.ir();
        let tail_called = || ir.calls().filter(|&call| ir[call].must_tail).map(|call| ir[ir[call].value].ty).collect();
        matches!(position, Position::Returned(_) | Position::CallSiteReturned(_))
            && leaves_one_value(attribute)
            && ir
                .value_at(position)
                .is_some_and(|value| self.tail_called.get_or_init(tail_called).contains(&ir[value].ty))
    }

    /// Replaces an argument or an instruction, if it may be replaced.
    pub fn replace(&mut self, value: Val, replacement: Replacement) {
        let ir = self.facts.ir();
        let bypasses = matches!(replacement, Replacement::Value(other) if ir.constant(other).is_none());
        if ir.is_replaceable(value) && (!bypasses || ir.may_change_instruction(value, Change::BYPASS)) {
            self.push(Edit::Replace(value, replacement));
        }
    }

    /// Ends a block with `unreachable` at an instruction that is never run, or as soon after it as the IR allows.
    pub fn cut(&mut self, instruction: Val) {
        let ir = self.facts.ir();
        let first = ir.cut_point(instruction).filter(|&first| ir[first].kind != Kind::Unreachable);
        self.list.extend(first.map(Edit::Unreachable));
    }

    /// Adds a function attribute wherever the cell that would contradict it is false.
    pub fn flag_unless<L: LatticeRelation<Key = Site, Value = bool>>(&mut self, flag: FunctionFlags) {
        let may = self.facts.cells::<L>();
        self.facts.sites().filter(|&site| !may[site]).for_each(|site| self.add(site.into(), Attribute::Function(flag)));
    }

    /// Adds the attribute that each value's cell gives: to parameters and results, and to the arguments and results of
    /// calls where the callee does not end up with the same.
    pub fn annotate<L: LatticeRelation<Key = Val>>(&mut self, attribute: impl Fn(&L::Value) -> Option<Attribute>) {
        let (ir, cells) = (self.facts.ir(), self.facts.cells::<L>());
        for &(position, value) in self.facts.value_positions() {
            if let Some(found) = attribute(&cells[value])
                && in_callee(ir, position).is_none_or(|inner| attribute(&cells[inner]).as_ref() != Some(&found))
            {
                self.add(position, found);
            }
        }
    }

    /// Adds the attribute that each parameter's cell gives.
    pub fn annotate_parameters<L: LatticeRelation<Key = Val>>(
        &mut self,
        attribute: impl Fn(&L::Value) -> Option<Attribute>,
    ) {
        let (ir, cells) = (self.facts.ir(), self.facts.cells::<L>());
        for parameter in self.facts.functions().flat_map(|function| ir[function].parameters()) {
            attribute(&cells[parameter]).into_iter().for_each(|found| self.add(ir.position(parameter), found));
        }
    }
}

fn leaves_one_value(attribute: &Attribute) -> bool {
    match attribute {
        Attribute::Range(start, end) => Range::wrapped(start, end).as_constant().is_some(),
        Attribute::FloatClasses(classes) => {
            [FloatClasses::PZERO, FloatClasses::NZERO, FloatClasses::PINF, FloatClasses::NINF].contains(classes)
        }
        _ => false,
    }
}

/// The callee's own value for a position of a direct call.
fn in_callee(ir: &Ir, position: Position) -> Option<Val> {
    match position {
        Position::CallSiteReturned(call) => Some(ir[ir[call].callee?].returned),
        Position::CallSiteArgument(call, index) => ir.value_at(Position::Argument(ir[call].callee?, index)),
        _ => None,
    }
}
