//! Real libraries whose own tests must still pass after Ascribe.

mod build;
mod recipes;
mod run;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::ascribe::{self, Ascribe};
use crate::end_effect::Program;
use crate::parallel;
use crate::tool::{self, Run};
use recipes::{Language, SUITES, Suite};

/// What to do with the suites.
#[derive(clap::Subcommand)]
pub enum Chore {
    /// Compile those that are not built yet to bitcode, and see that their tests pass without Ascribe
    Build(Suites),
    /// Run each through `ascribe opt`, verify it, compile it at -O2 and run its tests
    Check(Options),
}

/// A choice of suites, and their folder.
#[derive(clap::Args)]
pub struct Suites {
    /// Where the suites are, or are to be built [default: target/suites]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Suites, such as `expat` [default: all]
    names: Vec<String>,
}

/// The command line of `suites check`.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    suites: Suites,
    /// Instead, run the tests with a run-time check of each deduced fact
    #[arg(long)]
    instrument: bool,
    /// Suites to check at once
    #[arg(long, default_value_t = parallel::default_jobs())]
    jobs: NonZeroUsize,
    #[command(flatten)]
    ascribe: ascribe::Options,
}

impl Chore {
    /// Does it.
    pub fn run(&self) -> Result<()> {
        match self {
            Chore::Build(suites) => {
                let folder = suites.folder()?;
                for suite in suites.built()? {
                    run::tests(suite, &folder, &module(suite, &folder), "-O0")?;
                    println!("ok      {}: {}", module(suite, &folder).display(), suite.summary);
                }
                Ok(())
            }
            Chore::Check(options) => check_all(options),
        }
    }
}

impl Suites {
    fn folder(&self) -> Result<PathBuf> {
        Ok(std::path::absolute(self.dir.clone().unwrap_or_else(|| tool::workspace_root().join("target/suites")))?)
    }

    /// The chosen suites, built if they are missing.
    fn built(&self) -> Result<Vec<&'static Suite>> {
        let known = SUITES.map(|suite| suite.name);
        if let Some(unknown) = self.names.iter().find(|name| !known.contains(&name.as_str())) {
            bail!("there is no suite `{unknown}`: there are {}", known.join(", "));
        }
        let is_chosen = |suite: &&Suite| self.names.is_empty() || self.names.iter().any(|name| name == suite.name);
        let (chosen, folder): (Vec<_>, _) = (SUITES.iter().filter(is_chosen).collect(), self.folder()?);
        for suite in chosen.iter().filter(|suite| !module(suite, &folder).exists()) {
            build::suite(suite, &folder)?;
        }
        Ok(chosen)
    }
}

/// The named suites, or all, built in `dir` if they are missing.
pub fn programs(dir: Option<PathBuf>, names: &[String]) -> Result<Vec<Program>> {
    let suites = Suites { dir, names: names.to_vec() };
    let folder = suites.folder()?;
    let program = |suite: &Suite| {
        Ok(Program {
            name: suite.name.to_owned(),
            module: module(suite, &folder),
            libraries: if matches!(suite.language, Language::Rust { .. }) {
                run::rust_libraries()?
            } else {
                Vec::new()
            },
            resources: suite.resources.map(|name| (folder.join(format!("{}.resources", suite.name)), name)),
            prints: suite.summary.to_owned(),
        })
    };
    suites.built()?.into_iter().map(program).collect()
}

fn module(suite: &Suite, folder: &Path) -> PathBuf {
    folder.join(format!("{}.bc", suite.name))
}

fn check_all(options: &Options) -> Result<()> {
    let (ascribe, folder, suites) = (options.ascribe.locate()?, options.suites.folder()?, options.suites.built()?);
    let results = parallel::map(options.jobs, suites.iter(), |suite| {
        let result = check(&ascribe, suite, &folder, options.instrument);
        match &result {
            Ok(note) => println!("ok      {}: {note}", suite.name),
            Err(error) => println!("FAILED  {}: {error:#}", suite.name),
        }
        result
    });
    let failures = results.iter().filter(|result| result.is_err()).count();
    ensure!(failures == 0, "{failures} of {} failed", suites.len());
    println!("all {} pass their tests", suites.len());
    Ok(())
}

/// Returns a note for the report.
fn check(ascribe: &Ascribe, suite: &Suite, folder: &Path, instrument: bool) -> Result<String> {
    // At -O2 LLVM would remove the checks that it can prove, which then would not count as reached.
    let (subcommand, level) = if instrument { ("instrument", "-O0") } else { ("opt", "-O2") };
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("output.bc");
    ascribe.command(subcommand, &module(suite, folder), &output).within(600)?.succeed()?;
    tool::verify(&output)?;
    let stderr = run::tests(suite, folder, &output, level)?;
    let reached = stderr.lines().find_map(|line| line.strip_prefix("ascribe: "));
    Ok(reached.map_or(suite.summary.to_owned(), |reached| format!("{}; {reached}", suite.summary)))
}
