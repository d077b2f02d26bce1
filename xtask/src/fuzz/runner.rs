//! Running the programs of a module, all under one lli.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::tool::{self, Run};

/// How one program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Behaviour {
    printed: String,
    /// The exit status, `signal` or `timeout`.
    status: String,
}

impl Behaviour {
    /// Whether it ran out of processor time.
    pub fn timed_out(&self) -> bool {
        self.status == "timeout"
    }

    /// Whether a signal ended it.
    pub fn crashed(&self) -> bool {
        self.status == "signal"
    }

    /// The report of a failed run-time check, if there was one.
    pub fn violation(&self) -> Option<&str> {
        self.printed.lines().find(|line| line.starts_with("ascribe: violated"))
    }
}

/// The compiled `runner.c`.
#[derive(Clone, Deserialize, Serialize)]
pub struct Runner {
    object: PathBuf,
}

impl Runner {
    /// Compiles the runner into a folder that must outlive it.
    pub fn compile(folder: &Path) -> Result<Runner> {
        let (source, object) = (folder.join("runner.c"), folder.join("runner.o"));
        fs::write(&source, include_str!("runner.c"))?;
        tool::llvm("clang")?.args(["-fPIC", "-c"]).arg(source).arg("-o").arg(&object).succeed()?;
        Ok(Runner { object })
    }

    /// Runs the programs with these indices, each for at most so much processor time.
    pub fn run(&self, module: &Path, indices: &[usize], milliseconds: u32) -> Result<Vec<Behaviour>> {
        let mut lli = tool::llvm("lli")?;
        lli.args(["-O0", "--entry-function=run_programs"]).arg(format!("--extra-object={}", self.object.display()));
        lli.arg(module).arg(milliseconds.to_string()).args(indices.iter().map(usize::to_string));
        let behaviours = parse(&lli.within(300)?.stdout_text()?);
        ensure!(behaviours.len() == indices.len(), "{} of {} programs reported", behaviours.len(), indices.len());
        Ok(behaviours)
    }
}

fn parse(mut output: &str) -> Vec<Behaviour> {
    let next = || {
        let (printed, rest) = output.split_once("#status ")?;
        let (status, rest) = rest.split_once('\n')?;
        output = rest;
        Some(Behaviour { printed: printed.to_owned(), status: status.to_owned() })
    };
    std::iter::from_fn(next).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_attributed_to_its_program() {
        let behaviours = parse("12ab\n#status 7\n#status timeout\nascribe: violated nonnull\n#status signal\n");
        assert_eq!(behaviours[0], Behaviour { printed: "12ab\n".into(), status: "7".into() });
        assert!(behaviours[1].timed_out() && behaviours[1].violation().is_none());
        assert_eq!(behaviours[2].violation(), Some("ascribe: violated nonnull"));
    }
}
