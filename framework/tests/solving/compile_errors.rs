//! A mistake in a rule gets an error, which points at it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const PREAMBLE: &str = "ascribe_framework::relations! { input(u32, u32); }
ascribe_framework::rules! { struct Other; lattice foreign(u32): bool; }
ascribe_framework::rules! { struct Block; relation pair(u32, u32); lattice flag(u32): bool;";

/// The newest build of this crate beside the test binary. Calling `rustc` on it spares a second build of everything.
fn library(directory: &Path) -> PathBuf {
    let files = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let builds = files.filter(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libascribe_framework-") && name.ends_with(".rlib")
    });
    builds.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).expect("the library is built first")
}

/// Compiles one line of rules, in which `^` marks where the error must start.
#[track_caller]
fn assert_error(rules: &str, message: &str) {
    let (scratch, test) = (tempfile::tempdir().unwrap(), env::current_exe().unwrap());
    let (source, dependencies) = (scratch.path().join("case.rs"), test.parent().unwrap());
    fs::write(&source, format!("{PREAMBLE}\n{}\n}}", rules.replace('^', ""))).unwrap();
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=short", "-Awarnings"])
        .arg(format!("--extern=ascribe_framework={}", library(dependencies).display()))
        .arg(format!("-Ldependency={}", dependencies.display()))
        .arg("--out-dir")
        .args([scratch.path(), &source])
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let place = format!("case.rs:{}:{}: error", PREAMBLE.lines().count() + 1, rules.find('^').unwrap() + 1);
    assert!(errors.lines().any(|line| line.contains(&place) && line.contains(message)), "{place}\n{errors}");
}

#[test]
fn unbound_variable() {
    assert_error("pair(a, ^c) <-- input(a, b);", "`c` is unbound");
    assert_error("pair(a, a) <-- input(a, _), !input(^b, a);", "`b` is unbound");
    assert_error("pair(a, 1 + ^c) <-- input(a, _);", "cannot find value `c`");
}

#[test]
fn wrong_arity() {
    assert_error("flag[a] := true <-- ^pair(a);", "`pair` has 2 columns, but this clause gives 1");
    assert_error("pair(a, a) <-- ^input(a, _, _);", "3 elements");
}

#[test]
fn negation_through_a_cycle() {
    assert_error("pair(a, b) <-- input(a, b), !^pair(b, a);", "negation through a cycle");
    assert_error("flag[a] := true <-- pair(a, _); pair(a, b) <-- input(a, b), ^flag[a];", "negation through a cycle");
}

#[test]
fn missing_cover() {
    assert_error("^flag[a] <-- input(a, _);", "no position of `flag` is covered");
}

#[test]
fn lattices_and_relations_mixed_up() {
    assert_error("pair(a, a) <-- ^flag(a);", "`flag` is a lattice");
    assert_error("flag[a] := true <-- input(a, _), ^pair[a];", "`pair` is a plain relation");
    assert_error("pair(a, a) <-- ^foreign(a);", "is not a plain relation");
    assert_error("flag[a] := true <-- pair(a, _), ^input[a];", "is not a lattice relation");
}

#[test]
fn a_rising_value_as_a_key() {
    assert_error("flag[a] := true <-- input(a, _), x = flag[a], flag[u32::from(*^x)];", "still being solved");
}

#[test]
fn undeclared_channel() {
    assert_error("flag.^extra[a] := true <-- input(a, _);", "declare it with `channel flag.extra;`");
}

#[test]
fn habits_from_other_languages() {
    assert_error("pair(a, b) ^:- input(a, b);", "a rule's arrow is `<--`");
    assert_error("flag[a] := true ^<- input(a, _), flag[a];", "a rule's arrow is `<--`");
    assert_error("pair(a, b) <-- input(a, b), ^a == b;", "a condition starts with `if`");
    assert_error("pair(a, b) <-- input(a, b), ^a.is_power_of_two();", "a condition starts with `if`");
    assert_error("pair(a, c) <-- input(a, b), c = ^b + 1;", "start with `let`");
}

#[test]
fn a_value_that_is_no_lattice() {
    assert_error("lattice size(u32): ^u64;", "`u64` is not a lattice");
}
