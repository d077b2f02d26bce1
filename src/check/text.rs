//! Findings as a compiler prints its diagnostics.

use std::fmt;

use ascribe_analyses::Verdict;

use super::{Remark, Report};

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |remark: &Remark, heading: &str, ending: &str| {
            let place = match &remark.source {
                Some(source) if source.column == 0 => format!("{}:{}", source.file, source.line),
                Some(source) => source.to_string(),
                None => self.module.clone(),
            };
            let text = format!("{place}: {heading}: {}, in {}{ending}", remark.message, remark.function);
            // A name must not start a line of its own.
            writeln!(f, "{}", text.replace(char::is_control, "?"))
        };
        for finding in &self.findings {
            let heading = format!("{}: {}", level(finding.verdict), finding.verdict);
            line(&finding.remark, &heading, &format!(" [{}]", finding.check))?;
            finding.trace.iter().try_for_each(|step| line(step, "note", ""))?;
        }
        Ok(())
    }
}

/// Compilers and SARIF use the same words.
pub(super) fn level(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Fails => "error",
        Verdict::Unknown => "warning",
        Verdict::Proved | Verdict::Unreachable => "note",
    }
}
