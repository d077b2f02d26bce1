//! `ascribe explain`.

use ascribe_testkit::Shape;
use regex::Regex;

use crate::session::Session;

/// The explanation without the rules' files and lines.
fn explain(arguments: &str) -> String {
    let outcome = Session::new().run(&format!("explain {arguments}"));
    Regex::new(r" \([a-z_/]+\.rs:\d+\)").unwrap().replace_all(outcome.text(), "").into_owned()
}

#[test]
fn a_fact_has_a_tree_of_rules_and_positions() {
    let expected = r#"values[@run:%x] = {1, 3}, by "A value flows here"
└─ values[@pick:ret] = {1, 3}, by "A value flows here"
   └─ values[@pick:%odd] = {1, 3}
      ├─ {1}, by "A value flows here" at true arm of %odd
      └─ {3}, by "A value flows here" at false arm of %odd
"#;
    assert_eq!(explain("sample.ll @run:%x potential-values"), expected);
    Session::new().run("explain sample.ll @run:%x potential-values").prints("(propagate.rs:");
}

#[test]
fn a_dead_block_leads_to_its_condition() {
    let explanation = explain("sample.ll @run:%never liveness");
    assert!(explanation.contains("does not apply\n   └─ values[@run:%two] = {false}"), "{explanation}");
}

#[test]
fn the_one_caller_that_passes_null_comes_first() {
    let explanation = explain("sample.ll @sink:%p nonnull");
    let lines: Vec<_> = explanation.lines().collect();
    assert!(lines[0].starts_with("nullness[@sink:%p] = may be null"), "{explanation}");
    assert_eq!(lines[1], r#"├─ null, by "A value flows here" at call @careless:`call void @sink(ptr null)`"#);
}

#[test]
fn the_set_that_overflowed_is_named() {
    let explanation = explain("spoiled.ll @thrice:ret potential-values --max-potential-values 2");
    assert!(explanation.contains("values[@next:%k] = any, because the set overflows with 3 inputs"), "{explanation}");
    assert!(explanation.contains("{40}, by \"A value flows here\" at call @thrice:%c"), "{explanation}");
}

#[test]
fn a_body_that_is_not_trusted_is_named() {
    assert!(
        explain("spoiled.ll @trusting:ret range")
            .ends_with("@replaceable has a body that may be replaced at link time\n")
    );
    assert!(explain("sample.ll @careful nounwind").ends_with("because @unknown is only declared here\n"));
    assert!(explain("sample.ll @sink:%p nocapture").contains("captured[@unknown:%0]"));
    assert!(explain("sample.ll @run:%n range").contains("not all its callers are known"));
}

#[test]
fn a_budget_that_ran_out_is_named() {
    assert!(explain("sample.ll @run:%x range --max-steps 0").contains("the budget may have run out"));
}

#[test]
fn debug_info_gives_source_locations() {
    assert!(
        explain("spoiled.ll @located:%odd potential-values").starts_with("values[@located:%odd] = {1, 3} (odd.c:7:12)")
    );
}

#[test]
fn a_long_chain_stays_short() {
    let session = Session::new();
    session.write("chain.ll", Shape::CallChain.generate(200));
    for (position, attribute) in [("@f199:%x", "range"), ("@f199:%mode", "potential-values")] {
        let outcome = session.run(&format!("explain chain.ll {position} {attribute}"));
        assert!(outcome.prints("…").prints("@run:").text().lines().count() < 30, "{}", outcome.text());
    }
}

#[test]
fn every_position_that_show_names_can_be_explained() {
    let session = Session::new();
    for file in ["names.ll", "spoiled.ll"] {
        let report = session.run(&format!("show {file} --format json --only potential-values,nonnull,nounwind")).json();
        for entry in report["functions"].as_array().unwrap().iter().flat_map(|f| f["positions"].as_array().unwrap()) {
            let attribute = entry["facts"].as_object().unwrap().keys().next().unwrap();
            let mut command = session.command(&format!("explain {file} --only {attribute}"));
            crate::session::Outcome::of(command.arg(entry["position"].as_str().unwrap()).arg(attribute)).prints("] = ");
        }
    }
}

#[test]
fn mistakes_get_suggestions() {
    let session = Session::new();
    let asked = |question| session.run(&format!("explain sample.ll {question}"));
    asked("@rn:%x range").fails(2, "no function `@rn`; did you mean `@run`?");
    asked("@run:%sun range").fails(2, "no position `@run:%sun`; did you mean `@run:%sum`?");
    asked("@run:%x rnge").fails(2, "did you mean `range`?");
    asked("@run:%never range").fails(2, "did you mean `liveness`?");
    asked("@run:%x range --skip range").fails(2, "`range` is switched off");
    asked("@run:%x phi-folding").fails(2, "`phi-folding` is a rewrite");
}

#[test]
fn a_fact_of_every_context_goes_on_into_the_contexts() {
    let explanation = explain("deep.ll @contexts:%small potential-values --deep");
    assert!(explanation.contains("values[@twice:%n via @contexts:%small] = {1}"), "{explanation}");
    let explanation = explain("deep.ll @memory:%found potential-values --deep");
    assert!(explanation.contains("values[memory behind @memory:%found] = {7}"), "{explanation}");
    let explanation = explain("deep.ll @again:%second range --deep");
    assert!(explanation.contains("range[refined @again:%first] = [0, 9]"), "{explanation}");
}

#[test]
fn keys_values_and_rows_go_by_name_and_rows_lead_to_facts() {
    let explanation = explain("deep.ll @memory:%p points-to --only points-to");
    assert!(explanation.contains("holds[8 bytes at @memory:%slot] = {@memory:%pair+4}"), "{explanation}");
    assert!(explanation.contains("instruction(@memory:%pair, @memory, entry), a fact"), "{explanation}");
    Session::new().run("show deep.ll --deep").prints("points to {@memory:%pair+4}").prints("calls @nothing");
}

#[test]
fn a_relation_has_its_chain_of_gaps() {
    let explanation = explain("deep.ll @ordered:%ac relations --deep");
    for gap in
        ["%a'1 - signed @ordered:%c'1] = at most -2", "%a'1 - signed @ordered:%b'1] = at most -1", "Both are one"]
    {
        assert!(explanation.contains(gap), "{explanation}");
    }
}

#[test]
fn widening_is_named_where_it_happens() {
    assert!(explain("deep.ll @count:%i range").contains("widened here from [3, 999] to [1, 999]"));
}
