//! Differential testing on random programs.
//!
//! Consecutive seeds share a module and Ascribe's flags, both decided by the seed alone, so that a
//! failure repeats with `--seeds SEED`.

mod campaign;
mod csmith;
mod generator;
mod runner;
pub mod shrink;
mod trial;

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::{ascribe, cost, parallel, tool};
use campaign::{Campaign, Counts};
use generator::Generator;
use runner::Runner;
use trial::Trial;

/// Under `--quick`, one batch in this many is also run after -O2. It is coprime to the six strategies.
const QUICK_O2_PERIOD: u64 = 5;

/// The command line of `fuzz`.
#[derive(clap::Args)]
pub struct Options {
    /// What writes the programs
    #[arg(long, value_enum, default_value = "own")]
    generator: Generator,
    /// FIRST..END, without END itself, or one seed
    #[arg(long, value_parser = parse_seeds, default_value = "0..1000")]
    seeds: Range<u64>,
    /// Batches to test at once
    #[arg(long, default_value_t = parallel::default_jobs())]
    jobs: NonZeroUsize,
    /// Programs in one module; few let `--deep` unfold each in full [default: 100, or 25 of Csmith's]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    batch: Option<u64>,
    /// Start no further batch after this long
    #[arg(long)]
    minutes: Option<f64>,
    /// Halve the cost: compare with the instrumented program instead of the original, and run only every
    /// fifth batch after -O2
    #[arg(long)]
    quick: bool,
    /// Leave out `ascribe instrument`
    #[arg(long)]
    no_instrument: bool,
    /// Save failures as they are
    #[arg(long)]
    no_shrink: bool,
    /// Stop after this many failures
    #[arg(long, default_value_t = 3)]
    max_failures: usize,
    /// The strategies to take turns
    #[arg(long, value_delimiter = ',', default_value = "worklist,seminaive,round-robin,wto,demand,parallel")]
    strategies: Vec<String>,
    /// Where to save failures [default: target/fuzz]
    #[arg(long, value_name = "DIR")]
    failures: Option<PathBuf>,
    #[command(flatten)]
    ascribe: ascribe::Options,
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    let seeds = match text.split_once("..") {
        Some((first, end)) => first.parse()?..end.parse()?,
        None => text.parse()?..text.parse::<u64>()?.saturating_add(1),
    };
    ensure!(!seeds.is_empty(), "there is no seed in this range");
    Ok(seeds)
}

/// The number and the seeds of each batch. Boundaries fall on multiples of `size`.
fn batches(seeds: Range<u64>, size: u64) -> impl Iterator<Item = (u64, Vec<u64>)> {
    let members = move |batch: u64| (batch * size).max(seeds.start)..(batch * size).saturating_add(size).min(seeds.end);
    (seeds.start / size..seeds.end.div_ceil(size)).map(move |batch| (batch, members(batch).collect()))
}

impl Options {
    fn flags_for(&self, batch: u64) -> Vec<&str> {
        let mut rng = fastrand::Rng::with_seed(batch);
        let mut flags = vec!["--strategy", &self.strategies[batch as usize % self.strategies.len()]];
        // llvm-stress writes no `main`, so all of a whole program would be dead.
        flags.extend((rng.bool() && self.generator != Generator::Stress).then_some("--whole-program"));
        flags.extend(rng.bool().then_some("--eager-phi-folding"));
        flags
    }
}

/// Tests the seeds, and fails if any shows a fault.
pub fn run(options: &Options) -> Result<()> {
    // Found missing later, these would pass for faults of the programs.
    tool::llvm("opt").and(tool::llvm("llc"))?;
    let (ascribe, scratch) = (options.ascribe.locate()?, tempfile::tempdir()?);
    let runner = Runner::compile(scratch.path())?;
    let failures = options.failures.clone().unwrap_or_else(|| tool::workspace_root().join("target/fuzz"));
    let campaign = Campaign { options, failures: &failures, counts: Counts::default() };
    let (start, processor_at_start, broken) = (Instant::now(), cost::processor_seconds(), AtomicBool::new(false));

    let in_time = || options.minutes.is_none_or(|minutes| start.elapsed().as_secs_f64() < minutes * 60.0);
    let go_on = || in_time() && !campaign.has_enough_failures() && !broken.load(Relaxed);
    let batches =
        batches(options.seeds.clone(), options.batch.unwrap_or(options.generator.batch_size())).take_while(|_| go_on());
    let results = parallel::map(options.jobs, batches, |(batch, seeds)| {
        let trial = Trial {
            ascribe: ascribe.with(&options.flags_for(batch)),
            runner: runner.clone(),
            generator: options.generator,
            at_o2: !options.quick || batch.is_multiple_of(QUICK_O2_PERIOD),
            instrumented: !options.no_instrument,
            instrumented_is_reference: options.quick && !options.no_instrument,
        };
        campaign.test(&trial, &seeds).map(|_| seeds.len() as u64).inspect_err(|_| broken.store(true, Relaxed))
    });
    let started = results.into_iter().sum::<Result<u64>>()?;

    let Counts { passed, timed_out, inconsistent, failed } = campaign.counts;
    let [passed, timed_out, inconsistent, failed] =
        [passed, timed_out, inconsistent, failed].map(|count| count.into_inner());
    let (name, first) = (options.generator.name(), options.seeds.start);
    println!(
        "{name} {first}..{}: {passed} passed, {failed} failed; skipped: {timed_out} time out unoptimised, \
         {inconsistent} misbehave without Ascribe",
        first + started
    );
    if let Some((before, after)) = processor_at_start.zip(cost::processor_seconds()) {
        let seconds = after - before;
        println!("{seconds:.1} s of processor time, {:.0} ms a seed", seconds * 1000.0 / started.max(1) as f64);
    }
    ensure!(failed == 0, "the failures are in {}", failures.display());
    ensure!(passed > 0 || inconsistent == 0, "no program could be run");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_is_in_the_same_batch_whatever_the_range() {
        let split = |text| batches(parse_seeds(text).unwrap(), 3).collect::<Vec<_>>();
        assert_eq!(split("2..7"), [(0, vec![2]), (1, vec![3, 4, 5]), (2, vec![6])]);
        assert_eq!(split("4"), [(1, vec![4])]);
        assert!(parse_seeds("5..5").is_err());
    }
}
