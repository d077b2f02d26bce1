//! Spells the ids in keys, values and rows as the IR names them, also those of the split module.

use ascribe_analyses::split::Split;
use ascribe_framework::explain::{CellView, RowView};
use ascribe_framework::spelling::{Marks, with_names};
use ascribe_framework::{AnyKey, Field, Key};
use ascribe_ir::{Block, Call, Edge, Func, Ir, Kind, Listing, Point, Site, Val};

use super::key_name;
use super::names::{function_at, site_of};
use crate::Analysis;

/// How many of the calls that lead to a copy name it.
const CONTEXT_CALLS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct Speller<'a> {
    ir: &'a Ir,
    listing: &'a Listing,
    /// It has every id of the module, and those of its copies after them.
    split: Option<&'a Split>,
}

impl<'a> Speller<'a> {
    pub fn new(analysis: &'a Analysis, listing: &'a Listing) -> Self {
        Self { ir: analysis.ir(), listing, split: analysis.split() }
    }

    /// The text that `print` makes, with names in place of ids.
    pub fn text(self, print: impl FnOnce() -> String) -> String {
        with_names(print, |key| self.name(key))
    }

    pub fn marked(self, marks: &Marks, text: &mut String) {
        *text = marks.spell(text, |key| self.name(key));
    }

    pub fn key(self, cell: CellView<'_>) -> String {
        cell.with_key(|fields| self.fields(fields))
    }

    pub fn value(self, cell: CellView<'_>) -> String {
        self.text(|| cell.value())
    }

    pub fn row(self, row: RowView<'_>) -> String {
        format!("{}({})", row.relation().name(), self.fields(&row.fields()))
    }

    fn fields(self, fields: &[Field<'_>]) -> String {
        let spelled = fields.iter().map(|&field| field_text(field, |key| self.name(key)));
        spelled.collect::<Vec<_>>().join(", ")
    }

    /// A copy goes by its original and the calls that lead to it.
    pub fn name(self, key: AnyKey) -> String {
        let (origin, function) = self.origin(key);
        let mut name = key_name(self.ir, self.listing, origin);
        match self.split.zip(key.downcast()).and_then(|(split, value)| self.added(split.ir(), value)) {
            Some(Kind::Contents) => name.insert_str(0, "memory behind "),
            Some(_) => name.insert_str(0, "refined "),
            None => {}
        }
        let context = self.split.zip(function).map_or(&[][..], |(split, function)| split.context(function));
        let hidden = context.len().saturating_sub(CONTEXT_CALLS);
        let calls = context[hidden..].iter().map(|&call| key_name(self.ir, self.listing, AnyKey::new(call)));
        let calls: Vec<_> = (hidden > 0).then(|| "…".to_owned()).into_iter().chain(calls).collect();
        if calls.is_empty() { name } else { format!("{name} via {}", calls.join(" > ")) }
    }

    /// The id of the module that stands for a cell: the first in its key.
    pub fn place(self, cell: CellView<'_>) -> AnyKey {
        let mut first = None;
        let mut note = |key| {
            first.get_or_insert(key);
            String::new()
        };
        cell.with_key(|fields| fields.iter().for_each(|&field| _ = field_text(field, &mut note)));
        self.origin(first.unwrap_or(cell.name().key)).0
    }

    /// The kind of a value that only the split has. Its first operand is the load or the value that it stands for.
    fn added(self, split: &Ir, value: Val) -> Option<Kind> {
        let is_added = value != Val::outside() && split.origin(value).index() as usize >= self.ir.values().len();
        is_added.then(|| split[value].kind)
    }

    /// What an id copies, and the function or copy that it is in.
    pub fn origin(self, key: AnyKey) -> (AnyKey, Option<Func>) {
        let Some(ir) = self.split.map(Split::ir) else { return (key, None) };
        let block = |block: Block| self.ir[ir.origin(ir[block].terminator())].block;
        let call = |call: Call| match self.ir[ir.origin(ir[call].value)].kind {
            Kind::Call(origin) => origin,
            _ => call,
        };
        if let Some(value) = key.downcast::<Val>().filter(|&value| value != Val::outside()) {
            let sources =
                std::iter::successors(Some(value), |&last| self.added(ir, last).map(|_| ir.operands(last)[0]));
            (AnyKey::new(ir.origin(sources.last().unwrap_or(value))), ir.function_of(value))
        } else if let Some(site) = site_of(key) {
            match site {
                Site::Function(function) => (AnyKey::new(ir.origin_of_function(function)), Some(function)),
                Site::Call(copy) => (AnyKey::new(call(copy)), Some(ir[copy].caller)),
            }
        } else if let Some(copy) = key.downcast::<Block>() {
            (AnyKey::new(block(copy)), Some(ir[copy].function))
        } else if let Some(copy) = key.downcast::<Edge>() {
            let same = self.ir[block(ir[copy].from)].edges().find(|&edge| self.ir[edge].to == block(ir[copy].to));
            (AnyKey::new(same.unwrap_or(copy)), Some(ir[ir[copy].from].function))
        } else if let Some(point) = key.downcast::<Point>() {
            (AnyKey::new(ir.origin_of_point(point)), function_at(ir, ir.place(point)))
        } else {
            (key, None)
        }
    }
}

/// One column, with its ids spelled by `name`.
pub(super) fn field_text(field: Field<'_>, mut name: impl FnMut(AnyKey) -> String) -> String {
    let whole = field.downcast::<AnyKey>().copied().or_else(|| field.downcast::<Site>().copied().map(AnyKey::new));
    if let Some(key) = whole {
        return name(key);
    }
    let (text, marks) = Marks::collect(|| format!("{field:?}"));
    marks.spell(&text, name)
}
