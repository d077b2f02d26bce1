//! `ascribe show`, in each format.

use regex::Regex;
use serde_json::{Value, json};

use crate::common::parse;
use crate::session::Session;

fn entry<'a>(report: &'a Value, position: &str) -> &'a Value {
    let mut all = report["functions"].as_array().unwrap().iter().flat_map(|f| f["positions"].as_array().unwrap());
    all.find(|entry| entry["position"] == position).unwrap_or_else(|| panic!("no {position} in {report}"))
}

#[test]
fn text_is_the_module_with_facts_in_comments() {
    let session = Session::new();
    let shown = session.run("show sample.ll");
    assert!(Regex::new(r"%odd = select .* ; \{1, 3\}\n").unwrap().is_match(shown.text()));
    assert!(Regex::new(r"ret i32 99 +; dead\n").unwrap().is_match(shown.text()));
    shown.prints("; never goes to %never");
    for (file, source) in [("sample.ll", session.read("sample.ll")), ("names.ll", session.read("names.ll"))] {
        let reread = parse(session.run(&format!("show {file}")).text().replace(file, "test.ll").as_str());
        assert_eq!(reread.to_text(), parse(&source).to_text());
    }
}

#[test]
fn text_has_copies_merges_and_source_locations() {
    let shown = Session::new().run("show spoiled.ll");
    shown.prints("; %n'1 = copy of %n on edge %entry -> %one, where %n eq 1: {1}");
    shown.prints("; %n'3 = merge of %n'2 from %five, %n'1 from %one: {1, 5}");
    shown.prints("; {1, 3}; at odd.c:7:12");
}

#[test]
fn one_function_is_chosen_by_any_of_its_names() {
    let session = Session::new();
    for name in ["_ZN6shapes4areaEi", "@_ZN6shapes4areaEi", "shapes::area(int)"] {
        session.run(&format!("show names.ll --function {name}")).prints("ret i32 4").omits("ret void");
    }
    session.run("show sample.ll --function pik").fails(2, "did you mean `@pick`?");
    session.run("show sample.ll --function unknown").fails(2, "@unknown is only declared here");
}

#[test]
fn json_is_versioned_and_has_each_position() {
    let report = Session::new().run("show spoiled.ll --format json --only potential-values").json();
    assert_eq!((&report["version"], &report["module"]), (&json!(1), &json!("spoiled.ll")));
    let argument = json!({
        "position": "@next:%k", "kind": "argument", "index": 0, "facts": { "potential-values": "{10, 20, 40}" },
    });
    assert_eq!(*entry(&report, "@next:%k"), argument);
    assert_eq!(entry(&report, "@located:%odd")["source"], json!({ "file": "odd.c", "line": 7, "column": 12 }));
    assert_eq!(entry(&report, "@thrice:%a")["instruction"], "%a = call i32 @next(i32 10)");
    assert_eq!(entry(&report, "@merging:%n'3")["definition"], "merge of %n'2 from %five, %n'1 from %one");
}

#[test]
fn dot_draws_control_flow_with_facts() {
    let drawn = Session::new().run("show sample.ll --format dot --function run");
    drawn.prints("digraph control_flow {").prints(r"; {1, 2, 3, 4}\l").prints(r#"[label="%never: dead\l"#);
    let edges: Vec<_> = drawn.text().lines().filter(|line| line.contains(" -> b")).collect();
    assert_eq!((edges.len(), edges.iter().filter(|edge| edge.contains("dashed")).count()), (4, 1));
}

#[test]
fn dot_draws_what_a_cell_depends_on() {
    let session = Session::new();
    let drawn = session.run("show sample.ll --format dot --cell @run:%x potential-values");
    drawn.prints(r#"c0 [label="values[@run:%x] = {1, 3}\l""#).prints(r#"c1 [label="values[@pick:ret] = {1, 3}\l""#);
    drawn.prints("c1 -> r0_0").prints("r0_0 -> c0;").omits("%sum");
    session.run("show sample.ll --cell @run:%x range").fails(2, "--cell needs `--format dot`");
}

#[test]
fn hostile_names_stay_text_in_json() {
    let report = Session::new().run("show names.ll --format json").json();
    assert_eq!(report["functions"][0]["demangled"], "shapes::area(int)");
    assert_eq!(report["functions"][1]["demangled"], "core::fmt::write");
    assert_eq!(report["functions"][2]["name"], r#"@"</script><img src=x onerror=alert(1)><!--""#);
    assert_eq!(report["functions"][3]["name"], r#"@"line\0Abreak\FF""#);
    assert_eq!(report["functions"][4]["demangled"], Value::Null);
}

#[test]
fn hostile_names_stay_text_in_dot() {
    let drawn = Session::new().run("show names.ll --format dot");
    let outside_strings = Regex::new(r#""(?:[^"\\\n]|\\["\\l])*""#).unwrap().replace_all(drawn.text(), "");
    assert!(!outside_strings.contains(['"', '<', '\\']) && !outside_strings.contains("->"), "{outside_strings}");
    drawn.prints("b -> c").prints("<b>&amp;amp;");
}

#[test]
fn the_page_is_self_contained_and_hostile_names_stay_text() {
    let session = Session::new();
    session.run("show names.ll --format html -o page.html").bytes();
    let page = session.read("page.html");
    assert!(page.contains("default-src 'none'") && page.contains(r"\u003cimg src=x"));
    assert_eq!(
        (page.matches("</script").count(), page.matches("<img").count(), page.matches("<!--").count()),
        (2, 0, 0)
    );
}
