//! The graph of cells that the page draws explanations from. Each text and each cell is stored once.

use std::collections::HashMap;

use ascribe_framework::explain::CellView;

use crate::report::Explainer;

/// An index into the texts.
pub(super) type Text = usize;

/// First the texts of its lattice, key and value, and whether that is top. Then each reason: a text and cell numbers.
pub(super) type Cell = Vec<Vec<usize>>;

pub(super) struct Cells<'a, 'b> {
    explainer: &'b Explainer<'a>,
    texts: HashMap<String, Text>,
    numbers: HashMap<CellView<'a>, usize>,
    in_order: Vec<CellView<'a>>,
}

impl<'a, 'b> Cells<'a, 'b> {
    pub fn new(explainer: &'b Explainer<'a>) -> Self {
        Self { explainer, texts: HashMap::new(), numbers: HashMap::new(), in_order: Vec::new() }
    }

    pub fn text(&mut self, text: &str) -> Text {
        self.texts.get(text).copied().unwrap_or_else(|| {
            self.texts.insert(text.to_owned(), self.texts.len());
            self.texts.len() - 1
        })
    }

    pub fn number(&mut self, cell: CellView<'a>) -> usize {
        self.number_as_is(Explainer::essence(cell))
    }

    fn number_as_is(&mut self, cell: CellView<'a>) -> usize {
        *self.numbers.entry(cell).or_insert_with(|| {
            self.in_order.push(cell);
            self.in_order.len() - 1
        })
    }

    /// The texts, and the numbered cells with all that they rest on.
    pub fn finish(mut self) -> (Vec<String>, Vec<Cell>) {
        let mut cells = Vec::new();
        while let Some(&cell) = self.in_order.get(cells.len()) {
            let names = [Explainer::lattice(cell), self.explainer.key(cell), cell.value()];
            let mut rows = vec![names.iter().map(|name| self.text(name)).chain([cell.is_top().into()]).collect()];
            for reason in self.explainer.reasons(cell) {
                let text = self.text(&reason.text);
                let inputs = reason.inputs.into_iter().map(|input| self.number_as_is(input));
                rows.push([text].into_iter().chain(inputs).collect());
            }
            cells.push(rows);
        }
        let mut texts = vec![String::new(); self.texts.len()];
        self.texts.into_iter().for_each(|(text, index)| texts[index] = text);
        (texts, cells)
    }
}
