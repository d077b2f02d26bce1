//! Putting one module through Ascribe, and judging each of its programs.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::generator::Generator;
use super::runner::{Behaviour, Runner};
use crate::ascribe::Ascribe;
use crate::tool::{self, Run};

/// A program that runs longer unoptimised is taken not to end. Those that end need microseconds.
const FIRST_RUN_MILLISECONDS: u32 = 20;
/// So generous that only a loop that no longer ends runs out of it.
const LATER_RUN_MILLISECONDS: u32 = 1000;

/// The step at which something went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Stage {
    /// The program fails before Ascribe has seen it.
    Original,
    /// `ascribe opt` failed, or wrote invalid IR.
    Optimise,
    /// Its output behaves differently.
    RunAtO0,
    /// Its output behaves differently after `opt -O2`.
    RunAtO2,
    /// `ascribe instrument` failed, or wrote invalid IR.
    Instrument,
    /// A fact is violated, or the checks change the behaviour.
    RunInstrumented,
}

impl Stage {
    /// Whether undefined behaviour in the program could explain a fault here.
    pub fn compares_behaviour(self) -> bool {
        matches!(self, Stage::RunAtO0 | Stage::RunAtO2 | Stage::RunInstrumented)
    }
}

/// What went wrong.
#[derive(Clone)]
pub struct Fault {
    /// Where.
    pub stage: Stage,
    /// The message or the difference.
    pub detail: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.stage, self.detail)
    }
}

/// The result for one program.
#[derive(Clone)]
pub enum Verdict {
    /// Every run agreed.
    Passed,
    /// It does not end even unoptimised.
    TimedOut,
    /// The first fault.
    Failed(Fault),
}

fn at<T>(stage: Stage, result: Result<T>) -> Result<T, Fault> {
    result.map_err(|error| Fault { stage, detail: format!("{error:#}") })
}

/// Which steps to take, and with what.
#[derive(Clone, Deserialize, Serialize)]
pub struct Trial {
    /// The optimiser and its flags.
    pub ascribe: Ascribe,
    /// What runs the programs.
    pub runner: Runner,
    /// What wrote them.
    pub generator: Generator,
    /// Whether to run the output after `opt -O2` too.
    pub at_o2: bool,
    /// Whether to instrument the input.
    pub instrumented: bool,
    /// Whether the instrumented input stands in for the original, which saves compiling that.
    pub instrumented_is_reference: bool,
}

impl Trial {
    /// Judges the `count` programs of a module. Files are written to `folder`.
    pub fn judge(&self, module: &Path, count: usize, folder: &Path) -> Vec<Verdict> {
        let verdicts = match self.generator {
            Generator::Stress => self.transform_only(module, folder).map(|()| vec![Verdict::Passed; count]),
            Generator::Own | Generator::Csmith => self.compare(module, count, folder),
        };
        verdicts.unwrap_or_else(|fault| vec![Verdict::Failed(fault); count])
    }

    fn transform(&self, stage: Stage, module: &Path, folder: &Path) -> Result<PathBuf, Fault> {
        let subcommand = if stage == Stage::Optimise { "opt" } else { "instrument" };
        let output = folder.join(subcommand).with_extension("bc");
        let mut command = self.ascribe.command(subcommand, module, &output);
        command.args((stage == Stage::Optimise).then_some("--check"));
        at(stage, command.within(120).and_then(|mut command| command.succeed()))?;
        Ok(output)
    }

    fn transform_only(&self, module: &Path, folder: &Path) -> Result<(), Fault> {
        for stage in [Stage::Optimise].into_iter().chain(self.instrumented.then_some(Stage::Instrument)) {
            at(stage, tool::verify(&self.transform(stage, module, folder)?))?;
        }
        Ok(())
    }

    /// llc verifies what it loads, so only when it fails is the verifier asked whose fault that is.
    fn run_output(
        &self,
        stages: [Stage; 2],
        output: &Path,
        indices: &[usize],
        limit: u32,
    ) -> Result<Vec<Behaviour>, Fault> {
        self.runner.run(output, indices, limit).or_else(|error| {
            at(stages[0], tool::verify(output))?;
            at(stages[1], Err(error))
        })
    }

    fn compare(&self, module: &Path, count: usize, folder: &Path) -> Result<Vec<Verdict>, Fault> {
        let run_instrumented = |indices: &[usize], limit| {
            let output = self.transform(Stage::Instrument, module, folder)?;
            self.run_output([Stage::Instrument, Stage::RunInstrumented], &output, indices, limit)
        };
        let all: Vec<_> = (0..count).collect();
        let reference = if self.instrumented_is_reference {
            run_instrumented(&all, self.first_run_limit())?
        } else {
            at(Stage::Original, self.runner.run(module, &all, self.first_run_limit()))?
        };
        let mut verdicts: Vec<_> = reference.iter().map(|behaviour| self.judge_reference(behaviour)).collect();
        let running: Vec<_> = all.into_iter().filter(|&index| matches!(verdicts[index], Verdict::Passed)).collect();
        let mut record = |stage, behaviours: Vec<Behaviour>| {
            for (&index, found) in running.iter().zip(behaviours) {
                if found != reference[index] && matches!(verdicts[index], Verdict::Passed) {
                    let difference = || format!("expected {:?}, found {found:?}", reference[index]);
                    let detail = found.violation().map_or_else(difference, str::to_owned);
                    verdicts[index] = Verdict::Failed(Fault { stage, detail });
                }
            }
        };

        let optimised = self.transform(Stage::Optimise, module, folder)?;
        // A violation comes first, as it names the wrong fact.
        if self.instrumented && !self.instrumented_is_reference {
            record(Stage::RunInstrumented, run_instrumented(&running, LATER_RUN_MILLISECONDS)?);
        }
        let stages = [Stage::Optimise, Stage::RunAtO0];
        record(Stage::RunAtO0, self.run_output(stages, &optimised, &running, LATER_RUN_MILLISECONDS)?);
        if self.at_o2 {
            record(Stage::RunAtO2, at(Stage::RunAtO2, self.run_after_o2(&optimised, &running, folder))?);
        }
        Ok(verdicts)
    }

    /// Only Csmith writes programs that may not end.
    fn first_run_limit(&self) -> u32 {
        if self.generator == Generator::Csmith { FIRST_RUN_MILLISECONDS } else { LATER_RUN_MILLISECONDS }
    }

    fn judge_reference(&self, behaviour: &Behaviour) -> Verdict {
        if behaviour.timed_out() && self.generator == Generator::Csmith {
            Verdict::TimedOut
        } else if behaviour.timed_out() || behaviour.crashed() {
            let stage = if self.instrumented_is_reference { Stage::RunInstrumented } else { Stage::Original };
            Verdict::Failed(Fault { stage, detail: format!("{behaviour:?}") })
        } else {
            Verdict::Passed
        }
    }

    fn run_after_o2(&self, module: &Path, indices: &[usize], folder: &Path) -> Result<Vec<Behaviour>> {
        let output = folder.join("O2.bc");
        tool::llvm("opt")?.arg("-O2").arg(module).arg("-o").arg(&output).within(300)?.succeed()?;
        self.runner.run(&output, indices, LATER_RUN_MILLISECONDS)
    }

    /// Whether a single program ends normally, and alike before and after `opt -O2`, without Ascribe.
    /// If not, it has undefined behaviour or meets a bug of LLVM's.
    pub fn is_consistent(&self, module: &Path, folder: &Path) -> bool {
        let runs = (self.runner.run(module, &[0], LATER_RUN_MILLISECONDS), self.run_after_o2(module, &[0], folder));
        matches!(runs, (Ok(before), Ok(after)) if before == after && !before[0].crashed() && !before[0].timed_out())
    }
}
