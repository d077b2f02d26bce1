//! The graph of cells that the page draws explanations from. Each cell is stored once.

use std::collections::HashMap;

use ascribe_framework::explain::CellView;
use serde::Serialize;

use super::anchors::Anchors;
use super::pack::{Text, Texts};
use crate::report::Explainer;
use crate::report::explain::Reason;

/// The graph by columns, which compress well and are quick to parse. `derivation.js` reads it.
#[derive(Default, Serialize)]
struct Graph {
    lattice: Vec<Text>,
    key: Vec<Text>,
    value: Vec<Text>,
    spoiled: Vec<u8>,
    /// The line of the key.
    line: Vec<usize>,
    /// How many reasons the cell has. The next three columns have a row for each reason.
    reasons: Vec<usize>,
    text: Vec<Text>,
    /// The line that the text names.
    entrance: Vec<usize>,
    /// How many cells the reason rests on. The last column has a row for each of those.
    inputs: Vec<usize>,
    /// The input's number less that of the cell, which is small since cells are numbered in the order of the code.
    distance: Vec<isize>,
}

pub(super) struct Cells<'a, 'b> {
    explainer: &'b Explainer<'a>,
    numbers: HashMap<CellView<'a>, usize>,
    in_order: Vec<CellView<'a>>,
}

impl<'a, 'b> Cells<'a, 'b> {
    pub fn new(explainer: &'b Explainer<'a>) -> Self {
        Self { explainer, numbers: HashMap::new(), in_order: Vec::new() }
    }

    pub fn number(&mut self, cell: CellView<'a>) -> usize {
        let cell = self.explainer.essence(cell);
        *self.numbers.entry(cell).or_insert_with(|| {
            self.in_order.push(cell);
            self.in_order.len() - 1
        })
    }

    /// The numbered cells with all that they rest on.
    pub fn pack(mut self, anchors: &Anchors) -> String {
        let (explainer, mut texts, mut graph) = (self.explainer, Texts::default(), Graph::default());
        let line_of = |key| anchors.of(explainer.analysis.ir(), key);
        for number in 0.. {
            let Some(&cell) = self.in_order.get(number) else { break };
            let reasons = explainer.reasons(cell);
            graph.lattice.push(texts.add(&Explainer::lattice(cell)));
            graph.key.push(texts.add(&explainer.speller.key(cell)));
            graph.value.push(texts.add(&explainer.speller.value(cell)));
            graph.spoiled.push(cell.is_top().into());
            graph.line.push(line_of(explainer.speller.place(cell)));
            graph.reasons.push(reasons.len());
            for Reason { text, inputs, entrance } in reasons {
                graph.text.push(texts.add(&text));
                graph.entrance.push(entrance.map_or(0, line_of));
                graph.inputs.push(inputs.len());
                graph.distance.extend(inputs.into_iter().map(|input| self.number(input) as isize - number as isize));
            }
        }
        texts.pack(&graph)
    }
}
