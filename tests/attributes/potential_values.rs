//! Sets of constants, without the help of ranges.

use crate::common::{all, only};
use crate::fires;

#[test]
fn sets_cross_calls_and_recursion() {
    fires(
        &only("liveness,potential-values"),
        r"ret i1 false",
        "
        define internal i1 @is_ten(i16 %n) {
          %r = icmp eq i16 %n, 10
          ret i1 %r
        }
        define i1 @yes_argument(i1 %c) {
          %n = select i1 %c, i16 9, i16 11
          %r = call i1 @is_ten(i16 %n)
          ret i1 %r
        }
        define i16 @coin(i1 %c) {
          %n = select i1 %c, i16 5, i16 25
          ret i16 %n
        }
        define i16 @note(i1 %c) {
          %n = select i1 %c, i16 10, i16 50
          ret i16 %n
        }
        define i1 @yes_result(i1 %c) {
          %n = call i16 @coin(i1 %c)
          %r = icmp eq i16 %n, 10
          ret i1 %r
        }
        define i1 @yes_disjoint(i1 %c, i1 %d) {
          %a = call i16 @coin(i1 %c)
          %b = call i16 @note(i1 %d)
          %r = icmp eq i16 %a, %b
          ret i1 %r
        }
        define i1 @no_member(i1 %c) {
          %n = call i16 @coin(i1 %c)
          %r = icmp eq i16 %n, 25
          ret i1 %r
        }
        define i1 @no_overlap(i1 %c, i1 %d) {
          %a = call i16 @coin(i1 %c)
          %b = select i1 %d, i16 25, i16 26
          %r = icmp eq i16 %a, %b
          ret i1 %r
        }
        define i1 @no_unknown_callers(i16 %n) {
          %r = icmp eq i16 %n, 10
          ret i1 %r
        }
        define weak i16 @replaceable() {
          ret i16 3
        }
        define i1 @no_inexact() {
          %n = call i16 @replaceable()
          %r = call i1 @no_unknown_callers(i16 3)
          %s = icmp eq i16 %n, 10
          ret i1 %s
        }
        define internal i16 @flip(i16 %n, i32 %depth) {
          %end = icmp eq i32 %depth, 0
          br i1 %end, label %stop, label %go
        stop:
          ret i16 %n
        go:
          %m = sub i16 0, %n
          %less = sub i32 %depth, 1
          %r = call i16 @flip(i16 %m, i32 %less)
          ret i16 %r
        }
        define i1 @yes_recursion(i32 %depth) {
          %n = call i16 @flip(i16 4, i32 %depth)
          %r = icmp eq i16 %n, 0
          ret i1 %r
        }",
    );
}

#[test]
fn results_of_nested_calls_add_up() {
    fires(
        &only("liveness,potential-values"),
        r"ret i32 6",
        "
        define internal i32 @weight(i32 %n) {
          %small = icmp ult i32 %n, 100
          %w = select i1 %small, i32 3, i32 50
          ret i32 %w
        }
        define internal i32 @both_signs(i32 %n) {
          %twice = shl i32 %n, 1
          %a = call i32 @weight(i32 %n)
          %b = call i32 @weight(i32 %twice)
          %sum = add i32 %a, %b
          ret i32 %sum
        }
        define i32 @yes_small(i1 %c) {
          %n = select i1 %c, i32 7, i32 20
          %r = call i32 @both_signs(i32 %n)
          ret i32 %r
        }
        define i32 @no_unknown(i32 %n) {
          %r = add i32 %n, 3
          ret i32 %r
        }",
    );
}

#[test]
fn a_loop_that_visits_few_values_keeps_its_set() {
    fires(
        &only("liveness,potential-values"),
        r"ret i1 false",
        "
        declare i1 @more()
        define i1 @yes_toggles() {
        entry:
          br label %loop
        loop:
          %x = phi i8 [2, %entry], [%y, %loop]
          %y = xor i8 %x, 10
          %go = call i1 @more()
          br i1 %go, label %loop, label %done
        done:
          %r = icmp eq i8 %y, 5
          ret i1 %r
        }
        define i1 @no_counts() {
        entry:
          br label %loop
        loop:
          %x = phi i8 [2, %entry], [%y, %loop]
          %y = add i8 %x, 1
          %go = call i1 @more()
          br i1 %go, label %loop, label %done
        done:
          %r = icmp eq i8 %y, 200
          ret i1 %r
        }",
    );
}

#[test]
fn a_set_is_kept_up_to_the_limit() {
    fires(
        &only("liveness,potential-values").max_potential_values(2),
        r"ret i1 false",
        "
        define i1 @yes_two(i1 %c) {
          %a = select i1 %c, i8 1, i8 9
          %r = icmp eq i8 %a, 4
          ret i1 %r
        }
        define i1 @no_three(i1 %c, i1 %d) {
          %a = select i1 %c, i8 1, i8 9
          %b = select i1 %d, i8 %a, i8 7
          %r = icmp eq i8 %b, 4
          ret i1 %r
        }",
    );
}

#[test]
fn the_default_limit_is_seven() {
    fires(
        &only("liveness,potential-values"),
        r"ret i1 false",
        "
        define i1 @yes_seven(i8 range(i8 0, 7) %x) {
          %y = mul i8 %x, 3
          %r = icmp eq i8 %y, 4
          ret i1 %r
        }
        define i1 @no_eight(i8 range(i8 0, 8) %x) {
          %y = mul i8 %x, 3
          %r = icmp eq i8 %y, 4
          ret i1 %r
        }",
    );
}

#[test]
fn operations_of_any_width() {
    fires(
        &only("liveness,potential-values"),
        r"ret i8 1\n",
        "
        declare i8 @llvm.ctpop.i8(i8)
        define i8 @yes_wide(i1 %c) {
          %a = select i1 %c, i200 3, i200 5
          %b = shl i200 %a, 150
          %d = lshr i200 %b, 150
          %e = trunc i200 %d to i8
          %r = and i8 %e, 1
          ret i8 %r
        }
        define i8 @yes_intrinsic(i1 %c) {
          %a = select i1 %c, i8 4, i8 64
          %r = call i8 @llvm.ctpop.i8(i8 %a)
          ret i8 %r
        }
        define i8 @yes_zero_is_no_divisor(i1 %c) {
          %a = select i1 %c, i8 0, i8 9
          %r = udiv i8 9, %a
          ret i8 %r
        }
        define i8 @yes_overflow_is_poison(i1 %c) {
          %a = select i1 %c, i8 0, i8 255
          %r = add nuw i8 %a, 1
          ret i8 %r
        }
        define i8 @no_wraps(i1 %c) {
          %a = select i1 %c, i8 0, i8 255
          %r = add i8 %a, 1
          ret i8 %r
        }
        define i8 @yes_float(i1 %c) {
          %a = select i1 %c, double 0.5, double 0.75
          %b = fadd double %a, 1.0
          %r = fptosi double %b to i8
          ret i8 %r
        }",
    );
}

#[test]
fn undef_merges_with_a_constant_but_frozen_values_do_not() {
    fires(
        &all(),
        r"ret i8 7",
        "
        define i8 @yes_undef(i1 %c) {
          %r = select i1 %c, i8 undef, i8 7
          ret i8 %r
        }
        define i8 @yes_frozen_constant() {
          %r = freeze i8 7
          ret i8 %r
        }
        define i8 @no_two_members(i1 %c, i1 %d) {
          %a = select i1 %c, i8 undef, i8 7
          %r = select i1 %d, i8 %a, i8 8
          ret i8 %r
        }
        define i8 @no_frozen_poison(i8 %x) {
          %a = or disjoint i8 %x, 7
          %r = freeze i8 %a
          ret i8 %r
        }",
    );
}

#[test]
fn a_set_gives_a_range_unless_undef_stays() {
    fires(
        &only("liveness,potential-values"),
        r"range\(i8 3, 6\)",
        "
        define i8 @yes_result(i1 %c) {
          %r = select i1 %c, i8 3, i8 5
          ret i8 %r
        }
        define internal void @yes_parameter(i8 %x, ptr %p) {
          store i8 %x, ptr %p
          ret void
        }
        define void @yes_call(i1 %c, ptr %p) {
          %x = call i8 @yes_result(i1 %c)
          call void @yes_parameter(i8 %x, ptr %p)
          ret void
        }
        define i8 @no_undef(i1 %c, i1 %d) {
          %a = select i1 %c, i8 3, i8 5
          %r = select i1 %d, i8 %a, i8 undef
          ret i8 %r
        }",
    );
}

#[test]
fn addresses_are_members() {
    fires(
        &only("liveness,potential-values"),
        r"ret i1 false",
        "
        @left = global i32 0
        @right = global i32 0
        @third = global i32 0
        @optional = extern_weak global i32
        define i1 @yes_distinct(i1 %c) {
          %p = select i1 %c, ptr @left, ptr null
          %r = icmp eq ptr %p, @third
          ret i1 %r
        }
        define i1 @no_member(i1 %c) {
          %p = select i1 %c, ptr @left, ptr @right
          %r = icmp eq ptr %p, @right
          ret i1 %r
        }
        define i1 @no_weak(i1 %c) {
          %p = select i1 %c, ptr @left, ptr @optional
          %r = icmp eq ptr %p, null
          ret i1 %r
        }",
    );
}

#[test]
fn indirect_calls_are_followed() {
    fires(
        &only("liveness,potential-values"),
        r"ret i1 false",
        "
        define internal i8 @next(i8 %x) {
          %r = add i8 %x, 1
          ret i8 %r
        }
        define internal i8 @previous(i8 %x) {
          %r = sub i8 %x, 1
          ret i8 %r
        }
        define i8 @zero(i8 %x) {
          ret i8 0
        }
        define i1 @yes_known(i1 %c) {
          %f = select i1 %c, ptr @next, ptr @previous
          %n = call i8 %f(i8 5)
          %r = icmp eq i8 %n, 5
          ret i1 %r
        }
        define i1 @no_unknown(i1 %c, ptr %g) {
          %f = select i1 %c, ptr @zero, ptr %g
          %n = call i8 %f(i8 5)
          %r = icmp eq i8 %n, 5
          ret i1 %r
        }",
    );
}
