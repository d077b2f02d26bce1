//! `ascribe compare`. Each run is a child process, so that its peak memory is its own.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::arguments::{Compare, CompareFormat, Shared};
use super::{Failure, files};
use crate::Ascribe;
use crate::report::compare::{Comparison, Input, Measurement};

pub(super) fn compare(ascribe: Ascribe, arguments: &Compare) -> Result<(), Failure> {
    let strategies = chosen_strategies(&arguments.shared.configure(ascribe)?, arguments)?;
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").expect("the template is valid");
    // It draws only if standard error is a terminal.
    let progress = ProgressBar::new((arguments.inputs.len() * strategies.len() * usize::from(arguments.runs)) as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let (mut inputs, mut warned) = (Vec::new(), HashSet::new());
    for input in &arguments.inputs {
        let (name, mut runs) = (files::name(input), vec![Vec::new(); strategies.len()]);
        let spooled = files::spool(input)?;
        // Taking turns spreads the machine's noise over all strategies.
        for _ in 0..arguments.runs {
            for (strategy, runs) in strategies.iter().zip(&mut runs) {
                progress.set_message(format!("{strategy} on {name}"));
                let shared = Shared { strategy: Some(strategy.clone()), ..arguments.shared.clone() };
                let (measurement, warnings) = run_child(input, spooled.as_ref(), &shared)?;
                if warned.insert(warnings.clone()) {
                    progress.suspend(|| _ = io::stderr().write_all(warnings.as_bytes()));
                }
                runs.push(measurement);
                progress.inc(1);
            }
        }
        inputs.push(Input::new(name.into_owned(), runs));
    }
    drop(progress);

    let comparison = Comparison::new(inputs, arguments.runs);
    let rendered = match arguments.format {
        CompareFormat::Text => comparison.table(),
        CompareFormat::Json => format!("{:#}\n", serde_json::json!(comparison)),
        CompareFormat::Html => comparison.page(),
    };
    files::write(arguments.output.as_deref(), rendered.as_bytes())?;
    match &comparison.disagreements()[..] {
        [] => Ok(()),
        found => Err(Failure::new(format_args!("the fixpoints disagree:\n  {}", found.join("\n  ")))),
    }
}

/// `--strategy` names the one that the others are held against, which comes first.
fn chosen_strategies(ascribe: &Ascribe, arguments: &Compare) -> Result<Vec<String>, Failure> {
    let all = || ascribe.strategies.iter().map(|strategy| strategy.name().to_owned()).collect();
    let mut names: Vec<String> = arguments.shared.strategy.iter().cloned().collect();
    for name in arguments.strategies.clone().unwrap_or_else(all) {
        _ = ascribe.clone().strategy(&name)?;
        if !names.contains(&name) {
            names.push(name);
        }
    }
    Ok(names)
}

/// Returns the child's figures and its warnings.
fn run_child(input: &Path, spooled: Option<&File>, shared: &Shared) -> Result<(Measurement, String), Failure> {
    let strategy = shared.strategy.as_deref().unwrap_or_default();
    let run = || {
        let rewound = spooled.map(|mut file| file.rewind().and_then(|()| file.try_clone())).transpose()?;
        Command::new(std::env::current_exe()?)
            .args(["measure", "--", &serde_json::json!(shared).to_string(), &files::name(input)])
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
    // A user's rules may print too, so the figures are the last line.
    let figures = output.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    Ok((serde_json::from_slice(figures).map_err(Failure::new)?, messages))
}

/// The child's side: one solve, and its figures on standard output.
pub(super) fn measure(ascribe: Ascribe, shared: &str, name: &str, input: &Path) -> Result<(), Failure> {
    let shared: Shared = serde_json::from_str(shared).map_err(Failure::new)?;
    let mut module = files::read_as(name, input, &shared)?;
    let analysis = shared.configure(ascribe)?.analyze(&mut module)?;
    let measurement = Measurement::of(&analysis, peak_bytes());
    files::write(None, format!("\n{}\n", serde_json::json!(measurement)).as_bytes())
}

/// The most resident memory that this process has had, where the system says.
fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}
