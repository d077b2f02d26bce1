//! The real programs that Ascribe is tested and measured on.

mod build;
mod check;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::tool::{self, Run};

const PROGRAMS: [&str; 7] = ["bzip2", "zlib", "zstd", "lua", "meshopt", "sqlite", "rust"];

/// What to do with the corpus.
#[derive(clap::Subcommand)]
pub enum Chore {
    /// Compile the programs that are not built yet to bitcode, and record what they print
    Build {
        #[command(flatten)]
        corpus: Corpus,
        /// Programs, such as `lua` [default: all]
        names: Vec<String>,
    },
    /// Run each module through `ascribe opt`, verify it, compile it at -O2 and compare what it prints
    Check(check::Options),
}

impl Chore {
    /// Does it.
    pub fn run(&self) -> Result<()> {
        match self {
            Chore::Build { corpus, names } => {
                println!("{} modules in {}", corpus.modules(names)?.len(), corpus.folder()?.display());
                Ok(())
            }
            Chore::Check(options) => check::run(options),
        }
    }
}

/// One build of the corpus.
#[derive(Clone, clap::Args)]
pub struct Corpus {
    /// Where the corpus is, or is to be built [default: target/corpus/VERSION]
    #[arg(long)]
    pub dir: Option<PathBuf>,
    /// The LLVM that compiles the corpus; 19 leaves out the Rust program [default: 22]
    #[arg(long, value_parser = PossibleValuesParser::new(["19", "22"]).try_map(|text| text.parse::<u32>()))]
    pub llvm: Option<u32>,
    /// Compile the corpus with -g
    #[arg(short = 'g', long)]
    debug_info: bool,
    /// Take the corpus as -O2 leaves it
    #[arg(long)]
    optimised: bool,
}

/// A bitcode file of the corpus.
pub struct Module {
    /// Such as `lua` or `lua.whole`.
    pub name: String,
    /// The bitcode.
    pub path: PathBuf,
    /// The file that holds what it must print.
    pub expected: PathBuf,
}

impl Corpus {
    /// The version of LLVM that compiles it.
    pub fn version(&self) -> u32 {
        self.llvm.unwrap_or(tool::LLVM)
    }

    fn folder(&self) -> Result<PathBuf> {
        let (debug_info, optimised) =
            (if self.debug_info { "-g" } else { "" }, if self.optimised { "-O2" } else { "" });
        let default = || default_parent().join(format!("{}{debug_info}{optimised}", self.version()));
        Ok(std::path::absolute(self.dir.clone().unwrap_or_else(default))?)
    }

    /// The named modules, or all, built if they are missing. A program's name stands for both its modules.
    pub fn modules(&self, names: &[String]) -> Result<Vec<Module>> {
        // rustc writes bitcode that only its own version of LLVM reads.
        let programs: Vec<_> =
            PROGRAMS.into_iter().filter(|&name| name != "rust" || self.version() == tool::LLVM).collect();
        if let Some(unknown) =
            names.iter().find(|name| !programs.contains(&name.strip_suffix(".whole").unwrap_or(name)))
        {
            bail!("the corpus has no `{unknown}`: it has {}, each also as NAME.whole", programs.join(", "));
        }
        let (folder, mut modules) = (self.folder()?, Vec::new());
        for program in programs {
            for name in [program.to_owned(), format!("{program}.whole")] {
                if names.is_empty() || names.iter().any(|wanted| wanted == program || *wanted == name) {
                    let (path, expected) = (folder.join(format!("{name}.bc")), folder.join(format!("{program}.out")));
                    if !(path.exists() && expected.exists()) {
                        build::program(self, program)?;
                    }
                    modules.push(Module { name, path, expected });
                }
            }
        }
        Ok(modules)
    }

    /// Those of [`Corpus::modules`] in which only `main` is visible.
    pub fn whole_programs(&self, names: &[String]) -> Result<Vec<Module>> {
        Ok(self.modules(names)?.into_iter().filter(|module| module.name.ends_with(".whole")).collect())
    }
}

fn default_parent() -> PathBuf {
    tool::workspace_root().join("target/corpus")
}

/// Compiles a whole program at an optimisation level such as `-O2`, and runs it.
fn compile_and_run(module: &Path, level: &str) -> Result<Output> {
    let scratch = tempfile::tempdir()?;
    let executable = scratch.path().join("program");
    tool::llvm("clang++")?.args(["-w", level]).arg(module).arg("-o").arg(&executable).arg("-lm").succeed()?;
    Command::new(executable).within(300)?.env("ASCRIBE_REPORT", "1").succeed()
}
