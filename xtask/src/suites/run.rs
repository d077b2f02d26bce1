//! Linking a suite's module, and running its tests.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::recipes::{Language, Suite};
use crate::tool::{self, Run};

/// Compiles `module` at a level such as `-O2`, and fails unless all tests pass. Returns their standard error. `folder` is
/// where the suite was built.
pub fn tests(suite: &Suite, folder: &Path, module: &Path, level: &str) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let (executable, is_rust) = (scratch.path().join("tests"), matches!(suite.language, Language::Rust { .. }));
    let mut clang = tool::llvm("clang++")?;
    clang.args(["-w", level]).arg(module).args(if is_rust { rust_libraries()? } else { Vec::new() });
    clang.arg("-o").arg(&executable).succeed()?;
    if let Some(resources) = suite.resources {
        let saved = folder.join(format!("{}.resources", suite.name));
        Command::new("cp").arg("-r").arg(saved).arg(scratch.path().join(resources)).succeed()?;
    }

    let mut tests = Command::new(executable).within(600)?;
    let output =
        tests.current_dir(scratch.path()).env("ASCRIBE_REPORT", "1").env("RUST_TEST_THREADS", "1").succeed()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let last = printed.trim_end().lines().next_back().unwrap_or_default();
    ensure!(last.contains(suite.summary), "the tests ended with `{last}` instead of `{}`", suite.summary);
    Ok(String::from_utf8_lossy(&output.stderr).into_owned())
}

/// The linker's arguments for the test harness, and for the shared standard library, which has an allocator.
pub fn rust_libraries() -> Result<Vec<OsString>> {
    let folder = Command::new("rustc").arg("--print=target-libdir").stdout_text()?;
    let folder = Path::new(folder.trim_end());
    let library = |(name, extension): (&str, &str)| {
        let is_it = |path: &std::path::PathBuf| path.to_string_lossy().contains(&format!("/lib{name}-"));
        let found = tool::files_in(folder, extension)?.into_iter().find(is_it);
        found.map(OsString::from).with_context(|| format!("{} has no lib{name}", folder.display()))
    };
    let libraries = [("test", "rlib"), ("getopts", "rlib"), ("std", "so"), ("compiler_builtins", "rlib")];
    libraries.into_iter().map(library).chain([Ok(format!("-Wl,-rpath,{}", folder.display()).into())]).collect()
}
