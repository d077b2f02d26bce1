//! `check` on small C and C++ programs, whose claims are model-labelled and confirmed by running them.

mod common;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use ascribe::{Claims, Module, Verdict};

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/claims")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The kind of each call whose claim is false at least once.
fn refuted(file: &str) -> Vec<String> {
    let directory = tempfile::tempdir().unwrap();
    let program = directory.path().join("program");
    run(Command::new("clang-22").args([file, "runtime.c", "-lstdc++", "-o"]).arg(&program));
    let report = String::from_utf8(run(&mut Command::new(program))).unwrap();
    report.lines().collect::<BTreeSet<_>>().iter().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

/// How many of the true claims are proved, and how many there are.
fn proved(file: &str) -> (usize, usize) {
    let mut module =
        Module::parse(&run(Command::new("clang-22").args([file, "-g", "-c", "-emit-llvm", "-o-"])), file).unwrap();
    module.analyze_optnone();
    module.internalize().unwrap();
    module.promote_allocas().unwrap();
    let claims = Claims::new().assert("holds").assert("broken").distinct("apart").distinct("meet");
    let findings = common::all().deep(true).judge(&module, &claims).unwrap().findings;
    let (true_ones, false_ones): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| matches!(finding.callee.as_deref(), Some("@holds" | "@apart")));

    let refuted = refuted(file);
    assert!(
        refuted.iter().all(|kind| kind == "broken" || kind == "meet") && refuted.len() == false_ones.len(),
        "{refuted:?}"
    );
    false_ones.iter().for_each(|finding| assert!(finding.verdict.needs_attention(), "{finding:?}"));
    true_ones
        .iter()
        .for_each(|finding| assert!(matches!(finding.verdict, Verdict::Proved | Verdict::Unknown), "{finding:?}"));
    let counts = (true_ones.iter().filter(|finding| finding.verdict == Verdict::Proved).count(), true_ones.len());
    println!("{file}: {} of {} true claims proved", counts.0, counts.1);
    counts
}

#[test]
#[ignore = "needs clang-22"]
fn most_assertions_are_proved_and_no_verdict_is_wrong() {
    let (proved, all) = proved("values.c");
    assert!(proved * 100 >= all * 90, "{proved} of {all}");
}

#[test]
#[ignore = "needs clang-22"]
fn most_pointers_are_told_apart_and_no_verdict_is_wrong() {
    let [c, cpp] = ["pointers.c", "classes.cpp"].map(proved);
    assert!((c.0 + cpp.0) * 100 >= (c.1 + cpp.1) * 90, "{c:?} and {cpp:?}");
}
