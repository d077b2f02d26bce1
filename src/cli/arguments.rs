//! The grammar of the command line.

use std::path::PathBuf;

use ascribe_analyses::Options;
use ascribe_framework::{Budget, Widening};
use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum, value_parser};
use serde::{Deserialize, Serialize};

use super::settings::Contexts;
use crate::{Ascribe, Error};

/// Deduces facts about LLVM IR and rewrites it.
#[derive(Parser)]
#[command(name = "ascribe", version, after_help = "INPUT is text or bitcode; `-` is standard input or output.")]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Deduce facts and rewrite the module
    Opt {
        #[command(flatten)]
        files: Rewriting,
        /// Write times and counts as JSON
        #[arg(long, value_name = "FILE")]
        stats: Option<PathBuf>,
        #[command(flatten)]
        shared: Shared,
    },
    /// Print the module with its facts
    Show(Show),
    /// Print why an attribute has its value at a position, or why not
    Explain {
        /// The module, as text or bitcode
        input: PathBuf,
        /// @f, @f:%value, @f:%block or @f:ret
        position: String,
        /// See `list`
        attribute: String,
        #[command(flatten)]
        claiming: Claiming,
        #[command(flatten)]
        shared: Shared,
    },
    /// Judge assertions and pairs of pointers, and print what attributes report
    Check(Check),
    /// Write each relation and lattice as a tab-separated file
    Export(Export),
    /// Run strategies or settings on the same inputs, and compare their costs and fixpoints
    Compare(Compare),
    /// Write the module with a run-time check of each deduced fact
    Instrument {
        #[command(flatten)]
        files: Rewriting,
        #[command(flatten)]
        shared: Shared,
    },
    /// One run of `compare`
    #[command(hide = true)]
    Measure { task_as_json: String, name: String, input: PathBuf },
    /// List the attributes, rewrites and strategies
    List,
    /// Print a script that completes this command line in a shell
    Completions { shell: clap_complete::Shell },
}

/// The files of a command that writes IR.
#[derive(Args)]
pub(super) struct Rewriting {
    /// The module, as text or bitcode
    pub input: PathBuf,
    /// Where to write; text if it ends in .ll [default: standard output]
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// Write text, not bitcode
    #[arg(short = 'S')]
    pub text: bool,
}

#[derive(Args)]
pub(super) struct Show {
    /// The module, as text or bitcode
    pub input: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value_t = ShowFormat::Text)]
    pub format: ShowFormat,
    /// Only this function
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// With `--format dot`, draw what this cell depends on instead of the control flow
    #[arg(long, num_args = 2, value_names = ["POSITION", "ATTRIBUTE"], conflicts_with = "function", action = ArgAction::Set)]
    pub cell: Option<Vec<String>>,
    #[command(flatten)]
    pub claiming: Claiming,
    /// Where to write [default: standard output]
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum ShowFormat {
    Text,
    Json,
    Dot,
    Html,
}

/// The functions whose calls are judged.
#[derive(Args)]
pub(super) struct Claiming {
    /// Each call of this function claims that its first argument is not zero
    #[arg(long = "assert", value_name = "NAME")]
    pub asserting: Vec<String>,
    /// Each call of this function claims that its two pointers never address the same byte
    #[arg(long, value_name = "NAME")]
    pub distinct: Vec<String>,
}

#[derive(Args)]
pub(super) struct Check {
    /// The module, as text or bitcode
    pub input: PathBuf,
    #[command(flatten)]
    pub claiming: Claiming,
    /// What to write
    #[arg(long, value_enum, default_value_t = CheckFormat::Text)]
    pub format: CheckFormat,
    /// Where to write [default: standard output]
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum CheckFormat {
    Text,
    Json,
    Sarif,
}

#[derive(Args)]
pub(super) struct Export {
    /// The module, as text or bitcode
    pub input: PathBuf,
    /// The folder that gets a NAME.facts for each
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(super) struct Compare {
    /// Modules, as text or bitcode
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value_t = CompareFormat::Text)]
    pub format: CompareFormat,
    /// Only these strategies; the others are held against the first [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub strategies: Option<Vec<String>>,
    /// Compare these settings, such as default,narrowing=2,classic-widening=1+narrowing=2,deep+contexts=none
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub settings: Option<Vec<String>>,
    /// Run each this often, and report the median and the spread
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..))]
    pub runs: u16,
    /// Where to write [default: standard output]
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum CompareFormat {
    Text,
    Json,
    Csv,
    Html,
}

#[derive(Args, Clone, Serialize, Deserialize)]
#[command(next_help_heading = "Analysis")]
pub(super) struct Shared {
    /// Run only these attributes and rewrites
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub only: Option<Vec<String>>,
    /// Do not run these
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub skip: Vec<String>,
    /// Switch on everything, whatever it costs
    #[arg(long)]
    pub deep: bool,
    /// Assume that a call through a pointer has its callee's signature, as C requires
    #[arg(long)]
    pub typed_calls: bool,
    /// Which calls get a copy of their callee: adaptive, none, call-strings:K, allocation-wrappers or constant-arguments
    #[arg(long, value_name = "POLICY", requires = "deep")]
    pub contexts: Option<Contexts>,
    /// The fixpoint strategy; see `list`
    #[arg(long, value_name = "NAME")]
    pub strategy: Option<String>,
    /// How many threads [default: the machine's, up to 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,
    /// The most constants in a set of potential values [default: 7]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=i64::from(Options::MAX_POTENTIAL_VALUES)))]
    pub max_potential_values: Option<u16>,
    /// Stop after this many rule firings, with a sound but weaker result
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    /// Widen as the textbook does, after this many exact steps; the result then depends on the strategy
    #[arg(long, value_name = "DELAY")]
    pub classic_widening: Option<u8>,
    /// How often to narrow what was widened [default: 0; with --deep 1, or 2 in a small module]
    #[arg(long, value_name = "ROUNDS")]
    pub narrowing: Option<u8>,
    /// Assume that only `main` is called from outside, and make the rest internal
    #[arg(long)]
    pub whole_program: bool,
    /// Promote stack slots to SSA values first
    #[arg(long)]
    pub mem2reg: bool,
    /// Let phi folding put an operation before a conditional branch
    #[arg(long)]
    pub eager_phi_folding: bool,
    /// Watch that rules are monotone, and recheck the fixpoint
    #[arg(long)]
    pub check: bool,
    /// Let LLVM take any time and memory to read and write the module
    #[arg(long)]
    pub no_watchdog: bool,
}

impl Shared {
    /// What is not given stays as the program that calls [`Ascribe::main`] has set it.
    pub fn configure(&self, mut ascribe: Ascribe) -> Result<Ascribe, Error> {
        if let Some(names) = &self.only {
            ascribe = ascribe.only(names.iter().filter(|name| !name.is_empty()))?;
        }
        ascribe = ascribe.skip(self.skip.iter().filter(|name| !name.is_empty()))?;
        if let Some(name) = &self.strategy {
            ascribe = ascribe.strategy(name)?;
        }
        if let Some(threads) = self.threads {
            ascribe = ascribe.threads(threads.into());
        }
        if let Some(limit) = self.max_potential_values {
            ascribe = ascribe.max_potential_values(limit);
        }
        if self.max_steps.is_some() {
            let mut budget = Budget::default();
            budget.max_steps = self.max_steps;
            ascribe = ascribe.budget(budget);
        }
        if let Some(delay) = self.classic_widening {
            ascribe = ascribe.widening(Widening::Classic { delay });
        }
        if let Some(rounds) = self.narrowing {
            ascribe = ascribe.narrowing(rounds);
        }
        if self.deep {
            ascribe = ascribe.deep(true);
        }
        if let Some(policy) = self.contexts {
            ascribe = policy.configure(ascribe);
        }
        if self.typed_calls {
            ascribe = ascribe.typed_calls(true);
        }
        if self.eager_phi_folding {
            ascribe = ascribe.eager_phi_folding(true);
        }
        Ok(if self.check { ascribe.check(true) } else { ascribe })
    }
}
