//! Runs each example as its first lines say to.

mod common;

use std::process::Command;

fn example(name: &str, arguments: &str) -> String {
    example_ending(0, name, arguments)
}

fn example_ending(status: i32, name: &str, arguments: &str) -> String {
    let output = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["run", "--quiet", "--example", name, "--"])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_demo_loses_its_panic() {
    let output = common::optimize(&common::all(), include_str!("../examples/demo.ll"));
    assert!(!output.contains("call void @panic"), "{output}");
    let run = common::function(&output, "run");
    assert!(["nounwind", "memory(argmem: write)", "ret i1 false"].iter().all(|fact| run.contains(fact)), "{run}");
}

#[test]
fn congruence_removes_a_branch_that_the_built_in_attributes_keep() {
    let rings =
        |flags| example("congruence", &format!("opt -S examples/congruence.ll {flags}")).contains("call void @alarm");
    assert!(rings("--skip congruence"));
    assert!(!rings("--check"));
}

#[test]
fn congruence_is_shown_and_explained() {
    assert!(example("congruence", "list").contains("congruence"));
    assert!(example("congruence", "show examples/congruence.ll").contains(" congruence(1)"));
    let explanation = example("congruence", "explain examples/congruence.ll @advance:%next congruence");
    assert!(explanation.contains("It is a sum that does not wrap"), "{explanation}");
}

#[test]
fn the_tutorial_shows_the_example_and_its_input() {
    let (tutorial, source) = (include_str!("../docs/tutorial.md"), include_str!("../examples/congruence.rs"));
    assert!(source.lines().count() < 50);
    assert!(tutorial.contains(source.split_once("\n\n").unwrap().1));
    assert!(tutorial.contains(include_str!("../examples/congruence.ll")));
}

#[test]
fn taint_names_the_one_tainted_sink_and_its_source() {
    assert_eq!(example("taint", "examples/taint.ll"), "serve.c:2:37: `system` may receive input from serve.c:4:18\n");
}

#[test]
fn live_variables_go_round_the_loop() {
    let output = example("live_variables", "examples/counter.ll");
    let sets: Vec<_> = output.lines().map(|line| &line[1..line.find('}').unwrap()]).collect();
    let expected = ["%out", "%out", "%out, %i", "%out, %i, %more", "%out, %i", "%out, %i", "%out, %next", "%i"];
    assert_eq!(sets, expected, "{output}");
}

#[test]
fn widening_bounds_a_counter_to_a_billion() {
    let output = example("widening", "show --check --only upper-bound examples/counter.ll");
    let phi = output.lines().find(|line| line.contains("%i = phi")).unwrap();
    assert!(phi.contains(&format!("AtMost({})", (1 << 30) - 1)), "{output}");
}

#[test]
fn a_strategy_plugs_in() {
    assert!(example("strategy", "list").contains("shuttle"));
    let optimized = |name| example("strategy", &format!("opt -S --check --strategy {name} examples/demo.ll"));
    assert_eq!(optimized("shuttle"), optimized("worklist"));
    assert!(example("strategy", "compare examples/demo.ll").contains("shuttle"));
}

#[test]
fn congruence_follows_a_struct_the_heap_an_overwritten_variable_and_a_shared_function() {
    let rings = |flags| {
        example("congruence", &format!("opt -S examples/congruence_deep.ll {flags}")).contains("call void @alarm")
    };
    assert_eq!(["--check", "--deep --skip congruence", "--deep --check"].map(rings), [true, true, false]);
}

#[test]
fn taint_follows_buffers_and_the_heap() {
    assert_eq!(example("taint", "examples/taint_buffers.ll"), "@run_tainted: `system` may receive input from @serve\n");
}

#[test]
fn use_after_free_reports_each_stale_access_with_its_free() {
    let report = example_ending(1, "use_after_free", "check --deep examples/use_after_free.ll");
    let lines: Vec<_> = report.lines().collect();
    assert!(
        matches!(lines[..], [access, free, moved, _]
            if access.contains("in @stale") && free.contains("freed here, in @finish") && moved.contains("in @moved")),
        "{report}"
    );
}

#[test]
fn linear_constants_give_each_caller_its_own_result() {
    let output = example("linear_constants", "show --only linear-constants examples/linear_constants.ll");
    let sum = output.lines().find(|line| line.contains("%sum = add")).unwrap();
    assert!(sum.contains(": 7") && sum.contains(": 11"), "{output}");
}

#[test]
fn octagons_prove_a_sum_under_either_widening() {
    let is_proved =
        |flags| example("octagons", &format!("opt -S --check examples/octagons.ll {flags}")).contains("ret i32 100");
    assert_eq!(["--deep --skip octagons", "--narrowing 0", "--classic-widening 1"].map(is_proved), [false, true, true]);
}

#[test]
fn andersen_finds_a_callback_and_what_it_fetches() {
    assert_eq!(
        example("andersen", "examples/andersen.ll"),
        "@second:%held -> @item+0\n@run:%callback -> @second+0\n@run:%fetched -> @item+0\n"
    );
}
