//! Dead blocks, edges, functions and instructions.

use crate::common::{all, check, only};
use crate::fires;

#[test]
fn decided_branches_and_switches_fold() {
    fires(
        &only("liveness,potential-values"),
        r"^[^!]*@f\([^!]*\{\s+(\w+:[^\n]*\s+|br label %\w+\s+)*ret i32 1\s+\}",
        "
        define i32 @yes_branch() {
          br i1 true, label %a, label %b
        a:
          ret i32 1
        b:
          ret i32 2
        }
        define i32 @yes_switch() {
          switch i8 4, label %b [i8 4, label %a]
        a:
          ret i32 1
        b:
          ret i32 2
        }
        define i32 @no_open(i1 %c) {
          br i1 %c, label %a, label %b
        a:
          ret i32 1
        b:
          ret i32 2
        }",
    );
}

#[test]
fn only_cases_outside_the_set_go() {
    check(
        &only("liveness,potential-values"),
        "
        declare void @mark(i8)
        ; CHECK-LABEL: @pick(
        ; CHECK: @mark(i8 10)
        ; CHECK-NOT: @mark(i8 20)
        ; CHECK: @mark(i8 30)
        ; CHECK-NOT: @mark(i8 40)
        define void @pick(i1 %c) {
          %x = select i1 %c, i8 1, i8 3
          switch i8 %x, label %rest [i8 1, label %a i8 2, label %b i8 3, label %d]
        a:
          call void @mark(i8 10)
          ret void
        b:
          call void @mark(i8 20)
          ret void
        d:
          call void @mark(i8 30)
          ret void
        rest:
          call void @mark(i8 40)
          ret void
        }",
    );
}

#[test]
fn functions_that_nothing_reaches_go() {
    check(
        &all(),
        "
        @hook = global ptr @stored
        ; CHECK-NOT: @ping
        ; CHECK-NOT: @pong
        ; CHECK: define internal void @stored(
        ; CHECK: define void @visible(
        define internal void @ping() {
          call void @pong()
          ret void
        }
        define internal void @pong() {
          call void @ping()
          ret void
        }
        define internal void @stored() {
          ret void
        }
        define void @visible() {
          ret void
        }",
    );
}

#[test]
fn values_and_liveness_are_solved_together() {
    fires(
        &only("liveness,potential-values"),
        r"ret i32 5",
        "
        declare i1 @more()
        define i32 @yes_never_changed() {
        entry:
          br label %head
        head:
          %x = phi i32 [5, %entry], [%y, %latch]
          %same = icmp eq i32 %x, 5
          br i1 %same, label %latch, label %change
        change:
          br label %latch
        latch:
          %y = phi i32 [%x, %head], [6, %change]
          %go = call i1 @more()
          br i1 %go, label %head, label %done
        done:
          ret i32 %y
        }
        define i32 @no_changed() {
        entry:
          br label %head
        head:
          %x = phi i32 [5, %entry], [6, %head]
          %go = call i1 @more()
          br i1 %go, label %head, label %done
        done:
          ret i32 %x
        }",
    );
}

#[test]
fn code_after_a_call_that_never_returns_dies() {
    fires(
        &all(),
        r"unreachable",
        "
        declare void @quit() noreturn
        declare void @work()
        define void @give_up() {
          call void @quit()
          ret void
        }
        define void @yes_deduced() {
          call void @give_up()
          call void @work()
          ret void
        }
        define void @no_returns() {
          call void @work()
          call void @work()
          ret void
        }",
    );
}

#[test]
fn an_invoke_that_cannot_unwind_becomes_a_call() {
    fires(
        &all(),
        r"call void @",
        "
        declare i32 @personality(...)
        declare void @throws()
        define void @calm(ptr %p) {
          store i8 1, ptr %p
          ret void
        }
        define void @yes_calm(ptr %p) personality ptr @personality {
          invoke void @calm(ptr %p) to label %ok unwind label %pad
        ok:
          ret void
        pad:
          %e = landingpad {ptr, i32} cleanup
          resume {ptr, i32} %e
        }
        define void @no_throws() personality ptr @personality {
          invoke void @throws() to label %ok unwind label %pad
        ok:
          ret void
        pad:
          %e = landingpad {ptr, i32} cleanup
          resume {ptr, i32} %e
        }",
    );
}

#[test]
fn unused_results_go_unless_they_have_effects() {
    fires(
        &all(),
        r"\{\s+ret void",
        "
        declare i32 @may_hang() nounwind memory(none)
        declare i32 @may_write() nounwind willreturn
        define i32 @square(i32 %x) {
          %y = mul i32 %x, %x
          ret i32 %y
        }
        define void @yes_pure(i32 %x, ptr %p) {
          %a = call i32 @square(i32 %x)
          %b = add i32 %a, 1
          %c = load i32, ptr %p
          ret void
        }
        define void @no_hangs() {
          %a = call i32 @may_hang()
          ret void
        }
        define void @no_writes() {
          %a = call i32 @may_write()
          ret void
        }
        define void @no_volatile(ptr %p) {
          %a = load volatile i32, ptr %p
          ret void
        }",
    );
}
