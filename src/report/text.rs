//! `show` as text: valid IR, with the facts in comments.

use std::fmt::Write;

use ascribe_ir::{Line, Listing};

use super::annotate::AnnotatedLine;

/// Where comments start, on lines that leave room. LLVM starts its own there.
const COMMENT_COLUMN: usize = 49;

pub(crate) fn text(lines: &[AnnotatedLine<'_>], listing: &Listing) -> String {
    // A name from the IR must not end the comment.
    let one_line = |comment: String| comment.replace(char::is_control, "?");
    let mut out = String::new();
    for line in lines {
        let mut comment = line.summary();
        if let (Line::Instruction(value), false) = (line.line, comment.is_empty()) {
            comment.extend(listing.location(value).map(|location| format!("; at {location}")));
        }
        _ = if comment.is_empty() {
            writeln!(out, "{}", line.text)
        } else {
            writeln!(out, "{:COMMENT_COLUMN$} ; {}", line.text, one_line(comment))
        };
        line.refined.iter().for_each(|refined| _ = writeln!(out, "    ; {}", one_line(refined.summary())));
    }
    out
}
