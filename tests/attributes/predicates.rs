//! What conditions say of a value, on an edge and after a join.

use crate::common::{all, check, only, without};
use crate::fires;

#[test]
fn conditions_refine_a_value() {
    fires(
        &without("jump-threading,phi-folding"),
        r"store i32 42",
        "
        declare void @llvm.assume(i1)
        define void @yes_branch(i32 %x, ptr %p) {
          %c = icmp eq i32 %x, 42
          br i1 %c, label %a, label %b
        a:
          store i32 %x, ptr %p
          ret void
        b:
          ret void
        }
        define void @no_other_edge(i32 %x, ptr %p) {
          %c = icmp eq i32 %x, 42
          br i1 %c, label %b, label %a
        a:
          store i32 %x, ptr %p
          ret void
        b:
          ret void
        }
        define void @yes_switch(i32 %x, ptr %p) {
          switch i32 %x, label %b [i32 42, label %a]
        a:
          store i32 %x, ptr %p
          ret void
        b:
          ret void
        }
        define void @no_shared_case(i32 %x, ptr %p) {
          switch i32 %x, label %b [i32 42, label %a i32 43, label %a]
        a:
          store i32 %x, ptr %p
          ret void
        b:
          ret void
        }
        define void @yes_assume(i32 %x, ptr %p) {
          %c = icmp eq i32 %x, 42
          call void @llvm.assume(i1 %c)
          store i32 %x, ptr %p
          ret void
        }
        define void @yes_select(i32 noundef %x, ptr %p) {
          %c = icmp eq i32 %x, 42
          %y = select i1 %c, i32 %x, i32 42
          store i32 %y, ptr %p
          ret void
        }
        define void @yes_and(i32 %x, i1 %d, ptr %p) {
          %c = icmp eq i32 %x, 42
          %e = and i1 %c, %d
          br i1 %e, label %a, label %b
        a:
          store i32 %x, ptr %p
          ret void
        b:
          ret void
        }
        define void @no_or(i32 %x, i1 %d, ptr %p) {
          %c = icmp eq i32 %x, 42
          %e = or i1 %c, %d
          br i1 %e, label %a, label %b
        a:
          store i32 %x, ptr %p
          ret void
        b:
          ret void
        }
        define void @yes_not_or(i32 %x, i1 %d, ptr %p) {
          %c = icmp ne i32 %x, 42
          %e = or i1 %c, %d
          %n = xor i1 %e, true
          br i1 %n, label %a, label %b
        a:
          store i32 %x, ptr %p
          ret void
        b:
          ret void
        }
        define void @yes_extension(i32 %x, ptr %p) {
          %w = zext i32 %x to i64
          %c = icmp eq i64 %w, 42
          br i1 %c, label %a, label %b
        a:
          store i32 %x, ptr %p
          ret void
        b:
          ret void
        }
        define void @no_truncation(i32 %x, ptr %p) {
          %w = trunc i32 %x to i8
          %c = icmp eq i8 %w, 42
          br i1 %c, label %a, label %b
        a:
          store i32 %x, ptr %p
          ret void
        b:
          ret void
        }",
    );
}

#[test]
fn refinements_merge_at_joins() {
    fires(
        &only("liveness,potential-values"),
        r"store i16 9",
        "
        declare void @log(i8)
        define void @yes_one_condition(i16 %key, i1 %side, ptr %out) {
          %hit = icmp eq i16 %key, 9
          br i1 %side, label %left, label %right
        left:
          call void @log(i8 0)
          br i1 %hit, label %found, label %miss
        right:
          call void @log(i8 1)
          br i1 %hit, label %found, label %miss
        found:
          store i16 %key, ptr %out
          ret void
        miss:
          ret void
        }
        define void @yes_different_conditions(i16 %key, i1 %side, ptr %out) {
          br i1 %side, label %left, label %right
        left:
          %differs = icmp ne i16 %key, 9
          br i1 %differs, label %miss, label %found
        right:
          switch i16 %key, label %miss [i16 9, label %found]
        found:
          store i16 %key, ptr %out
          ret void
        miss:
          ret void
        }
        define void @no_one_edge_unchecked(i16 %key, i1 %side, ptr %out) {
          br i1 %side, label %left, label %found
        left:
          %hit = icmp eq i16 %key, 9
          br i1 %hit, label %found, label %miss
        found:
          store i16 %key, ptr %out
          ret void
        miss:
          ret void
        }",
    );
}

#[test]
fn equal_pointers_and_floats_are_not_interchangeable() {
    check(
        &all(),
        "
        @cell = global i8 0
        ; CHECK-LABEL: @pointer(
        ; CHECK: store i8 1, ptr %p
        define void @pointer(ptr %p) {
          %c = icmp eq ptr %p, @cell
          br i1 %c, label %a, label %b
        a:
          store i8 1, ptr %p
          ret void
        b:
          ret void
        }
        ; CHECK-LABEL: @zero(
        ; CHECK: store float %x
        define void @zero(float %x, ptr %p) {
          %c = fcmp oeq float %x, 0.0
          br i1 %c, label %a, label %b
        a:
          store float %x, ptr %p
          ret void
        b:
          ret void
        }",
    );
}
