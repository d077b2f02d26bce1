//! Derivations as short trees.

mod flows;
mod graph;
mod tree;
mod uncovered;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use ascribe_analyses::AttributeInfo;
use ascribe_analyses::values::potential::values;
use ascribe_framework::explain::{CellView, Link, Origin, Step};
use ascribe_framework::{LatticeRelation, RuleName};
use ascribe_ir::{Listing, Position, Type, Val};
pub(super) use graph::Reason;
use tree::Tree;

use super::key_name;
use crate::{Analysis, Error};

/// How many cells deep a derivation goes.
const DEPTH: usize = 6;
/// How many rules it lists for one cell.
const BREADTH: usize = 4;
/// How many cells it expands in all.
const CELLS: usize = 16;
/// How many links of a chain it prints at each end.
const CHAIN_END: usize = 12;

const NOT_RAISED: &str = "no rule says otherwise";

pub(crate) struct Explainer<'a> {
    pub analysis: &'a Analysis,
    pub listing: &'a Listing,
    flows: OnceCell<flows::Flows>,
}

impl<'a> Explainer<'a> {
    pub fn new(analysis: &'a Analysis, listing: &'a Listing) -> Self {
        Self { analysis, listing, flows: OnceCell::new() }
    }

    /// The cell of an attribute at exactly this position.
    pub fn cell_at(&self, attribute: &AttributeInfo, position: Position) -> Option<CellView<'a>> {
        self.analysis.solution().cell((attribute.cell)(self.analysis.ir(), position)?)
    }

    /// The cell of an attribute at a position. A call's result stands for the call too.
    pub fn cell(&self, position: Position, attribute: &str) -> Result<CellView<'a>, Error> {
        let attributes = &self.analysis.attributes;
        let found = attributes.iter().find(|known| known.name == attribute || known.aliases.contains(&attribute));
        let found = found
            .ok_or_else(|| Error::unknown("enabled attribute", attribute, attributes.iter().map(|known| known.name)))?;
        let other = match position {
            Position::CallSiteReturned(call) => Position::CallSite(call),
            Position::Function(function) => Position::Returned(function),
            Position::Returned(function) | Position::Argument(function, _) => Position::Function(function),
            same => same,
        };
        let cell_of = |attribute, position| self.cell_at(attribute, position);
        cell_of(found, position).or_else(|| cell_of(found, other)).ok_or_else(|| Error::UnknownName {
            kind: "cell at this position for",
            name: attribute.to_owned(),
            suggestions: attributes
                .iter()
                .filter(|&known| cell_of(known, position).is_some())
                .map(|known| known.name.to_owned())
                .collect(),
        })
    }

    /// The derivation of a fact; where there is no fact, the chain to what spoiled it.
    pub fn explain(&self, position: Position, attribute: &str) -> Result<Tree, Error> {
        let cell = self.cell(position, attribute)?;
        Ok(if cell.is_top() { self.why_not(cell) } else { self.why(cell, DEPTH, &mut HashSet::new()) })
    }

    /// A cell's lattice, with the channel unless that is the lattice's own.
    pub fn lattice(cell: CellView<'_>) -> String {
        let channel = cell.channel().filter(|&channel| channel != "own");
        format!("{}{}", cell.name().lattice, channel.map(|channel| format!(".{channel}")).unwrap_or_default())
    }

    pub fn key(&self, cell: CellView<'_>) -> String {
        key_name(self.analysis.ir(), self.listing, cell.name().key)
    }

    pub fn label(&self, cell: CellView<'_>) -> String {
        let source = self.value_of(cell).map(|value| self.source(value)).unwrap_or_default();
        format!("{}[{}] = {}{source}", Self::lattice(cell), self.key(cell), cell.value())
    }

    fn source(&self, value: Val) -> String {
        self.listing.location(value).map(|location| format!(" ({location})")).unwrap_or_default()
    }

    fn why(&self, cell: CellView<'a>, depth: usize, seen: &mut HashSet<CellView<'a>>) -> Tree {
        let text = self.label(cell);
        let mut children: Vec<_> = match cell.origin() {
            Origin::Known(rule) => return Tree::leaf(format!("{text}, by {}", named(rule))),
            Origin::Uncovered => return Tree::leaf(format!("{text}, because {}", self.uncovered(cell.name().key))),
            _ if seen.contains(&cell) => return Tree::leaf(format!("{text} (as above)")),
            _ if depth == 0 || seen.len() >= CELLS || cell.is_top() => return self.shortcut(cell),
            Origin::Meet(parts) => {
                // One part that says it all is explanation enough.
                if let Some(&part) = parts.iter().find(|part| part.value() == cell.value()) {
                    return self.why(part, depth, seen);
                }
                seen.insert(cell);
                parts.into_iter().filter(|part| !part.is_top()).map(|part| self.why(part, depth - 1, seen)).collect()
            }
            Origin::Join(steps) if steps.is_empty() => return Tree::leaf(format!("{text}, because {NOT_RAISED}")),
            Origin::Join(steps) => {
                seen.insert(cell);
                let (steps, left_out) = telling(steps);
                let mut trees = Vec::new();
                for step in &steps {
                    let inputs = self.inputs(step).into_iter();
                    let children = inputs.map(|input| self.why(input, depth - 1, seen)).collect();
                    if steps.len() + left_out == 1 && step.gives_all {
                        return Tree { text: format!("{text}, by {}", self.instance(cell, step)), children };
                    }
                    trees.push(Tree { text: self.outcome(cell, step), children });
                }
                trees.extend((left_out > 0).then(|| Tree::leaf(format!("and {left_out} more"))));
                trees
            }
            _ => Vec::new(),
        };
        children.extend(children.is_empty().then(|| Tree::leaf("the rule instances were not kept")));
        Tree { text, children }
    }

    /// Where a derivation stops, only the place at which the value arises.
    fn shortcut(&self, cell: CellView<'a>) -> Tree {
        let text = self.label(cell);
        if cell.is_bottom() {
            return Tree::leaf(format!("{text} …"));
        }
        let last = self.chain(cell).pop().expect("a chain has the cell itself");
        let is_same = (last.cell.name().lattice, self.key(last.cell)) == (cell.name().lattice, self.key(cell));
        let ending = self.ending(&last, false).text;
        if is_same {
            return Tree::leaf(format!("{text}, {ending}"));
        }
        Tree { text, children: vec![Tree::leaf(format!("… in the end from {}, {ending}", self.label(last.cell)))] }
    }

    fn chain(&self, cell: CellView<'a>) -> Vec<Link<'a>> {
        cell.why_not_among(|input| self.is_suspect(input))
    }

    /// Rules read the result of a call that has none, but it is never at fault.
    fn is_suspect(&self, cell: CellView<'_>) -> bool {
        self.value_of(cell).is_none_or(|value| self.analysis.ir()[value].ty != Type::Void || !cell.is_top())
    }

    fn value_of(&self, cell: CellView<'_>) -> Option<Val> {
        cell.name().key.downcast::<Val>().filter(|&value| value != Val::outside())
    }

    /// The guard that failed, or else what the instance rests on. Constants speak for themselves.
    fn inputs(&self, step: &Step<'a>) -> Vec<CellView<'a>> {
        if let Some(&failed) = step.guards.iter().find(|guard| !guard.is_top()) {
            return vec![failed];
        }
        let is_constant = |cell| self.value_of(cell).is_some_and(|value| self.analysis.ir().constant(value).is_some());
        step.reads.iter().copied().filter(|&read| !is_constant(read) && self.is_suspect(read)).collect()
    }

    /// A rule, and where it applies.
    fn instance(&self, head: CellView<'_>, step: &Step<'_>) -> String {
        let entrance = self.entrance(head, step).map(|entrance| format!(" at {entrance}"));
        format!("{}{}", named(step.rule), entrance.unwrap_or_default())
    }

    fn outcome(&self, head: CellView<'_>, step: &Step<'_>) -> String {
        let instance = self.instance(head, step);
        step.gives.as_ref().map_or(format!("{instance} does not apply"), |value| format!("{value}, by {instance}"))
    }

    /// Each line of the chain is spoiled by the next.
    fn why_not(&self, cell: CellView<'a>) -> Tree {
        let mut chain = self.chain(cell);
        let last = chain.pop().expect("a chain has the cell itself");
        let line = |link: &Link<'a>| {
            Some(Tree::leaf(format!("{}, by {}", self.label(link.cell), self.instance(link.cell, link.step.as_ref()?))))
        };
        let (mut lines, ending): (Vec<_>, _) = (chain.iter().filter_map(line).collect(), self.ending(&last, true));
        lines.push(Tree { text: format!("{}, {}", self.label(last.cell), ending.text), ..ending });
        let mut first = lines.remove(0);
        lines.iter_mut().for_each(|line| line.text.insert_str(0, "from "));
        if lines.len() > 2 * CHAIN_END + 1 {
            let hidden = CHAIN_END..lines.len() - CHAIN_END;
            lines.splice(hidden.clone(), [Tree::leaf(format!("… {} more steps", hidden.len()))]);
        }
        first.children.extend(lines);
        first
    }

    /// What happens at the last cell of a chain.
    fn ending(&self, last: &Link<'a>, with_inputs: bool) -> Tree {
        let below = |step: &Step<'a>| {
            let inputs = self.inputs(step).into_iter().filter(|_| with_inputs);
            inputs.map(|input| self.shortcut(input)).collect()
        };
        match (&last.step, last.cell.origin()) {
            (Some(step), _) => Tree { text: format!("by {}", self.instance(last.cell, step)), children: below(step) },
            (_, Origin::Join(mut steps)) => {
                let text = format!("because {}", self.joined(last.cell, &steps));
                steps.retain(|step| !step.gives_all);
                let (steps, left_out) = telling(steps);
                let part = |step| Tree { text: self.outcome(last.cell, step), children: below(step) };
                let more = (left_out > 0).then(|| Tree::leaf(format!("and {left_out} more")));
                Tree { text, children: steps.iter().map(part).chain(more).collect() }
            }
            (_, Origin::Known(rule)) => Tree::leaf(format!("by {}", named(rule))),
            (_, Origin::Uncovered) => Tree::leaf(format!("because {}", self.uncovered(last.cell.name().key))),
            _ => Tree::leaf("as the meet of several bounds"),
        }
    }

    /// How a cell comes by a value that no instance brings from elsewhere.
    fn joined(&self, cell: CellView<'_>, steps: &[Step<'_>]) -> String {
        let mut lattices = self.analysis.solution().statistics().iter().flat_map(|stage| &stage.lattices);
        if cell.is_top() && lattices.any(|lattice| lattice.name == cell.name().lattice && lattice.given_up > 0) {
            return "the budget may have run out before it settled (see --max-steps)".to_owned();
        }
        let parts: HashSet<_> = steps.iter().filter(|step| step.raises).map(|step| &step.gives).collect();
        let is_cycle = steps.iter().any(|step| step.gives_all);
        match (cell.is_top() && cell.name().lattice == <values as LatticeRelation>::NAME, is_cycle) {
            (true, true) => "it grows round a cycle until the set overflows (see --max-potential-values)".to_owned(),
            (true, false) => format!("the set overflows with {} inputs (see --max-potential-values)", parts.len()),
            (false, true) => "it grows round a cycle".to_owned(),
            (false, false) if parts.len() == 1 => "it is widened".to_owned(),
            (false, false) => format!("it joins {} different values", parts.len()),
        }
    }
}

/// The few instances that say most about a cell, and how many are left out. Those that raise it are listed once for
/// each value, the rarest first, since the odd one out is what people look for. For a cell at bottom, they are those
/// that might have raised it.
fn telling(mut steps: Vec<Step<'_>>) -> (Vec<Step<'_>>, usize) {
    if steps.iter().any(|step| step.raises) {
        steps.retain(|step| step.raises);
    }
    let all = steps.len();
    if steps.iter().any(|step| step.raises) {
        let mut counts = HashMap::<_, usize>::new();
        steps.iter().for_each(|step| *counts.entry(step.gives.clone()).or_default() += 1);
        steps.sort_by_key(|step| counts[&step.gives]);
        steps.retain(|step| counts.remove(&step.gives).is_some());
    }
    steps.truncate(BREADTH);
    let left_out = all - steps.len();
    (steps, left_out)
}

/// `mod.rs` says nothing without its folder.
fn named(rule: RuleName) -> String {
    let mut slashes = rule.file.rmatch_indices('/').skip(usize::from(rule.file.ends_with("/mod.rs")));
    match slashes.next().map_or(rule.file, |(slash, _)| &rule.file[slash + 1..]) {
        "" => format!("\"{}\"", rule.text),
        file => format!("\"{}\" ({file}:{})", rule.text, rule.line),
    }
}
