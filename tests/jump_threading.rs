//! Jump threading, on its own.

mod common;

use common::{check, only, optimize};

const DECLARATIONS: &str = "
declare void @work()
declare void @yes()
declare void @no()
declare void @use(i32)
declare void @barrier() convergent
declare void @unique() noduplicate
declare i32 @save() returns_twice
declare i32 @personality(...)
@global = global i32 0
@weak = extern_weak global i32
";

/// A join of `%left` and `%right` that runs `body` and branches on its `%test`.
fn join(body: &str) -> String {
    format!(
        "define void @f(i1 %c, i32 %x, i32 %y, ptr %p, ptr nonnull %valid, i32 range(i32 1, 9) %digit) {{
entry:
  %slot = alloca i32
  br i1 %c, label %left, label %right
left:
  call void @use(i32 -1)
  br label %join
right:
  call void @use(i32 -2)
  br label %join
join:
  {body}
  br i1 %test, label %yes, label %no
yes:
  call void @yes()
  ret void
no:
  call void @no()
  ret void
}}
{DECLARATIONS}"
    )
}

/// The block that `%left` of a [`join`] jumps to afterwards.
fn left_goes_to(source: &str) -> String {
    let output = optimize(&only("jump-threading"), source);
    let (_, after) = output.split_once("@use(i32 -1)\n  br label %").unwrap_or_else(|| panic!("{output}"));
    after.lines().next().unwrap().to_owned()
}

#[track_caller]
fn threads(source: &str) {
    check(&only("jump-threading"), &format!("{source}{DECLARATIONS}"));
}

#[track_caller]
fn is_left_alone(source: &str) {
    assert_eq!(optimize(&only("jump-threading"), source).into_bytes(), common::parse(source).to_text());
}

#[test]
fn sees_through_casts_comparisons_and_arithmetic() {
    let chains = [
        ("%test = trunc i32 %v to i1", "no"),
        ("%a = icmp ugt i32 %v, 5\n%b = zext i1 %a to i8\n%test = icmp ne i8 %b, 0", "yes"),
        ("%a = mul i32 %v, 3\n%b = sext i32 %a to i128\n%d = lshr i128 %b, 1\n%test = icmp eq i128 %d, 9", "yes"),
        ("%a = icmp eq i32 %v, 6\n%b = select i1 %a, i32 0, i32 %y\n%test = icmp sgt i32 %b, 0", "no"),
        ("%a = or i32 %v, %y\n%test = icmp eq i32 %a, 0", "no"),
        ("%a = freeze i32 %v\n%test = icmp eq i32 %a, 6", "yes"),
        ("%a = add i32 %v, %y\n%test = icmp eq i32 %a, 0", "join"),
    ];
    for (chain, target) in chains {
        assert_eq!(left_goes_to(&join(&format!("%v = phi i32 [6, %left], [%x, %right]\n{chain}"))), target, "{chain}");
    }
}

#[test]
fn uses_declared_ranges_but_not_through_freeze() {
    let phi = "%v = phi i32 [%digit, %left], [%x, %right]";
    assert_eq!(left_goes_to(&join(&format!("{phi}\n%test = icmp ult i32 %v, 9"))), "yes");
    is_left_alone(&join(&format!("{phi}\n%test = icmp ult i32 %v, 8")));
    is_left_alone(&join(&format!("{phi}\n%frozen = freeze i32 %v\n%test = icmp ult i32 %frozen, 9")));
}

#[test]
fn undef_decides_nothing() {
    is_left_alone(&join("%v = phi i32 [undef, %left], [%x, %right]\n%test = icmp eq i32 %v, 0"));
}

#[test]
fn compares_pointers_with_null() {
    let source = |input| join(&format!("%v = phi ptr [{input}, %left], [%p, %right]\n%test = icmp eq ptr %v, null"));
    for (input, target) in [("null", "yes"), ("@global", "no"), ("%slot", "no"), ("%valid", "no"), ("@weak", "join")] {
        assert_eq!(left_goes_to(&source(input)), target, "{input}");
    }
    is_left_alone(&source("%slot").replace(") {", ") null_pointer_is_valid {"));
}

#[test]
fn compares_float_constants() {
    let source = join("%v = phi float [2.0, %left], [0.5, %right]\n%test = fcmp olt float %v, 1.0");
    assert_eq!(left_goes_to(&source), "no");
}

#[test]
fn remembers_the_branch_above() {
    let cases = [
        ("icmp ult i32 %x, 10", "icmp ult i32 %x, 20", "yes"),
        ("icmp ult i32 %x, 20", "icmp ugt i32 %x, 30", "no"),
        ("icmp ne i32 %x, 5", "icmp eq i32 %x, 5", "no"),
        ("icmp slt i32 %x, %y", "icmp sle i32 %y, %x", "no"),
        ("icmp slt i32 %x, %y", "icmp ult i32 %x, %y", "join"),
        ("icmp ne ptr %p, null", "icmp eq ptr %p, null", "no"),
        ("icmp ult i32 %x, 10", "icmp ult i32 %y, 20", "join"),
    ];
    for (first, second, target) in cases {
        let source =
            join(&format!("%test = {second}")).replace("br i1 %c,", &format!("%first = {first}\nbr i1 %first,"));
        assert_eq!(left_goes_to(&source), target, "{first}, then {second}");
    }
}

#[test]
fn remembers_the_switch_above() {
    let source = |value| {
        let switch = "switch i32 %x, label %right [i32 2, label %left  i32 8, label %left]";
        join(&format!("%test = icmp eq i32 %x, {value}")).replace("br i1 %c, label %left, label %right", switch)
    };
    assert_eq!(left_goes_to(&source(5)), "no");
    assert_eq!(left_goes_to(&source(8)), "join");
}

#[test]
fn decides_a_switch() {
    let source = |input| {
        let switch = "switch i32 %v, label %no [i32 0, label %yes  i32 20, label %yes]";
        join(&format!("%v = phi i32 [{input}, %left], [%x, %right]"))
            .replace("br i1 %test, label %yes, label %no", switch)
    };
    for (input, target) in [("20", "yes"), ("7", "no"), ("%digit", "no"), ("%y", "join")] {
        assert_eq!(left_goes_to(&source(input)), target, "{input}");
    }
}

#[test]
fn passes_empty_joins_and_a_run_of_tests() {
    threads(
        "; CHECK: call void @use(i32 1)
        ; CHECK-NEXT: br label %last
        define void @f(i1 %c, i1 %d, i32 %x, i32 %y) {
        entry:
          br i1 %c, label %inner, label %first
        inner:
          br i1 %d, label %set, label %empty
        set:
          call void @use(i32 1)
          br label %empty
        empty:
          %u = phi i32 [3, %set], [%y, %inner]
          br label %first
        first:
          %v = phi i32 [%u, %empty], [%x, %entry]
          %one = icmp eq i32 %v, 1
          br i1 %one, label %out, label %second
        second:
          %two = icmp eq i32 %v, 2
          br i1 %two, label %out, label %last
        last:
          call void @work()
          ret void
        out:
          ret void
        }",
    );
}

#[test]
fn folds_a_constant_branch() {
    threads(
        "; CHECK-LABEL: @f(
        ; CHECK-NOT: {{br i1|icmp|phi}}
        ; CHECK: ret i32 2
        define i32 @f() {
        entry:
          %never = icmp ugt i8 1, 2
          br i1 %never, label %dead, label %out
        dead:
          br label %out
        out:
          %r = phi i32 [1, %dead], [2, %entry]
          ret i32 %r
        }",
    );
}

#[test]
fn copies_effects_and_merges_results_in_a_loop() {
    threads(
        "; CHECK: join.thread:
        ; CHECK-NEXT: add i32 %sum, 7
        ; CHECK-NEXT: store
        ; CHECK-NEXT: br label %extra
        define i32 @main() {
        entry:
          br label %head
        head:
          %i = phi i32 [0, %entry], [%next, %latch]
          %sum = phi i32 [0, %entry], [%more, %latch]
          %case = and i32 %i, 3
          switch i32 %case, label %other [i32 0, label %join  i32 2, label %join]
        other:
          br label %join
        join:
          %step = phi i32 [7, %head], [7, %head], [%i, %other]
          %more = add i32 %sum, %step
          store i32 %step, ptr @global
          %big = icmp ugt i32 %step, 4
          br i1 %big, label %extra, label %latch
        extra:
          store volatile i32 %more, ptr @global
          br label %latch
        latch:
          %next = add i32 %i, 1
          %again = icmp ult i32 %next, 11
          br i1 %again, label %head, label %out
        out:
          %last = load i32, ptr @global
          %r = add i32 %more, %last
          ret i32 %r
        }",
    );
}

#[test]
fn bounds_what_it_copies() {
    let source = |calls| {
        join(&format!("%test = phi i1 [true, %left], [%p.1, %right]\n{}", "call void @work()\n".repeat(calls)))
            .replace("(i1 %c,", "(i1 %c, i1 %p.1,")
    };
    assert_eq!(left_goes_to(&source(3)), "join.thread");
    is_left_alone(&source(4));
    for attribute in [") optsize {", ") minsize {"] {
        assert_eq!(left_goes_to(&source(0).replace(") {", attribute)), "yes");
        is_left_alone(&source(1).replace(") {", attribute));
    }
    is_left_alone(&source(0).replace(") {", ") noinline optnone {"));
}

#[test]
fn does_not_copy_what_must_stay_single() {
    let source = |code| join(&format!("%v = phi i32 [0, %left], [%x, %right]\n{code}\n%test = icmp eq i32 %v, 0"));
    assert_eq!(left_goes_to(&source("call void @work()")), "join.thread");
    for code in [
        "call void @barrier()",
        "call void @work() convergent",
        "call void @unique()",
        "call i32 @save()",
        "%token = call token @llvm.call.preallocated.setup(i32 0)",
        "call void asm sideeffect \"once:\", \"\"()",
    ] {
        is_left_alone(&source(code));
    }
    let scopes = "!0 = !{!1}\n!1 = distinct !{!1, !2}\n!2 = distinct !{!2}";
    is_left_alone(&(source("call void @llvm.experimental.noalias.scope.decl(metadata !0)") + scopes));
    is_left_alone(&(source("") + "@address = global ptr blockaddress(@f, %join)"));
}

#[test]
fn redirects_only_the_normal_edge_of_an_invoke() {
    let source = |terminator: &str| {
        let source = join("%v = phi i32 [0, %left], [%x, %right]\n%test = icmp eq i32 %v, 0");
        source
            .replace("call void @use(i32 -1)\n  br label %join", terminator)
            .replace(") {", ") personality ptr @personality {")
    };
    let invoke = "invoke void @work() to label %join unwind label %pad\npad:\nlandingpad i8 cleanup\nret void";
    check(&only("jump-threading"), &format!("; CHECK: to label %yes unwind\n{}", source(invoke)));
    is_left_alone(&source("indirectbr ptr %p, [label %join]"));
    is_left_alone(&source("callbr void asm \"\", \"!i\"() to label %join [label %no]"));
    is_left_alone(&format!(
        "define void @f() personality ptr @personality {{
        entry:
          invoke void @work() to label %next unwind label %pad
        next:
          invoke void @work() to label %out unwind label %pad
        pad:
          %early = phi i1 [true, %entry], [false, %next]
          landingpad i8 cleanup
          br i1 %early, label %undo, label %out
        undo:
          ret void
        out:
          ret void
        }}{DECLARATIONS}"
    ));
}

#[test]
fn does_not_enter_a_loop_past_its_header() {
    is_left_alone(
        "define void @f(i32 %n) {
        entry:
          br label %head
        head:
          %i = phi i32 [0, %entry], [%next, %body]
          %done = icmp eq i32 %i, 10
          br i1 %done, label %out, label %body
        body:
          %next = add i32 %i, %n
          br label %head
        out:
          ret void
        }",
    );
}

#[test]
fn a_new_latch_keeps_the_metadata_of_the_loop() {
    threads(
        "; CHECK: latch.thread:
        ; CHECK-NEXT: br label %head, !llvm.loop !0
        ; CHECK: br i1 %d, label %head, label %out, !llvm.loop !0
        define void @f(ptr %p) {
        entry:
          br label %head
        head:
          %c = load volatile i1, ptr %p
          br i1 %c, label %body, label %latch
        body:
          %d = load volatile i1, ptr %p
          br label %latch
        latch:
          %again = phi i1 [true, %head], [%d, %body]
          br i1 %again, label %head, label %out, !llvm.loop !0, !prof !2
        out:
          ret void
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.mustprogress\"}
        !2 = !{!\"branch_weights\", i32 9, i32 1}",
    );
}

#[test]
fn a_copy_keeps_locations_and_debug_records() {
    let body = "%v = phi i32 [4, %left], [%x, %right]
          #dbg_value(i32 %v, !4, !DIExpression(), !5)
          #dbg_value(!DIArgList(i32 %v, i32 %y), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !5)
        call void @work(), !dbg !5
        %test = icmp eq i32 %v, 4";
    let metadata = "
        ; CHECK: join.thread:
        ; CHECK-NEXT: #dbg_value(i32 4,
        ; CHECK-NEXT: call void @work(), !dbg
        !llvm.module.flags = !{!0}
        !llvm.dbg.cu = !{!1}
        !0 = !{i32 2, !\"Debug Info Version\", i32 3}
        !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
        !2 = !DIFile(filename: \"f.c\", directory: \"\")
        !3 = distinct !DISubprogram(name: \"f\", file: !2, spFlags: DISPFlagDefinition, unit: !1)
        !4 = !DILocalVariable(name: \"v\", scope: !3)
        !5 = !DILocation(line: 2, scope: !3)";
    check(&only("jump-threading"), &(join(body).replace(") {", ") !dbg !3 {") + metadata));
}

#[test]
fn a_store_that_a_table_lists_is_not_copied() {
    let stores = |metadata: &str| {
        let body = format!("%test = phi i1 [ true, %left ], [ false, %right ]\nstore i32 1, ptr %p{metadata}");
        let source = format!("{}\n!0 = !{{!\"table\"}}", join(&body));
        optimize(&only("jump-threading"), &source).matches("store i32 1").count()
    };
    assert_eq!(["", ", !pcsections !0"].map(stores), [2, 1]);
}
