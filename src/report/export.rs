//! Relations and lattices as tab-separated text, in which different ids have different names.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use ascribe_framework::explain::{CellView, LatticeView, RelationView};
use ascribe_framework::spelling::with_names;
use ascribe_framework::{AnyKey, Field, Key};
use ascribe_ir::{Constant, Ir, Listing, Point, Site, Type, Val};

use super::key_name;
use super::names::site_of;
use super::speller::field_text;
use crate::Analysis;

/// Hands over each file's name and text, one at a time.
pub(crate) fn tables<E>(
    analysis: &Analysis,
    listing: &Listing,
    mut take: impl FnMut(&str, &str) -> Result<(), E>,
) -> Result<(), E> {
    let (names, solution) = (Names::new(analysis.ir(), listing), analysis.solution());
    let lattices = solution.lattices().into_iter().map(|it| (it.name(), it.path(), Table::Lattice(it)));
    let relations = solution.relations().into_iter().map(|it| (it.name(), it.path(), Table::Relation(it)));
    let mut all: Vec<_> = lattices.chain(relations).collect();
    // Of two with one name, the one that people look for keeps it.
    let is_built_in = |path: &str| path.starts_with("ascribe_analyses::");
    all.sort_by_key(|&(name, path, table)| (name, is_built_in(path), matches!(table, Table::Relation(_)), path));
    let mut taken = HashSet::new();
    for (name, path, table) in all {
        let module =
            path.split('<').next().and_then(|path| path.rsplit("::").find(|part| *part != name && is_word(part)));
        let choices = [name.to_owned(), format!("{name}.{}", module.unwrap_or(name))].into_iter();
        let mut choices = choices.chain((2..).map(|number| format!("{name}.{number}")));
        let file = choices.find(|file| taken.insert(file.clone())).expect("the numbers do not end");
        take(&format!("{file}.facts"), &names.text(table))?;
    }
    Ok(())
}

fn is_word(text: &str) -> bool {
    text.chars().all(|character| character.is_alphanumeric() || character == '_')
}

#[derive(Clone, Copy)]
enum Table<'a> {
    Lattice(LatticeView<'a>),
    Relation(RelationView<'a>),
}

struct Names<'a> {
    ir: &'a Ir,
    listing: &'a Listing,
    values: Vec<String>,
    points: Vec<String>,
}

impl<'a> Names<'a> {
    fn new(ir: &'a Ir, listing: &'a Listing) -> Self {
        let value = |value: Val| match (ir.constant(value), ir[value].ty, listing.full_name(ir, value)) {
            (Some(Constant::Number(_) | Constant::Undef | Constant::Poison), Type::Int(width), name) => {
                format!("i{width} {name}")
            }
            // Without a type, pandas would take `null` and `NaN` for missing values.
            (Some(Constant::Number(_)), Type::Float(format), name) => {
                format!("{} {name}", format!("{format:?}").to_lowercase())
            }
            (Some(Constant::Null | Constant::Undef | Constant::Poison), Type::Pointer(_), name) => {
                format!("ptr {name}")
            }
            (_, _, name) => name,
        };
        let points = ir.points().map(|point| key_name(ir, listing, AnyKey::new(point)));
        Self { ir, listing, values: numbered(ir.values().map(value)), points: numbered(points) }
    }

    fn of(&self, key: AnyKey) -> String {
        let value = match site_of(key) {
            Some(Site::Call(call)) => Some(self.ir[call].value),
            _ => key.downcast::<Val>(),
        };
        let listed = value.and_then(|value| self.values.get(value.index() as usize));
        let listed = listed.or_else(|| self.points.get(key.downcast::<Point>()?.index() as usize));
        listed.cloned().unwrap_or_else(|| key_name(self.ir, self.listing, key))
    }

    fn text(&self, table: Table<'_>) -> String {
        let cell = |cell: CellView<'_>| {
            let value = with_names(|| cell.value(), |key| self.of(key));
            format!("{}\t{}\n", cell.with_key(|fields| self.columns(fields)), escaped(&value))
        };
        let mut lines: Vec<_> = match table {
            Table::Lattice(lattice) => lattice.cells().map(cell).collect(),
            Table::Relation(relation) => relation.rows().map(|row| self.columns(&row.fields()) + "\n").collect(),
        };
        lines.sort_unstable();
        lines.dedup();
        lines.concat()
    }

    /// A row without columns is `()`, as Soufflé has it.
    fn columns(&self, fields: &[Field<'_>]) -> String {
        let column = |&field: &Field<'_>| {
            let text = field.downcast::<String>().map(String::as_str).or(field.downcast::<&str>().copied());
            text.map_or_else(|| escaped(&field_text(field, |key| self.of(key))), escaped)
        };
        if fields.is_empty() { "()".to_owned() } else { fields.iter().map(column).collect::<Vec<_>>().join("\t") }
    }
}

/// Instructions without a result go by their text, which two may share. The second gets ` #2`.
fn numbered(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts = HashMap::<_, usize>::new();
    let number = |name: String| match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => name,
        count => format!("{name} #{count}"),
    };
    names.map(number).collect()
}

/// Escapes, as LLVM does, what would end a column or a row, or open a quotation.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_control() || character == '"' && out.is_empty() {
            _ = write!(out, "\\{:02X}", u32::from(character));
        } else {
            out.push(character);
        }
    }
    out
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_column_cannot_end_early_or_open_a_quotation() {
        assert_eq!(super::escaped("\"a\tb\"\r\n"), r#"\22a\09b"\0D\0A"#);
    }
}
