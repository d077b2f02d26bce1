//! Derivations as short trees.

mod contexts;
mod flows;
mod graph;
mod rows;
mod spelled;
mod tree;
mod uncovered;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use ascribe_analyses::AttributeInfo;
use ascribe_analyses::values::potential::values;
use ascribe_framework::explain::{CellView, Link, Origin, Premise, Step};
use ascribe_framework::{AnyKey, LatticeRelation, RuleName};
use ascribe_ir::{Listing, Position, Type, Val};
pub(super) use graph::Reason;
use tree::Tree;

use super::{Speller, position_name};
use crate::{Analysis, Error};

/// How many cells deep a derivation goes.
const DEPTH: usize = 6;
/// How many rules it lists for one cell.
const BREADTH: usize = 4;
/// How many cells it expands in all.
const CELLS: usize = 16;
/// How many it expands where keys are no positions, since one cannot ask again there.
const UNNAMED_CELLS: usize = 48;
/// How many links of a chain it prints at each end.
const CHAIN_END: usize = 12;

const NOT_RAISED: &str = "no rule says otherwise";

pub(crate) struct Explainer<'a> {
    pub analysis: &'a Analysis,
    pub listing: &'a Listing,
    pub speller: Speller<'a>,
    /// Those of the module, and those of the split.
    flows: [OnceCell<flows::Flows>; 2],
    copies: OnceCell<contexts::Copies>,
    /// The derived rows that the tree in hand has expanded.
    shown_rows: RefCell<HashSet<String>>,
    essences: RefCell<HashMap<CellView<'a>, CellView<'a>>>,
}

impl<'a> Explainer<'a> {
    pub fn new(analysis: &'a Analysis, listing: &'a Listing) -> Self {
        let (flows, copies, shown_rows, essences) = Default::default();
        Self { analysis, listing, speller: Speller::new(analysis, listing), flows, copies, shown_rows, essences }
    }

    /// The cell of an attribute at exactly this position.
    pub fn cell_at(&self, attribute: &AttributeInfo, position: Position) -> Option<CellView<'a>> {
        self.analysis.solution().cell((attribute.cell)(self.analysis.ir(), position)?)
    }

    /// Why a fact holds, where that is not the value of its attribute's cell.
    pub fn grounds(&self, attribute: &AttributeInfo, position: Position) -> Option<Reason<'a>> {
        let (clause, cells) = (attribute.grounds)(self.analysis, position)?;
        let inputs = cells.into_iter().filter_map(|cell| self.analysis.solution().cell(cell)).collect();
        Some(Reason { inputs, ..Reason::plain(format!("because {clause}")) })
    }

    fn attribute(&self, name: &str) -> Result<&'a AttributeInfo, Error> {
        let attributes = &self.analysis.attributes;
        let found = attributes.iter().find(|known| known.name == name || known.aliases.contains(&name));
        found.ok_or_else(|| Error::unknown("enabled attribute", name, attributes.iter().map(|known| known.name)))
    }

    /// The cell of an attribute at a position. A call's result stands for the call too.
    pub fn cell(&self, position: Position, attribute: &str) -> Result<CellView<'a>, Error> {
        let (attributes, found) = (&self.analysis.attributes, self.attribute(attribute)?);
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
        let (info, mut seen) = (self.attribute(attribute)?, HashSet::new());
        self.shown_rows.take();
        if let Some(Reason { text, inputs, .. }) = self.grounds(info, position) {
            let name = position_name(self.analysis.ir(), self.listing, position);
            let fact = self.speller.text(|| (info.describe)(self.analysis, position).unwrap_or(info.name.to_owned()));
            let children = inputs.into_iter().map(|input| self.why(input, DEPTH - 1, &mut seen)).collect();
            return Ok(Tree { text: format!("{name}: {fact}, {text}"), children });
        }
        let cell = self.cell(position, attribute)?;
        Ok(if cell.is_top() { self.why_not(cell) } else { self.why(cell, DEPTH, &mut seen) })
    }

    /// A cell's lattice, with the channel unless that is the lattice's own.
    pub fn lattice(cell: CellView<'_>) -> String {
        let channel = cell.channel().filter(|&channel| channel != "own");
        format!("{}{}", cell.name().lattice, channel.map(|channel| format!(".{channel}")).unwrap_or_default())
    }

    pub fn label(&self, cell: CellView<'_>) -> String {
        let source = self.value_of(cell).map(|value| self.source(value)).unwrap_or_default();
        format!("{}[{}] = {}{source}", Self::lattice(cell), self.speller.key(cell), self.speller.value(cell))
    }

    fn source(&self, value: Val) -> String {
        let origin = self.speller.origin(AnyKey::new(value)).0.downcast();
        origin.and_then(|value| self.listing.location(value)).map(|at| format!(" ({at})")).unwrap_or_default()
    }

    fn why(&self, cell: CellView<'a>, depth: usize, seen: &mut HashSet<CellView<'a>>) -> Tree {
        let text = self.label(cell);
        let is_unnamed = cell.with_key(|fields| fields.iter().all(|field| field.downcast::<AnyKey>().is_none()));
        let is_spent = if is_unnamed { seen.len() >= UNNAMED_CELLS } else { depth == 0 || seen.len() >= CELLS };
        let below = if is_unnamed { depth } else { depth.saturating_sub(1) };
        let mut children: Vec<_> = match self.origin(cell) {
            Origin::Uncovered => return Tree::leaf(format!("{text}, because {}", self.uncovered_cell(cell))),
            Origin::Known(_) => {
                let children = self.why_in_contexts(cell, &cell.known_by(), seen);
                return Tree { text: format!("{text}, by {}", known_by(cell)), children };
            }
            _ if seen.contains(&cell) => return Tree::leaf(format!("{text} (as above)")),
            _ if is_spent || cell.is_top() => return self.shortcut(cell),
            Origin::Meet(parts) => {
                // One part that says it all is explanation enough.
                if let Some(&part) = parts.iter().find(|part| part.value() == cell.value()) {
                    return self.why(part, depth, seen);
                }
                seen.insert(cell);
                parts.into_iter().filter(|part| !part.is_top()).map(|part| self.why(part, below, seen)).collect()
            }
            Origin::Join(steps) if steps.is_empty() => return Tree::leaf(format!("{text}, because {NOT_RAISED}")),
            Origin::Join(steps) => {
                seen.insert(cell);
                let (steps, left_out) = telling(steps);
                let (mut trees, mut followed) = (Vec::new(), HashSet::new());
                for step in &steps {
                    let inputs = self.inputs(step).into_iter();
                    let mut children: Vec<_> = inputs.map(|input| self.why(input, below, seen)).collect();
                    children.extend(self.premises(step));
                    if followed.insert(step.rule.text) {
                        children.extend(self.why_in_contexts(cell, &[step.rule], seen));
                    }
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

    /// The depth starts anew in the split, where one cannot ask again.
    fn why_in_contexts(&self, cell: CellView<'a>, rules: &[RuleName], seen: &mut HashSet<CellView<'a>>) -> Vec<Tree> {
        let copies = self.in_contexts(cell, rules);
        let mut trees: Vec<_> = copies.iter().take(BREADTH).map(|&copy| self.why(copy, 2 * DEPTH, seen)).collect();
        let left_out = copies.len() - trees.len();
        trees.extend((left_out > 0).then(|| Tree::leaf(format!("and {left_out} more contexts"))));
        trees
    }

    /// Where a derivation stops, only the place at which the value arises.
    fn shortcut(&self, cell: CellView<'a>) -> Tree {
        let text = self.label(cell);
        if cell.is_bottom() {
            return Tree::leaf(format!("{text} …"));
        }
        let last = self.chain(cell).pop().expect("a chain has the cell itself");
        let is_same =
            (last.cell.name().lattice, self.speller.key(last.cell)) == (cell.name().lattice, self.speller.key(cell));
        let ending = self.ending(&last, false).text;
        if is_same {
            return Tree::leaf(format!("{text}, {ending}"));
        }
        Tree { text, children: vec![Tree::leaf(format!("… in the end from {}, {ending}", self.label(last.cell)))] }
    }

    /// Rules read the result of a call that has none, but it is never at fault.
    fn is_suspect(&self, cell: CellView<'_>) -> bool {
        self.value_of(cell).is_none_or(|value| self.ir_of(cell)[value].ty != Type::Void || !cell.is_top())
    }

    fn value_of(&self, cell: CellView<'_>) -> Option<Val> {
        cell.name().key.downcast::<Val>().filter(|&value| value != Val::outside())
    }

    /// The guard that failed, or else what the instance rests on. Constants speak for themselves.
    fn inputs(&self, step: &Step<'a>) -> Vec<CellView<'a>> {
        if let Some(&failed) = step.guards.iter().find(|guard| !guard.is_top()) {
            return vec![failed];
        }
        let is_constant = |cell| self.value_of(cell).is_some_and(|value| self.ir_of(cell).constant(value).is_some());
        // A finished cell at top is a guard that holds.
        let finished = step.premises.iter().filter_map(|premise| match *premise {
            Premise::Cell(cell) if !cell.is_top() && !step.reads.contains(&cell) => Some(cell),
            _ => None,
        });
        let mut inputs: Vec<_> = step.reads.iter().copied().chain(finished).collect();
        inputs.retain(|&read| !is_constant(read) && self.is_suspect(read));
        inputs.dedup();
        inputs
    }

    /// A rule, where it applies, and what widening has made of its value.
    fn instance(&self, head: CellView<'_>, step: &Step<'_>) -> String {
        let entrance = self.entrance(head, step).map(|(entrance, _)| format!(" at {entrance}"));
        let widened = step.before_widening.as_ref().zip(step.gives.as_ref());
        let widened = widened.map(|(exact, gives)| format!(", widened here from {exact} to {gives}"));
        format!("{}{}{}", named(step.rule), entrance.unwrap_or_default(), widened.unwrap_or_default())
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
            let rows = if with_inputs { self.premises(step) } else { Vec::new() };
            inputs.map(|input| self.shortcut(input)).chain(rows).collect()
        };
        match (&last.step, self.origin(last.cell)) {
            (Some(step), _) => Tree { text: format!("by {}", self.instance(last.cell, step)), children: below(step) },
            (_, Origin::Join(mut steps)) => {
                let text = format!("because {}", self.joined(last.cell, &steps));
                steps.retain(|step| !step.gives_all);
                let (steps, left_out) = telling(steps);
                let part = |step| Tree { text: self.outcome(last.cell, step), children: below(step) };
                let more = (left_out > 0).then(|| Tree::leaf(format!("and {left_out} more")));
                Tree { text, children: steps.iter().map(part).chain(more).collect() }
            }
            (_, Origin::Known(_)) => Tree::leaf(format!("by {}", known_by(last.cell))),
            (_, Origin::Uncovered) => Tree::leaf(format!("because {}", self.uncovered_cell(last.cell))),
            _ => Tree::leaf("as the meet of several bounds"),
        }
    }

    /// How a cell comes by a value that no instance brings from elsewhere.
    fn joined(&self, cell: CellView<'_>, steps: &[Step<'_>]) -> String {
        let mut lattices = cell.solution().statistics().iter().flat_map(|stage| &stage.lattices);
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

/// The few instances that say most about a cell, and how many are left out.
fn telling(mut steps: Vec<Step<'_>>) -> (Vec<Step<'_>>, usize) {
    let kept = put_telling_first(&mut steps).min(BREADTH);
    let left_out = steps.len() - kept;
    steps.truncate(kept);
    (steps, left_out)
}

/// Keeps the instances that raise a cell, and returns how many are telling: one for each value, the rarest first, since
/// the odd one out is what people look for. For a cell at bottom, all that might have raised it are.
fn put_telling_first(steps: &mut Vec<Step<'_>>) -> usize {
    if !steps.iter().any(|step| step.raises) {
        return steps.len();
    }
    steps.retain(|step| step.raises);
    let mut counts = HashMap::<_, usize>::new();
    steps.iter().for_each(|step| *counts.entry(step.gives.clone()).or_default() += 1);
    steps.sort_by_cached_key(|step| counts[&step.gives]);
    let values = counts.len();
    let repeats: Vec<_> = steps.extract_if(.., |step| counts.remove(&step.gives).is_none()).collect();
    steps.extend(repeats);
    values
}

/// All the rules that together give a cell's known bound.
fn known_by(cell: CellView<'_>) -> String {
    cell.known_by().into_iter().map(named).collect::<Vec<_>>().join(" and ")
}

/// `mod.rs` says nothing without its folder.
fn named(rule: RuleName) -> String {
    let mut slashes = rule.file.rmatch_indices('/').skip(usize::from(rule.file.ends_with("/mod.rs")));
    let text = rule.text.trim_end_matches(" <-- ");
    match slashes.next().map_or(rule.file, |(slash, _)| &rule.file[slash + 1..]) {
        "" => format!("\"{text}\""),
        file => format!("\"{text}\" ({file}:{})", rule.line),
    }
}
