//! The framework's answers, with names in place of the ids in their values.

use ascribe_framework::explain::{CellView, Link, Origin, Step};
use ascribe_framework::spelling::Marks;

use super::Explainer;

impl<'a> Explainer<'a> {
    pub(super) fn origin(&self, cell: CellView<'a>) -> Origin<'a> {
        let (mut origin, marks) = Marks::collect(|| cell.origin());
        if let Origin::Join(steps) = &mut origin {
            steps.iter_mut().for_each(|step| self.spell(&marks, step));
        }
        origin
    }

    /// The shortest way to where a cell's value arises.
    pub(super) fn chain(&self, cell: CellView<'a>) -> Vec<Link<'a>> {
        let (mut chain, marks) = Marks::collect(|| cell.why_not_among(|input| self.is_suspect(input)));
        chain.iter_mut().flat_map(|link| &mut link.step).for_each(|step| self.spell(&marks, step));
        chain
    }

    fn spell(&self, marks: &Marks, step: &mut Step<'a>) {
        step.gives.iter_mut().chain(&mut step.before_widening).for_each(|text| self.speller.marked(marks, text));
    }
}
