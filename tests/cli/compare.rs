//! `ascribe compare`.

use serde_json::Value;

use crate::session::{SAMPLE, Session};

fn strategies(report: &Value, input: usize) -> Vec<&str> {
    let all = report["inputs"][input]["strategies"].as_array().unwrap();
    all.iter().map(|figures| figures["strategy"].as_str().unwrap()).collect()
}

#[test]
fn every_strategy_is_measured_and_agrees() {
    let report = Session::new().run("compare sample.ll --format json").json();
    let built_in = ascribe::framework::strategy::built_in();
    assert_eq!(strategies(&report, 0), built_in.iter().map(|strategy| strategy.name()).collect::<Vec<_>>());
    assert_eq!((&report["version"], &report["agree"]), (&1.into(), &true.into()));
    for figures in report["inputs"][0]["strategies"].as_array().unwrap() {
        let attributes = figures["attributes"].as_object().unwrap();
        let firings: u64 = attributes.values().map(|cost| cost["firings"].as_u64().unwrap()).sum();
        assert!(firings > 0);
        assert_eq!(figures["total"]["firings"], firings);
        assert_eq!(figures["convergence"].as_array().unwrap().last().unwrap()["rises"], figures["total"]["rises"]);
        assert_eq!(attributes["nonnull"]["agrees"], true);
        assert!(figures["peak_bytes"].as_u64().unwrap() > 1 << 20);
    }
}

#[test]
fn standard_input_serves_every_run_and_options_reach_them() {
    let arguments = "compare - sample.ll --strategies wto,worklist --runs 2 --skip nonnull --format json";
    let report = Session::new().pipe(SAMPLE, arguments).json();
    assert_eq!(report["inputs"][0]["name"], "<stdin>");
    assert_eq!(strategies(&report, 0), ["wto", "worklist"]);
    let figures = |input: usize| &report["inputs"][input]["strategies"][1];
    assert_eq!(figures(0)["total"]["firings"], figures(1)["total"]["firings"]);
    assert_eq!(figures(0)["attributes"]["nonnull"]["firings"], 0);
}

#[test]
fn a_pipe_with_a_name_serves_every_run() {
    let session = Session::new();
    let report =
        session.shell(r#"cat sample.ll | "$0" compare /dev/stdin --strategies wto,demand --format json"#).json();
    assert_eq!((&report["inputs"][0]["name"], &report["agree"]), (&"/dev/stdin".into(), &true.into()));
    assert_ne!(report["inputs"][0]["strategies"][1]["total"]["firings"], 0);
    session.shell(r#"echo junk | "$0" compare /dev/stdin"#).fails(1, "/dev/stdin:1:1");
}

#[test]
fn the_chosen_strategy_is_the_reference() {
    let report = Session::new().run("compare sample.ll --strategies wto,demand --strategy demand --format json").json();
    assert_eq!(strategies(&report, 0), ["demand", "wto"]);
}

#[test]
fn the_page_keeps_a_file_name_as_text() {
    let session = Session::new();
    session.write("<img>.ll", SAMPLE);
    session.run("compare <img>.ll --strategies wto --format html -o page.html").bytes();
    let page = session.read("page.html");
    assert!(page.contains(r"\u003cimg>.ll") && !page.contains("<img"));
}

#[test]
fn the_table_has_attributes_and_totals_and_a_pipe_gets_no_progress() {
    let outcome = Session::new().run("compare sample.ll --strategies worklist,seminaive");
    let (attributes, totals) = outcome.text().split_once("sample.ll, in total").unwrap();
    assert!(attributes.contains("potential-values"), "{attributes}");
    assert_eq!(totals.matches("agrees").count(), 2, "{totals}");
    assert_eq!(outcome.errors, "");
}

#[test]
fn a_budget_is_no_disagreement() {
    let report = Session::new().run("compare sample.ll --strategies worklist,wto --max-steps 5 --format json").json();
    assert_eq!(report["inputs"][0]["strategies"][1]["total"]["agrees"], Value::Null);
}

#[test]
fn mistakes_are_reported() {
    let session = Session::new();
    session.run("compare sample.ll --strategies worklst").fails(2, "did you mean `worklist`");
    session.run("compare missing.ll").fails(1, "error: missing.ll: No such file");
}
