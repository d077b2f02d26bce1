//! `ascribe check`, and the findings of attributes.

use ascribe::prelude::*;
use ascribe::{Claims, Verdict};
use serde_json::{Value, json};

use crate::common::{all, parse};
use crate::session::{Outcome, Session};

const CLAIMS: &str = include_str!("claims.ll");
const NAMES: &str = "--assert expect --assert loose --assert nested --distinct apart";

/// As `clang -O0 -g` makes it.
const UNOPTIMISED: &str = r#"declare void @expect(i32)
define void @f(i32 %x) noinline optnone !dbg !3 {
  %slot = alloca i32
  store i32 0, ptr %slot
  store i32 7, ptr %slot, !dbg !4
  %seven = load i32, ptr %slot
  call void @expect(i32 %seven), !dbg !5
  call void @expect(i32 %x), !dbg !6
  ret void
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "my #1.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocation(line: 3, column: 5, scope: !3)
!6 = !DILocation(line: 4, column: 5, scope: !3)"#;

#[track_caller]
fn json_with_attention(outcome: &Outcome) -> Value {
    assert_eq!((outcome.status, &outcome.errors[..]), (Some(1), ""));
    serde_json::from_slice(&outcome.output).unwrap()
}

#[test]
fn each_claim_gets_its_verdict_in_the_order_of_the_module() {
    let claims = CLAIMS.lines().filter(|line| line.starts_with("  call")).filter_map(|line| line.split_once(" ; "));
    for flags in ["", "--deep", "--check --strategy wto"] {
        let report =
            json_with_attention(&Session::new().pipe(CLAIMS, &format!("check - {NAMES} --format json {flags}")));
        let findings = report["findings"].as_array().unwrap();
        for ((call, verdict), finding) in claims.clone().zip(findings) {
            let (plain, deep) = verdict.split_once(", or with --deep ").unwrap_or((verdict, verdict));
            let verdict = if flags == "--deep" { deep } else { plain };
            assert_eq!(finding["verdict"], verdict, "{call} {flags}");
        }
        assert_eq!(findings.len(), claims.clone().count());
    }
}

#[test]
fn json_names_the_check_the_callee_the_function_and_the_source() {
    let report =
        json_with_attention(&Session::new().pipe(UNOPTIMISED, "check - --assert expect --mem2reg --format json"));
    let expected = json!({
        "check": "assert", "callee": "@expect", "function": "@f", "verdict": "proved", "trace": [],
        "source": { "file": "my #1.c", "line": 3, "column": 5 }, "message": "the argument of @expect is never zero",
    });
    assert_eq!((&report["version"], &report["findings"][0]), (&json!(1), &expected));
}

#[test]
fn text_is_a_line_for_each_finding_and_a_tally() {
    let outcome = Session::new().pipe(UNOPTIMISED, "check - --assert expect --mem2reg");
    let expected = "my #1.c:3:5: note: proved: the argument of @expect is never zero, in @f [assert]\n\
                    my #1.c:4:5: warning: unknown: the argument of @expect may be zero, in @f [assert]\n";
    assert_eq!(String::from_utf8_lossy(&outcome.output), expected);
    assert_eq!((outcome.status, &outcome.errors[..]), (Some(1), "1 proved, 1 unknown\n"));
}

#[test]
fn sarif_has_only_what_needs_attention() {
    let log =
        json_with_attention(&Session::new().pipe(UNOPTIMISED, "check - --assert expect --mem2reg --format sarif"));
    let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
    let place = json!({ "artifactLocation": { "uri": "my%20%231.c" }, "region": { "startLine": 4, "startColumn": 5 } });
    assert_eq!((&log["version"], &result["locations"][0]["physicalLocation"]), (&json!("2.1.0"), &place));
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("assert"), &json!("warning")));
}

#[test]
fn the_status_is_zero_if_all_is_proved() {
    let proved = UNOPTIMISED.replace("i32 %x), !dbg", "i32 1), !dbg");
    Session::new().pipe(proved, "check - --assert expect --mem2reg").prints("proved").omits("unknown");
}

#[test]
fn a_name_that_matches_nothing_is_pointed_out() {
    let session = Session::new();
    session.pipe(UNOPTIMISED, "check - --assert expct").warns("no function `expct`; did you mean `expect`");
    session.pipe(UNOPTIMISED, "check - --assert expect --distinct expect").fails(2, "both");
}

#[test]
fn commands_that_only_look_analyse_optnone_functions() {
    let session = Session::new();
    session.pipe(UNOPTIMISED, "show - --mem2reg").prints("@expect(i32 7)").prints("optnone");
    session.pipe(UNOPTIMISED, "explain - @f:%slot nonnull").prints("= nonnull");
    session.pipe(UNOPTIMISED, "show - --mem2reg --assert expect").prints("claims(proved)");
    session.pipe(UNOPTIMISED, "explain - @f:%x range --assert expct").warns("did you mean `expect`");
    session.pipe(UNOPTIMISED, "opt -S - --mem2reg").warns("optnone").prints("@expect(i32 %seven)");
}

rules! {
    struct Stores;
    lattice nothing(Val): bool;
}

impl AbstractAttribute for Stores {
    const NAME: &'static str = "stores";
    type Shown = nothing;

    fn findings(facts: &Facts, findings: &mut Findings) {
        let of_kind = |is: fn(Kind) -> bool| facts.instructions().filter(move |&value| is(facts.ir()[value].kind));
        let store = of_kind(|kind| matches!(kind, Kind::Store(_))).last().unwrap();
        let call = of_kind(|kind| matches!(kind, Kind::Call(_))).next().unwrap();
        let slot = facts.ir().original(facts.ir().operands(store)[1]);
        findings.warn(call, format!("this follows a store to {slot:?}")).step(store, "stored here");
    }
}

#[test]
fn an_attribute_reports_with_a_trace_and_the_module_stays_as_it_is() {
    let module = parse(UNOPTIMISED);
    let before = module.to_text();
    let report = all().with::<Stores>().judge(&module, &Claims::new().assert("expect")).unwrap();
    assert_eq!(module.to_text(), before);

    let checks: Vec<_> = report.findings.iter().map(|finding| finding.check).collect();
    assert_eq!((checks, report.findings[1].verdict), (vec!["assert", "stores", "assert"], Verdict::Unknown));
    let lines = "my #1.c:3:5: warning: unknown: this follows a store to @f:%slot, in @f [stores]\nmy #1.c:2: note: stored here, in @f\n";
    assert!(report.to_string().contains(lines), "{report}");

    let log: Value = serde_json::from_str(&report.to_sarif()).unwrap();
    let result = log["runs"][0]["results"].as_array().unwrap().iter().find(|result| result["ruleId"] == "stores");
    let flow = result.unwrap()["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    let regions: Vec<_> = flow.iter().map(|step| step["location"]["physicalLocation"]["region"].clone()).collect();
    assert_eq!(regions, [json!({ "startLine": 2 }), json!({ "startLine": 3, "startColumn": 5 })]);
}
