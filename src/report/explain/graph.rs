//! Derivations one cell at a time, for pictures and for the viewer.

use std::collections::HashSet;

use ascribe_framework::explain::{CellView, Origin, Step};

use super::{Explainer, NOT_RAISED, named, telling};

/// One thing that accounts for a cell's value, and the cells that it rests on.
pub(crate) struct Reason<'a> {
    pub text: String,
    pub inputs: Vec<CellView<'a>>,
}

impl<'a> Explainer<'a> {
    /// The cell, or the one part of it that says all that it does.
    pub fn essence(cell: CellView<'a>) -> CellView<'a> {
        let Origin::Meet(parts) = cell.origin() else { return cell };
        let value = cell.value();
        parts.into_iter().find(|part| part.value() == value).map_or(cell, Self::essence)
    }

    /// For a spoiled cell this has every instance that spoils it, so that the shortest chain can be found among them.
    pub fn reasons(&self, cell: CellView<'a>) -> Vec<Reason<'a>> {
        let plain = |text| Reason { text, inputs: Vec::new() };
        let mut reasons = match cell.origin() {
            Origin::Known(rule) => vec![plain(format!("by {}", named(rule)))],
            Origin::Meet(mut inputs) => {
                inputs.retain(|part| !part.is_top());
                vec![Reason { text: "as the meet of".to_owned(), inputs }]
            }
            Origin::Join(steps) if steps.is_empty() => vec![plain(format!("because {NOT_RAISED}"))],
            Origin::Join(steps) if cell.is_top() && steps.iter().any(|step| step.gives_all) => {
                let blame = |step: &Step<'a>| {
                    let culprits = step.culprits(cell, |input| self.is_suspect(input));
                    let inputs = if culprits.is_empty() { self.inputs(step) } else { culprits };
                    Reason { text: format!("by {}", self.instance(cell, step)), inputs }
                };
                steps.iter().filter(|step| step.gives_all).map(blame).collect()
            }
            Origin::Join(steps) => {
                let heading = cell.is_top().then(|| plain(format!("because {}", self.joined(cell, &steps))));
                let (steps, left_out) = telling(steps);
                let part = |step: &Step<'a>| Reason {
                    text: if step.gives_all {
                        format!("by {}", self.instance(cell, step))
                    } else {
                        self.outcome(cell, step)
                    },
                    inputs: self.inputs(step),
                };
                let more = (left_out > 0).then(|| plain(format!("and {left_out} more")));
                heading.into_iter().chain(steps.iter().map(part)).chain(more).collect()
            }
            _ => vec![plain(format!("because {}", self.uncovered(cell.name().key)))],
        };
        let mut seen = HashSet::new();
        reasons.retain(|reason| seen.insert((reason.text.clone(), reason.inputs.clone())));
        reasons.iter_mut().flat_map(|reason| &mut reason.inputs).for_each(|input| *input = Self::essence(*input));
        reasons
    }
}
