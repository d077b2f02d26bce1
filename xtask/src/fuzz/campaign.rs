//! Testing a batch of seeds, and tracing a failure to the seed that causes it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

use super::trial::{Fault, Stage, Trial, Verdict};
use super::{Options, shrink};

/// The counts so far.
#[derive(Default)]
pub struct Counts {
    /// Programs on which every run agreed.
    pub passed: AtomicUsize,
    /// Programs that do not end unoptimised.
    pub timed_out: AtomicUsize,
    /// Programs that misbehave without Ascribe too.
    pub inconsistent: AtomicUsize,
    /// Saved failures.
    pub failed: AtomicUsize,
}

/// One run of `fuzz`.
pub struct Campaign<'a> {
    /// The command line.
    pub options: &'a Options,
    /// Where failures are saved.
    pub failures: &'a Path,
    /// The results.
    pub counts: Counts,
}

impl Campaign<'_> {
    /// Whether to stop looking for more.
    pub fn has_enough_failures(&self) -> bool {
        self.counts.failed.load(Relaxed) >= self.options.max_failures
    }

    /// Tests these seeds in one module. Returns whether anything went wrong.
    pub fn test(&self, trial: &Trial, seeds: &[u64]) -> Result<bool> {
        if self.has_enough_failures() {
            return Ok(true);
        }
        let scratch = tempfile::tempdir()?;
        let module = trial.generator.generate(seeds, scratch.path())?;
        let (mut suspects, mut first_fault) = (Vec::new(), None);
        for (&seed, verdict) in seeds.iter().zip(trial.judge(&module, seeds.len(), scratch.path())) {
            match verdict {
                Verdict::Passed => _ = self.counts.passed.fetch_add(1, Relaxed),
                Verdict::TimedOut => _ = self.counts.timed_out.fetch_add(1, Relaxed),
                Verdict::Failed(fault) => {
                    suspects.push(seed);
                    first_fault.get_or_insert(fault);
                }
            }
        }
        let Some(fault) = first_fault else { return Ok(false) };
        if seeds.len() == 1 && !trial.instrumented_is_reference {
            self.report_program(trial, seeds[0], &module, &fault)?;
            return Ok(true);
        }
        // A crash of a tool makes suspects of all, so halve those. Otherwise try each alone.
        let part = if suspects.len() == seeds.len() { seeds.len().div_ceil(2) } else { 1 };
        let (thorough, mut explained) = (Trial { instrumented_is_reference: false, ..trial.clone() }, false);
        for part in suspects.chunks(part) {
            explained |= self.test(&thorough, part)?;
        }
        if !explained {
            self.save(trial, &format!("{}-to-{}", seeds[0], seeds[seeds.len() - 1]), &module, &fault)?;
        }
        Ok(true)
    }

    fn report_program(&self, trial: &Trial, seed: u64, module: &Path, fault: &Fault) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        if fault.stage == Stage::Original
            || fault.stage.compares_behaviour() && !trial.is_consistent(module, scratch.path())
        {
            println!("seed {seed} is skipped, as it misbehaves without Ascribe too: {fault}");
            self.counts.inconsistent.fetch_add(1, Relaxed);
            return Ok(());
        }
        let saved = self.save(trial, &seed.to_string(), module, fault)?;
        if !self.options.no_shrink {
            let reduced = saved.with_extension("reduced.ll");
            match shrink::shrink(trial, fault.stage, &saved, &reduced) {
                Ok(()) => println!("  shrunk to {}", reduced.display()),
                Err(error) => println!("  not shrunk: {error:#}"),
            }
        }
        Ok(())
    }

    /// Saves the module under a comment that tells the flags and the fault.
    fn save(&self, trial: &Trial, seeds: &str, module: &Path, fault: &Fault) -> Result<PathBuf> {
        self.counts.failed.fetch_add(1, Relaxed);
        let saved = self.failures.join(format!("{}-{seeds}.ll", trial.generator.name()));
        let report = format!("ARGS: {}\n{fault}", trial.ascribe.flags.join(" "));
        let comment: String = report.lines().map(|line| format!("; {line}\n")).collect();
        fs::create_dir_all(self.failures)?;
        fs::write(&saved, comment.clone() + &fs::read_to_string(module)?)?;
        // An earlier run may have left one, which would pass for this failure's.
        let _ = fs::remove_file(saved.with_extension("reduced.ll"));
        print!("FAILED {}\n{comment}", saved.display());
        Ok(saved)
    }
}
