//! Modules on which a tempting deduction is wrong. Their verdicts are model-labelled from the LangRef.

mod common;

use std::collections::HashSet;
use std::fs;

use ascribe::framework::strategy;
use common::{all, check_patterns, optimize, run, without};

fn traps() -> impl Iterator<Item = (String, String)> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traps")).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap()))
}

#[test]
fn every_trap_holds_with_everything_on_and_with_each_name_skipped() {
    let choices: Vec<_> = all().names().map(|name| (name, without(name))).chain([("nothing", all())]).collect();
    assert!(traps().count() > 50);
    for (name, source) in traps() {
        let mut seen = HashSet::new();
        for (skipped, ascribe) in choices.iter().rev() {
            let output = optimize(ascribe, &source);
            if let Err(failure) = check_patterns(&source, &output) {
                panic!("{name}, skipping {skipped}: {failure}\n{output}");
            }
            if source.contains(" @main(") && seen.insert(output.clone()) {
                assert!(run(&output, true).status.success(), "{name}, skipping {skipped}, after -O2:\n{output}");
                assert!(*skipped != "nothing" || run(&output, false).status.success(), "{name}:\n{output}");
            }
        }
    }
}

#[test]
fn every_strategy_writes_the_same() {
    for (name, source) in traps() {
        let expected = optimize(&all(), &source);
        for strategy in strategy::built_in() {
            assert_eq!(
                optimize(&all().strategy(strategy.name()).unwrap(), &source),
                expected,
                "{name}, {}",
                strategy.name()
            );
        }
    }
}
