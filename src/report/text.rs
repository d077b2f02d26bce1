//! `show` as text: valid IR, with the facts in comments.

use std::fmt::Write;

use ascribe_ir::{Line, Listing};

use super::annotate::{AnnotatedLine, Note};

/// Where comments start, on lines that leave room.
const COMMENT_COLUMN: usize = 50;

pub(crate) fn text(lines: &[AnnotatedLine<'_>], listing: &Listing) -> String {
    let mut out = String::new();
    for AnnotatedLine { line, text, notes, refined } in lines {
        let said = notes.iter().filter(|note| !note.facts.is_empty());
        let mut parts: Vec<_> = said
            .map(
                |note| if note.subject.is_empty() { facts(note) } else { format!("{}: {}", note.subject, facts(note)) },
            )
            .collect();
        if let (Line::Instruction(value), false) = (line, parts.is_empty()) {
            parts.extend(listing.location(*value).map(|location| format!("at {location}")));
        }
        // A name from the IR must not end the comment.
        let comment = parts.join("; ").replace(char::is_control, "?");
        _ = if comment.is_empty() {
            writeln!(out, "{text}")
        } else {
            writeln!(out, "{text:COMMENT_COLUMN$} ; {comment}")
        };
        for refined in refined {
            let separator = if refined.note.facts.is_empty() { "" } else { ": " };
            _ = writeln!(
                out,
                "    ; {} = {}{separator}{}",
                refined.note.subject,
                refined.definition,
                facts(&refined.note)
            );
        }
    }
    out
}

pub(super) fn facts(note: &Note) -> String {
    note.facts.iter().map(|(_, fact)| &fact[..]).collect::<Vec<_>>().join(" ")
}
