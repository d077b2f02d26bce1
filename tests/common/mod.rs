//! What the end-to-end tests share. Every solve here is watched and rechecked, and every output verified.

#![allow(dead_code, reason = "each test binary uses its own part")]

mod patterns;

use std::process::{Command, Output};

use ascribe::{Ascribe, Module};
pub use patterns::check_patterns;

/// Everything switched on.
pub fn all() -> Ascribe {
    Ascribe::new().threads(1).check(true)
}

/// Only the attributes and rewrites in a comma-separated list.
pub fn only(names: &str) -> Ascribe {
    all().only(names.split(',')).unwrap()
}

/// All but those in a comma-separated list.
pub fn without(names: &str) -> Ascribe {
    all().skip(names.split(',')).unwrap()
}

pub fn parse(source: &str) -> Module<'static> {
    Module::parse(source.as_bytes(), "test.ll").unwrap_or_else(|error| panic!("{error}"))
}

/// The rewritten module as text.
pub fn optimize(ascribe: &Ascribe, source: &str) -> String {
    let mut module = parse(source);
    ascribe.optimize(&mut module).unwrap_or_else(|error| panic!("{error}"));
    String::from_utf8(module.to_text()).unwrap()
}

/// One function of a printed module, with the `; Function Attrs:` line above it.
pub fn function<'a>(module: &'a str, name: &str) -> &'a str {
    let is_head = |line: &str| line.starts_with("define ") && line.contains(&format!(" @{name}("));
    let head = module.lines().find(|line| is_head(line)).unwrap_or_else(|| panic!("no @{name} in:\n{module}"));
    let start = module[..module.find(head).unwrap()].rfind("\n\n").map_or(0, |blank| blank + 2);
    &module[start..start + module[start..].find("\n}").unwrap() + 2]
}

/// Optimises `source` and checks the result against the `; CHECK` lines in it. If it defines `main`, that must end in
/// the same way before and after.
#[track_caller]
pub fn check(ascribe: &Ascribe, source: &str) {
    let output = optimize(ascribe, source);
    if let Err(failure) = check_patterns(source, &output) {
        panic!("{failure}\n\n{output}");
    }
    if source.contains(" @main(") {
        assert_eq!(run(&output, false), run(source, false), "behaviour changed:\n{output}");
    }
}

/// Compiles a program, after LLVM's `-O2` if `optimised`, and runs it.
pub fn run(source: &str, optimised: bool) -> Output {
    let (program, _directory) = link(source, optimised);
    Command::new("timeout").arg("20").arg(program).output().unwrap()
}

/// The executable that `cc` links, and the directory that it lasts as long as.
pub fn link(source: &str, optimised: bool) -> (std::path::PathBuf, tempfile::TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let (object, program) = (directory.path().join("program.o"), directory.path().join("program"));
    std::fs::write(&object, parse(source).into_object(optimised).unwrap()).unwrap();
    let linked = Command::new("cc").arg(&object).arg("-lm").arg("-o").arg(&program).output().unwrap();
    assert!(linked.status.success(), "{}", String::from_utf8_lossy(&linked.stderr));
    (program, directory)
}

/// The `ascribe` binary.
pub fn command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_ascribe"))
}
