//! The command line, which owns all printing.

mod arguments;
mod check;
mod compare;
mod export;
mod files;
mod heap;
mod interrupt;
mod settings;
mod show;
mod usage;

use std::fmt::{Display, Write as _};
use std::io::Write as _;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use arguments::{Arguments, Claiming, Command, Rewriting, Shared};
use ascribe_analyses::CONTROL_REWRITES;
use clap::{CommandFactory, Parser};

use crate::report::{Explainer, find_position};
use crate::{Ascribe, Error, Statistics};

/// A message and an exit status.
struct Failure(String, u8);

impl Failure {
    fn new(message: impl Display) -> Self {
        Self(message.to_string(), 1)
    }

    /// The output has said it all.
    fn silent() -> Self {
        Self::new("")
    }

    fn usage(message: impl Display) -> Self {
        Self(message.to_string(), 2)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let is_usage = matches!(error, Error::UnknownName { .. });
        Self(error.to_string(), if is_usage { 2 } else { 1 })
    }
}

impl From<ascribe_ir::Error> for Failure {
    fn from(error: ascribe_ir::Error) -> Self {
        Self::new(error)
    }
}

impl Ascribe {
    /// Runs the whole `ascribe` command line, with these attributes and strategies in it.
    ///
    /// ```no_run
    /// fn main() -> std::process::ExitCode {
    ///     ascribe::Ascribe::new().main()
    /// }
    /// ```
    pub fn main(self) -> ExitCode {
        let outcome = match Arguments::parse().command {
            Command::Opt { files, stats, shared } => optimize(self, &files, stats.as_deref(), &shared),
            Command::Show(arguments) => show::show(self, &arguments),
            Command::Explain { input, position, attribute, claiming, shared } => {
                explain(self, &input, &position, &attribute, &claiming, &shared)
            }
            Command::Check(arguments) => check::check(self, &arguments),
            Command::Export(arguments) => export::export(self, &arguments),
            Command::Compare(arguments) => compare::compare(self, &arguments),
            Command::Instrument { files, shared } => instrument(self, &files, &shared),
            Command::Measure { task_as_json, name, input } => compare::measure(self, &task_as_json, &name, &input),
            Command::List => files::write(None, list(&self).as_bytes()),
            Command::Completions { shell } => completions(shell),
        };
        outcome.map_or_else(
            |Failure(message, status)| {
                if !message.is_empty() {
                    note(format_args!("error: {message}"));
                }
                ExitCode::from(status)
            },
            |()| ExitCode::SUCCESS,
        )
    }
}

fn note(message: impl Display) {
    _ = writeln!(std::io::stderr(), "{message}");
}

fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

fn warn_of_budget(statistics: &Statistics) {
    let losses = statistics.attributes.iter().filter(|(_, figures)| figures.given_up > 0);
    let losses: Vec<_> = losses.map(|(name, figures)| format!("{name} {}", figures.given_up)).collect();
    if !losses.is_empty() {
        warn(format_args!(
            "the budget ran out, so {} cells were given up and keep only what the IR states: {}",
            statistics.given_up(),
            losses.join(", ")
        ));
    }
}

fn optimize(ascribe: Ascribe, files: &Rewriting, stats: Option<&Path>, shared: &Shared) -> Result<(), Failure> {
    let (started, mut ascribe) = (Instant::now(), shared.configure(ascribe)?);
    for (role, other) in [("the input", Some(&*files.input)), ("the output", files.output.as_deref())] {
        if let Some((stats, _)) = stats.zip(other).filter(|&(stats, other)| files::collide(stats, other)) {
            return Err(Failure::usage(format_args!("--stats {} would overwrite {role}", stats.display())));
        }
    }
    ascribe.counts_facts = stats.is_some();
    let read = || files::read(&files.input, shared);
    let mut module = if ascribe.settings.threads > 1 { heap::warming(&files.input, read) } else { read() }?;
    let reading = started.elapsed();
    let mut statistics = ascribe.optimize(&mut module)?;
    warn_of_budget(&statistics);
    statistics.time("write", || files::write_module(&module, files))?;
    statistics.charge("read", reading);
    statistics.charge("total", started.elapsed());
    stats.map_or(Ok(()), |path| files::write(Some(path), format!("{:#}\n", serde_json::json!(statistics)).as_bytes()))
}

fn instrument(ascribe: Ascribe, files: &Rewriting, shared: &Shared) -> Result<(), Failure> {
    let ascribe = shared.configure(ascribe)?;
    let mut module = files::read(&files.input, shared)?;
    let analysis = ascribe.analyze(&mut module)?;
    warn_of_budget(&analysis.statistics);
    let coverage = analysis.instrument(&mut module)?;
    files::write_module(&module, files)?;
    note(format_args!("{} facts checked, {} unchecked", coverage.checked, coverage.unchecked));
    Ok(())
}

fn explain(
    ascribe: Ascribe,
    input: &Path,
    position: &str,
    attribute: &str,
    claiming: &Claiming,
    shared: &Shared,
) -> Result<(), Failure> {
    let (ascribe, claims) = (shared.configure(ascribe)?.explanations(true), check::claims(claiming)?);
    let mut module = files::read_to_look(input, shared)?;
    let ascribe = ascribe.with_claims(&mut module, &claims);
    let attribute = explainable(&ascribe, attribute)?;
    let analysis = ascribe.analyze(&mut module)?;
    claims.missing(analysis.ir()).iter().for_each(warn);
    warn_of_budget(&analysis.statistics);
    let listing = module.listing(analysis.ir())?;
    let position = find_position(analysis.ir(), &listing, position)?;
    let tree = Explainer::new(&analysis, &listing).explain(position, attribute)?;
    files::write(None, tree.to_string().as_bytes())
}

/// The proper name of an attribute that has cells in this run.
fn explainable(ascribe: &Ascribe, name: &str) -> Result<&'static str, Failure> {
    match ascribe.resolve(name)? {
        name if CONTROL_REWRITES.iter().any(|rewrite| rewrite.0 == name) => {
            Err(Failure::usage(format_args!("`{name}` is a rewrite that has no facts to explain")))
        }
        name if !ascribe.clone().deep(true).is_enabled(name) => {
            Err(Failure::usage(format_args!("`{name}` is switched off")))
        }
        name if !ascribe.is_enabled(name) => Err(Failure::usage(format_args!("`{name}` needs --deep"))),
        name => Ok(name),
    }
}

fn list(ascribe: &Ascribe) -> String {
    let of_kind = |rewrites: bool| {
        let matching = ascribe.attributes.iter().filter(move |attribute| attribute.is_rewrite == rewrites);
        matching.map(|attribute| match attribute.aliases {
            [] => (attribute.name, attribute.summary.to_owned()),
            aliases => (attribute.name, format!("{} (also: {})", attribute.summary, aliases.join(", "))),
        })
    };
    let sections: [(_, Vec<_>); 3] = [
        ("Attributes", of_kind(false).collect()),
        ("Rewrites", of_kind(true).chain(CONTROL_REWRITES.map(|(name, summary)| (name, summary.to_owned()))).collect()),
        (
            "Strategies",
            ascribe.strategies.iter().map(|strategy| (strategy.name(), strategy.summary().to_owned())).collect(),
        ),
    ];
    let mut out = String::new();
    for (heading, entries) in sections {
        _ = writeln!(out, "{}{heading}:", if out.is_empty() { "" } else { "\n" });
        entries.iter().for_each(|(name, summary)| _ = writeln!(out, "{}", format!("  {name:20} {summary}").trim_end()));
    }
    out
}

fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    let program = std::env::args_os().next().unwrap_or_default();
    let name = Path::new(&program).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), name, &mut script);
    files::write(None, &script)
}
