//! `show` as an HTML page. The types here are those that `viewer.js` describes.

mod cells;

use ascribe_framework::explain::Origin;
use ascribe_ir::{Line, Position};
use cells::{Cell, Cells, Text};
use serde::Serialize;

use super::Explainer;
use super::annotate::{AnnotatedLine, Note, by_function};
use super::names::demangled;

#[derive(Serialize)]
struct Data<'a> {
    module: &'a str,
    given_up: usize,
    functions: Vec<Function>,
    texts: Vec<String>,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Function {
    name: String,
    demangled: Option<String>,
    dead: bool,
    lines: Vec<CodeLine>,
}

/// The code, the comment, whether it is dead, and its positions.
#[derive(Serialize)]
struct CodeLine(Text, Text, u8, Vec<Subject>);

/// The name that the line defines, a title, and triples of an attribute, its fact and its cell's number plus one.
#[derive(Serialize)]
struct Subject(Text, Text, Vec<usize>);

pub(crate) fn viewer(module: &str, explainer: &Explainer<'_>, lines: &[AnnotatedLine<'_>]) -> String {
    let (ir, mut cells) = (explainer.analysis.ir(), Cells::new(explainer));
    let mut functions = Vec::new();
    for (function, lines) in by_function(ir, lines) {
        let mut shown = Vec::new();
        for line in lines.iter().filter(|line| !line.text.trim_start().starts_with("#dbg_")) {
            let subjects = line.notes.iter().filter_map(|note| subject(explainer, &mut cells, line, note)).collect();
            let code = match line.line {
                Line::Label(_) => line.text.rsplit_once("; preds").map_or(line.text, |(label, _)| label.trim_end()),
                _ => line.text,
            };
            shown.push(CodeLine(cells.text(code), cells.text(&line.summary()), line.is_dead().into(), subjects));
            for refined in &line.refined {
                let subjects = subject(explainer, &mut cells, line, &refined.note).into_iter().collect();
                let code = cells.text(&format!("    ; {} = {}", refined.note.subject, refined.definition));
                shown.push(CodeLine(code, cells.text(&refined.note.summary()), line.is_dead().into(), subjects));
            }
        }
        let name = explainer.listing.function_name(ir, function);
        functions.push(Function { name, demangled: demangled(ir, function), dead: lines[0].is_dead(), lines: shown });
    }
    let (texts, cells) = cells.finish();
    let data = Data { module, given_up: explainer.analysis.statistics.given_up(), functions, texts, cells };
    let script = concat!(include_str!("derivation.js"), include_str!("viewer.js"));
    super::page::page("Ascribe", include_str!("viewer.css"), script, &data)
}

/// A position with its facts, and with the attributes that were tried there in vain.
fn subject<'a>(
    explainer: &Explainer<'a>,
    cells: &mut Cells<'a, '_>,
    line: &AnnotatedLine<'_>,
    note: &Note,
) -> Option<Subject> {
    let (ir, listing) = (explainer.analysis.ir(), explainer.listing);
    let mut entries = Vec::new();
    for attribute in &explainer.analysis.attributes {
        let fact = note.facts.iter().find(|(name, _)| *name == attribute.name).map(|(_, fact)| &fact[..]);
        let cell = explainer.cell_at(attribute, note.position);
        let is_askable = || match note.position {
            _ if line.is_dead() => false,
            Position::CallSiteArgument(..) => false,
            Position::Function(_) | Position::Block(_) if attribute.name == "liveness" => true,
            _ if attribute.name == "liveness" => false,
            _ => cell.is_some_and(|cell| cell.is_top() && !matches!(cell.origin(), Origin::Uncovered)),
        };
        if fact.is_some() || is_askable() {
            let fact = fact.unwrap_or(if attribute.name == "liveness" { "may be reached" } else { "" });
            let number = cell.map_or(0, |cell| cells.number(cell) + 1);
            entries.extend([cells.text(attribute.name), cells.text(fact), number]);
        }
    }
    let (name, title) = match note.position {
        Position::Function(function) => (listing.function_name(ir, function), "function".to_owned()),
        Position::Block(block) => (listing.label(block).to_owned(), "block".to_owned()),
        Position::Returned(_) => (String::new(), "returned value".to_owned()),
        Position::CallSite(_) => (String::new(), "call".to_owned()),
        Position::CallSiteArgument(_, index) => (String::new(), format!("argument {} ({})", index + 1, note.subject)),
        position => {
            let value = ir.value_at(position)?;
            let name = Some(listing.name(ir, value)).filter(|name| !name.starts_with('`'));
            (name.unwrap_or_default(), listing.location(value).map(|source| format!("at {source}")).unwrap_or_default())
        }
    };
    (!entries.is_empty() || !name.is_empty()).then(|| Subject(cells.text(&name), cells.text(&title), entries))
}
