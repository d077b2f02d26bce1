//! The project's chores, run as `cargo xtask`: tests and measurements that need more than Rust.

mod ascribe;
mod bounds;
mod code_size;
mod corpus;
mod cost;
mod download;
mod end_effect;
mod fuzz;
mod growth;
mod parallel;
mod plugin;
mod pointers;
mod score;
mod suites;
mod tool;

use std::process::ExitCode;

use clap::Parser;

/// Tests and measures Ascribe on real and generated programs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Build real programs, and check that they still run after `ascribe opt`
    #[command(subcommand)]
    Corpus(corpus::Chore),
    /// Build real libraries with their own tests, and check that those pass after `ascribe opt`
    #[command(subcommand)]
    Suites(suites::Chore),
    /// Compare with another optimiser: attributes gained, instructions left, time and memory
    Score(score::Options),
    /// Measure the cost and the call graph of `--deep`, beside another pointer analysis
    Pointers(pointers::Options),
    /// Count the bounds checks of Rust programs that are left after -O2
    Bounds(bounds::Options),
    /// Measure time and memory as the input grows tenfold
    Growth(growth::Options),
    /// Measure what phi folding does to the size of the corpus's machine code
    CodeSize(code_size::Options),
    /// Measure the size and the executed instructions of finished programs, against -O2 alone
    EndEffect(end_effect::Options),
    /// Build the pass plugin, and print its path
    Plugin(plugin::Options),
    /// Run random programs before and after `ascribe opt`, and shrink those that differ
    Fuzz(fuzz::Options),
    /// The test that `fuzz` hands to llvm-reduce
    #[command(hide = true)]
    StillFails(fuzz::shrink::Candidate),
}

fn main() -> ExitCode {
    let result = match Chore::parse() {
        Chore::Corpus(chore) => chore.run(),
        Chore::Suites(chore) => chore.run(),
        Chore::Score(options) => score::run(&options),
        Chore::Pointers(options) => pointers::run(&options),
        Chore::Bounds(options) => bounds::run(&options),
        Chore::Growth(options) => growth::run(&options),
        Chore::CodeSize(options) => code_size::run(&options),
        Chore::EndEffect(options) => end_effect::run(&options),
        Chore::Plugin(options) => plugin::run(&options),
        Chore::Fuzz(options) => fuzz::run(&options),
        Chore::StillFails(candidate) => candidate.still_fails(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
