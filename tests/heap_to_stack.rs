//! `heap-to-stack`.

mod common;

use common::{all, check, function, only, optimize};

const LIBRARY: &str = r#"
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare noalias ptr @valloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0,1) "alloc-family"="malloc"
declare noalias ptr @aligned_alloc(i64 allocalign, i64) allockind("alloc,uninitialized,aligned") allocsize(1) "alloc-family"="malloc"
declare noalias ptr @realloc(ptr allocptr captures(none), i64) allockind("realloc") allocsize(1) "alloc-family"="malloc"
declare void @free(ptr allocptr captures(none)) allockind("free") "alloc-family"="malloc"
declare noalias ptr @__rust_alloc(i64, i64 allocalign) allockind("alloc,uninitialized,aligned") allocsize(0) "alloc-family"="__rust_alloc"
declare void @__rust_dealloc(ptr allocptr captures(address), i64, i64) allockind("free") "alloc-family"="__rust_alloc"
declare void @look(ptr captures(none)) nofree
declare void @may_keep(ptr) nofree
declare void @may_note(ptr captures(address)) nofree
declare void @may_free(ptr captures(none))
declare ptr @pass_on(ptr captures(ret: address, provenance)) nofree
declare i32 @setjmp(ptr) returns_twice
declare i32 @personality(...)
@global = global ptr null
"#;

/// `@f` with this body, as `heap-to-stack` alone leaves it. With everything on, as many blocks must move.
fn rewritten(body: &str) -> String {
    let source = format!(
        "define void @f(ptr %other, i1 %c, i64 %n) personality ptr @personality {{\n{body}\nret void\n}}{LIBRARY}"
    );
    let [alone, together] =
        [only("heap-to-stack"), all()].map(|ascribe| function(&optimize(&ascribe, &source), "f").to_owned());
    assert_eq!(alone.matches("alloca").count(), together.matches("alloca").count(), "{alone}\n{together}");
    alone
}

/// Whether a block of eight bytes, `%p`, moves when it is used so.
fn moves(uses: &str) -> bool {
    rewritten(&format!("%p = call ptr @malloc(i64 8)\ncall void @look(ptr %p)\n{uses}")).contains("alloca")
}

#[test]
fn each_allocator_gives_its_size_and_alignment() {
    for (allocation, free, slot) in [
        ("ptr @malloc(i64 24)", "@free(ptr %p)", "[24 x i8], align 16"),
        ("ptr @malloc(i64 0)", "@free(ptr %p)", "[1 x i8], align 16"),
        ("align 32 ptr @malloc(i64 24)", "@free(ptr %p)", "[24 x i8], align 32"),
        ("ptr @calloc(i64 3, i64 4)", "@free(ptr %p)", "[12 x i8], align 16"),
        ("ptr @aligned_alloc(i64 64, i64 128)", "@free(ptr %p)", "[128 x i8], align 64"),
        ("ptr @__rust_alloc(i64 6, i64 2)", "@__rust_dealloc(ptr %p, i64 6, i64 2)", "[6 x i8], align 2"),
    ] {
        let output = rewritten(&format!("%p = call {allocation}\ncall void @look(ptr %p)\ncall void {free}"));
        assert!(output.contains(&format!("%p = alloca {slot}\n")), "{output}");
        assert_eq!(output.matches("call ").count() - output.matches("@llvm.memset").count(), 1, "{output}");
        assert_eq!(output.contains("@llvm.memset"), allocation.contains("calloc"), "{output}");
    }
}

#[test]
fn a_block_of_unknown_or_large_extent_stays() {
    for allocation in [
        "@malloc(i64 %n)",
        "@malloc(i64 4096)",
        "@malloc(i64 -1)",
        "@malloc(i64 8) nobuiltin",
        "@valloc(i64 8)",
        "@calloc(i64 4294967296, i64 4294967296)",
        "@aligned_alloc(i64 %n, i64 8)",
        "@aligned_alloc(i64 24, i64 48)",
        "@aligned_alloc(i64 4096, i64 8)",
        "@realloc(ptr %other, i64 8)",
    ] {
        let output = rewritten(&format!("%p = call ptr {allocation}\ncall void @look(ptr %p)"));
        assert!(!output.contains("alloca"), "{output}");
    }
}

#[test]
fn a_range_bounds_the_size() {
    let source = "define void @f(i64 %n) {
          %size = and i64 %n, 63
          %p = call ptr @malloc(i64 %size)
          call void @look(ptr %p)
          ret void
        }
        ; CHECK: alloca [63 x i8]";
    check(&all(), &format!("{source}{LIBRARY}"));
}

#[test]
fn a_frame_grows_by_a_bounded_amount() {
    let body: String =
        (0..12).map(|n| format!("%p{n} = call ptr @malloc(i64 100)\ncall void @look(ptr %p{n})\n")).collect();
    assert_eq!(rewritten(&body).matches("alloca").count(), 2);
    let source = format!("define void @f() norecurse {{\n{body}ret void\n}}{LIBRARY}");
    assert_eq!(optimize(&all(), &source).matches("alloca ").count(), 9);
}

#[test]
fn a_block_that_gets_out_stays() {
    assert!(moves("store i32 1, ptr %p\n%null = icmp eq ptr %p, null\nstore i1 %null, ptr %other"));
    assert!(moves("%q = select i1 %c, ptr %p, ptr %other\ncall void @look(ptr %q)\ncall void @free(ptr %p)"));
    assert!(moves("%q = call ptr @pass_on(ptr %p)\ncall void @look(ptr %q)"));
    for uses in [
        "store ptr %p, ptr @global",
        "%at = getelementptr i8, ptr %p, i64 4\nstore ptr %at, ptr %other",
        "%bits = ptrtoint ptr %p to i64\nstore i64 %bits, ptr %other",
        "store volatile i8 0, ptr %p",
        "call void @may_keep(ptr %p)",
        "call void @may_note(ptr %p)",
        "%q = call ptr @pass_on(ptr %p)\nstore ptr %q, ptr @global",
        "%q = select i1 %c, ptr %p, ptr %other\ncall void @may_keep(ptr %q)",
    ] {
        assert!(!moves(uses), "{uses}");
    }
    let returned = format!("define ptr @f() {{\n%p = call ptr @malloc(i64 8)\nret ptr %p\n}}{LIBRARY}");
    assert!(!optimize(&all(), &returned).contains("alloca "));
}

#[test]
fn a_block_that_something_else_may_free_stays() {
    for uses in [
        "call void @may_free(ptr %p)",
        "%q = call ptr @realloc(ptr %p, i64 16)\ncall void @look(ptr %q)",
        "%q = select i1 %c, ptr %p, ptr %other\ncall void @free(ptr %q)",
        "%q = call ptr @pass_on(ptr %p)\ncall void @free(ptr %q)",
        "call void @free(ptr %p) nobuiltin",
        "call void @__rust_dealloc(ptr %p, i64 8, i64 1)",
    ] {
        assert!(!moves(uses), "{uses}");
    }
}

#[test]
fn some_frames_take_no_block() {
    assert!(!moves(
        "br i1 %c, label %again, label %out\nagain:\ncall void @f(ptr %other, i1 false, i64 0)\nbr label %out\nout:"
    ));
    assert!(!moves("%again = call i32 @setjmp(ptr %other)"));
    for source in [
        "define void @f(ptr %x) {\n%p = call ptr @malloc(i64 8)\nmusttail call void @look(ptr %p)\nret void\n}",
        "define void @f() presplitcoroutine {\n%p = call ptr @malloc(i64 8)\ncall void @look(ptr %p)\nret void\n}",
        "target datalayout = \"A5\"\ndefine void @f() {\n%p = call ptr @malloc(i64 8)\ncall void @look(ptr %p)\nret void\n}",
    ] {
        assert!(!optimize(&all(), &format!("{source}{LIBRARY}")).contains("alloca "), "{source}");
    }
}

#[test]
fn only_calls_that_get_the_block_lose_their_tail_marker() {
    let output = rewritten(
        "%p = tail call ptr @malloc(i64 8)
        %q = tail call ptr @pass_on(ptr %p)
        tail call void @look(ptr %q)
        tail call void @look(ptr %other)",
    );
    assert_eq!(output.matches("tail call").count(), 1, "{output}");
    assert!(output.contains("tail call void @look(ptr %other)"), "{output}");
}

#[test]
fn invokes_become_branches() {
    let output = rewritten(
        "%p = invoke ptr @calloc(i64 1, i64 8) to label %made unwind label %failed
        failed:
        %pad = landingpad { ptr, i32 } cleanup
        resume { ptr, i32 } %pad
        made:
        call void @look(ptr %p)
        invoke void @free(ptr %p) to label %out unwind label %failed
        out:",
    );
    assert!(output.contains("alloca") && output.contains("@llvm.memset"), "{output}");
    assert!(["invoke", "landingpad", "@calloc", "@free"].iter().all(|gone| !output.contains(gone)), "{output}");
}

const ROUNDS: &str = "
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %older = phi ptr [ @start, %entry ], [ %block, %loop ]
  %block = call ptr @calloc(i64 1, i64 64)
  call void @add(ptr %block, i32 %i)
  %seen = load i32, ptr READ
  %sum = add i32 %total, %seen
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, 200003
  br i1 %again, label %loop, label %out
out:
  ret i32 %sum
}
define void @add(ptr %p, i32 %n) {
  %old = load i32, ptr %p
  %new = add i32 %old, %n
  store i32 %new, ptr %p
  ret void
}
@start = global i32 0
";

#[test]
fn rounds_of_a_loop_share_a_slot_that_is_cleared_each_time() {
    let source = ROUNDS.replace("READ", "%block").replace("[ %block, %loop ]", "[ @start, %loop ]");
    check(
        &all(),
        &format!("{source}; CHECK: entry:\n; CHECK-NEXT: alloca\n; CHECK: loop:\n; CHECK: @llvm.memset{LIBRARY}"),
    );
}

#[test]
fn blocks_that_live_together_stay() {
    check(&all(), &format!("{}; CHECK-NOT: = alloca{LIBRARY}", ROUNDS.replace("READ", "%older")));
}
