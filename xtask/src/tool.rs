//! Finding and running other programs.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

/// The version of LLVM that Ascribe reads and writes.
pub const LLVM: u32 = 22;

/// The root of the repository.
pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

/// The Cargo that started this program.
pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// A program on the `PATH`, or an error that names the Debian package to install.
pub fn find(program: &str, package: &str) -> Result<Command> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let path = env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file());
    path.map(Command::new).with_context(|| format!("`{program}` is missing: install the Debian package `{package}`"))
}

/// A tool of [`LLVM`], such as `opt` or `clang`.
pub fn llvm(tool: &str) -> Result<Command> {
    llvm_version(tool, LLVM)
}

/// A tool of the given version of LLVM.
pub fn llvm_version(tool: &str, version: u32) -> Result<Command> {
    let package = match tool {
        "clang" | "clang++" => format!("clang-{version}"),
        _ => format!("llvm-{version}"),
    };
    find(&format!("{tool}-{version}"), &package)
}

/// Fails with the verifier's complaint unless `module` is valid IR.
pub fn verify(module: &Path) -> Result<()> {
    llvm("opt")?.args(["-passes=verify", "-disable-output"]).arg(module).succeed().and_then(|output| {
        // Invalid debug info is only a warning to `opt`, which then drops it.
        let warnings = String::from_utf8_lossy(&output.stderr);
        ensure!(!warnings.contains("invalid debug info"), "{warnings}");
        Ok(())
    })
}

/// The files of a folder with this extension, in order.
pub fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))? {
        files.push(entry?.path());
    }
    files.retain(|path| path.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}

/// Ways to run a [`Command`] whose errors say what was run and what it said.
pub trait Run {
    /// The program and its arguments.
    fn words(&self) -> Vec<OsString>;
    /// The same command, ended after so many seconds.
    fn within(&self, seconds: u32) -> Result<Command>;
    /// Runs to the end, and fails unless the status is 0.
    fn succeed(&mut self) -> Result<Output>;

    /// What a successful run prints.
    fn stdout_text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.succeed()?.stdout).into_owned())
    }
}

impl Run for Command {
    fn words(&self) -> Vec<OsString> {
        [self.get_program()].into_iter().chain(self.get_args()).map(OsString::from).collect()
    }

    fn within(&self, seconds: u32) -> Result<Command> {
        let mut limited = find("timeout", "coreutils")?;
        limited.args(["--verbose", &seconds.to_string()]).args(self.words());
        Ok(limited)
    }

    fn succeed(&mut self) -> Result<Output> {
        const MOST_LINES: usize = 20;
        let line = self.words().join(" ".as_ref()).to_string_lossy().into_owned();
        let output = self.stdin(Stdio::null()).output().with_context(|| format!("cannot start `{line}`"))?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let complaint: Vec<_> = stderr.lines().take(MOST_LINES).collect();
        ensure!(output.status.success(), "`{line}` failed ({})\n{}", output.status, complaint.join("\n"));
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_tool_names_its_package() {
        let error = llvm_version("clang++", 1).unwrap_err();
        assert_eq!(error.to_string(), "`clang++-1` is missing: install the Debian package `clang-1`");
    }
}
