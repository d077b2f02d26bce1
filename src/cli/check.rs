//! `ascribe check`.

use std::collections::BTreeMap;

use super::arguments::{Check, CheckFormat, Claiming};
use super::{Failure, files, note, warn, warn_of_budget};
use crate::{Ascribe, Claims, Report};

pub(super) fn check(ascribe: Ascribe, arguments: &Check) -> Result<(), Failure> {
    let (ascribe, claims) = (arguments.shared.configure(ascribe)?, claims(&arguments.claiming)?);
    let mut module = files::read_to_look(&arguments.input, &arguments.shared)?;
    let report = ascribe.judge_in_place(&mut module, &claims)?;
    report.warnings.iter().for_each(warn);
    warn_of_budget(&report.statistics);
    let rendered = match arguments.format {
        CheckFormat::Text => report.to_string(),
        CheckFormat::Json => report.to_json(),
        CheckFormat::Sarif => report.to_sarif(),
    };
    files::write(arguments.output.as_deref(), rendered.as_bytes())?;
    if arguments.format == CheckFormat::Text {
        note(tally(&report));
    }
    if report.needs_attention() { Err(Failure::silent()) } else { Ok(()) }
}

pub(super) fn claims(arguments: &Claiming) -> Result<Claims, Failure> {
    if let Some(name) = arguments.asserting.iter().find(|name| arguments.distinct.contains(name)) {
        return Err(Failure::usage(format_args!("`{name}` is given to both --assert and --distinct")));
    }
    let claims = arguments.asserting.iter().fold(Claims::new(), Claims::assert);
    Ok(arguments.distinct.iter().fold(claims, Claims::distinct))
}

fn tally(report: &Report) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    report.findings.iter().for_each(|finding| *counts.entry(finding.verdict).or_default() += 1);
    let counts: Vec<_> = counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    if counts.is_empty() { "no findings".to_owned() } else { counts.join(", ") }
}
