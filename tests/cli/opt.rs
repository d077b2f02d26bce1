//! `ascribe opt` and the flags that all commands share.

use ascribe_testkit::random_program;

use crate::session::{SAMPLE, Session};

const SLOT: &str =
    "define i32 @f() {\n  %slot = alloca i32\n  store i32 1, ptr %slot\n  %v = load i32, ptr %slot\n  ret i32 %v\n}";

#[test]
fn output_is_bitcode_unless_text_is_asked_for() {
    let session = Session::new();
    let (bitcode, text) = (session.run("opt sample.ll"), session.run("opt sample.ll -S"));
    assert!(bitcode.bytes().starts_with(b"BC\xc0\xde"));
    text.omits("ret i32 99");
    assert_eq!(text.errors, "");
    for (arguments, file, expected) in [("", "a.bc", &bitcode), ("", "b.ll", &text), ("-S", "c.bc", &text)] {
        assert_eq!(session.run(&format!("opt sample.ll {arguments} -o {file}")).bytes(), b"");
        assert_eq!(std::fs::read(session.path(file)).unwrap(), expected.bytes());
    }
    assert_eq!(session.run("opt sample.ll -o -").bytes(), bitcode.bytes());
}

#[test]
fn only_and_skip_choose_attributes() {
    let session = Session::new();
    session.run("opt -S sample.ll --only nounwind").prints("nounwind").prints("ret i32 99").omits("nosync");
    session.run("opt -S sample.ll --only liveness,potential-values").omits("ret i32 99").omits("nounwind");
    session.run("opt -S sample.ll --skip nounwind --skip nofree").prints("nosync").omits("nounwind").omits("nofree");
    session.run("opt -S sample.ll --only nounwind,nosync --skip nosync").prints("nounwind").omits("nosync");
    session.run("opt -S sample.ll --only=").prints("ret i32 99").omits("attributes #");
}

#[test]
fn max_potential_values_bounds_a_set() {
    let shown =
        |limit| Session::new().run(&format!("show spoiled.ll --only potential-values --max-potential-values {limit}"));
    shown(3).prints("{10, 20, 40}");
    shown(2).omits("{10, 20, 40}");
}

#[test]
fn whole_program_takes_facts_from_callers() {
    let session = Session::new();
    let source = "define i32 @same(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}
        define i32 @main() {\n  %r = call i32 @same(i32 6)\n  ret i32 %r\n}";
    session.pipe(source, "opt -S -").omits("ret i32 7");
    session.pipe(source, "opt -S - --whole-program").prints("ret i32 7");
    session.run("opt sample.ll --whole-program").fails(1, "sample.ll: defines no `main`");
}

#[test]
fn mem2reg_promotes_slots_first() {
    let session = Session::new();
    session.pipe(SLOT, "opt -S - --only nounwind").prints("alloca");
    session.pipe(SLOT, "opt -S - --only nounwind --mem2reg").omits("alloca").prints("ret i32 1");
}

#[test]
fn eager_phi_folding_moves_work_before_a_branch() {
    let source = "declare void @effect()
        define i32 @f(i1 %c, i32 %x) {
        entry:
          br i1 %c, label %side, label %join
        side:
          call void @effect()
          br label %join
        join:
          %p = phi i32 [ %x, %entry ], [ 5, %side ]
          %r = mul i32 %p, 3
          ret i32 %r
        }";
    let session = Session::new();
    session.pipe(source, "opt -S - --only phi-folding").prints("mul i32 %p, 3");
    session
        .pipe(source, "opt -S - --only phi-folding --eager-phi-folding")
        .prints("mul i32 %x, 3")
        .prints("[ 15, %side ]");
}

#[test]
fn input_that_is_all_optnone_gets_a_hint() {
    let (session, optnone) = (Session::new(), SLOT.replace("@f()", "@f() noinline optnone"));
    session.pipe(&optnone, "opt -S -").warns("-Xclang -disable-O0-optnone").prints("alloca");
    assert_eq!(session.pipe(optnone + SAMPLE, "opt -S -").errors, "");
}

#[test]
fn stats_has_times_and_counts() {
    let stats = Session::new().run("opt sample.ll -o /dev/null --strategy wto --stats -").json();
    assert_eq!((&stats["version"], &stats["strategy"]), (&1.into(), &"wto".into()));
    for stage in ["read", "lower", "ground", "solve", "fixpoint", "manifest", "apply", "verify", "write", "total"] {
        assert!(stats["seconds"][stage].is_f64(), "{stage}");
    }
    for count in ["cells", "instances", "firings", "rises", "facts", "edits"] {
        assert!(stats["attributes"]["potential-values"][count].as_u64().unwrap() > 0, "{count}");
    }
    let flows = stats["stages"].as_array().unwrap().iter().find(|stage| stage["derived"]["flow"].is_u64()).unwrap();
    assert!(flows["derivations"].as_array().unwrap().iter().any(|rule| rule["rows"] != 0), "{flows:#}");
}

#[test]
fn max_steps_reports_what_was_given_up() {
    let session = Session::new();
    let cut_short = session.run("opt -S sample.ll --max-steps 0 --stats stats.json");
    let stats: serde_json::Value = serde_json::from_str(&session.read("stats.json")).unwrap();
    let given_up = stats["attributes"]["liveness"]["given_up"].as_u64().unwrap();
    cut_short.warns("the budget ran out").warns(&format!("liveness {given_up},")).prints("ret i32 99");
    assert_ne!(session.run("show sample.ll --max-steps 0 --format json").json()["given_up"], 0);

    let ample = session.run("opt -S sample.ll --max-steps 1000000");
    assert_eq!((ample.text(), &ample.errors[..]), (session.run("opt -S sample.ll").text(), ""));
}

#[test]
fn strategies_threads_and_checking_do_not_change_a_byte() {
    let session = Session::new();
    session.write("random.ll", random_program(1));
    for command in ["opt random.ll", "show sample.ll --format html"] {
        let expected = session.run(&format!("{command} --threads 1 --check"));
        for strategy in ascribe::framework::strategy::built_in() {
            for threads in [1, 3] {
                let arguments = format!("{command} --strategy {} --threads {threads}", strategy.name());
                assert!(session.run(&arguments).bytes() == expected.bytes(), "{arguments}");
            }
        }
    }
}
