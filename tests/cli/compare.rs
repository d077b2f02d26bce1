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

#[test]
fn every_run_is_a_sample_and_plain_rules_and_set_up_are_counted() {
    let report = Session::new().run("compare deep.ll --only points-to --strategies wto --runs 3 --format json").json();
    let figures = &report["inputs"][0]["strategies"][0];
    let mut times: Vec<_> = figures["samples"].as_array().unwrap().iter().map(|run| &run["cpu_seconds"]).collect();
    times.sort_by(|a, b| a.as_f64().unwrap().total_cmp(&b.as_f64().unwrap()));
    let spread = &figures["summary"]["cpu_seconds"];
    assert_eq!(times, [&spread["min"], &spread["median"], &spread["max"]]);
    let own = &figures["attributes"]["support"];
    for figure in [&own["rows"], &own["derive_seconds"], &figures["setup_seconds"], &figures["total"]["heap_bytes"]] {
        assert!(figure.as_f64().unwrap() > 0.0, "{figures:#}");
    }
    assert!(figures["stages"].as_array().unwrap().iter().any(|stage| stage["waves"] != 0));
}

#[test]
fn csv_has_a_row_for_each_run() {
    let session = Session::new();
    session.write("a,\"b.ll", SAMPLE);
    let outcome = session.run("compare a,\"b.ll --strategies wto,demand --runs 2 --format csv");
    let (heading, rows) = outcome.text().split_once('\n').unwrap();
    assert!(heading.starts_with("input,setting,strategy,run,seconds,cpu_seconds,"));
    let rows: Vec<Vec<_>> =
        rows.lines().map(|row| row.strip_prefix(r#""a,""b.ll","#).unwrap().split(',').collect()).collect();
    let runs: Vec<_> = rows.iter().map(|row| row[1..3].join(" ")).collect();
    assert_eq!(runs, ["wto 1", "wto 2", "demand 1", "demand 2"]);
    assert!(rows.iter().all(|row| row.len() + 1 == heading.split(',').count() && !row.contains(&"")), "{rows:?}");
}

#[test]
fn settings_are_held_against_the_first() {
    let session = Session::new();
    let precision = |settings: &str, attribute: &str| {
        let report = session.run(&format!("compare deep.ll {settings} --format json")).json();
        assert_eq!((strategies(&report, 0), &report["agree"]), (vec!["worklist"; 2], &true.into()));
        let counts = &report["inputs"][0]["strategies"][1]["attributes"][attribute]["precision"];
        ["more", "less"].map(|side| counts[side].as_u64().unwrap())
    };
    let [more, less] = precision("--deep --settings contexts=none,contexts=call-strings:1", "potential-values");
    assert!(more > 0 && less == 0);
    assert_eq!(precision("--settings deep+contexts=adaptive,deep+contexts=none", "potential-values"), [0, more]);
    let [more, less] = precision("--settings classic-widening=0,classic-widening=0+narrowing=2", "range");
    assert!(more > 0 && less == 0);
    session.run("compare deep.ll --settings default,narrowing=2").prints("more precise").prints("(set-up)");
}

#[test]
fn a_bad_setting_is_reported() {
    let session = Session::new();
    session.run("compare sample.ll --settings narowing=1").fails(2, "did you mean `narrowing`");
    session.run("compare sample.ll --settings narrowing=x").fails(2, "in the setting `narrowing=x`: invalid value");
    session.run("compare sample.ll --settings contexts=none").fails(2, "--deep");
    session.run("show sample.ll --deep --contexts some").fails(2, "call-strings:K");
}
