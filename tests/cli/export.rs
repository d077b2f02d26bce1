//! `ascribe export`.

use std::collections::BTreeSet;

use regex::Regex;

use crate::session::Session;

#[test]
fn facts_and_results_go_by_name() {
    let session = Session::new();
    session.run("export deep.ll --deep -o out/facts").bytes();
    let has = |file: &str, line: &str| {
        let text = session.read(&format!("out/facts/{file}.facts"));
        assert!(text.lines().any(|found| found == line), "no `{line}` in:\n{text}");
    };
    has("function", "@twice");
    has("values", "@twice:%n\t{1, 50}");
    has("points_to", "@memory:%p\t{@memory:%pair+4}");
    has("live", "@contexts, entry\ttrue");
    has("may_unwind", "@contexts\tfalse");
    has("gap", "signed @ordered:%a - signed @ordered:%a\tat most 0");
    has("flow", "@twice:ret\t@twice:%double\t@twice, entry");
}

#[test]
fn every_file_is_a_table_without_ids() {
    let (session, id) = (Session::new(), Regex::new(r"(^|[\t{(\[ ])[vfbecsp]\d+\b").unwrap());
    for input in ["deep.ll", "names.ll"] {
        session.run(&format!("export {input} --deep -o out")).bytes();
        let files: Vec<_> = std::fs::read_dir(session.path("out")).unwrap().map(|file| file.unwrap().path()).collect();
        assert!(files.len() > 100);
        for path in files {
            let text = std::fs::read_to_string(&path).unwrap();
            let widths: BTreeSet<_> = text.lines().map(|line| line.split('\t').count()).collect();
            assert!(widths.len() <= 1 && !text.lines().any(|line| id.is_match(line)), "{path:?}:\n{text}");
        }
    }
    assert!(session.read("out/function.facts").contains("@\"line\\0Abreak\\FF\"\n"));
}

#[test]
fn instructions_with_one_text_stay_apart() {
    let session = Session::new();
    session.run("export deep.ll -o out").bytes();
    let instructions = session.read("out/instruction.facts");
    let stores: Vec<_> = instructions.lines().filter_map(|line| line.split('\t').next()).collect();
    let name = "@memory:`store i32 7, ptr %tail, align 4`";
    assert!(stores.contains(&name) && stores.contains(&&*format!("{name} #2")), "{instructions}");
}

#[test]
fn the_output_has_to_be_a_folder() {
    let session = Session::new();
    session.run("export sample.ll -o -").fails(2, "a folder");
    session.run("export sample.ll -o names.ll").fails(1, "names.ll");
    session.run("export missing.ll -o out").fails(1, "missing.ll");
    assert!(!session.path("out").exists());
}
