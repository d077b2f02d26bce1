//! Attributes of functions and calls.

use crate::common::{all, check};
use crate::fires;

#[test]
fn nounwind() {
    fires(
        &all(),
        r"nounwind",
        "
        declare void @throws()
        declare i32 @personality(...)
        define void @yes_recursive(i1 %c) {
          br i1 %c, label %a, label %b
        a:
          call void @yes_recursive(i1 false)
          ret void
        b:
          ret void
        }
        define void @yes_dead_call() {
          br i1 false, label %a, label %b
        a:
          call void @throws()
          ret void
        b:
          ret void
        }
        define void @no_call() {
          call void @throws()
          ret void
        }
        define void @no_resume() personality ptr @personality {
          invoke void @throws() to label %ok unwind label %pad
        ok:
          ret void
        pad:
          %e = landingpad {ptr, i32} cleanup
          resume {ptr, i32} %e
        }
        define linkonce void @no_inexact() {
          ret void
        }
        define void @idle() {
          ret void
        }
        define void @yes_resolved(i1 %c) {
          %g = select i1 %c, ptr @idle, ptr @yes_dead_call
          call void %g()
          ret void
        }
        define void @no_unresolved(ptr %g) {
          call void %g()
          ret void
        }",
    );
}

#[test]
fn nosync() {
    fires(
        &all(),
        r"nosync",
        "
        declare void @unknown()
        define void @yes_plain(ptr %p) {
          store i8 0, ptr %p
          ret void
        }
        define void @yes_unordered(ptr %p) {
          store atomic i8 0, ptr %p unordered, align 1
          ret void
        }
        define void @no_release(ptr %p) {
          store atomic i8 0, ptr %p release, align 1
          ret void
        }
        define void @no_volatile(ptr %p) {
          store volatile i8 0, ptr %p
          ret void
        }
        define void @no_fence() {
          fence seq_cst
          ret void
        }
        define void @no_call() {
          call void @unknown()
          ret void
        }",
    );
}

#[test]
fn nofree_functions() {
    fires(
        &all(),
        r"Attrs:.*nofree",
        "
        declare void @release(ptr)
        declare void @keeps(ptr) nofree
        define void @yes_keeps(ptr %p) {
          call void @keeps(ptr %p)
          ret void
        }
        define void @no_releases(ptr %p) {
          call void @release(ptr %p)
          ret void
        }",
    );
}

#[test]
fn nofree_parameters() {
    fires(
        &all(),
        r"@f\(ptr [^%]*nofree",
        "
        declare void @release(ptr)
        define void @yes_other(ptr %p, ptr %q) {
          store i8 0, ptr %p
          call void @release(ptr %q)
          ret void
        }
        define void @no_released(ptr %p) {
          call void @release(ptr %p)
          ret void
        }",
    );
}

#[test]
fn norecurse() {
    fires(
        &all(),
        r"norecurse",
        "
        declare void @unknown()
        define void @yes_leaf(ptr %p) {
          store i8 0, ptr %p
          ret void
        }
        define void @yes_caller(ptr %p) {
          call void @yes_leaf(ptr %p)
          ret void
        }
        define void @no_direct() {
          call void @no_mutual()
          ret void
        }
        define void @no_mutual() {
          call void @no_direct()
          ret void
        }
        define void @no_callback() {
          call void @unknown()
          ret void
        }",
    );
}

#[test]
fn willreturn() {
    fires(
        &all(),
        r"willreturn",
        "
        declare void @unknown()
        define void @yes_straight() {
          ret void
        }
        define void @yes_counted(ptr %p) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          store i32 %i, ptr %p
          %next = add nuw i32 %i, 1
          %go = icmp ult i32 %next, 50
          br i1 %go, label %loop, label %done
        done:
          ret void
        }
        define void @no_may_skip_the_bound(i32 noundef %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %next = add i32 %i, 2
          %go = icmp ne i32 %next, %n
          br i1 %go, label %loop, label %done
        done:
          ret void
        }
        define void @no_recursion(i1 %c) {
          br i1 %c, label %a, label %b
        a:
          call void @no_recursion(i1 %c)
          ret void
        b:
          ret void
        }
        define void @no_call() {
          call void @unknown()
          ret void
        }",
    );
}

#[test]
fn noreturn() {
    fires(
        &all(),
        r"noreturn",
        "
        declare void @quit() noreturn
        define void @yes_spins() {
          br label %loop
        loop:
          br label %loop
        }
        define void @yes_quits() {
          call void @quit()
          ret void
        }
        define void @yes_endless_recursion() {
          call void @yes_endless_recursion()
          ret void
        }
        define void @no_sometimes(i1 %c) {
          br i1 %c, label %a, label %b
        a:
          call void @quit()
          ret void
        b:
          ret void
        }",
    );
}

#[test]
fn memory_by_location() {
    check(
        &all(),
        "
        @counter = global i32 0
        declare void @unknown()
        ; CHECK: memory(none)
        ; CHECK-NEXT: @own_frame(
        define i32 @own_frame(i32 %x) {
          %slot = alloca i32
          store i32 %x, ptr %slot
          %r = load i32, ptr %slot
          ret i32 %r
        }
        ; CHECK: memory(argmem: read)
        ; CHECK-NEXT: @reads(
        define i32 @reads(ptr %p) {
          %r = load i32, ptr %p
          ret i32 %r
        }
        ; CHECK: memory(argmem: write)
        ; CHECK-NEXT: @writes(
        define void @writes(ptr %p) {
          store i32 0, ptr %p
          ret void
        }
        ; CHECK: memory(write, argmem: none, inaccessiblemem: none
        ; CHECK-NEXT: @writes_a_global(
        define void @writes_a_global() {
          call void @writes(ptr @counter)
          ret void
        }
        ; CHECK-NOT: memory(
        ; CHECK: @anything(
        define void @anything() {
          call void @unknown()
          ret void
        }",
    );
}
