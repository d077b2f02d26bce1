//! `show` as JSON.

use ascribe_analyses::points_to::possible_callees;
use ascribe_ir::{Line, Listing, Position};
use serde_json::{Map, Value, json};

use super::annotate::{AnnotatedLine, Note, by_function};
use super::names::{demangled, position_name};
use crate::Analysis;

pub(crate) fn json(module: &str, analysis: &Analysis, listing: &Listing, lines: &[AnnotatedLine<'_>]) -> String {
    let ir = analysis.ir();
    let functions = by_function(ir, lines).map(|(function, lines)| {
        let notes = lines.iter().flat_map(|line| line.all_notes().map(move |note| (line, note)));
        let said = notes.filter(|(_, (note, _))| !note.facts.is_empty());
        json!({
            "name": listing.function_name(ir, function),
            "demangled": demangled(ir, function),
            "dead": lines[0].is_dead(),
            "positions": said.map(|(line, (note, definition))| entry(analysis, listing, line, note, definition)).collect::<Value>(),
        })
    });
    let (functions, given_up) = (functions.collect::<Value>(), analysis.statistics.given_up());
    format!("{}\n", json!({ "version": 1, "module": module, "given_up": given_up, "functions": functions }))
}

fn entry(
    analysis: &Analysis,
    listing: &Listing,
    line: &AnnotatedLine<'_>,
    note: &Note,
    definition: Option<&str>,
) -> Value {
    let ir = analysis.ir();
    let (kind, index) = match note.position {
        Position::Function(_) => ("function", None),
        Position::Returned(_) => ("returned", None),
        Position::Argument(_, index) => ("argument", Some(index)),
        Position::CallSite(_) => ("call-site", None),
        Position::CallSiteReturned(_) => ("call-site-returned", None),
        Position::CallSiteArgument(_, index) => ("call-site-argument", Some(index)),
        Position::Floating(_) => ("floating", None),
        Position::Block(_) => ("block", None),
    };
    let facts: Map<_, _> = note.facts.iter().map(|(attribute, fact)| ((*attribute).to_owned(), json!(fact))).collect();
    let mut entry = json!({ "position": position_name(ir, listing, note.position), "kind": kind, "facts": facts });
    if let Some(index) = index {
        entry["index"] = json!(index);
    }
    if let Position::CallSite(call) = note.position
        && let Some((callees, calls_outside)) = possible_callees(analysis, call)
    {
        entry["callees"] = callees.into_iter().map(|callee| listing.function_name(ir, callee)).collect();
        entry["calls_outside"] = json!(calls_outside);
    }
    if let Some(definition) = definition {
        entry["definition"] = json!(definition);
    } else if let Line::Instruction(value) = line.line {
        entry["instruction"] = json!(line.text.trim_start());
        if let Some(source) = listing.location(value) {
            entry["source"] = json!({ "file": source.file, "line": source.line, "column": source.column });
        }
    }
    entry
}
