//! Modules that say what must become of them. Their verdicts are model-labelled from the LangRef.
//!
//! | Folder, with its subfolders | Its modules | Their `; CHECK` lines hold |
//! |---|---|---|
//! | `tests/traps` | a tempting deduction is wrong | always |
//! | `tests/deductions` | a deduction must be made | under `--deep`, with nothing skipped |
//!
//! A module that defines `main` must always return 0, as it is and after `-O2`. An `; ARGS:` line adds flags of
//! `ascribe opt`. An `; ABOUT:` line names a rewrite without which the `; CHECK` lines say nothing.

mod common;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use ascribe::Ascribe;
use ascribe::framework::strategy;
use common::{all, check_patterns, parse, run, without};

struct Case {
    path: PathBuf,
    source: String,
    /// The outputs that have been run.
    seen: HashSet<String>,
}

fn cases(folder: &str) -> Vec<Case> {
    let (mut pending, mut found) = (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "ll") {
            found.push(Case { source: fs::read_to_string(&path).unwrap(), path, seen: HashSet::new() });
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found
}

impl Case {
    fn optimize(&self, mut ascribe: Ascribe) -> String {
        let mut module = parse(&self.source);
        let lines = self.source.lines().filter_map(|line| line.strip_prefix("; ARGS:"));
        let mut flags = lines.flat_map(str::split_whitespace);
        while let Some(flag) = flags.next() {
            let mut value = || flags.next().expect("the flag takes a value");
            match flag {
                "--whole-program" => module.internalize().unwrap(),
                "--mem2reg" => module.promote_allocas().unwrap(),
                "--deep" => ascribe = ascribe.deep(true),
                "--typed-calls" => ascribe = ascribe.typed_calls(true),
                "--eager-phi-folding" => ascribe = ascribe.eager_phi_folding(true),
                "--max-potential-values" => ascribe = ascribe.max_potential_values(value().parse().unwrap()),
                "--skip" => ascribe = ascribe.skip(value().split(',')).unwrap(),
                _ => panic!("{}: unknown flag {flag}", self.path.display()),
            }
        }
        ascribe.optimize(&mut module).unwrap_or_else(|error| panic!("{}: {error}", self.path.display()));
        String::from_utf8(module.to_text()).unwrap()
    }

    fn expect_patterns(&self, output: &str, how: &str) {
        if let Err(failure) = check_patterns(&self.source, output) {
            panic!("{}, {how}: {failure}\n{output}", self.path.display());
        }
    }

    /// Runs an output that has not been run yet after `-O2` and, if asked, as it is.
    fn expect_success(&mut self, output: &str, how: &str, also_as_it_is: bool) {
        if self.source.contains(" @main(") && self.seen.insert(output.to_owned()) {
            let path = self.path.display();
            assert!(run(output, true).status.success(), "{path}, {how}, after -O2:\n{output}");
            assert!(!also_as_it_is || run(output, false).status.success(), "{path}, {how}:\n{output}");
        }
    }
}

/// `TRAP=text cargo test --test traps` takes only the modules whose path contains the text.
fn chosen(folder: &str) -> Vec<Case> {
    let text = std::env::var("TRAP").unwrap_or_default();
    cases(folder).into_iter().filter(|case| case.path.to_string_lossy().contains(&text)).collect()
}

#[test]
fn every_trap_holds_with_and_without_deep() {
    assert!(cases("tests/traps").len() > 50);
    for mut trap in chosen("tests/traps") {
        for (deep, how) in [(false, "by default"), (true, "with --deep")] {
            let output = trap.optimize(all().deep(deep));
            trap.expect_patterns(&output, how);
            trap.expect_success(&output, how, true);
        }
    }
}

/// Each name is skipped on every trap: on one in eight under `--deep`, on the others without.
#[test]
fn every_trap_holds_with_each_name_skipped() {
    for mut trap in chosen("tests/traps") {
        for (turn, name) in (trap.source.len()..).zip(all().names()) {
            let deep = turn % 8 == 0;
            let (output, how) = (trap.optimize(without(name).deep(deep)), format!("skipping {name}, deep: {deep}"));
            if !trap.source.lines().any(|line| line.strip_prefix("; ABOUT: ") == Some(name)) {
                trap.expect_patterns(&output, &how);
            }
            trap.expect_success(&output, &how, false);
        }
    }
}

#[test]
fn every_deduction_is_made_under_deep() {
    for mut case in chosen("tests/deductions") {
        let output = case.optimize(all().deep(true));
        case.expect_patterns(&output, "with --deep");
        case.expect_success(&output, "with --deep", true);
        case.expect_success(&case.optimize(all()), "by default", true);
    }
}

/// Each case takes every strategy, a third of them under `--deep`.
#[test]
fn every_strategy_writes_the_same() {
    for case in chosen("tests/traps").into_iter().chain(chosen("tests/deductions")) {
        let expected = [false, true].map(|deep| case.optimize(all().deep(deep)));
        for (turn, strategy) in (case.source.len()..).zip(strategy::built_in()) {
            let deep = turn % 3 == 0;
            let output = case.optimize(all().deep(deep).strategy(strategy.name()).unwrap());
            assert_eq!(output, expected[usize::from(deep)], "{}, {}", case.path.display(), strategy.name());
        }
    }
}
