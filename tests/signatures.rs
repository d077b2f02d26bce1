//! `dead-arguments` and `privatize`.

mod common;

use ascribe::ir::Edit;
use common::{all, check, function, only, optimize, parse, run};

/// The line that starts a function's definition.
fn head(module: &str, name: &str) -> String {
    function(module, name).lines().find(|line| line.starts_with("define")).unwrap().to_owned()
}

/// The types of a function's parameters.
fn parameters(module: &str, name: &str) -> Vec<String> {
    let mut module = parse(module);
    let ir = module.lower();
    ir[ir.function_named(name).unwrap()].parameters().map(|value| format!("{:?}", ir[value].ty)).collect()
}

#[track_caller]
fn keeps_signatures(source: &str, names: &[&str]) {
    for ascribe in [only("dead-arguments,privatize"), all()] {
        let output = optimize(&ascribe, source);
        names.iter().for_each(|name| assert_eq!(parameters(&output, name), parameters(source, name), "{output}"));
    }
}

const CHAIN: &str = "
@input = global i32 5
@sink = global i32 0

define i32 @main() {
  %n = load volatile i32, ptr @input
  %idle = udiv i32 100, %n
  %ignored = call i32 @outer(i32 %idle, i32 %n)
  %seen = load volatile i32, ptr @sink
  ret i32 %seen
}
define internal i32 @outer(i32 %idle, i32 %n) {
  %more = udiv i32 7, %idle
  %r = call i32 @count(i32 %n, i32 %more)
  ret i32 %r
}
define internal i32 @count(i32 %n, i32 %carried) {
  %old = load volatile i32, ptr @sink
  %new = add i32 %old, %n
  store volatile i32 %new, ptr @sink
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %again
again:
  %less = sub i32 %n, 1
  %next = mul i32 %carried, 3
  %r = call i32 @count(i32 %less, i32 %next)
  ret i32 %r
out:
  ret i32 %carried
}
; CHECK-NOT: udiv
; CHECK: define internal void @outer(i32 %n)
; CHECK-NOT: udiv
; CHECK: define internal void @count(i32 %n)
; CHECK-NOT: mul";

#[test]
fn what_only_goes_round_recursion_or_to_other_dead_positions_goes() {
    check(&only("dead-arguments"), CHAIN);
    check(&all(), CHAIN);
}

#[test]
fn a_used_result_keeps_the_arguments_that_it_comes_from() {
    let source = CHAIN.replace("ret i32 %seen", "ret i32 %ignored");
    keeps_signatures(&source, &["outer", "count"]);
    assert!(head(&optimize(&all(), &source), "count").contains("i32 @count("));
}

#[test]
fn arguments_and_results_that_became_constants_go() {
    check(
        &all(),
        "@sink = global i32 0
        define i32 @main() {
          %r = call noundef range(i32 0, 9) i32 @set(i32 noundef returned 4), !range !0
          ret i32 %r
        }
        define internal noundef i32 @set(i32 returned %x) {
          store volatile i32 %x, ptr @sink
          ret i32 %x
        }
        !0 = !{i32 0, i32 9}
        ; CHECK: call void @set(){{$}}
        ; CHECK-NEXT: ret i32 4
        ; CHECK: define internal void @set()
        ; CHECK-NEXT: store volatile i32 4",
    );
}

#[test]
fn signatures_that_others_rely_on_stay() {
    keeps_signatures(
        r#"declare void @effect()
        declare void @keep(ptr)
        define void @visible(i32 %x) { call void @effect() ret void }
        define internal void @taken(i32 %x) { call void @effect() ret void }
        define internal void @variadic(i32 %x, ...) { call void @effect() ret void }
        define internal void @miscalled(i32 %x) { call void @effect() ret void }
        define internal void @jumped_to(i32 %x) { call void @effect() ret void }
        define internal void @jumps(i32 %x) { musttail call void @jumped_to(i32 1) ret void }
        define internal void @from_optnone(i32 %x) { call void @effect() ret void }
        define internal void @bare(i32 %x) naked { call void asm sideeffect "ret", ""() unreachable }
        define internal void @nested(ptr nest %x) { call void @effect() ret void }
        define internal void @in_memory(i32 %y, ptr inalloca(i32) %x) { call void @effect() ret void }
        define internal ghccc void @registers(i64 %x) { call void @effect() ret void }
        define internal void @bundled(i32 %x) { call void @effect() ret void }
        define void @plain(i32 %v) noinline optnone { call void @from_optnone(i32 %v) ret void }
        define void @caller(i32 %v, i64 %w, ptr %p, i32 %which) {
          %memory = alloca inalloca i32
          call void @in_memory(i32 %v, ptr inalloca(i32) %memory)
          call void @keep(ptr @taken)
          call void (i32, ...) @variadic(i32 %v, i32 2)
          call void @miscalled(i64 %w)
          call void @jumps(i32 %v)
          call void @nested(ptr nest %p)
          call ghccc void @registers(i64 %w)
          call void @bundled(i32 %v) [ "deopt"(i32 1) ]
          call void @bare(i32 %v)
          ret void
        }"#,
        &[
            "visible",
            "taken",
            "variadic",
            "miscalled",
            "jumped_to",
            "jumps",
            "from_optnone",
            "bare",
            "nested",
            "in_memory",
            "registers",
            "bundled",
        ],
    );
}

#[test]
fn a_rebuilt_function_and_its_calls_keep_their_properties() {
    check(
        &only("dead-arguments"),
        r#"$work = comdat any
        declare void @effect(i8)
        declare i32 @__CxxFrameHandler3(...)
        define void @caller(i8 %v) personality ptr @__CxxFrameHandler3 {
          %a = tail call fastcc i32 @work(i64 1, i8 signext %v) cold, !annotation !0
          %b = invoke fastcc i32 @work(i64 2, i8 signext %v) to label %out unwind label %clean
        clean:
          %pad = cleanuppad within none []
          %c = call fastcc i32 @work(i64 3, i8 signext %v) [ "funclet"(token %pad) ]
          cleanupret from %pad unwind to caller
        out:
          ret void
        }
        define internal fastcc zeroext i32 @work(i64 %idle, i8 signext %used) unnamed_addr noinline comdat align 32
            gc "shadow-stack" prefix i32 7 personality ptr @__CxxFrameHandler3 !annotation !0 {
        start:
          call void @effect(i8 %used)
          ret i32 0
        }
        !0 = !{!"note"}
        ; CHECK: tail call fastcc void @work(i8 signext %v) #{{\d}}, !annotation
        ; CHECK: invoke fastcc void @work(i8 signext %v)
        ; CHECK-NEXT: to label %out unwind label %clean
        ; CHECK: call fastcc void @work(i8 signext %v) [ "funclet"(token %pad) ]
        ; CHECK: Function Attrs: noinline
        ; CHECK-NEXT: define internal fastcc void @work(i8 signext %used) unnamed_addr #0 comdat align 32
        ; CHECK-SAME: gc "shadow-stack" prefix i32 7 personality ptr @__CxxFrameHandler3 !annotation
        ; CHECK-NEXT: start:"#,
    );
}

#[test]
fn attributes_that_name_positions_follow_them_or_go() {
    let output = optimize(
        &only("dead-arguments"),
        "declare ptr @get(i64)
        define internal ptr @moved(i32 %idle, i64 %size) allocsize(1) { %p = call ptr @get(i64 %size) ret ptr %p }
        define internal ptr @lost(i64 %size, i64 %other) allocsize(0) { %p = call ptr @get(i64 %other) ret ptr %p }
        define internal void @broker(i32 %idle, ptr %callee) !callback !0 { call void %callee() ret void }
        define ptr @caller(i64 %n, ptr %f) {
          %a = call ptr @moved(i32 0, i64 %n)
          %b = call ptr @lost(i64 %n, i64 %n)
          store ptr %a, ptr %b
          call void @broker(i32 0, ptr %f)
          ret ptr %b
        }
        !0 = !{!1}
        !1 = !{i64 1, i1 false}",
    );
    assert!(function(&output, "moved").contains("allocsize(0)"), "{output}");
    assert!(!function(&output, "lost").contains("allocsize") && !output.contains("!callback"), "{output}");
}

#[test]
fn debug_info_survives() {
    check(
        &only("dead-arguments,privatize,dereferenceable"),
        r#"declare void @effect(i32)
        define void @caller(ptr %p) !dbg !3 {
            #dbg_value(ptr %p, !7, !DIExpression(), !5)
          %r = call i32 @work(i32 1, ptr %p), !dbg !5
            #dbg_value(i32 %r, !7, !DIExpression(), !5)
          ret void, !dbg !5
        }
        define internal i32 @work(i32 %idle, ptr %p) !dbg !4 {
            #dbg_value(i32 %idle, !8, !DIExpression(), !6)
          %v = load i32, ptr %p, !dbg !6
          call void @effect(i32 %v), !dbg !6
          ret i32 %v, !dbg !6
        }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: "a.c", directory: "")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(name: "caller", file: !1, spFlags: DISPFlagDefinition, unit: !0)
        !4 = distinct !DISubprogram(name: "work", file: !1, spFlags: DISPFlagDefinition, unit: !0)
        !5 = !DILocation(line: 1, scope: !3)
        !6 = !DILocation(line: 2, scope: !4)
        !7 = !DILocalVariable(name: "r", scope: !3)
        !8 = !DILocalVariable(name: "idle", arg: 1, scope: !4)
        ; CHECK: #dbg_value(ptr %p
        ; CHECK-NEXT: load i32, ptr %p, {{.*}}!dbg
        ; CHECK-NEXT: call void @work(i32 %1), !dbg
        ; CHECK-NEXT: #dbg_value(i32 poison
        ; CHECK: define internal void @work(i32 %p.0) !dbg
        ; CHECK-NEXT: #dbg_value(i32 poison
        ; CHECK: ret void, !dbg"#,
    );
}

const PAIR: &str = "
@input = global i32 5

define i32 @main() {
  %n = load volatile i32, ptr @input
  %pair = alloca { i8, i32 }, align 4
  %second = getelementptr i8, ptr %pair, i64 4
  %low = trunc i32 %n to i8
  store i8 %low, ptr %pair
  store i32 %n, ptr %second
  %r = call i32 @read(ptr %pair, i32 %n)
  ret i32 %r
}
define internal i32 @read(ptr %p, i32 %n) {
  %first = load i8, ptr %p
  %wide = zext i8 %first to i32
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %short, label %long
short:
  ret i32 %wide
long:
  store volatile i32 0, ptr @input
  %at = getelementptr inbounds { i8, i32 }, ptr %p, i64 0, i32 1
  %second = load i32, ptr %at, align 4, !noundef !{}
  %sum = add i32 %wide, %second
  ret i32 %sum
}
; CHECK: load i8, ptr %pair, align 1{{$}}
; CHECK: load i32, ptr %{{\\d+}}, align 4{{$}}
; CHECK: define internal {{.*}}@read(i8 %p.0, i32 %p.4, i32 {{.*}}%n)
; CHECK-NOT: load";

#[test]
fn a_pointer_that_is_only_read_becomes_its_fields() {
    check(&all(), PAIR);
}

#[test]
fn any_subset_of_the_edits_is_sound() {
    let is_ours = |edit: &Edit| matches!(edit, Edit::RemoveFromSignature(_) | Edit::Privatize(..));
    for source in [CHAIN, PAIR] {
        let expected = run(source, false);
        for stride in 1..5 {
            let mut module = parse(source);
            let analysis = all().analyze(&mut module).unwrap();
            let (ours, others): (Vec<_>, Vec<_>) = analysis.edits().into_iter().partition(is_ours);
            let chosen = ours
                .into_iter()
                .step_by(stride.min(2))
                .chain(others.into_iter().step_by(stride).take(9 * (stride - 1)));
            module.apply(analysis.ir(), chosen).unwrap();
            module.verify().unwrap();
            assert_eq!(run(str::from_utf8(&module.to_text()).unwrap(), true), expected);
        }
    }
}

/// A module in which unknown pointers reach `@callee(ptr %p, ptr %q, i1 %c)`.
fn with_callee(attributes: &str, body: &str) -> String {
    format!(
        "declare void @effect()
        declare void @keep(ptr)
        declare void @barrier() convergent memory(none) nounwind willreturn
        define i32 @caller(ptr %p, ptr %q, i1 %c) {{
          %r = call i32 @callee(ptr {attributes} %p, ptr %q, i1 %c)
          ret i32 %r
        }}
        define internal i32 @callee(ptr {attributes} %p, ptr %q, i1 %c) {{\n{body}\n}}"
    )
}

fn is_privatized(attributes: &str, body: &str) -> bool {
    let source = with_callee(attributes, body);
    let [alone, together] = [only("privatize,dereferenceable"), all()]
        .map(|ascribe| head(&optimize(&ascribe, &source), "callee").contains("%p."));
    assert_eq!(alone, together, "{source}");
    alone
}

const LOAD: &str = "%v = load i32, ptr %p\nret i32 %v";

#[test]
fn a_load_moves_to_the_caller_only_if_it_cannot_trap_there() {
    let guarded = format!("br i1 %c, label %yes, label %no\nno:\nret i32 0\nyes:\n{LOAD}");
    assert!(is_privatized("", LOAD));
    assert!(!is_privatized("", &guarded));
    assert!(!is_privatized("dereferenceable(3)", &guarded));
    assert!(!is_privatized("dereferenceable_or_null(4)", &guarded));
    assert!(is_privatized("dereferenceable(4)", &guarded));
    let output = optimize(&all(), &with_callee("dereferenceable(4) align 2", &guarded));
    assert!(output.contains("load i32, ptr %p, align 2"), "{output}");
}

#[test]
fn a_load_moves_to_the_caller_only_if_memory_cannot_change_first() {
    for change in ["store i32 1, ptr %q", "call void @effect()", "call void @barrier()", "fence acquire"] {
        assert!(!is_privatized("dereferenceable(4)", &format!("{change}\n{LOAD}")), "{change}");
        assert!(is_privatized("dereferenceable(4) noalias", &format!("{change}\n{LOAD}")), "{change}");
        assert!(is_privatized("", &format!("%v = load i32, ptr %p\n{change}\nret i32 %v")), "{change}");
    }
    let in_loop = "br label %again
        again:
        %v = load i32, ptr %p
        store i32 1, ptr %q
        br i1 %c, label %again, label %out
        out:
        ret i32 %v";
    assert!(!is_privatized("", in_loop));
}

#[test]
fn a_pointer_whose_address_matters_stays() {
    for other_use in [
        "store i32 1, ptr %p",
        "call void @keep(ptr %p)",
        "%w = load volatile i32, ptr %p",
        "%w = load atomic i32, ptr %p monotonic, align 4",
        "%same = icmp eq ptr %p, %q\nstore i1 %same, ptr %q",
        "%either = select i1 %c, ptr %p, ptr %q\nstore i32 1, ptr %either",
        "%at = getelementptr i8, ptr %p, i32 %v\n%w = load i8, ptr %at\nstore i8 %w, ptr %q",
    ] {
        let body = format!("%v = load i32, ptr %p\n{other_use}\nret i32 %v");
        assert!(!is_privatized("noalias dereferenceable(8)", &body), "{other_use}");
    }
    assert!(!is_privatized("nest", LOAD));
}

#[test]
fn the_number_of_fields_is_bounded() {
    let sum_of = |count: u32| {
        let add = |n| {
            format!(
                "%at{n} = getelementptr i32, ptr %p, i32 {n}\n%v{n} = load i32, ptr %at{n}\n%s{} = add i32 %s{n}, %v{n}\n",
                n + 1
            )
        };
        format!("%s0 = load i32, ptr %q\n{}ret i32 %s{count}", (0..count).map(add).collect::<String>())
    };
    assert!(is_privatized("dereferenceable(64)", &sum_of(4)));
    assert!(!is_privatized("dereferenceable(64)", &sum_of(5)));
    assert!(is_privatized("byval([16 x i32])", &sum_of(8)));
    assert!(!is_privatized("byval([16 x i32])", &sum_of(9)));
}

#[test]
fn the_number_of_calls_that_have_to_load_is_bounded() {
    let fires = |calls: usize, attributes: &str, passed: &str| {
        let call = |n| format!("%r{n} = call i32 @callee(ptr {attributes} {passed})\ncall void @use(i32 %r{n})\n");
        let source = format!(
            "declare void @use(i32)
            define internal i32 @callee(ptr {attributes} %p) {{\n{LOAD}\n}}
            define void @caller(ptr %unknown, i32 %x) {{\n%slot = alloca i32\nstore i32 %x, ptr %slot\n{}ret void\n}}",
            (0..calls).map(call).collect::<String>()
        );
        head(&optimize(&only("privatize,dereferenceable"), &source), "callee").contains("%p.0")
    };
    assert!(fires(4, "", "%unknown"));
    assert!(!fires(5, "", "%unknown"));
    assert!(fires(5, "", "%slot"));
    assert!(fires(5, "byval(i32)", "%unknown"));
}

#[test]
fn a_written_byval_copy_becomes_an_alloca() {
    check(
        &only("privatize"),
        "define i32 @main() {
          %pair = alloca { i32, i32 }, align 8
          store { i32, i32 } { i32 3, i32 40 }, ptr %pair
          %r = call i32 @bump(ptr byval({ i32, i32 }) align 8 %pair)
          %unchanged = load i32, ptr %pair
          %sum = add i32 %r, %unchanged
          ret i32 %sum
        }
        define internal i32 @bump(ptr byval({ i32, i32 }) align 8 %p) {
          %at = getelementptr i8, ptr %p, i64 4
          %second = load i32, ptr %at
          store i32 %second, ptr %p
          %first = load i32, ptr %p
          ret i32 %first
        }
        ; CHECK: @bump(i32 %p.0, i32 %p.4) {
        ; CHECK-NEXT: alloca [8 x i8], align 8",
    );
    assert!(!is_privatized("byval(i32)", &format!("store i8 1, ptr %p\n{LOAD}")), "the other bytes may be poison");
}

#[test]
fn an_sret_stays_among_the_first_two() {
    keeps_signatures(
        "define internal void @copy(ptr %from, ptr sret(i32) %to) {
          %at = getelementptr inbounds i8, ptr %from, i64 4
          %a = load i32, ptr %from
          %b = load i32, ptr %at
          %sum = add i32 %a, %b
          store i32 %sum, ptr %to
          ret void
        }
        define void @caller(ptr %a, ptr %b) { call void @copy(ptr %a, ptr sret(i32) %b) ret void }",
        &["copy"],
    );
}

#[test]
fn memory_behind_a_pointer_field_becomes_argument_memory() {
    check(
        &only("privatize,dereferenceable"),
        "define void @caller(ptr %p) {
          call void @clear(ptr %p) memory(write, argmem: read)
          ret void
        }
        define internal void @clear(ptr %p) memory(write, argmem: read) {
          %target = load ptr, ptr %p
          store i32 0, ptr %target
          ret void
        }
        ; CHECK: call void @clear(ptr %1) #0
        ; CHECK: @clear(ptr %p.0) #0
        ; CHECK: #0 = { memory(write, argmem: readwrite) }",
    );
}

#[test]
fn floats_are_not_passed_between_different_targets() {
    let source = r#"define internal float @get(ptr %p) "target-features"="+sse" { %v = load float, ptr %p ret float %v }
        define float @caller(ptr %p) "target-features"="-sse" { %v = call float @get(ptr %p) ret float %v }"#;
    keeps_signatures(source, &["get"]);
    assert!(optimize(&all(), &source.replace("-sse", "+sse")).contains("@get(float %p.0)"));
}
