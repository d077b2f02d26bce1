//! Derivations as short trees.

use std::collections::HashSet;
use std::fmt;

use ascribe_framework::explain::{CellView, Origin, Step};
use ascribe_framework::{AnyKey, RuleName};
use ascribe_ir::{Func, Ir, Kind, Listing, Position, Site, Val};

use super::key_name;
use super::names::site_of;
use crate::{Analysis, Error};

/// How many cells deep a derivation goes.
const DEPTH: usize = 6;
/// How many rules it lists for one cell.
const BREADTH: usize = 4;
/// How many cells it expands in all.
const CELLS: usize = 16;
/// How many links of a chain it prints at each end.
const CHAIN_END: usize = 12;

/// A line, and the lines that justify it.
pub(crate) struct Tree {
    pub text: String,
    pub children: Vec<Tree>,
}

impl Tree {
    fn leaf(text: impl Into<String>) -> Self {
        Self { text: text.into(), children: Vec::new() }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        writeln!(f, "{}", self.text)?;
        self.children.iter().enumerate().try_for_each(|(position, child)| {
            let is_last = position + 1 == self.children.len();
            write!(f, "{indent}{}", if is_last { "└─ " } else { "├─ " })?;
            child.write(f, &format!("{indent}{}", if is_last { "   " } else { "│  " }))
        })
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, "")
    }
}

pub(crate) struct Explainer<'a> {
    pub analysis: &'a Analysis,
    pub listing: &'a Listing,
}

impl<'a> Explainer<'a> {
    /// The cell of an attribute at a position. A call's result stands for the call too.
    pub fn cell(&self, position: Position, attribute: &str) -> Result<CellView<'a>, Error> {
        let (analysis, attributes) = (self.analysis, &self.analysis.attributes);
        let found = attributes.iter().find(|known| known.name == attribute || known.aliases.contains(&attribute));
        let found = found
            .ok_or_else(|| Error::unknown("enabled attribute", attribute, attributes.iter().map(|known| known.name)))?;
        let other = match position {
            Position::CallSiteReturned(call) => Position::CallSite(call),
            Position::Function(function) => Position::Returned(function),
            Position::Returned(function) | Position::Argument(function, _) => Position::Function(function),
            same => same,
        };
        let cell_of = |attribute: &ascribe_analyses::AttributeInfo, position| {
            (attribute.cell)(analysis.ir(), position).and_then(|(lattice, key)| analysis.solution().cell(lattice, key))
        };
        cell_of(found, position).or_else(|| cell_of(found, other)).ok_or_else(|| Error::UnknownName {
            kind: "cell at this position for",
            name: attribute.to_owned(),
            suggestions: attributes
                .iter()
                .filter(|known| cell_of(known, position).is_some())
                .map(|known| known.name.to_owned())
                .collect(),
        })
    }

    /// The derivation of a fact; where there is no fact, the chain to what spoiled it.
    pub fn explain(&self, position: Position, attribute: &str) -> Result<Tree, Error> {
        let cell = self.cell(position, attribute)?;
        Ok(if cell.is_top() { self.why_not(cell) } else { self.why(cell, DEPTH, &mut HashSet::new()) })
    }

    pub fn label(&self, cell: CellView<'_>) -> String {
        let (name, channel) = (cell.name(), cell.channel().map(|channel| format!(".{channel}")).unwrap_or_default());
        let location = name.key.downcast::<Val>().and_then(|value| self.listing.location(value));
        let source = location.map(|location| format!("  ({location})")).unwrap_or_default();
        format!(
            "{}{channel}[{}] = {}{source}",
            name.lattice,
            key_name(self.analysis.ir(), self.listing, name.key),
            cell.value()
        )
    }

    fn why(&self, cell: CellView<'a>, depth: usize, seen: &mut HashSet<CellView<'a>>) -> Tree {
        let text = self.label(cell);
        let children = match cell.origin() {
            Origin::Known(rule) => return Tree::leaf(format!("{text}: {}", named(rule))),
            Origin::Uncovered => return Tree::leaf(format!("{text}: {}", self.uncovered(cell.name().key))),
            _ if seen.contains(&cell) => return Tree::leaf(format!("{text} (as above)")),
            _ if depth == 0 || seen.len() >= CELLS => return Tree::leaf(format!("{text} …")),
            Origin::Meet(parts) => {
                // One part that says it all is explanation enough.
                if let Some(&part) = parts.iter().find(|part| part.value() == cell.value()) {
                    return self.why(part, depth, seen);
                }
                seen.insert(cell);
                parts.into_iter().filter(|part| !part.is_top()).map(|part| self.why(part, depth - 1, seen)).collect()
            }
            Origin::Join(steps) => {
                seen.insert(cell);
                self.steps(steps, depth, seen)
            }
            _ => vec![Tree::leaf("the rule instances were not kept")],
        };
        Tree { text, children }
    }

    /// The rules that raise a cell; for one at bottom, those that might have.
    fn steps(&self, mut steps: Vec<Step<'a>>, depth: usize, seen: &mut HashSet<CellView<'a>>) -> Vec<Tree> {
        if steps.iter().any(|step| step.raises) {
            steps.retain(|step| step.raises);
        }
        let left_out = steps.len().saturating_sub(BREADTH);
        let mut trees = Vec::new();
        for step in steps.into_iter().take(BREADTH) {
            let outcome = step.gives.as_ref().map_or("does not apply".to_owned(), |value| format!("gives {value}"));
            let failed = step.guards.iter().copied().find(|guard| !guard.is_top());
            let inputs = failed.map_or(step.reads, |guard| vec![guard]);
            let children = inputs.into_iter().map(|input| self.why(input, depth - 1, seen)).collect();
            trees.push(Tree { text: format!("rule {} {outcome}", named(step.rule)), children });
        }
        trees.extend((left_out > 0).then(|| Tree::leaf(format!("and {left_out} more"))));
        trees.extend(trees.is_empty().then(|| Tree::leaf("nothing raises it")));
        trees
    }

    fn why_not(&self, cell: CellView<'a>) -> Tree {
        let mut chain = cell.why_not();
        let last = chain.pop().expect("a chain has the cell itself");
        let mut children = Vec::new();
        for (link, next) in chain.iter().zip(chain.iter().skip(1).chain([&last])) {
            children.extend(
                link.rule.map(|rule| Tree::leaf(format!("by rule {} from {}", named(rule), self.label(next.cell)))),
            );
        }
        if children.len() > 2 * CHAIN_END + 1 {
            let hidden = CHAIN_END..children.len() - CHAIN_END;
            children.splice(hidden.clone(), [Tree::leaf(format!("… {} more steps", hidden.len()))]);
        }
        children.push(match last.cell.origin() {
            Origin::Join(steps) if last.rule.is_some() => {
                let spoiling = steps.into_iter().filter(|step| step.gives_top && Some(step.rule) == last.rule).take(1);
                let mut found = self.steps(spoiling.collect(), 2, &mut HashSet::new());
                found.swap_remove(0)
            }
            Origin::Join(steps) => Tree {
                text: "because no one rule spoils it, but together they give more than the lattice keeps (a set overflows)".to_owned(),
                children: self.steps(steps, 1, &mut HashSet::new()),
            },
            _ => Tree::leaf(format!("because {}", self.uncovered(last.cell.name().key))),
        });
        Tree { text: self.label(cell), children }
    }

    /// Why no rule covers a key, as far as the IR shows.
    fn uncovered(&self, key: AnyKey) -> String {
        let ir = self.analysis.ir();
        let body = |function| {
            untrusted(ir, function).map(|reason| format!("{} {reason}", self.listing.function_name(ir, function)))
        };
        let callee = |call: ascribe_ir::Call| ir[call].callee.map_or(Some("the callee is not known".to_owned()), body);
        let reason = match (site_of(key), key.downcast::<Val>()) {
            (Some(Site::Function(function)), _) => body(function),
            (Some(Site::Call(call)), _) => callee(call),
            (_, Some(value)) if value == Val::outside() => Some("it is passed to code that is not known".to_owned()),
            (_, Some(value)) => match (ir[value].kind, ir.function_of(value)) {
                (Kind::Argument(_), Some(function)) => body(function).or_else(|| self.open(function)),
                (Kind::Returned, Some(function)) => body(function),
                (Kind::Call(call), _) => callee(call),
                (Kind::Load(..), _) => Some("it is loaded from memory whose contents are not followed".to_owned()),
                (Kind::Constant(_), _) => Some("the constant has no better description".to_owned()),
                _ => None,
            },
            _ => None,
        };
        reason.unwrap_or_else(|| "no enabled rule covers this position, and the IR states nothing".to_owned())
    }

    fn open(&self, function: Func) -> Option<String> {
        let (ir, closed) = (self.analysis.ir(), self.analysis.solution().rows::<ascribe_analyses::support::closed>()?);
        let how = if ir[ir[function].symbol].exposed {
            "is visible outside the module or named in data"
        } else {
            "has its address passed on"
        };
        (!closed.contains(&(function,)))
            .then(|| format!("{} {how}, so not all its callers are known", self.listing.function_name(ir, function)))
    }
}

fn untrusted(ir: &Ir, function: Func) -> Option<&'static str> {
    match &ir[function] {
        known if known.exact => None,
        known if !known.has_body() => Some("is only declared here"),
        known if !known.editable => Some("is `optnone`, `naked` or a coroutine, so its body is left alone"),
        _ => Some("has a body that may be replaced at link time"),
    }
}

fn named(rule: RuleName) -> String {
    let file = rule.file.rsplit('/').next().unwrap_or(rule.file);
    format!("\"{}\" ({file}:{})", rule.text, rule.line)
}
