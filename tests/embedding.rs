//! The library as a host compiler uses it.

mod common;

use std::sync::Barrier;
use std::time::Instant;
use std::{fs, thread};

use ascribe::analyses::effects::memory::memory;
use ascribe::analyses::effects::nounwind::may_unwind;
use ascribe::analyses::pointers::nonnull::nullness;
use ascribe::framework::{Budget, LatticeRelation};
use ascribe::ir::ValueFlags;
use ascribe::prelude::*;
use ascribe::{Analysis, Error, ir};
use ascribe_testkit::{Shape, random_program};
use common::{all, function, optimize, parse};

const DEMO: &str = include_str!("../examples/demo.ll");

fn text(module: &Module<'_>) -> String {
    String::from_utf8(module.to_text()).unwrap()
}

#[test]
fn files_readers_and_bytes_give_the_same_result_from_text_and_bitcode() {
    let (directory, expected) = (tempfile::tempdir().unwrap(), optimize(&all(), DEMO));
    let path = directory.path().join("input");
    for bytes in [DEMO.as_bytes(), &parse(DEMO).to_bitcode()] {
        fs::write(&path, bytes).unwrap();
        for module in [Module::open(&path), Module::read(bytes, "reader"), Module::parse(bytes, "bytes")] {
            let mut module = module.unwrap();
            all().optimize(&mut module).unwrap();
            assert_eq!(function(&text(&module), "run"), function(&expected, "run"));
        }
    }
}

#[test]
fn results_are_typed_and_leave_the_module_alone() {
    let mut module = parse(DEMO);
    let before = text(&module);
    let analysis = all().analyze(&mut module).unwrap();
    let at = |name| analysis.position(&module, name).unwrap();
    let numbers = |position| {
        let set = analysis.at::<values>(position).unwrap();
        Vec::from_iter(set.ints().unwrap().map(|int| int.to_u64().unwrap()))
    };

    let scale = analysis.ir().function_named("scale").unwrap();
    assert_eq!(at("@scale:%size"), Position::Argument(scale, 0));
    assert_eq!(numbers(Position::Argument(scale, 0)), [1, 3]);
    assert_eq!(numbers(Position::Returned(scale)), [8, 24]);
    assert_eq!(analysis.at::<live>(at("@scale:%fail")), Some(false));
    assert_eq!(analysis.at::<live>(at("@scale:%ok")), Some(true));
    assert_eq!(analysis.at::<may_unwind>(at("@run")), Some(false));
    assert_eq!(analysis.at::<may_unwind>(at("@panic")), Some(true));
    assert_eq!(analysis.at::<may_unwind>(at("@run:%size")), None, "a value has no such cell");
    assert!(analysis.describe(at("@scale:%size")).contains(&("potential-values", "{1, 3}".to_owned())));
    assert_eq!(text(&module), before);
}

#[test]
fn explanations_name_the_rules() {
    let mut module = parse(DEMO);
    let analysis = all().explanations(true).analyze(&mut module).unwrap();
    let position = analysis.position(&module, "@scale:%size").unwrap();
    let explanation = analysis.explain(&module, position, "potential-values").unwrap();
    assert!(explanation.contains("{1, 3}") && explanation.contains("@run:%size"), "{explanation}");
}

#[test]
fn edits_can_be_inspected_filtered_and_applied() {
    let applied = |keep: &dyn Fn(&str, &Edit) -> bool| {
        let mut module = parse(DEMO);
        let analysis = all().analyze(&mut module).unwrap();
        let lists = analysis.edits_by_attribute().into_iter();
        let kept = lists.flat_map(|(name, edits)| edits.into_iter().filter(move |edit| keep(name, edit)));
        module.apply(analysis.ir(), kept).unwrap();
        module.verify().unwrap();
        let output = text(&module);
        ["call void @panic", "nounwind", "ret i1 false"].map(|part| output.contains(part))
    };
    assert_eq!(applied(&|_, _| true), [false, true, true]);
    assert_eq!(applied(&|_, _| false), [true, false, false]);
    assert_eq!(applied(&|_, edit| matches!(edit, Edit::Add(..))), [true, true, false]);
    assert_eq!(applied(&|name, _| name == "liveness")[..2], [false, false]);
}

#[test]
fn any_subset_of_the_edits_keeps_behaviour() {
    for seed in 0..12 {
        let source = ascribe_testkit::random_program_without_exceptions(seed);
        let (mut module, mut rng) = (parse(&source), fastrand::Rng::with_seed(seed));
        let analysis = all().analyze(&mut module).unwrap();
        let kept = analysis.edits().into_iter().filter(|_| rng.bool());
        module.apply(analysis.ir(), kept).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        module.verify().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(common::run(&text(&module), true), common::run(&source, false), "seed {seed}");
    }
}

#[test]
fn edits_that_do_not_fit_change_nothing() {
    let mut module = parse(DEMO);
    let (before, analysis) = (text(&module), all().analyze(&mut module).unwrap());
    let integer = analysis.position(&module, "@scale:%size").unwrap();
    let misfit = Edit::Add(integer, Attribute::Value(ValueFlags::NONNULL));
    let refused = module.apply(analysis.ir(), analysis.edits().into_iter().chain([misfit]));
    assert!(matches!(refused, Err(ir::Error::BadEdit(_))), "{refused:?}");
    assert_eq!(text(&module), before);

    let mut other = parse(DEMO);
    assert!(matches!(other.apply(analysis.ir(), analysis.edits()), Err(ir::Error::StaleEdits)));
    module.apply(analysis.ir(), analysis.edits()).unwrap();
    assert!(matches!(module.apply(analysis.ir(), analysis.edits()), Err(ir::Error::StaleEdits)));
    assert!(matches!(analysis.position(&module, "@run"), Err(Error::Ir(ir::Error::StaleEdits))));
}

#[test]
fn bad_input_gives_typed_errors() {
    let directory = tempfile::tempdir().unwrap();
    assert!(matches!(Module::open(directory.path().join("missing.ll")), Err(ir::Error::Read { .. })));

    let failure = |bytes: &[u8]| Module::parse(bytes, "bad").unwrap_err();
    let misspelt = failure(b"define void @f() {\n  retreat void\n}");
    assert!(matches!(misspelt, ir::Error::Parse { .. }) && misspelt.to_string().contains("bad:2:3"), "{misspelt}");
    assert!(matches!(failure(&parse(DEMO).to_bitcode()[..64]), ir::Error::Parse { .. }));
    assert!(matches!(failure(b"define i8 @f() { %x = add i8 %x, 1  ret i8 %x }"), ir::Error::Invalid { .. }));
    assert!(matches!(parse(DEMO).internalize(), Err(ir::Error::NoMain { .. })));
}

#[test]
fn unknown_names_come_with_suggestions() {
    let suggested = |error: Option<Error>| match error {
        Some(Error::UnknownName { suggestions, .. }) => suggestions[0].clone(),
        other => panic!("{other:?}"),
    };
    assert_eq!(suggested(all().only(["nonull"]).err()), "nonnull");
    assert_eq!(suggested(all().strategy("seminaiv").err()), "seminaive");
    let mut module = parse(DEMO);
    let analysis = all().analyze(&mut module).unwrap();
    assert!(suggested(analysis.position(&module, "@scael").err()).contains("scale"));
}

#[test]
fn a_query_agrees_with_the_whole_solve() {
    fn compare<L: LatticeRelation>(analysis: &Analysis) -> usize {
        let (ir, cells) = (analysis.shared_ir(), analysis.cells::<L>());
        let deduced: Vec<_> = cells.iter().collect();
        let sample = deduced.iter().rev().step_by(deduced.len() / 5 + 1);
        sample.map(|&(key, whole)| assert_eq!(all().query::<L>(&ir, key).unwrap(), *whole, "{key:?}")).count()
    }
    for seed in 0..3 {
        let analysis = all().analyze(&mut parse(&random_program(seed))).unwrap();
        let compared = [compare::<values>, compare::<range>, compare::<live>, compare::<nullness>, compare::<memory>];
        assert!(compared.iter().map(|compare| compare(&analysis)).sum::<usize>() > 10, "seed {seed}");
    }
}

#[test]
fn a_query_leaves_unrelated_code_unsolved() {
    let firings = |source: &str| {
        let ir = parse(source).lower();
        let bytes = ir[ir.function_named("scale").unwrap()].returned;
        let (found, stages) = all().program().query::<values>(&all().database(&ir), bytes, &<_>::default()).unwrap();
        assert_eq!(format!("{found:?}"), "{8, 24}");
        let with_values = stages.iter().filter(|stage| stage.relations.contains(&"values"));
        with_values.flat_map(|stage| &stage.rules).map(|rule| rule.firings).sum::<u64>()
    };
    let unrelated = Shape::CallChain.generate(100).replace("@run", "@other");
    assert_eq!(firings(&format!("{unrelated}\n{DEMO}")), firings(DEMO));
}

#[test]
fn a_deadline_or_a_cancellation_gives_up_facts_and_invents_none() {
    let full = all().analyze(&mut parse(DEMO)).unwrap();
    let (mut late, cancelled) = (Budget::default(), Budget::default());
    late.deadline = Some(Instant::now());
    let switch = cancelled.cancel.clone();
    let hosts = [late, cancelled].map(|budget| all().budget(budget));
    thread::spawn(move || switch.cancel()).join().unwrap();
    for ascribe in hosts {
        let cut = ascribe.analyze(&mut parse(DEMO)).unwrap();
        assert!(cut.solution().given_up() > 0 && full.solution().is_below(cut.solution()));
        assert!(optimize(&ascribe.skip(["jump-threading"]).unwrap(), DEMO).contains("call void @panic"));
    }
}

#[test]
fn separate_modules_are_rewritten_on_separate_threads() {
    let (ascribe, sources) = (all().threads(2), [1, 2, 3, 4].map(random_program));
    let start = Barrier::new(sources.len());
    let together = thread::scope(|scope| {
        let rewrite = |source| {
            start.wait();
            optimize(&ascribe, source)
        };
        sources.each_ref().map(|source| scope.spawn(move || rewrite(source))).map(|thread| thread.join().unwrap())
    });
    assert!(together == sources.map(|source| optimize(&all(), &source)));
}

#[test]
fn a_host_sees_each_change_and_may_stop_after_any() {
    let stop_after = |limit: usize| {
        let (mut module, mut seen) = (parse(DEMO), Vec::new());
        let approve = |by, change: &ir::Proposal<'_>| {
            assert!(change.subject().is_some(), "{change}");
            seen.push(format!("{by}: {change}"));
            seen.len() <= limit
        };
        all().optimize_if(&mut module, approve).unwrap();
        (text(&module), seen)
    };
    let (whole, changes) = stop_after(usize::MAX);
    assert_eq!(whole, optimize(&all(), DEMO));
    assert!(changes.iter().any(|change| change == "nounwind: adds nounwind to @scale"), "{changes:#?}");
    assert_eq!(stop_after(0).0, text(&parse(DEMO)));
    for limit in 1..changes.len() {
        assert_eq!(stop_after(limit).1[..limit], changes[..limit]);
    }
}
