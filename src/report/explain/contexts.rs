//! The way from a fact that `--deep` takes over from the split module to the cells there.

use std::collections::{HashMap, HashSet};

use ascribe_analyses::split::Split;
use ascribe_framework::explain::CellView;
use ascribe_framework::{AnyKey, RuleName};
use ascribe_ir::{Call, Func, Ir, Kind, Point, Val};

use super::Explainer;
use crate::report::names::function_at;

/// How the rules that take facts over from the split speak of it.
const FROM_THE_SPLIT: &str = " calling context";

/// For each value of the module, its copies that are computed.
pub(super) type Copies = HashMap<Val, Vec<Val>>;

impl<'a> Explainer<'a> {
    /// The split, if the cell is one of its own.
    pub(super) fn split_of(&self, cell: CellView<'_>) -> Option<&'a Split> {
        self.analysis.split().filter(|split| std::ptr::eq(split.solution(), cell.solution()))
    }

    pub(super) fn ir_of(&self, cell: CellView<'_>) -> &'a Ir {
        self.split_of(cell).map_or(self.analysis.ir(), Split::ir)
    }

    /// The cells in each context, if one of these rules takes the cell's value from there. Those with a value that no
    /// earlier one has come first.
    pub(super) fn in_contexts(&self, cell: CellView<'a>, rules: &[RuleName]) -> Vec<CellView<'a>> {
        let is_taken_over =
            rules.iter().any(|rule| rule.text.contains(FROM_THE_SPLIT)) && self.split_of(cell).is_none();
        let Some(split) = self.analysis.split().filter(|_| is_taken_over) else { return Vec::new() };
        let same_lattice = |key| {
            let mut name = cell.name();
            name.key = key;
            split.solution().cell(name)
        };
        let mut cells: Vec<_> = self.copies(split, cell.name().key).into_iter().filter_map(same_lattice).collect();
        let mut values = HashSet::new();
        cells.sort_by_cached_key(|cell| !values.insert(cell.value()));
        cells
    }

    fn copies(&self, split: &Split, key: AnyKey) -> Vec<AnyKey> {
        let ir = split.ir();
        let of_value = |value| self.copies.get_or_init(|| index(split)).get(&value).into_iter().flatten().copied();
        let functions = |origin| ir.functions().filter(move |&copy| ir.origin_of_function(copy) == origin);
        if let Some(value) = key.downcast::<Val>() {
            of_value(value).map(AnyKey::new).collect()
        } else if let Some(call) = key.downcast::<Call>() {
            let as_call =
                |value: Val| if let Kind::Call(call) = ir[value].kind { Some(AnyKey::new(call)) } else { None };
            of_value(ir[call].value).filter_map(as_call).collect()
        } else if let Some(function) = key.downcast::<Func>() {
            functions(function).map(AnyKey::new).collect()
        } else if let Some(point) = key.downcast::<Point>() {
            let is_entered = |copy: &Point| function_at(ir, ir.place(*copy)).is_none_or(|f| split.is_live(ir[f].entry));
            let copies = ir.points().filter(|&copy| ir.origin_of_point(copy) == point);
            let (entered, others): (Vec<_>, _) = copies.partition(is_entered);
            if entered.is_empty() { others } else { entered }.into_iter().map(AnyKey::new).collect()
        } else {
            Vec::new()
        }
    }
}

fn index(split: &Split) -> Copies {
    let (ir, mut copies) = (split.ir(), Copies::new());
    for value in ir.values().filter(|&value| split.is_computed(value)) {
        copies.entry(ir.origin(value)).or_default().push(value);
    }
    copies
}
