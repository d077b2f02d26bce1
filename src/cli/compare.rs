//! `ascribe compare`. Each run is a child process, so that its memory is its own.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::arguments::{Compare, CompareFormat, Shared};
use super::{Failure, files, settings, usage};
use crate::Ascribe;
use crate::report::compare::{Comparison, DEFAULT_SETTING, Input, Measurement, Precision, Runs};

/// What a child does: it measures one solve, or holds its cells against those of another.
#[derive(Serialize, Deserialize)]
struct Task {
    shared: Shared,
    against: Option<Shared>,
}

/// A setting's name, and the flags of that setting with one strategy.
type Variant = (String, Shared);

pub(super) fn compare(ascribe: Ascribe, arguments: &Compare) -> Result<(), Failure> {
    let variants = variants(&arguments.shared.configure(ascribe)?, arguments)?;
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").expect("the template is valid");
    // It draws only if standard error is a terminal.
    let progress = ProgressBar::new((arguments.inputs.len() * variants.len() * usize::from(arguments.runs)) as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let mut warned = HashSet::new();
    let inputs = arguments.inputs.iter().map(|input| run_all(input, &variants, arguments.runs, &progress, &mut warned));
    let comparison = Comparison::new(inputs.collect::<Result<_, _>>()?, arguments.runs);
    drop(progress);

    let rendered = match arguments.format {
        CompareFormat::Text => comparison.table(),
        CompareFormat::Json => format!("{:#}\n", json!(comparison)),
        CompareFormat::Csv => comparison.csv(),
        CompareFormat::Html => comparison.page(),
    };
    files::write(arguments.output.as_deref(), rendered.as_bytes())?;
    match &comparison.disagreements()[..] {
        [] => Ok(()),
        found => Err(Failure::new(format_args!("the fixpoints disagree:\n  {}", found.join("\n  ")))),
    }
}

/// Each strategy under each setting. `--strategy` names the one that the others are held against, which comes first.
fn variants(ascribe: &Ascribe, arguments: &Compare) -> Result<Vec<Variant>, Failure> {
    let unless_chosen = || match arguments.settings {
        Some(_) => vec![ascribe.settings.strategy.name().to_owned()],
        None => ascribe.strategies.iter().map(|strategy| strategy.name().to_owned()).collect(),
    };
    let chosen = arguments.strategies.clone().unwrap_or_else(unless_chosen);
    let mut variants = Vec::<Variant>::new();
    for setting in arguments.settings.clone().unwrap_or_else(|| vec![DEFAULT_SETTING.to_owned()]) {
        let shared = settings::apply(&setting, &arguments.shared)?;
        for name in arguments.shared.strategy.iter().chain(&chosen) {
            _ = ascribe.clone().strategy(name)?;
            if !variants.iter().any(|(other, flags)| *other == setting && flags.strategy.as_ref() == Some(name)) {
                variants.push((setting.clone(), Shared { strategy: Some(name.clone()), ..shared.clone() }));
            }
        }
    }
    Ok(variants)
}

fn run_all(
    input: &Path,
    variants: &[Variant],
    count: u16,
    progress: &ProgressBar,
    warned: &mut HashSet<String>,
) -> Result<Input, Failure> {
    let (name, spooled) = (files::name(input), files::spool(input)?);
    let blank = |(setting, _): &Variant| Runs {
        setting: setting.clone(),
        measurements: Vec::new(),
        precision: Default::default(),
    };
    let mut all: Vec<_> = variants.iter().map(blank).collect();
    // Taking turns spreads the machine's noise over all of them.
    for _ in 0..count {
        for ((setting, shared), runs) in variants.iter().zip(&mut all) {
            progress.set_message(format!("{}, {setting}, on {name}", shared.strategy.as_deref().unwrap_or_default()));
            let task = Task { shared: shared.clone(), against: None };
            let (measurement, warnings) = run_child(input, spooled.as_ref(), &task)?;
            if warned.insert(warnings.clone()) {
                progress.suspend(|| _ = io::stderr().write_all(warnings.as_bytes()));
            }
            runs.measurements.push(measurement);
            progress.inc(1);
        }
    }
    progress.set_message(format!("counting the cells that differ in {name}"));
    for index in 1..all.len() {
        let is_same = |earlier: &&Runs| earlier.measurements[0].has_same_result(&all[index].measurements[0]);
        all[index].precision = match all[..index].iter().find(is_same) {
            Some(earlier) => earlier.precision.clone(),
            None => {
                let task = Task { shared: variants[index].1.clone(), against: Some(variants[0].1.clone()) };
                run_child(input, spooled.as_ref(), &task)?.0
            }
        };
    }
    Ok(Input::new(name.into_owned(), &all))
}

/// Returns the child's answer and its warnings.
fn run_child<T: DeserializeOwned>(input: &Path, spooled: Option<&File>, task: &Task) -> Result<(T, String), Failure> {
    let strategy = task.shared.strategy.as_deref().unwrap_or_default();
    let run = || {
        let rewound = spooled.map(|mut file| file.rewind().and_then(|()| file.try_clone())).transpose()?;
        Command::new(std::env::current_exe()?)
            .args(["measure", "--", &json!(task).to_string(), &files::name(input)])
            .arg(if spooled.is_some() { Path::new("-") } else { input })
            .stdin(rewound.map_or_else(Stdio::null, Stdio::from))
            .output()
    };
    let output = run().map_err(|cause| Failure::new(format_args!("cannot start a run of {strategy}: {cause}")))?;
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        return Err(Failure::new(match messages.trim_end().split_once("error: ") {
            Some((_, message)) => message.to_owned(),
            None => format!("{}: the run of {strategy} failed ({})\n{messages}", files::name(input), output.status),
        }));
    }
    // A user's rules may print too, so the answer is the last line.
    let answer = output.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    Ok((serde_json::from_slice(answer).map_err(Failure::new)?, messages))
}

/// The child's side, which answers on standard output.
pub(super) fn measure(ascribe: Ascribe, task: &str, name: &str, input: &Path) -> Result<(), Failure> {
    let Task { shared, against } = serde_json::from_str(task).map_err(Failure::new)?;
    let mut module = files::read_as(name, input, &shared)?;
    let mut own = shared.configure(ascribe.clone())?;
    own.settings.heap_gauge = Some(usage::heap_bytes);
    let (analysis, usage) = usage::of(|| own.analyze(&mut module));
    let analysis = analysis?;
    let answer = match against {
        Some(first) => {
            let first = first.configure(ascribe)?.analyze(&mut module)?;
            json!(Precision::by_attribute(analysis.solution(), first.solution()))
        }
        None => json!(Measurement::of(&analysis, usage, own.settings.widening)),
    };
    files::write(None, format!("\n{answer}\n").as_bytes())
}
