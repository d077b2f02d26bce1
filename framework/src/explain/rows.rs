//! Rows of any relation, and where each comes from.

use std::any::TypeId;
use std::fmt;

use super::CellView;
use crate::ground::Place;
use crate::plain::Stored;
use crate::rule::Node;
use crate::{Field, Relation, RuleName, Solution};

/// A plain relation whose type need not be known.
#[derive(Clone, Copy)]
pub struct RelationView<'a> {
    solution: &'a Solution,
    stored: &'a Stored,
}

/// One row. It prints as a rule would write it.
#[derive(Clone, Copy)]
pub struct RowView<'a> {
    relation: RelationView<'a>,
    number: u32,
}

/// What a clause of a rule matched.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Premise<'a> {
    /// A row.
    Row(RowView<'a>),
    /// A cell.
    Cell(CellView<'a>),
}

/// Where a row comes from.
#[non_exhaustive]
pub enum RowOrigin<'a> {
    /// It was inserted into the database.
    Fact,
    /// This rule gave it first, from these premises. Each was there before, so following them ends at facts.
    Derived(RuleName, Vec<Premise<'a>>),
    /// The solve did not keep that.
    NotKept,
}

impl Solution {
    /// A row to ask about, if its relation has it.
    pub fn row<R: Relation>(&self, row: &R::Row) -> Option<RowView<'_>> {
        let number = self.rows::<R>()?.iter().position(|other| other == row)? as u32;
        Some(RowView { relation: self.relation(TypeId::of::<R>()), number })
    }

    /// Every plain relation that was inserted or derived, in the order of their names.
    pub fn relations(&self) -> Vec<RelationView<'_>> {
        let mut all: Vec<_> = self.database.relations.keys().map(|&id| self.relation(id)).collect();
        all.sort_by_key(|relation| (relation.name(), relation.is_derived(), relation.stored.len()));
        all
    }

    fn relation(&self, id: TypeId) -> RelationView<'_> {
        RelationView { solution: self, stored: &self.database.relations[&id] }
    }

    pub(super) fn premises(&self, of: &[Node], numbers: &[u32]) -> Vec<Premise<'_>> {
        let premise = |(node, &number): (&Node, &u32)| match self.database.tables.get(&node.id) {
            Some(table) => Premise::Cell(CellView { solution: self, table, key: number, place: Place::Cell }),
            None => Premise::Row(RowView { relation: self.relation(node.id), number }),
        };
        of.iter().zip(numbers).map(premise).collect()
    }
}

impl<'a> RelationView<'a> {
    /// Its name.
    pub fn name(self) -> &'static str {
        self.stored.node.name
    }

    /// Its name with its crate and modules, as far as the compiler tells.
    pub fn path(self) -> &'static str {
        (self.stored.node.path)()
    }

    /// Whether rules gave its rows.
    pub fn is_derived(self) -> bool {
        self.stored.is_derived
    }

    /// Its rows.
    pub fn rows(self) -> impl ExactSizeIterator<Item = RowView<'a>> {
        (0..self.stored.len() as u32).map(move |number| RowView { relation: self, number })
    }
}

impl<'a> RowView<'a> {
    /// Its relation.
    pub fn relation(self) -> RelationView<'a> {
        self.relation
    }

    /// Its columns.
    pub fn fields(self) -> Vec<Field<'a>> {
        let Stored { node, rows, .. } = self.relation.stored;
        (node.row_type().fields)(rows, self.number)
    }

    /// One step of the derivation.
    pub fn origin(self) -> RowOrigin<'a> {
        let RelationView { solution, stored } = self.relation;
        match stored.provenance.as_ref().map(|provenance| provenance.of(self.number)) {
            Some(Some((rule, numbers))) => {
                RowOrigin::Derived(rule.name, solution.premises(&rule.premise_nodes(), numbers))
            }
            None if stored.is_derived => RowOrigin::NotKept,
            _ => RowOrigin::Fact,
        }
    }
}

impl fmt::Display for RowView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<_> = self.fields().iter().map(|field| format!("{field:?}")).collect();
        write!(f, "{}({})", self.relation.name(), columns.join(", "))
    }
}
