//! Shrinking a failing program with llvm-reduce, without letting it gain undefined behaviour.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::trial::{Stage, Trial, Verdict};
use crate::tool::{self, Run};

const MOST_SECONDS: u32 = 240;

/// Flags and attributes go early, so that later steps cannot falsify them. Passes that bring in poison
/// or change a signature are left out.
const PASSES: &str = "function-bodies,functions,instruction-flags,attributes,simplify-conditionals-true,\
                      simplify-conditionals-false,unreachable-basic-blocks,simplify-cfg,invokes,instructions,\
                      global-variables,metadata,operands-zero,simplify-cfg,instructions,functions";

/// What a smaller program must keep doing.
#[derive(Deserialize, Serialize)]
struct Goal {
    trial: Trial,
    stage: Stage,
    most_suspicions: [usize; 2],
}

/// Writes a smaller program that fails at the same stage. Out of time, it keeps the smallest so far.
pub fn shrink(trial: &Trial, stage: Stage, module: &Path, output: &Path) -> Result<()> {
    let instrumented = matches!(stage, Stage::Instrument | Stage::RunInstrumented);
    let trial = Trial { at_o2: stage == Stage::RunAtO2, instrumented, ..trial.clone() };
    let goal = serde_json::to_string(&Goal { trial, stage, most_suspicions: suspicions(module)? })?;
    let mut reduce = tool::llvm("llvm-reduce")?;
    reduce.arg("--test").arg(env::current_exe()?).args(["--test-arg=still-fails", &format!("--test-arg={goal}")]);
    reduce.args([&format!("--delta-passes={PASSES}"), "--max-pass-iterations=2"]).arg(module).arg("-o").arg(output);
    let finished = reduce.within(MOST_SECONDS)?.succeed();
    if output.exists() { Ok(()) } else { finished.map(drop) }
}

/// Counts signs of undefined behaviour: the linter's complaints, and reads of uninitialised locals.
fn suspicions(module: &Path) -> Result<[usize; 2]> {
    let output = tool::llvm("opt")?.args(["-S", "-passes=function(lint,sroa)"]).arg(module).succeed()?;
    let [complaints, promoted] = [&output.stderr, &output.stdout].map(|bytes| String::from_utf8_lossy(bytes));
    let undefs = |text: &str| text.matches(" undef").count() + text.matches(" poison").count();
    Ok([
        complaints.matches("Undefined").count(),
        undefs(&promoted).saturating_sub(undefs(&fs::read_to_string(module)?)),
    ])
}

/// The same program, trapping where it would break a promise that machine code does not check.
fn with_promises_checked(text: &str) -> String {
    const CHECK: &str = "define internal void @checked.assume(i1 %holds) {
  br i1 %holds, label %kept, label %broken
kept:
  ret void
broken:
  unreachable
}
";
    let text = text.replace("call void @llvm.assume(", "call void @checked.assume(") + CHECK;
    text.replace("\n  unreachable", "\n  call void @llvm.trap()\n  unreachable")
}

/// The command line with which llvm-reduce calls back.
#[derive(clap::Args)]
pub struct Candidate {
    goal: String,
    module: PathBuf,
}

impl Candidate {
    /// Succeeds if the module is a fair, smaller witness of the fault.
    pub fn still_fails(&self) -> Result<()> {
        let Goal { trial, stage, most_suspicions } = serde_json::from_str(&self.goal)?;
        let scratch = tempfile::tempdir()?;
        let verdict = trial.judge(&self.module, 1, scratch.path()).remove(0);
        ensure!(matches!(verdict, Verdict::Failed(fault) if fault.stage == stage), "the fault is gone");
        if stage.compares_behaviour() {
            let found = suspicions(&self.module)?;
            ensure!(found.iter().zip(most_suspicions).all(|(&found, most)| found <= most), "it looks undefined");
            let checked = scratch.path().join("checked.ll");
            fs::write(&checked, with_promises_checked(&fs::read_to_string(&self.module)?))?;
            ensure!(trial.is_consistent(&checked, scratch.path()), "it behaves as if undefined");
        }
        Ok(())
    }
}
