//! `show` as an HTML page. The types here are those that `program.js` describes.

mod anchors;
mod cells;
mod pack;

use std::collections::BTreeMap;

use anchors::Anchors;
use ascribe_analyses::AttributeInfo;
use ascribe_framework::explain::Origin;
use ascribe_ir::{Line, Position};
use cells::Cells;
use pack::{Text, Texts};
use serde::Serialize;

use super::Explainer;
use super::annotate::{AnnotatedLine, Note, by_function};
use super::names::demangled;

const SCRIPT: &str = concat!(
    include_str!("program.js"),
    include_str!("derivation.js"),
    include_str!("listing.js"),
    include_str!("search.js"),
    include_str!("viewer.js"),
);

#[derive(Serialize)]
struct Data<'a> {
    module: &'a str,
    given_up: usize,
    functions: Vec<Function<'a>>,
    /// Of declared functions too.
    demangled: BTreeMap<String, String>,
    /// The packed [`CodeLine`]s of all functions.
    code: String,
    /// The packed graph of cells, which the page can start without.
    cells: String,
}

#[derive(Serialize)]
struct Function<'a> {
    name: String,
    dead: bool,
    lines: usize,
    /// The first block's name, which no line may have.
    entry: &'a str,
}

/// The code, the comment, whether it is dead, and its positions.
#[derive(Serialize)]
struct CodeLine(Text, Text, u8, Vec<Subject>);

/// The name that the line defines, a title, the number that its cells are counted from, and its entries.
#[derive(Serialize)]
struct Subject(Text, Text, usize, Vec<Entry>);

/// An attribute, its fact, a remark on why that holds, and the cells that explain it.
#[derive(Serialize)]
struct Entry(Text, Text, Text, Vec<isize>);

pub(crate) fn viewer(module: &str, explainer: &Explainer<'_>, lines: &[AnnotatedLine<'_>]) -> String {
    let (ir, listing) = (explainer.analysis.ir(), explainer.listing);
    let mut code = Code::new(explainer);
    let mut functions = Vec::new();
    for (function, lines) in by_function(ir, lines) {
        let before = code.lines.len();
        lines.iter().filter(|line| !line.text.trim_start().starts_with("#dbg_")).for_each(|line| code.add(line));
        functions.push(Function {
            name: listing.function_name(ir, function),
            dead: lines[0].is_dead(),
            lines: code.lines.len() - before,
            entry: ir[function].blocks().next().map_or("", |block| listing.label(block)),
        });
    }
    let readable = |function| Some((listing.function_name(ir, function), demangled(ir, function)?));
    let data = Data {
        module,
        given_up: explainer.analysis.statistics.given_up(),
        functions,
        demangled: ir.functions().filter_map(readable).collect(),
        code: code.texts.pack(&code.lines),
        cells: code.cells.pack(&code.anchors),
    };
    super::page::page("Ascribe", include_str!("viewer.css"), SCRIPT, &data)
}

/// The lines so far, and what they refer to.
struct Code<'a, 'b> {
    explainer: &'b Explainer<'a>,
    lines: Vec<CodeLine>,
    texts: Texts,
    cells: Cells<'a, 'b>,
    anchors: Anchors,
}

impl<'a, 'b> Code<'a, 'b> {
    fn new(explainer: &'b Explainer<'a>) -> Self {
        let cells = Cells::new(explainer);
        Self { explainer, lines: Vec::new(), texts: Texts::default(), cells, anchors: Anchors::default() }
    }

    /// Adds a line, and one for each copy or merge that starts to hold after it.
    fn add(&mut self, line: &AnnotatedLine<'_>) {
        let code = match line.line {
            Line::Label(_) => line.text.rsplit_once("; preds").map_or(line.text, |(label, _)| label.trim_end()),
            _ => line.text,
        };
        self.push(code, &line.summary(), line.is_dead(), &line.notes);
        self.anchors.add(line.line, self.lines.len());
        for refined in &line.refined {
            let code = format!("    ; {} = {}", refined.note.subject, refined.definition);
            self.push(&code, &refined.note.summary(), line.is_dead(), std::slice::from_ref(&refined.note));
        }
    }

    fn push(&mut self, code: &str, comment: &str, is_dead: bool, notes: &[Note]) {
        let subjects = notes.iter().filter_map(|note| self.subject(note, is_dead)).collect();
        self.lines.push(CodeLine(self.texts.add(code), self.texts.add(comment), is_dead.into(), subjects));
    }

    /// A position with its facts, and with the attributes that were tried there in vain.
    fn subject(&mut self, note: &Note, is_dead: bool) -> Option<Subject> {
        let (analysis, listing) = (self.explainer.analysis, self.explainer.listing);
        let ir = analysis.ir();
        let (name, title) = match note.position {
            Position::Function(function) => (listing.function_name(ir, function), "function".to_owned()),
            Position::Block(block) => (listing.label(block).to_owned(), "block".to_owned()),
            Position::Returned(_) => ("ret".to_owned(), "returned value".to_owned()),
            Position::CallSite(_) => (String::new(), "call".to_owned()),
            Position::CallSiteArgument(_, index) => {
                (String::new(), format!("argument {} ({})", index + 1, note.subject))
            }
            position => {
                let value = ir.value_at(position)?;
                let name = Some(listing.name(ir, value)).filter(|name| !name.starts_with('`'));
                (name.unwrap_or_default(), listing.location(value).map(|at| format!("at {at}")).unwrap_or_default())
            }
        };
        let mut entries: Vec<_> =
            analysis.attributes.iter().filter_map(|attribute| self.entry(attribute, note, is_dead)).collect();
        let base = entries.iter().flat_map(|entry| &entry.3).max().copied().unwrap_or(0);
        entries.iter_mut().flat_map(|entry| &mut entry.3).for_each(|cell| *cell -= base);
        let is_worth_listing = !entries.is_empty() || !name.is_empty();
        is_worth_listing.then(|| Subject(self.texts.add(&name), self.texts.add(&title), base as usize, entries))
    }

    fn entry(&mut self, attribute: &AttributeInfo, note: &Note, is_dead: bool) -> Option<Entry> {
        let cell = self.explainer.cell_at(attribute, note.position);
        let fact = match (note.facts.iter().find(|(name, _)| *name == attribute.name), note.position) {
            (Some((_, fact)), _) => &fact[..],
            _ if is_dead => return None,
            (_, Position::Function(_) | Position::Block(_)) if attribute.name == "liveness" => "may be reached",
            (_, Position::CallSiteArgument(..)) => return None,
            _ if attribute.name == "liveness" => return None,
            _ => cell.filter(|cell| cell.is_top() && !matches!(cell.origin(), Origin::Uncovered)).map(|_| "")?,
        };
        let (remark, cells) = match self.explainer.grounds(attribute, note.position) {
            Some(reason) => (reason.text, reason.inputs),
            None => (String::new(), Vec::from_iter(cell)),
        };
        let cells = cells.into_iter().map(|cell| self.cells.number(cell) as isize).collect();
        Some(Entry(self.texts.add(attribute.name), self.texts.add(fact), self.texts.add(&remark), cells))
    }
}
