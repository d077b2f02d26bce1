//! Derivations one cell at a time, for pictures and for the viewer.

use std::collections::HashSet;

use ascribe_framework::AnyKey;
use ascribe_framework::explain::{CellView, Origin, Step};

use super::{Explainer, NOT_RAISED, known_by, put_telling_first};

/// One thing that accounts for a cell's value, and the cells that it rests on.
pub(crate) struct Reason<'a> {
    pub text: String,
    pub inputs: Vec<CellView<'a>>,
    /// The call or the point that the text names.
    pub entrance: Option<AnyKey>,
}

impl Reason<'_> {
    pub fn plain(text: String) -> Self {
        Self { text, inputs: Vec::new(), entrance: None }
    }
}

impl<'a> Explainer<'a> {
    /// The cell, or the one part of it that says all that it does. It is remembered, since finding out evaluates
    /// every writer of the cell, and a cell may have many readers.
    pub fn essence(&self, cell: CellView<'a>) -> CellView<'a> {
        if let Some(&known) = self.essences.borrow().get(&cell) {
            return known;
        }
        let parts = if let Origin::Meet(parts) = cell.origin() { parts } else { Vec::new() };
        let whole = parts.into_iter().find(|part| part.value() == cell.value());
        let essence = whole.map_or(cell, |part| self.essence(part));
        self.essences.borrow_mut().insert(cell, essence);
        essence
    }

    /// For a spoiled cell this has every instance that spoils it, so that the shortest chain can be found among them.
    pub fn reasons(&self, cell: CellView<'a>) -> Vec<Reason<'a>> {
        let plain = Reason::plain;
        let entrance = |step: &Step<'a>| self.entrance(cell, step).map(|(_, key)| key);
        let mut reasons = match self.origin(cell) {
            Origin::Known(_) => {
                vec![Reason {
                    inputs: self.in_contexts(cell, &cell.known_by()),
                    ..plain(format!("by {}", known_by(cell)))
                }]
            }
            Origin::Meet(mut inputs) => {
                inputs.retain(|part| !part.is_top());
                vec![Reason { inputs, ..plain("as the meet of".to_owned()) }]
            }
            Origin::Join(steps) if steps.is_empty() => vec![plain(format!("because {NOT_RAISED}"))],
            Origin::Join(steps) if cell.is_top() && steps.iter().any(|step| step.gives_all) => {
                let blame = |step: &Step<'a>| {
                    let culprits = step.culprits(cell, |input| self.is_suspect(input));
                    let inputs = if culprits.is_empty() { self.inputs(step) } else { culprits };
                    Reason { text: format!("by {}", self.instance(cell, step)), inputs, entrance: entrance(step) }
                };
                steps.iter().filter(|step| step.gives_all).map(blame).collect()
            }
            Origin::Join(mut steps) => {
                let heading = cell.is_top().then(|| plain(format!("because {}", self.joined(cell, &steps))));
                put_telling_first(&mut steps);
                let part = |step: &Step<'a>| Reason {
                    text: if step.gives_all {
                        format!("by {}", self.instance(cell, step))
                    } else {
                        self.outcome(cell, step)
                    },
                    inputs: [self.inputs(step), self.in_contexts(cell, &[step.rule])].concat(),
                    entrance: entrance(step),
                };
                heading.into_iter().chain(steps.iter().map(part)).collect()
            }
            _ => vec![plain(format!("because {}", self.uncovered_cell(cell)))],
        };
        let mut seen = HashSet::new();
        reasons.retain(|reason| {
            seen.insert((reason.text.clone(), reason.inputs.clone(), reason.entrance.map(|key| format!("{key:?}"))))
        });
        reasons.iter_mut().flat_map(|reason| &mut reason.inputs).for_each(|input| *input = self.essence(*input));
        reasons
    }
}
