//! Running the programs of a module, all from one executable.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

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
        let scratch = tempfile::tempdir()?;
        let (object, executable) = (scratch.path().join("programs.o"), scratch.path().join("programs"));
        // lli takes more than twice as long, as its JIT optimises the machine code even at -O0.
        let mut llc = tool::llvm("llc")?;
        llc.args(["-O0", "-filetype=obj", "-relocation-model=pic"]).arg(module).arg("-o").arg(&object);
        llc.within(300)?.succeed()?;
        let mut link = tool::llvm("clang++")?;
        link.arg("-Wl,--wrap=main").args([&object, &self.object]).arg("-o").arg(&executable).succeed()?;

        let mut programs = Command::new(executable);
        programs.arg(milliseconds.to_string()).args(indices.iter().map(usize::to_string));
        let behaviours = parse(&programs.within(300)?.stdout_text()?);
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
