//! The optimiser under test.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::tool::{self, Run};

/// How the command line chooses the optimiser.
#[derive(clap::Args)]
#[group(id = "optimiser")]
pub struct Options {
    /// The binary to test [default: build the workspace's, in release mode]
    #[arg(long, value_name = "PATH")]
    ascribe: Option<PathBuf>,
    /// Further flags for ascribe
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Options {
    /// Finds the binary, building it if none was named.
    pub fn locate(&self) -> Result<Ascribe> {
        let binary = match &self.ascribe {
            Some(path) => path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?,
            None => build()?,
        };
        Ok(Ascribe { binary, flags: self.flags.clone() })
    }
}

/// Cargo reports where it put the binary, which honours every way of moving the target folder.
fn build() -> Result<PathBuf> {
    let messages = tool::cargo()
        .args(["build", "--release", "--bin", "ascribe", "--message-format=json-render-diagnostics", "--manifest-path"])
        .arg(tool::workspace_root().join("Cargo.toml"))
        .stderr(Stdio::inherit())
        .stdout_text()?;
    let executable = |line| Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into());
    messages.lines().rev().find_map(executable).context("cargo built no binary")
}

/// A binary, and the flags to run it with.
#[derive(Clone, Deserialize, Serialize)]
pub struct Ascribe {
    binary: PathBuf,
    /// What follows the input and output on each command line.
    pub flags: Vec<String>,
}

impl Ascribe {
    /// The same binary with further flags.
    pub fn with(&self, flags: &[&str]) -> Ascribe {
        let flags = self.flags.iter().cloned().chain(flags.iter().map(|flag| flag.to_string())).collect();
        Ascribe { binary: self.binary.clone(), flags }
    }

    /// `ascribe opt` or `ascribe instrument`.
    pub fn command(&self, subcommand: &str, input: &Path, output: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg(subcommand).arg(input).arg("-o").arg(output).args(&self.flags);
        command
    }

    /// The attributes and rewrites that `--skip` accepts.
    pub fn skippable_names(&self) -> Result<Vec<String>> {
        let names = skippable_names(&Command::new(&self.binary).arg("list").stdout_text()?);
        anyhow::ensure!(!names.is_empty(), "`ascribe list` names no attribute or rewrite");
        Ok(names)
    }
}

fn skippable_names(listing: &str) -> Vec<String> {
    let (mut names, mut heading) = (Vec::new(), "");
    for line in listing.lines().filter(|line| !line.trim().is_empty()) {
        match line.strip_prefix("  ") {
            None => heading = line.trim_end(),
            Some(entry) if matches!(heading, "Attributes:" | "Rewrites:") && !entry.starts_with(' ') => {
                names.extend(entry.split_whitespace().next().map(str::to_owned));
            }
            Some(_) => {}
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strategies_and_continuation_lines_are_not_skippable() {
        let listing = "Attributes:\n  nonnull  Never\n    null\n\nStrategies:\n  wto  Order\nRewrites:\n  privatize\n";
        assert_eq!(skippable_names(listing), ["nonnull", "privatize"]);
    }
}
