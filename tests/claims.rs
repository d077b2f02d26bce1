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
    assert!(proved * 100 >= all * 95, "{proved} of {all}");
}

#[test]
#[ignore = "needs clang-22"]
fn most_pointers_are_told_apart_and_no_verdict_is_wrong() {
    let [c, cpp] = ["pointers.c", "classes.cpp"].map(proved);
    assert!((c.0 + cpp.0) * 100 >= (c.1 + cpp.1) * 90, "{c:?} and {cpp:?}");
}

/// The verdicts on a claim in a loop that counts to `rounds`, and on one about the sum that it leaves.
fn on_a_sum(rounds: u32, never: u32, total: u32, deep: bool) -> Vec<Verdict> {
    let source = format!(
        "declare void @holds(i1)
        define void @add_up() {{
        entry:
          br label %round
        round:
          %i = phi i32 [ 0, %entry ], [ %next, %round ]
          %sum = phi i32 [ 0, %entry ], [ %more, %round ]
          %next = add i32 %i, 1
          %more = add i32 %sum, %next
          %differs = icmp ne i32 %more, {never}
          call void @holds(i1 %differs)
          %goes_on = icmp ult i32 %next, {rounds}
          br i1 %goes_on, label %round, label %done
        done:
          %is_total = icmp eq i32 %more, {total}
          call void @holds(i1 %is_total)
          ret void
        }}"
    );
    let report = common::all().deep(deep).judge(&common::parse(&source), &Claims::new().assert("holds")).unwrap();
    report.findings.iter().map(|finding| finding.verdict).collect()
}

#[test]
fn each_round_of_a_short_loop_is_judged() {
    use Verdict::{Fails, Proved, Unknown};
    assert_eq!(on_a_sum(4, 5, 10, true), [Proved, Proved]);
    assert_eq!(on_a_sum(4, 6, 11, true), [Unknown, Fails], "the third round gives 6");
    assert_eq!(on_a_sum(4, 5, 10, false), [Unknown, Unknown]);
    assert_eq!(on_a_sum(1000, 5050, 36, true), [Unknown, Unknown], "the rounds after those peeled count too");
}
