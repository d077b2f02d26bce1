//! Checking that the corpus prints the same once optimised or instrumented.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Corpus, Module, compile_and_run, default_parent};
use crate::ascribe::{self, Ascribe};
use crate::parallel;
use crate::tool::{self, Run};

/// The command line of `corpus check`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: Corpus,
    /// Instead, run the whole programs with a run-time check of each deduced fact
    #[arg(long)]
    instrument: bool,
    /// Repeat with each attribute and rewrite skipped in turn
    #[arg(long)]
    each_skipped: bool,
    /// Modules to check at once
    #[arg(long, default_value_t = parallel::default_jobs())]
    jobs: NonZeroUsize,
    /// Programs or modules, such as `lua` or `lua.whole` [default: all]
    names: Vec<String>,
    #[command(flatten)]
    ascribe: ascribe::Options,
}

/// What instrumenting found.
#[derive(Default)]
struct Facts {
    checked: u64,
    unchecked: u64,
    reached: u64,
}

impl Facts {
    /// Reads the reports of `ascribe instrument` and of the instrumented program.
    fn parse(instrumenter: &str, program: &str) -> Option<Facts> {
        let last_number = |text: &str| text.split_whitespace().next_back()?.parse().ok();
        let (before, after) = instrumenter.split_once(" facts checked, ")?;
        let reached = program.split_once("ascribe: reached ")?.1.split_once(" of ")?.0.parse().ok()?;
        Some(Facts {
            checked: last_number(before)?,
            unchecked: last_number(after.split_once(" unchecked")?.0)?,
            reached,
        })
    }

    fn describe(&self) -> String {
        format!("{} facts checked, {} unchecked, {} reached", self.checked, self.unchecked, self.reached)
    }
}

/// Checks every module, and fails if any does.
pub fn run(options: &Options) -> Result<()> {
    let (ascribe, corpus) = (options.ascribe.locate()?, &options.corpus);
    let modules =
        if options.instrument { corpus.whole_programs(&options.names)? } else { corpus.modules(&options.names)? };
    let mut variants = vec![ascribe.clone()];
    if options.each_skipped {
        variants.extend(ascribe.skippable_names()?.iter().map(|name| ascribe.with(&["--skip", name])));
    }
    let mut failures = 0;
    for ascribe in &variants {
        let flags: String = ascribe.flags.iter().map(|flag| format!(" {flag}")).collect();
        let results = parallel::map(options.jobs, modules.iter(), |module| {
            let result = check(ascribe, module, options.instrument);
            match &result {
                Ok((note, _)) => println!("ok      {}{flags}{note}", module.name),
                Err(error) => println!("FAILED  {}{flags}: {error:#}", module.name),
            }
            result
        });
        failures += results.iter().filter(|result| result.is_err()).count();
        if options.instrument {
            let mut total = Facts::default();
            for (_, facts) in results.iter().flatten() {
                total.checked += facts.checked;
                total.unchecked += facts.unchecked;
                total.reached += facts.reached;
            }
            println!("total{flags}: {}", total.describe());
        }
    }
    let runs = modules.len() * variants.len();
    ensure!(failures == 0, "{failures} of {runs} failed");
    println!("all {runs} print the same");
    Ok(())
}

/// Returns a note for the report, and the facts if instrumenting.
fn check(ascribe: &Ascribe, module: &Module, instrument: bool) -> Result<(String, Facts)> {
    // At -O2 LLVM would remove the checks that it can prove, which then would not count as reached.
    let (subcommand, level) = if instrument { ("instrument", "-O0") } else { ("opt", "-O2") };
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("output.bc");
    let report = ascribe.command(subcommand, &module.path, &output).within(600)?.succeed()?.stderr;
    let (stderr, remembered) = run_once(&output, level, &fs::read(&module.expected)?)?;
    if !instrument {
        return Ok((if remembered { " (same bytes as checked before)" } else { "" }.to_owned(), Facts::default()));
    }
    let facts = Facts::parse(&String::from_utf8_lossy(&report), &stderr).context("no counts of facts were reported")?;
    Ok((format!(": {}", facts.describe()), facts))
}

/// Verifies, compiles and runs a module, unless these bytes have passed before.
/// Returns its standard error, and whether that was remembered.
fn run_once(module: &Path, level: &str, expected: &[u8]) -> Result<(String, bool)> {
    let mut hasher = DefaultHasher::new();
    (fs::read(module).context("no output was written")?, level, expected).hash(&mut hasher);
    let passed = default_parent().join("passed");
    let receipt = passed.join(format!("{:016x}", hasher.finish()));
    if let Ok(stderr) = fs::read_to_string(&receipt) {
        return Ok((stderr, true));
    }
    tool::verify(module)?;
    let output = compile_and_run(module, level)?;
    let [printed, wanted, stderr] = [&output.stdout, expected, &output.stderr].map(String::from_utf8_lossy);
    ensure!(output.stdout == expected, "it printed\n{printed}instead of\n{wanted}");
    fs::create_dir_all(passed)?;
    fs::write(receipt, stderr.as_bytes())?;
    Ok((stderr.into_owned(), false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_found_among_other_output() {
        let facts =
            Facts::parse("a hint\n12 facts checked, 3 unchecked\n", "ascribe: reached 7 of 12 checks\n").unwrap();
        assert_eq!(facts.describe(), "12 facts checked, 3 unchecked, 7 reached");
        assert!(Facts::parse("12 facts checked, 3 unchecked\n", "").is_none());
    }
}
