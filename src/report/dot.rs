//! `show` as Graphviz. Labels are plain strings, since records and HTML labels give meaning to more characters.

use std::collections::HashMap;
use std::fmt::Write;

use ascribe_framework::Key;
use ascribe_framework::explain::CellView;
use ascribe_ir::{Line, Listing};

use super::Explainer;
use super::annotate::{AnnotatedLine, by_function};
use super::explain::Reason;
use super::names::demangled;
use crate::Analysis;

/// How many cells of a dependency graph are drawn with their reasons.
const EXPANDED_CELLS: usize = 30;
/// How many reasons are drawn for one.
const REASONS: usize = 6;
/// How many characters of a line a label keeps.
const LINE_LENGTH: usize = 160;

const STYLE: &str = "  graph [fontname=monospace];\n  node [shape=box, fontname=monospace, fontsize=10];\n";
const DEAD: &str = ", style=dashed, color=gray60, fontcolor=gray60";

/// One cluster for each function, and one node for each block.
pub(crate) fn control_flow(analysis: &Analysis, listing: &Listing, lines: &[AnnotatedLine<'_>]) -> String {
    let (ir, mut out) = (analysis.ir(), format!("digraph control_flow {{\n{STYLE}"));
    for (function, lines) in by_function(ir, lines) {
        let name = demangled(ir, function).unwrap_or_else(|| listing.function_name(ir, function));
        let title = label([name, lines[0].summary()]);
        _ = writeln!(out, "  subgraph cluster_{} {{\n    label={title};", function.index());
        let mut contents = HashMap::<_, Vec<_>>::new();
        for line in lines {
            let (block, code) = match line.line {
                Line::Label(block) => (block, None),
                Line::Instruction(value) => (ir[value].block, Some(line.text)),
                _ => continue,
            };
            let texts = contents.entry(block).or_default();
            texts.extend(code.map(str::to_owned));
            let facts = code.filter(|_| !line.is_dead()).map(|_| line.summary()).filter(|facts| !facts.is_empty());
            let comments = facts.into_iter().chain(line.refined.iter().map(|refined| refined.summary()));
            texts.extend(comments.map(|comment| format!("      ; {comment}")));
        }
        for block in ir[function].blocks() {
            let is_live = ir[block].reachable && analysis.is_live(ir[block].entry);
            let heading = format!("{}:{}", listing.label(block), if is_live { "" } else { " dead" });
            let text = label([heading].into_iter().chain(contents.remove(&block).unwrap_or_default()));
            _ = writeln!(out, "    b{} [label={text}{}];", block.index(), if is_live { "" } else { DEAD });
            for edge in ir[block].edges() {
                let style = if is_live && analysis.is_live(ir[edge].at) { "" } else { " [style=dashed, color=gray60]" };
                _ = writeln!(out, "    b{} -> b{}{style};", block.index(), ir[edge].to.index());
            }
        }
        out.push_str("  }\n");
    }
    out + "}\n"
}

/// The nearest cells that one depends on, with the rules between them. Arrows go the way that values do.
pub(crate) fn dependencies<'a>(explainer: &Explainer<'a>, root: CellView<'a>) -> String {
    let (mut cells, mut out) =
        (vec![explainer.essence(root)], format!("digraph dependencies {{\n  rankdir=LR;\n{STYLE}"));
    for number in 0.. {
        let Some(&cell) = cells.get(number) else { break };
        let style = match number {
            0 => ", penwidth=2",
            EXPANDED_CELLS.. => ", style=dashed",
            _ => "",
        };
        let colour = if cell.is_top() { ", color=firebrick" } else { "" };
        _ = writeln!(out, "  c{number} [label={}{style}{colour}];", label([explainer.label(cell)]));
        let mut reasons = if number < EXPANDED_CELLS { explainer.reasons(cell) } else { Vec::new() };
        if reasons.len() > REASONS {
            let text = format!("and {} more", reasons.len() - REASONS);
            reasons.splice(REASONS.., [Reason::plain(text)]);
        }
        for (index, Reason { text, inputs, .. }) in reasons.into_iter().enumerate() {
            let reason = format!("r{number}_{index}");
            _ = writeln!(out, "  {reason} [shape=plain, label={}];\n  {reason} -> c{number};", label([text]));
            for input in inputs {
                let found = cells.iter().position(|&known| known == input);
                _ = writeln!(out, "  c{} -> {reason} [arrowhead=none];", found.unwrap_or(cells.len()));
                cells.extend(found.is_none().then_some(input));
            }
        }
    }
    out + "}\n"
}

/// A quoted string of lines that are flush left.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let mut quoted = String::from('"');
    for line in lines.into_iter().filter(|line| !line.is_empty()) {
        for character in line.chars().take(LINE_LENGTH).chain(line.chars().nth(LINE_LENGTH).map(|_| '…')) {
            match character {
                '"' | '\\' => quoted.extend(['\\', character]),
                '&' => quoted.push_str("&amp;"),
                _ if character.is_control() => quoted.push('?'),
                _ => quoted.push(character),
            }
        }
        quoted.push_str("\\l");
    }
    quoted + "\""
}
