//! The rows that a rule instance was grounded on, back to the facts.

use ascribe_analyses::support::{argument_flow, flow};
use ascribe_framework::Relation;
use ascribe_framework::explain::{Premise, RowOrigin, RowView, Step};

use super::tree::Tree;
use super::{Explainer, named};

/// How many rules deep the derivation of a row goes.
const DEPTH: usize = 8;
/// How many derived rows it expands in all.
const ROWS: usize = 16;

impl<'a> Explainer<'a> {
    /// The rows of an instance that follow from others. The rest only say which cells it reads, so they are listed if it
    /// reads none.
    pub(super) fn premises(&self, step: &Step<'a>) -> Vec<Tree> {
        let rows = step.premises.iter().filter_map(|premise| match *premise {
            Premise::Row(row) => Some(row),
            _ => None,
        });
        // A flow is put in words beside its rule.
        let rows = rows.filter(|row| ![flow::NAME, argument_flow::NAME].contains(&row.relation().name()));
        let is_only_ground = step.reads.is_empty() && self.inputs(step).is_empty();
        let mut budget = ROWS;
        let has_premises = |row: &RowView<'_>| matches!(row.origin(), RowOrigin::Derived(_, from) if !from.is_empty());
        let worth_saying = rows.filter(|row| is_only_ground || has_premises(row));
        worth_saying.map(|row| self.row(row, DEPTH, &mut budget)).collect()
    }

    fn row(&self, row: RowView<'a>, depth: usize, budget: &mut usize) -> Tree {
        let text = self.speller.row(row);
        match row.origin() {
            RowOrigin::Fact => Tree::leaf(format!("{text}, a fact")),
            _ if self.shown_rows.borrow().contains(&text) => Tree::leaf(format!("{text} (as above)")),
            RowOrigin::Derived(rule, premises) if depth > 0 && *budget > 0 => {
                self.shown_rows.borrow_mut().insert(text.clone());
                *budget -= 1;
                let below = |premise| match premise {
                    Premise::Row(row) => Some(self.row(row, depth - 1, budget)),
                    Premise::Cell(cell) => Some(Tree::leaf(self.label(cell))),
                    _ => None,
                };
                let children = premises.into_iter().filter_map(below).collect();
                Tree { text: format!("{text}, by {}", named(rule)), children }
            }
            _ => Tree::leaf(format!("{text} …")),
        }
    }
}
